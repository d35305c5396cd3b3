"""The blank workbook's Validation, on the rows in the fit, and Holdout, on those held out."""

from xlbuild.families.binary import BinaryModel
from xlbuild.layout import Form, close_working_sheet, heading, show_status
from xlbuild.sheets import ranks, validation
from xlbuild.sheets.validation import accuracy, binary, calibration, goodness
from xlbuild.sheets.validation.calibration import HELD_OUT, IN_THE_FIT, LAST_COLUMN
from xlbuild.workbooks.blank import names
from xlbuild.workbooks.blank.columns.whole_table import MOST_HELD_OUT
from xlbuild.workbooks.blank.template import with_holdout
from xlbuild.xlsx import Between, Sheet, styles

NAME, HOLDOUT = validation.NAME, "Holdout"


def describe(sheet: Sheet, model: BinaryModel) -> None:
    book, model = sheet.book, with_holdout(model)
    rocs, last = ranks.add_rocs(validation.add_rows(book, model), model)
    last = last.beside(ranks.GROUPS + 1, "The groups")
    edges, measures = ranks.add_edges(last, model), binary.measures(model, rocs)
    plot = last.beside(ranks.GROUPS, "The calibration chart")
    points = calibration.add_points(plot, IN_THE_FIT)
    held_edges = ranks.add_edges(plot.beside(ranks.GROUPS + 1, "The groups held out"), model, HELD_OUT.part)
    close_working_sheet(book.sheets[ranks.NAME])

    heading(sheet, "Validation")
    form = Form(sheet, 3, value_column=2)
    form.section("How well does it predict?", f"{accuracy.OPTIMISTIC} {HOLDOUT} tests it on others.")
    accuracy.add_measures_table(form, measures, [IN_THE_FIT.part])
    draw = form.room_for_charts()
    draw(binary.roc_chart({IN_THE_FIT.part: ranks.curve_of(IN_THE_FIT.part)}), calibration.chart_of([points]))
    binary.add_tests(form, model)
    binary.add_confusions(form, model, [IN_THE_FIT.part])
    calibration.add_groups(form, IN_THE_FIT, edges)
    _close(sheet)

    sheet = book.sheets[HOLDOUT]
    heading(
        sheet, "Holdout", "The same share of each outcome is drawn at random and kept out of the fit, for a fair test."
    )
    form = Form(sheet, 5, value_column=2)
    remark = "Type a share, such as 30%, and the model refits without those rows."
    share = form.setting("Share held out", 0, "0%", names.HOLDOUT_SHARE, remark, Between(0, MOST_HELD_OUT))
    top = form.row
    form.section("How well does it predict them?")
    accuracy.add_measures_table(form, measures, [HELD_OUT.part])
    binary.add_holdout_tests(form, model)
    binary.add_confusions(form, model, [HELD_OUT.part])
    calibration.add_groups(form, HELD_OUT, held_edges)
    goodness.add_stability(form, edges)
    sheet.highlights.insert(0, (sheet.area(top, 1, form.row - top, LAST_COLUMN), share.eq(0), styles.HIDDEN))
    _close(sheet)


def _close(sheet: Sheet) -> None:
    sheet.least_widths |= validation.WIDTHS
    show_status(sheet, columns=LAST_COLUMN)
