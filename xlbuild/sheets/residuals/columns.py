"""Each row's residuals and its influence."""

from functools import singledispatch
from typing import NamedTuple

import numpy as np

from xlbuild import names
from xlbuild.families.algebra import floored, quadratic_forms
from xlbuild.families.binary import BinaryModel
from xlbuild.families.links import LARGEST_EXPONENT
from xlbuild.families.model import MODEL, NUMBER, Model
from xlbuild.families.polytomous import PolytomousModel
from xlbuild.formula import Expr, Floats, Ref, squared
from xlbuild.formula.functions import ABS, EXP, IF, LN, MIN, ROUND, SQRT
from xlbuild.layout import Grid, or_unavailable
from xlbuild.layout.formats import DECIMAL, WHOLE
from xlbuild.names import COOKS_DISTANCE, DEVIANCE_RESIDUALS, LEVERAGE, PEARSON_RESIDUALS, ROW_WEIGHT
from xlbuild.xlsx import FITTING

_ALL_BUT_ONE = 0.9999999995
_FREQUENCY, _STANDARDISED = Ref("frequency"), Ref("standardised residuals")
LAST_COLUMN = 9


def frequency(model: Model) -> Ref:
    """How many times each row's residual counts. A row's trials make one residual between them."""
    return _FREQUENCY if model.recipe.trials else ROW_WEIGHT


def _misfit() -> Expr:
    return -2 * names.ROW_LIKELIHOOD.each / ROW_WEIGHT.each


@singledispatch
def add_residuals(model: Model, grid: Grid) -> None:
    grid.only_if = ROW_WEIGHT.each > 0
    pearson = SQRT(ABS(EXP(MIN(_misfit() / 2, LARGEST_EXPONENT)) - 1))
    grid.figure("Pearson residual", pearson, DECIMAL, PEARSON_RESIDUALS, "√((1−p) / p)")
    grid.figure("Deviance residual", SQRT(ABS(_misfit())), DECIMAL, DEVIANCE_RESIDUALS, "√(−2 ln p)")
    grid.only_if = None


@add_residuals.register
def _(model: BinaryModel, grid: Grid) -> None:
    grid.only_if = ROW_WEIGHT.each > 0
    y, q = names.OUTCOME.each, floored(model.link.complement(MODEL["z"].each))
    p = grid.figure("Probability", floored(names.PROBABILITIES.each), "0.00%", equation="p").each
    pearson, sign, misfit = IF(y.eq(1), SQRT(q / p), -SQRT(p / q)), 2 * y - 1, _misfit()
    if model.recipe.trials:
        trials = model.data.rows.columns[model.data.frequencies[-1]].ref
        grid.figure("Times counted", ROW_WEIGHT.each / trials, WHOLE, _FREQUENCY)
        saturated = y * LN(y + y.eq(0)) + (1 - y) * LN(1 - y + y.eq(1))
        pearson, sign = SQRT(trials) * (y * q - (1 - y) * p) / SQRT(p * q), IF(y > p, 1, -1)
        misfit = ROUND(trials * (misfit + 2 * saturated), 9)  # since the root would magnify the noise of a perfect fit
    grid.figure("Pearson residual", pearson, DECIMAL, PEARSON_RESIDUALS, "r = (y−p) / √(p (1−p))")
    grid.figure("Deviance residual", sign * SQRT(ABS(misfit)), DECIMAL, DEVIANCE_RESIDUALS, "±√(−2 ln P(y))")
    grid.only_if = None


@singledispatch
def add_influence(model: Model, grid: Grid) -> None:
    raise NotImplementedError


@add_influence.register
def _(model: PolytomousModel, grid: Grid) -> None:
    scores = Ref("rows' scores")
    distance = quadratic_forms(scores, model.covariance_kind.inverse_information) / names.PARAMETERS
    grid.figure("Cook's distance", distance, FITTING, COOKS_DISTANCE, "≈ s C s′ / k")
    grid.column = LAST_COLUMN + 1
    table = grid.beside(grid.rows, "Each row's score, s")
    blocks = [
        table.add(names.TERM_NAMES[:, group].each, or_unavailable(part), NUMBER, columns=group.stop - group.start)
        for group, part in zip(model.groups, model.row_scores(), strict=True)
    ]
    grid.sheet.span(blocks, scores)
    grid.column = table.column


@add_influence.register
def _(model: BinaryModel, grid: Grid) -> None:
    r, times = PEARSON_RESIDUALS.each, frequency(model).each
    leverage = names.DIAGONAL * quadratic_forms(names.DESIGN, model.covariance_kind.inverse_information)
    h = grid.figure("Leverage", leverage, FITTING, LEVERAGE, "h = w x C x′").each
    # A row that alone decides a coefficient has a leverage of 1, give or take rounding.
    free = h / times < _ALL_BUT_ONE
    standardised = IF(ROW_WEIGHT.each > 0, r / SQRT(free * (1 - h / times)), "")
    grid.figure("Standardised residual", standardised, DECIMAL, _STANDARDISED, "r / √(1 − h)")
    distance = times * squared(r) * h / names.PARAMETERS / ((h < _ALL_BUT_ONE) * (1 - h)) ** 2
    grid.figure("Cook's distance", IF(ROW_WEIGHT.each > 0, distance, 0), FITTING, COOKS_DISTANCE, "r² h / (k (1−h)²)")


class Report(NamedTuple):
    """How the sheet sums these columns up."""

    kinds: dict[str, Ref]
    opening: list[str]
    expected: list[str]
    middles: Floats  # of the histograms' bands
    of_influential: dict[str, tuple[Ref, str]]  # columns with their formats, by their headers


_KINDS = {"Pearson": PEARSON_RESIDUALS, "Deviance": DEVIANCE_RESIDUALS}
_DEVIANCE = {"Deviance residual": (DEVIANCE_RESIDUALS, DECIMAL)}


@singledispatch
def report_on(model: Model) -> Report:
    unsigned = "With several outcomes it has a size and no sign; p is the probability of the outcome that happened."
    return Report(_KINDS, [unsigned], [], np.arange(0.25, 4.1, 0.25), _DEVIANCE)


@report_on.register
def _(model: BinaryModel) -> Report:
    expected = "Expect a mean near 0, a variance near 1, and up to about 5% beyond 2."
    shown = {"Leverage": (LEVERAGE, FITTING), **_DEVIANCE, "Probability": (names.PROBABILITIES, "0.00%")}
    return Report(_KINDS | {"Standardised": _STANDARDISED}, [], [expected], np.arange(-4, 4.1, 0.5), shown)
