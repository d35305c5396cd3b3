"""Summary's lines and chart on how well the model predicts: on the rows held out, where there are any."""

from functools import singledispatch

import numpy as np

from xlbuild import names
from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import MODEL, Model
from xlbuild.formula import Expr, Operand, Ref, join
from xlbuild.formula.functions import EXACT, FIXED, IF, MAX, MIN, PERCENTILE, SUM, SUMPRODUCT
from xlbuild.layout import Form, in_percent, or_unavailable, verdict
from xlbuild.layout.formats import DECIMAL, PERCENT, WHOLE
from xlbuild.sheets import ranks, validation
from xlbuild.sheets.quantiles import samples
from xlbuild.sheets.summary.lines import Line, top_of
from xlbuild.sheets.validation.binary import roc_chart
from xlbuild.xlsx import Axis, Chart, Series, styles

ROUGH_STEPS = 20


def _judged(model: Model) -> tuple[str, Ref, str]:
    """The part's name, its weights, and words for it."""
    part, weights = list(samples(model).items())[-1]
    return part, weights, "In the fit" if model.data.held is None else "On the rows held out"


@singledispatch
def predicting(model: Model, form: Form) -> tuple[Line, Chart]:
    """`form` takes any working."""
    part, weights, where = _judged(model)
    form.section(f"How often each outcome is predicted: the rows {part.lower()}")
    grid = form.grid(len(model.levels))
    grid.count("No.")
    level = grid.add("Outcome", model.levels, styles.LABEL.showing("@"))
    happened = [weights * model.share(model.data.outcome.first_code + row) for row in range(grid.rows)]
    counts = grid.figures("Observations", [SUMPRODUCT(each) for each in happened], WHOLE)
    hits = [SUMPRODUCT(each * EXACT(names.PREDICTED, level[row, 0])) for row, each in enumerate(happened)]
    right = grid.figures("Predicted rightly", hits, WHOLE)
    shares = grid.figure("Share", right.each / counts.each, "0.0%")
    words = join(
        f"{where}, this share of the outcomes is predicted rightly. Always guessing the commonest would give ",
        in_percent(MAX(counts) / SUM(counts)),
        ".",
    )
    book = form.sheet.book
    link = top_of(book, validation.NAME if validation.NAME in book.sheets else "Model")
    axes = Axis(model.data.outcome.name), Axis("Predicted rightly", "0%", 0, 1)
    chart = Chart(f"Each outcome, {part.lower()}", *axes, [Series(part, level, shares)])
    return Line(or_unavailable(SUM(right) / SUM(counts)), verdict(words), link, "0.0%"), chart


@predicting.register
def _(model: BinaryModel, form: Form) -> tuple[Line, Chart]:
    book, (part, weights, where) = form.sheet.book, _judged(model)
    if validation.NAME in book.sheets:
        area = names.AREA_UNDER_ROC if model.data.held is None else names.HOLDOUT_AREA_UNDER_ROC
        curves, link, digits = {each: ranks.curve_of(each) for each in samples(model)}, top_of(book, validation.NAME), 3
    else:
        area, curves, link, digits = _add_rough_roc(form, part, weights), {part: ranks.curve_of(part)}, None, 2
    words = auc_in_words(area, where, model)
    return Line(area, words, link or top_of(book, "Model"), "0." + "0" * digits), roc_chart(curves)


def auc_in_words(area: Expr, where: Operand, model: Model) -> Expr:
    claim = ", a case of " + model.event + " gets a higher probability than a case without, "
    return verdict(join("AUC. ", where, claim, FIXED(100 * area, 0), "% of the time. Chance would give 50%."))


def _add_rough_roc(form: Form, part: str, weights: Ref) -> Ref:
    """Without Ranks, from a few cutoffs. It takes no cell for any row."""
    form.section(f"A rough ROC curve: the rows {part.lower()}")
    grid, z, y = form.grid(ROUGH_STEPS + 1), MODEL["z"], names.OUTCOME
    share = grid.add("Share", np.linspace(1, 0, ROUGH_STEPS + 1).round(6), styles.COUNTER.showing("0%")).each
    grid.column += 1
    # A little higher, so that rows that tie stay together in every program.
    cutoff = grid.figure("Index above", IF(share > 0, PERCENTILE(z, share) + 1e-9, MIN(z) - 1), DECIMAL).each
    false_alarms, hits = ranks.curve_of(part)
    grid.figure(
        "1 − specificity", SUMPRODUCT(weights * (z > cutoff), 1 - y) / SUMPRODUCT(weights, 1 - y), PERCENT, false_alarms
    )
    grid.figure("Sensitivity", SUMPRODUCT(weights * (z > cutoff), y) / SUMPRODUCT(weights, y), PERCENT, hits)
    area = SUMPRODUCT(false_alarms[1:, :] - false_alarms[:-1, :], hits[1:, :] + hits[:-1, :]) / 2
    return form.figure("Its area", area, "0.00")
