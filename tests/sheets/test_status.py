"""The status never says OK over a wrong number, and raises no false alarm."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from openpyxl.utils import get_column_letter
from support import Opened, by_our_names, edited, graded_loans, in_running_libreoffice, is_binary, loans

import xlbuild
from xlbuild.checking.stored import Error
from xlbuild.families import FAMILIES
from xlbuild.formula import Place

FORMULA = "default ~ age + income + region"
ROWS, SPARE = 60, 2
LAST = 9 + ROWS + SPARE
NEWTON = {"CoefficientSource": "Newton"}


def data_for(model, rows=ROWS):
    return loans(rows) if is_binary(model) else graded_loans(rows)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    xlbuild.fit(loans(ROWS), FORMULA, spare_rows=SPARE).save(path := tmp_path_factory.mktemp("status") / "a.xlsx")
    return path


def driven(path, edits, *looks):
    """For each list of steps on a fresh copy's Data, under Newton: the names, and what the `looks` find."""
    opening = [("type", "CoefficientSource", 0, "Newton"), ("go_to", "Data")]
    reading = [("read", "Status", "AllChecksPass", "Coefficients", "StdErrors", "PValues"), *looks]
    found = in_running_libreoffice(path, [s for each in edits for s in [*opening, *each, *reading, ("start_again",)]])
    size = len(found) // len(edits)
    return [found[at : at + size] for at in range(0, len(found), size)]


def new_row(row):
    return [("enter", f"{column}{row}", value) for column, value in zip("BCDE", [1, 44, 1500, "North"], strict=True)]


def test_each_edit_of_datas_shape_is_named(built):
    moved = "Rows or cells of Data were inserted, deleted or moved. Undo that."
    edits = [
        ([], "OK:"),
        (new_row(LAST), "OK: the coefficients from Newton maximise the likelihood of the 61 observations"),
        (new_row(LAST + 1), f"Data has an entry beneath row {LAST}"),
        (new_row(5000), "--spare-rows"),
        ([("insert_rows", 10, 1), *new_row(10)], moved),
        ([("insert_rows", 30, 1), *new_row(30)], moved),
        ([("delete_rows", 30, 1)], moved),
        ([("insert_cells", "C10", "DOWN")], moved),
        ([("insert_cells", "C30", "DOWN")], moved),
        ([("cut", "C30", "M30")], "Data!C30 no longer follows"),
        ([("cut", "C30", "M30"), ("cut", "C31", "C30"), ("cut", "M30", "C31")], "Model!D30 no longer follows"),
        ([("insert_rows", 4, 1), ("enter", "M30", "a note"), ("sort", f"A11:F{10 + ROWS}", 2)], "OK:"),
    ]
    for (steps, words), (book,) in zip(edits, driven(built, [steps for steps, _ in edits]), strict=True):
        assert words in book["Status"], steps
        assert book["AllChecksPass"] == words.startswith("OK:")


def random_edit(choose, reported):
    def cell(columns="BCDE", rows=(10, 9 + ROWS)):
        return f"{choose.choice(columns)}{choose.choice([*rows, *[choose.randint(*rows)] * 4])}"

    def typed_over(sheet, address):
        return [("go_to", sheet), ("enter", address, round(choose.uniform(0.01, 2), 3)), ("go_to", "Data")]

    letters = [get_column_letter(place.column) for place in reported]
    row = choose.choice([10, choose.randint(11, LAST), LAST + 1])
    return choose.choice(
        [
            [("enter", cell("CD"), choose.randint(20, 70))],
            [("enter", cell("F"), 0), ("enter", cell("C"), "=1/0")],
            [("enter", cell("F"), 0)],
            new_row(choose.choice([LAST - 1, LAST, LAST + 1, LAST + 7])),
            [("insert_rows", row, 1), *new_row(row)],
            [("insert_cells", cell(), choose.choice(["DOWN", "RIGHT"]))],
            [("cut", cell("BCDEF"), cell("CDM"))],
            [("cut", source := cell("CD"), "M5"), ("enter", source, 33)],
            typed_over("Model", cell("BCDEFGHIJKLM")),
            typed_over("Model", cell("CDEFGH", (5, 6))),
            [("type", "Variances", choose.randrange(6), 0.25)],
            typed_over(reported[0].sheet, cell(letters, (reported[0].row, reported[0].last_row))),
        ]
    )


