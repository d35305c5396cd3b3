"""A scorecard's screening: which of the binned candidates go into the model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from xlbuild.design import PreparedData, Variable
from xlbuild.design.binning.bins import Bins
from xlbuild.errors import DataError, FormulaError, quoted
from xlbuild.families.model import Model
from xlbuild.fitted import Candidate

LEAST_INFORMATION, NEARLY_THE_SAME = 0.02, 0.95  # an information value, and a correlation


def screened(data: PreparedData, fit: Callable[[PreparedData], Model]) -> Model:
    if () not in data.terms or not data.binned:
        raise FormulaError('A scorecard needs a constant and at least one column, as in "default ~ .".')
    candidates = sorted(data.binned, key=lambda each: -each[1].information_value)
    reasons: dict[Variable, str] = {}

    def drop(variable: Variable, reason: str) -> None:
        nonlocal data
        reasons[variable], data = reason, data.without((variable.node,))

    for variable, bins in candidates:
        if reason := _alone(bins):
            drop(variable, reason)
    if not data.binned:
        best = candidates[0][1]
        raise DataError(
            f"No column can be used. The strongest is {quoted(best.name)}, with an information value of "
            f"{best.information_value:.3f}, and {_alone(best)}."
        )
    for variable, reason in _repeating(data).items():
        drop(variable, reason)
    # More evidence for the others must make the event rarer, so each slope is below 0.
    while (model := fit(data)).estimate.z_values[1:].max() > 0:
        variable, _ = data.binned[int(model.estimate.z_values[1:].argmax())]
        drop(variable, "beside the others its sign is wrong, so its riskier bins would earn more points")
    found = [
        Candidate(bins.name, bins.information_value, bins.used, reasons.get(each, "")) for each, bins in candidates
    ]
    return replace(model, candidates=found)


def _alone(bins: Bins) -> str:
    """Why it must go, whatever the others are."""
    is_weak = bins.information_value < LEAST_INFORMATION
    if not bins.obstacle and (bins.separates or (is_weak and bins.has_a_sure_end)):
        return "some of its values have one outcome only, so no points can be estimated. The outcome may have leaked in"
    return bins.obstacle or (f"its information value is under {LEAST_INFORMATION}" if is_weak else "")


def _repeating(data: PreparedData) -> dict[Variable, str]:
    """Those whose weights of evidence are nearly those of a stronger one that stays."""
    covariances = np.atleast_2d(np.cov(data.design[:, 1:], rowvar=False, aweights=data.weights))
    spreads = np.sqrt(np.diag(covariances))
    correlations = covariances / np.outer(spreads, spreads)
    kept: list[int] = []
    reasons = {}
    for at, (variable, _) in sorted(enumerate(data.binned), key=lambda each: -each[1][1].information_value):
        nearest = max(kept, key=np.abs(correlations[at]).__getitem__, default=None)
        if nearest is None or abs(correlations[at, nearest]) < NEARLY_THE_SAME:
            kept.append(at)
        else:
            name, correlation = data.binned[nearest][1].name, correlations[at, nearest]
            reasons[variable] = (
                f"it is nearly the same as {name}, which is stronger: they correlate at {correlation:.2f}"
            )
    return reasons
