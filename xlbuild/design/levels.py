"""The functions of a formula that make levels."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from xlbuild.design.factors import BLANK_LEVEL, Factor, Levels
from xlbuild.design.learning import rounded
from xlbuild.design.naming import find_level
from xlbuild.design.syntax import Node
from xlbuild.errors import DataError, FormulaError, InputError, counted, quoted
from xlbuild.formula import Expr, all_of, any_of, as_text
from xlbuild.formula.functions import ISNUMBER, NOT
from xlbuild.reading import folded, tidy
from xlbuild.recipe import Level

if TYPE_CHECKING:
    from xlbuild.design.translator import Translator

MOST_CALCULATED = 200

MOST_BREAKS = 200


def factor(translator: Translator, call: Node) -> Factor:
    """R's factor(x, levels, labels), and patsy's C(x, Treatment(reference), levels)."""
    found = _as_levels(translator, call)
    levels = dict(found.levels or {})
    if wanted := call.option("levels"):
        # A level that no row has is passed over, as it is by R's fit, but its label must keep its place.
        given = [_known(each, found) for each in wanted]
        named = [(name, levels[each]) for name, each in zip(_labels(given, call), given, strict=True) if each in levels]
        levels = translator.occupied(call, _joined(named), "List every level")
        found = replace(found, is_ordered=True)
    else:
        levels = _relabelled(levels, call)
    found = replace(found, levels=levels, column=None if call.option("labels") else found.column)
    if not (reference := call.option("contrast")):
        return found
    # To patsy a number is a level if there is such a one, and otherwise a place from 0.
    first = _known(reference[0], found)
    if first not in levels and isinstance(first, float) and first in range(-len(levels), len(levels)):
        first = list(levels)[int(first)]
    return _starting_at(first, found, call)


def relevel(translator: Translator, call: Node) -> Factor:
    found = _as_levels(translator, call)
    levels = list(found.levels or {})
    match call.option("ref"):
        case (float(place),) if place in range(1, len(levels) + 1):  # to R a number is a place, from 1
            first = levels[int(place) - 1]
            if folded(first) != folded(place):
                translator.notes[call] = (
                    f"In {call.label} the reference is {quoted(first)}, since a number counts the levels, as in R. "
                    "To name a level, put it in quotes."
                )
        case (first,):
            pass
        case _:
            raise FormulaError(f'{call.text} needs one level to come first, as in relevel(region, ref = "North").')
    return _starting_at(first, found, call)


def add_na(translator: Translator, call: Node) -> Factor:
    column = translator.column(call.arguments[0], call)
    found = translator.levels_of(column)
    return replace(found, levels=translator.occupied(call, {**(found.levels or {}), BLANK_LEVEL: column.ref.eq("")}))


def ifelse(translator: Translator, call: Node) -> Factor:
    """Levels if any result is a text, and otherwise a number."""
    if not any(node.is_text or translator.holds_text(node) for node in _results(call)):
        return translator.numeric(call)

    def branches(node: Node, path: list[Expr]) -> Iterator[tuple[Level, Expr]]:
        if node.is_call("ifelse"):
            translator.calculable(node.arguments[0])
            test = translator.condition(node.arguments[0])
            yield from branches(node.arguments[1], [*path, test])
            yield from branches(node.arguments[2], [*path, NOT(test)])
        elif node.kind == "constant":
            yield tidy(as_text(node.value)) or BLANK_LEVEL, all_of(path)
        else:
            levels = translator.levels_of(translator.column(node, call)).levels or {}
            yield from ((as_text(level), all_of([*path, test])) for level, test in levels.items())

    levels = _joined(sorted(branches(call, []), key=lambda pair: folded(pair[0])))
    return Factor(call.label, levels=translator.occupied(call, levels), is_ordered=False)


def cut(translator: Translator, call: Node) -> Factor:
    (variable,) = call.arguments
    translator.calculable(variable)
    (value,) = translator.comparable(variable)
    edges = _edges(translator, call, value)
    right, lowest = call.flag("right", True), call.flag("include.lowest", False)
    has_blanks = variable.kind == "column" and translator.rows.columns[str(variable.value)].blank.any()
    bands: dict[Level, Expr] = {}
    for position, (low, high) in enumerate(pairwise(edges)):
        has_low = not right or (lowest and position == 0)
        has_high = right or (lowest and position == len(edges) - 2)
        tests = [ISNUMBER(value)] if has_blanks else []
        if math.isfinite(low):
            tests.append(value >= low if has_low else value > low)
        if math.isfinite(high):
            tests.append(value <= high if has_high else value < high)
        bands[f"{'[' if has_low else '('}{edges[low]}, {edges[high]}{']' if has_high else ')'}"] = all_of(tests)
    bands = _relabelled(bands, call)
    if has_blanks:
        bands[BLANK_LEVEL] = value.eq("")
    advice = "Widen the breaks" + ("" if lowest else f"; each band excludes its {'lower' if right else 'upper'} end")
    return Factor(variable.label, levels=translator.occupied(call, bands, advice))


def _edges(translator: Translator, call: Node, value: Expr) -> dict[float, str]:
    """From the lowest, each with its spelling."""
    breaks = call.option("breaks")
    edges = sorted({edge for edge in breaks if isinstance(edge, float)})
    if 2 < len(edges) == len(breaks) <= MOST_BREAKS:
        return {edge: as_text(edge).replace("INF", "Inf") for edge in edges}
    if len(edges) == len(breaks) == 1 and edges[0] in range(2, MOST_BREAKS):
        return _even_edges(translator, call, value, int(edges[0]))
    raise FormulaError(
        f"{call.text} needs three or more different breaks, as in cut(age, c(0, 30, 50, Inf)), or a number of bands."
    )


def _even_edges(translator: Translator, call: Node, value: Expr, count: int) -> dict[float, str]:
    """As R has them: the range in equal parts, and a thousandth of it more at each end."""
    values, _ = translator.sample(value, call)
    edges, span = np.linspace(values.min(), values.max(), count + 1), float(np.ptp(values))
    edges[[0, -1]] += [-span / 1000, span / 1000]
    digits, size = 3 - math.floor(math.log10(span / count)), float(np.abs(edges).max())
    spellings = {rounded(edge, size): as_text(round(float(edge), digits)) for edge in edges}
    if len(spellings) <= count:
        message = f"The values in {call.text} are too close together to band. Subtract a typical value."
        raise DataError(message, column=call.only_column)
    translator.notes[call] = f"{call.label} cuts the range of the rows in the fit into {count} bands of equal width."
    return spellings


def _relabelled(levels: Levels, call: Node) -> dict[Level, Expr]:
    """Under the call's labels, if it has any. Levels with the same label become one."""
    return _joined(zip(_labels(list(levels), call), levels.values(), strict=True))


