"""The Guide: what was fitted to what, the ten steps, how to solve, and the record for an auditor."""

from dataclasses import replace

from xlbuild import __version__, names
from xlbuild.errors import listed
from xlbuild.families.model import Model
from xlbuild.formula import Operand, Ref, join
from xlbuild.formula.functions import IF, IFERROR, LEFT, MIN, ROUND
from xlbuild.layout import Form, heading, show_status
from xlbuild.sheets.guide.steps import ten_steps
from xlbuild.sheets.optional import left_out_note
from xlbuild.sheets.results import AFTER_SELECTION
from xlbuild.xlsx import Content, Sheet, Style, styles

NAME = "Guide"
RARE_SHARE = 0.05
LIBREOFFICE_ADVICE = (
    "Each time you reopen a copy that you saved as .xlsx, press Ctrl+Shift+F9 before you edit it. Otherwise old "
    "versions, such as 7.4, leave some results as they were."
)
_RECIPE_LINES = 12  # to a cell: a row can be only so tall
_CONTENTS = {
    "Results": "Each coefficient in words, confidence limits, marginal effects, and tests of the model and its parts.",
    "Describe": "The data before any model: frequencies, means, quartiles, and the outcome at each level.",
    "Validation": "How well the model ranks and classifies, and whether its probabilities come true.",
    "Residuals": "The rows that the model gets most wrong, and those that sway it most.",
    "Scorecard": "The same model in points.",
}


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, model.title)
    form = Form(sheet, 3, value_column=2)
    _subject(form, model)
    form.section("The ten steps")
    for number, (topic, text, target) in enumerate(ten_steps(sheet.book, model), start=1):
        add_entry(form, f"{number}. {topic}", text, target)
    _further(form, model)
    _exercises(form, model)
    add_colours(form)
    _record(form, model)
    sheet.least_widths |= {1: 30, 2: 100, 3: 22}
    show_status(sheet, columns=3)


def add_entry(
    form: Form,
    topic: str,
    text: Content,
    target: Ref | None = None,
    style: Style = styles.PROSE,
    topic_style: Style = styles.TOPIC,
) -> Ref:
    sheet, row = form.sheet, form.row
    form.row += 1
    sheet.put(row, 1, topic, topic_style)
    link = sheet.put(row, 3, sheet.book.address(target) if target else None, styles.LINK)
    if target:
        sheet.link(link, target)
    return sheet.put(row, 2, text, style)


def _subject(form: Form, model: Model) -> None:
    data, outcome = model.data, model.data.outcome
    form.section("What this workbook does")
    add_entry(
        form,
        "The model",
        f"This {model.name} gives the probability of {model.event_name}. Every figure is a formula on the "
        "Data sheet, with no macro, and Solver is ready to run. If Excel shows Protected View, choose Enable Editing.",
    )
    add_entry(form, "The data", "\n".join([f"{model.sample}.", *data.notes]), names.SOURCE_ROW[0, 0])
    add_entry(form, "The outcome", outcome.coding)
    add_entry(form, "Conventions", model.words.convention)
    if data.references:
        levels = listed(data.references, most=200)
        add_entry(form, "Reference levels", f"Each dummy compares its level with the reference: {levels}.")
    for position, level in enumerate(outcome.levels):
        share = names.OUTCOME_SHARES[position, 0]
        add_entry(form, f"Share of {outcome.name}: {level}", share, style=styles.PROSE.showing("0.0%"))
    caution = IF(
        MIN(names.OUTCOME_SHARES) < RARE_SHARE,
        f"Caution: an outcome is under {RARE_SHARE:.0%} of the sample. With so few, the estimates may be unreliable.",
        f"Each outcome has a fair share of the sample: at least {RARE_SHARE:.0%}.",
    )
    cell = add_entry(form, "Balance", caution)
    form.sheet.highlight(cell, LEFT(cell, 7).eq("Caution"), styles.WARNING)


