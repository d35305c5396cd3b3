"""Scoring with a fitted workbook that is no scorecard."""

import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import statsmodels.formula.api as smf
from support import Opened, edited, graded_loans, is_binary, loans, need_program, run

import xlbuild
from xlbuild.checking.engines import convert_in_libreoffice
from xlbuild.families import FAMILIES

FORMULA = "default ~ age + region + log(income)"


def by_statsmodels(data, new):
    return smf.logit(FORMULA.replace("log", "np.log"), data).fit(disp=0).predict(new).to_numpy()


@pytest.fixture(scope="module")
def workbook(tmp_path_factory):
    path = tmp_path_factory.mktemp("fitted") / "loans.xlsx"
    xlbuild.fit(loans().assign(ref=range(120)), FORMULA, id="ref", missing={"age": [-1]}).save(path)
    return path


@pytest.fixture
def new():
    return loans(40, seed=2).drop(columns="default")


def test_a_logit_agrees_with_statsmodels_and_keeps_the_index(workbook, new, capsys):
    new.index = new.index[::-1]
    scores = xlbuild.score(workbook, new).scores
    assert scores.probability.to_numpy() == pytest.approx(by_statsmodels(loans(), new), abs=1e-9)
    assert (list(scores), scores.index.tolist()) == (["row", "probability", "note"], new.index.tolist())
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize("model", FAMILIES)
def test_each_family_gives_what_its_fit_predicts(model, new, tmp_path):
    fit = xlbuild.fit(loans(90) if is_binary(model) else graded_loans(90), "default ~ age + owner", model=model)
    fit.save(path := tmp_path / "a.xlsx")
    scores = xlbuild.score(path, new).scores.filter(like="probability")
    assert list(scores) == (["probability"] if is_binary(model) else [f"probability_{level}" for level in "012"])
    assert scores.to_numpy() == pytest.approx(pd.DataFrame(fit.predict(new)).to_numpy(), abs=1e-7)


@pytest.mark.parametrize(
    "terms",
    [
        "1",
        "poly(age, 2) + scale(income) * owner + I(-age^2 / 1e6 > -0.002)",
        "cut(age, c(0, 30, 50, Inf)) + I(region %in% c('East', 'North')) + pmin(loan, 4000)",
        "I(opened > '2020-03-01') + phoned + C(code) + is.na(gappy)",
        "gene",
        "woe(gene) + age",
        "woe(gappy) + woe(region) + age",
    ],
)
def test_each_kind_of_term(terms, tmp_path):
    data = loans(300)
    data["opened"] = pd.date_range("2020-01-01", periods=300).strftime("%Y-%m-%d")
    data = data.assign(phoned=data.loan > 3000, code=data.age % 3, gappy=data.loan.where(data.age > 25))
    data["gene"] = data.region.map({"East": "AA", "North": "Aa"}).fillna("aa")
    data.to_csv(file := tmp_path / "a.csv", index=False)
    built = xlbuild.build(file, f"default ~ {terms}", output=tmp_path / "a.xlsx", sheets="none", exact="gene")
    expected = built.fit.predict(data).to_numpy()
    assert xlbuild.score(built.path, file).scores.probability.to_numpy() == pytest.approx(expected, abs=1e-10)


def test_a_row_that_cannot_be_scored_keeps_its_place_and_says_why(workbook, tmp_path):
    rows = ["007,30, NORTH ,1500", "NA,30,Mars,1500", "=1+1,,East,1500", "-4,old,East,1500", "5,30,East,0"]
    rows += ["", "6,-1,East,1500", "7,999,East,1500", "8,1,East,1", ",,,", "10,,,"]
    (file := tmp_path / "new.csv").write_text("\n".join(["REF,Age,region,income", *rows]))
    assert run("score", workbook, file, "-o", out := tmp_path / "out.csv", "--missing", "age=999", "--skip", 10) == 0
    scores = pd.read_csv(out, dtype=str, keep_default_na=False)
    assert list(zip(scores.REF, scores.note, strict=True)) == [
        ("007", ""),
        ("NA", 'Unknown level: region is "Mars"'),
        ("'=1+1", "Not a number: age is blank"),
        ("-4", 'Not a number: age is "old"'),
        ("5", "Cannot be calculated"),
        ("6", "Not a number: age is blank"),
        ("7", "Not a number: age is blank"),
        *[(ref, "A value is missing: age is blank, income is blank, region is blank") for ref in ("", "10")],
    ]
    (expected,) = by_statsmodels(loans(), pd.DataFrame({"age": [30], "region": "North", "income": 1500}))
    assert (float(scores.probability[0]), set(scores.probability[1:])) == (pytest.approx(expected), {""})


