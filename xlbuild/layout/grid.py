"""The two ways in which blocks are laid out: a table of columns, and labelled cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from xlbuild.formula import Expr, Operand, Ref, in_row
from xlbuild.formula.functions import IF
from xlbuild.layout.frame import TEXT_HEADER, or_unavailable
from xlbuild.xlsx import charts, styles
from xlbuild.xlsx.book import Chart, Content, Sheet
from xlbuild.xlsx.styles import Style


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

    def runs(self, count: int) -> list[slice]:
        """The rows, in so many runs of nearly one length."""
        return [slice(self.rows * n // count, self.rows * (n + 1) // count) for n in range(count)]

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
