"""The sheets that a student works on, solved: Model, Weights, Nodes, Results and Predict."""

from dataclasses import replace

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.classroom.worksheet.solved import Solved
from xlbuild.families.family import MODEL, weighted_sums
from xlbuild.families.links import Normal
from xlbuild.formula import Expr, Ref, references
from xlbuild.formula.functions import MMULT, SUM, squared
from xlbuild.layout.frame import HEADER_ROW, heading, repeat_header
from xlbuild.sheets.model import FIRST_COLUMN
from xlbuild.sheets.predict import CASES
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Block, Book, Content, Sheet
from xlbuild.xlsx.styles import Style

FIRST_ROW = HEADER_ROW + 1
WORKING_ROW = 11  # on Predict


def describe(book: Book, solved: Solved) -> None:
    _columns(book.sheets["Model"], solved)
    _coefficients(book.sheets["Model"], solved)
    for name in {"Weights", "Nodes"} & set(book.sheets):
        _whole_sheet(book.sheets[name], solved)
    _results(book.sheets["Results"], solved)
    _predict(book.sheets["Predict"], solved)
    solved.carry_spans(book)
    _name_ranges(book, solved)


def _in_row(solved: Solved, ref: Ref) -> list[Block]:
    """The columns of the table that holds a block."""
    place = solved.book.places[ref.key]
    blocks = [block for block in solved.book.sheets[place.sheet].blocks if block.place.row == place.row]
    return sorted((b for b in blocks if b.style.name != styles.VERDICT.name), key=lambda block: block.place.column)


def _columns(sheet: Sheet, solved: Solved) -> None:
    if solved.fitted.recipe.model == "probit":  # its working columns would only repeat the log-likelihood's
        for ref in references(solved.formula(names.ROW_LIKELIHOOD)):
            if ref.key.startswith(MODEL.name):
                solved.replaced[ref.key] = solved.formula(ref)
    column = 1
    for block in (block for block in _in_row(solved, names.DESIGN) if block.key not in solved.replaced):
        if block.key == names.ROW_LIKELIHOOD.key:  # the total stands above it, clear of the coefficients
            column = max(column, FIRST_COLUMN + len(solved.fitted.estimate.labels) + 2)
            sheet.put(1, column - 1, "Log-likelihood", styles.CAPTION.aligned("right"))
            total = solved.block(names.LOG_LIKELIHOOD)
            solved.carry(total, sheet, 1 - total.place.row, column - total.place.column)
        solved.carry_column(block, sheet, FIRST_ROW, column)
        column += 1
    sheet.least_widths |= {1: 8, 2: 20} | dict.fromkeys(range(FIRST_COLUMN, column), 13)
    repeat_header(sheet, columns=2)
    sheet.heights = {}


def _coefficients(sheet: Sheet, solved: Solved) -> None:
    across, typed = (1, len(solved.fitted.estimate.labels)), solved.block(names.SOLVER_CELLS)

    def line(row: int, label: str, content: Content, style: Style, name: Ref) -> None:
        sheet.put(row, 1, label, styles.CAPTION)
        sheet.put(row, FIRST_COLUMN, content, style, across, name)

    sheet.put(1, 1, "Model", styles.TITLE)
    sheet.put(1, FIRST_COLUMN, solved.fitted.estimate.labels, styles.HEADER, across, names.TERM_NAMES)
    line(2, "Coefficients, b", typed.content, typed.style, names.COEFFICIENTS)
    rows = {"Standard error": names.STD_ERRORS, "z statistic": names.Z_VALUES, "p-value": names.P_VALUES}
    for row, (label, name) in enumerate(rows.items(), start=3):
        line(row, label, solved.formula(name), solved.block(name).style, name)
    sheet.put(6, 1, "Score (given)", styles.CAPTION)
    style = styles.FORMULA.showing("0.0000")
    parts = [
        sheet.put(6, FIRST_COLUMN + group.start, solved.plain(score), style, (1, group.stop - group.start))
        for group, score in zip(solved.family.groups, _scores(solved), strict=True)
    ]
    step = names.COEFFICIENTS + MMULT(sheet.span(parts, ours.SCORE), names.COVARIANCE)
    line(7, "Newton's next b", step, typed.style, ours.NEXT_COEFFICIENTS)
    sheet.book.maximise = (names.LOG_LIKELIHOOD, sheet.span([names.COEFFICIENTS], names.SOLVER_CELLS))


