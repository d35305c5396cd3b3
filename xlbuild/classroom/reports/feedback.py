"""What each student is told: which cell, what was wrong, and how to mend it."""

from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from xlbuild.classroom.reports.results import Result
from xlbuild.classroom.saving import packed
from xlbuild.classroom.submissions.inbox import name_on_site
from xlbuild.classroom.worksheet import Worksheet
from xlbuild.layout import Grid, heading
from xlbuild.xlsx import Book, styles

_SPREADSHEETS = (".xlsx", ".xls", ".ods")  # their programs open a workbook under any of these names


class Remark(NamedTuple):
    task: str
    points: str
    cell: str = ""
    fault: str = ""
    mending: str = ""


def remarks(result: Result, worksheet: Worksheet) -> Iterator[Remark]:
    if (work := result.work) is None:
        return
    for number, task in enumerate(worksheet.tasks, start=1):
        verdict, points, title = work.verdicts[task.id], result.points[task.id], f"{number}. {task.title}"
        if points is None:
            awaited = "Your instructor will mark this." if result.score is None else ""
            yield Remark(title, f"? of {task.points:g}", verdict.cell, awaited)
            continue
        earned = f"{points:g} of {task.points:g}"
        if points == task.points:
            yield Remark(title, earned)
        elif verdict.state != "wrong":
            yield Remark(title, earned, verdict.cell, "Your instructor set these points.")
        elif task.id in worksheet.questions:
            yield Remark(title, earned, verdict.cell, verdict.explanation, task.exercise.hint)
        else:
            mending = f"{'; '.join(task.exercise.equation.splitlines())}. {task.exercise.hint}"
            yield Remark(title, earned, verdict.cell, f"{verdict.mistake}. {verdict.explanation}", mending)


def _opening(result: Result) -> list[str]:
    student, total = result.student, sum(result.out_of.values())
    lines = [f"{student.name} ({student.id})" if student.name else student.id]
    lines.append("Your mark awaits review." if result.final is None else f"Mark: {result.final:g} out of {total:g}.")
    lines += [f"{work.upload.name} was not marked, because {work.problem}." for work in result.works if work.problem]
    return [*lines, f"From your instructor: {result.decision.comment}"] if result.decision.comment else lines


def as_plain_text(result: Result, worksheet: Worksheet) -> bytes:
    lines = [worksheet.model.title, *_opening(result), ""]
    for remark in remarks(result, worksheet):
        details = {"Cell": remark.cell, "What": remark.fault, "To mend it": remark.mending}
        lines += [f"{remark.task} ({remark.points})", *(f"    {key}: {text}" for key, text in details.items() if text)]
    return "\r\n".join([*lines, ""]).encode("utf-8-sig")


def in_brief(result: Result, worksheet: Worksheet) -> list[str]:
    """For a gradebook's comment."""
    lost = [each for each in remarks(result, worksheet) if each.fault]
    lines = [f"{each.task} ({each.points}), {each.cell}: {each.fault}" for each in lost]
    return [*lines, result.decision.comment] if result.decision.comment else lines


def _as_workbook(result: Result, worksheet: Worksheet) -> bytes:
    book, opening = Book("Feedback", ["Feedback"]), _opening(result)[:20]
    sheet = book.sheets["Feedback"]
    heading(sheet, f"Feedback: {worksheet.model.title}", *opening)
    if rows := list(remarks(result, worksheet)):
        grid = Grid(sheet, len(opening) + 4, len(rows))
        headers = ["Task", "Points", "Cell", "What was wrong", "How to mend it"]
        for header, column in zip(headers, zip(*rows, strict=True), strict=True):
            grid.add(header, [text or None for text in column], styles.PROSE)
    sheet.least_widths |= {1: 32, 2: 11, 3: 16, 4: 52, 5: 60}
    return packed(book)


def as_zip(results: Sequence[Result], worksheet: Worksheet) -> bytes:
    """Under the names by which Canvas and Moodle know whose each file is."""
    files = {}
    for result in results:
        upload = (result.work or result.works[0]).upload
        if upload.site == "canvas":  # it shows the file under the name of the student's own, so that must be its kind
            name = name_on_site(upload)
            files[name] = (_as_workbook if name.lower().endswith(_SPREADSHEETS) else as_plain_text)(result, worksheet)
        elif upload.site == "moodle":
            files[f"{name_on_site(upload)}file_/feedback.txt"] = as_plain_text(result, worksheet)
        else:
            files[f"{result.student.stem}.txt"] = as_plain_text(result, worksheet)
    buffer = BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            member = ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, data, ZIP_DEFLATED)
    return buffer.getvalue()
