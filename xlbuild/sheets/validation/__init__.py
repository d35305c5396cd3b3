"""The Validation sheet: how well the model ranks and classifies, and whether its probabilities come true."""

from collections.abc import Callable, Mapping

from xlbuild import names
from xlbuild.families.family import Family
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Ref
from xlbuild.formula.functions import EXACT, SUM, SUMPRODUCT, TRANSPOSE, added, squared
from xlbuild.layout.formats import DECIMAL, WHOLE
from xlbuild.layout.frame import TIE, heading, or_unavailable, show_status
from xlbuild.layout.grid import Form, Grid
from xlbuild.layout.working import close_working_sheet, working_sheet
from xlbuild.names import OUTCOME, PROBABILITIES, ROW_WEIGHT
from xlbuild.sheets import ranks, residuals
from xlbuild.sheets.quantiles import samples
from xlbuild.sheets.validation import calibration
from xlbuild.sheets.validation.calibration import LAST_COLUMN, SHARE
from xlbuild.sheets.validation.goodness import add_holdout_tests, add_stability, add_tests
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Axis, Chart, Series, Sheet

NAME = "Validation"

Measure = tuple[str, Callable[[str], Expr], str, str]  # its name, its formula for a part, its format, what it tells


def describe(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    heading(sheet, "Validation")
    sheet.least_widths |= {1: 28} | dict.fromkeys(range(2, LAST_COLUMN + 1), 16)
    rows = working_sheet(
        sheet.book.sheets[ranks.NAME],
        fitted.capacity,
        "The working for Validation",
        "The rows in the model's order. The tables to the right count them by rank, and cut them at the deciles.",
    )
    ranks.add_scores(rows, fitted, family)
    if residuals.NAME not in sheet.book.sheets:
        residuals.add_residuals(rows, fitted, family)
    form = Form(sheet, 3, value_column=2)
    has_holdout = fitted.data.held is not None
    rocs, last = ranks.add_rocs(rows, fitted) if fitted.is_binary else ({}, rows)
    edges = ranks.add_edges(last := last.beside(ranks.GROUPS + 1, "The groups"), fitted)
    _measures(form, fitted, (_ranking(fitted, rocs) if rocs else []) + _classifying(fitted, family))
    draw = form.room_for_charts()
    if has_holdout:
        add_holdout_tests(form, fitted, family)
    add_tests(form, fitted, family)
    by_outcome = _confusion(form, fitted, family)
    if fitted.is_binary:
        draw(_roc_chart(rocs), _calibration(form, fitted, edges, last))
    else:
        draw(by_outcome)
    if has_holdout:
        add_stability(form, edges)
    close_working_sheet(rows.sheet)
    show_status(sheet, columns=LAST_COLUMN)


def _calibration(form: Form, fitted: Fitted, edges: Ref, last: Grid) -> Chart:
    """Its working goes beside the `last` table on Ranks."""
    plot = last.beside(ranks.GROUPS, "The calibration chart")
    series = [calibration.add_groups(form, calibration.IN_THE_FIT, edges, plot)]
    if fitted.data.held is not None:
        table = plot.beside(ranks.GROUPS + 1, "The groups held out")
        edges = ranks.add_edges(table, fitted, calibration.HELD_OUT.part)
        series.append(
            calibration.add_groups(form, calibration.HELD_OUT, edges, table.beside(ranks.GROUPS, "Their chart"))
        )
    return calibration.chart_of(series)


def _measures(form: Form, fitted: Fitted, measures: list[Measure]) -> None:
    form.section("How well does it predict?")
    if fitted.data.held is None:
        advice = "" if fitted.is_blank else " Build with --holdout to test it on others."
        form.remark(f"On the rows that it was fitted to, which flatters it.{advice}")
    else:
        if fitted.is_binary:
            form.add("AUC on the rows held out", names.HOLDOUT_AREA_UNDER_ROC, styles.KEY_RESULT.showing(DECIMAL))
        form.remark("The model never saw the rows held out, so their column is the fair test.")
    grid = form.grid(len(measures), table="accuracy")
    grid.add("Measure", [name for name, *_ in measures], styles.LABEL)
    for part in samples(fitted):
        top = form.sheet.put(grid.header_row, grid.column, part, styles.HEADER)
        cells = [
            form.sheet.put(
                row,
                grid.column,
                or_unavailable(formula(part)),
                styles.KEY_RESULT.showing(number_format),
                name=_cell(name, part),
            )
            for row, (name, formula, number_format, _) in enumerate(measures, start=grid.header_row + 1)
        ]
        grid.headed.append((top, form.sheet.span(cells)))
        grid.column += 1
    grid.sentences("What it tells", [meaning for *_, meaning in measures], LAST_COLUMN)


def _cell(measure: str, part: str) -> Ref:
    if measure.startswith("AUC"):
        return names.AREA_UNDER_ROC if part == "In the fit" else names.HOLDOUT_AREA_UNDER_ROC
    return Ref(f"{measure}, {part}")


def _ranking(fitted: Fitted, rocs: Mapping[str, ranks.Roc]) -> list[Measure]:
    binned = "" if ranks.is_exact(fitted) else " (binned)"
    pair = "The chance that an event is ranked above another row. A coin scores 0.5."
    return [
        (f"AUC{binned}", lambda part: rocs[part].area, DECIMAL, pair + " To about 0.0001." * bool(binned)),
        (f"Gini{binned}", lambda part: 2 * _cell("AUC", part) - 1, DECIMAL, "2 × AUC − 1, so that a coin scores 0."),
        (
            f"KS{binned}",
            lambda part: rocs[part].largest_gap,
            DECIMAL,
            "The ROC curve's greatest distance from the coin's line.",
        ),
    ]


def _classifying(fitted: Fitted, family: Family) -> list[Measure]:
    weights, p = samples(fitted), PROBABILITIES

    def table(part: str) -> Ref:
        return Ref(f"confusion, {part}")

    def count(part: str) -> Expr:
        return _cell("Observations", part)

    def right(part: str) -> Expr:
        return added(table(part)[level, level] for level in range(len(family.levels))) / count(part)

    if fitted.is_binary:
        squares = OUTCOME * (1 - p) ** 2 + (1 - OUTCOME) * squared(p)
    else:
        squares = squared(OUTCOME.eq(TRANSPOSE(names.OUTCOME_CODES)) - p)

    def brier(part: str) -> Expr:
        return SUMPRODUCT(weights[part] * squares) / count(part)

    def rate(cell: tuple[int, int], among: tuple[int | slice, int | slice]) -> Callable[[str], Expr]:
        return lambda part: table(part)[cell] / SUM(table(part)[among])

    every = slice(None)
    at_cutoff: list[Measure] = [
        ("Sensitivity", rate((1, 1), (every, 1)), SHARE, "Of the events, the share that it predicts."),
        ("Specificity", rate((0, 0), (every, 0)), SHARE, "Of the others, the share that it clears."),
        ("Precision", rate((1, 1), (1, every)), SHARE, "Of the events that it predicts, the share that happen."),
    ]
    return [
        ("Brier score", brier, DECIMAL, "The probabilities' mean squared error. Lower is better."),
        (
            "Accuracy",
            right,
            SHARE,
            "The share of outcomes that it predicts" + (", at the cutoff." if fitted.is_binary else "."),
        ),
        *at_cutoff * fitted.is_binary,
        ("Observations", lambda part: SUM(weights[part]), WHOLE, ""),
    ]


def _confusion(form: Form, fitted: Fitted, family: Family) -> Chart:
    sheet, levels, first = form.sheet, family.levels, fitted.data.outcome.first_code
    form.section("Predicted against actual")
    if fitted.is_binary:
        remark = f"Type another in {sheet.book.address(names.CUTOFF)}. From it up, {levels[1]} is predicted."
        form.add("Cutoff", names.CUTOFF, styles.FORMULA.showing("0.00%"), remark=remark)
        predicted = [PROBABILITIES < names.CUTOFF - TIE, PROBABILITIES >= names.CUTOFF - TIE]
    else:
        form.remark("The outcome predicted is the likeliest.")
        predicted = [EXACT(names.PREDICTED, level) for level in levels]
    series = []
    for part, weights in samples(fitted).items():
        form.row += 1
        grid = form.grid(len(levels), table="confusion" if weights is ROW_WEIGHT else "holdout_confusion")
        grid.add(part, [f"Predicted {level}" for level in levels], styles.LABEL)
        columns = [
            grid.figures(
                f"Actual {level}", [SUMPRODUCT(weights * each * family.share(code)) for each in predicted], WHOLE
            )
            for code, level in enumerate(levels, start=first)
        ]
        table = sheet.span(columns, Ref(f"confusion, {part}"))
        diagonal = [table[level, level] / SUM(table[:, level]) for level in range(len(levels))]
        if not fitted.is_binary:
            outcomes = grid.add("Outcome", levels, styles.LABEL.showing("@"))
            series.append(Series(part, outcomes, grid.figures("Share of it found", diagonal, SHARE)))
    title, name = "How often each outcome is predicted when it happens", fitted.data.outcome.name
    return Chart(title, Axis(name), Axis("Share predicted rightly", "0%", 0, 1), series)


def _roc_chart(rocs: Mapping[str, ranks.Roc]) -> Chart:
    series = [Series(part, roc.false_alarms, roc.hits, "line") for part, roc in rocs.items()]
    coin = Series("A coin", series[0].x, series[0].x, "dashes")
    return Chart("The ROC curve", Axis("1 − specificity", "0%", 0, 1), Axis("Sensitivity", "0%", 0, 1), [*series, coin])
