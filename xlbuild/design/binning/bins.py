"""One column's bins, and the formula that gives a row its weight of evidence from the Bins sheet."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from xlbuild.formula import Expr, Floats, Ref, Values, added, first_of
from xlbuild.formula.functions import EXACT, INDEX, MATCH, SUMPRODUCT
from xlbuild.reading import Column
from xlbuild.recipe import Level

SPARE_BINS = 2  # for cuts or groups that are added in the sheet
FEWEST_ROWS = 10  # in the bin of a blank or a special code, for it to have evidence
NO_EDGE = 1e300  # of an unused bin, and less the lowest bin's


class Classes(NamedTuple):
    """The fine classes, in order."""

    events: Floats
    others: Floats


@dataclass(frozen=True, eq=False)
class Bins:
    """In order: the ranges or groups, the spare ones, each special code, and the blanks."""

    name: str  # the column's
    events: Floats
    others: Floats
    classes: Classes  # from which they were made
    cuts: list[float] = field(default_factory=list)
    special: list[float] = field(default_factory=list)
    groups: dict[Level, int] | None = None  # for categories: each level's bin, from 1
    obstacle: str = ""  # why the column cannot be binned

    @property
    def ordinary(self) -> int:
        """The count of ranges or groups, with the spare ones."""
        return len(self.events) - len(self.special) - 1

    @property
    def used(self) -> int:
        """The count of those that hold any rows."""
        return int(np.count_nonzero(self.events + self.others))

    @cached_property
    def evidence(self) -> Floats:
        """ln(the bin's share of the others / its share of the events), or 0 where it is neutral."""
        is_enough = (np.arange(len(self.events)) < self.ordinary) | (self.events + self.others >= FEWEST_ROWS)
        counts = is_enough & (self.events > 0) & (self.others > 0)
        with np.errstate(all="ignore"):
            return np.where(counts, np.log(self.others / self.others.sum() / (self.events / self.events.sum())), 0)

    @property
    def separates(self) -> bool:
        """Whether its evidence only parts rows of one outcome from the rest, so that no estimate would exist."""
        is_neutral, distinct = self.evidence == 0, np.unique(self.evidence[self.evidence != 0])
        return len(distinct) == 1 and self.events[is_neutral].any() != self.others[is_neutral].any()

    @property
    def information_value(self) -> float:
        return float((self.others / self.others.sum() - self.events / self.events.sum()) @ self.evidence)

    @property
    def evidence_ref(self) -> Ref:
        return self._ref("evidence", self.evidence)

    @property
    def edges_ref(self) -> Ref:
        """Where each bin starts."""
        unused = [NO_EDGE] * (len(self.events) - len(self.cuts) - 1)
        return self._ref("edges", np.array([-NO_EDGE, *self.cuts, *unused]))

    @property
    def levels_ref(self) -> Ref:
        return self._ref("levels", list(self.groups or ()))

    @property
    def level_evidence_ref(self) -> Ref:
        return self._ref("levels' evidence", self.evidence[[group - 1 for group in (self.groups or {}).values()]])

    def _ref(self, part: str, values: Floats | list[Level]) -> Ref:
        return Ref(f"bins of {self.name}: {part}", learnt=Values.of(values))

    def formula(self, column: Column) -> Expr:
        """A level that the fit has not seen is neutral."""
        cell, evidence = column.ref, self.evidence_ref
        levels, own = self.levels_ref, self.level_evidence_ref
        if self.groups is None:
            usual = INDEX(evidence, MATCH(cell, self.edges_ref, 1), 1)
        elif column.is_exact:  # not every program carries EXACT over a range
            usual = added(EXACT(cell, levels[at, 0]) * own[at, 0] for at in range(len(self.groups)))
        else:
            usual = SUMPRODUCT(cell.eq(levels) * 1, own)
        special = [(cell.eq(code), evidence[at, 0]) for at, code in enumerate(self.special, start=self.ordinary)]
        return first_of((cell.eq(""), evidence[len(self.events) - 1, 0]), *special, otherwise=usual)
