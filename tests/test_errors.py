"""A refusal says what kind it is and where, and each cure that it offers gets past it."""

import json
import pickle
from pathlib import Path

import pandas as pd
import pytest
import tomli_w
from support import SHARED, loans, need

import xlbuild

INPUTS = SHARED.parent / "inputs"
CASES = json.loads((INPUTS / "cases.json").read_text(encoding="utf-8")) if INPUTS.is_dir() else {"absent": None}
FORMULA = "default ~ age + region"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans().to_csv("loans.csv", index=False)


def refusal(function, *arguments, **options):
    with pytest.raises(xlbuild.InputError) as caught:
        function(*arguments, **options)
    return caught.value


def spoiled(*cells):
    """loans.csv with other values, by the file's row and the column."""
    frame = loans().astype(object)
    for row, column, value in cells:
        frame.loc[row - 2, column] = value
    frame.to_csv("loans.csv", index=False)
    return "loans.csv"


def graded():
    return loans().assign(grade=["low", "middle", "high"] * 40, kind=["a", "b"] * 60)


def fits_by_cures(data, formula, options, depth=0):
    """Those that some run of cures leads to."""
    assert depth < 5, "A cure meets its own error again"
    try:
        return [xlbuild.fit(data, formula, **options)]
    except xlbuild.InputError as error:
        return [fit for cure in error.cures for fit in fits_by_cures(data, formula, options | cure, depth + 1)]


@pytest.mark.parametrize("name", CASES)
def test_some_cure_leads_to_the_fit_that_was_meant(name):
    need(case := CASES[name], "../shared/inputs")
    data, formula, options = INPUTS / case["file"], case["formula"], case.get("options", {})
    fits = fits_by_cures(data, formula, options)
    if "right" in case and fits:
        assert pytest.approx(case["right"]["log_likelihood"]) in [fit.log_likelihood for fit in fits]
    else:
        error = refusal(xlbuild.fit, data, formula, **options)
        assert error.row or error.column or error.kind == "formula"
        assert bool(fits) == bool(error.cures)


@pytest.mark.parametrize(
    ("cells", "formula", "row", "column", "option", "count"),
    [
        ([(7, "age", "old")], FORMULA, 7, "age", "skip", 1),
        ([(7, "age", -999)], FORMULA, 7, "age", "missing", 2),
        ([(7, "region", "EaSt"), (8, "region", "eAsT")], FORMULA, None, "region", "exact", 2),
        ([(7, "age", "1,234")], FORMULA, 7, "age", "decimal", 2),
        (
            [(row, "owner", ["EU", "US", "NA"][row % 3]) for row in range(2, 122)],
            "default ~ owner",
            2,
            "owner",
            "missing",
            2,
        ),
    ],
)
def test_a_question_on_a_cell(cells, formula, row, column, option, count):
    error = refusal(xlbuild.fit, spoiled(*cells), formula)
    assert (error.kind, error.row, error.column, error.option, len(error.cures)) == ("data", row, column, option, count)
    for cure in error.cures:
        try:
            xlbuild.fit("loans.csv", formula, **cure)
        except xlbuild.InputError as following:
            assert following.option != option


def test_a_cure_keeps_the_answers_before_it():
    data = spoiled((7, "age", "old"), (9, "age", "young"), (11, "age", -999), (13, "loan", -999))
    fits = fits_by_cures(data, "default ~ age + loan", {"skip": "3-4"})
    assert sorted(fit.observations for fit in fits) == [114, 115, 115, 116]


def test_a_row_that_is_too_long():
    Path("long.csv").write_text(Path("loans.csv").read_text(encoding="utf-8") + "a,b,c,d,e,f,g,h,i\n", encoding="utf-8")
    error = refusal(xlbuild.fit, "long.csv", FORMULA)
    assert (error.row, json.dumps(error.cures)) == (122, '[{"skip": [122]}]')
    assert xlbuild.fit("long.csv", FORMULA, **error.cures[0]).observations == 120


def test_a_choice_of_tabs():
    with pd.ExcelWriter("two.xlsx") as book:
        loans(100).to_excel(book, sheet_name="Old", index=False)
        loans(120).to_excel(book, sheet_name="New", index=False)
    assert [fit.observations for fit in fits_by_cures("two.xlsx", FORMULA, {})] == [100, 120]
    assert refusal(xlbuild.fit, "two.xlsx", FORMULA, tab="Neww").cures == [{"tab": "New"}]


