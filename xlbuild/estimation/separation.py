"""Separation, decided by linear programming: a direction in which the likelihood rises for ever."""

from collections.abc import Sequence

import numpy as np

from xlbuild.errors import EstimationError, listed, quoted
from xlbuild.estimation.likelihood import Floats

_SLACK = 1e-9
_BATCH = 2_000  # rows that join the programme at a time


def refuse_separated(margins: Floats, labels: Sequence[str], free: list[int]) -> None:
    """Returns only if the data is not separated. The `free` parameters, the intercepts, are never blamed."""
    margins = margins / np.abs(margins).max(axis=0).clip(min=1e-300)
    direction = _direction(margins, list(range(len(labels))), free)
    if direction is None:
        return
    # Blame no term that the others can do without.
    blamed = [i for i in np.argsort(np.abs(direction)).tolist() if abs(direction[i]) > _SLACK and i not in free]
    for position in list(blamed):
        rest = [i for i in blamed if i != position]
        if rest and _direction(margins, rest + free, free) is not None:
            blamed = rest
    terms = listed(quoted(labels[position]) for position in sorted(blamed or free))
    predict = "together predict" if len(blamed) > 1 else "predicts"
    hint = " If they are the dummies of one column, look at its reference level." if len(blamed) > 1 else ""
    raise EstimationError(
        f"There is separation: {terms} {predict} the outcome perfectly in some or all rows, so no finite estimate "
        f"exists.{hint} Leave the term out, merge rare levels in a recipe, or bring more data."
    )


def _direction(margins: Floats, columns: list[int], free: list[int]) -> Floats | None:
    """The d of least absolute sum with M d >= 0 and a mean margin of 1, if there is one."""
    from scipy.optimize import linprog  # slow to import, and seldom needed

    margins = margins[:, columns]
    cost = np.tile([0.0 if column in free else 1.0 for column in columns], 2)
    mean = margins.mean(axis=0)
    if not (scale := np.abs(mean).max()):
        return None
    active = np.arange(0, len(margins), max(1, len(margins) // _BATCH))
    while True:
        rows = margins[active]
        answer = linprog(
            cost, np.hstack([-rows, rows]), np.zeros(len(rows)), [np.append(mean, -mean) / scale], [1],
            options={"primal_feasibility_tolerance": _SLACK},
        )  # fmt: skip
        if answer.x is None:
            return None
        direction = answer.x[: len(columns)] - answer.x[len(columns) :]
        achieved = margins @ direction
        achieved[active] = 0
        broken = np.flatnonzero(achieved < -_SLACK)
        if not broken.size:
            return np.asarray(direction)
        active = np.append(active, broken[np.argsort(achieved[broken])[:_BATCH]])
