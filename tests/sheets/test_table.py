"""The table for a paper, on its sheet and as a DataFrame."""

import numpy as np
import openpyxl
import pytest
import statsmodels.formula.api as smf
from support import Opened, graded_loans, loans

import xlbuild

FORMULA = "default ~ age + region"


def test_it_has_statsmodels_figures():
    table, truth = xlbuild.fit(loans(400), FORMULA).table(), smf.logit(FORMULA, loans(400)).fit(disp=0)
    b, error, limits = truth.params["age"], truth.bse["age"], np.exp(truth.conf_int().loc["age"])
    stars = "*" * sum(truth.pvalues["age"] < each for each in (0.05, 0.01, 0.001))
    assert list(table.columns) == ["Level", "Estimate", "Stars", "Std. error", "Odds ratio", "Lower 95%", "Upper 95%"]
    figures = [f"{b:.4f}", stars, f"{error:.5f}", *(f"{x:.4f}" for x in (np.exp(b), *limits))]
    assert list(table.loc["age"]) == ["", *figures]
    assert list(table.index[:6]) == ["age", "region", "", "", "", "Constant"]
    assert list(table.Level[1:5]) == ["East", "North", "South", "Süd-West"]
    assert list(table.Estimate[1:3]) == ["reference", f"{truth.params['region[T.North]']:.4f}"]
    cox_snell = 1 - np.exp(2 * (truth.llnull - truth.llf) / 400)
    assert dict(table.Estimate[6:]) == {
        "N": "400",
        "Log-likelihood": f"{truth.llf:.2f}",
        "AIC": f"{truth.aic:.2f}",
        "McFadden R²": f"{truth.prsquared:.3f}",
        "Cox-Snell R²": f"{cox_snell:.3f}",
        "Nagelkerke R²": f"{cox_snell / (1 - np.exp(2 * truth.llnull / 400)):.3f}",
    }


def test_each_equation_and_the_cutpoints_have_their_rows():
    several = xlbuild.fit(graded_loans(200), "default ~ age", model="multinomial", base="0").table()
    assert list(several.index[:6]) == ["1 rather than 0", "age", "Constant", "2 rather than 0", "age", "Constant"]
    ordered = xlbuild.fit(graded_loans(200), "default ~ age", model="ordered-probit").table()
    assert list(zip(ordered.index, ordered.Level, strict=True))[1:3] == [("Cutpoint", "0 | 1"), ("", "1 | 2")]
    assert "Odds ratio" not in ordered


def test_a_tiny_coefficient_shows_its_digits(tmp_path):
    frame = loans(400).assign(cents=lambda rows: 10 * rows.loan)
    fit, b = xlbuild.fit(frame, "default ~ cents"), smf.logit("default ~ cents", frame).fit(disp=0).params["cents"]
    assert 0 < b < 0.00005
    assert float(fit.table().Estimate["cents"]) == pytest.approx(b, rel=0.05)
    assert float(fit.table()["Odds ratio"]["cents"]) - 1 == pytest.approx(b, rel=0.05)
    fit.save(path := tmp_path / "tiny.xlsx")
    stored, book = Opened(path), openpyxl.load_workbook(path)
    for name in ("Coefficients", "OddsRatios"):
        place = stored.book.named(name)
        shown = book[place.sheet].cell(place.last_row, place.last_column).number_format
        assert "E" in shown or shown.count("0") > 6


def test_a_level_stays_text_in_each_export():
    frame = loans(200).replace({"region": {"North": "N|*o*", "South": "<b>S&_%"}})
    table = xlbuild.fit(frame, FORMULA, reference={"region": "East"}).table()
    assert r"N\|\*o\*" in table.to_markdown()
    assert table.Estimate["Constant"] in table.to_markdown()
    assert "&lt;b&gt;S&amp;_%" in table.to_html()
    assert r"S\&\_\%" in table.to_latex()
    assert r"Lower 95\%" in table.to_latex()
    assert not set("<>|") & set(table.to_latex())


def test_each_export_ends_with_the_note(tmp_path):
    table = xlbuild.fit(loans().rename(columns={"default": "in_arrears"}), "in_arrears ~ 1", model="probit").table()
    assert table.Estimate["McFadden R²"] == "0.000"
    assert "Probit of in\\_arrears = 1. Limits are for the estimate. * p \\textless{} 0.05." in table.to_latex()
    assert table.to_html().endswith("*** p &lt; 0.001.</p>")
    table.drop(columns="Level").to_markdown(path := tmp_path / "table.md")
    assert path.read_text(encoding="utf-8").endswith(r"\*\*\* p \< 0.001.")
