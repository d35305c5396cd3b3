"""The formulas for outcomes in no order, and those of the multinomial logit."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import combinations_with_replacement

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
    weighted_gram,
    weighted_sums,
)
from xlbuild.formula import Expr, Literal, Ref, cell_by_cell
from xlbuild.formula.functions import EXP, INDEX, LN, MAX, SUMPRODUCT, TRANSPOSE, added
from xlbuild.layout.grid import Grid
from xlbuild.names import DESIGN, OUTCOME, OUTCOME_CODES, PROBABILITIES, ROW_WEIGHT

INDEX_WORDS = (
    "Each outcome has an equation: SUMPRODUCT of its coefficients and the row gives its index, z. The base's z is 0. "
)


class Unordered(Several):
    """An equation for each outcome but the base. Levels are numbered from 0 here, and from 1 in the sheet."""

    @cached_property
    def equations(self) -> list[int]:
        return [level for level in range(len(self.levels)) if level != self.fitted.data.outcome.base]

    @property
    def groups(self) -> list[slice]:
        return [slice(number * self.width, (number + 1) * self.width) for number in range(len(self.equations))]

    @property
    def ranking(self) -> tuple[Expr, str]:
        base = self.fitted.data.outcome.base
        return PROBABILITIES[:, base].each, f"Probability of {self.levels[base]}"

    def row_scores(self) -> list[Expr]:
        return [ROW_WEIGHT * self.slope(MODEL, level) * DESIGN for level in self.equations]

    def add_index(self, grid: Grid, scope: Scope) -> None:
        groups, columns = dict(zip(self.equations, self.groups, strict=True)), []
        for level, name in enumerate(self.levels):
            if level in groups:
                columns.append(grid.add(f"z: {name}", scope.index(groups[level]), NUMBER, equation="Σ b·x"))
            else:
                columns.append(grid.add(f"z: {name}", Literal(0), NUMBER, equation="the base"))
        grid.sheet.span(columns, scope["z"])

    @abstractmethod
    def total(self, scope: Scope) -> Expr:
        """The log-likelihood."""

    @abstractmethod
    def slope(self, scope: Scope, level: int) -> Expr:
        """Of each row's log-likelihood, in one outcome's z."""

    @abstractmethod
    def curvature(self, scope: Scope, first: int, second: int) -> Expr:
        """Minus the second derivative in two outcomes' z, with `first` no later than `second`."""

    def derivatives(self, scope: Scope) -> Derivatives:
        return Derivatives(
            self.total(scope),
            [weighted_sums(ROW_WEIGHT * self.slope(scope, level)) for level in self.equations],
            {
                f"{self.levels[first]} by {self.levels[second]}": ROW_WEIGHT * self.curvature(scope, first, second)
                for first, second in combinations_with_replacement(self.equations, 2)
            },
        )

    def information(self, weights: Mapping[str, Expr]) -> Blocks:
        pairs = combinations_with_replacement(range(len(self.equations)), 2)
        return {pair: weighted_gram(diagonal) for pair, diagonal in zip(pairs, weights.values(), strict=True)}


class MultinomialLogit(Unordered):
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
        grid.add("Log of the sum", largest + LN(total), NUMBER, scope["log sum"], "ln Σ exp(z)")

    def _probability(self, scope: Scope, level: int) -> Expr:
        return EXP(scope["z"][:, level] - scope["log sum"])

    def add_probabilities(self, grid: Grid, scope: Scope) -> list[Ref]:
        return [
            grid.add(f"P({name})", cell_by_cell(self._probability(scope, level)), SHARE, equation="exp(z) / sum")
            for level, name in enumerate(self.levels)
        ]

    def add_working(self, grid: Grid, scope: Scope) -> None:
        """The indexes are enough."""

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

    def bends(self, scope: Scope, subject: int, pulls: Sequence[Expr]) -> Slopes:
        """The rate is p_j (g_j - Σ p g), with g the pulls."""
        p, pull = scope.probabilities, dict(zip(self.equations, pulls, strict=True))
        mean = added(p[:, level] * g for level, g in pull.items())
        own = pull.get(subject, Literal(0)) - mean
        return [
            p[:, subject] * own * (1 - 2 * p[:, level])
            if level == subject
            else p[:, subject] * p[:, level] * (mean - g - own)
            for level, g in pull.items()
        ]
