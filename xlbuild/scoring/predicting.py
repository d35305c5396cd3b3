"""Any fitted workbook's probabilities, by the formulas of its Predict sheet."""

import numpy as np
import pandas as pd

from xlbuild import names
from xlbuild.design.inputs import NOT_A_NUMBER, UNKNOWN_LEVEL
from xlbuild.design.translator import CANNOT_CALCULATE, MISSING
from xlbuild.errors import FileError, quoted
from xlbuild.formula import Kind, Place, Scalar, Values
from xlbuild.reading import Column, folded
from xlbuild.scoring.cases import Cases, column_like
from xlbuild.scoring.filling import Filling
from xlbuild.scoring.saved import SavedWorkbook


class PredictSheet:
    def __init__(self, book: SavedWorkbook) -> None:
        self._book = book
        inputs = book.find(names.NEW_INPUTS.key)  # a model of a constant alone has none
        self._inputs = {self._column(name, cell): cell for name, cell in self._first_row(inputs).items()}
        self._answers = self._first_row(book.place(names.NEW_PROBABILITY))
        self.columns = list(self._inputs)

    def _first_row(self, place: Place | None) -> dict[str, Place]:
        """Its cells, by their headers."""
        if place is None:
            return {}
        headers = self._book.values(Place(place.sheet, place.row - 1, place.column, 1, place.columns))
        return {str(each): Place(place.sheet, place.row, at) for at, each in enumerate(headers, start=place.column)}

    def _column(self, name: str, cell: Place) -> Column:
        book = self._book
        if name not in book.data_columns:
            raise FileError(f"In {book.name}, Predict has a column {quoted(name)} and Data has not. Name them alike.")
        written = book.written(cell.sheet, cell.row).get(cell.column)
        is_date = "yy" in (getattr(written, "number_format", None) or "")
        return column_like(name, book.values(book.data_columns[name]), book.recipe, is_date)

    def score(self, cases: Cases) -> pd.DataFrame:
        values = {column: cases.read(column) for column in self.columns}
        filling = Filling(self._book, {self._inputs[column]: each for column, each in values.items()}, len(cases))
        scores = pd.DataFrame(
            {self._name(header): filling.column(cell).numbers_or(np.nan) for header, cell in self._answers.items()}
        )
        notes = np.full(len(cases), "", object)
        if (failed := scores.isna().any(axis="columns").to_numpy()).any():
            last = list(self._answers.values())[-1]
            flags = filling.column(Place(last.sheet, last.row, last.column + 1))[failed].tolist()  # the verdict's
            faults = [_faults(column, each[failed]) for column, each in values.items()]
            notes[failed] = [_note(flag, row) for flag, *row in zip(flags, *faults, strict=True)]
        return scores.assign(note=notes)

    def _name(self, header: str) -> str:
        return "probability" if len(self._answers) == 1 else f"probability_{header.removeprefix('Probability of ')}"


def _faults(column: Column, values: Values) -> list[tuple[set[str], str]]:
    """For each cell, the flags that it could have raised, and what it holds in words."""
    key = str if column.is_exact else folded
    known = {key(each) for each in column.values.tolist() if each is not None}

    def fault(cell: Scalar) -> tuple[set[str], str]:
        if cell is None:
            return {MISSING, NOT_A_NUMBER}, f"{column.name} is blank"
        is_word = isinstance(cell, str) and column.kind == Kind.NUMBER
        is_level = column.kind != Kind.NUMBER or len(known) <= 30
        flags = {NOT_A_NUMBER} if is_word else {UNKNOWN_LEVEL} if is_level and key(cell) not in known else set()
        return flags, f"{column.name} is {quoted(cell)}"

    return [fault(cell) for cell in values.tolist()]


def _note(flag: Scalar, faults: list[tuple[set[str], str]]) -> str:
    """The sheet's own flag, with the cells behind it. The sheet has none for an empty row."""
    flag = (flag or MISSING) if isinstance(flag, str) else CANNOT_CALCULATE
    cells = ", ".join(words for flags, words in faults if flag in flags)
    return f"{flag}: {cells}" if cells else flag