def _scores(solved: Solved) -> list[Expr]:
    """On the student's own probabilities, where the solved workbook's score would spell out how to get those."""
    y, p, weight, outcome = names.OUTCOME, names.PROBABILITIES, names.ROW_WEIGHT, solved.fitted.data.outcome
    match solved.fitted.recipe.model:
        case "logit":
            return [weighted_sums(weight * (y - p))]
        case "probit":
            return [
                weighted_sums(weight * (y - p) * Normal().density(ours.LINEAR_PREDICTOR) / (p - squared(p) + 1e-300))
            ]
        case "multinomial":
            others = [level for level in range(len(outcome.levels)) if level != outcome.base]
            return [weighted_sums(weight * (y.eq(level + 1) - p[:, level])) for level in others]
    return solved.family.derivatives(MODEL).score


def _whole_sheet(sheet: Sheet, solved: Solved) -> None:
    source = solved.book.sheets[sheet.name]
    for block in source.blocks:
        if block.style.name != styles.STATUS.name:
            solved.carry(block, sheet)
    for cells, condition, highlight in source.highlights:
        if cells.key == names.WEIGHT_MATRIX.key:
            sheet.highlights.append((cells, solved.plain(condition), highlight))
    sheet.least_widths = dict.fromkeys(range(2, sheet.extent.columns + 1), 9) | source.least_widths
    sheet.printed = source.printed
    repeat_header(sheet, columns=1)


def _results(sheet: Sheet, solved: Solved) -> None:
    """From the count of the outcomes down to the covariance matrix."""
    places = solved.book.places
    top, bottom = places[names.OUTCOME_CODES.key].row - 2, places[names.COVARIANCE.key].last_row
    solved.replaced[names.OBSERVATIONS.key] = SUM(names.OUTCOME_COUNTS)
    heading(sheet, "Results")
    for block in solved.book.sheets["Results"].blocks:
        if top <= block.place.row <= bottom:
            solved.carry(block, sheet, 3 - top)
    sheet.least_widths |= {1: 6, 2: 24} | dict.fromkeys(range(3, sheet.extent.columns + 1), 16)


def _predict(sheet: Sheet, solved: Solved) -> None:
    data = solved.fitted.data
    heading(sheet, f"A new {solved.fitted.recipe.case_name}")
    for block, column in zip(solved.book.leaves(names.NEW_INPUTS), data.case_inputs.columns, strict=True):
        solved.replaced[block.key] = ours.case_input(column.name)
    sheet.put(WORKING_ROW - 3, 1, "The working", styles.SECTION)
    working = _in_row(solved, CASES.design)[1:]
    refs = [solved.carry_column(block, sheet, WORKING_ROW, column, rows=1) for column, block in enumerate(working, 1)]
    probabilities = len(solved.book.leaves(names.PROBABILITIES))
    sheet.span(refs[-probabilities:], names.NEW_PROBABILITY)
    sheet.span(refs[len(data.predictors) : -probabilities], ours.NEW_WORKING)
    sheet.least_widths |= dict.fromkeys(range(1, sheet.extent.columns + 1), 16)


def _name_ranges(book: Book, solved: Solved) -> None:
    model, predict, kind = book.sheets["Model"], book.sheets["Predict"], solved.fitted.recipe.model
    model.span([MODEL["z"]], ours.LINEAR_PREDICTOR)
    model.span([names.ROW_LIKELIHOOD], ours.ROW_LOG_LIKELIHOOD)
    predict.span([CASES.design], ours.NEW_DESIGN)
    predict.span([CASES["z"]], ours.NEW_INDEX)
    if kind in ("logit", "multinomial"):  # one column lies between the index and the probabilities
        place = book.places[names.PROBABILITIES.key]
        (between,) = (b.key for b in model.blocks if b.place == replace(place, column=place.column - 1, columns=1))
        model.span([Ref(between)], ours.ODDS if kind == "logit" else ours.LOG_SUM)
    if MODEL["p"].key in book.places:
        model.span([MODEL["p"]], ours.OUTCOME_PROBABILITY)
    if MODEL["lower"].key in book.places:
        model.span([MODEL["lower"], MODEL["upper"]], ours.BOUNDS)
