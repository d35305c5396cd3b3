"""What Excel rejects or gets wrong, though other programs and the OOXML validator let it pass."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from openpyxl.utils import column_index_from_string

from xlbuild.checking.formulas import formula_faults
from xlbuild.checking.stored import MAIN, Position, StoredBook, StoredSheet, place_of, positions
from xlbuild.formula import Place
from xlbuild.xlsx import limits

_A1 = re.compile(r"([A-Za-z]{1,3})\d+")
_R1C1 = re.compile(r"(R\d*)?(C\d*)?", re.IGNORECASE)


def lint(book: StoredBook) -> Iterator[str]:
    yield from _name_faults(book)
    for sheet in book.sheets.values():
        if len(sheet.name) > 31 or re.search(r"[][:*?/\\]", sheet.name):
            yield f"{sheet.name}: Excel does not allow this name for a sheet"
        yield from _cell_faults(sheet)
        yield from _range_faults(sheet)
        for formula, *_ in sheet.fills:
            yield from (f"{formula.place}: the formula {fault}" for fault in formula_faults(formula, book))


def _name_faults(book: StoredBook) -> Iterator[str]:
    uses = Counter((each.name.casefold(), each.scope) for each in book.names)
    for name, scope, target in dict.fromkeys(book.names):
        cell = _A1.fullmatch(name)
        if _R1C1.fullmatch(name) or (cell and column_index_from_string(cell[1]) <= limits.COLUMNS):
            yield f"{name}: the name looks like a cell"
        if uses[name.casefold(), scope] > 1:
            yield f"{name}: the name is defined twice"
        if "#REF!" in target:
            yield f"{name}: the name has lost its cells"


def _cell_faults(sheet: StoredSheet) -> Iterator[str]:
    yield from (f"{Place(sheet.name, *position)}: the cell is written twice" for position in sheet.duplicates)
    for position, value in sheet.values.items():
        if isinstance(value, float) and not math.isfinite(value):
            yield f"{Place(sheet.name, *position)}: the value is {value}"
        elif isinstance(value, str) and len(value) > limits.CELL_CHARACTERS:
            yield f"{Place(sheet.name, *position)}: the text is over {limits.CELL_CHARACTERS:,} characters"


def _range_faults(sheet: StoredSheet) -> Iterator[str]:
    in_arrays: set[Position] = set()
    for formula in sorted(sheet.formulas, key=lambda each: not each.is_array):
        cells = set(positions(formula.place)) if formula.is_array else {(formula.place.row, formula.place.column)}
        if not in_arrays.isdisjoint(cells):
            yield f"{formula.place}: the formula overlaps an array formula"
        in_arrays |= cells if formula.is_array else set()
    for validation in sheet.rest.iter(f"{MAIN}dataValidation"):
        if len(validation.findtext(f"{MAIN}formula1", "").strip('"')) > limits.LITERAL_CHARACTERS:
            yield f"{sheet.name}!{validation.get('sqref')}: the list is over {limits.LITERAL_CHARACTERS} characters"
    for dimension in sheet.rest.iter(f"{MAIN}dimension"):
        stated = place_of(dimension.attrib["ref"], home=sheet.name)
        used = (position for position, value in sheet.values.items() if value is not None)
        if any(row > stated.last_row or column > stated.last_column for row, column in used):
            yield f"{stated}: the sheet has cells beyond its stated dimension"
