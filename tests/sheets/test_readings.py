"""Results' effects, tests, limits and sentences, against statsmodels or finite differences."""

from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.outliers_influence import variance_inflation_factor
from support import Opened, by_our_names, edited, graded_loans, is_binary, loans, run, shared

import xlbuild
from xlbuild import examples
from xlbuild.families import FAMILIES
from xlbuild.fitting import fit_recipe
from xlbuild.recipe import recipe_for


def fitted(model, formula, frame=None, **options):
    if frame is None:
        frame = loans(300) if is_binary(model) else graded_loans(300)
    return frame, xlbuild.fit(frame, formula.replace("np.", ""), model=model, **options)


def test_marginal_effects_against_statsmodels():
    frame = loans(300).assign(owner=lambda d: (d.owner == "yes") * 1)
    _, fit = fitted("logit", "default ~ age + income + owner", frame)
    truth = smf.logit("default ~ age + income + owner", frame).fit(disp=0).get_margeff(dummy=True).summary_frame()
    ours = fit.tables["marginal_effects"][["Effect", "Standard error", "p-value", "Lower limit", "Upper limit"]]
    assert ours.to_numpy() == pytest.approx(truth.drop(columns="z").to_numpy(), rel=1e-7)

    frame, fit = fitted("multinomial", "default ~ age + income", base=0)
    truth = smf.mnlogit("default ~ age + income", frame).fit(disp=0).get_margeff()
    assert fit.tables["marginal_effects"].Effect.to_numpy() == pytest.approx(truth.margeff.ravel(), rel=1e-6)
    assert fit.tables["marginal_effects"]["Standard error"].to_numpy() == pytest.approx(truth.margeff_se.ravel(), 1e-6)


def under(fit, coefficients):
    """The same model with other coefficients."""
    return xlbuild.Fit(replace(fit._fitted, estimate=replace(fit._fitted.estimate, coefficients=coefficients)))


def jacobian(function, fit):
    b, se = fit.coefficients.coefficient.to_numpy(), fit.coefficients.std_error.to_numpy()
    steps = np.diag(se * 1e-4)
    return np.array([(function(under(fit, b + h)) - function(under(fit, b - h))) / (2 * h.sum()) for h in steps]).T


@pytest.mark.parametrize("model", FAMILIES)
def test_marginal_effects_and_predictions_limits_against_finite_differences(model, tmp_path):
    formula = 'default ~ age * owner + I(age^2) + log(loan/income) + region + I(sqrt(loan) * (owner == "yes"))'
    frame, fit = fitted(model, formula)

    def mean(fit, **values):
        return np.atleast_1d(fit.predict(frame.assign(**values)).mean())

    def effects(fit):
        def slope(name):
            h = frame[name].std() * 1e-4
            return (mean(fit, **{name: frame[name] + h}) - mean(fit, **{name: frame[name] - h})) / (2 * h)

        regions = [mean(fit, region=each) - mean(fit, region="East") for each in ("North", "South", "Süd-West")]
        owning = mean(fit, owner="yes") - mean(fit, owner="no")
        return np.concatenate([slope("age"), owning, slope("loan"), slope("income"), *regions])

    table, gradient, covariance = fit.tables["marginal_effects"], jacobian(effects, fit), fit.covariance.to_numpy()
    errors = np.sqrt(np.diag(gradient @ covariance @ gradient.T))
    assert (table.Effect - effects(fit)).to_numpy() / errors == pytest.approx(0, abs=1e-5)
    assert table["Standard error"].to_numpy() == pytest.approx(errors, rel=1e-4)

    case = fit.tables["predictions"].reset_index().iloc[:1]
    scale = {"probit": stats.norm, "cloglog": stats.gumbel_l}.get(model, stats.logistic)

    def index(fit):
        return scale.ppf(fit.predict(case).to_numpy().ravel())

    gradient = jacobian(index, fit)
    margin = stats.norm.ppf(0.975) * np.sqrt(np.diag(gradient @ covariance @ gradient.T))
    limits = fit.tables["prediction_limits"].iloc[0]
    assert limits.filter(like="lower").tolist()[-len(margin) :] == pytest.approx(scale.cdf(index(fit) - margin), 1e-5)
    assert limits.filter(like="upper").tolist()[-len(margin) :] == pytest.approx(scale.cdf(index(fit) + margin), 1e-5)

    fit.save(tmp_path / "a.xlsx")
    assert run("check", tmp_path / "a.xlsx") == 0
    assert Opened(tmp_path / "a.xlsx")["MarginalEffects"] == pytest.approx(table.Effect.tolist(), rel=1e-9)


