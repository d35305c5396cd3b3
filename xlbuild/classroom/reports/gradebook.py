"""Filling in a copy of Canvas's gradebook or of Moodle's grading worksheet."""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

from xlbuild.classroom.manifest import Site, Student
from xlbuild.classroom.reports.owners import name_keys, unique
from xlbuild.classroom.reports.results import Result
from xlbuild.classroom.roster import HEADERS, is_points_row, listed_students, site_of
from xlbuild.classroom.text_table import TextTable, read_text_table
from xlbuild.errors import FileError, OptionError, counted, listed, quoted, suggestion
from xlbuild.reading import folded
from xlbuild.textfile import as_csv

NAME = "gradebook.csv"
_UNTOUCHED = ("ex", "excused", "n/a")  # Canvas has N/A where the work was not set for that student
_TITLE_AND_ID = re.compile(r"(.*?) ?\((\d+)\)")
_TOTALS = re.compile(r"(Current|Final|Override) (Score|Points|Grade|Status)")
_OUR_COMMENT = "Marked by xlbuild."
_CANVAS_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID"),
    *("SIS User ID", "SIS Login ID", "Integration ID", "Root Account", "Section"),
)
MOODLE_ORDER = (
    "Moodle skips a row whose grade was modified after the download, and uploading feedback can modify it. So download "
    f"the grading worksheet afresh and give it with --gradebook, then upload {NAME}, and only then feedback.zip."
)


@dataclass(frozen=True)
class Gradebook:
    table: TextTable
    site: Site
    column: int

    def possible(self, row: Sequence[str]) -> str:
        if self.site == "moodle":
            return self.table.cell(row, "Maximum grade")
        points = next((each for _, each in self.table.body() if is_points_row(each)), [])
        return points[self.column].strip() if self.column < len(points) else ""


def read_gradebook(path: Path, assignment: str | None) -> Gradebook:
    table = read_text_table(path, HEADERS)
    site = site_of(table)
    if site is None or (site == "moodle" and None in map(table.column, ("Grade", "Last modified (grade)"))):
        raise FileError(
            f"{path.name} is neither Canvas's gradebook (Student, ID, ..., Section) nor Moodle's grading worksheet "
            "(Identifier, Grade, Last modified (grade)). Download it again, with the site's language set to English.",
            option="gradebook",
        )
    column = _assignment(table, assignment) if site == "canvas" else table.column("Grade")
    assert column is not None
    gradebook = Gradebook(table, site, column)
    if table.column("Scale") is not None and table.column("Maximum grade") is None:
        raise FileError(f"In {path.name} the assignment is graded on a scale. Set it to points, and download it again.")
    for _, row, _ in listed_students(table):
        if (possible := gradebook.possible(row)) and _number(possible) is None:
            header = table.header.names[column]
            raise FileError(
                f"In {path.name}, {quoted(header)} has {quoted(possible)} for its points, and takes no marks."
            )
    return gradebook


def _assignment(table: TextTable, wanted: str | None) -> int:
    headers = table.header.names
    first = max(table.column(each) or 0 for each in ("Section", "SIS Login ID", "ID")) + 1
    columns = [at for at in range(first, len(headers)) if headers[at] and not _TOTALS.search(headers[at])]

    def spellings(header: str) -> list[str]:
        found = _TITLE_AND_ID.fullmatch(header)
        return [folded(each) for each in (header, *(found.groups() if found else ()))]

    if wanted is None:  # a column of notes has no number after its name
        matches = [at for at in columns if _TITLE_AND_ID.fullmatch(headers[at])] or columns
    else:
        matches = [at for at in columns if folded(wanted) in spellings(headers[at])]
    if len(matches) == 1:
        return matches[0]
    if not columns:
        raise FileError(f"{table.name} has no assignment. Create it in Canvas, and download the gradebook again.")
    if not matches:
        advice = suggestion(wanted, [headers[at] for at in columns])
        raise OptionError(f"{table.name} has no assignment {quoted(wanted)}. {advice}", option="assignment")
    choices = listed((quoted(headers[at]) for at in matches), "or", most=25)
    raise OptionError(
        f"Say which column of {table.name} takes the marks, with --assignment: {choices}.",
        option="assignment",
        values=[headers[at] for at in matches],
    )


def _number(text: str) -> float | None:
    """As Canvas reads one: the last mark is the decimal one."""
    found = re.fullmatch(r"([\d.,]*?)(?:[.,](\d+))?", text)
    return float(f"0{re.sub('[.,]', '', found[1])}.{found[2] or 0}") if found else None


