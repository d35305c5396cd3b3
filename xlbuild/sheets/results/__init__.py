"""The Results sheet: what matters most, then readings, tests, the fit's statistics and the matrices."""

import numpy as np

from xlbuild import names
from xlbuild.families.family import Family
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Ref
from xlbuild.formula.functions import COUNT, IF, LN, SUM, SUMPRODUCT, join
from xlbuild.layout.formats import DECIMAL, P_VALUE, WHOLE
from xlbuild.layout.frame import heading, show_status, verdict
from xlbuild.layout.grid import Form
from xlbuild.sheets import margins, switches
from xlbuild.sheets.results import significance
from xlbuild.sheets.results.coefficients import add_limits, add_readings, add_table
from xlbuild.sheets.results.covariance import add_covariance
from xlbuild.sheets.results.significance import LAST_COLUMN
from xlbuild.sheets.validation import goodness
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Content, Sheet

NAME = "Results"
AFTER_SELECTION = (
    "The predictors were selected on these same rows, so the p-values are too small and the limits too narrow."
)


def describe_plain(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    heading(sheet, "Results")
    form = Form(sheet, 3, value_column=3)
    add_table(form, fitted, family)
    _statistics(form, fitted)
    _outcomes(form, fitted, family)
    add_covariance(form, fitted, family)
    sheet.least_widths |= {1: 6, 2: 24} | dict.fromkeys(range(3, 8), 13) | {8: 18, 9: 13}
    show_status(sheet, columns=9)


def describe(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    heading(sheet, "Results")
    form, has_slopes = Form(sheet, 3, value_column=3), any(fitted.data.terms)
    _in_short(form, fitted, has_slopes)
    switches.add_switches(form, fitted)
    add_table(form, fitted, family)
    add_readings(form, fitted, family)
    add_limits(form, fitted)
    if has_slopes and not fitted.is_blank:
        _effects(form, fitted, family)
    _statistics(form, fitted)
    _criteria(form)
    if has_slopes:
        significance.add_global_tests(form, fitted, family)
        significance.add_joint_tests(form, fitted)
        significance.add_inflation(form, fitted)
    if fitted.recipe.select:
        _selection(form, fitted)
    _outcomes(form, fitted, family)
    add_covariance(form, fitted, family)
    if has_slopes:
        significance.add_working(form, fitted, family)
    sheet.least_widths |= {1: 6, 2: 24} | dict.fromkeys(range(3, LAST_COLUMN + 1), 14) | {8: 18}
    show_status(sheet, columns=LAST_COLUMN)


def _in_short(form: Form, fitted: Fitted, has_slopes: bool) -> None:
    def key(label: str, figure: Expr, number_format: str, remark: Content) -> None:
        figures.append(form.add(label, figure, styles.KEY_RESULT.showing(number_format), remark=remark))

    figures: list[Ref] = []
    form.section("In short")
    is_validated = "Validation" in form.sheet.book.sheets
    is_held_out = is_validated and fitted.data.held is not None
    key("Observations in the fit", names.OBSERVATIONS, WHOLE, "")
    if has_slopes:
        p = significance.GLOBAL_P_VALUES[0, 0]
        helps = IF(p < names.SIGNIFICANCE_LEVEL, "help", "do not clearly help")
        key("p-value of the model", p, P_VALUE, verdict(join("Taken together, the predictors ", helps, ".")))
    coin = "A coin scores 0.5, and a perfect ranking 1."
    if fitted.is_binary and is_held_out:
        key("AUC on the rows held out", names.HOLDOUT_AREA_UNDER_ROC, "0.000", f"The area under the ROC curve. {coin}")
        key("AUC in the fit", names.AREA_UNDER_ROC, "0.000", "The model saw these rows, which flatters it.")
    elif fitted.is_binary and is_validated:
        key("Area under the ROC curve", names.AREA_UNDER_ROC, "0.000", coin)
    form.sheet.span(figures, names.IN_SHORT)
    if is_held_out:
        form.remark(goodness.holdout_verdict(fitted))
    if fitted.recipe.select:
        form.remark(AFTER_SELECTION)


def _effects(form: Form, fitted: Fitted, family: Family) -> None:
    form.section("Average marginal effects")
    if margins.NAME not in form.sheet.book.sheets:
        form.remark(f"Left out, with the {margins.NAME} sheet. To have them, build with --sheets {margins.NAME}.")
        return
    form.remark(
        f"The change in the probability of {fitted.event_name}, averaged over the rows. 0.01 is one percentage point."
    )
    margins.add_effects(form, fitted, family)


def _statistics(form: Form, fitted: Fitted) -> None:
    whole, number = styles.FORMULA.showing(WHOLE), styles.FORMULA.showing(DECIMAL)
    form.section("The fit", table="fit")
    form.add("Observations", SUM(names.ROW_WEIGHT), whole, names.OBSERVATIONS)
    count = SUM(switches.IN_USE) if fitted.recipe.switches else COUNT(names.COEFFICIENTS)
    form.add("Coefficients", count, whole, names.PARAMETERS)
    form.add("Log-likelihood", names.LOG_LIKELIHOOD, number)
    null, remark = SUMPRODUCT(names.OUTCOME_COUNTS, LN(names.OUTCOME_SHARES)), "That of a model with a constant alone."
    form.figure("Null log-likelihood", null, DECIMAL, names.NULL_LOG_LIKELIHOOD, remark)
    explained = 1 - names.LOG_LIKELIHOOD / names.NULL_LOG_LIKELIHOOD
    form.figure("McFadden's R²", explained, DECIMAL, remark="1 − log-likelihood / null log-likelihood.")


def _criteria(form: Form) -> None:
    misfit = -2 * names.LOG_LIKELIHOOD
    remark = "−2 log-likelihood + 2 × coefficients. On the same rows, lower is better."
    form.figure("AIC", misfit + 2 * names.PARAMETERS, DECIMAL, names.AIC, remark)
    remark = "−2 log-likelihood + ln(observations) × coefficients, which favours smaller models."
    form.figure("BIC", misfit + LN(names.OBSERVATIONS) * names.PARAMETERS, DECIMAL, names.BIC, remark)


def _selection(form: Form, fitted: Fitted) -> None:
    rule = f"Each step dropped the one with the largest p-value, until all were under {fitted.recipe.significance:g}."
    form.section("Backward selection", rule, AFTER_SELECTION)
    if not fitted.steps:
        form.remark("No predictor was dropped.")
        return
    grid = form.grid(len(fitted.steps), table="selection")
    grid.count("Step")
    dropped, *figures = zip(*fitted.steps, strict=True)
    grid.add("Dropped", dropped, styles.RECORD.aligned("left"))
    headers = {"Chi-square": "0.00", "Degrees of freedom": WHOLE, "p-value": P_VALUE, "Log-likelihood before": DECIMAL}
    for (header, number_format), column in zip(headers.items(), figures, strict=True):
        grid.add(header, column, styles.RECORD.showing(number_format))


def _outcomes(form: Form, fitted: Fitted, family: Family) -> None:
    outcome, counts = fitted.data.outcome, names.OUTCOME_COUNTS
    form.section("The outcomes")
    grid = form.grid(len(outcome.levels))
    code = grid.add("y", outcome.first_code + np.arange(grid.rows), styles.COUNTER, names.OUTCOME_CODES).each
    grid.add(outcome.name, outcome.levels, styles.LABEL, names.OUTCOME_LEVELS)
    grid.add("Count", SUMPRODUCT(names.ROW_WEIGHT * family.share(code)), styles.FORMULA.showing(WHOLE), counts)
    grid.figure("Share", counts.each / names.OBSERVATIONS, "0.0%", names.OUTCOME_SHARES)
