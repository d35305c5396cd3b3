"""An untrusted workbook, copied with nothing but its cells, and with its formulas reworded for the engine."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from defusedxml import DefusedXmlException

from xlbuild.checking.stored import contents
from xlbuild.checking.stripping import NEEDED, cells_alone, without_decoration
from xlbuild.classroom.submissions.inbox import ZIP_FAULTS
from xlbuild.classroom.submissions.rewording import Rewording
from xlbuild.formula import Place

LARGEST_UNPACKED, MOST_PARTS = 250_000_000, 2_000


class UnreadableError(Exception):
    """Its message completes "The file was not marked, because"."""


@dataclass
class Unpacked:
    path: Path
    has_links: bool
    carrying: list[Place]
    was_calculated: bool  # by the program that saved it, so that its stored values can be believed


def unpack(source: Path, target: Path) -> Unpacked:
    with source.open("rb") as file:
        if file.read(4) == b"\xd0\xcf\x11\xe0":
            raise UnreadableError("it has a password, or is an old .xls file. Save it as .xlsx, with no password")
    try:
        with ZipFile(source) as archive:
            parts = _parts(archive)
            has_links = any(name.startswith("xl/externalLinks/") for name in archive.namelist())
        sheets, names = contents(parts.__getitem__)
    except (*ZIP_FAULTS, KeyError, ParseError, DefusedXmlException) as error:
        raise UnreadableError("it is not an .xlsx workbook, or it is damaged") from error
    sheets = {sheet: part for sheet, part in sheets.items() if part in parts}
    targets = {each.name: each.target for each in names if each.scope is None}
    cells = {sheet: cells_alone(parts[part]) for sheet, part in sheets.items()}
    rewording = Rewording(cells, targets, counts_logicals=b'appName="Calc"' in parts["xl/workbook.xml"])
    cleaned = {part: rewording.sheet(sheet) for sheet, part in sheets.items()}
    with ZipFile(target, "w") as copy:
        for name, xml in (without_decoration(parts) | cleaned).items():
            copy.writestr(name, xml)
    was_calculated = not re.search(rb'fullCalcOnLoad="(1|true)', parts["xl/workbook.xml"])
    return Unpacked(target, has_links or rewording.has_links, rewording.carrying, was_calculated)


def _parts(archive: ZipFile) -> dict[str, bytes]:
    kept = [part for part in archive.infolist() if NEEDED.fullmatch(part.filename)]
    if "mimetype" in archive.namelist():
        raise UnreadableError("it is an OpenDocument file. Save it as .xlsx")
    if len(kept) > MOST_PARTS or sum(part.file_size for part in kept) > LARGEST_UNPACKED:
        raise UnreadableError(f"it unpacks to more than the limit of {LARGEST_UNPACKED // 10**6} MB")
    if any(part.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for part in kept):
        raise UnreadableError("it is not packed as a workbook is")
    parts = {}
    for part in kept:
        with archive.open(part) as xml:
            parts[part.filename] = xml.read(part.file_size)  # no more than it claims to hold
    return parts
