"""The Checks sheet: Python's figures beside the live ones, and identities that must always hold."""

import numpy as np

from xlbuild import names
from xlbuild.families.family import MODEL, Binary, Family, weighted_gram, weighted_sums
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Kind, Ref
from xlbuild.formula.functions import (
    ABS,
    AND,
    COUNT,
    EXP,
    IFERROR,
    LEN,
    MAX,
    MMULT,
    ROW,
    SQRT,
    SUM,
    SUMPRODUCT,
    TRANSPOSE,
    added,
    first_of,
    ones,
)
from xlbuild.layout.formats import TINY
from xlbuild.layout.frame import heading, or_unavailable, show_status
from xlbuild.layout.grid import Form
from xlbuild.reading.table import Column
from xlbuild.sheets import weights
from xlbuild.sheets.audit import TYPED_OVER
from xlbuild.sheets.checks.status import HAS_DIGITS, SOLVER_TOLERANCE, add_maximum_test, status_line
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Sheet

NAME = "Checks"
SAME, CLOSE, DIFFERENT = "Same", "Close", "Different"
FIGURE = "0.0000000000"

ROUNDING = 2e-14  # a hundred times that of one operation
MOST_MAGNIFIED = 1e13  # beyond it the standard errors may be off by a percent

_MIXER = SQRT(ROW(names.KEEP))
_PYTHON = Ref("Python's figures")
_HOLDS = Ref("identities hold")
_COLUMN_CHANGED = Ref("column changed")


