"""Opening a DataFrame, or a file of any kind that people save a table in."""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from xlbuild.errors import FileError, OptionError
from xlbuild.reading import statistical
from xlbuild.reading.cells import Cells
from xlbuild.reading.delimited import open_delimited
from xlbuild.reading.source import CellSource
from xlbuild.reading.spelling import tidy
from xlbuild.reading.spreadsheet import open_spreadsheet
from xlbuild.recipe import Recipe
from xlbuild.textfile import digest, read_bytes

SPREADSHEET_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # .xlsx and .ods; .xls
_PACKED = (b"\x1f\x8b", b"\xfd7zXZ", b"7z\xbc\xaf")


def open_source(recipe: Recipe, frame: pd.DataFrame | None, wanted: Collection[str]) -> CellSource:
    """`wanted` are the names that the model uses, by which a file's header is known."""
    if frame is not None:
        return open_frame(frame, recipe)
    if not recipe.data:
        raise OptionError('The recipe names no data. Add data = "FILE" to it, or give --data FILE.', option="data")
    path = Path(recipe.data)
    data = read_bytes(path)
    if not data[:100_000].strip(b" \t\r\n,;"):
        raise FileError(f"{path.name} is empty.")
    if path.suffix.lower() in statistical.READERS:
        cells = statistical.read_statistical(path, recipe)
        return CellSource(path.name, cells.headers, lambda *_: cells, recipe, digest(data))
    if data[:1000].lstrip().lower().startswith((b"<html", b"<table", b"<!doctype", b"<?xml")):
        raise FileError(f"{path.name} is a web page or XML, whatever its name. Open it in Excel and save it as .xlsx.")
    if data.startswith(_PACKED):
        raise FileError(f"{path.name} is compressed. Unpack it, and give the file inside.")
    opening = open_spreadsheet if data.startswith(SPREADSHEET_SIGNATURES) else open_delimited
    return CellSource(path.name, *opening(data, path.name, wanted, recipe), recipe, digest(data))


def open_frame(frame: pd.DataFrame, recipe: Recipe, name: str = "the DataFrame") -> CellSource:
    if not isinstance(frame, pd.DataFrame):
        raise OptionError(f"The data must be a pandas DataFrame, not a {type(frame).__name__}.")
    headers = [tidy(str(header)) for header in frame.columns]
    cells = Cells(name, headers, frame, np.arange(1, len(frame) + 1), recipe.decimal)
    return CellSource(name, headers, lambda *_: cells, recipe, is_file=False)
