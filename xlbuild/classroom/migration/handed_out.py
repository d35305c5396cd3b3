"""The data that an older release wrote into a class's workbooks."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from xlbuild import names
from xlbuild.checking.stored import StoredBook, positions, read_stored
from xlbuild.classroom import names as ours
from xlbuild.classroom.manifest import KEYS, STUDENTS
from xlbuild.classroom.samples.single_file import POOL
from xlbuild.formula import Place, Ref, Scalar
from xlbuild.xlsx import checksum

Row = tuple[Scalar, ...]

# As formats 1 and 2 have them, on Data and on Pool.
_HEADER_ROW, _SOURCE_ROW_COLUMN = 9, 2


@dataclass(frozen=True)
class HandedOut:
    headers: list[str]
    rows: dict[int, Row]  # by the row of the data file, in the sheet's order
    case: list[Scalar]
    terms: list[Scalar]


def read_handed_out(folder: Path, stem: str, from_pool: bool) -> HandedOut | None:
    """From the key or the worksheet, whichever is there and unedited."""
    paths = [folder / each / Path(f"{stem}.xlsx").name for each in (KEYS, STUDENTS)]
    for path in sorted(filter(Path.is_file, paths), key=lambda each: not checksum.is_intact(each)):
        try:
            return _contents(read_stored(path), from_pool)
        except (BadZipFile, ParseError, KeyError, TypeError, ValueError):
            continue
    return None


def _contents(book: StoredBook, from_pool: bool) -> HandedOut:
    def place_of(ref: Ref) -> Place:
        if (place := book.named(ref.key)) is None:
            raise KeyError(ref.key)
        return place

    def values(ref: Ref) -> list[Scalar]:
        return [book.sheets[place_of(ref).sheet].values.get(position) for position in positions(place_of(ref))]

    sample = place_of(ours.SAMPLE)
    cells = book.sheets[POOL if from_pool else sample.sheet].values
    columns = range(_SOURCE_ROW_COLUMN + 1, _SOURCE_ROW_COLUMN + 1 + sample.columns)
    rows: dict[int, Row] = {}
    for row in count(_HEADER_ROW + 1):
        if (number := cells.get((row, _SOURCE_ROW_COLUMN))) is None:
            break
        if int(number) in rows:
            raise ValueError(number)
        rows[int(number)] = tuple(cells.get((row, column)) for column in columns)
    if not from_pool and len(rows) != sample.rows:
        raise ValueError(len(rows))
    headers = [str(cells[_HEADER_ROW, column]) for column in columns]
    return HandedOut(headers, rows, values(names.NEW_INPUTS), values(names.TERM_NAMES))
