"""New cases to predict, read as the fit's own columns were."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from xlbuild.design.prepared_data import PreparedData
from xlbuild.design.rows import Rows, shown
from xlbuild.formula import Scalar
from xlbuild.reading import Column, Source
from xlbuild.reading.files import open_frame
from xlbuild.reading.spelling import find_column
from xlbuild.recipe import Level, Recipe


def read_cases(data: PreparedData, source: Source) -> Rows:
    inputs = data.case_inputs
    known = {source.resolve(column.name): column for column in inputs.columns}
    table = source.read(known)
    columns = {column.name: replace(table.columns[name], name=column.name) for name, column in known.items()}
    return inputs.bound(Rows(table.name, table.row_numbers, columns))


def opening_cases(data: PreparedData) -> Rows:
    """The recipe's cases, with typical values where it gives none, or else one typical case."""
    typical = {column.name: shown(column, _typical(column, data)) for column in data.case_inputs.columns}
    if not _rows(data, [typical]).keeping(data.case_inputs.rules).all():
        # Medians need not go together, as in log(a - b). A real row's values do.
        typical = {column.name: shown(column, column.values[0].item()) for column in data.case_inputs.columns}
    given = [_named(case, data) for case in data.recipe.cases] or [{}]
    rows = _rows(data, [typical | case for case in given])
    rows.require(data.case_inputs.rules)
    return rows


def _named(case: Mapping[str, Level], data: PreparedData) -> dict[str, Scalar]:
    # Selection may have dropped an input that the case gives.
    known = data.rows.columns if data.recipe.select else [column.name for column in data.case_inputs.columns]
    return {find_column(name, known, "cases: the model has no input", "cases"): value for name, value in case.items()}


def _rows(data: PreparedData, cases: list[dict[str, Scalar]]) -> Rows:
    frame = pd.DataFrame(cases, index=range(len(cases)), dtype=object)
    return read_cases(data, open_frame(frame, Recipe(formula=""), "the recipe's cases"))


def _typical(column: Column, data: PreparedData) -> Scalar:
    """The most frequent level, or the median."""
    values, weights = column.values[~column.blank], data.weights[~column.blank]
    if not weights.any():
        return None
    if column in (*data.case_inputs.numbers, *data.case_inputs.dates):
        uneven = None if (weights == 1).all() else weights  # without them nothing need be sorted
        return float(np.quantile(values.numbers, 0.5, weights=uneven, method="inverted_cdf"))
    _, first, codes = np.unique(values.numbers, return_index=True, return_inverse=True)
    return values[first[np.bincount(codes, weights).argmax()]].item()
