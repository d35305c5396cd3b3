"""The class folder, and the rosters that it is made from."""

import json
import re
import shutil
import subprocess
from zipfile import ZipFile

import ironcalc
import numpy as np
import pandas as pd
import pytest
from classroom.pupil import CREDIT, ROSTER, Pupil, lost, make_class, marked
from support import ROOT, Opened, loans, need_program, run

from xlbuild.classroom.course import open_course
from xlbuild.classroom.roster import read_roster
from xlbuild.classroom.worksheet import languages
from xlbuild.errors import InputError
from xlbuild.xlsx import checksum

CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (11),Logit (12),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,10.00,50.00,(read only)
"1, Student",501,007,one,A,9.00,,90
"2, Student",502,,s2,A,EX,,80
"3, Student",503,s3,three,A,7.50,EX,75
"Student, Test",599,,0123456789abcdef0123456789abcdef01234567,A,,,
"""
MOODLE = """Identifier,"Full name","ID number","Email address",Status,Grade,"Maximum Grade","Grade can be changed","Last modified (grade)","Feedback comments"
"Participant 71","Student 1",007,one@example.org,Submitted,,80.00,Yes,-,
"Participant 72","Student 2",s2,two@example.org,Submitted,,80.00,Yes,-,See me
"Participant 73","Student 3",s3,three@example.org,Submitted,40.00,80.00,No,"Monday, 1 June 2026, 9:00 AM",
"""  # noqa: E501


def roster_of(tmp_path, text, encoding="utf-8"):
    (tmp_path / "roster.csv").write_bytes(text.encode(encoding))
    return read_roster(tmp_path / "roster.csv")[1]


@pytest.mark.parametrize(
    "text",
    [
        ROSTER,
        CANVAS,
        CANVAS.replace(",", ";"),
        MOODLE,
        "\ufeffFirst name,Last name,ID number,Email address\nS,1,007,a@example.org\nS,2,s2,\nS,3,s3,\n",
        "Econometrics, autumn\r\n\r\nName;Student_ID\r\nStudent 1; 007 \r\n;\r\nStudent 2;s2\r\nStudent 3;s3\r\n",
        "ID\n007\ns2\ns3",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_rosters_give_the_ids_that_students_know(tmp_path, text, encoding):
    assert [student.id for student in roster_of(tmp_path, text, encoding)] == ["007", "s2", "s3"]


def test_ids_become_safe_file_names(tmp_path):
    students = roster_of(tmp_path, "id,name\n../up,a\nCON,b\n21/045,c\nNA,d\n.x.,e\na:b\\c,f\n")
    assert [student.stem for student in students] == ["_._up", "_CON", "21_045", "NA", "_x_", "a_b_c"]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("id,name\nab,x\nAB,y\n", 'row 3, the ID "AB" is a duplicate of row 2'),
        ("id,name\na/b,x\na_b,y\n", "duplicate"),
        ("id,name\n1,x\n,y\n", "row 3 has no ID"),
        ("id,name\n1,Student, One\n", "more values than the header"),
        ('id,name\n1,"Student\n2,Other\n', "quote that is not closed"),
        ("id,name\n1.23457E+11,x\n", "has rounded the ID"),
        ("007,Student 1\n008,Student 2\n", "no column of IDs"),
        ("id,name\n", "lists 0 students"),
        ("", "is empty"),
    ],
)
def test_a_bad_roster_is_refused(tmp_path, text, complaint):
    with pytest.raises(InputError, match=complaint):
        roster_of(tmp_path, text)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.xlsx")}


def test_a_late_student_changes_no_one_elses_file(course, tmp_path):
    (tmp_path / "late.csv").write_text("id,name\ns3,Student 3\ns2,Student 2\n")
    first = make_class(tmp_path, roster="id,name\n007,Student 1\n")
    assert run("class", CREDIT, "--rows", 60, "--roster", tmp_path / "late.csv", "-o", first, "--add") == 0
    assert contents(first) == contents(course)
    assert sorted(contents(course)) == [f"{d}/{s}.xlsx" for d in ("keys", "students") for s in ("007", "s2", "s3")]


def test_students_have_their_own_samples_and_applicants(course):
    files = [Opened(path) for path in (course / "students").iterdir()]
    assert len({tuple(each["Sample"]) for each in files}) == len({tuple(each["NewInputs"]) for each in files}) == 3
    assert sorted(each["StudentID"] for each in files) == ["007", "s2", "s3"]


def test_a_stored_class_keeps_its_samples_and_names(course, tmp_path):
    """Folders that were handed out depend on these: a change needs a new format."""
    worksheet, single = open_course(course).worksheet, open_course(make_class(tmp_path, "--single-file")).worksheet
    sample = worksheet.population.sample("007", 0, 0)
    assert sample.rows[:4].tolist() == [3837, 2060, 559, 2859]
    first, second, *_ = worksheet.population.whole.data.case_inputs.columns
    assert [each.item() for each in sample.case[:2]] == [first.values[3903].item(), second.values[1483].item()]
    assert single.pool.sample("007").rows[-4:].tolist() == [444, 1570, 26, 591]
    assert {task.id: task.answer.key for task in worksheet.tasks} == {
        "predictors": "Design",
        "odds": "Odds",
        "probability": "Probabilities",
        "log_likelihood": "LogLikelihood",
        "solver": "Coefficients",
        "weights": "WeightMatrix",
        "covariance": "Covariance",
        "standard_errors": "StdErrors",
        "z": "ZValues",
        "p": "PValues",
        "new_case": "NewProbability",
        **{name: f"Answer{name.capitalize()}" for name in ("significant", "strongest", "direction", "verdict")},
    }


def test_the_seed_is_random_unless_given(tmp_path):
    for name in "ab":
        assert run("class", CREDIT, "--rows", 60, "-o", tmp_path / name) == 0
    assert sorted(contents(tmp_path / "a")) == ["keys/worksheet.xlsx", "students/worksheet.xlsx"]
    assert len({json.loads((tmp_path / name / "manifest.json").read_text())["seed"] for name in "ab"}) == 2


@pytest.mark.parametrize("options", [[], ["--single-file"]])
def test_every_sample_can_be_fitted_though_a_level_is_rare(tmp_path, options):
    frame = loans(300)
    frame["region"] = np.where(frame.index < 14, "Rare", "Usual")
    frame.to_csv(tmp_path / "loans.csv", index=False)
    (tmp_path / "r.toml").write_text('data = "loans.csv"\nformula = "default ~ age + region"\n')
    opened = open_course(make_class(tmp_path, *options, recipe=tmp_path / "r.toml", rows=30))
    worksheet, students = opened.worksheet, opened.manifest.students
    samples = [worksheet.pool.sample(f"id{n}") for n in range(50)] if options else map(worksheet.sample_of, students)
    rows = [sample.rows for sample in samples]
    assert len({frozenset(each) for each in rows}) == len(rows)
    assert all(len(set(each)) == 30 for each in rows)
    assert all((pd.crosstab(frame.region[each], frame["default"][each]) > 0).sum(axis=None) == 4 for each in rows)
    assert options or any(student.draw for student in students)


def test_the_recipe_chooses_tasks_and_points_and_the_rest_is_given(tmp_path):
    recipe = CREDIT.read_text(encoding="utf-8").replace(
        "credit_data.csv", (CREDIT.parent / "credit_data.csv").as_posix()
    )
    (tmp_path / "r.toml").write_text(f"{recipe}\n[tasks]\nprobability = 1.5\nstandard-errors = 4\n", encoding="utf-8")
    course = make_class(tmp_path, recipe=tmp_path / "r.toml", roster=None)
    assert open_course(course).manifest.tasks == {"probability": 1.5, "standard_errors": 4}
    worksheet, key = (Opened(course / each / "worksheet.xlsx", "ironcalc") for each in ("students", "keys"))
    assert (worksheet["Odds"], worksheet["NewProbability"], worksheet.errors()) == (key["Odds"], None, [])
    assert {*worksheet["Covariance"], *worksheet["PValues"], worksheet["LogLikelihood"]} - {key["LogLikelihood"]} == {
        ""
    }
    assert lost(marked(course, course / "keys" / "worksheet.xlsx")) == {}


def test_above_500_rows_the_weights_are_a_column(tmp_path):
    course = make_class(tmp_path, roster=None, rows=501)
    assert Opened(course / "students" / "worksheet.xlsx").book.named("WeightMatrix").shape == (15, 15)
    assert lost(marked(course, course / "keys" / "worksheet.xlsx")) == {}


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--rows", 61], "differs in its rows"),
        (["--mode", "exam", "--seed", 5], "differs in its mode and seed"),
        (["--rows", 4040], "too few to draw samples"),
        (["--rows", 5], "None of 200 samples"),
        (["--title", "Pr\udceat"], '"Pr?t" is not text in UTF-8'),
        (["--mode", "quiz"], '"practice" or "exam"'),
    ],
)
def test_a_class_is_never_replaced_unasked(course, capsys, options, complaint):
    before = contents(course)
    assert run("class", CREDIT, "--roster", course.parent / "roster.csv", "-o", course, "--rows", 60, *options) == 2
    assert complaint in capsys.readouterr().err
    assert contents(course) == before


def test_force_leaves_no_file_of_the_old_class(tmp_path):
    make_class(tmp_path)
    course = make_class(tmp_path, "--mode", "exam", "--force", roster="id\ns2\n")
    assert sorted(contents(course)) == ["keys/s2.xlsx", "students/s2.xlsx"]
    assert "Hint" not in Opened(course / "students" / "s2.xlsx").text("Tasks")


@pytest.mark.parametrize(
    ("name", "old", "new", "complaint"),
    [
        ("manifest.json", '"format": 3', '"format": 4', "Upgrade xlbuild"),
        ("manifest.json", '"seed"', '"weed"', "is damaged"),
        ("table.json", "good", "bad", "has changed since"),
    ],
)
def test_a_folder_that_was_tampered_with_is_refused(tmp_path, name, old, new, complaint):
    path = make_class(tmp_path, roster=None) / name
    path.write_text(path.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
    with pytest.raises(InputError, match=complaint):
        open_course(path.parent)


def test_the_guide_translates_the_functions_that_the_tasks_use(course):
    key, model = Opened(course / "keys" / "007.xlsx"), ironcalc.create("names")
    formulas = [each.text for sheet in ("Model", "Weights", "Predict") for each in key.book.sheets[sheet].formulas]
    assert set(re.findall(r"(\w+)\(", " ".join(formulas))) - {"COUNT", "IFERROR"} <= set(languages.FUNCTIONS)
    assert "SUMPRODUCT is SUMMENPRODUKT" in key.text("Guide")
    names = [name for name in languages.FUNCTIONS if name != "NORMSDIST"]  # which ironcalc leaves in English
    for row, name in enumerate(names, start=1):
        model.set_user_input(0, row, 1, f"={name}(B1)")
    for position, language in enumerate(["de", "fr", "es"]):
        model.set_language(language)
        theirs = [model.get_cell_formula(0, row, 1) for row in range(1, len(names) + 1)]
        assert theirs == [f"={languages.FUNCTIONS[name][position]}(B1)" for name in names]


@pytest.mark.parametrize("folder", ["students", "keys"])
def test_the_files_are_valid_ooxml(course, folder):
    assert subprocess.run([need_program("ooxml-validator"), course / folder / "007.xlsx"], check=False).returncode == 0


def test_the_committed_worksheet_and_key_are_current(tmp_path):
    assert run("class", CREDIT, "--seed", 1, "-o", tmp_path) == 0
    for folder, name in [("students", "worksheet.xlsx"), ("keys", "key.xlsx")]:
        fresh, committed = Opened(tmp_path / folder / "worksheet.xlsx"), Opened(ROOT / "output" / "worksheet" / name)
        assert fresh.book.names == committed.book.names
        for sheet in fresh.book.sheets.keys() - {"Weights"}:  # which is slow to read, and follows from Model
            assert fresh.book.sheets[sheet].formulas == committed.book.sheets[sheet].formulas
            pairs = zip(fresh.by_address(sheet).values(), committed.by_address(sheet).values(), strict=True)
            assert all(new == old or abs(new - old) <= 1e-9 * (1 + abs(old)) for new, old in pairs)


def as_an_old_release_wrote(path):
    """With other bytes, under a seal that names no release."""
    with ZipFile(path) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    properties = parts.pop(checksum.PART)
    with ZipFile(path, "w") as copy:
        for name, xml in parts.items():
            copy.writestr(name, xml + b"\n")
        copy.writestr(
            checksum.PART,
            re.sub(rb"[0-9a-f]{64}[^<]*", checksum.filled_in(checksum.PLACEHOLDER.encode(), copy)[:64], properties),
        )


def edit(path):
    pupil = Pupil(path, path)
    pupil.type("Guide!D1", "Due on Friday")
    return pupil.save().read_bytes()


def test_an_older_releases_files_are_renewed_unless_they_were_edited(course, tmp_path, capsys):
    folder = shutil.copytree(course, tmp_path / "class")
    for name in contents(folder).keys() - {"keys/007.xlsx"}:  # as if a run was cut short after that one
        as_an_old_release_wrote(folder / name)
    edited = edit(folder / "students" / "s2.xlsx")
    make_class(tmp_path, roster="id,name\n007,Student 1\n")
    assert contents(folder) == contents(course) | {"students/s2.xlsx": edited}
    told = capsys.readouterr().out
    assert "Renewed 2 worksheets and 2 keys" in told
    assert re.findall(r"\S+\.xlsx", told) == [str(folder / "students" / "s2.xlsx")]


def test_a_current_folder_is_not_written_again(course, tmp_path, capsys):
    folder = shutil.copytree(course, tmp_path / "class")
    edit(folder / "students" / "s2.xlsx")
    before = {path: path.stat().st_mtime_ns for path in folder.rglob("*.xlsx")}
    make_class(tmp_path)
    assert {path: path.stat().st_mtime_ns for path in folder.rglob("*.xlsx")} == before
    assert ".xlsx" not in capsys.readouterr().out


def test_force_keeps_every_file_that_was_edited(course, tmp_path, capsys):
    folder, edited = shutil.copytree(course, tmp_path / "class"), {}
    for number, mode in enumerate(["exam", "practice"], start=1):
        for name in ("students/s2", "keys/s3"):
            edited[f"{name}-{number}.xlsx"] = edit(folder / f"{name}.xlsx")
        make_class(tmp_path, "--mode", mode, "--force")
    assert contents(folder) == contents(course) | {f"edited/{name}": data for name, data in edited.items()}
    told = capsys.readouterr().out
    assert all(str(folder / "edited" / name) in told for name in edited)


def test_a_roster_of_strangers_is_not_merged_unasked(course, tmp_path, capsys):
    folder = shutil.copytree(course, tmp_path / "class")
    (tmp_path / "next.csv").write_text("id\nt1\n")
    command = ["class", CREDIT, "--rows", 60, "--roster", tmp_path / "next.csv", "-o", folder]
    assert run(*command) == 2
    assert re.search("shares no student.*--add", capsys.readouterr().err)
    assert (contents(folder), len(open_course(folder).manifest.students)) == (contents(course), 3)
    assert run(*command[:-1], tmp_path / "mistyped", "--add") == 2
    assert run(*command, "--force") == 0
    assert sorted(contents(folder)) == ["keys/t1.xlsx", "students/t1.xlsx"]
