"""Validation of a binary model: its ROC curve, its cutoff and the Hosmer-Lemeshow test."""

from collections.abc import Iterable, Mapping
from typing import Any

from xlbuild import names
from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Ref, squared
from xlbuild.formula.functions import SUM
from xlbuild.layout import TIE, Form, Grid
from xlbuild.layout.formats import DECIMAL
from xlbuild.sheets import ranks
from xlbuild.sheets.quantiles import samples
from xlbuild.sheets.validation import calibration, goodness
from xlbuild.sheets.validation.accuracy import Measure, add_confusion, add_measures, classifying, confusion
from xlbuild.sheets.validation.calibration import SHARE
from xlbuild.xlsx import Axis, Chart, Series, styles

_AREAS = {"In the fit": names.AREA_UNDER_ROC, "Held out": names.HOLDOUT_AREA_UNDER_ROC}
HOLDOUT_P_VALUE = Ref("p-value of the holdout's groups")


def add_sections(model: BinaryModel, form: Form, rows: Grid) -> Ref:
    rocs, last = ranks.add_rocs(rows, model)
    last = last.beside(ranks.GROUPS + 1, "The groups")
    edges = ranks.add_edges(last, model)
    held_out = {"AUC on the rows held out": names.HOLDOUT_AREA_UNDER_ROC}
    add_measures(form, model, measures(model, rocs), held_out)
    draw = form.room_for_charts()
    if model.data.held is not None:
        add_holdout_tests(form, model)
    add_tests(form, model)
    add_confusions(form, model, samples(model))
    draw(roc_chart({part: ranks.curve_of(part) for part in rocs}), _calibration(form, model, edges, last))
    return edges


def measures(model: Model, rocs: Mapping[str, ranks.Roc]) -> list[Measure]:
    return _ranking(model, rocs) + _classifying(model)


def add_tests(form: Form, model: Model) -> None:
    goodness.add_tests(form, model, _hosmer_lemeshow(calibration.IN_THE_FIT, names.HOSMER_LEMESHOW))


def add_holdout_tests(form: Form, model: Model) -> None:
    goodness.add_holdout_tests(form, model)
    form.row += 1
    test = _hosmer_lemeshow(calibration.HELD_OUT, names.HOLDOUT_HOSMER_LEMESHOW)
    goodness.add_table(form, [test], "holdout_fit", HOLDOUT_P_VALUE)


def headlines(model: BinaryModel) -> list[tuple[str, Ref, str]]:
    scale = "Guessing scores 0.5, and a perfect ranking 1."
    if model.data.held is None:
        return [("Area under the ROC curve", names.AREA_UNDER_ROC, scale)]
    return [
        ("AUC on the rows held out", names.HOLDOUT_AREA_UNDER_ROC, f"The area under the ROC curve. {scale}"),
        ("AUC in the fit", names.AREA_UNDER_ROC, "The model saw these rows, so this is optimistic."),
    ]


def holdout_verdict(model: BinaryModel) -> Expr:
    return goodness.holdout_verdict(model, HOLDOUT_P_VALUE)


def _hosmer_lemeshow(groups: calibration.Groups, name: Ref) -> goodness.Test:
    question = "Do the probabilities match the observed rates, group by group?"
    return goodness.Test("Hosmer-Lemeshow", groups.statistic, groups.degrees_of_freedom, question, name)


def _ranking(model: Model, rocs: Mapping[str, ranks.Roc]) -> list[Measure]:
    binned, accuracy = ("", "") if ranks.is_exact(model) else (" (binned)", " To about 0.0001.")
    pair = f"The chance that an event is ranked above another row. Guessing scores 0.5.{accuracy}"
    gap = "The ROC curve's greatest distance from the diagonal."
    return [
        Measure(f"AUC{binned}", lambda part: rocs[part].area, DECIMAL, pair, _AREAS),
        Measure(f"Gini{binned}", lambda part: 2 * _AREAS[part] - 1, DECIMAL, "2 × AUC − 1, so that guessing scores 0."),
        Measure(f"KS{binned}", lambda part: rocs[part].largest_gap, DECIMAL, gap),
    ]


def _classifying(model: Model) -> list[Measure]:
    def rate(name: str, level: int, among: tuple[int | slice, int | slice], meaning: str) -> Measure:
        return Measure(name, lambda part: confusion(part)[level, level] / SUM(confusion(part)[among]), SHARE, meaning)

    y, p, every = names.OUTCOME, names.PROBABILITIES, slice(None)
    return classifying(
        model,
        y * (1 - p) ** 2 + (1 - y) * squared(p),
        ", at the cutoff",
        rate("Sensitivity", 1, (every, 1), "Of the events, the share that it predicts."),
        rate("Specificity", 0, (every, 0), "Of the others, the share that it predicts rightly."),
        rate("Precision", 1, (1, every), "Of the events that it predicts, the share that happen."),
    )


def add_confusions(form: Form, model: Model, parts: Iterable[str]) -> None:
    form.section("Predicted against actual")
    cell, event = form.sheet.book.address(names.CUTOFF), model.label(model.levels[1])
    remark = f"Type another in {cell}. From it up, " + event + " is predicted."
    form.add("Cutoff", names.CUTOFF, styles.FORMULA.showing("0.00%"), remark=remark)
    p, cutoff = names.PROBABILITIES, names.CUTOFF - TIE
    for part in parts:
        add_confusion(form, model, part, [p < cutoff, p >= cutoff])


def _calibration(form: Form, model: Model, edges: Ref, last: Grid) -> Chart:
    """Its working goes beside the `last` table on Ranks."""
    plot = last.beside(ranks.GROUPS, "The calibration chart")
    calibration.add_groups(form, calibration.IN_THE_FIT, edges)
    series = [calibration.add_points(plot, calibration.IN_THE_FIT)]
    if model.data.held is not None:
        table = plot.beside(ranks.GROUPS + 1, "The groups held out")
        edges = ranks.add_edges(table, model, calibration.HELD_OUT.part)
        calibration.add_groups(form, calibration.HELD_OUT, edges)
        series.append(calibration.add_points(table.beside(ranks.GROUPS, "Their chart"), calibration.HELD_OUT))
    return calibration.chart_of(series)


def roc_chart(curves: Mapping[Any, tuple[Ref, Ref]]) -> Chart:
    """By their names, each a text or a cell."""
    series = [Series(part, x, y, "line") for part, (x, y) in curves.items()]
    chance = Series("Chance", series[0].x, series[0].x, "dashes")
    axes = Axis("1 − specificity", "0%", 0, 1), Axis("Sensitivity", "0%", 0, 1)
    return Chart("The ROC curve", *axes, [*series, chance])
