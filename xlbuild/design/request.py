"""What a recipe asks of a table: its formula and conditions on the table's own names, and the columns they use."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from xlbuild.design.binning.woe import binned
from xlbuild.design.conditions import read_condition
from xlbuild.design.counters import counts_the_rows
from xlbuild.design.holdout import read_holdout
from xlbuild.design.parsing import parse
from xlbuild.design.syntax import TRUTHS, Node, column, constant
from xlbuild.design.terms import Term, expand
from xlbuild.design.uses import uses_of
from xlbuild.errors import ColumnNotFoundError, FormulaError
from xlbuild.reading import Source, Table, Use, folded
from xlbuild.reading.files import open_source
from xlbuild.recipe import Recipe


@dataclass(frozen=True, eq=False)
class Request:
    recipe: Recipe
    left: Node
    right: Node
    dotted: list[str]  # the columns that a dot stands for
    where: Node | None
    split: float | Node | None  # the holdout's share or condition
    frequencies: list[str]
    identifier: str | None

    @cached_property
    def terms(self) -> list[Term]:
        if not self.left.columns():
            raise FormulaError(
                f"The outcome {self.left.text} is not a column. Put a name with spaces in backticks: `a name`."
            )
        terms = expand(self.right, self.dotted)
        if any(self.left in term for term in terms):
            message = f"The outcome {self.left.text} is also among the predictors. Take it out of them."
            raise FormulaError(message, column=self.left.only_column)
        return list(dict.fromkeys(map(binned, terms))) if self.recipe.scorecard else terms

    @property
    def factors(self) -> list[Node]:
        return [node for term in self.terms for node in term]

    @property
    def splits(self) -> list[Node]:
        """The holdout's condition, if it has one."""
        return [self.split] if isinstance(self.split, Node) else []

    @cached_property
    def model_uses(self) -> dict[str, Use]:
        """Of the columns that go with the rows of the fit. A condition never changes how the model reads one."""
        uses = uses_of([self.left, *self.factors])
        if self.recipe.order or self.recipe.base is not None:  # the outcome's levels may be such as 1, 2 and 3+
            uses |= {name: Use.LEVELS for name in self.left.columns() if uses[name] is Use.ANY}
        uses |= {name: Use.LEVELS for name in uses if name.casefold() in map(str.casefold, self.recipe.merge)}
        grouped = [name.casefold() for name, rules in self.recipe.bins.items() if rules.groups is not None]
        uses |= {name: Use.LEVELS for name in uses if name.casefold() in grouped}
        return uses_of(self.splits) | uses | dict.fromkeys(self.frequencies, Use.COUNT)

    @property
    def uses(self) -> dict[str, Use]:
        shown = {self.identifier: Use.NAME} if self.identifier else {}
        return shown | uses_of([self.where] if self.where else []) | self.model_uses

    def counters(self, table: Table) -> list[str]:
        """The columns that are in the model only by the dot, and only number the rows."""
        if table.is_stored:
            return []
        unnamed = {name for node in self.factors for name in node.columns()} - set(self.right.columns())
        has_trials = bool(self.recipe.trials)
        found = [name for name, each in table.columns.items() if name in unnamed and counts_the_rows(each, has_trials)]
        # Where there is no other predictor, it must have been meant as one.
        return found if any(name not in found for node in self.factors for name in node.columns()) else []

    def without(self, names: list[str]) -> Request:
        return replace(self, dotted=[name for name in self.dotted if name not in names]) if names else self


def open_request(recipe: Recipe, data: pd.DataFrame | Source | None) -> tuple[Request, Source]:
    left, right = parse(recipe.formula)
    where = None if recipe.where is None else read_condition(recipe.where, "where")
    split = None if recipe.holdout is None else read_holdout(recipe.holdout)
    names = left.columns() + [name for name in right.columns() if name not in TRUTHS]
    source = data if isinstance(data, Source) else open_source(recipe, data, names)

    def meaning(name: str) -> Node:
        is_truth = name in TRUTHS and folded(name) not in map(folded, source.names)
        return constant(TRUTHS[name]) if is_truth else column(source.resolve(name))

    def resolved(condition: Node, option: str) -> Node:
        try:
            return condition.resolved(meaning)
        except ColumnNotFoundError as error:
            error.option = option
            raise

    left, right = left.resolved(meaning), right.resolved(meaning)
    where = resolved(where, "where") if where else None
    split = resolved(split, "holdout") if isinstance(split, Node) else split
    counts = {"weights": recipe.weights, "trials": recipe.trials}
    frequencies = [source.resolve(name, option) for option, name in counts.items() if name]
    identifier = source.resolve(recipe.id, "id") if recipe.id else None
    dotted = [name for name in source.names if name not in (*left.columns(), *frequencies, identifier)]
    return Request(recipe, left, right, dotted, where, split, frequencies, identifier), source
