"""The multinomial logit's formulas and lesson."""

from collections.abc import Sequence
from itertools import combinations_with_replacement

from xlbuild import names
from xlbuild.estimation import multinomial
from xlbuild.families.algebra import weighted_sums
from xlbuild.families.lesson import CLOSE, Exercise, Task, vanishes
from xlbuild.families.model import MODEL, NUMBER, SHARE, Scope, Slopes, Words
from xlbuild.families.nominal import INDEX_WORDS, NominalLesson, NominalModel
from xlbuild.formula import Expr, Literal, Ref, added, cell_by_cell
from xlbuild.formula.functions import EXP, INDEX, LN, MAX, SUMPRODUCT, TRANSPOSE
from xlbuild.layout import Grid
from xlbuild.names import OUTCOME, OUTCOME_CODES, PROBABILITIES, ROW_WEIGHT


class MultinomialLesson(NominalLesson):
    def scores(self) -> list[Expr]:
        residuals = (OUTCOME.eq(level + 1) - PROBABILITIES[:, level] for level in self.model.equations)
        return [weighted_sums(self.model.weighted(each)) for each in residuals]

    def probability_words(self) -> Exercise:
        return Exercise(
            f"In {self.at(names.LOG_SUM)}, take the log of the sum of exp(z) over all outcomes. "
            f"In {self.at(PROBABILITIES)}, work out each outcome's probability.",
            "L = ln Σ exp(z)\nP(j) = exp(z of j − L)",
            "The sum includes the base, whose exp(z) is 1.",
        )

    def probabilities_hold(self, p: Ref, z: Ref, row: int) -> list[Expr]:
        return [*super().probabilities_hold(p, z, row), vanishes(LN(p[row, :] / p[row, 0]) - z[row, :] + z[row, 0])]

    def matrices(self) -> list[Task]:
        """An outcome's weights with all outcomes, the base too, add up to zero."""
        model, p, identities = self.model, PROBABILITIES, []
        pairs = list(combinations_with_replacement(model.equations, 2))
        for level in model.equations[:6]:
            total = added(names.WEIGHT_MATRIX[:, n] for n, pair in enumerate(pairs) if level in pair)
            identities.append(vanishes(total - model.weighted(p[:, level]) * p[:, model.data.outcome.base], CLOSE))
        exercise = Exercise(
            f"In {self.at(names.WEIGHT_MATRIX)}, work out a weight for each pair of outcomes in the headers."
            f"{self.weight_remark}",
            f"j by j: {self.w}P(j) (1 − P(j))\nj by k: −{self.w}P(j) P(k)",
            "A row here goes with the same row on Model.",
            identities,
        )
        return [self.weights_task(exercise), *super().matrices()]


class MultinomialLogit(NominalModel):
    name, likelihood_type, lesson_type = "multinomial logit", multinomial.MultinomialLogit, MultinomialLesson
    has_odds_ratios = True
    words = Words(
        probability=INDEX_WORDS + "An outcome's probability is its EXP(z) as a share of the sum over all outcomes. The "
        "sheet takes the log of that sum with the largest z drawn out first, so that EXP never overflows.",
        likelihood="Each row scores the log of the probability that the model gives to the outcome that happened: that "
        "outcome's z, less the log of the sum.",
        weights="For an outcome with itself the weight is p (1 − p), and for two outcomes it is minus the product of "
        "their probabilities.",
        convention="A coefficient is the change in the log-odds of its outcome against the base. Unless one is chosen, "
        "the base is the most frequent outcome, as in Stata; SAS takes the last and R the first. The equations are "
        "fitted jointly: separate binary logits would give other estimates.",
    )

    def add_index(self, grid: Grid, scope: Scope) -> None:
        super().add_index(grid, scope)
        largest = MAX(scope["z"].each_row)
        total = added(EXP(scope["z"][:, level].each - largest) for level in range(len(self.levels)))
        grid.add("Log of the sum", largest + LN(total), NUMBER, scope["log sum"], "ln Σ exp(z)", part_of=names.LOG_SUM)

    def _probability(self, scope: Scope, level: int) -> Expr:
        return EXP(scope["z"][:, level] - scope["log sum"])

    def add_probabilities(self, grid: Grid, scope: Scope) -> list[Ref]:
        return [
            grid.add(f"P({name})", cell_by_cell(self._probability(scope, level)), SHARE, equation="exp(z) / sum")
            for level, name in enumerate(self.levels)
        ]

    def row_likelihood(self) -> tuple[Expr, str]:
        return INDEX(MODEL["z"].each_row, 1, OUTCOME.each) - MODEL["log sum"].each, "ln P(y)"

    def total(self, scope: Scope) -> Expr:
        return SUMPRODUCT(ROW_WEIGHT * OUTCOME.eq(TRANSPOSE(OUTCOME_CODES)) * (scope["z"] - scope["log sum"]))

    def slope(self, scope: Scope, level: int) -> Expr:
        return OUTCOME.eq(level + 1) - self._probability(scope, level)

    def curvature(self, scope: Scope, first: int, second: int) -> Expr:
        p, q = self._probability(scope, first), self._probability(scope, second)
        return p * (1 - p) if first == second else -p * q

    def slopes(self, scope: Scope, subject: int) -> Slopes:
        p = scope.probabilities
        return [p[:, subject] * (1 - p[:, level] if level == subject else -p[:, level]) for level in self.equations]

    def curvatures(self, scope: Scope, subject: int, index_rates: Sequence[Expr]) -> Slopes:
        """The rate is p_j (g_j - Σ p g), with g the rates of the indexes."""
        p, rates = scope.probabilities, dict(zip(self.equations, index_rates, strict=True))
        mean = added(p[:, level] * g for level, g in rates.items())
        own = rates.get(subject, Literal(0)) - mean
        return [
            p[:, subject] * own * (1 - 2 * p[:, level])
            if level == subject
            else p[:, subject] * p[:, level] * (mean - g - own)
            for level, g in rates.items()
        ]
