"""The ordered logit's and ordered probit's formulas."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import ClassVar

from xlbuild import names
from xlbuild.design.outcome import OrderedOutcome
from xlbuild.estimation import ordered
from xlbuild.estimation.ordered import FAR
from xlbuild.families.algebra import floored, linear_predictor, weighted_gram, weighted_sums
from xlbuild.families.links import Link, Logistic, Normal
from xlbuild.families.model import MODEL, NUMBER, SHARE, Blocks, Derivatives, Scope, Slopes, Words
from xlbuild.families.ordered_lesson import OrderedLogitLesson, OrderedProbitLesson
from xlbuild.families.polytomous import PolytomousModel
from xlbuild.formula import Expr, Literal, Ref, Text, cell_by_cell, join
from xlbuild.formula.functions import ABS, IF, INDEX, LN, MAX, MMULT, SQRT, SUM, SUMPRODUCT, TRANSPOSE
from xlbuild.layout import Form, Grid, in_percent
from xlbuild.layout.formats import DECIMAL
from xlbuild.names import DESIGN, OUTCOME, OUTCOME_CODES, OUTCOME_SHARES, ROW_WEIGHT
from xlbuild.xlsx import styles

_OUTCOME_SCORES = Ref("outcomes' scores")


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


class OrderedModel(PolytomousModel):
    outcome_type = OrderedOutcome
    link: ClassVar[Link]

    @property
    def groups(self) -> list[slice]:
        """The slopes, then the cutpoints."""
        return [slice(0, self.width), slice(self.width, self.width + len(self.levels) - 1)]

    @property
    def equation_groups(self) -> list[slice]:
        return self.groups[:1]

    @property
    def contrasts(self) -> list[Text]:
        return [f"a higher {self.data.outcome.name}"]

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
        a = grid.add("Lower bound", lower, NUMBER, scope["lower"], "cut below − z", part_of=names.BOUNDS).each
        b = grid.add("Upper bound", upper, NUMBER, scope["upper"], "cut above − z", part_of=names.BOUNDS).each
        # Taken in the lower tail, where F keeps its digits.
        between = IF(a + b > 0, self.link.cdf(-a) - self.link.cdf(-b), self.link.cdf(b) - self.link.cdf(a))
        equation = "F(upper) − F(lower)"
        grid.add("P(outcome)", floored(between), SHARE, scope["p"], equation, part_of=names.OUTCOME_PROBABILITY)

    def row_likelihood(self) -> tuple[Expr, str]:
        return LN(MODEL["p"].each), "ln P(y)"

    def _cutpoints_used(self) -> tuple[Expr, Expr]:
        """(rows, cutpoints): which is each row's lower bound, and which its upper."""
        return OUTCOME.eq(TRANSPOSE(OUTCOME_CODES[1:, :])), OUTCOME.eq(TRANSPOSE(OUTCOME_CODES[:-1, :]))

    def _ratios(self, scope: Scope) -> list[Expr]:
        """The density at each bound, over the outcome's probability."""
        return [
            self.is_possible(scope["p"]) * self.link.density(scope[bound]) / scope["p"] for bound in ("lower", "upper")
        ]

    def row_scores(self) -> list[Expr]:
        (fall, rise), (below, above) = self._ratios(MODEL), self._cutpoints_used()
        return [ROW_WEIGHT * (fall - rise) * DESIGN, ROW_WEIGHT * (above * rise - below * fall)]

    def add_slope_working(self, grid: Grid, scope: Scope, with_curvature: bool = False) -> None:
        for cut in range(len(self.levels) - 1) if with_curvature else ():  # every number's effect reads these
            gap = cell_by_cell(self._gap(scope, cut))
            f = grid.add(f"Slope at cut {cut + 1}", self.link.density(gap), NUMBER, scope[f"f {cut}"], "f(cut − z)")
            grid.add(
                f"Curvature at cut {cut + 1}", f.each * self.link.decay(gap), NUMBER, scope[f"curvature {cut}"], "−f′"
            )

    def _gap(self, scope: Scope, cut: int) -> Expr:
        return scope.coefficients[0, self.width + cut] - scope["z"]

    def slopes(self, scope: Scope, subject: int) -> Slopes:
        return self._through_bounds(
            subject, lambda cut: scope[f"f {cut}"] if scope is MODEL else self.link.density(self._gap(scope, cut))
        )

    def curvatures(self, scope: Scope, subject: int, index_rates: Sequence[Expr]) -> Slopes:
        return self._through_bounds(subject, lambda cut: scope[f"curvature {cut}"] * index_rates[0])

    def averaged(self, grid: Grid, scope: Scope) -> list[tuple[Expr, Slopes]]:
        curves = [self.link.on_columns(self._gap(scope, cut)) for cut in range(len(self.levels) - 1)]
        cumulative = [chance for chance, _ in curves if chance]
        if not cumulative:
            return super().averaged(grid, scope)
        self.add_index(grid, scope)
        chances = [cumulative[0], *(upper - lower for lower, upper in pairwise(cumulative)), 1 - cumulative[-1]]
        return [(p, self._through_bounds(subject, lambda cut: curves[cut][1])) for subject, p in enumerate(chances)]

    def _through_bounds(self, subject: int, slope_at: Callable[[int], Expr]) -> Slopes:
        """Of G(upper) - G(lower), from G's slope at each cut. A bound rises with its cutpoint and falls with z."""
        cuts = range(len(self.levels) - 1)
        if subject == 0:
            upper = slope_at(subject)
            in_index, by_cut = -upper, {subject: upper}
        elif subject == len(cuts):
            lower = slope_at(subject - 1)
            in_index, by_cut = lower, {subject - 1: -lower}
        else:
            lower, upper = slope_at(subject - 1), slope_at(subject)
            in_index, by_cut = lower - upper, {subject - 1: -lower, subject: upper}
        return [in_index, *map(by_cut.get, cuts)]

    def derivatives(self, scope: Scope) -> Derivatives:
        lower, upper, p = scope["lower"], scope["upper"], scope["p"]
        (fall, rise), (below, above) = self._ratios(scope), self._cutpoints_used()
        return Derivatives(
            self.total_log(p),
            [weighted_sums(self.weighted(fall - rise)), weighted_sums(ROW_WEIGHT, above * rise - below * fall)],
            {
                "Lower by lower": self.weighted(fall) * (fall - self.link.decay(lower)),
                "Lower by upper": -self.weighted(fall) * rise,
                "Upper by upper": self.weighted(rise) * (rise + self.link.decay(upper)),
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

    def trends(self) -> list[tuple[Text, Expr, Expr]]:
        scores = MMULT(1 * self.share(TRANSPOSE(OUTCOME_CODES)), _OUTCOME_SCORES)
        return [("For the score", scores, SQRT(SUMPRODUCT(OUTCOME_SHARES, _OUTCOME_SCORES**2)))]

    def add_trend_working(self, form: Form) -> None:
        form.row += 1
        grid = form.grid(len(self.levels))
        grid.count("No.")
        grid.add("Outcome", self.levels, styles.LABEL)
        heights = [self.link.density_at(SUM(OUTCOME_SHARES[:cut, :])) for cut in range(1, grid.rows)]
        steps = [below - above for below, above in pairwise([Literal(0), *heights, Literal(0)])]
        grid.figures(
            "Its score", [step / OUTCOME_SHARES[j, 0] for j, step in enumerate(steps)], DECIMAL, _OUTCOME_SCORES
        )

    def cutpoint_readings(self) -> list[Expr]:
        chances = (in_percent(self.link.cdf(names.COEFFICIENTS[0, at])) for at in self.likelihood.cutpoints)
        return [
            join(f"With every term at 0, the chance of {level} or a lower outcome is ", chance, ".")
            for level, chance in zip(self.levels[:-1], chances, strict=True)
        ]


class OrderedLogit(OrderedModel):
    name, likelihood_type, lesson_type = "ordered logit", ordered.OrderedLogit, OrderedLogitLesson
    link, has_odds_ratios = Logistic(), True
    words = _words("the logistic curve, 1 / (1 + EXP(−x))", "A positive slope raises the odds of a higher outcome.")


class OrderedProbit(OrderedModel):
    name, likelihood_type, lesson_type = "ordered probit", ordered.OrderedProbit, OrderedProbitLesson
    link = Normal()
    words = _words("the standard normal distribution, NORMSDIST", "A positive slope makes higher outcomes likelier.")
