"""The outcome as a number, and the weight that each row carries."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from xlbuild.design.factors import Factor, Levels
from xlbuild.design.naming import codes_of, find_level, split_levels
from xlbuild.design.rows import Rows, Rule
from xlbuild.design.syntax import Node
from xlbuild.design.translator import Translator
from xlbuild.errors import InputError, listed, quoted
from xlbuild.formula import Expr, Floats
from xlbuild.formula.functions import AND, IF, INT, first_of
from xlbuild.formula.values import as_text
from xlbuild.reading.spelling import folded
from xlbuild.reading.table import Column
from xlbuild.recipe import Level

MOST_LEVELS = 30
_PLAIN_PAIRS = [("0", "1"), ("no", "yes"), ("false", "true")]


@dataclass(frozen=True)
class Outcome:
    name: str
    levels: list[str]  # of a binary outcome, the other value and then the event
    code: Expr  # the level's number; with trials, the share of them that are events
    event: str | None = None  # in words, such as "Status = bad"
    base: int = 0

    @property
    def first_code(self) -> int:
        """Binary outcomes are 0 and 1, and others count from 1."""
        return 0 if self.event else 1

    def counts(self, rows: Rows, weights: Floats) -> Floats:
        codes = rows.floats(self.code)
        if self.event:
            return np.array([weights @ (1 - codes), weights @ codes])
        return np.bincount(codes.astype(np.intp) - self.first_code, weights, len(self.levels)).astype(float)


def binary_outcome(node: Node, translator: Translator, event: Level | None) -> Outcome:
    factor, levels = _levels(node, translator)
    if len(levels) > 2:
        raise InputError(
            f"The outcome {quoted(factor.label)} has {len(levels)} values: {_census(levels, translator.rows)}. Three "
            "or more need --model multinomial or --model ordered-logit. Or make two of them, as in "
            f"I({node.text} == {quoted(next(iter(levels)))}). If it counts events, give --trials. "
            "Name any row that is no case with --skip."
        )
    chosen = _event(factor, levels, event)
    (other,) = (level for level in levels if level != chosen)
    names = [as_text(other), as_text(chosen)]
    if factor.number is not None and chosen is True:
        return Outcome(factor.label, names, factor.number, event=factor.label)
    return Outcome(factor.label, names, IF(levels[chosen], 1, 0), event=f"{factor.label} = {names[1]}")


def grouped_outcome(node: Node, translator: Translator, trials: Column) -> tuple[Outcome, Rule]:
    factor = translator.factor(node)
    if (events := factor.number) is None:
        raise InputError(f"With --trials the outcome is a count of events, but {quoted(factor.label)} holds text.")
    rule = Rule(
        AND(events >= 0, events <= trials.ref, events.eq(INT(events)), trials.ref > 0),
        "Events do not fit trials",
        "with --trials the outcome is a count of events, a whole number from 0 to the number of trials.",
    )
    translator.rows.require([rule])
    shares = translator.rows.floats(events / trials.ref)
    if not shares.any() or (shares == 1).all():
        raise InputError(f"The outcome has only one value: {'every' if shares.any() else 'no'} trial is an event.")
    return Outcome(factor.label, [f"not {factor.label}", factor.label], events / trials.ref, event=factor.label), rule


def unordered_outcome(node: Node, translator: Translator, base: Level | None) -> Outcome:
    factor, levels = _levels(node, translator)
    if base is None:
        return _numbered(factor.label, levels)
    chosen = find_level(base, levels, factor.column, f"--base: the outcome {quoted(factor.label)} has no value")
    return _numbered(factor.label, levels, base=list(levels).index(chosen))


def ordered_outcome(node: Node, translator: Translator, order: Sequence[Level] | str | None) -> Outcome:
    factor, levels = _levels(node, translator)
    name = quoted(factor.label)
    if order is None:
        if not factor.is_ordered:
            raise InputError(
                f"The outcome {name} has named levels, and the alphabet would put it in a wrong order. List "
                f'{listed(map(quoted, levels), most=MOST_LEVELS)} from lowest to highest, as --order "A,B,C".'
            )
        return _numbered(factor.label, levels)
    order = split_levels(order, levels) if isinstance(order, str) else order
    absent = f"--order: the rows of the fit have no {name} of"
    given = [find_level(level, levels, factor.column, absent) for level in order]
    if twice := [level for position, level in enumerate(given) if level in given[:position]]:
        raise InputError(f"--order has {quoted(twice[0])} twice. Give each level once.")
    if missing := {level: test for level, test in levels.items() if level not in given}:
        raise InputError(f"--order is missing {_census(missing, translator.rows)}. Give every level of {name}.")
    return _numbered(factor.label, {level: levels[level] for level in given})


def require_enough_of_each(outcome: Outcome, column: str, counts: Floats, needed: int) -> None:
    """An outcome with its own equation needs a case for each coefficient, at the very least."""
    if rare := {level: count for level, count in zip(outcome.levels, counts, strict=True) if count < needed}:
        merged = list(rare) if len(rare) > 1 else [outcome.levels[position] for position in counts.argsort()[:2]]
        raise InputError(
            f"Too rare to estimate {needed} coefficients for: {listed(f'{quoted(v)} ({n:g})' for v, n in rare.items())}"
            f". Merge levels with this line in a recipe: merge.{quoted(column)}.Other = "
            f"[{', '.join(map(quoted, merged))}]"
        )


def count_rule(column: Column) -> Rule:
    return Rule(
        AND(column.ref >= 0, column.ref.eq(INT(column.ref))),
        "Not a whole count",
        "weights and trials are frequencies, so each must be a whole number, and not negative.",
    )


def _levels(node: Node, translator: Translator) -> tuple[Factor, Levels]:
    inner = node.inner
    factor = translator.factor(node if inner.is_condition else Node("call", "C", (inner,), node.text))
    levels = factor.levels or {}
    if (truth := factor.number) is not None:
        levels = {level: test for level, test in levels.items() if (translator.rows.floats(truth) == level).any()}
    if len(levels) == 1:
        raise InputError(
            f"The outcome {quoted(factor.label)} has only one value, {quoted(next(iter(levels)))}, in the rows of the "
            "fit. A model needs cases of each outcome."
        )
    if len(levels) > MOST_LEVELS:
        raise InputError(
            f"The outcome {quoted(factor.label)} has {len(levels):,} different values, and no --model takes over "
            f"{MOST_LEVELS}. Make two by a comparison, as in I({node.text} > 0), or give --trials if it counts events."
        )
    return factor, levels


def _numbered(name: str, levels: Levels, base: int = 0) -> Outcome:
    cases = [(test, code) for code, test in enumerate(levels.values(), start=1)]
    code = first_of(*cases[:-1], otherwise=len(cases))
    return Outcome(name, [as_text(level) for level in levels], code, base=base)


def _census(levels: Levels, rows: Rows) -> str:
    found = {level: rows.numbers[rows.floats(test) == 1] for level, test in levels.items()}
    return listed(f"{quoted(v)} ({f'row {at[0]}' if len(at) == 1 else f'{len(at):,} rows'})" for v, at in found.items())


def _event(factor: Factor, levels: Levels, event: Level | None) -> Level:
    name, codes = factor.label, codes_of(factor.column)
    if event is not None:
        return find_level(event, levels, factor.column, f"--event: the outcome {quoted(name)} has no value")
    by_spelling = {folded(level): level for level in levels}
    by_code = {as_text(codes.get(level)): level for level in levels}
    # Words and codes may disagree, as where 0 is labelled Yes.
    events = {each[pair[1]] for each in (by_spelling, by_code) for pair in _PLAIN_PAIRS if set(pair) == set(each)}
    if len(events) == 1:
        return events.pop()
    first, second = map(quoted, levels)
    raise InputError(
        f"The outcome {quoted(name)} has the values {first} and {second}. Say which is the event, with "
        f"--event {first} or --event {second}: a guess could flip every sign."
    )
