"""Results' tables with a row for each coefficient: the estimates, their readings and their limits."""

from xlbuild import names
from xlbuild.families.links import LARGEST_EXPONENT
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Literal, Ref
from xlbuild.formula.functions import EXP, IF, INDEX, NORMSINV
from xlbuild.layout import UNAVAILABLE, WITHHELD, Form, Grid
from xlbuild.layout.formats import P_VALUE
from xlbuild.sheets import findings, switches
from xlbuild.sheets.results.significance import LAST_COLUMN
from xlbuild.xlsx import ESTIMATE, RATIO, Between, styles


def add_table(form: Form, model: Model) -> Grid:
    sheet, estimate = form.sheet, model.estimate
    form.section("What moves the chance of " + model.event, *model.table_remarks)
    grid = form.grid(len(estimate.labels), equations=True, table="coefficients")
    position = grid.count("No.").each
    number = styles.FORMULA.showing(ESTIMATE)

    def of(row: Ref) -> Expr:
        return INDEX(row, 1, position)

    term = grid.labels("Term", of(names.TERM_NAMES)).each
    grid.only_if = switches.is_on(model, position)
    b = grid.add("Coefficient", of(names.COEFFICIENTS), number, equation="b").each
    grid.add("Standard error", of(names.STD_ERRORS), number, equation="se = √variance")
    grid.add("z", of(names.Z_VALUES), styles.FORMULA.showing("0.00"), equation="b / se")
    p = grid.add("p-value", of(names.P_VALUES), styles.FORMULA.showing(P_VALUE), equation="2 Φ(−|z|)").each
    with_ratio, ratio = any(model.has_odds_ratio), _odds_ratio(b, position, model)
    grid.add("Odds ratio", ratio, styles.FORMULA.showing(RATIO), names.ODDS_RATIOS, "exp(b)" if with_ratio else None)
    table = sheet.area(grid.header_row + 1, 1, grid.rows, grid.column - 1)
    for group in model.groups[1::2]:
        sheet.highlight(table[group, :], Literal(True), styles.BAND)

    reading = IF(p < names.SIGNIFICANCE_LEVEL, "Significant", "Not significant")
    if model.likelihood.cutpoints:
        reading = IF(position <= model.width, reading, "")  # a cutpoint of zero would mean nothing
    grid.otherwise = IF(term.eq(""), "", "Switched off")
    cells = grid.add("Verdict", IF(names.ALL_CHECKS_PASS, reading, WITHHELD), styles.VERDICT.spilling())
    sheet.highlight(cells, cells.each.eq("Significant"), styles.EMPHASIS)
    return grid


def add_significance_level(form: Form, model: Model) -> None:
    remark = "A term is significant when its p-value is below this."
    form.setting(
        "Significance level", model.recipe.significance, "0.0%", names.SIGNIFICANCE_LEVEL, remark, Between(0, 1)
    )


def _odds_ratio(b: Expr, position: Expr, model: Model) -> Expr:
    count, ratio = sum(model.has_odds_ratio), IF(b < LARGEST_EXPONENT, EXP(b), UNAVAILABLE)
    if count == len(model.has_odds_ratio):
        return ratio
    return IF(position <= count, ratio, UNAVAILABLE) if count else Literal(UNAVAILABLE)


def by_term(form: Form, model: Model, table: str | None = None, equations: bool = False) -> tuple[Grid, Ref]:
    grid = form.grid(len(model.estimate.labels), equations, table)
    position = grid.count("No.").each
    grid.labels("Term", INDEX(names.TERM_NAMES, 1, position))
    return grid, position


def add_readings(form: Form, model: Model) -> None:
    form.section(
        "In words", "Each sentence holds the other terms fixed. It tells what goes with what, not what causes it."
    )
    grid, _ = by_term(form, model, "readings")
    findings.add_sentences(form.sheet.book.sheets[findings.NAME], model)
    grid.sentences("Reading", findings.SENTENCES.each, LAST_COLUMN)


def add_confidence_level(form: Form) -> None:
    remark = "For every limit in the workbook."
    form.setting("Confidence level", 0.95, "0.0%", names.CONFIDENCE_LEVEL, remark, Between(0, 1))


def add_limits(form: Form, model: Model) -> None:
    form.figure("Critical value, c", NORMSINV((1 + names.CONFIDENCE_LEVEL) / 2), "0.000", names.CRITICAL_VALUE)
    grid, position = by_term(form, model, "confidence_limits", equations=True)
    grid.only_if = switches.is_on(model, position)
    b = grid.add("Coefficient", INDEX(names.COEFFICIENTS, 1, position), styles.FORMULA.showing(ESTIMATE)).each
    margin = names.CRITICAL_VALUE * INDEX(names.STD_ERRORS, 1, position)
    lower = grid.figure("Lower limit", b - margin, ESTIMATE, names.LOWER_LIMITS, "b − c se").each
    upper = grid.figure("Upper limit", b + margin, ESTIMATE, names.UPPER_LIMITS, "b + c se").each
    if any(model.has_odds_ratio):
        odds = styles.FORMULA.showing(RATIO)
        grid.add("Odds ratio", names.ODDS_RATIOS.each, odds)
        grid.add("Odds ratio: lower limit", _odds_ratio(lower, position, model), odds, names.LOWER_RATIOS, "exp(lower)")
        grid.add("Odds ratio: upper limit", _odds_ratio(upper, position, model), odds, names.UPPER_RATIOS, "exp(upper)")
