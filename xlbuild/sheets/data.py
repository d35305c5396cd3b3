"""The Data sheet: the source columns as typed values, and each row's weight in the fit."""

import numpy as np

from xlbuild.design import OK, Inputs
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Kind, Literal, Ref, Text, Values, multiplied, pooled
from xlbuild.formula.functions import AND, COUNTA, IF, IFERROR, INT, OR
from xlbuild.layout import HEADER_ROW, Grid, heading, repeat_header, show_status
from xlbuild.layout.formats import raw_format
from xlbuild.names import DATA_HEADER, HELD_OUT, HOLDOUT_WEIGHT, KEEP, ROW_CHECK, ROW_WEIGHT, SOURCE_ROW
from xlbuild.reading import Column
from xlbuild.sheets.row_check import add_row_check, checks_of
from xlbuild.xlsx import Content, Sheet, styles

NAME = "Data"


def describe(sheet: Sheet, model: Model) -> None:
    data = model.data
    remarks = [
        "Change any cream cell and the other sheets follow.",
        "To leave a row out of the fit, set its Keep to 0. Do not delete, insert or cut rows or cells.",
    ]
    if model.has_empty_rows:
        remarks.append(f"Add new data in the empty rows, from row {HEADER_ROW + 1 + len(data.rows)}.")
    heading(sheet, "Data", *remarks)
    grid = Grid(sheet, HEADER_ROW, model.capacity)

    def padded(values: Values) -> Values:
        spare = Values.of(None).broadcast((model.recipe.spare_rows,))
        return pooled([values, spare], np.concatenate) if model.has_empty_rows else values

    grid.add("Source row", padded(Values.of(data.rows.numbers)), styles.COUNTER, SOURCE_ROW)
    if data.identifier and data.identifier.name not in [column.name for column in data.fit_inputs.columns]:
        grid.add(
            data.identifier.name,
            padded(data.identifier.values),
            styles.LABEL.showing(raw_format(data.identifier) if data.identifier.is_date else "@"),
            Ref(data.identifier.ref.key),
        )
    inputs = [
        add_input(grid, column.name, column, padded(column.values), data.fit_inputs, Ref(column.ref.key))
        for column in data.fit_inputs.columns
    ]
    frequencies = [data.rows.columns[name].ref for name in data.frequencies]
    check, *later = checks_of(data.fit_inputs, grid.rows)
    if data.held is not None:
        copies = frequencies.pop(0) if model.recipe.weights else Literal(1)
        held = grid.add(
            "Held out",
            padded(Values.of(data.held)),
            styles.INPUT,
            HELD_OUT,
            "how many" if model.recipe.weights else "1 or 0",
        )
        whole = AND(held.each >= 0, held.each <= copies, held.each.eq(INT(held.each)))
        check = IF(IFERROR(whole, False), check, "Held out does not fit")
    keep = grid.add("Keep", 1, styles.INPUT, KEEP, "1 or 0").each
    sheet.allow(keep, ("1", "0"))
    sheet.span([grid.headed[-1][0]], DATA_HEADER)

    check = IF(IFERROR(AND(keep.ne(""), OR(keep.eq(0), keep.eq(1))), False), check, "Keep is not 1 or 0")
    if model.has_empty_rows:
        check = IF(COUNTA(sheet.span(inputs).each_row).eq(0), "", check)
    state = add_row_check(grid, "Row check", ROW_CHECK, [check, *later], gap=1 if data.held is None else 2).each
    sheet.highlight(state, AND(state.ne(OK), state.ne("")), styles.WARNING)

    def weight(header: str, name: Ref, *share: Expr) -> None:
        grid.add(header, IF(state.eq(OK), multiplied([keep, *share, *frequencies]), 0), styles.FORMULA, name)

    if data.held is None:
        weight("Weight in the fit", ROW_WEIGHT)
    else:
        weight("Weight in the fit", ROW_WEIGHT, copies - HELD_OUT.each)
        weight("Weight in the holdout", HOLDOUT_WEIGHT, HELD_OUT.each)
    show_status(sheet)
    repeat_header(sheet, columns=1)


def add_input(
    grid: Grid, header: Text, column: Column, content: Content, inputs: Inputs, name: Ref | None = None
) -> Ref:
    """Typed cells for a raw column, with a drop-down if it has levels."""
    # The text format keeps a level such as 1-2 or 007 as it is typed.
    is_text = column.kind == Kind.TEXT
    style = styles.INPUT.showing("@").aligned("left") if is_text else styles.INPUT.showing(raw_format(column))
    cells = grid.add(header, content, style, name)
    if column in inputs.listed:
        grid.sheet.allow(cells, column.levels_ref)
    return cells
