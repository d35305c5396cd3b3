"""Describe, Validation, Residuals and Scorecard, against pandas, statsmodels and the same data in single rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from support import Opened, edited, graded_loans, loans, run

import xlbuild

FORMULA = "default ~ age + region + log(income)"
DESCRIBED = {  # pandas' headers, and ours
    "count": "Observations",
    "mean": "Mean",
    "std": "Standard deviation",
    "min": "Minimum",
    "25%": "Lower quartile",
    "50%": "Median",
    "75%": "Upper quartile",
    "max": "Maximum",
}


def auc(y, p):
    return stats.mannwhitneyu(p[y == 1], p[y == 0]).statistic / (y == 1).sum() / (y == 0).sum()


def test_describe_against_pandas():
    frame = loans(150)
    tables = xlbuild.fit(frame, FORMULA + " + age:owner", reference={"region": "South"}).tables
    truth = frame[["age", "income"]].assign(**{"log(income)": np.log(frame.income)}).describe().T
    assert tables["variables"].loc[truth.index, list(DESCRIBED.values())].to_numpy() == pytest.approx(
        truth[list(DESCRIBED)].to_numpy()
    )
    for name in ("region", "owner"):
        counts = tables["categories"].loc[name, ["0", "1"]]
        assert counts.to_dict() == pd.crosstab(frame[name], frame.default.astype(str)).to_dict()


@pytest.mark.parametrize("formula", [FORMULA, "default ~ region + owner"])
def test_accuracy_in_the_fit_and_held_out(formula):
    frame = loans(400)
    fit = xlbuild.fit(frame, formula, holdout="loan > 6000")
    held, p = frame.loan > 6000, fit.predict(frame)
    for part, rows in [("In the fit", ~held), ("Held out", held)]:
        y, q = frame.default[rows], p[rows]
        yes = q >= frame.default[~held].mean()
        truth = [
            *(auc(y, q), 2 * auc(y, q) - 1, stats.ks_2samp(q[y == 1], q[y == 0]).statistic, ((y - q) ** 2).mean()),
            *((yes == y).mean(), yes[y == 1].mean(), (~yes)[y == 0].mean(), y[yes].mean(), len(y)),
        ]
        assert fit.tables["accuracy"][part].tolist() == pytest.approx(truth)
    edges = [-1, *np.unique(np.quantile(p[~held], np.arange(11) / 10))[1:-1], 2]
    a, b = (pd.cut(p[rows], edges).value_counts(normalize=True, sort=False) for rows in (~held, held))
    assert fit.tables["stability"].Value.iloc[0] == pytest.approx(((b - a) * np.log(b / a)).sum())


def drifting(shift, rows=1200):
    random = np.random.default_rng(8)
    frame = pd.DataFrame({"x": random.normal(size=rows), "late": np.arange(rows) % 3 // 2})
    return frame.assign(y=(random.logistic(size=rows) < frame.x - 1 + shift * frame.late) * 1)


@pytest.mark.parametrize(("shift", "words"), [(0, "match the observed"), (1, "do not match the observed")])
def test_the_holdouts_calibration(shift, words, tmp_path):
    frame = drifting(shift)
    fit = xlbuild.fit(frame, "y ~ x", holdout="late == 1")
    held = frame[frame.late == 1]
    p = smf.logit("y ~ x", frame[frame.late == 0]).fit(disp=0).predict(held)
    groups = held.assign(p=p, n=1).groupby(pd.qcut(p, 10), observed=True).sum()
    statistic = ((groups.y - groups.p) ** 2 / (groups.p * (1 - groups.p / groups.n))).sum()
    assert fit.tables["holdout_fit"].iloc[0, :3].tolist() == pytest.approx(
        [statistic, 10, stats.chi2.sf(statistic, 10)]
    )
    rates = fit.tables["holdout_rates"].iloc[0]
    assert [rates["Observed"], rates["Predicted"]] == pytest.approx([held.y.mean(), p.mean()])
    assert ("more often than predicted" in rates["What it found"]) == bool(shift)

    fit.save(tmp_path / "a.xlsx")
    book = Opened(tmp_path / "a.xlsx", "ironcalc")
    assert book["HoldoutHosmerLemeshow"] == pytest.approx(statistic)
    assert f"On the rows held out, the probabilities {words}" in book.text("Results")
    assert book["HoldoutAreaUnderRoc"] == pytest.approx(auc(held.y, p))
    for sheet in ("Results", "Validation"):
        assert book.cells(book.beside("AUC on the rows held out", sheet)) == pytest.approx([auc(held.y, p)])
    assert book.beside("AUC on the rows held out", "Results").row < book.beside("AUC in the fit", "Results").row


def test_the_holdouts_calibration_with_weights_and_with_several_outcomes():
    frame = drifting(0.5, 300).assign(n=np.arange(300) % 4 + 1)
    weighted = xlbuild.fit(frame, "y ~ x", holdout="late == 1", weights="n")
    single = xlbuild.fit(frame.loc[frame.index.repeat(frame.n)], "y ~ x", holdout="late == 1")
    same(weighted, single, ["holdout_rates", "holdout_fit", "holdout_hosmer_lemeshow"])
    frame = graded_loans(300)
    fit, held = xlbuild.fit(frame, "default ~ age", model="ordered-logit", holdout="loan > 6000"), frame.loan > 6000
    rates = fit.tables["holdout_rates"]
    shares = frame.default[held].value_counts(normalize=True)
    assert rates.Observed.to_dict() == pytest.approx(shares.rename(str).to_dict())
    assert rates.Predicted.tolist() == pytest.approx(fit.predict(frame[held]).mean().tolist())


@pytest.mark.parametrize(("trials", "is_a_test"), [(None, False), (2, False), (20, True)])
def test_pearson_and_the_deviance_judge_only_grouped_rows(trials, is_a_test):
    frame = loans(60).assign(n=trials or 1)
    frame["default"] = np.random.default_rng(1).binomial(frame.n, 0.4)
    tests = xlbuild.fit(frame, "default ~ age", trials=trials and "n").tables["goodness_of_fit"].iloc[1:]
    assert tests.iloc[:, -1].str.contains("misfit").tolist() == [is_a_test] * 2
    truth = stats.chi2.sf(tests["Chi-square"], 58) if is_a_test else [np.nan] * 2
    assert tests["p-value"].tolist() == pytest.approx(list(truth), nan_ok=True)


@pytest.mark.parametrize("kind", ["rare events and an outlier", "few patterns", "weights"])
def test_the_binned_auc_is_close_and_says_so(kind, tmp_path):
    random = np.random.default_rng(5)
    x = random.integers(0, 6, 6000) if kind == "few patterns" else np.append(random.standard_t(3, 5999), 400)
    y = (random.logistic(size=6000) < 0.7 * x - (5 if kind.startswith("rare") else 1)).astype(int)
    frame = pd.DataFrame({"y": y, "x": x, "n": random.integers(1, 4, 6000) if kind == "weights" else 1})
    xlbuild.fit(frame, "y ~ x", weights="n" if kind == "weights" else None, sheets="Validation").save(
        tmp_path / "a.xlsx"
    )
    single = frame.loc[frame.index.repeat(frame.n)]
    book = Opened(tmp_path / "a.xlsx", "libreoffice" if kind == "few patterns" else "ironcalc")
    assert book["AreaUnderRoc"] == pytest.approx(auc(single.y, single.x), abs=1e-4)
    assert book["AreaUnderRoc"] == pytest.approx(Opened(tmp_path / "a.xlsx")["AreaUnderRoc"], abs=1e-12)
    assert "AUC (binned)" in book.text("Validation")


@pytest.mark.parametrize("link", ["Logit", "Probit"])
@pytest.mark.parametrize("trials", [False, True])
def test_residuals_against_statsmodels(link, trials):
    frame = loans(150).assign(n=np.arange(150) % 4 + 2 if trials else 1)
    frame["default"] += trials * (frame.age % 2)
    fit = xlbuild.fit(frame, FORMULA, model=link.lower(), trials="n" if trials else None)
    family = sm.families.Binomial(getattr(sm.families.links, link)())
    truth = smf.glm("I(default / n) ~ age + region + np.log(income)", frame, family=family, var_weights=frame.n).fit(
        tol=1e-13
    )
    h, r = truth.get_hat_matrix_diag(observed=False), truth.resid_pearson.to_numpy()
    cook = r**2 * h / 6 / (1 - h) ** 2
    columns = ["Pearson residual", "Deviance residual", "Leverage", "Standardised residual", "Cook's distance"]
    expected = np.column_stack([r, truth.resid_deviance, h, r / np.sqrt(1 - h), cook])
    assert fit.tables["residuals"][columns].to_numpy() == pytest.approx(expected, abs=1e-6)
    tests = fit.tables["goodness_of_fit"].iloc[1:]
    assert tests["Chi-square"].tolist() == pytest.approx([truth.pearson_chi2, truth.deviance])
    assert tests["Degrees of freedom"].to_dict() == {"Pearson's chi-square": truth.df_resid, "Deviance": truth.df_resid}
    summary = fit.tables["residual_summary"].loc["Pearson"]
    assert summary.tolist()[:5] == pytest.approx(
        [r.mean(), r.var(ddof=1), r.min(), r.max(), (abs(r) > 2).sum()], abs=1e-6
    )
    assert fit.tables["influential"].index.tolist() == (10 + np.argsort(-cook)[:10]).tolist()
    edges = [-np.inf, *np.arange(-3.75, 4, 0.5), np.inf]
    assert fit.tables["histograms"].Pearson.tolist() == np.histogram(r, edges)[0].tolist()


def test_rows_that_tie_for_influence_are_each_listed():
    rows = xlbuild.fit(loans(150), "default ~ owner").tables["influential"].index
    assert rows.is_unique
    assert rows.is_monotonic_increasing


@pytest.mark.parametrize("model", ["multinomial", "ordered-logit"])
def test_several_outcomes(model):
    frame = graded_loans(400)
    fit = xlbuild.fit(frame, "default ~ age + log(loan)", model=model)
    p, y = fit.predict(frame).to_numpy(), pd.get_dummies(frame.default).to_numpy()
    table = [[((p.argmax(1) == i) & y[:, j]).sum() for j in range(3)] for i in range(3)]
    assert fit.tables["confusion"].to_numpy()[:, :3].tolist() == table
    assert fit.tables["accuracy"].iloc[:2, 0].tolist() == pytest.approx(
        [((y - p) ** 2).sum(1).mean(), np.trace(table) / 400]
    )
    assert fit.tables["goodness_of_fit"]["Chi-square"].iloc[0] == pytest.approx(((y - p) ** 2 / p).sum())
    # Cook's distance approximates what a refit without the row shows.
    row, distance = next(iter(fit.tables["influential"]["Cook's distance"].iloc[4:].items()))
    without = xlbuild.fit(frame.drop(row - 10), "default ~ age + log(loan)", model=model)
    move = without.coefficients.coefficient - fit.coefficients.coefficient
    assert distance == pytest.approx(move @ np.linalg.solve(fit.covariance, move) / len(move), rel=0.1)


BY_OBSERVATION = [
    "marginal_effects",
    "fit",
    "global_tests",
    "variance_inflation",
    "variables",
    "categories",
    "accuracy",
]


def same(first, second, names):
    for name in names:
        ours, theirs = (fit.tables[name].select_dtypes("number").to_numpy(float) for fit in (first, second))
        assert ours == pytest.approx(theirs, rel=1e-7, abs=1e-10, nan_ok=True), name


@pytest.mark.parametrize("model", ["logit", "probit", "multinomial", "ordered-probit"])
def test_weights_give_what_single_rows_give(model, tmp_path):
    frame = (loans(90) if model in ("logit", "probit") else graded_loans(90)).assign(n=np.arange(90) % 5 + 1)
    weighted = xlbuild.fit(frame, FORMULA, model=model, weights="n")
    single = xlbuild.fit(frame.loc[frame.index.repeat(frame.n)], FORMULA, model=model)
    same(weighted, single, [*BY_OBSERVATION, "confusion", "goodness_of_fit", "histograms"])
    weighted.save(tmp_path / "a.xlsx")
    assert run("check", tmp_path / "a.xlsx") == 0


def test_trials_give_what_single_rows_give(tmp_path):
    single = loans(600).assign(age=lambda d: d.age // 10)
    grouped = single.groupby(["age", "region"]).default.agg(default="sum", n="size").reset_index()
    fit = xlbuild.fit(grouped, "default ~ age + region", trials="n", sheets="all")
    same(fit, xlbuild.fit(single, "default ~ age + region"), [*BY_OBSERVATION, "hosmer_lemeshow", "scorecard"])
    fit.save(tmp_path / "a.xlsx")
    assert run("check", tmp_path / "a.xlsx", "--engine", "ironcalc") == 0


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice"])
def test_dropping_the_most_influential_row(engine, tmp_path):
    frame = loans(150)
    fit = xlbuild.fit(frame, FORMULA, sheets="all")
    fit.save(tmp_path / "a.xlsx")
    row = fit.tables["influential"].index[0] - 10
    xlbuild.fit(frame.drop(row), FORMULA, sheets="all").save(tmp_path / "without.xlsx")
    edits = {("Keep", row): 0, ("age", row): "unknown"}
    assert "Run Solver" in Opened(edited(tmp_path / "a.xlsx", tmp_path / "b.xlsx", data=edits), engine)["Status"]
    book = Opened(edited(tmp_path / "a.xlsx", tmp_path / "c.xlsx", {"CoefficientSource": "Newton"}, edits), engine)
    truth = Opened(tmp_path / "without.xlsx")
    for name in ["Coefficients", "MarginalEffects", "AreaUnderRoc", "HosmerLemeshow", "PearsonChiSquare", "Akaike"]:
        assert book[name] == pytest.approx(truth[name], rel=1e-8)
    assert book["CooksDistance"] == pytest.approx(np.insert(truth["CooksDistance"], row, 0), rel=1e-7)
    assert book.by_address("Describe", float) == pytest.approx(truth.by_address("Describe", float))
    assert book.errors() == []


def test_the_scorecard(tmp_path):
    frame = loans(300)
    fit = xlbuild.fit(frame, "default ~ cut(age, c(0, 35, 55, Inf)) + log(loan)", sheets=["scorecard"])
    fit.save(tmp_path / "a.xlsx")
    p = fit.predict(frame)
    assert Opened(tmp_path / "a.xlsx")["Scores"] == pytest.approx((600 + 20 * np.log2((1 - p) / p / 50)).tolist())
    scale = {"BaseScore": 500, "BaseOdds": 2, "PointsToDouble": 40}
    book = Opened(edited(tmp_path / "a.xlsx", tmp_path / "b.xlsx", scale), "ironcalc")
    assert book["Scores"] == pytest.approx((500 + 40 * np.log2((1 - p) / p / 2)).tolist())
    assert book["NewScores"][0] == pytest.approx(500 + 40 * np.log2((1 / book["NewProbability"][0] - 1) / 2))
    assert book["ScoreOffset"] + book.matrix("Design") @ book["Points"] == pytest.approx(book["Scores"])
    counts = pd.crosstab(pd.cut(frame.age, [0, 35, 55, 99]), frame.default)
    bands = fit.tables["scorecard"]
    assert bands["Event rate"].tolist() == pytest.approx((counts[1] / counts.sum(axis=1)).tolist())
    assert bands["Weight of evidence"].tolist() == pytest.approx(
        np.log(counts[0] / counts[1] * counts[1].sum() / counts[0].sum()).tolist()
    )
    assert bands.Points.tolist() == pytest.approx([0, *(-20 / np.log(2) * fit.coefficients.coefficient.iloc[1:3])])


def test_the_binned_auc_of_scores_in_tight_clusters():
    random = np.random.default_rng(2)
    a, x = random.integers(0, 4, 6000), random.lognormal(size=6000)
    y = (random.logistic(size=6000) < a / 2 + 0.7 * np.log(x) - 1) * 1
    x[:2], y[:2] = 9999999, [0, 1]  # a code for "missing", which shrinks the slope
    fit = xlbuild.fit(frame := pd.DataFrame({"a": a, "x": x, "y": y}), "y ~ a + x", missing="x=")
    assert fit.tables["accuracy"].iloc[0, 0] == pytest.approx(auc(y, fit.predict(frame)), abs=1e-4)


def test_a_shift_is_named_only_beyond_chance(tmp_path):
    for holdout, words in [(0.3, "chance alone"), ("age > 55", "shifted a great deal")]:
        xlbuild.fit(loans(100), "default ~ age + loan", holdout=holdout, seed=2).save(tmp_path / "a.xlsx")
        assert Opened(tmp_path / "a.xlsx")["StabilityIndex"] > 0.1
        assert words in Opened(tmp_path / "a.xlsx").text("Validation")


@pytest.mark.parametrize("model", ["logit", "probit"])
def test_a_saturated_model(model, tmp_path):
    frame = pd.DataFrame({"x": [0, 1], "k": [9, 24], "n": [60, 64]})
    fit = xlbuild.fit(frame, "k ~ x", trials="n", model=model)
    assert fit.tables["residual_summary"]["Beyond ±2"].tolist() == [0, 0, 0]
    fit.save(tmp_path / "a.xlsx")
    assert run("check", tmp_path / "a.xlsx") == 0


def test_influential_rows_show_their_own_outcome():
    frame = graded_loans(200)
    table = xlbuild.fit(frame, "default ~ age", model="multinomial").tables["influential"]
    assert table.default.tolist() == frame.default[table.index - 10].astype(str).tolist()
