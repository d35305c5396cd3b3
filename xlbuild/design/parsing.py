"""R's syntax for model formulas, parsed into a tree. Nothing is ever executed."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from xlbuild.errors import InputError, quoted
from xlbuild.reading.spelling import spelled

LONGEST, DEEPEST, LONGEST_CHAIN = 20_000, 50, 250

_TOKEN = re.compile(
    r"""(?P<number>(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)
      | (?P<name>([^\W\d]|\.)[\w.]*|`[^`]+`)
      | (?P<text>"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|“[^”]*”|‘[^’]*’)
      | (?P<symbol>%in%|[<>=!]=|\*\*|\S)""",
    re.VERBOSE,
)
_CONSTANTS = {"TRUE": True, "FALSE": False, "Inf": float("inf")}
COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")
_LOOSEST_FIRST = [("~",), ("|",), ("&",), COMPARISONS, ("+", "-"), ("*", "/"), ("%in%",), (":",), ("^",)]
_BINDING = {symbol: level for level, symbols in enumerate(_LOOSEST_FIRST, start=1) for symbol in symbols}
_PREFIX_BINDING = {"!": _BINDING["=="], "-": _BINDING["^"], "+": _BINDING["^"]}


@dataclass(frozen=True)
class Node:
    kind: Literal["constant", "column", "dot", "call", "operator"]
    value: str | float | bool
    arguments: tuple[Node, ...] = ()
    text: str = field(default="", compare=False)  # as it was typed

    @cached_property
    def height(self) -> int:
        return 1 + max((argument.height for argument in self.arguments), default=0)

    def is_call(self, *functions: str) -> bool:
        return self.kind == "call" and self.value in functions

    def is_operator(self, *symbols: str) -> bool:
        return self.kind == "operator" and self.value in symbols

    def walk(self, passing: Callable[[Node], bool] = lambda node: False) -> Iterator[Node]:
        """This node and all beneath it, less the branches that `passing` picks."""
        waiting = [self]
        while waiting:
            if not passing(node := waiting.pop()):
                yield node
                waiting.extend(reversed(node.arguments))

    def columns(self, passing: Callable[[Node], bool] = lambda node: False) -> list[str]:
        return list(dict.fromkeys(str(node.value) for node in self.walk(passing) if node.kind == "column"))

    def renamed(self, rename: Callable[[str], str]) -> Node:
        if self.kind == "column":
            return column(rename(str(self.value)))
        return replace(self, arguments=tuple([argument.renamed(rename) for argument in self.arguments]))


def column(name: str) -> Node:
    return Node("column", name, text=spelled(name))


def parse(formula: str) -> tuple[Node, Node]:
    """The two sides of "outcome ~ terms"."""
    if len(formula) > LONGEST:
        raise InputError(f"The formula is too long: {len(formula):,} characters, and the limit is {LONGEST:,}.")
    if "~" not in formula:
        raise InputError(f'The formula {quoted(formula)} has no "~". Write it as "outcome ~ age + income".')
    parser = _Parser(formula)
    tree = parser.expression(0, 0)
    parser.expect("")
    if not tree.is_operator("~") or sum(node.is_operator("~") for node in tree.walk()) > 1:
        raise InputError('A formula has one "~", between the outcome and the terms: "outcome ~ age + income".')
    outcome, terms = tree.arguments
    return outcome, terms


def parse_alone(text: str, option: str) -> Node:
    """An expression that is not part of a model formula, such as a condition."""
    try:
        return parse(f"y ~ {text}")[1]
    except InputError as error:
        raise InputError(f"{option}: {str(error).replace('y ~ ', '').replace('formula', 'condition')}") from error


class _Parser:
    """Precedence climbing."""

    def __init__(self, formula: str) -> None:
        self.formula = formula
        self.tokens = list(_TOKEN.finditer(formula))
        self.position = 0

    @property
    def next(self) -> str:
        return self.tokens[self.position][0].replace("**", "^") if self.position < len(self.tokens) else ""

    def accept(self, symbol: str) -> bool:
        found = self.next == symbol
        self.position += found
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.unexpected(f'"{symbol}"' if symbol and not self.next else "")

    def unexpected(self, missing: str) -> InputError:
        if not self.next:
            return InputError(f"The formula ends too soon: {missing} is missing after {quoted(self.formula[-40:])}.")
        token = self.tokens[self.position]
        before = self.formula[: token.start()].rstrip()[-40:]
        if token.lastgroup != "symbol":
            advice = "Join terms with +, and put backticks round a name with spaces: `loan amount`."
        elif token[0] == "=":
            advice = 'Compare with "==". Functions take no named arguments.'
        elif token[0] in "\"'`":
            advice = "Its closing partner is missing."
        else:
            advice = "If it is part of a column's name, put backticks round the name."
        where = f"after {quoted(before)}" if before else "at the start"
        return InputError(f"The formula does not allow {quoted(token[0])} {where}. {advice}")

    def since(self, first: int) -> str:
        return self.formula[self.tokens[first].start() : self.tokens[self.position - 1].end()]

    def expression(self, binding: int, depth: int) -> Node:
        if depth > DEEPEST:
            raise InputError(f"The formula is nested too deeply: the limit is {DEEPEST} levels.")
        first = self.position
        left = self.operand(depth)
        while _BINDING.get(symbol := self.next, -1) >= binding:
            self.position += 1
            right = self.expression(_BINDING[symbol] + (symbol != "^"), depth + 1)
            left = Node("operator", symbol, (left, right), self.since(first))
            if left.height > LONGEST_CHAIN:
                raise InputError(f"The formula is too long: the limit is {LONGEST_CHAIN} operations in a row.")
        return left

    def operand(self, depth: int) -> Node:
        first, word = self.position, self.next
        if self.accept("("):
            inner = self.expression(0, depth + 1)
            self.expect(")")
            return inner
        if word in _PREFIX_BINDING:
            self.position += 1
            inner = self.expression(_PREFIX_BINDING[word], depth + 1)
            return Node("operator", word, (inner,), self.since(first))
        if not word or (kind := self.tokens[first].lastgroup) == "symbol":
            raise self.unexpected("a term")
        word = self.tokens[first][0]
        self.position += 1
        if kind == "number":
            return Node("constant", float(word), text=word)
        if kind == "text":
            return Node("constant", re.sub(r"""\\(["'\\])""", r"\1", word[1:-1]), text=word)
        if self.accept("("):
            return Node("call", word, self.arguments(word, depth), self.since(first))
        if word in _CONSTANTS:
            return Node("constant", _CONSTANTS[word], text=word)
        return Node("dot", word, text=word) if word == "." else column(word.strip("`"))

    def arguments(self, function: str, depth: int) -> tuple[Node, ...]:
        if function not in FUNCTIONS:
            allowed = ", ".join(f"{name}()" for name in FUNCTIONS)
            advice = (
                "Give the events as the outcome, with --trials." if function == "cbind" else f"It may use {allowed}."
            )
            raise InputError(f"The formula does not allow the function {function}(). {advice}")
        arguments = [self.expression(0, depth + 1)]
        while self.accept(","):
            arguments.append(self.expression(0, depth + 1))
        self.expect(")")
        if FUNCTIONS[function] not in (None, len(arguments)):
            raise InputError(f"{function}() takes {FUNCTIONS[function]} argument(s), not {len(arguments)}.")
        return tuple(arguments)


# The whitelist, with each function's number of arguments.
FUNCTIONS = dict.fromkeys(["log", "exp", "sqrt", "abs", "I", "C", "factor", "is.na", "addNA"], 1) | {
    "cut": 2,
    "c": None,
}
