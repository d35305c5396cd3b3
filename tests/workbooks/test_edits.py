"""What a workbook says and does after its reader changes it."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from support import Opened, by_our_names, edited, graded_loans, in_running_libreoffice, loans, patched

import xlbuild

FORMULA = "default ~ age + region + log(loan/income)"
ENGINES = ["ironcalc", "libreoffice"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    path = tmp_path_factory.mktemp("edits") / "loans.xlsx"
    xlbuild.fit(loans(), FORMULA).save(path)
    return path


@pytest.fixture
def after(built, tmp_path):
    def reopen(names=None, data=None, engine="ironcalc"):
        book = Opened(edited(built, tmp_path / "edited.xlsx", names, data), engine)
        assert book.errors() == []
        return book

    return reopen


def truth(frame):
    fitted = smf.logit("default ~ age + region + np.log(loan/income)", frame).fit(disp=0)
    return by_our_names(fitted.params.rename({"np.log(loan / income)": "log(loan/income)"}))


@pytest.mark.parametrize("source", ["Solver", "Newton"])
@pytest.mark.parametrize(
    ("column", "value", "flag"),
    [
        ("income", "12o0", "Not a number"),
        ("income", "1200", "Not a number"),
        ("income", 0, "Cannot be calculated"),
        ("age", None, "Not a number"),
        ("region", None, "A value is missing"),
        ("region", "Nort", "Unknown level"),
        ("region", "N*", "Unknown level"),
        ("default", 2, "Unknown level"),
        ("Keep", "x", "Keep is not 1 or 0"),
        ("Keep", None, "Keep is not 1 or 0"),
    ],
)
def test_a_typo_is_named_by_its_row(after, source, column, value, flag):
    book = after({"CoefficientSource": source}, {(column, 16): value})
    assert book["Status"].startswith(f"Data row 26: {flag}.")
    assert book["AtMaximum"] is False


@pytest.mark.parametrize("engine", ["libreoffice", "gnumeric"])
def test_typos_in_other_programs(after, engine):
    book = after(data={("income", 3): "abc", ("income", 8): 0}, engine=engine)
    assert book["Status"].startswith("Data row 13: Not a number.")
    assert book["Status"].endswith("2 rows have faults.")


def test_the_smallest_edit_puts_solvers_cells_out_of_date(after):
    book = after(data={("income", 0): loans().income[0] + 1})
    assert book["Status"].startswith("The coefficients are out of date. Run Solver")
    assert book["DataChanged"] is True


def test_coefficients_as_exact_as_solvers_are_at_the_maximum(built, after):
    exact = truth(loans())
    book = after({"SolverCells": [round(exact[term], 6) for term in Opened(built)["TermNames"]]})
    assert book["AllChecksPass"] is True
    assert book["DataChanged"] is False
    assert "Different" not in book["AgreementWithPython"]


@pytest.mark.parametrize("engine", ENGINES)
def test_keep_leaves_a_row_out_even_with_a_typo(after, engine):
    changes = {("Keep", 5): 0, ("Keep", 6): 0, ("age", 6): "?"}
    book = after({"CoefficientSource": "Newton", "SolverCells": 7}, changes, engine)
    assert book["Observations"] == 118
    assert book.by_term("Coefficients") == pytest.approx(truth(loans().drop([5, 6])), abs=1e-9)
    assert book["AllChecksPass"] is True


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("where", ["region == 'South' and default == 1", "(age > 45) == (default == 1)"])
def test_separation_is_never_a_maximum(after, engine, where):
    flipped = {("default", row): 1 - int(y) for row, y in loans().query(where).default.items()}
    book = after({"CoefficientSource": "Newton"}, flipped, engine)
    assert book["AtMaximum"] is False
    assert "separation" in book["Status"]


@pytest.mark.parametrize("engine", ENGINES)
def test_newton_starts_afresh_when_the_estimates_as_built_are_far_off(after, engine):
    frame = loans().assign(age=lambda rows: 1000 * rows.age, default=lambda rows: 1 - rows.default)
    changes = {(name, row): value for name in ("age", "default") for row, value in frame[name].items()}
    book = after({"CoefficientSource": "Newton"}, changes, engine)
    assert "Restart" in book.by_address("Newton").values()
    assert book.by_term("Coefficients") == pytest.approx(truth(frame), abs=1e-9)


def test_one_outcome_alone(after):
    book = after({"CoefficientSource": "Newton"}, {("default", row): 0 for row in range(120)})
    assert "an outcome does not occur" in book["Status"]
    assert "Caution" in book.text("Guide")


def test_a_change_of_level_alone_is_a_change_of_data(after):
    assert after(data={("region", 0): "South" if loans().region[0] == "North" else "North"})["DataChanged"] is True


def test_a_number_typed_over_a_formula_is_noticed(built, tmp_path):
    spoiled = patched(built, tmp_path / "a.xlsx", "Weights", "IF($A10=B$9,", "IF($A10&lt;&gt;B$9,")
    book = Opened(spoiled, "ironcalc")
    assert book["AllChecksPass"] is False
    assert "A formula has been changed" in book["Status"]


@pytest.mark.parametrize("engine", ENGINES)
def test_predict_flags_what_it_cannot_judge(after, engine):
    cases = [[30, 1500, 4000, "north"], [30, 1500, 4000, "Mars"], [30, 0, 4000, "East"], [30, None, 4000, "East"]]
    book = after({"NewInputs": [value for case in cases for value in case]}, engine=engine)
    b = truth(loans())
    log_odds = b["Constant"] + 30 * b["age"] + b["region = North"] + b["log(loan/income)"] * np.log(4000 / 1500)
    assert book["NewProbability"][0] == pytest.approx(1 / (1 + np.exp(-log_odds)))
    assert not any(book["NewProbability"][1:])
    assert all(flag in book.text("Predict") for flag in ["Unknown level", "Cannot be calculated", "Not a number"])


def test_the_verdict_follows_the_cutoff(after):
    assert "At or above the cutoff" in after({"Cutoff": 0.001}).text("Predict")
    assert "Below the cutoff" in after({"Cutoff": 0.999}).text("Predict")


@pytest.mark.parametrize("model", ["logit", "probit", "ordered-logit"])
def test_the_first_edits_in_libreoffice_reach_every_cell(model, tmp_path):
    frame = graded_loans(60) if model == "ordered-logit" else loans(60)
    xlbuild.fit(frame, "default ~ age + owner", model=model, sheets="all").save(path := tmp_path / "fresh.xlsx")
    steps = [["type", "CoefficientSource", 0, "Newton"], ["type", "Keep", 0, 0], ["read", "Observations"], ["stale"]]
    assert in_running_libreoffice(path, steps) == [{"Observations": 59, "errors": ""}, []]
