"""The other data and coefficients on which formulas are tried, and what each cell should then show."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from xlbuild import names
from xlbuild.checking.stored import is_within
from xlbuild.classroom import names as ours
from xlbuild.classroom.samples.chance import uniform
from xlbuild.classroom.submissions.submission import Layout
from xlbuild.classroom.worksheet import Worksheet, tolerance
from xlbuild.classroom.worksheet.steps import SUMS
from xlbuild.estimation.newton import inverse, standardised
from xlbuild.families.model import Model
from xlbuild.formula import Floats, Ref, Scalar, Values

MOST_CASES = 12


def whitening(covariance: Floats) -> Floats:
    """Its columns are independent moves of the parameters, each one standard error long."""
    unitless, divisors = standardised(covariance)
    return np.asarray(np.sqrt(np.diag(divisors))[:, None] * np.linalg.cholesky(unitless))


def _telling_coefficients(model: Model, seed: int) -> Floats:
    """Near the fit with no predictors, where no probability or p-value is so small that a mistake could hide."""
    likelihood, start = model.likelihood, model.estimate.start
    moves = whitening(inverse(likelihood.derivatives(start).information))
    slopes = np.delete(np.arange(len(start)), likelihood.intercepts)
    for attempt in range(1000):
        coefficients = start + moves @ (uniform(len(start), seed, "trial", attempt) * 5 - 2.5) * 0.99**attempt
        has_both_signs = coefficients[slopes].min() < 0 and (len(start) == 1 or coefficients.max() > 0)
        if has_both_signs and likelihood.probabilities(likelihood.design, coefficients).min() > 1e-5:
            break
    return np.asarray(coefficients)


class Trial:
    def __init__(self, worksheet: Worksheet) -> None:
        model, population = worksheet.model, worksheet.population
        self._book = worksheet.solved_at(population.reference, _telling_coefficients(model, population.seed))
        self.values = self._book.calculate()
        self._relative = tolerance(model)
        self._inputs = [model.data.fit_inputs.columns.index(each) for each in model.data.case_inputs.columns]
        self.layout = cache(self._layout)

    def cases_unlike(self, design: Floats) -> list[int]:
        """Rows of the trial's data: the least like these predictors, then more until each predictor has varied."""
        rows = self.values[names.DESIGN.key].numbers
        cases = [int((rows != design).sum(axis=1).argmax())]
        differs = rows != rows[cases[0]]
        while differs.any() and len(cases) < MOST_CASES:
            cases.append(int(differs.sum(axis=1).argmax()))
            differs &= ~differs[cases[-1]]
        return cases

    def with_case(self, row: int) -> dict[str, Values]:
        """The new case becomes this row of the trial's data."""
        rows = slice(row, row + 1)
        return self.values | {
            names.NEW_INPUTS.key: self.values[ours.SAMPLE.key][rows, self._inputs],
            ours.NEW_DESIGN.key: self.values[names.DESIGN.key][rows],
            names.NEW_PROBABILITY.key: self.values[names.PROBABILITIES.key][rows],
        }

    def sums_over(self, rows: int, of: int) -> dict[str, Values]:
        """The figures that add up the data's rows, from the first few alone. None, unless the data has `of` rows."""
        if of != self.values[ours.SAMPLE.key].shape[0]:
            return {}
        is_counted = np.arange(of)[:, None] < rows
        parts = [names.ROW_LIKELIHOOD, names.WEIGHT_MATRIX]
        if names.DIAGONAL.key in self.values:  # W follows from it, and may be only a corner
            parts = [names.ROW_LIKELIHOOD, names.DIAGONAL]
        given = {ref.key: Values.of(self.values[ref.key].numbers * is_counted) for ref in parts}
        wanted = [ref.key for ref in SUMS if ref.key in self.values]
        values = self._book.calculate(wanted, given)
        return {key: values[key] for key in wanted}

    def agreeing(self, name: Ref, found: Floats, expected: Floats) -> NDArray[np.bool_]:
        """A value near zero carries the rounding of its neighbours."""
        floor = 1e-3 * np.fmax.reduce(np.abs(expected), axis=0)
        if name.key in (names.COVARIANCE.key, names.INFORMATION.key):
            floor = np.sqrt(np.abs(np.outer(np.diag(expected), np.diag(expected))))
        allowed = self._relative * (np.abs(expected) + floor)
        return np.asarray((np.abs(found - expected) <= allowed) & np.isfinite(allowed))

    def _layout(self, key: str) -> Layout | None:
        if key not in self._book.defined_names:
            return None
        place = self._book.places[key]
        header_row = 1 if place.sheet == "Model" and place.rows == 1 else place.row - 1
        return Layout(
            place,
            [self._cell(place.sheet, row, 1) for row in range(place.row, place.last_row + 1)],
            [self._cell(place.sheet, header_row, column) for column in range(place.column, place.last_column + 1)],
        )

    def _cell(self, sheet: str, row: int, column: int) -> Scalar:
        for block in self._book.sheets[sheet].blocks:
            place = block.place
            if is_within((row, column), place):
                return self.values[block.key][row - place.row, column - place.column].item()
        return None
