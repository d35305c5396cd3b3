"""Rows that summarise others, known by their arithmetic: totals, means and subtotals, wherever they stand."""

import math
from collections.abc import Collection

import numpy as np

from xlbuild.errors import DataError
from xlbuild.formula import Floats
from xlbuild.reading.cells import Cells, is_word, rows_in_words
from xlbuild.reading.figures import CERTAIN, CERTAIN_OF_MEANS, LONGEST_BLOCK, Agreement, Figures, Found, decimals_of
from xlbuild.reading.subtotals import MOST_CANDIDATES, beside_their_rows, gathered, under_a_level

DOUBTFUL = 1.5  # digits
FEWEST_SUMMED = 4  # among fewer rows, a design such as 1:1:2 makes sums of its own
SHORT_TABLE = 50


def without_summaries(cells: Cells, used: Collection[int]) -> Cells:
    figures, rest, positions = Figures.of(cells, used), cells, np.arange(len(cells))
    certain: list[int] = []
    doubtful: list[int] = []
    fruitless = None
    # Once subtotals are gone, a grand total is the sum of the rest. A table may have margins two ways.
    searches = (beside_their_rows, under_a_level, under_a_level, _of_all_others, _in_a_block, gathered, _beside_a_part)
    for search in searches:
        if search is fruitless or not figures.used or len(rest) <= 2:
            continue
        found = search(figures, rest, used)
        if not any(found):
            fruitless = search
            continue
        certain += positions[found.certain].tolist()
        doubtful += positions[found.doubtful].tolist()
        kept = ~np.isin(np.arange(len(rest)), found.certain + found.doubtful)
        figures, rest, positions = figures.taking(kept), rest.taking(kept), positions[kept]
    if doubtful:
        asked, sure = cells.numbers_of(doubtful), cells.numbers_of(certain)
        answers: list[list[int | str]] = [[*sorted(sure + asked)], [*sure, "only"] if sure else ["none"]]
        leaving, keeping = (",".join(map(str, each)) for each in answers)
        message = (
            f"In {cells.name}, {rows_in_words(asked)} may summarise other rows, by the sums or means in some "
            f"columns. To leave that out, give --skip {leaving}. To fit it as data, give --skip {keeping}."
        )
        raise DataError(message, row=asked[0], option="skip", values=answers)
    return cells.without(certain, "as the sums or means of other rows. To keep all rows, give --skip none")


def _of_all_others(figures: Figures, cells: Cells, used: Collection[int]) -> Found:
    whole = figures.tally(slice(None))
    nearest = {_nearest(values, total / 2) for values, total in zip(figures.used, whole.total, strict=False)}
    rows = nearest.union(_near_the_means(figures.used, whole.total / np.maximum(whole.size, 1)))
    agreements = {row: figures.agreement(row, whole.less(figures.tally([row]))) for row in sorted(rows)}
    found = _judged(agreements, cells, used, len(cells))
    return found if len(found.certain + found.doubtful) <= 2 else Found([], [])  # blanks that were filled with the mean


def _beside_a_part(figures: Figures, cells: Cells, used: Collection[int]) -> Found:
    """A total that leaves out one row: a subtotal, an "of which", or the total again."""
    whole, lead = figures.tally(slice(None)), figures.used[0]
    total = int(np.nan_to_num(np.abs(lead)).argmax())
    if not abs(whole.total[0]) < 3.01 * abs(lead[total]):
        return Found([], [])
    part = _nearest(np.where(np.arange(len(lead)) == total, np.nan, lead), whole.total[0] - 2 * lead[total])
    each = figures.agreement(total, whole.less(figures.tally([total, part])))
    is_likely = each.sums > 1 and not each.is_contradicted and each.sum_digits - math.log10(len(cells)) >= CERTAIN
    return Found([], [total, part] if is_likely else [])


def _nearest(values: Floats, target: float) -> int:
    gaps = np.abs(values - target)
    return int(gaps.argmin() if not np.isnan(gaps.sum()) else np.nan_to_num(gaps, nan=np.inf).argmin())


def _near_the_means(columns: list[Floats], means: Floats) -> list[int]:
    """Rows that hold each column's mean, to however many decimals they show."""
    rows = np.flatnonzero(~(np.abs(columns[0] - means[0]) > 0.51))
    for values, mean in zip(columns, means, strict=False):
        rows = rows[~(np.abs(values[rows] - mean) > 0.51)]
    for values, mean in zip(columns, means, strict=False):
        shown = values[rows]
        decimals = np.minimum(decimals_of(shown), 9)  # beyond which the mean's own rounding may show
        rows = rows[~(np.abs(shown - mean) > 0.6 * 10.0**-decimals)]
    return [int(row) for row in rows] if len(rows) <= MOST_CANDIDATES else []


def _in_a_block(figures: Figures, cells: Cells, used: Collection[int]) -> Found:
    """Several at the foot or the head, such as a total, a mean and a standard deviation."""
    whole, count = figures.tally(slice(None)), len(cells)
    for size in range(2, min(LONGEST_BLOCK, count // 2) + 1):
        for block in (list(range(count - size, count)), list(range(size - 1, -1, -1))):
            body = whole.less(figures.tally(block))
            agreements = {row: figures.agreement(row, body) for row in block}
            strong = {row: each for row, each in agreements.items() if row == block[0] or each.digits >= CERTAIN + 1}
            if any(_judged(strong, cells, used, 2 * LONGEST_BLOCK)):
                sure = _judged(agreements, cells, used, size).certain
                return Found(sure, [row for row in block if row not in sure])
    return Found([], [])


def _judged(agreements: dict[int, Agreement], cells: Cells, used: Collection[int], chances: int) -> Found:
    """`chances` is how many rows could as well have matched the means."""
    found = Found([], [])
    for row, each in agreements.items():
        if each.sums:
            is_certain = each.sum_digits >= CERTAIN and not each.is_contradicted and len(cells) > FEWEST_SUMMED
            is_certain &= len(used) > 1
            is_doubtful = each.sums > 1 and each.sum_digits >= CERTAIN
            if not each.is_contradicted and each.sum_digits >= DOUBTFUL / 2:
                is_doubtful = each.sum_digits >= (DOUBTFUL if each.sums > 1 else CERTAIN) or _stands_out(cells, row)
        elif each.mean_digits >= DOUBTFUL and not each.is_contradicted:
            words = {at: cells.occurrences(at, row) for at, cell in enumerate(cells.row(row)) if is_word(cell)}
            has_a_level = any(words.get(at, 0) > 1 for at in used)  # as a case has, whose blanks were given the mean
            has_own_label = 1 in words.values()
            is_ordinary = len(used) < 2 or each.has_ordinary_value or has_a_level
            is_certain = each.mean_digits - math.log10(chances) >= CERTAIN_OF_MEANS and not is_ordinary
            is_at_an_edge = row in (0, len(cells) - 1) and len(cells) <= SHORT_TABLE and has_own_label
            is_doubtful = _stands_out(cells, row) or (is_at_an_edge and each.mean_digits >= DOUBTFUL + 0.75)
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
        if is_word(cell) and cells.occurrences(column, row) == 1:
            counts = cells.distinct(column).counts
            if cells.holds_numbers(column) or (counts == 1).sum() <= 2 < len(counts):
                return True
    return False
