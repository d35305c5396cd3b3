"""The state of the fit: whether it is at the maximum, and the status line that says so."""

from xlbuild import names
from xlbuild.design import OK
from xlbuild.families.model import MODEL, Model
from xlbuild.formula import Expr, Ref, added, all_of, first_of, join, ones, transposed
from xlbuild.formula.functions import (
    ABS,
    AND,
    IF,
    IFERROR,
    INDEX,
    ISNUMBER,
    MATCH,
    MAX,
    MIN,
    MMULT,
    NOT,
    ROUND,
    ROW,
    SUMPRODUCT,
    TRANSPOSE,
)
from xlbuild.layout import Form, or_unavailable
from xlbuild.layout.formats import TINY, WHOLE
from xlbuild.layout.frame import ALL_WELL
from xlbuild.sheets import switches
from xlbuild.sheets.audit import MISPLACED, TYPED_OVER
from xlbuild.xlsx import styles

# In standard errors. Python's estimates are exact, so any edit of the data shows; Solver's are not.
PYTHON_TOLERANCE, SOLVER_TOLERANCE = 1e-6, 0.005
LARGEST_MOVE = 0.01

HAS_DIGITS = Ref("the inverse keeps enough digits")
_TOO_FEW_DIGITS = "A predictor is nearly constant or collinear. Subtract a typical value, such as 2000 from a year."

_STEP = Ref("the next step")
_FAULTS = Ref("rows with a fault")
_FIRST_FAULT = Ref("first row with a fault")


def _count_faults(form: Form, model: Model) -> Expr:
    faulty = names.ROW_CHECK.ne(OK) * IFERROR(1 - names.KEEP.eq(0) * names.KEEP.ne(""), 1)
    faulty = faulty * names.ROW_CHECK.ne("") if model.has_empty_rows else faulty
    form.add("Kept rows of Data that have a fault", SUMPRODUCT(faulty), styles.FORMULA.showing(WHOLE), _FAULTS)
    first = IF(_FAULTS > 0, MATCH(1, faulty, 0) + ROW(names.KEEP[0, 0]) - 1, "none")
    form.add("The first of them is in row", first, styles.FORMULA, _FIRST_FAULT)
    return IFERROR(AND(_FAULTS.eq(0), MISPLACED.eq("")), False)


def add_maximum_test(form: Form, model: Model, python_coefficients: Expr | None = None) -> None:
    size = len(model.estimate.labels)
    tiny, setting = styles.FORMULA.showing(TINY), styles.INPUT.showing(TINY)
    form.section("Is this the maximum?", "At the maximum, one more step of Newton's method would change nothing.")
    conditions = [_count_faults(form, model)] if model.variant.editable_data else []
    parts = [TRANSPOSE(_STEP[group, :]) * switches.divisors(model, group) for group in model.groups]
    distance = form.add("The next step's largest part, in standard errors", or_unavailable(MAX(ABS(_STEP))), tiny)
    tolerance: Expr = form.add("  allowed, as for Solver's coefficients", SOLVER_TOLERANCE, setting)
    if python_coefficients is not None:
        exact = form.add("  allowed while they are still Python's", PYTHON_TOLERANCE, setting)
        tolerance = IF(SUMPRODUCT(ones(names.COEFFICIENTS.ne(python_coefficients))).eq(0), exact, tolerance)
    largest = or_unavailable(ROUND(model.largest_move(parts), 3))
    move = form.add("Its largest move of a row's linear predictor", largest, styles.FORMULA.showing("0.000"))
    allowed = form.add(
        "  allowed", LARGEST_MOVE, styles.INPUT.showing("0.000"), remark="Under separation the move never shrinks."
    )
    conditions.append(IFERROR(AND(ISNUMBER(distance), distance <= tolerance, move <= allowed), False))
    form.add("At the maximum?", all_of(conditions), styles.KEY_RESULT, names.AT_MAXIMUM)

    form.row += 1
    grid = form.grid(size)
    grid.labels("Term", TRANSPOSE(names.TERM_NAMES))
    scores = zip(model.groups, model.derivatives(MODEL).score, strict=True)
    inverse = model.covariance_kind.inverse_information
    next_step = added(MMULT(inverse[:, group], TRANSPOSE(score)) for group, score in scores)
    grid.add(
        "The next step, in standard errors",
        or_unavailable(next_step / transposed(switches.divisors(model))),
        tiny,
        _STEP,
    )


def status_line(form: Form, identities_hold: Ref) -> Expr:
    source = form.sheet.book.address(names.COEFFICIENT_SOURCE)
    fault = INDEX(names.ROW_CHECK, _FIRST_FAULT - ROW(names.KEEP[0, 0]) + 1, 1)
    reason = IF(fault.eq(""), "Its row check was cleared", fault)
    others = IF(_FAULTS > 1, join(" ", _FAULTS, " rows have faults."), "")
    broken = "A formula is broken. Undo the last change; to leave a row out, set its Keep to 0 and do not delete it."
    message = first_of(
        (MISPLACED.ne(""), MISPLACED),
        (_FAULTS > 0, join("Data row ", _FIRST_FAULT, ": ", reason, ". Mend it, or set its Keep to 0.", others)),
        (TYPED_OVER.ne(""), TYPED_OVER),
        (NOT(ISNUMBER(names.LOG_LIKELIHOOD)), broken),
        (MIN(names.OUTCOME_COUNTS).eq(0), "No maximum: an outcome does not occur in the kept rows of Data."),
        (AND(names.AT_MAXIMUM, NOT(HAS_DIGITS)), _TOO_FEW_DIGITS),
        (AND(names.AT_MAXIMUM, NOT(identities_hold)), "A formula has been changed: see the identities on Checks."),
        (
            names.AT_MAXIMUM,
            join(
                f"{ALL_WELL} the coefficients from ",
                names.COEFFICIENT_SOURCE,
                " maximise the likelihood of the ",
                names.OBSERVATIONS,
                " observations.",
            ),
        ),
        (
            AND(names.NEWTON_CONVERGED, names.COEFFICIENT_SOURCE.ne("Newton")),
            f"The coefficients are out of date. Run Solver on the Model sheet, or choose Newton in {source}.",
        ),
        otherwise="No maximum: Newton has not converged. Look for separation, a collinear column or an outlier.",
    )
    return IFERROR(message, broken)
