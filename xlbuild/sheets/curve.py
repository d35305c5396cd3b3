"""Predict's chart: the probability as one variable changes, and a straight line to compare it with."""

from collections.abc import Callable
from functools import singledispatch

import numpy as np

from xlbuild import names
from xlbuild.design import OK
from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Ref, join, ones
from xlbuild.formula.functions import (
    ABS,
    IF,
    IFERROR,
    INDEX,
    INT,
    LN,
    MATCH,
    MAX,
    MIN,
    PERCENTILE,
    ROUND,
    SMALL,
    SUMPRODUCT,
)
from xlbuild.layout import Form, Grid, close_working_sheet, working_sheet
from xlbuild.layout.formats import PERCENT, raw_format
from xlbuild.reading import Column
from xlbuild.sheets.cases import add_cases, case_scope
from xlbuild.sheets.quantiles import Summary
from xlbuild.xlsx import FITTING, Axis, Chart, Series, styles

NAME = "Curve"
POINTS = 51

_SCOPE = case_scope("curve")
_LINE = {"mean": "Its mean", "rate": "The mean of y", "slope": "The slope"}


def has_curve(model: Model) -> bool:
    return bool(model.data.case_inputs.numbers or model.data.case_inputs.listed)


def add_curve(form: Form, model: Model, case: dict[str, Ref]) -> None:
    """`case` holds Predict's inputs, whose first row gives the other variables their values."""
    numbers = model.data.case_inputs.numbers
    rows = POINTS if numbers else len(model.data.case_inputs.listed[0].levels)
    remark = "The Model sheet's formulas on the first case of Predict, as one of its variables changes."
    grid = working_sheet(form.sheet.book.sheets[NAME], rows, "The working for Predict's chart", remark)
    form.section(
        "How the probability changes",
        f"One variable changes, and the others stay as in the first {model.recipe.case_name}.",
    )
    chart = _along_a_number(form, grid, model, case) if numbers else _by_level(grid, model, case)
    form.room_for_charts()(chart)
    close_working_sheet(grid.sheet)


def _add_points(grid: Grid, model: Model, case: dict[str, Ref], vary: Callable[[Column, Expr], Expr]) -> list[Ref]:
    """`vary` gives a column's formula, from that for the first case's value."""
    cells = {}
    for column in model.data.case_inputs.columns:
        first = case[column.ref.key][0, 0]
        style = styles.FORMULA.showing(raw_format(column))
        cells[column.ref.key] = grid.add(model.label(column.name), vary(column, IF(first.eq(""), "", first)), style)
    return add_cases(grid, model, _SCOPE, cells, None)


def _by_level(grid: Grid, model: Model, case: dict[str, Ref]) -> Chart:
    column = model.data.case_inputs.listed[0]
    probabilities = _add_points(grid, model, case, lambda each, held: each.levels_ref.each if each is column else held)
    series = [Series(name, column.levels_ref, p) for name, p in zip(model.subjects, probabilities, strict=True)]
    title = f"Probability of {model.event_name}, by {column.name}"
    return Chart(title, Axis(column.name), Axis("Probability", "0%", 0), series)


def _along_a_number(form: Form, grid: Grid, model: Model, case: dict[str, Ref]) -> Chart:
    sheet = grid.sheet
    numbers, number = model.data.case_inputs.numbers, grid.headed[0][1]
    variables, lowest, highest, position = (_SCOPE[each] for each in ("variables", "lowest", "highest", "position"))
    first = model.variant.settings.get(names.CHART_VARIABLE.key) or _strongest(numbers, model).name
    choice = form.setting("Variable", first, "@", names.CHART_VARIABLE, "Choose it from the list.", variables)

    name = IFERROR(INDEX(variables, position, 1), "")
    start, end = INDEX(lowest, position, 1), INDEX(highest, position, 1)
    spaced = start + (end - start) * (number.each - 1) / (POINTS - 1)
    if _has_steps(numbers, model):  # a point may fall on a step, and programs must agree on its side
        spaced = ROUND(spaced, 11 - INT(LN(MAX(ABS(start), ABS(end), 1e-9)) / LN(10)))
    x = grid.figure("The variable", spaced, FITTING)

    def vary(column: Column, held: Expr) -> Expr:
        if live := model.variant.live_terms:  # while one dummy rises, the others of its predictor are 0
            own, chosen = (INDEX(live.predictor_numbers, each + 1, 1) for each in (numbers.index(column) + 1, position))
            held = IF(own.eq(chosen), 0, held)
        return IF(position.eq(numbers.index(column) + 1), x.each, held) if column in numbers else held

    probabilities = _add_points(grid, model, case, vary)

    # A chart would draw a point that cannot be calculated at zero, so the nearest that can stands in for it.
    plot, usable = grid.beside(POINTS, "The points drawn"), _SCOPE["usable"]
    plot.add("Usable", IF(_SCOPE["check"].each.eq(OK), number.each, ""), styles.FORMULA, usable)
    nearest = IFERROR(SMALL(usable, MAX(1, SUMPRODUCT(ones(usable <= number.each)))), 1)
    point = plot.add("Point", nearest, styles.FORMULA).each
    along = plot.add(name, INDEX(x, point, 1), styles.FORMULA)
    series = []
    for subject, p in zip(model.subjects, probabilities, strict=True):
        header = subject if len(probabilities) > 1 else join(f"The {model.name}, by ", name)
        y = plot.add(header, INDEX(p, point, 1), styles.FORMULA.showing(PERCENT))
        series.append(Series(plot.headed[-1][0], along, y, "line"))
    line = _add_straight_line(model, form, plot, along, end - start)
    _add_variables(plot.beside(len(numbers), "The variables"), numbers, model, has_line=bool(line))

    place = sheet.book.place(choice).address()
    title = numbers[0].name if len(numbers) == 1 else f"The variable chosen in {place}"
    return Chart(f"Probability of {model.event_name}", Axis(title), Axis("Probability", "0%"), series + line)


