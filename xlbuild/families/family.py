"""What the sheets ask of a model family, and the algebra that the families share."""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from xlbuild.families.links import Link
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Operand, Ref, as_expr, cell_by_cell
from xlbuild.formula.functions import ABS, LN, MAX, MMULT, SUMPRODUCT, TRANSPOSE, transposed
from xlbuild.layout.formats import DECIMAL, PERCENT
from xlbuild.layout.grid import Grid
from xlbuild.names import COEFFICIENTS, COVARIANCE, DESIGN, OUTCOME, PROBABILITIES, ROW_WEIGHT, VARIANCES
from xlbuild.xlsx.styles import FORMULA

TRIALS = "Trials"
SMALLEST_PROBABILITY = 1e-300
NUMBER, SHARE = FORMULA.showing(DECIMAL), FORMULA.showing(PERCENT)

Blocks = dict[tuple[int, int], Expr]  # of a symmetric matrix, on and above its diagonal
Slopes = list[Expr | None]  # on whole columns: in each equation's index, then in each cutpoint. None is zero


@dataclass(frozen=True)
class Scope:
    """Rows under one set of coefficients: Model's, Predict's, or those of one of Newton's trials."""

    name: str
    coefficients: Ref = COEFFICIENTS
    design: Ref = DESIGN

    def __getitem__(self, column: str) -> Ref:
        return Ref(f"{self.name}: {column}")

    @property
    def probabilities(self) -> Ref:
        return PROBABILITIES if self is MODEL else self["probabilities"]

    def index(self, group: slice) -> Expr:
        """One row's linear predictor, under a run of the coefficients."""
        return SUMPRODUCT(self.coefficients[:, group], self.design.each_row)


MODEL = Scope("model")


class Derivatives(NamedTuple):
    """Formulas on whole columns."""

    log_likelihood: Expr
    score: list[Expr]  # a row for each group of parameters
    weights: Mapping[str, Expr]  # the diagonals that make up the information, by their headers


class Words(NamedTuple):
    """The Guide's words for what differs by family."""

    probability: str
    likelihood: str
    weights: str
    convention: str


class Family(ABC):
    working_sheets: ClassVar[tuple[str, ...]] = (TRIALS,)
    spare_trials: ClassVar[int] = 6  # beyond Python's count, for data that is edited
    words: ClassVar[Words]

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        self.levels = fitted.data.outcome.levels
        self.width = len(fitted.data.predictors)

    @property
    def groups(self) -> list[slice]:
        """The runs of parameters by which the information matrix falls into blocks."""
        return [slice(0, self.width)]

    @property
    def equation_groups(self) -> list[slice]:
        """Those that multiply the design."""
        return self.groups

    @property
    def subjects(self) -> list[str]:
        """What each column of probabilities is of."""
        return self.levels

    def share(self, code: Operand) -> Expr:
        """How much of each row has the outcome with this code."""
        return OUTCOME.eq(code)

    @property
    def ranking(self) -> tuple[Expr, str]:
        """One number by which the model orders a row among the others, and its name."""
        return MODEL["z"].each, "Index"

    @abstractmethod
    def add_index(self, grid: Grid, scope: Scope) -> None:
        """The columns of linear predictors."""

    @abstractmethod
    def add_probabilities(self, grid: Grid, scope: Scope) -> list[Ref]:
        """After the index: the event's probability, or each outcome's."""

    @abstractmethod
    def add_working(self, grid: Grid, scope: Scope) -> None:
        """After the index: what else `derivatives` and `row_likelihood` read."""

    @abstractmethod
    def row_likelihood(self) -> tuple[Expr, str]:
        """Model's formula for one observation, and its textbook equation."""

    @abstractmethod
    def derivatives(self, scope: Scope) -> Derivatives: ...

    def add_for_slopes(self, grid: Grid, scope: Scope, bends: bool = False) -> None:  # noqa: B027
        """After the probabilities: what else `slopes` reads, and perhaps `bends`."""

    @abstractmethod
    def slopes(self, scope: Scope, subject: int) -> Slopes:
        """Of one column of probabilities."""

    @abstractmethod
    def bends(self, scope: Scope, subject: int, pulls: Sequence[Expr]) -> Slopes:
        """The slopes of that probability's rate of change, where each index changes at the rate of its pull."""

    def information(self, weights: Mapping[str, Expr]) -> Blocks:
        return {(0, 0): weighted_gram(*weights.values())}

    def largest_move(self, step: Sequence[Expr]) -> Expr:
        """How far a change of each group of parameters moves any row's linear predictor."""
        return MAX(*(ABS(linear_predictor(group)) for group in step))


