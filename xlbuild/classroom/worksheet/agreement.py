"""Holding a key's formulas against Python's fit, so that a wrong worksheet is never handed out."""

import numpy as np

from xlbuild import names
from xlbuild.classroom.worksheet.questions import true_figures
from xlbuild.families.model import Model
from xlbuild.formula import Floats
from xlbuild.xlsx import Book

CLOSE = 1e-6  # relative. Formulas that are equal in algebra differ by far less, and any mistake by far more


def tolerance(model: Model) -> float:
    return max(CLOSE, 100 * model.estimate.precision)


def disagreement(key: Book, model: Model, case_design: Floats) -> str | None:
    """The first figure on which they differ, in words."""
    estimate, probability = model.estimate, true_figures(model, case_design)[names.NEW_PROBABILITY.key]
    figures = {
        "log-likelihood": (names.LOG_LIKELIHOOD, np.array([estimate.log_likelihood]), 0.0),
        "standard error": (names.STD_ERRORS, estimate.std_errors, 0.0),
        "new case's probability": (names.NEW_PROBABILITY, probability, 1e-3),  # a tiny one is a difference of others
    }
    values = key.calculate(ref.key for ref, _, _ in figures.values())
    for name, (ref, expected, floor) in figures.items():
        found = values[ref.key].numbers_or(np.nan).ravel()
        agrees = np.abs(found - expected) <= tolerance(model) * (np.abs(expected) + floor)
        if not agrees.all():
            at = int(agrees.argmin())
            shown = f"{found[at]:.8g}" if np.isfinite(found[at]) else "no number"
            return f"the {name} in {key.address(ref[0, at])} is {shown}, where Python's fit gives {expected[at]:.8g}"
    return None
