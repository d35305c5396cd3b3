"""The complementary log-log's curve, formulas and lesson."""

from xlbuild import names
from xlbuild.estimation import cloglog
from xlbuild.estimation.cloglog import HIGHEST_INDEX, LOWEST_INDEX
from xlbuild.families.algebra import weighted_sums
from xlbuild.families.binary import BinaryModel
from xlbuild.families.binary_lesson import BinaryLesson
from xlbuild.families.links import Link
from xlbuild.families.model import MODEL, NUMBER, SHARE, Derivatives, Scope, Words
from xlbuild.formula import Expr, Literal, Ref
from xlbuild.formula.functions import EXP, IF, LN, MAX, MIN, SUMPRODUCT
from xlbuild.layout import Grid
from xlbuild.layout.formats import ODDS
from xlbuild.names import OUTCOME, PROBABILITIES, ROW_WEIGHT

SMALL_HAZARD = 1e-5  # below it 1 - EXP(-u) loses digits, and two terms of its series keep ten
LARGE_HAZARD = 20  # above it the log of p loses them, and is -(1 - p) to nine


def _hazard(index: Expr) -> Expr:
    return EXP(MAX(MIN(index, HIGHEST_INDEX), LOWEST_INDEX))


def _capped(index: Expr) -> Expr:
    """For a column, which MIN would reduce to one value."""
    return IF(index > HIGHEST_INDEX, HIGHEST_INDEX, index)


def _probability(u: Expr) -> Expr:
    return IF(u < SMALL_HAZARD, u * (1 - u / 2), 1 - EXP(-u))


class Gumbel(Link):
    """The distribution of a smallest extreme value."""

    far_tail = 3

    def cdf(self, x: Expr) -> Expr:
        return _probability(_hazard(x))

    def complement(self, x: Expr) -> Expr:
        return EXP(-_hazard(x))

    def on_columns(self, x: Expr) -> tuple[Expr | None, Expr]:
        return 1 - EXP(-EXP(_capped(x))), self.density(x)

    def quantile(self, share: Expr) -> Expr:
        return LN(-LN(1 - share))

    def density(self, x: Expr) -> Expr:
        return EXP(_capped(x) - EXP(_capped(x)))

    def decay(self, x: Expr) -> Expr:
        return EXP(_capped(x)) - 1


class CloglogLesson(BinaryLesson):
    """Its equations avoid dividing by 1 - p, or taking its log: from an index of 3.6 that rounds to 0."""

    probability_equation = "p = 1 − exp(−exp(z))\nbut p = exp(z) if z is below −20, where the first loses its digits"
    probability_hint = "While every coefficient is 0, every p is 63.2%."
    likelihood_equation = "y ln p − (1 − y) exp(z)"
    likelihood_hint = "ln is LN. −exp(z) is ln(1 − p), in a form that still works where p rounds to 1."
    weight_equation = "exp(2z) (1 − p) / p"

    def add_working(self, grid: Grid) -> tuple[Expr, str]:
        y = OUTCOME.each
        return y * LN(PROBABILITIES.each) - (1 - y) * EXP(MODEL["z"].each), self.likelihood_equation

    def scores(self) -> list[Expr]:
        p, u = PROBABILITIES, EXP(names.LINEAR_PREDICTOR)
        return [weighted_sums(self.model.weighted(OUTCOME - p) * u / (p + 1e-300))]

    def chance(self, y: Expr, p: Expr) -> Expr:
        return p**y * (1 - p + y.eq(1)) ** (1 - y)

    def diagonal_gap(self) -> Expr:
        z = names.LINEAR_PREDICTOR
        return names.DIAGONAL * PROBABILITIES - self.model.weighted(EXP(z) * self.model.link.density(z))


class Cloglog(BinaryModel):
    name, likelihood_type, lesson_type = "complementary log-log model", cloglog.Cloglog, CloglogLesson
    link, index_name = Gumbel(), "Index"
    words = Words(
        probability="SUMPRODUCT multiplies each of a row's predictors by its coefficient and adds them up. That is the "
        "index, z. The probability p is 1 − EXP(−u), where u = EXP(z) is the cumulative hazard. MAX and MIN only keep "
        "EXP in its range, and for a tiny u a series keeps the digits that the subtraction would lose.",
        likelihood="Each row scores ln p if y is 1, and ln(1 − p), which is −u, if y is 0: the log of the probability "
        "that the model gives to what really happened.",
        weights="u² (1 − p) / p",
        convention="EXP of a coefficient is a hazard ratio, and there are no odds ratios. The curve is not symmetric, "
        "so the other event gives another model. Standard errors come from the expected information, as in R and SAS; "
        "Stata's differ a little, since it uses the observed.",
    )

    @property
    def null_model(self) -> tuple[Expr, list[Expr], str]:
        if self.likelihood.intercepts:
            return super().null_model
        other, counts = EXP(Literal(-1)), names.OUTCOME_COUNTS
        return counts[1, 0] * LN(1 - other) - counts[0, 0], [other, 1 - other], "an index of 0"

    def add_probabilities(self, grid: Grid, scope: Scope) -> list[Ref]:
        return [grid.add("Probability", self.link.cdf(scope["z"].each), SHARE, equation="p = 1 − exp(−exp(z))")]

    def add_working(self, grid: Grid, scope: Scope) -> None:
        u = grid.add("Cumulative hazard", _hazard(scope["z"].each), NUMBER.showing(ODDS), scope["u"], "u = exp(z)")
        log_p = IF(u.each > LARGE_HAZARD, -EXP(-u.each), LN(_probability(u.each)))
        grid.add("ln p", log_p, NUMBER, scope["ln p"], "ln(1 − exp(−u))")

    def row_likelihood(self) -> tuple[Expr, str]:
        y = OUTCOME.each
        return y * MODEL["ln p"].each - (1 - y) * MODEL["u"].each, "y ln p − (1−y) u"

    def diagonal(self) -> tuple[Expr, str]:
        u = _hazard(MODEL["z"].each)
        return u * EXP(-u) * (u / PROBABILITIES.each), "u² (1−p) / p"

    def derivatives(self, scope: Scope) -> Derivatives:
        """With λ = u (1 - p) / p, an event has the slope λ and the observed curvature λ (λ + u - 1)."""
        y, u, log_p = OUTCOME, scope["u"], scope["ln p"]
        ratio = u * EXP(-u - log_p)
        return Derivatives(
            SUMPRODUCT(ROW_WEIGHT, y * log_p - (1 - y) * u),
            [weighted_sums(ROW_WEIGHT * (y * ratio - (1 - y) * u))],
            {"W": ROW_WEIGHT * (y * ratio * (ratio + u - 1) + (1 - y) * u)},
        )
