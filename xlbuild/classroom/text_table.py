"""A roster or a gradebook, with every cell as the text that it is. An ID such as 007 or NA must not be read."""

import codecs
import csv
import io
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from xlbuild.errors import FileError, LimitError
from xlbuild.reading import folded, tidy
from xlbuild.reading.files import SPREADSHEET_SIGNATURES
from xlbuild.reading.header import Header, find_header
from xlbuild.reading.spreadsheet import as_typed, read_tabs
from xlbuild.textfile import decoded, encoding_of, read_bytes

LARGEST = 20_000_000  # bytes


@dataclass(frozen=True)
class TextTable:
    name: str
    rows: list[list[str]]
    header: Header
    delimiter: str = ","
    has_bom: bool = False

    def column(self, *headers: str) -> int | None:
        """The first of these that is there."""
        keys = [name.casefold().replace("_", " ") for name in self.header.names]
        return next((keys.index(folded(header)) for header in headers if folded(header) in keys), None)

    def cell(self, row: Sequence[str], *headers: str) -> str:
        """The first of these that is filled."""
        columns = (self.column(header) for header in headers)
        return next(filter(None, (tidy(row[at]) for at in columns if at is not None and at < len(row))), "")

    def body(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that is not empty, with its number in the file."""
        numbered = list(enumerate(self.rows, start=1))[self.header.position + 1 :]
        return ((number, row) for number, row in numbered if any(map(tidy, row)))


def read_text_table(path: Path, wanted: Collection[str]) -> TextTable:
    """`wanted` are headers that it may have."""
    if path.is_file() and path.stat().st_size > LARGEST:
        raise LimitError(f"{path.name} is larger than the limit of {LARGEST // 10**6} MB for a list of students.")
    data = read_bytes(path)
    grids = _tabs(data, path.name) if data.startswith(SPREADSHEET_SIGNATURES) else _splittings(data, path.name)
    has_bom = data.startswith(codecs.BOM_UTF8)
    readings = [TextTable(path.name, rows, find_header(rows, wanted), delimiter, has_bom) for delimiter, rows in grids]
    if not any(each.header.filled for each in readings):
        raise FileError(f"{path.name} is empty, or it has a quote that is not closed.")
    return max(readings, key=lambda each: (each.header.matched, each.header.filled))


def _splittings(data: bytes, name: str) -> Iterator[tuple[str, list[list[str]]]]:
    text = decoded(data, encoding_of(data, name)).read()
    for delimiter in ",;\t|":
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, strict=True)
        try:
            yield delimiter, list(reader)
        except csv.Error as error:
            if delimiter in text.strip().partition("\n")[0] and "end of data" in str(error):
                raise FileError(f"{name} has a quote that is not closed. Remove it.") from error


def _tabs(data: bytes, name: str) -> Iterator[tuple[str, list[list[str]]]]:
    return ((",", as_typed(tab.to_python(skip_empty_area=False))) for tab in read_tabs(data, name).values())
