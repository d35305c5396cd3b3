"""The lesson of the ordered logit and the ordered probit."""

from typing import ClassVar

import numpy as np

from xlbuild import names
from xlbuild.estimation.ordered import FAR
from xlbuild.families.lesson import LOCK, NORMAL_DENSITY, SQUARE, Exercise, Lesson, Task, linked, same, vanishes
from xlbuild.families.links import Link, Logistic, Normal
from xlbuild.families.model import MODEL
from xlbuild.formula import Expr, Floats, Ref, squared
from xlbuild.formula.functions import SUM
from xlbuild.names import PROBABILITIES, WEIGHT_MATRIX


class OrderedLesson(Lesson):
    index_remark, intercepts = " Leave out the cutpoints.", "the cutpoints"
    link: ClassVar[Link]
    curve: ClassVar[str]
    density: ClassVar[str]
    weight_hint = "Spare columns may hold A and B."

    @property
    def has_weight_column(self) -> bool:
        return True  # the cutpoints' score multiplies by it

    @property
    def start(self) -> Floats:
        """Equal cutpoints would make outcomes impossible, so they are spread evenly round zero."""
        count = len(self.model.likelihood.cutpoints)
        cutpoints = np.round((np.arange(count) - (count - 1) / 2) * min(1, 3 / count), 2)
        return np.append(np.zeros(self.model.width), cutpoints)

    def probability_words(self) -> Exercise:
        return Exercise(
            f"In {self.at(PROBABILITIES)}, work out each outcome's probability. The lowest outcome has no cutpoint "
            "below it, and the highest none above.",
            f"P(j) = F(cut above − z) − F(cut below − z)\nF(−∞) = 0 and F(∞) = 1\n{self.curve}",
            f"A row's probabilities add up to 1. {LOCK}",
        )

    def probabilities_hold(self, p: Ref, z: Ref, row: int) -> list[Expr]:
        cutpoints, identities = self.model.likelihood.cutpoints, [same(SUM(p[row, :]), 1)]
        for cut in sorted({0, len(cutpoints) // 2, len(cutpoints) - 1}):
            bound = names.COEFFICIENTS[0, cutpoints[cut]] - z[row, 0]
            identities.append(linked(self.link, SUM(p[row, : cut + 1]), bound))
        return identities

    def likelihood_words(self) -> Exercise:
        usual = super().likelihood_words()
        return Exercise(
            f"In {self.at(names.BOUNDS)}, subtract z from the cutpoints below and above the outcome y; where there is "
            f"none, the bound is −{FAR} or {FAR}. In {self.at(names.OUTCOME_PROBABILITY)}, give y's probability. ",
            f"lower = cut below y − z\nupper = cut above y − z\nP(y) = F(upper) − F(lower)\n{usual.equation}",
            usual.hint,
        )

    def matrices(self) -> list[Task]:
        """Shifting both bounds together leaves only the density's own curve."""
        a, b, link, w = MODEL["lower"], MODEL["upper"], self.link, self.w
        slope = (link.density(b) - link.density(a)) / MODEL["p"]
        curvature = (link.density(b) * link.decay(b) - link.density(a) * link.decay(a)) / MODEL["p"]
        total = WEIGHT_MATRIX[:, 0] + 2 * WEIGHT_MATRIX[:, 1] + WEIGHT_MATRIX[:, 2]
        exercise = Exercise(
            f"In {self.at(WEIGHT_MATRIX)}, work out each row's three weights from its bounds and P(y) on Model."
            f"{self.weight_remark}",
            f"A = f(lower) / P(y) and B = f(upper) / P(y)\nlower by lower: {w}A (A − d(lower))\n"
            f"lower by upper: −{w}A B\nupper by upper: {w}B (B + d(upper))\n{self.density}",
            self.weight_hint,
            [vanishes(total - self.model.weighted(squared(slope) + curvature))],
        )
        return [self.weights_task(exercise)]

    @property
    def raised(self) -> str:
        return f"the chance of the highest outcome, {self.model.levels[-1]}"


class OrderedLogitLesson(OrderedLesson):
    link, curve = Logistic(), "F(x) = 1 / (1 + exp(−x))"
    density = "f(x) = F(x) (1 − F(x)) and d(x) = 2 F(x) − 1"


class OrderedProbitLesson(OrderedLesson):
    link, curve = Normal(), "F = Φ, the standard normal distribution"
    density = f"d(x) = x and f(x) = {NORMAL_DENSITY}"
    weight_hint = f"{OrderedLesson.weight_hint} {SQUARE}"
