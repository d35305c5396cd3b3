"""The students in a roster: id and name, or what Canvas or Moodle exports."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from xlbuild.classroom.manifest import Site, Student
from xlbuild.classroom.text_table import TextTable, read_text_table
from xlbuild.errors import DataError, FileError, LimitError, listed, quoted
from xlbuild.reading import folded, tidy

MOST_STUDENTS, LONGEST_ID, LONGEST_NAME = 5_000, 64, 200

# In the order of preference: a student knows the first, and never sees the site's own number.
_CANVAS_IDS = ("SIS User ID", "SIS Login ID", "ID")
_IDS = ("id", "student id", "studentid", "student number", "ID number", "username", "email address", "email")
_NAMES = ("name", "full name", "student name", "student")
_FIRST, _LAST = ("first name", "firstname"), ("last name", "lastname", "surname")
HEADERS = (*_CANVAS_IDS, *_IDS, *_NAMES, *_FIRST, *_LAST, "Section", "Identifier", "Grade")

_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)  # by Windows


def site_of(table: TextTable) -> Site | None:
    def has(*headers: str) -> bool:
        return table.column(*headers) is not None

    if has("Student", "LastName") and has("ID") and has("Section", "SIS User ID", "SIS Login ID"):
        return "canvas"
    return "moodle" if has("Identifier") and has("Full name", "Grade") else None


def read_roster(path: Path) -> tuple[Site | None, list[Student]]:
    table = read_text_table(path, HEADERS)
    if site_of(table) is None and table.column(*_IDS) is None:
        raise FileError(
            f"{path.name} has no column of IDs: its header is {listed(map(quoted, table.header.names), most=6)}. "
            "Give it the header id,name, or use a gradebook as Canvas or Moodle exports it."
        )
    rows: dict[str, int] = {}
    students = []
    for number, row, student in listed_students(table):
        earlier = rows.setdefault(student.stem.casefold(), number)
        if any(map(tidy, row[len(table.header.names) :])):
            fault = " has more values than the header. Put quotes round a name with a comma in it."
        elif not student.id:
            fault = " has no ID. Give the student one, or delete the row."
        elif len(student.id) > LONGEST_ID:
            fault = f", the ID {quoted(student.id)} is longer than the limit of {LONGEST_ID} characters."
        elif re.fullmatch(r"\d[.,]\d+E\+\d+", student.id):
            fault = f", a spreadsheet has rounded the ID to {student.id}. Download the roster again."
        elif earlier != number:
            fault = (
                f", the ID {quoted(student.id)} is a duplicate of row {earlier}'s, or would make the same "
                "file name. Give each student one row and an ID of their own."
            )
        else:
            students.append(student)
            continue
        raise DataError(f"In {path.name}, row {number}{fault}", row=number)
    if not 0 < len(students) <= MOST_STUDENTS:
        raise LimitError(f"{path.name} lists {len(students):,} students, and a class has from 1 to {MOST_STUDENTS:,}.")
    return site_of(table), students


def listed_students(table: TextTable) -> Iterator[tuple[int, list[str], Student]]:
    site = site_of(table)
    for number, row in table.body():
        name = table.cell(row, *_NAMES) or f"{table.cell(row, *_FIRST)} {table.cell(row, *_LAST)}".strip()
        site_id = ""
        if site == "canvas":
            site_id = table.cell(row, "ID")
            is_named_test = sorted(re.findall(r"\w+", name.casefold())) == ["student", "test"]
            is_test = is_named_test and not table.cell(row, "SIS User ID")
            if is_test or is_points_row(row) or not (name or site_id):
                continue
        elif site == "moodle":
            site_id = "".join(re.findall(r"\d+$", table.cell(row, "Identifier")))
        first, *aliases = _ids(table, row, _CANVAS_IDS if site == "canvas" else _IDS, site_id)
        others = [each for each in aliases if each != site_id]
        yield number, row, Student(first, name[:LONGEST_NAME], file_stem(first), site_id, others)


def is_points_row(row: Sequence[str]) -> bool:
    return "points possible" in map(folded, row)


def _ids(table: TextTable, row: Sequence[str], headers: Sequence[str], site_id: str) -> list[str]:
    ids = [table.cell(row, header) for header in headers if table.column(header) is not None]
    if not site_id and table.column("id") is not None and not ids[0]:
        return [""]
    return list(dict.fromkeys(filter(None, ids))) or [site_id]


def file_stem(text: str) -> str:
    """A name that every system takes for one plain, visible file."""
    stem = re.sub(r"[^\w@.+ -]|^[. -]|[. ]$", "_", text).encode()[:150].decode(errors="ignore")
    return f"_{stem}" if _RESERVED.fullmatch(stem) or not stem else stem
