"""The Residuals sheet: the rows that the model gets most wrong."""

from xlbuild import names
from xlbuild.families.model import NUMBER, Model
from xlbuild.formula import Floats, Place, Ref
from xlbuild.formula.functions import FREQUENCY, MAX, MIN, ROW, RUNNING_TOTAL, SUM, SUMPRODUCT
from xlbuild.formula.nodes import Function
from xlbuild.layout import HEADER_ROW, Form, Grid, heading, or_unavailable, show_status
from xlbuild.layout.formats import DECIMAL, WHOLE
from xlbuild.names import COOKS_DISTANCE, DEVIANCE_RESIDUALS, PEARSON_RESIDUALS
from xlbuild.sheets.residuals.columns import LAST_COLUMN, add_influence, add_residuals, frequency, report_on
from xlbuild.sheets.residuals.influence import add_most_influential
from xlbuild.xlsx import Axis, Chart, Series, Sheet, styles

NAME = "Residuals"
LARGE_RESIDUAL = 2
PLOTTED_ONE_BY_ONE, RUNS = 500, 100
PRINTED_ROWS = 40


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Residuals", "A residual is how far a row's outcome fell from what the model expected.")
    form = Form(sheet, 4, value_column=2)
    report = report_on(model)
    for remark in report.opening:
        form.remark(remark)
    form.section("In short", *report.expected)
    _summary(form, model, report.kinds)
    draw_histograms, draw_index = form.room_for_charts(), form.room_for_charts()
    add_most_influential(form, model, report.of_influential)
    draw_histograms(*_histograms(form, model, report.middles))
    form.section("Every row", "A row that is not in the fit has no residual, and no influence.")
    grid = form.grid(model.capacity, equations=True, table="residuals")
    grid.add("Row in Data", ROW(names.KEEP.each), styles.COUNTER, names.DATA_ROW)
    add_residuals(model, grid)
    add_influence(model, grid)
    sheet.least_widths |= {1: 16} | dict.fromkeys(range(2, LAST_COLUMN + 1), 17)
    sheet.printed = Place(sheet.name, 1, 1, grid.header_row + min(grid.rows, PRINTED_ROWS), LAST_COLUMN)
    draw_index(*_index_plots(grid))
    show_status(sheet, columns=LAST_COLUMN)


def _summary(form: Form, model: Model, kinds: dict[str, Ref]) -> None:
    times = frequency(model)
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


def _histograms(form: Form, model: Model, middles: Floats) -> list[Chart]:
    labels = [f"{middle:g}".replace("-", "−") for middle in middles]
    form.section("The histograms")
    grid = form.grid(len(labels), table="histograms")
    bands = grid.add("Residual near", [f"≤ {labels[0]}", *labels[1:-1], f"≥ {labels[-1]}"], styles.LABEL.showing("@"))
    # The nudge keeps a residual that is exactly on an edge on one side in every program.
    edges = [*((middles[:-1] + middles[1:]) / 2 + 1e-9), 1e300]
    tops = grid.add("Up to", edges, styles.COUNTER.showing('[>1000]"∞";0.000'))
    charts = []
    for in_a_sentence, residuals in [("Pearson", PEARSON_RESIDUALS), ("deviance", DEVIANCE_RESIDUALS)]:
        kind = in_a_sentence.capitalize()
        counts = Ref(f"the histogram's counts: {kind}")
        if model.data.frequencies:
            so_far = grid.figure(f"{kind}, so far", SUMPRODUCT((residuals <= tops.each) * 1, frequency(model)), WHOLE)
            steps = [so_far[0, 0], so_far[1:, :].each - so_far[:-1, :].each]
            grid.stack(
                kind, [*map(or_unavailable, steps)], styles.FORMULA.showing(WHOLE), [1, grid.rows - 1], name=counts
            )
        else:  # one pass over the rows, not one for each band
            grid.figure(f"{kind}, so far", RUNNING_TOTAL(counts.each), WHOLE)
            grid.figure(kind, FREQUENCY(residuals, tops), WHOLE, counts)
        axes = Axis(f"{kind} residual"), Axis("Count", WHOLE, 0)
        charts.append(Chart(f"Histogram of the {in_a_sentence} residuals", *axes, [Series(kind, bands, counts)]))
    return charts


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
