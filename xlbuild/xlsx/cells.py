"""A sheet's <sheetData>, streamed: each formula with its stored value.

Rows that cross the same blocks share one template, so a chunk of rows costs one call to format its
numbers and one to fill them in.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import orjson
from openpyxl.utils import get_column_letter

from xlbuild.formula import Kind, Place, Values
from xlbuild.xlsx.filling import Template, as_template, has_row_mark, names_another_sheet, row_mark

CHUNK_CELLS = 20_000
_ROW = row_mark()
_LONGEST_CELL = 80  # bytes of XML, but for its formula and its text
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


@dataclass(frozen=True)
class Cells:
    """A block that is ready to write."""

    place: Place
    values: Values
    style_id: int
    formula: str | None = None
    is_array: bool = False
    odd_styles: Mapping[tuple[int, ...], int] = field(default_factory=dict)  # of single cells, by their offsets

    @cached_property
    def is_shared(self) -> bool:
        """Excel never shares a formula that names another sheet. Given one, it leaves that reference unmoved."""
        if self.formula is None or self.is_array:
            return False
        return self.place.shape != (1, 1) and not names_another_sheet(self.formula)

    @property
    def most_bytes(self) -> int:
        formula = 0 if self.is_shared or self.is_array else 2 * len(self.formula or "")
        return self.place.rows * self.place.columns * (_LONGEST_CELL + formula + max(map(len, self.texts), default=0))

    @cached_property
    def texts(self) -> list[bytes]:
        return [_xml_text(text) for text in self.values.texts]


def sheet_data(blocks: list[Cells], heights: Mapping[int, float]) -> Iterator[tuple[bytes, int]]:
    """Pieces of XML, each with the number of cells in it."""
    edges = {row for b in blocks for row in (b.place.row, b.place.row + 1, b.place.last_row + 1)}
    edges |= {edge for row in heights for edge in (row, row + 1)}
    edges |= {b.place.row + at[0] + after for b in blocks for at in b.odd_styles for after in (0, 1)}
    # Shared formulas are numbered from 0 in reading order, as Excel numbers them.
    in_order = sorted(blocks, key=lambda block: (not block.is_shared, block.place.row, block.place.column))
    left_to_right = sorted(enumerate(in_order), key=lambda pair: pair[1].place.column)
    firsts, lasts = np.array([(block.place.row, block.place.last_row) for _, block in left_to_right]).T
    for top, end in pairwise(sorted(edges)):
        crossing = [left_to_right[each] for each in np.flatnonzero((firsts <= top) & (top <= lasts))]
        height = b' ht="%g" customHeight="1"' % heights[top] if top in heights else b""
        if not crossing:
            yield b'<row r="%d"%b></row>' % (top, height) if height else b"", 0
            continue
        columns = [column for index, block in crossing for column in _columns(block, index, top, end)]
        template = Template(b'<row r="%b"%b>%b</row>' % (_ROW, height, b"".join(each.template for each in columns)))
        step = max(1, CHUNK_CELLS // len(columns))
        for start in range(top, end, step):
            rows = range(start, min(start + step, end))
            fillings = _fillings([block for _, block in crossing], columns, rows)
            yield template.numbered(rows) % tuple(fillings), len(fillings)


class _Column(NamedTuple):
    """One column of a block, in a band of rows."""

    block: Cells
    offset: int
    style_id: int
    formula: bytes
    all_numbers: bool

    @property
    def template(self) -> bytes:
        letters = get_column_letter(self.block.place.column + self.offset).encode()
        start = b'<c r="%b%b" s="%d"' % (letters, _ROW, self.style_id)
        if self.all_numbers:
            return start + b">" + self.formula.replace(b"%", b"%%") + b"<v>%b</v></c>"
        return start + b"%b</c>"

    def endings(self, rows: range, digits: list[bytes]) -> list[bytes]:
        """For cells of any kind: all that follows the style."""
        first = rows.start - self.block.place.row
        kinds = self.block.values.kinds[first : first + len(rows), self.offset].tolist()
        cells = list(zip(kinds, digits, strict=True))
        if not has_row_mark(self.formula):
            distinct = {cell: self.formula.join(self._around_formula(*cell)) for cell in set(cells)}
            return [distinct[cell] for cell in cells]
        halves = {cell: self._around_formula(*cell) for cell in set(cells)}
        formulas = Template(self.formula + b"\1").numbered(rows).split(b"\1")
        return [formula.join(halves[cell]) for cell, formula in zip(cells, formulas, strict=False)]

    def _around_formula(self, kind: int, digits: bytes) -> tuple[bytes, bytes]:
        """What comes before a cell's formula, and what after."""
        if kind == Kind.EMPTY:
            return b">", b""
        if kind == Kind.TEXT and self.block.formula is None:
            return b' t="inlineStr">', b'<is><t xml:space="preserve">%b</t></is>' % self.block.texts[int(digits)]
        if kind == Kind.TEXT:
            cell_type, digits = b"str", self.block.texts[int(digits)]
        elif digits == b"null":
            cell_type, digits = b"e", b"#N/A"
        else:
            cell_type = b"b" if kind == Kind.LOGICAL else b"n"
        return b' t="%b">' % cell_type, b"<v>%b</v>" % digits


def _columns(block: Cells, index: int, top: int, end: int) -> list[_Column]:
    band = block.values[top - block.place.row : end - block.place.row]
    is_odd = np.isnan(band.numbers) if band.is_all_numbers else np.isnan(band.numbers) | (band.kinds != Kind.NUMBER)
    odd_columns = np.logical_or.reduce(is_odd).tolist()
    columns = []
    for offset, odd in enumerate(odd_columns):
        style_id = block.odd_styles.get((top - block.place.row, offset), block.style_id)
        columns.append(_Column(block, offset, style_id, _formula_element(block, index, top, offset), not odd))
    return columns


def _formula_element(block: Cells, index: int, top: int, offset: int) -> bytes:
    place, is_first = block.place, top == block.place.row and offset == 0
    if block.formula is None or (block.is_array and not is_first):
        return b""
    if block.is_shared and not is_first:
        return b'<f t="shared" si="%d"/>' % index
    text = _xml_text(block.formula)
    if block.is_shared:
        return b'<f t="shared" ref="%b" si="%d">%b</f>' % (place.address().encode(), index, text)
    if block.is_array:
        return b'<f t="array" ref="%b">%b</f>' % (place.address().encode(), text)
    return b"<f>%b</f>" % (text if is_first else as_template(text, place.row, offset))


def _fillings(blocks: list[Cells], columns: list[_Column], rows: range) -> list[bytes]:
    numbers = np.empty((len(rows), len(columns)))
    parts = [b.values.numbers[rows.start - b.place.row : rows.stop - b.place.row] for b in blocks]
    np.concatenate(parts, axis=1, out=numbers)
    numbers += 0.0  # no negative zeros
    spelled = orjson.dumps(numbers.ravel(), option=orjson.OPT_SERIALIZE_NUMPY)
    fillings = (spelled[1:-1] + b",").replace(b".0,", b",").split(b",")[:-1]
    for position, column in enumerate(columns):
        if not column.all_numbers:
            down = slice(position, None, len(columns))
            fillings[down] = column.endings(rows, fillings[down])
    return fillings


def _xml_text(text: str) -> bytes:
    """Excel reads _x0007_ as a character that XML forbids, so a real "_x0007_" is escaped too."""
    return escape(_UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text), quote=False).encode()
