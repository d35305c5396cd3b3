"""Switches and spare rows in a built workbook: each gives what building again would give."""

import pytest
from support import Opened, assert_shows, edited, graded_loans, loans, run

import xlbuild

FIGURES = ["Akaike", "Schwarz", "AreaUnderRoc", "HosmerLemeshow", "PearsonChiSquare"]


@pytest.mark.parametrize(("model", "engine"), [("logit", "ironcalc"), ("probit", "ironcalc"), ("logit", "libreoffice")])
def test_a_predictor_that_is_switched_off(model, engine, tmp_path):
    frame = loans(150)
    xlbuild.fit(frame, "default ~ age + region + log(loan)", model=model, switches=True).save(tmp_path / "a.xlsx")
    assert run("check", tmp_path / "a.xlsx") == 0
    smaller = xlbuild.fit(frame, "default ~ age + log(loan)", model=model)
    smaller.save(tmp_path / "smaller.xlsx")
    off = {"Switches": [1, 0, 1]}
    assert "Run Solver" in Opened(edited(tmp_path / "a.xlsx", tmp_path / "b.xlsx", off), engine)["Status"]
    book = Opened(edited(tmp_path / "a.xlsx", tmp_path / "c.xlsx", off | {"CoefficientSource": "Newton"}), engine)
    truth = Opened(tmp_path / "smaller.xlsx")
    assert book["AllChecksPass"] is True
    assert [book.by_term("Coefficients")[f"region = {level}"] for level in ("North", "South", "Süd-West")] == [0, 0, 0]
    for name in [*FIGURES, "CooksDistance"]:
        assert book[name] == pytest.approx(truth[name], rel=1e-6)
    assert book["NewProbability"][0] == pytest.approx(truth["NewProbability"][0])
    for name in ("coefficients", "marginal_effects", "global_tests", "joint_tests", "variance_inflation"):
        assert_shows(book, smaller.tables[name], "Results", rel=1e-6)
    assert book.errors() == []


@pytest.mark.parametrize(
    ("model", "engine"), [("logit", "ironcalc"), ("multinomial", "ironcalc"), ("probit", "libreoffice")]
)
def test_data_added_in_spare_rows(model, engine, tmp_path):
    frame = (graded_loans if model == "multinomial" else loans)(150)[["default", "age", "region"]]
    options = {"model": model} | ({"base": 0} if model == "multinomial" else {})
    xlbuild.fit(frame[:120], "default ~ .", spare_rows=40, **options).save(tmp_path / "a.xlsx")
    assert run("check", tmp_path / "a.xlsx") == 0
    assert Opened(tmp_path / "a.xlsx")["Observations"] == 120
    xlbuild.fit(frame, "default ~ .", **options).save(tmp_path / "whole.xlsx")
    added = {(name, row): cell for name in frame for row, cell in frame[name][120:].items()}
    book = Opened(edited(tmp_path / "a.xlsx", tmp_path / "b.xlsx", {"CoefficientSource": "Newton"}, added), engine)
    truth = Opened(tmp_path / "whole.xlsx")
    for name in ["Coefficients", "StdErrors", "MarginalEffects", *(["Akaike"] if model == "multinomial" else FIGURES)]:
        assert book[name] == pytest.approx(truth[name], rel=1e-6)
    assert book.by_address("Describe", float) == pytest.approx(truth.by_address("Describe", float))
    assert book["AllChecksPass"] is book["DataChanged"] is True
    half_typed = edited(tmp_path / "a.xlsx", tmp_path / "c.xlsx", data={("age", 125): 30})
    assert Opened(half_typed, engine)["Status"].startswith("Data row 135")


def test_switches_need_a_binary_model():
    with pytest.raises(xlbuild.InputError, match="--switches does not go with"):
        xlbuild.fit(graded_loans(100), "default ~ age", model="multinomial", switches=True)
