"""Every kind of workbook holds only the forms that Excel writes itself. A new kind gets a test here."""

import re
import shutil

import openpyxl
import pytest
from classroom.pupil import make_class
from openpyxl.formula.translate import Translator
from support import ROOT, foreign_forms, graded_loans, is_binary, loans, patched, run, save

import xlbuild
from xlbuild.checking.stored import read_stored
from xlbuild.families import FAMILIES
from xlbuild.formula import join
from xlbuild.formula.functions import IF
from xlbuild.xlsx import Book
from xlbuild.xlsx.styles import FORMULA

FORMULA_TEXT = "default ~ age + owner + log(income)"


def data_for(model):
    return loans(80) if is_binary(model) else graded_loans(80)


@pytest.mark.parametrize("model", FAMILIES)
def test_each_family_with_every_sheet(model, tmp_path):
    options = {"sheets": "all", "holdout": 0.2, "weights": "copies", "id": "loan", "spare_rows": 3}
    options |= {"switches": True} if is_binary(model) else {"select": "backward", "significance": 0.99}
    xlbuild.fit(data_for(model).assign(copies=2), FORMULA_TEXT, model=model, **options).save(tmp_path / "all.xlsx")
    xlbuild.fit(data_for(model), FORMULA_TEXT, model=model).save(tmp_path / "default.xlsx")
    assert foreign_forms(*tmp_path.iterdir()) == {}


def test_a_scorecard(tmp_path):
    xlbuild.fit(loans(600), "default ~ .", scorecard=True, holdout=0.2).save(path := tmp_path / "card.xlsx")
    assert foreign_forms(path) == {}


@pytest.mark.parametrize("model", [name for name in FAMILIES if is_binary(name)])
def test_the_paste_workbook(model, tmp_path):
    xlbuild.save_blank(path := tmp_path / "blank.xlsx", model=model, rows=30, predictors=3)
    assert foreign_forms(path) == {}
    book = read_stored(path)
    last_used = max(row for row, _ in book.sheets["Paste"].values)
    assert last_used > book.named("PasteArea").last_row  # so that Google Sheets imports the area
    texts = [formula.text for sheet in book.sheets.values() for formula in sheet.formulas]
    rows_read = [int(row) for text in texts for row in re.findall(r"Paste!\$?[A-Z]+\$?\d+:\$?[A-Z]+\$?(\d+)", text)]
    assert 0 < max(rows_read) <= last_used


@pytest.mark.parametrize("model", FAMILIES)
@pytest.mark.parametrize("option", [["--mode", "practice"], ["--mode", "exam", "--single-file"]], ids=lambda x: x[1])
def test_worksheets_and_keys(model, option, tmp_path):
    graded_loans(300).assign(binary=loans(300).default).to_csv(data := tmp_path / "loans.csv", index=False)
    formula = f"{'binary' if is_binary(model) else 'default'} ~ age + owner"
    assert run("class", data, formula, "--model", model, "--rows", 40, "--seed", 1, "-o", tmp_path, *option) == 0
    assert len(files := list(tmp_path.glob("*/*.xlsx"))) == 2
    assert foreign_forms(*files) == {}


def test_review_summary_and_feedback(tmp_path):
    course = make_class(tmp_path)
    (inbox := tmp_path / "inbox").mkdir()
    shutil.copy(course / "keys" / "007.xlsx", inbox / "studentone_11_22_work.xlsx")
    assert run("grade", course, inbox, "-o", marks := tmp_path / "marks") == 0
    shutil.unpack_archive(marks / "feedback.zip", marks)
    assert len(files := list(marks.glob("*.xlsx"))) == 3
    assert foreign_forms(*files) == {}


def test_the_monitoring_report(tmp_path):
    loans(400).to_csv(data := tmp_path / "loans.csv", index=False)
    card = xlbuild.scorecard(data, "default ~ .", holdout=0.2, output=tmp_path / "card.xlsx").path
    xlbuild.score(card, data, report=(report := tmp_path / "report.xlsx"))
    assert foreign_forms(report) == {}


def test_the_examples_in_output():
    assert foreign_forms(*(ROOT / "output").rglob("*.xlsx")) == {}


def test_the_script_finds_a_shared_formula_that_names_another_sheet(tmp_path):
    xlbuild.fit(loans(30), "default ~ age").save(path := tmp_path / "a.xlsx")
    shared = '<f t="shared" ref="B10" si="99">IF(Data!'
    assert len(foreign_forms(patched(path, tmp_path / "b.xlsx", "Model", "<f>IF(Data!", shared))) == 1


def test_each_cell_gets_the_formula_that_filling_would_give_it(tmp_path):
    """Rows pass 9, 99 and 999 at other places on the two sheets, columns pass Z, and texts look like addresses."""
    book, shape = Book("Fills", ["A1 to B2", "Copy"]), (1100, 3)
    source, copy = book.sheets.values()
    table, row = source.put(95, 25, 1, FORMULA, shape), source.put(1, 1, 2, FORMULA, (1, 3))
    copy.put(2, 1, table.each * row.each + table[0, 0] * 1e-7, FORMULA, shape)
    copy.put(2, 4, IF(table.each > 0, join("B2 & 50%!", table[:, 0].each), 0), FORMULA, shape)
    sheet = openpyxl.load_workbook(save(book, tmp_path / "a.xlsx"))["Copy"]
    assert sheet["A2"].value == "='A1 to B2'!Y95*'A1 to B2'!A$1+'A1 to B2'!$Y$95*1E-07"
    for origin, cells in [("A2", "A2:C1101"), ("D2", "D2:F1101")]:
        filled = Translator(sheet[origin].value, origin)
        assert all(cell.value == filled.translate_formula(cell.coordinate) for row in sheet[cells] for cell in row)
