"""The monitoring workbook: live formulas over typed counts."""

import numpy as np
import pandas as pd

from xlbuild import __version__
from xlbuild.formula import Expr, Ref, first_of, join, ones
from xlbuild.formula.functions import ABS, LN, MAX, NORMSDIST, RUNNING_TOTAL, SQRT, SUM, SUMIF, SUMPRODUCT
from xlbuild.layout import UNAVAILABLE, Form, Grid, heading
from xlbuild.layout.formats import DECIMAL, P_VALUE, WHOLE
from xlbuild.layout.frame import colour_tabs
from xlbuild.names import SIGNIFICANCE_LEVEL, defined
from xlbuild.scoring.monitoring import Counts
from xlbuild.xlsx import Axis, Between, Book, Chart, Series, Sheet, styles

SUMMARY, STABILITY, VARIABLES, PERFORMANCE, COUNTS = "Summary", "Stability", "Variables", "Performance", "Counts"
BANDS, SHARE = 10, "0.0%"

WATCH_LEVEL, SHIFT_LEVEL, LEAST_SHARE = map(defined, ["WatchLevel", "ShiftLevel", "LeastShare"])
SCORE_STABILITY, VARIABLE_STABILITY = defined("ScoreStability"), defined("VariableStability")
SCORE, BAND_STARTS = defined("Score"), defined("BandStarts")
_BAND, _BAND_LABELS = Ref("each score's band"), Ref("the bands' labels")
_HEADERS = {
    "fit": "Development",
    "fit_events": "Development: events",
    "holdout": "Held out",
    "holdout_events": "Held out: events",
    "new": "New",
    "known": "New, with an outcome",
    "known_events": "New: events",
    "expected": "New: expected events",
}
_COUNTS = {part: defined(part.title().replace("_", "") + "Counts") for part in _HEADERS}
_TYPED = styles.RECORD.showing(WHOLE)


def describe(counts: Counts) -> Book:
    has_outcome = "known" in counts.by_score
    to_read = [SUMMARY, STABILITY, VARIABLES, *([PERFORMANCE] if has_outcome else [])]
    book = Book(f"Monitoring {counts.sources['Scorecard']}", [*to_read, COUNTS], has_status=False)
    _counts(book.sheets[COUNTS], counts.by_score)
    bands = _stability(book.sheets[STABILITY], counts.by_score)
    variables = _variables(book.sheets[VARIABLES], counts)
    if has_outcome:
        _performance(book.sheets[PERFORMANCE], bands)
    _summary(book.sheets[SUMMARY], counts, variables)
    colour_tabs(book, to_read, [])
    return book


def _counts(sheet: Sheet, by_score: pd.DataFrame) -> None:
    heading(sheet, "Counts", "The observations with each score, as they were counted. The other sheets follow.")
    grid = Grid(sheet, 6, len(by_score))
    grid.add("Score", by_score.index.to_numpy(float), _TYPED, SCORE)
    for part in (part for part in _HEADERS if part in by_score):
        style = _TYPED.showing("#,##0.00") if part == "expected" else _TYPED
        grid.add(_HEADERS[part], by_score[part].to_numpy(float), style, _COUNTS[part])
    grid.add("Band", MAX(1, SUMPRODUCT(ones(SCORE.each >= BAND_STARTS))), styles.FORMULA, _BAND)
    for part in (part for part in ("fit", "holdout", "known") if part in by_score):
        header, events = f"{_HEADERS[part]}: events so far", _COUNTS[f"{part}_events"].each
        grid.add(header, RUNNING_TOTAL(events), styles.FORMULA.showing(WHOLE), Ref(f"{part}: events so far"))
    sheet.least_widths |= dict.fromkeys(range(1, grid.column), 15)
    sheet.frozen, sheet.repeated_row = (6, 1), 6


def _gini(part: str) -> Expr:
    """Of all pairs of an event and another, the share in which the event scores lower. A tie is a half."""
    events = _COUNTS[f"{part}_events"]
    others, lower = _COUNTS[part] - events, Ref(f"{part}: events so far") - events / 2
    return 2 * SUMPRODUCT(others * lower) / (SUM(events) * (SUM(_COUNTS[part]) - SUM(events))) - 1


def _band_starts(by_score: pd.DataFrame) -> np.ndarray:
    """The development data's deciles, or fewer where scores tie."""
    scores, weights = by_score.index.to_numpy(float), by_score["fit"].to_numpy(float)
    deciles = np.quantile(scores, np.arange(1, BANDS) / BANDS, weights=weights, method="inverted_cdf")
    return np.unique([scores[0], *deciles[deciles > scores[weights > 0][0]]])


