"""One module a sheet. What differs by model family sits in one module a family."""

from xlbuild.errors import InputError
from xlbuild.fitted import Fitted
from xlbuild.sheets import checks, data, guide, model, newton, predict, results, weights
from xlbuild.sheets.family import Family
from xlbuild.sheets.logit import Logit
from xlbuild.sheets.multinomial import MultinomialLogit
from xlbuild.sheets.multinomial_probit import MultinomialProbit
from xlbuild.sheets.ordered import OrderedLogit, OrderedProbit
from xlbuild.sheets.probit import Probit
from xlbuild.xlsx.book import Book
from xlbuild.xlsx.limits import SHEET_CELLS

FAMILIES: dict[str, type[Family]] = {
    "logit": Logit,
    "probit": Probit,
    "multinomial": MultinomialLogit,
    "multinomial-probit": MultinomialProbit,
    "ordered-logit": OrderedLogit,
    "ordered-probit": OrderedProbit,
}
SHEETS = ["Guide", "Data", "Model", "Weights", "Results", "Newton", "Predict", "Checks"]


def describe(fitted: Fitted, plain: bool = False) -> Book:
    """`plain` gives the tutorial's steps alone, with no readings, charts or optional sheets."""
    family = FAMILIES[fitted.recipe.model](fitted)
    book = Book(fitted.title, [*SHEETS, *family.working_sheets])
    # Formulas may refer to blocks not yet placed, but words quote addresses: so the Guide comes last.
    for module in (data, model, weights, results, newton, predict, checks, guide):
        module.describe(book.sheets[module.NAME], fitted, family)
        if (largest := max(book.sheets.values(), key=lambda sheet: sheet.size)).size > SHEET_CELLS:
            raise InputError(
                f"The {largest.name} sheet would have {largest.size:,} cells, and the limit is {SHEET_CELLS:,}. "
                "Use fewer terms, or fewer rows with --rows."
            )
    return book
