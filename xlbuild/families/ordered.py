"""The ordered logit's and ordered probit's formulas."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import ClassVar

from xlbuild.estimation.ordered import FAR
from xlbuild.families.family import (
    MODEL,
    NUMBER,
    SHARE,
    Blocks,
    Derivatives,
    Scope,
    Several,
    Slopes,
    Words,
    floored,
    is_possible,
    linear_predictor,
    total_log,
    weighted_gram,
    weighted_sums,
)
from xlbuild.families.links import Link, Logistic, Normal
from xlbuild.formula import Expr, Ref, cell_by_cell
from xlbuild.formula.functions import ABS, IF, INDEX, LN, MAX, MMULT, TRANSPOSE
from xlbuild.layout.grid import Grid
from xlbuild.names import DESIGN, OUTCOME, OUTCOME_CODES, ROW_WEIGHT


def _words(distribution: str, reading: str) -> Words:
    return Words(
        probability="SUMPRODUCT multiplies each of a row's predictors by its slope and adds them up. That is the "
        f"index, z. The chance of outcome j or a lower one is F(cutpoint j − z), where F is {distribution}. An "
        "outcome's own probability is the difference between two of those.",
        likelihood="Each row scores the log of F(upper) − F(lower), where the bounds are the cutpoints round the "
        f"outcome that happened, less z, and ±{FAR} stands for infinity. If Solver crosses two cutpoints, the "
        "probability is held just above zero, so the total never fails.",
        weights="The weights are minus the second derivatives of a row's log-likelihood in its two bounds.",
        convention=f"P(y ≤ j) = F(cutpoint j − z), as in R and Stata; SAS flips the slopes' signs. {reading} The "
        "cutpoints take the constant's place. Standard errors come from the observed information.",
    )


class Ordered(Several):
    link: ClassVar[Link]

    @property
    def groups(self) -> list[slice]:
        """The slopes, then the cutpoints."""
        return [slice(0, self.width), slice(self.width, self.width + len(self.levels) - 1)]

    @property
    def equation_groups(self) -> list[slice]:
        return self.groups[:1]

    def add_index(self, grid: Grid, scope: Scope) -> None:
        grid.add("Index", scope.index(self.groups[0]), NUMBER, scope["z"], "z = Σ b·x")

    def add_probabilities(self, grid: Grid, scope: Scope) -> list[Ref]:
        gaps = [cell_by_cell(self._gap(scope, cut)) for cut in range(len(self.levels) - 1)]
        between = [self.link.cdf(upper) - self.link.cdf(lower) for lower, upper in pairwise(gaps)]
        formulas = [self.link.cdf(gaps[0]), *between, self.link.cdf(-gaps[-1])]
        equations = ["F(cut − z)", *["F(upper) − F(lower)"] * len(between), "1 − F(cut − z)"]
        return [
            grid.add(f"P({name})", formula, SHARE, equation=equation)
            for name, formula, equation in zip(self.levels, formulas, equations, strict=True)
        ]

    def add_working(self, grid: Grid, scope: Scope) -> None:
        y, z, cutpoints = OUTCOME.each, scope["z"].each, scope.coefficients[:, self.groups[1]]
        lower = IF(y > 1, INDEX(cutpoints, 1, y - 1) - z, -FAR)
        upper = IF(y < len(self.levels), INDEX(cutpoints, 1, y) - z, FAR)
        a = grid.add("Lower bound", lower, NUMBER, scope["lower"], "cut below − z").each
        b = grid.add("Upper bound", upper, NUMBER, scope["upper"], "cut above − z").each
        # Taken in the lower tail, where F keeps its digits.
        between = IF(a + b > 0, self.link.cdf(-a) - self.link.cdf(-b), self.link.cdf(b) - self.link.cdf(a))
        grid.add("P(outcome)", floored(between), SHARE, scope["p"], "F(upper) − F(lower)")

    def row_likelihood(self) -> tuple[Expr, str]:
        return LN(MODEL["p"].each), "ln P(y)"

    def _cutpoints_used(self) -> tuple[Expr, Expr]:
        """(rows, cutpoints): which is each row's lower bound, and which its upper."""
        return OUTCOME.eq(TRANSPOSE(OUTCOME_CODES[1:, :])), OUTCOME.eq(TRANSPOSE(OUTCOME_CODES[:-1, :]))

    def _ratios(self, scope: Scope) -> list[Expr]:
        """The density at each bound, over the outcome's probability."""
        return [is_possible(scope["p"]) * self.link.density(scope[bound]) / scope["p"] for bound in ("lower", "upper")]

    def row_scores(self) -> list[Expr]:
        (fall, rise), (below, above) = self._ratios(MODEL), self._cutpoints_used()
        return [ROW_WEIGHT * (fall - rise) * DESIGN, ROW_WEIGHT * (above * rise - below * fall)]

    def add_for_slopes(self, grid: Grid, scope: Scope, bends: bool = False) -> None:
        for cut in range(len(self.levels) - 1) if bends else ():  # every number's effect reads these
            gap = cell_by_cell(self._gap(scope, cut))
            f = grid.add(f"Slope at cut {cut + 1}", self.link.density(gap), NUMBER, scope[f"f {cut}"], "f(cut − z)")
            grid.add(f"Bend at cut {cut + 1}", f.each * self.link.decay(gap), NUMBER, scope[f"bend {cut}"], "−f′")

    def _gap(self, scope: Scope, cut: int) -> Expr:
        return scope.coefficients[0, self.width + cut] - scope["z"]

    def slopes(self, scope: Scope, subject: int) -> Slopes:
        return self._through_bounds(
            subject, lambda cut: scope[f"f {cut}"] if scope is MODEL else self.link.density(self._gap(scope, cut))
        )

    def bends(self, scope: Scope, subject: int, pulls: Sequence[Expr]) -> Slopes:
        return self._through_bounds(subject, lambda cut: scope[f"bend {cut}"] * pulls[0])

    def _through_bounds(self, subject: int, slope_at: Callable[[int], Expr]) -> Slopes:
        """Of G(upper) - G(lower), from G's slope at each cut. A bound rises with its cutpoint and falls with z."""
        cuts = range(len(self.levels) - 1)
        lower, upper = (slope_at(cut) if cut in cuts else None for cut in (subject - 1, subject))
        by_cut = {subject - 1: lower and -lower, subject: upper}
        return [lower - upper if lower and upper else lower or (upper and -upper), *map(by_cut.get, cuts)]

    def derivatives(self, scope: Scope) -> Derivatives:
        lower, upper, p = scope["lower"], scope["upper"], scope["p"]
        (fall, rise), (below, above) = self._ratios(scope), self._cutpoints_used()
        return Derivatives(
            total_log(p),
            [weighted_sums(ROW_WEIGHT * (fall - rise)), weighted_sums(ROW_WEIGHT, above * rise - below * fall)],
            {
                "Lower by lower": ROW_WEIGHT * fall * (fall - self.link.decay(lower)),
                "Lower by upper": -ROW_WEIGHT * fall * rise,
                "Upper by upper": ROW_WEIGHT * rise * (rise + self.link.decay(upper)),
            },
        )

    def information(self, weights: Mapping[str, Expr]) -> Blocks:
        (lower, both, upper), (below, above) = weights.values(), self._cutpoints_used()
        return {
            (0, 0): weighted_gram(lower + 2 * both + upper),
            (0, 1): -MMULT(TRANSPOSE(DESIGN), below * (lower + both) + above * (upper + both)),
            (1, 1): MMULT(TRANSPOSE(1 * below), below * lower + above * both)
            + MMULT(TRANSPOSE(1 * above), above * upper + below * both),
        }

    def largest_move(self, step: Sequence[Expr]) -> Expr:
        slopes, cutpoints = step
        return MAX(ABS(linear_predictor(slopes)), ABS(cutpoints))


class OrderedLogit(Ordered):
    link = Logistic()
    words = _words("the logistic curve, 1 / (1 + EXP(−x))", "A positive slope raises the odds of a higher outcome.")


class OrderedProbit(Ordered):
    link = Normal()
    words = _words("the standard normal distribution, NORMSDIST", "A positive slope makes higher outcomes likelier.")
