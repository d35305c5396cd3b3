"""The Residuals sheet: the rows that the model gets most wrong."""

import numpy as np

from xlbuild import names
from xlbuild.families.family import MODEL, NUMBER, Binary, Family, Several, floored, quadratic_forms
from xlbuild.families.links import LARGEST_EXPONENT
from xlbuild.fitted import Fitted
from xlbuild.formula import Place, Ref
from xlbuild.formula.functions import ABS, EXP, IF, LN, MAX, MIN, ROUND, ROW, SQRT, SUM, SUMPRODUCT, squared
from xlbuild.formula.nodes import Function
from xlbuild.layout.formats import DECIMAL, WHOLE
from xlbuild.layout.frame import HEADER_ROW, heading, or_unavailable, show_status
from xlbuild.layout.grid import Form, Grid
from xlbuild.names import COOKS_DISTANCE, DEVIANCE_RESIDUALS, LEVERAGE, PEARSON_RESIDUALS, ROW_WEIGHT
from xlbuild.sheets.residuals.influence import add_most_influential
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Axis, Chart, Series, Sheet
from xlbuild.xlsx.styles import FITTING

NAME = "Residuals"
LARGE_RESIDUAL = 2
PLOTTED_ONE_BY_ONE, RUNS = 500, 100
PRINTED_ROWS, LAST_COLUMN = 40, 9

_FREQUENCY, _STANDARDISED = Ref("frequency"), Ref("standardised residuals")


def frequency(fitted: Fitted) -> Ref:
    """How many times each row's residual counts. A row's trials make one residual between them."""
    return _FREQUENCY if fitted.recipe.trials else ROW_WEIGHT


def add_residuals(grid: Grid, fitted: Fitted, family: Family) -> None:
    weight, y = ROW_WEIGHT.each, names.OUTCOME.each
    misfit = -2 * names.ROW_LIKELIHOOD.each / weight
    grid.only_if = weight > 0
    if not isinstance(family, Binary):
        grid.figure(
            "Pearson residual",
            SQRT(ABS(EXP(MIN(misfit / 2, LARGEST_EXPONENT)) - 1)),
            DECIMAL,
            PEARSON_RESIDUALS,
            "√((1−p) / p)",
        )
        grid.figure("Deviance residual", SQRT(ABS(misfit)), DECIMAL, DEVIANCE_RESIDUALS, "√(−2 ln p)")
    else:
        p = grid.figure("Probability", floored(names.PROBABILITIES.each), "0.00%", equation="p").each
        q = grid.figure(
            "Its complement", floored(family.link.cdf(-MODEL["z"].each)), "0.00%", equation="q = 1 − p"
        ).each
        pearson, sign = (y * q - (1 - y) * p) / SQRT(p * q), 2 * y - 1
        if fitted.recipe.trials:
            trials = fitted.data.rows.columns[fitted.data.frequencies[-1]].ref
            grid.figure("Times counted", weight / trials, WHOLE, _FREQUENCY)
            saturated = y * LN(y + y.eq(0)) + (1 - y) * LN(1 - y + y.eq(1))
            # Rounded, since the root would magnify the noise of a perfect fit.
            pearson, sign, misfit = (
                SQRT(trials) * pearson,
                IF(y > p, 1, -1),
                ROUND(trials * (misfit + 2 * saturated), 9),
            )
        grid.figure("Pearson residual", pearson, DECIMAL, PEARSON_RESIDUALS, "r = (y−p) / √(pq)")
        grid.figure("Deviance residual", sign * SQRT(ABS(misfit)), DECIMAL, DEVIANCE_RESIDUALS, "±√(−2 ln P(y))")
    grid.only_if = None


