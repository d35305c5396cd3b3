"""Which marginal effects a model has, and how each of them moves the predictors."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from xlbuild.design import Part, Predictor, PreparedData, Variable
from xlbuild.design.factors import BLANK_LEVEL
from xlbuild.design.translator import MISSING
from xlbuild.formula import ONE, Expr, Kind, Literal, as_text, derivative, multiplied, substitute
from xlbuild.reading import Column
from xlbuild.recipe import Level

MOST_HIDDEN_LEVELS = 60

Moved = dict[int, Expr | None]  # a formula for some of the predictors, by their positions. None is zero


@dataclass(frozen=True)
class Slope:
    """A raw number's effect, with the predictors' derivatives in it."""

    name: str
    derivatives: dict[int, Expr]
    is_identified: bool = True


@dataclass(frozen=True)
class Change:
    """A category's effects, with the predictors' values at each of its levels, the reference first."""

    levels: list[tuple[str, Moved]]
    unidentified: Collection[int] = ()  # the places of levels at which the model knows nothing of some row


def effects_of(data: PreparedData) -> list[Slope | Change]:
    """In the order of the model's terms."""
    variables = list(data.variables.values())
    found: dict[object, Slope | Change | None] = {}
    for variable in variables:
        columns = [data.rows.columns[name] for name in variable.node.columns()]
        if variable.levels:
            # Dummies of one column move together: nobody is in two bands at once.
            fellows = [each for each in variables if each.levels and each.node.columns() == [columns[0].name]]
            together = fellows if len(columns) == 1 else [variable]
            if together[0] is variable:
                found[variable] = _change(data, together, columns[0] if len(columns) == 1 else None)
        else:
            for column in columns:
                if column not in found and not _has_levels(column, variables):
                    found[column] = _slope(data, column)
    for column in data.case_inputs.columns:
        if found.get(column) is None and _is_hidden_category(column, variables):
            change = _distinct(data, _change(data, [], column))
            found.pop(column, None)
            found[column] = change if len(change.levels) > 1 else None
    return list(filter(None, found.values()))


def _is_hidden_category(column: Column, variables: Sequence[Variable]) -> bool:
    """Whether it has levels and is read only within numbers, as g is by ifelse(g == "a", x, 0)."""
    readers = [each for each in variables if column.name in each.node.columns()]
    if not readers or any(each.levels for each in readers):
        return False
    return len(column.levels) <= (2 if column.kind == Kind.NUMBER else MOST_HIDDEN_LEVELS)


def _distinct(data: PreparedData, change: Change) -> Change:
    """Without the levels that the model takes for the same as the reference."""

    def values(moved: Moved) -> list[bytes]:
        return [data.rows.floats(each).tobytes() for each in moved.values() if each]

    reference = values(change.levels[0][1])
    kept = [n for n, (_, moved) in enumerate(change.levels) if not n or values(moved) != reference]
    return Change([change.levels[n] for n in kept], [place for place, n in enumerate(kept) if n in change.unidentified])


def _has_levels(column: Column, variables: Sequence[Variable]) -> bool:
    """Whether it is a category, or 0s and 1s, and enters the model as such."""
    alone = any(each.levels and each.node.columns() == [column.name] for each in variables)
    return alone and (column.kind != Kind.NUMBER or len(column.levels) == 2)


def _slope(data: PreparedData, column: Column) -> Slope | None:
    slopes = (derivative(each.expr, column.ref.key) for each in data.predictors)
    derivatives = {k: slope for k, slope in enumerate(slopes) if slope}
    named = (each.name for each in data.variables.values() if each.node.kind == "column" and each.number is not None
             and each.node.value == column.name)  # fmt: skip
    gaps = (derivative(repeat.gap, column.ref.key) for repeat in data.repeats)
    is_identified = not any(data.rows.floats(gap)[data.weights > 0].any() for gap in gaps if gap)
    return Slope(next(named, column.name), derivatives, is_identified) if derivatives else None


def _change(data: PreparedData, together: Sequence[Variable], column: Column | None) -> Change:
    others = [each for each in data.variables.values() if each not in together]
    read = [name for each in together for name in each.node.columns()] + ([column.name] if column else [])
    is_shared = column and any(column.name in each.node.columns() for each in others)
    if together and not (column and is_shared and _has_levels(column, together)):
        column = None  # no other term reads it, so its own value does not matter
    settings = list(_settings(data, together, column))
    levels, unidentified = [], []
    for position, (row, chosen, raw) in enumerate(settings):
        if not _is_identified(data, read, row):
            unidentified.append(position)
        differing = [each for each in together if chosen[each] != settings[0][1][each]]
        words = [_named(each, chosen[each]) for each in (differing if position else together)]
        moved: Moved = {
            k: _value(predictor, chosen, raw)
            for k, predictor in enumerate(data.predictors)
            if any(
                p.variable in chosen or (column and column.name in p.variable.node.columns()) for p in predictor.parts
            )
        }
        value = as_text(column.values[row].item()) if column else ""
        levels.append((" and ".join(words) or f"{column and column.name} = {value or BLANK_LEVEL}", moved))
    return Change(levels, unidentified)


def _is_identified(data: PreparedData, names: Sequence[str], row: int) -> bool:
    """Whether the model could still score every row of the fit, had each this row's values in these columns."""
    inputs = data.case_inputs
    in_branches = [rule for rules in inputs.other_rules.values() for rule in rules if rule.flag == MISSING]
    raw = {data.rows.columns[name].ref.key: _value_at(data.rows.columns[name], row) for name in names}
    tests = (substitute(rule.holds, raw) for rule in [*in_branches, *inputs.combinations])
    return all((data.rows.floats(test)[data.weights > 0] == 1).all() for test in tests)


def _value_at(column: Column, row: int) -> Literal:
    value = column.values[row].item()
    return Literal("" if value is None else value)


def _settings(
    data: PreparedData, together: Sequence[Variable], column: Column | None
) -> Iterator[tuple[int, dict[Variable, Level], dict[str, Literal]]]:
    """The combinations of levels that occur, each with a row that has it, and the raw value if other terms read it."""
    codes = [sum(n * data.rows.floats(test) for n, test in enumerate(each.levels.values())) for each in together]
    key = np.zeros(len(data.rows))
    for code in [*codes, *([column.values.numbers] if column else [])]:
        distinct, ranks = np.unique(code, return_inverse=True)
        key = np.unique(key * len(distinct) + ranks, return_inverse=True)[1].astype(float)
    for row in np.unique(key, return_index=True)[1]:
        chosen = {
            each: list(each.levels)[int(np.asarray(code)[row])] for each, code in zip(together, codes, strict=True)
        }
        yield int(row), chosen, {column.ref.key: _value_at(column, row)} if column else {}


def _named(variable: Variable, level: Level) -> str:
    if variable.number is None:
        return variable.labels[level]
    return variable.name if level else f"{variable.name} = 0"


def _value(predictor: Predictor, chosen: dict[Variable, Level], raw: dict[str, Literal]) -> Expr | None:
    def is_set(part: Part) -> bool:
        return part.variable in chosen

    if any(part.level != chosen[part.variable] for part in filter(is_set, predictor.parts)):
        return None
    rest = [substitute(part.expr, raw) for part in predictor.parts if not is_set(part)]
    return multiplied(rest) if rest else ONE
