"""A described book, written as an .xlsx: openpyxl makes the package and we stream the cells into it."""

import re
import shutil
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime
from functools import cache
from io import BytesIO
from tempfile import TemporaryFile
from typing import IO
from zipfile import ZIP64_LIMIT, ZIP_DEFLATED, ZipFile

from isal import isal_zlib
from openpyxl import Workbook
from openpyxl.cell import Cell
from openpyxl.packaging.custom import StringProperty
from openpyxl.utils.indexed_list import IndexedList
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.writer.excel import ExcelWriter

from xlbuild.errors import printable
from xlbuild.formula import Expr, Values, render
from xlbuild.progress import Progress
from xlbuild.xlsx import charts, checksum, limits, recalculation
from xlbuild.xlsx.book import Block, Book, Role
from xlbuild.xlsx.cells import Cells, sheet_data
from xlbuild.xlsx.layout import set_up_sheet
from xlbuild.xlsx.number_formats import fit_formats
from xlbuild.xlsx.sizes import column_widths, row_heights
from xlbuild.xlsx.solver import solver_names
from xlbuild.xlsx.styles import Style, font

_WORTH_A_HANDOVER = 200_000  # bytes
_NO_CLOCK = datetime(2000, 1, 1)  # the same input gives the same bytes
_SIGNATURE, _APPLICATION = "docProps/app.xml", re.compile(rb"(?<=<Application>)[^<]*")
_SHEET_DATA = re.compile(rb"<sheetData\s*/>|<sheetData>.*</sheetData>", re.DOTALL)
_DIMENSION = re.compile(rb'(?<=<dimension ref=")[^"]*')


def write(book: Book, file: IO[bytes], progress: Progress = lambda share: None) -> None:
    """`progress` is told the share of the cells written so far."""
    if not hasattr(file, "seekable") or not file.seekable():  # a part's header is finished after its data
        with TemporaryFile() as spool:
            write(book, spool, progress)
            spool.seek(0)
            return shutil.copyfileobj(spool, file)
    values = book.calculate()
    workbook = _empty_workbook(book)
    style_id = _style_register(workbook)
    streams, stored = {}, charts.StoredValues(book.places, values)
    zip64: set[str] = set()  # the parts that may outgrow a plain zip entry
    for number, sheet in enumerate(book.sheets.values(), start=1):
        fit_formats(sheet, values)
        widths = column_widths(sheet, values)
        heights = row_heights(sheet, values, widths)
        set_up_sheet(workbook[sheet.name], sheet, widths)
        for chart in sheet.charts:
            workbook[sheet.name].add_chart(charts.draw(chart, stored, widths, heights))
        cells = [_ready(block, book, values[block.key], style_id) for block in sheet.blocks]
        if number == 1:
            cells += recalculation.trigger_cell(book, style_id)
        rows = sheet_data(cells, heights)
        part = f"xl/worksheets/sheet{number}.xml"
        streams[part] = sheet.extent.address(), rows
        if sum(each.most_bytes for each in cells) > ZIP64_LIMIT:
            zip64.add(part)

    total, written = book.size, 0

    def pieces(name: str, xml: bytes) -> Iterable[bytes]:
        nonlocal written
        dimension, rows = streams[name]
        head, tail = _SHEET_DATA.split(_DIMENSION.sub(dimension.encode(), xml))
        yield head + b"<sheetData>"
        for piece, count in rows:
            yield piece
            written += count
            progress(written / total)
        yield b"</sheetData>" + tail

    parts = _parts(workbook)
    properties = parts.pop(checksum.PART)
    with ZipFile(file, "w") as archive:
        for name, xml in parts.items():
            _add(archive, file, name, pieces(name, xml) if name in streams else [stored.filled_in(xml)], name in zip64)
        _add(archive, file, checksum.PART, [checksum.filled_in(properties, archive)])


