"""R's syntax for model formulas, parsed into a tree. Nothing is ever executed."""

import math
import re
from collections.abc import Sequence

from xlbuild.design.functions import ANY_NUMBER, FUNCTIONS, function_named
from xlbuild.design.syntax import ORDERINGS, Node, column, constants
from xlbuild.errors import FormulaError, InputError, counted, listed, quoted
from xlbuild.recipe import Level

LONGEST, DEEPEST, LONGEST_CHAIN = 20_000, 50, 250

_TOKEN = re.compile(
    r"""(?P<number>(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)
      | (?P<name>([^\W\d]|\.)[\w.]*|`[^`]+`)
      | (?P<text>"(\\.|[^"\\])*"|'(\\.|[^'\\])*'|“[^”]*”|‘[^’]*’)
      | (?P<symbol>%in%|[<>=!]=|\*\*|\|\||&&|\S)""",
    re.VERBOSE,
)
_CONSTANTS = {"TRUE": True, "FALSE": False} | dict.fromkeys(["Inf", "np.inf", "math.inf"], math.inf)
_OTHER_SPELLINGS = {"**": "^", "||": "|", "or": "|", "&&": "&", "and": "&", "in": "%in%"}
_COMPARISONS = ("==", "!=", *ORDERINGS)
_LOOSEST_FIRST = [("~",), ("|",), ("&",), _COMPARISONS, ("+", "-"), ("*", "/"), ("%in%",), (":",), ("^",)]
_BINDING = {symbol: level for level, symbols in enumerate(_LOOSEST_FIRST, start=1) for symbol in symbols}
_BINDING |= {spelling: _BINDING[symbol] for spelling, symbol in _OTHER_SPELLINGS.items()}
_PREFIX_BINDING = {"!": _BINDING["=="], "-": _BINDING["^"], "+": _BINDING["^"]}

Argument = tuple[str, Node]  # with its name, if it was given one

_PANDAS_NAMES = {"bins": "breaks", "include_lowest": "include.lowest"}


def parse(formula: str) -> tuple[Node, Node]:
    """The two sides of "outcome ~ terms"."""
    if len(formula) > LONGEST:
        raise FormulaError(f"The formula is too long: {len(formula):,} characters, and the limit is {LONGEST:,}.")
    if "~" not in formula:
        raise FormulaError(f'The formula {quoted(formula)} has no "~". Write it as "outcome ~ age + income".')
    parser = _Parser(formula)
    tree = parser.expression(0, 0)
    parser.expect("")
    if not tree.is_operator("~") or sum(node.is_operator("~") for node in tree.walk()) > 1:
        raise FormulaError('A formula has one "~", between the outcome and the terms: "outcome ~ age + income".')
    outcome, terms = tree.arguments
    return outcome, terms


def parse_alone(text: str, option: str) -> Node:
    """An expression that is not part of a model formula, such as a condition."""
    try:
        return parse(f"y ~ {text}")[1]
    except InputError as error:
        complaint = str(error).replace("y ~ ", "").replace("formula", "condition")
        raise FormulaError(f"--{option}: {complaint}", option=option) from error


