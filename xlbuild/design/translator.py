"""The parts of a model formula as expressions on the raw columns."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from xlbuild.design.binning.woe import Binning
from xlbuild.design.factors import Factor, Levels
from xlbuild.design.functions import FUNCTIONS, NO_POWER
from xlbuild.design.merges import Merges, members_of
from xlbuild.design.naming import find_level
from xlbuild.design.rows import Rows, Rule
from xlbuild.design.syntax import EQUALITIES, ORDERINGS, Node, constant, constants, needed_columns
from xlbuild.errors import DataError, FormulaError, LimitError, quoted
from xlbuild.formula import Expr, Floats, Kind, Literal, any_of
from xlbuild.formula.functions import AND, EXACT, IF, IFERROR, ISNUMBER, NOT, OR, ROUND
from xlbuild.formula.nodes import OPERATORS, parts_of
from xlbuild.reading import Column
from xlbuild.recipe import Level

CANNOT_CALCULATE, MISSING = "Cannot be calculated", "A value is missing"
MOST_PARTS = 8_192  # of an expression: a cell's formula has no more characters

_SPELLING = {"==": "=", "!=": "<>"}
_HAZARDS = {"/": "a division by zero", "^": NO_POWER} | {name: each.hazard for name, each in FUNCTIONS.items()}


class Translator:
    """Turns nodes into expressions, and gathers the rules that those put on a row."""

    def __init__(
        self, rows: Rows, merges: Merges, weights: Floats | None = None, binning: Binning | None = None
    ) -> None:
        """`weights` are the rows' in the fit, for the functions that learn from them."""
        self.rows, self.merges, self.binning = rows, merges, binning
        self.weights = np.ones(len(rows)) if weights is None else weights
        self.rules: dict[Node, list[Rule]] = {}
        self.notes: dict[Node, str] = {}
        self.with_levels: set[str] = set()  # the columns that were read as levels

    def factor(self, node: Node) -> Factor:
        inner = node.inner
        if inner.kind == "call" and (make := FUNCTIONS[str(inner.value)].factor):
            return make(self, inner)
        return self.levels_of(self.column(inner, node)) if self._has_levels(inner) else self.numeric(inner)

    def numeric(self, node: Node) -> Factor:
        number = self.calculable(node)
        if node.is_condition:
            return Factor(node.label, number, {False: number.eq(0), True: number.eq(1)})
        return Factor(node.label, number, {0: number.eq(0), 1: number.eq(1)} if _is_dummy(node) else None)

    def levels_of(self, column: Column) -> Factor:
        levels = {level: self._among(column, raw) for level, raw in self._members(column).items()}
        is_ordered = (column.kind != Kind.TEXT or column.is_ordered) and column.name not in self.merges
        return Factor(column.name, levels=levels, column=column, is_ordered=is_ordered)

    def column(self, node: Node, within: Node) -> Column:
        if node.kind != "column":
            raise FormulaError(f"In {within.text}, {within.value}() takes a column's name in place of {node.text}.")
        return self.rows.columns[str(node.value)]

    def holds_text(self, node: Node) -> bool:
        name = str(node.value)
        return node.kind == "column" and (self.rows.columns[name].kind == Kind.TEXT or name in self.merges)

    def sample(self, number: Expr, call: Node) -> tuple[Floats, Floats]:
        """What a call learns from: its argument's values in the rows of the fit that have one, and their weights."""
        values = self.rows.floats(number)
        usable = (self.weights > 0) & np.isfinite(values) & self.rows.filled(needed_columns(call.arguments[0]))
        if not usable.any() or not np.ptp(values[usable]):
            message = f"In {call.text}, {call.arguments[0].text} is constant in the rows of the fit."
            raise DataError(message, column=call.only_column)
        return values[usable], self.weights[usable]

    def occupied(self, node: Node, levels: Levels, advice: str = "Mend it or leave it blank") -> dict[Level, Expr]:
        """Without the levels that no row is in. A row in none of the rest breaks a rule."""
        occupied = {level: test for level, test in levels.items() if self.rows.floats(test).any()}
        if not levels:
            raise FormulaError(f"No row has any of the levels in {node.text}.", column=node.only_column)
        complaint = f"that is in no band or level of {node.text}. {advice}."
        rule = Rule(any_of(list((occupied or levels).values())), "Outside the known bands", complaint)
        self.rows.require([rule])
        self.rules[node] = [rule]
        return occupied

    def branch_rules(self, node: Node, passed_by: Sequence[Expr] = ()) -> Iterator[tuple[str, Rule]]:
        """For each column with blanks in a branch of ifelse(): a row that takes the branch needs its value."""
        for position, argument in enumerate(node.arguments):
            escapes = list(passed_by)
            gappy = [name for name in argument.columns() if self.rows.columns[name].blank.any()]
            if gappy and node.is_call("ifelse") and position:
                test = self.condition(node.arguments[0])
                escapes.append(NOT(test) if position == 1 else test)
                for name in sorted(needed_columns(argument).intersection(gappy)):
                    # A test that cannot be calculated is another rule's to report.
                    holds = IFERROR(OR(self.rows.columns[name].ref.ne(""), *escapes), True)
                    yield name, Rule(holds, MISSING, f"{node.text} needs a value of {name}.")
            if gappy:
                yield from self.branch_rules(argument, escapes)

    def calculable(self, node: Node) -> Expr:
        """Its number, which every row must have."""
        number = self.number(node)
        if hazards := [each for each in node.walk() if each.arguments and _HAZARDS.get(str(each.value))]:
            rule = Rule(ISNUMBER(number), CANNOT_CALCULATE, f"{node.text} cannot be calculated.")
            fine = self.rows.keeping([rule])
            if not fine.all():
                # The innermost first, so that the complaint names the true cause.
                self.rows.taking(~fine).require([*map(self._hazard, reversed(hazards)), rule])
            self.rules[node] = [rule]
        return number

    def _hazard(self, node: Node) -> Rule:
        example = ", as in log(x + 1)" if node.is_call("log", "log2", "log10") else ""
        advice = f"Mend the value, leave it blank, or change the term{example}"
        complaint = f"{node.text} is {_HAZARDS[str(node.value)]}. {advice}."
        return Rule(ISNUMBER(self.number(node)), CANNOT_CALCULATE, complaint)

    def number(self, node: Node) -> Expr:
        if node.kind == "constant" and not isinstance(node.value, str) and math.isfinite(node.value):
            return Literal(float(node.value))  # to a spreadsheet TRUE is not equal to 1
        if node.kind == "column":
            column = self.rows.columns[str(node.value)]
            if self.holds_text(node):
                message = (
                    f"{quoted(column.name)} holds text, such as {quoted(column.levels[0])}, where the formula "
                    f"needs a number. Use it alone, or compare it: I({node.text} == {quoted(column.levels[0])})."
                )
                raise FormulaError(message, column=column.name)
            return column.ref if column.kind == Kind.NUMBER else IF(self._among(column, [True]), 1, 0)
        if node.kind == "call" and (make := FUNCTIONS[str(node.value)].number):
            number = make(self, node)
            # pmin() repeats its arguments, so each one within another doubles the formula.
            if any(islice(parts_of(number), MOST_PARTS, None)):
                raise LimitError(f"{quoted(node.text)} is too long for a cell's formula. Make a column of it.")
            return number
        if node.is_operator("+", "-", "*", "/", "^"):
            first, *second = [self.number(argument) for argument in node.arguments]
            return OPERATORS[str(node.value)](first, *second) if second else -first if node.value == "-" else first
        if node.is_condition:
            return IF(self.condition(node), 1, 0)
        raise FormulaError(f"The formula does not allow {node.text} where a number is needed.")

    def comparable(self, *nodes: Node) -> list[Expr]:
        """Calculated values are rounded to about twelve digits, so that 3.3 * 3 is 9.9 in every program."""
        if any(map(self._has_dates, nodes)):
            nodes = tuple(Node("call", "as.Date", (node,), node.text) if node.is_text else node for node in nodes)
        numbers = [self.number(node) for node in nodes]
        calculated = [number for number, node in zip(numbers, nodes, strict=True) if _is_calculated(node)]
        if not calculated:
            return numbers
        sizes = np.abs(self.rows.floats(calculated[0]))
        digits = 11 - math.floor(np.log10(np.median(sizes[sizes > 0]))) if (sizes > 0).any() else 11
        return [ROUND(number, min(max(digits, 0), 20)) if number in calculated else number for number in numbers]

    def condition(self, node: Node) -> Expr:
        if node.is_call("I"):
            return self.condition(node.arguments[0])
        if node.is_call("is.na"):
            return self.column(node.arguments[0], node).ref.eq("")
        if node.is_operator("!", "&", "|"):
            return {"!": NOT, "&": AND, "|": OR}[str(node.value)](*map(self.condition, node.arguments))
        if not node.is_condition:
            return self.number(node).ne(0)
        left, right = node.arguments
        if node.is_operator(*EQUALITIES) and (matches := self._matching(node)):
            return NOT(matches) if node.value == "!=" else matches
        if node.is_operator("%in%"):
            return any_of([OPERATORS["="](*self.comparable(left, choice)) for choice in _choices(right)])
        if left.is_operator(*ORDERINGS) and node.is_operator(*ORDERINGS):
            raise FormulaError(f"Write {node.text} as two comparisons joined by &, as in I(x > 3 & x < 5).")
        compare = OPERATORS[_SPELLING.get(str(node.value), str(node.value))]
        if node.is_operator("==", "!=") and self._has_levels(left) and self._has_levels(right):
            one, other = self.column(left, node), self.column(right, node)
            if not (one.is_exact or other.is_exact):
                return compare(one.ref, other.ref)
            return compare(EXACT(one.ref, other.ref), True)
        return compare(*self.comparable(left, right))

    def _matching(self, equality: Node) -> Expr | None:
        """The test that a column holds one of some levels, if that is what it asks."""
        left, right = equality.arguments
        if right.kind == "column" and not equality.is_operator("%in%") and not left.columns():
            left, right = right, left
        if left.kind != "column" or right.columns():
            return None
        column = self.column(left, equality)
        names_a_level = not column.is_date and any(each.is_text for each in right.walk())
        if not (self._has_levels(left) or names_a_level):
            return None
        members, absent = self._members(column), f"{quoted(column.name)} has no value"
        wanted = [find_level(each, members, column, absent) for each in constants(right)]
        return self._among(column, [raw for level in wanted for raw in members[level]])

    def _has_levels(self, node: Node) -> bool:
        name = str(node.value)
        return node.kind == "column" and (self.rows.columns[name].kind != Kind.NUMBER or name in self.merges)

    def _has_dates(self, node: Node) -> bool:
        return any(self.rows.columns[name].is_date for name in node.columns())

    def _members(self, column: Column) -> dict[Level, list[Level]]:
        self.with_levels.add(column.name)
        return members_of(column, self.merges)

    def _among(self, column: Column, raw: Sequence[Level]) -> Expr:
        matches = any_of([column.same(column.ref, level) for level in raw])
        # To a spreadsheet an empty cell equals 0 and FALSE.
        return AND(column.ref.ne(""), matches) if not all(raw) and column.blank.any() else matches


def _choices(node: Node) -> list[Node]:
    """What stands after %in%."""
    if node.is_call("seq") or node.is_operator(":"):
        return [constant(each) for each in constants(node)]
    return [each for argument in node.arguments for each in _choices(argument)] if node.is_call("c") else [node]


def _is_calculated(node: Node) -> bool:
    def calculates(each: Node) -> bool:
        return len(each.arguments) == 2 or (each.kind == "call" and not each.is_call("I", "is.na", "as.Date"))

    return any(map(calculates, node.walk())) and not node.is_condition


def _is_dummy(node: Node) -> bool:
    """Whether it is a condition written as a number: ifelse(x > 3, 1, 0)."""
    if node.is_call("ifelse"):
        return set(node.arguments[1:]) == {constant(0), constant(1)}
    return node.is_call("as.numeric") and node.arguments[0].is_condition
