"""The Margins sheet: the working for average marginal effects and their delta-method standard errors."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby, product
from operator import itemgetter
from typing import NamedTuple

from xlbuild import names
from xlbuild.design import OK
from xlbuild.families.algebra import weighted_sums
from xlbuild.families.model import MODEL, Model, Scope, Slopes
from xlbuild.formula import ONE, Expr, Literal, Ref, added
from xlbuild.formula.functions import ABS, IF, ISNUMBER, MMULT, NORMSDIST, SQRT, SUMPRODUCT
from xlbuild.layout import HEADER_ROW, UNAVAILABLE, Form, Grid, close_working_sheet, heading, or_unavailable
from xlbuild.layout.formats import P_VALUE
from xlbuild.names import COEFFICIENTS, DESIGN, OBSERVATIONS, ROW_WEIGHT
from xlbuild.sheets.margins.effects import Change, Moved, Slope, effects_of
from xlbuild.sheets.results.significance import LAST_COLUMN
from xlbuild.xlsx import FITTING, styles

NAME = "Margins"
NOT_IDENTIFIED = "not identified by these rows"


@dataclass(frozen=True)
class _Supposed(Scope):
    """The fit's own rows, with some predictors set to other values."""

    moved: Moved = field(default_factory=dict)

    def index(self, group: slice) -> Expr:
        kept = [
            SUMPRODUCT(self.coefficients[:, _shifted(run, group)], self.design[:, run].each_row)
            for run, is_moved in _runs(range(group.stop - group.start), self.moved.__contains__)
            if not is_moved
        ]
        new = [_times(self.coefficients[0, group.start + k], _each(x)) for k, x in self.moved.items() if x]
        return added(kept + new) if kept or new else Literal(0)


class _Mean(NamedTuple):
    """An average over the rows in the fit, and its gradient in the coefficients."""

    label: str
    value: Expr
    gradient: list[tuple[Expr, int]]  # formulas side by side, each with its width


class _Effect(NamedTuple):
    variable: str
    change: str
    subject: str
    mean: int | None  # by its position; none if the effect is not identified
    less: int | None = None


def add_effects(form: Form, model: Model) -> None:
    """The table on Results, and the sheet behind it."""
    sheet = form.sheet.book.sheets[NAME]
    heading(
        sheet,
        "The working for the marginal effects",
        "For a number: how fast the probability changes with it. For a category: each row as if it had each level.",
        "The last table averages over the rows. An average's gradient gives its standard error on Results.",
    )
    grid = Grid(sheet, HEADER_ROW, model.capacity, column=2)
    means: list[_Mean] = []
    effects: list[_Effect] = []
    found = effects_of(model.data)
    if any(isinstance(each, Slope) and each.is_identified for each in found):
        model.add_slope_working(grid, MODEL, with_curvature=True)
    for effect in found:
        if isinstance(effect, Change):
            effects += _changes(grid, model, effect, means)
        elif effect.is_identified:
            effects += [_Effect(effect.name, "per unit", name, j) for j, name in enumerate(model.subjects, len(means))]
            means += _rates(grid, model, effect)
        else:
            effects += [_Effect(effect.name, NOT_IDENTIFIED, name, None) for name in model.subjects]
    table = Grid(sheet, HEADER_ROW, len(means))
    if grid.headed:  # or else Model has every column that is needed
        Grid(sheet, HEADER_ROW, grid.rows).count("No.")
        table = grid.beside(len(means), "The averages, and their gradients")
    averages = _averages(table, means) if means else []
    close_working_sheet(sheet)
    if any(each.mean is None for each in effects):
        form.remark("An effect is not identified if it would give some row a combination of values that the fit lacks.")
    if effects:
        _table(form, model, effects, averages)
    else:
        form.remark("There are none, since each term moves only by steps. Write a step as a condition: I(x > 3).")


