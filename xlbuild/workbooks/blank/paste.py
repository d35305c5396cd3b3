"""The Paste sheet, which holds only what the user pastes, and the Data sheet, which reads it by position.

Every read is an INDEX into whole columns, so sorting, deleting and cutting cannot break or move a reference.
"""

from dataclasses import replace

import numpy as np

from xlbuild.design import OK
from xlbuild.families.model import Model
from xlbuild.formula import SHEET_ROWS, Expr, Literal, Operand, Place, Ref, Values, first_of, ones
from xlbuild.formula.functions import COUNTA, IF, IFERROR, INDEX, ISNUMBER, ROWS, SUBSTITUTE, SUMPRODUCT, TRIM
from xlbuild.formula.values import ERROR_TEXTS
from xlbuild.layout import HEADER_ROW, Grid, heading, repeat_header, show_status
from xlbuild.layout.frame import STATUS_ROW, is_amiss
from xlbuild.names import ROW_CHECK, ROW_WEIGHT, SOURCE_ROW, STATUS
from xlbuild.workbooks.blank import names
from xlbuild.xlsx import Sheet, styles

NAME, DATA = "Paste", "Data"
EVENT_ROW, FIRST_COLUMN = 7, 2  # formulas must stay out of the columns that are read, so the status is in A
COLUMNS_WATCHED = 120  # beyond the area, and enough to outlast columns being deleted
HAS_A_BLANK, AN_ERROR = "Has a blank", "(error)"
ERRORS = (AN_ERROR, *ERROR_TEXTS)  # the first stands for a real one, and the rest were pasted as text


def read(row: Operand, column: Operand) -> Expr:
    """A number, or tidy text: a blank is "", and TRUE the word."""
    cell = INDEX(names.PASTED, row, column)
    # A web page's spaces do not break. In Google Sheets a sheet may have fewer rows than the area.
    tidy, failed = TRIM(SUBSTITUTE(cell, "\xa0", " ")), IF(ROWS(names.PASTED) < row, "", AN_ERROR)
    return IFERROR(IF(ISNUMBER(cell), cell, tidy), failed)


def describe(sheet: Sheet, model: Model) -> None:
    rows, width = model.capacity, model.width
    area = Place(NAME, HEADER_ROW, FIRST_COLUMN, 1 + rows, width)
    heading(
        sheet,
        model.title,
        f"Copy your table with its headers, select {replace(area, rows=1, columns=1).address()} and paste. The first "
        f"column is the outcome. There is room for {rows:,} rows and {width - 1} predictors.",
        "Then read Results, Predict and Validation. Before pasting another table, clear the old one with Delete.",
        "The event is the outcome to predict. Name it below, unless the outcome is 0 or 1, no or yes, FALSE or TRUE.",
    )
    status = sheet.put(STATUS_ROW, 1, STATUS, styles.STATUS)
    sheet.put(EVENT_ROW, 1, "The event", styles.CAPTION, name=names.MARKER)
    sheet.put(EVENT_ROW + 1, 1, "Your table", styles.CAPTION)
    nothing, right = Values.of(None).broadcast((area.last_row + 1, width + 1)), max(area.last_column, 14)
    sheet.look_at(area, names.PASTE_AREA, nothing)
    sheet.look_at(Place(NAME, EVENT_ROW, FIRST_COLUMN), names.EVENT_VALUE, nothing)
    sheet.look_at(Place(NAME, 1, FIRST_COLUMN, SHEET_ROWS, width + COLUMNS_WATCHED), names.PASTED, nothing)
    sheet.look_at(Place(NAME, EVENT_ROW + 1, 1, rows + 2), names.MARGIN, Values.of([["Your table"]]))
    sheet.put(area.last_row + 2, 1, "Google Sheets needs this line, to import the empty rows above it.", styles.NOTE)
    # The columns that are read hold no cell at all, since some programs take a styled, empty one for a zero.
    band, always = sheet.area(STATUS_ROW, 1, 1, right), Literal(True)
    sheet.highlights += [
        (band, is_amiss(status), styles.WARNING),
        (band, always, styles.ALL_WELL),
        (names.EVENT_VALUE, always, styles.TO_TYPE),
        (names.PASTE_AREA[0, :], always, styles.HEADER_TO_TYPE),
        (names.PASTE_AREA[1:, :], always, styles.TO_TYPE),
    ]
    sheet.least_widths |= dict.fromkeys(range(1, right + 1), 13)
    sheet.heights[STATUS_ROW], sheet.frozen = 21, (HEADER_ROW, 0)
    sheet.printed, sheet.selected = Place(NAME, 1, 1, 50, right), (HEADER_ROW, FIRST_COLUMN)
    _data(sheet.book.sheets[DATA], model)


def _data(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Data", "The pasted table, read by position and tidied. To change it, change the Paste sheet.")
    grid = Grid(sheet, HEADER_ROW, model.capacity)
    row = grid.add("Row on Paste", HEADER_ROW + 1 + np.arange(grid.rows), styles.COUNTER, SOURCE_ROW).each
    cells = [
        grid.add(names.NAME[0, position], read(row, position + 1), styles.FORMULA, Ref(column.ref.key))
        for position, column in enumerate(model.data.rows.columns.values())
    ]
    raw = sheet.span(cells, names.RAW).each_row
    filled = COUNTA(*(INDEX(names.PASTED, row, position) for position in range(1, len(cells) + 1)))
    grid.add("Cells filled", filled, styles.COUNTER.showing("0;;"), names.FILLED_IN_ROW)
    check = first_of(
        (SUMPRODUCT(ones(raw.ne(""))).eq(0), ""),
        (SUMPRODUCT(raw.eq("") * names.REQUIRED) > 0, HAS_A_BLANK),
        otherwise=OK,
    )
    state = grid.add("Row check", check, styles.VERDICT, ROW_CHECK).each
    weight = IF(names.TABLE_FAULT.eq(""), IF(state.eq(OK), 1, 0), 0)
    grid.add("Weight in the fit", weight, styles.FORMULA.showing("0;;"), ROW_WEIGHT)
    sheet.least_widths |= dict.fromkeys(range(2, grid.column), 13)
    show_status(sheet)
    repeat_header(sheet, columns=1)
