"""The tree of a model formula."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from xlbuild.errors import FormulaError
from xlbuild.reading import spelled
from xlbuild.recipe import Level

EQUALITIES, ORDERINGS = ("==", "!=", "%in%"), ("<", "<=", ">", ">=")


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