class _Parser:
    """Precedence climbing."""

    def __init__(self, formula: str) -> None:
        self.formula = formula
        self.tokens = list(_TOKEN.finditer(formula))
        self.position = 0

    @property
    def next(self) -> str:
        return self.tokens[self.position][0] if self.position < len(self.tokens) else ""

    def accept(self, symbol: str) -> bool:
        found = self.next == symbol
        self.position += found
        return found

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self.unexpected(f'"{symbol}"' if symbol and not self.next else "")

    def unexpected(self, missing: str) -> FormulaError:
        if not self.next:
            return FormulaError(f"The formula ends too soon: {missing} is missing after {quoted(self.formula[-40:])}.")
        token = self.tokens[self.position]
        before = self.formula[: token.start()].rstrip()[-40:]
        if token.lastgroup != "symbol":
            advice = "Join terms with +, and put backticks round a name with spaces: `loan amount`."
        elif token[0] == "=":
            advice = 'Compare with "==".'
        elif token[0] in "\"'`":
            advice = "Its closing partner is missing."
        else:
            advice = "If it is part of a column's name, put backticks round the name."
        where = f"after {quoted(before)}" if before else "at the start"
        return FormulaError(f"The formula does not allow {quoted(token[0])} {where}. {advice}")

    def since(self, first: int) -> str:
        return self.formula[self.tokens[first].start() : self.tokens[self.position - 1].end()]

    def expression(self, binding: int, depth: int) -> Node:
        if depth > DEEPEST:
            raise FormulaError(f"The formula is nested too deeply: the limit is {DEEPEST} levels.")
        first = self.position
        left = self.operand(depth)
        while _BINDING.get(self.next, -1) >= binding:
            symbol = _OTHER_SPELLINGS.get(self.next, self.next)
            self.position += 1
            right = self.expression(_BINDING[symbol] + (symbol != "^"), depth + 1)
            left = Node("operator", symbol, (left, right), self.since(first))
            if left.height > LONGEST_CHAIN:
                raise FormulaError(f"The formula is too long: the limit is {LONGEST_CHAIN} operations in a row.")
        return left

    def operand(self, depth: int) -> Node:
        first, word = self.position, self.next
        if self.accept("("):
            inner = self.expression(0, depth + 1)
            self.expect(")")
            return inner
        if self.accept("["):  # a list, as Python has it
            return _call("c", self.arguments("]", depth), self.since(first))
        if word in _PREFIX_BINDING:
            self.position += 1
            inner = self.expression(_PREFIX_BINDING[word], depth + 1)
            return Node("operator", word, (inner,), self.since(first))
        kind = self.tokens[first].lastgroup if word else "symbol"
        if kind == "symbol":
            raise self.unexpected("a term")
        self.position += 1
        if kind == "number":
            return Node("constant", float(word), text=word)
        if kind == "text":
            return Node("constant", re.sub(r"""\\(["'\\])""", r"\1", word[1:-1]), text=word)
        if self.accept("("):
            return _call(function_named(word), self.arguments(")", depth), self.since(first))
        if word in _CONSTANTS:
            return Node("constant", _CONSTANTS[word], text=word)
        return Node("dot", word, text=word) if word == "." else column(word.strip("`"))

    def arguments(self, closing: str, depth: int) -> list[Argument]:
        if self.accept(closing):
            return []
        arguments = [self.argument(depth)]
        while self.accept(","):
            arguments.append(self.argument(depth))
        self.expect(closing)
        return arguments

    def argument(self, depth: int) -> Argument:
        name, ahead = "", self.tokens[self.position : self.position + 2]
        if len(ahead) == 2 and ahead[0].lastgroup == "name" and ahead[1][0] == "=":
            name = ahead[0][0]
            self.position += 2
        return name, self.expression(0, depth + 1)


def _call(name: str, given: Sequence[Argument], text: str) -> Node:
    """With its arguments matched to its function's as R does: by name or the start of one, and then by place."""
    function = FUNCTIONS[name]
    if function.arguments == ANY_NUMBER:
        if not given or any(key for key, _ in given):
            raise FormulaError(f"In {text}, {name}() takes one or more arguments, without names.")
        return Node("call", name, tuple(node for _, node in given), text)
    bound = _bound(name, function.arguments + function.options, given, text)
    if missing := [each for each in function.arguments if each not in bound]:
        raise FormulaError(f"{text} lacks {listed(missing)}. Write {name}({', '.join(function.arguments)}).")
    if name == "Q":
        if not bound["x"].is_text:
            raise FormulaError(f'In {text}, Q() takes a name in quotes, as in Q("loan amount").')
        return column(str(bound["x"].value))
    options = tuple((each, _values(each, bound[each], text)) for each in function.options if each in bound)
    return Node("call", name, tuple(bound[each] for each in function.arguments), text, options)


def _bound(name: str, parameters: Sequence[str], given: Sequence[Argument], text: str) -> dict[str, Node]:
    bound: dict[str, Node] = {}
    for key, node in (argument for argument in given if argument[0]):
        meant = [each for each in parameters if each.startswith(_PANDAS_NAMES.get(key, key))]
        if len(meant) != 1:
            hint = ' To compare, write "==".' if name in ("I", "ifelse") else ""
            raise FormulaError(f'In {text}, {name}() has no argument "{key}". It takes {listed(parameters)}.{hint}')
        if meant[0] in bound:
            raise FormulaError(f"In {text}, {meant[0]} is given twice.")
        bound[meant[0]] = node
    if len(given) > len(parameters):
        raise FormulaError(f"In {text}, {name}() takes {counted(len(parameters), 'argument')}, not {len(given)}.")
    free = [each for each in parameters if each not in bound]
    return bound | dict(zip(free, (node for key, node in given if not key), strict=False))


def _values(option: str, node: Node, text: str) -> tuple[Level, ...]:
    if option != "contrast":
        return tuple(constants(node))
    if node.value not in ("Treatment", "treatment", "contr.treatment"):
        raise FormulaError(f'In {text}, the only coding is Treatment, as in C(region, Treatment("North")).')
    return node.option("reference")
