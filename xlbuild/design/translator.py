"""The factors of a model formula as expressions on the raw columns, through a whitelist."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from xlbuild.design.rows import Rows, Rule
from xlbuild.design.syntax import COMPARISONS, Node
from xlbuild.errors import InputError, quoted
from xlbuild.formula import Expr, Kind, Literal
from xlbuild.formula.functions import ABS, AND, EXP, IF, ISNUMBER, LN, NOT, OR, ROUND, SQRT, all_of, any_of
from xlbuild.formula.nodes import OPERATORS
from xlbuild.formula.values import as_text
from xlbuild.reading.spelling import find, folded
from xlbuild.reading.table import Column
from xlbuild.recipe import Level

BLANK_LEVEL = "(blank)"
CANNOT_CALCULATE = "Cannot be calculated"

Merges = Mapping[str, Mapping[str, set[str]]]  # a column's new levels, and their members' folded spellings

_FUNCTIONS = {"log": LN, "exp": EXP, "sqrt": SQRT, "abs": ABS}
_SPELLING = {"==": "=", "!=": "<>"}
_HAZARDS = {
    "log": "the log of zero or of a negative number",
    "/": "a division by zero",
    "sqrt": "the square root of a negative number",
    "^": "a power that is not defined",
    "exp": "a number too large",
}


@dataclass(frozen=True)
class Factor:
    """A number in each row, or one of several levels, each with the test for being in it. A condition is both."""

    label: str
    number: Expr | None = None
    levels: Mapping[Level, Expr] | None = None


class Translator:
    """Turns nodes into expressions, and gathers the rules that those put on a row."""

    def __init__(self, rows: Rows, merges: Merges) -> None:
        self.rows, self.merges = rows, merges
        self.rules: dict[Node, list[Rule]] = {}
        self.with_levels: set[str] = set()  # the columns that were read as levels

    def factor(self, node: Node) -> Factor:
        inner = node.arguments[0] if node.is_call("I", "C", "factor", "addNA", "cut") else node
        label = str(inner.value) if inner.kind == "column" else inner.text.replace("`", "")
        if node.is_call("cut"):
            return Factor(label, levels=self._occupied(node, self._bands(*node.arguments)))
        if node.is_call("addNA"):
            column = self._column(inner, node)
            return Factor(label, levels=self._occupied(node, self._levels(column) | {BLANK_LEVEL: column.ref.eq("")}))
        if self._has_levels(inner) or (node.is_call("C", "factor") and inner.kind == "column"):
            return Factor(label, levels=self._levels(self._column(inner, node)))
        if node.is_call("C", "factor"):
            return self.factor(inner) if inner.is_call("cut") else Factor(label, levels=self._computed_levels(node))
        number = self._calculable(inner)
        return Factor(label, number, {False: number.eq(0), True: number.eq(1)} if is_condition(inner) else None)

    def _has_levels(self, node: Node) -> bool:
        name = str(node.value)
        return node.kind == "column" and (self.rows.columns[name].kind != Kind.NUMBER or name in self.merges)

    def _comparable(self, *nodes: Node) -> list[Expr]:
        """Calculated values are rounded to about twelve digits, so that 3.3 * 3 is 9.9 in every program."""
        numbers = [self._number(node) for node in nodes]
        if not (calculated := [n for n, node in zip(numbers, nodes, strict=True) if _is_calculated(node)]):
            return numbers
        sizes = np.abs(self.rows.floats(calculated[0]))
        digits = 11 - math.floor(np.log10(np.median(sizes[sizes > 0]))) if (sizes > 0).any() else 11
        return [ROUND(number, min(max(digits, 0), 20)) if number in calculated else number for number in numbers]

    def _column(self, node: Node, within: Node) -> Column:
        if node.kind != "column":
            raise InputError(f"In {within.text}, {within.value}() takes a column's name and nothing else.")
        return self.rows.columns[str(node.value)]

    def _members(self, column: Column) -> dict[Level, list[Level]]:
        """Each level, with the raw values that are merged into it."""
        self.with_levels.add(column.name)
        members: dict[Level, list[Level]] = {level: [level] for level in column.levels}
        for name, wanted in self.merges.get(column.name, {}).items():
            raw = [level for level in column.levels if folded(level) in wanted or folded(level) == folded(name)]
            for level in raw:
                if members.pop(level, None) != [level]:
                    raise InputError(f"merge: {quoted(level)} of {quoted(column.name)} is merged twice.")
            members |= {name: raw} if raw else {}
        if column.name in self.merges and column.kind == Kind.TEXT:
            return dict(sorted(members.items(), key=lambda level: folded(level[0])))
        return members

    def _levels(self, column: Column) -> dict[Level, Expr]:
        return {level: self._among(column, raw) for level, raw in self._members(column).items()}

    def _among(self, column: Column, raw: Sequence[Level]) -> Expr:
        matches = any_of([column.same(column.ref, level) for level in raw])
        # To a spreadsheet an empty cell equals 0 and FALSE.
        return AND(column.ref.ne(""), matches) if not all(raw) and column.blank.any() else matches

    def _computed_levels(self, call: Node) -> dict[Level, Expr]:
        (node,) = call.arguments
        self._calculable(node)
        (number,) = self._comparable(node)
        levels: dict[Level, Expr] = {each: number.eq(each) for each in np.unique(self.rows.floats(number)).tolist()}
        if len(levels) > 200:
            raise InputError(f"C({node.text}) has {len(levels):,} levels, too many to estimate. Band it with cut().")
        return self._occupied(call, levels)

    def _bands(self, variable: Node, breaks: Node) -> dict[Level, Expr]:
        edges = [edge for edge in self._constants(breaks) if isinstance(edge, float)]
        if not 2 < len(edges) == len(breaks.arguments) <= 200 or any(a >= b for a, b in pairwise(edges)):
            raise InputError(
                f"cut() needs three or more breaks that rise, as in cut(age, c(0, 30, 50, Inf)), not {breaks.text}."
            )
        self._calculable(variable)
        (value,) = self._comparable(variable)
        has_blanks = variable.kind == "column" and self.rows.columns[str(variable.value)].blank.any()
        bands: dict[Level, Expr] = {}
        for low, high in pairwise(edges):
            tests = [value > low] * math.isfinite(low) + [value <= high] * math.isfinite(high)
            label = f"({as_text(low)}, {as_text(high)}]".replace("INF", "Inf")
            bands[label] = all_of([ISNUMBER(value), *tests] if has_blanks else tests)
        return bands | {BLANK_LEVEL: value.eq("")} if has_blanks else bands

    def _occupied(self, node: Node, levels: dict[Level, Expr]) -> dict[Level, Expr]:
        """Without the levels that no row is in. A row in none of the rest breaks a rule."""
        occupied = {level: test for level, test in levels.items() if self.rows.floats(test).any()}
        complaint = f"that is in no band or level of {node.text}. Widen the breaks; each band excludes its lower end."
        rule = Rule(any_of(list((occupied or levels).values())), "Outside the known bands", complaint)
        self.rows.require([rule])
        self.rules[node] = [rule]
        return occupied

    def _calculable(self, node: Node) -> Expr:
        number = self._number(node)
        if hazards := [each for each in node.walk() if each.arguments and each.value in _HAZARDS]:
            # The innermost first, so that the complaint names the true cause.
            self.rows.require(self._hazard(each) for each in reversed(hazards))
            self.rules[node] = [Rule(ISNUMBER(number), CANNOT_CALCULATE, f"{node.text} cannot be calculated.")]
        return number

    def _hazard(self, node: Node) -> Rule:
        advice = "Mend the value, leave it blank, or change the term" + ", as in log(x + 1)" * (node.value == "log")
        complaint = f"{node.text} is {_HAZARDS[str(node.value)]}. {advice}."
        return Rule(ISNUMBER(self._number(node)), CANNOT_CALCULATE, complaint)

    def _number(self, node: Node) -> Expr:
        if node.kind == "constant" and not isinstance(node.value, str) and math.isfinite(node.value):
            return Literal(node.value)
        if node.kind == "column":
            column = self.rows.columns[str(node.value)]
            if column.kind == Kind.TEXT or column.name in self.merges:
                raise InputError(
                    f"{quoted(column.name)} holds text, such as {quoted(column.levels[0])}, where the formula "
                    f"needs a number. Use it alone, or compare it: I({node.text} == {quoted(column.levels[0])})."
                )
            return column.ref if column.kind == Kind.NUMBER else IF(self._among(column, [True]), 1, 0)
        if node.is_call("I"):
            return self._number(node.arguments[0])
        if node.is_call(*_FUNCTIONS):
            return _FUNCTIONS[str(node.value)](self._number(node.arguments[0]))
        if node.is_operator("+", "-", "*", "/", "^"):
            first, *second = [self._number(argument) for argument in node.arguments]
            return OPERATORS[str(node.value)](first, *second) if second else -first if node.value == "-" else first
        if is_condition(node):
            return IF(self._condition(node), 1, 0)
        raise InputError(f"The formula does not allow {node.text} where a number is needed.")

    def _condition(self, node: Node) -> Expr:
        if node.is_call("I"):
            return self._condition(node.arguments[0])
        if node.is_call("is.na"):
            return self._column(node.arguments[0], node).ref.eq("")
        if node.is_operator("!", "&", "|"):
            return {"!": NOT, "&": AND, "|": OR}[str(node.value)](*map(self._condition, node.arguments))
        if not is_condition(node):
            return self._number(node).ne(0)
        left, right = node.arguments
        if self._has_levels(right) and not left.columns() and node.is_operator("==", "!="):
            left, right = right, left
        if self._has_levels(left) and not right.columns() and node.is_operator("==", "!=", "%in%"):
            column = self._column(left, node)
            members = self._members(column)
            wanted = [find(each, members, f"{quoted(column.name)} has no value") for each in self._constants(right)]
            matches = self._among(column, [raw for level in wanted for raw in members[level]])
            return NOT(matches) if node.value == "!=" else matches
        if node.is_operator("%in%"):
            choices = right.arguments if right.is_call("c") else [right]
            return any_of([OPERATORS["="](*self._comparable(left, choice)) for choice in choices])
        compare = OPERATORS[_SPELLING.get(str(node.value), str(node.value))]
        if node.is_operator("==", "!=") and self._has_levels(left) and self._has_levels(right):
            return compare(self._column(left, node).ref, self._column(right, node).ref)
        if left.is_operator("<", "<=", ">", ">=") and node.is_operator("<", "<=", ">", ">="):
            raise InputError(f"Write {node.text} as two comparisons joined by &, as in I(x > 3 & x < 5).")
        return compare(*self._comparable(left, right))

    def _constants(self, node: Node) -> list[Level]:
        if node.is_call("c"):
            return [constant for argument in node.arguments for constant in self._constants(argument)]
        if node.is_operator("-") and len(node.arguments) == 1 and isinstance(node.arguments[0].value, float):
            return [-node.arguments[0].value]
        if node.kind != "constant":
            raise InputError(f"The formula needs a plain number or a quoted text in place of {node.text}.")
        return [node.value]


def is_condition(node: Node) -> bool:
    return node.is_call("is.na") or node.is_operator(*COMPARISONS, "%in%", "!", "&", "|")


def _is_calculated(node: Node) -> bool:
    return any(len(each.arguments) == 2 or each.is_call(*_FUNCTIONS) for each in node.walk()) and not is_condition(node)


def needed_columns(node: Node) -> set[str]:
    """Those in which a blank leaves the node with no value, and so is a reason to leave the row out."""
    if node.is_call("is.na", "addNA", "cut") and node.arguments[0].kind == "column":
        return set()
    needed = {str(node.value)} if node.kind == "column" else set()
    for argument in node.arguments:
        needed |= needed_columns(argument)
    # A blank x decides is.na(x) | ... and !is.na(x) & ... by itself.
    for argument in node.arguments if node.is_operator("|", "&") else ():
        negated = argument.is_operator("!")
        if (test := argument.arguments[0] if negated else argument).is_call("is.na") and negated == (node.value == "&"):
            needed -= set(test.columns())
    return needed
