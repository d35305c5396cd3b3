"""The Newton sheet: the fit by formula alone, a row a trial."""

from dataclasses import dataclass, replace

import numpy as np

from xlbuild import names
from xlbuild.estimation.newton import ROUNDING, SMALLEST_MOVE
from xlbuild.families.model import NUMBER, TRIALS, Derivatives, Model, Scope
from xlbuild.formula import Expr, Literal, Ref, first_of
from xlbuild.formula.functions import (
    ABS,
    AND,
    IF,
    IFERROR,
    INDEX,
    ISNUMBER,
    MINVERSE,
    MMULT,
    NOT,
    OR,
    SQRT,
    SUMPRODUCT,
    TRANSPOSE,
)
from xlbuild.layout import HEADER_ROW, Form, Grid, heading, or_unavailable, put_header, repeat_header, show_status
from xlbuild.layout.formats import TINY
from xlbuild.names import defined
from xlbuild.sheets import switches
from xlbuild.sheets.information import information_format, put_information
from xlbuild.xlsx import Content, Sheet, Style, styles

NAME = "Newton"
STEP, HALVE, DONE, STUCK, RESTART = "Step", "Halve", "Done", "Stuck", "Restart"
QUICK, SHRINKING = 15, 0.1  # trials too few for rounding to hide separation; a move that shows convergence

NEAR = 0.5  # a largest move from which the steps are sure to shrink quickly

_TOLERANCE = defined("NewtonTolerance")
_ROUNDING = defined("NewtonRounding")
_START = Ref("Newton's usual start")


@dataclass(frozen=True)
class _Row:
    """The cells of one trial, from left to right."""

    coefficients: Ref
    log_likelihood: Ref
    best: Ref
    action: Ref
    share: Ref
    move: Ref
    step: Ref

    @staticmethod
    def numbered(number: int) -> "_Row":
        return _Row(*(Ref(f"trial {number}: {part}") for part in _Row.__dataclass_fields__))

    def anchored(self) -> "_Row":
        """As the next row reads it where there is a Trials sheet, so that no two rows have like formulas.

        LibreOffice takes a run of like formulas for one thing. Trials reads one row and feeds the next, which would
        then look like a circle, and in backing out of that LibreOffice 7.4 can crash.
        """
        return _Row(*(replace(ref, is_row_anchored=True) for ref in vars(self).values()))


