"""woe(): the bins that it finds, against a search of every partition and against counts by pandas."""

from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import xlbuild
from xlbuild.design.binning.cuts import round_cuts
from xlbuild.design.binning.search import DIRECTIONS, best_starts

SHAPES = {"rising": {"", "+"}, "falling": {"", "-"}, "peak": {"", "+", "-", "+-"}, "valley": {"", "-", "+", "-+"}}


def judged(events, others, starts):
    """The information value and the rates' turns, or None where a bin is not allowed."""
    bad, good = (np.add.reduceat(each, [0, *starts]) for each in (events, others))
    steps = np.diff(bad / (bad + good))
    if not (bad.all() and good.all() and steps.all()) or (bad + good).min() < 0.05 * (events + others).sum():
        return None
    signs = "".join("+" if step > 0 else "-" for step in steps)
    turns = signs[:1] + "".join(later for earlier, later in pairwise(signs) if later != earlier)
    bad, good = bad / bad.sum(), good / good.sum()
    return ((good - bad) * np.log(good / bad)).sum(), turns


@pytest.mark.parametrize("seed", range(12))
def test_no_partition_is_better(seed):
    random = np.random.default_rng(seed)
    events, others = random.integers(0, 30, 9).astype(float), random.integers(1, 60, 9).astype(float)
    every = [judged(events, others, starts) for size in range(9) for starts in combinations(range(1, 9), size)]
    for direction in DIRECTIONS:
        value, turns = judged(events, others, best_starts(events, others, (events.sum(), others.sum()), direction))
        assert turns in SHAPES[direction]
        assert value >= max(each[0] for each in every if each and each[1] in SHAPES[direction]) - 1e-12


