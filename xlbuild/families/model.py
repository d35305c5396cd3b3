"""A fitted model as the sheets see it: what they ask of its family. Each family is a subclass."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from xlbuild import names
from xlbuild.design.cases import opening_cases
from xlbuild.design.outcome import Outcome
from xlbuild.estimation.likelihood import Likelihood
from xlbuild.families.algebra import linear_predictor, weighted_gram
from xlbuild.families.covariance import MODEL_BASED, CovarianceKind
from xlbuild.families.variant import Variant
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Literal, Operand, Ref, Scalar, Text, ones
from xlbuild.formula.functions import ABS, LN, MAX, SQRT, SUMPRODUCT
from xlbuild.layout import Form, Grid, or_unavailable
from xlbuild.layout.formats import DECIMAL, PERCENT, format_for
from xlbuild.names import COEFFICIENTS, DESIGN, OUTCOME, PROBABILITIES, ROW_WEIGHT
from xlbuild.xlsx.styles import FORMULA

if TYPE_CHECKING:
    from xlbuild.families.lesson import Lesson

TRIALS = "Trials"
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

    def indexes(self) -> Expr:
        """Every row's at once, where there is one equation."""
        return self["z"]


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


@dataclass(frozen=True, eq=False)
class Model(Fitted, ABC):
    covariance_kind: CovarianceKind = MODEL_BASED
    variant: Variant = field(default_factory=Variant)

    outcome_type: ClassVar[type[Outcome]]
    likelihood_type: ClassVar[type[Likelihood]]
    lesson_type: ClassVar["type[Lesson]"]
    words: ClassVar[Words]
    working_sheets: ClassVar[tuple[str, ...]] = (TRIALS,)
    spare_trials: ClassVar[int] = 6  # beyond Python's count, for data that is edited
    has_scorecard: ClassVar[bool] = False

    def tallies_in_words(self, tallies: list[str]) -> list[str]:
        """From each level's count."""
        return [self.data.outcome.coding, *map("{}: {}.".format, self.levels, tallies)]

    def label(self, words: str) -> Text:
        """A name from the data, which in some workbooks only a cell can give."""
        return self.variant.live_labels.get(words, words)

    def labels(self, words: Iterable[str]) -> list[Text]:
        return [self.label(each) for each in words]

    @property
    def event(self) -> Text:
        return self.label(self.event_name)

    @property
    def subjects(self) -> list[str]:
        """What each column of probabilities is of."""
        return self.levels

    @property
    @abstractmethod
    def contrasts(self) -> list[Text]:
        """What each equation's index makes likelier."""

    @property
    def coefficient_format(self) -> str:
        return format_for(self.estimate.std_errors)

    @cached_property
    def cases(self) -> Mapping[str, list[Scalar]]:
        """Predict's first rows, by the columns' names."""
        return {name: column.values.tolist() for name, column in opening_cases(self.data).columns.items()}

    @property
    def case_count(self) -> int:
        return len(self.recipe.cases) or 1

    @property
    def has_row_weights(self) -> bool:
        return self.variant.row_guards or bool(self.data.frequencies)

    def weighted(self, amount: Expr, weight: Ref = ROW_WEIGHT) -> Expr:
        return weight * amount if self.has_row_weights else amount

    def guarded(self, figure: Expr) -> Expr:
        return or_unavailable(figure) if self.variant.row_guards else figure

    def share(self, code: Operand) -> Expr:
        """How much of each row has the outcome with this code."""
        return OUTCOME.eq(code)

    def count(self, code: Operand) -> Expr:
        """Of the observations with this code."""
        return SUMPRODUCT(ROW_WEIGHT * self.share(code) if self.has_row_weights else ones(self.share(code)))

    @abstractmethod
    def add_index(self, grid: Grid, scope: Scope) -> None:
        """The columns of linear predictors."""

    @abstractmethod
    def add_probabilities(self, grid: Grid, scope: Scope) -> list[Ref]:
        """After the index: the event's probability, or each outcome's."""

    @abstractmethod
    def prediction(self, probabilities: Ref) -> tuple[str, Sequence[str], Expr]:
        """For a row: the header, the words that it may give, and its formula."""

    def add_prediction(self, grid: Grid) -> None:
        """After Model's probabilities, where no cutoff decides it."""

    def add_working(self, grid: Grid, scope: Scope) -> None:
        """After the index: what else `derivatives` and `row_likelihood` read."""

    def add_weights(self, grid: Grid) -> None:
        """Model's last column, where one diagonal is all of W."""

    def add_slope_working(self, grid: Grid, scope: Scope, with_curvature: bool = False) -> None:
        """After the probabilities: what else `slopes` reads, and perhaps `curvatures`."""

    @abstractmethod
    def row_likelihood(self) -> tuple[Expr, str]:
        """Model's formula for one observation, and its textbook equation."""

    @abstractmethod
    def derivatives(self, scope: Scope) -> Derivatives: ...

    @abstractmethod
    def slopes(self, scope: Scope, subject: int) -> Slopes:
        """Of one column of probabilities."""

    def averaged(self, grid: Grid, scope: Scope) -> list[tuple[Expr, Slopes]]:
        """Each probability with its slopes, on whole columns, for a mean over the rows. `grid` takes any working."""
        self.add_index(grid, scope)
        probabilities = grid.sheet.span(self.add_probabilities(grid, scope), scope.probabilities)
        self.add_slope_working(grid, scope)
        return [(probabilities[:, subject], self.slopes(scope, subject)) for subject in range(len(self.subjects))]

    @abstractmethod
    def curvatures(self, scope: Scope, subject: int, index_rates: Sequence[Expr]) -> Slopes:
        """The slopes of that probability's rate of change, where each index changes at its own rate."""

    def information(self, weights: Mapping[str, Expr]) -> Blocks:
        return {(0, 0): weighted_gram(*weights.values())}

    @property
    @abstractmethod
    def inversion_gap(self) -> Expr:
        """It is zero if the inverse information on Results is right."""

    @property
    @abstractmethod
    def magnification(self) -> Expr:
        """How much inverting magnifies rounding. It grows if an edit makes predictors nearly collinear."""

    @property
    @abstractmethod
    def observed_probability(self) -> Expr:
        """That of each row's own outcome."""

    @property
    def identities(self) -> dict[str, Expr]:
        """Gaps that are zero whatever the data, beyond those that every family has."""
        return {}

    @property
    def weight_columns(self) -> list[Ref]:
        """Those that no identity covers."""
        return []

    def largest_move(self, step: Sequence[Expr]) -> Expr:
        """How far a change of each group of parameters moves any row's linear predictor."""
        return MAX(*(ABS(linear_predictor(group)) for group in step))

    @property
    def ranking(self) -> tuple[Expr, str]:
        """One number by which the model orders a row among the others, and its name."""
        return MODEL["z"].each, "Index"

    @property
    def null_model(self) -> tuple[Expr, list[Expr], str]:
        """With no slopes: the log-likelihood, each outcome's probability, and the model in words."""
        count = len(self.levels)
        if self.likelihood.intercepts:
            return names.NULL_LOG_LIKELIHOOD, [names.OUTCOME_SHARES[j, 0] for j in range(count)], "a constant alone"
        return -names.OBSERVATIONS * LN(count), [1 / Literal(count)] * count, "even chances"

    def trends(self) -> list[tuple[Text, Expr, Expr]]:
        """With no slopes every row has the same probabilities, so the score test sums over these columns and scales.

        It uses the expected information, under which it does not depend on the link unless the outcomes are ordered.
        """
        _, shares, _ = self.null_model
        levels = enumerate(zip(self.labels(self.levels), shares, strict=True), start=self.data.outcome.first_code)
        return [("For the score: " + level, self.share(code) - share, SQRT(share)) for code, (level, share) in levels]

    def add_trend_working(self, form: Form) -> None:
        """What else `trends` reads."""

    def at_intercept(self, intercept: Expr) -> list[Operand]:
        """The words that end the reading of a constant, where that alone gives a probability."""
        return []

    def cutpoint_readings(self) -> list[Expr]:
        return []

    @property
    def table_remarks(self) -> list[str]:
        """Above the coefficients."""
        return []
