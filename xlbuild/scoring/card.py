"""A scorecard as its workbook's table of rules has it, and the points that it gives."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import expit

from xlbuild.errors import FileError, quoted
from xlbuild.formula import Kind, Scalar, Values, as_text
from xlbuild.reading import Column, folded, tidy
from xlbuild.scoring.cases import Cases, answers_of, column_like
from xlbuild.scoring.saved import SavedWorkbook
from xlbuild.sheets.card.points import BASE_LOG_ODDS, BASE_POINTS, BLANK, LEVEL, RANGE, RULES, SPECIAL

REASONS = 3
UNMATCHED = -1


class Rule(NamedTuple):
    column: str
    variable: str
    kind: str
    value: Scalar  # a range's lower bound, which is in it
    upper: Scalar
    bin: str
    points: float
    log_odds: float
    observations: float  # in the development fit
    events: float

    @property
    def bounds(self) -> tuple[float, float]:
        lower, upper = (each if isinstance(each, int | float) else None for each in (self.value, self.upper))
        return -np.inf if lower is None else lower, np.inf if upper is None else upper


@dataclass(frozen=True, eq=False)
class Variable:
    column: Column
    label: str
    rules: list[Rule]
    is_exact: bool  # whether the case of a level's letters matters

    def key(self, level: Scalar) -> Scalar:
        """The same for values that are one level."""
        if self.column.kind != Kind.TEXT and not isinstance(level, str):
            return level
        return tidy(as_text(level)) if self.is_exact else folded(as_text(level))

    def matches(self, values: Values) -> NDArray[np.intp]:
        """Each row's rule. A code goes before the ranges, and of like rules the first counts."""
        found = np.full(values.shape, UNMATCHED)
        is_number, is_text = np.isin(values.kinds, (Kind.NUMBER, Kind.LOGICAL)), values.kinds == Kind.TEXT
        keys = [self.key(text) for text in values.texts]
        for position, rule in sorted(enumerate(self.rules), key=lambda each: each[1].kind == RANGE):
            if rule.kind == BLANK:
                holds = values.kinds == Kind.EMPTY
            elif rule.kind == RANGE:
                holds = is_number & (rule.bounds[0] <= values.numbers) & (values.numbers < rule.bounds[1])
            elif isinstance(key := self.key(rule.value), str):
                holds = is_text & np.isin(values.numbers, [at for at, each in enumerate(keys) if each == key])
            else:
                holds = is_number & (values.numbers == key)
            found[holds & (found == UNMATCHED)] = position
        return found

    def note(self, cell: Scalar) -> str:
        if cell is None:
            return f"{self.column.name} is blank, as it never was in development: neutral points"
        has_ranges = any(rule.kind == RANGE for rule in self.rules)
        fault = "not a number" if has_ranges and isinstance(cell, str) else "an unseen level"
        return f"{self.column.name} is {quoted(cell)}, {fault}: neutral points"


@dataclass(frozen=True, eq=False)
class Card:
    variables: list[Variable]
    base_points: float
    base_log_odds: float

    @staticmethod
    def of(book: SavedWorkbook) -> Card:
        cells, width = book.values(book.place(RULES)), len(Rule._fields)
        rows = [cells[first : first + width] for first in range(0, len(cells), width)]
        rows = [row for row in rows if row[2:3] not in ([None], [""])]
        base = [book.value(BASE_POINTS), book.value(BASE_LOG_ODDS)]
        figures = [*base, *(cell for row in rows for cell in row[6:])]
        is_whole = book.place(RULES).columns == width and {r[2] for r in rows} <= {RANGE, SPECIAL, LEVEL, BLANK}
        if not is_whole or not all(isinstance(each, int | float) for each in figures):
            raise FileError(f"In {book.name}, the table of rules at {book.place(RULES)} is broken. Undo that.")
        by_variable: dict[tuple[str, str], list[Rule]] = {}
        for row in rows:
            rule = Rule._make([*map(as_text, row[:3]), *row[3:5], as_text(row[5]), *row[6:]])
            by_variable.setdefault((rule.column, rule.variable), []).append(rule)
        return Card([_variable(rules, book) for rules in by_variable.values()], *cast(list[float], base))

    @property
    def columns(self) -> list[Column]:
        return [variable.column for variable in self.variables]

    def applied(self, cases: Cases) -> Points:
        values = [cases.read(variable.column, variable.is_exact) for variable in self.variables]
        return Points(self, values, [v.matches(each) for v, each in zip(self.variables, values, strict=True)])


def _variable(rules: list[Rule], book: SavedWorkbook) -> Variable:
    name, has_ranges = rules[0].column, any(rule.kind == RANGE for rule in rules)
    levels = [] if has_ranges else [rule.value for rule in rules if rule.kind != BLANK]
    column = column_like(name, levels, book.recipe)
    return Variable(column, rules[0].variable, rules, column.is_exact or name in answers_of(book.recipe, name).exact)


@dataclass(frozen=True, eq=False)
class Points:
    """A card on some cases: for each variable its values, and the rules that they match."""

    card: Card
    values: list[Values]
    matches: list[NDArray[np.intp]]

    def _of_rules(self, field: str) -> NDArray[np.float64]:
        """A row a case, and a column a variable. UNMATCHED takes the 0 at the end."""
        tables = [np.array([*(getattr(rule, field) for rule in each.rules), 0.0]) for each in self.card.variables]
        return np.column_stack([table[rows] for table, rows in zip(tables, self.matches, strict=True)])

    @cached_property
    def scores(self) -> NDArray[np.int64]:
        return np.asarray(np.rint(self.card.base_points + self._of_rules("points").sum(axis=1)), np.int64)

    @cached_property
    def probabilities(self) -> NDArray[np.float64]:
        return np.asarray(expit(self.card.base_log_odds + self._of_rules("log_odds").sum(axis=1)))

    def table(self) -> pd.DataFrame:
        columns = {"probability": self.probabilities, "score": self.scores, **self._reasons(), "note": self._notes()}
        return pd.DataFrame(columns)

    def _reasons(self) -> dict[str, NDArray[np.object_]]:
        """The variables that fall furthest below their best bins. A tie goes to the first on the card."""
        variables = self.card.variables
        lost = np.array([max(rule.points for rule in each.rules) for each in variables]) - self._of_rules("points")
        lost = np.pad(lost, [(0, 0), (0, REASONS)])
        labels = np.array([each.label for each in variables] + [""] * REASONS, object)
        worst = np.argsort(-lost, axis=1, kind="stable")[:, :REASONS]
        reasons = np.where(np.take_along_axis(lost, worst, axis=1) > 0, labels[worst], "")
        return {f"reason_{number}": column for number, column in enumerate(reasons.T, start=1)}

    def _notes(self) -> list[str]:
        notes: list[list[str]] = [[] for _ in self.scores]
        for variable, values, matches in zip(self.card.variables, self.values, self.matches, strict=True):
            new = [at for at, rule in enumerate(variable.rules) if rule.kind == BLANK and not rule.observations]
            rows = np.flatnonzero(np.isin(matches, [*new, UNMATCHED]))
            for row, cell in zip(rows, values[rows].tolist(), strict=True):
                notes[row].append(variable.note(cell))
        return ["; ".join(each) for each in notes]
