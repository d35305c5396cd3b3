"""Naming what went wrong in a range, from how its values differ from the right ones."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.classroom.marking.trial import Trial
from xlbuild.classroom.marks import NOT_DONE, Verdict
from xlbuild.classroom.submissions.dialect import has_unknown_function
from xlbuild.classroom.submissions.submission import Area, Reading, Submission
from xlbuild.errors import quoted
from xlbuild.estimation.newton import inverse
from xlbuild.formula import Floats, Ref, Scalar, Values

TYPED, NOT_FILLED = "Typed or pasted numbers", "Not filled to the end"
_BEYOND_THE_ENGINE = ("#NAME?", "#N/IMPL", "#N/IMPL!", "#ERROR!")
_REFERENCE = re.compile(r"[A-DF-Za-df-z_]|(?<![\d.])[Ee]")  # any letter but an exponent's

_TABLES = [name.key for name in (names.DESIGN, names.PROBABILITIES, ours.NEW_DESIGN, names.LINEAR_PREDICTOR)]

_EXPLANATIONS = {
    NOT_DONE: "The cell is empty.",
    NOT_FILLED: "The cell is empty. Fill the formula over the whole range.",
    TYPED: "The cell does not follow when the data and coefficients change. It needs a formula.",
    "LOG for LN": "It uses LOG, which is to base 10. The natural log is LN.",
    "One-tailed p": "This p-value is one-tailed. A two-tailed p-value is twice the tail beyond |z|.",
    "No ABS in p": "It goes wrong for one sign of z. Take the tail beyond the absolute value, ABS.",
    "First row, not the diagonal": "It reads the matrix's first row or column. The variances are on its diagonal.",
    "No square root": "This is the variance. A standard error is its square root.",
    "Not inverted": "This is the matrix before inverting. The covariance matrix is its inverse.",
    "Wrong sign": "The size is right, but the sign is wrong.",
    "The other outcome": "This is 1 minus the right value, so it is for the opposite outcome.",
    "The other level": "This dummy is 1 where it should be 0, and 0 where it should be 1.",
    "Upside down": "This is 1 divided by the right value.",
    "Locked reference": "Every cell repeats the first. A $ locks a reference that should move as you fill.",
    "Unlocked reference": "The first cell is right, but a reference moved as you filled. Lock it with $ signs.",
    "TRUE or FALSE": "It gives TRUE or FALSE, which Excel's SUMPRODUCT and MMULT do not read as 1 or 0. Use IF.",
}
# Values that an engine's late recalculation could not have given.
BEYOND_DOUBT = _EXPLANATIONS.keys() - {"Locked reference", "Unlocked reference", NOT_DONE, NOT_FILLED}


@dataclass(frozen=True)
class Evidence:
    """One range under the trial, with all that it rests on put right."""

    name: Ref
    area: Area
    found: Reading
    stored: Reading  # as the student's own program left it
    submission: Submission
    trial: Trial
    truth: Mapping[str, Values]

    @property
    def expected(self) -> Floats:
        return self.truth[self.name.key].numbers

    def agrees_with(self, numbers: Floats) -> NDArray[np.bool_]:
        return self.trial.agreeing(self.name, self.found.numbers, numbers)


def diagnose(evidence: Evidence) -> Verdict | None:
    """None if the range is right."""
    wrong = ~evidence.agrees_with(evidence.expected)
    if not wrong.any():
        return None
    index = int(wrong.argmax())
    cell, value = str(evidence.area.cell(index)), evidence.found.cells[index]
    if evidence.area.is_guessed:
        return Verdict("review", "Cells not found", cell, f"The name {evidence.name.key} has lost its cells.")
    if _is_beyond_the_engine(evidence, index):
        return not_calculated(cell)
    if mistake := _named(evidence, wrong, index):
        return Verdict("wrong", mistake, cell, _EXPLANATIONS[mistake])
    if _is_error(value):
        return Verdict("wrong", "An error value", cell, f"It gives the error {value}.")
    # To three digits: the trial is the whole class's, so a classmate could type a longer number in and pass.
    found, right = f"{value:.3g}" if isinstance(value, float) else quoted(value), f"{evidence.expected.flat[index]:.3g}"
    close = "is close, but not exact. Use the task's own equation over all the rows, and do not round"
    outcome = f"gives {found} where {right} is right" if found != right else close
    return Verdict("wrong", "Wrong result", cell, f"Tried on other data, it {outcome}.")


def not_calculated(cell: str) -> Verdict:
    return Verdict("review", "Not calculated", cell, "The marker cannot calculate this formula, or one that it reads.")


def _is_error(value: Scalar) -> bool:
    return isinstance(value, str) and value.startswith("#")


def _is_beyond_the_engine(evidence: Evidence, index: int) -> bool:
    """Unless the student's own program failed there too."""
    value, stored = evidence.found.cells[index], evidence.stored.cells[index]
    if _is_error(stored) and stored not in _BEYOND_THE_ENGINE[1:]:
        return False
    formulas = (evidence.submission.formula(evidence.area, at) or "" for at in {0, index})
    if value in _BEYOND_THE_ENGINE or any(map(has_unknown_function, formulas)):
        return True
    starts_wrong = index < len(evidence.area.columns) and (index == 0 or len(evidence.area.rows) > 1)
    failed = evidence.stored.numbers[np.isnan(evidence.found.numbers)]  # a program that stores nothing leaves zeros
    return bool(_is_error(value) and starts_wrong and np.isfinite(failed).all() and failed.any())


