"""Workbooks of other sizes and shapes than the tutorial's."""

import hashlib

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import Opened, edited, loans, need_engine, run

import xlbuild
from xlbuild.checking import check_workbook
from xlbuild.checking.lint import lint


def saved(tmp_path, frame, formula, **options):
    xlbuild.fit(frame, formula, **options).save(path := tmp_path / "model.xlsx")
    return path


def covariance_formula(book):
    place = book.named("Covariance")
    return next(formula.text for formula in book.sheets[place.sheet].formulas if formula.place == place)


def test_above_500_rows_w_is_a_corner_unless_asked_for(tmp_path):
    corner = Opened(saved(tmp_path, loans(501), "default ~ age"))
    whole = Opened(saved(tmp_path, loans(501), "default ~ age", full_matrix=True))
    assert corner.matrix("WeightMatrix") == pytest.approx(whole.matrix("WeightMatrix")[:15, :15])
    assert whole.matrix("WeightMatrix").shape == (501, 501)
    assert "WeightMatrix" in covariance_formula(whole.book)
    assert "WeightMatrix" not in covariance_formula(corner.book)
    assert "corner" in corner.text("Weights")
    assert corner["StdErrors"] == pytest.approx(whole["StdErrors"], rel=1e-12)


def test_the_whole_of_w_has_a_limit(tmp_path):
    with pytest.raises(xlbuild.InputError, match="at most 2,000 rows"):
        saved(tmp_path, loans(2001), "default ~ age", full_matrix=True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice", "gnumeric"])
@pytest.mark.parametrize(
    "formula",
    [
        "default ~ 1",
        "default ~ age - 1",
        "default ~ I(age * 1.1 >= 38.5) + cut(age / 10 * 0.7, c(0, 2.1, 3.5, 9))",
        "I(age > 40) ~ region * owner + flag + I(sqrt(abs(income - loan)) / -exp(age / 100))",
        "flag ~ cut(gappy, c(-Inf, 30, 50, Inf)) + addNA(kind) + I(region %in% c('East', 'North') & !(age < 30))",
    ],
)
def test_every_kind_of_term_recalculates(tmp_path, formula, engine):
    frame = loans(150).assign(flag=np.arange(150) % 3 == 0, kind=["a", "b", None, "a", "b"] * 30)
    frame["gappy"] = frame.age.where(frame.index % 7 > 0)
    need_engine(engine)
    findings = check_workbook(saved(tmp_path, frame, formula), engine)
    assert findings.passed, str(findings)


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice"])
def test_newton_halves_a_step_that_overshoots(tmp_path, engine):
    frame = pd.DataFrame({"a": [-1, 1, 12, 0, 5, 1], "b": [3, 0, 7, -1, 1, -1], "y": [1, 0, 0, 0, 0, 1]})
    path = saved(tmp_path, frame.assign(n=[1, 1, 50, 1, 50, 50]), "y ~ .", weights="n")
    book = Opened(edited(path, tmp_path / "newton.xlsx", {"CoefficientSource": "Newton", "SolverCells": 0}), engine)
    assert book.table("Trial", "Next", sheet="Newton").Next.tolist().count("Halve") == 2
    assert book["Coefficients"] == pytest.approx(Opened(path)["Coefficients"], rel=1e-9)


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice"])
def test_users_text_stays_text(tmp_path, engine):
    odd = dict(
        zip(["East", "North", "South", "Süd-West"], ["=1+1", 'a"<b>*', "100%s _x0041_ &", "é" * 300], strict=True)
    )
    frame = loans().assign(region=lambda d: d.region.map(odd), key=[f"@{n:03}" for n in range(120)])
    path = saved(tmp_path, frame.rename(columns={"age": "=A1"}), "default ~ `=A1` + region", id="key", title="=2+2")
    book = Opened(path, engine)
    assert book["Coefficients"][1] == pytest.approx(
        xlbuild.fit(loans(), "default ~ age + region").coefficients.iloc[1, 0]
    )
    assert book["AllChecksPass"] is True
    data = Opened(path).table("key", "=A1", "region", sheet="Data")
    assert data.region.to_dict() == frame.set_index("key").region.to_dict()
    workbook = openpyxl.load_workbook(path)
    assert {cell.data_type for row in workbook["Data"]["B9:E129"] for cell in row} == {"s", "n"}
    assert workbook["Guide"]["A1"].data_type == "s"


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice", "gnumeric"])
@pytest.mark.parametrize("pair", [("ISPARTA", "ısparta"), ("Caesar", "Cæsar"), ("A1", "Ａ１")])
def test_levels_that_a_spreadsheets_equals_sign_may_confuse(tmp_path, engine, pair):
    frame = loans().replace({"region": {"North": pair[0], "South": pair[1]}})
    book = Opened(saved(tmp_path, frame, "default ~ age + region"), engine)
    assert book["LogLikelihood"] == pytest.approx(xlbuild.fit(loans(), "default ~ age + region").log_likelihood)
    assert book["AllChecksPass"] is True
    assert book["DataChanged"] is False


def test_only_the_models_columns_are_handed_on(tmp_path):
    loans().assign(secret="confidential").to_csv(source := tmp_path / "loans.csv", index=False)
    book = Opened(saved(tmp_path, source, "default ~ . - secret - owner"))
    everything = "".join(book.text(sheet) for sheet in book.book.sheets)
    assert "confidential" not in everything
    assert tmp_path.name not in everything
    assert "owner" not in book.text("Data")


def test_the_guide_holds_enough_to_build_it_again(tmp_path):
    loans().to_csv(source := tmp_path / "loans.csv", index=False)
    path = saved(tmp_path, source, 'default ~ age + I(owner == "yes")', rows=100, labels={"age": "Age"})
    guide = {row[0]: row[1] for row in openpyxl.load_workbook(path)["Guide"].iter_rows(values_only=True)}
    assert guide["Data file"] == "loans.csv"
    assert guide["SHA-256"] == hashlib.sha256(source.read_bytes()).hexdigest()
    assert guide["Built by"] == f"xlbuild {xlbuild.__version__}"
    (recipe := tmp_path / "again.toml").write_text(guide["Recipe"], encoding="utf-8")
    assert run("build", recipe, "--data", source, "-o", tmp_path / "again.xlsx") == 0
    assert (tmp_path / "again.xlsx").read_bytes() == path.read_bytes()


def test_a_rare_outcome_draws_a_caution(tmp_path):
    frame = loans(200).assign(default=(np.arange(200) % 25 == 0).astype(int))
    assert "Caution" in Opened(saved(tmp_path, frame, "default ~ age")).text("Guide")
    assert "Caution" not in Opened(saved(tmp_path, loans(), "default ~ age")).text("Guide")


def test_the_widest_model_fits_excels_limits(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(900, 199)).round(2)).add_prefix("x").assign(y=random.integers(0, 2, 900))
    book = Opened(saved(tmp_path, frame, "y ~ ."))
    assert len(book["Coefficients"]) == 200
    assert book["AllChecksPass"] is True
    assert list(lint(book.book)) == []
