"""Results' sections, on three sheets. A table of terms ends its sheet, so that its unused rows leave no gap."""

from dataclasses import replace

from xlbuild.families.model import Model
from xlbuild.layout import Form, heading, show_status
from xlbuild.sheets import findings, results, switches
from xlbuild.sheets.results import coefficients, significance
from xlbuild.sheets.results.covariance import add_covariance
from xlbuild.sheets.results.significance import LAST_COLUMN
from xlbuild.workbooks.blank import terms
from xlbuild.xlsx import Sheet, styles

NAME, TESTS, COVARIANCE = results.NAME, "Tests", "Covariance"

_WIDTHS = {1: 6, 2: 24} | dict.fromkeys(range(3, LAST_COLUMN + 1), 14)


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Results")
    form = Form(sheet, 3, value_column=3)
    results.add_headlines(form, model)
    switches.add_aic(form)
    coefficients.add_significance_level(form, model)
    coefficients.add_confidence_level(form)

    beside = replace(form, label_column=5)
    form.section("Switch predictors on and off", "The rows stay the same, so that AICs compare.")
    switches.add_table(replace(form.grid(model.width - 1), widest=3), terms.PREDICTORS.each)
    grid = replace(coefficients.add_table(beside, model), headed=[])  # a sentence is no figure for Audit to watch
    findings.add_sentences(sheet.book.sheets[findings.NAME], model)
    grid.add("In words, with the other terms fixed", findings.SENTENCES.each, styles.VERDICT.spilling())
    sheet.least_widths |= {1: 6, 2: 24, 3: 11, 4: 2, 5: 6, 6: 30, 12: 16, 13: 90} | dict.fromkeys(range(7, 12), 12)
    show_status(sheet, columns=grid.column - 1)
    _tests(sheet.book.sheets[TESTS], model)
    _covariance(sheet.book.sheets[COVARIANCE], model)


def _tests(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Tests")
    sheet.least_widths |= _WIDTHS
    form = Form(sheet, 3, value_column=3)
    significance.add_global_tests(form, model)
    results.add_statistics(form, model)
    results.add_outcomes(form, model)
    significance.add_joint_tests(form, model)
    show_status(sheet, columns=LAST_COLUMN)


def _covariance(sheet: Sheet, model: Model) -> None:
    heading(sheet, "The working for Results and Tests")
    sheet.least_widths |= _WIDTHS
    form = Form(sheet, 3, value_column=3)
    significance.add_inflation(form, model)
    form.section("Confidence limits")
    coefficients.add_limits(form, model)
    add_covariance(form, model)
    significance.add_working(form, model)
    show_status(sheet, columns=LAST_COLUMN)