def describe(sheet: Sheet, model: Model) -> None:
    estimate = model.estimate
    size, count = len(estimate.labels), model.trials + 2 + model.spare_trials
    heading(
        sheet,
        "Newton's method",
        "The fit without Solver. Each row tries one set of coefficients and works out a step to better ones.",
        "A step that lowers the log-likelihood is halved. Once the steps are too small to matter, the rows are Done.",
    )
    if model.variant.editable_data:
        remark = "After an edit of Data it first tries the estimates as built, and restarts if they prove far off."
        sheet.put(5, 1, remark, styles.NOTE)
    rows = [_Row.numbered(number) for number in range(count)]
    form = Form(sheet, 6, value_column=3)
    moves = Ref("Newton's moves")
    # Under separation the steps stay large until rounding makes one zero. Near a true maximum they shrink first.
    shrank = SUMPRODUCT((moves >= _TOLERANCE) * (moves < SHRINKING)) > 0
    early = rows[min(QUICK, count - 1)].action.eq(DONE)
    converged = AND(rows[-1].action.eq(DONE), OR(early, shrank)) if count > QUICK else rows[-1].action.eq(DONE)
    verdict = IF(
        names.NEWTON_CONVERGED, "The last row holds the estimates.", "The last row has not converged: do not use it."
    )
    form.add("Converged?", converged, styles.KEY_RESULT, names.NEWTON_CONVERGED)
    sheet.put(form.row - 1, 4, verdict, styles.NOTE)
    setting = styles.INPUT.showing(TINY)
    form.add("Tolerance", SMALLEST_MOVE, setting, _TOLERANCE, "Done after a step whose largest move is below this.")
    form.add("Rounding", ROUNDING, setting, _ROUNDING, "A relative fall in the log-likelihood below this is no fall.")

    if model.variant.editable_data:
        sheet.put(form.row, 1, "The usual start", styles.CAPTION)
        sheet.put(form.row, 3, estimate.start, styles.RECORD.showing(model.coefficient_format), (1, size), _START)
        form.row += 1

    form.section("The trials")
    grid = form.grid(count, equations=True)
    grid.add("Trial", np.arange(count), styles.COUNTER)
    _headers(sheet, grid.header_row, count, size)
    trials = _trials_grid(sheet, model)
    earlier = [row.anchored() for row in rows] if trials else rows
    for position, (before, row) in enumerate(zip([None, *earlier], rows, strict=False)):
        scope = Scope(f"trial {position}", row.coefficients)
        if trials:
            trials.sheet.put(trials.header_row - 2, trials.column, f"Trial {position}", styles.SECTION)
            trials.only_if = before.action.ne(DONE) if before else None
            model.add_index(trials, scope)
            model.add_working(trials, scope)
            # LibreOffice starts on neighbouring columns together, which fails where one waits for the other.
            trials.sheet.least_widths[trials.column] = 3
            trials.column += 1
        derivatives = model.derivatives(scope)
        step = _step(form, scope, model, derivatives, row.action.eq(STEP) if before else Literal(True))
        cells = _cells(row, before, position, model, derivatives.log_likelihood, step)
        column = 2
        for ref, (content, style, width) in zip(vars(row).values(), cells, strict=True):
            sheet.put(grid.header_row + 1 + position, column, content, style, (1, width), ref)
            column += width
    sheet.span([rows[-1].coefficients], names.NEWTON_COEFFICIENTS)
    sheet.span([rows[0].log_likelihood], names.START_LOG_LIKELIHOOD)
    sheet.span([rows[-1].best], names.NEWTON_LOG_LIKELIHOOD)
    sheet.span([row.coefficients for row in rows], names.TRIAL_COEFFICIENTS)
    sheet.span([row.step for row in rows], names.TRIAL_STEPS)
    sheet.span([row.move for row in rows], moves)
    actions = sheet.span([row.action for row in rows])
    sheet.highlight(actions, actions.each.eq(DONE), styles.EMPHASIS)
    sheet.least_widths |= {1: 8} | dict.fromkeys(range(2, 2 * size + 7), 12)
    show_status(sheet)
    if trials:
        trials.sheet.printed = replace(trials.sheet.extent, columns=min(trials.column - 2, 16))
        show_status(trials.sheet)
        repeat_header(trials.sheet, columns=1)


def _trials_grid(sheet: Sheet, model: Model) -> Grid | None:
    if TRIALS not in model.working_sheets:
        return None
    grid = Grid(sheet.book.sheets[TRIALS], HEADER_ROW, model.capacity, otherwise=0)
    heading(
        grid.sheet,
        "The working for Newton's trials",
        "The Model sheet's columns again, under each trial's coefficients. After Newton is Done they are 0.",
    )
    grid.count("No.")
    return grid


def _step(form: Form, scope: Scope, model: Model, derivatives: Derivatives, is_needed: Expr) -> Expr:
    """Score times inverse information. With several groups of parameters, those two take cells of their own."""
    blocks, groups = model.information(derivatives.weights), model.groups
    if len(groups) == 1:
        return MMULT(derivatives.score[0], MINVERSE(switches.invertible(blocks[0, 0], model)))

    def if_needed(formula: Expr) -> Expr:
        return IF(is_needed, or_unavailable(formula), 0)

    sheet, size = form.sheet, groups[-1].stop
    form.section(f"{scope.name.capitalize()}: the information matrix and the score")
    grid = form.grid(size)
    position = grid.count("No.").each
    top = grid.header_row + 1
    sheet.put(grid.header_row, 2, names.TERM_NAMES.each, styles.HEADER, (1, size))
    sheet.put(grid.header_row, 2 + size, "Score", styles.HEADER)
    needed = {position: if_needed(block) for position, block in blocks.items()}
    information = put_information(sheet, top, 2, needed, model, scope["information"])
    style = styles.KEY_RESULT.showing(information_format(model))
    parts = [
        sheet.put(top + group.start, 2 + size, if_needed(TRANSPOSE(part)), style, (group.stop - group.start, 1))
        for group, part in zip(groups, derivatives.score, strict=True)
    ]
    # At a cold start the blocks are multiples of each other, and with large units MINVERSE would pivot on rounding.
    grid.column += size + 1
    scale = grid.add(
        "Scale: √diagonal", or_unavailable(SQRT(INDEX(information, position, position))), NUMBER.showing(TINY)
    )
    return TRANSPOSE(MMULT(MINVERSE(information / scale / TRANSPOSE(scale)), sheet.span(parts) / scale) / scale)


