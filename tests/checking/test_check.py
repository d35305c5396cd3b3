"""Each check can fail."""

import os
import random
import re
import sys
from zipfile import ZipFile

import pandas as pd
import pytest
from support import edited, graded_loans, loans, need_engine, patched, run, shared

import xlbuild
from xlbuild.checking import check_workbook
from xlbuild.checking.engines import convert_in_libreoffice
from xlbuild.checking.lint import lint
from xlbuild.checking.stored import positions, read_stored
from xlbuild.formula import Place

MODEL, BOOK = "Model", "xl/workbook.xml"
TOTAL = "<f>SUM(H10:H49)</f>"


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    xlbuild.fit(loans(40), "default ~ age").save(path := tmp_path_factory.mktemp("check") / "a.xlsx")
    return path


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice", "gnumeric"])
def test_wrong_stored_values_are_found(built, tmp_path, engine, capsys):
    need_engine(engine)
    covariance = read_stored(built).named("Covariance")
    path = built
    for cell in (Place("Model", 20, 7), Place("Results", covariance.last_row, 4)):
        path = with_wrong_value(path, tmp_path / f"{cell.sheet}.xlsx", cell, 1.0001)
    assert run("check", built, "--engine", engine) == 0
    assert run("check", path, "--engine", engine) == 1
    assert re.findall(r"(\S+): stored", capsys.readouterr().out) == [f"Results!D{covariance.last_row}", "Model!G20"]


def test_results_that_differ_from_pythons_are_found(built, tmp_path, capsys):
    need_engine("libreoffice")
    changed = edited(built, tmp_path / "b.xlsx", {"CoefficientSource": "Newton"}, {("age", 0): 99})
    assert run("check", convert_in_libreoffice(changed, tmp_path / "saved")) == 1
    report = capsys.readouterr().out
    assert "Coefficient: age is" in report
    assert "(Data has been edited)" in report
    assert ": stored" not in report


@pytest.mark.parametrize(
    ("part", "old", "new", "words"),
    [
        (MODEL, TOTAL, "<f>SUM(H10:H49</f>", "not valid syntax"),
        (MODEL, TOTAL, '<f t="shared" ref="H1" si="99">SUM(Data!$B$10)</f>', "shared and names another sheet"),
        (MODEL, TOTAL, "<f>1+*2</f>", "not valid syntax"),
        (MODEL, TOTAL, "<f>SUMPRODUCT(TRANSPOSE(Design))</f>", "not array-entered"),
        (MODEL, TOTAL, "<f>SUMPRODUCT(IF(Outcome=1,1,0))</f>", "not array-entered"),
        (MODEL, TOTAL, "<f>SUM(2*H10:H49)</f>", "not array-entered"),
        (MODEL, TOTAL, "<f>MAX(ABS(Outcome))</f>", "not array-entered"),
        (MODEL, TOTAL, "<f>NORM.S.DIST(1,TRUE)</f>", "_xlfn."),
        (MODEL, TOTAL, f'<f>"{"x" * 256}"</f>', "text over 255"),
        (MODEL, TOTAL, f"<f>{'1+' * 5000}1</f>", "10,001 characters"),
        (MODEL, TOTAL, f"<f>{'ABS(' * 65}1{')' * 65}</f>", "nested"),
        (MODEL, TOTAL, f"<f>SUM({'1,' * 255}1)</f>", "255 arguments"),
        (MODEL, TOTAL, '<f t="array" ref="H1:H3">1</f>', "overlaps"),
        (MODEL, "<v>1</v>", "<v>nan</v>", "the value is nan"),
        (MODEL, '<c r="A11"', '<c r="A10"', "written twice"),
        (MODEL, "Solver,Newton", "Solver," * 40, "list is over 255"),
        (MODEL, 'ref="A1:K49"', 'ref="A1:B2"', "dimension"),
        (BOOK, 'name="Cutoff"', 'name="tax1"', "looks like a cell"),
        (BOOK, 'name="Cutoff"', 'name="rc"', "looks like a cell"),
        (BOOK, 'name="Cutoff"', 'name="DESIGN"', "defined twice"),
    ],
    ids=lambda value: value[:24],
)
def test_lint(built, tmp_path, part, old, new, words):
    assert any(words in fault for fault in lint(read_stored(patched(built, tmp_path / "b.xlsx", part, old, new))))


