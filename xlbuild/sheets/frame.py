"""What the sheets have in common: their heading, their tables and their number formats."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from xlbuild.formula import Expr, Floats, Operand, Ref, in_row
from xlbuild.formula.functions import FIXED, IF, IFERROR, LEFT, join
from xlbuild.models.estimate import Estimate
from xlbuild.sheets.names import AT_MAXIMUM, STATUS
from xlbuild.xlsx import charts, styles
from xlbuild.xlsx.book import Chart, Content, Sheet
from xlbuild.xlsx.styles import Style

HEADER_ROW = 9  # on Data, Model and Weights alike, so that an observation has one row number
STATUS_ROW = 2
ALL_WELL = "OK:"
UNAVAILABLE = "n/a"
TIE = 1e-9  # probabilities this close are equal, whatever a program's rounding
WITHHELD = "Withheld: see the status above"

WHOLE, DECIMAL, PERCENT, TINY = "#,##0", "0.0000", "0.00%", "0.0E+00"
P_VALUE = '[<0.001]"<0.001";0.000'
ODDS = "[<100000]0.0000;0.00E+00"
TEXT_HEADER = styles.HEADER.aligned("left")


def heading(sheet: Sheet, title: str, *remarks: str) -> None:
    sheet.put(1, 1, title, styles.TITLE)
    for row, remark in enumerate(remarks, start=STATUS_ROW + 1):
        sheet.put(row, 1, remark, styles.NOTE)
    sheet.frozen = (STATUS_ROW, 0)


def show_status(sheet: Sheet, row: int = STATUS_ROW, columns: int = 11, status: Expr = STATUS) -> None:
    """A band across the sheet, so call it last. It is at least `columns` wide, to hold any message."""
    cell = sheet.put(row, 1, status, styles.STATUS, name=None if status is STATUS else STATUS)
    rest = sheet.put(row, 2, None, styles.STATUS, (1, max(sheet.extent.columns, columns) - 1))
    sheet.highlights.append((sheet.span([cell, rest]), is_amiss(cell), styles.WARNING))
    sheet.heights[row] = 21


def is_amiss(status: Expr) -> Expr:
    return LEFT(status, len(ALL_WELL)).ne(ALL_WELL)


def repeat_header(sheet: Sheet, columns: int) -> None:
    """Keep a long table's header in sight, on the screen and on paper."""
    sheet.frozen, sheet.repeated_row = (HEADER_ROW, columns), HEADER_ROW
    used = {block.place.row for block in sheet.blocks}
    sheet.heights |= {row: 4 for row in range(1, HEADER_ROW) if row not in used}


def or_unavailable(expr: Expr) -> Expr:
    return IFERROR(expr, UNAVAILABLE)


def verdict(words: Expr) -> Expr:
    """Words that are true only at the maximum."""
    return IF(AT_MAXIMUM, or_unavailable(words), WITHHELD)


def in_percent(share: Expr) -> Expr:
    return join(FIXED(100 * share, 1), "%")


def working_sheet(sheet: Sheet, rows: int, title: str, *remarks: str) -> "Grid":
    """A row an observation, as on Model. End it with `close_working_sheet`."""
    heading(sheet, title, *remarks)
    grid = Grid(sheet, HEADER_ROW, rows)
    grid.count("No.")
    return grid


def close_working_sheet(sheet: Sheet) -> None:
    extent = sheet.extent
    sheet.least_widths |= {c: 13 for c in range(2, max(extent.columns, 11) + 1) if c not in sheet.least_widths}
    show_status(sheet)
    repeat_header(sheet, columns=1)
    sheet.printed = replace(extent, rows=min(extent.rows, 60), columns=min(max(extent.columns, 11), 16))


def format_for(numbers: Floats) -> str:
    """Four decimals, or as many as show the smallest of the numbers."""
    sizes = np.abs(numbers[np.abs(numbers) > 1e-13 * np.abs(numbers).max()])
    decimals = max(4, 2 - math.floor(math.log10(sizes.min()))) if sizes.size else 4
    return "0." + "0" * decimals if decimals <= 9 else "0.000E+00"


def coefficient_format(estimate: Estimate) -> str:
    return format_for(estimate.std_errors)


def _header_for(style: Style) -> Style:
    if style.align != "left":
        return styles.HEADER
    return styles.LONG_HEADER if style.overflow == "spill" else TEXT_HEADER