def _named(evidence: Evidence, wrong: NDArray[np.bool_], index: int) -> str | None:
    found, value = evidence.found.numbers, evidence.found.cells[index]
    formula = evidence.submission.formula(evidence.area, index)
    if value is None:
        return NOT_DONE if index < found.shape[1] and np.isnan(found[wrong]).all() else NOT_FILLED
    if isinstance(value, bool):
        return "TRUE or FALSE"
    # Columns may hold unlike formulas, so look at the first that is wrong. A row or a matrix is one formula.
    column = index % found.shape[1]
    part = np.s_[:, column : column + 1] if evidence.name.key in _TABLES else np.s_[:, :]
    is_stuck = np.array_equal(found[part][wrong[part]], evidence.stored.numbers[part][wrong[part]])
    if isinstance(value, float) and (not _REFERENCE.search(formula) if formula else is_stuck):
        return TYPED
    with np.errstate(all="ignore"):
        for mistake, numbers in _usual_mistakes(evidence):
            alike = evidence.agrees_with(numbers) | (np.isnan(numbers) & np.isnan(found))
            if alike[part].all() and evidence.agrees_with(numbers)[part].any():
                return mistake
    found, wrong, expected = found[part].ravel(), wrong[part].ravel(), evidence.expected[part].ravel()
    if wrong[0]:
        return None
    if (found == found[0]).all():
        return "Locked reference"
    return "Unlocked reference" if wrong[1:][expected[1:] != 0].sum() > 0.9 * np.count_nonzero(expected[1:]) else None


def _usual_mistakes(evidence: Evidence) -> Iterator[tuple[str, Floats]]:
    """Each with the values that it would give."""
    key, right = evidence.name.key, evidence.expected
    covariance, z = (evidence.truth[name.key].numbers for name in (names.COVARIANCE, names.Z_VALUES))
    if key == names.P_VALUES.key:
        yield from (("One-tailed p", numbers) for numbers in (right / 2, ndtr(z), ndtr(-z), 1 - right / 2))
        yield from (("No ABS in p", numbers) for numbers in (2 * ndtr(z), 2 * ndtr(-z)))
    if key == names.STD_ERRORS.key:
        yield from (("First row, not the diagonal", np.sqrt(row)) for row in (covariance[:1], np.abs(covariance[:1])))
        yield "No square root", right**2
    if key == names.VARIANCES.key:
        yield "First row, not the diagonal", covariance[:, :1]
    if key == names.COVARIANCE.key:
        yield "Not inverted", inverse(covariance)
    yield "LOG for LN", right / math.log(10)
    yield "Wrong sign", -right
    yield "The other level" if key in (names.DESIGN.key, ours.NEW_DESIGN.key) else "The other outcome", 1 - right
    yield "Upside down", 1 / right