def test_files_that_are_not_ours(tmp_path, capsys):
    (tmp_path / "text.xlsx").write_text("no workbook")
    loans().to_excel(tmp_path / "plain.xlsx", engine="openpyxl")
    for name, words in [("text", "not an .xlsx"), ("plain", "no Checks sheet"), ("absent", "There is no file")]:
        assert run("check", tmp_path / f"{name}.xlsx") == 2
        assert words in capsys.readouterr().err


def test_a_sheet_that_declares_entities_is_refused(built, tmp_path, capsys):
    path = patched(built, tmp_path / "b.xlsx", MODEL, "<worksheet", '<!DOCTYPE a [<!ENTITY e "1">]><worksheet')
    assert run("check", path) == 2
    assert "damaged" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice"])
def test_file_names_that_are_not_utf_8(tmp_path, engine):
    need_engine(engine)
    loans(40).to_csv(data := tmp_path / os.fsdecode(b"pr\xeats.csv"), index=False)
    assert run("build", data, "default ~ age", "-o", data.with_suffix(".xlsx")) == 0
    assert run("check", data.with_suffix(".xlsx"), "--engine", engine) == 0


def with_wrong_value(path, target, cell, factor):
    part = f"xl/worksheets/sheet{list(read_stored(path).sheets).index(cell.sheet) + 1}.xml"
    with ZipFile(path) as archive:
        start, value = re.search(f'(<c r="{cell.address()}".*?<v>)(.*?)<', archive.read(part).decode()).groups()
    return patched(path, target, part, start + value, f"{start}{float(value) * factor}")


def test_a_wrong_value_in_any_formula_is_found(tmp_path):
    frame = graded_loans(40)
    xlbuild.fit(frame, "default ~ age + owner", model="ordered-probit").save(path := tmp_path / "a.xlsx")
    choose, spoiled = random.Random(3), []
    for sheet in read_stored(path).sheets.values():
        values = {at: sheet.values[at] for at in sorted(sheet.calculated)}
        sizeable = [at for at, value in values.items() if isinstance(value, float) and abs(value) > 0.01]
        for at in choose.sample(sizeable, min(4, len(sizeable))):
            spoiled.append(Place(sheet.name, *at))
            path = with_wrong_value(path, tmp_path / f"{len(spoiled)}.xlsx", spoiled[-1], 1.002)
    assert len(spoiled) > 50
    assert {fault.partition(":")[0] for fault in check_workbook(path).findings[0].faults} == set(map(str, spoiled))


def test_the_probit_on_ratios_with_wild_outliers(tmp_path):
    firms = pd.read_csv(shared("corporate_rating.csv"))
    ratios = firms.select_dtypes("number").assign(y=firms.Rating.isin(["AAA", "AA", "A", "BBB"]))
    xlbuild.fit(ratios, "y ~ .", model="probit", sheets="none").save(path := tmp_path / "a.xlsx")
    assert run("check", path) == 0
    book = read_stored(path)
    for name in ("TrialCoefficients", "TrialSteps"):  # in a trial where rounding is magnified
        trial = [at for at in positions(book.named(name)) if at[0] == book.named(name).row + 11]
        cell = Place("Newton", *max(trial, key=lambda at: abs(book.sheets["Newton"].values[at])))
        path = with_wrong_value(path, tmp_path / f"{name}.xlsx", cell, 1.05)
        assert f"{cell}: stored" in "".join(check_workbook(path).findings[0].faults)
