"""The Effects sheet, and its working on Margins.

Only formulas know which terms are dummies of one predictor, so all the effects are worked out at once, by matrices.
"""

from dataclasses import replace

from xlbuild import names
from xlbuild.families.algebra import quadratic_forms, weighted_sums
from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import MODEL
from xlbuild.formula import ONE, Expr, Ref
from xlbuild.formula.functions import IF, MMULT, SQRT, SUMPRODUCT, TRANSPOSE
from xlbuild.layout import HEADER_ROW, Form, Grid, heading, show_status
from xlbuild.names import COEFFICIENTS, DESIGN, OBSERVATIONS, ROW_WEIGHT
from xlbuild.sheets import margins, switches
from xlbuild.workbooks.blank import terms
from xlbuild.xlsx import FITTING, Sheet, styles

NAME = "Effects"

_STYLE = styles.FORMULA.showing("0.000E+00")


def describe(sheet: Sheet, model: BinaryModel) -> None:
    values, errors = _add_working(sheet.book.sheets[margins.NAME], model)
    meaning = (
        "The change in the probability of " + model.event + ", averaged over the rows. 0.01 is one percentage point."
    )
    heading(sheet, "Average marginal effects", meaning)
    grid = Form(sheet, 4, value_column=3).grid(model.width - 1, equations=True, table="marginal_effects")
    number = grid.count("No.").each
    label = grid.labels("Variable", terms.LABELS[1:, :].each).each
    grid.only_if = switches.is_on(model, number + 1)
    effect = grid.figure("Effect", values[1:, :].each, FITTING, names.MARGINAL_EFFECTS)
    error = grid.figure("Standard error", errors[1:, :].each, FITTING, equation="√(g C g′)")
    margins.add_inference(grid, effect, error)
    grid.otherwise, against = IF(label.eq(""), "", "Switched off"), terms.AGAINST[1:, :].each
    grid.add("Change", IF(against.eq(""), "per unit", against), styles.VERDICT)
    sheet.least_widths |= {1: 6, 8: 30} | dict.fromkeys(range(3, 8), 14)
    show_status(sheet, columns=grid.column - 1)


def _add_working(sheet: Sheet, model: BinaryModel) -> tuple[Ref, Ref]:
    """Each term's effect and its standard error."""
    heading(
        sheet,
        "The working for the marginal effects",
        "For a number: how fast the probability changes with it.",
        "For a level: each row as if it had that level, less the same row at the reference.",
    )
    form, size = Form(sheet, 4, value_column=3), model.width

    def by_term(title: str) -> Grid:
        form.section(title)
        grid = form.grid(size)
        grid.add("No.", terms.NUMBERS.each, styles.COUNTER)
        grid.labels("Term", terms.LABELS.each)
        return grid

    def matrix(grid: Grid, formula: Expr) -> Ref:
        return grid.add(names.TERM_NAMES.each, formula, _STYLE, columns=size)

    owners, numbers, b = terms.PREDICTOR_NUMBERS, terms.NUMBERS, TRANSPOSE(COEFFICIENTS)
    is_level = terms.IS_DISCRETE * TRANSPOSE(switches.IN_USE)
    kept = matrix(
        by_term("The terms that stay as they are, in each row's effect"), 1 - owners.eq(TRANSPOSE(owners)) * is_level
    )
    at_reference = matrix(by_term("The coefficients that put every row at the reference"), kept * COEFFICIENTS)
    at_level = matrix(
        by_term("And at the level: its coefficient joins the constant"), at_reference + b * TRANSPOSE(numbers.eq(0))
    )

    has_levels = SUMPRODUCT(is_level) > 0
    (low, low_slope), (high, high_slope) = (
        model.link.on_columns(MMULT(DESIGN, TRANSPOSE(each))) for each in (at_reference, at_level)
    )
    low_sums, high_sums = (
        matrix(
            by_term(f"The mean of slope × term, at the {where}"),
            IF(has_levels, MMULT(TRANSPOSE(slope * ROW_WEIGHT), DESIGN) / OBSERVATIONS, 0),
        )
        for where, slope in [("reference", low_slope), ("level", high_slope)]
    )
    slope, curvature = model.slopes(MODEL, 0)[0], model.curvatures(MODEL, 0, [ONE])[0]
    assert slope
    assert curvature
    grid = by_term("The effects")
    curvatures = grid.add(
        "Mean of curvature × term", TRANSPOSE(weighted_sums(ROW_WEIGHT * curvature)) / OBSERVATIONS, _STYLE
    )
    mean_slope = form.add("Mean slope", SUMPRODUCT(ROW_WEIGHT, slope) / OBSERVATIONS, _STYLE)
    changes = high - low if high and low else _add_changes(sheet, model, at_reference, at_level)
    mean_changes = IF(has_levels, TRANSPOSE(weighted_sums(ROW_WEIGHT, changes)) / OBSERVATIONS, 0)
    mean_changes = grid.add("Mean change, for a level", mean_changes, _STYLE)
    values = grid.add("Effect", is_level * mean_changes + (1 - is_level) * b * mean_slope, _STYLE)

    is_own = numbers.eq(TRANSPOSE(numbers))
    of_level = (high_sums - low_sums) * kept + is_own * high_sums[:, 0]
    of_number = b * TRANSPOSE(curvatures) + is_own * mean_slope
    gradients = matrix(by_term("Their gradients, g"), is_level * of_level + (1 - is_level) * of_number)
    errors = grid.figure("Standard error", SQRT(quadratic_forms(gradients)), _STYLE.number_format)
    sheet.least_widths |= {1: 6} | dict.fromkeys(range(3, size + 3), 13)
    sheet.printed = replace(sheet.extent, rows=size + 7, columns=min(size + 2, 12))
    show_status(sheet)
    return values, errors


def _add_changes(sheet: Sheet, model: BinaryModel, at_reference: Ref, at_level: Ref) -> Ref:
    """Each row's change in probability, where not every program can take F of a whole range."""
    grid, columns = Grid(sheet, HEADER_ROW, model.capacity, column=model.width + 4, otherwise=0), []
    for term in range(model.width):
        low, high = (model.link.cdf(SUMPRODUCT(each[term, :], DESIGN.each_row)) for each in (at_reference, at_level))
        grid.only_if = ROW_WEIGHT.each * terms.IS_DISCRETE[term, 0] > 0
        columns.append(grid.add(names.TERM_NAMES[0, term], high - low, _STYLE))
    return sheet.span(columns)
