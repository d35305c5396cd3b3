"""One cell that makes LibreOffice 7.4 calculate a workbook's array formulas as it opens.

It leaves them uncalculated, trusts the stored values of the plain formulas behind them, and then passes no edit on
through them. It trusts no stored text, though, and calculates a wrapped cell to find its row's height. That was
seen to work only in the first row whose height is not set, so a first sheet keeps that row free.

After a paste, a chart likewise misses every edit until its cells have been calculated. So the cell reads them too.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import count

from xlbuild.formula import Expr, Place, Ref, Values, render
from xlbuild.formula.functions import COUNT, IF
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Book, Role, Sheet
from xlbuild.xlsx.cells import Cells
from xlbuild.xlsx.styles import Style

_PURPOSE = "For LibreOffice"


def trigger_cell(book: Book, style_id: Callable[[Style], int]) -> list[Cells]:
    """In the first sheet's first row that is empty and has no set height, if the book needs one."""
    first = next(iter(book.sheets.values()))
    areas = {sheet.name: area for sheet in book.sheets.values() if (area := _extent_to_read(sheet))}
    if not areas:
        return []
    taken = [block.place for block in first.blocks] + [area for area in areas.values() if area.sheet == first.name]
    free = (row for row in count(1) if not any(place.row <= row <= place.last_row for place in taken))
    place = Place(first.name, next(row for row in free if row not in first.heights), 1)
    words, style = first.trigger_label or ("", styles.NOTE)
    formula = IF(COUNT(*map(Ref, areas)) < 0, _PURPOSE, words)
    wrapped = style_id(replace(style, overflow="wrap"))
    return [Cells(place, Values.of([[words]]), wrapped, render(formula, place, areas))]


def _extent_to_read(sheet: Sheet) -> Place | None:
    """The smallest range that holds the sheet's array formulas, and the cells of it that charts plot."""
    book = sheet.book
    places = [
        block.place
        for block in sheet.blocks
        if isinstance(block.content, Expr) and block.role is not Role.RECORD and book.is_array(block)
    ]
    plotted = (series.y for each in book.sheets.values() for chart in each.charts for series in chart.series)
    places += [place for ref in plotted if (place := ref.locate(book.places)).sheet == sheet.name]
    if not places:
        return None
    top, left = min(place.row for place in places), min(place.column for place in places)
    bottom, right = max(place.last_row for place in places), max(place.last_column for place in places)
    return Place(sheet.name, top, left, bottom - top + 1, right - left + 1)
