"""The Predict sheet: new cases in raw units, their probabilities and a verdict."""

from collections.abc import Callable
from functools import singledispatch

from xlbuild import names
from xlbuild.design import OK
from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import Model
from xlbuild.formula import Ref, first_of
from xlbuild.formula.functions import COUNTA, NOT
from xlbuild.layout import WITHHELD, Form, Grid, heading, show_status
from xlbuild.layout.formats import PERCENT, raw_format
from xlbuild.layout.frame import TEXT_HEADER
from xlbuild.sheets import curve
from xlbuild.sheets.card import points
from xlbuild.sheets.cases import CASES, add_cases
from xlbuild.sheets.data import add_input
from xlbuild.sheets.predict.limits import add_gradients, add_limits
from xlbuild.sheets.scorecard import NEW_SCORES
from xlbuild.xlsx import Between, Sheet, styles

NAME = "Predict"
FEWEST_ROWS, SPARE_ROWS = 10, 5


def describe(sheet: Sheet, model: Model) -> None:
    describe_with(sheet, model, _inputs)


def describe_with(sheet: Sheet, model: Model, add_inputs: Callable[[Grid, Model], dict[str, Ref]]) -> None:
    """`add_inputs` gives the cells that stand for Data's columns, by their keys."""
    recipe = model.recipe
    rows = max(FEWEST_ROWS, model.case_count + SPARE_ROWS)
    typical = "" if recipe.cases else " The first row holds typical values: medians and the most frequent levels."
    heading(sheet, "Predict", f"Type a new {recipe.case_name} in each row, in the units of the Data sheet.{typical}")
    form = Form(sheet, 5, value_column=3)
    _add_cutoff(model, form)
    answers = form.grid(rows, table="predictions")
    answers.count("No.")
    inputs = add_inputs(answers, model)
    add_limits(form, rows, model)
    if curve.has_curve(model):
        curve.add_curve(form, model, inputs)
    form.section("The working", "The formulas of the Model sheet, a row for each of the rows above.")
    working = form.grid(rows, equations=True)
    working.count("No.")
    is_empty = COUNTA(names.NEW_INPUTS.each_row).eq(0) if inputs else None
    probabilities = add_cases(working, model, CASES, inputs, is_empty)
    sheet.least_widths = {1: 6} | dict.fromkeys(range(2, max(sheet.extent.columns, 10) + 1), 13) | sheet.least_widths
    _answers(answers, model, probabilities)
    add_levels(form, model)
    add_gradients(model, form, working)
    show_status(sheet, columns=10)


def _answers(grid: Grid, model: Model, probabilities: list[Ref]) -> None:
    columns = [
        grid.add("Probability of " + subject, working.each, styles.KEY_RESULT.showing(PERCENT))
        for subject, working in zip(model.labels(model.subjects), probabilities, strict=True)
    ]
    header, words, verdict = model.prediction(grid.sheet.span(columns, names.NEW_PROBABILITY))
    state = CASES["check"].each
    verdict = first_of((state.ne(OK), state), (NOT(names.ALL_CHECKS_PASS), WITHHELD), otherwise=verdict)
    grid.sheet.least_widths[grid.column] = min(60, max(map(len, [WITHHELD, *words])))
    grid.add(header, verdict, styles.VERDICT)
    if points.ROWS in grid.sheet.book.sheets:
        grid.add("Score", NEW_SCORES.each, styles.KEY_RESULT.showing("0"))


@singledispatch
def _add_cutoff(model: Model, form: Form) -> None:
    """Of several outcomes the likeliest is predicted, which takes none."""


@_add_cutoff.register
def _(model: BinaryModel, form: Form) -> None:
    rate = model.variant.settings.get(names.CUTOFF.key) or model.data.shares[1]
    remark = "It starts at the sample's rate of " + model.event + ". The verdict changes at this probability."
    form.setting("Cutoff", rate, PERCENT, names.CUTOFF, remark, Between(0, 1))
    form.row += 1


def _inputs(grid: Grid, model: Model) -> dict[str, Ref]:
    case_inputs, spare, cells = model.data.case_inputs, [None] * (grid.rows - model.case_count), {}
    for column in case_inputs.columns:
        values = [*model.cases[column.name], *spare]
        cells[column.ref.key] = add_input(grid, column.name, column, values, case_inputs)
    for _, bins in model.data.binned:
        if bins.groups:
            grid.sheet.suggestions.append((cells[model.data.rows.columns[bins.name].ref.key], bins.levels_ref))
    if cells:
        grid.sheet.span(list(cells.values()), names.NEW_INPUTS)
    return cells


def add_levels(form: Form, model: Model) -> None:
    """Models that share a Data sheet share its lists too."""
    columns = [column for column in model.data.fit_inputs.listed if not form.sheet.book.has(column.levels_ref)]
    if not columns:
        return
    form.section("The levels that the model knows", "The drop-downs offer these, and any other value is flagged.")
    for position, column in enumerate(columns, start=2):
        form.sheet.put(form.row, position, column.name, TEXT_HEADER)
        style = styles.LABEL.showing(raw_format(column))
        form.sheet.put(form.row + 1, position, column.levels, style, (len(column.levels), 1), column.levels_ref)
    form.row += 1 + max(len(column.levels) for column in columns)
