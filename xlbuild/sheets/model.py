"""The Model sheet, laid out as the tutorial's: coefficients on top, then a row an observation."""

from collections.abc import Mapping, Sequence

import numpy as np

from xlbuild import names
from xlbuild.design.inputs import OK
from xlbuild.families.family import MODEL, NUMBER, Binary, Family
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Floats, Place, Ref, substitute
from xlbuild.formula.functions import ABS, IF, MAX, NORMSDIST, ROW, SQRT, SUM, TRANSPOSE, first_of
from xlbuild.layout.formats import DECIMAL, P_VALUE, coefficient_format, format_for
from xlbuild.layout.frame import HEADER_ROW, TIE, or_unavailable, repeat_header, show_status
from xlbuild.layout.grid import Grid
from xlbuild.sheets import switches
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Content, Sheet
from xlbuild.xlsx.styles import Style

NAME = "Model"
FIRST_COLUMN, STATUS_ROW = 3, 7


def describe(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    data, outcome, weight = fitted.data, fitted.data.outcome, names.ROW_WEIGHT.each
    grid = Grid(sheet, HEADER_ROW, fitted.capacity)
    if fitted.has_empty_rows:
        place = ROW(names.ROW_CHECK.each) - HEADER_ROW
        number = grid.add("No.", IF(names.ROW_CHECK.each.eq(""), "", place), styles.COUNTER)
    else:
        number = grid.count("No.")
    # An unusable row gets plain values by IF, since its weight of 0 times an error would be an error.
    grid.only_if, grid.otherwise = names.ROW_CHECK.each.eq(OK), outcome.first_code
    grid.add(outcome.event or outcome.name, outcome.code, _style_for(data.outcomes), names.OUTCOME, "y")
    grid.otherwise = 0
    add_design(grid, fitted, names.DESIGN)
    grid.only_if = None
    family.add_index(grid, MODEL)
    probabilities = sheet.span(family.add_probabilities(grid, MODEL), names.PROBABILITIES)
    if not fitted.is_binary:
        grid.add("Predicted", most_likely(probabilities, outcome.levels), styles.VERDICT, names.PREDICTED)
    family.add_working(grid, MODEL)

    # The total stands above this column, so the column must clear the coefficients and the total's label.
    grid.column = max(grid.column, FIRST_COLUMN + len(fitted.estimate.labels) + 2)
    _objective(sheet, grid.column, "Newton" if fitted.is_blank else "Solver")
    formula, equation = family.row_likelihood()
    grid.add("Log-likelihood", weight * formula, NUMBER, names.ROW_LIKELIHOOD, equation)
    if isinstance(family, Binary):
        formula, equation = family.diagonal()
        grid.add("Diagonal of W", weight * formula, NUMBER, names.DIAGONAL, equation)
    _coefficients(sheet, fitted)
    if fitted.has_empty_rows:  # MMULT needs their zeros, so they are only hidden
        rows = sheet.book.register(Ref("Model's rows"), Place(NAME, HEADER_ROW + 1, 1, grid.rows, grid.column - 1))
        sheet.highlights.append((rows, number.each.eq(""), styles.HIDDEN))
    sheet.least_widths |= {1: 8, 2: 13} | dict.fromkeys(range(FIRST_COLUMN, grid.column), 12)
    show_status(sheet, STATUS_ROW)
    repeat_header(sheet, columns=2)


def add_design(grid: Grid, fitted: Fitted, name: Ref, inputs: Mapping[str, Expr] | None = None) -> None:
    """A column a predictor, on the Data sheet's columns or on other `inputs`."""
    data, columns = fitted.data, []
    if has_row_of_switches := fitted.recipe.switches and inputs is None:
        switches.add_in_use(grid.sheet, grid.header_row - 1, grid.column, fitted)
    for number, (predictor, values) in enumerate(zip(data.predictors, data.design.T, strict=True), start=1):
        formula = predictor.expr if inputs is None else substitute(predictor.expr, inputs)
        formula = formula if predictor.is_constant else switches.if_on(formula, fitted, number, 0)
        equation = None if has_row_of_switches else f"x{number}"
        columns.append(grid.add(predictor.label, formula, _style_for(values), equation=equation))
    grid.sheet.span(columns, name)


def most_likely(probabilities: Ref, levels: Sequence[str]) -> Expr:
    """Of outcomes that tie, the first."""
    highest = MAX(probabilities.each_row) - TIE
    cases = [(probabilities[:, position].each > highest, level) for position, level in enumerate(levels[:-1])]
    return first_of(*cases, otherwise=levels[-1])


def _style_for(numbers: Floats) -> Style:
    if np.array_equal(numbers, np.rint(numbers)):
        return styles.FORMULA
    return styles.FORMULA.showing(format_for(np.abs(numbers).max(keepdims=True)))


def _coefficients(sheet: Sheet, fitted: Fitted) -> None:
    estimate, across = fitted.estimate, (1, len(fitted.estimate.labels))

    def line(row: int, label: str, content: Content, style: Style, name: Ref) -> Ref:
        sheet.put(row, 1, label, styles.CAPTION)
        return sheet.put(row, FIRST_COLUMN, content, style, across, name).each

    sheet.put(1, 1, "Model", styles.TITLE)
    sheet.put(1, FIRST_COLUMN, estimate.labels, styles.HEADER, across, names.TERM_NAMES)
    number = coefficient_format(estimate)
    typed = line(2, "Solver's coefficients", estimate.coefficients, styles.INPUT.showing(number), names.SOLVER_CELLS)
    in_use = IF(names.COEFFICIENT_SOURCE.eq("Newton"), names.NEWTON_COEFFICIENTS.each, typed)

    def if_on(formula: Expr, otherwise: float | str = "", on: Ref = switches.IN_USE.each) -> Expr:
        return IF(on.eq(1), formula, otherwise) if fitted.recipe.switches else formula

    b = line(3, "Coefficients in use, b", if_on(in_use, 0), styles.KEY_RESULT.showing(number), names.COEFFICIENTS)
    error = if_on(or_unavailable(SQRT(TRANSPOSE(names.VARIANCES))), on=switches.IN_USE)
    se = line(4, "Standard error", error, styles.FORMULA.showing(number), names.STD_ERRORS)
    z = line(5, "z statistic", if_on(or_unavailable(b / se)), styles.FORMULA.showing("0.00"), names.Z_VALUES)
    line(6, "p-value", if_on(or_unavailable(2 * NORMSDIST(-ABS(z)))), styles.FORMULA.showing(P_VALUE), names.P_VALUES)


def _objective(sheet: Sheet, column: int, start: str) -> None:
    def cell(row: int, label: str, content: Content, style: Style, name: Ref | None = None) -> Ref:
        sheet.put(row, column - 1, label, styles.CAPTION.aligned("right"))
        return sheet.put(row, column, content, style, name=name)

    total = SUM(names.ROW_LIKELIHOOD)
    objective = cell(1, "Log-likelihood", total, styles.KEY_RESULT.showing(DECIMAL), names.LOG_LIKELIHOOD)
    source = cell(2, "Coefficients from", start, styles.INPUT, names.COEFFICIENT_SOURCE)
    cell(3, "At the maximum?", IF(names.AT_MAXIMUM, "Yes", "No"), styles.FORMULA)
    sheet.validations.append((source, ("Solver", "Newton")))
    sheet.book.maximise = (objective, names.SOLVER_CELLS)
