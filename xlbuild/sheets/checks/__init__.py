"""The Checks sheet: Python's figures beside the live ones, and identities that must always hold."""

import numpy as np

from xlbuild import names
from xlbuild.families.algebra import weighted_sums
from xlbuild.families.model import MODEL, Model
from xlbuild.formula import Expr, Kind, Ref, added, first_of, ones
from xlbuild.formula.functions import ABS, AND, COUNT, EXP, IFERROR, LEN, MAX, MMULT, ROW, SQRT, SUMPRODUCT, TRANSPOSE
from xlbuild.layout import Form, heading, or_unavailable, show_status
from xlbuild.layout.formats import TINY
from xlbuild.reading import Column
from xlbuild.sheets.audit import TYPED_OVER
from xlbuild.sheets.checks.status import HAS_DIGITS, SOLVER_TOLERANCE, add_maximum_test, add_status
from xlbuild.xlsx import Content, Role, Sheet, styles

NAME = "Checks"
SAME, CLOSE, DIFFERENT = "Same", "Close", "Different"
FIGURE = "0.0000000000"

ROUNDING = 2e-14  # a hundred times that of one operation
MOST_MAGNIFIED = 1e13  # beyond it the standard errors may be off by a percent

_MIXER = SQRT(ROW(names.KEEP))
_HOLDS = Ref("identities hold")
_COLUMN_CHANGED = Ref("column changed")


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Checks")
    form = Form(sheet, 3, value_column=2)
    identities_hold = add_summary(form)
    agrees = SUMPRODUCT(ones(names.AGREEMENT.eq(DIFFERENT))).eq(0)
    form.add("The workbook agrees with Python?", agrees, styles.FORMULA, remark="After an edit it need not.")
    changed = SUMPRODUCT(ones(_COLUMN_CHANGED)) > 0
    form.add("Has Data changed since it was built?", changed, styles.FORMULA, names.DATA_CHANGED)
    add_precision(form, model)

    _against_python(form, model)
    add_identities(form, model)
    add_maximum_test(form, model, TRANSPOSE(names.PYTHON_COEFFICIENTS))
    _fingerprints(form, model)
    sheet.least_widths |= {1: 56, 2: 18, 3: 18, 4: 13, 5: 13, 6: 13}
    status = add_status(form, identities_hold)
    show_status(sheet, columns=6, status=status)


def add_summary(form: Form) -> Ref:
    """Gives the cell that says whether the identities hold."""
    form.section("In short")
    identities_hold = Ref("all identities hold")
    all_pass = AND(identities_hold, HAS_DIGITS, TYPED_OVER.eq(""), names.AT_MAXIMUM)
    form.add("All checks pass?", all_pass, styles.KEY_RESULT, names.ALL_CHECKS_PASS)
    return form.add("The identities hold?", AND(_HOLDS), styles.FORMULA, identities_hold)


def add_precision(form: Form, model: Model) -> None:
    remark = "Relative differences below this are rounding."
    form.add("Precision", model.estimate.precision, styles.INPUT.showing(TINY), names.PRECISION, remark)


def _against_python(form: Form, model: Model) -> None:
    estimate, size = model.estimate, len(model.estimate.labels)
    groups = [
        ("Coefficient", estimate.coefficients, names.COEFFICIENTS, np.abs(estimate.coefficients) + estimate.std_errors),
        ("Standard error", estimate.std_errors, names.STD_ERRORS, estimate.std_errors),
        ("p-value", estimate.p_values, names.P_VALUES, np.ones(size)),
    ]
    labels = ["Log-likelihood", *(f"{kind}: {label}" for kind, *_ in groups for label in estimate.labels)]
    form.section(
        "Python beside the workbook",
        "Python fitted the model on its own when the file was built. Close is as near as Solver needs to come.",
    )
    sheet, grid = form.sheet, form.grid(len(labels))
    grid.add("Figure", labels, styles.LABEL)
    figures: list[Content] = [estimate.log_likelihood, *(group[1] for group in groups)]
    heights = [1, size, size, size]
    python = grid.stack("Python", figures, styles.RECORD.showing(FIGURE), heights).each
    sheet.span([Ref(sheet.book.leaves(python)[1].key)], names.PYTHON_COEFFICIENTS)

    parts = [names.LOG_LIKELIHOOD, *(TRANSPOSE(group[2]) for group in groups)]
    live = grid.stack("Workbook", parts, styles.FORMULA.showing(FIGURE), heights).each
    difference = grid.add("Difference", or_unavailable(live - python), styles.FORMULA.showing(TINY)).each
    scales = np.concatenate([[-estimate.log_likelihood], *(group[3] for group in groups)])
    scale = grid.add("Judged against", scales, styles.RECORD.showing(TINY)).each
    gap = ABS(difference) / scale
    verdict = first_of((gap <= names.PRECISION, SAME), (gap <= SOLVER_TOLERANCE, CLOSE), otherwise=DIFFERENT)
    cells = grid.add("Agreement", IFERROR(verdict, DIFFERENT), styles.VERDICT, names.AGREEMENT)
    sheet.highlight(cells, cells.each.eq(DIFFERENT), styles.WARNING)


