"""The sheet, `score` and the SQL give one score."""

import csv
import sqlite3
from contextlib import closing

import numpy as np
import openpyxl
import pandas as pd
import pytest
from support import Opened, edited, need_program, run

import xlbuild
from xlbuild.checking.engines import convert_in_libreoffice
from xlbuild.formula import Place

DEBT, JOB = 'debt "ratio"', "job's kind"
RULES = ["column", "variable", "kind", "value", "upper", "bin", "points", "log_odds", "rows", "events"]


def rules_of(book):
    rules = pd.DataFrame(np.array(book["CardRules"], object).reshape(-1, 10), columns=RULES)
    return rules[rules.kind != ""]


def in_sqlite(query, frame, table="applicants"):
    with closing(sqlite3.connect(":memory:")) as database:
        frame.to_sql(table, database, index=False)
        return pd.read_sql(query, database)


def test_the_development_rows_get_the_sheets_scores(card, development):
    book, scored = Opened(card.path), xlbuild.score(card.path, development)
    assert set(rules_of(book).column) == {"age", DEBT, JOB, "owner", "months"}
    assert scored.scores.score.tolist() == book["Scores"] == in_sqlite(scored.sql, development).score.tolist()
    assert scored.scores.probability.tolist() == pytest.approx(book["Probabilities"])
    assert set(scored.scores.note) == {""}


def test_sqlite_agrees_on_cuts_blanks_and_odd_spellings(card, later, tmp_path):
    odd = {
        "age": [30, 29.999999, 45, 60, -5, 1e6, None, "NA", "old", "-", "<5", "12 months", "2020-01-01", "#DIV/0!"],
        DEBT: [0.3, 0.7, 0.29999999999, 0, None, "", "  ", 1e-05],
        JOB: [" clerk ", "SÜD  WEST", 'o\'neil "JR"', "Pilot", "", None, "N/A", "=CMD", "3"],
        "owner": ["TRUE", "false", 1, 0, None, "maybe"],
        "months": [-999, -1, "-1.0", -998, None],
    }
    later = later.astype(object)
    for column, cells in odd.items():
        later.loc[: len(cells) - 1, column] = cells
    later.to_csv(file := tmp_path / "new.csv", index=False)
    out, sql = tmp_path / "out.csv", tmp_path / "card.sql"
    assert run("score", card.path, file, "-o", out, "--sql", sql, "--table", 'new "one"') == 0
    expected, query = pd.read_csv(out, dtype={"ref": str})[["ref", "score"]], sql.read_text(encoding="utf-8")
    with file.open(encoding="utf-8", newline="") as text:
        as_text = pd.DataFrame(csv.DictReader(text))
    for table in (as_text, later, pd.read_csv(file, dtype={"ref": str})):
        pd.testing.assert_frame_equal(in_sqlite(query, table, 'new "one"'), expected)
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):  # SQLite would take a bare "age" for a text
        in_sqlite(query, later.drop(columns="age"), 'new "one"')


def test_points_notes_and_reasons(card):
    book = Opened(card.path)
    rules = rules_of(book)
    best = rules.loc[rules.points.astype(float).groupby(rules.column).idxmax()].set_index("column")
    ideal = {name: (rule.upper - 0.01 if rule.value == "" else rule.value) for name, rule in best.iterrows()}
    ideal |= {name: None for name, rule in best.iterrows() if rule.kind == "blank"}
    cases = pd.DataFrame([ideal, ideal | {JOB: "Pilot"}, ideal | {"age": None}, ideal | {"age": 20, "owner": False}])
    scores = xlbuild.score(card.path, cases).scores
    top = book["BasePoints"] + best.points.sum()
    assert scores.score[:3].tolist() == [top, top - best.points[JOB], top - best.points["age"]]
    assert scores.note.tolist() == [
        "",
        'job\'s kind is "Pilot", an unseen level: neutral points',
        "age is blank, as it never was in development: neutral points",
        "",
    ]
    lost = (best.points - rules.groupby("column").points.min())[["age", "owner"]].sort_values(ascending=False)
    reasons = scores.filter(like="reason").to_numpy().tolist()
    assert reasons == [["", "", ""], [JOB, "", ""], ["age", "", ""], [*lost.index, ""]]


@pytest.mark.parametrize("program", ["stale values", "openpyxl", "libreoffice"])
def test_a_cut_that_the_analyst_moved(program, card, development, later, tmp_path):
    book = Opened(card.path)
    inputs = openpyxl.load_workbook(card.path)["Bins"]
    (cut,) = (c for row in inputs for c in row if c.value == 45 and c.style == "Typed input")
    cells = {Place("Bins", cut.row, cut.column): 38}
    path = edited(card.path, tmp_path / "moved.xlsx", names={"CoefficientSource": "Newton"}, cells=cells)
    if program == "openpyxl":
        openpyxl.load_workbook(path).save(path)
    if program == "libreoffice":
        need_program("soffice")
        path = convert_in_libreoffice(path, tmp_path / "office")
    options = {"event": "bad", "id": "ref", "holdout": 0.2, "seed": 1, "missing": {"months": [-1]}, "sheets": "none"}
    rules = rules_of(book)
    cuts = rules[(rules.column == "months") & (rules.kind == "range")].value.tolist()[1:]
    bins = {"months": {"special": [-999], "cuts": cuts}, "age": {"cuts": [30, 38, 60]}, DEBT: {"cuts": [0.3, 0.7]}}
    source = card.path.with_name("development.csv")
    rebuilt = xlbuild.scorecard(source, "status ~ .", output=tmp_path / "rebuilt.xlsx", bins=bins, **options)
    moved, before, expected = (xlbuild.score(each, later).scores for each in (path, card.path, rebuilt.path))
    pd.testing.assert_frame_equal(moved, expected, atol=1e-7)
    assert not moved.score.equals(before.score)


def test_levels_that_differ_only_in_case(tmp_path):
    random = np.random.default_rng(1)
    gene = random.choice(["AA", "Aa", "aa"], 300)
    data = pd.DataFrame({"gene": gene, "y": 1 * (random.random(300) < np.where(gene == "Aa", 0.7, 0.2))})
    data.to_csv(file := tmp_path / "a.csv", index=False)
    path = xlbuild.scorecard(file, "y ~ gene", exact="gene", output=tmp_path / "a.xlsx", sheets="none").path
    new = pd.DataFrame({"gene": [*gene, "aA"], "score": 1})
    scored, book = xlbuild.score(path, new), Opened(path)
    expected = [*book["Scores"], book["BasePoints"]]
    assert scored.scores.score.tolist() == in_sqlite(scored.sql, new).score.tolist() == expected
