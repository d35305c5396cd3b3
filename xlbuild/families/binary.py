"""What the models of a binary outcome share: one index, one probability and one diagonal W."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from xlbuild import names
from xlbuild.design.outcome import BinaryOutcome
from xlbuild.errors import LimitError
from xlbuild.families.links import Link
from xlbuild.families.model import MODEL, NUMBER, SHARE, Model, Scope, Slopes
from xlbuild.formula import Expr, Operand, Ref, Text, as_expr
from xlbuild.formula.functions import ABS, IF, MAX, MMULT, SQRT, SUM, SUMPRODUCT
from xlbuild.layout import TIE, Grid, in_percent
from xlbuild.names import DESIGN, OUTCOME, PROBABILITIES, ROW_WEIGHT

WHOLE_UP_TO, WHOLE_ON_REQUEST_UP_TO = 500, 2_000  # rows, for W to be written out


class BinaryModel(Model):
    outcome_type = BinaryOutcome
    link: ClassVar[Link]
    index_name: ClassVar[str]

    @abstractmethod
    def diagonal(self) -> tuple[Expr, str]:
        """Model's formula for one observation's entry in W, and its textbook equation."""

    @property
    def has_whole_weight_matrix(self) -> bool:
        rows = self.capacity
        if self.recipe.full_matrix and rows > WHOLE_ON_REQUEST_UP_TO:
            raise LimitError(
                f"--full-matrix takes at most {WHOLE_ON_REQUEST_UP_TO:,} rows, and there are {rows:,}: W would have "
                f"{rows**2:,} cells. Leave the option out, and the results are the same.",
                option="full_matrix",
                values=[False],
            )
        return rows <= WHOLE_UP_TO or self.recipe.full_matrix

    @property
    def subjects(self) -> list[str]:
        return [self.event_name]

    @property
    def contrasts(self) -> list[Text]:
        return [self.event]

    def tallies_in_words(self, tallies: list[str]) -> list[str]:
        return [f"Events ({self.event_name}): {tallies[1]}."]

    def share(self, code: Operand) -> Expr:
        # With trials, y is a share.
        return OUTCOME * code + (1 - OUTCOME) * (1 - as_expr(code)) if self.recipe.trials else OUTCOME.eq(code)

    @property
    def ranking(self) -> tuple[Expr, str]:
        return MODEL["z"].each, self.index_name

    def add_index(self, grid: Grid, scope: Scope) -> None:
        grid.add(self.index_name, scope.index(self.groups[0]), NUMBER, scope["z"], "z = Σ b·x")

    def slopes(self, scope: Scope, subject: int) -> Slopes:
        return [self.link.density(scope["z"])]

    def curvatures(self, scope: Scope, subject: int, index_rates: Sequence[Expr]) -> Slopes:
        return [-self.link.density(scope["z"]) * self.link.decay(scope["z"]) * index_rates[0]]

    def averaged(self, grid: Grid, scope: Scope) -> list[tuple[Expr, Slopes]]:
        p, slope = self.link.on_columns(scope.indexes())
        if p is None:
            p = grid.add("Probability", self.link.cdf(scope.index(self.groups[0])), SHARE, equation="p")
        return [(p, [slope])]

    def prediction(self, probabilities: Ref) -> tuple[str, Sequence[str], Expr]:
        return "Verdict", self.recipe.verdicts, IF(probabilities.each < names.CUTOFF - TIE, *self.recipe.verdicts)

    def add_weights(self, grid: Grid) -> None:
        formula, equation = self.diagonal()
        grid.add("Diagonal of W", self.weighted(formula, ROW_WEIGHT.each), NUMBER, names.DIAGONAL, equation)

    @property
    def inversion_gap(self) -> Expr:
        """For v = C u, the sum of w (X v)² is u′ C u. That spares forming X'WX a second time."""
        variances = self.covariance_kind.inverse_diagonal
        u = 1 / SQRT(variances + variances.eq(0))
        v = MMULT(self.covariance_kind.inverse_information, u)
        return SUMPRODUCT(names.DIAGONAL, MMULT(DESIGN, v) ** 2) / SUMPRODUCT(u, v) - 1

    @property
    def magnification(self) -> Expr:
        return 2 * SUMPRODUCT(MMULT(DESIGN * DESIGN, self.covariance_kind.inverse_diagonal), names.DIAGONAL)

    @property
    def observed_probability(self) -> Expr:
        return OUTCOME * PROBABILITIES + (1 - OUTCOME) * (1 - PROBABILITIES)

    @property
    def identities(self) -> dict[str, Expr]:
        p, diagonal = PROBABILITIES, names.DIAGONAL
        density = SQRT(diagonal / (ROW_WEIGHT + ROW_WEIGHT.eq(0)) * p * (1 - p))
        gap = MAX(ABS(density - (ROW_WEIGHT > 0) * self.link.density(MODEL["z"])))
        gaps = {"Each row's entry in W follows from its probability": gap}
        if self.has_whole_weight_matrix:
            gaps["W adds up to its diagonal"] = SUM(names.WEIGHT_MATRIX) / SUM(diagonal) - 1
        return gaps

    def at_intercept(self, intercept: Expr) -> list[Operand]:
        return [", a probability of ", in_percent(self.link.cdf(intercept))]
