"""Every family's formulas, on indexes from -1000 to 1000."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from support import SHARED, Opened, edited, is_binary, need, need_engine

import xlbuild
from xlbuild.families import FAMILIES

ENGINES = ["ironcalc", "libreoffice", "gnumeric"]
# Squares, densities, tails and EXP underflow or overflow near these.
SIZES = [5, 8.3, 19, 26.5, 27.5, 29.9, 30.1, 36.8, 37.6, 38.5, 40, 54, 200, 360, 690, 705, 709.9, 730, 746, 1000]


def unavailable(book, sheet):
    """For each cell that reads n/a, the first words in its row."""
    texts = book.by_address(sheet, str)
    labels = {row: text for (row, _), text in reversed(texts.items())}
    return [labels[row] for (row, _), text in texts.items() if text == "n/a"]


@pytest.mark.parametrize("engine", ["stored", *ENGINES])
def test_a_probit_row_between_27_and_30(engine, tmp_path):
    need((source := SHARED.parent / "inputs" / "probit-tail.csv").exists(), "../shared/inputs")
    xlbuild.fit(source, "y ~ x", model="probit").save(tmp_path / "a.xlsx")
    frame, family = pd.read_csv(source), sm.families.Binomial(sm.families.links.Probit())
    core = frame[frame.x.abs() < frame.x.abs().max()]  # the far row weighs nothing, but GLM would clip it
    truth = sm.GLM(core.y, sm.add_constant(core.x), family).fit(tol=1e-13)
    book = Opened(tmp_path / "a.xlsx", engine)
    assert book["StdErrors"] == pytest.approx(truth.bse.tolist(), rel=1e-6)
    assert book["AllChecksPass"] is True


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("model", FAMILIES)
def test_far_rows_change_nothing(model, engine, tmp_path):
    """In the fit they have the outcome that is foretold. Left out, they have each outcome."""
    random, top = np.random.default_rng(4), 1 if is_binary(model) else 2
    x = random.normal(size=60).round(2)
    core = pd.DataFrame({"x": x, "y": np.digitize(x + random.normal(size=60), [[0], [-0.5, 0.5]][top - 1])})
    options = {"model": model, "sheets": "all"} | ({"base": 0} if "multinomial" in model else {})
    truth = xlbuild.fit(core, "y ~ x", **options)
    truth.save(plain := tmp_path / "plain.xlsx")
    slope = truth.coefficients.coefficient.filter(like="x").iloc[-1]
    far = pd.DataFrame(
        [(side * size / slope, top * (side > 0)) for size in SIZES for side in (-1, 1)], columns=["x", "y"]
    )
    far = far[far.x.abs() * slope > (10 if model in ("probit", "ordered-probit") else 50)]
    left_out = [(side * size / slope, y) for size in SIZES for side in (-1, 1) for y in range(top + 1)]
    frame = pd.concat([core, far, core.sample(len(left_out), replace=True, random_state=1)], ignore_index=True)
    cases = [{"x": value} for value, y in left_out if y == 0]
    xlbuild.fit(frame, "y ~ x", cases=cases, **options).save(path := tmp_path / "a.xlsx")
    changes = {}
    for row, (value, y) in enumerate(left_out, start=len(core) + len(far)):
        changes |= {("x", row): value, ("y", row): y, ("Keep", row): 0}
    book = Opened(edited(path, tmp_path / "b.xlsx", {"CoefficientSource": "Newton"}, changes), engine)
    assert book.errors() == []
    assert book["Status"].startswith("OK:")
    assert book["Coefficients"] == pytest.approx(truth.coefficients.coefficient.tolist(), abs=1e-6)
    assert book["StdErrors"] == pytest.approx(truth.coefficients.std_error.tolist(), rel=1e-6)
    expected = truth.predict(pd.DataFrame(cases)).to_numpy().ravel()
    assert book["NewProbability"][: len(expected)] == pytest.approx(expected, abs=1e-6)
    for sheet in ("Model", "Results", "Validation", "Residuals", "Margins", "Checks"):
        assert unavailable(book, sheet) == unavailable(Opened(plain), sheet), sheet


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("model", FAMILIES)
def test_solver_may_wander_anywhere(model, engine, tmp_path):
    x = np.repeat([side * size for size in SIZES for side in (-1, 1)], 3)
    y = np.arange(len(x)) % (2 if is_binary(model) else 3)
    fit = xlbuild.fit(pd.DataFrame({"x": x, "y": y}), "y ~ x", model=model, sheets="all")
    fit.save(path := tmp_path / "a.xlsx")
    typed = fit.coefficients.coefficient.mask(fit.coefficients.index.str.endswith("x"), 1.0).tolist()
    book = Opened(edited(path, tmp_path / "b.xlsx", {"SolverCells": typed}), engine)
    assert book.errors() == []
    assert book["LogLikelihood"] < -5000
    assert "out of date" in book["Status"]


def test_a_cloglog_whose_events_are_all_but_certain(tmp_path):
    need_engine("gnumeric")
    random = np.random.default_rng(2)
    x = random.uniform(-2, 4.2, 300)
    frame = pd.DataFrame({"x": x, "y": (random.random(300) < 1 - np.exp(-np.exp(x))).astype(int)})
    xlbuild.fit(frame, "y ~ x", model="cloglog").save(tmp_path / "a.xlsx")
    findings = xlbuild.check(tmp_path / "a.xlsx", "gnumeric")
    assert findings.passed, findings
