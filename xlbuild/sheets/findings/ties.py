"""Which of a model's variables cannot change while the others stay the same."""

import numpy as np

from xlbuild.design import PreparedData, Variable
from xlbuild.formula import Floats, Kind, derivative
from xlbuild.reading import Column

ROWS_TRIED = 40


def containing(variable: Variable, data: PreparedData) -> list[Variable]:
    """The other numbers that are calculated from all of its columns, and so tend to move with it."""
    numbers = (each for each in data.variables.values() if not each.levels and each is not variable)
    return [each for each in numbers if set(each.node.columns()) >= set(variable.node.columns())]


def ties_of(data: PreparedData) -> dict[Variable, list[Variable]]:
    """For each variable the fewest others that pin it down, as x and z do x / z. None if it can move alone."""
    variables = list(data.variables.values())
    numbers = [each for each in variables if not each.levels]
    related = {each: _related(each, [other for other in numbers if other is not each]) for each in numbers}
    gradients = _gradients([each for each in numbers if related[each]], data)
    ties = {each: _pinning(each, related[each], gradients) for each in gradients}
    return {each: _tied_to_levels(each, data) if each.levels else ties.get(each, []) for each in variables}


def _tied_to_levels(variable: Variable, data: PreparedData) -> list[Variable]:
    """A product with its dummy in it, or the variables that a condition is made of."""
    own = variable.node.columns()
    amounts = [name for name in own if _is_amount(data.rows.columns[name])]
    if amounts == own:
        return []  # a step can be crossed by as little as one likes
    made_of = [each for each in data.variables.values() if each.node.kind == "column" and each.node.value in own]
    is_decided = not amounts and len(made_of) == len(own) and variable not in made_of
    return containing(variable, data)[:1] or (made_of if is_decided else [])


def _is_amount(column: Column) -> bool:
    return column.kind == Kind.NUMBER and len(column.levels) > 2


def _pinning(variable: Variable, related: list[Variable], gradients: dict[Variable, Floats]) -> list[Variable]:
    """It is pinned in a row where its gradient is made of theirs: whatever holds them still then holds it."""

    def is_pinned(by: list[Variable]) -> bool:
        own = gradients[variable][:, :, None]
        theirs = np.stack([gradients[each] for each in by], axis=2) if by else np.zeros_like(own)
        rest = np.linalg.norm(own - theirs @ (np.linalg.pinv(theirs, 1e-10) @ own), axis=(1, 2))
        return bool((rest < 1e-8 * np.linalg.norm(own, axis=(1, 2))).any())

    if not is_pinned(related):
        return []
    for each in reversed(list(related)):
        fewer = [other for other in related if other is not each]
        if is_pinned(fewer):
            related = fewer
    return related


def _related(variable: Variable, others: list[Variable]) -> list[Variable]:
    """Those that share a column with it, or with one that does."""
    columns = set(variable.node.columns())
    while True:
        related = [each for each in others if columns & set(each.node.columns())]
        wider = columns.union(*(each.node.columns() for each in related))
        if wider == columns:
            return related
        columns = wider


def _gradients(numbers: list[Variable], data: PreparedData) -> dict[Variable, Floats]:
    """Of each in the raw amounts, (rows, columns), on a few rows. Each has length 1, or 0 where there is none."""
    formulas = {each: each.number for each in numbers if each.number is not None}
    tried = np.zeros(len(data.rows), bool)
    tried[:: max(1, len(tried) // ROWS_TRIED)] = True
    tried[[np.abs(data.rows.floats(each)).argmax() for each in formulas.values()]] = True  # it may be 0 in most
    used = [data.rows.columns[name] for name in dict.fromkeys(n for each in numbers for n in each.node.columns())]
    rows, spreads = data.rows.taking(tried), {each: each.values.numbers.std() for each in used if _is_amount(each)}
    gradients = {}
    for variable, formula in formulas.items():
        gradient = np.zeros((len(rows), len(used)))
        for position, (column, spread) in enumerate(spreads.items()):
            if slope := derivative(formula, column.ref.key):
                gradient[:, position] = np.nan_to_num(rows.floats(slope)) * spread
        length = np.linalg.norm(gradient, axis=1, keepdims=True)
        gradients[variable] = gradient / np.where(length > 0, length, 1)
    return gradients
