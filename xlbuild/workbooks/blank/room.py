"""How much a blank workbook has room for."""

from dataclasses import dataclass

from openpyxl.utils import get_column_letter

from xlbuild.errors import OptionError, quoted
from xlbuild.layout import HEADER_ROW

FIRST_COLUMN = 2  # on Paste. Formulas must stay out of the columns that are read, so they are all in A
FEWEST_ROWS, MOST_ROWS, MOST_TERMS = 10, 50_000, 50
USUAL_COLUMNS, MOST_COLUMNS = 40, 120


@dataclass(frozen=True)
class Room:
    rows: int
    columns: int
    terms: int  # beside the constant

    @staticmethod
    def of(rows: int, columns: int | None, terms: int) -> "Room":
        _require_between("rows", rows, FEWEST_ROWS, MOST_ROWS)
        _require_between("predictors", terms, 1, MOST_TERMS)
        columns = max(USUAL_COLUMNS, terms + 1) if columns is None else columns
        _require_between("columns", columns, 2, MOST_COLUMNS)
        return Room(rows, columns, terms)

    @property
    def letters(self) -> list[str]:
        return [get_column_letter(FIRST_COLUMN + position) for position in range(self.columns)]

    @property
    def corner(self) -> str:
        return f"{self.letters[0]}{HEADER_ROW}"

    @property
    def last_row(self) -> int:
        return HEADER_ROW + self.rows


def _require_between(option: str, value: int, lowest: int, highest: int) -> None:
    if not isinstance(value, int) or not lowest <= value <= highest:
        message = f"--{option} takes a whole number from {lowest} to {highest:,}, not {quoted(value)}."
        raise OptionError(message, option=option)
