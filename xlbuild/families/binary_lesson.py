"""The lesson that the models of a binary outcome share."""

from abc import abstractmethod
from typing import ClassVar

from xlbuild.families.binary import BinaryModel
from xlbuild.families.lesson import ARRAY, CLOSE, Exercise, Lesson, Task, linked, same, vanishes
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Floats, Ref
from xlbuild.formula.functions import MMULT, SUM, TRANSPOSE
from xlbuild.names import COVARIANCE, DESIGN, DIAGONAL, PROBABILITIES, WEIGHT_MATRIX


class BinaryLesson(Lesson):
    model: BinaryModel
    probability_equation: ClassVar[str]
    probability_hint: ClassVar[str]
    likelihood_equation = "y ln p + (1 − y) ln(1 − p)"
    likelihood_hint = "ln is LN. The total is negative."
    weight_equation: ClassVar[str]
    weight_hint = ""

    @abstractmethod
    def diagonal_gap(self) -> Expr:
        """A column that is zero where W's diagonal is right."""

    def probability_words(self) -> Exercise:
        instruction = f"In {self.at(PROBABILITIES)}, work out each row's probability of {self.model.event_name}."
        return Exercise(instruction, self.probability_equation, self.probability_hint)

    def probabilities_hold(self, p: Ref, z: Ref, row: int) -> list[Expr]:
        return [linked(self.model.link, p[row, 0], z[row, 0])]

    def likelihood_words(self) -> Exercise:
        each = self.likelihood_equation
        return Exercise("", f"l = w × ({each})" if self.w else f"l = {each}", self.likelihood_hint)

    def chance(self, y: Expr, p: Expr) -> Expr:
        return (p / (1 - p)) ** y * (1 - p)

    def matrices(self) -> list[Task]:
        instruction = f"In {self.at(DIAGONAL)}, work out each row's entry on the diagonal of W.{self.weight_remark}"
        equation, identities = f"W(i, i) = {self.w}{self.weight_equation}", [vanishes(self.diagonal_gap(), CLOSE)]
        if not self.model.has_whole_weight_matrix:
            hint = f"{self.weight_hint}Write the first row, then fill down."
            return [self.weights_task(Exercise(instruction, equation, hint, identities), DIAGONAL)]
        identities.append(same(SUM(WEIGHT_MATRIX), SUM(DIAGONAL)))
        identities += [same(WEIGHT_MATRIX[row, row], DIAGONAL[row, 0]) for row in self.probes]
        exercise = Exercise(
            f"{instruction} Then fill {self.at(WEIGHT_MATRIX)} with one formula: that entry where the row's number "
            "equals the column's, and 0 elsewhere.",
            f"{equation}\nW(i, j) = 0 off the diagonal",
            f"{self.weight_hint}IF compares the two numbers. Lock only the column of one, and only the row of the "
            "other. To fill it all, type the range in the Name Box, type the formula, and press Ctrl+Enter.",
            identities,
        )
        return [self.weights_task(exercise, WEIGHT_MATRIX, DIAGONAL)]

    def covariance(self) -> tuple[Exercise, Expr]:
        instruction = f"In {self.at(COVARIANCE)}, work out the covariance matrix. X is {self.at(DESIGN)}."
        if not self.model.has_whole_weight_matrix:
            instruction += " W is too large to lay out, so get W X by scaling X's rows by its diagonal."
        exercise = Exercise(instruction, "V = (X′ W X)⁻¹", f"It takes MINVERSE, MMULT and TRANSPOSE. {ARRAY}")
        return exercise, MMULT(TRANSPOSE(DESIGN * DIAGONAL), MMULT(DESIGN, COVARIANCE))

    @property
    def raised(self) -> str:
        return f"the chance of {self.model.event_name}"

    def verdict(self) -> tuple[str, list[str], str]:
        recipe = self.model.recipe
        return (
            f"Take your sample's rate of {self.model.event_name}, on Results, as the cutoff. What is the verdict on "
            f"the new {recipe.case_name}? For a probability under the cutoff it is “{recipe.verdicts[0]}”.",
            list(recipe.verdicts),
            "Compare the probability on Predict with the share on Results, and not with 50%.",
        )

    def choose_verdict(self, probabilities: Floats, own: Model) -> int:
        return int(probabilities[0] >= own.data.shares[1])
