"""A fill that stops short. A student who drags several columns at once, or each as far as the last, slips only once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlbuild.classroom.marking.trial import Trial
from xlbuild.classroom.submissions.submission import Submission
from xlbuild.classroom.worksheet.steps import filled_ranges
from xlbuild.families.lesson import Task
from xlbuild.formula import Place


class Stop(NamedTuple):
    """So many cells of a column, or of a lone row, were filled."""

    filled: int
    length: int


def stops_of(submission: Submission, task: Task) -> dict[Stop, Place]:
    """Each with its first empty cell. Less than half a fill is no slip, but work left undone."""
    stops: dict[Stop, Place] = {}
    for ref in filled_ranges(task):
        area, reading = submission.area(ref), submission.read(ref)
        if area is None or reading is None:
            continue
        is_empty = np.array([cell is None for cell in reading.cells])
        positions = np.arange(len(is_empty)).reshape(reading.numbers.shape)
        for line in _upright(positions).T:
            filled = len(line) - int(is_empty[line].sum())
            if len(line) / 2 <= filled < len(line) and is_empty[line[filled:]].all():
                stops.setdefault(Stop(filled, len(line)), area.cell(int(line[filled])))
    return stops


def is_right_as_far_as(stop: Stop, submission: Submission, task: Task, trial: Trial) -> bool:
    """Its own fill stops there too, or it is a sum over just those rows."""
    if (found := submission.read(task.answer)) is None:
        return False
    if task.answer.key in (sums := trial.sums_over(stop.filled, stop.length)):
        return bool(trial.agreeing(task.answer, found.numbers, sums[task.answer.key].numbers).all())
    if stop not in stops_of(submission, task):
        return False
    agrees = _upright(trial.agreeing(task.answer, found.numbers, trial.values[task.answer.key].numbers))
    is_square = agrees.shape[1] == stop.length  # W has a column for each row
    return bool(agrees[: stop.filled, : stop.filled if is_square else None].all())


def _upright(cells: NDArray[Any]) -> NDArray[Any]:
    return cells.T if len(cells) == 1 else cells
