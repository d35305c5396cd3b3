"""The blank workbook's Checks sheet and status line, and the withholding of results until they can be trusted."""

from dataclasses import replace

from xlbuild import names
from xlbuild.families.model import NUMBER, Model
from xlbuild.formula import Expr, Literal, Ref, first_of, join, ones
from xlbuild.formula.functions import (
    ABS,
    AND,
    IF,
    IFERROR,
    INDEX,
    MATCH,
    MAX,
    MIN,
    MINVERSE,
    NOT,
    SQRT,
    SUM,
    SUMPRODUCT,
    TRANSPOSE,
)
from xlbuild.layout import Form, heading, show_status
from xlbuild.layout.formats import TINY
from xlbuild.layout.frame import ALL_WELL
from xlbuild.sheets import checks
from xlbuild.sheets.audit import TYPED_OVER
from xlbuild.sheets.checks.status import add_maximum_test
from xlbuild.sheets.results import significance
from xlbuild.sheets.switches import IN_USE, SWITCHED_OFF, SWITCHES
from xlbuild.workbooks.blank import names as blank
from xlbuild.workbooks.blank import terms
from xlbuild.workbooks.blank.data import HAS_A_BLANK
from xlbuild.xlsx import Block, Book, Role, Sheet, styles

NAME = checks.NAME
# Below these a spreadsheet's MINVERSE is not good to six digits.
LEAST_VARIATION, LEAST_OWN_SHARE = 4e-5, 1e-9

_MEND = " Switch it off on Results. Or if its numbers are large and close, as years are, subtract a typical value."
_RESCALE = "Rescale any column of very large or very small numbers."
_MERGE = ". On Paste, give those rows another value or delete them. Or switch that predictor off on Results."
_PROBLEM = Ref("what stands in the way")
_DECIDES = Role.PREREQUISITE
# What else Ready is decided from, and so cannot wait for it.
_PREREQUISITES = (
    *(names.OUTCOME, names.DESIGN, IN_USE, SWITCHED_OFF, names.OBSERVATIONS, names.PARAMETERS, names.OUTCOME_COUNTS),
    *(significance.MEANS, significance.SPREADS, significance.CORRELATIONS),
    *(significance.PRODUCTS, significance.SQUARES),
)


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Checks")
    form = Form(sheet, 3, value_column=2)
    checks.add_summary(form)
    form.add("Can results be shown?", _PROBLEM.eq(""), styles.FORMULA, blank.READY, role=_DECIDES)
    checks.add_precision(form, model)
    form.add("What stands in the way", _problem(form, model), styles.VERDICT.spilling(), _PROBLEM, role=_DECIDES)
    checks.add_identities(form, model)
    add_maximum_test(form, model)
    sheet.least_widths |= {1: 56} | dict.fromkeys(range(2, 10), 15)
    show_status(sheet, columns=9, status=_status(sheet.book))


