"""Outcomes in order: P(Y <= j) = F(cut_j - xb). The parameters are the slopes, then the cutpoints."""

from abc import abstractmethod
from itertools import pairwise
from typing import ClassVar

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri

from xlbuild.estimation.likelihood import NORMAL_PRECISION, Derivatives, Floats, Likelihood, log_density, weighted_gram

FAR = 700  # stands for the infinite outer cutpoints


class Ordered(Likelihood):
    """The design has no constant: the cutpoints take its place."""

    cdf: ClassVar[np.ufunc]
    quantile: ClassVar[np.ufunc]

    @abstractmethod
    def density_and_decay(self, x: Floats) -> tuple[Floats, Floats]:
        """f and -f' / f"""

    @property
    def labels(self) -> list[str]:
        return [*self.predictors, *(f"Cutpoint {below} | {above}" for below, above in pairwise(self.levels))]

    @property
    def intercepts(self) -> list[int]:
        return self.cutpoints

    @property
    def cutpoints(self) -> list[int]:
        return list(range(len(self.predictors), len(self.labels)))

    def start(self) -> Floats:
        """The fit with no predictors."""
        counts = np.bincount(self.outcomes.astype(np.intp), self.weights)
        return np.append(np.zeros(len(self.predictors)), self.quantile(counts.cumsum()[:-1] / counts.sum()))

    def largest_move(self, step: Floats) -> float:
        slopes, cutpoints = np.split(step, [len(self.predictors)])
        return max(super().largest_move(slopes), float(np.abs(cutpoints).max()))

    def derivatives_of(self, rows: slice, parameters: Floats) -> Derivatives:
        """l = ln(F(upper) - F(lower)), where each bound is a cutpoint less xb."""
        design, weights, chosen = self.design[rows], self.weights[rows], self.outcomes[rows].astype(np.intp)
        lower, upper = self._bounds(design, parameters, chosen)
        p = self._between(lower, upper)
        (f_upper, decay_upper), (f_lower, decay_lower) = self.density_and_decay(upper), self.density_and_decay(lower)
        rise, fall = f_upper / p, f_lower / p
        w_upper, w_lower = weights * rise * (rise + decay_upper), weights * fall * (fall - decay_lower)
        w_both = -weights * rise * fall

        cuts = np.arange(len(self.levels) - 1)[:, None]
        above, below = (chosen == cuts).astype(float), (chosen == cuts + 1).astype(float)  # (cutpoints, rows)
        mixed = -(above * (w_upper + w_both) + below * (w_lower + w_both)) @ design
        neighbours = np.diag((above @ w_both)[1:], 1)
        information = np.block([
            [weighted_gram(design, w_upper + 2 * w_both + w_lower), mixed.T],
            [mixed, np.diag(above @ w_upper + below @ w_lower) + neighbours + neighbours.T],
        ])  # fmt: skip
        score = np.append((weights * (fall - rise)) @ design, above @ (weights * rise) - below @ (weights * fall))
        return Derivatives(float(weights @ np.log(p)), score, information)

    def probabilities(self, design: Floats, parameters: Floats) -> Floats:
        return self._between(*self._bounds(design, parameters, np.arange(len(self.levels))[:, None])).T

    def separation_constraints(self) -> Floats:
        """Upper bounds that rise, and lower bounds that fall."""
        chosen, unit = self.outcomes.astype(np.intp), np.eye(len(self.levels) - 1)
        capped, floored = chosen < len(unit), chosen > 0
        return np.block([
            [-self.design[capped], unit[chosen[capped]]],
            [self.design[floored], -unit[chosen[floored] - 1]],
        ])  # fmt: skip

    def _bounds(self, design: Floats, parameters: Floats, chosen: np.ndarray) -> tuple[Floats, Floats]:
        slopes, cutpoints = np.split(parameters, [len(self.predictors)])
        edges, index = np.concatenate([[-np.inf], cutpoints, [np.inf]]), design @ slopes
        return (edges[chosen] - index).clip(-FAR, FAR), (edges[chosen + 1] - index).clip(-FAR, FAR)

    def _between(self, lower: Floats, upper: Floats) -> Floats:
        """Taken in the lower tail, where F keeps its digits."""
        side = np.where(lower + upper > 0, -1.0, 1.0)
        return np.asarray(side * (self.cdf(side * upper) - self.cdf(side * lower)))


class OrderedLogit(Ordered):
    cdf, quantile = expit, logit

    def density_and_decay(self, x: Floats) -> tuple[Floats, Floats]:
        odds = np.exp(-np.abs(x))
        return odds / (1 + odds) ** 2, np.copysign((1 - odds) / (1 + odds), x)


class OrderedProbit(Ordered):
    finest_precision = NORMAL_PRECISION
    cdf, quantile = ndtr, ndtri

    def density_and_decay(self, x: Floats) -> tuple[Floats, Floats]:
        return np.exp(log_density(x)), x
