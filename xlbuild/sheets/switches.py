"""Switching predictors off. A term that is off has a column of zeros, and a 1 on the diagonal of any matrix to invert.

Without switches each function here leaves its formula as it is.
"""

from itertools import groupby

from xlbuild import names
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Literal
from xlbuild.formula.functions import IF, INDEX, SQRT, TRANSPOSE
from xlbuild.layout import Form, Grid
from xlbuild.layout.formats import DECIMAL
from xlbuild.names import defined
from xlbuild.xlsx import Content, Sheet, styles

SWITCHES, IN_USE, SWITCHED_OFF = (defined(name) for name in ("Switches", "InUse", "SwitchedOff"))
_ALL = slice(None)


def add_switches(form: Form, model: Model) -> None:
    if not model.recipe.switches:
        return
    terms = list(filter(None, model.data.terms))
    form.section("Switch predictors on and off", "The rows stay the same, so that you can compare models by their AIC.")
    add_aic(form)
    add_table(form.grid(len(terms)), list(map(model.data.name_of, terms)))


def add_aic(form: Form) -> None:
    aic = IF(names.ALL_CHECKS_PASS, names.AIC, "")
    form.add("AIC of this model", aic, styles.KEY_RESULT.showing(DECIMAL), remark="Lower is better.")


def add_table(grid: Grid, predictors: Content) -> None:
    grid.count("No.")
    grid.labels("Predictor", predictors)
    grid.sheet.allow(grid.add("1 is on, 0 is off", 1, styles.INPUT, SWITCHES), ("1", "0"))


def add_in_use(sheet: Sheet, row: int, column: int, model: Model) -> None:
    """A 1 or a 0 above each column of the design."""
    terms, blocks, live = list(filter(None, model.data.terms)), [], model.variant.live_terms
    for term, predictors in groupby(model.data.predictors, lambda predictor: predictor.term):
        formula: Expr = Literal(1)
        if term and live:
            number = live.predictor_numbers[1 + terms.index(term), 0]
            formula = IF(number.eq(0), 0, IF(INDEX(SWITCHES, number, 1).ne(1), 0, 1))
        elif term:
            formula = IF(SWITCHES[terms.index(term), 0].ne(1), 0, 1)
        width = len(list(predictors))
        blocks.append(
            sheet.put(row, column, formula, styles.EQUATION.showing('"on";;"off"'), (1, width), part_of=IN_USE)
        )
        column += width
    sheet.span(blocks, IN_USE)


def add_diagonal(form: Form, model: Model) -> None:
    if not model.recipe.switches:
        return
    size = len(model.estimate.labels)
    form.section(
        "The terms that are switched off", "Such a term's column is all zeros, so X'WX needs this 1 to be inverted."
    )
    grid = form.grid(size)
    number = grid.count("No.")
    grid.labels("Term", TRANSPOSE(names.TERM_NAMES))
    diagonal = number.eq(TRANSPOSE(number)) * (1 - IN_USE)
    grid.add(names.TERM_NAMES.each, diagonal, styles.COUNTER, SWITCHED_OFF, columns=size)


def invertible(matrix: Expr, model: Model, run: slice = _ALL) -> Expr:
    return matrix + SWITCHED_OFF[run, run] if model.recipe.switches else matrix


def nonzero(row: Expr, model: Model, run: slice = _ALL) -> Expr:
    """A figure for each term that can be divided by."""
    return row + (1 - IN_USE[:, run]) if model.recipe.switches else row


def divisors(model: Model, run: slice = _ALL) -> Expr:
    """The standard errors, with 1 for a term that is off."""
    if not model.recipe.switches:
        return names.STD_ERRORS[:, run]
    return nonzero(TRANSPOSE(SQRT(names.VARIANCES[run, :])), model, run)


def is_on(model: Model, position: Expr | int) -> Expr | None:
    """For the term with this number, from 1: a Grid's `only_if`."""
    if not model.recipe.switches:
        return None
    return (IN_USE[0, position - 1] if isinstance(position, int) else INDEX(IN_USE, 1, position)).eq(1)


def if_on(formula: Expr, model: Model, position: int, otherwise: float | str = "") -> Expr:
    on = is_on(model, position)
    return IF(on, formula, otherwise) if on else formula