def _empty_workbook(book: Book) -> Workbook:
    workbook = Workbook()
    workbook._fonts = IndexedList([font()])  # type: ignore[attr-defined]
    workbook.remove(workbook.worksheets[0])
    for name in book.sheets:
        workbook.create_sheet(name)
    for name in book.defined_names:
        workbook.defined_names.add(DefinedName(name, attr_text=book.places[name].absolute))
    for key, name in book.list_names.items():
        workbook.defined_names.add(DefinedName(name, attr_text=book.places[key].absolute))
    for sheet in (sheet for sheet in book.sheets.values() if sheet.maximised):
        objective, variables = map(sheet.book.place, sheet.maximised or ())
        for setting in solver_names(objective, variables):
            workbook[objective.sheet].defined_names.add(setting)
    workbook.calculation.fullCalcOnLoad = True
    workbook.properties.creator, workbook.properties.title = "xlbuild", printable(book.title)
    workbook.properties.created = workbook.properties.modified = _NO_CLOCK
    workbook.custom_doc_props.append(StringProperty(checksum.PROPERTY, checksum.PLACEHOLDER))
    return workbook


def _style_register(workbook: Workbook) -> Callable[[Style], int]:
    @cache
    def style_id(style: Style) -> int:
        if style.name not in workbook.named_styles:
            workbook.add_named_style(style.named())
        cell = Cell(workbook.worksheets[0], 1, 1)
        cell.style, cell.alignment, cell.number_format = style.name, style.alignment, style.number_format
        return cell.style_id

    return style_id


def _ready(block: Block, book: Book, values: Values, style_id: Callable[[Style], int]) -> Cells:
    limits.require_short(values.texts, block.place)
    odd = {at: style_id(block.style.showing(each)) for at, each in block.odd_formats.items()}
    if block.role is Role.RECORD or not isinstance(block.content, Expr):
        return Cells(block.place, values, style_id(block.style), odd_styles=odd)
    is_array = book.is_array(block)
    filled = replace(block.place, rows=1, columns=1) if is_array else block.place
    formula = render(block.content, filled, book.places)
    limits.require_writable(formula, block.place)
    return Cells(block.place, values, style_id(block.style), formula, is_array, odd)


def _parts(workbook: Workbook) -> dict[str, bytes]:
    buffer = BytesIO()
    ExcelWriter(workbook, ZipFile(buffer, "w")).save()  # Workbook.save would stamp the time
    with ZipFile(buffer) as archive:
        parts = {name: archive.read(name) for name in sorted(archive.namelist())}
    # openpyxl signs as Microsoft Excel, whose stored texts LibreOffice 7.4 trusts. The trigger cell needs it not to.
    return parts | {_SIGNATURE: _APPLICATION.sub(b"xlbuild", parts[_SIGNATURE])}


def _add(archive: ZipFile, file: IO[bytes], name: str, pieces: Iterable[bytes], zip64: bool = False) -> None:
    """ISA-L deflates at a quarter of zlib's cost. zipfile takes no compressor, so it stores what we have deflated."""
    deflater, crc, size = isal_zlib.compressobj(1, wbits=-15), 0, 0

    def deflate(data: bytearray) -> None:
        nonlocal crc, size
        crc, size = isal_zlib.crc32(data, crc), size + len(data)
        part.write(deflater.compress(data))

    # Compressing releases the interpreter, so one piece is compressed while the next is made.
    with archive.open(name, "w", force_zip64=zip64) as part, ThreadPoolExecutor(1) as thread:
        pending: Future[None] | None = None
        waiting = bytearray()
        for piece in pieces:
            waiting += piece
            if len(waiting) > _WORTH_A_HANDOVER:
                if pending:
                    pending.result()
                pending, waiting = thread.submit(deflate, waiting), bytearray()
        if pending:
            pending.result()
        deflate(waiting)
        part.write(deflater.flush())
    # The part's header is written again from its entry, as the central directory will be.
    entry = archive.getinfo(name)
    entry.compress_type, entry.CRC, entry.file_size = ZIP_DEFLATED, crc, size
    file.seek(entry.header_offset)
    file.write(entry.FileHeader(zip64))
