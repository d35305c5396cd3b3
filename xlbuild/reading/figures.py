"""How well a row's numbers agree with the sums or the means of other rows."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from xlbuild.formula import Floats
from xlbuild.reading.cells import Cells

MOST_COLUMNS = 6  # of the model's, and as many others
SMALL_TABLE = 5_000  # rows, up to which it is cheap to look at everything
MOST_DECIMALS = 12
CERTAIN, CERTAIN_OF_MEANS = 3, 4  # digits of agreement
LONGEST_BLOCK = 6  # of summaries at the head or the foot
_SAMPLE = 200
_POWERS = 10.0 ** np.arange(MOST_DECIMALS + 1)


class Found(NamedTuple):
    """Positions of summary rows."""

    certain: list[int]
    doubtful: list[int]


class Agreement(NamedTuple):
    """Strength is in digits: 3 is a coincidence of one in a thousand."""

    sums: int = 0  # columns in which the row is the sum
    sum_digits: float = 0
    mean_digits: float = 0
    is_contradicted: bool = False  # by a column of the model, in which it is neither
    has_ordinary_value: bool = False  # in a column of the model, where it is the mean only as many rows are

    @property
    def digits(self) -> float:
        return self.sum_digits + self.mean_digits


class Tally(NamedTuple):
    """Of some rows, an entry for each column."""

    total: Floats
    size: Floats
    squares: Floats

    def less(self, other: "Tally") -> "Tally":
        return Tally(self.total - other.total, self.size - other.size, self.squares - other.squares)


@dataclass(frozen=True, eq=False)
class _Amounts:
    values: Floats  # NaN where there is no number
    is_used: bool
    decimals: int  # that most of its numbers have at most
    spread: float

    @staticmethod
    def of(values: Floats, is_used: bool) -> "_Amounts | None":
        sample = values[:: max(1, len(values) // _SAMPLE)]
        sample = sample[np.abs(sample) < 1e100]
        if not len(sample):
            return None
        decimals, middle = np.sort(decimals_of(sample))[int(0.7 * len(sample))], np.sort(sample)[len(sample) // 2]
        return _Amounts(values, is_used, int(decimals), float(np.abs(sample - middle).mean()))


class Figures:
    """A table's columns of numbers: the model's first, with the most finely measured at their head."""

    def __init__(self, columns: list[_Amounts]) -> None:
        self._columns = columns
        self.used = [column.values for column in columns if column.is_used]

    @staticmethod
    def of(cells: Cells, used: Collection[int]) -> "Figures":
        def amounts(positions: list[int]) -> list[_Amounts]:
            numeric = [position for position in positions[: 4 * MOST_COLUMNS] if cells.holds_numbers(position)]
            found = (_Amounts.of(_numbers(cells, each), each in used) for each in numeric[:MOST_COLUMNS])
            return sorted(filter(None, found), key=lambda column: -column.spread * 10**column.decimals)

        others = [position for position in range(len(cells.headers)) if position not in used]
        return Figures(amounts(sorted(used)) + amounts(others if len(cells) <= SMALL_TABLE else []))

    def taking(self, rows: slice | np.ndarray) -> "Figures":
        return Figures([replace(each, values=each.values[rows]) for each in self._columns])

    def could_sum(self, rows: int) -> bool:
        """Whether some number of the model's is large enough to be the sum of so many."""
        return any(np.fmax.reduce(each) > np.nansum(np.abs(each[:rows])) / 4 for each in self.used)

    def tally(self, rows: slice | list[int] | np.ndarray) -> Tally:
        entries = []
        for values in (column.values[rows] for column in self._columns):
            squares = float(np.einsum("i,i", values, values))
            if not squares < 1e200:
                values = values[np.abs(values) < 1e100]
                squares = float(np.einsum("i,i", values, values))
            entries.append((values.sum(), len(values), squares))
        return Tally(*np.array(entries, float).T)

    def agreement(self, row: Floats | int, others: Tally) -> Agreement:
        """Of the row at a position, or of any figures. Other columns only add to what the model's own show."""
        figures = np.array([column.values[row] for column in self._columns]) if isinstance(row, int) else row
        facts = (each.tolist() for each in (figures, decimals_of(figures), *others))
        sums: dict[float, float] = {}  # two columns may be one, and count once
        mean_digits, used_digits, is_contradicted, has_ordinary_value = 0.0, [], False, False
        for column, value, places, total, count, squares in zip(self._columns, *facts, strict=True):
            if not abs(value) < 1e100 or not count:
                continue
            shown = 0.5 * 10.0**-places + 1e-12 * abs(value)
            # The rows may be rounded too, but so much slack would let small whole numbers agree by chance.
            slack = min(0.5 * 10.0**-column.decimals * math.sqrt(count), 1e-3 * abs(value))
            digits = 0.0
            if abs(value - total / count) <= shown + slack / count:
                if (variance := squares / count - (total / count) ** 2) > 1e-12 * squares / count:
                    spread = min(column.spread, math.sqrt(variance))
                    digits = math.log10(max(spread / (2 * shown), 1)) + 2 * (places > column.decimals)
                    mean_digits += digits
                    has_ordinary_value |= column.is_used and digits < 1
            elif abs(value - total) <= shown + slack:
                if not math.isclose(total**2, squares):  # or it only repeats the one number that is not 0
                    sums[value] = digits = max(math.log10(abs(value) / (2 * (shown + slack)) or 1), 0)
            else:
                is_contradicted |= column.is_used
            if column.is_used:
                used_digits.append(digits)
        if not any(used_digits):
            return Agreement(is_contradicted=is_contradicted or not used_digits)
        return Agreement(len(sums), sum(sums.values()), mean_digits, is_contradicted, has_ordinary_value)


def _numbers(cells: Cells, position: int) -> Floats:
    series = cells.frame.iloc[:, position]
    if series.dtype.kind in "iuf":
        return series.to_numpy(float, na_value=np.nan)
    distinct, mark = cells.distinct(position), cells.decimal or ("," if cells.dots_may_group else ".")
    read = enumerate(distinct.readings)
    return distinct.spread({at: each.get(mark, next(iter(each.values()))) for at, each in read if each})


def decimals_of(numbers: Floats) -> np.ndarray:
    """The fewest that show each of them."""
    scaled = np.clip(numbers, -1e100, 1e100)[:, None] * _POWERS
    is_whole = np.abs(np.rint(scaled) - scaled) <= 1e-14 * np.abs(scaled)
    is_whole[:, -1] = True
    return np.asarray(is_whole.argmax(axis=1))
