"""A scorecard's screening: which of the binned candidates go into the model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

from xlbuild.design import PreparedData, Variable
from xlbuild.design.binning.bins import SPARE_BINS, Bins, Classes
from xlbuild.design.binning.search import LEAST_SHARE
from xlbuild.errors import DataError, FormulaError, quoted
from xlbuild.families.model import Model
from xlbuild.fitted import Candidate

LEAST_INFORMATION, NEARLY_THE_SAME = 0.02, 0.95  # an information value, and a correlation
MANY_LEVELS, CHANCE, HARDLY_EVER = 10, 0.01, 1e-6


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
    is_weak, count = bins.information_value < LEAST_INFORMATION, len(bins.classes.events)
    if bins.obstacle:
        return bins.obstacle
    if bins.separates or (is_weak and _has_a_sure_end(bins)):
        return "some of its values have one outcome only, so no points can be estimated. The outcome may have leaked in"
    if is_weak and count > 1 and bins.ordinary == 1 + SPARE_BINS:
        return (
            f"no split leaves {LEAST_SHARE:.0%} of the rows and both outcomes on each side, so its information value "
            f"is under {LEAST_INFORMATION}. To split it all the same, fix its bins in a recipe"
        )
    if is_weak:
        return f"its information value is under {LEAST_INFORMATION}"
    if bins.groups and count > MANY_LEVELS and _p_value(bins.classes) > CHANCE:
        return f"its {len(bins.groups)} levels differ no more than chance would make them"
    return ""


def _has_a_sure_end(bins: Bins) -> bool:
    """Whether too many classes at one end have the same outcome for that to be chance. No bin may."""
    events, others = bins.classes
    rate = bins.events.sum() / (bins.events + bins.others).sum()
    for own, other, share in [(events, others, rate), (others, events, 1 - rate)]:
        runs = (own[::way][np.cumsum(other[::way]) == 0].sum() for way in (1, -1))
        if share ** max(runs) < HARDLY_EVER:
            return True
    return False


def _p_value(classes: Classes) -> float:
    """Pearson's test that they all have one rate. Sorted by their rates, many levels always look informative."""
    rows = classes.events + classes.others
    events, rows = classes.events[rows > 0], rows[rows > 0]
    rate = events.sum() / rows.sum()
    return float(chdtrc(len(rows) - 1, ((events - rate * rows) ** 2 / (rows * rate * (1 - rate))).sum()))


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
                f"it is nearly the same as {name}, which is no weaker: they correlate at {correlation:.2f}"
            )
    return reasons
