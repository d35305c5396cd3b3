"""The tree of a model formula, the plain values in it, and the columns that it needs."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from xlbuild.errors import FormulaError
from xlbuild.reading import spelled
from xlbuild.recipe import Level

EQUALITIES, ORDERINGS = ("==", "!=", "%in%"), ("<", "<=", ">", ">=")

LONGEST_SEQUENCE = 201

# Unlike TRUE and FALSE, these may be the names of columns.
TRUTHS = {"T": True, "True": True, "F": False, "False": False}


@dataclass(frozen=True)
class Node:
    kind: Literal["constant", "column", "dot", "call", "operator"]
    value: str | float | bool
    arguments: tuple[Node, ...] = ()
    text: str = field(default="", compare=False)  # as it was typed
    options: tuple[tuple[str, tuple[Level, ...]], ...] = ()  # a call's plain values by name, such as cut's breaks

    @cached_property
    def height(self) -> int:
        return 1 + max((argument.height for argument in self.arguments), default=0)

    def is_call(self, *functions: str) -> bool:
        return self.kind == "call" and self.value in functions

    def is_operator(self, *symbols: str) -> bool:
        return self.kind == "operator" and self.value in symbols

    @property
    def is_condition(self) -> bool:
        return self.is_call("is.na") or self.is_operator(*EQUALITIES, *ORDERINGS, "!", "&", "|")

    @property
    def is_text(self) -> bool:
        return self.kind == "constant" and isinstance(self.value, str)

    @property
    def inner(self) -> Node:
        """Without its I()."""
        return self.arguments[0] if self.is_call("I") else self

    @property
    def label(self) -> str:
        return str(self.value) if self.kind == "column" else self.text.replace("`", "")

    def option(self, name: str) -> tuple[Level, ...]:
        """Empty if it was not given."""
        return dict(self.options).get(name, ())

    def flag(self, name: str, default: bool) -> bool:
        given = self.option(name) or (default,)
        if given not in ((True,), (False,)):
            raise FormulaError(f"In {self.text}, {name} takes TRUE or FALSE.")
        return bool(given[0])

    def walk(self) -> Iterator[Node]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting.extend(reversed(node.arguments))

    def columns(self) -> list[str]:
        return list(dict.fromkeys(str(node.value) for node in self.walk() if node.kind == "column"))

    @property
    def only_column(self) -> str | None:
        """The column to blame, if it reads one alone."""
        return self.columns()[0] if len(self.columns()) == 1 else None

    def resolved(self, meaning: Callable[[str], Node]) -> Node:
        """With what each name means in place of it."""
        if self.kind == "column":
            return meaning(str(self.value))
        return replace(self, arguments=tuple([argument.resolved(meaning) for argument in self.arguments]))


def column(name: str) -> Node:
    return Node("column", name, text=spelled(name))


def constant(value: Level) -> Node:
    return Node("constant", value, text=repr(value))


def constants(node: Node) -> list[Level]:
    """The plain values that it spells: 3, "a", TRUE, c(0, 30, Inf), 1:4 or seq(0, 100, 10)."""
    if node.is_call("c"):
        return [each for argument in node.arguments for each in constants(argument)]
    if node.is_call("seq") or node.is_operator(":"):
        return _sequence(node)
    if node.is_operator("-", "+") and len(node.arguments) == 1 and isinstance(node.arguments[0].value, float):
        return [-node.arguments[0].value if node.value == "-" else node.arguments[0].value]
    if node.kind == "column" and node.value in TRUTHS:
        return [TRUTHS[str(node.value)]]
    if node.kind != "constant":
        raise FormulaError(f"The formula needs a plain number or a quoted text in place of {node.text}.")
    return [node.value]


def _sequence(node: Node) -> list[Level]:
    given = [each for argument in node.arguments for each in constants(argument)] + list(node.option("by") or [1.0])
    numbers = [each for each in given if isinstance(each, float) and math.isfinite(each)]
    if len(numbers) == len(given) == 3:
        first, last, step = numbers
        steps = (last - first) / step + 1e-10 if step > 0 else math.inf
        if 0 <= steps < LONGEST_SEQUENCE:
            return [float(f"{round(first + n * step, 14):.14g}") for n in range(int(steps) + 1)]
    raise FormulaError(f"{node.text} must rise through at most {LONGEST_SEQUENCE} numbers, as seq(0, 100, 10) does.")


def needed_columns(node: Node) -> set[str]:
    """Those in which any blank leaves it with no value, and so is a reason to leave the row out."""
    if node.is_call("woe") or (node.is_call("is.na", "addNA", "cut") and node.arguments[0].kind == "column"):
        return set()
    if node.is_call("ifelse"):  # a branch needs its columns only in the rows that take it
        return needed_columns(node.arguments[0])
    needed = {str(node.value)} if node.kind == "column" else set()
    for argument in node.arguments:
        needed |= needed_columns(argument)
    # A blank x decides is.na(x) | ... and !is.na(x) & ... by itself.
    for argument in node.arguments if node.is_operator("|", "&") else ():
        negated = argument.is_operator("!")
        test = argument.arguments[0] if negated else argument
        if test.is_call("is.na") and negated == (node.value == "&"):
            needed -= set(test.columns())
    return needed
