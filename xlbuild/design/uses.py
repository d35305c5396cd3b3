"""What a model wants of each column, which decides how its cells are read."""

import re
from collections.abc import Iterable, Iterator
from enum import IntEnum, auto

from xlbuild.design.functions import FUNCTIONS
from xlbuild.design.syntax import EQUALITIES, ORDERINGS, Node
from xlbuild.errors import FormulaError
from xlbuild.reading import Use
from xlbuild.reading.dates import day_of, is_iso_date


class _Claim(IntEnum):
    """What one place in a formula asks of a column. Where places differ, the later of these prevails."""

    IS_BLANK = auto()
    EQUALS_NUMBER = auto()  # which a level may do too, by its spelling or its code
    EQUALS_DATE = auto()
    LEVELS = auto()
    ALONE = auto()
    AMOUNT = auto()
    EQUALS_TEXT = auto()
    DATE = auto()


_OF_FUNCTIONS = {Use.ANY: _Claim.ALONE, Use.AMOUNT: _Claim.AMOUNT, Use.LEVELS: _Claim.LEVELS, Use.DATE: _Claim.DATE}
_USES = {claim: use for use, claim in _OF_FUNCTIONS.items()} | {
    _Claim.IS_BLANK: Use.ANY,
    _Claim.EQUALS_NUMBER: Use.AMOUNT,
    _Claim.EQUALS_DATE: Use.DATE,
    _Claim.EQUALS_TEXT: Use.LEVELS,
}


def uses_of(nodes: Iterable[Node]) -> dict[str, Use]:
    claims: dict[str, _Claim] = {}
    for name, claim in (pair for node in nodes for pair in _claims(node, _Claim.ALONE)):
        claims[name] = max(claim, claims.get(name, claim))
    return {name: _USES[claim] for name, claim in claims.items()}


def _claims(node: Node, claim: _Claim) -> Iterator[tuple[str, _Claim]]:
    """`claim` is what the node's place asks of it, should it be a column."""
    if node.kind == "column":
        yield str(node.value), claim
    for position, argument in enumerate(node.arguments):
        yield from _claims(argument, claim if node.is_call("I", "c") else _claim_within(node, position))


def _claim_within(node: Node, position: int) -> _Claim:
    if node.is_call("is.na"):
        return _Claim.IS_BLANK
    if node.is_call("ifelse") and position:
        other = node.arguments[3 - position]
        return _Claim.LEVELS if other.is_text else _Claim.ALONE if other.kind == "column" else _Claim.AMOUNT
    if node.kind == "call":
        return _OF_FUNCTIONS[FUNCTIONS[str(node.value)].reads]
    if node.is_operator(*EQUALITIES, *ORDERINGS):
        return _claim_against(node.arguments[1 - position], node)
    is_less_a_date = node.is_operator("-") and node.arguments[-1].is_call("as.Date")
    return _Claim.DATE if is_less_a_date else _Claim.AMOUNT


def _claim_against(other: Node, comparison: Node) -> _Claim:
    if re.fullmatch(r"\d{4}-\d\d?-\d\d?", other.text):
        raise FormulaError(
            f"In {comparison.text}, {other.text} is a subtraction. Put a date in quotes: '{other.text}'."
        )
    values = other.arguments if other.is_call("c") else (other,)
    if any(each.is_call("as.Date") for each in values):
        return _Claim.DATE
    texts = [str(each.value) for each in values if each.is_text]
    if comparison.is_operator(*ORDERINGS):
        for text in texts:
            day_of(text)  # refused now, or reading would blame the column
        return _Claim.DATE if texts else _Claim.AMOUNT
    if texts:
        return _Claim.EQUALS_DATE if all(map(is_iso_date, texts)) else _Claim.EQUALS_TEXT
    return _Claim.ALONE if other.kind == "column" else _Claim.EQUALS_NUMBER
