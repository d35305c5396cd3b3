"""The rows to score, each column read as the workbook's own was. No row is left out unless the user says so."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xlbuild.errors import ColumnNotFoundError, DataError, quoted
from xlbuild.formula import Kind, Scalar, Values, as_text
from xlbuild.reading import Column, Use, folded
from xlbuild.reading.answers import Answers
from xlbuild.reading.cells import Cells, is_word, plain
from xlbuild.reading.files import open_source
from xlbuild.reading.interpreting import ColumnReader
from xlbuild.reading.source import without_skipped
from xlbuild.recipe import Recipe

FEW_ROWS = 10  # among more, a column of words alone is the wrong column


def column_like(name: str, known: Sequence[Scalar], built: Recipe, is_date: bool = False) -> Column:
    """What the reader needs to know of a workbook's column, from values that it holds and from its recipe."""
    values = Values.of([each for each in dict.fromkeys(known) if each not in (None, "")])
    kind = int(np.bincount(values.kinds, minlength=1).argmax())
    blanks = answers_of(built, name).blanks(name)
    return Column(name, kind, values, is_date=is_date, blanks=blanks.named if blanks else ())


def answers_of(built: Recipe, name: str) -> Answers:
    """The recipe may speak of columns that the workbook does not keep."""
    names = [name]
    while True:
        try:
            return Answers.of(built, names)
        except ColumnNotFoundError as error:
            names.append(str(error.column))


@dataclass(frozen=True, eq=False)
class Cases:
    cells: Cells
    answers: Answers
    headers: dict[str, str]  # the file's spelling of each column that was asked for and is there
    identifier: str | None
    sha256: str | None

    def __len__(self) -> int:
        return len(self.cells)

    def blanks(self, like: Column) -> tuple[str, ...]:
        """The recipe's codes for a blank, and those given for this file."""
        given = self.answers.blanks(self.headers[like.name])
        return (*(like.blanks or ()), *(given.named if given else ()))

    def read(self, like: Column, is_exact: bool = False) -> Values:
        """A word among numbers stays as text, so that it spoils its own row and no other."""
        header, like = self.headers[like.name], replace(like, blanks=self.blanks(like))
        if (labels := self.cells.labels.get(header)) and labels.values:
            like = replace(like, codes=tuple(labels.values), values=Values.uniform([], texts=[*labels.values.values()]))
        if like.kind == Kind.TEXT or like.is_date:
            return self._column(header, like, is_exact).values
        words, places = self._words(header, like)
        column = self._column(header, replace(like, blanks=(*(like.blanks or ()), *words)))
        numbers = column.values.numbers
        is_truth = np.isin(numbers, (0, 1)) & (like.kind == Kind.LOGICAL)
        kinds = np.select([places >= 0, column.blank, is_truth], [Kind.TEXT, Kind.EMPTY, Kind.LOGICAL], Kind.NUMBER)
        if words and len(self) > FEW_ROWS and column.blank.all():
            complaint = f"holds {quoted(words[0])}, and no row holds a number, as the workbook needs. Mend the column."
            raise self.cells.error(header, places == 0, f"{complaint} If that is a blank, name it in --missing.")
        return Values(np.where(places >= 0, places, numbers), kinds.astype(np.uint8), tuple(words)).compacted()

    def _column(self, header: str, like: Column, is_exact: bool = False) -> Column:
        return ColumnReader(self.cells, header, like, self.answers, is_exact).read()

    def _words(self, header: str, like: Column) -> tuple[list[str], NDArray[np.intp]]:
        """Those that are neither numbers nor blanks, and each row's place among them, or -1."""
        if self.cells.series(header).dtype.kind in "iufb":
            return [], np.full(len(self), -1)
        distinct = self.cells.distinct(self.cells.headers.index(header))
        understood = {"true", "false", *map(folded, like.blanks or ())}
        found = [at for at, cell in enumerate(distinct.cells) if is_word(cell) and folded(cell) not in understood]
        places = np.nan_to_num(distinct.spread({at: place for place, at in enumerate(found)}), nan=-1)
        return [str(distinct.cells[at]) for at in found], places.astype(np.intp)

    def identifiers(self) -> list[Any]:
        """As text, digit for digit: 007 is not 7, and NA is no blank."""
        assert self.identifier
        cells = self.cells.series(self.identifier).tolist()
        return ["" if pd.isna(cell) is True else _spelled(plain(cell)) for cell in cells]


def _spelled(cell: Scalar) -> str:
    is_whole = isinstance(cell, int | float) and cell % 1 == 0
    return f"{cell:.0f}" if is_whole and isinstance(cell, float) else str(cell) if is_whole else as_text(cell)


def open_cases(
    options: Recipe, frame: pd.DataFrame | None, needed: Sequence[Column], optional: Sequence[Column], built: Recipe
) -> Cases:
    """`options` say how to read this file. The `built` recipe's ID is used if the file has it."""
    source = open_source(options, frame, [column.name for column in needed])
    present = set(map(folded, source.names))
    columns = [*needed, *(column for column in optional if folded(column.name) in present)]
    headers = {column.name: source.resolve(column.name) for column in columns}
    wanted = options.id or (built.id if built.id and folded(built.id) in present else None)
    identifier = source.resolve(wanted, "id") if wanted else None
    uses: dict[str, Use | Column] = {headers[column.name]: column for column in columns}
    answers = Answers.of(options, source.names)
    cells = source.load(uses | {identifier: Use.NAME} if identifier else uses, answers)
    cells = without_skipped(_without_empty_lines(cells), answers.skipped)
    if not len(cells):
        raise DataError(f"There is nothing to score: {cells.name} has a header and no rows beneath it.")
    cells.verify(cells)
    return Cases(cells, answers, headers, identifier, source.sha256)


def _without_empty_lines(cells: Cells) -> Cells:
    """A row of blanks is a case. So is an empty line between others in a file of one column."""
    is_empty = cells.frame.isna().all(axis="columns").to_numpy()
    if not is_empty.any():
        return cells
    is_gap = np.isin(cells.row_numbers, cells.empty_lines())
    return cells.taking(~(is_gap if len(cells.headers) > 1 else np.logical_and.accumulate(is_gap[::-1])[::-1]))
