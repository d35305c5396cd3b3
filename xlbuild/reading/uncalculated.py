"""Formulas in an .xlsx that no spreadsheet has calculated. The library that wrote them stored a 0, or nothing."""

import posixpath
import re
from collections import defaultdict
from io import BytesIO
from zipfile import ZipFile

from defusedxml.ElementTree import fromstring
from openpyxl.utils import column_index_from_string

_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)>\s*<f\b(?:[^>]*/>|[^>]*>[^<]*</f>)\s*(?:<v>([^<]*)</v>)?')


def uncalculated_rows(data: bytes, tab: str) -> dict[int, list[int]]:
    """By column, from 0. A column in which some formula has a result was calculated."""
    with ZipFile(BytesIO(data)) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return {}
        workbook = archive.read("xl/workbook.xml")
        xml = archive.read(sheet_parts(workbook, archive.read("xl/_rels/workbook.xml.rels"))[tab])
    # Libraries ask for a calculation on opening, and a spreadsheet drops the request once it has made one.
    placeholders = (b"", b"0") if re.search(rb'fullCalcOnLoad="(1|true)', workbook) else (b"",)
    rows: dict[bytes, list[int]] = defaultdict(list)
    calculated = set()
    for letters, row, attributes, value in _FORMULA.findall(xml) if b"<f" in xml else ():
        if value in placeholders and (value or b'"str"' not in attributes):
            rows[letters].append(int(row))
        else:
            calculated.add(letters)
    return {column_index_from_string(each.decode()) - 1: rows[each] for each in rows.keys() - calculated}


def sheet_parts(workbook: bytes, relations: bytes) -> dict[str, str]:
    """Each sheet's part of the package, from workbook.xml and its relations."""
    targets = {
        each.attrib["Id"]: posixpath.join("/xl", each.attrib["Target"]).lstrip("/") for each in fromstring(relations)
    }
    return {
        sheet.attrib["name"]: targets[value]
        for sheet in fromstring(workbook).iterfind("{*}sheets/{*}sheet")
        for key, value in sheet.attrib.items()
        if key.endswith("}id")
    }
