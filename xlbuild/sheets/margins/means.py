"""Averages over the rows of the fit, and their gradients in the coefficients.

Each is a sum over whole columns, so a logit needs no column of working for any variable.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import accumulate, groupby
from typing import NamedTuple

from xlbuild import names
from xlbuild.families.algebra import weighted_sums
from xlbuild.families.model import MODEL, Model, Scope, Slopes
from xlbuild.formula import ONE, Expr, Literal, Ref, added, over_columns
from xlbuild.formula.functions import IF, MMULT, SUMPRODUCT, TRANSPOSE
from xlbuild.layout import Grid, or_unavailable
from xlbuild.names import COEFFICIENTS, DESIGN, OBSERVATIONS, ROW_WEIGHT
from xlbuild.sheets.margins.effects import Moved, Slope
from xlbuild.xlsx import FITTING, styles

MOST_WRITTEN_OUT = 12  # of a variable's predictors. More would outgrow one formula, so they get columns


@dataclass(frozen=True)
class _Supposed(Scope):
    """The fit's own rows, with some predictors set to other values."""

    moved: Moved = field(default_factory=dict)

    def index(self, group: slice) -> Expr:
        kept = [
            SUMPRODUCT(COEFFICIENTS[:, group.start + run.start : group.start + run.stop], DESIGN[:, run].each_row)
            for run in _runs(k for k in range(group.stop - group.start) if k not in self.moved)
        ]
        return added([*kept, *_terms(self.moved, group.start)] or [Literal(0)])

    def indexes(self) -> Expr:
        z: Expr = MODEL["z"]
        for run in _runs(self.moved):
            is_one = run.stop - run.start == 1
            b, x = COEFFICIENTS[:, run], DESIGN[:, run]
            z -= b * x if is_one else MMULT(x, TRANSPOSE(b))
        return added([z, *map(over_columns, _terms(self.moved))])


class Mean(NamedTuple):
    """Its gradient is the mean of slope × predictor, but for the predictors that are moved."""

    label: str
    value: Expr
    slopes: Slopes
    moved: Moved
    entry: Callable[[int, int, Ref], Expr]  # from the equation, a moved predictor, and that equation's plain means


def mean_rates(grid: Grid, model: Model, effect: Slope) -> Iterator[Mean]:
    """The chain rule: each index's rate is Σ b ∂x, and a probability's is Σ slope × rate."""
    moved = _usable(grid, model, effect.derivatives, "∂({}) / ∂" + effect.name)
    rates = [added(_terms(moved, group.start)) for group in model.equation_groups]
    if 1 < len(_varying(effect.derivatives)) <= MOST_WRITTEN_OUT:  # one guard serves them all
        rates = [_in_fit(added(_terms(effect.derivatives, group.start))) for group in model.equation_groups]
    if len(model.subjects) > 1 and list(moved.values()) != [ONE]:  # every outcome's formulas read each of them
        rates = [grid.figure(f"∂z / ∂{effect.name}", rate, FITTING, equation="Σ b ∂x") for rate in rates]
    rates = [over_columns(rate) for rate in rates]
    for subject, name in enumerate(model.subjects):
        slopes = model.slopes(MODEL, subject)

        def entry(equation: int, k: int, plain: Ref, slopes: Slopes = slopes) -> Expr:
            return plain[0, k] + _mean_product(slopes[equation], moved[k])

        rate = added(slope * each for slope, each in zip(slopes, rates, strict=False) if slope)
        yield Mean(f"∂P({name}) / ∂{effect.name}", _mean(rate), model.curvatures(MODEL, subject, rates), moved, entry)


def mean_probabilities(grid: Grid, model: Model, level: str, formulas: Moved) -> Iterator[Mean]:
    """As if every row had this level."""
    first = grid.column
    moved = _usable(grid, model, formulas, "{}")
    scope = _Supposed(f"margins from column {first}", moved=moved)
    for name, (p, slopes) in zip(model.subjects, model.averaged(grid, scope), strict=True):

        def entry(equation: int, k: int, plain: Ref, slopes: Slopes = slopes) -> Expr:
            if moved[k] is ONE and model.data.predictors[0].is_constant:
                return plain[0, 0]
            return _mean_product(slopes[equation], moved[k])

        yield Mean(f"P({name}) if {level}", _mean(p), slopes, moved, entry)
    if grid.column > first:
        grid.sheet.put(grid.header_row - 2, first, f"If {level}", styles.CAPTION)


