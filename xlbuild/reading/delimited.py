"""CSV, TSV and other delimited text."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from io import TextIOWrapper
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from xlbuild.errors import InputError
from xlbuild.reading.cells import Cells
from xlbuild.reading.header import ROWS_SEARCHED, Header, find_header, require_real_header
from xlbuild.reading.numbers import evident_mark, readings
from xlbuild.reading.spelling import BLANKS, folded, tidy
from xlbuild.recipe import Recipe
from xlbuild.textfile import decoded, encoding_of

DELIMITERS = ("\t", ";", ",", "|", " ")  # a tie goes to the first, since commas also occur in numbers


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

    def after_header(self) -> TextIOWrapper:
        text = decoded(self.data, self.encoding)
        list(islice(_rows(text, self.delimiter), self.header.position + 1))
        return text


def read_delimited(data: bytes, name: str, wanted: Collection[str], recipe: Recipe) -> Cells:
    encoding = encoding_of(data, name)
    try:
        layout = max((_layout(data, encoding, each, wanted) for each in DELIMITERS), key=lambda each: each.plausibility)
        require_real_header(layout.header, layout.top, name)
        table = _table(layout, name, recipe)
        _require_whole_rows(table, layout)
    except csv.Error as error:
        raise InputError(f"{name} cannot be read as a table: {error}. Look for a quote that is not closed.") from error
    return table


def _layout(data: bytes, encoding: str, delimiter: str, wanted: Collection[str]) -> _Layout:
    top = list(islice(_rows(decoded(data, encoding), delimiter), ROWS_SEARCHED))
    layout = _Layout(data, encoding, delimiter, top, header := find_header(top, wanted))
    rows = layout.beneath
    if rows and all(
        len(row) == len(header.names) + 1 and row[0] == str(n) and row[-1] for n, row in enumerate(rows, 1)
    ):
        return replace(layout, header=replace(header, names=["", *header.names]))  # R's row numbers have no header
    return layout


def _rows(text: TextIOWrapper, delimiter: str) -> Iterator[list[str]]:
    lines = (line.strip(" \n") + "\n" for line in text) if delimiter == " " else text
    return csv.reader(lines, delimiter=delimiter, skipinitialspace=True)


def _table(layout: _Layout, name: str, recipe: Recipe) -> Cells:
    names, delimiter, first_row = layout.header.names, layout.delimiter, layout.header.position + 2
    decimal = recipe.decimal or evident_mark(readings(tidy(cell)) for cell in set().union(*layout.beneath))
    # pandas may turn text into numbers only where the decimal mark is beyond doubt.
    mark_is_clear = (decimal or ".") == "." if delimiter == "," else decimal is not None
    as_typed = [i for i, each in enumerate(names) if not mark_is_clear or folded(each) == folded(recipe.id or "")]
    options: dict[str, Any] = {
        "sep": r"\s+" if delimiter == " " else delimiter,
        "header": None,
        "index_col": False,
        "names": range(max(len(names), *map(len, layout.top)) + 1),  # spare columns catch rows that are too long
        "dtype": dict.fromkeys(as_typed, object),
        "decimal": decimal if decimal and mark_is_clear else ".",
        "na_values": BLANKS,
        "keep_default_na": False,
        "skip_blank_lines": False,
        "skipinitialspace": True,
        "low_memory": False,
    }
    try:
        cells = pd.read_csv(layout.after_header(), **options)
    except pd.errors.ParserError as error:
        if line := re.search(r"fields in line (\d+)", str(error)):
            raise _too_long(name, first_row + int(line[1]) - 1, layout) from error
        opened = re.search(r"starting at row (\d+)", str(error))
        raise _open_quote(name, first_row + int(opened[1]) if opened else first_row) from error
    if (overlong := np.flatnonzero(cells.iloc[:, len(names) :].notna().any(axis=1))).size:
        raise _too_long(name, first_row + int(overlong[0]), layout)
    numbers = first_row + np.arange(len(cells))
    return Cells(
        name, names, cells.iloc[:, : len(names)], numbers, decimal=decimal, dots_may_group=delimiter != ","
    ).body()


def _require_whole_rows(table: Cells, layout: _Layout) -> None:
    """pandas lets a row's values shift into the wrong columns, and lets a stray quote swallow rows."""
    width = len(table.headers)
    for _, column in table.cells.select_dtypes(exclude=["number", "bool"]).items():
        for text in column.unique() if layout.delimiter != " " and width > 1 else ():
            inner_lines = text.split("\n")[1:-1] if isinstance(text, str) else []
            if inner_lines and all(line.count(layout.delimiter) == width - 1 for line in inner_lines):
                raise _open_quote(table.name, table.row_numbers[(column == text).argmax()])
    if not (last_is_blank := table.cells.iloc[:, -1].isna().to_numpy()).any():
        return
    lengths = np.array([len(row) for row in _rows(layout.after_header(), layout.delimiter)])
    lengths = lengths[(table.row_numbers - layout.header.position - 2).clip(max=len(lengths) - 1)]
    if not table.headers[-1] and (shifted := (lengths > width) & ~last_is_blank).any():
        raise _too_long(table.name, table.row_numbers[shifted.argmax()], layout)
    # Some programs leave out trailing blanks as a habit. A rare short row has lost a value from anywhere.
    short = (lengths > 1) & (lengths < width - (not table.headers[-1]))
    if short.any() and (short.mean() <= 0.02 or short.sum() == 1 or layout.delimiter == " "):
        raise InputError(
            f"Row {table.row_numbers[short.argmax()]} of {table.name} has fewer values than the header, so it is not "
            "clear which is missing. Mark the gap with NA."
        )


def _too_long(name: str, row: int, layout: _Layout) -> InputError:
    return InputError(
        f"Row {row} of {name} has more values than the header's {layout.header.filled}. "
        f"A value that holds the separator ({layout.delimiter!r}) needs quotes round it, and each column a name."
    )


def _open_quote(name: str, row: int) -> InputError:
    return InputError(f"Row {row} of {name} has a quote that is not closed, and it takes in the rows below. Remove it.")
