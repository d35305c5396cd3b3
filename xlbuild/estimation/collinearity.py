"""Predictors that carry no information of their own."""

from collections.abc import Sequence
from typing import NoReturn

import numpy as np

from xlbuild.errors import EstimationError, listed, quoted
from xlbuild.estimation.likelihood import Floats
from xlbuild.estimation.newton import standardised

WORST_CONDITION = 4e10  # beyond it a spreadsheet's MINVERSE cannot be trusted to four digits


class Singular(EstimationError):
    """The rows cannot tell all of the coefficients apart."""


def condition(information: Floats) -> float:
    unitless, _ = standardised(information)
    return float(np.linalg.cond(unitless)) if np.isfinite(unitless).all() else np.inf


def refuse_collinear(information: Floats, labels: Sequence[str], first_is_constant: bool = False) -> NoReturn:
    """Names the first predictor that those before it determine."""
    size = next(n for n in range(1, len(labels) + 1) if condition(information[:n, :n]) > WORST_CONDITION)
    culprit, leading = quoted(labels[size - 1]), information[:size, :size]
    if not np.isfinite(leading).all():
        raise Singular(f"{culprit} is too large to calculate with. Divide it by a power of ten, or take its log.")
    if leading[-1, -1] == 0:
        raise Singular(f"{culprit} is constant: it is 0 in every row of the fit. Leave it out, or merge levels.")
    strengths, directions = np.linalg.eigh(standardised(leading)[0])
    loads = np.abs(directions[:, 0])
    partners = [label for label, load in zip(labels[: size - 1], loads, strict=False) if load > 1e-4 * loads.max()]
    exact = strengths[0] < 1e-14
    if first_is_constant and partners == [labels[0]]:
        fault = "is constant: it has the same value" if exact else "is nearly constant: it has almost the same value"
        advice = "Leave it out." if exact else "Subtract a typical value from it, as in I(year - 2000)."
        raise Singular(f"{culprit} {fault} in every row of the fit, so it is collinear with the constant. {advice}")
    raise Singular(
        f"{culprit} is {'' if exact else 'nearly '}collinear with {listed(map(quoted, partners))}: it can be worked "
        "out from them, so their effects cannot be told apart. Leave one out"
        + (
            " or, if they are dummies, merge one's level with another in a recipe."
            if exact
            else ", or subtract a typical value before taking a power, as in I((year - 2000)^2)."
        )
    )
