"""A worksheet's Guide: whose it is, how to go about it, and the functions' names in other languages."""

from dataclasses import replace

from xlbuild.classroom import names as ours
from xlbuild.classroom.worksheet.languages import SEPARATORS, in_language
from xlbuild.families.model import Model
from xlbuild.formula import Ref
from xlbuild.layout import Form
from xlbuild.sheets.guide import LIBREOFFICE_ADVICE
from xlbuild.xlsx import Content, Sheet, Style, styles

TO_FILL = Style("Cell to fill", fill="EEF8EE", box="A9CDB0", align="right")
TYPED = styles.INPUT.showing("@").aligned("left")


def describe(sheet: Sheet, model: Model, types_id: bool) -> None:
    recipe, form = model.recipe, Form(sheet, 3, value_column=2)

    def entry(topic: str, text: Content, style: Style = styles.PROSE, name: Ref | None = None) -> None:
        sheet.put(form.row, 1, topic, styles.TOPIC)
        sheet.put(form.row, 2, text, style, name=name)
        form.row += 1

    sheet.put(1, 1, model.title, styles.TITLE, name=ours.TITLE)
    own = TYPED if types_id else styles.LABEL.showing("@")
    entry("Type your student ID" if types_id else "Student ID", None, own, ours.STUDENT_ID)
    entry("Type your name" if types_id else "Name", None, own, ours.STUDENT_NAME)
    form.section("What to do")
    if recipe.single_file:
        entry("First", "Type your ID above, exactly as your course lists it. It draws your own sample, on Data.")
    entry(
        "The aim",
        f"Build the {model.name} that gives the probability of {model.event_name}, from the "
        f"{len(model.data.rows):,} rows on Data. {model.data.outcome.coding}",
    )
    entry(
        "The tasks",
        "The Tasks sheet lists them in order. Fill the green cells with formulas, and choose answers in the cream "
        "ones. If Excel shows Protected View, choose Enable Editing.",
    )
    entry(
        "Marking",
        "Any formula that gives the right result earns the points. It is tried on other data and other coefficients, "
        "so typed or pasted numbers earn nothing, except in the coefficients' cells. Do not round. A mistake costs its "
        "own task alone: later work that is right, given that mistake, keeps its points. But the questions earn "
        "nothing until you have maximised the log-likelihood.",
    )
    if recipe.mode == "practice":
        entry(
            "The ticks",
            "A tick tests your cells against each other, so fill all of a task's cells. It is a good sign, but not the "
            "mark. While the coefficients are 0 some mistakes cannot show, so look again after maximising.",
        )
    entry(
        "Handing in",
        "Save it as an Excel workbook (.xlsx); in Google Sheets, choose File > Download > Microsoft Excel. You may "
        "use spare cells and add sheets. Do not change Data, delete the workbook's names, or link to other files.",
    )
    entry(
        "Turning Solver on",
        "In Windows, choose File > Options > Add-ins, then Excel Add-ins and Go, and tick Solver Add-in. On a Mac, "
        "choose Tools > Excel Add-ins. Google Sheets and Excel for the web have no Solver built in: there, take "
        "Newton's steps as the task describes, for the same points. They settle only if your covariance matrix is "
        "right.",
    )
    entry("In LibreOffice", LIBREOFFICE_ADVICE)
    if recipe.source:
        entry("The data's source", recipe.source, replace(styles.RECORD, align="left", overflow="wrap"))
    form.section("Excel in other languages", "Formulas are translated on saving, so write them in your own language.")
    for language in SEPARATORS:
        entry(language, in_language(language))
    sheet.least_widths |= {1: 24, 2: 105}
