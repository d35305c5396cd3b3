"""Real data sets against R's results: as stored, and as two programs recalculate and refit them."""

import json
import re

import pytest
from support import SHARED, Opened, edited, from_r, run, shared

RATINGS = "Rating ~ currentRatio + returnOnAssets + debtRatio + assetTurnover"
CASES = json.loads((SHARED / "cases.json").read_text(encoding="utf-8")) if SHARED.is_dir() else {"absent": {"args": []}}
# R's 0.0563242111 takes its leverages from the weights of its last iteration but one. One more iteration gives this.
CONVERGED_COOKS_DISTANCE = {"taiwan-two-headers": 0.0563241521632}


def as_r_spells(term):
    """Ours, as R would name it, but without spaces."""
    return term.replace("Constant", "(Intercept)").removeprefix("Cutpoint ").replace(" = ", "").replace(" ", "")


def without_calls(term):
    """R's, with the bare column for a factor."""
    return re.sub(r'relevel\(factor\((\w+)\), "\w+"\)|factor\((\w+)\)', r"\1\2", term).replace(" ", "")


def agrees_with_r(book, case):
    r, model = from_r(case), " ".join(CASES[case]["args"])
    tolerance = {"abs": 1e-5} if "multinomial" in model else {"rel": 1e-6}  # as good as R's own
    assert book["LogLikelihood"] == pytest.approx(r["log_likelihood"], abs=1e-8)
    for name, key in [("Coefficients", "coefficients"), ("StdErrors", "std_errors")]:
        ours = {as_r_spells(term): figure for term, figure in book.by_term(name).items()}
        assert ours == pytest.approx({without_calls(term): figure for term, figure in r[key].items()}, **tolerance)
    assert book["Observations"] == r.get("observations", book["Observations"])
    assert book["AllChecksPass"] is True
    assert book["NewtonConverged"] is True
    if "auc" in r:
        assert book["AreaUnderRoc"] == pytest.approx(r["auc"], abs=1e-4 if r["observations"] > 5000 else 1e-6)
        ours = [book["HosmerLemeshow"], book["PearsonChiSquare"], max(book["Leverage"]), max(book["CooksDistance"])]
        theirs = [
            r["hosmer_lemeshow"]["statistic"],
            r["pearson_chi_square"],
            r["max_leverage"],
            r["max_cooks_distance"],
        ]
        theirs[-1] = CONVERGED_COOKS_DISTANCE.get(case, theirs[-1])
        assert ours == pytest.approx(theirs, rel=1e-6)
        assert sum(abs(each) > 2 for each in book["DevianceResiduals"]) == r["deviance_residuals_beyond_2"]


@pytest.mark.parametrize("case", CASES)
def test_against_r(case, tmp_path):
    path = tmp_path / "a.xlsx"
    assert run("build", shared(CASES[case].get("file", "")), *CASES[case]["args"], "-o", path) == 0
    stored = Opened(path)
    agrees_with_r(stored, case)
    refitted = edited(path, tmp_path / "b.xlsx", {"SolverCells": 9, "CoefficientSource": "Newton"})
    # LibreOffice takes over a minute on each of the two largest.
    for engine in ["ironcalc"] if stored["Observations"] > 10_000 else ["ironcalc", "libreoffice"]:
        agrees_with_r(Opened(refitted, engine), case)


@pytest.mark.parametrize("model", ["ordered-logit", "ordered-probit"])
def test_outliers_and_nearly_empty_classes(model, tmp_path):
    order = "D,C,CC,CCC,B,BB,BBB,A,AA,AAA"
    arguments = [RATINGS, "--model", model, "--order", order, "-o", tmp_path / "a.xlsx"]
    assert run("build", shared("corporate_rating.csv"), *arguments) == 0
    assert run("check", tmp_path / "a.xlsx") == 0
    assert Opened(tmp_path / "a.xlsx")["NewtonConverged"] is True


def test_rows_far_in_the_normal_tail(tmp_path):
    arguments = ["grade ~ int_rate", "--rows", 3000, "--model", "ordered-probit", "--order", "A,B,C,D,E,F,G"]
    assert run("build", shared("lending_club_2007_2011.csv"), *arguments, "-o", tmp_path / "a.xlsx") == 0
    assert run("check", tmp_path / "a.xlsx") == 0


def test_classes_too_rare_for_an_equation(tmp_path, capsys):
    assert (
        run("build", shared("corporate_rating.csv"), RATINGS, "--model", "multinomial", "-o", tmp_path / "a.xlsx") == 2
    )
    assert 'merge."Rating".Other = ["C", "D"]' in capsys.readouterr().err


@pytest.mark.parametrize(
    ("file", "formula", "words"),
    [
        ("endometrial.csv", "HG ~ .", 'separation: "NV" predicts'),
        ("german_noheader.csv", "class ~ .", "seems to have no header"),
        ("german_noheader.csv", "A11 ~ .", "seems to have no header"),
        ("titanic3.csv", "survived ~ name + sex", "free text"),
        ("taiwan_credit_default.csv", "`default payment next month` ~ ID + AGE", '"ID" is a different whole number'),
    ],
)
def test_refusals(file, formula, words, tmp_path, capsys):
    assert run("build", shared(file), formula, "-o", tmp_path / "a.xlsx") == 2
    assert words in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == []


def test_rows_left_out_are_reported_with_the_term_that_keeps_them(tmp_path, capsys):
    assert run("build", shared("hmeq.csv"), "Default ~ .", "-o", tmp_path / "a.xlsx") == 0
    term = "cut(DEBTINC, c(-Inf, 29.1, 34.8, 39, Inf))"
    for text in (capsys.readouterr().out, Opened(tmp_path / "a.xlsx").text("Guide")):
        for words in ["2,596 of 5,960 rows left out", "blank DEBTINC (1,267)", "from 19.9% to 8.9%", "34.2%", term]:
            assert words in text
    assert run("build", shared("hmeq.csv"), f"Default ~ {term}", "-o", tmp_path / "a.xlsx") == 0
    assert "5,960 rows of hmeq.csv" in capsys.readouterr().out
