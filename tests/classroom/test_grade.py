"""From a course site's zip to its gradebook."""

import csv
import io
import re
import shlex
import shutil
from zipfile import ZipFile

import openpyxl
import pytest
from classroom.pupil import CREDIT, Pupil, change, grades, make_class
from classroom.test_class import CANVAS, MOODLE
from classroom.worksheet.test_each_family import class_of
from support import ROOT, Opened, run

from xlbuild.classroom.grading import Request, grade_class
from xlbuild.classroom.handout import hand_out
from xlbuild.recipe import recipe_for

ONE_TAILED = {"PValues": "=1-NORMSDIST(ABS(C4))"}
UNKNOWN = {"ZValues": "=MYMACRO(C2)"}


def work_of(course, student, tmp_path, formulas=()):
    return (
        change(Pupil(course / "keys" / f"{student}.xlsx", tmp_path / "draft.xlsx"), dict(formulas)).save().read_bytes()
    )


def zipped(path, files):
    with ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def grade(course, tmp_path, files, *options):
    assert run("grade", course, zipped(tmp_path / "in.zip", files), "-o", tmp_path / "marks", *options) == 0
    return {student: (row["score"], row["flags"]) for student, row in grades(tmp_path / "marks").items()}


def review(tmp_path, **rows):
    book = openpyxl.load_workbook(tmp_path / "marks" / "review.xlsx")
    headers, *body = book["Review"].iter_rows(min_row=7)
    for row in body:
        for header, cell in zip(headers, row, strict=True):
            cell.value = rows.get(row[0].value, {}).get(header.value, cell.value)
    book.save(tmp_path / "marks" / "review.xlsx")


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def test_canvas_from_roster_to_gradebook(tmp_path):
    course = make_class(tmp_path, roster=CANVAS)
    files = {
        "1student_LATE_501_9001_my homework (2).xlsx": work_of(course, "007", tmp_path, ONE_TAILED),
        "2student_502_9002_final.xlsx": work_of(course, "s2", tmp_path, UNKNOWN),
        "2student_502_9003_notes.pdf": b"%PDF",
        "3student_503_9004_s2.xlsx": work_of(course, "s3", tmp_path),
    }
    options = ["--gradebook", tmp_path / "roster.csv", "--assignment", "logit"]
    assert grade(course, tmp_path, files, *options) == {
        "007": ("24", ""),
        "s2": ("", "review a formula"),
        "s3": ("25", ""),
    }
    assert rows_of((tmp_path / "marks" / "gradebook.csv").read_text()) == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Logit (12)"],
        ["    Points Possible", "", "", "", "", "50.00"],
        ["1, Student", "501", "007", "one", "A", "48.00"],  # and no row for the flagged or the excused
    ]
    assert list(grades(tmp_path / "marks")["007"])[:6] == ["id", "name", "score", "out_of", "flags", "predictors"]

    feedback = (tmp_path / "marks" / "feedback" / "007.txt").read_text(encoding="utf-8")
    assert all(words in feedback for words in ["24 out of 25", "Model!C5", "One-tailed p", "p = 2 Φ(−|z|)"])
    with ZipFile(tmp_path / "marks" / "feedback.zip") as archive:
        assert set(archive.namelist()) == {name for name in files if name.endswith(".xlsx")}
        assert "One-tailed p" in Opened(tmp_path / archive.extract(next(iter(files)), tmp_path)).text("Feedback")
    summary = Opened(tmp_path / "marks" / "summary.xlsx", "ironcalc")
    tasks = summary.table("Column", "Share of points lost", "The usual mistakes")
    assert tasks.loc["p"].tolist() == [pytest.approx(1 / 3), "One-tailed p (1)"]
    assert "xl/charts/chart1.xml" in ZipFile(tmp_path / "marks" / "summary.xlsx").namelist()

    review(tmp_path, s2={"z": 0.5, "Comment": "=Half for the macro"})
    assert grade(course, tmp_path, files, *options)["s2"] == ("24.5", "")
    assert rows_of((tmp_path / "marks" / "gradebook.csv").read_text())[3] == [
        "2, Student",
        "502",
        "",
        "s2",
        "A",
        "49.00",
    ]


def test_moodle_with_a_plain_roster(course, tmp_path, capsys):
    (tmp_path / "sheet.csv").write_text(
        MOODLE.replace(",s2,", ",,").replace("Student 2", "Renamed"), encoding="utf-8-sig"
    )
    files = {
        "Student 1_71_assignsubmission_file/a.xlsx": work_of(course, "007", tmp_path),
        "Renamed_72_assignsubmission_file_/b.zip": zipped(
            io.BytesIO(), {"b.xlsx": work_of(course, "s2", tmp_path, ONE_TAILED)}
        ).getvalue(),
        "Student 3_73_assignsubmission_file_c.xlsx": work_of(course, "s3", tmp_path),
        "__MACOSX/._a.xlsx": b"x",
    }
    marks = grade(course, tmp_path, files, "--gradebook", tmp_path / "sheet.csv")
    assert marks == {"007": ("25", ""), "s2": ("24", ""), "s3": ("25", "")}
    _, *rows = rows_of((tmp_path / "marks" / "gradebook.csv").read_text(encoding="utf-8-sig"))
    assert [(row[5], row[8]) for row in rows] == [("80.00", "-"), ("76.80", "-"), ("40.00", rows_of(MOODLE)[3][8])]
    assert rows[1][9].startswith("See me<br>Marked by xlbuild.<br>10. The p-values (0 of 1), Model!C5")
    assert re.search("afresh.*then upload gradebook.csv.*then feedback.zip", capsys.readouterr().out)
    assert "Renamed_72_assignsubmission_file_/feedback.txt" in ZipFile(tmp_path / "marks" / "feedback.zip").namelist()


