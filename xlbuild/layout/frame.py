"""What the sheets have in common: their heading, the status line, and what stands in for a figure."""

from collections.abc import Collection

from xlbuild.formula import Expr, Text, join
from xlbuild.formula.functions import FIXED, IF, IFERROR, LEFT
from xlbuild.names import ALL_CHECKS_PASS, STATUS
from xlbuild.xlsx import Book, Role, Sheet, styles

HEADER_ROW = 9  # on Data, Model and Weights alike, so that an observation has one row number
STATUS_ROW = 2
ALL_WELL = "OK:"
UNAVAILABLE = "n/a"
TIE = 1e-9  # probabilities this close are equal, whatever a program's rounding
WITHHELD = "Withheld: see the status"

TEXT_HEADER = styles.HEADER.aligned("left")


def heading(sheet: Sheet, title: Text, *remarks: Text) -> None:
    sheet.put(1, 1, title, styles.TITLE)
    for row, remark in enumerate(remarks, start=STATUS_ROW + 1):
        sheet.put(row, 1, remark, styles.NOTE)
    sheet.frozen = (STATUS_ROW, 0)


def show_status(sheet: Sheet, row: int = STATUS_ROW, columns: int = 11, status: Expr = STATUS) -> None:
    """A band across the sheet, so call it last. It is at least `columns` wide, to hold any message."""
    if not sheet.book.has_status:
        return
    cell = sheet.put(row, 1, status, styles.STATUS, name=None if status is STATUS else STATUS, role=Role.TEXT)
    rest = sheet.put(row, 2, None, styles.STATUS, (1, max(sheet.extent.columns, columns) - 1))
    sheet.highlight(sheet.span([cell, rest]), is_amiss(cell), styles.WARNING)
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
    """Words that are true only while the status is OK."""
    return IF(ALL_CHECKS_PASS, or_unavailable(words), WITHHELD)


def in_percent(share: Expr) -> Expr:
    return join(FIXED(100 * share, 1), "%")


def colour_tabs(book: Book, to_read: Collection[str], to_change: Collection[str]) -> None:
    """All other sheets are working."""
    colours = dict.fromkeys(to_read, styles.TO_READ) | dict.fromkeys(to_change, styles.TO_CHANGE)
    for name, sheet in book.sheets.items():
        sheet.tab_colour = colours.get(name, styles.WORKING)
