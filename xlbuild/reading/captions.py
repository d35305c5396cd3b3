"""Rows of words that are no cases: more of the header, the header again, and notes at the foot."""

from collections.abc import Collection

import numpy as np

from xlbuild.errors import DataError, quoted
from xlbuild.reading.cells import Cells, is_number, is_word, rows_in_words
from xlbuild.reading.spelling import folded, is_blank
from xlbuild.recipe import Level

MOST_HEADER_ROWS, LONGEST_FOOT = 3, 30
FEWEST_RECURRENCES = 5  # rows to a level, on average, in a column where a lone word stands out


def without_repeated_headers(cells: Cells, used: Collection[int]) -> Cells:
    """As where files were joined."""
    is_header = np.ones(len(cells), bool)
    for column in used:
        if cells.frame.dtypes.iloc[column].kind != "O":
            return cells
        distinct, header = cells.distinct(column), folded(cells.headers[column])
        is_header &= np.isin(distinct.codes, [at for at, cell in enumerate(distinct.cells) if folded(cell) == header])
    return cells.without(np.flatnonzero(is_header).tolist(), "as the header again") if len(used) > 1 else cells


def without_notes(cells: Cells, used: Collection[int]) -> Cells:
    """A note starts with words that stand nowhere else, and could not be a case."""
    notes: list[int] = []
    for position in range(len(cells) - 1, max(len(cells) - LONGEST_FOOT, 0), -1):
        row = cells.row(position)
        filled = [column for column, cell in enumerate(row) if cell != ""]
        first = str(row[filled[0]]) if filled else ""
        if not is_word(first) or cells.occurrences(filled[0], position) > 1:
            break
        is_sentence = first.rstrip(":") != first or ": " in first or first.count(" ") > 1
        has_figures = any(is_number(row[each]) for each in filled[1:] if each in used)
        lacks_a_value = any(row[each] == "" for each in used)
        is_lone = len(filled) == 1 < len(row) or (is_sentence and {row[each] for each in filled} == {first})
        is_short = 2 * len(filled) <= len(row) + 1 and " " in first and lacks_a_value and not has_figures
        is_misplaced = filled[0] in used and cells.holds_numbers(filled[0])
        is_citation = is_sentence and len(filled) <= 2 + (not has_figures) and (lacks_a_value or is_misplaced)
        if not (is_lone or is_short or is_citation):
            break
        notes.append(position)
    return cells.without(notes, "as a note beneath the table")


def without_more_headers(cells: Cells, used: Collection[int]) -> Cells:
    """A survey tool's questions and codes, or a row of units: words that are foreign to each column of the model."""
    found, is_certain = [], False
    for position in range(min(MOST_HEADER_ROWS, len(cells) - MOST_HEADER_ROWS)):
        row = cells.row(position)
        filled = [column for column in used if not is_blank(str(row[column]))]
        if not all(_is_foreign(cells, column, position, row[column]) for column in filled):
            break
        words = [column for column, cell in enumerate(row) if is_word(cell)]
        above_numbers = any(map(cells.holds_numbers, words))
        if not filled or len(words) < 2 - (len(filled) < len(used)) or any(map(is_number, row)):
            break
        found.append(position)
        is_certain |= above_numbers
    if found and not is_certain:
        column = next(each for each in used if is_word(cells.row(0)[each]))
        header, numbers = cells.headers[column], cells.numbers_of(found)
        message = (
            f"In {cells.name}, {rows_in_words(numbers)} may be more of the header: {quoted(cells.row(0)[column])} "
            f"stands nowhere else under {quoted(header)}. If so, give --skip {','.join(map(str, numbers))}. "
            "If every row is a case, give --skip none."
        )
        raise DataError(message, row=numbers[0], column=header, option="skip", values=[numbers, ["none"]])
    return cells.without(found, "as more of the header")


def _is_foreign(cells: Cells, column: int, position: int, cell: Level) -> bool:
    if not is_word(cell):
        return False
    if cells.holds_numbers(column):
        return True
    distinct = cells.distinct(column)
    recurs = len(distinct.raw) - MOST_HEADER_ROWS <= len(cells) / FEWEST_RECURRENCES
    return recurs and not (distinct.codes[MOST_HEADER_ROWS:] == distinct.codes[position]).any()
