"""Files as other programs save them, and as students rearrange them."""

import re
import shutil
import subprocess
from zipfile import ZipFile

import pytest
from classroom.pupil import CREDIT, ROWS, Pupil, grades, lost, marked
from classroom.worksheet.test_each_family import class_of
from openpyxl.chart import BarChart
from openpyxl.comments import Comment
from openpyxl.utils import coordinate_to_tuple, get_column_letter
from openpyxl.worksheet.table import Table
from support import Opened, need_program, run

from xlbuild.checking.engines import convert_in_libreoffice
from xlbuild.classroom.course import open_course


def test_the_example_at_full_size(tmp_path):
    need_program("soffice")
    assert run("init", "credit-scoring", tmp_path / "course") == 0
    (tmp_path / "roster.csv").write_text("id,name\nkey,Student 1\nblank,Student 2\nvalues,Student 3\n")
    course, inbox = tmp_path / "class", tmp_path / "in"
    assert run("class", tmp_path / "course" / CREDIT.name, "--roster", tmp_path / "roster.csv", "-o", course) == 0
    inbox.mkdir()
    shutil.copy(convert_in_libreoffice(course / "keys" / "key.xlsx", tmp_path / "office"), inbox / "1.xlsx")
    shutil.copy(course / "students" / "blank.xlsx", inbox / "2.xlsx")
    without_formulas(course / "keys" / "values.xlsx", inbox / "3.xlsx")
    assert run("grade", course, inbox, "-o", tmp_path / "marks") == 0
    marks = {
        student: (row["score"], row["out_of"], row["flags"]) for student, row in grades(tmp_path / "marks").items()
    }
    assert marks == {"key": ("25", "25", ""), "blank": ("0", "25", ""), "values": ("7", "25", "")}
    assert Opened(inbox / "2.xlsx").book.named("WeightMatrix").shape == (500, 500)


def without_formulas(source, target):
    with ZipFile(source) as original, ZipFile(target, "w") as copy:
        for name in original.namelist():
            copy.writestr(name, re.sub(rb"<f( [^>]*)?(/>|>[^<]*</f>)", b"", original.read(name)))


def test_what_libreoffice_gets_right_and_the_engine_does_not_is_left_for_review(course, finished, tmp_path):
    need_program("soffice")
    pupil = Pupil(finished, tmp_path / "work.xlsx")
    pupil.fill("Probabilities", "=(100*J10/(1+J10))%")  # ironcalc drops these brackets
    pupil.type("ZValues", [f"={z}+0*C2" for z in Pupil(finished, tmp_path / "z.xlsx").open()["ZValues"].tolist()])
    resaved = convert_in_libreoffice(pupil.save(), tmp_path / "office")
    assert set(Opened(resaved)["Ticks"]) == {"✓ Checks out", "Answered"}
    states = {task: verdict.state for task, verdict in marked(course, resaved).verdicts.items() if verdict.mistake}
    assert states == {"probability": "review", "z": "wrong"}


def test_true_counts_as_1_where_libreoffice_took_it_so(course, finished, tmp_path):
    need_program("soffice")
    pupil = Pupil(finished, tmp_path / "work.xlsx")
    for inputs, design in [("Sample", "Design"), ("NewInputs", "NewDesign")]:
        pupil.fill(pupil.column(design, 1), f'=({pupil.columns_of(inputs)["Home"]}="owner")')
    assert lost(marked(course, convert_in_libreoffice(pupil.save(), tmp_path / "office"))) == {}


def test_libreoffice_draws_the_sample_that_the_marker_expects(tmp_path):
    need_program("soffice")
    course = class_of(tmp_path, "logit", "--single-file", roster=None, rows=ROWS)
    pupil = Pupil(course / "students" / "worksheet.xlsx", tmp_path / "work.xlsx")
    pupil.type("StudentID", "a.b-07@example.org")
    resaved = convert_in_libreoffice(pupil.save(), tmp_path / "office")
    work, worksheet = marked(course, resaved), open_course(course).worksheet
    expected = worksheet.population.whole.data.rows.numbers[worksheet.pool.sample("A.B-07@example.org").rows]
    assert [Opened(resaved).read("Data", 10 + row, 2) for row in (0, ROWS - 1)] == expected[[0, -1]].tolist()
    assert (work.sample_of, work.flags, Opened(resaved).errors()) == ("a.b-07@example.org", {}, [])


def test_gnumerics_file_is_marked_alike(course, finished, tmp_path):
    subprocess.run([need_program("ssconvert"), "--recalc", finished, tmp_path / "saved.xlsx"], check=True)
    assert lost(marked(course, tmp_path / "saved.xlsx")) == {}


@pytest.mark.parametrize(
    "insertions",
    [
        [("Model", "rows", 1), ("Model", "rows", 10), ("Model", "columns", 10), ("Model", "columns", 1)],
        [("Guide", "rows", 2), ("Tasks", "rows", 8), ("Results", "rows", 2), ("Weights", "rows", 3)],
        [("Data", "columns", 5), ("Data", "rows", 30), ("Predict", "columns", 1), ("Predict", "rows", 9)],
    ],
)
def test_inserted_rows_and_columns_change_nothing(course, finished, tmp_path, insertions):
    pupil = Pupil(finished, tmp_path / "work.xlsx")
    pupil.fill("PValues", "=NORMSDIST(-ABS(C4))")
    model = pupil.open().model
    for sheet, lines, at in insertions:
        getattr(model, f"insert_{lines}")(pupil.book.sheetnames.index(sheet), at, 2)
        for name in model.get_defined_name_list():  # which Excel moves too, and ironcalc does not
            if name["scope"] is None and name["formula"].startswith(f"{sheet}!"):
                model.update_defined_name(name["name"], None, name["name"], None, moved(name["formula"], lines, at))
    model.evaluate()
    (tmp_path / "moved.xlsx").write_bytes(model.to_xlsx())
    work = marked(course, tmp_path / "moved.xlsx")
    assert (lost(work), work.flags) == ({"p": "One-tailed p"}, {})
    assert work.verdicts["p"].cell == ("Model!E7" if insertions[0][0] == "Model" else "Model!C5")


def moved(reference, lines, at):
    def shift(found):
        row, column = coordinate_to_tuple(found[1] + found[2])
        row, column = row + 2 * (lines == "rows" and row >= at), column + 2 * (lines == "columns" and column >= at)
        return f"${get_column_letter(column)}${row}"

    return re.sub(r"\$([A-Z]+)\$(\d+)", shift, reference)


def test_a_students_notes_tables_and_charts_do_no_harm(course, finished, tmp_path):
    pupil = Pupil(finished, tmp_path / "work.xlsx")
    pupil.book["Model"]["A1"].comment = Comment("Is this right?", "Student 1")
    pupil.book["Model"]["P1"].hyperlink = "https://example.org"
    pupil.book["Data"].add_table(Table(displayName="Loans", ref=f"A9:K{9 + ROWS}"))
    pupil.book.create_chartsheet("My chart", 0).add_chart(BarChart())
    pupil.book.create_sheet("Rough work", 1)["A1"] = "=1/0"
    pupil.fill(f"Model!H10:H{9 + ROWS}", "=LN(Loans[[#This Row],[Amount]]/Loans[[#This Row],[Income]])")
    work = marked(course, pupil.save())
    assert (lost(work), work.flags) == ({}, {})
