"""The Model sheet, laid out as the tutorial's: coefficients on top, then a row an observation."""

from collections.abc import Mapping

import numpy as np

from xlbuild import names
from xlbuild.design import OK
from xlbuild.families.model import MODEL, NUMBER, Model
from xlbuild.formula import Expr, Floats, Ref, substitute
from xlbuild.formula.functions import ABS, IF, NORMSDIST, ROW, SQRT, SUM, TRANSPOSE
from xlbuild.layout import HEADER_ROW, Grid, put_header, repeat_header, show_status
from xlbuild.layout.formats import DECIMAL, P_VALUE, format_for
from xlbuild.sheets import switches
from xlbuild.xlsx import ESTIMATE, Content, Role, Sheet, Style, styles

NAME = "Model"
FIRST_COLUMN, STATUS_ROW = 3, 7


def describe(sheet: Sheet, model: Model) -> None:
    grid = Grid(sheet, HEADER_ROW, model.capacity)
    if model.has_empty_rows:
        place = ROW(names.ROW_CHECK.each) - HEADER_ROW
        number = grid.add("No.", IF(names.ROW_CHECK.each.eq(""), "", place), styles.COUNTER)
    else:
        number = grid.count("No.")
    add_probabilities(grid, model)
    model.add_prediction(grid)
    model.add_working(grid, MODEL)
    column = add_likelihood(grid, model, *model.row_likelihood())
    _source(sheet, column, model)
    _coefficients(sheet, model)
    add_tests(sheet, model, 4, ESTIMATE)
    if model.has_empty_rows:  # MMULT needs their zeros, so they are only hidden
        sheet.highlight(sheet.area(HEADER_ROW + 1, 1, grid.rows, grid.column - 1), number.each.eq(""), styles.HIDDEN)
    sheet.least_widths |= {1: 8, 2: 13} | dict.fromkeys(range(FIRST_COLUMN, grid.column), 12)
    show_status(sheet, STATUS_ROW)
    repeat_header(sheet, columns=2)


def add_probabilities(grid: Grid, model: Model) -> None:
    """The columns from y to the probabilities."""
    outcome = model.data.outcome
    # An unusable row gets plain values by IF, since its weight of 0 times an error would be an error.
    grid.only_if = names.ROW_CHECK.each.eq(OK) if model.variant.row_guards else None
    grid.otherwise = outcome.first_code
    grid.add(model.label(outcome.header), outcome.code, _style_for(model.data.outcomes), names.OUTCOME, "y")
    grid.otherwise = 0
    add_design(grid, model, names.DESIGN)
    grid.only_if = None
    model.add_index(grid, MODEL)
    grid.sheet.span(model.add_probabilities(grid, MODEL), names.PROBABILITIES)


def add_design(grid: Grid, model: Model, name: Ref, inputs: Mapping[str, Expr] | None = None) -> None:
    """A column a predictor, on the Data sheet's columns or on other `inputs`."""
    data, columns = model.data, []
    has_row_of_switches = model.recipe.switches and inputs is None
    if has_row_of_switches:
        switches.add_in_use(grid.sheet, grid.header_row - 1, grid.column, model)
    if inputs is None and model.variant.live_terms:
        inputs = model.variant.live_terms.formulas
    for number, (predictor, values) in enumerate(zip(data.predictors, data.design.T, strict=True), start=1):
        formula = predictor.expr if inputs is None else substitute(predictor.expr, inputs)
        formula = formula if predictor.is_constant else switches.if_on(formula, model, number, 0)
        header, equation = model.label(predictor.label), None if has_row_of_switches else f"x{number}"
        columns.append(grid.add(header, formula, _style_for(values), equation=equation, part_of=name))
    grid.sheet.span(columns, name)


