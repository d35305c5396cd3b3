"""An untrusted workbook, copied with nothing but its cells, and with its formulas reworded for the engine."""

import posixpath
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, partial
from html import escape, unescape
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from xlbuild.check.stored import place_of
from xlbuild.classroom.dialect import carries_ranges, reworded
from xlbuild.classroom.inbox import ZIP_FAULTS
from xlbuild.formula import Place

LARGEST_UNPACKED, MOST_PARTS = 250_000_000, 2_000

_BOOK = "xl/workbook.xml"
_KEPT = re.compile(
    r"xl/(_rels/)?(workbook|sharedStrings|styles|metadata)\.xml(\.rels)?|xl/(worksheets|tables|theme)/.*"
)
_OTHER_RELATION = re.compile(rb"<Relationship (?![^>]*/table\")[^>]*>")
_STYLES = (
    b'<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><fonts><font/></fonts>'
    b"<fills><fill><patternFill/></fill></fills><borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>"
    b'<cellXfs>%b</cellXfs><cellStyles><cellStyle name="Normal" xfId="0"/></cellStyles></styleSheet>'
)
_FORMULA = re.compile(rb'<c [^>]*?\br="(\w+)"[^>]*>\s*<f(?: ([^>]*[^/>]))?>([^<]+)</f>')
_ARRAY = re.compile(rb'<f (?=[^>]*t="array")[^>]*ref="([A-Z]+\d+)(:[A-Z]+\d+)"')
# Signs of a formula that needs care. Each is sought alone, which is ten times as fast as all at once.
_SIGNS = (rb"-\s*\(", rb"SUMPRODUCT", rb"sumproduct", rb"MMULT", rb"mmult", rb'"array"', rb"ARRAY", rb"__xludf", rb"\[")
_LINK = re.compile(r"(?<![\w\[])\[\d+\]|\[[^]]*\.xl\w+\]", re.IGNORECASE)


class UnreadableError(Exception):
    """Its message completes "The file was not marked, because"."""


@dataclass
class Unpacked:
    path: Path
    has_links: bool = False
    carrying: list[Place] = field(default_factory=list)  # formulas that must be entered again, to work on ranges


def unpack(source: Path, target: Path) -> Unpacked:
    with source.open("rb") as file:
        if file.read(4) == b"\xd0\xcf\x11\xe0":
            raise UnreadableError("it has a password, or is an old .xls file. Save it as .xlsx, with no password")
    try:
        with ZipFile(source) as archive:
            parts, names = _parts(archive), archive.namelist()
        sheets = _sheet_parts(parts)
    except (*ZIP_FAULTS, KeyError, ParseError, DefusedXmlException) as error:
        raise UnreadableError("it is not an .xlsx workbook, or it is damaged") from error
    unpacked = Unpacked(target, any(name.startswith("xl/externalLinks/") for name in names))

    @cache
    def spills(sheet: str) -> dict[str, str]:
        """Where only a spill's first cell is recorded, it is taken to fill the named range that starts there."""
        named = re.findall(rb">'?%b'?!([A-Z]+\d+)(:\w+)<" % re.escape(sheet.encode()), parts[_BOOK].replace(b"$", b""))
        return {start.decode(): (start + end).decode() for start, end in named + _ARRAY.findall(parts[sheets[sheet]])}

    def spill_of(home: str, reference: str) -> str | None:
        prefix, sign, cell = reference.strip().rpartition("!")
        sheet = prefix.strip("'").replace("''", "'") or home
        address = spills(sheet).get(cell.replace("$", "")) if sheet in sheets else None
        return address and prefix + sign + re.sub(r"([A-Z]+)(\d+)", r"$\1$\2", address)

    def reword(sheet: str, found: re.Match[bytes]) -> bytes:
        attributes, formula = found[2] or b"", unescape(found[3].decode(errors="replace"))
        is_array = b'"array"' in attributes
        unpacked.has_links |= "IMPORTRANGE" in formula or bool(_LINK.search(re.sub(r'"[^"]*"', "", formula)))
        if carries := not is_array and carries_ranges(formula):
            filled = re.search(rb'ref="([^"]+)"', attributes)
            unpacked.carrying.append(place_of(sheet, (filled[1] if filled else found[1]).decode()))
        text = reworded(formula, is_array or carries, partial(spill_of, sheet))
        return escape(text, quote=False).encode()

    cleaned = {
        part: _with_formulas(_cells_alone(parts[part]), partial(reword, sheet)) for sheet, part in sheets.items()
    }
    # ironcalc stumbles over some programs' styles and notes, which have no bearing on a mark.
    cleaned["xl/styles.xml"] = _STYLES % (b'<xf xfId="0"/>' * (1 + parts.get("xl/styles.xml", b"").count(b"<xf")))
    for name in (name for name in parts if name.startswith("xl/worksheets/_rels/")):
        cleaned[name] = _OTHER_RELATION.sub(b"", parts[name]).replace(b'"/xl/tables/', b'"../tables/')
    with ZipFile(target, "w") as copy:
        for name, xml in (parts | cleaned).items():
            copy.writestr(name, xml)
    return unpacked


def _cells_alone(xml: bytes) -> bytes:
    """Conditional formats would make ironcalc calculate as it loads, over the values that were stored."""
    cells, end, rest = xml.rpartition(b"</sheetData>")
    if not end:
        return xml
    # Numbers are the default type, and ironcalc would read an empty cell that says so as 0.
    return b"".join(
        [cells.replace(b' t="n"', b""), end, *re.findall(rb"<tableParts.*</tableParts>", rest), b"</worksheet>"]
    )


def _with_formulas(xml: bytes, reword: Callable[[re.Match[bytes]], bytes]) -> bytes:
    starts = {xml.rfind(b"<c ", 0, hit.end()) for sign in _SIGNS for hit in re.finditer(sign, xml)}
    pieces, done = [], 0
    for found in filter(None, (_FORMULA.match(xml, start) for start in sorted(starts - {-1}))):
        pieces += [xml[done : found.start(3)], reword(found)]
        done = found.end(3)
    return b"".join([*pieces, xml[done:]])


def _parts(archive: ZipFile) -> dict[str, bytes]:
    kept = [part for part in archive.infolist() if _KEPT.fullmatch(part.filename)]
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


def _sheet_parts(parts: dict[str, bytes]) -> dict[str, str]:
    workbook, relations = fromstring(parts[_BOOK]), fromstring(parts["xl/_rels/workbook.xml.rels"])
    targets = {each.attrib["Id"]: posixpath.join("/xl", each.attrib["Target"]).lstrip("/") for each in relations}
    sheets = {
        sheet.attrib["name"]: targets[value]
        for sheet in workbook.iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id")
    }
    return {name: part for name, part in sheets.items() if part in parts}
