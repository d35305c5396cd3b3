"""The Tasks sheet, and the Lists sheet that its drop-downs and ticks read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from xlbuild.classroom import names as ours
from xlbuild.classroom import ticks
from xlbuild.classroom.guide import TYPED
from xlbuild.classroom.instructions import Instructions
from xlbuild.classroom.questions import Question
from xlbuild.classroom.tasks import Task
from xlbuild.formula import Floats, Ref
from xlbuild.formula.functions import IF, SUM
from xlbuild.sheets.frame import TEXT_HEADER, Grid, heading
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Book, Sheet

HEADER_ROW = 4
_GOOD = styles.Highlight("1E5631", "E6F4EA")
_EQUATION = replace(styles.PROSE, name="Task's equation", italic=True)
_HINT = replace(styles.PROSE, name="Hint", colour=styles.GREY)
_POINTS = styles.FORMULA.aligned("center")


def describe(
    book: Book,
    tasks: Sequence[Task],
    questions: Mapping[str, Question],
    instructions: Instructions,
    checks: ticks.Ticks | None,
) -> None:
    sheet = book.sheets["Tasks"]
    heading(sheet, "Tasks")
    sheet.put(2, 1, "Work from the top. Each link leads to the task's cells.", styles.NOTE)
    headers = ["No.", "Task", "What to do", "Equation", "Your answer", "Points", *(["Tick", "Hint"] if checks else [])]
    sheet.put(HEADER_ROW, 1, headers, TEXT_HEADER, (1, len(headers)))
    points, marks = [], []
    for number, task in enumerate(tasks, start=1):
        row = HEADER_ROW + number
        if question := questions.get(task.id):
            words = (question.text, "", question.hint)
            sheet.put(row, 5, None, replace(TYPED, overflow="wrap"), name=task.answer)
            sheet.validations.append((task.answer, _choices(book.sheets["Lists"], question)))
            tick = IF(task.answer.eq(""), ticks.TO_DO, ticks.ANSWERED)  # more would give the answer away
        else:
            words = instructions.of(task.id)
            link = sheet.put(row, 5, str(book.places[task.answer.key]), styles.LINK)
            sheet.links.append((link, task.answer[0, 0]))
        sheet.put(row, 1, number, styles.COUNTER.aligned("center"))
        sheet.put(row, 2, task.title, styles.TOPIC)
        sheet.put(row, 3, words[0], styles.PROSE)
        sheet.put(row, 4, words[1] or None, _EQUATION)
        points.append(sheet.put(row, 6, task.points, _POINTS))
        if checks:
            marks.append(sheet.put(row, 7, tick if question else checks.of(task), styles.VERDICT))
            sheet.put(row, 8, words[2], _HINT)
    foot = HEADER_ROW + len(tasks) + 1
    sheet.put(foot, 5, "In all", styles.CAPTION.aligned("right"))
    sheet.put(foot, 6, SUM(sheet.span(points)), styles.KEY_RESULT.aligned("center"))
    if checks:
        column = sheet.span(marks, ours.TICKS)
        sheet.highlights += [
            (column, column.each.eq(ticks.PASSES), _GOOD),
            (column, column.each.eq(ticks.FAILS), styles.WARNING),
        ]
    sheet.least_widths |= {1: 6, 2: 20, 3: 58, 4: 46, 5: 24, 6: 9} | ({7: 16, 8: 42} if checks else {})
    sheet.frozen, sheet.repeated_row = (HEADER_ROW, 0), HEADER_ROW


def describe_lists(sheet: Sheet, multipliers: Floats | None, parameters: int) -> None:
    heading(sheet, "Lists", "Other sheets read these. Leave them as they are.")
    if multipliers is not None:
        _add(sheet, "Check multipliers", multipliers.tolist(), ticks.MULTIPLIERS)
        _add(sheet, "Coefficient", np.arange(1, parameters + 1).tolist(), ticks.POSITIONS)


def _choices(sheet: Sheet, question: Question) -> Ref:
    return _add(sheet, question.task.title, question.choices, None)


def _add(sheet: Sheet, header: str, values: Sequence[str | float], name: Ref | None) -> Ref:
    column = 1 + sum(block.place.row == HEADER_ROW + 1 for block in sheet.blocks)
    return Grid(sheet, HEADER_ROW + 1, len(values), column).add(header, values, styles.LABEL, name)
