"""Excel's functions of order and of grouping, in numpy. Each reads one range, which stays put as the formula fills."""

import numpy as np

from xlbuild.formula.values import Floats, Kind, Values


def _numbers(cells: Values) -> Floats:
    """Sorted, and none at all if one is an error."""
    assert cells.shape[:2] == (1, 1)
    numbers = np.sort(cells.numbers[cells.kinds == Kind.NUMBER])
    return numbers[:0] if np.isnan(numbers[-1:]).any() else numbers


def _at(numbers: Floats, position: Floats) -> Floats:
    """From 0, and an error outside."""
    inside = (position >= 0) & (position < len(numbers))
    return np.append(numbers, np.nan)[np.where(inside, position, -1).astype(np.intp)]


def small(cells: Values, k: Values) -> Values:
    return Values.uniform(_at(_numbers(cells), k.coerced() - 1))


def large(cells: Values, k: Values) -> Values:
    return Values.uniform(_at(_numbers(cells)[::-1], k.coerced() - 1))


def percentile(cells: Values, share: Values) -> Values:
    numbers = _numbers(cells)
    position = (len(numbers) - 1) * share.coerced()
    below, above = _at(numbers, np.floor(position)), _at(numbers, np.ceil(position))
    return Values.uniform(below + position % 1 * (above - below))


def rank(number: Values, cells: Values) -> Values:
    """The largest is 1, and ties share the best rank."""
    numbers, wanted = _numbers(cells), number.coerced()
    not_above = np.searchsorted(numbers, wanted, side="right")
    is_there = _at(numbers, not_above.astype(float) - 1) == wanted
    return Values.uniform(np.where(is_there, len(numbers) - not_above + 1, np.nan))


def position_among(wanted: Values, rising: Values) -> Values:
    """MATCH(number, list, 1): the last that is no larger."""
    position = np.searchsorted(_numbers(rising), wanted.coerced(), side="right")
    return Values.uniform(np.where((position > 0) & ~np.isnan(wanted.coerced()), position, np.nan))


def frequency(cells: Values, rising: Values) -> Values:
    """Without Excel's last count, of those above every bin: the formula's range leaves no room for it."""
    totals = np.searchsorted(_numbers(cells), rising.numbers.ravel(), side="right")
    return Values.uniform(np.diff(totals, prepend=0).reshape(1, 1, -1, 1))


def sum_if(keys: Values, wanted: Values, amounts: Values) -> Values:
    """Only for whole numbers: a criterion passes through text."""
    counted = keys.kinds == Kind.NUMBER
    distinct, codes = np.unique(keys.numbers[counted], return_inverse=True)
    totals = np.bincount(codes, amounts.numbers_or(0)[counted], len(distinct) + 1)
    position = np.searchsorted(distinct, wanted.numbers)
    return Values.uniform(np.where(np.append(distinct, np.nan)[position] == wanted.numbers, totals[position], 0))


def running_total(amounts: Values) -> Values:
    return Values.uniform(np.cumsum(amounts.numbers_or(0), axis=0))
