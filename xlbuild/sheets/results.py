"""The Results sheet: what matters most, then readings, tests, the fit's statistics and the matrices."""

import numpy as np

from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Literal, Place, Ref
from xlbuild.formula.functions import (
    COUNT,
    EXP,
    IF,
    INDEX,
    LN,
    MINVERSE,
    MMULT,
    NORMSINV,
    SUM,
    SUMPRODUCT,
    TRANSPOSE,
    join,
)
from xlbuild.sheets import margins, names, significance, switches, weights
from xlbuild.sheets.family import Family, weighted_gram
from xlbuild.sheets.frame import (
    DECIMAL,
    ODDS,
    P_VALUE,
    UNAVAILABLE,
    WHOLE,
    WITHHELD,
    Form,
    Grid,
    coefficient_format,
    format_for,
    heading,
    or_unavailable,
    show_status,
    verdict,
)
from xlbuild.sheets.information import put_blocks
from xlbuild.sheets.links import LARGEST_EXPONENT
from xlbuild.sheets.readings import readings
from xlbuild.sheets.significance import LAST_COLUMN
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Between, Content, Sheet

NAME = "Results"
AFTER_SELECTION = (
    "The predictors were selected on these same rows, so the p-values are too small and the limits too narrow."
)


def describe_plain(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    heading(sheet, "Results")
    form = Form(sheet, 3, value_column=3)
    switches.add_switches(form, fitted)
    _coefficient_table(form, fitted, family)
    _statistics(form, fitted)
    _outcomes(form, fitted, family)
    _covariance(form, fitted, family)
    sheet.least_widths |= {1: 6, 2: 24} | dict.fromkeys(range(3, 8), 13) | {8: 18, 9: 13}
    show_status(sheet, columns=9)


def describe(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    heading(sheet, "Results")
    form, has_slopes = Form(sheet, 3, value_column=3), any(fitted.study.terms)
    _in_short(form, fitted, has_slopes)
    switches.add_switches(form, fitted)
    _coefficient_table(form, fitted, family)
    _in_words(form, fitted, family)
    _limits(form, fitted)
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
    _covariance(form, fitted, family)
    if has_slopes:
        significance.add_working(form, fitted, family)
    sheet.least_widths |= {1: 6, 2: 24} | dict.fromkeys(range(3, LAST_COLUMN + 1), 14) | {8: 18}
    show_status(sheet, columns=LAST_COLUMN)


def _in_short(form: Form, fitted: Fitted, has_slopes: bool) -> None:
    def key(label: str, figure: Expr, number_format: str, remark: Content) -> None:
        form.add(label, figure, styles.KEY_RESULT.showing(number_format), remark=remark)

    form.section("In short")
    held = "Those held out are tested on Validation." if "Validation" in form.sheet.book.sheets else ""
    key("Observations in the fit", names.OBSERVATIONS, WHOLE, held if fitted.study.held is not None else "")
    if has_slopes:
        p = significance.GLOBAL_P_VALUES[0, 0]
        helps = IF(p < names.SIGNIFICANCE_LEVEL, "help", "do not clearly help")
        key("p-value of the model", p, P_VALUE, verdict(join("Taken together, the predictors ", helps, ".")))
    if fitted.is_binary and "Validation" in form.sheet.book.sheets:
        key("Area under the ROC curve", names.AREA_UNDER_ROC, "0.000", "A coin scores 0.5, and a perfect ranking 1.")
    if fitted.recipe.select:
        form.remark(AFTER_SELECTION)


def _coefficient_table(form: Form, fitted: Fitted, family: Family) -> None:
    sheet, estimate, outcome = form.sheet, fitted.estimate, fitted.study.outcome
    blocks = f"A block for each outcome, against the base: {outcome.levels[outcome.base]}."
    remarks = [blocks] if fitted.likelihood.outcome_kind == "unordered" else []
    form.section(f"What moves the chance of {fitted.event_name}", *remarks)
    grid = form.grid(len(estimate.labels), equations=True, table="coefficients")
    position = grid.count("No.").each
    number = styles.FORMULA.showing(coefficient_format(estimate))

    def of(row: Ref) -> Expr:
        return INDEX(row, 1, position)

    term = grid.add("Term", of(names.TERM_NAMES), styles.LABEL).each
    grid.only_if = switches.is_on(fitted, position)
    b = grid.add("Coefficient", of(names.COEFFICIENTS), number, equation="b").each
    grid.add("Standard error", of(names.STD_ERRORS), number, equation="se = √variance")
    grid.add("z", of(names.Z_VALUES), styles.FORMULA.showing("0.00"), equation="b / se")
    p = grid.add("p-value", of(names.P_VALUES), styles.FORMULA.showing(P_VALUE), equation="2 Φ(−|z|)").each
    with_ratio, ratio = any(fitted.has_odds_ratio), _odds_ratio(b, position, fitted)
    grid.add("Odds ratio", ratio, styles.FORMULA.showing(ODDS), names.ODDS_RATIOS, "exp(b)" if with_ratio else None)
    table = sheet.book.register(
        Ref("coefficient table"), Place(NAME, grid.header_row + 1, 1, grid.rows, grid.column - 1)
    )
    sheet.highlights += [(table[group, :], Literal(True), styles.BAND) for group in family.groups[1::2]]

    reading = IF(p < names.SIGNIFICANCE_LEVEL, "Significant", "Not significant")
    if fitted.likelihood.outcome_kind == "ordered":
        reading = IF(position <= family.width, reading, "")  # a cutpoint of zero would mean nothing
    grid.otherwise = IF(term.eq(""), "", "Switched off")
    cells = grid.add("Verdict", IF(names.AT_MAXIMUM, reading, WITHHELD), styles.VERDICT.spilling())
    sheet.highlights.append((cells, cells.each.eq("Significant"), styles.EMPHASIS))

    form.row += 1
    remark = "A term is significant when its p-value is below this."
    level = form.add(
        "Significance level", fitted.recipe.significance, styles.INPUT.showing("0.0%"), names.SIGNIFICANCE_LEVEL, remark
    )
    sheet.validations.append((level, Between(0, 1)))


def _odds_ratio(b: Expr, position: Expr, fitted: Fitted) -> Expr:
    count, ratio = sum(fitted.has_odds_ratio), IF(b < LARGEST_EXPONENT, EXP(b), UNAVAILABLE)
    if count == len(fitted.has_odds_ratio):
        return ratio
    return IF(position <= count, ratio, UNAVAILABLE) if count else Literal(UNAVAILABLE)


def _by_term(form: Form, fitted: Fitted, table: str | None = None, equations: bool = False) -> tuple[Grid, Ref]:
    grid = form.grid(len(fitted.estimate.labels), equations, table)
    position = grid.count("No.").each
    grid.add("Term", INDEX(names.TERM_NAMES, 1, position), styles.LABEL)
    return grid, position


def _in_words(form: Form, fitted: Fitted, family: Family) -> None:
    form.section(
        "In words", "Each sentence holds the other terms fixed. It tells what goes with what, not what causes it."
    )
    grid, _ = _by_term(form, fitted, "readings")
    grid.sentences(
        "Reading",
        [switches.if_on(verdict(each), fitted, n) for n, each in enumerate(readings(fitted, family), start=1)],
        LAST_COLUMN,
    )


def _limits(form: Form, fitted: Fitted) -> None:
    form.section("Confidence limits")
    level = form.add(
        "Confidence level",
        0.95,
        styles.INPUT.showing("0.0%"),
        names.CONFIDENCE_LEVEL,
        "For every limit in the workbook.",
    )
    form.sheet.validations.append((level, Between(0, 1)))
    form.figure("Critical value, c", NORMSINV((1 + level) / 2), "0.000", names.CRITICAL_VALUE)
    grid, position = _by_term(form, fitted, "confidence_limits", equations=True)
    number, grid.only_if = coefficient_format(fitted.estimate), switches.is_on(fitted, position)
    b = grid.add("Coefficient", INDEX(names.COEFFICIENTS, 1, position), styles.FORMULA.showing(number)).each
    margin = names.CRITICAL_VALUE * INDEX(names.STD_ERRORS, 1, position)
    lower = grid.figure("Lower limit", b - margin, number, equation="b − c se").each
    upper = grid.figure("Upper limit", b + margin, number, equation="b + c se").each
    if any(fitted.has_odds_ratio):
        odds = styles.FORMULA.showing(ODDS)
        grid.add("Odds ratio", names.ODDS_RATIOS.each, odds)
        grid.add("Odds ratio: lower limit", _odds_ratio(lower, position, fitted), odds, equation="exp(lower)")
        grid.add("Odds ratio: upper limit", _odds_ratio(upper, position, fitted), odds, equation="exp(upper)")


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
    misfit, remark = (
        -2 * names.LOG_LIKELIHOOD,
        "−2 log-likelihood + 2 × coefficients. On the same rows, lower is better.",
    )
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
    outcome, counts = fitted.study.outcome, names.OUTCOME_COUNTS
    form.section("The outcomes")
    grid = form.grid(len(outcome.levels))
    code = grid.add("y", outcome.first_code + np.arange(grid.rows), styles.COUNTER, names.OUTCOME_CODES).each
    grid.add(outcome.name, outcome.levels, styles.LABEL, names.OUTCOME_LEVELS)
    grid.add("Count", SUMPRODUCT(names.ROW_WEIGHT * family.share(code)), styles.FORMULA.showing(WHOLE), counts)
    grid.figure("Share", counts.each / names.OBSERVATIONS, "0.0%", names.OUTCOME_SHARES)


def _covariance(form: Form, fitted: Fitted, family: Family) -> None:
    size = len(fitted.estimate.labels)

    def square(title: str, remark: str) -> tuple[Grid, Ref]:
        form.section(title, remark)
        return _by_term(form, fitted)

    if weights.is_whole(fitted):
        information = MMULT(TRANSPOSE(names.DESIGN), MMULT(names.WEIGHT_MATRIX, names.DESIGN))
    elif fitted.is_binary:
        information = weighted_gram(names.DIAGONAL)
    else:
        grid, _ = square(
            "The information matrix", "Each block is one array formula, with its own weights from Weights."
        )
        form.sheet.put(grid.header_row, grid.column, names.TERM_NAMES.each, styles.HEADER, (1, size))
        blocks = family.information(weights.diagonals(family))
        information = put_blocks(form.sheet, grid.header_row + 1, grid.column, blocks, family, names.INFORMATION)

    inverted = "X'WX" if fitted.is_binary else "the information matrix"
    grid, position = square("The covariance matrix", f"The inverse of {inverted}, as one array formula.")
    style = styles.FORMULA.showing(format_for(fitted.estimate.std_errors**2))
    inverse = MINVERSE(switches.invertible(information, fitted))
    inverse = inverse - switches.SWITCHED_OFF if fitted.recipe.switches else inverse
    grid.add(names.TERM_NAMES.each, or_unavailable(inverse), style, names.COVARIANCE, columns=size)
    diagonal = INDEX(names.COVARIANCE, position, position)
    grid.add("Variance: the diagonal", diagonal, styles.KEY_RESULT.showing(style.number_format), names.VARIANCES)
    switches.add_diagonal(form, fitted)
