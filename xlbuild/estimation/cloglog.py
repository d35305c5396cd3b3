"""The complementary log-log: P(event) = 1 - exp(-u), where u = exp(xb) is the cumulative hazard."""

import numpy as np

from xlbuild.estimation.likelihood import Binary, Derivatives, Floats, weighted_gram

LOWEST_INDEX, HIGHEST_INDEX = -700, 30  # beyond them p is 0 or 1 to hundreds of digits


class Cloglog(Binary):
    negligible_move = 1e-5  # it leaves an error of its square, and the information reported has a pass of its own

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

    def reported_information(self, parameters: Floats, observed: Floats) -> Floats:
        """The expected information, as in R and SAS: W = u² (1 - p) / p."""

        def diagonal(index: Floats) -> Floats:
            u = _hazard(index)
            return np.asarray(u * np.exp(-u) * (u / -np.expm1(-u)))

        return self.expected_information(parameters, diagonal)

    def probabilities(self, design: Floats, parameters: Floats) -> Floats:
        u = _hazard(design @ parameters)
        return np.column_stack([np.exp(-u), -np.expm1(-u)])


def _hazard(index: Floats) -> Floats:
    return np.asarray(np.exp(index.clip(LOWEST_INDEX, HIGHEST_INDEX)))
