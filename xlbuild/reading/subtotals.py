"""Rows that summarise a part of a table: beside their own run of rows, under a level such as All, or gathered."""

from collections.abc import Collection, Iterator

import numpy as np

from xlbuild.reading.cells import Cells
from xlbuild.reading.figures import (
    CERTAIN,
    CERTAIN_OF_MEANS,
    LONGEST_BLOCK,
    SMALL_TABLE,
    Agreement,
    Figures,
    Found,
    decimals_of,
)

MOST_CANDIDATES, LONG_RUN = 30, 2048
MOST_KEYS = 12  # values of a column of numbers that may name groups
MOST_GATHERED = 200


def under_a_level(figures: Figures, cells: Cells, used: Collection[int]) -> Found:
    """Each of the level's rows summarises the other levels' rows that are like it in the remaining columns."""
    if len(cells) > SMALL_TABLE:
        return Found([], [])
    words = [column for column in range(len(cells.headers)) if not cells.holds_numbers(column)]
    recurring = [column for column in words if len(cells.distinct(column).raw) <= len(cells) / 2]
    few = [at for at in used if at not in words and len(cells.distinct(at).raw) <= min(MOST_KEYS, len(cells) / 2)]
    likely = {len(cells) - 1, *(int(np.nan_to_num(np.abs(values)).argmax()) for values in figures.used)}
    for column in recurring:
        others = [each for each in recurring if each != column]
        in_model = [each for each in others if each in used]
        for code in {cells.distinct(column).codes[row] for row in likely}:
            has_level = cells.distinct(column).codes == code
            if not 1 < has_level.sum() <= len(cells) / 2.5 or not _differs(figures, has_level):
                continue
            for keys in dict.fromkeys(map(tuple, (in_model, in_model + few, others, []))):
                found = _by_group(figures, has_level, [cells.distinct(each).codes for each in keys])
                if any(found):
                    return found
    return Found([], [])


def _differs(figures: Figures, has_level: np.ndarray) -> bool:
    """A level of sums has a large part of some column's total, and a level of means has few rows."""
    if has_level.sum() <= MOST_KEYS:
        return True
    return any(np.nansum(np.abs(each[has_level])) > np.nansum(np.abs(each)) / 3.1 for each in figures.used)


def _by_group(figures: Figures, has_level: np.ndarray, keys: list[np.ndarray]) -> Found:
    """Every group of other rows must have its summary. One with no group, as a grand total, is left for later."""
    rows, agreements, waiting = [], [], ~has_level
    while waiting.any():
        group = np.logical_and.reduce([np.ones_like(has_level), *(codes == codes[waiting.argmax()] for codes in keys)])
        waiting &= ~group
        own, others = np.flatnonzero(group & has_level), np.flatnonzero(group & ~has_level)
        if not len(own) or 2 * len(own) > len(others) + 1:
            return Found([], [])
        tally = figures.tally(own)
        each = figures.agreement(np.where(tally.size > 0, tally.total, np.nan), figures.tally(others))
        is_mean = len(own) == 1 and each.mean_digits >= CERTAIN_OF_MEANS and not each.has_ordinary_value
        if (each.is_contradicted and each.sums < 2) or not (each.sums or is_mean or len(others) == 1):
            return Found([], [])
        rows += own.tolist()
        agreements.append(each)
    digits = sum(each.sum_digits or each.mean_digits for each in agreements)
    if digits >= CERTAIN + 1 and not any(each.is_contradicted for each in agreements):
        return Found(rows, [])
    return Found([], rows if digits >= (CERTAIN - 1 if len(agreements) > 1 else CERTAIN - 0.5) else [])