@pytest.mark.parametrize("model", ["logit", "probit"])
def test_tests_and_limits_against_statsmodels(model):
    frame, fit = fitted(model, "default ~ region + owner + age + np.log(income)")
    family = sm.families.Binomial({"logit": sm.families.links.Logit, "probit": sm.families.links.Probit}[model]())
    truth = smf.glm("default ~ region + owner + age + np.log(income)", frame, family=family).fit(tol=1e-13)
    null, design = smf.glm("default ~ 1", frame, family=family).fit(tol=1e-13), truth.model.exog
    for side, header in enumerate(["Lower limit", "Upper limit"]):
        limits = by_our_names(truth.conf_int()[side])
        assert fit.tables["confidence_limits"][header].to_dict() == pytest.approx(limits, rel=1e-6)
    figures = fit.tables["fit"].Value
    assert figures[["AIC", "BIC", "McFadden's R²"]].tolist() == pytest.approx(
        [truth.aic, truth.bic_llf, truth.pseudo_rsquared("mcf")]
    )
    score = null.model.score_test(null.params, exog_extra=design[:, 1:], observed=False)[0].item()
    wald = truth.wald_test(np.eye(7)[1:], scalar=True).statistic
    expected = [2 * (truth.llf - null.llf), score, wald]
    assert fit.tables["global_tests"]["Chi-square"].tolist() == pytest.approx(expected, rel=1e-6)
    assert fit.tables["global_tests"]["p-value"].tolist() == pytest.approx(stats.chi2.sf(expected, 6), rel=1e-5)
    joint = truth.wald_test_terms(scalar=True).table.drop("Intercept").astype(float)
    for ours, theirs in [("Chi-square", "statistic"), ("p-value", "pvalue"), ("Degrees of freedom", "df_constraint")]:
        assert fit.tables["joint_tests"][ours].to_dict() == pytest.approx(by_our_names(joint[theirs]), 1e-6)
    factors = {term: variance_inflation_factor(design, at) for at, term in enumerate(truth.params.index) if at}
    assert fit.tables["variance_inflation"]["Inflation factor"].to_dict() == pytest.approx(by_our_names(factors))


def test_odds_ratios_limits_follow_the_confidence_level(tmp_path):
    frame, fit = fitted("logit", "default ~ age")
    fit.save(tmp_path / "a.xlsx")
    book = Opened(edited(tmp_path / "a.xlsx", tmp_path / "b.xlsx", {"ConfidenceLevel": 0.8}), "ironcalc")
    limits = np.exp(smf.logit("default ~ age", frame).fit(disp=0).conf_int(0.2))
    for side, header in enumerate(["Odds ratio: lower limit", "Odds ratio: upper limit"]):
        assert book.table("Term", header)[header].to_dict() == pytest.approx(by_our_names(limits[side]))


@pytest.mark.parametrize("formula", ["default ~ age + region", "default ~ age + income - 1"])
@pytest.mark.parametrize("model", FAMILIES)
def test_the_global_and_joint_tests_of_every_family(model, formula):
    frame, fit = fitted(model, formula)
    b, covariance, terms = fit.coefficients.coefficient.to_numpy(), fit.covariance.to_numpy(), fit.coefficients.index

    def wald(chosen):
        return b[chosen] @ np.linalg.solve(covariance[np.ix_(chosen, chosen)], b[chosen])

    slopes = ~terms.str.contains("Constant|Cutpoint")
    null = np.zeros(len(b))
    if not slopes.all():
        likelihood = fit._fitted.likelihood
        null = likelihood.start()
        for _ in range(12):
            _, score, information = likelihood.derivatives(null)
            null[~slopes] += np.linalg.solve(information[np.ix_(~slopes, ~slopes)], score[~slopes])

    def chances(fit):
        p = fit.predict(frame).to_numpy()
        return p if p.ndim == 2 else np.column_stack([1 - p, p])

    p, y = chances(under(fit, null)), pd.get_dummies(frame.default).to_numpy()
    slope = jacobian(lambda fit: chances(fit).ravel(), under(fit, null))
    score, expected_information = (y / p).ravel() @ slope, slope.T @ (slope / p.reshape(-1, 1))
    truth = [2 * (fit.log_likelihood - np.log(p[y]).sum()), score @ np.linalg.solve(expected_information, score)]
    assert fit.tables["global_tests"]["Chi-square"].tolist() == pytest.approx([*truth, wald(slopes)], rel=1e-5)
    joint = fit.tables["joint_tests"]
    assert joint["Chi-square"].tolist() == pytest.approx([wald(terms.str.contains(name)) for name in joint.index])