def test_after_random_edits_it_is_right_or_not_ok(built):
    choose = random.Random(13)
    stored, headers = Opened(built), ["Coefficient", "Standard error", "p-value"]
    places = stored.find_table("Term", *headers, sheet="Results")
    reported, terms = [places[header] for header in headers], places["Term"]
    whole = replace(terms, row=terms.row - 1, rows=terms.rows + 1, columns=reported[-1].column - terms.column + 1)
    edits = [
        [step for _ in range(choose.choice([1, 1, 2])) for step in random_edit(choose, reported)] for _ in range(70)
    ]
    looks = [("look", f"B9:F{LAST + 20}"), ("go_to", whole.sheet), ("look", whole.address())]
    right = 0
    for steps, (book, data, results) in zip(edits, driven(built, edits, *looks), strict=True):
        assert book["AllChecksPass"] == book["Status"].startswith("OK:"), steps
        if not book["AllChecksPass"]:
            continue
        table = pd.DataFrame(data[1:], columns=data[0])
        table = table[(table.drop(columns="Keep") != "").any(axis=1) & (table.Keep != 0)]
        table = table.astype(dict.fromkeys(["default", "age", "income"], float))  # it fails on a blank
        truth = smf.logit(FORMULA, table).fit(disp=0).summary2().tables[1]
        shown = pd.DataFrame(results[1:], columns=results[0]).set_index("Term")
        for name, header, theirs in [
            ("Coefficients", "Coefficient", "Coef."),
            ("StdErrors", "Standard error", "Std.Err."),
            ("PValues", "p-value", "P>|z|"),
        ]:
            expected = pytest.approx(by_our_names(truth[theirs]), rel=1e-6)
            assert dict(zip(stored["TermNames"], book[name], strict=True)) == expected, steps
            assert shown[header].to_dict() == expected, steps
        right += 1
    assert 8 < right < 40


@pytest.mark.parametrize("model", FAMILIES)
def test_a_number_typed_over_a_formula_is_named(model, tmp_path):
    xlbuild.fit(data_for(model, 40), "default ~ age + owner", model=model).save(path := tmp_path / "a.xlsx")
    stored = Opened(path).book
    places = [replace(stored.named(name), rows=1, columns=1) for name in ("Variances", "PValues", "Design", "Outcome")]
    if stored.named("WeightDiagonal") is None:
        places.append(replace(stored.named("WeightMatrix"), rows=1, columns=1))
    results = stored.sheets["Results"].values
    places.append(Opened(path).beside("p-value of the model", "Results"))
    errors = [at for at, cell in results.items() if cell == "Standard error"]
    for place in [*places, *(Place("Results", row + 1, column) for row, column in errors)]:
        book = Opened(edited(path, tmp_path / "b.xlsx", NEWTON, cells={place: 0.37}), "ironcalc")
        assert book["Status"].startswith(f"{place} ")
        assert book["AllChecksPass"] is False
        assert "Withheld" in book.text("Results")


@pytest.mark.parametrize("spare_rows", [0, 5])
def test_a_cleared_row_check_is_named(spare_rows, tmp_path):
    xlbuild.fit(data_for("logit", 40), "default ~ age", spare_rows=spare_rows).save(path := tmp_path / "a.xlsx")
    place = replace(Opened(path).book.named("RowCheck"), row=20, rows=1)
    status = Opened(edited(path, tmp_path / "b.xlsx", NEWTON, cells={place: None}), "ironcalc")["Status"]
    assert status.startswith(f"{place} " if spare_rows else "Data row 20: Its row check was cleared.")


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice"])
@pytest.mark.parametrize("model", ["logit", "ordered-probit", "multinomial"])
def test_a_large_offset_is_no_changed_formula(model, engine, tmp_path):
    frame = data_for(model, 120)
    (fit := xlbuild.fit(frame, "default ~ age + income", model=model)).save(path := tmp_path / "a.xlsx")
    ages = {("age", row): int(age) + 1_000_000 for row, age in enumerate(frame.age)}
    book, slopes = (
        Opened(edited(path, tmp_path / "b.xlsx", NEWTON, ages), engine),
        fit.coefficients.index.str[-3:] == "age",
    )
    assert book["Status"].startswith("OK:")
    assert np.array(book["Coefficients"])[slopes] == pytest.approx(fit.coefficients.coefficient[slopes], rel=1e-6)


def test_an_offset_that_spoils_the_standard_errors_is_named(built, tmp_path):
    ages = {("age", row): int(age) + 50_000_000 for row, age in enumerate(loans(ROWS).age)}
    assert "Subtract a typical value" in Opened(edited(built, tmp_path / "b.xlsx", NEWTON, ages), "ironcalc")["Status"]


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice"])
@pytest.mark.parametrize("weights", [None, "n"])
def test_errors_in_a_row_that_is_left_out_reach_nothing(engine, weights, tmp_path):
    frame = loans(90).assign(n=np.arange(90) % 3 + 1, gappy=lambda d: d.loan.where(d.index % 5 > 0))
    formula = "default ~ age + log(income) + age:owner + cut(gappy, c(0, 4000, Inf))"
    xlbuild.fit(frame, formula, weights=weights, sheets="all").save(path := tmp_path / "a.xlsx")
    columns = ["default", "age", "income", "owner", "gappy", *["n"] * bool(weights)]
    errors = {(column, 7): Error("#N/A") for column in columns}
    spoiled, clean = (
        Opened(edited(path, tmp_path / f"{len(each)}.xlsx", NEWTON, {("Keep", 7): 0} | each), engine)
        for each in (errors, {})
    )
    assert spoiled["Status"].startswith("OK:")
    for sheet in ("Describe", "Predict", "Curve", "Results", "Validation"):
        assert spoiled.by_address(sheet) == pytest.approx(clean.by_address(sheet))