def test_other_kinds_of_file(workbook, new, tmp_path):
    new.to_csv(tmp_path / "a.csv", sep=";", decimal=",", encoding="cp850")
    with pd.ExcelWriter(tmp_path / "a.xlsx") as file:
        new[:3].to_excel(file, sheet_name="May")
        new.to_excel(file, sheet_name="June")
    regions = dict(enumerate(sorted(set(new.region)), start=1))
    coded = new.assign(region=new.region.map({name: code for code, name in regions.items()}))
    pyreadstat.write_dta(coded, tmp_path / "a.dta", variable_value_labels={"region": regions})
    for name, options in {"a.csv": {"encoding": "cp850"}, "a.xlsx": {"tab": "June"}, "a.dta": {}}.items():
        scores = xlbuild.score(workbook, tmp_path / name, **options).scores
        assert scores.probability.to_numpy() == pytest.approx(by_statsmodels(loans(), new)), name


@pytest.mark.parametrize("program", ["stale values", "openpyxl", "libreoffice", "gnumeric"])
def test_data_edited_under_newton(program, workbook, new, tmp_path):
    data = loans()
    data.loc[:9, "age"] = 70
    cells = {("age", row): 70 for row in range(10)}
    path = edited(workbook, tmp_path / "edited.xlsx", names={"CoefficientSource": "Newton"}, data=cells)
    if program == "openpyxl":  # which stores no values
        openpyxl.load_workbook(path).save(path)
    if program == "libreoffice":
        need_program("soffice")
        path = convert_in_libreoffice(path, tmp_path / "office")
    if program == "gnumeric":
        subprocess.run([need_program("ssconvert"), path, path := tmp_path / "saved.xlsx"], check=True)
    scores = xlbuild.score(path, new).scores
    assert scores.probability.to_numpy() == pytest.approx(by_statsmodels(data, new), abs=1e-7)


def test_a_status_that_is_not_ok_is_refused_whatever_is_stored(workbook, new, tmp_path):
    path = edited(workbook, tmp_path / "stale.xlsx", data={("age", row): 70 for row in range(10)})
    assert Opened(path)["Status"].startswith("OK")
    with pytest.raises(xlbuild.InputError, match="It says: The coefficients are out of date"):
        xlbuild.score(path, new)


def test_a_number_typed_over_predicts_formula_is_refused(workbook, new, tmp_path):
    path = edited(workbook, tmp_path / "typed.xlsx", names={"NewProbability": [0.5]})
    with pytest.raises(xlbuild.InputError, match="cannot be filled down"):
        xlbuild.score(path, new)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("new.csv new.csv", "not an .xlsx workbook"),
        ("other.xlsx new.csv", "no recipe"),
        ("absent.xlsx new.csv", "There is no file"),
        ("BOOK short.csv", 'no column "age"'),
        ("BOOK empty.csv", "nothing to score"),
        ("BOOK words.csv", "no row holds a number"),
        ("BOOK new.csv --id who", 'no column "who"'),
        ("BOOK new.csv -o new.csv --force", "is the input"),
        ("BOOK new.csv -o other.xlsx --force", "cannot hold text"),
        ("BOOK new.csv -o short.csv", "--force"),
        ("BOOK new.csv -o a.csv --sql a.csv", "a file of their own"),
        ("BOOK new.csv --sql a.sql", "--sql needs a scorecard"),
        ("BOOK new.csv --report a.xlsx", "--report needs a scorecard"),
        ("BOOK new.csv --table loans", "--table goes with --sql"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(words, message, workbook, new, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    files = {"new": new, "short": new.drop(columns="age"), "empty": new[:0], "words": new.assign(age=new.owner)}
    for name, frame in files.items():
        frame.to_csv(f"{name}.csv", index=False)
    new.to_excel("other.xlsx")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert run("score", *(workbook if word == "BOOK" else word for word in words.split())) == 2
    assert message in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_default_name_and_force(workbook, new, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    new.to_csv("june.csv", index=False)
    assert [run("score", workbook, "june.csv", *more) for more in ([], [], ["--force"])] == [0, 2, 0]
    assert np.array_equal(pd.read_csv("june-scores.csv").row, range(2, 42))