def describe(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    heading(sheet, "Checks")
    form = Form(sheet, 3, value_column=2)
    identities_hold = add_summary(form)
    agrees = SUMPRODUCT(ones(names.AGREEMENT.eq(DIFFERENT))).eq(0)
    form.add("The workbook agrees with Python?", agrees, styles.FORMULA, remark="After an edit it need not.")
    changed = SUMPRODUCT(ones(_COLUMN_CHANGED)) > 0
    form.add("Has Data changed since it was built?", changed, styles.FORMULA, names.DATA_CHANGED)
    add_precision(form, fitted)

    _against_python(form, fitted)
    add_identities(form, fitted, family)
    add_maximum_test(form, fitted, family, TRANSPOSE(_PYTHON[1 : 1 + len(fitted.estimate.labels), :]))
    _fingerprints(form, fitted)
    sheet.least_widths |= {1: 56, 2: 18, 3: 18, 4: 13, 5: 13, 6: 13}
    show_status(sheet, columns=6, status=status_line(form, identities_hold))


def add_summary(form: Form) -> Ref:
    """Gives the cell that says whether the identities hold."""
    form.section("In short")
    identities_hold = Ref("all identities hold")
    all_pass = AND(identities_hold, HAS_DIGITS, TYPED_OVER.eq(""), names.AT_MAXIMUM)
    form.add("All checks pass?", all_pass, styles.KEY_RESULT, names.ALL_CHECKS_PASS)
    return form.add("The identities hold?", AND(_HOLDS), styles.FORMULA, identities_hold)


def add_precision(form: Form, fitted: Fitted) -> None:
    remark = "Relative differences below this are rounding."
    form.add("Precision", fitted.estimate.precision, styles.INPUT.showing(TINY), names.PRECISION, remark)


def _against_python(form: Form, fitted: Fitted) -> None:
    estimate, size = fitted.estimate, len(fitted.estimate.labels)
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
    figures = np.concatenate([[estimate.log_likelihood], *(group[1] for group in groups)])
    python = grid.add("Python", figures, styles.RECORD.showing(FIGURE), _PYTHON).each

    parts = [names.LOG_LIKELIHOOD, *(TRANSPOSE(group[2]) for group in groups)]
    live = grid.stack("Workbook", parts, styles.FORMULA.showing(FIGURE), heights=[1] + [size] * len(groups)).each
    difference = grid.add("Difference", or_unavailable(live - python), styles.FORMULA.showing(TINY)).each
    scales = np.concatenate([[-estimate.log_likelihood], *(group[3] for group in groups)])
    scale = grid.add("Judged against", scales, styles.RECORD.showing(TINY)).each
    gap = ABS(difference) / scale
    verdict = first_of((gap <= names.PRECISION, SAME), (gap <= SOLVER_TOLERANCE, CLOSE), otherwise=DIFFERENT)
    cells = grid.add("Agreement", IFERROR(verdict, DIFFERENT), styles.VERDICT, names.AGREEMENT)
    sheet.highlights.append((cells, cells.each.eq(DIFFERENT), styles.WARNING))


def _gaps(fitted: Fitted, family: Family) -> dict[str, Expr]:
    """Each is relative, and zero whatever the data. The first rests on MINVERSE."""
    p, y, weight, likelihood = names.PROBABILITIES, names.OUTCOME, names.ROW_WEIGHT, names.ROW_LIKELIHOOD
    z, divisor = MODEL["z"], weight + weight.eq(0)
    if fitted.is_binary:
        observed, information = y * p + (1 - y) * (1 - p), weighted_gram(names.DIAGONAL)
    else:
        observed = MMULT(p * y.eq(TRANSPOSE(names.OUTCOME_CODES)), names.OUTCOME_CODES**0)
        information = names.INFORMATION
    indexes = added(SUMPRODUCT(weighted_sums(weight), names.COEFFICIENTS[:, each]) for each in family.equation_groups)
    gaps = {
        "Covariance times information has the identity's trace": (
            SUMPRODUCT(names.COVARIANCE, information) / names.PARAMETERS - 1
        ),
        "The indexes by rows add up to those by matrices": (SUMPRODUCT(weight * z) - indexes) / names.OBSERVATIONS,
        "The log-likelihood by rows equals that by matrices": (
            family.derivatives(MODEL).log_likelihood / names.LOG_LIKELIHOOD - 1
        ),
    }
    if not fitted.recipe.trials:
        gaps["Each row's likelihood is its outcome's probability"] = MAX(
            (weight > 0) * ABS(EXP(likelihood / divisor) - observed)
        )
    if isinstance(family, Binary):
        gaps["Each row's entry in W follows from its probability"] = MAX(
            ABS(SQRT(names.DIAGONAL / divisor * p * (1 - p)) - (weight > 0) * family.link.density(z))
        )
    if weights.is_whole(fitted):
        gaps["W adds up to its diagonal"] = SUM(names.WEIGHT_MATRIX) / SUM(names.DIAGONAL) - 1
    return {identity: ABS(gap) for identity, gap in gaps.items()}


def _magnification(fitted: Fitted, family: Family) -> Expr:
    """How much inverting the information magnifies rounding. It grows if an edit makes predictors nearly collinear."""
    if fitted.is_binary:
        return 2 * SUMPRODUCT(MMULT(names.DESIGN * names.DESIGN, names.VARIANCES), names.DIAGONAL)
    return SUMPRODUCT(ABS(names.COVARIANCE * names.INFORMATION)) / len(family.equation_groups)


def add_identities(form: Form, fitted: Fitted, family: Family) -> None:
    gaps, tiny = _gaps(fitted, family), styles.FORMULA.showing(TINY)
    form.section("Identities", "These hold whatever the data. If one fails at the maximum, a formula was changed.")
    remark = "It is large where predictors are nearly collinear."
    factor = form.figure("Inverting magnifies rounding by", _magnification(fitted, family), TINY, remark=remark)
    form.add("Does that leave enough digits?", IFERROR(factor + 0 < MOST_MAGNIFIED, False), styles.FORMULA, HAS_DIGITS)
    sheet, grid = form.sheet, form.grid(len(gaps))
    grid.add("Identity", list(gaps), styles.LABEL)
    gap = grid.stack("Gap", [or_unavailable(each) for each in gaps.values()], tiny).each
    limits = [or_unavailable(MAX(names.PRECISION, ROUNDING * each)) for each in (factor, SQRT(factor))]
    allowed = grid.stack("Allowed", limits, tiny, [1, len(gaps) - 1]).each
    holds = grid.add("Holds?", AND(COUNT(gap, allowed).eq(2), gap <= allowed), styles.FORMULA, _HOLDS)
    sheet.highlights.append((holds, holds.each.eq(False), styles.WARNING))


def _fingerprints(form: Form, fitted: Fitted) -> None:
    inputs = fitted.data.fit_inputs
    prints = {column.name: _fingerprint(column, column in inputs.listed) for column in inputs.columns}
    lines = [*prints.items(), ("Keep", SUMPRODUCT(names.KEEP, _MIXER))]
    if fitted.data.held is not None:
        lines.append(("Held out", SUMPRODUCT(names.HELD_OUT, _MIXER)))
    form.section("Has Data changed?", "Each column's values, weighted by their rows and added up.")
    grid = form.grid(len(lines))
    grid.add("Column", [name for name, _ in lines], styles.LABEL)
    totals, digits = [or_unavailable(expr) for _, expr in lines], "0.000000000E+00"
    then = grid.stack("When built", totals, styles.RECORD.showing(digits), recorded=True).each
    now = grid.stack("Now", totals, styles.FORMULA.showing(digits)).each
    changed = IFERROR(ABS(now - then) > ABS(then) / 1e11, True)
    grid.add("Changed?", changed, styles.FORMULA, _COLUMN_CHANGED)


def _fingerprint(column: Column, listed: bool) -> Expr:
    cells, mixer = Ref(column.ref.key), _MIXER
    if column.kind == Kind.NUMBER:
        return SUMPRODUCT(cells, mixer) + COUNT(cells)
    if not listed:
        return SUMPRODUCT(LEN(cells), mixer)
    if column.is_exact:  # not every program spreads EXACT over a column and a row
        levels = range(len(column.levels))
        return SUMPRODUCT(added(column.same(cells, column.levels_ref[n, 0]) * n for n in levels), mixer)
    return SUMPRODUCT(MMULT(ones(cells.eq(TRANSPOSE(column.levels_ref))), ROW(column.levels_ref)), mixer)
