"""A row's state in words: OK, or the flag of the first rule that it breaks."""

from collections.abc import Mapping
from dataclasses import replace

from xlbuild.design import OK, Inputs
from xlbuild.design.translator import CANNOT_CALCULATE
from xlbuild.formula import Expr, Literal, Ref, all_of
from xlbuild.formula.functions import IF, IFERROR
from xlbuild.layout import Grid
from xlbuild.xlsx import styles

FEW_RULES = 4
MOST_ROWS = 2_000  # beyond them, short formulas are not worth the cells


def checks_of(inputs: Inputs, rows: int) -> list[Expr]:
    """A long check is cut into parts, to be tried in turn."""
    parts = inputs.checks or [{}]
    if rows > MOST_ROWS or len(inputs.rules) <= FEW_RULES:
        parts = [{flag: tests for part in parts for flag, tests in part.items()}]
    return [_state(part) for part in parts]


def add_row_check(grid: Grid, header: str, name: Ref, checks: list[Expr], gap: int = 0) -> Ref:
    """The earlier parts stand to its right, past so many other columns."""
    first, *later = checks
    beside = replace(grid, column=grid.column + 1 + gap, headed=[])
    for number, check in enumerate(later, start=1):
        grid.sheet.least_widths[beside.column] = 22
        so_far = beside.add(f"{header}, part {number}", first, styles.COUNTER.aligned("left")).each
        first = IF(so_far.eq(OK), check, so_far)
    grid.sheet.least_widths[grid.column] = 22
    state = grid.add(header, first, styles.VERDICT, name)
    grid.column += 0 if gap else len(later)
    return state


def _state(tests: Mapping[str, list[Expr]]) -> Expr:
    state: Expr = Literal(OK)
    for flag, conditions in reversed(list(tests.items())):
        state = IF(all_of(conditions), state, flag)
    return IFERROR(state, CANNOT_CALCULATE) if tests else state
