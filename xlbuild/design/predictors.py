"""The design matrix's columns: a labelled expression for each coefficient."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from xlbuild.cores import in_threads
from xlbuild.design.binning.bins import Bins
from xlbuild.design.counters import is_identifier
from xlbuild.design.factors import Factor
from xlbuild.design.labels import Labels
from xlbuild.design.naming import differ_only_in_case, find_level
from xlbuild.design.rows import Rows
from xlbuild.design.syntax import Node
from xlbuild.design.terms import Term
from xlbuild.design.translator import Translator
from xlbuild.errors import DataError, LimitError, OptionError, nearest, quoted, suggestion
from xlbuild.formula import Expr, Floats, Literal, as_text, multiplied
from xlbuild.formula.functions import IF, MAX, MIN
from xlbuild.reading import Column, folded, spelled
from xlbuild.recipe import Level

MOST_COLUMNS = 200  # Solver's limit on variables
MOST_UNASKED_LEVELS = 60
TOO_MANY = (
    f"The model has more than {MOST_COLUMNS} coefficients, and Excel's Solver takes at most {MOST_COLUMNS} variables. "
    "Use fewer terms, or merge levels in a recipe."
)


@dataclass(frozen=True, eq=False)
class Variable:
    """A factor as the model reads it: a number, or levels. A condition, or a column of 0s and 1s, is both."""

    node: Node
    name: str
    number: Expr | None
    levels: Mapping[Level, Expr]  # each with its test, the reference first; none for a continuous number
    labels: Mapping[Level, str]
    # A change to speak of, its size, and that size in brief, where only the sheet can tell.
    step: tuple[str, Expr, str] | None = None
    degrees: Sequence[tuple[str, Expr]] = ()  # a polynomial's numbers with their labels; `number` is the first
    bins: Bins | None = None

    @property
    def reference(self) -> Level:
        return next(iter(self.levels))


@dataclass(frozen=True, eq=False)
class Part:
    """What one variable brings to a predictor: its number, or the dummy of one level."""

    variable: Variable
    label: str
    expr: Expr
    level: Level | None = None
    is_contrast: bool = True  # the reference level has no dummy of its own


@dataclass(frozen=True, eq=False)
class Predictor:
    label: str
    parts: Sequence[Part]  # they multiply

    @property
    def is_constant(self) -> bool:
        return not self.parts

    @property
    def term(self) -> Term:
        return tuple(part.variable.node for part in self.parts)

    @cached_property
    def expr(self) -> Expr:
        return multiplied(part.expr for part in self.parts) if self.parts else Literal(1)


def variables_of(
    terms: Sequence[Term], translator: Translator, references: Mapping[str, Level], labels: Labels
) -> dict[Node, Variable]:
    factors = {node: translator.factor(node) for node in dict.fromkeys(node for term in terms for node in term)}
    for node, factor in factors.items():
        _refuse_identifier(node, factor, translator.rows)
    _require_dummies(references, [factor.label for factor in factors.values() if factor.number is None])
    return {node: _variable(node, factor, references, labels, translator.rows) for node, factor in factors.items()}


def _require_dummies(references: Mapping[str, Level], with_levels: list[str]) -> None:
    for name, level in references.items():
        if folded(name) not in map(folded, with_levels):
            advice = suggestion(name, with_levels) if with_levels else ""
            message = f"reference: no dummies are made of {quoted(name)}. For numbers, write C({name}). {advice}"
            without = {**references, name: ...}
            moved = [without | {str(meant): level} for meant in nearest(name, with_levels) or with_levels]
            raise OptionError(message, column=name, option="reference", values=moved or [without])


def predictors_of(terms: Sequence[Term], variables: Mapping[Node, Variable], labels: Labels) -> list[Predictor]:
    spanned = [set(term) for term in terms]
    predictors: list[Predictor] = []
    for term in terms:
        codings = []
        for node in term:
            # R's rule: leave out the reference level only if the rest of the term is in the model already.
            rest = set(term) - {node}
            contrast = rest in spanned or (bool(rest) and any(rest <= t for t in spanned[: terms.index(term)]))
            codings.append(_coding(variables[node], contrast))
            if len(term) == 1 and len(codings[0]) > 1 and variables[node].levels:
                spanned.append(set())  # a full set of dummies stands in for the constant
        if len(predictors) + math.prod(map(len, codings)) > MOST_COLUMNS:
            raise LimitError(TOO_MANY)
        exactly = any(differ_only_in_case(variables[node].levels) for node in term)
        for parts in product(*reversed(codings)):  # the first factor varies fastest, as in R
            name = ":".join(part.label for part in parts[::-1]) or "Constant"
            predictors.append(Predictor(name if len(parts) == 1 else labels.of(name, exactly=exactly), parts[::-1]))
    return predictors


def design_matrix(predictors: Sequence[Predictor], rows: Rows) -> Floats:
    """(rows, predictors), column-major."""
    matrix = np.empty((len(rows), len(predictors)), order="F")

    def fill(position: int) -> None:
        matrix[:, position] = rows.floats(predictors[position].expr)

    list((in_threads if len(rows) > 50_000 else map)(fill, range(len(predictors))))
    return matrix


def _variable(node: Node, factor: Factor, references: Mapping[str, Level], labels: Labels, rows: Rows) -> Variable:
    if factor.bins:
        name, evidence = labels.of(node.text, factor.bins.name, factor.label), factor.bins.evidence_ref
        words = f"The safest bin of {factor.bins.name if name == factor.label else name} (against the riskiest)"
        step = words, MAX(evidence) - MIN(evidence), ""
        return Variable(node, name, factor.number, {}, {}, step, bins=factor.bins)
    name, levels = labels.of(node.text, factor.label), factor.levels or {}
    if factor.number is not None and node.kind == "column" and _is_indicator(rows.columns[factor.label]):
        levels = {0: factor.number.eq(0), 1: factor.number.eq(1)}
    if factor.number is None and len(levels) < 2:
        only = "".join(map(quoted, levels))
        message = f"{quoted(factor.label)} is constant: it is {only} in every row of the fit. Leave it out."
        raise DataError(message, column=node.only_column)
    sign = " in " if node.is_call("cut") and not node.option("labels") else " = "
    exactly = differ_only_in_case(levels)
    spelled_levels = {
        level: labels.of(*(each + sign + as_text(level) for each in (factor.label, name)), exactly=exactly)
        for level in levels
    }
    if key := {folded(each): each for each in references}.get(folded(factor.label)):

        def cures(offered: Sequence[Level]) -> list[dict[str, Level]]:
            return [{**references, key: level} for level in offered]

        first = find_level(references[key], levels, factor.column, f"{factor.label} has no level", "reference", cures)
        levels = {first: levels[first], **levels}
    degrees = [(labels.of(f"{name} degree {n}"), each) for n, each in enumerate(factor.degrees, start=1)]
    return Variable(node, name, factor.number, levels, spelled_levels, degrees=degrees)


def _is_indicator(column: Column) -> bool:
    return set(column.values.numbers[:20].tolist()) <= {0, 1} and column.levels == [0, 1]


def _coding(variable: Variable, contrast: bool) -> list[Part]:
    if variable.degrees:
        return [Part(variable, label, number) for label, number in variable.degrees]
    if variable.number is not None and (contrast or not variable.node.inner.is_condition):
        return [Part(variable, variable.name, variable.number, 1 if variable.levels else None)]
    return [
        Part(variable, label, IF(variable.levels[level], 1, 0), level, contrast)
        for level, label in variable.labels.items()
        if not (contrast and level == variable.reference)
    ]


def _refuse_identifier(node: Node, factor: Factor, rows: Rows) -> None:
    name, count = spelled(factor.label), len(factor.levels or ())
    advice = f"Leave it out (after a dot, write - {name}), or show it beside the rows with --id."
    if count > max(10, len(rows) / 2) or (count > MOST_UNASKED_LEVELS and node.kind == "column"):
        if count <= min(len(rows) / 2, MOST_COLUMNS):
            advice += f" To have a dummy for each value all the same, write C({name})."
        fault = (
            f"has {count:,} different values in {len(rows):,} rows, so it looks like an ID, "
            f"a date or free text, not a predictor. If they are numbers with a unit, remove it. {advice}"
        )
    elif node.kind == "column" and is_identifier(rows.columns[factor.label]):
        fault = (
            "is a different whole number in every row, so it looks like an ID, not a "
            f"predictor. {advice} To use it all the same, write I({name})."
        )
    else:
        return
    raise DataError(f"{quoted(factor.label)} {fault}", column=node.only_column, option="id")
