"""Excel's rules of calculation, in numpy.

Every value has four axes. The first two run over the cells that a formula is filled into, and the
last two over the range that each of those cells sees.
"""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from xlbuild.formula.ordering import position_among
from xlbuild.formula.values import Floats, Kind, Scalar, Values, as_text, is_error, pooled

RANGE_AXES = (2, 3)


def _finite(numbers: Floats) -> Values:
    overflowed = np.isinf(numbers)
    return Values.uniform(np.where(overflowed, np.nan, numbers) if np.count_nonzero(overflowed) else numbers)


def arithmetic(function: Callable[..., Any]) -> Callable[..., Values]:
    return lambda *operands: _finite(function(*(operand.coerced() for operand in operands)))


def _power(base: Floats, exponent: Floats) -> Floats:
    if exponent.size == 1 and exponent.item() == 2:
        return base * base
    undefined = np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent == 0))
    return np.where(undefined, np.nan, base**exponent)


def round_half_away(number: Floats, digits: Floats) -> Floats:
    scale = 10.0**digits
    return np.asarray(np.copysign(np.floor(np.abs(number) * scale + 0.5), number) / scale)


def day_number(year: Floats, month: Floats, day: Floats) -> Floats:
    """Only from March 1900, where all programs count alike."""
    first = (12 * (year - 1970) + month - 1).astype(np.int64).astype("datetime64[M]")
    return np.asarray((first - np.datetime64("1899-12-30")).astype(float) + day - 1)


def _comparison(holds: Callable[..., Any]) -> Callable[[Values, Values], Values]:
    def compare(left: Values, right: Values) -> Values:
        a, b = left.numbers, right.numbers
        if left.texts or right.texts:  # text ignores case, and an empty cell is ""
            order = sorted({"", *(text.lower() for text in left.texts + right.texts)})
            rank = {text: position for position, text in enumerate(order)}
            a, b = (side.replacing_text([rank[text.lower()] for text in side.texts]) for side in (left, right))
        elif b.size > 1 or b.item():  # numbers are compared to 15 digits
            a = np.where(np.abs(a - b) <= 2**-50 * np.abs(b), b, a)
        if left.is_all_numbers and right.is_all_numbers:
            return Values.logical(holds(a, b), np.isnan(a) | np.isnan(b))
        # An empty cell takes its partner's kind.
        mine, theirs = left.distinct_kinds, right.distinct_kinds
        alike = (mine == theirs) | (mine == Kind.EMPTY) | (theirs == Kind.EMPTY)
        truths = holds(a, b) if alike.all() else np.where(alike, holds(a, b), holds(mine, theirs))
        return Values.logical(truths, np.isnan(a) | np.isnan(b))

    return compare


def textual(function: Callable[..., Scalar]) -> Callable[..., Values]:
    """Cell by cell in Python, for the few formulas that work on text."""

    def compute(*operands: Values) -> Values:
        shape = np.broadcast_shapes(*(operand.shape for operand in operands))
        cells = zip(*(operand.broadcast(shape).tolist() for operand in operands), strict=True)
        results = [np.nan if any(map(is_error, each)) else function(*each) for each in cells]
        return Values.of(results).rearranged(lambda array: array.reshape(shape))

    return compute


def exact(left: Values, right: Values) -> Values:
    """Only for text, and not for "" or for numbers, which it would spell out."""
    places = {text: place for place, text in enumerate(left.texts + right.texts)}
    a, b = (side.replacing_text([places[text] for text in side.texts]) for side in (left, right))
    are_texts = (left.distinct_kinds == Kind.TEXT) & (right.distinct_kinds == Kind.TEXT)
    return Values.logical((a == b) & are_texts, np.isnan(a) | np.isnan(b))


def fixed(number: Values, digits: Values) -> Values:
    rounded = arithmetic(round_half_away)(number, digits)
    return textual(lambda cell, places: f"{cell + 0.0:,.{int(places)}f}")(rounded, digits)


negate = arithmetic(np.negative)

OPERATORS_LOOSEST_FIRST: list[dict[str, Callable[..., Values]]] = [
    {
        "=": _comparison(np.equal),
        "<>": _comparison(np.not_equal),
        "<": _comparison(np.less),
        "<=": _comparison(np.less_equal),
        ">": _comparison(np.greater),
        ">=": _comparison(np.greater_equal),
    },
    {"&": textual(lambda left, right: as_text(left) + as_text(right))},
    {"+": arithmetic(np.add), "-": arithmetic(np.subtract)},
    {"*": arithmetic(np.multiply), "/": arithmetic(np.divide)},
    {"^": arithmetic(_power)},
]


