"""A column's bins, learnt from the rows in the fit as far as the recipe leaves them open."""

import re
from typing import cast

import numpy as np
from numpy.typing import NDArray

from xlbuild.design.binning.bins import SPARE_BINS, Bins, Classes
from xlbuild.design.binning.cuts import round_cuts
from xlbuild.design.binning.search import RISING, best_starts
from xlbuild.design.counters import is_identifier
from xlbuild.design.naming import find_level
from xlbuild.errors import OptionError, quoted
from xlbuild.formula import Floats, Values
from xlbuild.reading import Column
from xlbuild.recipe import BinRules, Level

MOST_LEVELS, MOST_CUTS = 200, 50
RARE_SHARE, RARE_COUNT = 0.005, 10  # of rows. Levels with fewer are pooled, since their own rates are mostly chance

_DATE = re.compile(r"\d{1,4}([-/.])\d\d?\1\d{1,4}\b")


def learn_bins(column: Column, events: Floats, others: Floats, rules: BinRules, is_category: bool) -> Bins:
    """`events` and `others` are each row's weight in the fit, with and without the event."""
    _require_fitting(rules, column, is_category)
    numbers, totals = column.values.numbers, (float(events.sum()), float(others.sum()))
    special = list(dict.fromkeys(rules.special))
    apart = [*(~column.blank & (numbers == code) for code in special), column.blank]
    usual = ~np.logical_or.reduce(apart) & (events + others > 0)
    sample = numbers[usual], events[usual], others[usual]
    cuts, groups = list[float](), None
    if is_category:
        groups, classes, places = _groups(column, *sample, totals, rules.groups)
        count = max(groups.values(), default=1)
    else:
        cuts, classes, places = _ranges(*sample, totals, rules)
        count = len(cuts) + 1
    bad, good = (
        np.concatenate([_sums(places, fine, count + SPARE_BINS), [each[rows].sum() for rows in apart]])
        for fine, each in [(classes.events, events), (classes.others, others)]
    )
    obstacle = _obstacle(column, len(groups or ()))
    return Bins(column.name, bad, good, classes, cuts, special, groups, obstacle)


def _obstacle(column: Column, levels: int) -> str:
    if column.is_date or (column.values.texts and all(map(_DATE.match, column.values.texts))):
        return "it holds dates, whose bins would not fit later cases"
    if is_identifier(column):
        return "it looks like an ID"
    return f"it has over {MOST_LEVELS} levels" if levels > MOST_LEVELS else ""


def _require_fitting(rules: BinRules, column: Column, is_category: bool) -> None:
    given = [key for key in ("cuts", "direction", "special") if getattr(rules, key)]
    fault = None
    if is_category and given:
        fault = f"{given[0]} is for numbers, and {quoted(column.name)} is read as categories. Give it groups"
    elif rules.cuts is not None and rules.direction:
        fault = f"{quoted(column.name)} has both cuts and a direction. Keep one"
    elif not np.isfinite([*(rules.cuts or ()), *rules.special]).all():
        fault = f"the cuts and codes of {quoted(column.name)} must be finite. The outer bins are open already"
    elif len(rules.cuts or ()) + len(rules.special) > MOST_CUTS:
        fault = f"{quoted(column.name)} has over {MOST_CUTS} cuts and codes. Use fewer"
    if fault:
        raise OptionError(f"bins: {fault}.", column=column.name, option="bins")


def _sums(places: NDArray[np.intp], amounts: Floats, count: int = 0) -> Floats:
    return np.bincount(places, amounts, count).astype(float)


def _ranges(
    numbers: Floats, events: Floats, others: Floats, totals: tuple[float, float], rules: BinRules
) -> tuple[list[float], Classes, NDArray[np.intp]]:
    """The cuts, the fine classes, and each class's bin from 0."""
    fine = round_cuts(np.sort(numbers)) if rules.cuts is None else np.unique(rules.cuts)
    of_rows = np.searchsorted(fine, numbers, side="right")
    classes = Classes(_sums(of_rows, events, len(fine) + 1), _sums(of_rows, others, len(fine) + 1))
    starts = best_starts(*classes, totals, rules.direction) if rules.cuts is None else list(range(1, len(fine) + 1))
    return [float(fine[start - 1]) for start in starts], classes, _places(starts, len(fine) + 1)


def _groups(
    column: Column,
    numbers: Floats,
    events: Floats,
    others: Floats,
    totals: tuple[float, float],
    fixed: list[list[Level]] | None,
) -> tuple[dict[Level, int], Classes, NDArray[np.intp]]:
    """Each level's group from 1, the fine classes, and each class's group from 0."""
    distinct, codes = np.unique(numbers, return_inverse=True)
    levels = cast(list[Level], Values.uniform(distinct, column.kind, column.values.texts).tolist())
    bad, good = _sums(codes, events), _sums(codes, others)
    of_levels = _by_rate(bad, good, sum(totals)) if fixed is None else _as_fixed(column, levels, fixed)
    classes = Classes(_sums(of_levels, bad, 1), _sums(of_levels, good, 1))
    count = len(classes.events)
    places = _places(best_starts(*classes, totals, RISING), count) if fixed is None else np.arange(count)
    groups = places[of_levels]
    return {levels[at]: int(groups[at]) + 1 for at in np.argsort(groups, kind="stable")}, classes, places


def _places(starts: list[int], count: int) -> NDArray[np.intp]:
    return np.searchsorted(starts, np.arange(count), side="right")


def _by_rate(events: Floats, others: Floats, rows: float) -> NDArray[np.intp]:
    """Each level's class: the rare ones share one, and the classes rise by their rates."""
    is_rare = events + others < max(RARE_SHARE * rows, RARE_COUNT)
    _, pooled = np.unique(np.where(is_rare, -1, np.arange(len(events))), return_inverse=True)
    rates = _sums(pooled, events) / _sums(pooled, events + others)
    return np.argsort(np.argsort(rates, kind="stable"))[pooled]


def _as_fixed(column: Column, levels: list[Level], groups: list[list[Level]]) -> NDArray[np.intp]:
    """The levels that no group names make one more."""
    places: dict[Level, int] = {}
    for place, group in enumerate(groups):
        for named in group:
            level = find_level(named, dict.fromkeys(column.levels), column, f"bins: {quoted(column.name)} has no level")
            if places.setdefault(level, place) != place:
                message = f"bins: {quoted(level)} is in two groups of {quoted(column.name)}. Leave it in one."
                raise OptionError(message, column=column.name, option="bins")
    return np.array([places.get(level, len(groups)) for level in levels], np.intp)
