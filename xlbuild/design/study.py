"""The rows in the fit, and the model's expressions on them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from xlbuild.design.inputs import Inputs
from xlbuild.design.outcome import Outcome
from xlbuild.design.predictors import Labels, Predictor, Variable, design_matrix, predictors_of
from xlbuild.design.rows import Rows
from xlbuild.design.syntax import Node
from xlbuild.design.terms import Term
from xlbuild.formula import Floats
from xlbuild.reading.table import Column, Table
from xlbuild.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Study:
    recipe: Recipe
    table: Table  # all that was read
    rows: Rows
    identifier: Column | None
    outcome: Outcome
    predictors: list[Predictor]
    frequencies: list[str]  # the columns of weights and trials, which multiply
    held: Floats | None  # how much of each row's weight, or of 1, is held out of the fit
    outcome_inputs: Inputs
    case_inputs: Inputs  # what a new case needs
    notes: list[str]  # on rows that were left out

    @cached_property
    def fit_inputs(self) -> Inputs:
        """What a row of the fit needs."""
        return self.outcome_inputs.joined(self.case_inputs, self.rows)

    @cached_property
    def terms(self) -> list[Term]:
        return list(dict.fromkeys(predictor.term for predictor in self.predictors))

    @cached_property
    def variables(self) -> dict[Node, Variable]:
        return {part.variable.node: part.variable for predictor in self.predictors for part in predictor.parts}

    def name_of(self, term: Term) -> str:
        labels = [predictor.label for predictor in self.predictors if predictor.term == term]
        is_plain = all(self.variables[node].number is not None for node in term) and len(labels) == 1
        return labels[0] if is_plain else ":".join(self.variables[node].name for node in term)

    @property
    def references(self) -> list[str]:
        parts = (each.parts[0] for each in self.predictors if len(each.parts) == 1)
        coded = dict.fromkeys(part.variable for part in parts if part.is_contrast and part.variable.number is None)
        return [variable.labels[variable.reference] for variable in coded]

    @cached_property
    def design(self) -> Floats:
        return design_matrix(self.predictors, self.rows)

    @cached_property
    def outcomes(self) -> Floats:
        return self.rows.floats(self.outcome.code) - self.outcome.first_code

    @cached_property
    def weights(self) -> Floats:
        """In the fit."""
        whole = self.rows.product(self.frequencies)
        if self.held is None:
            return whole
        return whole - self.held * self.rows.product(self.frequencies[-1:] if self.recipe.trials else [])

    @cached_property
    def counts(self) -> Floats:
        """Of each level of the outcome, in the fit."""
        return self.outcome.counts(self.rows, self.weights)

    def without(self, term: Term) -> Study:
        """On the same rows."""
        terms = [each for each in self.terms if each != term]
        predictors = predictors_for(terms, self.variables, self.recipe, Labels(self.recipe.labels))
        inputs = self.case_inputs.narrowed([node for each in terms for node in each])
        return replace(self, predictors=predictors, case_inputs=inputs)


def predictors_for(
    terms: list[Term], variables: dict[Node, Variable], recipe: Recipe, labels: Labels
) -> list[Predictor]:
    if recipe.model.startswith("ordered"):  # the cutpoints stand in for the constant
        return predictors_of([(), *filter(None, terms)], variables, labels)[1:]
    return predictors_of(terms, variables, labels)