def gathered(figures: Figures, cells: Cells, used: Collection[int]) -> Found:
    """A block at the foot or the head that adds up to the other rows, once for each way of grouping them."""
    count, whole = len(cells), figures.tally(slice(None))
    longest = min(count // 2, MOST_GATHERED)
    for edge in (np.arange(count - 1, count - 1 - longest, -1), np.arange(longest)):
        running = np.nancumsum(figures.used[0][edge])
        for times in (1, 2, 3):
            gaps = np.abs(running / times - (whole.total[0] - running))
            size = int(gaps.argmin()) + 1
            # In a balanced design, any share of the rows has that share of the trials.
            if size < 2 or times * (count - size) < 2 * size or gaps.min() > 0.51 + 1e-3 * abs(running[size - 1]):
                continue
            own = figures.tally(edge[:size])
            each = figures.agreement(np.where(own.size > 0, own.total / times, np.nan), whole.less(own))
            digits = each.sum_digits - each.sums * np.log10(size)
            if each.sums > 1 and not each.is_contradicted and digits >= CERTAIN - 0.5:
                return Found(edge[:size].tolist(), []) if digits >= CERTAIN + 2 else Found([], edge[:size].tolist())
    return Found([], [])


def beside_their_rows(figures: Figures, cells: Cells, used: Collection[int]) -> Found:
    """Each follows its own run of rows, or heads it, and the next run starts there."""
    count = len(cells)
    for direction, start in [(1, 0), (-1, 0), (1, 1), (-1, 1)]:  # a grand total may come first
        chain = dict(_chain(figures.taking(slice(None, None, direction)), start, count))
        rows = [row if direction > 0 else count - 1 - row for row in chain]
        digits = sum(each.sum_digits + (0 if each.sums else each.mean_digits) for each in chain.values())
        repeats = sum(not (each.sums or each.mean_digits) for each in chain.values())
        if len(chain) > max(1, 2 * repeats) and max(chain) >= count - LONGEST_BLOCK and digits >= CERTAIN + 1:
            return Found([], rows) if any(each.is_contradicted for each in chain.values()) else Found(rows, [])
        strong = (each.sums > 1 and each.sum_digits >= CERTAIN + 1 for each in chain.values())
        if any(strong) and max(chain) < count - LONGEST_BLOCK:
            return Found([], rows)
    return Found([], [])


def _chain(figures: Figures, start: int, count: int) -> Iterator[tuple[int, Agreement]]:
    """It ends where groups of one row get far ahead of the others, as they do in a column that never changes."""
    lead = 0
    while lead < LONGEST_BLOCK and (found := _next_subtotal(figures, start, count)):
        yield found
        lead += 1 if found[0] == start + 1 else -1
        start = found[0] + 1


def _next_subtotal(figures: Figures, start: int, count: int) -> tuple[int, Agreement] | None:
    lead = figures.used[0]
    for length in (64, LONG_RUN, count):
        if length > LONG_RUN and not figures.could_sum(LONG_RUN):
            break
        run = np.nan_to_num(lead[start : start + length])
        before = np.cumsum(run)[:-1]
        gaps = np.minimum(np.abs(run[1:] - before), np.abs(run[1:] - before / np.arange(1, len(run))))
        near = np.flatnonzero(gaps[1:] <= 0.51 + 1e-3 * np.abs(run[2:])) + 2
        near = near[np.argsort(gaps[near - 1], kind="stable")[:MOST_CANDIDATES]]
        near = near[gaps[near - 1] <= 0.51 * 10.0 ** -decimals_of(run[near]) + 1e-3 * np.abs(run[near])]
        for row in sorted(near.tolist()):
            each = figures.agreement(start + row, figures.tally(slice(start, start + row)))
            is_sum = each.sum_digits >= (CERTAIN if each.is_contradicted else 1) and each.sums > each.is_contradicted
            is_mean = each.mean_digits >= CERTAIN_OF_MEANS and not (each.is_contradicted or each.has_ordinary_value)
            if is_sum or is_mean:
                return start + row, each
        if start + length >= count:
            break
    if start + 1 < count:  # a group of one row, which its subtotal repeats
        each = figures.agreement(start + 1, figures.tally([start]))
        return None if each.is_contradicted else (start + 1, each)
    return None
