"""Results' information and covariance matrices."""

from functools import singledispatch

from xlbuild import names
from xlbuild.families.algebra import weighted_gram
from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import MODEL, Model
from xlbuild.formula import Expr
from xlbuild.formula.functions import INDEX, MINVERSE, MMULT, TRANSPOSE
from xlbuild.layout import Form, put_header
from xlbuild.layout.formats import format_for
from xlbuild.sheets import switches
from xlbuild.sheets.information import put_information
from xlbuild.sheets.results.coefficients import by_term
from xlbuild.xlsx import styles


def add_covariance(form: Form, model: Model) -> None:
    information, in_words = _information(model, form)
    inverse = MINVERSE(switches.invertible(information, model))
    inverse = inverse - switches.SWITCHED_OFF if model.recipe.switches else inverse
    covariance, remark = model.covariance_kind.describe(form, inverse, f"The inverse of {in_words}")
    form.section("The covariance matrix", f"{remark}, as one array formula.")
    grid, position = by_term(form, model)
    style = styles.FORMULA.showing(format_for(model.estimate.std_errors**2))
    grid.add(names.TERM_NAMES.each, model.guarded(covariance), style, names.COVARIANCE, columns=grid.rows)
    diagonal = INDEX(names.COVARIANCE, position, position)
    grid.add("Variance: the diagonal", diagonal, styles.KEY_RESULT.showing(style.number_format), names.VARIANCES)
    switches.add_diagonal(form, model)


@singledispatch
def _information(model: Model, form: Form) -> tuple[Expr, str]:
    form.section("The information matrix", "Each block is one array formula, with its own weights from Weights.")
    grid, _ = by_term(form, model)
    put_header(form.sheet, grid.header_row, grid.column, names.TERM_NAMES.each, (grid.rows, grid.rows))
    headers = model.derivatives(MODEL).weights
    blocks = model.information({header: names.WEIGHT_MATRIX[:, column] for column, header in enumerate(headers)})
    matrix = put_information(form.sheet, grid.header_row + 1, grid.column, blocks, model, names.INFORMATION)
    return matrix, "the information matrix"


@_information.register
def _(model: BinaryModel, form: Form) -> tuple[Expr, str]:
    if model.has_whole_weight_matrix:
        return MMULT(TRANSPOSE(names.DESIGN), MMULT(names.WEIGHT_MATRIX, names.DESIGN)), "X'WX"
    return weighted_gram(names.DIAGONAL), "X'WX"
