"""The steps of a worksheet that differ by family: what each asks, and identities by which a tick can test it.

The words name functions and cells, but never give a formula. An identity never works out what its task asks for.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from xlbuild import names
from xlbuild.families.links import Link
from xlbuild.families.model import MODEL, Model
from xlbuild.formula import Expr, Floats, Operand, Ref
from xlbuild.formula.functions import ABS, EXP, IF, INDEX, MAX, MMULT, SUM
from xlbuild.layout import Grid
from xlbuild.names import COEFFICIENTS, COVARIANCE, DESIGN, OUTCOME, PROBABILITIES, ROW_WEIGHT
from xlbuild.xlsx import Book

CLOSE = 1e-6
ARRAY = "Select all its cells first and finish with Ctrl+Shift+Enter; current Excel needs only the first cell."
LOCK = "Lock the coefficients with $ signs, so that they stay put as you fill down."
NORMAL_DENSITY = "φ(x) = exp(−(x²) / 2) / √(2π)"
SQUARE = "A spreadsheet reads -x^2 as (−x)², so put the square in brackets."
SUMPRODUCT_HINT = f"SUMPRODUCT multiplies two rows and adds. {LOCK}"


class Exercise(NamedTuple):
    instruction: str
    equation: str
    hint: str
    identities: Sequence[Expr] = ()


@dataclass(frozen=True)
class Task:
    id: str  # recipes, manifests and gradebooks hold it, so it never changes
    title: str
    points: float
    exercise: Exercise
    answer: Ref  # the cells that are marked
    working: tuple[Ref, ...] = ()  # also left to fill, though a student may reach the answer another way

    @property
    def ranges(self) -> tuple[Ref, ...]:
        return (*self.working, self.answer)


def same(left: Expr, right: Operand) -> Expr:
    return ABS(left - right) < CLOSE * (1 + ABS(left))


def vanishes(differences: Expr, within: float = 1e-4) -> Expr:
    return MAX(ABS(differences)) < within


def linked(link: Link, p: Expr, index: Expr) -> Expr:
    return IF(ABS(index) > link.far_tail, (p - 0.5) * index > 0, ABS(link.quantile(p) - index) < 1e-4)


class Lesson(ABC):
    """On a worksheet's book. Its methods that give a Task need the worked sheets to be there."""

    index_remark = ""
    new_case_remark = ""
    intercepts = "any constant"

    def __init__(self, model: Model, book: Book) -> None:
        self.model, self.book, self.at = model, book, book.address
        self.rows = len(model.data.rows)
        self.w = "w × " if model.data.frequencies else ""
        self.weight_remark = " w is the row's weight, on Data." if self.w else ""
        # Rows to try where a function takes no range. A formula that was filled wrongly shows in the later ones.
        self.probes = sorted({(self.rows - 1) * fifths // 5 for fifths in range(6)})

    @property
    def has_weight_column(self) -> bool:
        return self.model.has_row_weights

    @property
    def start(self) -> Floats:
        return np.zeros(len(self.model.estimate.labels))

    def add_working(self, grid: Grid) -> tuple[Expr, str]:
        """Model's columns before the log-likelihood. It gives that one's formula and equation."""
        self.model.add_working(grid, MODEL)
        return self.model.row_likelihood()

    def scores(self) -> list[Expr]:
        """They are given, so they must not spell out a task."""
        return self.model.derivatives(MODEL).score

    def index(self) -> Task:
        instruction = (
            f"In {self.at(names.LINEAR_PREDICTOR)}, multiply each of a row's predictors by its coefficient and add "
            f"them up.{self.index_remark}"
        )
        exercise = Exercise(
            instruction, "z = Σ b·x", SUMPRODUCT_HINT, self.indexes_hold(names.LINEAR_PREDICTOR, DESIGN)
        )
        return Task("index", "The index", 2, exercise, names.LINEAR_PREDICTOR)

    def indexes_hold(self, z: Ref, design: Ref) -> list[Expr]:
        return [same(SUM(z[:, 0]), SUM(design * COEFFICIENTS[:, self.model.groups[0]]))]

    def probability(self) -> Task:
        identities = [
            e for row in self.probes for e in self.probabilities_hold(PROBABILITIES, names.LINEAR_PREDICTOR, row)
        ]
        exercise = self.probability_words()._replace(identities=identities)
        return Task("probability", "The probabilities", 1, exercise, PROBABILITIES, self.present(names.LOG_SUM))

    @abstractmethod
    def probability_words(self) -> Exercise: ...

    @abstractmethod
    def probabilities_hold(self, p: Ref, z: Ref, row: int) -> list[Expr]: ...

    def log_likelihood(self) -> Task:
        first, equation, hint, _ = self.likelihood_words()
        rows, total = names.ROW_LOG_LIKELIHOOD, names.LOG_LIKELIHOOD
        identities = [ABS(SUM(rows - total / self.rows)) < CLOSE]
        for row in self.probes:
            each = rows[row, 0] / ROW_WEIGHT[row, 0] if self.w else rows[row, 0]
            identities.append(same(EXP(each), self.chance(OUTCOME[row, 0], PROBABILITIES[row, :])))
        instruction = (
            f"{first}In {self.at(rows)}, take the log of the probability of what really happened.{self.weight_remark} "
            f"Add those up in {self.at(total)}."
        )
        exercise = Exercise(instruction, f"{equation}\nlog-likelihood = Σ l", hint, identities)
        working = self.present(names.BOUNDS, names.OUTCOME_PROBABILITY, rows)
        return Task("log_likelihood", "The log-likelihood", 2, exercise, total, working)

    def likelihood_words(self) -> Exercise:
        """Its instruction is what comes before taking the log."""
        return Exercise("", f"l = {self.w}ln P(y)", "ln is LN. INDEX picks the yth cell of a row.")

    def chance(self, y: Expr, p: Expr) -> Expr:
        """Of one row's outcome."""
        return INDEX(p, 1, y)

    @abstractmethod
    def matrices(self) -> list[Task]:
        """The steps between the maximum and the covariance."""

    def weights_task(self, exercise: Exercise, answer: Ref = names.WEIGHT_MATRIX, *working: Ref) -> Task:
        return Task("weights", "The weights, W", 2, exercise, answer, working)

    def covariance(self) -> tuple[Exercise, Expr]:
        """With a product that is the identity matrix."""
        instruction = f"In {self.at(COVARIANCE)}, invert the information matrix."
        return Exercise(instruction, "V = information⁻¹", f"MINVERSE. {ARRAY}"), MMULT(names.INFORMATION, COVARIANCE)

    @property
    @abstractmethod
    def raised(self) -> str:
        """What a positive last slope raises."""

    def verdict(self) -> tuple[str, list[str], str]:
        """The question on the new case, its choices and its hint."""
        question = f"Which outcome is likeliest for the new {self.model.recipe.case_name}?"
        return question, self.model.levels, "Compare the probabilities on Predict."

    def choose_verdict(self, probabilities: Floats, own: Model) -> int:
        return int(probabilities.argmax())

    def present(self, *refs: Ref) -> tuple[Ref, ...]:
        return tuple(filter(self.book.has, refs))