def _headers(sheet: Sheet, row: int, count: int, size: int) -> None:
    middle = ["Log-likelihood", "Best so far", "Next", "Share of the step", "Largest move"]
    sheet.put(row - 1, 2, "The coefficients tried", styles.CAPTION)
    put_header(sheet, row, 2, names.TERM_NAMES.each, (count, size))
    sheet.put(row, 2 + size, middle, styles.HEADER, (1, len(middle)))
    sheet.put(row - 1, 1 + size + len(middle), "max |X·step|", styles.EQUATION)
    sheet.put(row - 1, 2 + size + len(middle), "The step: score × information⁻¹", styles.CAPTION)
    put_header(sheet, row, 2 + size + len(middle), names.TERM_NAMES.each, (count, size))


def _cells(
    row: _Row, before: _Row | None, position: int, model: Model, log_likelihood: Expr, step: Expr
) -> list[tuple[Content, Style, int]]:
    is_step = row.action.eq(STEP)
    log_likelihood, step = or_unavailable(log_likelihood), or_unavailable(step)
    move = or_unavailable(model.largest_move([row.step[:, group] for group in model.groups]))
    coefficients: Content = model.estimate.start
    best: Expr = row.log_likelihood
    action: Content = STEP
    share: Content = 1
    may_restart = model.variant.editable_data and position < 2
    if not before and may_restart:
        coefficients = IF(names.DATA_CHANGED, TRANSPOSE(names.PYTHON_COEFFICIENTS), _START)
        action = IF(AND(names.DATA_CHANGED, NOT(AND(ISNUMBER(row.move), row.move < NEAR))), RESTART, STEP)
    if before:
        coefficients = IFERROR(before.coefficients.each + before.share * before.step.each, before.coefficients.each)
        # So small a step changes it by less than its rounding.
        log_likelihood = IF(before.move < _TOLERANCE, before.log_likelihood, log_likelihood)
        best = IF(row.action.eq(HALVE), before.best, row.log_likelihood)
        no_worse = AND(ISNUMBER(row.log_likelihood), row.log_likelihood >= before.best * (1 + _ROUNDING))
        action = first_of(
            (NOT(ISNUMBER(before.move)), STUCK), (before.move < _TOLERANCE, DONE), (no_worse, STEP), otherwise=HALVE
        )
        # Halving goes back along the same step, half as far each time.
        share = first_of((row.action.eq(HALVE), -ABS(before.share) / 2), (is_step, 1), otherwise=0)
        move = IF(is_step, move, before.move)
        step = IF(is_step, step, before.step)
        if may_restart:
            coefficients = IF(before.action.eq(RESTART), _START.each, coefficients)
            action = IF(before.action.eq(RESTART), STEP, action)
    size, number = len(model.estimate.labels), styles.FORMULA.showing(model.coefficient_format)
    return [
        (coefficients, number, size),
        (log_likelihood, NUMBER, 1),
        (best, NUMBER, 1),
        (action, styles.FORMULA, 1),
        (share, styles.FORMULA, 1),
        (move, styles.FORMULA.showing(TINY), 1),
        (step, number, size),
    ]
