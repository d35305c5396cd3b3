"""CSV, TSV and other delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property, partial
from io import StringIO, TextIOWrapper
from itertools import islice
from typing import Any, TextIO

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xlbuild.errors import DataError, FileError
from xlbuild.reading.answers import Answers
from xlbuild.reading.blanks import IN_QUOTES
from xlbuild.reading.cells import Cells, is_word
from xlbuild.reading.codes import doubtful_numbers
from xlbuild.reading.header import ROWS_SEARCHED, Header, find_header, require_real_header
from xlbuild.reading.numbers import readings
from xlbuild.reading.source import Loader, Uses, keeps_spelling, shown_mark
from xlbuild.reading.spelling import BLANKS, is_blank
from xlbuild.recipe import Recipe
from xlbuild.textfile import decoded, encoding_of

DELIMITERS = ("\t", ";", ",", "|", " ")  # a tie goes to the first, since commas also occur in numbers
_PADDED = re.compile(r"0\d")


@dataclass(frozen=True)
class _Layout:
    """The file as one delimiter would have it."""

    data: bytes
    encoding: str
    delimiter: str
    top: list[list[str]]
    header: Header

    @property
    def beneath(self) -> list[list[str]]:
        return [row for row in self.top[self.header.position + 1 :] if any(row)]

    @property
    def plausibility(self) -> tuple[bool, int, float]:
        """The right delimiter shows the model's columns, and gives every row the header's width."""
        widths = Counter(map(len, [self.header.names, *self.beneath]))
        share = widths[len(self.header.names)] / widths.total() if self.header.filled > 1 else 0
        return share > 0.5, self.header.matched, round(share, 1)

    @cached_property
    def first_line(self) -> str:
        """Beneath the header, with its quotes."""
        return self.after_header().readline()

    @cached_property
    def quotes_text(self) -> bool:
        """Whether the header and all words are in quotes, but not every value."""
        header = next(islice(decoded(self.data, self.encoding), self.header.position, None), "")
        bare = [
            field
            for line in islice(self.after_header(), ROWS_SEARCHED)
            for field in re.sub(r'"[^"]*"', "", line).strip().split(self.delimiter)
            if field
        ]
        is_quoted = all(f'"{name}"' in header for name in self.header.names if name)
        return (
            is_quoted
            and bool(bare)
            and not any(is_word(field) and field not in ("TRUE", "FALSE") for field in bare if not field[0].isdigit())
        )

    def after_header(self) -> TextIOWrapper:
        text = decoded(self.data, self.encoding)
        list(islice(_rows(text, self.delimiter), self.header.position + 1))
        return text


def open_delimited(data: bytes, name: str, wanted: Collection[str], recipe: Recipe) -> tuple[list[str], Loader]:
    """The header, and a way to the cells beneath it."""
    encoding = encoding_of(data, name, recipe.encoding)
    with _as_a_table(name):
        layout = max((_layout(data, encoding, each, wanted) for each in DELIMITERS), key=lambda each: each.plausibility)
    require_real_header(layout.header, layout.top, name)
    return layout.header.names, partial(_cells, layout, name, recipe)


@contextmanager
def _as_a_table(name: str) -> Iterator[None]:
    try:
        yield
    except csv.Error as error:
        raise FileError(f"{name} cannot be read as a table: {error}. Look for a quote that is not closed.") from error


def _layout(data: bytes, encoding: str, delimiter: str, wanted: Collection[str]) -> _Layout:
    top = list(islice(_rows(decoded(data, encoding), delimiter), ROWS_SEARCHED))
    header = find_header(top, wanted)
    layout = _Layout(data, encoding, delimiter, top, header)
    return replace(layout, header=replace(header, names=["", *header.names])) if _has_row_names(layout) else layout


def _has_row_names(layout: _Layout) -> bool:
    """R gives them no header. Between commas, a number with a comma in it would also make one value more."""
    rows = layout.beneath
    if not rows or any(len(row) != len(layout.header.names) + 1 for row in rows) or not any(row[-1] for row in rows):
        return False
    firsts = [row[0] for row in rows]
    if firsts == [str(number) for number in range(1, len(rows) + 1)]:
        return True
    return len(set(firsts)) == len(rows) and (layout.delimiter in " \t" or layout.first_line.startswith('"'))


def _rows(text: TextIOWrapper, delimiter: str) -> Iterator[list[str]]:
    lines = (line.strip(" \n") + "\n" for line in text) if delimiter == " " else text
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _cells(layout: _Layout, name: str, recipe: Recipe, uses: Uses, answers: Answers) -> Cells:
    names, delimiter, top = layout.header.names, layout.delimiter, layout.beneath
    decimal = recipe.decimal or shown_mark(top, names, uses)
    used = {at: [row[at] for row in top if at < len(row)] for at, each in enumerate(names) if each in uses}
    # pandas turns a column into numbers only where that loses nothing, and the decimal mark is beyond doubt.
    as_typed = [
        at
        for at, cells in used.items()
        if keeps_spelling(uses[names[at]])
        or names[at] in answers.exact
        or (delimiter == decimal == ",")
        or not _are_plain_numbers(cells)
    ]
    mark = "," if decimal == "," != delimiter else "."
    frame, numbers = _parsed(layout, name, as_typed, mark, answers.skipped)
    if decimal is None and delimiter != "," and any(_has_fractions(frame.iloc[:, at]) for at in used):
        frame, numbers = _parsed(layout, name, list(used), mark, answers.skipped)
    is_foreign = not recipe.encoding and not layout.encoding.startswith(("utf", "ascii"))
    return Cells(
        name,
        names,
        frame,
        numbers,
        decimal,
        dots_may_group=delimiter != ",",
        quotes_text=layout.quotes_text,
        notes=("The file is read as Windows-1252. If letters look wrong, name its --encoding.",) if is_foreign else (),
        verify=partial(_require_whole_rows, layout=layout),
        empty_lines=partial(_empty_lines, layout, name),
    )


def _empty_lines(layout: _Layout, name: str) -> list[int]:
    rows = enumerate(_rows(layout.after_header(), layout.delimiter), start=layout.header.position + 2)
    with _as_a_table(name):
        return [number for number, row in rows if len(row) < 2 and not any(row)]


def _are_plain_numbers(cells: list[str]) -> bool:
    """Mostly, and none with a leading zero or two spellings."""
    filled = [cell.strip() for cell in cells if not is_blank(cell)]
    numbers = {cell: next(iter(found.values())) for cell in dict.fromkeys(filled) if (found := readings(cell))}
    is_plain = not any(map(_PADDED.match, numbers)) and not doubtful_numbers(numbers)
    return is_plain and 2 * sum(cell in numbers for cell in filled) > len(filled)


def _has_fractions(column: pd.Series) -> bool:
    return column.dtype.kind == "f" and bool(column.notna().any())


def _parsed(
    layout: _Layout, name: str, as_typed: list[int], mark: str, skipped: Collection[int]
) -> tuple[pd.DataFrame, NDArray[np.int64]]:
    """The cells, and their rows' numbers. A row that is to be skipped may be of any length."""
    names, first_row = layout.header.names, layout.header.position + 2
    width = max(len(names), *map(len, layout.top)) + 1  # spare columns catch rows that are too long
    text: TextIO = layout.after_header()
    if layout.quotes_text:
        text = StringIO(text.read().replace('"NA"', f'"NA{IN_QUOTES}"'))
    options: dict[str, Any] = {
        "sep": r"\s+" if layout.delimiter == " " else layout.delimiter,
        "header": None,
        "index_col": False,
        "names": range(width),
        "dtype": dict.fromkeys(as_typed, object),
        "decimal": mark,
        "na_values": {at: [""] if at in as_typed else [*BLANKS, "#N/A"] for at in range(width)},
        "keep_default_na": False,
        "skip_blank_lines": False,
        "skipinitialspace": True,
        "skiprows": [row - first_row for row in skipped if row >= first_row] or None,
        "low_memory": False,
    }
    try:
        cells = pd.read_csv(text, **options)
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_long(name, first_row + int(line[1]) - 1, layout) from error
        opened = re.search(r"starting at row (\d+)", str(error))
        raise _open_quote(name, first_row + int(opened[1]) if opened else first_row) from error
    numbers = first_row + np.arange(len(cells) + len(skipped))
    numbers = numbers[~np.isin(numbers, [*skipped])][: len(cells)]
    overlong = cells.iloc[:, len(names) :].notna().any(axis=1).to_numpy()
    if overlong.any():
        raise _too_long(name, numbers[overlong.argmax()], layout)
    return cells.iloc[:, : len(names)], numbers


