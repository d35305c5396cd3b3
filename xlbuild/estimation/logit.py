"""The binary logit: P(event) = 1 / (1 + exp(-xb))."""

import numpy as np
from scipy.special import expit

from xlbuild.estimation.likelihood import Binary, Derivatives, Floats, weighted_gram


class Logit(Binary):
    def derivatives_of(self, rows: slice, parameters: Floats) -> Derivatives:
        """l = y z - ln(1 + exp(z)), score = X'(y - p), information = X'WX with W = p (1 - p)."""
        design, outcomes, weights = self.design[rows], self.outcomes[rows], self.weights[rows]
        log_odds = design @ parameters
        # The odds of the less likely outcome keep their digits in both tails.
        odds = np.exp(-np.abs(log_odds))
        lesser = odds / (1 + odds)
        surprise = outcomes - ~np.signbit(log_odds)
        return Derivatives(
            float(weights @ (surprise * log_odds - np.log1p(odds))),
            (weights * (surprise + np.copysign(lesser, log_odds))) @ design,
            weighted_gram(design, weights * lesser * (1 - lesser)),
        )

    def probabilities(self, design: Floats, parameters: Floats) -> Floats:
        return expit(np.outer(design @ parameters, [-1, 1]))
