"""The Describe sheet: the outcome, the numbers and the categories, before any model."""

from xlbuild import names
from xlbuild.families.family import Family
from xlbuild.fitted import Fitted
from xlbuild.formula.functions import SQRT
from xlbuild.layout.formats import DECIMAL, PERCENT, WHOLE, raw_format
from xlbuild.layout.frame import heading, or_unavailable, show_status
from xlbuild.layout.grid import Form
from xlbuild.sheets.describe.categories import add_counts, categories
from xlbuild.sheets.quantiles import Summary
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Axis, Chart, Series, Sheet
from xlbuild.xlsx.styles import FITTING

NAME = "Describe"
_QUARTILES = {"Lower quartile": 0.25, "Median": 0.5, "Upper quartile": 0.75}


def describe(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    heading(sheet, "Describe", "The observations in the fit, before any model.")
    form = Form(sheet, 4, value_column=2)
    chart = _outcome(form, fitted)
    draw = form.room_for_charts()
    _numbers(form, fitted)
    _dates(form, fitted)
    draw(chart, *_categories(form, fitted, family))
    sheet.least_widths |= {1: 26} | dict.fromkeys(range(2, 10), 14)
    show_status(sheet, columns=9)


def _outcome(form: Form, fitted: Fitted) -> Chart:
    outcome = fitted.data.outcome
    form.section("The outcome")
    grid = form.grid(len(outcome.levels), table="outcomes")
    levels = grid.add(outcome.name, outcome.levels, styles.LABEL.showing("@"))
    counts = grid.add("Observations", names.OUTCOME_COUNTS.each, styles.FORMULA.showing(WHOLE))
    shares = grid.add("Share", names.OUTCOME_SHARES.each, styles.FORMULA.showing(PERCENT))
    if fitted.is_binary:
        form.section("Before any predictor", table="base")
        remark = f"Observations with {fitted.event_name}, over all observations."
        form.add("Base probability", shares[1, 0], styles.KEY_RESULT.showing(PERCENT), remark=remark)
        odds, remark = (
            or_unavailable(counts[1, 0] / counts[0, 0]),
            "The same, over those without. Odds are not a probability.",
        )
        form.add("Base odds", odds, styles.KEY_RESULT.showing(DECIMAL), remark=remark)
    series = [Series("Observations", levels, counts)]
    return Chart("How often each outcome occurs", Axis(outcome.name), Axis("Observations", WHOLE, 0), series)


def _numbers(form: Form, fitted: Fitted) -> None:
    """The raw numbers, then the terms that are calculated from them."""
    data = fitted.data
    columns = [(column.name, Summary.of(column, fitted)) for column in data.case_inputs.numbers] + [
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
    quartiles = [summary.quantiles(shares, name, fitted, book) for name, summary in columns]
    for header, formulas in zip(_QUARTILES, zip(*quartiles, strict=True), strict=True):
        grid.figures(header, formulas, FITTING)
    grid.figures("Maximum", [each.highest for each in summaries], FITTING)


def _dates(form: Form, fitted: Fitted) -> None:
    if not (columns := fitted.data.case_inputs.dates):
        return
    summaries, formats = [Summary.of(column, fitted) for column in columns], set(map(raw_format, columns))
    date = formats.pop() if len(formats) == 1 else "General"
    form.section("The dates")
    grid = form.grid(len(columns), table="dates")
    grid.add("Variable", [column.name for column in columns], styles.LABEL)
    grid.figures("Observations", [each.count for each in summaries], WHOLE)
    grid.figures("Earliest", [each.lowest for each in summaries], date)
    book, named = form.sheet.book, zip(summaries, columns, strict=True)
    grid.figures("Median", [each.quantiles([0.5], column.name, fitted, book)[0] for each, column in named], date)
    grid.figures("Latest", [each.highest for each in summaries], date)


def _categories(form: Form, fitted: Fitted, family: Family) -> list[Chart]:
    if not (found := categories(fitted)):
        return []
    form.section(f"{fitted.data.outcome.name} at each level")
    grid = form.grid(sum(len(each.levels) for each in found), equations=True, table="categories")
    counts, totals = add_counts(grid, found, family)
    levels, first = grid.headed[1][1], 1 if fitted.is_binary else 0
    shares = [
        grid.figure(f"Share: {subject}", counts[:, position].each / totals.each, "0.0%")
        for position, subject in enumerate(family.subjects, start=first)
    ]
    # The chart is of the predictor with the most levels that still fit in it.
    shown = max(found, key=lambda each: len(each.levels) * (len(each.levels) <= 15))
    top = sum(len(each.levels) for each in found[: found.index(shown)])
    rows = slice(top, top + len(shown.levels))
    series = [
        Series(name, levels[rows, :], share[rows, :]) for name, share in zip(family.subjects, shares, strict=True)
    ]
    return [
        Chart(f"The rate of {fitted.event_name}, by {shown.name}", Axis(shown.name), Axis("Share", "0%", 0), series)
    ]
