"""A bad file is reported, and the rest are marked."""

import io
import os
from functools import partial
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
import pytest
from classroom.pupil import Pupil, grades
from classroom.test_grade import zipped
from support import patched, run

from xlbuild.classroom import grading
from xlbuild.classroom.submissions import inbox, unpacking
from xlbuild.classroom.workers import Failure, Limits, in_workers


def test_broken_files_are_reported_and_nothing_is_unpacked_outside(course, tmp_path, capsys, monkeypatch):
    key = course / "keys" / "007.xlsx"
    with ZipFile(bomb := io.BytesIO(), "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("[Content_Types].xml", "")
        with archive.open("xl/workbook.xml", "w") as part:
            for _ in range(unpacking.LARGEST_UNPACKED // 10**6 + 1):
                part.write(b" " * 10**6)
    openpyxl.Workbook().save(unrelated := io.BytesIO())
    entities = '<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><workbook'
    files = {
        "../../escaped.xlsx": key.read_bytes(),
        "s2.xlsx": key.read_bytes()[:5000],
        "old.xls": b"\xd0\xcf\x11\xe0....",
        "empty.xlsx": b"",
        "bomb.xlsx": bomb.getvalue(),
        "unrelated.xlsx": unrelated.getvalue(),
        "entities.xlsx": patched(key, tmp_path / "e.xlsx", "xl/workbook.xml", "<workbook", entities).read_bytes(),
        "cut.xlsx": patched(key, tmp_path / "c.xlsx", "xl/worksheets/sheet4.xml", "</row>", "").read_bytes(),
        "large.xlsx": b"0" * 3_000_001,
    }
    monkeypatch.setattr(inbox, "LARGEST_FILE", 3_000_000)
    (tmp_path / "a" / "b").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "a" / "b")
    assert run("grade", course, zipped(tmp_path / "in.zip", files)) == 0
    marks = {student: (row["score"], row["flags"]) for student, row in grades(tmp_path / "a/b/marks").items()}
    assert marks == {"007": ("25", ""), "s2": ("", "unreadable"), "s3": ("", "missing")}
    assert not list(tmp_path.parent.rglob("escaped.xlsx"))
    told = capsys.readouterr().out
    for name, reason in [
        ("s2.xlsx", "it is not an .xlsx workbook"),
        ("old.xls", "it has a password, or is an old .xls"),
        ("empty.xlsx", "it is empty"),
        ("bomb.xlsx", "it unpacks to more than"),
        ("unrelated.xlsx", "it is not this class's worksheet"),
        ("entities.xlsx", "it is not an .xlsx workbook"),
        ("cut.xlsx", "it is damaged"),
        ("large.xlsx", "it is larger than"),
    ]:
        assert f"{name}, because {reason}" in told


@pytest.mark.skipif(os.name == "nt", reason="Windows makes links only for administrators")
def test_a_link_to_a_key_is_not_followed(course, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "007.xlsx").symlink_to(course / "keys" / "007.xlsx")
    assert run("grade", course, tmp_path / "in", "-o", tmp_path / "marks") == 0
    assert grades(tmp_path / "marks")["007"]["flags"] == "unreadable"


def test_a_formula_without_end_is_stopped(course, tmp_path, monkeypatch, capsys):
    (tmp_path / "in").mkdir()
    pupil = Pupil(course / "keys" / "007.xlsx", tmp_path / "in" / "007.xlsx")
    pupil.fill("Model!P10:P1000", "=SUMPRODUCT(_xlfn.SEQUENCE(1000,1000)*A10)")
    pupil.save()
    Pupil(course / "keys" / "s2.xlsx", tmp_path / "in" / "s2.xlsx").save()
    monkeypatch.setattr(grading, "LIMITS", Limits(seconds=3))
    assert run("grade", course, tmp_path / "in", "-o", tmp_path / "marks") == 0
    assert "007.xlsx, because it took over 3 seconds" in capsys.readouterr().out
    assert grades(tmp_path / "marks")["s2"]["score"] == "25"


def test_a_job_that_swells_or_crashes_costs_only_itself():
    jobs = ["(len(held := b'x' * 200_000_000), __import__('time').sleep(30))", "__import__('os')._exit(1)", "1 + 1"]
    results = dict(in_workers(partial(partial, eval), jobs, Limits(memory=100e6)))
    assert results == {
        0: Failure("it needed over 100 MB of memory"),
        1: Failure("it crashed the process that worked on it"),
        2: 2,
    }
