"""Fitting, beside the other Python libraries."""

from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from statsmodels.miscmodels.ordinal_model import OrderedModel
from timing import call, in_turns, report, simulated

import xlbuild


def _newton(family: type, y: pd.Series, x: pd.DataFrame) -> object:
    return family(y, sm.add_constant(x)).fit(disp=0).bse


def _ordered(link: str, y: pd.Series, x: pd.DataFrame) -> object:
    return OrderedModel(y, x, distr=link).fit(method="bfgs", disp=0).bse


def _scikit(y: pd.Series, x: pd.DataFrame) -> object:
    return LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8).fit(x, y)


_PEERS = {
    "logit": {"scikit-learn, newton-cholesky": _scikit, "statsmodels Logit": partial(_newton, sm.Logit)},
    "probit": {"statsmodels Probit": partial(_newton, sm.Probit)},
    "multinomial": {"statsmodels MNLogit": partial(_newton, sm.MNLogit)},
    "ordered-logit": {"statsmodels OrderedModel": partial(_ordered, "logit")},
    "ordered-probit": {"statsmodels OrderedModel": partial(_ordered, "probit")},
}


def fits() -> None:
    for shape in [
        ("logit", 500, 5, 0, 2),
        ("logit", 500_000, 20, 0, 2),
        ("logit", 200_000, 4, 8, 2),
        ("logit", 60_000, 100, 0, 2),
        ("probit", 500, 5, 0, 2),
        ("probit", 20_000, 8, 0, 2),
        ("probit", 100_000, 10, 0, 2),
        ("probit", 200_000, 4, 8, 2),
        ("probit", 500_000, 20, 0, 2),
        ("multinomial", 500, 5, 0, 3),
        ("multinomial", 100_000, 10, 0, 4),
        ("multinomial", 80_000, 2, 4, 5),
        ("multinomial", 500_000, 20, 0, 4),
        ("ordered-logit", 500, 5, 0, 4),
        ("ordered-logit", 100_000, 10, 0, 4),
        ("ordered-probit", 100_000, 4, 2, 4),
    ]:
        _fit(*shape)


def files() -> None:
    for rows in (1_000, 500_000):
        simulated(rows, 5, categories=2).to_csv("table.csv", index=False)

        def peer() -> object:
            frame = pd.read_csv("table.csv")
            return _scikit(frame.y, pd.get_dummies(frame.drop(columns="y"), drop_first=True, dtype=float))

        ours, theirs = in_turns(call(lambda: xlbuild.fit("table.csv", "y ~ .").coefficients), call(peer))
        report(
            f"Read a CSV and fit: logit, {rows:,} by 7", ours, "pandas and scikit-learn", theirs, 2, "2 of them text"
        )


def _fit(model: str, rows: int, numbers: int, categories: int, outcomes: int) -> None:
    frame = simulated(rows, numbers, outcomes, categories)
    y, x = frame.y, frame.drop(columns="y")

    def design() -> pd.DataFrame:
        return pd.get_dummies(x, drop_first=True, dtype=float) if categories else x

    ours, *theirs = in_turns(
        call(lambda: xlbuild.fit(frame, "y ~ .", model=model).coefficients),
        *(call(lambda peer=peer: peer(y, design())) for peer in _PEERS[model].values()),
    )
    fastest, name = min(zip(theirs, _PEERS[model], strict=True))
    note = f"{categories} of them text" * bool(categories)
    report(f"Fit: {model}, {rows:,} by {numbers + categories}", ours, name, fastest, 2 if model == "logit" else 5, note)
