"""Fitting alone, beside the other Python libraries."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import statsmodels.api as sm
from sklearn.linear_model import LogisticRegression
from statsmodels.miscmodels.ordinal_model import OrderedModel
from timing import best, report, simulated

import xlbuild


def fits() -> None:
    def ordered(link: str) -> Callable[[pd.Series, pd.DataFrame], object]:
        return lambda y, x: OrderedModel(y, x, distr=link).fit(method="bfgs", disp=0).bse

    def newton(family: type) -> Callable[[pd.Series, pd.DataFrame], object]:
        return lambda y, x: family(y, sm.add_constant(x)).fit(disp=0).bse

    scikit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8)
    for model, rows, numbers, outcomes, peer, work in [
        ("logit", 500_000, 20, 2, "scikit-learn, newton-cholesky", lambda y, x: scikit.fit(x, y)),
        ("logit", 500_000, 20, 2, "statsmodels Logit", newton(sm.Logit)),
        ("probit", 100_000, 10, 2, "statsmodels Probit", newton(sm.Probit)),
        ("probit", 500_000, 20, 2, "statsmodels Probit", newton(sm.Probit)),
        ("multinomial", 100_000, 10, 4, "statsmodels MNLogit", newton(sm.MNLogit)),
        ("multinomial", 500_000, 20, 4, "statsmodels MNLogit", newton(sm.MNLogit)),
        ("ordered-logit", 100_000, 10, 4, "statsmodels OrderedModel", ordered("logit")),
        ("ordered-probit", 100_000, 10, 4, "statsmodels OrderedModel", ordered("probit")),
    ]:
        frame = simulated(rows, numbers, outcomes)
        y, x = frame.y, frame.drop(columns="y")
        ours = best(lambda frame=frame, model=model: xlbuild.fit(frame, "y ~ .", model=model).coefficients, 5)
        theirs = best(lambda work=work, y=y, x=x: work(y, x), 5)
        report(f"Fit: {model}, {rows:,} by {numbers}", ours, peer, theirs)
