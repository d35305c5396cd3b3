"""Newton's method with step halving."""

from dataclasses import dataclass

import numpy as np

from xlbuild.estimation.likelihood import Derivatives, Floats, Likelihood

MOST_TRIALS = 100
# Convergence is quadratic, so after a step this small the error is near that of rounding.
# The test is on the step, because under separation the score vanishes too but the step does not.
SMALLEST_MOVE = 1e-6
FAR = 1e-9  # a gain in the log-likelihood, for each observation
ROUNDING = 1e-10  # a relative fall in the log-likelihood that is no fall


@dataclass(frozen=True, eq=False)
class Maximum:
    parameters: Floats
    derivatives: Derivatives
    trials: int  # steps and halvings


def maximise(likelihood: Likelihood, parameters: Floats, here: Derivatives, most: int = MOST_TRIALS) -> Maximum | None:
    """From a start and its derivatives. None if no maximum is reached."""
    step, observations = None, likelihood.weights.sum()
    for trial in range(1, most + 1):
        if step is None:
            try:
                step = inverse(here.information) @ here.score
            except np.linalg.LinAlgError:
                return None
            # The largest move takes a pass over the rows, and cannot be small while the step gains this much.
            is_far = step @ here.score > FAR * observations
            move = 1 if is_far else likelihood.largest_move(step)
            if not np.isfinite(step).all() or not np.isfinite(move):
                return None
            if move < likelihood.negligible_move:
                return Maximum(parameters + step, here, trial)
        there = likelihood.derivatives(parameters + step)
        if move < SMALLEST_MOVE:
            return Maximum(parameters + step, there, trial)
        if there.log_likelihood >= here.log_likelihood * (1 + ROUNDING):
            parameters, here, step = parameters + step, there, None
        else:
            step = step / 2
    return None


def standardised(information: Floats) -> tuple[Floats, Floats]:
    """With ones on its diagonal, so that the predictors' units play no part, and the divisors."""
    scale = np.sqrt(np.diag(information))
    divisors = np.outer(scale, scale)
    return information / divisors, divisors


def inverse(information: Floats) -> Floats:
    unitless, divisors = standardised(information)
    return np.linalg.inv(unitless) / divisors
