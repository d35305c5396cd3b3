"""Marking one submitted file."""

import math
from collections.abc import Mapping
from pathlib import Path

from xlbuild import names
from xlbuild.classroom import marks
from xlbuild.classroom import names as ours
from xlbuild.classroom.course import Course
from xlbuild.classroom.manifest import Student
from xlbuild.classroom.marking.answers import Shown, judge_answer, text_of, unfitted
from xlbuild.classroom.marking.formulas import MATRICES, FormulaMarker
from xlbuild.classroom.marking.maximum import judge_maximum
from xlbuild.classroom.marking.mistakes import TYPED, not_calculated
from xlbuild.classroom.marking.trial import Trial
from xlbuild.classroom.marks import NOT_DONE, RIGHT, Upload, Verdict, Work
from xlbuild.classroom.samples.population import Sample
from xlbuild.classroom.submissions.submission import Reading, Submission
from xlbuild.classroom.submissions.unpacking import UnreadableError, unpack
from xlbuild.classroom.worksheet.questions import true_figures
from xlbuild.classroom.worksheet.steps import SOLVER
from xlbuild.errors import InputError, quoted
from xlbuild.formula import Floats, Scalar, as_text
from xlbuild.reading import folded


class Marker:
    def __init__(self, course: Course, scratch: Path) -> None:
        self._worksheet, self._students, self._scratch = course.worksheet, course.manifest.students, scratch
        self._trial = Trial(course.worksheet)

    def mark(self, upload: Upload, path: Path) -> Work:
        copy = self._scratch / f"{path.name}.copy.xlsx"
        try:
            return self._mark(upload, path, copy)
        except UnreadableError as error:
            return Work(upload, str(error))
        finally:
            copy.unlink(missing_ok=True)

    def _mark(self, upload: Upload, path: Path, copy: Path) -> Work:
        worksheet, unpacked = self._worksheet, unpack(path, copy)
        submission = Submission.open(unpacked, self._trial.layout)
        if all(submission.area(ref) is None for ref in (ours.SAMPLE, names.DESIGN, names.COEFFICIENTS)):
            raise UnreadableError("it is not this class's worksheet")
        ranges = [ref for task in [*worksheet.steps, *worksheet.tasks] for ref in task.ranges]
        stored = {ref.key: each for ref in {r.key: r for r in ranges}.values() if (each := submission.read(ref))}
        typed_id, typed_name = (text_of(submission.read(ref))[:200] for ref in (ours.STUDENT_ID, ours.STUDENT_NAME))
        submission.free_ranges(unpacked.carrying)
        submission.clear(ours.TICKS)
        whole = submission.snapshot()
        for ref in MATRICES:
            submission.clear(ref)
        submission.calculate()

        student, sample, flags = self._whose(submission, typed_id)
        if unpacked.has_links:
            flags[marks.LINKS] = "It has formulas or names that read another workbook."
        case_design, shown = worksheet.population.case_design(sample), Shown(stored, whole)
        verdicts = self._judge_figures(submission, sample, case_design, shown)
        verdicts |= FormulaMarker(worksheet, self._trial, case_design, stored).mark(submission, whole)
        if unpacked.was_calculated:
            verdicts |= self._engines_faults(verdicts, sample, shown)
        return Work(upload, "", typed_id, typed_name, student, {id: verdicts[id] for id in worksheet.points}, flags)

    def _judge_figures(self, submission: Submission, sample: Sample, case: Floats, shown: Shown) -> dict[str, Verdict]:
        """Solver's cells and the questions, which are marked on the student's own sample."""
        worksheet = self._worksheet
        try:
            model = worksheet.population.fit(sample.rows)
        except InputError as error:
            unfit = Verdict("review", "Sample not fitted", "", f"The sample for this ID cannot be fitted. {error}")
            return dict.fromkeys([SOLVER, *worksheet.questions], unfit)
        typed, figures = submission.read(names.COEFFICIENTS), true_figures(model, case)
        typed = typed if typed and typed.is_numeric else shown.read(names.COEFFICIENTS)
        asked = {name: question for name, question in worksheet.questions.items() if name in worksheet.points}
        verdicts = {name: judge_answer(each, submission, model, figures, shown) for name, each in asked.items()}
        maximum = judge_maximum(submission, typed, model, worksheet.start)
        if not maximum.is_fitted:
            verdicts = {name: unfitted(verdicts[name], submission, each) for name, each in asked.items()}
        return verdicts | {SOLVER: maximum.verdict}

    def _engines_faults(self, verdicts: Mapping[str, Verdict], sample: Sample, shown: Shown) -> dict[str, Verdict]:
        """The steps whose formulas gave the right values in the student's own program, but do not in the engine."""
        doubts, coefficients = {}, shown.stored.get(names.COEFFICIENTS.key)
        for step in self._worksheet.steps if coefficients else ():
            verdict, answer = verdicts.get(step.id, RIGHT), step.answer
            if verdict.state != "wrong" or verdict.mistake in (NOT_DONE, TYPED) or step.id == SOLVER:
                continue
            assert coefficients
            right = self._worksheet.solved_at(sample, coefficients.numbers).calculate([answer.key])[answer.key].numbers
            if self._trial.agreeing(answer, shown.stored[answer.key].numbers, right).all():
                found = shown.calculated.read(answer)
                if found and not self._trial.agreeing(answer, found.numbers, right).all():
                    doubts[step.id] = not_calculated(verdict.cell)
        return doubts

    def _whose(self, submission: Submission, typed_id: str) -> tuple[str, Sample, dict[str, str]]:
        """The ID whose sample the file holds, that sample, and flags if the data is not as it was handed out."""
        worksheet = self._worksheet
        named = next((each for each in self._students if folded(each.id) in (folded(typed_id), "")), None)
        if worksheet.pool:
            named = Student(typed_id)
        data = [submission.read(ref) for ref in (ours.SAMPLE, names.NEW_INPUTS)]
        if worksheet.pool and not typed_id and data[0] and not any(data[0].cells):
            return "", worksheet.population.reference, {marks.NO_ID: "No ID was typed, so it has no sample."}
        change = self._change(submission, data, named) if named else ""
        if named and not change:
            return named.id, worksheet.sample_of(named), {}
        for other in self._students:
            if other.id and not self._change(submission, data[:1], other):
                flags = {marks.CHANGED_DATA: change} if (change := self._change(submission, data, other)) else {}
                return other.id, worksheet.sample_of(other), flags
        if named is None:
            unknown = f"Its data is no student's sample, and its ID, {quoted(typed_id)}, is not in this class."
            return "", worksheet.population.reference, {marks.CHANGED_DATA: unknown}
        return named.id, worksheet.sample_of(named), {marks.CHANGED_DATA: self._change(submission, data, named)}

    def _change(self, submission: Submission, data: list[Reading | None], student: Student) -> str:
        """The first way in which the data, and then the new case, differ from a student's."""
        population = self._worksheet.population
        sample, whole = self._worksheet.sample_of(student), population.whole.data
        given = [
            [column.values[sample.rows].tolist() for column in whole.fit_inputs.columns],
            [column.values.tolist() for column in population.case(sample).columns.values()],
        ]
        for ref, found, columns in zip((ours.SAMPLE, names.NEW_INPUTS), data, given, strict=False):
            if found is None or (area := submission.area(ref)) is None:
                return "Rows or columns of the data were deleted."
            expected = (cell for row in zip(*columns, strict=True) for cell in row)
            for index, (cell, original) in enumerate(zip(found.cells, expected, strict=True)):
                if not _is_same(cell, original):
                    return f"{area.cell(index)} holds {quoted(as_text(cell))} in place of {quoted(as_text(original))}."
        return ""


def _is_same(cell: Scalar, original: Scalar) -> bool:
    if isinstance(cell, int | float) and isinstance(original, int | float):
        return math.isclose(cell, original, rel_tol=1e-9)  # some programs save fewer digits
    return cell == original or folded(as_text(cell)) == folded(as_text(original))
