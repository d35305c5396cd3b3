"""The workbook of a fitted model."""

from collections.abc import Collection
from dataclasses import replace

from xlbuild.errors import LimitError
from xlbuild.families.model import Model
from xlbuild.formula import SHEET_ROWS
from xlbuild.layout.frame import colour_tabs
from xlbuild.names import COEFFICIENT_SOURCE
from xlbuild.sheets import (
    audit,
    bins,
    card,
    checks,
    curve,
    data,
    findings,
    guide,
    margins,
    newton,
    predict,
    ranks,
    residuals,
    results,
    scorecard,
    summary,
    table,
    validation,
    weights,
)
from xlbuild.sheets import describe as describe_sheet
from xlbuild.sheets import model as model_sheet
from xlbuild.sheets.card import cutoffs, points, screening
from xlbuild.sheets.optional import HEAVIEST, OPTIONAL, PER_ROW, chosen_sheets
from xlbuild.sheets.quantiles import QUANTILES
from xlbuild.xlsx import Book
from xlbuild.xlsx.limits import SHEET_CELLS

_OPTIONAL = (describe_sheet, validation, residuals, scorecard)
_OF_A_CARD = (points, card, cutoffs, screening)
_OWN = (bins, model_sheet, weights, results, table, newton, predict, *_OPTIONAL, *_OF_A_CARD, checks, audit)
_TO_READ = [module.NAME for module in (summary, card, screening, guide, table, results, *_OPTIONAL)]
_TO_CHANGE = [bins.NAME, cutoffs.NAME, predict.NAME, data.NAME, model_sheet.NAME]


def describe(model: Model) -> Book:
    chosen = chosen_sheets(model.recipe)
    if card.is_card(model):  # its cuts are there to be moved
        chosen = {validation.NAME} if model.recipe.sheets is None else chosen
        model = replace(model, variant=replace(model.variant, settings={COEFFICIENT_SOURCE.key: "Newton"}))
    book = describe_with(model, chosen)
    if model.recipe.sheets is None and _weight(book, model.capacity) > HEAVIEST:
        book = describe_with(model, chosen - set(PER_ROW))
    for sheet in book.sheets.values():
        if sheet.size > SHEET_CELLS or sheet.extent.rows > SHEET_ROWS:
            raise LimitError(
                f"The {sheet.name} sheet would have {sheet.size:,} cells in {sheet.extent.rows:,} rows, and the "
                f"limit is {SHEET_CELLS:,} cells in {SHEET_ROWS:,} rows. Use fewer terms, or fewer rows with --rows.",
                option="rows",
            )
    return book


def describe_with(model: Model, chosen: Collection[str]) -> Book:
    own = [summary.NAME, guide.NAME, data.NAME, *sheet_names(model, chosen)]
    book = Book(model.title, [name for name in dict.fromkeys([*_TO_READ, *_TO_CHANGE, *own]) if name in own])
    data.describe(book.sheets[data.NAME], model)
    add_model(book, model)
    # Formulas may refer to blocks not yet placed, but words quote addresses: so these come last.
    summary.describe(book.sheets[summary.NAME], model)
    findings.close(book.sheets[findings.NAME])
    guide.describe(book.sheets[guide.NAME], model)
    book.drop_empty_sheets()
    colour_tabs(book, _TO_READ, _TO_CHANGE)
    return book


def sheet_names(model: Model, chosen: Collection[str]) -> list[str]:
    """Of the sheets that are one model's own. Some of the working ones may stay empty."""
    working = [findings.NAME, curve.NAME, margins.NAME, ranks.NAME, QUANTILES, *model.working_sheets]
    absent = set(OPTIONAL) - set(chosen)
    absent |= set() if model.data.binned else {bins.NAME}
    absent |= {scorecard.NAME} if card.is_card(model) else {points.ROWS, *(module.NAME for module in _OF_A_CARD)}
    absent |= set() if model.candidates else {screening.NAME}
    return [name for name in [*(module.NAME for module in _OWN), points.ROWS, *working] if name not in absent]


def add_model(book: Book, model: Model) -> None:
    """To a book, or to a namespace of one, that has Data and the model's `sheet_names`."""
    for module in (module for module in _OWN if module.NAME in book.sheets):
        module.describe(book.sheets[module.NAME], model)


def _weight(book: Book, rows: int) -> float:
    """In cells. Each of Margins' array formulas runs down all the rows, at about the cost of a column."""
    blocks = book.sheets[margins.NAME].blocks if margins.NAME in book.sheets else []
    return book.size + rows * sum(book.is_array(block) for block in blocks if block.reads)
