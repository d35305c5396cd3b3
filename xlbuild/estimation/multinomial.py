"""Outcomes in no order: an equation z = xb for each, with the base's fixed at zero. All are fitted jointly."""

from functools import cached_property

import numpy as np
from scipy.special import softmax

from xlbuild.estimation.likelihood import Derivatives, Floats, Likelihood


class Nominal(Likelihood):
    """The parameters run through the predictors for one outcome, then for the next."""

    @cached_property
    def equations(self) -> list[int]:
        return [level for level in range(len(self.levels)) if level != self.base]

    @property
    def labels(self) -> list[str]:
        return [f"{self.levels[level]}: {predictor}" for level in self.equations for predictor in self.predictors]

    @property
    def intercepts(self) -> list[int]:
        constants, width = super().intercepts, len(self.predictors)
        return [number * width + position for number in range(len(self.equations)) for position in constants]

    def indexes(self, design: Floats, parameters: Floats) -> Floats:
        """(levels, rows)"""
        return np.insert(parameters.reshape(len(self.equations), -1), self.base, 0, axis=0) @ design.T

    def separation_constraints(self) -> Floats:
        """For each row and each outcome that it passed over: the chosen one's z less that one's."""
        rows, rivals = np.nonzero(self.outcomes[:, None] != np.arange(len(self.levels)))
        unit = np.eye(len(self.levels))[:, self.equations]
        signs = unit[self.outcomes[rows].astype(np.intp)] - unit[rivals]
        return np.reshape(signs[:, :, None] * self.design[rows, None, :], (len(rows), -1))


class MultinomialLogit(Nominal):
    """P(j) = exp(z_j) / Σ exp(z)"""

    def derivatives_of(self, rows: slice, parameters: Floats) -> Derivatives:
        """The slope in z_j is y_j - p_j, and block (j, l) of the information is X'WX with W = p_j (δ_jl - p_l)."""
        design, weights, count = np.ascontiguousarray(self.design[rows].T), self.weights[rows], len(self.equations)
        shifted = self.indexes(design.T, parameters)
        shifted -= shifted.max(axis=0)
        odds, chosen = np.exp(shifted), np.arange(len(self.levels))[:, None] == self.outcomes[rows]
        total = odds.sum(axis=0)
        p, rooted = odds[self.equations] / total, design * np.sqrt(weights)
        scaled = (p[:, None] * rooted).reshape(-1, len(weights))  # a band of rows for each equation
        # Worked out apart, since the difference of two sums would lose its digits to an outlier with a p near 1.
        own = np.dot(((p * (1 - p))[:, None] * rooted).reshape(-1, len(weights)), rooted.T)
        information = -np.dot(scaled, scaled.T).reshape(count, len(design), count, -1)
        information[range(count), :, range(count)] = own.reshape(count, len(design), -1)
        return Derivatives(
            float(weights @ (np.einsum("ji,ji->i", shifted, chosen) - np.log(total))),
            np.dot((chosen[self.equations] - p) * weights, design.T).ravel(),
            information.reshape(len(parameters), -1),
        )

    def probabilities(self, design: Floats, parameters: Floats) -> Floats:
        return softmax(self.indexes(design, parameters), axis=0).T
