"""The Margins sheet: the working for average marginal effects and their delta-method standard errors."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from xlbuild import names
from xlbuild.families.model import MODEL, Model
from xlbuild.formula import Expr, Literal, Ref
from xlbuild.formula.functions import ABS, IF, ISNUMBER, MMULT, NORMSDIST, SQRT, SUMPRODUCT
from xlbuild.layout import HEADER_ROW, UNAVAILABLE, Form, Grid, close_working_sheet, heading
from xlbuild.layout.formats import P_VALUE
from xlbuild.sheets.margins.effects import Change, Slope, effects_of
from xlbuild.sheets.margins.means import Mean, add_table, mean_probabilities, mean_rates, width_of_table
from xlbuild.sheets.results.significance import LAST_COLUMN
from xlbuild.xlsx import FITTING, styles

NAME = "Margins"
NOT_IDENTIFIED = "not identified by these rows"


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
        "Each is averaged over the rows. An average's gradient gives its standard error on Results.",
    )
    # The averages come first, and any columns of working that they need to their right.
    grid = Grid(sheet, HEADER_ROW, model.capacity, column=width_of_table(model) + 3)
    means: list[Mean] = []
    effects: list[_Effect] = []
    found = effects_of(model.data)
    if any(isinstance(each, Slope) and each.is_identified for each in found):
        model.add_slope_working(grid, MODEL, with_curvature=True)
    for effect in found:
        if isinstance(effect, Change):
            effects += _changes(grid, model, effect, means)
        elif effect.is_identified:
            effects += [_Effect(effect.name, "per unit", name, j) for j, name in enumerate(model.subjects, len(means))]
            means += mean_rates(grid, model, effect)
        else:
            effects += [_Effect(effect.name, NOT_IDENTIFIED, name, None) for name in model.subjects]
    averages = add_table(Grid(sheet, HEADER_ROW, len(means)), model, means) if means else []
    if grid.headed:
        sheet.least_widths[width_of_table(model) + 1] = 3
        Grid(sheet, HEADER_ROW, grid.rows, width_of_table(model) + 2).count("No.")
    close_working_sheet(sheet)
    if any(each.mean is None for each in effects):
        form.remark("An effect is not identified if it would give some row a combination of values that the fit lacks.")
    if effects:
        _table(form, model, effects, averages)
    else:
        form.remark("There are none, since each term moves only by steps. Write a step as a condition: I(x > 3).")


def _changes(grid: Grid, model: Model, effect: Change, means: list[Mean]) -> Iterator[_Effect]:
    """Each level against the reference. The averages that this takes join `means`."""
    (reference, _), *others = effect.levels
    against = "1 against 0" if reference.endswith(" = 0") and others[0][0] == reference[:-4] else f"against {reference}"
    known = [level for level in range(len(effect.levels)) if level not in effect.unidentified]
    known = known if 0 in known and len(known) > 1 else []
    first, count = len(means), len(model.subjects)
    for level in known:
        means += mean_probabilities(grid, model, *effect.levels[level])
    for (level, (label, _)), (j, name) in product(enumerate(others, start=1), enumerate(model.subjects)):
        if level in known:
            yield _Effect(label, against, name, first + count * known.index(level) + j, first + j)
        else:
            yield _Effect(label, NOT_IDENTIFIED, name, None)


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
    add_inference(grid, effect, error)
    infinite = "none: some slope is infinite"
    words = [
        Literal(each.change) if each.mean is None else IF(effect[row, 0].eq(UNAVAILABLE), infinite, each.change)
        for row, each in enumerate(effects)
    ]
    if model.recipe.switches:
        words = [IF(error[row, 0].eq(0), "Switched off", each) for row, each in enumerate(words)]
    grid.sentences("Change", words, LAST_COLUMN)


def add_inference(grid: Grid, effect: Ref, error: Ref) -> None:
    """A cell at a time, since each row takes the number format that suits it."""
    grid.figure("p-value", 2 * NORMSDIST(-ABS(effect.each / error.each)), P_VALUE)
    limits = [(effect[row, 0], names.CRITICAL_VALUE * error[row, 0]) for row in range(grid.rows)]
    grid.figures("Lower limit", [middle - margin for middle, margin in limits], FITTING)
    grid.figures("Upper limit", [middle + margin for middle, margin in limits], FITTING)