def _gaps(model: Model) -> dict[str, Expr]:
    """Each is relative, and zero whatever the data. The first rests on MINVERSE."""
    weight, z = names.ROW_WEIGHT, MODEL["z"]
    indexes = added(SUMPRODUCT(weighted_sums(weight), names.COEFFICIENTS[:, each]) for each in model.equation_groups)
    gaps = {
        "The covariance matrix is the inverse of the information": model.inversion_gap,
        "The indexes by rows add up to those by matrices": (SUMPRODUCT(weight * z) - indexes) / names.OBSERVATIONS,
        "The log-likelihood by rows equals that by matrices": (
            model.derivatives(MODEL).log_likelihood / names.LOG_LIKELIHOOD - 1
        ),
    }
    if not model.recipe.trials:
        gaps["Each row's likelihood is its outcome's probability"] = MAX(
            (weight > 0) * ABS(EXP(names.ROW_LIKELIHOOD / (weight + weight.eq(0))) - model.observed_probability)
        )
    return {identity: ABS(gap) for identity, gap in (gaps | model.identities).items()}


def add_identities(form: Form, model: Model) -> None:
    gaps, tiny = _gaps(model), styles.FORMULA.showing(TINY)
    form.section("Identities", "These hold whatever the data. If one fails at the maximum, a formula was changed.")
    remark = "It is large where predictors are nearly collinear."
    factor = form.figure("Inverting magnifies rounding by", model.magnification, TINY, remark=remark)
    form.add("Does that leave enough digits?", IFERROR(factor + 0 < MOST_MAGNIFIED, False), styles.FORMULA, HAS_DIGITS)
    sheet, grid = form.sheet, form.grid(len(gaps))
    grid.add("Identity", list(gaps), styles.LABEL)
    gap = grid.stack("Gap", [or_unavailable(each) for each in gaps.values()], tiny).each
    limits = [or_unavailable(MAX(names.PRECISION, ROUNDING * each)) for each in (factor, SQRT(factor))]
    allowed = grid.stack("Allowed", limits, tiny, [1, len(gaps) - 1]).each
    holds = grid.add("Holds?", AND(COUNT(gap, allowed).eq(2), gap <= allowed), styles.FORMULA, _HOLDS)
    sheet.highlight(holds, holds.each.eq(False), styles.WARNING)


def _fingerprints(form: Form, model: Model) -> None:
    inputs = model.data.fit_inputs
    prints = {column.name: _fingerprint(column, column in inputs.listed) for column in inputs.columns}
    lines = [*prints.items(), ("Keep", SUMPRODUCT(names.KEEP, _MIXER))]
    if model.data.held is not None:
        lines.append(("Held out", SUMPRODUCT(names.HELD_OUT, _MIXER)))
    form.section("Has Data changed?", "Each column's values, weighted by their rows and added up.")
    grid = form.grid(len(lines))
    grid.add("Column", [name for name, _ in lines], styles.LABEL)
    totals, digits = [or_unavailable(expr) for _, expr in lines], "0.000000000E+00"
    then = grid.stack("When built", totals, styles.RECORD.showing(digits), role=Role.RECORD).each
    now = grid.stack("Now", totals, styles.FORMULA.showing(digits)).each
    changed = IFERROR(ABS(now - then) > ABS(then) / 1e11, True)
    grid.add("Changed?", changed, styles.FORMULA, _COLUMN_CHANGED)


def _fingerprint(column: Column, listed: bool) -> Expr:
    cells, mixer = Ref(column.ref.key), _MIXER
    if column.kind == Kind.NUMBER:
        return SUMPRODUCT(cells, mixer) + COUNT(cells)
    if not listed:  # LibreOffice spells TRUE as 1
        return SUMPRODUCT(ones(cells.eq(True)) if column.kind == Kind.LOGICAL else LEN(cells), mixer)
    if column.is_exact:  # not every program spreads EXACT over a column and a row
        levels = range(len(column.levels))
        return SUMPRODUCT(added(column.same(cells, column.levels_ref[n, 0]) * n for n in levels), mixer)
    return SUMPRODUCT(MMULT(ones(cells.eq(TRANSPOSE(column.levels_ref))), ROW(column.levels_ref)), mixer)
