"""Tables pasted into the blank workbook, and recalculated by other programs."""

import json
import subprocess

import ironcalc
import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
from support import Opened, assert_shows, in_running_libreoffice, loans, need_program, run, shared

import xlbuild
from xlbuild.checking.engines import ironcalc_reader

SMALL = {"rows": 130, "predictors": 5}

READ = ["read", "Status", "Coefficients", "StdErrors", "Akaike", "PearsonChiSquare", "OddsRatios", "AllChecksPass"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("blank")
    assert run("blank", "-o", folder / "default.xlsx") == 0
    xlbuild.save_blank(folder / "logit.xlsx", **SMALL)
    xlbuild.save_blank(folder / "probit.xlsx", model="probit", **SMALL)
    return folder


def cells_of(frame, top=9, left=2):
    _, rows = pasting(frame)
    return {(top + i, left + j): cell for i, row in enumerate(rows) for j, cell in enumerate(row)}


class Live(Opened):
    """Held open in ironcalc."""

    def __init__(self, path):
        super().__init__(path)
        self.model = ironcalc.load_from_xlsx(str(path))
        self.read = ironcalc_reader(self.model)

    def type(self, cells, sheet="Paste"):
        number = list(self.book.sheets).index(sheet)
        for (row, column), cell in cells.items():
            if cell is None:
                self.model.range_clear_contents(number, row, column, row, column)
            else:
                kind = {str: "text", bool: "bool"}.get(type(cell), "number")
                getattr(self.model, f"update_cell_with_{kind}")(number, row, column, cell)
        self.model.evaluate()
        return self

    def set(self, name, value, offset=0):
        place = self.book.named(name)
        return self.type({(place.row + offset, place.column): value}, place.sheet)


def driven(path, *steps):
    """What LibreOffice shows after each step, or list of steps."""
    actions = [each for step in steps for each in [*(step if isinstance(step, list) else [step]), READ]]
    found = in_running_libreoffice(path, actions)
    assert [each["errors"] for each in found] == [""] * len(steps)
    return found


def pasting(frame):
    return "paste", [list(frame.columns), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def agrees(book, frame, event=None, off=None, link="Logit"):
    frame = frame.dropna()
    y, x = frame.iloc[:, 0] == (event or frame.iloc[:, 0].max()), frame.iloc[:, 1:]
    x = x.apply(lambda column: column if column.dtype.kind in "if" else column == column.max()).astype(float)
    on = [0, *(k for k in range(1, frame.shape[1]) if k - 1 != off)]
    design = sm.add_constant(x).iloc[:, on]
    with np.errstate(all="ignore"):
        truth = sm.GLM(y * 1.0, design, sm.families.Binomial(getattr(sm.families.links, link)())).fit(tol=1e-14)
        if link == "Logit":  # GLM holds probabilities off 0 and 1, which misweights wild outliers
            truth = sm.Logit(y * 1.0, design).fit(truth.params, disp=0, tol=1e-12)
        errors, aic, p = truth.bse.tolist(), truth.aic, truth.predict(design)
    pearson = np.where(y, (1 - p) / p.where(y, 1), p / (1 - p.where(~y, 0))).sum()
    assert book["Status"].startswith("OK:"), book["Status"]
    assert [book["Coefficients"][k] for k in on] == pytest.approx(truth.params.tolist(), rel=1e-6)
    assert [book["StdErrors"][k] for k in on] == pytest.approx(errors, rel=1e-6)
    assert book["Akaike"] == pytest.approx(aic, abs=1e-6)
    assert book["PearsonChiSquare"] == pytest.approx(pearson, rel=1e-6)
    assert [cell or "" for k, cell in enumerate(book["OddsRatios"]) if k not in on] == [""] * (
        len(book["OddsRatios"]) - len(on)
    )
    assert book["AllChecksPass"] == 1


RATIOS = ["currentRatio", "netProfitMargin", "returnOnAssets", "assetTurnover", "debtRatio", "returnOnEquity"]
REAL = {
    "spector": lambda: (pd.read_csv(shared("spector.csv"))[["GRADE", "GPA", "TUCE", "PSI"]], None),
    "hmeq": lambda: (pd.read_csv(shared("hmeq.csv"), nrows=2000).drop(columns="Job"), None),
    "titanic": lambda: (pd.read_csv(shared("titanic3.csv"))[["survived", "sex", "age", "fare", "pclass"]], None),
    "lending": lambda: (
        pd.read_csv(shared("lending_club_2007_2011.csv"), nrows=700)[["loan_status", "dti", "loan_amnt"]],
        "Charged Off",
    ),
    "outliers": lambda: (
        (d := pd.read_csv(shared("corporate_rating.csv"), nrows=2000))[RATIOS].assign(y=d.Rating.str[0] == "A")[
            ["y", *RATIOS]
        ],
        None,
    ),
}


@pytest.mark.parametrize("name", REAL)
def test_real_tables_in_ironcalc(folder, name):
    frame, event = REAL[name]()
    book = Live(folder / "default.xlsx").type(cells_of(frame) | {(7, 2): event})
    agrees(book, frame, event)
    agrees(book.set("Switches", 0, offset=1), frame, event, off=1)


def test_real_tables_one_after_another_in_libreoffice(folder):
    tables, steps = [make() for make in REAL.values()], []
    for frame, event in tables:
        start = [("clear", "B9:N2009"), ("type", "EventValue", 0, event or ""), ("type", "Switches", 1, 1)]
        steps += [[*start, pasting(frame)], ("type", "Switches", 1, 0)]
    found = driven(folder / "default.xlsx", *steps)
    for (frame, event), whole, without in zip(tables, found[::2], found[1::2], strict=True):
        agrees(whole, frame, event)
        agrees(without, frame, event, off=1)


def table():
    return loans(120)[["default", "age", "income", "owner"]]


def test_it_survives_ordinary_handling(folder):
    frame = table()
    by_age = frame.sort_values("age", ascending=False, kind="stable")
    fewer = by_age.drop(by_age.index[[0, 1, 2, 50]])
    found = driven(
        folder / "logit.xlsx",
        pasting(frame),
        ("sort", "B10:E129", 1),
        [("delete_rows", 60, 1), ("delete_rows", 10, 3)],
        ("cut", "B10:E14", "B128"),
        ("cut", "C9:C139", "F9"),
        ("insert_rows", 20, 2),
        ("delete_column", 3),
        ("insert_rows", 20, 10),
        [("delete_rows", 9, 400), pasting(frame)],
        ("insert_rows", 3, 1),
    )
    for book, truth in zip(found[:4], [frame, frame, fewer, fewer], strict=True):
        agrees(book, truth)
    for book in found[4:6]:  # age has moved two places past income, and left a gap
        assert [book["Coefficients"][k] for k in (0, 4, 2, 3)] == pytest.approx(found[3]["Coefficients"][:4])
    agrees(found[6], fewer[["default", "income", "owner", "age"]])
    assert "beyond the area" in found[7]["Status"]
    agrees(found[8], frame)
    assert "was moved" in found[9]["Status"]


def test_the_probit(folder):
    agrees(Live(folder / "probit.xlsx").type(cells_of(table())), table(), link="Probit")


@pytest.mark.parametrize(
    ("other", "event", "named"),
    [("no", "Yes ", None), (False, True, None), ("FALSE", "true", None), ("good", "bad", "BAD"), (2, 1, 1), (1, 0, 0)],
)
def test_outcomes_as_people_type_them(folder, other, event, named):
    frame = table()
    typed = frame.assign(
        default=frame.default.map({0: other, 1: event}),
        owner=frame.owner.str.upper().where(frame.age > 40, frame.owner + "\xa0 "),
    )
    agrees(Live(folder / "logit.xlsx").type(cells_of(typed) | {(7, 2): named}), frame)


def test_labels_predictions_and_validation_follow(folder):
    frame = table()
    frame.loc[[3, 9], "age"] = np.nan
    book = Live(folder / "logit.xlsx").type(cells_of(frame))
    fit = xlbuild.fit(frame, "default ~ .")
    assert book["TermNames"] == ["Constant", "age", "income", "owner = yes", "", ""]
    assert "118 rows. Rows left out for a blank: 2." in book["Status"]
    assert [sentence for sentence in fit.tables["readings"].Reading if sentence not in book.text("Results")] == []
    assert book["AreaUnderRoc"] == pytest.approx(fit.tables["accuracy"].iloc[0, 0])
    assert book["HosmerLemeshow"] == pytest.approx(fit.tables["goodness_of_fit"].iloc[0, 0])
    for name in ("global_tests", "joint_tests", "variance_inflation", "confidence_limits"):
        assert_shows(book, fit.tables[name].rename({"owner": "owner = yes"}), "Results", rel=1e-6)
    inputs = book.book.named("NewInputs")
    cases = [[30, 1500, "YES"], [30, 1500, 0], [30, 1500, "maybe"], [30, None, "no"]]
    book.type(cells_of(pd.DataFrame(cases[1:], columns=cases[0]), inputs.row + 1, inputs.column), "Predict")
    typed = pd.DataFrame({"age": [frame.age.median(), 30, 30], "income": [frame.income.median(), 1500, 1500]})
    expected = fit.predict(typed.assign(owner=[frame.owner.mode()[0], "yes", "no"]))
    assert book["NewProbability"][:3] == pytest.approx(expected.tolist())
    assert book["NewProbability"][3:5] == ["", ""]
    assert book.errors() == []


def changed(**columns):
    return cells_of(table().assign(**columns))


FAULTS = {
    "Nothing is pasted yet": lambda: {},
    "beyond the area, in row 140": lambda: cells_of(loans(131)[["default", "age"]]),
    "beyond the area, in column H": lambda: changed(a=1, b=2, c=3),
    "There is data beyond the area. The table must start in B9 and end by G139": lambda: (
        changed() | {(400, 9): "stray"}
    ),
    "beyond the area, in column A": lambda: cells_of(table(), left=1),
    "moved or overwritten": lambda: cells_of(table(), top=3, left=1),
    "Row 9 holds data": lambda: {cell: value for cell, value in cells_of(table(), top=8).items() if cell[0] > 8},
    "Column C has no header": lambda: changed() | {(9, 3): None},
    '"spare" (column F) has no values': lambda: changed(spare=None),
    '"age" (column C) holds numbers stored as text, first in row 10': lambda: changed(age=table().age.astype(str)),
    '"age" (column C) holds numbers stored as text, first in row 31': lambda: changed() | {(31, 3): "45"},
    '"income" (column D) holds "n/a" among numbers, in row 12': lambda: changed() | {(12, 4): "n/a"},
    '"owner" (column E) is text with more than two values; a third is "maybe" in row 40. Make dummies': lambda: (
        changed() | {(40, 5): "maybe"}
    ),
    '"owner" (column E) holds an error value, first in row 10': lambda: changed(
        owner=["#N/A", "yes", "yes"] * 40,
    ),
    '"default" (column B) holds an error value, first in row 11': lambda: changed(default=["yes", "#DIV/0!"] * 60),
    '"default" (column B) has only one value': lambda: changed(default=1),
    'has three or more values; a third is "2" in row 50': lambda: changed() | {(50, 2): 2},
    "Which outcome is the event?": lambda: changed(default=table().default.map({0: "good", 1: "bad"})),
    'The event "bad" is not a value': lambda: changed() | {(7, 2): "bad"},
    "only one value in the rows that have no blank": lambda: changed(age=table().age.where(table().default == 1)),
    "Too few rows": lambda: cells_of(table().sort_values("default").iloc[[0, 1, -2, -1]]),
    '"same" is constant': lambda: changed(same=0.1),
    '"word = always" is constant': lambda: changed(word="always"),
    '"sum" is collinear': lambda: changed(sum=table().age + table().income / 7),
    '"square" is collinear, or all but': lambda: changed(
        age=2000 + table().age % 15, square=(2000 + table().age % 15) ** 2
    ),
    'separation: "tell"': lambda: changed(tell=table().default * 10 + table().age / 100),
    'separation: "rare"': lambda: changed(rare=(table().default * (table().age > 60))),
    'separation: "common"': lambda: changed(common=1 - (table().default * (table().age > 60))),
}


def is_withheld(book):
    assert book.errors() == []
    assert book["AllChecksPass"] is book["AtMaximum"] is False
    for name in ("Coefficients", "StdErrors", "OddsRatios", "NewProbability"):
        assert set(book[name]) == {""}
    assert book["AreaUnderRoc"] == book["LogLikelihood"] == book["Akaike"] == ""


@pytest.mark.parametrize("words", FAULTS)
def test_each_fault_is_named_and_results_are_withheld(folder, words):
    book = Live(folder / "logit.xlsx").type(FAULTS[words]())
    assert words in book["Status"]
    is_withheld(book)


@pytest.mark.parametrize("model", ["logit", "probit"])
def test_endometrial_shows_separation_until_the_culprit_is_off(folder, model):
    frame = pd.read_csv(shared("endometrial.csv"))[["HG", "PI", "NV", "EH"]]
    book = Live(folder / f"{model}.xlsx").type(cells_of(frame))
    assert 'separation: "NV"' in book["Status"]
    is_withheld(book)
    agrees(book.set("Switches", 0, offset=1), frame, off=1, link=model.capitalize())


def test_a_real_error_is_never_a_level(folder):
    errors = [("enter", f"E{10 + row}", "=NA()") for row in table().index[table().owner == "no"]]
    (book,) = in_running_libreoffice(folder / "logit.xlsx", [pasting(table()), *errors, READ])
    assert f'"owner" (column E) holds an error value, first in row {errors[0][1][1:]}.' in book["Status"]


@pytest.mark.parametrize("name", ["Design", "Variances", "PValues"])
def test_a_number_typed_over_a_formula(folder, name):
    book = Live(folder / "logit.xlsx").type(changed())
    place = book.book.named(name)
    book.type({(place.row, place.column + (place.columns > 1)): 0.37}, place.sheet)
    assert "typed over" in book["Status"]
    assert book["AllChecksPass"] is False


def test_a_column_that_cannot_be_used_costs_no_rows_once_it_is_off(folder):
    notes = ["a", "b", "c", None] * 30
    agrees(Live(folder / "logit.xlsx").type(changed(notes=notes)).set("Switches", 0, offset=3), table())


@pytest.mark.parametrize("engine", ["ironcalc", "gnumeric"])
def test_pasted_by_another_library(folder, tmp_path, engine):
    book = openpyxl.load_workbook(folder / "logit.xlsx")
    for (row, column), cell in changed().items():
        book["Paste"].cell(row, column, cell)
    book.save(tmp_path / "a.xlsx")
    agrees(Opened(tmp_path / "a.xlsx", engine), table())


def test_the_file_as_it_is_written(folder):
    path = folder / "default.xlsx"
    assert path.stat().st_size < 2_000_000
    assert Opened(path).book.named("PasteArea").shape == (2001, 13)
    assert Opened(path)["CoefficientSource"] == "Newton"
    is_withheld(Opened(path))
    assert run("check", folder / "probit.xlsx") == 0
    report = subprocess.run([need_program("ooxml-validator"), folder / "logit.xlsx"], capture_output=True, check=False)
    assert json.loads(report.stdout)["errors"] == []


@pytest.mark.parametrize(
    "option", [["--model", "multinomial"], ["--rows", 0], ["--rows", 10**9], ["--predictors", 500]]
)
def test_sizes_that_cannot_be(option, tmp_path, capsys):
    assert run("blank", *option, "-o", tmp_path / "a.xlsx") == 2
    assert option[0] in capsys.readouterr().err
