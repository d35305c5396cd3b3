"""A class keeps its rows whatever becomes of reading. The folders in `older` hold simulated data.

Commit b421c4c wrote format-1, and read its merged cells as blanks. Commit 760ae19 wrote the others: it merged the
genotypes AA, Aa and aa, read the level NA as a blank, and dropped the rows with Subtotal in an unused column.
"""

import json
import shutil

import pytest
from classroom.pupil import CREDIT, lost, make_class
from support import ROOT, loans, run

from xlbuild.classroom import course as courses
from xlbuild.classroom.course import open_course
from xlbuild.classroom.marking.marker import Marker
from xlbuild.classroom.marks import Upload
from xlbuild.classroom.migration.handed_out import read_handed_out
from xlbuild.errors import InputError

OLDER = ROOT / "tests" / "classroom" / "migration" / "older"
CLASSES = {
    "format-1": ("007", [OLDER / "format-1" / "class-data.xlsx", "default ~ age + owner", "--rows", 40]),
    "format-2": ("a1", [OLDER / "format-2" / "class-data.csv", "m ~ x + g", "--model", "multinomial"]),
    "format-2-single": ("a1", [OLDER / "format-2" / "class-data.csv", "y ~ x + g", "--single-file"]),
}


def mark(course, path):
    work = Marker(open_course(course), course).mark(Upload(path.name), path)
    return work.sample_of, work.flags, lost(work)


def manifest_of(course):
    return json.loads((course / "manifest.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", CLASSES)
def test_an_older_folder_is_marked_and_joined_as_it_was_made(tmp_path, name):
    (student, command), course = CLASSES[name], shutil.copytree(OLDER / name, tmp_path / "class")
    old_key, is_single = OLDER / name / "keys" / f"{student}.xlsx", name.endswith("single")
    assert mark(course, old_key) == (student, {}, {})
    assert manifest_of(course)["format"] == 3

    (roster := tmp_path / "late.csv").write_text(f"id\n{student}\nlate\n")
    assert run("class", *command, "--roster", roster, "-o", course) == 0
    assert mark(course, old_key) == (student, {}, {})
    assert mark(course, course / "keys" / "late.xlsx") == ("late", {}, {})
    for stem in [student] if is_single else [each["stem"] for each in manifest_of(OLDER / name)["students"]]:
        assert read_handed_out(course, stem, is_single) == read_handed_out(OLDER / name, stem, is_single)


def test_a_late_student_draws_from_the_whole_file_in_the_keys_spelling(tmp_path):
    course = shutil.copytree(OLDER / "format-2", tmp_path / "class")
    rows = open_course(course).worksheet.population.whole.data.rows
    lines = (course / "class-data.csv").read_text(encoding="utf-8").splitlines()
    assert rows.numbers.tolist() == [number for number, line in enumerate(lines, 1) if ",NA," not in line][1:]
    assert [level.casefold() for level in rows.columns["g"].levels] == ["aa", "bb", "eu"]


def test_a_folder_that_cannot_be_written_to_is_still_marked(tmp_path, monkeypatch):
    def refuse(path, data):
        raise InputError(f"Cannot write {path}.")

    monkeypatch.setattr(courses, "save", refuse)
    course = shutil.copytree(OLDER / "format-2", tmp_path / "class")
    assert mark(course, course / "keys" / "b2.xlsx") == ("b2", {}, {})
    assert manifest_of(course)["format"] == 2


def test_marking_reads_the_stored_table_and_not_the_data(tmp_path):
    loans().assign(n=range(120)).to_csv(data := tmp_path / "loans.csv", index=False)
    (recipe := tmp_path / "r.toml").write_text(
        f'data = "{data.name}"\nformula = "default ~ . - loan"\nwhere = "n < 110"\nskip = [2, 3]\n'
    )
    course = make_class(tmp_path, recipe=recipe)
    (course / "class-data.csv").unlink()
    assert mark(course, course / "keys" / "s2.xlsx") == ("s2", {}, {})
    rows = open_course(course).worksheet.population.whole.data.rows
    assert (rows.numbers.tolist(), list(rows.columns)) == (
        [*range(4, 112)],
        ["default", "age", "income", "region", "owner"],
    )


def test_the_same_command_makes_good_a_lost_table(tmp_path):
    table = (course := make_class(tmp_path)) / "table.json"
    stored, manifest = table.read_bytes(), manifest_of(course)
    table.unlink()
    make_class(tmp_path)
    assert (table.read_bytes(), manifest_of(course)) == (stored, manifest)


def test_someone_elses_table_is_not_replaced(tmp_path):
    (table := tmp_path / "table.json").write_text("mine")
    assert (run("class", CREDIT, "-o", tmp_path), table.read_text()) == (2, "mine")
