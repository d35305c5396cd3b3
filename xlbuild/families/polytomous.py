"""What the models of several outcomes share: a probability for each, and an information matrix in blocks."""

import math
from abc import abstractmethod
from collections.abc import Sequence

from xlbuild import names
from xlbuild.families.algebra import SMALLEST_PROBABILITY
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Ref, first_of
from xlbuild.formula.functions import ABS, LN, MAX, MMULT, SUMPRODUCT, TRANSPOSE
from xlbuild.layout import TIE, Grid
from xlbuild.names import OUTCOME, PROBABILITIES, ROW_WEIGHT
from xlbuild.xlsx import styles


class PolytomousModel(Model):
    @abstractmethod
    def row_scores(self) -> list[Expr]:
        """For each group of parameters, a matrix: each row's share of the score."""

    def prediction(self, probabilities: Ref) -> tuple[str, Sequence[str], Expr]:
        """The likeliest outcome, and of those that tie, the first."""
        highest = MAX(probabilities.each_row) - TIE
        cases = [(probabilities[:, position].each > highest, level) for position, level in enumerate(self.levels[:-1])]
        return "Predicted", self.levels, first_of(*cases, otherwise=self.levels[-1])

    def add_prediction(self, grid: Grid) -> None:
        header, _, formula = self.prediction(PROBABILITIES)
        grid.add(header, formula, styles.VERDICT, names.PREDICTED)

    def is_possible(self, probability: Expr) -> Expr:
        """Whether it is above the floor. By its log, since ironcalc takes any two tiny numbers to be equal."""
        if not self.variant.row_guards:  # in a worksheet the log would give a task away
            return probability > 0
        return LN(probability) > math.ceil(math.log(SMALLEST_PROBABILITY))

    def total_log(self, probability: Expr) -> Expr:
        """An error if a row in the fit is impossible, so that Newton halves the step that led there."""
        return SUMPRODUCT(ROW_WEIGHT, LN(self.is_possible(probability) * probability + ROW_WEIGHT.eq(0)))

    @property
    def inversion_gap(self) -> Expr:
        return SUMPRODUCT(self.covariance_kind.inverse_information, names.INFORMATION) / names.PARAMETERS - 1

    @property
    def magnification(self) -> Expr:
        inverse = self.covariance_kind.inverse_information
        return SUMPRODUCT(ABS(inverse * names.INFORMATION)) / len(self.equation_groups)

    @property
    def observed_probability(self) -> Expr:
        return MMULT(PROBABILITIES * OUTCOME.eq(TRANSPOSE(names.OUTCOME_CODES)), names.OUTCOME_CODES**0)

    @property
    def weight_columns(self) -> list[Ref]:
        return [names.WEIGHT_MATRIX]
