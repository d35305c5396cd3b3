"""Choosing rows, holding rows out, and selecting predictors."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import Opened, by_our_names, edited, graded_loans, loans, run

import xlbuild

FORMULA = "default ~ age + region"


def held_out(frame, tmp_path, **options):
    xlbuild.fit(frame, FORMULA, **options).save(tmp_path / "a.xlsx")
    return np.array(Opened(tmp_path / "a.xlsx")["HeldOut"])


def test_a_share_of_each_outcome_is_held_out_and_the_rest_fitted(tmp_path):
    frame = loans(200)
    held = held_out(frame, tmp_path, holdout=0.3, seed=4) == 1
    assert frame.default[held].value_counts().to_dict() == (frame.default.value_counts() * 0.3).round().to_dict()
    truth = smf.logit("default ~ region + age", frame[~held]).fit(disp=0).params
    assert Opened(tmp_path / "a.xlsx").by_term("Coefficients") == pytest.approx(by_our_names(truth))
    assert (held_out(frame, tmp_path, holdout="30%", seed=4) == held).all()
    assert (held_out(frame, tmp_path, holdout="0.3", seed=5) != held).any()


def test_weighted_rows_are_split_by_observation(tmp_path):
    frame = loans(40).assign(n=50)
    held = held_out(frame, tmp_path, holdout=0.3, weights="n")
    assert held.sum() == 600
    assert 0 < held.min() < held.max() < 50
    assert Opened(tmp_path / "a.xlsx")["Observations"] == 1400
    assert run("check", tmp_path / "a.xlsx") == 0


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice"])
@pytest.mark.parametrize("model", ["logit", "ordered-probit"])
def test_a_held_out_rows_outcome_moves_no_coefficient(model, engine, tmp_path):
    frame = loans(150) if model == "logit" else graded_loans(150)
    held = held_out(frame, tmp_path, holdout=0.3, model=model)
    before, newton = Opened(tmp_path / "a.xlsx"), {"CoefficientSource": "Newton"}
    flipped = {("default", row): int(frame.default[row] == 0) for row in np.flatnonzero(held)[:9].tolist()}
    after = Opened(edited(tmp_path / "a.xlsx", tmp_path / "b.xlsx", newton, flipped), engine)
    assert after["Coefficients"] == pytest.approx(before["Coefficients"], abs=1e-9)
    assert after["AllChecksPass"] is True
    new, old = (book.table("Measure", "In the fit", "Held out").loc["Brier score"] for book in (after, before))
    assert new["In the fit"] == pytest.approx(old["In the fit"])
    assert new["Held out"] != pytest.approx(old["Held out"])
    assert after.errors() == []


def test_held_out_rows_decide_neither_the_base_nor_the_selection():
    frame = graded_loans(400).assign(year=np.repeat([2010, 2011], 200))
    other = frame.assign(default=frame.default.where(frame.year == 2010, 2))
    first, second = (
        xlbuild.fit(each, FORMULA + " + income", model="multinomial", holdout="year >= 2011", select="backward")
        for each in (frame, other)
    )
    pd.testing.assert_frame_equal(first.coefficients, second.coefficients)


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%b-%Y", None])
def test_a_condition_on_dates(spelling):
    days = pd.Series(pd.date_range("2010-11-01", periods=120))
    frame = loans().assign(issued=days.dt.strftime(spelling) if spelling else days)
    assert xlbuild.fit(frame, FORMULA, holdout='issued >= "2011-01-01"').observations == 61


def test_a_held_out_row_with_a_level_that_the_fit_lacks_is_left_out_and_counted(tmp_path):
    frame = loans().assign(year=np.repeat([2010, 2011], 60), name=[f"n{row}" for row in range(120)])
    frame.loc[[70, 80], "region"] = "Abroad"
    fit = xlbuild.fit(frame, FORMULA, holdout="year == 2011", id="name")
    assert "2 held-out rows left out" in str(fit)
    assert fit.tables["accuracy"].loc["Observations"].tolist()[:2] == [60, 58]


@pytest.mark.parametrize(
    ("holdout", "words"),
    [
        (30, "between 0 and 1"),
        ("age", "a share, such as 0.3, or a condition"),
        ("age > 200", "holds out none"),
        ("age > 0", "holds out all"),
        ("yeer > 3", 'no column "yeer"'),
        ("age = 3", 'Compare with "=="'),
        ("default == 1", 'no row with the outcome "1"'),
        ('region == "North"', "No held-out row can be scored"),
        ('day > "2011-01-01"', "the day or the month first"),
        ('region > "M"', "cannot be read as dates"),
    ],
)
def test_a_holdout_that_cannot_be(holdout, words):
    with pytest.raises(xlbuild.InputError, match=words):
        xlbuild.fit(loans().assign(day=["01/02/2011", "03/04/2011"] * 60), FORMULA, holdout=holdout)


def test_where_keeps_the_rows_that_meet_it_before_levels_are_found(tmp_path):
    frame = loans(200).assign(vintage=np.tile([2009, 2011, 2012, np.nan], 50), name=[f"n{row}" for row in range(200)])
    fit = xlbuild.fit(frame, FORMULA, where="vintage != 2009 and region != 'East'", id="name")
    kept = frame[(frame.vintage > 2009) & (frame.region != "East")]
    truth = smf.logit("default ~ region + age", kept).fit(disp=0).params
    assert fit.coefficients.coefficient.to_dict() == pytest.approx(by_our_names(truth))
    fit.save(tmp_path / "a.xlsx")
    book = Opened(tmp_path / "a.xlsx")
    note = f"leaves out {200 - len(kept)} of 200 rows. In 50 rows a column of the condition is blank."
    assert note in str(fit)
    assert note in book.text("Guide")
    assert "vintage" not in book.text("Data")
    assert book.table("name", "age", sheet="Data").index.tolist() == kept.name.tolist()


def test_a_condition_on_dates_leaves_the_models_levels_as_they_are():
    frame = loans(300).assign(month=np.repeat(["Dec-2010", "Jan-2011", "Feb-2011", "Mar-2011"], 75))
    fit = xlbuild.fit(frame, "default ~ month", where="month >= as.Date('2011-01-01')", holdout=0.2)
    assert fit.coefficients.index.tolist() == ["Constant", "month = Jan-2011", "month = Mar-2011"]
    assert fit.observations == 180


@pytest.mark.parametrize(
    ("where", "words"),
    [("age", "--where takes a condition"), ("age > 200", "none of the 120 rows"), ("yeer > 3", 'no column "yeer"')],
)
def test_a_where_that_cannot_be(where, words):
    with pytest.raises(xlbuild.InputError, match=words):
        xlbuild.fit(loans(), FORMULA, where=where)


def test_backward_selection_follows_statsmodels_wald_tests(tmp_path):
    frame, terms = loans(400, seed=3), ["age", "region", "owner", "income", "loan", "age:owner"]
    fit = xlbuild.fit(frame, f"default ~ {' + '.join(terms)}", select="backward", cases=[{"owner": "yes", "age": 30}])
    steps = []
    while True:
        p = smf.logit(f"default ~ {' + '.join(terms)}", frame).fit(disp=0).wald_test_terms(scalar=True).table.pvalue
        p = p[[term for term in terms if not ("age:owner" in terms and term in ("age", "owner"))]].astype(float)
        if p.max() < 0.05:
            break
        steps.append((p.idxmax(), pytest.approx(p.max())))
        terms.remove(p.idxmax())
    assert len(steps) >= 2
    assert list(fit.tables["selection"][["Dropped", "p-value"]].itertuples(index=False)) == steps
    assert fit.tables["joint_tests"].index.tolist() == terms
    fit.save(tmp_path / "a.xlsx")
    assert "p-values are too small" in Opened(tmp_path / "a.xlsx").text("Results")
    assert run("check", tmp_path / "a.xlsx") == 0


@pytest.mark.parametrize("model", ["logit", "ordered-logit"])
def test_selection_that_finds_nothing_keeps_the_rows_and_a_model(model, tmp_path):
    frame = graded_loans(200) if model != "logit" else loans(200)
    frame["noise"] = np.where(np.arange(200) < 20, np.nan, np.arange(200) % 7)
    fit = xlbuild.fit(frame, "default ~ noise + owner", model=model, select="backward", significance=1e-6)
    assert fit.observations == 180
    assert len(fit.coefficients) == (1 if model == "logit" else 3)
    fit.save(tmp_path / "a.xlsx")
    assert run("check", tmp_path / "a.xlsx") == 0
