"""The Weights sheet: the diagonal matrix W or its corner, or with several outcomes each W's diagonal."""

from functools import singledispatch

import numpy as np

from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import MODEL, NUMBER, Model
from xlbuild.formula import Place, cell_by_cell
from xlbuild.formula.functions import IF
from xlbuild.layout import HEADER_ROW, Grid, heading, repeat_header, show_status
from xlbuild.layout.formats import DECIMAL
from xlbuild.names import DIAGONAL, WEIGHT_MATRIX
from xlbuild.xlsx import Sheet, styles

NAME = "Weights"
CORNER = 15


def describe(sheet: Sheet, model: Model) -> None:
    _add_weights(model, sheet)
    repeat_header(sheet, columns=1)


@singledispatch
def _add_weights(model: Model, sheet: Sheet) -> None:
    """With several outcomes, a column for each diagonal."""
    heading(
        sheet,
        "The weights",
        "Each column is the diagonal of a matrix W. Results scales the rows of X by it, which gives X'WX.",
        model.words.weights,
    )
    grid = Grid(sheet, HEADER_ROW, model.capacity)
    grid.count("No.")
    weights = model.derivatives(MODEL).weights
    sheet.span([grid.add(header, cell_by_cell(each), NUMBER) for header, each in weights.items()], WEIGHT_MATRIX)
    sheet.least_widths |= dict.fromkeys(range(2, max(grid.column, 12)), 12)
    show_status(sheet)


@_add_weights.register
def _(model: BinaryModel, sheet: Sheet) -> None:
    rows = model.capacity
    size = rows if model.has_whole_weight_matrix else CORNER
    diagonal = model.words.weights
    remarks = [f"One formula throughout: {diagonal} where the row's number equals the column's, and 0 elsewhere."]
    if size == rows:
        remarks.append(f"The covariance matrix on Results multiplies through all {rows:,} by {rows:,} cells.")
    else:
        remarks += [
            f"This is only W's top left corner. The whole of it would take {rows**2:,} cells, nearly all of them 0.",
            "So Results scales each row of X by its weight instead, which gives exactly the same X'WX.",
        ]
    heading(sheet, "The weight matrix W", *remarks)
    grid = Grid(sheet, HEADER_ROW, size)
    row = grid.add("No.", np.arange(1, size + 1), styles.HEADER).each
    column = sheet.put(HEADER_ROW, 2, np.arange(1, size + 1), styles.HEADER, (1, size)).each
    cell = IF(row.eq(column), DIAGONAL[:size, :].each, 0)
    style = styles.COUNTER.showing(f"{DECIMAL};-{DECIMAL};0")
    matrix = sheet.put(HEADER_ROW + 1, 2, cell, style, (size, size), WEIGHT_MATRIX)
    sheet.highlight(matrix, row.eq(column), styles.EMPHASIS)
    sheet.printed = Place(sheet.name, 1, 1, HEADER_ROW + min(size, 2 * CORNER), 1 + CORNER)
    show_status(sheet, columns=1 + CORNER)
