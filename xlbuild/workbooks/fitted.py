"""The workbook of a fitted model."""

from collections.abc import Collection

from xlbuild.errors import LimitError
from xlbuild.families.model import Model
from xlbuild.formula import SHEET_ROWS
from xlbuild.sheets import (
    audit,
    checks,
    curve,
    data,
    guide,
    margins,
    newton,
    predict,
    ranks,
    residuals,
    results,
    scorecard,
    validation,
    weights,
)
from xlbuild.sheets import describe as describe_sheet
from xlbuild.sheets import model as model_sheet
from xlbuild.sheets.optional import HEAVIEST, OPTIONAL, PER_ROW, chosen_sheets
from xlbuild.sheets.quantiles import QUANTILES
from xlbuild.xlsx import Book
from xlbuild.xlsx.limits import SHEET_CELLS

_OWN = (model_sheet, weights, results, newton, predict, describe_sheet, validation, residuals, scorecard, checks, audit)


def describe(model: Model) -> Book:
    chosen = chosen_sheets(model.recipe)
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
    book = Book(model.title, [guide.NAME, data.NAME, *sheet_names(model, chosen)])
    data.describe(book.sheets[data.NAME], model)
    add_model(book, model)
    # Formulas may refer to blocks not yet placed, but words quote addresses: so the Guide comes last.
    guide.describe(book.sheets[guide.NAME], model)
    book.drop_empty_sheets()
    return book


def sheet_names(model: Model, chosen: Collection[str]) -> list[str]:
    """Of the sheets that are one model's own. Some of the working ones may stay empty."""
    names = [*(module.NAME for module in _OWN), curve.NAME, margins.NAME, ranks.NAME, QUANTILES, *model.working_sheets]
    return [name for name in names if name in chosen or name not in OPTIONAL]


def add_model(book: Book, model: Model) -> None:
    """To a book, or to a namespace of one, that has Data and the model's `sheet_names`."""
    for module in (module for module in _OWN if module.NAME in book.sheets):
        module.describe(book.sheets[module.NAME], model)


def _weight(book: Book, rows: int) -> float:
    """In cells. Each of Margins' averages runs down all the rows, at about a quarter of a column's cost."""
    sheet = book.sheets.get(margins.NAME)
    return book.size + (len(sheet.blocks) * rows / 4 if sheet else 0)
