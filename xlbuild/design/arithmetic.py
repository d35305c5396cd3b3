"""The functions of a formula that make a number from the same row alone."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from xlbuild.design.syntax import Node
from xlbuild.errors import FormulaError
from xlbuild.formula import Expr, Literal, all_of, first_of
from xlbuild.formula.functions import DATE, IF, LN
from xlbuild.reading.dates import FIRST_SAFE_DAY, as_date, day_of

if TYPE_CHECKING:
    from xlbuild.design.translator import Translator


def plain(formula: Callable[..., Expr]) -> Callable[[Translator, Node], Expr]:
    """A function of its arguments' numbers, and of nothing else."""
    return lambda translator, call: formula(*map(translator.number, call.arguments))


def log(translator: Translator, call: Node) -> Expr:
    return to_base(translator.number(call.arguments[0]), call)


def to_base(number: Expr, call: Node) -> Expr:
    """Its log, to the base of this call of log(), log2() or log10()."""
    match (2.0,) if call.is_call("log2") else (10.0,) if call.is_call("log10") else call.option("base"):
        case ():
            return LN(number)
        case (float(base),) if 0 < base < math.inf and base != 1:
            return LN(number) / LN(base)
    raise FormulaError(f"In {call.text}, the base must be a number above 0, and not 1.")


def ifelse(translator: Translator, call: Node) -> Expr:
    test, yes, no = call.arguments
    return IF(translator.condition(test), translator.number(yes), translator.number(no))


def extreme(translator: Translator, call: Node) -> Expr:
    """By IF, since MIN and MAX would reduce the whole columns that the Audit sheet gives them."""
    # With a limit last, a row that is at the limit has the slope of an increase.
    nodes = sorted(call.arguments, key=lambda node: not node.columns())
    numbers, compared = [translator.number(node) for node in nodes], translator.comparable(*nodes)
    cases = [
        (all_of([own < other if call.is_call("pmin") else own >= other for other in compared[n + 1 :]]), numbers[n])
        for n, own in enumerate(compared[:-1])
    ]
    return first_of(*cases, otherwise=numbers[-1]) if cases else numbers[0]


def date(translator: Translator, call: Node) -> Expr:
    (node,) = call.arguments
    if node.is_text:
        number = day_of(str(node.value))
        day = as_date(number)
        return DATE(day.year, day.month, day.day) if number >= FIRST_SAFE_DAY else Literal(number)
    if node.kind != "column" or not translator.rows.columns[str(node.value)].is_date:
        raise FormulaError(f'In {call.text}, as.Date() takes a column of dates, or a date in quotes: "2011-01-31".')
    return translator.number(node)
