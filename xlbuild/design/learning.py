"""The functions that learn their constants from the rows in the fit, and then apply them to any row."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from xlbuild.design.factors import Factor
from xlbuild.design.syntax import Node
from xlbuild.errors import DataError, FormulaError, quoted
from xlbuild.formula import Expr, Floats, multiplied

if TYPE_CHECKING:
    from xlbuild.design.translator import Translator

HIGHEST_DEGREE = 10


def scale(translator: Translator, call: Node) -> Expr:
    """R's scale() divides the sum of squares by n − 1, and patsy's standardize() by n. center() does not scale."""
    number = translator.number(call.arguments[0])
    values, weights = translator.sample(number, call)
    centre, spread = _setting(call, "center"), 1.0 if call.is_call("center") else _setting(call, "scale")
    learnt = []
    if centre is None:
        centre = rounded(float(np.average(values, weights=weights)), float(np.abs(values).max()))
        learnt.append(f"subtracts {centre:.6g}")
    if spread is None:
        spread = math.sqrt(weights @ (values - centre) ** 2 / (weights.sum() - call.is_call("scale")))
        spread = rounded(spread, spread)
        learnt.append(f"divides by {spread:.6g}")
    if learnt:
        translator.notes[call] = f"{call.label} {' and '.join(learnt)}, as found in the rows of the fit."
    return _less(number, centre) if spread == 1 else _less(number, centre) / spread


def _setting(call: Node, name: str) -> float | None:
    """None if it is to be learnt."""
    match call.option(name):
        case () | (True,):
            return None
        case (False,):
            return 0.0 if name == "center" else 1.0
        case (float(number),) if math.isfinite(number) and (number > 0 or name == "center"):
            return number
    raise FormulaError(f"In {call.text}, {name} takes TRUE, FALSE or a number{' above 0' if name == 'scale' else ''}.")


def poly(translator: Translator, call: Node) -> Factor:
    match call.option("degree") or (1.0,):
        case (float(given),) if given in range(1, HIGHEST_DEGREE + 1):
            degree = int(given)
        case _:
            raise FormulaError(f"In {call.text}, the degree must be a whole number from 1 to {HIGHEST_DEGREE}.")
    number = translator.calculable(call.arguments[0])
    values, weights = translator.sample(number, call)
    if (count := len(np.unique(values))) <= degree:
        message = (
            f"{call.text} needs more than {degree} different values, and {quoted(call.arguments[0].label)} has "
            f"{count} in the rows of the fit. Lower the degree."
        )
        raise DataError(message, column=call.only_column)
    if call.flag("raw", False):
        degrees = [number, *(number**power for power in range(2, degree + 1))]
    else:
        degrees = _orthonormal(number, values, weights, degree)
        if not np.isfinite(translator.rows.floats(degrees[-1])).all():
            message = f"{call.text} is too large or small to calculate with. Change its units, or take its log."
            raise DataError(message, column=call.only_column)
        translator.notes[call] = f"The columns of {call.label} are orthogonal in the rows of the fit, as R's are."
    return Factor(call.label, degrees[0], degrees=degrees)


def _orthonormal(number: Expr, values: Floats, weights: Floats, degree: int) -> list[Expr]:
    """Each as a product over its roots, which is short in a cell and loses no digits.

    The polynomials follow β p' = (x − α) p − β₀ p₀, and their roots are the eigenvalues of the matrix of α and β.
    """
    mean, size = np.average(values, weights=weights), float(np.abs(values).max())
    centred, norm = values - mean, math.sqrt(weights.sum())
    before, current = np.zeros(len(values)), np.full(len(values), 1 / norm)
    alphas, betas, polynomials = [], [0.0], []
    for _ in range(degree):
        alphas.append(weights @ (centred * current**2))
        roots = mean + np.linalg.eigvalsh(np.diag(alphas) + np.diag(betas[1:], -1))
        following = (centred - alphas[-1]) * current - betas[-1] * before
        betas.append(math.sqrt(weights @ following**2))
        before, current, norm = current, following / betas[-1], norm * betas[-1]
        polynomials.append(multiplied(_less(number, rounded(root, size)) for root in roots) / rounded(norm, norm))
    return polynomials


def rounded(number: float, size: float) -> float:
    """To 13 digits of a number of that size: a spreadsheet reads 15 at most, and the last two are noise."""
    return round(float(number), 12 - math.floor(math.log10(size))) if 0 < size < math.inf else number


def _less(number: Expr, amount: float) -> Expr:
    if amount == 0:
        return number
    return number - amount if amount > 0 else number + -amount
