"""Binning and fitting a scorecard, beside optbinning. That is over 800 MB, so install it by hand to run this."""

import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
from recalculating import timed
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from timing import ROOT, XLBUILD, call, in_turns, process, report, simulated

import xlbuild


def scorecards() -> None:
    if not find_spec("optbinning"):
        print("| A scorecard | | optbinning is not installed | | | | | |")
        return
    loans = pd.read_csv(ROOT / "templates" / "credit-scoring" / "credit_data.csv")
    _compare("the bundled loans", loans.assign(y=1 * (loans.pop("Status") == "bad")))
    for rows, numbers, categories in [(1_000, 8, 2), (30_000, 20, 3), (5_000, 50, 0), (300_000, 8, 2)]:
        _compare(f"{rows:,} by {numbers + categories}", simulated(rows, numbers, 2, categories))


def card_at_work() -> None:
    """The commands, and a moved cut, each beside the same on a plain logit's workbook."""
    for rows in (2_000, 20_000):
        simulated(rows, 8, 2, 2).to_csv(data := "applicants.csv", index=False)
        ours, plain = (
            process(*XLBUILD, command, data, "y ~ .", "-o", f"{command}.xlsx", "--force")
            for command in ("scorecard", "build")
        )
        own, other = in_turns(ours, plain, repeats=2)
        report(f"`xlbuild scorecard`, {rows:,} by 10", own, "`xlbuild build`", other)
        scoring = process(*XLBUILD, "score", "scorecard.xlsx", data, "-o", "scores.csv", "--force")
        copying = process(sys.executable, "-c", f"import pandas; pandas.read_csv({data!r}).to_csv('copy.csv')")
        own, other = in_turns(scoring, copying, repeats=2)
        report(f"`xlbuild score`, {rows:,} by 10", own, "pandas, copying the file", other)
        cut, edit = timed(Path("scorecard.xlsx"), ("Bins", "C11")).edit, timed(Path("build.xlsx")).edit
        report(f"Moving a cut, {rows:,} by 10", cut, "one edit of a plain logit", edit)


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
