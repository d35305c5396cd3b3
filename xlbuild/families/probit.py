"""The binary probit's formulas and lesson."""

from typing import NamedTuple

from xlbuild import names
from xlbuild.estimation import probit
from xlbuild.families.algebra import weighted_sums
from xlbuild.families.binary import BinaryModel
from xlbuild.families.binary_lesson import BinaryLesson
from xlbuild.families.lesson import NORMAL_DENSITY, SQUARE
from xlbuild.families.links import Normal
from xlbuild.families.model import MODEL, NUMBER, SHARE, Derivatives, Scope, Words
from xlbuild.formula import Expr, Ref, added, cell_by_cell, squared
from xlbuild.formula.functions import ABS, EXP, IF, LN, NORMSDIST, PI, SQRT, SUMPRODUCT
from xlbuild.layout import Grid
from xlbuild.names import OUTCOME, PROBABILITIES, ROW_WEIGHT

FAR_TAIL = 30  # NORMSDIST(-38) is 0


class _Side(NamedTuple):
    """An outcome that a row may hold."""

    header: str
    equation: str
    signed: Expr  # z, turned so that the outcome's probability is Φ of it
    weight: Expr
    signed_weight: Expr


class ProbitLesson(BinaryLesson):
    model: "Probit"
    probability_equation, probability_hint = "p = Φ(z), the standard normal distribution", "Φ is NORMSDIST."
    weight_equation, weight_hint = f"φ(z)² / (p (1 − p))\n{NORMAL_DENSITY}", f"{SQUARE} "

    def add_working(self, grid: Grid) -> tuple[Expr, str]:
        """None, since its columns would only repeat the log-likelihood's."""
        return self.model.row_likelihood(spelled_out=True)

    def scores(self) -> list[Expr]:
        p, density = PROBABILITIES, self.model.link.density(names.LINEAR_PREDICTOR)
        return [weighted_sums(self.model.weighted(OUTCOME - p) * density / (p - squared(p) + 1e-300))]

    def diagonal_gap(self) -> Expr:
        p, z = PROBABILITIES, names.LINEAR_PREDICTOR
        return 2 * PI() * names.DIAGONAL * (p - squared(p)) - self.model.weighted(EXP(-z * z))


class Probit(BinaryModel):
    name, likelihood_type, lesson_type = "probit", probit.Probit, ProbitLesson
    link, index_name = Normal(), "Index"
    words = Words(
        probability="SUMPRODUCT multiplies each of a row's predictors by its coefficient and adds them up. That is the "
        "index, z. The probability p is Φ(z), the standard normal distribution, which is NORMSDIST(z).",
        likelihood="Each row scores ln Φ(z) if y is 1 and ln Φ(−z) if y is 0: the log of the probability that the "
        f"model gives to what really happened. Below −{FAR_TAIL}, where NORMSDIST nears zero, a series for the tail "
        "takes over, so the total never fails, however far Solver wanders.",
        weights="φ(z)² / (p (1 − p))",
        convention="Standard errors come from the expected information, as in R and SAS; Stata's differ a little, "
        "since it uses the observed. A probit has no odds ratios.",
    )

    def _sides(self, z: Expr) -> list[_Side]:
        if not self.recipe.trials:
            sign = 2 * OUTCOME - 1
            return [_Side("ln P(outcome)", "ln Φ((2y − 1) z)", sign * z, ROW_WEIGHT, ROW_WEIGHT * sign)]
        return [
            _Side("ln p", "ln Φ(z)", z, ROW_WEIGHT * OUTCOME, ROW_WEIGHT * OUTCOME),
            _Side("ln(1 − p)", "ln Φ(−z)", -z, ROW_WEIGHT * (1 - OUTCOME), ROW_WEIGHT * (OUTCOME - 1)),
        ]

    def add_probabilities(self, grid: Grid, scope: Scope) -> list[Ref]:
        return [grid.add("Probability", NORMSDIST(scope["z"].each), SHARE, equation="p = Φ(z)")]

    def add_working(self, grid: Grid, scope: Scope) -> None:
        for side in self._sides(scope["z"].each):
            grid.add(side.header, _log_probability(side, scope), NUMBER, scope[side.header], side.equation)

    def row_likelihood(self, spelled_out: bool = False) -> tuple[Expr, str]:
        y, sides = OUTCOME.each, self._sides(MODEL["z"])
        first, *other = (_log_probability(side, MODEL) if spelled_out else MODEL[side.header].each for side in sides)
        return y * first + (1 - y) * other[0] if other else first, "y ln p + (1−y) ln(1−p)"

    def diagonal(self) -> tuple[Expr, str]:
        z = MODEL["z"].each
        density = self.link.density(z)  # its square would be too small to hold from 27 on
        entry = density / PROBABILITIES.each * (density / NORMSDIST(-z))
        return IF(ABS(z) < FAR_TAIL, entry, 0), "φ² / (p (1−p))"

    def derivatives(self, scope: Scope) -> Derivatives:
        """With λ = φ / Φ, the slope is ±λ and the observed curvature λ (λ ± z)."""
        z = scope["z"]
        sides = [(side, EXP(-0.5 * z**2 - scope[side.header]) / SQRT(2 * PI())) for side in self._sides(z)]
        return Derivatives(
            added(SUMPRODUCT(side.weight, scope[side.header]) for side, _ in sides),
            [weighted_sums(added(side.signed_weight * ratio for side, ratio in sides))],
            {"W": added(side.weight * ratio * (ratio + side.signed) for side, ratio in sides)},
        )


def _log_probability(side: _Side, scope: Scope) -> Expr:
    z, signed = scope["z"].each, cell_by_cell(side.signed)
    tail = -0.5 * z**2 + LN((1 - z**-2 + 3 * z**-4) / ABS(z) / SQRT(2 * PI()))
    return IF(signed > -FAR_TAIL, LN(NORMSDIST(signed)), tail)