def _add_index(grid: Grid, fit: Ref, new: Ref) -> tuple[Ref, Ref, Ref]:
    """Both shares, and each row's part of the population stability index."""
    expected = grid.figure("Development share", fit.each / SUM(fit), SHARE, equation="e")
    actual = grid.figure("New share", new.each / SUM(new), SHARE, equation="a")
    a, e = MAX(actual.each, LEAST_SHARE), MAX(expected.each, LEAST_SHARE)
    return expected, actual, grid.figure("Part of the index", (a - e) * LN(a / e), DECIMAL, equation="(a−e) ln(a/e)")


def _reading(index: Expr) -> Expr:
    cases = [(index.eq(UNAVAILABLE), UNAVAILABLE), (index >= SHIFT_LEVEL, "Shifted"), (index >= WATCH_LEVEL, "Watch")]
    return first_of(*cases, otherwise="Stable")


def _stability(sheet: Sheet, by_score: pd.DataFrame) -> int:
    """It gives the number of bands."""
    starts = _band_starts(by_score)
    heading(sheet, "Stability of the score", "The bands are tenths of the development data. You may move them.")
    form = Form(sheet, 5, value_column=3)
    grid = form.grid(len(starts), equations=True)
    number = grid.count("Band").each
    grid.add("From score", starts, styles.INPUT.showing("0"), BAND_STARTS)
    labels: list[Expr | str] = [
        join(BAND_STARTS[row, 0], " to ", BAND_STARTS[row + 1, 0] - 1) for row in range(len(starts) - 1)
    ]
    labels = [*labels, join(BAND_STARTS[len(starts) - 1, 0], " or more")]
    labels[0] = join("Below ", BAND_STARTS[1, 0]) if len(starts) > 1 else "All"
    grid.stack("Scores", labels, styles.LABEL, name=_BAND_LABELS)
    fit, new = (grid.figure(_HEADERS[part], SUMIF(_BAND, number, _COUNTS[part]), WHOLE) for part in ("fit", "new"))
    expected, actual, parts = _add_index(grid, fit, new)
    Form(sheet, form.row, 8).add(
        "Population stability index", SUM(parts), styles.KEY_RESULT.showing(DECIMAL), SCORE_STABILITY
    )
    form.row += 1
    series = [Series("Development", _BAND_LABELS, expected), Series("New", _BAND_LABELS, actual)]
    form.room_for_charts()(Chart("Share of each score band", Axis("Score"), Axis("Share", "0%", 0), series))
    sheet.least_widths |= {1: 8, 2: 12, 3: 16} | dict.fromkeys(range(4, 9), 14)
    return len(starts)


def _variables(sheet: Sheet, counts: Counts) -> list[tuple[Ref, Ref]]:
    """It gives each variable's index, and its change in mean points."""
    heading(sheet, "Stability of each variable", "The change in points says how far a shift moves the mean score.")
    form, totals = Form(sheet, 4, value_column=7), []
    for label, table in counts.by_bin:
        form.section(label)
        grid = form.grid(len(table), equations=True)
        grid.add("Bin", table.index.tolist(), styles.LABEL.showing("@"))
        points = grid.add("Points", table["points"].to_numpy(float), _TYPED)
        fit, new = (grid.add(_HEADERS[part], table[part].to_numpy(float), _TYPED) for part in ("fit", "new"))
        expected, actual, parts = _add_index(grid, fit, new)
        change = (actual.each - expected.each) * points.each
        changes = grid.figure("Change in points", change, "0.00", equation="(a−e) × points")
        index = form.add("Total", SUM(parts), styles.KEY_RESULT.showing(DECIMAL))
        totals.append((index, sheet.put(form.row - 1, 8, SUM(changes), styles.KEY_RESULT.showing("0.00"))))
    sheet.least_widths |= {1: 28} | dict.fromkeys(range(2, 9), 14)
    return totals


def _performance(sheet: Sheet, bands: int) -> None:
    remark = "For the new rows that have an outcome. A small p-value says that a band's rate is not as predicted."
    heading(sheet, "Calibration by score band", remark)
    form = Form(sheet, 5, value_column=3)
    grid = form.grid(bands, equations=True)
    number, labels = grid.count("Band").each, grid.add("Scores", _BAND_LABELS.each, styles.LABEL)

    def total(part: str) -> Expr:
        return SUMIF(_BAND, number, _COUNTS[part])

    n = grid.figure("Observations", total("known"), WHOLE, equation="n").each
    events = grid.figure("Events", total("known_events"), WHOLE, equation="O").each
    expected = grid.figure("Expected events", total("expected"), "#,##0.0", equation="E").each
    observed = grid.figure("Observed rate", events / n, SHARE, defined("ObservedRates"), "O / n")
    predicted = grid.figure("Predicted rate", expected / n, SHARE, defined("PredictedRates"), "E / n")
    z = grid.figure(
        "z", (events - expected) / SQRT(expected * (1 - expected / n)), "0.00", equation="(O−E) / √(E(1−E/n))"
    )
    grid.figure("p-value", 2 * NORMSDIST(-ABS(z.each)), P_VALUE)
    grid.figure("Rate in development", total("fit_events") / total("fit"), SHARE)
    series = [Series("Predicted", labels, predicted), Series("Observed", labels, observed)]
    form.room_for_charts()(Chart("Event rate in each score band", Axis("Score"), Axis("Rate", "0%", 0), series))
    sheet.least_widths |= {1: 8, 2: 16} | dict.fromkeys(range(3, 11), 13) | {8: 18}