class Several(Family):
    """With more outcomes than two."""

    @abstractmethod
    def row_scores(self) -> list[Expr]:
        """For each group of parameters, a matrix: each row's share of the score."""


class Binary(Family):
    link: ClassVar[Link]
    index_name: ClassVar[str]

    @property
    def subjects(self) -> list[str]:
        return [self.fitted.event_name]

    def share(self, code: Operand) -> Expr:
        # With trials, y is a share.
        return OUTCOME * code + (1 - OUTCOME) * (1 - as_expr(code)) if self.fitted.recipe.trials else OUTCOME.eq(code)

    @property
    def ranking(self) -> tuple[Expr, str]:
        return MODEL["z"].each, self.index_name

    def add_index(self, grid: Grid, scope: Scope) -> None:
        grid.add(self.index_name, scope.index(self.groups[0]), NUMBER, scope["z"], "z = Σ b·x")

    def slope(self, scope: Scope) -> Expr:
        """Of the probability in the index, on whole columns."""
        return self.link.density(scope["z"])

    def add_for_slopes(self, grid: Grid, scope: Scope, bends: bool = False) -> None:
        if bends:  # every number's effect reads these two
            slope = grid.add("Slope", cell_by_cell(self.slope(scope)), NUMBER, scope["slope"], "∂p / ∂z").each
            grid.add("Bend", -slope * self.link.decay(scope["z"].each), NUMBER, scope["bend"], "∂²p / ∂z²")

    def slopes(self, scope: Scope, subject: int) -> Slopes:
        return [scope["slope"] if scope is MODEL else self.slope(scope)]

    def bends(self, scope: Scope, subject: int, pulls: Sequence[Expr]) -> Slopes:
        return [scope["bend"] * pulls[0]]

    @abstractmethod
    def diagonal(self) -> tuple[Expr, str]:
        """Model's formula for one observation's entry in W, and its textbook equation."""


def linear_predictor(coefficients: Expr) -> Expr:
    return MMULT(DESIGN, transposed(coefficients))


def weighted_sums(weights: Expr, matrix: Expr = DESIGN) -> Expr:
    """w'X, a row."""
    return MMULT(TRANSPOSE(weights), matrix)


def weighted_gram(weights: Expr) -> Expr:
    """X'WX, with W's diagonal scaling the rows."""
    return MMULT(TRANSPOSE(DESIGN), DESIGN * weights)


def floored(probability: Expr) -> Expr:
    return MAX(probability, SMALLEST_PROBABILITY)


def is_possible(probability: Expr) -> Expr:
    """Whether it is above that floor. By its log, since ironcalc takes any two tiny numbers to be equal."""
    return LN(probability) > math.ceil(math.log(SMALLEST_PROBABILITY))


def total_log(probability: Expr) -> Expr:
    """An error if a row in the fit is impossible, so that Newton halves the step that led there."""
    return SUMPRODUCT(ROW_WEIGHT, LN(is_possible(probability) * probability + ROW_WEIGHT.eq(0)))


def quadratic_forms(rows: Expr) -> Expr:
    """x C x' for each row x, with C the covariance: a column."""
    return MMULT(MMULT(rows, COVARIANCE) * rows, 1 + 0 * VARIANCES)
