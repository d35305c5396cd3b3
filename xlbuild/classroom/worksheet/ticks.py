"""Practice ticks. Each tests its task's identities, and tells a fill that stops short from a mistake."""

from collections.abc import Iterator, Sequence

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.classroom.worksheet.steps import SOLVER, filled_ranges
from xlbuild.families.lesson import Task
from xlbuild.formula import Expr, Ref, all_of, any_of, first_of
from xlbuild.formula.functions import COUNT, COUNTA, IF, IFERROR
from xlbuild.xlsx import Book

TO_DO, PASSES, FAILS, ANSWERED = "To do", "✓ Checks out", "✗ Not yet", "Answered"
SHORT = "✗ Fill stops short"


def tick_for(task: Task, earlier: Sequence[tuple[Task, Ref]], solved: Book) -> Expr:
    """`earlier` has the ticks above it. While a fill stops short, one that does not pass points there."""
    place, is_solver = solved.place(task.answer), task.id == SOLVER
    holds = IFERROR(all_of(task.exercise.identities), False)
    is_open = COUNT(task.answer) < place.rows * place.columns
    if is_solver:  # its cells are never empty
        is_open = COUNT(ours.SCORE) < place.columns
    if task.answer is names.ROW_ODDS:  # later ticks read the log-odds
        is_open = COUNT(*task.ranges) < 2 * place.rows
    begun = [block.key for block in solved.leaves(*task.ranges) if block.reads or is_solver]
    cases = [(COUNTA(*(Ref(key)[0, 0] for key in begun[-30:])).eq(0), TO_DO), (IF(is_open, False, holds), PASSES)]
    for number, (other, tick) in enumerate(earlier, start=1):
        if filled_ranges(other):
            cases.append((tick.eq(SHORT), f"Waits for task {number}"))
    if short := [each for ref in filled_ranges(task) for each in _stops_short(ref, *solved.place(ref).shape)]:
        cases.append((any_of(short), SHORT))
    return first_of(*cases, (is_open, TO_DO), otherwise=FAILS)


def _stops_short(cells: Ref, rows: int, columns: int) -> Iterator[Expr]:
    if rows > 1:
        yield COUNTA(cells[0, :]) > COUNTA(cells[rows - 1, :])
    if rows in (1, columns):  # a lone row, and W, are filled across
        yield COUNTA(cells[0, 0]) > COUNTA(cells[0, columns - 1])
