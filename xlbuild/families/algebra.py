"""The matrix algebra that the families share, as formulas on whole columns."""

from xlbuild import names
from xlbuild.formula import Expr, Ref, transposed
from xlbuild.formula.functions import MAX, MMULT, TRANSPOSE
from xlbuild.names import DESIGN

SMALLEST_PROBABILITY = 1e-300


def linear_predictor(coefficients: Expr) -> Expr:
    return MMULT(DESIGN, transposed(coefficients))


def weighted_sums(weights: Expr, matrix: Expr = DESIGN) -> Expr:
    """w'X, a row."""
    return MMULT(TRANSPOSE(weights), matrix)


def weighted_gram(weights: Expr) -> Expr:
    """X'WX, with W's diagonal scaling the rows."""
    return MMULT(TRANSPOSE(DESIGN), DESIGN * weights)


def floored(probability: Expr) -> Expr:
    return MAX(probability, SMALLEST_PROBABILITY)


def quadratic_forms(rows: Expr, matrix: Ref = names.COVARIANCE) -> Expr:
    """x C x' for each row x: a column."""
    return MMULT(MMULT(rows, matrix) * rows, 1 + 0 * names.VARIANCES)
