"""A fitted workbook as it was last saved: its values, its formulas and its recipe."""

import math
import re
import tempfile
import tomllib
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from functools import cache, cached_property
from io import BytesIO
from pathlib import Path
from typing import Any, cast
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import ironcalc
import openpyxl
from python_calamine import CalamineWorkbook

from xlbuild import names
from xlbuild.checking.engines import Reader, ironcalc_reader
from xlbuild.checking.stored import StoredBook, contents, positions
from xlbuild.checking.stripping import NEEDED, cells_alone, without_decoration
from xlbuild.errors import FileError, InputError, printable
from xlbuild.formula import Place, Ref, Scalar
from xlbuild.layout.frame import ALL_WELL
from xlbuild.reading.dates import DAY_ZERO
from xlbuild.reading.spreadsheet import require_sane_size
from xlbuild.recipe import Recipe, make_recipe
from xlbuild.sheets import guide
from xlbuild.sheets.card import points
from xlbuild.sheets.scorecard import SCORES
from xlbuild.textfile import read_bytes
from xlbuild.xlsx import checksum

_GUIDE_ROWS = 2_000  # that are searched for the recipe
_WATCHED = (names.STATUS, names.COEFFICIENTS, points.RULES, points.BASE_POINTS, points.BASE_LOG_ODDS, SCORES)
_MOST_PASSES = 6
_ADVICE = "Give a workbook that xlbuild build or xlbuild scorecard wrote."


class SavedWorkbook:
    def __init__(self, path: Path) -> None:
        self.name, self._path, self._data = path.name, path, read_bytes(path)
        with self._opening():
            require_sane_size(self._data, path.name)
            self._archive = ZipFile(BytesIO(self._data))
            self._parts, defined = contents(self._archive.read)
            with warnings.catch_warnings(action="ignore"):  # of features that openpyxl would not save
                self._written = openpyxl.load_workbook(BytesIO(self._data), read_only=True)
            self._names = StoredBook({}, defined)
            self.recipe = self._recipe()

    @contextmanager
    def _opening(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (BadZipFile, KeyError, IndexError, OSError, ParseError, TypeError, ValueError, zlib.error) as error:
            raise FileError(f"{self.name} is not an .xlsx workbook, or it is damaged. {_ADVICE}") from error

    def find(self, name: str) -> Place | None:
        try:
            place = self._names.named(name)
        except ValueError:  # it names no range
            return None
        return place if place and place.sheet in self._parts else None

    def place(self, name: Ref) -> Place:
        if place := self.find(name.key):
            return place
        raise FileError(f"{self.name} has lost the range called {name.key}. Undo that change, or build it again.")

    def values(self, place: Place) -> list[Scalar]:
        """Row by row."""
        read = self._reader
        return [read(place.sheet, row, column) for row, column in positions(place)]

    def value(self, name: Ref) -> Scalar:
        return self.values(self.place(name))[0]

    def written(self, sheet: str, row: int) -> dict[int, Any]:
        """A row's openpyxl cells, by column."""
        with self._opening():
            cells = next(self._written[sheet].iter_rows(row, row), ())
        return dict(enumerate(cells, start=1))

    @cached_property
    def data_columns(self) -> dict[str, Place]:
        """Those before Keep, by their headers. Source row is passed over, since the data may have a namesake."""
        keep = self.place(names.KEEP)
        headers = self.values(Place(keep.sheet, keep.row - 1, 1, 1, keep.column - 1))
        columns = list(enumerate(headers, start=1))[:0:-1]
        return {str(header): Place(keep.sheet, keep.row, column, keep.rows) for column, header in columns}

    def require_sound(self) -> None:
        if not str(status := self.value(names.STATUS)).startswith(ALL_WELL):
            raise FileError(f"{self.name} cannot score until its status is OK. It says: {printable(str(status))}")

    @cached_property
    def _reader(self) -> Reader:
        # The seal shows that the stored values are still those of the formulas. A large file recalculates slowly.
        return self._as_stored() if checksum.is_intact(self._path) else self._recalculated()

    def _as_stored(self) -> Reader:
        book = CalamineWorkbook.from_filelike(BytesIO(self._data))

        @cache
        def rows_of(sheet: str) -> list[list[Any]]:
            return book.get_sheet_by_name(sheet, load_merged_cells=False).to_python(skip_empty_area=False)

        def read(sheet: str, row: int, column: int) -> Scalar:
            rows = rows_of(sheet)
            cell = rows[row - 1][column - 1] if row <= len(rows) and column <= len(rows[0]) else None
            return float(cell.toordinal() - DAY_ZERO.toordinal()) if isinstance(cell, date) else cast(Scalar, cell)

        return read

    def _recalculated(self) -> Reader:
        with tempfile.TemporaryDirectory() as folder:
            with self._opening(), ZipFile(path := Path(folder, "workbook.xlsx"), "w") as copy:
                parts = {name: self._archive.read(name) for name in self._archive.namelist() if NEEDED.fullmatch(name)}
                for name, xml in without_decoration(parts).items():
                    copy.writestr(name, _for_ironcalc(xml) if name in self._parts.values() else xml)
            try:
                model = ironcalc.load_from_xlsx(str(path))
            except ironcalc.WorkbookError as error:
                message = f"{self.name} cannot be recalculated: {error}. Save it again in Excel or LibreOffice."
                raise FileError(message) from error
        return self._settled(model)

    def _settled(self, model: ironcalc.Model) -> Reader:
        """ironcalc gives an array's old values to a formula that reads it first, so it runs until nothing changes."""
        read, places = ironcalc_reader(model), filter(None, (self.find(name.key) for name in _WATCHED))
        cells = [(place.sheet, *position) for place in places for position in positions(place)]
        for _ in range(_MOST_PASSES):
            before = [read(*cell) for cell in cells]
            model.evaluate()
            if all(_is_same(old, read(*cell)) for old, cell in zip(before, cells, strict=True)):
                return read
        raise FileError(f"The values of {self.name} change each time that it is recalculated. Build it again.")

    def _recipe(self) -> Recipe:
        """It runs down the Guide's second column, from the row that is headed Recipe."""
        has_guide = guide.NAME in self._parts and self.find(names.STATUS.key)
        rows = self._written[guide.NAME].iter_rows(1, _GUIDE_ROWS, 1, 2, values_only=True) if has_guide else ()
        lines: list[str] = []
        for topic, text in rows:
            if topic == "Recipe" or (lines and not topic):
                lines.append(str(text or ""))
            elif lines:
                break
        if not lines:
            raise FileError(f"{self.name} has no recipe on a Guide sheet. {_ADVICE}")
        try:
            options = tomllib.loads("\n".join(lines))
        except tomllib.TOMLDecodeError as error:
            raise FileError(f"The recipe on the Guide of {self.name} has been changed: {error}.") from error
        options.pop("format", None)
        return make_recipe(options, f"The recipe on the Guide of {self.name}")


def _for_ironcalc(sheet: bytes) -> bytes:
    """Gnumeric stores a formula's text as a shared string, of which ironcalc complains aloud."""
    return re.sub(rb' t="s"(?=>\s*<f)', b' t="str"', cells_alone(sheet))


def _is_same(before: Scalar, after: Scalar) -> bool:
    if isinstance(before, float) and isinstance(after, float):
        return math.isclose(before, after, rel_tol=1e-9, abs_tol=1e-12)
    return (before or "") == (after or "")
