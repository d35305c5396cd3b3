"""Labels that are cells. The sheets are described with a token for each, which then becomes a formula."""

import re
from dataclasses import replace

from xlbuild.formula import Expr, Literal, Operand, Place, Ref, Values, as_expr
from xlbuild.formula.functions import ABS, AND, ISNUMBER, join
from xlbuild.formula.nodes import Call
from xlbuild.layout.formats import DECIMAL
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Block, Book, Sheet

_TOKEN = re.compile("\ue000([0-9]+)\ue001")


class LiveLabels:
    def __init__(self) -> None:
        self._meanings: list[tuple[Expr, str]] = []

    def token(self, formula: Expr, in_charts: str = "") -> str:
        """A chart's title is plain text in most programs, so it gets words that are always true."""
        self._meanings.append((formula, in_charts))
        return f"\ue000{len(self._meanings) - 1}\ue001"

    def make_live(self, book: Book) -> None:
        def fixed(text: str) -> str:
            return _TOKEN.sub(lambda found: self._meanings[int(found[1])][1], text)

        for sheet in book.sheets.values():
            sheet.blocks = [each for block in sheet.blocks for each in self._live_blocks(block, book)]
            sheet.charts = [
                replace(chart, title=fixed(chart.title), x=chart.x._replace(title=fixed(chart.x.title)))
                for chart in sheet.charts
            ]

    def _live_blocks(self, block: Block, book: Book) -> list[Block]:
        if isinstance(block.content, Expr):
            return [replace(block, content=self._live(block.content))]
        if not _has_token(block):
            return [block]
        cells, parts = block.content.tolist(), []
        for offset, cell in enumerate(cells):
            down, across = divmod(offset, block.place.columns)
            place = Place(block.place.sheet, block.place.row + down, block.place.column + across)
            is_live = isinstance(cell, str) and _TOKEN.search(cell)
            content = self._live(Literal(str(cell))) if is_live else Values.of([[cell]])
            parts.append(
                Block(book.register(Ref(f"{block.key}, cell {offset}"), place).key, place, content, block.style)
            )
        book.spans[block.key] = [part.key for part in parts]
        return parts

    def _live(self, expr: Expr) -> Expr:
        if isinstance(expr, Call):
            return expr.function(*map(self._live, expr.arguments))
        if not (isinstance(expr, Literal) and isinstance(expr.value, str) and _TOKEN.search(expr.value)):
            return expr
        pieces: list[Operand] = [
            self._meanings[int(piece)][0] if position % 2 else piece
            for position, piece in enumerate(_TOKEN.split(expr.value))
            if piece
        ]
        return as_expr(pieces[0]) if len(pieces) == 1 else join(*pieces)


def _has_token(block: Block) -> bool:
    return isinstance(block.content, Values) and any(map(_TOKEN.search, block.content.texts))


def hide_unused(book: Book) -> None:
    """Whatever an empty label heads looks empty. Nobody knows the units yet, so tiny numbers turn scientific."""
    for sheet in book.sheets.values():
        for block in sheet.blocks:
            cell, is_live = Ref(block.key).each, isinstance(block.content, Expr) or _has_token(block)
            if is_live and block.style.name == styles.HEADER.name:
                sheet.heights[block.place.row] = 35
                _highlight(sheet, _down_from(block, sheet), cell.eq(""), styles.HIDDEN)
            elif is_live and block.style.name == styles.LABEL.name and block.style.overflow != "spill":
                sheet.least_widths[block.place.column] = max(sheet.least_widths.get(block.place.column, 0), 36)
                if sheet.name == "Results":
                    _highlight(
                        sheet, replace(block.place, column=1, columns=sheet.extent.columns), cell.eq(""), styles.HIDDEN
                    )
            elif block.style.number_format == DECIMAL and block.place.rows < 100:
                _highlight(sheet, block.place, AND(ISNUMBER(cell), cell.ne(0), ABS(cell) < 0.001), styles.SCIENTIFIC)


def _down_from(header: Block, sheet: Sheet) -> Place:
    """A header, the note above it, and the cells beneath it as far as they go."""
    top, column = header.place, header.place.column
    beneath = (
        b for b in sheet.blocks if b.place.column <= column <= b.place.last_column and b.style is not styles.STATUS
    )
    last = top.row
    for block in sorted(beneath, key=lambda each: each.place.row):
        last = block.place.last_row if block.place.row == last + 1 else last
        if block.place.row == top.row - 1 and block.style.name == styles.EQUATION.name:
            top = replace(top, row=top.row - 1)
    return replace(top, rows=last - top.row + 1)


def _highlight(sheet: Sheet, place: Place, condition: Expr, highlight: styles.Highlight) -> None:
    cells = sheet.book.register(Ref(f"highlight {len(sheet.highlights)} on {sheet.name}"), place)
    sheet.highlights.insert(0 if highlight is styles.HIDDEN else len(sheet.highlights), (cells, condition, highlight))
