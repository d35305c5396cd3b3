"""Binning and fitting a scorecard, beside optbinning. That is over 800 MB, so install it by hand to run this."""

from importlib.util import find_spec

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from timing import ROOT, call, in_turns, report, simulated

import xlbuild


def scorecards() -> None:
    if not find_spec("optbinning"):
        print("| A scorecard | | optbinning is not installed | | | | | |")
        return
    loans = pd.read_csv(ROOT / "templates" / "credit-scoring" / "credit_data.csv")
    _compare("the bundled loans", loans.assign(y=1 * (loans.pop("Status") == "bad")))
    for rows, numbers, categories in [(1_000, 8, 2), (30_000, 20, 3), (5_000, 50, 0), (300_000, 8, 2)]:
        _compare(f"{rows:,} by {numbers + categories}", simulated(rows, numbers, 2, categories))


def _compare(name: str, frame: pd.DataFrame) -> None:
    from optbinning import BinningProcess, Scorecard

    is_held = np.arange(len(frame)) % 3 == 2
    fitted, held = frame[~is_held], frame[is_held]
    x = fitted.drop(columns="y")

    def ours() -> xlbuild.Fit:
        return xlbuild.fit(fitted, "y ~ .", scorecard=True)

    def theirs() -> Scorecard:
        texts = [column for column in x if x[column].dtype.kind not in "if"]
        binning = BinningProcess(
            list(x), min_bin_size=0.05, categorical_variables=texts, selection_criteria={"iv": {"min": 0.02}}
        )
        return Scorecard(binning, LogisticRegression(max_iter=1000)).fit(x, fitted.y, metric_missing="empirical")

    areas = [roc_auc_score(held.y, p) for p in (ours().predict(held), theirs().predict_proba(held[list(x)])[:, 1])]
    own, other = in_turns(call(ours), call(theirs), repeats=3)
    report(f"Bin and fit: {name}", own, "optbinning", other, 3, "AUC held out {:.4f}; {:.4f}".format(*areas))
