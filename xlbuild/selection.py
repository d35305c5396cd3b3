"""Backward selection: drop the least significant predictor until the rest pass."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from xlbuild.design.terms import Term
from xlbuild.fitted import Fitted, Step, fit_study
from xlbuild.models.newton import inverse


def backward(fitted: Fitted) -> Fitted:
    """Every step is fitted to the same rows."""
    steps: list[Step] = []
    while candidates := {
        term: _tested(fitted, term) for term in _removable(fitted.study.terms, fitted.recipe.switches)
    }:
        weakest = max(candidates, key=lambda term: candidates[term].p_value)
        if candidates[weakest].p_value < fitted.recipe.significance:
            break
        steps.append(candidates[weakest])
        fitted = fit_study(fitted.study.without(weakest))
    return replace(fitted, steps=steps)


def _removable(terms: list[Term], switches: bool) -> list[Term]:
    """Not one that is part of an interaction, and not the last term or the last switch."""
    terms = [term for term in terms if term or not switches]
    return [term for term in terms if term and len(terms) > 1 and not any(set(term) < set(other) for other in terms)]


def _tested(fitted: Fitted, term: Term) -> Step:
    estimate, positions = fitted.estimate, fitted.parameters_of(term)
    b = estimate.coefficients[positions]
    wald = float(b @ inverse(estimate.covariance[np.ix_(positions, positions)]) @ b)
    return Step(fitted.study.name_of(term), wald, len(b), float(chdtrc(len(b), wald)), estimate.log_likelihood)
