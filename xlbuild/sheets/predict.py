"""The Predict sheet: new cases in raw units, their probabilities and a verdict."""

from dataclasses import replace

from xlbuild import names
from xlbuild.design.inputs import OK
from xlbuild.families.family import NUMBER, Binary, Family, quadratic_forms
from xlbuild.families.links import LARGEST_EXPONENT, Logistic
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Literal, Ref, cell_by_cell
from xlbuild.formula.functions import COUNTA, EXP, IF, LN, MIN, NOT, SQRT, first_of
from xlbuild.layout.formats import DECIMAL, ODDS, PERCENT, raw_format
from xlbuild.layout.frame import TEXT_HEADER, TIE, WITHHELD, heading, or_unavailable, show_status
from xlbuild.layout.grid import Form, Grid
from xlbuild.sheets import curve
from xlbuild.sheets.cases import add_cases, case_scope
from xlbuild.sheets.data import add_input
from xlbuild.sheets.model import most_likely
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Between, Sheet

NAME = "Predict"
FEWEST_ROWS, SPARE_ROWS = 10, 5

CASES = case_scope("cases")


def describe_plain(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    describe(sheet, fitted, family, plain=True)


def describe(sheet: Sheet, fitted: Fitted, family: Family, plain: bool = False) -> None:
    recipe = fitted.recipe
    rows = max(FEWEST_ROWS, len(fitted.cases) + SPARE_ROWS)
    typical = "" if recipe.cases else " The first row holds typical values: medians and the most frequent levels."
    heading(sheet, "Predict", f"Type a new {recipe.case_name} in each row, in the units of the Data sheet.{typical}")
    form = Form(sheet, 5, value_column=3)
    if fitted.is_binary:
        remark = f"It starts at the sample's rate of {fitted.event_name}. The verdict changes at this probability."
        cutoff = form.add("Cutoff", fitted.cutoff, styles.INPUT.showing(PERCENT), names.CUTOFF, remark)
        sheet.validations.append((cutoff, Between(0, 1)))
        form.row += 1
    answers = form.grid(rows, table="predictions")
    answers.count("No.")
    # Unused inputs would push a blank workbook's answers out of sight, so there they come first.
    inputs = _inputs(replace(answers, column=answers.column + 2) if fitted.is_blank else answers, fitted)
    if not plain:
        _limits(form, rows, fitted, family)
        if curve.NAME in sheet.book.sheets:
            curve.add_curve(form, fitted, family, inputs)
    form.section("The working", "The formulas of the Model sheet, a row for each of the rows above.")
    working = form.grid(rows, equations=True)
    working.count("No.")
    is_empty = COUNTA(names.NEW_INPUTS.each_row).eq(0) if inputs else None
    probabilities = add_cases(working, fitted, family, CASES, inputs, is_empty)
    sheet.least_widths = {1: 6} | dict.fromkeys(range(2, max(sheet.extent.columns, 10) + 1), 13) | sheet.least_widths
    _answers(answers, fitted, probabilities)
    _levels(form, fitted)
    if not plain and not fitted.is_binary:
        sheet.printed = replace(sheet.extent, columns=max(sheet.extent.columns, 10))
        _gradients(form, working, family)
    show_status(sheet, columns=10)


def _answers(grid: Grid, fitted: Fitted, probabilities: list[Ref]) -> None:
    levels, state = fitted.data.outcome.levels, CASES["check"].each
    subjects = [fitted.event_name] if fitted.is_binary else levels
    columns = [
        grid.add(f"Probability of {subject}", working.each, styles.KEY_RESULT.showing(PERCENT))
        for subject, working in zip(subjects, probabilities, strict=True)
    ]
    p = grid.sheet.span(columns, names.NEW_PROBABILITY)
    words = fitted.recipe.verdicts if fitted.is_binary else levels
    verdict = IF(p.each < names.CUTOFF - TIE, *words) if fitted.is_binary else most_likely(p, levels)
    verdict = first_of((state.ne(OK), state), (NOT(names.ALL_CHECKS_PASS), WITHHELD), otherwise=verdict)
    grid.sheet.least_widths[grid.column] = min(60, max(map(len, [WITHHELD, *words])))
    grid.add("Verdict" if fitted.is_binary else "Predicted", verdict, styles.VERDICT)


def _inputs(grid: Grid, fitted: Fitted) -> dict[str, Ref]:
    """The input cells, by the keys of the Data columns that they stand for."""
    case_inputs, cases = fitted.data.case_inputs, fitted.cases
    spare = [None] * (grid.rows - len(cases))
    cells = {
        column.ref.key: add_input(grid, column, cases.columns[column.name].values.tolist() + spare, case_inputs)
        for column in case_inputs.columns
    }
    if cells:
        grid.sheet.span(list(cells.values()), names.NEW_INPUTS)
    return cells


def _limits(form: Form, rows: int, fitted: Fitted, family: Family) -> None:
    level = form.sheet.book.address(names.CONFIDENCE_LEVEL)
    form.section("With confidence limits", f"For each of the rows above, at the level in {level}.")
    grid, is_ok = form.grid(rows, equations=True, table="prediction_limits"), CASES["check"].eq(OK)
    grid.count("No.")

    def add_error(header: str, gradients: Expr, equation: str) -> Expr:
        grid.only_if = is_ok
        error = grid.figure(header, SQRT(quadratic_forms(gradients)), DECIMAL, equation=equation)
        grid.only_if = cell_by_cell(is_ok)
        return names.CRITICAL_VALUE * error.each

    def add_three(name: str, formulas: list[Expr], number_format: str, equation: str) -> list[Expr]:
        grid.only_if = cell_by_cell(is_ok)
        headers, equations = [name, f"{name}: lower", f"{name}: upper"], [equation, None, None]
        lines = zip(headers, formulas, equations, strict=True)
        return [grid.figure(header, formula, number_format, equation=note).each for header, formula, note in lines]

    if isinstance(family, Binary):
        z, margin = CASES["z"].each, add_error("Standard error", IF(CASES.design.ne(""), CASES.design, 0), "√(x C x′)")
        indexes = add_three(family.index_name, [z, z - margin, z + margin], DECIMAL, "z")
        if fitted.likelihood.has_odds_ratios:
            add_three("Odds", [EXP(MIN(each + 0, LARGEST_EXPONENT)) for each in indexes], ODDS, "exp(z)")
        add_three("Probability", [family.link.cdf(each) for each in indexes], PERCENT, "p")
        return
    # The delta method on each probability's log-odds, which keeps its limits between 0 and 1.
    for position, subject in enumerate(family.subjects):
        p = CASES.probabilities[:, position].each
        margin = add_error(f"{subject}: standard error", CASES[f"gradient {position}"], "√(g C g′)") / (p * (1 - p))
        limits = [Logistic().cdf(LN(p / (1 - p)) + side) for side in (-margin, margin)]
        add_three(subject, [p, *limits], PERCENT, "p")


def _gradients(form: Form, working: Grid, family: Family) -> None:
    """Of each probability in the coefficients, for its limits."""
    working.only_if, working.otherwise = CASES["check"].each.eq(OK), 0
    family.add_for_slopes(working, CASES)
    for position, subject in enumerate(family.subjects):
        form.section(f"The gradient g of the probability of {subject}")
        grid = form.grid(working.rows)
        grid.count("No.")
        grid.only_if, grid.otherwise = working.only_if, 0
        blocks, equations = [], len(family.equation_groups)
        for number, slope in enumerate(family.slopes(CASES, position)):
            formula = cell_by_cell(slope) if slope else Literal(0)
            formula, width = (formula * CASES.design.each, family.width) if number < equations else (formula, 1)
            terms = names.TERM_NAMES[:, grid.column - 2 : grid.column - 2 + width].each
            blocks.append(grid.add(terms, or_unavailable(formula), NUMBER, columns=width))
        form.sheet.span(blocks, CASES[f"gradient {position}"])


def _levels(form: Form, fitted: Fitted) -> None:
    if not (columns := fitted.data.fit_inputs.listed):
        return
    form.section("The levels that the model knows", "The drop-downs offer these, and any other value is flagged.")
    for position, column in enumerate(columns, start=2):
        form.sheet.put(form.row, position, column.name, TEXT_HEADER)
        style = styles.LABEL.showing(raw_format(column))
        form.sheet.put(form.row + 1, position, column.levels, style, (len(column.levels), 1), column.levels_ref)
    form.row += 1 + max(len(column.levels) for column in columns)
