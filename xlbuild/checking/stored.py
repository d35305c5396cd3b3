"""What a saved workbook holds, read without any library's repairs."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from io import BytesIO
from itertools import product
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring
from defusedxml.ElementTree import iterparse as parse_warily
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.utils.escape import unescape

from xlbuild.formula import Place, Scalar
from xlbuild.reading.spreadsheet import sheet_parts

MAIN = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_STRINGS = "xl/sharedStrings.xml"
_CELL = re.compile(r"\b[A-Z]{1,3}\$?\d+\b")

Position = tuple[int, int]


class Error(str):
    """An error value, such as #NUM!."""


class Formula(NamedTuple):
    place: Place  # all the cells that it fills
    text: str
    is_array: bool
    is_shared: bool = False


@dataclass
class StoredSheet:
    name: str
    values: dict[Position, Scalar]
    calculated: set[Position]
    formulas: list[Formula]
    duplicates: list[Position]
    rest: Element  # all but the cells

    @cached_property
    def fills(self) -> list[list[Formula]]:
        """The formulas, with those together that differ only in their addresses."""
        alike: dict[tuple[str, bool, bool], list[Formula]] = {}
        for formula in self.formulas:
            pattern = _CELL.sub("A1", formula.text)
            alike.setdefault((pattern, formula.is_array, formula.is_shared), []).append(formula)
        return list(alike.values())


class DefinedName(NamedTuple):
    name: str
    scope: str | None
    target: str


@dataclass
class StoredBook:
    sheets: Mapping[str, StoredSheet]
    names: list[DefinedName]

    def named(self, name: str) -> Place | None:
        for each in self.names:
            if each.name.casefold() == name.casefold() and each.scope is None and "#REF" not in each.target:
                return place_of(each.target)
        return None


def place_of(reference: str, *, home: str = "") -> Place:
    """On the sheet that the reference names, or else on `home`."""
    sheet, _, address = reference.rpartition("!")
    left, top, right, bottom = (edge or 1 for edge in range_boundaries(address))
    return Place(sheet.strip("'").replace("''", "'") or home, top, left, bottom - top + 1, right - left + 1)


def positions(place: Place) -> Iterator[Position]:
    return product(range(place.row, place.last_row + 1), range(place.column, place.last_column + 1))


def is_within(position: Position, place: Place) -> bool:
    return place.row <= position[0] <= place.last_row and place.column <= position[1] <= place.last_column


class _Sheets(Mapping[str, StoredSheet]):
    """Each is parsed when it is first wanted."""

    def __init__(self, archive: ZipFile, parts: dict[str, str]) -> None:
        self._archive, self._parts = archive, parts
        self._parsed: dict[str, StoredSheet] = {}
        has_strings = _STRINGS in archive.namelist()
        self._strings = [_text(item) for item in fromstring(archive.read(_STRINGS))] if has_strings else []

    def __getitem__(self, name: str) -> StoredSheet:
        if name not in self._parsed:
            self._parsed[name] = _read_sheet(self._archive, self._parts[name], name, self._strings)
        return self._parsed[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._parts)

    def __len__(self) -> int:
        return len(self._parts)


def read_stored(path: Path) -> StoredBook:
    archive = ZipFile(BytesIO(path.read_bytes()))
    parts, names = contents(archive.read)
    return StoredBook(_Sheets(archive, parts), names)


def contents(read: Callable[[str], bytes]) -> tuple[dict[str, str], list[DefinedName]]:
    """Each sheet's part of the package, and the defined names. `read` gives a part by its name."""
    workbook = read("xl/workbook.xml")
    parts = sheet_parts(workbook, read("xl/_rels/workbook.xml.rels"))
    names = fromstring(workbook).iterfind("{*}definedNames/{*}definedName")
    return parts, [DefinedName(each.get("name", ""), each.get("localSheetId"), each.text or "") for each in names]


def _read_sheet(archive: ZipFile, part: str, name: str, strings: list[str]) -> StoredSheet:
    sheet = StoredSheet(name, {}, set(), [], [], Element("worksheet"))
    row_tag, formula_tag = f"{MAIN}row", f"{MAIN}f"
    with archive.open(part) as xml:
        # Entities are declared before the root. Past it, the standard parser is as safe, and much faster.
        next(parse_warily(xml, ["start"]))
        xml.seek(0)
        for _, element in iterparse(xml):
            sheet.rest = element  # the root comes last
            if element.tag != row_tag:
                continue
            for cell in element:
                position = coordinate_to_tuple(cell.attrib["r"])
                if position in sheet.values:
                    sheet.duplicates.append(position)
                sheet.values[position] = _value(cell, strings)
                if (formula := cell.find(formula_tag)) is None:
                    continue
                sheet.calculated.add(position)
                if formula.text:
                    address, kind = formula.get("ref"), formula.get("t")
                    place = place_of(address, home=name) if address else Place(name, *position)
                    sheet.formulas.append(Formula(place, unescape(formula.text), kind == "array", kind == "shared"))
            element.clear()
    for array in (formula for formula in sheet.formulas if formula.is_array):
        sheet.calculated.update(positions(array.place))
    return sheet


def _value(cell: Element, strings: list[str]) -> Scalar:
    kind = cell.get("t", "n")
    if kind == "inlineStr":
        return _text(cell)
    text = cell.findtext(f"{MAIN}v")
    if kind == "str" and text is not None:
        return unescape(text)
    if not text:
        return None
    if kind in ("n", "b"):
        return float(text) if kind == "n" else text in ("1", "true")
    return strings[int(text)] if kind == "s" else Error(text) if kind == "e" else text


def _text(element: Element) -> str:
    return unescape("".join(part.text or "" for part in element.iter(f"{MAIN}t")))