def _changes(grid: Grid, model: Model, effect: Change, means: list[_Mean]) -> Iterator[_Effect]:
    """Each level against the reference. The averages that this takes join `means`."""
    (reference, _), *others = effect.levels
    against = "1 against 0" if reference.endswith(" = 0") and others[0][0] == reference[:-4] else f"against {reference}"
    known = [level for level in range(len(effect.levels)) if level not in effect.unidentified]
    known = known if 0 in known and len(known) > 1 else []
    first, count = len(means), len(model.subjects)
    means += _levels(grid, model, [effect.levels[level] for level in known])
    for (level, (label, _)), (j, name) in product(enumerate(others, start=1), enumerate(model.subjects)):
        if level in known:
            yield _Effect(label, against, name, first + count * known.index(level) + j, first + j)
        else:
            yield _Effect(label, NOT_IDENTIFIED, name, None)


def _rates(grid: Grid, model: Model, effect: Slope) -> Iterator[_Mean]:
    """The chain rule: each index's rate is Σ b ∂x, and a probability's is Σ slope × rate."""
    predictors = model.data.predictors
    moves = _as_columns(grid, effect.derivatives, lambda k: f"∂({predictors[k].label}) / ∂{effect.name}")
    index_rates: list[Expr] = []
    for group in model.equation_groups:
        terms = [_times(COEFFICIENTS[0, group.start + k], _each(dx)) for k, dx in moves.items() if dx]
        if list(moves.values()) != [ONE]:
            terms = [grid.figure(f"∂z / ∂{effect.name}", added(terms), FITTING, equation="Σ b ∂x")]
        index_rates += terms
    for subject, name in enumerate(model.subjects):
        slopes, curvatures = model.slopes(MODEL, subject), model.curvatures(MODEL, subject, index_rates)

        def entry(equation: int, k: int, slopes: Slopes = slopes, curvatures: Slopes = curvatures) -> Expr | None:
            slope, curvature, dx = slopes[equation], curvatures[equation], moves[k]
            if slope is None or curvature is None or dx is None:
                return None
            return curvature * DESIGN[:, k] + _times(slope, dx)

        rate = added(slope * each for slope, each in zip(slopes, index_rates, strict=False) if slope)
        yield _Mean(f"∂P({name}) / ∂{effect.name}", _mean(rate), _gradient(model, curvatures, moves, entry))


def _levels(grid: Grid, model: Model, levels: list[tuple[str, Moved]]) -> Iterator[_Mean]:
    predictors = model.data.predictors
    for label, formulas in levels:
        grid.sheet.put(grid.header_row - 2, grid.column, f"If {label}", styles.CAPTION)
        moved = _as_columns(grid, formulas, lambda k: predictors[k].label)
        scope = _Supposed(f"margins from column {grid.column}", moved=moved)
        model.add_index(grid, scope)
        grid.sheet.span(model.add_probabilities(grid, scope), scope.probabilities)
        model.add_slope_working(grid, scope)
        for subject, name in enumerate(model.subjects):
            slopes = model.slopes(scope, subject)

            def entry(equation: int, k: int, slopes: Slopes = slopes, moved: Moved = moved) -> Expr | None:
                slope, x = slopes[equation], moved[k]
                return None if slope is None or x is None else _times(slope, x)

            mean = _mean(scope.probabilities[:, subject])
            yield _Mean(f"P({name}) if {label}", mean, _gradient(model, slopes, moved, entry))


def _as_columns(grid: Grid, formulas: Mapping[int, Expr | None], header: Callable[[int], str]) -> Moved:
    """Each formula that varies gets a column, which is 0 in a row that cannot be used."""
    grid.only_if, grid.otherwise = names.ROW_CHECK.each.eq(OK), 0
    columns: Moved = {
        k: x if x is None or x is ONE else grid.figure(header(k), x, FITTING) for k, x in formulas.items()
    }
    grid.only_if = None
    return columns


def _gradient(
    model: Model, slopes: Slopes, moved: Moved, entry: Callable[[int, int], Expr | None]
) -> list[tuple[Expr, int]]:
    """The mean of slope × predictor, but for the moved predictors, whose `entry` is their own."""
    equations = len(model.equation_groups)
    pieces: list[tuple[Expr | None, int]] = []
    for equation, slope in enumerate(slopes[:equations]):
        for run, is_moved in _runs(range(model.width), moved.__contains__):
            if is_moved:
                entries = (entry(equation, k) for k in range(run.start, run.stop))
                pieces += [(_mean(each) if each else None, 1) for each in entries]
            else:
                sums = weighted_sums(ROW_WEIGHT * slope, DESIGN[:, run]) / OBSERVATIONS if slope else None
                pieces.append((sums, run.stop - run.start))
    pieces += [(_mean(slope) if slope else None, 1) for slope in slopes[equations:]]
    # Zeros that lie side by side make one block.
    return [(each or Literal(0), sum(width for _, width in run)) for each, run in groupby(pieces, itemgetter(0))]


