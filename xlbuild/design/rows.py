"""The rows of the columns that a model uses, and the rules that each row must keep."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from xlbuild.errors import DataError, counted, listed, quoted
from xlbuild.formula import Expr, Floats, Values, evaluate_column, references
from xlbuild.reading import Column
from xlbuild.reading.dates import as_date
from xlbuild.recipe import Level

Cell = TypeVar("Cell", bound=Level | None)


@dataclass(frozen=True, eq=False)
class Rule:
    """What must hold in a row. Python refuses a row that breaks it, and the workbook flags one."""

    holds: Expr
    flag: str  # a few words for the sheet
    complaint: str  # what is wrong and what to do, for a message


@dataclass(frozen=True, eq=False)
class Rows:
    source: str
    numbers: NDArray[np.int64]
    columns: Mapping[str, Column]
    lists: Mapping[str, Sequence[Level]] = field(default_factory=dict)  # the known levels, by their block's key

    def __len__(self) -> int:
        return len(self.numbers)

    @cached_property
    def _blocks(self) -> dict[str, Values]:
        lists = {key: Values.of(levels) for key, levels in self.lists.items()}
        return lists | {column.ref.key: column.values for column in self.columns.values()}

    def taking(self, rows: NDArray[np.bool_]) -> Rows:
        if rows.all():
            return self
        columns = {name: column.taking(rows) for name, column in self.columns.items()}
        return replace(self, numbers=self.numbers[rows], columns=columns)

    def values(self, expr: Expr) -> Values:
        return evaluate_column(expr, self._blocks, len(self))

    def floats(self, expr: Expr) -> Floats:
        return self.values(expr).numbers

    def product(self, names: Iterable[str]) -> Floats:
        return math.prod((self.columns[name].values.numbers for name in names), start=np.ones(len(self)))

    def filled(self, names: Iterable[str]) -> NDArray[np.bool_]:
        """The rows with no blank in these columns."""
        filled = np.ones(len(self), bool)
        for name in names:
            filled &= ~self.columns[name].blank
        return filled

    def keeping(self, rules: Iterable[Rule]) -> NDArray[np.bool_]:
        kept = np.ones(len(self), bool)
        for rule in rules:
            kept &= self.floats(rule.holds) == 1
        return kept

    def require(self, rules: Iterable[Rule]) -> None:
        for rule in rules:
            broken = np.flatnonzero(~self.keeping([rule]))
            if not broken.size:
                continue
            keys, row = {ref.key for ref in references(rule.holds)}, int(self.numbers[broken[0]])
            read = [column for column in self.columns.values() if column.ref.key in keys]
            cells = {column.name: shown(column, column.values[broken[0]].item()) for column in read}
            seen = listed(f"{name} is {'blank' if cell is None else quoted(cell)}" for name, cell in cells.items())
            others = f" (and {counted(broken.size - 1, 'more row')})" if broken.size > 1 else ""
            message = f"In {self.source}, row {row}{others}, {seen}: {rule.complaint}"
            raise DataError(message, row=row, column=next(iter(cells), None))


def shown(column: Column, value: Cell) -> Cell | str:
    """A value as its user would write it, which for a date is not its number."""
    return as_date(float(value)).isoformat() if column.is_date and value is not None else value
