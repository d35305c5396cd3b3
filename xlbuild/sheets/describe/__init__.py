"""The Describe sheet: the outcome, the numbers and the categories, before any model."""

from functools import singledispatch

from xlbuild import names
from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import Model
from xlbuild.formula import Ref
from xlbuild.formula.functions import SQRT
from xlbuild.layout import Form, heading, or_unavailable, show_status
from xlbuild.layout.formats import DECIMAL, PERCENT, WHOLE, raw_format
from xlbuild.sheets.describe.categories import add_counts, categories
from xlbuild.sheets.quantiles import Summary
from xlbuild.xlsx import FITTING, Axis, Chart, Series, Sheet, styles

NAME = "Describe"
_QUARTILES = {"Lower quartile": 0.25, "Median": 0.5, "Upper quartile": 0.75}


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Describe", "The observations in the fit, before any model.")
    form = Form(sheet, 4, value_column=2)
    chart = _outcome(form, model)
    draw = form.room_for_charts()
    _numbers(form, model)
    _dates(form, model)
    draw(chart, *_categories(form, model))
    sheet.least_widths |= {1: 26} | dict.fromkeys(range(2, 10), 14)
    show_status(sheet, columns=9)


def _outcome(form: Form, model: Model) -> Chart:
    outcome = model.data.outcome
    form.section("The outcome")
    grid = form.grid(len(outcome.levels), table="outcomes")
    levels = grid.add(outcome.name, outcome.levels, styles.LABEL.showing("@"))
    counts = grid.add("Observations", names.OUTCOME_COUNTS.each, styles.FORMULA.showing(WHOLE))
    shares = grid.add("Share", names.OUTCOME_SHARES.each, styles.FORMULA.showing(PERCENT))
    _base(model, form, counts, shares)
    series = [Series("Observations", levels, counts)]
    return Chart("How often each outcome occurs", Axis(outcome.name), Axis("Observations", WHOLE, 0), series)


@singledispatch
def _base(model: Model, form: Form, counts: Ref, shares: Ref) -> None:
    """With several outcomes the shares say it all."""


@_base.register
def _(model: BinaryModel, form: Form, counts: Ref, shares: Ref) -> None:
    form.section("Before any predictor", table="base")
    remark = f"Observations with {model.event_name}, over all observations."
    form.add("Base probability", shares[1, 0], styles.KEY_RESULT.showing(PERCENT), remark=remark)
    remark = "The same, over those without. Odds are not a probability."
    form.add(
        "Base odds", or_unavailable(counts[1, 0] / counts[0, 0]), styles.KEY_RESULT.showing(DECIMAL), remark=remark
    )


def _numbers(form: Form, model: Model) -> None:
    """The raw numbers, then the terms that are calculated from them."""
    data = model.data
    columns = [(column.name, Summary.of(column, model)) for column in data.case_inputs.numbers] + [
        (each.label, Summary(names.DESIGN[:, k]))
        for k, each in enumerate(data.predictors)
        if len(each.parts) == 1 and each.parts[0].level is None and each.term[0].kind != "column"
    ]
    if not columns:
        return
    summaries = [summary for _, summary in columns]
    form.section("The numbers")
    grid = form.grid(len(columns), table="variables")
    grid.add("Variable", [name for name, _ in columns], styles.LABEL)
    count = grid.figures("Observations", [each.count for each in summaries], WHOLE)
    mean = grid.figures("Mean", [each.total / count[row, 0] for row, each in enumerate(summaries)], FITTING)
    spreads = [SQRT(each.sum_of_squares(mean[row, 0]) / (count[row, 0] - 1)) for row, each in enumerate(summaries)]
    grid.figures("Standard deviation", spreads, FITTING)
    grid.figures("Minimum", [each.lowest for each in summaries], FITTING)
    shares, book = list(_QUARTILES.values()), form.sheet.book
    quartiles = [summary.quantiles(shares, name, model, book) for name, summary in columns]
    for header, formulas in zip(_QUARTILES, zip(*quartiles, strict=True), strict=True):
        grid.figures(header, formulas, FITTING)
    grid.figures("Maximum", [each.highest for each in summaries], FITTING)


def _dates(form: Form, model: Model) -> None:
    if not (columns := model.data.case_inputs.dates):
        return
    summaries, formats = [Summary.of(column, model) for column in columns], set(map(raw_format, columns))
    date = formats.pop() if len(formats) == 1 else "General"
    form.section("The dates")
    grid = form.grid(len(columns), table="dates")
    grid.add("Variable", [column.name for column in columns], styles.LABEL)
    grid.figures("Observations", [each.count for each in summaries], WHOLE)
    grid.figures("Earliest", [each.lowest for each in summaries], date)
    book, named = form.sheet.book, zip(summaries, columns, strict=True)
    grid.figures("Median", [each.quantiles([0.5], column.name, model, book)[0] for each, column in named], date)
    grid.figures("Latest", [each.highest for each in summaries], date)


def _categories(form: Form, model: Model) -> list[Chart]:
    if not (found := categories(model)):
        return []
    form.section(f"{model.data.outcome.name} at each level")
    grid = form.grid(sum(len(each.levels) for each in found), equations=True, table="categories")
    counts, totals = add_counts(grid, found, model)
    levels = grid.headed[1][1]
    shares = [
        grid.figure(f"Share: {subject}", counts[:, position].each / totals.each, "0.0%")
        for position, subject in zip(model.data.outcome.modelled, model.subjects, strict=True)
    ]
    # The chart is of the predictor with the most levels that still fit in it.
    shown = max(found, key=lambda each: len(each.levels) if len(each.levels) <= 15 else 0)
    top = sum(len(each.levels) for each in found[: found.index(shown)])
    rows = slice(top, top + len(shown.levels))
    series = [Series(name, levels[rows, :], share[rows, :]) for name, share in zip(model.subjects, shares, strict=True)]
    return [Chart(f"The rate of {model.event_name}, by {shown.name}", Axis(shown.name), Axis("Share", "0%", 0), series)]
