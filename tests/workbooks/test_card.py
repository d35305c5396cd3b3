"""A scorecard's workbook: its screening, its points, and how they follow an edit."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu
from support import Opened, edited, need_engine, run, shared

import xlbuild
from xlbuild.formula import Place

FACTOR = 20 / np.log(2)


@pytest.fixture(scope="module")
def frame():
    """Simulated."""
    random, rows = np.random.default_rng(5), 900
    frame = pd.DataFrame({"age": random.integers(18, 70, rows), "debt": random.gamma(2, 5, rows).round(1)})
    frame["home"] = random.choice(["own", 'rent "free"', "let's"], rows)
    z = 0.5 - frame.age / 20 + frame.debt / 12 + (frame.home == "own")
    frame["bad"] = 1 * (random.random(rows) < 1 / (1 + np.exp(-z)))
    frame.loc[::10, "debt"], frame.loc[:2, "home"] = np.nan, None
    return frame


@pytest.fixture(scope="module")
def path(frame, tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    frame.to_csv(folder / "loans.csv", index=False)
    assert run("scorecard", folder / "loans.csv", "bad ~ .", "-o", folder / "card.xlsx") == 0
    return folder / "card.xlsx"


def rules_of(book):
    columns = ["Column", "Variable", "Kind", "From", "Below", "Bin", "Points", "Log-odds", "Rows", "Events"]
    cells = np.array(book["CardRules"], object).reshape(-1, len(columns))
    return pd.DataFrame(cells, columns=columns).query("Kind in ['range', 'level', 'special', 'blank']")


def by_hand(book, frame):
    """Each row's score, from the card's bins and points."""
    scores = pd.Series(book["BasePoints"], frame.index)
    for rule in rules_of(book).itertuples():
        x = frame[rule.Column]
        if rule.Kind == "range":
            matches = x.between(
                *(end if edge in ("", None) else edge for edge, end in [(rule.From, -np.inf), (rule.Below, np.inf)]),
                "left",
            )
        else:
            matches = x.isna() if rule.Kind == "blank" else x == rule.From
        scores += matches * rule.Points
    return scores


def cell_of(path, value, column=3):
    """The first on Bins that holds it."""
    cells = Opened(path).book.sheets["Bins"].values
    return Place("Bins", *min(at for at, cell in cells.items() if cell == value and at[1] == column and at[0] > 8))


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice", "gnumeric"])
def test_it_passes_its_check(path, engine):
    need_engine(engine)
    assert (findings := xlbuild.check(path, engine)).passed, str(findings)


def test_a_score_is_the_sum_of_whole_points(path, frame):
    book = Opened(path)
    assert book["Scores"] == by_hand(book, frame).tolist()
    assert {points % 1 for points in rules_of(book).Points} == {0}
    p = np.array(book["Probabilities"])
    assert book["Scores"] == pytest.approx(600 + FACTOR * np.log((1 - p) / p / 50), abs=0.5 * 4)
    shown = book.by_address("Card")
    printed = {(label, shown[row, column + 1]) for (row, column), label in shown.items() if (row, column + 1) in shown}
    assert set(zip(rules_of(book).Bin, rules_of(book).Points, strict=True)) <= printed
    assert "Neutral: few rows" in book.text("Bins") or "Neutral: one outcome" in book.text("Bins")
    assert rules_of(book).query("Column == 'home' and Kind == 'blank'").Points.tolist() == [0]


@pytest.mark.parametrize("engine", ["libreoffice", "ironcalc"])
def test_the_points_follow_cuts_and_groups(path, frame, engine, tmp_path):
    cuts = rules_of(Opened(path)).query("Column == 'age' and Kind == 'range'").From.tolist()[1:]
    first, last, level = cell_of(path, cuts[0]), cell_of(path, cuts[-1]), cell_of(path, "let's", column=2)
    own, spare = max(cell_of(path, "own", column=2).row, level.row), Place("Bins", last.row + 1, 3)
    levels = {
        cell: row
        for (row, column), cell in Opened(path).book.sheets["Bins"].values.items()
        if column == 2 and row >= own
    }
    groups = {Place("Bins", levels[name], 3): group for name, group in [("own", 2), ("let's", 2), ('rent "free"', 4)]}
    book = Opened(edited(path, tmp_path / "a.xlsx", cells={first: cuts[1], last: 66.5, spare: 20} | groups), engine)
    fixed = {"age": {"cuts": [20, *cuts[1:-1], 66.5]}, "home": {"groups": [["own", "let's"]]}}
    truth = xlbuild.fit(frame, "bad ~ .", scorecard=True, bins=fixed)
    assert book["Status"].startswith("OK")
    assert book.by_term("Coefficients") == pytest.approx(truth.coefficients.coefficient.to_dict(), rel=1e-7)
    ours, theirs = rules_of(book), truth.tables["card"].reset_index()
    assert set(zip(ours.Column, ours.Rows, ours.Points, strict=True)) == set(
        zip(theirs.Column, theirs.Rows, theirs.Points, strict=True)
    )
    assert book["Scores"] == by_hand(book, frame).tolist()
    assert book.errors() == []


def test_gains_profit_and_oversampling(path, frame, tmp_path):
    entries = {"PopulationBadRate": 0.04, "GainOnAGood": 100, "LossOnABad": 900}
    built, book = Opened(path), Opened(edited(path, tmp_path / "a.xlsx", names=entries), "ironcalc")
    rate = frame.bad.mean()
    shift = FACTOR * np.log(rate / (1 - rate) * 0.96 / 0.04)
    assert book["BasePoints"] - built["BasePoints"] == pytest.approx(shift, abs=1)
    assert rules_of(book).Points.tolist() == rules_of(built).Points.tolist()
    headers = ["Cutoff", "Rows", "Approval rate", "Bad rate among the approved", "Profit for each applicant"]
    table = book.table("Score", *headers, sheet="Cutoffs")
    scores, weights = np.array(book["Scores"]), np.where(frame.bad, 0.04 / rate, 0.96 / (1 - rate)) / len(frame)
    for cutoff, _, approval, bad_rate, profit in table.itertuples(index=False):
        approved = weights * (scores >= cutoff)
        assert (approval, bad_rate * approval) == pytest.approx((approved.sum(), approved @ frame.bad))
        assert profit == pytest.approx(approved @ np.where(frame.bad, -900, 100))
    assert table.Rows.cumsum().tolist() == [(scores >= cutoff).sum() for cutoff in table.Cutoff]
    assert book["BestCutoff"] == table.Cutoff[table[headers[-1]].idxmax()]


def test_points_that_are_typed_over_are_noticed(path, tmp_path):
    row, column = next(at for at, cell in Opened(path).book.sheets["Card"].values.items() if cell == "Points")
    book = Opened(edited(path, tmp_path / "a.xlsx", cells={Place("Card", row + 1, column): 77}), "ironcalc")
    assert "was typed over" in book["Status"]


def test_settings_that_cannot_be_are_named(path, tmp_path):
    cells = Opened(path).book.sheets["Bins"].values
    top = next(row for (row, _), cell in cells.items() if cell == "Its group")
    cuts = rules_of(Opened(path)).query("Column == 'age' and Kind == 'range'").From.tolist()[1:]
    group, cut = Place("Bins", top + 1, 3), cell_of(path, cuts[0])
    edits = {
        "a level of home has no group": {"cells": {group: 1.5}},
        "a cut of age is not a number": {"cells": {cut: "45"}},
        "the scale needs": {"names": {"PointsToDouble": -20}},
        "bad rate must be between": {"names": {"PopulationBadRate": 5}},
        "age has no evidence left": {"cells": {Place("Bins", cut.row + row, 3): 0 for row in range(len(cuts))}},
    }
    for words, edit in edits.items():
        book = Opened(edited(path, tmp_path / "a.xlsx", **edit), "ironcalc")
        assert book["AllChecksPass"] is False
        assert words in book["Status"]


def test_many_long_levels(tmp_path):
    random = np.random.default_rng(2)
    codes = random.integers(190, size=6000)
    frame = pd.DataFrame({"trade": [f"a trade with a long name, no. {code}" for code in codes]})
    frame["y"] = 1 * (random.random(6000) < 0.1 + codes / 400)
    xlbuild.fit(frame, "y ~ .", scorecard=True, sheets="none").save(tmp_path / "a.xlsx")
    card = Opened(tmp_path / "a.xlsx").text("Card").replace("; ", "\n").splitlines()
    assert set(frame.trade) <= set(card)


def test_screening_says_why(frame):
    random = np.random.default_rng(1)
    many = pd.concat([frame] * 5, ignore_index=True)
    noise = random.normal(size=(3, len(many)))
    many = many.assign(
        months=many.age * 12 + 5,
        noise=noise[0],
        written_off=np.where(noise[1] > 1.5, 1 - many.bad, many.bad),
        shadow=many.debt.fillna(10) / 3 + noise[2] - 0.5 * many.bad,  # beside debt it points the other way
        name=[f"n{row}" for row in range(len(many))],
        loan_id=random.permutation(10**6)[: len(many)],
        copy=many.bad,
        recovered=np.where(many.bad * (noise[0] > 0), noise[1], np.nan),
        postcode=random.integers(120, size=len(many)).astype(str).astype(object) + "X",
        bankrupt=1 * (noise[2] + many.bad > 2.6),
        opened=pd.Timestamp("2020-01-01") + pd.to_timedelta(many.age, "D"),
    )
    fit = xlbuild.fit(many, "bad ~ .", scorecard=True)
    found = fit.tables["screening"]
    assert set(found.index[found.Verdict == "Kept"]) == {"age", "debt", "home", "written_off"}
    reasons = {"months": "nearly the same as age", "noise": "under 0.02", "shadow": "sign is wrong"}
    reasons |= {"loan_id": "an id", "name": "over 200 levels", "opened": "holds dates", "written_off": "may leak"}
    reasons |= {"copy": "one outcome only", "recovered": "one outcome only"}
    reasons |= {"postcode": "no more than chance", "bankrupt": "no split leaves 5%"}
    assert {name: words for name, words in reasons.items() if words not in found.Why[name].lower()} == {}
    assert "Check written_off" in str(fit)


def test_woe_beside_other_terms_has_bins_and_no_card(frame, tmp_path):
    fit = xlbuild.fit(
        frame, "bad ~ woe(debt) * age + woe(home)", model="probit", sheets="all", holdout=0.2, switches=True
    )
    fit.save(tmp_path / "a.xlsx")
    assert {"Bins", "Card"} & set(Opened(tmp_path / "a.xlsx").book.sheets) == {"Bins"}
    assert (findings := xlbuild.check(tmp_path / "a.xlsx")).passed, str(findings)


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice"])
def test_columns_of_every_kind(engine, tmp_path):
    need_engine(engine)
    random, rows = np.random.default_rng(0), 600
    kinds = {"truth": [True, False], "tick": ["x", None], "gene": ["aa", "Aa", "b"], "code": [0, 1, 2, 3, np.nan]}
    frame = pd.DataFrame(
        {name: pd.Series(values)[random.integers(len(values), size=rows)].tolist() for name, values in kinds.items()}
    )
    risky = [frame.truth, frame.tick == "x", frame.gene == "aa", frame.code == 2]
    frame = frame.assign(y=1 * (random.random(rows) < 0.1 + 0.2 * sum(risky)), empty=np.nan)
    fit = xlbuild.fit(frame, "y ~ . - code + C(code)", scorecard=True, exact="gene", spare_rows=3)
    fit.save(path := tmp_path / "a.xlsx")
    lowest = fit.tables["card"].sort_values("Points").groupby("Column").Bin.first()
    assert lowest.to_dict() == {"truth": "TRUE", "tick": "x", "gene": "aa", "code": "2"}
    assert (findings := xlbuild.check(path, engine)).passed, str(findings)
    assert Opened(path)["Scores"][:rows] == by_hand(Opened(path), frame).tolist()


def test_the_published_figures_of_optbinning():
    """They are in the shared methods, for rows 3, 6, 9 and so on held out."""
    taiwan = pd.read_csv(shared("taiwan_credit_default.csv"), header=1).drop(columns="ID")
    cases = [
        (pd.read_csv(shared("hmeq.csv")), "Default", 1, 0.9202),
        (taiwan, "default payment next month", 1, 0.7679),
        (pd.read_csv(shared("lending_club_2007_2011.csv")), "loan_status", "Charged Off", 0.6711),
    ]
    gaps = []
    for table, outcome, event, theirs in cases:
        held = table[2::3]
        p = xlbuild.fit(table.drop(held.index), f"`{outcome}` ~ .", event=event, scorecard=True).predict(held)
        bad, good = p[held[outcome] == event], p[held[outcome] != event]
        gaps.append(mannwhitneyu(bad, good).statistic / len(bad) / len(good) - theirs)
    assert np.mean(gaps) >= 0
    assert min(gaps) > -0.01


def test_the_card_for_hmeq_is_small(tmp_path):
    built = xlbuild.scorecard(shared("hmeq.csv"), "Default ~ .", output=tmp_path / "card.xlsx")
    assert built.path.stat().st_size < 6e6


def test_a_class_cannot_bin(frame, tmp_path):
    frame.to_csv(tmp_path / "loans.csv", index=False)
    with pytest.raises(xlbuild.InputError, match="cannot bin"):
        xlbuild.make_class(tmp_path / "loans.csv", "bad ~ woe(age)", output=tmp_path / "class")
