"""Maximum-likelihood estimates, or a refusal that names the cause."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from xlbuild.cores import one_blas_thread
from xlbuild.errors import EstimationError
from xlbuild.estimation.collinearity import WORST_CONDITION, condition, refuse_collinear
from xlbuild.estimation.likelihood import Derivatives, Floats, Likelihood, weighted_gram
from xlbuild.estimation.newton import MOST_TRIALS, Maximum, inverse, maximise
from xlbuild.estimation.separation import refuse_separated

SAMPLE_FROM, THINNING = 50_000, 17  # rows; a prime, so as not to fall in step with a panel


@dataclass(frozen=True, eq=False)
class Estimate:
    labels: list[str]
    start: Floats
    coefficients: Floats
    information: Floats
    inverse_information: Floats  # for Newton's step and for leverage, whichever errors are reported
    covariance: Floats  # as reported
    log_likelihood: float
    trials: int | None  # from a cold start, if that is how it was found
    precision: float  # the relative error that inverting the information may bring, as a power of ten

    @property
    def std_errors(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    @property
    def z_values(self) -> Floats:
        return self.coefficients / self.std_errors

    @property
    def p_values(self) -> Floats:
        return 2 * ndtr(-np.abs(self.z_values))


# From the likelihood, the estimates and the inverse information.
Covariance = Callable[[Likelihood, Floats, Floats], Floats]


def estimate(likelihood: Likelihood, covariance_of: Covariance) -> Estimate:
    labels, start, rows = likelihood.labels, likelihood.start(), len(likelihood.design)
    with np.errstate(all="ignore"), one_blas_thread():
        at_start, maximum = _from_a_sample(likelihood, start) or _from_cold(likelihood, start)
        trials = maximum.trials if rows < SAMPLE_FROM else None
        while likelihood.refine(maximum.parameters):
            maximum = _maximum(likelihood, maximum.parameters, likelihood.derivatives(maximum.parameters))
        log_likelihood, _, observed = maximum.derivatives
        information = likelihood.reported_information(maximum.parameters, observed)
        inverse_information = inverse(information)
        covariance = covariance_of(likelihood, maximum.parameters, inverse_information)
    rounding = 100 * np.finfo(float).eps * max(condition(information), condition(at_start.information))
    precision = 10.0 ** math.ceil(math.log10(max(likelihood.finest_precision, rounding)))
    return Estimate(
        labels,
        start,
        maximum.parameters,
        information,
        inverse_information,
        covariance,
        log_likelihood,
        trials,
        precision,
    )


def cold_trials(likelihood: Likelihood) -> int:
    """How many a sheet needs, which cannot start from a sample."""
    with np.errstate(all="ignore"), one_blas_thread():
        return _from_cold(likelihood, likelihood.start())[1].trials


def _from_a_sample(likelihood: Likelihood, start: Floats) -> tuple[Derivatives, Maximum] | None:
    """A sample's estimates save a third of the passes over a large table. None if they do not lead to the maximum."""
    if len(likelihood.design) < SAMPLE_FROM:
        return None
    sample = likelihood.thinned(THINNING)
    at_start = sample.derivatives(start)
    if condition(at_start.information) > WORST_CONDITION:
        return None
    rough = maximise(sample, start, at_start, 12)
    if rough is None:
        return None
    maximum = maximise(likelihood, rough.parameters, likelihood.derivatives(rough.parameters), 12)
    return (at_start, maximum) if maximum and condition(maximum.derivatives.information) <= WORST_CONDITION else None


def _from_cold(likelihood: Likelihood, start: Floats) -> tuple[Derivatives, Maximum]:
    at_start = likelihood.derivatives(start)
    if condition(at_start.information) > WORST_CONDITION:
        _refuse_design(likelihood)
        refuse_collinear(at_start.information, likelihood.labels)
    return at_start, _maximum(likelihood, start, at_start)


def _refuse_design(likelihood: Likelihood) -> None:
    """Speak of the predictors, where they are at fault, rather than of each equation's parameters."""
    design, names, has_constant = likelihood.design, list(likelihood.predictors), bool(likelihood.intercepts)
    if has_constant and not likelihood.has_constant:
        design, names = np.column_stack([np.ones(len(design)), design]), ["the cutpoints", *names]
    gram = weighted_gram(design, likelihood.weights)
    if condition(gram) > WORST_CONDITION:
        refuse_collinear(gram, names, has_constant)


def _maximum(likelihood: Likelihood, start: Floats, derivatives: Derivatives) -> Maximum:
    maximum = maximise(likelihood, start, derivatives)
    if maximum and condition(maximum.derivatives.information) <= WORST_CONDITION:
        return maximum
    refuse_separated(likelihood.separation_constraints(), likelihood.labels, likelihood.intercepts)
    if maximum:
        refuse_collinear(maximum.derivatives.information, likelihood.labels)
    raise EstimationError(
        f"The fit did not converge in {MOST_TRIALS} steps of Newton's method. "
        "Look for extreme outliers, and take their logs or leave them out."
    )
