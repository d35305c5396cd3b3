"""The tutorial's workbook: its published figures, and how it answers the edits that a reader makes."""

import json
import subprocess

import ironcalc
import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from support import Opened, edited, from_r, need_program, run, shared

ENGINES = ["ironcalc", "libreoffice", "gnumeric"]


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("video") / "video.xlsx"
    assert run("example", "credit-scoring", "--data", shared("CleanCreditScoring.csv"), "-o", path) == 0
    return path


@pytest.fixture(scope="module")
def layout(video):
    return openpyxl.load_workbook(video)


@pytest.mark.parametrize("engine", ["stored", *ENGINES])
def test_the_published_figures(video, engine):
    book, r = Opened(video, engine), from_r("video")
    assert sum(book["Outcome"]) == 127
    assert book["Observations"] == 500
    assert book["LogLikelihood"] == pytest.approx(r["log_likelihood"], abs=1e-9)
    assert book["NullLogLikelihood"] == pytest.approx(r["null_log_likelihood"], abs=1e-9)
    assert book["Coefficients"] == pytest.approx(list(r["coefficients"].values()), rel=1e-9)
    assert book["StdErrors"] == pytest.approx(list(r["std_errors"].values()), rel=1e-7)
    assert book["OddsRatios"] == pytest.approx(np.exp(book["Coefficients"]))
    significant = [name for name, p in zip(book["TermNames"], book["PValues"], strict=True) if p < 0.05]
    assert significant == ["Full-time job", "Leverage", "Repayment time"]
    assert round(book["NewProbability"][0], 4) == 0.1919
    assert book["Cutoff"] == 0.254
    assert "Creditworthy" in book.text("Predict")
    assert book["AtMaximum"] is True
    assert book["AllChecksPass"] is True
    assert book.errors() == []


def test_the_tutorials_layout(layout):
    model = layout["Model"]
    assert layout.sheetnames[:4] + layout.sheetnames[7:11] == [
        *("Summary", "Guide", "Table", "Results"),
        *("Predict", "Data", "Model", "Weights"),
    ]
    assert model["L1"].value == "=SUM(L10:L509)"
    assert model["I10"].value == "=SUMPRODUCT(Coefficients,C10:H10)"
    assert model["H10"].value == '=IF(Data!K10="OK",LN(Data!I10/Data!F10),0)'
    assert model["H509"].value == '=IF(Data!K509="OK",LN(Data!I509/Data!F509),0)'
    assert layout["Weights"]["SG509"].value == "=IF($A509=SG$9,Model!$M509,0)"
    assert layout["Weights"]["B10"].value == "=IF($A10=B$9,Model!$M10,0)"
    assert layout.defined_names["WeightMatrix"].attr_text == "Weights!$B$10:$SG$509"
    ((sheet, cells),) = layout.defined_names["Covariance"].destinations
    assert "MINVERSE(MMULT(TRANSPOSE(Design),MMULT(WeightMatrix,Design)))" in layout[sheet][cells][0][0].value.text


def test_no_formula_is_over_250_characters(layout):
    cells = (getattr(cell, "text", cell) for sheet in layout for row in sheet.values for cell in row)
    assert 100 < max(len(cell) for cell in cells if str(cell).startswith("=")) <= 250


def test_solver_is_set(layout):
    names = layout["Model"].defined_names
    settings = {key: names[f"solver_{key}"].attr_text for key in ["opt", "adj", "typ", "eng", "neg", "cvg"]}
    assert list(settings.values()) == ["Model!$L$1", "Model!$C$2:$H$2", "1", "1", "2", "0.00000001"]
    assert all(name.hidden for name in names.values())
    assert len(names) == 29


def test_the_guide_links_to_each_step_and_text_inputs_have_drop_downs(layout):
    steps = [row for row in layout["Guide"].iter_rows() if str(row[0].value)[:1].isdigit()]
    assert len(steps) == 10
    assert all(link.hyperlink.location == link.value for _, _, link in steps)
    lists = {str(each.sqref): each.formula1 for each in layout["Predict"].data_validations.dataValidation}
    home = layout["Predict"][layout.defined_names[lists["B8:B17"]].attr_text.split("!")[1]]
    assert [cell.value for (cell,) in home] == ["ignore", "other", "owner", "parents", "priv", "rent"]


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice"])
def test_zeroed_coefficients(video, tmp_path, engine):
    book = Opened(edited(video, tmp_path / "zero.xlsx", {"SolverCells": 0}), engine)
    assert round(book["LogLikelihood"], 2) == -346.57
    assert book["AtMaximum"] is False
    assert book["AllChecksPass"] is False
    assert "out of date" in book["Status"]
    assert "ignificant" not in book.text("Results").replace("A term is significant", "")
    assert "reditworthy" not in book.text("Predict")
    assert book.errors() == []


class Sheet:
    """The workbook held open in ironcalc, where one edit follows another cheaply."""

    def __init__(self, path):
        self.model = ironcalc.load_from_xlsx(str(path))
        self.position = list(Opened(path).book.sheets).index("Model")

    def log_likelihood(self, coefficients):
        for column, value in enumerate(coefficients, start=3):
            self.model.update_cell_with_number(self.position, 2, column, float(value))
        self.model.evaluate()
        return self.model.get_cell_value_by_ref("Model!L1")


def test_the_objective_stays_finite(video):
    sheet = Sheet(video)
    for extreme in (1000, -1000):
        assert -1e8 < sheet.log_likelihood([extreme] * 6) < -1e4
        cells = sheet.model.get_all_cells()
        assert not any(sheet.model.get_cell_type(*cell) == ironcalc.CellType.ErrorValue for cell in cells)


def test_an_optimiser_that_sees_only_solvers_cells_climbs_to_the_maximum(video):
    sheet = Sheet(video)
    # The objective does not read these, which are most of each trial's time.
    for number, each in enumerate(sheet.model.get_worksheets_properties()):
        if each["name"] not in ("Data", "Model", "Predict"):
            sheet.model.range_clear_all(number, 1, 1, *((509, 501) if each["name"] == "Weights" else (650, 45)))
    found = minimize(lambda b: -sheet.log_likelihood(b), np.zeros(6), method="BFGS", options={"gtol": 1e-3})
    whole = Sheet(video)
    assert round(whole.log_likelihood(found.x), 2) == -233.24
    assert whole.model.get_cell_value_by_ref("Model!L3") == "Yes"


@pytest.mark.parametrize("engine", ENGINES)
def test_newton_refits_edited_data(video, tmp_path, engine):
    d = pd.read_csv(shared("video_500.csv"))
    d.loc[:59, "income"] *= 3
    incomes = {("Income", position): int(d.income[position]) for position in range(60)}
    book = Opened(edited(video, tmp_path / "tripled.xlsx", {"CoefficientSource": "Newton"}, incomes), engine)
    ratios = np.log([d.expenses / d.income, (d.debt + d.loan) / (d.assets + d.loan), d.loan / d.income])
    truth = sm.Logit(d.default, np.column_stack([np.ones(500), d.homeowner, d.fulltime, *ratios])).fit(disp=0)
    assert book["Coefficients"] == pytest.approx(list(truth.params), abs=1e-9)
    assert book["PValues"] == pytest.approx(list(truth.pvalues), abs=1e-9)
    assert book["AllChecksPass"] is True
    assert book["DataChanged"] is True


def test_the_check_command_passes_it(video):
    assert run("check", video) == 0


def test_the_validator_finds_nothing(video):
    report = subprocess.run([need_program("ooxml-validator"), video], capture_output=True, check=False)
    assert json.loads(report.stdout)["errors"] == []
