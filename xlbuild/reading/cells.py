"""A table as it was read, before any column is interpreted."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xlbuild.errors import InputError, listed, quoted
from xlbuild.reading.numbers import readings
from xlbuild.reading.spelling import find, folded, tidy

_LONGEST_FOOT = 30
_SUBTOTAL = re.compile(r"(?P<before>.+) (sub-?)?total:?|(sub-?)?total:? (?P<after>.+)|sub-?total:?", re.IGNORECASE)
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Cells:
    name: str
    headers: list[str]
    cells: pd.DataFrame
    row_numbers: NDArray[np.int64]  # as a spreadsheet shows the file; from 1 for a DataFrame
    sha256: str | None = None
    decimal: str | None = None  # the mark that the user gave or the file shows
    dots_may_group: bool = False  # whether 1.234 could be a thousand and more
    has_types: bool = False  # whether a cell that holds text was meant to, as in a spreadsheet but not a CSV
    notes: tuple[str, ...] = ()  # on rows that were passed over

    @staticmethod
    def of_frame(frame: pd.DataFrame, decimal: str | None = None) -> Cells:
        if not isinstance(frame, pd.DataFrame):
            raise InputError(f"The data must be a pandas DataFrame, not a {type(frame).__name__}.")
        headers = [tidy(str(name)) for name in frame.columns]
        return Cells("the DataFrame", headers, frame, np.arange(1, len(frame) + 1), decimal=decimal)

    @property
    def names(self) -> list[str]:
        return [header for header in self.headers if header]

    def resolve(self, name: str) -> str:
        return find(name, self.names, f"In {self.name} there is no column")

    def series(self, name: str) -> pd.Series:
        if self.headers.count(name) > 1:
            raise InputError(f"In {self.name} the header {quoted(name)} is a duplicate. Rename one of the columns.")
        return self.cells.iloc[:, self.headers.index(name)]

    def taking(self, rows: slice | NDArray[np.bool_]) -> Cells:
        return replace(self, cells=self.cells.iloc[rows], row_numbers=self.row_numbers[rows])

    def body(self) -> Cells:
        """Without empty rows, and without the totals and notes at the foot."""
        filled = self.cells.notna().to_numpy().sum(axis=1)
        kept = filled > 0
        for position in np.flatnonzero(kept)[:-_LONGEST_FOOT:-1]:
            first = self.cells.iloc[position].dropna().iloc[0]
            if not isinstance(first, str) or readings(tidy(first)):
                break
            is_total = _TOTAL.fullmatch(tidy(first)) and (self.cells.iloc[:position] != first).all(axis=None)
            last_full = max(np.flatnonzero(filled[:position] > 1)[-1:], default=position)
            is_note = filled[position] == 1 and not filled[last_full:position].all()  # alone, beneath a gap
            if not (is_total or is_note):
                break
            kept[position] = False
        return self if kept.all() else self.taking(kept)

    def without_subtotals(self) -> Cells:
        """Nor the header, where files that were joined repeat it."""
        passed_over = np.zeros(len(self.cells), bool)
        for position, dtype in enumerate(self.cells.dtypes):
            if dtype.kind == "O":
                passed_over |= (column := self.cells.iloc[:, position]).isin(_subtotals(column)).to_numpy()
        named = [position for position, header in enumerate(self.headers) if header]
        if len(named) > 1 and all(dtype.kind == "O" for dtype in self.cells.dtypes.iloc[named]):
            passed_over |= (self.cells.iloc[:, named] == self.names).all(axis="columns").to_numpy()
        if not passed_over.any():
            return self
        rows = listed(map(str, self.row_numbers[passed_over]), most=6)
        note = f"Passed over as subtotals or repeated headers: row{'s' if passed_over.sum() > 1 else ''} {rows}."
        return replace(self.taking(~passed_over), notes=(note,))


def _subtotals(column: pd.Series) -> list[str]:
    """Labels such as "East Total", each on one row of a column that has East."""
    cells = column.dropna().unique().tolist()
    texts = (cell for cell in cells if isinstance(cell, str) and "total" in cell.lower())
    if not (groups := {text: found for text in texts if (found := _SUBTOTAL.fullmatch(tidy(text)))}):
        return []
    known, counts = {folded(c) for c in cells if isinstance(c, str | int | float)}, column.value_counts()
    return [
        text
        for text, found in groups.items()
        if not (group := found["before"] or found["after"]) or (folded(group) in known and counts[text] == 1)
    ]
