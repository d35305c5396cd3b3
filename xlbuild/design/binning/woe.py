"""The function woe() of a model formula."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from xlbuild.design.binning.bins import Bins
from xlbuild.design.binning.learning import learn_bins
from xlbuild.design.factors import Factor
from xlbuild.design.syntax import Node
from xlbuild.design.terms import Term
from xlbuild.errors import DataError, FormulaError, OptionError, quoted
from xlbuild.formula import Expr, Kind
from xlbuild.reading import spelled
from xlbuild.reading.spelling import find_column
from xlbuild.recipe import BinRules, Recipe

if TYPE_CHECKING:
    from xlbuild.design.outcome import Outcome
    from xlbuild.design.translator import Translator


@dataclass
class Binning:
    """What woe() learns from, and has learnt."""

    event: Expr  # a row's share of the event
    rules: dict[str, BinRules]  # by the columns' own names
    is_screened: bool  # a column that cannot be binned is then dropped, not refused
    learnt: dict[str, Bins] = field(default_factory=dict)

    @staticmethod
    def of(recipe: Recipe, factors: list[Node], outcome: Outcome) -> Binning | None:
        calls = dict.fromkeys(each for node in factors for each in node.walk() if each.is_call("woe"))
        binned = [name for call in calls for name in call.columns()]
        for name in (name for name, count in Counter(binned).items() if count > 1):
            message = f"{quoted(name)} is binned in two ways. Keep one; after a dot, write - {spelled(name)}."
            raise FormulaError(message, column=name)
        absent = "bins: woe() takes no column"
        rules = {find_column(name, binned, absent, "bins"): each for name, each in recipe.bins.items()}
        return Binning(outcome.code, rules, recipe.scorecard) if len(outcome.modelled) == 1 else None


def woe(translator: Translator, call: Node) -> Factor:
    (argument,), binning = call.arguments, translator.binning
    column = translator.column(argument.arguments[0] if _is_as_levels(argument) else argument, call)
    if binning is None:
        raise FormulaError(f"{call.text} needs a model of an outcome with two values, such as the logit.")
    if column.name in translator.merges:
        message = f"merge does not go with {call.text}. Fix its groups under bins."
        raise OptionError(message, column=column.name, option="merge")
    if column.name not in binning.learnt:
        events = translator.weights * translator.rows.floats(binning.event)
        rules = binning.rules.get(column.name, BinRules())
        is_category = column.kind != Kind.NUMBER or rules.groups is not None or _is_as_levels(argument)
        binning.learnt[column.name] = learn_bins(column, events, translator.weights - events, rules, is_category)
    bins = binning.learnt[column.name]
    if not binning.is_screened and (bins.obstacle or not bins.evidence.any()):
        why = bins.obstacle or "its bins all have the same rate, or there is only one"
        raise DataError(f"{call.text} cannot be used: {why}. Take it out of the formula.", column=column.name)
    return Factor(call.label, bins.formula(column), bins=bins)


def _is_as_levels(node: Node) -> bool:
    return node.is_call("C", "factor") and not node.options


def binned(term: Term) -> Term:
    """As a scorecard takes it."""
    if len(term) == 1 and ((node := term[0].inner).kind == "column" or _is_as_levels(node)):
        return (Node("call", "woe", (node,), f"woe({node.text})"),)
    if term and not (len(term) == 1 and term[0].is_call("woe")):
        text = ":".join(each.text for each in term)
        raise FormulaError(f"A scorecard bins plain columns, and {text} is not one. Make a column of it.")
    return term