def describe(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    heading(sheet, "Residuals", "A residual is how far a row's outcome fell from what the model expected.")
    form = Form(sheet, 4, value_column=2)
    kinds = {"Pearson": PEARSON_RESIDUALS, "Deviance": DEVIANCE_RESIDUALS}
    if fitted.is_binary:
        kinds["Standardised"] = _STANDARDISED
    else:
        form.remark(
            "With several outcomes it has a size and no sign; p is the probability of the outcome that happened."
        )
    _summary(form, fitted, kinds)
    draw_histograms, draw_index = form.room_for_charts(), form.room_for_charts()
    add_most_influential(form, fitted)
    draw_histograms(*_histograms(form, fitted))
    form.section("Every row", "A row that is not in the fit has no residual, and no influence.")
    grid = form.grid(fitted.capacity, equations=True, table="residuals")
    _every_row(grid, fitted, family)
    sheet.least_widths |= {1: 16} | dict.fromkeys(range(2, LAST_COLUMN + 1), 17)
    sheet.printed = Place(NAME, 1, 1, grid.header_row + min(grid.rows, PRINTED_ROWS), LAST_COLUMN)
    draw_index(*_index_plots(grid))
    show_status(sheet, columns=LAST_COLUMN)


def _summary(form: Form, fitted: Fitted, kinds: dict[str, Ref]) -> None:
    times = frequency(fitted)
    form.section(
        "In short", *["Expect a mean near 0, a variance near 1, and up to about 5% beyond 2."] * fitted.is_binary
    )
    grid = form.grid(len(kinds), table="residual_summary")
    grid.add("Residual", list(kinds), styles.LABEL)
    mean = grid.figures("Mean", [SUMPRODUCT(times, each) / SUM(times) for each in kinds.values()], DECIMAL)
    variances = [
        (SUMPRODUCT(times, each, each) - SUM(times) * mean[row, 0] ** 2) / (SUM(times) - 1)
        for row, each in enumerate(kinds.values())
    ]
    grid.figures("Variance", variances, DECIMAL)
    grid.figures("Lowest", [MIN(each) for each in kinds.values()], DECIMAL)
    grid.figures("Highest", [MAX(each) for each in kinds.values()], DECIMAL)
    counts = [  # any text is above every number
        SUMPRODUCT((each < "") * ((each > LARGE_RESIDUAL) + (each < -LARGE_RESIDUAL)), times) for each in kinds.values()
    ]
    beyond = grid.figures(f"Beyond ±{LARGE_RESIDUAL}", counts, WHOLE)
    grid.figure("Their share", beyond.each / SUM(times), "0.0%")


def _histograms(form: Form, fitted: Fitted) -> list[Chart]:
    middles = np.arange(-4, 4.1, 0.5) if fitted.is_binary else np.arange(0.25, 4.1, 0.25)
    labels = [f"{middle:g}".replace("-", "−") for middle in middles]
    form.section("The histograms")
    grid = form.grid(len(labels), table="histograms")
    bands = grid.add("Residual near", [f"≤ {labels[0]}", *labels[1:-1], f"≥ {labels[-1]}"], styles.LABEL.showing("@"))
    # The nudge keeps a residual that is exactly on an edge on one side in every program. Text is above any number.
    edges = [*((middles[:-1] + middles[1:]) / 2 + 1e-9), "∞"]
    top = grid.add("Up to", edges, styles.COUNTER.showing("0.000")).each
    charts = []
    for kind, residuals in [("Pearson", PEARSON_RESIDUALS), ("Deviance", DEVIANCE_RESIDUALS)]:
        so_far = grid.figure(f"{kind}, so far", SUMPRODUCT((residuals <= top) * 1, frequency(fitted)), WHOLE)
        steps = [so_far[0, 0], so_far[1:, :].each - so_far[:-1, :].each]
        counts = grid.stack(kind, [*map(or_unavailable, steps)], styles.FORMULA.showing(WHOLE), [1, grid.rows - 1])
        axes = Axis(f"{kind} residual"), Axis("Count", WHOLE, 0)
        charts.append(
            Chart(
                f"Histogram of the {kind} residuals".replace("the Dev", "the dev"), *axes, [Series(kind, bands, counts)]
            )
        )
    return charts


def _every_row(grid: Grid, fitted: Fitted, family: Family) -> None:
    grid.add("Row in Data", ROW(names.KEEP.each), styles.COUNTER, names.DATA_ROW)
    add_residuals(grid, fitted, family)
    if isinstance(family, Several):
        scores = Ref("rows' scores")
        grid.figure(
            "Cook's distance", quadratic_forms(scores) / names.PARAMETERS, FITTING, COOKS_DISTANCE, "≈ s C s′ / k"
        )
        grid.column = LAST_COLUMN + 1
        table = grid.beside(grid.rows, "Each row's score, s")
        blocks = [
            table.add(names.TERM_NAMES[:, group].each, or_unavailable(part), NUMBER, columns=group.stop - group.start)
            for group, part in zip(family.groups, family.row_scores(), strict=True)
        ]
        grid.sheet.span(blocks, scores)
        grid.column = table.column
        return
    r, times = PEARSON_RESIDUALS.each, frequency(fitted).each
    h = grid.figure("Leverage", names.DIAGONAL * quadratic_forms(names.DESIGN), FITTING, LEVERAGE, "h = w x C x′").each
    # A row that alone decides a coefficient has a leverage of 1, give or take rounding.
    free = ROUND(1 - h / times, 9) > 0
    standardised = IF(ROW_WEIGHT.each > 0, r / SQRT(free * (1 - h / times)), "")
    grid.figure("Standardised residual", standardised, DECIMAL, _STANDARDISED, "r / √(1 − h)")
    distance = times * squared(r) * h / names.PARAMETERS / ((ROUND(1 - h, 9) > 0) * (1 - h)) ** 2
    grid.figure("Cook's distance", IF(ROW_WEIGHT.each > 0, distance, 0), FITTING, COOKS_DISTANCE, "r² h / (k (1−h)²)")


def _index_plots(grid: Grid) -> list[Chart]:
    """Bars, since a chart would draw a row that is left out as a point at zero. Long data is drawn in runs of rows."""
    plots = {"Deviance residual": DEVIANCE_RESIDUALS, "Cook's distance": COOKS_DISTANCE}
    if grid.rows <= PLOTTED_ONE_BY_ONE:
        return [
            Chart(f"{name}, row by row", Axis("Row in Data"), Axis(name), [Series(name, names.DATA_ROW, column)])
            for name, column in plots.items()
        ]
    runs = grid.runs(RUNS)
    grid.column = max(grid.column, LAST_COLUMN + 1)
    table = grid.beside(RUNS, "The extremes of each run of rows")
    starts = table.add("From row", [HEADER_ROW + 1 + run.start for run in runs], styles.COUNTER)

    def series(name: str, extreme: Function, column: Ref) -> Series:
        return Series(name, starts, table.stack(name, [extreme(column[run, :]) for run in runs], NUMBER))

    along = Axis(f"Row in Data, in runs of about {round(grid.rows / RUNS):,}")
    both = [series("Highest", MAX, DEVIANCE_RESIDUALS), series("Lowest", MIN, DEVIANCE_RESIDUALS)]
    return [
        Chart("Deviance residuals: the extremes of each run", along, Axis("Deviance residual"), both, overlaid=True),
        Chart(
            "Cook's distance: the largest of each run",
            along,
            Axis("Cook's distance"),
            [series("Cook's distance", MAX, COOKS_DISTANCE)],
        ),
    ]
