"""The review sheet, in which the instructor settles flags and overrides marks. Marking again reads it back."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from xlbuild.classroom import marks
from xlbuild.classroom.manifest import Student
from xlbuild.classroom.reports.results import NO_FILE, Decision, Result
from xlbuild.classroom.roster import file_stem
from xlbuild.classroom.text_table import TextTable
from xlbuild.errors import DataError, FileError, quoted
from xlbuild.formula import Scalar
from xlbuild.layout import Grid, heading
from xlbuild.reading import folded
from xlbuild.reading.header import find_header
from xlbuild.reading.spreadsheet import as_typed, read_tabs
from xlbuild.textfile import read_bytes
from xlbuild.xlsx import Between, Book, styles

NAME = "review.xlsx"
HEADER_ROW = 7
ID, SETTLED, SCORE, COMMENT, VERSION = "ID", "Settled", "Your score", "Comment", "Version"
_STALE = "?"  # ends the version of a row whose decision was made on other work
_YES, _NO = ("yes", "y", "true", "x", "1", "ok"), ("", "no", "n", "false", "0")
_NAME, _MARK, _FLAGS, _DETAILS = "Name", "Mark", "Open flags", "Details"
_NEEDED = (ID, SETTLED, SCORE, COMMENT)
_TAB = "Review"


class Added(NamedTuple):
    """A column of the instructor's own."""

    header: str
    cells: Mapping[str, Scalar]  # by the students' folded IDs


class Entries(NamedTuple):
    decisions: Mapping[str, Decision] = {}
    columns: Sequence[Added] = ()


def read_entries(path: Path, out_of: Mapping[str, float]) -> Entries:
    if not path.exists():
        return Entries()
    cells = _cells(path)
    rows = as_typed(cells)
    table = TextTable(path.name, rows, find_header(rows, _NEEDED))
    if lost := [header for header in _NEEDED if table.column(header) is None]:
        raise FileError(
            f"{path} has lost its column {quoted(lost[0])}. Put the header back, or delete the file.", column=lost[0]
        )
    return Entries(_decisions(table, out_of, path), _added_columns(table, cells, out_of))


def _cells(path: Path) -> list[list[Any]]:
    """An added sheet may be a copy of ours, so another is taken only if ours was renamed."""
    tabs = read_tabs(read_bytes(path), path.name)
    grids = (tab.to_python(skip_empty_area=False) for name, tab in tabs.items() if name == _TAB or _TAB not in tabs)
    return max(grids, key=lambda cells: find_header(as_typed(cells), _NEEDED).matched, default=[])


def _added_columns(table: TextTable, cells: Sequence[Sequence[object]], tasks: Iterable[str]) -> list[Added]:
    headers = (ID, _NAME, _MARK, _FLAGS, _DETAILS, SETTLED, SCORE, COMMENT, VERSION, *tasks)
    ours, added = {table.column(header.replace("_", " ")) for header in headers}, []
    for at, header in enumerate(table.header.names):
        entries: dict[str, Scalar] = {}
        for number, row in table.body() if at not in ours else ():
            if row[at] and (student := folded(table.cell(row, ID))):
                cell = cells[number - 1][at]
                entries[student] = cell if isinstance(cell, int | float) else row[at]
        if at not in ours and (header or entries):
            added.append(Added(header, entries))
    return added


def _decisions(table: TextTable, out_of: Mapping[str, float], path: Path) -> dict[str, Decision]:
    decisions: dict[str, Decision] = {}
    for number, row in table.body():
        where, student = f"In {path}, row {number}", table.cell(row, ID)
        if (settled := folded(table.cell(row, SETTLED))) not in _YES + _NO:
            raise DataError(
                f"{where} has {quoted(settled)} under {SETTLED}. Write yes, or leave it empty.", column=SETTLED
            )
        given = {task: _number(table, row, task, points, where) for task, points in out_of.items()}
        decision = Decision(
            settled in _YES,
            _number(table, row, SCORE, sum(out_of.values()), where),
            {task: points for task, points in given.items() if points is not None},
            row[table.column(COMMENT) or 0].strip(),
            table.cell(row, VERSION),
        )
        if decision.changes_marks or decision.comment:
            if not student or student in decisions:
                raise DataError(f"{where} has no ID of its own. Give each student one row.")
            decisions[student] = decision
    return decisions


