"""The multinomial probit with independent standard normal errors, by Gauss-Hermite quadrature.

P(y) = ∫ φ(u) Π Φ(u + d_r) du, where d_r = z_y - z_r is the lead of the chosen outcome over its rival r.
"""

from functools import cache
from itertools import combinations, combinations_with_replacement

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_ndtr

from xlbuild.errors import EstimationError, LimitError
from xlbuild.estimation.likelihood import NORMAL_PRECISION, Derivatives, Floats, weighted_gram
from xlbuild.estimation.multinomial import Nominal

NODE_COUNTS = (16, 20, 24, 28, 32, 40, 48, 64)
REFERENCE_NODES = 120
ACCURACY = 3e-8  # of the log-likelihood, relative to its size
MOST_LEVELS = 7  # a sum over the nodes must fit in one formula


@cache
def quadrature(count: int) -> tuple[Floats, Floats]:
    """Nodes and weights for the mean of a function of a standard normal variable."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, weights / weights.sum()


class MultinomialProbit(Nominal):
    finest_precision = NORMAL_PRECISION
    node_count = NODE_COUNTS[0]

    def start(self) -> Floats:
        if len(self.levels) > MOST_LEVELS:
            raise LimitError(
                f"A multinomial probit takes at most {MOST_LEVELS} outcomes, and there are {len(self.levels)}. "
                "Merge some in a recipe, or use --model multinomial.",
                option="model",
                values=["multinomial"],
            )
        if len(self.levels) > 5:  # with fewer nodes the likelihood can disagree with its score, and Newton stalls
            self.node_count = max(self.node_count, 24)
        return super().start()

    def refine(self, parameters: Floats) -> bool:
        def total(count: int) -> float:
            return float(self.weights @ self._log_probabilities(self.design, parameters, self.outcomes, count))

        exact = total(REFERENCE_NODES)
        for count in NODE_COUNTS[NODE_COUNTS.index(self.node_count) :]:
            if abs(total(count) - exact) <= ACCURACY * -exact:
                is_finer, self.node_count = count > self.node_count, count
                return is_finer
        raise EstimationError(
            f"The quadrature is not accurate even with {count} nodes, since some rows are extreme outliers. "
            "Take their logs, leave them out, or use --model multinomial.",
            option="model",
            values=["multinomial"],
        )

    def derivatives_of(self, rows: slice, parameters: Floats) -> Derivatives:
        """Block (j, l) of the information is X'WX, with the curvature in z_j and z_l on W's diagonal."""
        design, weights = self.design[rows], self.weights[rows]
        logs, slopes, curvature = self._by_index(self.indexes(design, parameters), self.outcomes[rows].astype(np.intp))
        count, width = len(self.equations), design.shape[1]
        blocks = np.empty((count, width, count, width))
        for (i, first), (j, second) in combinations_with_replacement(enumerate(self.equations), 2):
            blocks[i, :, j] = blocks[j, :, i] = weighted_gram(design, weights * curvature[first, second])
        score = (slopes[self.equations] * weights) @ design
        return Derivatives(float(weights @ logs), score.ravel(), blocks.reshape(count * width, -1))

    def _by_index(self, indexes: Floats, chosen: NDArray[np.intp]) -> tuple[Floats, Floats, Floats]:
        """Each row's log-likelihood, its slopes in z (levels, rows), and minus its curvature (levels, levels, rows)."""
        signs = _signs(chosen, len(indexes))
        leads = np.einsum("nrj,jn->nr", signs, indexes)
        logs, rivals = _log_derivative(leads, [], self.node_count), range(leads.shape[1])
        slopes = np.exp([_log_derivative(leads, [r], self.node_count) - logs for r in rivals]).T
        second = np.zeros((len(leads), len(rivals), len(rivals)))
        for r, s in combinations(rivals, 2):
            second[:, r, s] = second[:, s, r] = np.exp(_log_derivative(leads, [r, s], self.node_count) - logs)
        second[:, rivals, rivals] = -(leads * slopes + second.sum(axis=2)) / 2  # by integration by parts
        curvature = signs.swapaxes(1, 2) @ (slopes[:, :, None] * slopes[:, None] - second) @ signs
        return logs, np.einsum("nr,nrj->jn", slopes, signs), curvature.transpose(1, 2, 0)

    def probabilities(self, design: Floats, parameters: Floats) -> Floats:
        outcomes = (np.full(len(design), float(level)) for level in range(len(self.levels)))
        return np.exp([self._log_probabilities(design, parameters, each, self.node_count) for each in outcomes]).T

    def _log_probabilities(self, design: Floats, parameters: Floats, outcomes: Floats, count: int) -> Floats:
        signs = _signs(outcomes.astype(np.intp), len(self.levels))
        return _log_derivative(np.einsum("nrj,jn->nr", signs, self.indexes(design, parameters)), [], count)


def _log_derivative(leads: Floats, of: list[int], count: int) -> Floats:
    """The log of P, or of its derivative in the leads over some rivals, each of whose Φ becomes φ.

    Those densities and φ(u) multiply to one narrower normal density, over which a lone Φ has a closed mean.
    """
    densities, total = len(of) + 1, leads[:, of].sum(axis=1)
    spread = (leads[:, of] ** 2).sum(axis=1) - total**2 / densities
    height = -(spread + len(of) * np.log(2 * np.pi) + np.log(densities)) / 2
    rest = np.delete(leads, of, axis=1) - total[:, None] / densities
    if of and rest.shape[1] <= 1:
        return np.asarray(height + log_ndtr(rest / np.sqrt(1 + 1 / densities)).sum(axis=1))
    mean = np.full(len(leads), -np.inf)
    for node, weight in zip(*quadrature(count), strict=True):
        mean = np.logaddexp(mean, log_ndtr(rest + node / np.sqrt(densities)).sum(axis=1) + np.log(weight))
    return np.asarray(height + mean)


def _signs(chosen: NDArray[np.intp], levels: int) -> Floats:
    """(rows, rivals, levels): how each lead is made from the indexes."""
    unit, places = np.eye(levels), np.arange(levels - 1)
    return np.asarray(unit[chosen][:, None] - unit[places + (places >= chosen[:, None])])
