"""The observations that are held out of the fit, to test it: a random share, or those that meet a condition."""

from dataclasses import replace

import numpy as np

from xlbuild.design import syntax
from xlbuild.design.factors import Translator, is_condition
from xlbuild.design.rows import Rows
from xlbuild.design.syntax import Node
from xlbuild.errors import InputError, quoted
from xlbuild.formula import Floats, Kind, Values
from xlbuild.reading.dates import days
from xlbuild.reading.numbers import readings
from xlbuild.reading.table import Column

DEFAULT_SEED = 1
MOST_TO_DRAW_FROM = 10**9  # numpy's limit


def read_holdout(holdout: float | str) -> float | Node:
    """A share, or a condition."""
    if isinstance(holdout, str) and not readings(holdout.strip()):
        condition = syntax.parse_alone(holdout, "--holdout")
        if not condition.columns() or not (is_condition(condition) or condition.is_call("I")):
            raise InputError(
                f'--holdout takes a share, such as 0.3, or a condition, such as "year >= 2011", not {quoted(holdout)}.'
            )
        return condition
    share = min(readings(holdout.strip()).values()) if isinstance(holdout, str) else holdout
    if not 0 < share < 1:
        raise InputError(f"--holdout takes a share between 0 and 1, such as 0.3 or 30%, not {quoted(share)}.")
    return share


def drawn(share: float, seed: int, strata: Floats, frequencies: Floats) -> Floats:
    """How many of each row's observations: the same share of every stratum, with at least one left to fit."""
    if frequencies.sum() >= MOST_TO_DRAW_FROM:
        raise InputError(f"--holdout draws from at most {MOST_TO_DRAW_FROM:,} observations. Give it a condition.")
    random, held = np.random.default_rng(seed), np.zeros(len(strata))
    for stratum in np.unique(strata):
        counts = frequencies[within := strata == stratum].astype(np.int64)
        held[within] = random.multivariate_hypergeometric(counts, min(round(share * counts.sum()), counts.sum() - 1))
    return held


def meeting(condition: Node, rows: Rows) -> Floats:
    """1 or 0 for each row. Text that is set against a text by < or > is read as dates."""
    columns = dict(rows.columns)

    def dated(node: Node) -> Node:
        sides = sorted(node.arguments, key=lambda side: side.kind)
        if node.is_operator("<", "<=", ">", ">=") and [side.kind for side in sides] == ["column", "constant"]:
            column, limit = rows.columns[str(sides[0].value)], sides[1]
            if column.kind == Kind.TEXT and isinstance(limit.value, str):
                columns[column.name] = _as_days(column)
                day = replace(limit, value=float(days([limit.value], f"--holdout: {limit.text}")[0]))
                return replace(node, arguments=tuple(day if side is limit else side for side in node.arguments))
        return replace(node, arguments=tuple(map(dated, node.arguments)))

    condition = dated(condition)
    rows = replace(rows, columns=columns)
    met = Translator(rows, {}).factor(condition).number
    assert met is not None
    return np.where(rows.floats(met) != 0, 1.0, 0.0)


def _as_days(column: Column) -> Column:
    numbers = days(list(column.values.texts), f"--holdout: the column {quoted(column.name)}")
    return Column(column.name, Kind.NUMBER, Values.uniform(column.values.replacing_text(numbers.tolist())))
