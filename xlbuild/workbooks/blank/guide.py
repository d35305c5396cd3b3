"""The blank workbook's Guide."""

from xlbuild import __version__, names
from xlbuild.families.model import Model
from xlbuild.layout import Form, heading, show_status
from xlbuild.sheets import guide
from xlbuild.sheets.guide import add_entry
from xlbuild.sheets.switches import SWITCHES
from xlbuild.workbooks.blank import names as blank
from xlbuild.xlsx import Sheet

NAME = guide.NAME

_STEPS = [
    (
        "1. Paste",
        "Paste a table, and formulas fit the model to it, with no macro, add-in or Solver. If Excel shows Protected "
        "View, choose Enable Editing.",
        blank.PASTE_AREA[0, 0],
    ),
    ("2. Read", "Results gives each coefficient, its p-value, and what it means in words.", names.ODDS_RATIOS[0, 0]),
    ("3. Choose", "Set a predictor's switch to 0 and the model refits without it. A lower AIC is better.", SWITCHES),
    ("4. Predict", "Type a new case. The first row starts with typical values.", names.NEW_INPUTS[0, 0]),
    ("5. Validate", "See how well the model ranks and classifies your rows.", names.AREA_UNDER_ROC),
]
_TABLE = {
    "The outcome": "The first column, with two values. The event is 1, yes or TRUE, unless you name another above it.",
    "Numbers": "They must be real numbers, not text that looks like them. Dates count as numbers, in days.",
    "Text with two values": "It becomes a dummy: 1 for the later value in the alphabet, and 0 for the earlier, which "
    "is the reference. Capitals and stray spaces do not matter.",
    "Text with more values": "Make the dummies yourself, in a column for each value but one. For a region in C, a "
    'column headed North holds =IF(C10="North",1,0). Then switch the text column off.',
    "Blanks": "A row with a blank is left out and counted. That holds even where the column is switched off, so that "
    "AICs compare like with like. To get those rows back, clear the column.",
    "Handling": "You may sort the table, delete its rows or columns, and cut and paste within it. Leave the rows "
    "above it and column A as they are.",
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
