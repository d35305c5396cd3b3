"""The two ways in which blocks are laid out: a table of columns, and labelled cells."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from xlbuild.formula import Expr, Operand, Ref, Text, in_row
from xlbuild.formula.functions import IF
from xlbuild.layout.frame import TEXT_HEADER, or_unavailable
from xlbuild.xlsx import Chart, Content, Role, Sheet, Style, charts, styles
from xlbuild.xlsx.book import Allowed, is_live

LIVE_LABEL_WIDTH, WIDEST_TABLE = 36, 60  # in characters, and in columns


def put_header(
    sheet: Sheet, row: int, column: int, header: Content, heads: tuple[int, int], style: Style = styles.HEADER
) -> Ref:
    """Above so many rows and columns."""
    rows, columns = heads
    cells = sheet.put(row, column, header, style, (1, columns), role=Role.TEXT)
    if sheet.book.hides_unused and is_live(header):
        sheet.heights[row] = 35
        top = max(row - 1, 1)  # with its note
        hide_if_empty(sheet, sheet.area(top, column, row - top + 1 + rows, columns), cells)
    return cells


def hide_if_empty(sheet: Sheet, area: Ref, labels: Ref) -> None:
    sheet.highlights.insert(0, (area, labels.each.eq(""), styles.HIDDEN))  # before any other, which it overrules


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
    widest: int = WIDEST_TABLE  # so many columns of an unused row are hidden

    def add(
        self,
        header: Text | Sequence[Text] | Expr,
        content: Content,
        style: Style,
        name: Ref | None = None,
        equation: str | None = None,
        columns: int = 1,
        header_format: str = "General",
        role: Role = Role.FIGURE,
        part_of: Ref | None = None,
    ) -> Ref:
        """`equation` is the textbook's form of the formula, shown above the header."""
        sheet, shape = self.sheet, (self.rows, columns)
        top = put_header(sheet, self.header_row, self.column, header, shape, _header_for(style).showing(header_format))
        if self.only_if is not None and isinstance(content, Expr):
            content = IF(self.only_if, content, self.otherwise)
        ref = sheet.put(self.header_row + 1, self.column, content, style, shape, name, role, part_of)
        if equation:
            sheet.put(self.header_row - 1, self.column, equation, styles.EQUATION, role=Role.NOTE, part_of=ref)
        self.column += columns
        self.headed.append((top, ref))
        return ref

    def labels(self, header: Text, content: Content, name: Ref | None = None, style: Style = styles.LABEL) -> Ref:
        """The column that names the rows."""
        cells = self.add(header, content, style, name, role=Role.LABEL)
        if self.sheet.book.hides_unused and is_live(content):
            self.sheet.least_widths[self.column - 1] = LIVE_LABEL_WIDTH
            rows = self.sheet.area(self.header_row + 1, self.column - len(self.headed), self.rows, self.widest)
            hide_if_empty(self.sheet, rows, cells)
        return cells

    def figure(
        self, header: Text, formula: Expr, number_format: str, name: Ref | None = None, equation: str | None = None
    ) -> Ref:
        """A column that reads n/a where it cannot be calculated."""
        return self.add(header, or_unavailable(formula), styles.FORMULA.showing(number_format), name, equation)

    def stack(
        self,
        header: Text,
        parts: Sequence[Content],
        style: Style,
        heights: Sequence[int] = (),
        role: Role = Role.FIGURE,
        name: Ref | None = None,
    ) -> Ref:
        """A column of unlike formulas, one beneath another, each a row tall unless `heights` says otherwise."""
        top = put_header(self.sheet, self.header_row, self.column, header, (self.rows, 1), _header_for(style))
        row = self.header_row + 1
        blocks: list[Ref] = []
        for part, height in zip(parts, heights or [1] * len(parts), strict=True):
            if self.only_if is not None and isinstance(part, Expr):
                part = IF(in_row(self.only_if, len(blocks)), part, self.otherwise)
            blocks.append(self.sheet.put(row, self.column, part, style, (height, 1), role=role))
            row += height
        self.column += 1
        self.headed.append((top, self.sheet.span(blocks, name)))
        return self.headed[-1][1]

    def figures(self, header: Text, parts: Sequence[Expr], number_format: str, name: Ref | None = None) -> Ref:
        return self.stack(header, [*map(or_unavailable, parts)], styles.FORMULA.showing(number_format), name=name)

    def sentences(self, header: str, words: Expr | Sequence[Content], last_column: int) -> None:
        """The table's last column, whose text runs on over empty cells."""
        style, rest = styles.VERDICT.spilling(), last_column - self.column
        if isinstance(words, Expr):
            self.add(header, words, style)
        else:
            self.stack(header, words, style)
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

    def section(self, title: Text, *remarks: Text, table: str | None = None) -> None:
        """`table` is the name under which Python's users get the section's labelled cells."""
        self.sheet.put(self.row + 1, self.label_column, title, styles.SECTION)
        self.row += 2
        self.labelled = self.sheet.book.tables.setdefault(table, []) if table else []
        for remark in remarks:
            self.remark(remark)

    def remark(self, words: Content) -> None:
        self.sheet.put(self.row, self.label_column, words, styles.NOTE)
        self.row += 1

    def add(
        self,
        label: str,
        content: Content,
        style: Style,
        name: Ref | None = None,
        remark: Content = "",
        role: Role = Role.FIGURE,
    ) -> Ref:
        caption = self.sheet.put(self.row, self.label_column, label, styles.CAPTION)
        if remark:
            self.sheet.put(self.row, self.value_column + 1, remark, styles.NOTE)
        self.labelled.append(
            (caption, self.sheet.put(self.row, self.value_column, content, style, name=name, role=role))
        )
        self.row += 1
        return self.labelled[-1][1]

    def setting(self, label: str, start: Content, number_format: str, name: Ref, remark: Text, allowed: Allowed) -> Ref:
        cell = self.add(label, start, styles.INPUT.showing(number_format), name, remark, Role.SETTING)
        self.sheet.allow(cell, allowed)
        return cell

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
                self.sheet.draw(replace(chart, row=row, left=1 + slot * (width + 2), width=width))

        return draw
