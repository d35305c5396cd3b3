"""Which of the optional sheets a workbook has."""

from collections.abc import Collection

from xlbuild.errors import OptionError, listed
from xlbuild.families import family_named
from xlbuild.reading import find, folded, in_place_of
from xlbuild.recipe import Recipe

PER_ROW = ("Margins", "Validation", "Residuals")
DEFAULT = (*PER_ROW, "Describe")
OPTIONAL = (*DEFAULT, "Scorecard")
ALWAYS = ("Summary", "Table", "Guide", "Data", "Model", "Weights", "Results", "Newton", "Predict", "Checks")
HEAVIEST = 10_000_000  # cells, above which the default leaves out the sheets that have a formula for every row


def available_sheets(recipe: Recipe) -> set[str]:
    return set(OPTIONAL if family_named(recipe.model).has_scorecard else DEFAULT)


def chosen_sheets(recipe: Recipe) -> set[str]:
    if recipe.sheets is None:
        return set(DEFAULT)
    words = recipe.sheets.split(",") if isinstance(recipe.sheets, str) else recipe.sheets
    known, absent = [*OPTIONAL, "all", "none", *ALWAYS], "--sheets: there is no sheet"
    chosen = {find(word, known, absent, "sheets", cures=in_place_of(word, words)) for word in words if folded(word)}
    if "Scorecard" in chosen - available_sheets(recipe):
        raise OptionError(
            f"A Scorecard rescales log-odds, so it needs --model logit, not {recipe.model}.", option="sheets"
        )
    return available_sheets(recipe) if "all" in chosen else chosen & set(OPTIONAL)


def left_out_note(recipe: Recipe, written: Collection[str]) -> str | None:
    if recipe.sheets is not None or "Validation" in written:
        return None
    return (
        f"The sheets {listed(PER_ROW)} are left out, since they would make the workbook too heavy to use. "
        "To have one all the same, name it in --sheets."
    )
