"""The blank workbook gives the answers of a built one."""

from itertools import count, takewhile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pasting import (
    REFERENCE_ROW,
    Live,
    above,
    agrees,
    cells_of,
    table,
)
from scipy.stats import mannwhitneyu
from support import Opened, assert_shows

import xlbuild


@pytest.fixture
def frame():
    random = np.random.default_rng(8)
    frame = table().assign(region=random.choice(["West", "East", "North"], 120), married=random.integers(2, size=120))
    frame.loc[[3, 9], "age"] = np.nan
    return frame


def rows_of(book, sheet, first, width):
    """As far as the first that is empty."""
    rows = ([book.read(sheet, row, column) for column in range(1, width + 1)] for row in count(first))
    return list(takewhile(any, rows))


@pytest.mark.parametrize("model", ["logit", "probit", "cloglog"])
def test_the_tables(small, frame, model, tmp_path):
    book = Live(small[model]).type(cells_of(frame) | above(frame, REFERENCE_ROW, region="North"))
    agrees(book, frame, link={"cloglog": "CLogLog"}.get(model, model.capitalize()), references={"region": "North"})
    fit = xlbuild.fit(frame, "default ~ .", model=model, reference={"region": "North"})
    tables = {"global_tests": "Tests", "joint_tests": "Tests", "marginal_effects": "Effects"}
    for name, sheet in (tables | {"variance_inflation": "Covariance", "confidence_limits": "Covariance"}).items():
        assert_shows(book, fit.tables[name], sheet, rel=1e-6)
    assert [sentence for sentence in fit.tables["readings"].Reading if sentence not in book.text("Results")] == []
    assert book["AreaUnderRoc"] == pytest.approx(fit.tables["accuracy"].iloc[0, 0])
    assert book["HosmerLemeshow"] == pytest.approx(fit.tables["goodness_of_fit"].iloc[0, 0])

    fit.save(tmp_path / "built.xlsx")
    built, width = Opened(tmp_path / "built.xlsx"), fit.table().shape[1] + 1
    *theirs, _ = rows_of(built, "Table", 5, width)
    ours = rows_of(book, "Table", 5, width)
    assert len(ours) == len(theirs) == 16
    for own, other in zip(ours, theirs, strict=True):
        expected = [pytest.approx(cell, rel=1e-6) if isinstance(cell, float) else cell or "" for cell in other]
        assert own == expected
    words = ("the odds of", "the index by", "clear effect", "p-value. Taken", "AUC.")
    findings = [line for line in built.text("Summary").splitlines() if any(each in line for each in words)]
    assert len(findings) > 3
    assert [line for line in findings if line not in book.text("Summary")] == []
    assert book.errors() == []


def test_marginal_effects_with_a_predictor_switched_off(small, frame):
    book = Live(small["logit"]).type(cells_of(frame)).set("Switches", 0, offset=2)
    fit = xlbuild.fit(frame.drop(columns="owner"), "default ~ .")
    assert_shows(book, fit.tables["marginal_effects"], "Effects", rel=1e-6)
    assert book.table("Variable", "Change", sheet="Effects").Change["owner = yes"] == "Switched off"
    assert ["", "yes", "switched off", ""] in rows_of(book, "Table", 6, 4)


def test_predict(small, frame):
    book = Live(small["logit"]).type(cells_of(frame))
    inputs = book.book.named("NewInputs")
    cases = [[30, 1500, "YES ", "West", 1], [30, 1500, "no", "East", 0]]
    unfit = [
        [30, 1500, "maybe", "West", 1],
        [30, None, "no", "West", 1],
        [30, 1500, "no", None, 1],
        ["old", *cases[0][1:]],
    ]
    book.type(cells_of(pd.DataFrame(cases[1:] + unfit, columns=cases[0]), inputs.row + 1, inputs.column), "Predict")
    usable = frame.dropna()
    typical = [usable.age.median(), usable.income.median(), usable.owner.mode()[0], usable.region.mode()[0]]
    typed = pd.DataFrame([[*typical, int(usable.married.median())], *cases], columns=frame.columns[1:])
    expected = xlbuild.fit(frame, "default ~ .").predict(typed.replace("YES ", "yes"))
    assert book["NewProbability"][:7] == pytest.approx([*expected, "", "", "", ""])

    book.type(above(frame, married="skip"))  # a value is left with no header
    assert [bool(each) for each in book["NewProbability"][:3]] == [True, False, False]

    menus = openpyxl.load_workbook(small["logit"])["Predict"].data_validations.dataValidation
    (menu,) = (each for each in menus if (inputs.row, inputs.column + 3) in next(iter(each.sqref)).cells)
    assert book[menu.formula1] == ["East", "North", "West", *[""] * 9]
    assert not menu.showErrorMessage  # the column might as well have held numbers


@pytest.mark.parametrize("share", [0.2, 0.4])
def test_a_holdout(small, frame, share):
    book = Live(small["logit"]).type(cells_of(frame))
    assert book["HoldoutAreaUnderRoc"] == ""
    is_held = np.array(book.set("HoldoutShare", share)["HeldOut"][:120]) == 1
    held = frame[is_held]
    assert held.default.value_counts().to_dict() == (share * frame.dropna().default.value_counts()).round().to_dict()
    agrees(book, frame[~is_held])
    p = xlbuild.fit(frame[~is_held], "default ~ .").predict(held)
    events, others = p[held.default.to_numpy() == 1], p[held.default.to_numpy() == 0]
    area = mannwhitneyu(events, others).statistic / len(events) / len(others)
    assert book["HoldoutAreaUnderRoc"] == pytest.approx(area)
    assert f"On the rows held out, a case of default = 1 gets a higher probability than a case without, {area:.0%}" in (
        book.text("Summary")
    )
    assert book.errors() == []
