"""Switching predictors off. A term that is off has a column of zeros, and a 1 on the diagonal of any matrix to invert.

Without switches each function here leaves its formula as it is.
"""

from itertools import groupby

from xlbuild import names
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Literal, Ref
from xlbuild.formula.functions import IF, INDEX, SQRT, TRANSPOSE
from xlbuild.layout.formats import DECIMAL
from xlbuild.layout.grid import Form
from xlbuild.names import defined
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Sheet

SWITCHES, IN_USE, SWITCHED_OFF = (defined(name) for name in ("Switches", "InUse", "SwitchedOff"))
_PREDICTORS = Ref("the switches' predictors")
_ALL = slice(None)


def add_switches(form: Form, fitted: Fitted) -> None:
    if not fitted.recipe.switches:
        return
    terms = list(filter(None, fitted.data.terms))
    form.section("Switch predictors on and off", "The rows stay the same, so that you can compare models by their AIC.")
    form.add(
        "AIC of this model",
        IF(names.ALL_CHECKS_PASS, names.AIC, ""),
        styles.KEY_RESULT.showing(DECIMAL),
        remark="Lower is better.",
    )
    grid = form.grid(len(terms))
    grid.count("No.")
    grid.add("Predictor", [fitted.data.name_of(term) for term in terms], styles.LABEL, _PREDICTORS)
    form.sheet.validations.append((grid.add("1 is on, 0 is off", 1, styles.INPUT, SWITCHES), ("1", "0")))


def add_in_use(sheet: Sheet, row: int, column: int, fitted: Fitted) -> None:
    """A 1 or a 0 above each column of the design."""
    terms, blocks = list(filter(None, fitted.data.terms)), []
    for term, predictors in groupby(fitted.data.predictors, lambda predictor: predictor.term):
        formula: Expr = Literal(1)
        if term:
            at = terms.index(term)
            formula = IF(SWITCHES[at, 0].ne(1), 0, IF(_PREDICTORS[at, 0].eq(""), 0, 1) if fitted.is_blank else 1)
        width = len(list(predictors))
        blocks.append(sheet.put(row, column, formula, styles.EQUATION.showing('"on";;"off"'), (1, width)))
        column += width
    sheet.span(blocks, IN_USE)


def add_diagonal(form: Form, fitted: Fitted) -> None:
    if not fitted.recipe.switches:
        return
    size = len(fitted.estimate.labels)
    form.section(
        "The terms that are switched off", "Such a term's column is all zeros, so X'WX needs this 1 to be inverted."
    )
    grid = form.grid(size)
    number = grid.count("No.")
    grid.add("Term", TRANSPOSE(names.TERM_NAMES), styles.LABEL)
    diagonal = number.eq(TRANSPOSE(number)) * (1 - IN_USE)
    grid.add(names.TERM_NAMES.each, diagonal, styles.COUNTER, SWITCHED_OFF, columns=size)


def invertible(matrix: Expr, fitted: Fitted, run: slice = _ALL) -> Expr:
    return matrix + SWITCHED_OFF[run, run] if fitted.recipe.switches else matrix


def nonzero(row: Expr, fitted: Fitted, run: slice = _ALL) -> Expr:
    """A figure for each term that can be divided by."""
    return row + (1 - IN_USE[:, run]) if fitted.recipe.switches else row


def divisors(fitted: Fitted, run: slice = _ALL) -> Expr:
    """The standard errors, with 1 for a term that is off."""
    if not fitted.recipe.switches:
        return names.STD_ERRORS[:, run]
    return nonzero(TRANSPOSE(SQRT(names.VARIANCES[run, :])), fitted, run)


def is_on(fitted: Fitted, position: Expr | int) -> Expr | None:
    """For the term with this number, from 1: a Grid's `only_if`."""
    if not fitted.recipe.switches:
        return None
    return (IN_USE[0, position - 1] if isinstance(position, int) else INDEX(IN_USE, 1, position)).eq(1)


def if_on(formula: Expr, fitted: Fitted, position: int, otherwise: float | str = "") -> Expr:
    return IF(on, formula, otherwise) if (on := is_on(fitted, position)) else formula