def test_the_sentences():
    formula = "default ~ age * owner + income + log(loan) + region + I(loan > 4000)"
    _, fit = fitted("logit", formula, event_name="default", labels={"loan > 4000": "A large loan"})
    b, said = fit.coefficients.coefficient, fit.tables["readings"].Reading

    def moves(log_odds, what="the odds of default"):
        return f"{'raises' if log_odds > 0 else 'lowers'} {what} by {abs(np.expm1(log_odds)):.1%}"

    assert said["age"].startswith(f"Where owner = no, an increase of 1 in age {moves(b['age'])}")
    assert said["owner = yes"].startswith(f"Where age is 0, owner = yes (against no) {moves(b['owner = yes'])}")
    assert said["income"].startswith(f"An increase of 100 in income {moves(100 * b['income'])}")
    assert said["log(loan)"].startswith(f"A 10% increase in loan {moves(np.log(1.1) * b['log(loan)'])}")
    assert said["region = North"].startswith(f"region = North (against East) {moves(b['region = North'])}")
    assert said["A large loan"].startswith(f"Beyond the effect of log(loan), A large loan {moves(b['A large loan'])}")
    ratio = moves(10 * b["age:owner = yes"], "the odds ratio for an increase of 10 in age")
    assert said["age:owner = yes"].startswith(f"owner = yes (against no) {ratio}")
    assert (said.str.endswith("may be chance.") == (fit.coefficients.p_value >= 0.05)).iloc[1:].all()


def test_a_term_that_cannot_move_alone_is_not_read_alone():
    said = fitted("logit", "default ~ age + I(age^2)")[1].tables["readings"].Reading
    assert said.iloc[1:].str.contains("read the marginal effect").all()
    said = (
        fitted("logit", 'default ~ owner + I(age * (owner == "yes")) + log(loan/income) + log(income)')[1]
        .tables["readings"]
        .Reading
    )
    assert "read the marginal effect" in said["owner = yes"]
    assert said["log(income)"].startswith("With log(loan/income) held the same, a 10% increase in income")


@pytest.mark.parametrize(
    ("terms", "tied"),
    [
        ("loan + income + I(loan / income) + age", [True, True, True, False]),
        ("loan + I(loan / income)", [False, False]),
        ("log(loan / income) + log(income / age) + I(loan / age)", [True, True, True]),
        ("log(loan / income) + log(income / age) + I(loan * age)", [False, False, False]),
        ("age + I(age * (loan > 8000)) + income", [True, True, False]),
        ("owner + region + I(owner == 'yes' & region == 'East')", [False, False, False, False, True]),
        ("I(region == 'North') + I(region == 'South')", [False, False]),
    ],
)
def test_which_terms_cannot_move_alone(terms, tied):
    said = fitted("logit", f"default ~ {terms}")[1].tables["readings"].Reading
    assert said.iloc[1:].str.contains("read the marginal effect").tolist() == tied


def test_a_term_is_free_again_once_a_partner_is_switched_off(tmp_path):
    fitted("logit", "default ~ loan + income + I(loan / income)", switches=True)[1].save(path := tmp_path / "a.xlsx")
    assert "It cannot change while income and loan / income stay the same" in Opened(path).text("Results")
    without = edited(path, tmp_path / "b.xlsx", {"Switches": [1, 0, 1], "CoefficientSource": "Newton"})
    said = Opened(without, "ironcalc").text("Results")
    assert "With loan / income held the same, an increase of 1,000 in loan" in said
    assert "It cannot change" not in said


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("probit", "lowers the index for default = 1 by"),
        ("multinomial", "lowers the odds of 1 rather than 0 by"),
        ("ordered-logit", "lowers the odds of a higher default by"),
    ],
)
def test_each_family_speaks_of_its_own_scale(model, words):
    said = fitted(model, "default ~ age", **{"base": 0} if model == "multinomial" else {})[1].tables["readings"].Reading
    assert said.str.contains(words).any()


def test_the_published_readings(tmp_path):
    assert run("example", "--data", shared("CleanCreditScoring.csv"), "-o", tmp_path / "a.xlsx") == 0
    assert "Full-time job lowers the odds of default by 70.7%." in Opened(tmp_path / "a.xlsx").text("Results")
    fit = xlbuild.Fit(
        fit_recipe(recipe_for(examples.recipe_path("debt-to-income"), {"data": shared("lending_club_2007_2011.csv")}))
    )
    assert [round(b, digits) for b, digits in zip(fit.coefficients.coefficient, [4, 6], strict=True)] == [
        -2.0401,
        0.018047,
    ]
    p = fit.tables["prediction_limits"].Probability
    assert [f"{p.iloc[0]:.1%}", f"{p.iloc[1]:.2%}", f"{p.iloc[2]:.2%}"] == ["11.5%", "11.69%", "15.72%"]
    assert fit.tables["base"].Value.round(4).tolist() == [0.1425, 0.1662]


def test_the_largest_multinomial_probit_fits_excels_formulas():
    frame = loans(100).assign(default=np.arange(100) % 7)
    xlbuild.fit(frame, "default ~ age + owner", model="multinomial-probit").save(file := BytesIO())
    assert b'name="Margins"' in ZipFile(file).read("xl/workbook.xml")
