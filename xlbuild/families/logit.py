"""The binary logit's formulas and lesson."""

from collections.abc import Sequence

from xlbuild import names
from xlbuild.estimation import logit
from xlbuild.families.algebra import linear_predictor, weighted_sums
from xlbuild.families.binary import BinaryModel
from xlbuild.families.binary_lesson import BinaryLesson
from xlbuild.families.lesson import SUMPRODUCT_HINT, Exercise, Task, same
from xlbuild.families.links import LARGEST_EXPONENT, Logistic
from xlbuild.families.model import MODEL, NUMBER, SHARE, Derivatives, Scope, Slopes, Words
from xlbuild.formula import Expr, Ref
from xlbuild.formula.functions import ABS, EXP, LN, MAX, MIN, SUM, SUMPRODUCT, TANH
from xlbuild.layout import Grid
from xlbuild.layout.formats import ODDS
from xlbuild.names import OUTCOME, PROBABILITIES, ROW_WEIGHT


class LogitLesson(BinaryLesson):
    probability_equation = "p = odds / (1 + odds)"
    probability_hint = "While every coefficient is 0, every p is 50%."
    weight_equation = "p (1 − p)"

    def index(self) -> Task:
        exercise = Exercise(
            f"In {self.at(names.LINEAR_PREDICTOR)}, multiply each of a row's predictors by its coefficient and add "
            f"them up: that is the log-odds. In {self.at(names.ROW_ODDS)}, turn it into the odds.",
            "z = Σ b·x\nodds = exp(z)",
            SUMPRODUCT_HINT,
            [same(SUM(LN(names.ROW_ODDS)), SUM(names.DESIGN * names.COEFFICIENTS))],
        )
        return Task("odds", "The odds", 2, exercise, names.ROW_ODDS, (names.LINEAR_PREDICTOR,))

    def scores(self) -> list[Expr]:
        return [weighted_sums(self.model.weighted(OUTCOME - PROBABILITIES))]

    def diagonal_gap(self) -> Expr:
        return 4 * names.DIAGONAL - self.model.weighted(1 - (2 * PROBABILITIES - 1) ** 2)


class Logit(BinaryModel):
    name, likelihood_type, lesson_type = "logit", logit.Logit, LogitLesson
    has_odds_ratios = has_scorecard = True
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
        formula = EXP(MIN(scope["z"].each, LARGEST_EXPONENT))
        odds = grid.add("Odds", formula, NUMBER.showing(ODDS), equation="exp(z)", part_of=names.ROW_ODDS)
        return [grid.add("Probability", odds.each / (1 + odds.each), SHARE, equation="p = odds / (1+odds)")]

    def row_likelihood(self) -> tuple[Expr, str]:
        y, z = OUTCOME.each, MODEL["z"].each
        return y * z - MAX(z, 0) - LN(1 + EXP(-ABS(z))), "y ln p + (1−y) ln(1−p)"

    def diagonal(self) -> tuple[Expr, str]:
        return PROBABILITIES.each * (1 - PROBABILITIES.each), "p (1 − p)"

    def slopes(self, scope: Scope, subject: int) -> Slopes:
        return [self.link.density_at(scope.probabilities)]

    def curvatures(self, scope: Scope, subject: int, index_rates: Sequence[Expr]) -> Slopes:
        p = scope.probabilities
        return [p * (1 - p) * (1 - 2 * p) * index_rates[0]]

    def derivatives(self, scope: Scope) -> Derivatives:
        z = linear_predictor(scope.coefficients)
        swing = TANH(z / 2)  # 2p - 1, which cannot overflow
        return Derivatives(
            SUMPRODUCT(ROW_WEIGHT, (OUTCOME - 0.5) * z - ABS(z) / 2 - LN(1 + EXP(-ABS(z)))),
            [weighted_sums(ROW_WEIGHT * (OUTCOME - (1 + swing) / 2))],
            {"W": ROW_WEIGHT * (1 - swing**2) / 4},
        )