def _labels(levels: list[Level], call: Node) -> list[Level]:
    if not (labels := call.option("labels")):
        return levels
    if len(labels) != len(levels):
        raise FormulaError(
            f"In {call.text}, labels takes a list of {counted(len(levels), 'name')}, one for each level."
        )
    return [tidy(as_text(label)) or BLANK_LEVEL for label in labels]


def _joined(tests: Iterable[tuple[Level, Expr]]) -> dict[Level, Expr]:
    by_level: dict[Level, list[Expr]] = {}
    for level, test in tests:
        by_level.setdefault(level, []).append(test)
    return {level: any_of(each) for level, each in by_level.items()}


def _results(node: Node) -> list[Node]:
    return [each for branch in node.arguments[1:] for each in _results(branch)] if node.is_call("ifelse") else [node]


def _as_levels(translator: Translator, call: Node) -> Factor:
    (node,) = call.arguments
    if node.kind == "column":
        return translator.levels_of(translator.column(node, call))
    if (found := translator.factor(node)).number is None:
        return found
    (number,) = translator.comparable(node)
    values = np.unique(translator.rows.floats(number)).tolist()
    if len(values) > MOST_CALCULATED:
        message = f"C({node.text}) has {len(values):,} levels, too many to estimate. Band it with cut()."
        raise FormulaError(message, column=node.only_column)
    return Factor(node.label, levels=translator.occupied(call, {each: number.eq(each) for each in values}))


def _known(wanted: Level, found: Factor) -> Level:
    """The level that is meant, or `wanted` itself if there is none."""
    try:
        return find_level(wanted, found.levels or {}, found.column, "")
    except InputError:
        return wanted


def _starting_at(wanted: Level, found: Factor, call: Node) -> Factor:
    levels = found.levels or {}
    first = find_level(wanted, levels, found.column, f"In {call.text}, {found.label} has no level")
    return replace(found, levels={first: levels[first], **levels}, is_ordered=False)
