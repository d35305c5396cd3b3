"""The binary probit: P(event) = Φ(xb)."""

import numpy as np
from scipy.special import log_ndtr, ndtr

from xlbuild.estimation.likelihood import NORMAL_PRECISION, Derivatives, Floats, NonLogit, log_density, weighted_gram


class Probit(NonLogit):
    finest_precision = NORMAL_PRECISION

    def derivatives_of(self, rows: slice, parameters: Floats) -> Derivatives:
        """With s = ±z and λ = φ(s) / Φ(s): l = ln Φ(s), score = ±λ x, observed information = λ (λ + s) x x'."""
        design, outcomes, weights = self.design[rows], self.outcomes[rows], self.weights[rows]
        index = design @ parameters
        sign, counts = 2.0 * (outcomes > 0) - 1, weights
        if (mixed := (outcomes > 0) & (outcomes < 1)).any():  # a grouped row stands for a row of each outcome
            design, index = np.concatenate([design, design[mixed]]), np.append(index, index[mixed])
            counts = np.append(weights * np.where(mixed, outcomes, 1), (weights * (1 - outcomes))[mixed])
            sign = np.append(sign, -sign[mixed])
        signed = sign * index
        logs = np.log(ndtr(signed)) if signed.min() > -30 else log_ndtr(signed)  # the first is twice as fast
        ratio = np.exp(log_density(index) - logs)
        weighted = counts * ratio
        return Derivatives(
            float(counts @ logs), (weighted * sign) @ design, weighted_gram(design, weighted * (ratio + signed))
        )

    def diagonal(self, index: Floats) -> Floats:
        """W = φ² / (p (1 - p))"""
        size = np.minimum(np.abs(index), 30)  # beyond it W rounds to zero
        tail = ndtr(-size)
        return np.asarray(np.exp(2 * log_density(size)) / (tail * (1 - tail)))

    def probabilities(self, design: Floats, parameters: Floats) -> Floats:
        return ndtr(np.outer(design @ parameters, [-1, 1]))
