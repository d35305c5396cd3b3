"""The lines of the blank workbook's Summary that only formulas can word."""

from xlbuild import names
from xlbuild.families.model import SHARE, Model
from xlbuild.formula import Expr, as_expr, join, ones
from xlbuild.formula.functions import IF, LEFT, LEN, SUM, SUMPRODUCT
from xlbuild.layout import Form
from xlbuild.layout.formats import WHOLE
from xlbuild.sheets import findings, ranks, summary
from xlbuild.sheets.summary.lines import Line, top_of
from xlbuild.sheets.summary.predicting import auc_in_words
from xlbuild.sheets.switches import SWITCHES
from xlbuild.sheets.validation import binary, goodness
from xlbuild.sheets.validation.calibration import HELD_OUT, IN_THE_FIT
from xlbuild.workbooks.blank import names as blank
from xlbuild.workbooks.blank import paste, predict, results, table, terms, validation
from xlbuild.workbooks.blank.data import HAS_A_BLANK
from xlbuild.xlsx import Chart, Sheet, styles

NAME = summary.NAME

_TWO_LINES = 2 * summary.ONE_LINE
_LONGEST = 160  # characters of the list of skipped columns


def describe(sheet: Sheet, model: Model) -> None:
    book, form = sheet.book, findings.more_working(sheet.book)
    form.section("The ROC curve on Summary")
    held = form.add("Rows held out", SUM(names.HOLDOUT_WEIGHT), styles.FORMULA)
    area = IF(held > 0, names.HOLDOUT_AREA_UNDER_ROC, names.AREA_UNDER_ROC)
    where = IF(held > 0, "On the rows held out", "In the fit")
    comes_true = goodness.holdout_verdict(model, binary.HOLDOUT_P_VALUE, sheet=validation.HOLDOUT)
    none_held = "rows are held out, so that figure is optimistic. For a fair test, hold some out."
    holdout = IF(held > 0, join("rows are held out. ", comes_true), none_held)
    predicts = [
        Line(area, auc_in_words(area, where, model), top_of(book, validation.NAME), "0.000", length=_TWO_LINES),
        Line(held, holdout, (validation.HOLDOUT, blank.HOLDOUT_SHARE), WHOLE, length=_TWO_LINES),
    ]
    where_next = [
        Line(None, "Copy the table of estimates into a paper.", top_of(book, table.NAME)),
        Line(None, "Switch predictors on and off, and compare the models.", (results.NAME, SWITCHES[0, 0])),
        Line(None, "Type a new case, and see its probability.", top_of(book, predict.NAME)),
    ]
    summary.describe_with(sheet, model, _modelled(model), predicts, _roc_chart(form, held > 0), where_next)


def _modelled(model: Model) -> list[Line]:
    def counted(count: Expr, one: str, several: str) -> Expr:
        return IF(count.eq(1), one, several)

    count, roles = SUMPRODUCT(terms.PREDICTORS.ne("") * SWITCHES.eq(1)), (paste.NAME, blank.ROLES[0, 0])
    predictors = join(count, counted(count, " predictor.", " predictors."))
    fitted = join(f"rows are in this {model.name} of " + model.event + ", on ", predictors)
    events = as_expr("of them are cases of " + model.event + ".")
    left_out = SUMPRODUCT(ones(names.ROW_CHECK.eq(HAS_A_BLANK)))
    which = IF(LEN(blank.SKIPPED) > _LONGEST, join(LEFT(blank.SKIPPED, _LONGEST), "…"), join(blank.SKIPPED, "."))
    skipped = counted(blank.SKIPPED_COUNT, "column is skipped", "columns are skipped")
    skipped = join(skipped, IF(blank.SKIPPED_COUNT > 0, ": ", ""), which)
    return [
        Line(names.OBSERVATIONS, fitted, roles, WHOLE),
        Line(names.OUTCOME_SHARES[1, 0], events, (results.TESTS, names.OUTCOME_COUNTS), "0.0%"),
        Line(left_out, join("rows are left out for a blank.", blank.MOST_BLANKS), None, WHOLE),
        Line(blank.SKIPPED_COUNT, skipped, roles, length=_TWO_LINES),
    ]


def _roc_chart(form: Form, has_holdout: Expr) -> Chart:
    """On the rows held out, if there are any."""
    (held_x, held_y), (fit_x, fit_y) = ranks.curve_of(HELD_OUT.part), ranks.curve_of(IN_THE_FIT.part)
    grid = form.grid(form.sheet.book.place(fit_x).rows)
    grid.count("No.")
    x = grid.add("1 − specificity", IF(has_holdout, held_x.each, fit_x.each), SHARE)
    y = grid.add(IF(has_holdout, HELD_OUT.part, IN_THE_FIT.part), IF(has_holdout, held_y.each, fit_y.each), SHARE)
    name, _ = grid.headed[-1]
    return binary.roc_chart({name: (x, y)})
