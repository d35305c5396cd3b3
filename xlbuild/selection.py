"""Backward selection: drop the least significant predictor until the rest pass."""

from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from xlbuild.design import Term
from xlbuild.estimation.newton import inverse
from xlbuild.families.model import Model
from xlbuild.fitted import SelectionStep
from xlbuild.fitting import fit_without_repeats
from xlbuild.formula import Floats


def backward(model: Model) -> Model:
    """Every step is fitted to the same rows."""
    steps: list[SelectionStep] = []
    screened = model.candidates
    while removable := _removable(model):
        candidates = {term: _tested(model, term) for term in removable}
        # Of two terms that repeat each other, the later goes.
        idle = [term for term, step in candidates.items() if not step.degrees_of_freedom]
        weakest = idle[-1] if idle else max(candidates, key=lambda term: candidates[term].p_value)
        if candidates[weakest].p_value < model.recipe.significance:
            break
        steps.append(candidates[weakest])
        model = fit_without_repeats(model.data.without(weakest))
    return replace(model, steps=steps, candidates=screened)


def _removable(model: Model) -> list[Term]:
    """Not one that is part of an interaction, and not the last term or the last switch."""
    terms = [term for term in model.data.all_terms if term or not model.recipe.switches]
    return [term for term in terms if term and len(terms) > 1 and not any(set(term) < set(other) for other in terms)]


def _tested(model: Model, term: Term) -> SelectionStep:
    estimate, positions = model.estimate, model.parameters_of(term)
    b, covariance = estimate.coefficients[positions], estimate.covariance[np.ix_(positions, positions)]
    if positions and model.data.repeats:
        own = _own_directions(model, term)
        b, covariance = own.T @ b, own.T @ covariance @ own
    wald = float(b @ inverse(covariance) @ b) if len(b) else 0.0
    p_value = float(chdtrc(len(b), wald)) if len(b) else 1.0
    return SelectionStep(model.data.name_of(term), wald, len(b), p_value, estimate.log_likelihood)


def _own_directions(model: Model, term: Term) -> Floats:
    """What the model would lose with a term: not what other terms' dummies, left out as repeats, would take over."""
    from scipy.linalg import null_space  # slow to import, and seldom needed

    data = model.data
    predictors = [each for each in data.predictors if each.term == term]
    others = [repeat for repeat in data.repeats if repeat.predictor.term != term]
    taken_over = [[0.0] * len(predictors), *([repeat.made_of.get(each, 0) for each in predictors] for repeat in others)]
    equations = len(model.parameters_of(term)) // len(predictors)
    return np.asarray(np.kron(np.eye(equations), null_space(np.array(taken_over))), dtype=float)
