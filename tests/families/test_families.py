"""One suite over every model family, in Python and in the workbook."""

import json
import subprocess
from dataclasses import replace

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
from openpyxl.formula.translate import Translator
from scipy.special import log_ndtr
from scipy.stats import multivariate_normal
from statsmodels.miscmodels.ordinal_model import OrderedModel
from support import Opened, by_our_names, edited, is_binary, need_engine, need_program

import xlbuild
from xlbuild import examples
from xlbuild.checking import check_workbook
from xlbuild.families import FAMILIES
from xlbuild.fitting import fit_recipe
from xlbuild.recipe import make_recipe

LINKS = {
    "logit": sm.families.links.Logit(),
    "probit": sm.families.links.Probit(),
    "cloglog": sm.families.links.CLogLog(),
}


def simulated(model, rows=120, levels=4):
    """Over 100 rows, from which LibreOffice calculates in threads."""
    random = np.random.default_rng(7)
    frame = pd.DataFrame({"a": random.normal(size=rows).round(2), "b": random.integers(0, 2, rows)})
    latent = frame.a - 0.5 * frame.b + 1.5 * random.logistic(size=rows)
    count = 2 if is_binary(model) else levels
    return frame.assign(y=pd.qcut(latent, count, labels=False), n=random.integers(1, 4, rows))


def fit(model, frame, **options):
    base = {"base": 1} if model.startswith("multinomial") else {}
    return xlbuild.fit(frame, "y ~ a + b", model=model, **base | options)


@pytest.fixture(scope="module", params=FAMILIES)
def model(request):
    return request.param


@pytest.fixture(scope="module")
def built(model, tmp_path_factory):
    fit(model, simulated(model), weights="n").save(path := tmp_path_factory.mktemp(model) / "a.xlsx")
    return path


def test_derivatives_by_finite_differences(model):
    fitted = fit_recipe(make_recipe({"formula": "y ~ a + b", "model": model, "weights": "n"}), simulated(model))
    likelihood = replace(fitted.likelihood)
    likelihood.node_count = 64
    point = fitted.estimate.coefficients + np.linspace(-0.2, 0.3, len(fitted.estimate.labels))
    here, nudges = likelihood.derivatives(point), 1e-5 * np.eye(len(point))
    pairs = [(likelihood.derivatives(point + h), likelihood.derivatives(point - h)) for h in nudges]
    assert here.score == pytest.approx([(up[0] - down[0]) / 2e-5 for up, down in pairs], rel=1e-6)
    slopes = np.array([(down.score - up.score) / 2e-5 for up, down in pairs])
    assert here.information == pytest.approx(slopes, rel=1e-6, abs=1e-7)


def test_probabilities_give_the_likelihood(model):
    frame = simulated(model)
    result = fit(model, frame)
    p = np.asarray(result.predict(frame))
    p = np.column_stack([1 - p, p]) if p.ndim == 1 else p
    assert p.sum(axis=1) == pytest.approx(1, abs=1e-6)
    assert np.log(p[np.arange(len(frame)), frame.y]).sum() == pytest.approx(result.log_likelihood, abs=1e-9)


def test_weights_equal_repeated_rows(model):
    frame = simulated(model)
    weighted, repeated = fit(model, frame, weights="n"), fit(model, frame.loc[frame.index.repeat(frame.n)])
    pd.testing.assert_frame_equal(weighted.coefficients, repeated.coefficients, rtol=1e-8)


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice", "gnumeric"])
def test_the_workbook_recalculates(built, engine):
    need_engine(engine)
    findings = check_workbook(built, engine)
    assert findings.passed, str(findings)


def test_no_trial_has_a_formula_like_the_one_above(model, built):
    """LibreOffice would see a circle through the Trials sheet, and crash now and then."""
    book = openpyxl.load_workbook(built)
    if model == "logit":
        assert "Trials" not in book
        return
    sheet, trials = book["Newton"], Opened(built).book.named("TrialCoefficients")
    rows = sheet.iter_rows(min_row=trials.row, max_row=trials.last_row - 1)
    plain = [cell for row in rows for cell in row if isinstance(cell.value, str) and cell.value.startswith("=")]
    assert plain
    for cell in plain:
        below = cell.offset(row=1)
        assert Translator(cell.value, cell.coordinate).translate_formula(below.coordinate) != below.value


