"""Rows that summarise others, known by their arithmetic: totals, means and subtotals, wherever they stand."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np

from xlbuild.errors import InputError
from xlbuild.formula import Floats
from xlbuild.reading.cells import Cells, is_word
from xlbuild.reading.figures import MOST_DECIMALS, SMALL_TABLE, Agreement, Figures

# In digits of coincidence.
CERTAIN, CERTAIN_OF_MEANS, DOUBTFUL = 3, 4, 1.5
LONGEST_BLOCK = 6  # of summaries at the head or the foot
MOST_CANDIDATES, LONG_RUN = 30, 2048


class _Found(NamedTuple):
    certain: list[int]
    doubtful: list[int]


def without_summaries(cells: Cells, used: Collection[int]) -> Cells:
    figures, positions = Figures.of(cells, used), np.arange(len(cells))
    certain: list[int] = []
    doubtful: list[int] = []
    # Once subtotals are gone, a grand total is the sum of the rest.
    for search in (_subtotals, _margins, _of_all_others, _in_a_block) if figures.used else ():
        rows = cells.taking(np.isin(np.arange(len(cells)), positions)) if certain or doubtful else cells
        found = search(figures, rows, used) if len(positions) > 2 else _Found([], [])
        if gone := found.certain + found.doubtful:
            certain += positions[found.certain].tolist()
            doubtful += positions[found.doubtful].tolist()
            kept = np.delete(np.arange(len(positions)), gone)
            figures, positions = figures.taking(kept), positions[kept]
    if doubtful:
        every, sure = (",".join(map(str, cells.row_numbers[sorted(each)])) for each in (certain + doubtful, certain))
        raise InputError(
            f"In {cells.name}, {cells.in_words(doubtful)} may summarise other rows, by the sums or means in some "
            f"columns. To leave that out, give --skip {every}. To fit it as data, give --skip "
            f"{f'{sure},only' if sure else 'none'}."
        )
    return cells.without(certain, "as the sums or means of other rows")


def _of_all_others(figures: Figures, cells: Cells, used: Collection[int]) -> _Found:
    whole = figures.tally(slice(None))
    nearest = {_nearest(values, total / 2) for values, total in zip(figures.used, whole.total, strict=False)}
    rows = nearest.union(_near_the_means(figures.used, whole.total / np.maximum(whole.size, 1)))
    agreements = {row: figures.agreement(row, whole.less(figures.tally([row]))) for row in sorted(rows)}
    found = _judged(agreements, cells, used, len(cells))
    return (
        found if len(found.certain + found.doubtful) <= 2 else _Found([], [])
    )  # blanks that were filled with the mean


def _nearest(values: Floats, target: float) -> int:
    gaps = np.abs(values - target)
    return int(gaps.argmin() if not np.isnan(gaps.sum()) else np.nan_to_num(gaps, nan=np.inf).argmin())


def _near_the_means(columns: list[Floats], means: Floats) -> list[int]:
    """Rows that hold each column's mean, to however many decimals they show."""
    rows = np.flatnonzero(~(np.abs(columns[0] - means[0]) > 0.51))
    for values, mean in zip(columns, means, strict=False):
        rows = rows[~(np.abs(values[rows] - mean) > 0.51)]
    for values, mean in zip(columns, means, strict=False):
        gaps, near = np.abs(values[rows] - mean), values[rows]
        places = np.floor(-np.log10(np.maximum(gaps, 10.0**-MOST_DECIMALS) / 0.6))  # the most to which they agree
        rows = rows[np.isnan(near) | np.isclose(np.rint(near * 10**places), near * 10**places, 1e-13, 0) | (places > 8)]
    return [int(row) for row in rows] if len(rows) <= MOST_CANDIDATES else []