def test_copies_are_flagged_and_held_back_from_the_gradebook(course, tmp_path):
    (tmp_path / "book.csv").write_text(CANVAS.replace("7.50,EX", "7.50,"))
    key = work_of(course, "007", tmp_path)
    disguised = work_of(course, "007", tmp_path, {"StudentID": ["s3"]})
    files = {"1student_501_1_a.xlsx": key, "2student_502_2_a.xlsx": key, "3student_503_3_a.xlsx": disguised}
    assert grade(course, tmp_path, files, "--gradebook", tmp_path / "book.csv", "--assignment", "12") == {
        "007": ("25", "duplicate"),
        "s2": ("25", "another student's sample; duplicate"),
        "s3": ("25", "another student's sample"),
    }
    assert [row[1] for row in rows_of((tmp_path / "marks" / "gradebook.csv").read_text())] == ["ID", ""]
    assert "another" not in (tmp_path / "marks" / "feedback" / "s3.txt").read_text(encoding="utf-8")


def test_the_review_survives_late_work_but_never_rules_on_it_unseen(course, tmp_path):
    early = {"x.xlsx": work_of(course, "007", tmp_path), "y.xlsx": work_of(course, "007", tmp_path, ONE_TAILED)}
    early["z.xlsx"] = work_of(course, "s2", tmp_path)
    assert grade(course, tmp_path, early) == {"007": ("25", "duplicate"), "s2": ("25", ""), "s3": ("", "missing")}
    review(tmp_path, **{"007": {"Settled": "Yes"}, "s2": {"Your score": 20}, "s3": {"Your score": 0}})
    late = {"late.xlsx": work_of(course, "s3", tmp_path)}
    for _ in range(2):
        marks = grade(course, tmp_path, late)
        assert marks == {"007": ("25", ""), "s2": ("20", ""), "s3": ("25", "changed since review")}
    review(tmp_path, s3={"Your score": 22, "Settled": "yes"})
    assert grade(course, tmp_path, early | late) == {"007": ("25", ""), "s2": ("20", ""), "s3": ("22", "")}

    review(tmp_path, s3={"Your score": "lots"})
    assert run("grade", course, tmp_path / "in.zip", "-o", tmp_path / "marks") == 2


def test_what_the_instructor_adds_to_the_results_is_kept(course, tmp_path, capsys):
    folder, files = tmp_path / "marks", {"a.xlsx": work_of(course, "007", tmp_path)}
    grade(course, tmp_path, files)
    book = openpyxl.load_workbook(folder / "review.xlsx")
    sheet = book["Review"]
    sheet.insert_cols(3)
    rows = {sheet.cell(row, 1).value: row for row in (8, 9, 10)}
    sheet["C7"], sheet[f"C{rows['s3']}"], sheet[f"C{rows['007']}"] = "Days late", 2.5, "007"
    sheet[f"AD{rows['s2']}"], sheet["A13"], sheet["C13"] = "=SUM(1,2)", "In all", 2.5
    sheet[f"AC{rows['s2']}"] = "Was ill"
    book.copy_worksheet(sheet).cell(7, 31, "A wider copy")
    sheet[f"H{rows['s2']}"] = 10
    book.save(folder / "review.xlsx")
    openpyxl.load_workbook(folder / "summary.xlsx").save(folder / "summary.xlsx")
    (folder / "feedback" / "007.txt").write_text("Well done")
    (folder / "grades.csv").write_text("Mine")
    names = ["review.xlsx", "summary.xlsx", "feedback/007.txt", "grades.csv"]
    edited = {folder / "edited" / name.replace(".", "-1."): (folder / name).read_bytes() for name in names}

    late = {"b.xlsx": work_of(course, "s3", tmp_path, UNKNOWN)}  # which moves to the top
    for _ in range(2):
        assert grade(course, tmp_path, late) == {"007": ("25", ""), "s2": ("10", ""), "s3": ("", "review a formula")}
        table = openpyxl.load_workbook(folder / "review.xlsx")["Review"].iter_rows(min_row=7, values_only=True)
        assert [(row[0], row[-2], row[-1]) for row in table] == [
            ("ID", "Days late", ""),
            ("s3", 2.5, None),
            ("007", "007", None),
            ("s2", None, "Was ill"),
        ]
    assert {path: path.read_bytes() for path in (folder / "edited").rglob("*.*")} == edited
    told = capsys.readouterr().out
    assert all(str(path) in told for path in edited)


