"""The Guide: what was fitted to what, the ten steps, how to solve, and the record for an auditor."""

from dataclasses import replace

from xlbuild import __version__, names
from xlbuild.errors import listed
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Literal, Ref, join
from xlbuild.formula.functions import FIXED, IF, IFERROR, LEFT, MIN
from xlbuild.layout import Form, heading, show_status
from xlbuild.sheets.guide.steps import ten_steps
from xlbuild.sheets.optional import left_out_note
from xlbuild.sheets.results import AFTER_SELECTION
from xlbuild.sheets.summary.warnings import RARE_SHARE
from xlbuild.xlsx import Content, Sheet, Style, styles

NAME = "Guide"
LIBREOFFICE_ADVICE = (
    "Each time you reopen a copy that you saved as .xlsx, press Ctrl+Shift+F9 before you edit it. Otherwise old "
    "versions, such as 7.4, leave some results as they were."
)
_RECIPE_LINES = 12  # to a cell: a row can be only so tall


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Guide")
    form = Form(sheet, 2, value_column=2)
    _what_to_do(form, model)
    form.section("The ten steps")
    for number, (topic, text, target) in enumerate(ten_steps(sheet.book, model), start=1):
        step = add_entry(form, f"{number}. {topic}", text, target)
        if number == 1:
            sheet.span([step], names.TEN_STEPS)
    _subject(form, model)
    _help(form)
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


def _what_to_do(form: Form, model: Model) -> None:
    book = form.sheet.book
    source, zeroed = book.address(names.COEFFICIENT_SOURCE), names.SOLVER_CELLS
    form.section("What to do")
    add_entry(
        form,
        "Read",
        "Start with Summary. The other blue tabs have more. If Excel shows Protected View, choose Enable Editing.",
        Ref(book.sheets["Summary"].blocks[0].key),
    )
    add_entry(form, "Predict", f"Type a new {model.recipe.case_name} on Predict.", names.NEW_PROBABILITY[0, 0])
    add_entry(
        form,
        "Change the data",
        f"Choose Newton in {source}, and any edit of Data refits the whole workbook at once, with no Solver.",
        names.COEFFICIENT_SOURCE,
    )
    fall: Expr = IF(names.DATA_CHANGED, "", join(" to ", FIXED(names.START_LOG_LIKELIHOOD, 2)))
    if model.likelihood.cutpoints:  # equal cutpoints would leave Solver no slope to climb
        zeroed, fall = zeroed[:, model.groups[0]], Literal("")
    invitation = join(
        f"With {source} on Solver, type 0 in {book.address(zeroed)}. The log-likelihood falls",
        fall,
        ". Run Solver, and it climbs back to ",
        FIXED(names.NEWTON_LOG_LIKELIHOOD, 2),
        ".",
    )
    add_entry(form, "Solve it yourself", IFERROR(invitation, "Mend the data first."), zeroed)


def _subject(form: Form, model: Model) -> None:
    data = model.data
    form.section("This model")
    notes = add_entry(form, "The data", "\n".join([f"{model.sample}.", *data.notes]), names.SOURCE_ROW[0, 0])
    form.sheet.span([notes], names.DATA_NOTES)
    add_entry(form, "The outcome", data.outcome.coding)
    caution = IF(
        MIN(names.OUTCOME_SHARES) < RARE_SHARE,
        f"Caution: an outcome is under {RARE_SHARE:.0%} of the sample. With so few, the estimates may be unreliable.",
        f"Each outcome has a fair share of the sample: at least {RARE_SHARE:.0%}.",
    )
    cell = add_entry(form, "Balance", caution, names.OUTCOME_SHARES)
    form.sheet.highlight(cell, LEFT(cell, 7).eq("Caution"), styles.WARNING)
    add_entry(form, "Conventions", model.words.convention)
    if data.references:
        levels = listed(data.references, most=200)
        add_entry(form, "Reference levels", f"Each dummy compares its level with the reference: {levels}.")
    if model.recipe.select:
        dropped = listed((step.dropped for step in model.steps), most=30) or "nothing"
        add_entry(form, "Selection", f"Backward selection dropped {dropped}. {AFTER_SELECTION}")
    if note := left_out_note(model.recipe, form.sheet.book.sheets):
        add_entry(form, "Left out", note)


def _help(form: Form) -> None:
    form.section("If you need it")
    add_entry(
        form,
        "Turning Solver on",
        "In Windows, choose File > Options > Add-ins, then Excel Add-ins and Go, and tick Solver Add-in. On a Mac, "
        "choose Tools > Excel Add-ins. Google Sheets and Excel for the web have no Solver built in, so choose Newton.",
    )
    add_entry(form, "In LibreOffice", LIBREOFFICE_ADVICE)
    add_colours(form)


def add_colours(form: Form) -> None:
    add_entry(form, "The tabs", "Blue ones are to read, and gold ones to change. Grey ones hold the working.")
    meaning = "You may change a cream cell. Grey italics were noted when the file was built. All else is a formula."
    add_entry(form, "The cells", meaning, topic_style=styles.INPUT.aligned("left"))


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
