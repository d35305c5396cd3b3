"""The class's marks as a table, and a workbook that shows which tasks went badly."""

from collections import Counter
from collections.abc import Sequence

from xlbuild.classroom.marks import Work
from xlbuild.classroom.reports.results import Result
from xlbuild.classroom.worksheet import Worksheet
from xlbuild.formula import Ref
from xlbuild.formula.functions import COUNT, IF, MAX, MIN, SUM
from xlbuild.layout import Form, Grid, heading
from xlbuild.textfile import as_csv, inert
from xlbuild.xlsx import Axis, Book, Chart, Series, Sheet, styles
from xlbuild.xlsx.charts import ROWS as CHART_ROWS


def figure(number: float | None) -> str:
    return "" if number is None else f"{round(number, 4):.10g}"


def grades_csv(results: Sequence[Result], worksheet: Worksheet) -> bytes:
    rows = [["id", "name", "score", "out_of", "flags", *worksheet.points]]
    for result in results:
        student, total = result.student, sum(worksheet.points.values())
        who = [inert(student.id), inert(student.name)]
        rows.append([*who, figure(result.score), figure(total), "; ".join(result.open_flags)])
        rows[-1] += map(figure, result.points.values())
    return as_csv(rows, bom=not all(cell.isascii() for row in rows for cell in row))


def describe(results: Sequence[Result], strays: Sequence[Work], worksheet: Worksheet) -> Book:
    book = Book(f"Class summary: {worksheet.model.title}", ["Summary", "Marks"])
    scores, columns = _marks(book.sheets["Marks"], results, worksheet)
    sheet, tasks = book.sheets["Summary"], worksheet.tasks
    heading(sheet, book.title)
    form, number = Form(sheet, 3, value_column=3), styles.FORMULA.showing("0.0")
    form.add("Students", len(results), styles.RECORD)
    form.add("With a mark", COUNT(scores), styles.FORMULA)
    form.add("Awaiting review", sum(result.awaits_review for result in results), styles.RECORD)
    mean = IF(COUNT(scores) > 0, SUM(scores) / COUNT(scores), "")
    form.add("Mean mark", mean, number, remark=f"Out of {sum(worksheet.points.values()):g}.")
    form.add("Lowest", MIN(scores), number)
    form.add("Highest", MAX(scores), number)
    chart_row = form.row + 1
    form.row = chart_row + CHART_ROWS
    form.section("The tasks")
    grid = form.grid(len(tasks))
    grid.count("No.")
    grid.add("Task", [task.title for task in tasks], styles.LABEL)
    ids = grid.add("Column", [task.id for task in tasks], styles.LABEL)
    points = grid.add("Points", [task.points for task in tasks], styles.FORMULA)
    shares = [
        IF(COUNT(column) > 0, 1 - SUM(column) / COUNT(column) / points[position, 0], 0)
        for position, column in enumerate(columns)
    ]
    lost = grid.stack("Share of points lost", shares, styles.KEY_RESULT.showing("0%"))
    works = [result.work for result in results]
    grid.add("The usual mistakes", [_usual(works, task.id) for task in tasks], styles.PROSE)
    axes = Axis("Task"), Axis("Share of points lost", "0%", 0, 1)
    sheet.draw(Chart("Which tasks went badly", *axes, [Series("Lost", ids, lost)], row=chart_row, width=120))
    if unread := [work for each in results for work in each.works if work.problem and not each.work] + list(strays):
        form.section("Files that were not marked", *(f"{work.upload.name}: {work.problem}." for work in unread))
    sheet.least_widths |= {1: 6, 2: 28, 6: 60}
    return book


def _marks(sheet: Sheet, results: Sequence[Result], worksheet: Worksheet) -> tuple[Ref, list[Ref]]:
    heading(sheet, "Marks", "A copy, for the summary. To change a mark, use review.xlsx.")
    grid, text = Grid(sheet, 5, len(results)), styles.LABEL.showing("@")
    grid.add("ID", [result.student.id for result in results], text)
    grid.add("Name", [result.student.name for result in results], text)
    scores = grid.add("Mark", [result.score for result in results], styles.KEY_RESULT)
    sheet.frozen, sheet.repeated_row = (5, 2), 5
    points = [grid.add(task, [each.points[task] for each in results], styles.FORMULA) for task in worksheet.points]
    return scores, points


def _usual(works: Sequence[Work | None], task: str) -> str | None:
    verdicts = (work.verdicts[task] for work in works if work)
    counts = Counter(verdict.mistake for verdict in verdicts if verdict.state == "wrong")
    return "; ".join(f"{mistake} ({count})" for mistake, count in counts.most_common(3)) or None
