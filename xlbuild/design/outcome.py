"""The outcome as a number: binary, nominal or ordered."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar, Self

import numpy as np

from xlbuild.design.factors import Factor, Levels
from xlbuild.design.naming import codes_of, find_level, split_levels
from xlbuild.design.rows import Rows, Rule
from xlbuild.design.syntax import Node
from xlbuild.design.translator import Translator
from xlbuild.errors import DataError, EstimationError, OptionError, listed, quoted
from xlbuild.formula import Expr, Floats, as_text, first_of
from xlbuild.formula.functions import AND, IF, INT
from xlbuild.reading import Column, folded, in_place_of
from xlbuild.recipe import Level, Recipe

if TYPE_CHECKING:
    from xlbuild.design.prepared_data import PreparedData

MOST_LEVELS = 30
_PLAIN_PAIRS = [("0", "1"), ("no", "yes"), ("false", "true")]


@dataclass(frozen=True)
class Outcome(ABC):
    name: str
    levels: list[str]
    code: Expr  # the level's number
    base: int = 0  # the level that the others are set against
    rules: Sequence[Rule] = ()

    options: ClassVar[tuple[str, ...]]  # those that go with this kind of outcome, and with no other
    first_code: ClassVar[int] = 1
    has_cutpoints: ClassVar[bool] = False  # in the place of a constant

    @classmethod
    @abstractmethod
    def read(cls, node: Node, translator: Translator, recipe: Recipe, frequencies: list[str]) -> "Outcome": ...

    @classmethod
    def _numbered(cls, name: str, levels: Levels, base: int = 0) -> Self:
        cases = [(test, code) for code, test in enumerate(levels.values(), start=1)]
        code = first_of(*cases[:-1], otherwise=len(cases))
        return cls(name, [as_text(level) for level in levels], code, base)

    def settled(self, data: "PreparedData", column: str) -> Self:
        """With whatever waits for the rows of the fit to be known."""
        return self

    def counts(self, rows: Rows, weights: Floats) -> Floats:
        return np.bincount(rows.floats(self.code).astype(np.intp) - 1, weights, len(self.levels)).astype(float)

    @property
    def event(self) -> str:
        """What the probabilities are of."""
        return f"each value of {self.name}"

    @property
    def modelled(self) -> list[int]:
        """The levels that get a column of probabilities."""
        return list(range(len(self.levels)))

    @property
    def header(self) -> str:
        """Of the column of codes."""
        return self.name

    def event_of(self, level: int) -> str:
        return f"{self.name} = {self.levels[level]}"

    @property
    @abstractmethod
    def coding(self) -> str:
        """What y is, in words."""


@dataclass(frozen=True)
class BinaryOutcome(Outcome):
    """Its levels are the other value, and then the event."""

    condition: str = ""  # the event, such as "Status = bad"
    trials: str | None = None  # with this column, y is the share of its trials that are events

    options = ("event", "trials", "switches")
    first_code = 0

    @classmethod
    def read(cls, node: Node, translator: Translator, recipe: Recipe, frequencies: list[str]) -> Outcome:
        if recipe.trials:
            return cls._grouped(node, translator, translator.rows.columns[frequencies[-1]], recipe.trials)
        factor, levels = _levels(node, translator)
        if len(levels) > 2:
            raise OptionError(
                f"The outcome {quoted(factor.label)} has {len(levels)} values: {_census(levels, translator.rows)}. "
                "Three or more need --model multinomial or --model ordered-logit. Or make two of them, as in "
                f"I({node.text} == {quoted(next(iter(levels)))}). If it counts events, give --trials. "
                "Name any row that is no case with --skip.",
                column=factor.label,
                option="model",
                values=["multinomial", "ordered-logit"],
            )
        chosen = _event(factor, levels, recipe.event)
        (other,) = (level for level in levels if level != chosen)
        names = [as_text(other), as_text(chosen)]
        if factor.number is not None and chosen is True:
            return cls(factor.label, names, factor.number, condition=factor.label)
        return cls(factor.label, names, IF(levels[chosen], 1, 0), condition=f"{factor.label} = {names[1]}")

    @classmethod
    def _grouped(cls, node: Node, translator: Translator, trials: Column, spelling: str) -> Outcome:
        factor = translator.factor(node)
        name, events = factor.label, factor.number
        if events is None:
            raise DataError(
                f"With --trials the outcome is a count of events, but {quoted(name)} holds text.",
                column=name,
                option="trials",
            )
        rule = Rule(
            AND(events >= 0, events <= trials.ref, events.eq(INT(events)), trials.ref > 0),
            "Events do not fit trials",
            "with --trials the outcome is a count of events, a whole number from 0 to the number of trials.",
        )
        translator.rows.require([rule])
        shares = translator.rows.floats(events / trials.ref)
        if not shares.any() or (shares == 1).all():
            raise DataError(
                f"The outcome has only one value: {'every' if shares.any() else 'no'} trial is an event.", column=name
            )
        return cls(name, [f"not {name}", name], events / trials.ref, rules=[rule], condition=name, trials=spelling)

    def counts(self, rows: Rows, weights: Floats) -> Floats:
        shares = rows.floats(self.code)
        return np.array([weights @ (1 - shares), weights @ shares])

    @property
    def event(self) -> str:
        return self.condition

    @property
    def modelled(self) -> list[int]:
        return [1]

    @property
    def header(self) -> str:
        return self.condition

    def event_of(self, level: int) -> str:
        return self.condition

    @property
    def coding(self) -> str:
        if self.trials:
            return f"y is {self.name} as a share of {self.trials}. Each trial counts as one observation."
        return f"y is 1 where {self.name} is {self.levels[1]}, and 0 where it is {self.levels[0]}."


class NominalOutcome(Outcome):
    options = ("base",)

    @classmethod
    def read(cls, node: Node, translator: Translator, recipe: Recipe, frequencies: list[str]) -> Outcome:
        factor, levels = _levels(node, translator)
        if recipe.base is None:
            return cls._numbered(factor.label, levels)
        absent = f"--base: the outcome {quoted(factor.label)} has no value"
        base = find_level(recipe.base, levels, factor.column, absent, "base")
        return cls._numbered(factor.label, levels, list(levels).index(base))

    def settled(self, data: "PreparedData", column: str) -> Self:
        """A level with its own equation needs a case for each coefficient, at the very least."""
        counts, needed = data.counts, len(data.predictors)
        if counts.min() < needed:  # some of them may need no coefficient
            needed = len(data.without_repeats().predictors)
        if rare := {level: count for level, count in zip(self.levels, counts, strict=True) if count < needed}:
            merged = list(rare) if len(rare) > 1 else [self.levels[position] for position in counts.argsort()[:2]]
            census = listed(f"{quoted(level)} ({count:g})" for level, count in rare.items())
            raise EstimationError(
                f"Too rare to estimate {needed} coefficients for: {census}. Merge levels with this line in a recipe: "
                f"merge.{quoted(column)}.Other = [{', '.join(map(quoted, merged))}]",
                column=column,
                option="merge",
            )
        return replace(self, base=int(counts.argmax())) if data.recipe.base is None else self

    @property
    def coding(self) -> str:
        levels, base = ", ".join(self.levels), self.levels[self.base]
        return f"y numbers the values of {self.name} from 1: {levels}. The others are set against the base, {base}."


class OrderedOutcome(Outcome):
    options = ("order",)
    has_cutpoints = True

    @classmethod
    def read(cls, node: Node, translator: Translator, recipe: Recipe, frequencies: list[str]) -> Outcome:
        factor, levels = _levels(node, translator)
        name = quoted(factor.label)
        if recipe.order is None:
            if not factor.is_ordered:
                raise OptionError(
                    f"The outcome {name} has named levels, and the alphabet would put it in a wrong order. List "
                    f'{listed(map(quoted, levels), most=MOST_LEVELS)} from lowest to highest, as --order "A,B,C".',
                    column=factor.label,
                    option="order",
                )
            return cls._numbered(factor.label, levels)
        order = split_levels(recipe.order, levels) if isinstance(recipe.order, str) else recipe.order
        absent = f"--order: the rows of the fit have no {name} of"
        given = [
            find_level(level, levels, factor.column, absent, "order", in_place_of(level, order)) for level in order
        ]
        if twice := [level for position, level in enumerate(given) if level in given[:position]]:
            raise OptionError(f"--order has {quoted(twice[0])} twice. Give each level once.", option="order")
        if missing := {level: test for level, test in levels.items() if level not in given}:
            raise OptionError(
                f"--order is missing {_census(missing, translator.rows)}. Give every level of {name}.", option="order"
            )
        return cls._numbered(factor.label, {level: levels[level] for level in given})

    @property
    def coding(self) -> str:
        return f"y numbers the values of {self.name} from 1, in the order {' < '.join(self.levels)}."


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
        raise DataError(
            f"The outcome {quoted(factor.label)} has only one value, {quoted(next(iter(levels)))}, in the rows of the "
            "fit. A model needs cases of each outcome.",
            column=factor.label,
        )
    if len(levels) > MOST_LEVELS:
        raise DataError(
            f"The outcome {quoted(factor.label)} has {len(levels):,} different values, and no --model takes over "
            f"{MOST_LEVELS}. Make two by a comparison, as in I({node.text} > 0), or give --trials if it counts events.",
            column=factor.label,
        )
    return factor, levels


def _census(levels: Levels, rows: Rows) -> str:
    found = {level: rows.numbers[rows.floats(test) == 1] for level, test in levels.items()}
    return listed(f"{quoted(v)} ({f'row {at[0]}' if len(at) == 1 else f'{len(at):,} rows'})" for v, at in found.items())


def _event(factor: Factor, levels: Levels, event: Level | None) -> Level:
    name, codes = factor.label, codes_of(factor.column)
    if event is not None:
        return find_level(event, levels, factor.column, f"--event: the outcome {quoted(name)} has no value", "event")
    by_spelling = {folded(level): level for level in levels}
    by_code = {as_text(codes.get(level)): level for level in levels}
    # Words and codes may disagree, as where 0 is labelled Yes.
    events = {each[pair[1]] for each in (by_spelling, by_code) for pair in _PLAIN_PAIRS if set(pair) == set(each)}
    if len(events) == 1:
        return events.pop()
    first, second = map(quoted, levels)
    raise OptionError(
        f"The outcome {quoted(name)} has the values {first} and {second}. Say which is the event, with "
        f"--event {first} or --event {second}: a guess could flip every sign.",
        column=name,
        option="event",
        values=levels,
    )
