"""A table's cells as the file has them, before any column is interpreted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xlbuild.errors import DataError, listed, quoted
from xlbuild.formula import Floats, as_text
from xlbuild.reading.numbers import readings
from xlbuild.reading.spelling import is_blank, tidy
from xlbuild.recipe import Level

Mask = NDArray[np.bool_]

_SAMPLE = 60  # cells that tell what a column mostly holds


class Labels(NamedTuple):
    """What a Stata, SPSS or SAS file says of a column."""

    variable: str
    values: Mapping[Any, str]


@dataclass(frozen=True, eq=False)
class Distinct:
    """A column as its different cells, and each row's place among them. An empty cell's is -1."""

    raw: list[Any]
    codes: NDArray[np.intp]

    @cached_property
    def cells(self) -> list[Level]:
        return [plain(cell) for cell in self.raw]

    @cached_property
    def counts(self) -> NDArray[np.intp]:
        return np.bincount(self.codes + 1, minlength=len(self.raw) + 1)[1:]

    @cached_property
    def readings(self) -> list[dict[str, float]]:
        """Each cell's number under each decimal mark that fits it."""
        return [readings(cell) if isinstance(cell, str) else dict.fromkeys(".,", float(cell)) for cell in self.cells]

    def spread(self, numbers: Mapping[int, float]) -> Floats:
        """From numbers for the different cells, by place, to one for each row. Any other cell gives NaN."""
        return np.array([numbers.get(at) for at in range(len(self.raw) + 1)], dtype=float)[self.codes]


@dataclass(frozen=True, eq=False)
class Cells:
    name: str
    headers: list[str]
    frame: pd.DataFrame
    row_numbers: NDArray[np.int64]  # as a spreadsheet shows the file; from 1 for a DataFrame
    decimal: str | None = None  # the mark that the user gave, or that the model's columns show
    dots_may_group: bool = False  # whether 1.234 could be a thousand and more
    quotes_text: bool = False  # whether text, and text alone, stands in quotes, as R writes it
    labels: Mapping[str, Labels] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    verify: Callable[[Cells], None] = lambda cells: None  # refuses what is amiss in the rows that turn out to be cases
    empty_lines: Callable[[], list[int]] = list  # the numbers of a text file's rows that lack even a separator
    _distinct: dict[int, Distinct] = field(default_factory=dict, init=False)  # a copy with other rows starts afresh

    def __len__(self) -> int:
        return len(self.row_numbers)

    def series(self, name: str) -> pd.Series:
        if self.headers.count(name) > 1:
            message = f"In {self.name} the header {quoted(name)} is a duplicate. Rename one of the columns."
            raise DataError(message, column=name)
        return self.frame.iloc[:, self.headers.index(name)]

    def distinct(self, position: int) -> Distinct:
        if position not in self._distinct:
            series = self.frame.iloc[:, position]
            if series.dtype == object and pd.api.types.infer_dtype(series).startswith("mixed"):
                series = series.map(lambda cell: plain(cell) if isinstance(cell, bool | np.bool_) else cell)  # not 1
            try:
                codes, raw = pd.factorize(series)
            except TypeError as error:
                name = self.headers[position]
                message = f"The column {quoted(name)} holds lists or the like. Give each cell one value."
                raise DataError(message, column=name) from error
            self._distinct[position] = Distinct(raw.tolist(), codes)
        return self._distinct[position]

    def row(self, position: int) -> list[Level]:
        """An empty cell is ""."""
        return ["" if pd.isna(cell) is True else plain(cell) for cell in self.frame.iloc[position].tolist()]

    def occurrences(self, column: int, position: int) -> int:
        """How many rows have the same cell in this column as the row at `position`."""
        distinct = self.distinct(column)
        return int(distinct.counts[distinct.codes[position]])

    def holds_numbers(self, position: int) -> bool:
        """Mostly, by a sample."""
        return self._are_numeric[position]

    @cached_property
    def _are_numeric(self) -> list[bool]:
        return [self._is_numeric(series) for _, series in self.frame.items()]

    @staticmethod
    def _is_numeric(series: pd.Series) -> bool:
        if series.dtype.kind != "O" or isinstance(series.dtype, pd.CategoricalDtype):
            return series.dtype.kind in "iuf"
        sample = Counter(str(cell) for cell in series.iloc[:: max(1, len(series) // _SAMPLE)].dropna().tolist())
        words = sum(count for text, count in sample.items() if is_word(tidy(text)))
        return sum(count for text, count in sample.items() if readings(tidy(text))) > words

    def has_two_values(self, position: int) -> bool:
        """And no gap. Numbers must be 0 and 1."""
        series = self.frame.iloc[:, position]
        if series.dtype.kind in "iufb":
            numbers = series.to_numpy(float, na_value=np.nan)
            return bool(((numbers == 0) | (numbers == 1)).all())
        distinct = self.distinct(position)
        return len(distinct.raw) == 2 and distinct.codes.min() == 0

    def taking(self, rows: slice | Mask) -> Cells:
        if not isinstance(rows, slice) and rows.all():
            return self
        return replace(self, frame=self.frame.iloc[rows], row_numbers=self.row_numbers[rows])

    def without(self, positions: list[int], reason: str) -> Cells:
        """And a note on it. `reason` completes "Row 5 is passed over"."""
        if not positions:
            return self
        kept = np.ones(len(self), bool)
        kept[positions] = False
        verb = "are" if len(positions) > 1 else "is"
        note = f"{rows_in_words(self.numbers_of(positions)).capitalize()} {verb} passed over, {reason}."
        return replace(self.taking(kept), notes=(*self.notes, note))

    def numbers_of(self, positions: list[int]) -> list[int]:
        return sorted(self.row_numbers[positions].tolist())

    def error(self, name: str, rows: Mask, complaint: str, **cures: Any) -> DataError:
        """About a column's cell in the first of `rows`."""
        row = int(self.row_numbers[rows.argmax()])
        message = f"In {self.name}, row {row} of column {quoted(name)} {complaint}"
        return DataError(message, row=row, column=name, **cures)


def rows_in_words(numbers: Sequence[int]) -> str:
    return f"row{'s' if len(numbers) > 1 else ''} {listed(map(str, numbers))}"


def plain(cell: Any) -> Level:
    """A number, or tidy text."""
    if isinstance(cell, bool | np.bool_):
        return as_text(bool(cell))
    if isinstance(cell, int | float | np.number):
        return cast(Level, cell.item() if isinstance(cell, np.generic) else cell)
    return tidy(str(cell)).removesuffix(" 00:00:00")


def is_number(cell: Level) -> bool:
    return not isinstance(cell, str) or bool(readings(cell))


def is_word(cell: Level) -> bool:
    return isinstance(cell, str) and not is_blank(cell) and not readings(cell)