def _further(form: Form, model: Model) -> None:
    book = form.sheet.book
    form.section("Read it, and test it")
    for name, contents in _CONTENTS.items():
        if name in book.sheets:
            add_entry(form, name, contents, Ref(book.sheets[name].blocks[0].key))
    if model.recipe.select:
        dropped = listed((step.dropped for step in model.steps), most=30) or "nothing"
        add_entry(form, "Selection", f"Backward selection dropped {dropped}. {AFTER_SELECTION}")
    if note := left_out_note(model.recipe, book.sheets):
        add_entry(form, "Left out", note)


def _exercises(form: Form, model: Model) -> None:
    source = form.sheet.book.address(names.COEFFICIENT_SOURCE)
    form.section("Try it yourself")
    zeroed = names.SOLVER_CELLS
    fall: list[Operand] = [" to ", ROUND(names.START_LOG_LIKELIHOOD, 2)]
    if model.likelihood.cutpoints:  # equal cutpoints would leave Solver no slope to climb
        zeroed, fall = zeroed[:, model.groups[0]], []
    invitation = join(
        f"With {source} on Solver, type 0 in each cell of {form.sheet.book.address(zeroed)}. The log-likelihood falls",
        *fall,
        " and the status line turns red. Then run Solver and watch it climb back to ",
        ROUND(names.NEWTON_LOG_LIKELIHOOD, 2),
        ".",
    )
    add_entry(form, "Zero the coefficients and solve", IFERROR(invitation, "Mend the data first."), zeroed)
    add_entry(
        form,
        "Solver in Windows",
        "To turn it on, choose File > Options > Add-ins. Beside Manage choose Excel Add-ins and Go, then tick "
        "Solver Add-in. Solver appears on the Data tab.",
    )
    add_entry(form, "Solver on a Mac", "To turn it on, choose Tools > Excel Add-ins, then tick Solver Add-in.")
    add_entry(
        form,
        "Fit without Solver",
        f"Google Sheets and Excel for the web have no Solver built in. Choose Newton in {source}: the Newton sheet "
        "then supplies the coefficients, and any edit of Data refits the whole workbook at once.",
        names.COEFFICIENT_SOURCE,
    )
    add_entry(form, "In LibreOffice", LIBREOFFICE_ADVICE)
    add_entry(
        form, "Compare with Python", "Checks sets Python's own figures beside the live ones.", names.ALL_CHECKS_PASS
    )


def add_colours(form: Form) -> None:
    form.section("The colour key")
    for topic, style, meaning in [
        ("Input", styles.INPUT, "Blue on cream, in a box: a typed value that you may change."),
        ("Formula", styles.FORMULA, "Plain: calculated. Select the cell to read its formula."),
        ("Key result", styles.KEY_RESULT, "Bold on pale blue: a formula whose result matters most."),
        ("Record", styles.RECORD, "Grey italics: noted when the file was built, and never recalculated."),
    ]:
        add_entry(form, topic, meaning, topic_style=style.aligned("left"))


def _record(form: Form, model: Model) -> None:
    data, record = model.data, replace(styles.RECORD, align="left", overflow="wrap")
    form.section("To build it again")
    add_entry(form, "Data file", data.rows.source, style=record)
    if model.recipe.source:
        add_entry(form, "Source", model.recipe.source, style=record)
    if data.table.sha256:
        add_entry(form, "SHA-256", data.table.sha256, style=record)
    add_entry(form, "Built by", f"xlbuild {__version__}", style=record)
    lines = model.recipe.as_toml().splitlines()
    for first in range(0, len(lines), _RECIPE_LINES):
        add_entry(form, "Recipe" if first == 0 else "", "\n".join(lines[first : first + _RECIPE_LINES]), style=record)
    state = IF(names.DATA_CHANGED, "Data has been changed since.", "Data is as it was built.")
    add_entry(form, "Since then", state, names.DATA_CHANGED)
