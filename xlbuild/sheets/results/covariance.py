"""Results' information and covariance matrices."""

from xlbuild import names
from xlbuild.families.family import Family, weighted_gram
from xlbuild.families.information import put_blocks
from xlbuild.fitted import Fitted
from xlbuild.formula import Ref
from xlbuild.formula.functions import INDEX, MINVERSE, MMULT, TRANSPOSE
from xlbuild.layout.formats import format_for
from xlbuild.layout.frame import or_unavailable
from xlbuild.layout.grid import Form, Grid
from xlbuild.sheets import switches, weights
from xlbuild.sheets.results.coefficients import by_term
from xlbuild.xlsx import styles


def add_covariance(form: Form, fitted: Fitted, family: Family) -> None:
    size = len(fitted.estimate.labels)

    def square(title: str, remark: str) -> tuple[Grid, Ref]:
        form.section(title, remark)
        return by_term(form, fitted)

    if weights.is_whole(fitted):
        information = MMULT(TRANSPOSE(names.DESIGN), MMULT(names.WEIGHT_MATRIX, names.DESIGN))
    elif fitted.is_binary:
        information = weighted_gram(names.DIAGONAL)
    else:
        grid, _ = square(
            "The information matrix", "Each block is one array formula, with its own weights from Weights."
        )
        form.sheet.put(grid.header_row, grid.column, names.TERM_NAMES.each, styles.HEADER, (1, size))
        blocks = family.information(weights.diagonals(family))
        information = put_blocks(form.sheet, grid.header_row + 1, grid.column, blocks, family, names.INFORMATION)

    inverted = "X'WX" if fitted.is_binary else "the information matrix"
    grid, position = square("The covariance matrix", f"The inverse of {inverted}, as one array formula.")
    style = styles.FORMULA.showing(format_for(fitted.estimate.std_errors**2))
    inverse = MINVERSE(switches.invertible(information, fitted))
    inverse = inverse - switches.SWITCHED_OFF if fitted.recipe.switches else inverse
    grid.add(names.TERM_NAMES.each, or_unavailable(inverse), style, names.COVARIANCE, columns=size)
    diagonal = INDEX(names.COVARIANCE, position, position)
    grid.add("Variance: the diagonal", diagonal, styles.KEY_RESULT.showing(style.number_format), names.VARIANCES)
    switches.add_diagonal(form, fitted)
