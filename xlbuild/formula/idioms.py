"""The ways in which formulas are commonly put together."""

from collections.abc import Iterable, Sequence
from functools import reduce

from xlbuild.formula.functions import AND, IF, OR, TRANSPOSE
from xlbuild.formula.nodes import OPERATORS, Call, Expr, Operand, as_expr


def join(first: Operand, *rest: Operand) -> Expr:
    """first & second & ..."""
    return reduce(OPERATORS["&"], rest, as_expr(first))


def transposed(matrix: Expr) -> Expr:
    """TRANSPOSE, but never twice over."""
    return matrix.arguments[0] if isinstance(matrix, Call) and matrix.function is TRANSPOSE else TRANSPOSE(matrix)


def ones(condition: Expr) -> Expr:
    """--(condition): TRUE and FALSE as the 1 and 0 that SUMPRODUCT needs."""
    negated = -condition
    return -negated


def squared(small: Expr) -> Expr:
    """For what may be next to nothing, such as a probability. In LibreOffice a power that underflows is an error."""
    return small * small


def first_of(*cases: tuple[Expr, Operand], otherwise: Operand) -> Expr:
    """Nested IFs: the result of the first condition that holds."""
    (condition, result), *rest = cases
    return IF(condition, result, first_of(*rest, otherwise=otherwise) if rest else otherwise)


def first_filled(texts: Iterable[Expr], otherwise: Operand = "") -> Expr:
    """The first that is not empty."""
    return first_of(*((text.ne(""), text) for text in texts), otherwise=otherwise)


def added(terms: Iterable[Expr]) -> Expr:
    return reduce(OPERATORS["+"], terms)


def multiplied(factors: Iterable[Expr]) -> Expr:
    return reduce(OPERATORS["*"], factors)


def all_of(conditions: Sequence[Expr]) -> Expr:
    return AND(*conditions) if len(conditions) > 1 else conditions[0]


def any_of(conditions: Sequence[Expr]) -> Expr:
    return OR(*conditions) if len(conditions) > 1 else conditions[0]
