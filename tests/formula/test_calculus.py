import numpy as np
import pytest

from xlbuild.formula import Ref, Values, derivative, evaluate_column
from xlbuild.formula.functions import ABS, EXP, IF, LN, SQRT

X, Y = Ref("x").each, Ref("y").each
POINTS = np.array([0.3, 1.7, 4.0])


def at(expr, x):
    return evaluate_column(expr, {"x": Values.of(x), "y": Values.of(POINTS + 2)}, len(x)).numbers


@pytest.mark.parametrize(
    "expr",
    [
        X * Y - X / Y + Y / X,
        Y - X**2 + X**3 + X**1 + X**-0.5,
        X**Y + Y**X + X**X,
        LN((X + Y) / (X * Y)) + LN(Y / X) + LN(X + 1),
        -EXP(-X) * SQRT(X * X + Y),
        ABS(X - 1) * IF(X > 1, 1, 0) + ABS(1 - X),
        IF(X > 1, LN(X - 1), X**2) + IF(X < 2, X, 2) * IF(Y > 3, Y, X * Y),
    ],
)
def test_against_finite_differences(expr):
    expected = (at(expr, POINTS + 1e-6) - at(expr, POINTS - 1e-6)) / 2e-6
    assert at(derivative(expr, "x"), POINTS) == pytest.approx(expected, rel=1e-7)


def test_what_does_not_vary_has_none():
    assert derivative(LN(Y) * IF(X > 1, 1, 0), "x") is None
