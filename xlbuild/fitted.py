"""Data with a likelihood and its maximum: the numbers that the sheets and the summary are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple

from xlbuild.design import PreparedData, Term
from xlbuild.errors import counted
from xlbuild.estimation.estimate import Estimate, cold_trials
from xlbuild.estimation.likelihood import Likelihood
from xlbuild.recipe import Recipe


class SelectionStep(NamedTuple):
    dropped: str
    chi_square: float
    degrees_of_freedom: int
    p_value: float
    log_likelihood: float  # before the drop


class Candidate(NamedTuple):
    """For a scorecard."""

    name: str
    information_value: float
    bins: int  # that hold any rows
    why_dropped: str = ""


@dataclass(frozen=True, eq=False)
class Fitted:
    data: PreparedData
    likelihood: Likelihood
    estimate: Estimate
    steps: Sequence[SelectionStep] = ()
    candidates: Sequence[Candidate] = ()

    name: ClassVar[str]  # the family's, as in a sentence
    has_odds_ratios: ClassVar[bool] = False

    @property
    def recipe(self) -> Recipe:
        return self.data.recipe

    @property
    def levels(self) -> list[str]:
        return self.data.outcome.levels

    @property
    def width(self) -> int:
        """Of the design."""
        return len(self.data.predictors)

    @cached_property
    def trials(self) -> int:
        """Of Newton's method, from a cold start."""
        return self.estimate.trials or cold_trials(self.likelihood)

    @property
    def capacity(self) -> int:
        """The rows that the sheets have room for."""
        return len(self.data.rows) + self.recipe.spare_rows

    @property
    def has_empty_rows(self) -> bool:
        return self.recipe.spare_rows > 0

    @property
    def event_name(self) -> str:
        """What the probabilities are of."""
        return self.recipe.event_name or self.data.outcome.event

    @property
    def explained(self) -> str:
        """What it is a model of: the event, or an outcome with several values."""
        return self.event_name if len(self.data.outcome.modelled) == 1 else self.data.outcome.name

    @property
    def title(self) -> str:
        return (
            self.recipe.title
            or f"{'Scorecard' if self.candidates else self.name.capitalize()} of {self.data.outcome.name}"
        )

    @property
    def has_odds_ratio(self) -> list[bool]:
        """For each parameter."""
        cutpoints = self.likelihood.cutpoints
        return [self.has_odds_ratios and each not in cutpoints for each in range(len(self.likelihood.labels))]

    @property
    def slope_positions(self) -> list[int]:
        """The parameters that are neither constants nor cutpoints."""
        intercepts = self.likelihood.intercepts
        return [position for position in range(len(self.estimate.labels)) if position not in intercepts]

    @property
    def groups(self) -> list[slice]:
        """The runs of parameters by which the information matrix falls into blocks."""
        return [slice(0, self.width)]

    @property
    def equation_groups(self) -> list[slice]:
        """Those that multiply the design."""
        return self.groups

    def parameters_of(self, term: Term) -> list[int]:
        """Across its dummies and equations."""
        predictors = self.data.predictors * len(self.equation_groups)
        return [position for position, each in enumerate(predictors) if each.term == term]

    @property
    def sample(self) -> str:
        data = self.data
        rows = f"{counted(len(self.likelihood.design), 'row')} of {data.rows.source}"
        return f"{rows}, which stand for {counted(data.weights.sum(), 'observation')}" if data.frequencies else rows