def _number(table: TextTable, row: Sequence[str], header: str, most: float, where: str) -> float | None:
    if not (text := table.cell(row, header.replace("_", " "))):
        return None
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        number = math.nan
    if not 0 <= number <= most + 1e-9:
        raise DataError(
            f"{where} has {quoted(text)} under {header}. Give a number from 0 to {most:g}, or none.", column=header
        )
    return number


def apply(decisions: Mapping[str, Decision], results: list[Result], out_of: Mapping[str, float]) -> None:
    """No decision is dropped: one on a student who has no result gets a row of its own."""
    by_id = {folded(result.student.id): result for result in results}
    for student, decision in decisions.items():
        if (result := by_id.get(folded(student))) is None:
            result = Result(Student(student, stem=file_stem(student)), out_of, flags=dict(NO_FILE))
            results.append(result)
        is_current = decision.version in ("", result.version) or (
            decision.settled and decision.version == result.version + _STALE
        )
        if decision.changes_marks and not is_current:
            result.flags[marks.CHANGED_SINCE] = (
                "The work or its flags are new. Your entries wait until you settle it again."
            )
            decision = replace(decision, settled=False)
        result.decision = decision


def describe(results: Sequence[Result], out_of: Mapping[str, float], added: Sequence[Added]) -> Book:
    book = Book("Review", [_TAB])
    sheet = book.sheets[_TAB]
    heading(
        sheet,
        "Review",
        "Fill in the cream cells, save, close, and run the same xlbuild grade again. Columns that you add are kept.",
        f"{SETTLED}: yes accepts the mark. {SCORE} replaces it. Points under a task replace that task's.",
        "A task that could not be marked needs points from you. The student sees your comment, and no flags.",
    )
    rows = sorted(results, key=lambda result: (not result.awaits_review, not result.open_flags))
    grid, decisions = Grid(sheet, HEADER_ROW, len(rows)), [result.decision for result in rows]
    text, typed = styles.LABEL.showing("@"), replace(styles.INPUT, align="left", overflow="wrap").showing("@")
    grid.add(ID, [result.student.id for result in rows], text)
    grid.add(_NAME, [result.student.name for result in rows], text)
    grid.add(_MARK, [result.score for result in rows], styles.FORMULA, equation=f"of {sum(out_of.values()):g}")
    flags = grid.add(_FLAGS, ["\n".join(result.open_flags) or None for result in rows], styles.PROSE)
    sheet.highlight(flags, flags.each.ne(""), styles.WARNING)
    grid.add(_DETAILS, [_details(result) for result in rows], styles.PROSE)
    settled = grid.add(SETTLED, ["yes" if each.settled else None for each in decisions], typed)
    score = grid.add(SCORE, [each.score for each in decisions], styles.INPUT)
    sheet.validations += [(settled, ("yes", "no")), (score, Between(0, sum(out_of.values())))]
    grid.add(COMMENT, [each.comment or None for each in decisions], typed)
    for task, points in out_of.items():
        cells = grid.add(task, [each.points.get(task) for each in decisions], styles.INPUT, equation=f"of {points:g}")
        sheet.allow(cells, Between(0, points))
    versions = [result.version + (_STALE if marks.CHANGED_SINCE in result.flags else "") for result in rows]
    grid.add(VERSION, versions, styles.RECORD)
    for column in added:
        entries = [column.cells.get(folded(result.student.id)) for result in rows]
        is_text = any(isinstance(entry, str) for entry in entries)
        sheet.least_widths[grid.column] = 36 if is_text else 10
        grid.add(column.header, entries, typed.showing("General") if is_text else styles.INPUT)
    sheet.least_widths = dict.fromkeys(range(3, grid.column), 10) | {4: 24, 5: 64, 8: 36} | sheet.least_widths
    sheet.printed = replace(sheet.extent, columns=8)
    sheet.frozen, sheet.repeated_row = (HEADER_ROW, 2), HEADER_ROW
    return book


def _details(result: Result) -> str | None:
    lines = [f"File: {result.work.upload.name}"] if result.work else []
    return "\n".join([*lines, *result.flags.values()])[:3000] or None
