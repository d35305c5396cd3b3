"""Tables in .xlsx, .xls and .ods files."""

import posixpath
import re
import zlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import partial
from io import BytesIO
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np
import pandas as pd
from defusedxml.ElementTree import fromstring
from openpyxl.utils import column_index_from_string
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from xlbuild.errors import FileError, LimitError, OptionError, listed, quoted
from xlbuild.formula import as_text
from xlbuild.reading import merges
from xlbuild.reading.answers import Answers
from xlbuild.reading.cells import Cells
from xlbuild.reading.header import ROWS_SEARCHED, find_header, require_real_header
from xlbuild.reading.merges import Merge, merges_in_ods
from xlbuild.reading.source import Loader, Uses, shown_mark
from xlbuild.reading.spelling import find, tidy
from xlbuild.recipe import Recipe
from xlbuild.textfile import LARGEST

MOST_CELLS = 100_000_000  # the reader holds every cell up to the last one used, even the empty ones
_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"')
_NEVER_CALCULATED = (
    "holds a formula that was never calculated, so the file has no result for it. "
    "Open the file in Excel and save it, or in LibreOffice press Ctrl+Shift+F9 first."
)

_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)>\s*<f\b(?:[^>]*/>|[^>]*>[^<]*</f>)\s*(?:<v>([^<]*)</v>)?')


def open_spreadsheet(data: bytes, name: str, wanted: Collection[str], recipe: Recipe) -> tuple[list[str], Loader]:
    """The header, and a way to the cells beneath it."""
    sheets = read_tabs(data, name, recipe.tab)
    merged = merges_in_ods(data) if _is_ods(data) else {tab: _merges(sheet) for tab, sheet in sheets.items()}
    tops = {tab: sheet.to_python(skip_empty_area=False, nrows=ROWS_SEARCHED) for tab, sheet in sheets.items()}
    grids = {tab: merges.header_grid(as_typed(top), merged.get(tab, ())) for tab, top in tops.items()}
    headers = {tab: find_header(grid, wanted) for tab, grid in grids.items()}
    tab = max(sheets, key=lambda each: (headers[each].matched, headers[each].filled))
    header, grid = headers[tab], grids[tab]
    rivals = [each for each in sheets if headers[each].matched == header.matched > 0 and headers[each].filled > 1]
    if len(rivals) > 1:
        message = f"{name} has the model's columns on the tabs {listed(map(quoted, rivals))}. Choose with --tab."
        raise OptionError(message, option="tab", values=rivals)
    require_real_header(header, grid, name)
    first = merges.last_header_row(header.position, grid, merged.get(tab, ())) + 1
    names = [tidy(cell) for cell in grid[first - 1]]

    def load(uses: Uses, answers: Answers) -> Cells:
        body = sheets[tab].to_python(skip_empty_area=False)[first:]
        cells = np.array(body, dtype=object).reshape(len(body), len(names))
        cells[cells == ""] = None
        merges.fill(cells, first, merged.get(tab, ()), [at for at, each in enumerate(names) if each])
        cells[:, [not each for each in names]] = None  # notes beside the table
        texts = ([cell if isinstance(cell, str) else "" for cell in row] for row in tops[tab][first:])
        used = [at for at, each in enumerate(names) if each in uses]
        is_xlsx = is_zipfile(BytesIO(data)) and not _is_ods(data)
        waiting = {at: rows for at, rows in _uncalculated_rows(data, tab).items() if at in used} if is_xlsx else {}
        return Cells(
            name,
            names,
            pd.DataFrame(cells, dtype=object).infer_objects(),
            first + 1 + np.arange(len(body)),
            recipe.decimal or shown_mark(list(texts), names, uses),
            verify=partial(_require_calculated, waiting),
        )

    return names, load


def _merges(sheet: CalamineSheet) -> list[Merge]:
    corners = sheet.merged_cell_ranges or []
    return [Merge(range(top, bottom + 1), range(left, right + 1)) for (top, left), (bottom, right) in corners]


def _uncalculated_rows(data: bytes, tab: str) -> dict[int, list[int]]:
    """Of formulas in an .xlsx that no spreadsheet has calculated. The library that wrote them stored a 0, or nothing.

    By column, from 0. A column in which some formula has a result was calculated.
    """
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


def _require_calculated(waiting: Mapping[int, list[int]], cells: Cells) -> None:
    for column, rows in sorted(waiting.items()):
        found = np.isin(cells.row_numbers, rows)
        if found.any():
            raise cells.error(cells.headers[column], found, _NEVER_CALCULATED)


def read_tabs(data: bytes, name: str, tab: str | None = None) -> dict[str, CalamineSheet]:
    """The one that is named, or all that are shown."""
    try:
        require_sane_size(data, name)
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        tabs = [find(tab, workbook.sheet_names, f"{name} has no tab", "tab")] if tab else _shown(workbook)
        return {each: workbook.get_sheet_by_name(each, load_merged_cells=not _is_ods(data)) for each in tabs}
    except (CalamineError, BadZipFile, zlib.error, RuntimeError) as error:
        raise FileError(
            f"{name} cannot be read as a spreadsheet. If it is damaged or has a password, save a new copy."
        ) from error


def require_sane_size(data: bytes, name: str) -> None:
    if not is_zipfile(BytesIO(data)):
        return
    with ZipFile(BytesIO(data)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        # Real sheets pack about tenfold.
        if unpacked > min(LARGEST, max(100_000_000, 200 * len(data))):
            raise LimitError(
                f"{name} unpacks to {unpacked / 1e6:,.0f} MB, too large for a table: the limit is "
                f"{LARGEST / 1e9:g} GB, and 200 times the file's size. Save the table alone as CSV."
            )
        for part in archive.namelist():
            with archive.open(part) as xml:
                last = _LAST_CELL.search(xml.read(4096))
            if last and column_index_from_string(last[1].decode()) * int(last[2]) > MOST_CELLS:
                raise LimitError(
                    f"A sheet of {name} reaches to cell {(last[1] + last[2]).decode()}, too large: the limit is "
                    f"{MOST_CELLS:,} cells. Copy the table alone to a new file."
                )


def _is_ods(data: bytes) -> bool:
    return b"META-INF/manifest.xml" in data


def _shown(workbook: CalamineWorkbook) -> list[str]:
    return [
        sheet.name
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ] or workbook.sheet_names


def as_typed(rows: Iterable[Iterable[object]]) -> list[list[str]]:
    return [[as_text(cell) if isinstance(cell, int | float) else str(cell) for cell in row] for row in rows]
