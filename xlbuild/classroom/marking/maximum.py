"""Marking Solver's cells: are they at the maximum, either the true one or that of the student's own sheet?"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlbuild import names
from xlbuild.classroom.marking.trial import whitening
from xlbuild.classroom.marks import NOT_DONE, RIGHT, Verdict
from xlbuild.classroom.submissions.submission import Reading, Submission
from xlbuild.estimation.likelihood import Derivatives
from xlbuild.families.model import Model
from xlbuild.formula import Floats, Values

SOLVER_CONVERGENCE = 1e-4  # its default: it stops once the objective changes by a smaller share than this
NEAR = 2.0  # in log-likelihood: every coefficient is then within two standard errors
_STEP = 0.1  # in standard errors


def allowance(log_likelihood: float) -> float:
    """How far short of the maximum Solver may stop."""
    return float(np.clip(2 * SOLVER_CONVERGENCE * abs(log_likelihood), 0.01, 0.25))


class _Climb(NamedTuple):
    """In log-likelihood."""

    done: float  # since the starting values
    left: float

    @property
    def is_near_the_top(self) -> bool:
        return self.left <= min(NEAR, self.done / 10)


class Maximum(NamedTuple):
    verdict: Verdict
    is_fitted: bool  # at or near some maximum, so that the questions can be answered from the sheet


def judge_maximum(submission: Submission, typed: Reading | None, model: Model, start: Floats) -> Maximum:
    """It leaves other coefficients in the submission's cells."""
    area = submission.area(names.COEFFICIENTS)
    if typed is None or area is None:
        return Maximum(Verdict("review", "Cells not found", "", "The coefficients' cells were deleted or moved."), True)
    coefficients, estimate = typed.numbers.ravel(), model.estimate

    def wrong(mistake: str, explanation: str, index: int = 0, is_fitted: bool = False) -> Maximum:
        verdict = Verdict(area.if_not_right, mistake, str(area.cell(index)), explanation)
        return Maximum(verdict, is_fitted or area.is_guessed)

    if not typed.is_numeric:
        explanation = "A coefficient is not a number. Paste only the values of Newton's step: a link to it is circular."
        return wrong("Not a number", explanation, int(np.isnan(coefficients).argmax()))
    if np.array_equal(coefficients, start):
        return wrong(NOT_DONE, "The coefficients are still at their starting values. Run Solver, or Newton's steps.")
    with np.errstate(all="ignore"):
        here, at_start = (model.likelihood.derivatives(each) for each in (coefficients, start))
    true = _Climb(here.log_likelihood - at_start.log_likelihood, estimate.log_likelihood - here.log_likelihood)
    if true.left <= (allowed := allowance(estimate.log_likelihood)):
        return Maximum(RIGHT, True)
    own = _climb_on_own_sheet(submission, coefficients, start, whitening(estimate.covariance))
    if own.left <= allowed < own.done:  # a total that never moves has not been maximised
        return Maximum(RIGHT, True)
    is_near = true.is_near_the_top or (own.is_near_the_top and own.done > allowed)
    held = np.abs(coefficients) < 1e-9
    if (held | (coefficients > 0)).all() and (held & (estimate.coefficients < 0)).any():
        explanation = (
            "Solver was left non-negative, so it held at 0 a coefficient that should be negative. Untick “Make "
            "Unconstrained Variables Non-Negative”, and solve again."
        )
        is_near = is_near or _Climb(true.done, _left_if_held(here, held)).is_near_the_top
        first = int((held & (estimate.coefficients < 0)).argmax())
        return wrong("Solver left non-negative", explanation, first, is_near)
    return wrong(
        "Not at the maximum",
        "Other coefficients give a higher log-likelihood. Set Solver to Max over all the coefficients, or take more "
        "of Newton's steps, and do so again after any change to an earlier task. Newton's steps need a right "
        "covariance matrix, so if they do not settle, mend that first.",
        is_fitted=is_near,
    )


def _left_if_held(here: Derivatives, held: NDArray[np.bool_]) -> float:
    """What one of Newton's steps would gain, with no coefficient let below zero."""
    free = ~held | (here.score > 0)
    score, information = here.score[free], here.information[np.ix_(free, free)]
    try:
        return abs(float(score @ np.linalg.solve(information, score))) / 2
    except np.linalg.LinAlgError:
        return np.inf


def _climb_on_own_sheet(submission: Submission, coefficients: Floats, start: Floats, moves: Floats) -> _Climb:
    """A parabola through three points in each direction says how much higher the student's own total could go."""

    def total(at: Floats) -> float:
        submission.write(names.COEFFICIENTS, Values.of(at))
        submission.calculate()
        submission.settle(names.LOG_LIKELIHOOD)
        reading = submission.read(names.LOG_LIKELIHOOD)
        return float(reading.numbers.item()) if reading else np.nan

    here, gain = total(coefficients), 0.0
    for move in _STEP * moves.T:
        ahead, behind = total(coefficients + move), total(coefficients - move)
        curvature = 2 * here - ahead - behind
        gain += (ahead - behind) ** 2 / (8 * curvature) if curvature > 1e-9 else abs(ahead - behind) / _STEP**2
        if not gain <= NEAR:
            return _Climb(0, np.inf)
    return _Climb(here - total(start), gain)
