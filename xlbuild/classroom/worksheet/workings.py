"""The sheets that a student works on: Model, Weights, Nodes, Results and Predict, from the solved workbook's parts."""

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.families.lesson import Lesson
from xlbuild.families.model import MODEL, NUMBER, Model
from xlbuild.formula.functions import MMULT, SUM
from xlbuild.layout import HEADER_ROW, Form, Grid, heading, repeat_header
from xlbuild.sheets import model as model_sheet
from xlbuild.sheets import weights
from xlbuild.sheets.cases import CASES, add_case_columns
from xlbuild.sheets.model import FIRST_COLUMN
from xlbuild.sheets.results import add_outcomes
from xlbuild.sheets.results.covariance import add_covariance
from xlbuild.xlsx import Book, Sheet, styles

WORKING_ROW = 10  # on Predict
_STEPS = (names.ROW_ODDS, names.LOG_SUM, names.BOUNDS, names.OUTCOME_PROBABILITY)  # that only some families have


def describe(book: Book, lesson: Lesson) -> None:
    model = lesson.model
    _columns(book.sheets["Model"], lesson)
    _coefficients(book.sheets["Model"], lesson)
    weights.describe(book.sheets["Weights"], model)
    for sheet in (book.sheets[name] for name in ("Weights", *model.working_sheets) if name in book.sheets):
        sheet.least_widths = dict.fromkeys(range(2, sheet.extent.columns + 1), 9) | sheet.least_widths
    _results(book.sheets["Results"], model)
    _predict(book.sheets["Predict"], model)


def _columns(sheet: Sheet, lesson: Lesson) -> None:
    grid = Grid(sheet, HEADER_ROW, lesson.rows)
    grid.count("No.")
    model_sheet.add_probabilities(grid, lesson.model)
    model_sheet.add_likelihood(grid, lesson.model, *lesson.add_working(grid))
    sheet.span([MODEL["z"]], names.LINEAR_PREDICTOR)
    sheet.span([names.ROW_LIKELIHOOD], names.ROW_LOG_LIKELIHOOD)
    for step in _STEPS:
        if parts := sheet.parts_of(step):
            sheet.span(parts, step)
    sheet.least_widths |= {1: 8, 2: 20} | dict.fromkeys(range(FIRST_COLUMN, grid.column), 13)
    repeat_header(sheet, columns=2)
    sheet.heights = {}


def _coefficients(sheet: Sheet, lesson: Lesson) -> None:
    model = lesson.model
    typed = styles.INPUT.showing(model.coefficient_format)
    model_sheet.add_term_names(sheet, model)
    model_sheet.add_line(sheet, model, 2, "Coefficients, b", model.estimate.coefficients, typed, names.COEFFICIENTS)
    sheet.span([names.COEFFICIENTS], names.SOLVER_CELLS)
    model_sheet.add_tests(sheet, model, 3, model.coefficient_format)
    sheet.put(6, 1, "Score (given)", styles.CAPTION)
    parts = [
        sheet.put(6, FIRST_COLUMN + group.start, score, NUMBER, (1, group.stop - group.start))
        for group, score in zip(model.groups, lesson.scores(), strict=True)
    ]
    step = names.COEFFICIENTS + MMULT(sheet.span(parts, ours.SCORE), names.COVARIANCE)
    model_sheet.add_line(sheet, model, 7, "Newton's next b", step, typed, ours.NEXT_COEFFICIENTS)


def _results(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Results")
    form = Form(sheet, 2, value_column=3)
    add_outcomes(form, model, SUM(names.OUTCOME_COUNTS))
    add_covariance(form, model)
    sheet.least_widths |= {1: 6, 2: 24} | dict.fromkeys(range(3, sheet.extent.columns + 1), 16)


def _predict(sheet: Sheet, model: Model) -> None:
    heading(sheet, f"A new {model.recipe.case_name}")
    sheet.put(WORKING_ROW - 2, 1, "The working", styles.SECTION)
    grid = Grid(sheet, WORKING_ROW, 1)
    inputs = {column.ref.key: ours.case_input(column.name) for column in model.data.case_inputs.columns}
    probabilities = add_case_columns(grid, model, CASES, inputs)
    sheet.span([CASES.design], ours.NEW_DESIGN)
    sheet.span([cells for _, cells in grid.headed[model.width : -len(probabilities)]], ours.NEW_WORKING)
    sheet.span(probabilities, names.NEW_PROBABILITY)
    sheet.least_widths |= dict.fromkeys(range(1, sheet.extent.columns + 1), 16)
