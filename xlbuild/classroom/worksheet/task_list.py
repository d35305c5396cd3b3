"""The Tasks sheet, and the Lists sheet that its drop-downs and ticks read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.classroom.worksheet import ticks
from xlbuild.classroom.worksheet.guide import TYPED
from xlbuild.classroom.worksheet.questions import Question
from xlbuild.classroom.worksheet.steps import POSITIONS, definitions, lists_definitions
from xlbuild.families.lesson import Task
from xlbuild.families.model import Model
from xlbuild.formula import Floats, Ref
from xlbuild.formula.functions import IF, SUM
from xlbuild.layout import Grid, heading
from xlbuild.layout.frame import TEXT_HEADER
from xlbuild.xlsx import Book, Sheet, styles

HEADER_ROW = 4
_EQUATION = replace(styles.PROSE, name="Task's equation", italic=True)
_HINT = replace(styles.PROSE, name="Hint", colour=styles.GREY)
_POINTS = styles.FORMULA.aligned("center")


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
            tick = (
                IF(task.answer.eq(""), ticks.TO_DO, ticks.ANSWERED) if question else ticks.tick_for(task, above, solved)
            )
            marks.append(sheet.put(row, at["Tick"], tick, styles.VERDICT))
            sheet.put(row, at["Hint"], wording.hint, _HINT)
    foot = HEADER_ROW + len(tasks) + 1
    sheet.put(foot, at["Your answer"], "In all", styles.CAPTION)
    sheet.put(foot, at["Points"], SUM(sheet.span(points)), styles.KEY_RESULT.aligned("center"))
    if has_ticks:
        column = sheet.span(marks, ours.TICKS)
        sheet.highlights += [
            (column, column.each.eq(ticks.PASSES), styles.ALL_WELL),
            (column, column.each.eq(ticks.FAILS), styles.WARNING),
            (column, column.each.eq(ticks.SHORT), styles.WARNING),
        ]
    if lists_definitions(model):
        _add(book.sheets["Lists"], "The predictors' definitions", definitions(model))
    sheet.least_widths |= {at[header]: width for header, width in widths.items()}
    sheet.frozen, sheet.repeated_row = (HEADER_ROW, 0), HEADER_ROW


def describe_lists(sheet: Sheet, multipliers: Floats | None, parameters: int) -> None:
    heading(sheet, "Lists", "Other sheets read these. Leave them as they are.")
    if multipliers is not None:
        _add(sheet, "Check multipliers", multipliers.tolist(), names.MULTIPLIERS)
        _add(sheet, "Coefficient", np.arange(1, parameters + 1).tolist(), POSITIONS)


def _add(sheet: Sheet, header: str, values: Sequence[str | float], name: Ref | None = None) -> Ref:
    column = 1 + sum(block.place.row == HEADER_ROW + 1 for block in sheet.blocks)
    return Grid(sheet, HEADER_ROW + 1, len(values), column).add(header, values, styles.LABEL, name)
