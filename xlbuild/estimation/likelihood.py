"""What a model family tells Newton's method."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from xlbuild.cores import Result, in_threads

Floats = NDArray[np.float64]

NORMAL_PRECISION = 1e-7  # programs' NORMSDIST differ in the tenth digit, and differences of it lose more
BLOCK_CELLS = 200_000  # of the design at a time, which stay in the processor's cache


class Derivatives(NamedTuple):
    log_likelihood: float
    score: Floats  # (parameters,)
    information: Floats  # (parameters, parameters): minus the second derivatives


@dataclass(eq=False)
class Likelihood(ABC):
    design: Floats  # (rows, predictors)
    outcomes: Floats  # (rows,): positions in `levels`
    weights: Floats  # (rows,)
    predictors: Sequence[str]
    levels: Sequence[str]
    has_constant: bool = True  # as the first predictor
    base: int = 0  # the level that the others are set against, where there is one

    finest_precision: ClassVar[float] = 1e-9  # to which a spreadsheet can be held
    negligible_move: ClassVar[float] = 5e-10  # of a linear predictor: nothing reported need be calculated again

    @property
    def labels(self) -> list[str]:
        """One for each parameter."""
        return list(self.predictors)

    @property
    def intercepts(self) -> list[int]:
        """The parameters that belong to no predictor."""
        return [0] if self.has_constant else []

    @property
    def cutpoints(self) -> list[int]:
        return []

    def start(self) -> Floats:
        return np.zeros(len(self.labels))

    def over_blocks(self, work: Callable[[slice], Result]) -> list[Result]:
        size = min(max(4096, BLOCK_CELLS // self.design.shape[1]), 12_500)
        quietly = np.errstate(all="ignore")(work)  # a trial may overflow, and each thread has its own setting
        return in_threads(quietly, [slice(first, first + size) for first in range(0, len(self.design), size)])

    def derivatives(self, parameters: Floats) -> Derivatives:
        parts = self.over_blocks(lambda rows: self.derivatives_of(rows, parameters))
        return reduce(lambda total, part: Derivatives(*map(add, total, part)), parts)

    def thinned(self, step: int) -> Self:
        """On every so many rows."""
        rows = slice(None, None, step)
        design = np.asfortranarray(self.design[rows])
        return replace(self, design=design, outcomes=self.outcomes[rows].copy(), weights=self.weights[rows].copy())

    def largest_move(self, step: Floats) -> float:
        """How far a change of the parameters moves any row's linear predictor."""
        return max(self.over_blocks(lambda rows: float(np.abs(self.indexes(self.design[rows], step)).max())))

    def indexes(self, design: Floats, parameters: Floats) -> Floats:
        return design @ parameters

    def reported_information(self, parameters: Floats, observed: Floats) -> Floats:
        """That from which the covariance is worked out."""
        return observed

    def refine(self, parameters: Floats) -> bool:
        """Improve an approximation that is too rough at these parameters, and say whether one was."""
        return False

    @abstractmethod
    def derivatives_of(self, rows: slice, parameters: Floats) -> Derivatives: ...

    @abstractmethod
    def probabilities(self, design: Floats, parameters: Floats) -> Floats:
        """(rows, levels)"""

    @abstractmethod
    def separation_constraints(self) -> Floats:
        """A matrix M such that no row's likelihood falls along a direction d where M d >= 0."""


class Binary(Likelihood):
    """An outcome may also be a share: that of the events among a row's trials."""

    def separation_constraints(self) -> Floats:
        return np.concatenate([self.design[self.outcomes > 0], -self.design[self.outcomes < 1]])


class NonLogit(Binary):
    """With any link but the logit, the expected information is not the observed. It is reported, as in R and SAS."""

    negligible_move = 1e-5  # it leaves an error of its square, and the information reported has a pass of its own

    @abstractmethod
    def diagonal(self, index: Floats) -> Floats:
        """W = f² / (p (1 - p)), from the rows' linear predictors."""

    def reported_information(self, parameters: Floats, observed: Floats) -> Floats:
        def of(rows: slice) -> Floats:
            return weighted_gram(self.design[rows], self.weights[rows] * self.diagonal(self.design[rows] @ parameters))

        return np.asarray(np.sum(self.over_blocks(of), axis=0))


def weighted_gram(design: Floats, weights: Floats) -> Floats:
    """X'WX for a diagonal W. By np.dot, since @ keeps other threads waiting when its result is small."""
    if weights.min() < 0:
        return np.asarray(np.dot(design.T * weights, design))
    halved = design.T * np.sqrt(weights)  # numpy multiplies a matrix by its own transpose in half the work
    return np.asarray(np.dot(halved, halved.T))


def log_density(x: Floats) -> Floats:
    """Of the standard normal distribution."""
    return -0.5 * x * x - 0.5 * float(np.log(2 * np.pi))
