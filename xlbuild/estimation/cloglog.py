"""The complementary log-log: P(event) = 1 - exp(-u), where u = exp(xb) is the cumulative hazard."""

import numpy as np

from xlbuild.estimation.likelihood import Derivatives, Floats, NonLogit, weighted_gram

LOWEST_INDEX, HIGHEST_INDEX = -700, 30  # beyond them p is 0 or 1 to hundreds of digits


class Cloglog(NonLogit):
    def derivatives_of(self, rows: slice, parameters: Floats) -> Derivatives:
        """With λ = u (1 - p) / p, an event has the slope λ and the curvature λ (λ + u - 1). Any other has -u and u."""
        design, events = self.design[rows], self.weights[rows] * self.outcomes[rows]
        others, u = self.weights[rows] - events, _hazard(design @ parameters)
        p = -np.expm1(-u)
        ratio = u * np.exp(-u) / p
        return Derivatives(
            float(events @ np.log(p) - others @ u),
            (events * ratio - others * u) @ design,
            weighted_gram(design, events * ratio * (ratio + u - 1) + others * u),
        )

    def diagonal(self, index: Floats) -> Floats:
        """W = u² (1 - p) / p"""
        u = _hazard(index)
        return np.asarray(u * np.exp(-u) * (u / -np.expm1(-u)))

    def probabilities(self, design: Floats, parameters: Floats) -> Floats:
        u = _hazard(design @ parameters)
        return np.column_stack([np.exp(-u), -np.expm1(-u)])


def _hazard(index: Floats) -> Floats:
    return np.asarray(np.exp(index.clip(LOWEST_INDEX, HIGHEST_INDEX)))