def _problem(form: Form, model: Model) -> Expr:
    count, in_use = model.width - 1, TRANSPOSE(IN_USE[:, 1:])
    spreads, means = TRANSPOSE(significance.SPREADS), TRANSPOSE(significance.MEANS)
    form.section("Does each predictor bring something of its own?")
    grid = form.grid(count)
    labels = grid.labels("Predictor", TRANSPOSE(names.TERM_NAMES[:, 1:]))
    variation = IFERROR(spreads / SQRT(spreads**2 + names.OBSERVATIONS * means**2), 0)
    varies = grid.add("Spread over size", variation, NUMBER, role=_DECIDES)
    shares: list[Expr] = [
        IFERROR(1 / INDEX(MINVERSE(significance.CORRELATIONS[:size, :size]), size, size), 0)
        for size in range(2, count + 1)
    ]
    own = grid.stack("Share unexplained by those above", [Literal(1), *shares], NUMBER, role=_DECIDES)
    sway = IFERROR(in_use * ABS(TRANSPOSE(names.NEWTON_COEFFICIENTS[:, 1:])) * spreads, 0)
    sways = grid.add("Size of its last estimate", sway, styles.FORMULA.showing(TINY), role=_DECIDES)

    def first(label: str, condition: Expr) -> Ref:
        found = IF(SUMPRODUCT(condition * 1) > 0, INDEX(labels, MATCH(1, condition * 1, 0), 1), "")
        return form.add(label, IFERROR(found, ""), styles.FORMULA, role=_DECIDES)

    constant = first("The first that is constant", varies < LEAST_VARIATION)
    collinear = first("The first that is collinear", own * varies**2 < LEAST_OWN_SHARE)
    suspect = first("The largest", (sways >= MAX(sways)) * (sways > 0))
    off, fewer = " Switch it off on Results.", IF(blank.HOLDOUT_SHARE > 0, " Or hold out fewer rows.", "")
    return first_of(
        (blank.TABLE_FAULT.ne(""), blank.TABLE_FAULT),
        (
            names.OBSERVATIONS <= names.PARAMETERS,
            join(
                "Too few rows: ",
                names.OBSERVATIONS,
                " are in the fit, and there are ",
                names.PARAMETERS,
                " coefficients. Add rows, or skip columns.",
                blank.MOST_BLANKS,
            ),
        ),
        (
            MIN(names.OUTCOME_COUNTS).eq(0),
            join("The outcome has only one value in the rows that have no blank. Skip a column.", blank.MOST_BLANKS),
        ),
        (terms.ONE_OUTCOME.ne(""), join("Separation: ", terms.ONE_OUTCOME, _MERGE, fewer)),
        (
            constant.ne(""),
            join('"', constant, '" is constant, or all but, in the rows of the fit.', _MEND),
        ),
        (
            collinear.ne(""),
            join('"', collinear, '" is collinear, or all but, with the columns before it.', _MEND),
        ),
        (AND(NOT(names.NEWTON_CONVERGED), suspect.eq("")), f"No convergence. {_RESCALE}"),
        (
            NOT(names.NEWTON_CONVERGED),
            join(
                'No convergence, most likely from separation: "',
                suspect,
                f'" may predict some outcomes perfectly.{off}',
            ),
        ),
        otherwise="",
    )


def _status(book: Book) -> Expr:
    def if_any(count: Expr, words: str) -> Expr:
        return IF(count > 0, join(words, count, "."), "")

    left_out = if_any(SUMPRODUCT(ones(names.ROW_CHECK.eq(HAS_A_BLANK))), " Rows left out for a blank: ")
    held = if_any(SUM(names.HOLDOUT_WEIGHT), " Rows held out: ")
    skipped = if_any(blank.SKIPPED_COUNT, " Columns skipped: ")
    is_off = SWITCHES.ne(1) * terms.PREDICTORS.ne("")
    first_off = INDEX(terms.PREDICTORS, MATCH(1, is_off, 0), 1)
    others = IF(SUMPRODUCT(is_off) > 1, join(" and ", SUMPRODUCT(is_off) - 1, " more"), "")
    off = IF(SUMPRODUCT(is_off) > 0, join(' Switched off: "', first_off, '"', others, "."), "")
    opening = join(f"{ALL_WELL} the chance of ", blank.OUTCOME_LABEL, " is fitted to ", names.OBSERVATIONS, " rows.")
    fitted = join(opening, left_out, blank.MOST_BLANKS, held, skipped, off)
    source = book.address(names.COEFFICIENT_SOURCE)
    message = first_of(
        (NOT(blank.READY), _PROBLEM),
        (TYPED_OVER.ne(""), TYPED_OVER),
        (AND(NOT(names.AT_MAXIMUM), names.COEFFICIENT_SOURCE.eq("Newton")), f"Too few digits are left. {_RESCALE}"),
        (NOT(names.AT_MAXIMUM), f"The coefficients are out of date. Choose Newton in {source}, or run Solver."),
        (
            NOT(names.ALL_CHECKS_PASS),
            "A check fails: a formula was changed, or columns are nearly collinear.",
        ),
        otherwise=fitted,
    )
    return IFERROR(message, "A formula is broken. Undo the last change.")


def withheld(block: Block, until: Expr = blank.READY) -> Block:
    """A figure waits."""
    if block.role is not Role.FIGURE or block.part_of in _PREREQUISITES or not isinstance(block.content, Expr):
        return block
    is_test = block.part_of in (names.AT_MAXIMUM, names.ALL_CHECKS_PASS)
    return replace(block, content=IF(until, block.content, False if is_test else ""))
