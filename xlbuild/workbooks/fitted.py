"""One module a sheet. What differs by model family sits in `families`."""

from collections.abc import Collection

from xlbuild.errors import InputError
from xlbuild.families import FAMILIES
from xlbuild.fitted import Fitted
from xlbuild.formula.place import ROWS
from xlbuild.sheets import (
    audit,
    checks,
    curve,
    data,
    guide,
    margins,
    model,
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
from xlbuild.sheets.optional import HEAVIEST, PER_ROW, chosen_sheets
from xlbuild.sheets.quantiles import QUANTILES
from xlbuild.xlsx.book import Book
from xlbuild.xlsx.limits import SHEET_CELLS

_TUTORIAL = (data, model, weights, results, newton, predict)
_OPTIONAL = (describe_sheet, validation, residuals, scorecard)


def describe(fitted: Fitted, plain: bool = False) -> Book:
    """`plain` gives the tutorial's steps alone, with no readings, charts or optional sheets."""
    chosen = set() if plain else chosen_sheets(fitted.recipe)
    book = describe_with(fitted, chosen, plain)
    if fitted.recipe.sheets is None and chosen and _weight(book, fitted.capacity) > HEAVIEST:
        book = describe_with(fitted, chosen - set(PER_ROW))
    for sheet in book.sheets.values():
        if sheet.size > SHEET_CELLS or sheet.extent.rows > ROWS:
            raise InputError(
                f"The {sheet.name} sheet would have {sheet.size:,} cells in {sheet.extent.rows:,} rows, and the "
                f"limit is {SHEET_CELLS:,} cells in {ROWS:,} rows. Use fewer terms, or fewer rows with --rows."
            )
    return book


def describe_with(fitted: Fitted, chosen: Collection[str], plain: bool = False) -> Book:
    family = FAMILIES[fitted.recipe.model](fitted)
    modules = [*_TUTORIAL, *(module for module in _OPTIONAL if module.NAME in chosen), checks, audit]
    working = {
        curve.NAME: not plain and curve.has_curve(fitted),
        margins.NAME: margins.NAME in chosen,
        ranks.NAME: validation.NAME in chosen,
        QUANTILES: True,
    }
    names = [guide.NAME, *(module.NAME for module in modules), *filter(working.get, working), *family.working_sheets]
    book = Book(fitted.title, names)
    # Formulas may refer to blocks not yet placed, but words quote addresses: so the Guide comes last.
    for module in [*modules, guide]:
        work = getattr(module, "describe_plain", module.describe) if plain else module.describe
        work(book.sheets[module.NAME], fitted, family)
    book.sheets = {name: sheet for name, sheet in book.sheets.items() if sheet.blocks}
    return book


def _weight(book: Book, rows: int) -> float:
    """In cells. Each of Margins' averages runs down all the rows, at about a quarter of a column's cost."""
    sheet = book.sheets.get(margins.NAME)
    return book.size + (len(sheet.blocks) * rows / 4 if sheet else 0)