def add_likelihood(grid: Grid, model: Model, formula: Expr, equation: str) -> int:
    """The last columns, and Solver's objective above the first of them. It gives that column."""
    # The column must clear the coefficients and the total's label.
    column = grid.column = max(grid.column, FIRST_COLUMN + len(model.estimate.labels) + 2)
    total = SUM(names.ROW_LIKELIHOOD)
    _beside_label(
        grid.sheet, 1, column, "Log-likelihood", total, styles.KEY_RESULT.showing(DECIMAL), names.LOG_LIKELIHOOD
    )
    grid.sheet.maximised = (names.LOG_LIKELIHOOD, names.SOLVER_CELLS)
    grid.add("Log-likelihood", model.weighted(formula, names.ROW_WEIGHT.each), NUMBER, names.ROW_LIKELIHOOD, equation)
    model.add_weights(grid)
    return column


def add_line(sheet: Sheet, model: Model, row: int, label: str, content: Content, style: Style, name: Ref) -> Ref:
    """A figure for each coefficient."""
    cells = sheet.put(row, FIRST_COLUMN, content, style, (1, len(model.estimate.labels)), name)
    sheet.put(row, 1, label, styles.CAPTION, role=Role.LABEL, part_of=cells)
    return cells.each


def add_term_names(sheet: Sheet, model: Model) -> None:
    sheet.put(1, 1, "Model", styles.TITLE)
    labels = model.labels(model.estimate.labels)
    sheet.span([put_header(sheet, 1, FIRST_COLUMN, labels, (5, len(labels)))], names.TERM_NAMES)


def add_tests(sheet: Sheet, model: Model, row: int, error_format: str) -> None:
    """Three lines, from this row."""

    def line(offset: int, label: str, formula: Expr, number_format: str, name: Ref, on: Ref) -> Ref:
        content = _if_on(model, model.guarded(formula), "", on)
        return add_line(sheet, model, row + offset, label, content, styles.FORMULA.showing(number_format), name)

    on, errors = switches.IN_USE, SQRT(TRANSPOSE(names.VARIANCES))
    se = line(0, "Standard error", errors, error_format, names.STD_ERRORS, on)
    z = line(1, "z statistic", names.COEFFICIENTS.each / se, "0.00", names.Z_VALUES, on.each)
    line(2, "p-value", 2 * NORMSDIST(-ABS(z)), P_VALUE, names.P_VALUES, on.each)


def _style_for(numbers: Floats) -> Style:
    if np.array_equal(numbers, np.rint(numbers)):
        return styles.FORMULA
    return styles.FORMULA.showing(format_for(np.abs(numbers).max(keepdims=True)))


def _if_on(model: Model, formula: Expr, otherwise: float | str, on: Ref) -> Expr:
    return IF(on.eq(1), formula, otherwise) if model.recipe.switches else formula


def _coefficients(sheet: Sheet, model: Model) -> None:
    add_term_names(sheet, model)
    typed, shown = (style.showing(ESTIMATE) for style in (styles.INPUT, styles.KEY_RESULT))
    solver = add_line(sheet, model, 2, "Solver's coefficients", model.estimate.coefficients, typed, names.SOLVER_CELLS)
    in_use = IF(names.COEFFICIENT_SOURCE.eq("Newton"), names.NEWTON_COEFFICIENTS.each, solver)
    in_use = _if_on(model, in_use, 0, switches.IN_USE.each)
    add_line(sheet, model, 3, "Coefficients in use, b", in_use, shown, names.COEFFICIENTS)


def _source(sheet: Sheet, column: int, model: Model) -> None:
    start = model.variant.settings.get(names.COEFFICIENT_SOURCE.key, "Solver")
    source = _beside_label(sheet, 2, column, "Coefficients from", start, styles.INPUT, names.COEFFICIENT_SOURCE)
    sheet.allow(source, ("Solver", "Newton"))
    _beside_label(sheet, 3, column, "At the maximum?", IF(names.AT_MAXIMUM, "Yes", "No"), styles.FORMULA)


def _beside_label(
    sheet: Sheet, row: int, column: int, label: str, content: Content, style: Style, name: Ref | None = None
) -> Ref:
    sheet.put(row, column - 1, label, styles.CAPTION.aligned("right"))
    return sheet.put(row, column, content, style, name=name)
