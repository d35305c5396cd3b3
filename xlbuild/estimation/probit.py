"""The binary probit: P(event) = Φ(xb)."""

import numpy as np
from scipy.special import log_ndtr, ndtr

from xlbuild.estimation.likelihood import NORMAL_PRECISION, Binary, Derivatives, Floats, log_density, weighted_gram


class Probit(Binary):
    finest_precision = NORMAL_PRECISION
    negligible_move = 1e-5  # it leaves an error of its square, and the information reported has a pass of its own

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

    def reported_information(self, parameters: Floats, observed: Floats) -> Floats:
        """The expected information, as in R and SAS: W = φ² / (p (1 - p))."""

        def diagonal(index: Floats) -> Floats:
            size = np.minimum(np.abs(index), 30)  # beyond it W rounds to zero
            tail = ndtr(-size)
            return np.asarray(np.exp(2 * log_density(size)) / (tail * (1 - tail)))

        return self.expected_information(parameters, diagonal)

    def probabilities(self, design: Floats, parameters: Floats) -> Floats:
        return ndtr(np.outer(design @ parameters, [-1, 1]))