def _summary(sheet: Sheet, counts: Counts, variables: list[tuple[Ref, Ref]]) -> None:
    heading(sheet, "Monitoring report", "New data against the data that the scorecard was fitted to.")
    form = Form(sheet, 4, value_column=2)
    form.section("The score")
    form.add(
        "Population stability index",
        SCORE_STABILITY,
        styles.KEY_RESULT.showing(DECIMAL),
        remark=_reading(SCORE_STABILITY),
    )
    form.row += 1
    _samples(form, counts.by_score)
    if "known" in counts.by_score:
        _calibration(form)
    for note in counts.notes:
        form.remark(note)
    form.section("Each variable")
    draw = form.room_for_charts()  # above the table, whose length would move it onto a page's edge
    form.row += 1
    grid = form.grid(len(variables))
    labels = grid.add("Variable", [label for label, _ in counts.by_bin], styles.LABEL.showing("@"))
    indexes = grid.figures("Stability index", [index for index, _ in variables], DECIMAL, VARIABLE_STABILITY)
    grid.figures("Change in points", [change for _, change in variables], "0.00")
    readings = grid.add("Reading", _reading(indexes.each), styles.VERDICT)
    sheet.highlight(readings, readings.each.ne("Stable"), styles.WARNING)
    axes = Axis("Variable"), Axis("Stability index", "0.000", 0)
    draw(Chart("Stability of each variable", *axes, [Series("Index", labels, indexes)]))
    form.section("Settings")
    form.setting("Watch from an index of", 0.1, "0.00", WATCH_LEVEL, "The usual rule of thumb.", Between(0, 10))
    form.setting("Shifted from an index of", 0.25, "0.00", SHIFT_LEVEL, "", Between(0, 10))
    remark = "A smaller share counts as this, since 0 has no logarithm."
    form.setting("Least share", 0.0001, "0.00%", LEAST_SHARE, remark, Between(1e-9, 0.1))
    if "known" in counts.by_score:
        form.setting("Significance level", 0.05, "0.00", SIGNIFICANCE_LEVEL, "", Between(0, 1))
    form.section("The record")
    for topic, text in (counts.sources | {"Built by": f"xlbuild {__version__}"}).items():
        form.add(topic, text, styles.NOTE.showing("@"))
    sheet.least_widths |= {1: 30} | dict.fromkeys(range(2, 6), 18)


def _samples(form: Form, by_score: pd.DataFrame) -> None:
    parts = [part for part in ("fit", "holdout", "new") if part in by_score]
    grid = form.grid(len(parts))
    grid.add("Sample", [_HEADERS[part] for part in parts], styles.LABEL)
    grid.figures("Observations", [SUM(_COUNTS[part]) for part in parts], WHOLE)
    grid.figures("Mean score", [SUMPRODUCT(SCORE, _COUNTS[part]) / SUM(_COUNTS[part]) for part in parts], "0.0")
    if "known" in by_score:
        parts[-1] = "known"
        rates = [SUM(_COUNTS[f"{part}_events"]) / SUM(_COUNTS[part]) for part in parts]
        grid.figures("Event rate", rates, SHARE)
        grid.figures("Gini", [_gini(part) for part in parts], DECIMAL, defined("Ginis"))


def _calibration(form: Form) -> None:
    form.section("Calibration on the new data")
    n, events = SUM(_COUNTS["known"]), SUM(_COUNTS["known_events"])
    observed = form.figure("Observed event rate", events / n, SHARE, defined("ObservedRate"))
    predicted = form.figure("Mean probability", SUM(_COUNTS["expected"]) / n, SHARE, defined("PredictedRate"))
    chance = 2 * NORMSDIST(-ABS(observed - predicted) / SQRT(predicted * (1 - predicted) / n))
    p = Ref("the p-value of the rates")
    reading = first_of(
        (p >= SIGNIFICANCE_LEVEL, "Events happen about as often as predicted."),
        (observed > predicted, "Events happen more often than predicted."),
        otherwise="Events happen less often than predicted.",
    )
    form.figure("p-value of the gap", chance, P_VALUE, p, reading)
