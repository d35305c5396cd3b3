"""A model fitted to its data: all that the sheets and the summary are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import pandas as pd

from xlbuild.design.cases import opening_cases
from xlbuild.design.predictors import MOST_COLUMNS, TOO_MANY
from xlbuild.design.prepare import prepare
from xlbuild.design.prepared_data import PreparedData
from xlbuild.design.rows import Rows
from xlbuild.design.terms import Term
from xlbuild.errors import InputError, counted, listed, quoted
from xlbuild.estimation import LIKELIHOODS
from xlbuild.estimation.collinearity import Singular
from xlbuild.estimation.estimate import Estimate, cold_trials, estimate
from xlbuild.estimation.likelihood import Likelihood
from xlbuild.formula import Expr, Ref
from xlbuild.reading.table import Column, Source
from xlbuild.recipe import Recipe


class Step(NamedTuple):
    """Of a backward selection."""

    dropped: str
    chi_square: float
    degrees_of_freedom: int
    p_value: float
    log_likelihood: float  # before the drop


@dataclass(frozen=True, eq=False)
class Fitted:
    data: PreparedData
    likelihood: Likelihood
    estimate: Estimate
    steps: Sequence[Step] = ()

    is_blank: ClassVar[bool] = False  # its data is still to be pasted in

    @property
    def recipe(self) -> Recipe:
        return self.data.recipe

    @cached_property
    def cases(self) -> Rows:
        return opening_cases(self.data)

    @cached_property
    def trials(self) -> int:
        """Of Newton's method, from a cold start."""
        return self.estimate.trials or cold_trials(self.likelihood)

    @property
    def capacity(self) -> int:
        """The rows that the sheets have room for."""
        return len(self.data.rows) + self.recipe.spare_rows

    @property
    def has_empty_rows(self) -> bool:
        return self.recipe.spare_rows > 0

    @property
    def is_binary(self) -> bool:
        return self.likelihood.outcome_kind == "binary"

    @property
    def model_name(self) -> str:
        return {"multinomial": "multinomial logit"}.get(self.recipe.model, self.recipe.model.replace("-", " "))

    @property
    def event_name(self) -> str:
        """What the probabilities are of."""
        outcome = self.data.outcome
        return self.recipe.event_name or outcome.event or f"each value of {outcome.name}"

    @property
    def title(self) -> str:
        return self.recipe.title or f"{self.model_name.capitalize()} of {self.data.outcome.name}"

    @property
    def has_odds_ratio(self) -> list[bool]:
        """For each parameter. A cutpoint has none."""
        likelihood = self.likelihood
        cutpoints = likelihood.intercepts if likelihood.outcome_kind == "ordered" else []
        return [likelihood.has_odds_ratios and each not in cutpoints for each in range(len(likelihood.labels))]

    @property
    def cutoff(self) -> float | Expr:
        """Where a binary model's starts: the sample's own rate."""
        return float(self.data.counts[1] / self.data.counts.sum())

    @property
    def charted(self) -> Expr | None:
        """The variable that Predict's chart starts on, where only the sheet can tell."""
        return None

    def numbers_of(self, column: Column) -> Ref:
        """The whole of a raw column, as numbers."""
        return Ref(column.ref.key)

    def parameters_of(self, term: Term) -> list[int]:
        """Across its dummies and equations."""
        predictors, outcome = self.data.predictors, self.data.outcome
        equations = len(outcome.levels) - 1 if self.likelihood.outcome_kind == "unordered" else 1
        return [position for position, each in enumerate(predictors * equations) if each.term == term]

    @property
    def sample(self) -> str:
        prepared = self.data
        rows = f"{counted(len(self.likelihood.design), 'row')} of {prepared.rows.source}"
        return (
            f"{rows}, which stand for {counted(prepared.weights.sum(), 'observation')}"
            if prepared.frequencies
            else rows
        )

    @property
    def outcome_in_words(self) -> str:
        outcome = self.data.outcome
        if self.recipe.trials:
            return f"y is {outcome.name} as a share of {self.recipe.trials}. Each trial counts as one observation."
        if outcome.event:
            return f"y is 1 where {outcome.name} is {outcome.levels[1]}, and 0 where it is {outcome.levels[0]}."
        if self.likelihood.outcome_kind == "ordered":
            return f"y numbers the values of {outcome.name} from 1, in the order {' < '.join(outcome.levels)}."
        levels, base = ", ".join(outcome.levels), outcome.levels[outcome.base]
        return f"y numbers the values of {outcome.name} from 1: {levels}. The others are set against the base, {base}."


def fit_recipe(recipe: Recipe, data: pd.DataFrame | Source | None = None) -> Fitted:
    if recipe.model not in LIKELIHOODS:
        raise InputError(f"There is no model {quoted(recipe.model)}. Choose from {listed(LIKELIHOODS, 'or')}.")
    return fit_without_repeats(prepare(recipe, data, LIKELIHOODS[recipe.model].outcome_kind))


def fit_without_repeats(prepared: PreparedData) -> Fitted:
    """Dummies that repeat others are left out. They are sought only once the fit has failed."""
    try:
        return fit_data(prepared)
    except Singular:
        if (fewer := prepared.without_repeats()) is prepared:
            raise
    return fit_data(fewer)


def fit_data(prepared: PreparedData) -> Fitted:
    """With every one of its predictors."""
    outcome, predictors = prepared.outcome, prepared.predictors
    labels, has_constant = [each.label for each in predictors], predictors[0].is_constant
    rows = slice(None) if prepared.held is None else prepared.weights > 0
    likelihood = LIKELIHOODS[prepared.recipe.model](
        prepared.design[rows],
        prepared.outcomes[rows],
        prepared.weights[rows],
        labels,
        outcome.levels,
        has_constant,
        outcome.base,
    )
    if len(likelihood.labels) > MOST_COLUMNS:
        raise InputError(TOO_MANY)
    observations, count = likelihood.weights.sum(), len(likelihood.design)
    if observations <= len(likelihood.labels) or count < len(labels):
        have, need = counted(min(observations, count), "row"), counted(len(likelihood.labels), "coefficient")
        left_out = "".join(f" {note}" for note in prepared.notes[:1])
        raise Singular(f"Too few rows: {have} cannot determine {need}.{left_out} Bring more data or use fewer terms.")
    return Fitted(prepared, likelihood, estimate(likelihood))
