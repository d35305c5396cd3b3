"""Where a block lies, and its address."""

from dataclasses import dataclass

from openpyxl.utils import get_column_letter, quote_sheetname

SHEET_ROWS = 1_048_576  # a place with them all is written as whole columns


@dataclass(frozen=True)
class Place:
    sheet: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def last_row(self) -> int:
        return self.row + self.rows - 1

    @property
    def last_column(self) -> int:
        return self.column + self.columns - 1

    @property
    def prefix(self) -> str:
        # Three letters or fewer could be read as a column.
        plain = self.sheet.isascii() and self.sheet.isalpha() and len(self.sheet) > 3
        return f"{self.sheet if plain else quote_sheetname(self.sheet)}!"

    def address(self, anchor_row: bool = False, anchor_column: bool = False) -> str:
        if self.rows == SHEET_ROWS:
            return ":".join(f"${get_column_letter(column)}" for column in (self.column, self.last_column))
        before_row, before_column = "$" if anchor_row else "", "$" if anchor_column else ""
        first = f"{before_column}{get_column_letter(self.column)}{before_row}{self.row}"
        last = f"{before_column}{get_column_letter(self.last_column)}{before_row}{self.last_row}"
        return first if first == last else f"{first}:{last}"

    @property
    def absolute(self) -> str:
        return self.prefix + self.address(anchor_row=True, anchor_column=True)

    def __str__(self) -> str:
        return self.prefix + self.address()
