"""From a recipe to a fitted model of its family."""

import pandas as pd

from xlbuild.design import PreparedData
from xlbuild.design.predictors import MOST_COLUMNS, TOO_MANY
from xlbuild.design.prepare import prepare
from xlbuild.errors import LimitError, counted
from xlbuild.estimation.collinearity import Singular
from xlbuild.estimation.estimate import estimate
from xlbuild.families import family_named
from xlbuild.families.covariance import MODEL_BASED, CovarianceKind
from xlbuild.families.model import Model
from xlbuild.reading import Source
from xlbuild.recipe import Recipe
from xlbuild.screening import screened


def fit_recipe(recipe: Recipe, data: pd.DataFrame | Source | None = None) -> Model:
    prepared = prepare(recipe, data, family_named(recipe.model).outcome_type)
    return screened(prepared, fit_data) if recipe.scorecard else fit_without_repeats(prepared)


def fit_without_repeats(data: PreparedData) -> Model:
    """Dummies that repeat others are left out. They are sought only once the fit has failed."""
    try:
        return fit_data(data)
    except Singular:
        fewer = data.without_repeats()
        if fewer is data:
            raise
    return fit_data(fewer)


def fit_data(data: PreparedData, covariance_kind: CovarianceKind = MODEL_BASED) -> Model:
    """With every one of its predictors."""
    family, outcome = family_named(data.recipe.model), data.outcome
    labels, has_constant = [each.label for each in data.predictors], data.predictors[0].is_constant
    rows = slice(None) if data.held is None else data.weights > 0
    likelihood = family.likelihood_type(
        data.design[rows], data.outcomes[rows], data.weights[rows], labels, outcome.levels, has_constant, outcome.base
    )
    if len(likelihood.labels) > MOST_COLUMNS:
        raise LimitError(TOO_MANY)
    observations, count = likelihood.weights.sum(), len(likelihood.design)
    if observations <= len(likelihood.labels) or count < len(labels):
        have, need = counted(min(observations, count), "row"), counted(len(likelihood.labels), "coefficient")
        left_out = "".join(f" {note}" for note in data.notes[:1])
        raise Singular(f"Too few rows: {have} cannot determine {need}.{left_out} Bring more data or use fewer terms.")
    return family(data, likelihood, estimate(likelihood, covariance_kind.estimate), covariance_kind=covariance_kind)