def applicants(rows=4000, seed=0):
    """Simulated."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame({"income": random.lognormal(10, 0.5, rows), "age": random.integers(18, 80, rows)})
    frame["job"] = random.choice(["a", "b", "c", "d", "odd", "rare"], rows, p=[0.3, 0.3, 0.2, 0.197, 0.002, 0.001])
    z = 9 - np.log(frame.income) + ((frame.age - 48) / 25) ** 2 + (frame.job == "c")
    return frame.assign(y=1 * (random.random(rows) < 1 / (1 + np.exp(-z))))


def card_of(frame, formula="y ~ woe(income) + woe(age) + woe(job)", **options):
    return xlbuild.fit(frame, formula, **options).tables["card"]


def cuts_of(card, name):
    return card.loc[[name]].query("Kind == 'range'")["From, or the value"].tolist()[1:]


def test_a_slope_is_monotone_and_a_valley_turns_once():
    frame = applicants()
    card = card_of(frame)
    turns = {}
    for name in ("income", "age"):
        table = pd.crosstab(pd.cut(frame[name], [-np.inf, *cuts_of(card, name), np.inf], right=False), frame.y)
        _, turns[name] = judged(table[1].to_numpy(), table[0].to_numpy(), range(1, len(table)))
        assert card.loc[name].query("Kind == 'range'").Events.tolist() == table[1].tolist()
    assert turns == {"income": "-", "age": "-+"}
    assert {cut % 100 for cut in cuts_of(card, "income")} == {0}
    assert card.Bin[card["From, or the value"].isin(["odd", "rare"])].nunique() == 1


@pytest.mark.parametrize("scale", [1e-7, 0.1, 1, 1e9])
def test_cuts_are_round_at_any_scale(scale):
    cuts = round_cuts(np.sort(np.random.default_rng(1).normal(0, scale, 5000)))
    assert len(cuts) > 90
    assert 0 in cuts
    assert [cut for cut in cuts if float(f"{cut:.3g}") != cut] == []


def test_the_fit_is_a_logit_on_the_weights_of_evidence():
    frame = applicants()
    frame.loc[::9, "income"], frame.loc[::13, "age"], frame.loc[:3, "job"] = np.nan, -999, None
    bins = {
        "income": {"cuts": [30000, 15000]},
        "Age": {"cuts": [30, 60], "special": [-999]},
        "job": {"groups": [["C"], ["a", "b"]]},
    }
    fit = xlbuild.fit(frame, "y ~ woe(income) + woe(age) + woe(job)", bins=bins)
    classes = pd.DataFrame({
        "woe(income)": pd.cut(frame.income.fillna(-1), [-2, 0, 15000, 30000, np.inf], right=False),
        "woe(age)": pd.cut(frame.age, [-1000, 0, 30, 60, 99], right=False),
        "woe(job)": frame.job.map({"c": 1, "a": 2, "b": 2, None: 0}).fillna(3).mask(frame.job.isna(), 0),
    })  # fmt: skip
    rates = classes.apply(lambda column: frame.y.groupby(column, observed=True).transform("mean"))
    evidence = np.log(frame.y.mean() / (1 - frame.y.mean()) * (1 - rates) / rates.where(rates > 0))
    evidence.loc[:3, "woe(job)"] = 0  # too few rows
    truth = sm.Logit(frame.y, sm.add_constant(evidence)).fit(disp=0)
    assert fit.observations == len(frame)
    assert fit.coefficients.coefficient.to_dict() == pytest.approx(truth.params.rename({"const": "Constant"}).to_dict())
    assert fit.predict(frame).tolist() == pytest.approx(truth.predict().tolist())


def test_bins_learn_from_the_rows_in_the_fit_alone():
    frame = applicants().assign(late=lambda frame: 1 * (frame.index >= 3000))
    frame.loc[3000:, "y"], frame.loc[3990:, "job"] = 1 - frame.y[3000:], "new"
    fit = xlbuild.fit(frame, "y ~ woe(income) + woe(age) + woe(job)", holdout="late == 1")
    pd.testing.assert_frame_equal(fit.tables["card"], card_of(frame[:3000]))
    assert fit.tables["gains"].Rows.sum() == 1000


def test_weights_and_trials_count_as_rows():
    frame = applicants()[["age", "y"]]
    counted = frame.value_counts().reset_index()
    grouped = frame.groupby("age").y.agg(["sum", "size"]).reset_index()
    whole = card_of(frame, "y ~ woe(age)")
    pd.testing.assert_frame_equal(card_of(counted, "y ~ woe(age)", weights="count"), whole)
    pd.testing.assert_frame_equal(card_of(grouped, "sum ~ woe(age)", trials="size"), whole)


def test_a_direction_is_kept():
    rates = card_of(applicants(), bins={"age": {"direction": "rising"}}).loc["age"].query("Kind == 'range'")
    assert len(rates) > 1
    assert (rates.Events / rates.Rows).is_monotonic_increasing


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("y ~ woe(log(age))", {}, "takes a column's name"),
        ("job ~ woe(age)", {"model": "multinomial"}, "an outcome with two values"),
        ("y ~ woe(same)", {}, "there is only one"),
        ("y ~ woe(age)", {"bins": {"agee": {"cuts": [30]}}}, 'Did you mean "age"'),
        ("y ~ woe(age)", {"bins": {"age": {"breaks": [30]}}}, "bins takes cuts, groups"),
        ("y ~ woe(age)", {"bins": {"age": {"cuts": [30, np.inf]}}}, "must be finite"),
        ("y ~ woe(age)", {"bins": {"age": {"cuts": [30], "direction": "peak"}}}, "both cuts and a direction"),
        ("y ~ woe(job)", {"bins": {"job": {"cuts": [30]}}}, "cuts is for numbers"),
        ("y ~ woe(job)", {"bins": {"job": {"groups": [["a"], ["a", "b"]]}}}, "in two groups"),
        ("y ~ woe(job)", {"bins": {"job": {"groups": [["z"]]}}}, "has no level"),
        ("y ~ age + age:job", {"scorecard": True}, "age:job is not one"),
        ("y ~ . + C(age)", {"scorecard": True}, "binned in two ways"),
        ("y ~ age - 1", {"scorecard": True}, "needs a constant"),
        ("y ~ same", {"scorecard": True}, "No column can be used"),
        ("y ~ age", {"scorecard": True, "model": "probit"}, "needs --model logit"),
    ],
)
def test_what_cannot_be_binned(formula, options, words):
    with pytest.raises(xlbuild.InputError, match=words):
        xlbuild.fit(applicants(600).assign(same=1), formula, **options)
