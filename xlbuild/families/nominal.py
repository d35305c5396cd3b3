"""What the models of outcomes in no order share: their formulas and their lesson."""

from abc import abstractmethod
from collections.abc import Mapping
from functools import cached_property
from itertools import combinations_with_replacement

from xlbuild import names
from xlbuild.design.outcome import NominalOutcome
from xlbuild.families.algebra import weighted_gram, weighted_sums
from xlbuild.families.lesson import ARRAY, Exercise, Lesson, Task, same
from xlbuild.families.model import MODEL, NUMBER, Blocks, Derivatives, Scope
from xlbuild.families.polytomous import PolytomousModel
from xlbuild.formula import Expr, Literal, Ref, Text
from xlbuild.formula.functions import MMULT, SUM, TRANSPOSE
from xlbuild.layout import Grid
from xlbuild.names import DESIGN, PROBABILITIES, ROW_WEIGHT

INDEX_WORDS = (
    "Each outcome has an equation: SUMPRODUCT of its coefficients and the row gives its index, z. The base's z is 0. "
)


class NominalModel(PolytomousModel):
    """An equation for each outcome but the base. Levels are numbered from 0 here, and from 1 in the sheet."""

    outcome_type = NominalOutcome

    @cached_property
    def equations(self) -> list[int]:
        return [level for level in range(len(self.levels)) if level != self.data.outcome.base]

    @property
    def groups(self) -> list[slice]:
        return [slice(number * self.width, (number + 1) * self.width) for number in range(len(self.equations))]

    @property
    def contrasts(self) -> list[Text]:
        return [f"{self.levels[level]} rather than {self.base}" for level in self.equations]

    @property
    def base(self) -> str:
        return self.levels[self.data.outcome.base]

    @property
    def table_remarks(self) -> list[str]:
        return [f"A block for each outcome, against the base: {self.base}."]

    @property
    def ranking(self) -> tuple[Expr, str]:
        return PROBABILITIES[:, self.data.outcome.base].each, f"Probability of {self.base}"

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
            [weighted_sums(self.weighted(self.slope(scope, level))) for level in self.equations],
            {
                f"{self.levels[first]} by {self.levels[second]}": self.weighted(self.curvature(scope, first, second))
                for first, second in combinations_with_replacement(self.equations, 2)
            },
        )

    def information(self, weights: Mapping[str, Expr]) -> Blocks:
        pairs = combinations_with_replacement(range(len(self.equations)), 2)
        return {pair: weighted_gram(diagonal) for pair, diagonal in zip(pairs, weights.values(), strict=True)}


class NominalLesson(Lesson):
    model: NominalModel
    index_remark = " Each outcome has its own coefficients, and the base's index is 0."

    def indexes_hold(self, z: Ref, design: Ref) -> list[Expr]:
        equations = zip(self.model.equations, self.model.groups, strict=True)
        return [same(SUM(z[:, level]), SUM(design * names.COEFFICIENTS[:, group])) for level, group in equations]

    def probabilities_hold(self, p: Ref, z: Ref, row: int) -> list[Expr]:
        return [same(SUM(p[row, :]), 1)]

    def matrices(self) -> list[Task]:
        """m′ X′WX m is the weighted sum of the squares of X m, whatever the column m."""
        identities, groups, m = [], self.model.groups, names.MULTIPLIERS
        for column, (j, k) in list(enumerate(combinations_with_replacement(range(len(groups)), 2)))[:10]:
            expected = SUM(names.WEIGHT_MATRIX[:, column] * MMULT(DESIGN, m) ** 2)
            for down, across in {(j, k), (k, j)}:
                block = names.INFORMATION[groups[down], groups[across]]
                identities.append(same(SUM(block * m * TRANSPOSE(m)), expected))
        exercise = Exercise(
            f"Fill {self.at(names.INFORMATION)} a block at a time, a block for each pair of outcomes j and k. X is "
            "the predictors on Model, and the pair's column on Weights is the diagonal of W.",
            "block (j, k) = X′ W X\nblock (k, j) is the same",
            f"MMULT and TRANSPOSE. X times a column of weights is W X. For each block: {ARRAY}",
            identities,
        )
        return [Task("information", "The information matrix", 2, exercise, names.INFORMATION)]

    @property
    def raised(self) -> str:
        return f"the appeal of {self.model.levels[self.model.equations[-1]]} as against {self.model.base}"
