"""The rows in the fit, and the model's expressions on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlbuild.design.binning.bins import Bins
from xlbuild.design.holdout import holdout_note, unscorable_notes
from xlbuild.design.inputs import Inputs
from xlbuild.design.labels import Labels
from xlbuild.design.outcome import Outcome
from xlbuild.design.predictors import Predictor, Variable, design_matrix, predictors_of
from xlbuild.design.repeats import Repeat, find_repeats, notes_on, rules_of
from xlbuild.design.rows import Rows
from xlbuild.design.syntax import Node
from xlbuild.design.terms import Term
from xlbuild.formula import Floats, Ref
from xlbuild.reading import Column, Table
from xlbuild.recipe import Recipe


@dataclass(frozen=True, eq=False)
class PreparedData:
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
    notes: list[str]  # on all that was left out or learnt
    omissions_differ: bool = False  # the rows left out for blanks have other outcomes than the rest
    repeats: Sequence[Repeat] = ()  # the dummies that are not among the predictors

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

    @property
    def binned(self) -> list[tuple[Variable, Bins]]:
        return [(variable, variable.bins) for variable in self.variables.values() if variable.bins]

    @cached_property
    def all_predictors(self) -> list[Predictor]:
        """As the formula makes them, with those that repeat others."""
        predictors = list(self.predictors)
        for repeat in self.repeats:
            predictors.insert(repeat.position, repeat.predictor)
        return predictors

    @cached_property
    def all_terms(self) -> dict[Term, list[Variable]]:
        """With those of which every dummy repeats others."""
        return {each.term: [part.variable for part in each.parts] for each in self.all_predictors}

    def name_of(self, term: Term) -> str:
        labels = [predictor.label for predictor in self.all_predictors if predictor.term == term]
        variables = self.all_terms[term]
        is_plain = all(each.number is not None for each in variables) and len(labels) == 1
        return labels[0] if is_plain else ":".join(each.name for each in variables)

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
        return weights_in_fit(self.rows, self.frequencies, self.held, self.recipe)

    @cached_property
    def counts(self) -> Floats:
        """Of each level of the outcome, in the fit."""
        return self.outcome.counts(self.rows, self.weights)

    @property
    def shares(self) -> Floats:
        return np.asarray(self.counts / self.counts.sum())

    def numbers_of(self, column: Column) -> Ref:
        """The whole of a raw column, as numbers."""
        return Ref(column.ref.key)

    def without(self, term: Term) -> PreparedData:
        """On the same rows. A dummy that was left out comes back, since it may have repeated one of that term."""
        terms = [each for each in self.all_terms if each != term]
        variables = {variable.node: variable for each in self.all_terms.values() for variable in each}
        predictors = predictors_for(terms, variables, self.outcome, Labels(self.recipe.labels))
        inputs = self.case_inputs.narrowed([node for each in terms for node in each])
        outdated = notes_on(self.repeats)
        notes = [note for note in self.notes if note not in outdated]
        return replace(self, predictors=predictors, case_inputs=inputs, notes=notes, repeats=())

    def without_repeats(self) -> PreparedData:
        """Without the dummies that repeat others in the rows of the fit. Itself, if there are none."""
        repeats = find_repeats(self.predictors, self.design, self.weights, self.outcome.has_cutpoints)
        if not 0 < len(repeats) < len(self.predictors):
            return self
        left_out = {repeat.predictor for repeat in repeats}
        data = replace(
            self,
            predictors=[each for each in self.predictors if each not in left_out],
            case_inputs=replace(self.case_inputs, combinations=rules_of(repeats)),
            notes=self.notes + notes_on(repeats),
            repeats=repeats,
        )
        return data._scorable()

    def _scorable(self) -> PreparedData:
        """Without the held-out rows that have a combination of levels which the fit lacks."""
        kept = self.rows.keeping(self.case_inputs.combinations)
        if self.held is None or kept.all():
            return self
        rows, held = self.rows.taking(kept), self.held[kept]
        notes = list(self.notes)
        notes[notes.index(holdout_note(self.held, self.recipe))] = holdout_note(held, self.recipe)
        return replace(
            self,
            rows=rows,
            identifier=self.identifier and self.identifier.taking(kept),
            held=held,
            outcome_inputs=self.outcome_inputs.on(rows),
            case_inputs=self.case_inputs.on(rows),
            notes=notes + unscorable_notes(int(np.sum(~kept)), "a combination of levels"),
        )


def weights_in_fit(rows: Rows, frequencies: list[str], held: Floats | None, recipe: Recipe) -> Floats:
    whole = rows.product(frequencies)
    return whole if held is None else whole - held * rows.product(frequencies[-1:] if recipe.trials else [])


def predictors_for(
    terms: list[Term], variables: dict[Node, Variable], outcome: Outcome, labels: Labels
) -> list[Predictor]:
    if outcome.has_cutpoints:
        return predictors_of([(), *filter(None, terms)], variables, labels)[1:]
    return predictors_of(terms, variables, labels)
