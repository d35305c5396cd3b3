"""The Results sheet: what matters most, then readings, tests, the fit's statistics and the matrices."""

import numpy as np

from xlbuild import names
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Ref, join
from xlbuild.formula.functions import COUNT, EXP, IF, LN, MIN, SUM, SUMPRODUCT
from xlbuild.layout import Form, heading, show_status, verdict
from xlbuild.layout.formats import DECIMAL, P_VALUE, WHOLE
from xlbuild.sheets import margins, switches, validation
from xlbuild.sheets.results import significance
from xlbuild.sheets.results.coefficients import (
    add_confidence_level,
    add_limits,
    add_readings,
    add_significance_level,
    add_table,
)
from xlbuild.sheets.results.covariance import add_covariance
from xlbuild.sheets.results.significance import LAST_COLUMN
from xlbuild.xlsx import Content, Sheet, styles

NAME = "Results"
AFTER_SELECTION = (
    "The predictors were selected on these same rows, so the p-values are too small and the limits too narrow."
)


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Results")
    sheet.least_widths |= {1: 6, 2: 24} | dict.fromkeys(range(3, LAST_COLUMN + 1), 14) | {8: 18}
    form, has_slopes = Form(sheet, 3, value_column=3), any(model.data.terms)
    add_headlines(form, model)
    switches.add_switches(form, model)
    add_table(form, model)
    form.row += 1
    add_significance_level(form, model)
    add_readings(form, model)
    form.section("Confidence limits")
    add_confidence_level(form)
    add_limits(form, model)
    if has_slopes:
        _effects(form, model)
    add_statistics(form, model)
    if has_slopes:
        significance.add_global_tests(form, model)
        significance.add_joint_tests(form, model)
        significance.add_inflation(form, model)
    if model.recipe.select:
        _selection(form, model)
    add_outcomes(form, model)
    add_covariance(form, model)
    if has_slopes:
        significance.add_working(form, model)
    show_status(sheet, columns=LAST_COLUMN)


def add_headlines(form: Form, model: Model) -> None:
    def key(label: str, figure: Expr, number_format: str, remark: Content) -> None:
        figures.append(form.add(label, figure, styles.KEY_RESULT.showing(number_format), remark=remark))

    figures: list[Ref] = []
    form.section("In short")
    is_validated = validation.NAME in form.sheet.book.sheets
    key("Observations in the fit", names.OBSERVATIONS, WHOLE, "")
    if any(model.data.terms):
        p = significance.GLOBAL_P_VALUES[0, 0]
        helps = IF(p < names.SIGNIFICANCE_LEVEL, "help", "do not clearly help")
        key("p-value of the model", p, P_VALUE, verdict(join("Taken together, the predictors ", helps, ".")))
    for label, area, remark in validation.headlines(model) if is_validated else ():
        key(label, area, "0.000", remark)
    form.sheet.span(figures, names.IN_SHORT)
    if is_validated and model.data.held is not None:
        form.remark(validation.holdout_verdict(model))
    if model.recipe.select:
        form.remark(AFTER_SELECTION)


def _effects(form: Form, model: Model) -> None:
    form.section("Average marginal effects")
    if margins.NAME not in form.sheet.book.sheets:
        form.remark(f"Left out, with the {margins.NAME} sheet. To have them, build with --sheets {margins.NAME}.")
        return
    form.remark(
        f"The change in the probability of {model.event_name}, averaged over the rows. 0.01 is one percentage point."
    )
    margins.add_effects(form, model)


def add_statistics(form: Form, model: Model) -> None:
    whole, number = styles.FORMULA.showing(WHOLE), styles.FORMULA.showing(DECIMAL)
    form.section("The fit", table="fit")
    form.add("Observations", SUM(names.ROW_WEIGHT), whole, names.OBSERVATIONS)
    count = SUM(switches.IN_USE) if model.recipe.switches else COUNT(names.COEFFICIENTS)
    form.add("Coefficients", count, whole, names.PARAMETERS)
    form.add("Log-likelihood", names.LOG_LIKELIHOOD, number)
    null, remark = SUMPRODUCT(names.OUTCOME_COUNTS, LN(names.OUTCOME_SHARES)), "That of a model with a constant alone."
    form.figure("Null log-likelihood", null, DECIMAL, names.NULL_LOG_LIKELIHOOD, remark)
    explained = 1 - names.LOG_LIKELIHOOD / names.NULL_LOG_LIKELIHOOD
    form.figure("McFadden's R²", explained, DECIMAL, names.MCFADDEN, "1 − log-likelihood / null log-likelihood.")
    cox_snell = 1 - EXP(MIN(2 * (names.NULL_LOG_LIKELIHOOD - names.LOG_LIKELIHOOD) / names.OBSERVATIONS, 300))
    remark = "1 − exp(2 × (null log-likelihood − log-likelihood) / observations)."
    form.figure("Cox-Snell R²", cox_snell, DECIMAL, names.COX_SNELL, remark)
    nagelkerke = names.COX_SNELL / (1 - EXP(2 * names.NULL_LOG_LIKELIHOOD / names.OBSERVATIONS))
    form.figure(
        "Nagelkerke's R²", nagelkerke, DECIMAL, names.NAGELKERKE, "Cox-Snell's, over the most that it could be."
    )
    misfit = -2 * names.LOG_LIKELIHOOD
    remark = "−2 log-likelihood + 2 × coefficients. On the same rows, lower is better."
    form.figure("AIC", misfit + 2 * names.PARAMETERS, DECIMAL, names.AIC, remark)
    remark = "−2 log-likelihood + ln(observations) × coefficients, which favours smaller models."
    form.figure("BIC", misfit + LN(names.OBSERVATIONS) * names.PARAMETERS, DECIMAL, names.BIC, remark)


def _selection(form: Form, model: Model) -> None:
    rule = f"Each step dropped the one with the largest p-value, until all were under {model.recipe.significance:g}."
    form.section("Backward selection", rule, AFTER_SELECTION)
    if not model.steps:
        form.remark("No predictor was dropped.")
        return
    grid = form.grid(len(model.steps), table="selection")
    grid.count("Step")
    dropped, *figures = zip(*model.steps, strict=True)
    grid.add("Dropped", dropped, styles.RECORD.aligned("left"))
    headers = {"Chi-square": "0.00", "Degrees of freedom": WHOLE, "p-value": P_VALUE, "Log-likelihood before": DECIMAL}
    for (header, number_format), column in zip(headers.items(), figures, strict=True):
        grid.add(header, column, styles.RECORD.showing(number_format))


def add_outcomes(form: Form, model: Model, total: Expr = names.OBSERVATIONS) -> None:
    outcome, counts = model.data.outcome, names.OUTCOME_COUNTS
    form.section("The outcomes")
    grid = form.grid(len(outcome.levels))
    code = grid.add("y", outcome.first_code + np.arange(grid.rows), styles.COUNTER, names.OUTCOME_CODES).each
    grid.labels(model.label(outcome.name), model.labels(outcome.levels), names.OUTCOME_LEVELS)
    grid.add("Count", model.count(code), styles.FORMULA.showing(WHOLE), counts)
    grid.add("Share", model.guarded(counts.each / total), styles.FORMULA.showing("0.0%"), names.OUTCOME_SHARES)