def _averages(grid: Grid, means: list[_Mean]) -> list[tuple[Ref, Ref]]:
    """Each one's value and gradient."""
    sheet, style = grid.sheet, styles.FORMULA.showing("0.000E+00")
    grid.add("Average of", [mean.label for mean in means], styles.LABEL)
    values = grid.figures("Value", [mean.value for mean in means], FITTING)
    size = sum(width for _, width in means[0].gradient)
    sheet.put(grid.header_row, grid.column, names.TERM_NAMES.each, styles.HEADER, (1, size))
    gradients = []
    for row, mean in enumerate(means, start=grid.header_row + 1):
        column, blocks = grid.column, []
        for formula, width in mean.gradient:
            safe = formula if isinstance(formula, Literal) else or_unavailable(formula)
            blocks.append(sheet.put(row, column, safe, style, (1, width)))
            column += width
        gradients.append(sheet.span(blocks))
    return [(values[row, 0], gradient) for row, gradient in enumerate(gradients)]


def _table(form: Form, model: Model, effects: list[_Effect], averages: list[tuple[Ref, Ref]]) -> None:
    def formulas(effect: _Effect) -> tuple[Expr, Expr]:
        """Its size and its standard error."""
        if effect.mean is None:
            return Literal(UNAVAILABLE), Literal(UNAVAILABLE)
        value: Expr
        gradient: Expr
        value, gradient = averages[effect.mean]
        if effect.less is not None:
            value, gradient = value - averages[effect.less][0], gradient - averages[effect.less][1]
        return value, SQRT(SUMPRODUCT(MMULT(gradient, names.COVARIANCE), gradient))

    grid = form.grid(len(effects), equations=True, table="marginal_effects")
    grid.count("No.")
    labels = [f"{each.subject}: {each.variable}" if len(model.subjects) > 1 else each.variable for each in effects]
    grid.add("Variable", labels, styles.LABEL)
    changes, errors = zip(*map(formulas, effects), strict=True)
    effect = grid.figures("Effect", changes, FITTING, names.MARGINAL_EFFECTS)
    form.sheet.put(grid.header_row - 1, grid.column, "√(g C g′)", styles.EQUATION)
    spreads = [IF(ISNUMBER(effect[row, 0]), each, UNAVAILABLE) for row, each in enumerate(errors)]
    error = grid.figures("Standard error", spreads, FITTING)
    grid.figure("p-value", 2 * NORMSDIST(-ABS(effect.each / error.each)), P_VALUE)
    limits = [(effect[row, 0], names.CRITICAL_VALUE * error[row, 0]) for row in range(grid.rows)]
    grid.figures("Lower limit", [middle - margin for middle, margin in limits], FITTING)
    grid.figures("Upper limit", [middle + margin for middle, margin in limits], FITTING)
    infinite = "none: some slope is infinite"
    words = [
        Literal(each.change) if each.mean is None else IF(effect[row, 0].eq(UNAVAILABLE), infinite, each.change)
        for row, each in enumerate(effects)
    ]
    if model.recipe.switches:
        words = [IF(error[row, 0].eq(0), "Switched off", each) for row, each in enumerate(words)]
    grid.sentences("Change", words, LAST_COLUMN)


def _mean(column: Expr) -> Expr:
    return SUMPRODUCT(ROW_WEIGHT, column) / OBSERVATIONS


def _times(left: Expr, right: Expr) -> Expr:
    return left if right is ONE else left * right


def _each(column: Expr) -> Expr:
    return column.each if isinstance(column, Ref) else column


def _shifted(run: slice, group: slice) -> slice:
    return slice(group.start + run.start, group.start + run.stop)


def _runs(positions: range, key: Callable[[int], bool]) -> Iterator[tuple[slice, bool]]:
    for value, run in groupby(positions, key):
        members = list(run)
        yield slice(members[0], members[-1] + 1), value