def test_late_work_replaces_earlier_work_only_if_it_is_no_worse(course, tmp_path):
    early = {"a.xlsx": work_of(course, "007", tmp_path), "b.xlsx": work_of(course, "s2", tmp_path, ONE_TAILED)}
    late = {"c.xlsx": (course / "students" / "007.xlsx").read_bytes(), "d.xlsx": work_of(course, "s2", tmp_path)}
    grade(course, tmp_path, early)
    assert grade(course, tmp_path, late) == {"007": ("25", "duplicate"), "s2": ("25", ""), "s3": ("", "missing")}


def test_files_of_another_class_are_said_to_be(course, tmp_path, capsys):
    grade(make_class(tmp_path / "other", rows=70), tmp_path, {"a.xlsx": work_of(course, "007", tmp_path)})
    assert "the right class?" in capsys.readouterr().out


def test_with_no_roster_students_name_themselves(tmp_path):
    course = make_class(tmp_path, roster=None)
    typed = work_of(course, "worksheet", tmp_path, {"StudentID": ["+1"], "StudentName": ["@SUM(1)"]})
    files = {"a.xlsx": typed, "Student 2.xlsx": (course / "students" / "worksheet.xlsx").read_bytes()}
    assert grade(course, tmp_path, files) == {"Student 2": ("0", ""), "'+1": ("25", "")}
    assert grades(tmp_path / "marks")["'+1"]["name"] == "'@SUM(1)"


def test_a_single_file_with_a_wrong_id_or_none_is_flagged(tmp_path):
    course = class_of(tmp_path, "logit", "--single-file")
    files = {
        "007.xlsx": work_of(course, "007", tmp_path, {"StudentID": ["7"]}),
        "s2.xlsx": (course / "students" / "worksheet.xlsx").read_bytes(),
        "other.xlsx": work_of(course, "s3", tmp_path),
    }
    marks = grade(course, tmp_path, files)
    assert (marks["007"][1], marks["s2"], marks["s3"]) == ("ID not on the roster", ("0", "no ID"), ("25", ""))


@pytest.mark.parametrize(
    ("text", "options", "complaint"),
    [
        (CANVAS, [], 'with --assignment: "Quiz (11)" or "Logit (12)"'),
        (CANVAS, ["--assignment", "Logot (12)"], 'Did you mean "Logit (12)"'),
        (CANVAS, ["--assignment", "Current Score"], "has no assignment"),
        (MOODLE.replace("Maximum Grade", "Scale"), [], "graded on a scale"),
        ("id,name\n1,a\n", [], "neither Canvas's gradebook"),
    ],
)
def test_an_unusable_gradebook_is_refused_before_any_marking(course, tmp_path, capsys, text, options, complaint):
    (tmp_path / "book.csv").write_text(text)
    assert (
        run("grade", course, course / "keys", "-o", tmp_path / "m", "--gradebook", tmp_path / "book.csv", *options) == 2
    )
    assert complaint in capsys.readouterr().err
    assert not (tmp_path / "m").exists()


def test_nothing_of_the_instructors_is_overwritten(course, tmp_path):
    (tmp_path / "grades.csv").write_text("mine")
    shutil.copy(course.parent / "roster.csv", tmp_path / "gradebook.csv")
    for folder in (tmp_path, tmp_path / "grades.csv", course / "students", course / "keys"):
        assert run("grade", course, course / "keys", "-o", folder) == 2
    assert (tmp_path / "grades.csv").read_text() == "mine"


def test_both_commands_report_their_progress(tmp_path):
    (tmp_path / "roster.csv").write_text("id\n" + "\n".join("abcde"))
    seen = []
    hand_out(recipe_for(CREDIT, {"rows": 60}), tmp_path / "roster.csv", tmp_path / "c", lambda *now: seen.append(now))
    grade_class(Request(tmp_path / "c", tmp_path / "c" / "keys", tmp_path / "m"), lambda *now: seen.append(now))
    assert [share for stage, share in seen if stage == "Writing"] == [n / 10 for n in range(1, 11)]
    assert [share for stage, share in seen if stage == "Marking"] == [None, *(n / 5 for n in range(1, 6))]
    assert {row["score"] for row in grades(tmp_path / "m").values()} == {"25"}


def test_the_manuals_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "teaching.md").read_text(encoding="utf-8")
    (tmp_path / "roster.csv").write_text(CANVAS)
    (tmp_path / "gradebook.csv").write_text(CANVAS)
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        words = shlex.split(line)[1:]
        if "submissions.zip" in words:
            zipped(tmp_path / "submissions.zip", {"a_501_1_a.xlsx": (tmp_path / "class/keys/007.xlsx").read_bytes()})
        assert run(*words, *["--rows", 60] * (words[0] == "class")) == 0
    assert rows_of((tmp_path / "marks" / "gradebook.csv").read_text())[2][5] == "50.00"
