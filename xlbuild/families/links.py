"""The two curves that turn an index into a probability."""

from abc import ABC, abstractmethod

from xlbuild.formula import Expr
from xlbuild.formula.functions import ABS, EXP, MIN, NORMSDIST, NORMSINV, PI, SQRT, TANH

LARGEST_EXPONENT = 700  # EXP(710) is an error


class Link(ABC):
    @abstractmethod
    def cdf(self, x: Expr) -> Expr:
        """F, on one cell."""

    @abstractmethod
    def density(self, x: Expr) -> Expr: ...

    @abstractmethod
    def decay(self, x: Expr) -> Expr:
        """-f' / f"""

    @abstractmethod
    def density_at(self, share: Expr) -> Expr:
        """Where F has this value."""


class Logistic(Link):
    def cdf(self, x: Expr) -> Expr:
        return 1 / (1 + EXP(MIN(-x, LARGEST_EXPONENT)))

    def density(self, x: Expr) -> Expr:
        odds = EXP(-ABS(x))
        return odds / (1 + odds) ** 2

    def decay(self, x: Expr) -> Expr:
        return TANH(x / 2)

    def density_at(self, share: Expr) -> Expr:
        return share * (1 - share)


class Normal(Link):
    def cdf(self, x: Expr) -> Expr:
        return NORMSDIST(x)

    def density(self, x: Expr) -> Expr:
        return EXP(-0.5 * x**2) / SQRT(2 * PI())

    def decay(self, x: Expr) -> Expr:
        return x

    def density_at(self, share: Expr) -> Expr:
        return self.density(NORMSINV(share))
