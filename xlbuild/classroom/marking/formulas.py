"""Marking the steps that ask for formulas, by how they behave on the trial's data and coefficients.

The first step that fails is wrong. Its cells are then given the right values and the rest are tried again,
so a mistake costs its own step alone. So does a fill that stops short, though later steps stop at the same place.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.classroom.marking.mistakes import BEYOND_DOUBT, NOT_FILLED, Evidence, diagnose
from xlbuild.classroom.marking.trial import Trial
from xlbuild.classroom.marks import NOT_DONE, RIGHT, Verdict
from xlbuild.classroom.submissions.submission import Reading, Submission
from xlbuild.classroom.worksheet import Worksheet
from xlbuild.classroom.worksheet.steps import NEW_CASE, SOLVER, filled_ranges
from xlbuild.errors import counted
from xlbuild.families.lesson import Task
from xlbuild.formula import Floats, Place, Ref

# Nine tenths of the cost of calculating. The steps before them are tried without.
MATRICES = (names.WEIGHT_MATRIX, names.INFORMATION, names.COVARIANCE)
_INPUTS = (ours.SAMPLE, names.NEW_INPUTS, names.COEFFICIENTS)
_GIVEN = (names.OUTCOME, names.ROW_WEIGHT, names.WEIGHT_MATRIX, names.INFORMATION)
_LOST = Verdict("review", "Cells not found", "", "Cells that this task needs were deleted or moved.")


class _Stop(NamedTuple):
    """A fill that stops short: so many cells of a column, or of a lone row, were filled.

    A student who drags several columns at once, or each as far as the last, slips only once.
    """

    filled: int
    length: int


class FormulaMarker:
    def __init__(self, worksheet: Worksheet, trial: Trial, case_design: Floats, stored: Mapping[str, Reading]) -> None:
        self._trial, self._stored = trial, stored
        self._cases = trial.cases_unlike(case_design)
        self._truth = trial.with_case(self._cases[0])
        steps = [step for step in worksheet.steps if step.id != SOLVER]
        self._tasks = [step for step in steps if step.id in worksheet.points]
        asked = {ref.key for task in self._tasks for ref in task.ranges}
        solved = [*_GIVEN, *(ref for step in steps if step.id != NEW_CASE for ref in step.ranges)]
        self._given = [ref for ref in solved if ref.key not in asked and ref.key in self._truth]
        first_late = next(n for n, step in enumerate(steps) if step.id in ("weights", "information"))
        self._late = [step for step in steps[first_late:] if step.id != NEW_CASE and step in self._tasks]
        self._verdicts: dict[str, Verdict] = {}
        self._stops: set[_Stop] = set()  # those that a step has paid for
        self._is_sound = True  # whether all that went before could be put right

    def mark(self, without_matrices: Submission, whole: Callable[[], Submission]) -> dict[str, Verdict]:
        self._try(without_matrices, [task for task in self._tasks if task not in self._late], MATRICES)
        self._try(whole(), self._late, ())
        return self._verdicts

    def _try(self, submission: Submission, pending: list[Task], left_out: Sequence[Ref]) -> None:
        for ref in _INPUTS:
            self._is_sound &= self._put_right(submission, ref)
        for ref in self._given:
            if ref not in left_out:
                self._put_right(submission, ref)
        mended: set[str] = set()
        while pending:
            if any(verdict is not RIGHT for verdict in self._verdicts.values()):
                self._mend(submission, mended, pending)
            pending = self._judge(submission, pending)

    def _judge(self, submission: Submission, pending: list[Task]) -> list[Task]:
        """Those that are right or empty, and the first that is wrong. It gives the rest."""
        submission.calculate()
        self._verdicts |= {task.id: RIGHT for task in pending if self._is_right(submission, task)}
        unsettled = [task for task in pending if task.id not in self._verdicts]
        self._verdicts |= {task.id: fault for task in unsettled if (fault := _untouched(submission, task))}
        if unsettled and unsettled[0].id not in self._verdicts:
            first = unsettled[0]
            fault = RIGHT if self._is_excused(submission, first) else self._fault(submission, first)
            if fault is not RIGHT and fault.mistake not in BEYOND_DOUBT and submission.settle(*first.ranges):
                is_right = self._is_right(submission, first) or self._is_excused(submission, first)
                fault = RIGHT if is_right else self._fault(submission, first)
            self._verdicts[first.id] = self._charged(submission, first, fault) if fault.state == "wrong" else fault
        return [task for task in unsettled if task.id not in self._verdicts]

    def _is_excused(self, submission: Submission, task: Task) -> bool:
        return any(_is_right_as_far_as(stop, submission, task, self._trial) for stop in self._stops)

    def _charged(self, submission: Submission, task: Task, fault: Verdict) -> Verdict:
        """A wrong step pays for its short fills, and says so, whatever else is wrong with it."""
        if not (stops := _stops_of(submission, task)):
            return fault
        self._stops |= stops.keys()
        stop, cell = next(iter(stops.items()))
        explanation = (
            f"The fill stops short, leaving {counted(stop.length - stop.filled, 'cell')} empty from {cell}. Fill every "
            "formula to the end of its range. Later tasks lose nothing for stopping at the same place."
        )
        if fault.cell == str(cell):
            return replace(fault, mistake=NOT_FILLED, explanation=explanation)
        return replace(fault, explanation=f"{fault.explanation} {explanation}")

    def _put_right(self, submission: Submission, ref: Ref) -> bool:
        return submission.write(ref, self._truth[ref.key])

    def _mend(self, submission: Submission, mended: set[str], pending: Sequence[Task]) -> None:
        """The right steps too, since one may have been making up for a wrong one."""
        if "weights" not in mended and pending[0] in self._late and not any(t.answer in MATRICES for t in pending):
            submission.clear(names.WEIGHT_MATRIX)  # nothing needs it any more, and it is slow to write
            mended.add("weights")
        for task in self._tasks:
            if task.id in self._verdicts and task.id not in mended and task.id != NEW_CASE:
                mended.add(task.id)
                is_right = self._verdicts[task.id] is RIGHT
                for ref in () if is_right and not self._stops else task.working:  # an excused step's is short
                    self._put_right(submission, ref)
                self._is_sound &= self._put_right(submission, task.answer) or is_right

    def _is_right(self, submission: Submission, task: Task) -> bool:
        if task.id == NEW_CASE:
            return self._predicts_every_case(submission)
        return self._agrees(submission, task.answer, self._truth[task.answer.key].numbers)

    def _agrees(self, submission: Submission, ref: Ref, expected: Floats) -> bool:
        found = submission.read(ref)
        return found is not None and bool(self._trial.agreeing(ref, found.numbers, expected).all())

    def _predicts_every_case(self, submission: Submission) -> bool:
        """One is not enough: a dummy that was typed in is right for half of them. A case that fails stays in place."""
        for _ in self._cases[1:]:
            if not self._predicts(submission):
                return False
            self._cases = [*self._cases[1:], self._cases[0]]
            self._truth = self._trial.with_case(self._cases[0])
            self._put_right(submission, names.NEW_INPUTS)
            submission.calculate()
        return self._predicts(submission)

    def _predicts(self, submission: Submission) -> bool:
        row, expected = self._cases[0], [self._truth[names.NEW_PROBABILITY.key].numbers]
        # The new case is a row of the data. A mistake that is repeated from that row has been paid for.
        if (own := submission.read(names.PROBABILITIES)) and np.ptp(own.numbers[:, 0]) > 0:
            stored = self._stored.get(names.PROBABILITIES.key)
            if stored is None or not np.array_equal(stored.numbers[row], own.numbers[row]):
                expected.append(own.numbers[row : row + 1])
        return any(self._agrees(submission, names.NEW_PROBABILITY, each) for each in expected)

    def _fault(self, submission: Submission, task: Task) -> Verdict:
        """The first in its cells, though not in working that was left empty beside an answer."""
        faults: list[Verdict] = []
        for ref in task.ranges:
            area, found = submission.area(ref), submission.read(ref)
            if area and found:
                evidence = Evidence(ref, area, found, self._stored[ref.key], submission, self._trial, self._truth)
                faults += filter(None, [diagnose(evidence)])
        if not self._is_sound or submission.area(task.answer) is None:
            return _LOST
        attempts = [fault for fault in faults if fault.mistake != NOT_DONE] or faults
        return next((fault for fault in attempts if fault.state == "review"), attempts[0])


def _untouched(submission: Submission, task: Task) -> Verdict | None:
    area = submission.area(task.answer)
    if area is None or area.is_guessed or not submission.is_empty(area):
        return None
    return Verdict("wrong", NOT_DONE, str(area.cell(0)), "The cells that are marked, from this one on, are empty.")


def _stops_of(submission: Submission, task: Task) -> dict[_Stop, Place]:
    """Each with its first empty cell. Less than half a fill is no slip, but work left undone."""
    stops: dict[_Stop, Place] = {}
    for ref in filled_ranges(task):
        area, reading = submission.area(ref), submission.read(ref)
        if area is None or reading is None:
            continue
        is_empty = np.array([cell is None for cell in reading.cells])
        positions = np.arange(len(is_empty)).reshape(reading.numbers.shape)
        for line in _upright(positions).T:
            filled = len(line) - int(is_empty[line].sum())
            if len(line) / 2 <= filled < len(line) and is_empty[line[filled:]].all():
                stops.setdefault(_Stop(filled, len(line)), area.cell(int(line[filled])))
    return stops


def _is_right_as_far_as(stop: _Stop, submission: Submission, task: Task, trial: Trial) -> bool:
    """Its own fill stops there too, or it is a sum over just those rows."""
    if (found := submission.read(task.answer)) is None:
        return False
    if task.answer.key in (sums := trial.sums_over(stop.filled, stop.length)):
        return bool(trial.agreeing(task.answer, found.numbers, sums[task.answer.key].numbers).all())
    if stop not in _stops_of(submission, task):
        return False
    agrees = _upright(trial.agreeing(task.answer, found.numbers, trial.values[task.answer.key].numbers))
    is_square = agrees.shape[1] == stop.length  # W has a column for each row
    return bool(agrees[: stop.filled, : stop.filled if is_square else None].all())


def _upright(cells: NDArray[Any]) -> NDArray[Any]:
    return cells.T if len(cells) == 1 else cells
