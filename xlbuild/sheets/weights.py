"""The Weights sheet: the diagonal matrix W or its corner, or with several outcomes each W's diagonal."""

import numpy as np

from xlbuild.errors import InputError
from xlbuild.families.family import MODEL, NUMBER, Family
from xlbuild.fitted import Fitted
from xlbuild.formula import Place, Ref, cell_by_cell
from xlbuild.formula.functions import IF
from xlbuild.layout.formats import DECIMAL
from xlbuild.layout.frame import HEADER_ROW, heading, repeat_header, show_status
from xlbuild.layout.grid import Grid
from xlbuild.names import DIAGONAL, WEIGHT_MATRIX
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Sheet

NAME = "Weights"
WHOLE_UP_TO, WHOLE_ON_REQUEST_UP_TO, CORNER = 500, 2_000, 15


def is_whole(fitted: Fitted) -> bool:
    rows = fitted.capacity
    if fitted.recipe.full_matrix and rows > WHOLE_ON_REQUEST_UP_TO:
        raise InputError(
            f"--full-matrix takes at most {WHOLE_ON_REQUEST_UP_TO:,} rows, and there are {rows:,}: W would have "
            f"{rows**2:,} cells. Leave the option out, and the results are the same."
        )
    return fitted.is_binary and (rows <= WHOLE_UP_TO or fitted.recipe.full_matrix)


def diagonals(family: Family) -> dict[str, Ref]:
    """With several outcomes: the columns of this sheet, by their headers."""
    return {header: WEIGHT_MATRIX[:, column] for column, header in enumerate(family.derivatives(MODEL).weights)}


def describe(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    (_one_matrix if fitted.is_binary else _several_diagonals)(sheet, fitted, family)
    repeat_header(sheet, columns=1)


def _several_diagonals(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    heading(
        sheet,
        "The weights",
        "Each column is the diagonal of a matrix W. Results scales the rows of X by it, which gives X'WX.",
        family.words.weights,
    )
    grid = Grid(sheet, HEADER_ROW, fitted.capacity)
    grid.count("No.")
    weights = family.derivatives(MODEL).weights
    sheet.span([grid.add(header, cell_by_cell(each), NUMBER) for header, each in weights.items()], WEIGHT_MATRIX)
    sheet.least_widths |= dict.fromkeys(range(2, max(grid.column, 12)), 12)
    show_status(sheet)


def _one_matrix(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    rows = fitted.capacity
    size = rows if is_whole(fitted) else CORNER
    diagonal = family.words.weights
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
    sheet.highlights.append((matrix, row.eq(column), styles.EMPHASIS))
    sheet.printed = Place(NAME, 1, 1, HEADER_ROW + min(size, 2 * CORNER), 1 + CORNER)
    show_status(sheet, columns=1 + CORNER)
