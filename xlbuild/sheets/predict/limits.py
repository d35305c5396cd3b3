"""Confidence limits for Predict's cases."""

from dataclasses import replace
from functools import singledispatch

from xlbuild import names
from xlbuild.design import OK
from xlbuild.families.algebra import quadratic_forms
from xlbuild.families.binary import BinaryModel
from xlbuild.families.links import LARGEST_EXPONENT, Logistic
from xlbuild.families.model import NUMBER, Model
from xlbuild.formula import Expr, Literal, cell_by_cell
from xlbuild.formula.functions import EXP, IF, MIN, SQRT
from xlbuild.layout import Form, Grid, or_unavailable
from xlbuild.layout.formats import DECIMAL, ODDS, PERCENT
from xlbuild.sheets.cases import CASES


def add_limits(form: Form, rows: int, model: Model) -> None:
    level = form.sheet.book.address(names.CONFIDENCE_LEVEL)
    form.section("With confidence limits", f"For each of the rows above, at the level in {level}.")
    grid = form.grid(rows, equations=True, table="prediction_limits")
    grid.count("No.")
    _add_columns(model, grid)


@singledispatch
def _add_columns(model: Model, grid: Grid) -> None:
    """By the delta method on each probability's log-odds, which keeps its limits between 0 and 1."""
    for position, subject in enumerate(model.subjects):
        p = CASES.probabilities[:, position].each
        margin = _margin(grid, f"{subject}: standard error", CASES[f"gradient {position}"], "√(g C g′)") / (p * (1 - p))
        limits = [Logistic().cdf(Logistic().quantile(p) + side) for side in (-margin, margin)]
        _add_three(grid, subject, [p, *limits], PERCENT, "p")


@_add_columns.register
def _(model: BinaryModel, grid: Grid) -> None:
    z, margin = CASES["z"].each, _margin(grid, "Standard error", IF(CASES.design.ne(""), CASES.design, 0), "√(x C x′)")
    indexes = _add_three(grid, model.index_name, [z, z - margin, z + margin], DECIMAL, "z")
    if model.has_odds_ratios:
        _add_three(grid, "Odds", [EXP(MIN(each + 0, LARGEST_EXPONENT)) for each in indexes], ODDS, "exp(z)")
    _add_three(grid, "Probability", [model.link.cdf(each) for each in indexes], PERCENT, "p")


def _margin(grid: Grid, header: str, gradients: Expr, equation: str) -> Expr:
    grid.only_if = CASES["check"].eq(OK)
    return names.CRITICAL_VALUE * grid.figure(header, SQRT(quadratic_forms(gradients)), DECIMAL, equation=equation).each


def _add_three(grid: Grid, name: str, formulas: list[Expr], number_format: str, equation: str) -> list[Expr]:
    grid.only_if = CASES["check"].each.eq(OK)
    lines = zip([name, f"{name}: lower", f"{name}: upper"], formulas, [equation, None, None], strict=True)
    return [grid.figure(header, formula, number_format, equation=note).each for header, formula, note in lines]


@singledispatch
def add_gradients(model: Model, form: Form, working: Grid) -> None:
    """Of each probability in the coefficients."""
    form.sheet.printed = replace(form.sheet.extent, columns=max(form.sheet.extent.columns, 10))
    working.only_if, working.otherwise = CASES["check"].each.eq(OK), 0
    model.add_slope_working(working, CASES)
    for position, subject in enumerate(model.subjects):
        form.section(f"The gradient g of the probability of {subject}")
        grid = form.grid(working.rows)
        grid.count("No.")
        grid.only_if, grid.otherwise = working.only_if, 0
        blocks, equations = [], len(model.equation_groups)
        for number, slope in enumerate(model.slopes(CASES, position)):
            formula = cell_by_cell(slope) if slope else Literal(0)
            formula, width = (formula * CASES.design.each, model.width) if number < equations else (formula, 1)
            terms = names.TERM_NAMES[:, grid.column - 2 : grid.column - 2 + width].each
            blocks.append(grid.add(terms, or_unavailable(formula), NUMBER, columns=width))
        form.sheet.span(blocks, CASES[f"gradient {position}"])


@add_gradients.register
def _(model: BinaryModel, form: Form, working: Grid) -> None:
    """Its limits come straight from the design."""
