"""Dummies that repeat others, and so are left out of the fit, as in R."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlbuild.design.predictors import Part, Predictor
from xlbuild.design.rows import Rule
from xlbuild.errors import listed, quoted
from xlbuild.formula import Expr, Floats, Literal, multiplied
from xlbuild.formula.functions import ROUND

UNSEEN = "Unknown combination"
_EXACTLY = 1e-9  # the share of a column's length that others may leave unexplained, from rounding alone


@dataclass(frozen=True, eq=False)
class Repeat:
    predictor: Predictor
    position: int  # among all that the formula makes
    made_of: dict[Predictor, float]  # in the fit it is the sum of these multiples; of none, if it is always 0

    @property
    def is_reference(self) -> bool:
        """Whether it is the last of a full set of cells, as a:b alone makes, which add up to the constant."""
        others = [each for each in self.made_of if each.term != self.predictor.term]
        is_cell = not any(part.is_contrast for part in self.predictor.parts)
        return is_cell and len(others) == 1 and others[0].is_constant

    @cached_property
    def gap(self) -> Expr:
        """0 in a row where it repeats the others, as it does in the fit. Of any other row the model knows nothing."""
        gap = _dummy(self.predictor)
        for other, multiple in self.made_of.items():
            amount = _dummy(other) if abs(multiple) == 1 else abs(multiple) * _dummy(other)
            gap = gap - amount if multiple > 0 else gap + amount
        if not all(multiple.is_integer() for multiple in self.made_of.values()):
            gap = ROUND(gap, 6)
        return multiplied([gap, *(part.expr for part in _numbers(self.predictor))])


def find_repeats(predictors: Sequence[Predictor], design: Floats, weights: Floats, has_cutpoints: bool) -> list[Repeat]:
    """Each that earlier dummies add up to, where all are multiplied by the same numbers, if by any.

    So a number that is collinear is never among them, and neither is a lone dummy that is constant.
    """
    groups: dict[frozenset[Expr], _Span] = {}
    in_fit = weights > 0
    if has_cutpoints:  # they stand in for the constant
        groups.setdefault(frozenset(), _Span()).add(Predictor("the cutpoints", ()), np.ones(in_fit.sum()))
    repeats = []
    for position, predictor in enumerate(predictors):
        values = design[in_fit, position]
        if not np.isfinite(values).all():
            return []
        span = groups.setdefault(frozenset(part.expr for part in _numbers(predictor)), _Span())
        made_of = span.add(predictor, values)
        has_dummy = len(_numbers(predictor)) < len(predictor.parts)
        if made_of is not None and has_dummy and (len(predictor.parts) > 1 or np.ptp(values)):
            repeats.append(Repeat(predictor, position, made_of))
    return repeats


class _Span:
    """Columns made orthogonal one at a time, by Gram and Schmidt."""

    def __init__(self) -> None:
        self._members: list[Predictor] = []
        self._units: list[Floats] = []
        self._loads = np.zeros((0, 0))  # of each member, a column, on the units

    def add(self, predictor: Predictor, values: Floats) -> dict[Predictor, float] | None:
        """The multiples of the members that make it, or else None, and it becomes a member."""
        rest, loads = values.copy(), np.zeros(len(self._units))
        for position, unit in enumerate(self._units):
            loads[position] = unit @ rest
            rest -= loads[position] * unit
        if (length := np.linalg.norm(rest)) <= _EXACTLY * np.linalg.norm(values):
            multiples = np.linalg.solve(self._loads, loads).round(8).tolist()
            return {each: multiple for each, multiple in zip(self._members, multiples, strict=True) if multiple}
        self._members.append(predictor)
        self._units.append(rest / length)
        self._loads = np.pad(self._loads, (0, 1))
        self._loads[:, -1] = [*loads, length]
        return None


def rules_of(repeats: Sequence[Repeat]) -> list[Rule]:
    complaint = "no row of the fit has that combination, so the model cannot tell its probability."
    return [Rule(repeat.gap.eq(0), UNSEEN, complaint) for repeat in repeats if not repeat.is_reference]


def notes_on(repeats: Sequence[Repeat]) -> list[str]:
    empty = [quoted(each.predictor.label) for each in repeats if not each.made_of]
    notes = [f"Left out, for being 0 in every row of the fit: {listed(empty, most=200)}."] if empty else []
    by_cause: dict[str, list[str]] = {}
    for repeat in (each for each in repeats if each.made_of):
        others = listed((quoted(each.label) for each in repeat.made_of), most=4)
        cause = f"repeating {others}" if len(repeat.made_of) == 1 else f"following from {others}"
        if repeat.is_reference:
            cause = "being the reference that the other combinations are set against"
        by_cause.setdefault(cause, []).append(quoted(repeat.predictor.label))
    return notes + [f"Left out, for {cause}: {listed(labels, most=200)}." for cause, labels in by_cause.items()]


def _numbers(predictor: Predictor) -> list[Part]:
    return [part for part in predictor.parts if part.level is None]


def _dummy(predictor: Predictor) -> Expr:
    dummies = [part.expr for part in predictor.parts if part.level is not None]
    return multiplied(dummies) if dummies else Literal(1)
