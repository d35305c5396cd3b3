"""The Paste sheet, which holds what the user pastes and chooses.

Every read is an INDEX into whole columns, so sorting, deleting and cutting cannot break or move a reference.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import product

import numpy as np

from xlbuild.families.model import Model
from xlbuild.formula import SHEET_ROWS, Expr, Literal, Operand, Place, Ref, Values, join, pooled
from xlbuild.formula.functions import (
    CLEAN,
    COLUMN,
    COUNTA,
    IF,
    IFERROR,
    INDEX,
    ISNUMBER,
    LEFT,
    MID,
    OR,
    ROWS,
    SUBSTITUTE,
    TRIM,
)
from xlbuild.formula.values import ERROR_TEXTS
from xlbuild.layout import HEADER_ROW, heading
from xlbuild.layout.frame import STATUS_ROW, is_amiss
from xlbuild.names import STATUS
from xlbuild.workbooks.blank import names, readings
from xlbuild.workbooks.blank.readings import Reading
from xlbuild.workbooks.blank.room import FIRST_COLUMN, Room
from xlbuild.xlsx import Sheet, styles

NAME = "Paste"
# The row above the header stays empty, so that a sort takes the table alone.
STEPS_ROW, ROLE_ROW, READING_ROW, REFERENCE_ROW, EVENT_ROW = 3, 4, 5, 6, 7
COLUMNS_WATCHED = 120  # beyond the area, and enough to outlast columns being deleted
EVENT_LABEL, AN_ERROR, NOTHING_YET = "The event", "(error)", "Nothing is pasted yet."
ERRORS = (AN_ERROR, *ERROR_TEXTS)  # the first stands for a real one, and the rest were pasted as text

_PRINTED_COLUMNS = 9
_OUTCOME = styles.Highlight(styles.WHITE, styles.NAVY)
_SKIPPED = styles.Highlight(styles.GREY, styles.MIST, styles.RULE)
_MARK = "-"  # unseen. A number format shows nothing in an empty cell


def read(row: Operand, column: Operand) -> Expr:
    """A number, or tidy text: a blank is "", and TRUE the word."""
    cell = INDEX(names.PASTED, row, column)
    # A web page's spaces do not break. In Google Sheets a sheet may have fewer rows than the area.
    tidy, failed = TRIM(CLEAN(SUBSTITUTE(cell, "\xa0", " "))), IF(ROWS(names.PASTED) < row, "", AN_ERROR)
    return IFERROR(IF(ISNUMBER(cell), cell, tidy), failed)


def count_filled(rows: Iterable[Operand], columns: Iterable[Operand]) -> Expr:
    return COUNTA(*(INDEX(names.PASTED, row, column) for row, column in product(rows, columns)))


def describe(sheet: Sheet, model: Model, room: Room) -> None:
    heading(sheet, model.title)
    status = sheet.put(STATUS_ROW, 1, STATUS, styles.STATUS)
    sheet.put(STEPS_ROW, 1, _steps(room), styles.CAPTION)
    sheet.put(ROLE_ROW, 1, "Role", styles.CAPTION)
    sheet.trigger_label = "Reference", styles.CAPTION  # it lands in the first row with no block and no set height
    sheet.put(EVENT_ROW, 1, EVENT_LABEL, styles.CAPTION, name=names.MARKER)
    sheet.put(HEADER_ROW, 1, "Paste here →", styles.CAPTION)
    sheet.put(room.last_row + 2, 1, "Google Sheets needs this line, to import the empty rows above it.", styles.NOTE)
    _add_places(sheet, room)
    sheet.allow(names.ROLES, readings.ROLES)
    _add_readings(sheet, room)

    # The cells that are read are not in the file, since some programs take a styled, empty one for a zero.
    band, always = sheet.area(STATUS_ROW, 1, 1, 1 + max(room.columns, _PRINTED_COLUMNS)), Literal(True)
    sheet.highlights += [
        (band, LEFT(status, len(NOTHING_YET)).eq(NOTHING_YET), styles.BAND),
        (band, is_amiss(status), styles.WARNING),
        (band, always, styles.ALL_WELL),
        (names.ROLES, always, styles.TO_TYPE),
        (names.EVENT_VALUE, always, styles.TO_TYPE),
        (names.PASTE_AREA[0, :], always, styles.HEADER_TO_TYPE),
        (names.PASTE_AREA[1:, :], always, styles.TO_TYPE),
    ]
    sheet.least_widths |= {1: 15} | dict.fromkeys(range(FIRST_COLUMN, FIRST_COLUMN + room.columns), 17)
    sheet.heights |= {STATUS_ROW: 21, STEPS_ROW: 30, ROLE_ROW: 17, READING_ROW: 17, EVENT_ROW: 17, HEADER_ROW - 1: 6}
    sheet.frozen, sheet.selected = (HEADER_ROW, 1), (HEADER_ROW, FIRST_COLUMN)
    sheet.printed = Place(NAME, 1, 1, 50, _PRINTED_COLUMNS)


def _steps(room: Room) -> Expr:
    steps = (
        f"1. Paste your table, with its headers, into {room.corner}.      "
        "2. Above the column to explain, choose the role outcome.      3. Read Summary."
    )
    skipped = IF(names.SKIPPED.eq(""), "", join(" Skipped: ", names.SKIPPED, "."))
    return IF(names.READY, join("Now read Summary.", skipped), steps)


def _add_places(sheet: Sheet, room: Room) -> None:
    area = Place(NAME, HEADER_ROW, FIRST_COLUMN, 1 + room.rows, room.columns)
    nothing = Values.of(None).broadcast((area.last_row + 1, room.columns + COLUMNS_WATCHED))
    is_mark = np.zeros(nothing.shape, bool)
    is_mark[READING_ROW - 1, : room.columns] = True
    marked = pooled([Values.of(_MARK), nothing], lambda both: np.where(is_mark, *both))
    places = {
        names.PASTE_AREA: area,
        names.ROLES: replace(area, row=ROLE_ROW, rows=1),
        names.REFERENCES: replace(area, row=REFERENCE_ROW, rows=1),
        names.EVENT_VALUE: Place(NAME, EVENT_ROW, FIRST_COLUMN),
        names.PASTED: Place(NAME, 1, FIRST_COLUMN, SHEET_ROWS, room.columns + COLUMNS_WATCHED),
    }
    for name, place in places.items():
        sheet.look_at(place, name, marked if name is names.PASTED else nothing)
    sheet.look_at(Place(NAME, EVENT_ROW + 1, 1, room.rows + 2), names.MARGIN, Values.of([[_MARK]]))


def _add_readings(sheet: Sheet, room: Room) -> None:
    """A formula above a column would read its own column. So A has a digit for each, which formats spell out."""
    digits = sheet.put(READING_ROW, 1, names.READINGS, styles.CAPTION.showing(';;;"Read as"'))
    style = replace(styles.EQUATION, name="Reading", overflow="spill", size=9, align="center").showing(";;;")
    cells = sheet.put(READING_ROW, FIRST_COLUMN, _MARK, style, (1, room.columns))

    def digit(area: Ref) -> Expr:
        return MID(digits, COLUMN(area.each) - (FIRST_COLUMN - 1), 1)

    for reading, words in readings.IN_WORDS.items():
        sheet.highlight(cells, digit(cells).eq(str(reading)), styles.Highlight(number_format=f';;;"{words}"'))
    references, table, header = names.REFERENCES, names.PASTE_AREA, names.PASTE_AREA[0, :]
    is_wanted = OR(digit(references).eq(str(Reading.CATEGORIES)), references.each.ne(""))
    sheet.highlight(references, is_wanted, styles.TO_TYPE)
    sheet.highlight(header, digit(header).eq(str(Reading.OUTCOME)), _OUTCOME)
    sheet.highlight(table, digit(table) >= str(Reading.SKIPPED), _SKIPPED)
