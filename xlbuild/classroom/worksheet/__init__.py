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
from xlbuild.classroom.worksheet.agreement import disagreement
from xlbuild.classroom.worksheet.blanks import set_as_tasks, to_fill, typed_over
from xlbuild.classroom.worksheet.given import Given
from xlbuild.classroom.worksheet.instructions import Instructions
from xlbuild.classroom.worksheet.questions import questions_of, true_figures
from xlbuild.classroom.worksheet.solved import Solved
from xlbuild.classroom.worksheet.tasks import SOLVER, chosen_points, steps_of
from xlbuild.classroom.worksheet.ticks import Ticks
from xlbuild.errors import InputError, quoted
from xlbuild.formula import Floats, Values
from xlbuild.xlsx.book import Book, Content

EXAMPLE_ID = "EXAMPLE"


class Worksheet:
    def __init__(
        self, population: Population, pool: Pool | None, points: Mapping[str, float], has_roster: bool
    ) -> None:
        self.population, self.pool = population, pool
        self.fitted = fitted = population.fit(population.reference.rows)
        solved, is_practice = Solved(fitted), fitted.recipe.mode == "practice"
        sheets = ["Guide", "Tasks", "Data", "Model", "Nodes", "Weights", "Results", "Predict", "Lists"]
        sheets = [name for name in sheets if name != "Nodes" or name in solved.book.sheets]
        book = Book(fitted.title, sheets + [DRAW, POOL] * bool(pool))
        self.given = Given(population, pool, is_practice)
        self.given.describe(book, solved)
        workings.describe(book, solved)

        self.steps = steps_of(fitted, book)
        self.questions = {question.task.id: question for question in questions_of(fitted)}
        everything = [*self.steps, *(question.task for question in self.questions.values())]
        self.points = chosen_points(everything, points)
        if pool and SOLVER not in self.points:
            raise InputError(f"tasks: a single file cannot hold each student's estimates. Give points to {SOLVER}.")
        self.tasks = [replace(task, points=self.points[task.id]) for task in everything if task.id in self.points]

        self.instructions = Instructions(fitted, book)
        guide.describe(book.sheets["Guide"], fitted, types_id=bool(pool) or not has_roster)
        multipliers = self.given.multipliers if is_practice else None
        task_list.describe_lists(book.sheets["Lists"], multipliers, len(fitted.estimate.labels))
        ticks = Ticks(solved, book) if is_practice else None
        task_list.describe(book, self.tasks, self.questions, self.instructions, ticks)
        self.book = set_as_tasks(book, self.tasks)
        self._unguarded = book

    @cached_property
    def start(self) -> Floats:
        """Zeros. Equal cutpoints would make outcomes impossible, so those are spread evenly round zero."""
        start, likelihood = np.zeros(len(self.fitted.estimate.labels)), self.fitted.likelihood
        if likelihood.outcome_kind == "ordered":
            count = len(likelihood.intercepts)
            start[likelihood.intercepts] = np.round((np.arange(count) - (count - 1) / 2) * min(1, 3 / count), 2)
        return start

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
        fitted, case = self.population.fit(sample.rows), self.population.case_design(sample)
        figures = true_figures(fitted, case)
        answers = {q.task.answer.key: q.answer(figures[q.reads.key], fitted) for q in self.questions.values()}
        solution: dict[str, Content] = {
            names.COEFFICIENTS.key: fitted.estimate.coefficients,
            ours.TITLE.key: f"ANSWER KEY: {fitted.title}",
        }
        book = typed_over(self.book, self._own(student, sample) | answers | solution)
        if fault := disagreement(book, fitted, case):
            raise InputError(
                f"In the key{f' for {quoted(student.id)}' if student.id else ''}, {fault}. So no worksheet was "
                "written. Look for extreme outliers, or simplify the model; failing that, it is a fault in xlbuild."
            )
        return book

    def blank(self, student: Student) -> Book:
        """A single file is no one's, whoever asks."""
        # Predict's working repeats the first steps' formulas, so it is never given while one of those is a task.
        repeats = self.steps[-1:] if any(step.id in self.points for step in self.steps[:3]) else []
        blocks = [block for task in [*self.tasks, *repeats] for block in to_fill(self._unguarded, task)]
        contents: dict[str, Content] = {block.key: None for block in blocks}
        contents[names.COEFFICIENTS.key] = self.start
        if not self.pool:
            sample = self.sample_of(student)
            contents |= self._own(student, sample)
            if SOLVER not in self.points:
                contents[names.COEFFICIENTS.key] = self.population.fit(sample.rows).estimate.coefficients
        return typed_over(self.book, contents)

    def solved_at(self, sample: Sample, coefficients: Floats) -> Book:
        contents: dict[str, Content] = {**self.given.values(sample), names.COEFFICIENTS.key: coefficients}
        return typed_over(self._unguarded, contents)
