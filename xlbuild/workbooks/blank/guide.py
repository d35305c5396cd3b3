"""The blank workbook's Guide."""

from xlbuild import __version__, names
from xlbuild.families.model import Model
from xlbuild.layout import Form, heading, show_status
from xlbuild.sheets import guide
from xlbuild.sheets.guide import add_entry
from xlbuild.sheets.switches import SWITCHES
from xlbuild.workbooks.blank import names as blank
from xlbuild.workbooks.blank.readings import MOST_LEVELS
from xlbuild.xlsx import Sheet

NAME = guide.NAME

_STEPS = [
    (
        "1. Paste",
        "Paste a table with its headers, and formulas fit the model to it, with no macro, add-in or Solver. If Excel "
        "shows Protected View, choose Enable Editing. Before pasting another table, clear the old one and its roles.",
        blank.PASTE_AREA[0, 0],
    ),
    (
        "2. Choose",
        "Above the column to explain, choose the role outcome. The other roles are automatic until you choose one.",
        blank.ROLES[0, 0],
    ),
    ("3. Read", "Summary gives the findings. Table, Results, Effects, Tests and Validation have more.", None),
    ("Refit", "Set a predictor's switch to 0 and the model refits without it. A lower AIC is better.", SWITCHES[0, 0]),
    ("Predict", "Type a new case. The first row starts with typical values.", names.NEW_INPUTS[0, 0]),
    (
        "Test",
        "Hold out a share of the rows, to see how well the model predicts rows that it never saw.",
        blank.HOLDOUT_SHARE,
    ),
]
_TABLE = {
    "The outcome": "It has two values, and is the first column unless you choose another. The event is 1, yes or TRUE, "
    "unless you type another on Paste.",
    "Numbers": "They must be real numbers, not text that looks like them. Dates count as numbers, in days.",
    "Categories": f"Text with up to {MOST_LEVELS} values, or numbers if you choose that role. Each level but the "
    "reference gets a dummy. The reference is the first in sorted order, unless you type another above the column. "
    "Capitals and stray spaces do not matter.",
    "Skipped columns": f"An ID, a row counter, a constant column and text with over {MOST_LEVELS} values are skipped. "
    "To use one all the same, choose its role. Blanks in a skipped column cost no rows.",
    "Blanks": "A row with a blank is left out and counted. That holds even where the predictor is switched off, so "
    "that AICs compare like with like. To get those rows back, choose skip above the column.",
    "Handling": "You may sort the table, delete its rows or columns, and cut and paste within it. Switches and "
    "Predict's cases go by the order of the predictors, so check them after moving or skipping a column. The holdout "
    "is drawn by row, so a sort draws other cases.",
    "The status line": "Every sheet shows it. Until it says OK, it names the fault, and results are withheld.",
    "In LibreOffice": guide.LIBREOFFICE_ADVICE,
    "Separation": "If a predictor, or several together, foretell some outcomes perfectly, then no estimate exists. "
    "Switch one off, or bring more data.",
}


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Guide")
    form = Form(sheet, 3, value_column=2)
    form.section("How to use it")
    for step in _STEPS:
        add_entry(form, *step)
    form.section("Your table")
    for topic, text in _TABLE.items():
        add_entry(form, topic, text)
    form.section("The working")
    add_entry(form, "The probabilities", model.words.probability, names.PROBABILITIES[0, 0])
    add_entry(form, "The log-likelihood", model.words.likelihood, names.LOG_LIKELIHOOD)
    add_entry(
        form, "The fit", "Newton's method maximises the log-likelihood, a row for each step.", names.NEWTON_CONVERGED
    )
    add_entry(form, "Conventions", model.words.convention)
    add_entry(form, "Built by", f"xlbuild {__version__}, whose command `xlbuild blank` also makes larger ones.")
    guide.add_colours(form)
    sheet.least_widths |= {1: 30, 2: 100, 3: 22}
    show_status(sheet, columns=3)
