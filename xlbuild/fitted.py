"""A model fitted to its data: all that the sheets and the summary are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

import pandas as pd

from xlbuild.design.cases import opening_cases
from xlbuild.design.predictors import MOST_COLUMNS, TOO_MANY
from xlbuild.design.prepare import prepare
from xlbuild.design.rows import Rows
from xlbuild.design.study import Study
from xlbuild.design.terms import Term
from xlbuild.errors import InputError, counted, listed, quoted
from xlbuild.formula import Expr, Ref
from xlbuild.models import LIKELIHOODS
from xlbuild.models.collinearity import Singular
from xlbuild.models.estimate import Estimate, cold_trials, estimate
from xlbuild.models.likelihood import Likelihood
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
    study: Study
    likelihood: Likelihood
    estimate: Estimate
    steps: Sequence[Step] = ()

    is_blank: ClassVar[bool] = False  # its data is still to be pasted in

    @property
    def recipe(self) -> Recipe:
        return self.study.recipe

    @cached_property
    def cases(self) -> Rows:
        return opening_cases(self.study)

    @cached_property
    def trials(self) -> int:
        """Of Newton's method, from a cold start."""
        return self.estimate.trials or cold_trials(self.likelihood)

    @property
    def capacity(self) -> int:
        """The rows that the sheets have room for."""
        return len(self.study.rows) + self.recipe.spare_rows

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
        outcome = self.study.outcome
        return self.recipe.event_name or outcome.event or f"each value of {outcome.name}"

    @property
    def title(self) -> str:
        return self.recipe.title or f"{self.model_name.capitalize()} of {self.study.outcome.name}"

    @property
    def has_odds_ratio(self) -> list[bool]:
        """For each parameter. A cutpoint has none."""
        likelihood = self.likelihood
        cutpoints = likelihood.intercepts if likelihood.outcome_kind == "ordered" else []
        return [likelihood.has_odds_ratios and each not in cutpoints for each in range(len(likelihood.labels))]

    @property
    def cutoff(self) -> float | Expr:
        """Where a binary model's starts: the sample's own rate."""
        return float(self.study.counts[1] / self.study.counts.sum())

    @property
    def charted(self) -> Expr | None:
        """The variable that Predict's chart starts on, where only the sheet can tell."""
        return None

    def numbers_of(self, column: Column) -> Ref:
        """The whole of a raw column, as numbers."""
        return Ref(column.ref.key)

    def parameters_of(self, term: Term) -> list[int]:
        """Across its dummies and equations."""
        predictors, outcome = self.study.predictors, self.study.outcome
        equations = len(outcome.levels) - 1 if self.likelihood.outcome_kind == "unordered" else 1
        return [position for position, each in enumerate(predictors * equations) if each.term == term]

    @property
    def sample(self) -> str:
        study = self.study
        rows = f"{counted(len(self.likelihood.design), 'row')} of {study.rows.source}"
        return f"{rows}, which stand for {counted(study.weights.sum(), 'observation')}" if study.frequencies else rows

    @property
    def outcome_in_words(self) -> str:
        outcome = self.study.outcome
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


def fit_without_repeats(study: Study) -> Fitted:
    """Dummies that repeat others are left out. They are sought only once the fit has failed."""
    try:
        return fit_study(study)
    except Singular:
        if (fewer := study.without_repeats()) is study:
            raise
    return fit_study(fewer)


def fit_study(study: Study) -> Fitted:
    """With every one of its predictors."""
    outcome, predictors = study.outcome, study.predictors
    labels, has_constant = [each.label for each in predictors], predictors[0].is_constant
    rows = slice(None) if study.held is None else study.weights > 0
    likelihood = LIKELIHOODS[study.recipe.model](
        study.design[rows],
        study.outcomes[rows],
        study.weights[rows],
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
        left_out = "".join(f" {note}" for note in study.notes[:1])
        raise Singular(f"Too few rows: {have} cannot determine {need}.{left_out} Bring more data or use fewer terms.")
    return Fitted(study, likelihood, estimate(likelihood))
