"""The state of the fit: whether it is at the maximum, and the status line that says so."""

from collections.abc import Mapping

from xlbuild import names
from xlbuild.design import OK
from xlbuild.families.model import MODEL, Model
from xlbuild.formula import Expr, Literal, Operand, Ref, added, all_of, join, ones, transposed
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
from xlbuild.xlsx import Role, styles

# In standard errors. Python's estimates are exact, so any edit of the data shows; Solver's are not.
PYTHON_TOLERANCE, SOLVER_TOLERANCE = 1e-6, 0.005
LARGEST_MOVE = 0.01

HAS_DIGITS = Ref("the inverse keeps enough digits")
_TOO_FEW_DIGITS = "A predictor is nearly constant or collinear. Subtract a typical value, such as 2000 from a year."
_BROKEN = "A formula is broken. Undo the last change; to leave a row out, set its Keep to 0 and do not delete it."

_STEP = Ref("the next step")
_FAULTS = Ref("rows with a fault")
_FIRST_FAULT, _REASON = Ref("first row with a fault"), Ref("that row's fault")


def _count_faults(form: Form, model: Model) -> Expr:
    faulty = names.ROW_CHECK.ne(OK) * IFERROR(1 - names.KEEP.eq(0) * names.KEEP.ne(""), 1)
    faulty = faulty * names.ROW_CHECK.ne("") if model.has_empty_rows else faulty
    form.add("Kept rows of Data that have a fault", SUMPRODUCT(faulty), styles.FORMULA.showing(WHOLE), _FAULTS)
    first = IF(_FAULTS > 0, MATCH(1, faulty, 0) + ROW(names.KEEP[0, 0]) - 1, "none")
    form.add("The first of them is in row", first, styles.FORMULA, _FIRST_FAULT)
    flag = INDEX(names.ROW_CHECK, _FIRST_FAULT - ROW(names.KEEP[0, 0]) + 1, 1)
    reason = IF(_FAULTS > 0, IF(flag.eq(""), "Its row check was cleared", flag), "none")
    form.add("Its fault", reason, styles.FORMULA, _REASON)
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


def add_status(form: Form, identities_hold: Ref) -> Expr:
    source = form.sheet.book.address(names.COEFFICIENT_SOURCE)
    others = IF(_FAULTS > 1, join(" ", _FAULTS, " rows have faults."), "")
    fault = join("Data row ", _FIRST_FAULT, ": ", _REASON, ". Mend it, or set its Keep to 0.", others)
    absent = "No maximum: an outcome does not occur in the kept rows of Data."
    changed = "A formula has been changed: see the identities on Checks."
    all_well = join(
        f"{ALL_WELL} the coefficients from ", names.COEFFICIENT_SOURCE, " maximise the likelihood of the ",
        names.OBSERVATIONS, " observations.",
    )  # fmt: skip
    is_stale = AND(names.NEWTON_CONVERGED, names.COEFFICIENT_SOURCE.ne("Newton"))
    stale = f"The coefficients are out of date. Run Solver on the Model sheet, or choose Newton in {source}."
    lost = "No maximum: Newton has not converged. Look for separation, a collinear column or an outlier."
    return first_message(
        form,
        {
            "Was Data moved?": (MISPLACED.ne(""), MISPLACED),
            "Has a row a fault?": (_FAULTS > 0, fault),
            "Was a formula typed over?": (TYPED_OVER.ne(""), TYPED_OVER),
            "Is the log-likelihood no number?": (NOT(ISNUMBER(names.LOG_LIKELIHOOD)), _BROKEN),
            "Is an outcome absent?": (MIN(names.OUTCOME_COUNTS).eq(0), absent),
            "Are too few digits left?": (AND(names.AT_MAXIMUM, NOT(HAS_DIGITS)), _TOO_FEW_DIGITS),
            "Does an identity fail?": (AND(names.AT_MAXIMUM, NOT(identities_hold)), changed),
            "Is this the maximum?": (names.AT_MAXIMUM, all_well),
            "Has Newton found one?": (is_stale, stale),
            "Otherwise": (Literal(True), lost),
        },
    )


def first_message(form: Form, cases: Mapping[str, tuple[Expr, Operand]]) -> Expr:
    """A row for each question. Only the first whose answer is yes shows its message, and that is the status."""
    form.section("What the status line says", "The first question whose answer is yes decides it.")
    cells: list[Ref] = []
    broken = form.add("If one cannot be answered", _BROKEN, styles.NOTE)
    for question, (condition, message) in cases.items():
        formula = IFERROR(IF(condition, message, ""), broken)
        if cells:
            formula = IF(join(*cells).ne(""), "", formula)
        cells.append(form.add(question, formula, styles.VERDICT.spilling(), role=Role.TEXT))
    return IFERROR(join(*cells), _BROKEN)
