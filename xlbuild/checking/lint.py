"""What Excel rejects or gets wrong, though other programs and the OOXML validator let it pass."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError
from openpyxl.utils import column_index_from_string

from xlbuild.checking.stored import MAIN, Formula, Position, StoredBook, StoredSheet, place_of, positions
from xlbuild.formula import Place, functions
from xlbuild.formula.nodes import Function, Reach
from xlbuild.xlsx import limits
from xlbuild.xlsx.filling import names_another_sheet

_A1 = re.compile(r"([A-Za-z]{1,3})\d+")
_R1C1 = re.compile(r"(R\d*)?(C\d*)?", re.IGNORECASE)

_REACH = {each.spelling: each.reach for each in vars(functions).values() if isinstance(each, Function)}
_REACH |= {"ROW": Reach.CELLS, "COLUMN": Reach.CELLS}


def lint(book: StoredBook) -> Iterator[str]:
    yield from _name_faults(book)
    for sheet in book.sheets.values():
        if len(sheet.name) > 31 or re.search(r"[][:*?/\\]", sheet.name):
            yield f"{sheet.name}: Excel does not allow this name for a sheet"
        yield from _cell_faults(sheet)
        yield from _range_faults(sheet)
        for formula, *_ in sheet.fills:
            yield from (f"{formula.place}: the formula {fault}" for fault in _formula_faults(formula, book))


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


@dataclass
class _Open:
    """A call or a bracket that is not yet closed."""

    name: str
    holds_range: bool = False
    calculates: bool = False  # an operator stands in the present argument
    range_argument: bool = False


def _formula_faults(formula: Formula, book: StoredBook) -> Iterator[str]:
    """Its text is read afresh, so that a mistake in rendering cannot hide itself."""
    if fault := limits.formula_fault(formula.text):
        yield fault
    if formula.is_shared and names_another_sheet(formula.text):
        yield "is shared and names another sheet, so Excel would not move that reference. Build the workbook again"
    try:
        tokens = [token for token in Tokenizer(f"={formula.text}").items if token.type != Token.WSPACE]
    except (TokenizerError, IndexError):
        tokens = []
    if not _is_well_formed(tokens):
        yield "is not valid syntax"
        return
    for token in tokens:
        if token.subtype == Token.TEXT and len(token.value[1:-1].replace('""', '"')) > limits.LITERAL_CHARACTERS:
            yield f"has a text over {limits.LITERAL_CHARACTERS} characters"
        if token.type == Token.FUNC and "." in token.value and not token.value.startswith("_xlfn."):
            yield f"uses {token.value}), which needs the prefix _xlfn."
    if not formula.is_array and _needs_array_entry(tokens, book):
        yield "works on a range but is not array-entered, so Excel would use one cell of it"


def _is_well_formed(tokens: list[Token]) -> bool:
    depth, after_value, may_be_empty = 0, False, False
    for token in tokens:
        starts_value = token.type in (Token.OPERAND, Token.OP_PRE) or token.subtype == Token.OPEN
        ends_argument = token.type == Token.SEP or token.subtype == Token.CLOSE
        if starts_value == after_value and not (ends_argument and may_be_empty):
            return False
        depth += (token.subtype == Token.OPEN) - (token.subtype == Token.CLOSE)
        after_value = token.type in (Token.OPERAND, Token.OP_POST) or token.subtype == Token.CLOSE
        may_be_empty = token.type == Token.SEP or (token.type == Token.FUNC and token.subtype == Token.OPEN)
    return depth == 0 and after_value


def _needs_array_entry(tokens: list[Token], book: StoredBook) -> bool:
    """A range must go straight to a function that takes ranges, or reach SUMPRODUCT through no IF."""
    stack = [_Open("")]
    for token in [*tokens, Token(",", Token.SEP)]:
        top = stack[-1]
        if token.subtype == Token.OPEN:
            stack.append(_Open(token.value.removesuffix("(").upper()))
            if _REACH.get(stack[-1].name) is Reach.MATRIX:
                return True
        elif token.subtype == Token.RANGE:
            named = book.named(token.value)
            top.range_argument |= named.shape != (1, 1) if named else ":" in token.value
        elif token.type in (Token.OP_IN, Token.OP_PRE):
            top.calculates = True
        elif token.type == Token.SEP or token.subtype == Token.CLOSE:
            # A function that is not in our table is given the benefit of the doubt.
            reach = _REACH.get(top.name, Reach.SUMMARY) if top.name else Reach.CELLS
            if top.range_argument and (top.calculates or reach is not Reach.SUMMARY) and not _carried(stack):
                return True
            top.holds_range |= top.range_argument and reach is not Reach.SUMMARY
            top.range_argument = top.calculates = False
            if token.subtype == Token.CLOSE:
                stack.pop()
                stack[-1].range_argument |= top.holds_range
    return False


def _carried(stack: list[_Open]) -> bool:
    for each in reversed(stack):
        if each.name in ("IF", "IFERROR") or (each.name and _REACH.get(each.name) not in (Reach.CELLS, Reach.SCALAR)):
            return each.name == "SUMPRODUCT"
    return False
