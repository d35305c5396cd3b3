"""The binary logit's formulas."""

from xlbuild.families.family import (
    MODEL,
    NUMBER,
    SHARE,
    Binary,
    Derivatives,
    Scope,
    Words,
    linear_predictor,
    weighted_sums,
)
from xlbuild.families.links import LARGEST_EXPONENT, Logistic
from xlbuild.formula import Expr, Ref
from xlbuild.formula.functions import ABS, EXP, LN, MAX, MIN, SUMPRODUCT, TANH
from xlbuild.layout.formats import ODDS
from xlbuild.layout.grid import Grid
from xlbuild.names import OUTCOME, PROBABILITIES, ROW_WEIGHT


class Logit(Binary):
    working_sheets = ()  # a trial is a few array formulas, so spare ones cost next to nothing
    spare_trials = 14
    link, index_name = Logistic(), "Log-odds"
    words = Words(
        probability="SUMPRODUCT multiplies each of a row's predictors by its coefficient and adds them up. That is the "
        "log-odds, z. EXP(z) is the odds, and odds / (1 + odds) is the probability p. With every coefficient at zero, "
        f"every p is 50%. MIN(z, {LARGEST_EXPONENT}) only keeps EXP from overflowing.",
        likelihood="Each row scores y ln p + (1 − y) ln(1 − p): the log of the probability that the model gives to "
        "what really happened. The sheet writes it as y z − MAX(z, 0) − LN(1 + EXP(−ABS(z))), which is equal but never "
        "fails, however far Solver wanders.",
        weights="p (1 − p)",
        convention="A coefficient is the change in the log-odds for one more unit of its predictor.",
    )

    def add_probabilities(self, grid: Grid, scope: Scope) -> list[Ref]:
        odds = grid.add("Odds", EXP(MIN(scope["z"].each, LARGEST_EXPONENT)), NUMBER.showing(ODDS), equation="exp(z)")
        return [grid.add("Probability", odds.each / (1 + odds.each), SHARE, equation="p = odds / (1+odds)")]

    def add_working(self, grid: Grid, scope: Scope) -> None:
        """The derivatives come straight from the design."""

    def row_likelihood(self) -> tuple[Expr, str]:
        y, z = OUTCOME.each, MODEL["z"].each
        return y * z - MAX(z, 0) - LN(1 + EXP(-ABS(z))), "y ln p + (1−y) ln(1−p)"

    def diagonal(self) -> tuple[Expr, str]:
        return PROBABILITIES.each * (1 - PROBABILITIES.each), "p (1 − p)"

    def slope(self, scope: Scope) -> Expr:
        return self.link.density_at(scope.probabilities)

    def derivatives(self, scope: Scope) -> Derivatives:
        z = linear_predictor(scope.coefficients)
        swing = TANH(z / 2)  # 2p - 1, which cannot overflow
        return Derivatives(
            SUMPRODUCT(ROW_WEIGHT, (OUTCOME - 0.5) * z - ABS(z) / 2 - LN(1 + EXP(-ABS(z)))),
            [weighted_sums(ROW_WEIGHT * (OUTCOME - (1 + swing) / 2))],
            {"W": ROW_WEIGHT * (1 - swing**2) / 4},
        )
