"""From a source's cells to a typed table: which rows are cases, and what each column holds."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from xlbuild.errors import DataError, InputError, LimitError
from xlbuild.formula import Kind, as_text
from xlbuild.reading import captions
from xlbuild.reading.answers import Answers, with_earlier_answers
from xlbuild.reading.cells import Cells, rows_in_words
from xlbuild.reading.figures import SMALL_TABLE
from xlbuild.reading.interpreting import ColumnReader
from xlbuild.reading.numbers import evident_mark, readings
from xlbuild.reading.spelling import is_blank, tidy
from xlbuild.reading.summaries import without_summaries
from xlbuild.reading.table import Column, Source, Table, Use
from xlbuild.recipe import Recipe

MOST_ROWS = 1_048_567  # Excel's, less the sheets' nine rows of heading

Uses = Mapping[str, Use | Column]
Loader = Callable[[Uses, Answers], Cells]


@dataclass
class CellSource(Source):
    name: str
    headers: list[str]
    load: Loader  # text files can be parsed only once it is known which columns are to keep their spelling
    recipe: Recipe
    sha256: str | None = None
    is_file: bool = True

    def __post_init__(self) -> None:
        self.names = [header for header in self.headers if header]

    def read(self, uses: Uses, outcome: str | None = None) -> Table:
        try:
            return self._table(uses, outcome)
        except InputError as error:
            if option := error.option:
                answers = [with_earlier_answers(option, cure[option], self.recipe, self.names) for cure in error.cures]
                error.cures = [{option: answer} for answer in answers]
            raise

    def _table(self, uses: Uses, outcome: str | None) -> Table:
        are_new_cases = all(isinstance(use, Column) for use in uses.values())
        answers = Answers.of(Recipe(formula="") if are_new_cases else self.recipe, self.names)
        cells = self.load(uses, answers)
        used = [at for at, name in enumerate(self.headers) if uses.get(name, Use.NAME) is not Use.NAME]
        if self.is_file:
            cells = cells.taking(cells.frame.notna().any(axis="columns").to_numpy())
        cells = without_skipped(cells, answers.skipped)
        if (self.is_file or not are_new_cases) and not answers.keeps_other_rows:
            for tidied in (captions.without_repeated_headers, captions.without_more_headers, captions.without_notes):
                cells = tidied(cells, used)
            if not are_new_cases and not self._are_plain_cases(cells, outcome):
                cells = without_summaries(cells, used)
        whole, cells = cells, cells if are_new_cases else _first_rows(cells, self.recipe.rows)
        cells.verify(cells)
        readers = {name: ColumnReader(cells, name, uses[name], answers) for name in self.names if name in uses}
        columns = {name: reader.read() for name, reader in readers.items()}
        notes = [*cells.notes, *(note for reader in readers.values() for note in reader.notes)]
        if self.recipe.reading:
            notes.append("The recipe's key reading no longer has any effect, and can be removed.")
        later = {
            name: [as_text(cell) for cell in whole.distinct(self.headers.index(name)).cells]
            for name, use in uses.items()
            if use is Use.LEVELS and len(whole) > len(cells)
        }
        return Table(self.name, columns, cells.row_numbers, self.sha256, notes, later)

    def _are_plain_cases(self, cells: Cells, outcome: str | None) -> bool:
        """A summary shows in a binary outcome, unless a small report has rounded its means to whole numbers."""
        if outcome is None or (self.is_file and len(cells) <= SMALL_TABLE):
            return False
        return cells.has_two_values(self.headers.index(outcome))


def shown_mark(top: Sequence[Sequence[str]], headers: Sequence[str], uses: Uses) -> str | None:
    """The decimal mark that the model's columns of numbers show in a file's first rows. No other column counts."""
    found = []
    for at, name in enumerate(headers):
        if name in uses and not keeps_spelling(uses[name]):
            cells = [readings(tidy(row[at])) for row in top if at < len(row) and not is_blank(row[at])]
            found += cells if 2 * sum(map(bool, cells)) > len(cells) else []
    return evident_mark(found)


def keeps_spelling(use: Use | Column) -> bool:
    return use.kind == Kind.TEXT if isinstance(use, Column) else use in (Use.LEVELS, Use.NAME, Use.DATE)


def without_skipped(cells: Cells, skipped: frozenset[int]) -> Cells:
    if not skipped:
        return cells
    kept = cells.taking(~np.isin(cells.row_numbers, [*skipped]))
    return replace(kept, notes=(*cells.notes, f"Passed over, as --skip says: {rows_in_words(sorted(skipped))}."))


def _first_rows(cells: Cells, count: int | None) -> Cells:
    if count is not None and count < len(cells):
        cells = cells.taking(slice(count))
    if not len(cells):
        raise DataError(f"Too few rows: {cells.name} has a header and no rows beneath it.")
    if len(cells) > MOST_ROWS:
        message = (
            f"There are {len(cells):,} rows in {cells.name}, and Excel's limit of 1,048,576 leaves room for "
            f"{MOST_ROWS:,}. Take the first of them with --rows."
        )
        raise LimitError(message, option="rows", values=[MOST_ROWS])
    return cells
