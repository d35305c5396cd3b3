"""The curves that turn an index into a probability."""

from abc import ABC, abstractmethod

from xlbuild.formula import Expr
from xlbuild.formula.functions import ABS, EXP, LN, MIN, NORMSDIST, NORMSINV, PI, SQRT, TANH

LARGEST_EXPONENT = 700  # EXP(710) is an error


class Link(ABC):
    far_tail = 4  # beyond this index, a probability has too few digits left to go back from

    @abstractmethod
    def cdf(self, x: Expr) -> Expr:
        """F, on one cell."""

    def complement(self, x: Expr) -> Expr:
        """1 - F, with its digits in the tail. This is for a symmetric curve."""
        return self.cdf(-x)

    def on_columns(self, x: Expr) -> tuple[Expr | None, Expr]:
        """F, if every program can take it of a whole column, and f. They are for averages, so tails may round to 0."""
        return None, self.density(x)

    @abstractmethod
    def quantile(self, share: Expr) -> Expr: ...

    @abstractmethod
    def density(self, x: Expr) -> Expr: ...

    @abstractmethod
    def decay(self, x: Expr) -> Expr:
        """-f' / f, on a cell or a column."""

    def density_at(self, share: Expr) -> Expr:
        """Where F has this value."""
        return self.density(self.quantile(share))


class Logistic(Link):
    def cdf(self, x: Expr) -> Expr:
        return 1 / (1 + EXP(MIN(-x, LARGEST_EXPONENT)))

    def on_columns(self, x: Expr) -> tuple[Expr | None, Expr]:
        swing = TANH(x / 2)  # 2 F - 1, which reads x once and cannot overflow
        return (1 + swing) / 2, (1 - swing**2) / 4

    def quantile(self, share: Expr) -> Expr:
        return LN(share / (1 - share))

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

    def quantile(self, share: Expr) -> Expr:
        return NORMSINV(share)

    def density(self, x: Expr) -> Expr:
        return EXP(-0.5 * x**2) / SQRT(2 * PI())

    def decay(self, x: Expr) -> Expr:
        return x