def width_of_table(model: Model) -> int:
    return 2 + len(model.estimate.labels) + model.width * len(model.equation_groups)


def add_table(grid: Grid, model: Model, means: list[Mean]) -> list[tuple[Ref, Ref]]:
    """It gives each one's value and gradient."""
    sheet, style, size = grid.sheet, styles.FORMULA.showing("0.000E+00"), len(model.estimate.labels)
    grid.add("Average of", [mean.label for mean in means], styles.LABEL)
    values = grid.figures("Value", [mean.value for mean in means], FITTING)
    left, right, in_equations = grid.column, grid.column + size, model.width * len(model.equation_groups)
    for column, title, count in [(left, "Its gradient", size), (right, "The mean of slope × predictor", in_equations)]:
        sheet.put(grid.header_row - 1, column, title, styles.CAPTION)
        sheet.put(grid.header_row, column, names.TERM_NAMES[:, :count].each, styles.HEADER, (1, count))
    gradients = []
    for row, mean in enumerate(means, start=grid.header_row + 1):
        pieces: list[tuple[Expr, int]] = []
        for equation, (group, slope) in enumerate(zip(model.equation_groups, mean.slopes, strict=False)):
            sums = or_unavailable(weighted_sums(ROW_WEIGHT * slope) / OBSERVATIONS) if slope else Literal(0)
            plain = sheet.put(row, right + group.start, sums, styles.SHADED.showing("0.000E+00"), (1, model.width))
            pieces += _gradient(mean, equation, plain, model.width)
        pieces += [
            (or_unavailable(_mean_product(slope, ONE)), 1) for slope in mean.slopes[len(model.equation_groups) :]
        ]
        columns = accumulate((width for _, width in pieces), initial=left)
        blocks = [
            sheet.put(row, at, each, style, (1, width)) for at, (each, width) in zip(columns, pieces, strict=False)
        ]
        gradients.append(sheet.span(blocks))
    return [(values[row, 0], gradient) for row, gradient in enumerate(gradients)]


def _gradient(mean: Mean, equation: int, plain: Ref, width: int) -> Iterator[tuple[Expr, int]]:
    """Formulas side by side, each with its width."""

    def kind(k: int) -> str:
        return "kept" if k not in mean.moved else "set" if mean.moved[k] else "zero"

    for each, members in groupby(range(width), kind):
        run = list(members)
        if each == "set":
            yield from ((or_unavailable(mean.entry(equation, k, plain)), 1) for k in run)
        else:
            yield plain[:, run[0] : run[-1] + 1].each if each == "kept" else Literal(0), len(run)


def _usable(grid: Grid, model: Model, formulas: Mapping[int, Expr | None], header: str) -> Moved:
    """Each formula for one row, and 0 where that is not in the fit. `header` has {} for the predictor."""
    varying = {k: _in_fit(x) for k, x in _varying(formulas).items()}
    if len(varying) > MOST_WRITTEN_OUT:
        labels = [header.replace("{}", each.label, 1) for each in model.data.predictors]
        varying = {k: grid.figure(labels[k], x, FITTING).each for k, x in varying.items()}
    return {**formulas, **varying}


def _varying(formulas: Mapping[int, Expr | None]) -> dict[int, Expr]:
    return {k: x for k, x in formulas.items() if x and x is not ONE}


def _in_fit(x: Expr) -> Expr:
    return IF(ROW_WEIGHT.each > 0, x, 0)


def _terms(moved: Mapping[int, Expr | None], first: int = 0) -> list[Expr]:
    """Each moved predictor times its coefficient, in the equation that starts at `first`."""
    return [_times(COEFFICIENTS[0, first + k], x) for k, x in moved.items() if x]


def _times(left: Expr, right: Expr) -> Expr:
    return left if right is ONE else left * right


def _mean(column: Expr) -> Expr:
    return SUMPRODUCT(ROW_WEIGHT, column) / OBSERVATIONS


def _mean_product(slope: Expr | None, x: Expr | None) -> Expr:
    return _mean(_times(slope, over_columns(x))) if slope and x else Literal(0)


def _runs(positions: Iterable[int]) -> Iterator[slice]:
    """Of those that lie side by side."""
    for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]):
        members = [position for _, position in run]
        yield slice(members[0], members[-1] + 1)
