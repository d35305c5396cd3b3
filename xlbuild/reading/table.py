"""A typed table, and the source that gives one once it is told what each column is for."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import cached_property
from typing import cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xlbuild.formula import Expr, Floats, Kind, Operand, Ref, Values
from xlbuild.formula.functions import EXACT
from xlbuild.reading.spelling import find_column, loosely
from xlbuild.recipe import Level


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    kind: int  # of the cells that are not blank
    values: Values
    is_ordered: bool = False  # as a pandas categorical may be
    is_date: bool = False  # its numbers are a spreadsheet's: days from 1899-12-30
    label: str = ""  # the file's own words for it, as Stata and SPSS have
    codes: tuple[float, ...] = ()  # the numbers that such a file's levels stand for
    blanks: tuple[str, ...] | None = None  # the spellings that the user named as blanks, for new cases to follow

    @property
    def ref(self) -> Ref:
        """The one node through which raw data is read."""
        return Ref(f"data:{self.name}").each

    @property
    def levels_ref(self) -> Ref:
        return Ref(f"levels:{self.name}")

    @cached_property
    def blank(self) -> NDArray[np.bool_]:
        if self.values.distinct_kinds.size == 1:  # numpy is slow both to read a repeated value and to combine it
            return np.full(self.values.shape, self.values.distinct_kinds.item() == Kind.EMPTY)
        return np.asarray(self.values.kinds == Kind.EMPTY)

    @cached_property
    def levels(self) -> list[Level]:
        """The distinct values, in sorted order or in that of a pandas categorical."""
        numbers = self.values.numbers[~self.blank] if self.blank.any() else self.values.numbers
        if self.kind == Kind.NUMBER:
            distinct = np.sort(pd.unique(numbers))
        else:  # small whole numbers, which are faster to count
            distinct = np.flatnonzero(np.bincount(numbers.astype(np.intp))).astype(float)
        return cast(list[Level], Values.uniform(distinct, self.kind, self.values.texts).tolist())

    @cached_property
    def is_exact(self) -> bool:
        """Whether it has levels that a spreadsheet's = would confuse, such as ISPARTA and ısparta."""
        return len({loosely(text) for text in self.values.texts}) < len(self.values.texts)

    def same(self, cells: Expr, level: Operand) -> Expr:
        """The test that cells of this column hold a level."""
        return EXACT(cells, level) if self.is_exact else cells.eq(level)

    def taking(self, rows: NDArray[np.bool_]) -> Column:
        return replace(self, values=self.values[rows])


def coded(name: str, kind: int, numbers: Floats, texts: tuple[str, ...] = ()) -> Column:
    """NaN is a blank."""
    blank = np.isnan(numbers)
    if not blank.any():
        return Column(name, kind, Values.uniform(numbers, kind, texts))
    kinds = np.where(blank, Kind.EMPTY, kind).astype(np.uint8)
    return Column(name, kind, Values(np.where(blank, 0, numbers), kinds, texts))


class Use(Enum):
    """What a column is for, which decides how its cells are read."""

    ANY = auto()  # numbers or levels, as its cells show
    AMOUNT = auto()  # it is calculated with, so a labelled code is its number
    LEVELS = auto()  # codes and words, in any mixture
    COUNT = auto()  # weights or trials: numbers alone
    DATE = auto()
    NAME = auto()  # only to be shown beside the rows


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    columns: Mapping[str, Column]  # in the source's order
    row_numbers: NDArray[np.int64]  # as a spreadsheet shows the file; from 1 for a DataFrame
    sha256: str | None = None
    notes: Sequence[str] = ()  # all that was passed over, merged or retyped
    later_levels: Mapping[str, Sequence[str]] = field(default_factory=dict)  # those of the rows that `rows` cut off
    is_stored: bool = False  # by a class, whose model has each of its columns for good


class Source(ABC):
    name: str
    names: list[str]  # of its columns

    @abstractmethod
    def read(self, uses: Mapping[str, Use | Column], outcome: str | None = None) -> Table:
        """These columns alone. A `Column` asks for new cases, read as that column of a fit was.

        `outcome` names the outcome's column, where each row is one observation.
        """

    def resolve(self, name: str, option: str | None = None) -> str:
        return find_column(name, self.names, f"In {self.name} there is no column", option)