@singledispatch
def _add_straight_line(model: Model, form: Form, plot: Grid, along: Ref, reach: Expr) -> list[Series]:
    """Only 0s and 1s have one."""
    return []


@_add_straight_line.register
def _(model: BinaryModel, form: Form, plot: Grid, along: Ref, reach: Expr) -> list[Series]:
    centre, rate, slope = (_SCOPE[f"chosen {each}"] for each in _LINE)
    line = plot.figure("Straight line of least squares", rate + slope * (along.each - centre), PERCENT)
    form.remark("A straight line through the 0s and 1s is the wrong model, since it does not stay between them.")
    rises = ROUND(slope * reach, 6).ne(0)
    for bound in (0, 1):
        form.figure(f"It passes {bound:.0%} at", IF(rises, centre + (bound - rate) / slope, "never"), FITTING)
    return [Series("Straight line of least squares", along, line, "dashes")]


def _add_least_squares(grid: Grid, summaries: list[Summary]) -> None:
    mean = grid.figures("Mean", [each.total / each.count for each in summaries], FITTING, _SCOPE["mean"])
    rates = [SUMPRODUCT(each.weights, names.OUTCOME) / each.count for each in summaries]
    grid.figures("Mean of y", rates, PERCENT, _SCOPE["rate"])
    slopes = [
        SUMPRODUCT(names.ROW_WEIGHT, names.OUTCOME, each.only(each.column - mean[row, 0], 0))
        / each.sum_of_squares(mean[row, 0])
        for row, each in enumerate(summaries)
    ]
    grid.figures("Slope of y on it alone", slopes, FITTING, _SCOPE["slope"])


def _has_steps(numbers: list[Column], model: Model) -> bool:
    nodes = (each for node in model.data.variables for each in node.walk())
    stepped = {name for node in nodes if node.is_condition or node.is_call("cut", "woe") for name in node.columns()}
    return any(column.name in stepped for column in numbers)


def _strongest(numbers: list[Column], model: Model) -> Column:
    z = np.abs(model.estimate.z_values)

    def strength(column: Column) -> tuple[bool, float, float]:
        """Of those that share a term, the one with the mildest outliers."""
        terms = (term for term in model.data.terms if any(column.name in node.columns() for node in term))
        best, x = max((z[model.parameters_of(term)].max() for term in terms), default=0), column.values.numbers
        return bool(((x != 0) & (x != 1)).any()), round(best, 6), x.std() / (np.ptp(x) or 1)

    return max(numbers, key=strength)


def _add_variables(grid: Grid, numbers: list[Column], model: Model, has_line: bool) -> None:
    summaries = [Summary.of(column, model) for column in numbers]
    number = grid.count("No.")
    labels = model.labels(column.name for column in numbers)
    variables = grid.labels("Variable", labels, _SCOPE["variables"], styles.LABEL.showing("@"))
    grid.only_if = number.each.eq(_SCOPE["position"])
    low, high = (
        grid.figures(
            f"{share:.0%} are below", [PERCENTILE(each.only(each.column), share) for each in summaries], FITTING
        )
        for share in (0.05, 0.95)
    )
    # Outliers would squeeze all the rest into a corner.
    reach = grid.figure("The range between", IF(high.each > low.each, high.each - low.each, 1e100), "0.0E+00")
    lowest = [MAX(each.lowest, low[row, 0] - reach[row, 0]) for row, each in enumerate(summaries)]
    highest = [MIN(each.highest, high[row, 0] + reach[row, 0]) for row, each in enumerate(summaries)]
    grid.figures("From", lowest, FITTING, _SCOPE["lowest"])
    grid.figures("To", highest, FITTING, _SCOPE["highest"])
    if has_line:
        _add_least_squares(grid, summaries)
    form = Form(grid.sheet, grid.end + 1, value_column=grid.column - 1, label_column=grid.column - len(grid.headed))
    form.add(
        "Chosen", IFERROR(MATCH(1, variables.eq(names.CHART_VARIABLE) * 1, 0), 1), styles.FORMULA, _SCOPE["position"]
    )
    for each, label in _LINE.items() if has_line else ():
        form.figure(label, INDEX(_SCOPE[each], _SCOPE["position"], 1), FITTING, _SCOPE[f"chosen {each}"])
