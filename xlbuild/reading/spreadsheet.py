"""Tables in .xlsx, .xls and .ods files."""

import re
import zlib
from collections.abc import Collection, Iterable
from io import BytesIO
from zipfile import BadZipFile, ZipFile, is_zipfile

import numpy as np
import pandas as pd
from openpyxl.utils import column_index_from_string
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from xlbuild.errors import InputError, listed, quoted
from xlbuild.formula.values import as_text
from xlbuild.reading.cells import Cells
from xlbuild.reading.header import ROWS_SEARCHED, find_header, require_real_header
from xlbuild.reading.numbers import evident_mark, readings
from xlbuild.reading.spelling import find, tidy
from xlbuild.recipe import Recipe
from xlbuild.textfile import LARGEST

MOST_CELLS = 100_000_000  # the reader holds every cell up to the last one used, even the empty ones
_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]{1,3})(\d+)"')


def read_spreadsheet(data: bytes, name: str, wanted: Collection[str], recipe: Recipe) -> Cells:
    sheets = read_tabs(data, name, recipe.tab)
    tabs = list(sheets)
    tops = {tab: sheet.to_python(skip_empty_area=False, nrows=ROWS_SEARCHED) for tab, sheet in sheets.items()}
    grids = {tab: as_typed(top) for tab, top in tops.items()}
    headers = {tab: find_header(grid, wanted) for tab, grid in grids.items()}
    tab = max(tabs, key=lambda each: (headers[each].matched, headers[each].filled))
    header = headers[tab]
    rivals = [each for each in tabs if headers[each].matched == header.matched > 0 and headers[each].filled > 1]
    if len(rivals) > 1:
        raise InputError(
            f"{name} has the model's columns on the tabs {listed(map(quoted, rivals))}. Choose with --tab."
        )
    require_real_header(header, grids[tab], name)

    texts = (cell for row in tops[tab][header.position + 1 :] for cell in row if isinstance(cell, str))
    decimal = recipe.decimal or evident_mark(readings(tidy(text)) for text in texts)
    body = sheets[tab].to_python(skip_empty_area=False)[header.position + 1 :]
    cells = np.array(body, dtype=object).reshape(len(body), len(header.names))
    cells[cells == ""] = None
    if recipe.reading > 1 and not _is_ods(data):
        for (top, left), (bottom, right) in sheets[tab].merged_cell_ranges:
            first = top - header.position - 1  # a value that is merged down a column holds for each of its rows
            if left == right < cells.shape[1] and 0 <= first < len(cells):
                cells[first : bottom - header.position, left] = cells[first, left]
    cells[:, [not each for each in header.names]] = None  # notes beside the table
    row_numbers = header.position + 2 + np.arange(len(body))
    frame = pd.DataFrame(cells, dtype=object).infer_objects()
    return Cells(name, header.names, frame, row_numbers, decimal=decimal, has_types=recipe.reading > 1).body()


def read_tabs(data: bytes, name: str, tab: str | None = None) -> dict[str, CalamineSheet]:
    """The one that is named, or all that are shown."""
    try:
        require_sane_size(data, name)
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
        tabs = [find(tab, workbook.sheet_names, f"{name} has no tab")] if tab else _shown(workbook)
        merges = not _is_ods(data)
        return {each: workbook.get_sheet_by_name(each, load_merged_cells=merges) for each in tabs}
    except (CalamineError, BadZipFile, zlib.error, RuntimeError) as error:
        raise InputError(
            f"{name} cannot be read as a spreadsheet. If it is damaged or has a password, save a new copy."
        ) from error


def require_sane_size(data: bytes, name: str) -> None:
    if not is_zipfile(BytesIO(data)):
        return
    with ZipFile(BytesIO(data)) as archive:
        unpacked = sum(part.file_size for part in archive.infolist())
        # Real sheets pack about tenfold.
        if unpacked > min(LARGEST, max(100_000_000, 200 * len(data))):
            raise InputError(
                f"{name} unpacks to {unpacked / 1e6:,.0f} MB, too large for a table: the limit is "
                f"{LARGEST / 1e9:g} GB, and 200 times the file's size. Save the table alone as CSV."
            )
        for part in archive.namelist():
            with archive.open(part) as xml:
                last = _LAST_CELL.search(xml.read(4096))
            if last and column_index_from_string(last[1].decode()) * int(last[2]) > MOST_CELLS:
                raise InputError(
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