def test_the_workbook_predicts_as_python_does(model, built):
    book = Opened(built)
    case = pd.DataFrame([book["NewInputs"][:2]], columns=["a", "b"])
    expected = np.ravel(fit(model, simulated(model), weights="n").predict(case))
    assert list(map(float, book.matrix("NewProbability")[0])) == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice"])
def test_newton_refits_edited_data(model, built, tmp_path, engine):
    frame = simulated(model)
    frame.loc[:19, "a"] *= 3
    changes = {("a", row): frame.a[row] for row in range(20)} | {("Keep", 30): 0, ("a", 30): 1e6}
    changes |= {("Keep", 31): 0, ("b", 31): "?"}
    book = Opened(
        edited(built, tmp_path / "b.xlsx", {"CoefficientSource": "Newton", "SolverCells": 5}, changes), engine
    )
    truth = fit(model, frame.drop([30, 31]), weights="n").coefficients
    assert book["Coefficients"] == pytest.approx(list(truth.coefficient), abs=1e-6)
    assert book["PValues"] == pytest.approx(list(truth.p_value), abs=1e-6)
    assert book["AllChecksPass"] is True
    assert book.errors() == []


@pytest.mark.parametrize(
    ("wild", "engine"), [(1000, "libreoffice"), (-1000, "ironcalc"), ([0, 0, 2, 1, -1], "ironcalc")]
)
def test_the_objective_stays_finite(built, tmp_path, engine, wild):
    book = Opened(edited(built, tmp_path / "b.xlsx", {"SolverCells": wild}), engine)
    assert -np.inf < book["LogLikelihood"] < Opened(built)["LogLikelihood"]
    assert "out of date" in book["Status"]
    assert book.errors() == []


def test_separation_after_an_edit_is_no_maximum(model, built, tmp_path):
    frame = simulated(model)
    changes = {("b", row): int(y == frame.y.max()) for row, y in frame.y.items()}
    book = Opened(edited(built, tmp_path / "b.xlsx", {"CoefficientSource": "Newton"}, changes), "ironcalc")
    assert book["AtMaximum"] is False
    assert "separation" in book["Status"]


def test_a_predictors_units_do_not_matter(model, tmp_path):
    frame = simulated(model)
    (scaled := fit(model, frame.assign(a=frame.a * 1e-8, b=frame.b * 1e9))).save(tmp_path / "a.xlsx")
    assert list(scaled.coefficients.z) == pytest.approx(list(fit(model, frame).coefficients.z), rel=1e-8)
    assert (findings := check_workbook(tmp_path / "a.xlsx")).passed, str(findings)


def test_the_validator_finds_nothing(built):
    report = subprocess.run([need_program("ooxml-validator"), built], capture_output=True, check=False)
    assert json.loads(report.stdout)["errors"] == []


@pytest.mark.parametrize("model", [name for name in FAMILIES if not is_binary(name)])
def test_two_outcomes_give_the_binary_model(model, tmp_path):
    frame = simulated(model, levels=2)
    binary = xlbuild.fit(frame, "y ~ a", model="probit" if "probit" in model else "logit")
    (several := xlbuild.fit(frame, "y ~ a", model=model)).save(tmp_path / "a.xlsx")
    assert several.log_likelihood == pytest.approx(binary.log_likelihood, rel=1e-7)
    assert check_workbook(tmp_path / "a.xlsx").passed


@pytest.mark.parametrize("model", [name for name in FAMILIES if is_binary(name)])
def test_trials(model, tmp_path):
    frame = simulated(model).assign(n=6, y=lambda d: (3 + d.a + d.y).round().clip(0, 6))
    family = sm.families.Binomial(LINKS[model])
    truth = sm.GLM(np.column_stack([frame.y, 6 - frame.y]), sm.add_constant(frame[["a", "b"]]), family).fit(tol=1e-13)
    fit(model, frame, trials="n").save(path := tmp_path / "a.xlsx")
    book = Opened(edited(path, tmp_path / "b.xlsx", {"CoefficientSource": "Newton", "SolverCells": 0}), "ironcalc")
    assert book["Coefficients"] == pytest.approx(list(truth.params), rel=1e-6)
    assert book["StdErrors"] == pytest.approx(list(truth.bse), rel=1e-6)
    assert book["AllChecksPass"] is True