@pytest.mark.parametrize(
    ("formula", "options", "kind", "row", "column", "option"),
    [
        ("default ~ aeg", {}, "column-not-found", None, "aeg", None),
        (FORMULA, {"weights": "lone"}, "column-not-found", None, "lone", "weights"),
        (FORMULA, {"exact": "x"}, "column-not-found", None, "x", "exact"),
        (FORMULA, {"where": "aeg > 30"}, "column-not-found", None, "aeg", "where"),
        (FORMULA, {"holdout": "aeg > 30"}, "column-not-found", None, "aeg", "holdout"),
        ("default ~ age +", {}, "formula", None, None, None),
        ("default ~ log(region)", {}, "formula", None, "region", None),
        ("default ~ log(age - 100)", {}, "data", 2, "age", None),
        (FORMULA, {"holdout": "age >"}, "formula", None, None, "holdout"),
        (FORMULA, {"holdout": 3}, "option", None, None, "holdout"),
        (FORMULA, {"reference": {"region": "Mars"}}, "option", None, "region", "reference"),
        (FORMULA, {"encoding": "ascii"}, "file", None, None, "encoding"),
    ],
)
def test_kinds_and_places_survive_pickling(formula, options, kind, row, column, option):
    error = refusal(xlbuild.fit, "loans.csv", formula, **options)
    copy = pickle.loads(pickle.dumps(error))
    assert (copy.kind, copy.row, copy.column, copy.option) == (kind, row, column, option)
    assert (str(copy), copy.cures) == (str(error), error.cures)


@pytest.mark.parametrize("option", ["where", "holdout"])
def test_a_columns_name_is_no_cure_for_a_whole_condition(option):
    assert refusal(xlbuild.fit, "loans.csv", FORMULA, **{option: "aeg > 30"}).cures == []


@pytest.mark.parametrize(
    ("formula", "reference", "cured"),
    [
        ("default ~ grade + kind", {"kind": "b", "Grade": "hihg"}, [{"kind": "b", "Grade": "high"}]),
        ("default ~ grade", {"grade": "x"}, [{"grade": level} for level in ("high", "low", "middle")]),
        ("default ~ grade + kind", {"kind": "b", "grde": "low"}, [{"kind": "b", "grde": ..., "grade": "low"}]),
        ("default ~ age", {"age": 30}, [{"age": ...}]),
    ],
)
def test_a_cure_of_one_reference_keeps_the_others(formula, reference, cured):
    graded().to_csv("loans.csv", index=False)
    recipe = {"data": "loans.csv", "formula": formula, "reference": reference}
    Path("r.toml").write_text(tomli_w.dumps(recipe), encoding="utf-8")
    for arguments, options in [(["loans.csv", formula], {"reference": reference}), (["r.toml"], {})]:
        error = refusal(xlbuild.fit, *arguments, **options)
        assert error.cures == [{"reference": each} for each in cured]
        for cure in error.cures:
            xlbuild.fit(*arguments, **options | cure)


@pytest.mark.parametrize(
    "order", ["low,midle,high", ["low", "midle", "high"], "low,x,high", "low,middle,high,unheard of"]
)
def test_a_cure_of_one_level_in_an_order_keeps_the_others(order):
    error = refusal(xlbuild.fit, graded(), "grade ~ age", model="ordered-logit", order=order)
    assert error.cures == [{"order": ["low", "middle", "high"]}]
    xlbuild.fit(graded(), "grade ~ age", model="ordered-logit", **error.cures[0])


@pytest.mark.parametrize("sheets", ["Describe,Margns", ["Describe", "Margns"]])
def test_a_cure_of_one_sheet_keeps_the_others(sheets):
    error = refusal(xlbuild.fit, "loans.csv", FORMULA, sheets=sheets)
    assert error.cures == [{"sheets": ["Describe", "Margins"]}]
    xlbuild.fit("loans.csv", FORMULA, **error.cures[0])


def test_force_answers_a_file_in_the_way():
    Path("mine.xlsx").write_text("mine")
    error = refusal(xlbuild.build, "loans.csv", FORMULA, output="mine.xlsx")
    assert (error.kind, error.cures) == ("output", [{"force": True}])
    xlbuild.build("loans.csv", FORMULA, output="mine.xlsx", **error.cures[0])


def test_the_cures_of_a_class():
    Path("a.csv").write_text("id,name\n1,Ann\n")
    Path("b.csv").write_text("id,name\n2,Bob\n")
    for options, option in [({"rows": 500}, "rows"), ({"roster": "b.csv"}, "add"), ({"mode": "exam"}, "force")]:
        options = {"roster": "a.csv", "seed": 1} | options
        error = refusal(xlbuild.make_class, "loans.csv", "default ~ age", **options)
        assert error.option == option
        assert xlbuild.make_class("loans.csv", "default ~ age", **options | error.cures[0]).written
    Path("c.csv").write_text("id,name\n1,Ann\n,Bob\n")
    assert refusal(xlbuild.make_class, "loans.csv", "default ~ age", roster="c.csv").row == 3