def truth(condition: Values) -> Floats:
    """Zero, not zero, or an error, which is what text is as a condition."""
    return condition.replacing_text([np.nan] * len(condition.texts))


def _select(mask: NDArray[np.bool_], chosen: Values, other: Values) -> Values:
    if mask.all():
        return chosen.broadcast(np.broadcast_shapes(mask.shape, chosen.shape, other.shape))
    if chosen.is_all_numbers and other.is_all_numbers:
        return Values.uniform(np.where(mask, chosen.numbers, other.numbers))
    return pooled([chosen, other], lambda both: np.where(mask, *both))


def choose(condition: Values, if_true: Values, if_false: Values) -> Values:
    truths = truth(condition)
    result, failed = _select(truths != 0, if_true, if_false), np.isnan(truths)
    return _select(failed, Values.of(np.nan), result) if np.count_nonzero(failed) else result


def if_error(value: Values, fallback: Values) -> Values:
    return _select(~np.isnan(value.numbers), value, fallback)


def logical_not(condition: Values) -> Values:
    truths = truth(condition)
    return Values.logical(truths == 0, np.isnan(truths))


def is_number(value: Values) -> Values:
    return Values.uniform((value.distinct_kinds == Kind.NUMBER) & ~np.isnan(value.numbers), Kind.LOGICAL)


def _across(combine: np.ufunc, arrays: list[NDArray[Any]]) -> NDArray[Any]:
    """Reduce each argument's range, then the arguments."""
    parts = (a if a.shape[2:] == (1, 1) else combine.reduce(a, RANGE_AXES, keepdims=True) for a in arrays)
    return reduce(combine, parts)


def connective(combine: np.ufunc) -> Callable[..., Values]:
    def compute(*conditions: Values) -> Values:
        truths = [truth(condition) for condition in conditions]
        failed = _across(np.logical_or, [np.isnan(each) for each in truths])
        return Values.logical(_across(combine, [each != 0 for each in truths]), failed)

    return compute


def total(*ranges: Values) -> Values:
    return _finite(_across(np.add, [each.numbers_or(0) for each in ranges]))


def extreme(combine: np.ufunc, neutral: float) -> Callable[..., Values]:
    def compute(*ranges: Values) -> Values:
        found = _across(combine, [each.numbers_or(neutral) for each in ranges])
        return Values.uniform(np.where(found == neutral, 0, found))

    return compute


def count(*ranges: Values) -> Values:
    return Values.uniform(_across(np.add, [is_number(each).numbers for each in ranges]))


def count_filled(*ranges: Values) -> Values:
    return Values.uniform(_across(np.add, [(each.kinds != Kind.EMPTY).astype(float) for each in ranges]))


def sum_product(*ranges: Values) -> Values:
    subscripts = ",".join(["...ij"] * len(ranges)) + "->..."
    return _finite(np.einsum(subscripts, *(each.numbers_or(0) for each in ranges))[:, :, None, None])


def multiply_matrices(left: Values, right: Values) -> Values:
    return _finite(left.numbers_or(np.nan) @ right.numbers_or(np.nan))


def invert(matrix: Values) -> Values:
    try:
        return _finite(np.linalg.inv(matrix.numbers_or(np.nan)).astype(float))
    except np.linalg.LinAlgError:
        return Values.uniform(np.full(matrix.shape, np.nan))


def transpose(matrix: Values) -> Values:
    return matrix.rearranged(lambda array: array.swapaxes(*RANGE_AXES))


def index(table: Values, row: Values, column: Values) -> Values:
    """Always with a row and a column: Gnumeric takes a lone position for the row."""
    rows, columns = row.coerced(), column.coerced()
    inside = (rows >= 1) & (rows < table.shape[2] + 1) & (columns >= 1) & (columns < table.shape[3] + 1)
    down, across, _, _ = np.indices((*table.shape[:2], 1, 1), sparse=True)
    found = table[down, across, *(np.where(inside, at - 1, 0).astype(np.intp) for at in (rows, columns))]
    return _select(inside, found, Values.of(np.nan))


def index_column(table: Values, _every: Values, column: Values) -> Values:
    return index(table, Values.of(np.arange(1, table.shape[2] + 1).reshape(1, 1, -1, 1)), column)


def match(wanted: Values, cells: Values, is_sorted: Values) -> Values:
    """Not for text, where Excel would read * and ? as wildcards."""
    if is_sorted.item():
        return position_among(wanted, cells)
    hits = (cells.kinds == wanted.kinds) & (cells.numbers == wanted.numbers)
    hits = hits.reshape(*hits.shape[:2], 1, -1)
    return Values.uniform(np.where(hits.any(3, keepdims=True), hits.argmax(3, keepdims=True) + 1, np.nan))