def fill(
    gradebook: Gradebook, results: Sequence[Result], comment: Callable[[Result], list[str]]
) -> tuple[bytes, list[str]]:
    """The file, and notes on it. A student with no final mark keeps whatever the site has."""
    table = replace(gradebook.table, rows=[list(row) for row in gradebook.table.rows])
    rows = {number: (row, student) for number, row, student in listed_students(table)}
    matched = _match({number: student for number, (_, student) in rows.items()}, results, gradebook.site)
    filled: set[int] = set()
    unscaled = replaced = 0
    for number, result in matched.items():
        row = rows[number][0]
        row += [""] * (len(table.header.names) - len(row))
        is_locked = folded(table.cell(row, "Grade can be changed")) == "no"
        if result.final is None or is_locked or folded(row[gradebook.column]) in _UNTOUCHED:
            continue
        possible, total = gradebook.possible(row), sum(result.out_of.values())
        most = _number(possible) or total
        decimal = "," if re.search(r",\d+$", possible) else "."
        mark = round(result.final / total * most, 2)
        replaced += _number(row[gradebook.column]) not in (None, mark) and bool(row[gradebook.column])
        row[gradebook.column] = f"{mark:.2f}".replace(".", decimal)
        filled.add(number)
        unscaled += not _number(possible)
        if gradebook.site == "moodle" and (at := table.column("Feedback comments")) is not None:
            theirs = row[at].partition(_OUR_COMMENT)[0].removesuffix("<br>")
            row[at] = "<br>".join(filter(None, [theirs, _OUR_COMMENT, *map(escape, comment(result))]))
    notes = [f"Filled in {counted(len(filled), 'mark')} under {quoted(table.header.names[gradebook.column])}."]
    if replaced:
        notes.append(f"That replaces {counted(replaced, 'mark')} already there.")
    if unscaled:
        notes.append("It gives no points possible, so the marks are not scaled.")
    found = {result.student.id for result in matched.values()}
    if absent := [each.student.id for each in results if each.final is not None and each.student.id not in found]:
        notes.append(f"{table.name} has no row for {listed(absent)}.")
    upload = _for_canvas(table, gradebook.column, filled) if gradebook.site == "canvas" else table.rows
    return as_csv(upload, table.delimiter, table.has_bom), notes


def _for_canvas(table: TextTable, assignment: int, filled: Container[int]) -> list[list[str]]:
    """Canvas imports every cell, even an empty one, over whatever was entered since. So it gets only our marks."""
    columns = [*sorted(at for at in map(table.column, _CANVAS_IDENTITY) if at is not None), assignment]
    body = [row for number, row in table.body() if number in filled or is_points_row(row)]
    return [[row[at] if at < len(row) else "" for at in columns] for row in [table.rows[table.header.position], *body]]


def _match(rows: dict[int, Student], results: Sequence[Result], site: Site) -> dict[int, Result]:
    """By the surest sign first. The site's own number may look like someone else's student ID, so it comes late."""

    def ids(student: Student) -> set[str]:
        return {folded(each) for each in (student.id, *student.aliases) if each != student.site_id}

    def site_ids(result: Result) -> set[str]:
        sent = {work.upload.site_id for work in result.works if work.upload.site == site}
        return {result.student.site_id} if result.student.site_id else sent if len(sent) == 1 else set()

    def unpadded(student: Student) -> set[str]:
        return {each.lstrip("0") for each in ids(student)}  # a spreadsheet strips them from a CSV

    signs: list[tuple[Callable[[Student], Iterable[str]], Callable[[Result], Iterable[str]]]] = [
        (ids, lambda result: ids(result.student)),
        (lambda row: [row.site_id], site_ids),
        (unpadded, lambda result: unpadded(result.student)),
        (lambda row: [row.site_id, f"participant {row.site_id}"], lambda result: [folded(result.student.id)]),
        (lambda row: name_keys(row.name), lambda result: name_keys(result.student.name)),
    ]
    matched: dict[int, int] = {}  # each row's place among the results
    for of_row, of_result in signs:
        taken = set(matched.values())
        numbers = unique((key, n) for n, row in rows.items() if n not in matched for key in of_row(row))
        places = unique((key, n) for n, each in enumerate(results) if n not in taken for key in of_result(each))
        for key in sorted(numbers.keys() & places.keys()):
            if numbers[key] not in matched and places[key] not in taken:
                matched[numbers[key]] = places[key]
                taken.add(places[key])
    return {number: results[place] for number, place in matched.items()}