@dataclass
class Grid:
    """A table that grows to the right, a column at a time, beneath its header row."""

    sheet: Sheet
    header_row: int
    rows: int
    column: int = 1
    only_if: Expr | None = None  # where it fails, formulas give `otherwise`
    otherwise: Operand = ""
    headed: list[tuple[Ref, Ref]] = field(default_factory=list)

    def add(
        self,
        header: str | Sequence[str] | Expr,
        content: Content,
        style: Style,
        name: Ref | None = None,
        equation: str | None = None,
        columns: int = 1,
        header_format: str = "General",
    ) -> Ref:
        """`equation` is the textbook's form of the formula, shown above the header."""
        header_style = _header_for(style)
        top = self.sheet.put(self.header_row, self.column, header, header_style.showing(header_format), (1, columns))
        if equation:
            self.sheet.put(self.header_row - 1, self.column, equation, styles.EQUATION)
        if self.only_if is not None and isinstance(content, Expr):
            content = IF(self.only_if, content, self.otherwise)
        ref = self.sheet.put(self.header_row + 1, self.column, content, style, (self.rows, columns), name)
        self.column += columns
        self.headed.append((top, ref))
        return ref

    def figure(
        self, header: str, formula: Expr, number_format: str, name: Ref | None = None, equation: str | None = None
    ) -> Ref:
        """A column that reads n/a where it cannot be calculated."""
        return self.add(header, or_unavailable(formula), styles.FORMULA.showing(number_format), name, equation)

    def stack(
        self,
        header: str,
        parts: Sequence[Content],
        style: Style,
        heights: Sequence[int] = (),
        recorded: bool = False,
        name: Ref | None = None,
    ) -> Ref:
        """A column of unlike formulas, one beneath another, each a row tall unless `heights` says otherwise."""
        top = self.sheet.put(self.header_row, self.column, header, _header_for(style))
        row = self.header_row + 1
        blocks: list[Ref] = []
        for part, height in zip(parts, heights or [1] * len(parts), strict=True):
            if self.only_if is not None and isinstance(part, Expr):
                part = IF(in_row(self.only_if, len(blocks)), part, self.otherwise)
            blocks.append(self.sheet.put(row, self.column, part, style, (height, 1), recorded=recorded))
            row += height
        self.column += 1
        self.headed.append((top, self.sheet.span(blocks, name)))
        return self.headed[-1][1]

    def figures(self, header: str, parts: Sequence[Expr], number_format: str, name: Ref | None = None) -> Ref:
        return self.stack(header, [*map(or_unavailable, parts)], styles.FORMULA.showing(number_format), name=name)

    def sentences(self, header: str, words: Expr | Sequence[Content], last_column: int) -> None:
        """The table's last column, whose text runs on over empty cells."""
        style, rest = styles.VERDICT.spilling(), last_column - self.column
        self.add(header, words, style) if isinstance(words, Expr) else self.stack(header, words, style)
        self.sheet.put(self.header_row, self.column, None, styles.LONG_HEADER, (1, rest))
        self.sheet.put(self.header_row + 1, self.column, None, style, (self.rows, rest))

    def beside(self, rows: int, title: str) -> "Grid":
        """Another table to the right, past a gap."""
        self.sheet.least_widths[self.column] = 3
        self.sheet.put(self.header_row - 2, self.column + 1, title, styles.SECTION)
        return Grid(self.sheet, self.header_row, rows, self.column + 1)

    def count(self, header: str, name: Ref | None = None) -> Ref:
        return self.add(header, np.arange(1, self.rows + 1), styles.COUNTER, name)

    @property
    def end(self) -> int:
        """The first row beneath the table."""
        return self.header_row + self.rows + 1


@dataclass
class Form:
    """Labelled cells, one beneath another."""

    sheet: Sheet
    row: int
    value_column: int
    label_column: int = 1
    labelled: list[tuple[Ref, Ref]] = field(default_factory=list)

    def section(self, title: str, *remarks: str, table: str | None = None) -> None:
        """`table` is the name under which Python's users get the section's labelled cells."""
        self.sheet.put(self.row + 1, self.label_column, title, styles.SECTION)
        self.row += 2
        self.labelled = self.sheet.book.tables.setdefault(table, []) if table else []
        for remark in remarks:
            self.remark(remark)

    def remark(self, words: Content) -> None:
        self.sheet.put(self.row, self.label_column, words, styles.NOTE)
        self.row += 1

    def add(self, label: str, content: Content, style: Style, name: Ref | None = None, remark: Content = "") -> Ref:
        caption = self.sheet.put(self.row, self.label_column, label, styles.CAPTION)
        if isinstance(remark, Expr) or remark:
            self.sheet.put(self.row, self.value_column + 1, remark, styles.NOTE)
        self.labelled.append((caption, self.sheet.put(self.row, self.value_column, content, style, name=name)))
        self.row += 1
        return self.labelled[-1][1]

    def figure(
        self, label: str, formula: Expr, number_format: str, name: Ref | None = None, remark: Content = ""
    ) -> Ref:
        return self.add(label, or_unavailable(formula), styles.FORMULA.showing(number_format), name, remark)

    def grid(self, rows: int, equations: bool = False, table: str | None = None) -> Grid:
        grid = Grid(self.sheet, self.row + equations, rows, self.label_column)
        self.row = grid.end
        if table:
            self.sheet.book.tables[table] = grid.headed
        return grid

    def room_for_charts(self) -> Callable[..., None]:
        """Empty rows, and a function that puts charts in them side by side once their cells are known."""
        row, self.row = self.row + 1, self.row + charts.ROWS + 1

        def draw(*side_by_side: Chart) -> None:
            width = 64 if len(side_by_side) > 1 else 100
            for slot, chart in enumerate(side_by_side):
                self.sheet.charts.append(replace(chart, row=row, left=1 + slot * (width + 2), width=width))

        return draw
