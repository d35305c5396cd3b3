"""A class's worksheet and its key: one description, filled with each student's sample."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.classroom.manifest import Student
from xlbuild.classroom.samples.population import Population, Sample
from xlbuild.classroom.samples.single_file import DRAW, POOL, Pool
from xlbuild.classroom.worksheet import guide, task_list, workings
from xlbuild.classroom.worksheet.blanks import Blanks
from xlbuild.classroom.worksheet.given import Given
from xlbuild.classroom.worksheet.questions import questions_of, true_figures
from xlbuild.classroom.worksheet.steps import SOLVER, chosen_points, steps_of
from xlbuild.errors import EstimationError, OptionError, quoted
from xlbuild.families.model import Model
from xlbuild.families.variant import Variant
from xlbuild.formula import Floats, Values
from xlbuild.xlsx import Book, Content

EXAMPLE_ID = "EXAMPLE"

CLOSE = 1e-6  # relative. Formulas that are equal in algebra differ by far less, and any mistake by far more


class Worksheet:
    def __init__(
        self, population: Population, pool: Pool | None, points: Mapping[str, float], has_roster: bool
    ) -> None:
        self.population, self.pool, self._has_roster = population, pool, has_roster
        self.model = replace(population.fit(population.reference.rows), variant=Variant(row_guards=False))
        self.given = Given(population, pool, has_ticks=self.model.recipe.mode == "practice")
        self._solved = self._worked_sheets(None)
        lesson = self.model.lesson_type(self.model, self._solved)
        self.start, self.steps = lesson.start, steps_of(lesson)
        self.questions = {question.task.id: question for question in questions_of(lesson)}
        everything = [*self.steps, *(question.task for question in self.questions.values())]
        self.points = chosen_points(everything, points)
        if pool and SOLVER not in self.points:
            raise OptionError(
                f"tasks: a single file cannot hold each student's estimates. Give points to {SOLVER}.", option="tasks"
            )
        self.tasks = [replace(task, points=self.points[task.id]) for task in everything if task.id in self.points]
        self._add_instructions(self._solved)

    def _worked_sheets(self, blanks: Blanks | None) -> Book:
        sheets = ["Guide", "Tasks", "Data", "Model", "Nodes", "Weights", "Results", "Predict", "Lists", DRAW, POOL]
        book = Book(self.model.title, sheets, has_status=False)
        for sheet in book.sheets.values():
            sheet.on_placing = blanks.placed if blanks else None
        lesson = self.model.lesson_type(self.model, book)
        self.given.describe(book, lesson.has_weight_column)
        workings.describe(book, lesson)
        return book

    def _add_instructions(self, book: Book) -> Book:
        guide.describe(book.sheets["Guide"], self.model, types_id=bool(self.pool) or not self._has_roster)
        multipliers = self.given.multipliers if self.given.has_ticks else None
        task_list.describe_lists(book.sheets["Lists"], multipliers, len(self.model.estimate.labels))
        task_list.describe(book, self.model, self.tasks, self.questions, self._solved)
        book.drop_empty_sheets()
        return book

    @cached_property
    def _key(self) -> Book:
        return self._add_instructions(self._worked_sheets(Blanks(self._solved, self.tasks)))

    @cached_property
    def _blank(self) -> Book:
        # Predict's working repeats the first steps' formulas, so it is never given while one of those is a task.
        repeats = self.steps[-1:] if any(step.id in self.points for step in self.steps[:3]) else []
        return self._add_instructions(self._worked_sheets(Blanks(self._solved, self.tasks, [*self.tasks, *repeats])))

    def sample_of(self, student: Student) -> Sample:
        if self.pool:
            return self.pool.sample(student.id or EXAMPLE_ID)
        if student.rows:
            return Sample(np.array(student.rows), [Values.of([value]) for value in student.case])
        return self.population.sample(student.id, student.draw, student.case_draw)

    def _own(self, student: Student, sample: Sample) -> dict[str, Content]:
        who = student.id or (EXAMPLE_ID if self.pool else None)
        identity: dict[str, Content] = {ours.STUDENT_ID.key: who, ours.STUDENT_NAME.key: student.name or None}
        return identity if self.pool else {**identity, **self.given.values(sample)}

    def key(self, student: Student) -> Book:
        """It is refused unless its formulas give what Python's fit does."""
        sample = self.sample_of(student)
        model, case = self.population.fit(sample.rows), self.population.case_design(sample)
        figures = true_figures(model, case)
        answers = {q.task.answer.key: q.answer(figures[q.reads.key], model) for q in self.questions.values()}
        solution: dict[str, Content] = {
            names.COEFFICIENTS.key: model.estimate.coefficients,
            ours.TITLE.key: f"ANSWER KEY: {model.title}",
        }
        book = self._key.with_values(self._own(student, sample) | answers | solution)
        if fault := _disagreement(book, model, case):
            raise EstimationError(
                f"In the key{f' for {quoted(student.id)}' if student.id else ''}, {fault}. So no worksheet was "
                "written. Look for extreme outliers, or simplify the model; failing that, it is a fault in xlbuild."
            )
        return book

    def blank(self, student: Student) -> Book:
        """A single file is no one's, whoever asks."""
        contents: dict[str, Content] = {names.COEFFICIENTS.key: self.start}
        if not self.pool:
            sample = self.sample_of(student)
            contents |= self._own(student, sample)
            if SOLVER not in self.points:
                contents[names.COEFFICIENTS.key] = self.population.fit(sample.rows).estimate.coefficients
        return self._blank.with_values(contents)

    def solved_at(self, sample: Sample, coefficients: Floats) -> Book:
        contents: dict[str, Content] = {**self.given.values(sample), names.COEFFICIENTS.key: coefficients}
        return self._solved.with_values(contents)


def tolerance(model: Model) -> float:
    return max(CLOSE, 100 * model.estimate.precision)


def _disagreement(key: Book, model: Model, case_design: Floats) -> str | None:
    """The first figure on which a key and Python's fit differ, in words. A wrong worksheet is never handed out."""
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
