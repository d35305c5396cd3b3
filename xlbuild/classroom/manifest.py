"""A class folder's record of what was handed out. docs/teaching.md describes the folder."""

from pathlib import Path
from typing import Any, Literal

import msgspec

from xlbuild.errors import FileError
from xlbuild.textfile import read_bytes

FORMAT = 3
NAME, TABLE = "manifest.json", "table.json"
STUDENTS, KEYS = "students", "keys"
SHARED_STEM = "worksheet"

Site = Literal["canvas", "moodle"]


class Student(msgspec.Struct, frozen=True, omit_defaults=True):
    id: str  # empty for the one sample of a class with no roster
    name: str = ""
    stem: str = SHARED_STEM  # of the student's files
    site_id: str = ""  # the number by which Canvas or Moodle names a submission
    aliases: list[str] = []  # the roster's other IDs
    draw: int = 0  # how many samples were passed over as unfit
    case_draw: int = 0
    rows: list[int] = []  # of the table, where an older release drew them from another table
    case: list[float | str | bool | None] = []  # and then the new case's inputs


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    seed: int
    rows: int
    data: str  # the copy in the class folder
    sha256: str
    table_sha256: str = ""  # formats 1 and 2 store no table
    recipe: dict[str, Any]
    tasks: dict[str, float]
    site: Site | None = None
    core: list[int] = []  # in a single file, the rows that every sample has
    pool: list[int] = []  # and all the rows that samples are drawn from, in the Pool sheet's order
    amendments: dict[str, Any] = {}  # to an older release's recipe, which keep its model as it was
    students: list[Student] = []

    @property
    def roster(self) -> list[Student]:
        return [student for student in self.students if student.id]


class _Versioned(msgspec.Struct):
    format: int


def read_manifest(folder: Path) -> Manifest:
    path = folder / NAME
    if not path.is_file():
        raise FileError(f"{folder} is not a class folder: it has no {NAME}. Give the folder that xlbuild class wrote.")
    data = read_bytes(path)
    try:
        if (version := msgspec.json.decode(data, type=_Versioned).format) > FORMAT:
            raise FileError(f"{path} has format {version}, and this xlbuild reads up to {FORMAT}. Upgrade xlbuild.")
        return msgspec.json.decode(data, type=Manifest)
    except msgspec.DecodeError as error:
        raise FileError(f"{path} is damaged: {error}. Restore it from a copy.") from error