@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ 0 + a + b"])
def test_the_cloglog_agrees_with_a_glm(formula):
    frame = simulated("cloglog")
    truth = sm.formula.glm(formula, frame, family=sm.families.Binomial(LINKS["cloglog"])).fit(tol=1e-13)
    result = xlbuild.fit(frame, formula, model="cloglog")
    assert result.coefficients.coefficient.to_dict() == pytest.approx(by_our_names(truth.params), rel=1e-6)
    assert result.coefficients.std_error.to_dict() == pytest.approx(by_our_names(truth.bse), rel=1e-6)
    assert list(result.predict(frame)) == pytest.approx(list(truth.fittedvalues), rel=1e-6)
    null = 0 * truth.params
    null[null.index == "Intercept"] = LINKS["cloglog"](frame.y.mean())
    score, tests = truth.model.score(null), result.tables["global_tests"]["Chi-square"]
    assert tests["Likelihood ratio"] == pytest.approx(2 * (truth.llf - truth.model.loglike(null)))
    assert tests["Score"] == pytest.approx(score @ np.linalg.solve(-truth.model.hessian(null, observed=False), score))
    residuals = result.tables["residuals"]
    assert list(residuals["Pearson residual"]) == pytest.approx(list(truth.resid_pearson), rel=1e-5)
    assert list(residuals["Leverage"]) == pytest.approx(list(truth.get_hat_matrix_diag(observed=False)), rel=1e-5)


def test_the_probits_tail_is_exact(tmp_path):
    frame = simulated("probit")
    fit("probit", frame).save(path := tmp_path / "a.xlsx")
    book = Opened(edited(path, tmp_path / "b.xlsx", {"SolverCells": [0, -40, 5]}), "ironcalc")
    exact = log_ndtr((2 * frame.y - 1) * (5 * frame.b - 40 * frame.a)).sum()
    assert book["LogLikelihood"] == pytest.approx(exact, rel=1e-10)


@pytest.mark.parametrize("levels", [3, 5])
def test_multinomial_probit_against_the_multivariate_normal(levels):
    frame = simulated("multinomial-probit", rows=60, levels=levels)
    result = fit("multinomial-probit", frame, base=0)
    slopes = np.vstack([np.zeros(3), result.coefficients.coefficient.to_numpy().reshape(-1, 3)])
    indexes = sm.add_constant(frame[["a", "b"]]).to_numpy() @ slopes.T
    errors = multivariate_normal(cov=np.eye(levels - 1) + 1, seed=1, abseps=1e-7, releps=1e-7, maxpts=200_000)
    exact = [errors.cdf(z[y] - np.delete(z, y)) for z, y in zip(indexes, frame.y, strict=True)]
    # Beyond two dimensions scipy integrates by sampling, which is the less exact side.
    assert result.log_likelihood == pytest.approx(np.log(exact).sum(), rel=1e-7 if levels == 3 else 1e-6)


def test_an_ordered_categorical_orders_itself():
    frame = simulated("ordered-logit")
    grades = pd.Categorical.from_codes(frame.y, ["poor", "fair", "good", "best"], ordered=True)
    truth = OrderedModel(frame.y, frame[["a", "b"]], distr="logit").fit(method="newton", disp=0)
    result = fit("ordered-logit", frame.assign(y=grades)).coefficients
    assert list(result.index[2:]) == ["Cutpoint poor | fair", "Cutpoint fair | good", "Cutpoint good | best"]
    assert list(result.coefficient[:3]) == pytest.approx(list(truth.params[:3]), rel=1e-5)
    with pytest.raises(xlbuild.InputError, match="--order"):
        fit("ordered-logit", frame.assign(y=grades.as_unordered()))


def test_the_base_is_the_most_frequent_outcome():
    frame = simulated("multinomial").assign(y=lambda d: d.y.map({0: "a", 1: "b", 2: "c", 3: "b"}))
    terms = xlbuild.fit(frame, "y ~ a", model="multinomial").coefficients.index
    assert list(terms) == ["a: Constant", "a: a", "c: Constant", "c: a"]


def test_the_lectures_probabilities(tmp_path):
    xlbuild.fit(examples.recipe_path("bond-currency")).save(path := tmp_path / "a.xlsx")
    lecture = [1.8417, -1.7201, 0.6414, -0.7925, -1.0010, -0.5957]
    book = Opened(edited(path, tmp_path / "b.xlsx", {"SolverCells": lecture}), "ironcalc")
    assert book["NewProbability"][:6] == pytest.approx([0.1428, 0.0458, 0.8115, 0.5038, 0.0287, 0.4674], abs=1e-4)
