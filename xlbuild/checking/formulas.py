"""Faults in a formula's text. It is read afresh, so that a mistake in rendering cannot hide itself."""

from collections.abc import Iterator
from dataclasses import dataclass

from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

from xlbuild.checking.stored import Formula, StoredBook
from xlbuild.formula import functions
from xlbuild.formula.nodes import Function, Reach
from xlbuild.xlsx import limits
from xlbuild.xlsx.filling import names_another_sheet

_REACH = {each.spelling: each.reach for each in vars(functions).values() if isinstance(each, Function)}
_REACH |= {"ROW": Reach.CELLS, "COLUMN": Reach.CELLS}


@dataclass
class _Open:
    """A call or a bracket that is not yet closed."""

    name: str
    holds_range: bool = False
    calculates: bool = False  # an operator stands in the present argument
    range_argument: bool = False


def formula_faults(formula: Formula, book: StoredBook) -> Iterator[str]:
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
