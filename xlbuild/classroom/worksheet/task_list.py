"""The Tasks sheet with its ticks, and the Lists sheet that its drop-downs and ticks read."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.classroom.worksheet.guide import TYPED
from xlbuild.classroom.worksheet.questions import Question
from xlbuild.classroom.worksheet.steps import POSITIONS, SOLVER, definitions, filled_ranges, lists_definitions
from xlbuild.families.lesson import Task
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Floats, Ref, all_of, any_of, first_of
from xlbuild.formula.functions import COUNT, COUNTA, IF, IFERROR, SUM
from xlbuild.layout import Grid, heading
from xlbuild.layout.frame import TEXT_HEADER
from xlbuild.xlsx import Book, Sheet, styles

HEADER_ROW = 4
_EQUATION = replace(styles.PROSE, name="Task's equation", italic=True)
_HINT = replace(styles.PROSE, name="Hint", colour=styles.GREY)
_POINTS = styles.FORMULA.aligned("center")

TO_DO, PASSES, FAILS, ANSWERED = "To do", "✓ Checks out", "✗ Not yet", "Answered"
SHORT = "✗ Fill stops short"


def describe(book: Book, model: Model, tasks: Sequence[Task], questions: Mapping[str, Question], solved: Book) -> None:
    has_ticks = model.recipe.mode == "practice"
    sheet = book.sheets["Tasks"]
    heading(sheet, "Tasks")
    sheet.put(2, 1, "Work from the top. Each link leads to the task's cells.", styles.NOTE)
    widths = {"No.": 6, "Task": 20, "Tick": 19, "What to do": 54, "Equation": 44, "Your answer": 23, "Points": 9}
    widths = (
        widths | {"Hint": 40} if has_ticks else {header: width for header, width in widths.items() if header != "Tick"}
    )
    at = {header: column for column, header in enumerate(widths, start=1)}
    sheet.put(HEADER_ROW, 1, list(widths), TEXT_HEADER, (1, len(widths)))
    points: list[Ref] = []
    marks: list[Ref] = []
    for number, task in enumerate(tasks, start=1):
        row, wording = HEADER_ROW + number, task.exercise
        if question := questions.get(task.id):
            sheet.put(row, at["Your answer"], None, replace(TYPED, overflow="wrap"), name=task.answer)
            sheet.allow(task.answer, _add(book.sheets["Lists"], task.title, question.choices))
        else:
            link = sheet.put(row, at["Your answer"], book.address(task.answer), styles.LINK)
            sheet.link(link, task.answer[0, 0])
        sheet.put(row, at["No."], number, styles.COUNTER.aligned("center"))
        sheet.put(row, at["Task"], task.title, styles.TOPIC)
        sheet.put(row, at["What to do"], wording.instruction, styles.PROSE)
        sheet.put(row, at["Equation"], wording.equation or None, _EQUATION)
        points.append(sheet.put(row, at["Points"], task.points, _POINTS))
        if has_ticks:  # a tick that judged a drop-down would give its answer away
            above = list(zip(tasks, marks, strict=False))
            tick = IF(task.answer.eq(""), TO_DO, ANSWERED) if question else _tick_for(task, above, solved)
            marks.append(sheet.put(row, at["Tick"], tick, styles.VERDICT))
            sheet.put(row, at["Hint"], wording.hint, _HINT)
    foot = HEADER_ROW + len(tasks) + 1
    sheet.put(foot, at["Your answer"], "In all", styles.CAPTION)
    sheet.put(foot, at["Points"], SUM(sheet.span(points)), styles.KEY_RESULT.aligned("center"))
    if has_ticks:
        column = sheet.span(marks, ours.TICKS)
        sheet.highlights += [
            (column, column.each.eq(PASSES), styles.ALL_WELL),
            (column, column.each.eq(FAILS), styles.WARNING),
            (column, column.each.eq(SHORT), styles.WARNING),
        ]
    if lists_definitions(model):
        _add(book.sheets["Lists"], "The predictors' definitions", definitions(model))
    sheet.least_widths |= {at[header]: width for header, width in widths.items()}
    sheet.frozen, sheet.repeated_row = (HEADER_ROW, 0), HEADER_ROW


def _tick_for(task: Task, earlier: Sequence[tuple[Task, Ref]], solved: Book) -> Expr:
    """A practice tick, which tests its task's identities, and tells a fill that stops short from a mistake.

    `earlier` has the ticks above it. While a fill stops short, one that does not pass points there.
    """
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


def describe_lists(sheet: Sheet, multipliers: Floats | None, parameters: int) -> None:
    heading(sheet, "Lists", "Other sheets read these. Leave them as they are.")
    if multipliers is not None:
        _add(sheet, "Check multipliers", multipliers.tolist(), names.MULTIPLIERS)
        _add(sheet, "Coefficient", np.arange(1, parameters + 1).tolist(), POSITIONS)


def _add(sheet: Sheet, header: str, values: Sequence[str | float], name: Ref | None = None) -> Ref:
    column = 1 + sum(block.place.row == HEADER_ROW + 1 for block in sheet.blocks)
    return Grid(sheet, HEADER_ROW + 1, len(values), column).add(header, values, styles.LABEL, name)