def _in_a_block(figures: Figures, cells: Cells, used: Collection[int]) -> _Found:
    """Several at the foot or the head, such as a total, a mean and a standard deviation."""
    whole, count = figures.tally(slice(None)), len(cells)
    for size in range(2, min(LONGEST_BLOCK, count // 2) + 1):
        for block in (list(range(count - size, count)), list(range(size - 1, -1, -1))):
            body = whole.less(figures.tally(block))
            found = _judged({block[0]: figures.agreement(block[0], body)}, cells, used, 2 * LONGEST_BLOCK)
            if found.certain or found.doubtful:
                sure = _judged({row: figures.agreement(row, body) for row in block}, cells, used, size).certain
                return _Found(sure, [row for row in block if row not in sure])
    return _Found([], [])


def _judged(agreements: dict[int, Agreement], cells: Cells, used: Collection[int], chances: int) -> _Found:
    """`chances` is how many rows could as well have matched the means."""
    found = _Found([], [])
    for row, each in agreements.items():
        if each.sums:
            is_certain = each.sum_digits >= CERTAIN and not each.is_contradicted
            is_doubtful = each.sums > 1 and each.sum_digits >= CERTAIN
            if not each.is_contradicted and each.sum_digits >= DOUBTFUL / 2:
                is_doubtful = (each.sums > 1 and each.sum_digits >= DOUBTFUL) or _stands_out(cells, row)
        elif each.mean_digits >= DOUBTFUL and not each.is_contradicted:
            is_ordinary = len(used) < 2 or each.has_ordinary_value or _has_a_level(cells, row, used)
            is_certain = each.mean_digits - math.log10(chances) >= CERTAIN_OF_MEANS and not is_ordinary
            is_doubtful = _stands_out(cells, row)
        else:
            continue
        if is_certain or is_doubtful:
            (found.certain if is_certain else found.doubtful).append(row)
    return found


def _stands_out(cells: Cells, row: int) -> bool:
    """It has the only such word, or the only gap, in a column of numbers or of levels that recur."""
    for column, cell in enumerate(cells.row(row)):
        if cell == "" and cells.frame.iloc[:, column].isna().sum() == 1:
            return True
        if is_word(cell):
            counts = (distinct := cells.distinct(column)).counts
            if counts[distinct.codes[row]] == 1 and (
                cells.holds_numbers(column) or (counts == 1).sum() <= 2 < len(counts)
            ):
                return True
    return False


def _has_a_level(cells: Cells, row: int, used: Collection[int]) -> bool:
    """As a case has, whose blanks were filled with the mean."""
    columns = (cells.distinct(column) for column, cell in enumerate(cells.row(row)) if column in used and is_word(cell))
    return any(each.counts[each.codes[row]] > 1 for each in columns)


def _margins(figures: Figures, cells: Cells, used: Collection[int]) -> _Found:
    """The rows of one level, such as All, that together add up to those of the others."""
    columns = range(len(cells.headers)) if len(cells) <= SMALL_TABLE else ()
    whole = figures.tally(slice(None)) if columns else None
    for column in (each for each in columns if not cells.holds_numbers(each)):
        distinct = cells.distinct(column)
        if whole is None or not 2 < len(distinct.raw) <= len(cells) / 2:
            continue
        sizes = np.bincount(distinct.codes + 1, np.nan_to_num(np.abs(figures.used[0])))[1:]
        rows = np.flatnonzero(distinct.codes == sizes.argmax())
        if not 1 < len(rows) <= len(cells) / 2.5:
            continue
        own = figures.tally(rows)
        each = figures.agreement(np.where(own.size > 0, own.total, np.nan), whole.less(own))
        if each.sum_digits >= CERTAIN + 1 and not each.is_contradicted:
            return _Found(rows.tolist(), [])
        if each.sum_digits >= (CERTAIN if each.sums > 1 else CERTAIN - 0.5) and (
            each.sums > 1 or not each.is_contradicted
        ):
            return _Found([], rows.tolist())
    return _Found([], [])


def _subtotals(figures: Figures, cells: Cells, used: Collection[int]) -> _Found:
    """Each follows its own run of rows, or heads it, and the next run starts there."""
    count = len(cells)
    for direction, start in [(1, 0), (-1, 0), (1, 1), (-1, 1)]:  # a grand total may come first
        chain = dict(_chain(figures.taking(slice(None, None, direction)), start, count))
        rows = [row if direction > 0 else count - 1 - row for row in chain]
        digits = sum(each.sum_digits + (0 if each.sums else each.mean_digits) for each in chain.values())
        repeats = sum(not (each.sums or each.mean_digits) for each in chain.values())
        if len(chain) > max(1, 2 * repeats) and max(chain) >= count - LONGEST_BLOCK and digits >= CERTAIN + 1:
            return _Found([], rows) if any(each.is_contradicted for each in chain.values()) else _Found(rows, [])
        strong = (each.sums > 1 and each.sum_digits >= CERTAIN + 1 for each in chain.values())
        if any(strong) and max(chain) < count - LONGEST_BLOCK:
            return _Found([], rows)
    return _Found([], [])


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
        for row in sorted(near[np.argsort(gaps[near - 1], kind="stable")[:MOST_CANDIDATES]].tolist()):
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
