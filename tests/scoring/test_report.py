"""The monitoring workbook."""

import numpy as np
import pytest
from scipy.stats import mannwhitneyu
from support import Opened, edited

import xlbuild
from xlbuild.checking.lint import lint


def stability(before, after):
    e, a = (np.maximum(counts / counts.sum(), 1e-4) for counts in map(np.array, (before, after)))
    return ((a - e) * np.log(a / e)).sum()


def gini(scores, is_bad):
    return 2 * mannwhitneyu(scores[~is_bad], scores[is_bad]).statistic / is_bad.sum() / (~is_bad).sum() - 1


def in_bands(scores, starts):
    return np.histogram(scores, [-np.inf, *starts[1:], np.inf])[0]


@pytest.mark.parametrize("engine", ["stored", "ironcalc", "libreoffice"])
def test_its_figures(engine, card, development, later, tmp_path):
    later["age"] -= 15
    later.loc[:19, "status"] = [None, "pending"] * 10
    scored = xlbuild.score(card.path, later, report=(path := tmp_path / "report.xlsx"))
    report, source, new = Opened(path, engine), Opened(card.path), scored.scores
    old, is_fit, was_bad = np.array(source["Scores"]), np.array(source["RowWeight"]) > 0, development.status == "bad"
    starts = report["BandStarts"]
    assert report["ScoreStability"] == pytest.approx(
        stability(in_bands(old[is_fit], starts), in_bands(new.score, starts))
    )
    assert in_bands(old[is_fit], starts) / is_fit.sum() == pytest.approx([0.1] * 10, abs=0.03)
    ages = [in_bands(each, [0, 30, 45, 60]) for each in (development.age[is_fit], later.age)]
    variables = report.table("Variable", "Stability index", "Change in points", "Reading", sheet="Summary")
    assert variables["Stability index"]["age"] == pytest.approx(stability(*ages))
    assert variables.Reading.to_dict() == dict.fromkeys(variables.index, "Stable") | {"age": "Shifted"}
    assert variables["Change in points"].sum() == pytest.approx(new.score.mean() - old[is_fit].mean())
    known, is_bad = new[20:], later.status[20:] == "bad"
    expected = [gini(old[rows], was_bad[rows]) for rows in (is_fit, ~is_fit)] + [gini(known.score, is_bad)]
    assert report["Ginis"] == pytest.approx(expected)
    bands = np.digitize(known.score, starts[1:])
    assert report["ObservedRates"] == pytest.approx(is_bad.groupby(bands).mean().tolist())
    assert report["PredictedRates"] == pytest.approx(known.probability.groupby(bands).mean().tolist())
    assert "unknown in 20 rows" in str(scored)
    assert (report.errors(), list(lint(report.book))) == ([], [])


def test_without_an_outcome_and_with_a_band_moved(card, later, tmp_path):
    later = later.drop(columns="status").assign(**{"job's kind": "=Pilot"})
    scores = xlbuild.score(card.path, later, report=(path := tmp_path / "report.xlsx")).scores.score
    report, source = Opened(path), Opened(card.path)
    assert list(report.book.sheets) == ["Summary", "Stability", "Variables", "Counts"]
    assert {"Unseen values"} <= set(report.by_address("Variables", str).values())
    starts = [start + 3 for start in report["BandStarts"]]
    moved = Opened(edited(path, tmp_path / "moved.xlsx", names={"BandStarts": starts}), "ironcalc")
    old = np.array(source["Scores"])[np.array(source["RowWeight"]) > 0]
    assert moved["ScoreStability"] == pytest.approx(stability(in_bands(old, starts), in_bands(scores, starts)))


def test_one_row_is_enough(card, later, tmp_path):
    xlbuild.score(card.path, later[:1], report=(path := tmp_path / "report.xlsx"))
    report = Opened(path, "ironcalc")
    assert (report["Ginis"][-1], report.errors()) == ("n/a", [])


def test_weights_and_an_outcome_that_is_a_condition(development, later, tmp_path):
    def prepared(frame):
        return frame.assign(days=np.where(frame.status == "bad", 120, 3) + frame.age % 7, copies=1 + frame.age % 3)

    prepared(development).to_csv(file := tmp_path / "a.csv", index=False)
    options = {"weights": "copies", "output": tmp_path / "a.xlsx", "sheets": "none"}
    card, later = xlbuild.scorecard(file, "I(days > 90) ~ age + owner", **options), prepared(later)
    later["days"] += 10
    scores = xlbuild.score(card.path, later, report=(path := tmp_path / "report.xlsx")).scores.score
    expected = gini(scores.repeat(later.copies), (later.days > 90).repeat(later.copies))
    assert Opened(path)["Ginis"][-1] == pytest.approx(expected)
