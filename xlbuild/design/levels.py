"""The functions of a formula that make levels, but for cut()."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from xlbuild.design.factors import BLANK_LEVEL, Factor, Levels
from xlbuild.design.naming import find_level
from xlbuild.design.syntax import Node
from xlbuild.errors import FormulaError, InputError, counted, quoted
from xlbuild.formula import Expr, all_of, any_of, as_text
from xlbuild.formula.functions import NOT
from xlbuild.reading import folded, tidy
from xlbuild.recipe import Level

if TYPE_CHECKING:
    from xlbuild.design.translator import Translator

MOST_CALCULATED = 200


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
        levels = relabelled(levels, call)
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


def relabelled(levels: Levels, call: Node) -> dict[Level, Expr]:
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
