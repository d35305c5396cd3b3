"""Validation's measures of how well a model predicts, and its table of predicted against actual."""

from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from xlbuild.families.model import Model
from xlbuild.formula import Expr, Ref, added
from xlbuild.formula.functions import SUM, SUMPRODUCT
from xlbuild.layout import Form, Grid, or_unavailable
from xlbuild.layout.formats import DECIMAL, WHOLE
from xlbuild.names import ROW_WEIGHT
from xlbuild.sheets.quantiles import samples
from xlbuild.sheets.validation.calibration import LAST_COLUMN, SHARE
from xlbuild.xlsx import styles

OPTIMISTIC = "On the rows that it was fitted to, so the figures are optimistic."


class Measure(NamedTuple):
    name: str
    formula: Callable[[str], Expr]  # for a part of the data
    number_format: str
    meaning: str
    cells: Mapping[str, Ref] = {}  # by part, where other formulas read them


def confusion(part: str) -> Ref:
    return Ref(f"confusion, {part}")


def add_measures(form: Form, model: Model, measures: list[Measure], held_out: Mapping[str, Ref] = {}) -> None:
    """`held_out` has the figures to show first where there is a holdout, by their labels."""
    form.section("How well does it predict?")
    if model.data.held is None:
        form.remark(f"{OPTIMISTIC} Build with --holdout to test it on others.")
    else:
        for label, figure in held_out.items():
            form.add(label, figure, styles.KEY_RESULT.showing(DECIMAL))
        form.remark("The model never saw the rows held out, so their column is the fair test.")
    add_measures_table(form, measures, samples(model))


def add_measures_table(form: Form, measures: list[Measure], parts: Iterable[str]) -> None:
    sheet, grid = form.sheet, form.grid(len(measures), table="accuracy")
    grid.add("Measure", [each.name for each in measures], styles.LABEL)
    for part in parts:
        top, cells = sheet.put(grid.header_row, grid.column, part, styles.HEADER), []
        for row, each in enumerate(measures, start=grid.header_row + 1):
            formula, style = or_unavailable(each.formula(part)), styles.KEY_RESULT.showing(each.number_format)
            cells.append(sheet.put(row, grid.column, formula, style, name=each.cells.get(part)))
        grid.headed.append((top, sheet.span(cells)))
        grid.column += 1
    grid.sentences("What it tells", [each.meaning for each in measures], LAST_COLUMN)


def classifying(model: Model, squared_errors: Expr, rule: str = "", *rates: Measure) -> list[Measure]:
    weights = samples(model)
    counts = {part: Ref(f"observations, {part}") for part in weights}

    def brier(part: str) -> Expr:
        return SUMPRODUCT(weights[part] * squared_errors) / counts[part]

    def right(part: str) -> Expr:
        return added(confusion(part)[level, level] for level in range(len(model.levels))) / counts[part]

    return [
        Measure("Brier score", brier, DECIMAL, "The probabilities' mean squared error. Lower is better."),
        Measure("Accuracy", right, SHARE, f"The share of outcomes that it predicts{rule}."),
        *rates,
        Measure("Observations", lambda part: SUM(weights[part]), WHOLE, "", counts),
    ]


def add_confusion(form: Form, model: Model, part: str, is_predicted: list[Expr]) -> Grid:
    weights, levels = samples(model)[part], model.labels(model.levels)
    form.row += 1
    grid = form.grid(len(levels), table="confusion" if weights is ROW_WEIGHT else "holdout_confusion")
    grid.labels(part, ["Predicted " + level for level in levels])
    columns = []
    for code, level in enumerate(levels, start=model.data.outcome.first_code):
        counts = [SUMPRODUCT(weights * each * model.share(code)) for each in is_predicted]
        columns.append(grid.figures("Actual " + level, counts, WHOLE))
    form.sheet.span(columns, confusion(part))
    return grid
