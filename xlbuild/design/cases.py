"""New cases to predict, read as the fit's own columns were."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from xlbuild.design.rows import Rows, shown
from xlbuild.design.study import Study
from xlbuild.formula import Scalar
from xlbuild.reading.files import open_frame
from xlbuild.reading.spelling import find
from xlbuild.reading.table import Column, Source
from xlbuild.recipe import Level, Recipe


def read_cases(study: Study, source: Source) -> Rows:
    inputs = study.case_inputs
    known = {source.resolve(column.name): column for column in inputs.columns}
    table = source.read(known)
    columns = {column.name: replace(table.columns[name], name=column.name) for name, column in known.items()}
    return inputs.bound(Rows(table.name, table.row_numbers, columns))


def opening_cases(study: Study) -> Rows:
    """The recipe's cases, with typical values where it gives none, or else one typical case."""
    typical = {column.name: _written(column, _typical(column, study)) for column in study.case_inputs.columns}
    if not _rows(study, [typical]).keeping(study.case_inputs.rules).all():
        # Medians need not go together, as in log(a - b). A real row's values do.
        typical = {column.name: _written(column, column.values[0].item()) for column in study.case_inputs.columns}
    given = [_named(case, study) for case in study.recipe.cases] or [{}]
    rows = _rows(study, [typical | case for case in given])
    rows.require(study.case_inputs.rules)
    return rows


def _written(column: Column, value: Scalar) -> Scalar:
    return None if value is None else shown(column, value)


def _named(case: Mapping[str, Level], study: Study) -> dict[str, Scalar]:
    # Selection may have dropped an input that the case gives.
    known = study.rows.columns if study.recipe.select else [column.name for column in study.case_inputs.columns]
    return {find(name, known, "cases: the model has no input"): value for name, value in case.items()}


def _rows(study: Study, cases: list[dict[str, Scalar]]) -> Rows:
    frame = pd.DataFrame(cases, index=range(len(cases)), dtype=object)
    return read_cases(study, open_frame(frame, Recipe(formula=""), "the recipe's cases"))


def _typical(column: Column, study: Study) -> Scalar:
    """The most frequent level, or the median."""
    values, weights = column.values[~column.blank], study.weights[~column.blank]
    if not weights.any():
        return None
    if column in (*study.case_inputs.numbers, *study.case_inputs.dates):
        uneven = None if (weights == 1).all() else weights  # without them nothing need be sorted
        return float(np.quantile(values.numbers, 0.5, weights=uneven, method="inverted_cdf"))
    _, first, codes = np.unique(values.numbers, return_index=True, return_inverse=True)
    return values[first[np.bincount(codes, weights).argmax()]].item()
