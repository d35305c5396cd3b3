import json
import subprocess

import numpy as np
import openpyxl
import pytest
from support import Opened, edited, graded_loans, loans, need_program

import xlbuild
from xlbuild.checking.stored import place_of
from xlbuild.sheets import optional


def charts_of(path):
    return [(sheet, chart) for sheet in openpyxl.load_workbook(path) for chart in sheet._charts]


def is_forest(chart):
    return chart.series[0].errBars is not None


def cells(book, source):
    return book.cells(place_of(source.numRef.f))


@pytest.mark.parametrize(
    ("frame", "formula", "options"),
    [
        (loans(60), "default ~ age + region", {"holdout": 0.3}),
        (loans(700), "default ~ owner", {"model": "probit"}),
        (graded_loans(150), "default ~ age", {"model": "multinomial"}),
    ],
)
def test_each_is_titled_stores_its_values_and_covers_no_cell(frame, formula, options, tmp_path):
    xlbuild.fit(frame, formula, **options).save(path := tmp_path / "a.xlsx")
    book, charts = Opened(path), charts_of(path)
    assert len(charts) >= 5
    for sheet, chart in charts:
        titled = (chart, chart.x_axis) if is_forest(chart) else (chart, chart.x_axis, chart.y_axis)
        assert all(each.title.tx.rich.p[0].r[0].t for each in titled)
        assert chart.x_axis.delete is chart.y_axis.delete is chart.title.overlay is False
        rows = range(chart.anchor._from.row + 1, chart.anchor.to.row + 1)
        left = chart.anchor._from.col + 1 if sheet.title == "Summary" else 1
        assert not any(row in rows and column >= left for row, column in book.book.sheets[sheet.title].values)
        for source in (series.val or series.yVal for series in chart.series):
            stored = [float(point.v) for point in source.numRef.numCache.pt]
            assert stored
            assert stored == pytest.approx([cell for cell in cells(book, source) if cell != ""], rel=1e-15)
    report = subprocess.run([need_program("ooxml-validator"), path], capture_output=True, check=False)
    assert json.loads(report.stdout)["errors"] == []


def test_each_follows_an_edit_and_the_curve_its_variable(tmp_path):
    frame = loans(100)
    xlbuild.fit(frame, "default ~ age + loan + region").save(path := tmp_path / "a.xlsx")
    frame.loc[:19, "default"] = 1
    typed = {"CoefficientSource": "Newton", "ChartVariable": "loan"}
    after = Opened(edited(path, tmp_path / "b.xlsx", typed, {("default", row): 1 for row in range(20)}), "ironcalc")
    for _, chart in charts_of(path):
        source = chart.series[0].xVal if is_forest(chart) else chart.series[0].val or chart.series[0].yVal
        assert cells(after, source) != pytest.approx(cells(Opened(path), source))
    ((curve, line),) = (chart.series for sheet, chart in charts_of(path) if sheet.title == "Predict")
    x = cells(after, curve.xVal)
    assert (x[0], x[-1]) == (frame.loan.min(), frame.loan.max())
    age, _, region = after["NewInputs"][:3]
    points = frame.iloc[: len(x)].assign(loan=x, age=age, region=region)
    assert cells(after, curve.yVal) == pytest.approx(
        xlbuild.fit(frame, "default ~ age + loan + region").predict(points).tolist()
    )
    assert cells(after, line.yVal) == pytest.approx(np.polyval(np.polyfit(frame.loan, frame.default, 1), x))


@pytest.mark.parametrize(
    ("sheets", "expected"),
    [
        (None, {"Margins", "Describe", "Validation", "Residuals"}),
        ("none", set()),
        ("residuals, Scorecard,Model", {"Residuals", "Scorecard"}),
        (["Validation"], {"Validation"}),
    ],
)
def test_choosing_sheets(sheets, expected, tmp_path):
    xlbuild.fit(loans(), "default ~ age", sheets=sheets).save(tmp_path / "a.xlsx")
    book = Opened(tmp_path / "a.xlsx", "ironcalc")
    assert set(book.book.sheets) & set(optional.OPTIONAL) == expected
    assert book.errors() == []


def test_a_heavy_workbook_leaves_out_the_per_row_sheets_unless_they_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr("xlbuild.workbooks.fitted.HEAVIEST", 1000)
    fit = xlbuild.fit(loans(), "default ~ age")
    fit.save(tmp_path / "a.xlsx")
    assert set(Opened(tmp_path / "a.xlsx").book.sheets) & set(optional.OPTIONAL) == {"Describe"}
    assert "too heavy" in str(fit)
    assert "too heavy" in Opened(tmp_path / "a.xlsx").text("Guide")
    xlbuild.fit(loans(), "default ~ age", sheets="Residuals").save(tmp_path / "a.xlsx")
    assert "Residuals" in Opened(tmp_path / "a.xlsx").book.sheets


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sheets": "Residual"}, 'Did you mean "Residuals"'),
        ({"sheets": "Scorecard", "model": "probit"}, "needs --model logit"),
    ],
)
def test_sheets_that_cannot_be_had(options, words):
    with pytest.raises(xlbuild.InputError, match=words):
        xlbuild.fit(loans(), "default ~ age", **options)


def test_a_logits_marginal_effects_take_no_cell_for_any_row(tmp_path):
    sizes = []
    for rows in (100, 200):
        xlbuild.fit(loans(rows), "default ~ age * owner + region + log(loan/income)").save(path := tmp_path / "a.xlsx")
        sizes.append(len(Opened(path).book.sheets["Margins"].values))
    assert sizes[0] == sizes[1] > 0
