"""Reading a file of any kind that people save a table in."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from xlbuild.errors import InputError
from xlbuild.formula import Kind, Values
from xlbuild.formula.values import as_text
from xlbuild.reading.cells import Cells
from xlbuild.reading.dates import days
from xlbuild.reading.delimited import read_delimited
from xlbuild.reading.interpreting import read_column
from xlbuild.reading.spreadsheet import read_spreadsheet
from xlbuild.reading.table import Column, Source, Table, Use
from xlbuild.recipe import Recipe
from xlbuild.textfile import digest, read_bytes

MOST_ROWS = 1_048_567  # Excel's, less the sheets' nine rows of heading
SPREADSHEET_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_PACKED = (b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf")


@dataclass
class _Opened(Source):
    cells: Cells
    recipe: Recipe

    def __post_init__(self) -> None:
        self.name = self.cells.name

    @property
    def names(self) -> list[str]:
        return self.cells.names

    def read(self, uses: Mapping[str, Use | Column]) -> Table:
        are_cases = any(isinstance(use, Column) for use in uses.values()) or not uses
        cells = self.cells if are_cases else first_rows(self.cells, self.recipe.rows)
        columns, later = {}, {}
        for name in (name for name in cells.names if name in uses):
            use = uses[name]
            if use is Use.DATE or (isinstance(use, Column) and use.is_date):
                text = read_column(cells, name, kind=Kind.TEXT)
                numbers = text.values.replacing_text(days(list(text.values.texts), f"The column {name}").tolist())
                kinds = np.where(text.blank, Kind.EMPTY, Kind.NUMBER).astype(np.uint8)
                columns[name] = Column(name, Kind.NUMBER, Values(numbers, kinds), is_date=True)
            elif isinstance(use, Column):
                columns[name] = read_column(cells, name, kind=None if use.kind == Kind.LOGICAL else use.kind)
            else:
                kind = {Use.COUNT: Kind.NUMBER, Use.NAME: Kind.TEXT}.get(use)
                columns[name] = read_column(cells, name, use is Use.LEVELS, kind)
            if use is Use.LEVELS and self.recipe.rows:
                later[name] = [as_text(each) for each in read_column(self.cells, name, True).levels]
        return Table(cells.name, columns, cells.row_numbers, cells.sha256, cells.notes, later)


def open_frame(frame: pd.DataFrame, recipe: Recipe, name: str = "the DataFrame") -> Source:
    return _Opened(replace(Cells.of_frame(frame, recipe.decimal), has_types=recipe.reading > 1, name=name), recipe)


def open_source(recipe: Recipe, frame: pd.DataFrame | None, wanted: Collection[str]) -> Source:
    """`wanted` are the names that the model uses, by which a file's header is known."""
    if frame is not None:
        return open_frame(frame, recipe)
    if not recipe.data:
        raise InputError('The recipe names no data. Add data = "FILE" to it, or give --data FILE.')
    return _Opened(_read_file(Path(recipe.data), wanted, recipe), recipe)


def first_rows(table: Cells, count: int | None) -> Cells:
    table = table.taking(slice(count))
    if not len(table.cells):
        raise InputError(f"Too few rows: {table.name} has a header and no rows beneath it.")
    if len(table.cells) > MOST_ROWS:
        raise InputError(
            f"There are {len(table.cells):,} rows in {table.name}, and Excel's limit of 1,048,576 leaves room for "
            f"{MOST_ROWS:,}. Take the first of them with --rows."
        )
    return table


def _read_file(path: Path, wanted: Collection[str], recipe: Recipe) -> Cells:
    data = read_bytes(path)
    if not data.strip(b" \t\r\n,;"):
        raise InputError(f"{path.name} is empty.")
    if data.lstrip()[:20].lower().startswith((b"<html", b"<table", b"<!doctype", b"<?xml")):
        raise InputError(f"{path.name} is a web page or XML, whatever its name. Open it in Excel and save it as .xlsx.")
    if data.startswith(_PACKED):
        raise InputError(f"{path.name} is compressed. Unpack it, and give the file inside.")
    read = read_spreadsheet if data.startswith(SPREADSHEET_SIGNATURES) else read_delimited
    table = replace(read(data, path.name, wanted, recipe), sha256=digest(data))
    return table.without_subtotals() if recipe.reading > 1 else table