def _require_whole_rows(table: Cells, layout: _Layout) -> None:
    """pandas lets a row's values shift into the wrong columns, and lets a stray quote swallow rows."""
    width = len(table.headers)
    may_swallow = layout.delimiter != " " and width > 1 and b'"' in layout.data
    for _, column in table.frame.select_dtypes(exclude=["number", "bool"]).items() if may_swallow else ():
        for text in column.unique():
            inner_lines = text.split("\n")[1:-1] if isinstance(text, str) else []
            if inner_lines and all(line.count(layout.delimiter) == width - 1 for line in inner_lines):
                raise _open_quote(table.name, table.row_numbers[(column == text).argmax()])
    last_is_blank = table.frame.iloc[:, -1].isna().to_numpy()
    if not last_is_blank.any():
        return
    with _as_a_table(table.name):
        lengths = np.array([len(row) for row in _rows(layout.after_header(), layout.delimiter)])
    lengths = lengths[(table.row_numbers - layout.header.position - 2).clip(max=len(lengths) - 1)]
    shifted = (lengths > width) & ~last_is_blank
    if not table.headers[-1] and shifted.any():
        raise _too_long(table.name, table.row_numbers[shifted.argmax()], layout)
    # Some programs leave out trailing blanks as a habit. A rare short row has lost a value from anywhere.
    short = (lengths > 1) & (lengths < width - (not table.headers[-1]))
    if short.any() and (short.mean() <= 0.02 or short.sum() == 1 or layout.delimiter == " "):
        fault = "fewer values than the header, so it is not clear which is missing. Mark the gap with NA."
        raise _wrong_length(table.name, table.row_numbers[short.argmax()], fault)


def _too_long(name: str, row: int, layout: _Layout) -> DataError:
    advice = f"A value that holds the separator ({layout.delimiter!r}) needs quotes round it, and each column a name."
    return _wrong_length(name, row, f"more values than the header's {layout.header.filled}. {advice}")


def _wrong_length(name: str, row: int, fault: str) -> DataError:
    message = f"Row {row} of {name} has {fault} If the row is a note, give --skip {row}."
    return DataError(message, row=int(row), option="skip", values=[[int(row)]])


def _open_quote(name: str, row: int) -> DataError:
    message = f"Row {row} of {name} has a quote that is not closed, and it takes in the rows below. Remove it."
    return DataError(message, row=int(row))
