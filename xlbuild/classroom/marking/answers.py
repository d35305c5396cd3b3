"""Marking the questions, on the figures that the student saw."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from xlbuild import names
from xlbuild.classroom.marks import NOT_DONE, RIGHT, Verdict
from xlbuild.classroom.submissions.submission import Reading, Submission
from xlbuild.classroom.worksheet.questions import Question
from xlbuild.errors import printable, quoted
from xlbuild.families.model import Model
from xlbuild.formula import Floats, Ref, as_text
from xlbuild.reading import folded, tidy


@dataclass(frozen=True, eq=False)
class Shown:
    """A submission on its own data and coefficients."""

    stored: Mapping[str, Reading]
    untouched: Callable[[], Submission]

    @cached_property
    def calculated(self) -> Submission:
        submission = self.untouched()
        submission.calculate()
        submission.settle(names.PROBABILITIES, names.COVARIANCE, names.STD_ERRORS, names.P_VALUES)
        return submission

    def read(self, ref: Ref) -> Reading | None:
        """Some programs store no values, or zeros, and then they are calculated."""
        reading = self.stored.get(ref.key)
        is_final = not reading or (reading.is_numeric and reading.numbers.any()) or set(reading.cells) == {None}
        return reading if is_final else self.calculated.read(ref)


def text_of(reading: Reading | None) -> str:
    text = tidy(as_text(reading.cells[0])) if reading else ""
    return printable(text)[:2000]


def unfitted(verdict: Verdict, submission: Submission, question: Question) -> Verdict:
    """With no fit to read it from, even the true answer is only a guess."""
    area = submission.area(question.task.answer)
    if area is None or verdict.mistake == NOT_DONE:
        return verdict
    explanation = (
        "The coefficients are not at a maximum, so the sheet's figures cannot answer this. Maximise the "
        "log-likelihood first, and then answer from the new figures."
    )
    return Verdict("wrong", "Model not fitted", str(area.cell(0)), explanation)


def judge_answer(
    question: Question, submission: Submission, model: Model, figures: Mapping[str, Floats], shown: Shown
) -> Verdict:
    """Right by the true figures, or by the student's own."""
    answer = question.task.answer
    if (area := submission.area(answer)) is None:
        return Verdict("review", "Cells not found", "", "The answer's cell was deleted.")
    chosen = text_of(shown.read(answer) if submission.formula(area, 0) else submission.read(answer))
    if not chosen:
        return Verdict(area.if_not_right, NOT_DONE, str(area.cell(0)), "No answer was chosen.")
    if folded(chosen) == folded(question.answer(figures[question.reads.key], model)):
        return RIGHT
    own = shown.read(question.reads)
    if own and own.is_numeric and folded(chosen) == folded(question.answer(own.numbers.ravel(), model)):
        return RIGHT
    explanation = f"{quoted(chosen)} does not follow from the figures."
    return Verdict(area.if_not_right, "Wrong answer", str(area.cell(0)), explanation)
