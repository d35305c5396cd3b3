"""The Validation sheet: how well the model ranks and classifies, and whether its probabilities come true."""

from functools import singledispatch

from xlbuild import names
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Ref, squared
from xlbuild.formula.functions import EXACT, SUM, TRANSPOSE
from xlbuild.layout import Form, Grid, close_working_sheet, heading, show_status, working_sheet
from xlbuild.sheets import ranks, residuals
from xlbuild.sheets.quantiles import samples
from xlbuild.sheets.residuals.columns import add_residuals
from xlbuild.sheets.validation import binary, goodness
from xlbuild.sheets.validation.accuracy import add_confusion, add_measures, classifying, confusion
from xlbuild.sheets.validation.calibration import LAST_COLUMN, SHARE
from xlbuild.xlsx import Axis, Book, Chart, Series, Sheet, styles

NAME = "Validation"
WIDTHS = {1: 28} | dict.fromkeys(range(2, LAST_COLUMN + 1), 16)


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Validation")
    sheet.least_widths |= WIDTHS
    rows = add_rows(sheet.book, model)
    form = Form(sheet, 3, value_column=2)
    edges = _add_sections(model, form, rows)
    if model.data.held is not None:
        goodness.add_stability(form, edges)
    close_working_sheet(rows.sheet)
    show_status(sheet, columns=LAST_COLUMN)


def add_rows(book: Book, model: Model) -> Grid:
    """The first columns of Ranks."""
    rows = working_sheet(
        book.sheets[ranks.NAME],
        model.capacity,
        "The working for Validation",
        "The rows in the model's order. The tables to the right count them by rank, and cut them at the deciles.",
    )
    ranks.add_scores(rows, model)
    if residuals.NAME not in book.sheets:
        add_residuals(model, rows)
    return rows


@singledispatch
def _add_sections(model: Model, form: Form, rows: Grid) -> Ref:
    """With their working beside the `rows` on Ranks. It gives the edges of the fit's deciles."""
    edges = ranks.add_edges(rows.beside(ranks.GROUPS + 1, "The groups"), model)
    squared_errors = squared(names.OUTCOME.eq(TRANSPOSE(names.OUTCOME_CODES)) - names.PROBABILITIES)
    add_measures(form, model, classifying(model, squared_errors))
    draw = form.room_for_charts()
    if model.data.held is not None:
        goodness.add_holdout_tests(form, model)
    goodness.add_tests(form, model)
    draw(_confusion(form, model))
    return edges


def _confusion(form: Form, model: Model) -> Chart:
    form.section("Predicted against actual", "The outcome predicted is the likeliest.")
    series, levels = [], model.levels
    for part in samples(model):
        grid, table = (
            add_confusion(form, model, part, [EXACT(names.PREDICTED, each) for each in levels]),
            confusion(part),
        )
        outcomes = grid.add("Outcome", levels, styles.LABEL.showing("@"))
        diagonal = [table[level, level] / SUM(table[:, level]) for level in range(len(levels))]
        series.append(Series(part, outcomes, grid.figures("Sensitivity", diagonal, SHARE)))
    title, name = "How often each outcome is predicted when it happens", model.data.outcome.name
    return Chart(title, Axis(name), Axis("Share predicted rightly", "0%", 0, 1), series)


@singledispatch
def headlines(model: Model) -> list[tuple[str, Ref, str]]:
    """For other sheets to show: each figure with its label and a remark."""
    return []


@singledispatch
def holdout_verdict(model: Model) -> Expr:
    return goodness.holdout_verdict(model)


_add_sections.register(binary.add_sections)
headlines.register(binary.headlines)
holdout_verdict.register(binary.holdout_verdict)
