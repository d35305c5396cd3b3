"""The blank workbook as people handle it, and in other sizes and programs."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
from pasting import (
    READ,
    Live,
    agrees,
    cells_of,
    changed,
    driven,
    pasting,
    table,
)
from support import Opened, in_running_libreoffice, loans, run

import xlbuild
from xlbuild.formula.nodes import Call, parts_of, references
from xlbuild.workbooks.blank import describe_blank
from xlbuild.workbooks.blank.names import FEW_ROWS
from xlbuild.workbooks.blank.room import Room


def test_it_survives_ordinary_handling(small):
    frame = table()
    by_age = frame.sort_values("age", ascending=False, kind="stable")
    fewer = by_age.drop(by_age.index[[0, 1, 2, 50]])
    found = driven(
        small["logit"],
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
    for book in found[4:7]:  # age has moved past income and owner, and left a gap
        agrees(book, fewer[["default", "income", "owner", "age"]])
    assert "beyond the area" in found[7]["Status"]
    agrees(found[8], frame)
    assert "was moved" in found[9]["Status"]


def test_roles_and_references_stay_with_their_columns(small):
    frame = table().assign(id=range(120), grade=[1, 2, 3] * 40)[["id", "age", "income", "grade", "owner", "default"]]
    choices = [("enter", "G4", "outcome"), ("enter", "E4", "categories"), ("enter", "E6", 3), ("enter", "D4", "skip")]
    found = driven(
        small["logit"],
        [pasting(frame), *choices],
        ("sort", "B10:G129", 1),
        ("delete_column", 3),
        ("delete_column", 2),
        ("cut", "C9:C139", "G9"),
    )
    coding = {"categories": ["grade"], "references": {"grade": 3}}
    for book in found[:2]:
        agrees(book, frame[["default", "age", "grade", "owner"]], **coding)
    for book in found[2:4]:
        agrees(book, frame[["default", "grade", "owner"]], **coding)
    assert found[4]["Status"].startswith("Column C has no values.")


def test_columns_that_are_inserted(small):
    steps = [pasting(table()), ("insert_cells", "D1", "COLUMNS")], ("insert_cells", "B1", "COLUMNS")
    within, before = driven(small["logit"], *steps)
    agrees(within, table())
    assert before["Status"].startswith("A column was inserted before the table")


def test_no_cell_is_left_stale_in_libreoffice(small):
    steps = [pasting(table()), ["enter", "C4", "skip"], ["type", "HoldoutShare", 0, 0.3], ["stale"], READ]
    stale, book = in_running_libreoffice(small["logit"], steps)
    assert stale == []
    assert book["Status"].endswith("is fitted to 84 rows. Rows held out: 36. Columns skipped: 1.")


def test_charts_follow_in_libreoffice(small):
    frame = table().assign(default=table().default.map({0: "good", 1: "bad"}))
    in_sight = ["look", "A1:A9"]  # as the screen does
    *_, (forest, roc) = in_running_libreoffice(
        small["logit"], [pasting(frame), in_sight, ["enter", "B7", "bad"], in_sight, ["plotted", "Summary"]]
    )
    assert sum(height > 0 for height in forest) == 3
    assert (roc[0], roc[-1]) == (0, 1)


def test_a_short_table_and_one_that_grows_past_it(small):
    frame = loans(130)[["default", "age"]]
    book = Live(small["logit"])
    for rows, is_short in [(16, True), (17, False), (130, False)]:
        agrees(book.type(cells_of(frame[:rows])), frame[:rows])
        assert book["FewRows"] is is_short
        assert book.errors() == []


@pytest.mark.parametrize("model", ["logit", "probit"])
def test_a_short_table_gives_every_figure_that_it_gives_further_down(model, tmp_path):
    xlbuild.save_blank(path := tmp_path / "a.xlsx", model=model, rows=1000, predictors=4, columns=5)
    short, long = (Live(path).type(changed() | extra).set("HoldoutShare", 0.3) for extra in ({}, {(900, 2): " "}))
    assert (short["FewRows"], long["FewRows"], short["AllChecksPass"]) == (True, False, True)
    for sheet in ["Summary", "Table", "Results", "Effects", "Tests", "Validation", "Holdout", "Predict"]:
        assert short.by_address(sheet, str) == long.by_address(sheet, str)
        assert short.by_address(sheet, float) == pytest.approx(long.by_address(sheet, float), rel=1e-9)


@pytest.mark.parametrize("model", ["logit", "probit"])
def test_no_short_sum_mixes_in_a_whole_column(model):
    """IFERROR could hide the mismatch."""
    book = describe_blank(model, Room.of(777, 5, 4))
    parts = (part for block in book.blocks.values() if block.reads for part in parts_of(block.content))
    short = [part.arguments[1] for part in parts if isinstance(part, Call) and FEW_ROWS in part.arguments[:1]]
    heights = {book.place(ref).rows for formula in short for ref in references(formula)}
    assert 777 // 8 in heights
    assert 777 not in heights


@pytest.mark.parametrize("room", [{}, {"predictors": 1, "columns": 2}, {"predictors": 45, "rows": 60}])
def test_the_sample_fits(room, tmp_path):
    xlbuild.save_blank(path := tmp_path / "a.xlsx", **{"rows": 200} | room)
    book = Live(path)
    assert book.book.named("PasteArea").columns == room.get("columns", max(40, room.get("predictors", 30) + 1))
    assert "simulated" in book.text("Sample")
    place = book.book.named("SampleTable")
    header, *rows = np.array(book["SampleTable"], object).reshape(place.shape).tolist()
    frame = pd.DataFrame(rows, columns=header)
    agrees(book.type(cells_of(frame)), frame.drop(columns="loan ID", errors="ignore"))


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice", "gnumeric"])
def test_pasted_by_another_library(small, tmp_path, engine):
    book = openpyxl.load_workbook(small["logit"])
    for (row, column), cell in changed().items():
        book["Paste"].cell(row, column, cell)
    book.save(tmp_path / "a.xlsx")
    agrees(Opened(tmp_path / "a.xlsx", engine), table())


@pytest.mark.parametrize(
    "option", [["--model", "multinomial"], ["--rows", 0], ["--rows", 10**9], ["--predictors", 500], ["--columns", 1]]
)
def test_sizes_that_cannot_be(option, tmp_path, capsys):
    assert run("blank", *option, "-o", tmp_path / "a.xlsx") == 2
    assert option[0] in capsys.readouterr().err
