"""Results' tables with a row for each coefficient: the estimates, their readings and their limits."""

from xlbuild import names
from xlbuild.families.family import Family
from xlbuild.families.links import LARGEST_EXPONENT
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Literal, Place, Ref
from xlbuild.formula.functions import EXP, IF, INDEX, NORMSINV
from xlbuild.layout.formats import ODDS, P_VALUE, coefficient_format
from xlbuild.layout.frame import UNAVAILABLE, WITHHELD, verdict
from xlbuild.layout.grid import Form, Grid
from xlbuild.sheets import switches
from xlbuild.sheets.results.readings import readings
from xlbuild.sheets.results.significance import LAST_COLUMN
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Between


def add_table(form: Form, fitted: Fitted, family: Family) -> None:
    sheet, estimate, outcome = form.sheet, fitted.estimate, fitted.data.outcome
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
        Ref("coefficient table"), Place(sheet.name, grid.header_row + 1, 1, grid.rows, grid.column - 1)
    )
    sheet.highlights += [(table[group, :], Literal(True), styles.BAND) for group in family.groups[1::2]]

    reading = IF(p < names.SIGNIFICANCE_LEVEL, "Significant", "Not significant")
    if fitted.likelihood.outcome_kind == "ordered":
        reading = IF(position <= family.width, reading, "")  # a cutpoint of zero would mean nothing
    grid.otherwise = IF(term.eq(""), "", "Switched off")
    cells = grid.add("Verdict", IF(names.ALL_CHECKS_PASS, reading, WITHHELD), styles.VERDICT.spilling())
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


def by_term(form: Form, fitted: Fitted, table: str | None = None, equations: bool = False) -> tuple[Grid, Ref]:
    grid = form.grid(len(fitted.estimate.labels), equations, table)
    position = grid.count("No.").each
    grid.add("Term", INDEX(names.TERM_NAMES, 1, position), styles.LABEL)
    return grid, position


def add_readings(form: Form, fitted: Fitted, family: Family) -> None:
    form.section(
        "In words", "Each sentence holds the other terms fixed. It tells what goes with what, not what causes it."
    )
    grid, _ = by_term(form, fitted, "readings")
    grid.sentences(
        "Reading",
        [switches.if_on(verdict(each), fitted, n) for n, each in enumerate(readings(fitted, family), start=1)],
        LAST_COLUMN,
    )


def add_limits(form: Form, fitted: Fitted) -> None:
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
    grid, position = by_term(form, fitted, "confidence_limits", equations=True)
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
