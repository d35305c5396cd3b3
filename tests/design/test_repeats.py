"""Dummies that repeat others, against statsmodels on the columns that R would keep."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import Opened, by_our_names, edited, graded_loans, loans

import xlbuild
from xlbuild.checking import check_workbook


def customers(frame):
    """Whoever has no line has "none" for both services."""
    random = np.random.default_rng(5)
    line = random.random(len(frame)) < 0.75
    tv, backup = (np.where(line, random.choice(["no", "yes"], len(frame)), "none") for _ in range(2))
    return frame.assign(tv=tv, backup=backup, line=np.where(line, "fibre", "none"))


D = customers(loans(300))
GAPPY = D[(D.region != "South") | (D.owner == "no")]


def checked(fit, tmp_path):
    fit.save(tmp_path / "a.xlsx")
    findings = check_workbook(tmp_path / "a.xlsx")
    assert findings.passed, str(findings)
    return Opened(tmp_path / "a.xlsx")


def test_the_later_one_goes_and_every_sheet_follows(tmp_path):
    fit = xlbuild.fit(D, "default ~ tv + backup + line + age", sheets="all", switches=True)
    truth = smf.logit("default ~ tv + I(backup == 'yes') + age", D).fit(disp=0)
    expected = by_our_names(truth.params.rename({"I(backup == 'yes')[T.True]": "backup = yes"}))
    assert fit.coefficients.coefficient.to_dict() == pytest.approx(expected)
    assert fit.tables["joint_tests"]["Degrees of freedom"].to_dict() == {"tv": 2, "backup": 1, "age": 1}
    for table in ("categories", "scorecard"):
        assert fit.tables[table].Observations["backup"].to_dict() == D.backup.value_counts().to_dict()
    assert fit.tables["marginal_effects"].Effect.dropna().index.tolist() == ["age"]
    book, note = checked(fit, tmp_path), 'Left out, for repeating "tv = none": "backup = none" and "line = none".'
    assert note in str(fit)
    assert note in book.text("Guide")
    assert "cannot be told apart from that of backup = none and line = none" in book.text("Results")


def test_a_case_that_the_fit_says_nothing_of_is_refused(tmp_path):
    fit = xlbuild.fit(D, "default ~ tv + backup")
    with pytest.raises(xlbuild.InputError, match="no row of the fit has that combination"):
        fit.predict(pd.DataFrame({"tv": ["yes"], "backup": ["none"]}))
    fit.save(tmp_path / "a.xlsx")
    typed = edited(tmp_path / "a.xlsx", tmp_path / "b.xlsx", {"NewInputs": ["yes", "none"]})
    assert "Unknown combination" in Opened(typed, "ironcalc").text("Predict")


def test_an_empty_cell_costs_only_the_effects_that_need_it(tmp_path):
    fit = xlbuild.fit(GAPPY, "default ~ region * owner")
    rates = GAPPY.groupby(["region", "owner"]).default.mean()
    assert fit.predict(rates.reset_index()).tolist() == pytest.approx(rates.tolist())
    effects = fit.tables["marginal_effects"].Effect
    assert effects.dropna().index.tolist() == ["region = North", "region = Süd-West"]
    assert effects["region = North"] == pytest.approx((rates["North"] - rates["East"])[GAPPY.owner].mean())
    assert 'being 0 in every row of the fit: "region = South:owner = yes"' in checked(fit, tmp_path).text("Guide")


def test_two_factors_alone_are_set_against_their_last_cell(tmp_path):
    fit, crossed = (xlbuild.fit(D, f"default ~ region{sign}owner") for sign in ":*")
    log_odds = D.groupby(["owner", "region"]).default.mean().map(lambda p: np.log(p / (1 - p))).to_numpy()
    assert fit.coefficients.coefficient.tolist() == pytest.approx([log_odds[-1], *(log_odds[:-1] - log_odds[-1])])
    pd.testing.assert_frame_equal(fit.tables["marginal_effects"], crossed.tables["marginal_effects"])
    assert "region = East and owner = no (against region = Süd-West and owner = yes)" in (
        checked(fit, tmp_path).text("Results")
    )
    grouped = D.groupby(["region", "owner"]).default.agg(events="sum", n="size").reset_index()
    assert xlbuild.fit(grouped, "events ~ region:owner", trials="n").log_likelihood == pytest.approx(fit.log_likelihood)


def test_a_slope_that_no_row_shows(tmp_path):
    frame = D.assign(months=D.age.where(D.line == "fibre", 0))
    fit = xlbuild.fit(frame, "default ~ line/months")
    assert fit.log_likelihood == pytest.approx(smf.logit("default ~ line + months", frame).fit(disp=0).llf)
    assert fit.tables["marginal_effects"].Effect.isna().all()
    checked(fit, tmp_path)


@pytest.mark.parametrize("model", ["multinomial", "ordered-logit"])
def test_other_families(model, tmp_path):
    frame = customers(graded_loans(200))
    fit = xlbuild.fit(frame, "default ~ tv * age + backup * age + region:owner", model=model)
    plain = "default ~ (tv + I(backup == 'yes')) * age + region * owner"
    assert fit.log_likelihood == pytest.approx(xlbuild.fit(frame, plain, model=model).log_likelihood)
    checked(fit, tmp_path)


def test_a_held_out_row_in_an_empty_cell_is_left_out(tmp_path):
    frame = pd.concat([GAPPY.assign(year=2010), D[:60].assign(year=2011)], ignore_index=True)
    lost = 60 - (GAPPY.index < 60).sum()
    fit = xlbuild.fit(frame, "default ~ region * owner", holdout="year == 2011", id="age")
    assert f"{60 - lost} more rows held out" in str(fit)
    assert f"{lost} held-out rows left out, for a combination" in str(fit)
    assert checked(fit, tmp_path)["AllChecksPass"] is True


def test_selection_tests_what_a_term_alone_brings_and_gives_a_dummy_back():
    frame = D.assign(default=np.where((D.backup != "no") & (D.index % 2 == 0), 1, D.default))
    fit = xlbuild.fit(frame, "default ~ tv + backup + line", select="backward")
    z = smf.logit("default ~ I(tv == 'yes') + backup", frame).fit(disp=0).tvalues.iloc[1]
    steps = fit.tables["selection"].iloc[:, :3].to_numpy().tolist()
    assert steps == [["line", 0, 0], ["tv", pytest.approx(z**2), 1]]
    assert fit.coefficients.index.tolist() == ["Constant", "backup = none", "backup = yes"]
    assert "Left out" not in str(fit)
