"""The raw columns that a model reads, and all that must hold of them in a row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from xlbuild.design.rows import Rows, Rule, shown
from xlbuild.design.syntax import Node, needed_columns
from xlbuild.design.translator import MISSING, Translator
from xlbuild.errors import listed, quoted
from xlbuild.formula import Expr, Kind, any_of, ones
from xlbuild.formula.functions import COUNT, ISNUMBER, OR, SUMPRODUCT
from xlbuild.reading import Column

OK, NOT_A_NUMBER, UNKNOWN_LEVEL = "OK", "Not a number", "Unknown level"
LONGEST_LIST = 250  # a column with more levels can only have been compared with a few of them


@dataclass(frozen=True, eq=False)
class Inputs:
    columns: list[Column]  # in the source's order
    required: list[Column]  # those that may not be blank
    listed: list[Column]  # those whose value must be a level that the fit has seen
    other_rules: dict[Node | None, list[Rule]]  # by the part of the formula that sets them
    combinations: Sequence[Rule] = ()  # of levels, which the dummies that were left out ask for

    @staticmethod
    def of(rows: Rows, nodes: Sequence[Node], translator: Translator, rules: Sequence[Rule] = ()) -> Inputs:
        used = {name for node in nodes for name in node.columns()}
        required = {name for node in nodes for name in needed_columns(node)}
        columns = [column for column in rows.columns.values() if column.name in used]
        by_node: dict[Node | None, list[Rule]] = {None: list(rules), **dict(translator.rules.items())}
        for node in dict.fromkeys(nodes):
            if in_branches := [rule for _, rule in translator.branch_rules(node)]:
                by_node[node] = in_branches + by_node.get(node, [])
        # Where the fit has seen no blank, it has no level for one. Bins always have one for blanks.
        unbinned = {name for node in nodes if not node.is_call("woe") for name in node.columns()}
        required |= {column.name for column in columns if column.name in unbinned and not column.blank.any()}
        return Inputs(
            columns,
            [column for column in columns if column.name in required],
            [
                column
                for column in columns
                if (column.name in translator.with_levels or (column.kind == Kind.LOGICAL and column.name in unbinned))
                and len(column.levels) <= LONGEST_LIST
            ],
            by_node,
        )

    def joined(self, other: Inputs, rows: Rows) -> Inputs:
        def either(mine: list[Column], theirs: list[Column]) -> list[Column]:
            return [column for column in rows.columns.values() if column in mine or column in theirs]

        return Inputs(
            either(self.columns, other.columns),
            either(self.required, other.required),
            either(self.listed, other.listed),
            self.other_rules | {node: rules for node, rules in other.other_rules.items() if rules},
            [*self.combinations, *other.combinations],
        )

    @property
    def numbers(self) -> list[Column]:
        """Those read as amounts, not as levels or dates."""
        return [each for each in self.columns if each.kind == Kind.NUMBER and each not in (*self.listed, *self.dates)]

    @property
    def dates(self) -> list[Column]:
        return [column for column in self.columns if column.is_date and column not in self.listed]

    def on(self, rows: Rows) -> Inputs:
        """With the same columns of other rows."""
        lists = (self.columns, self.required, self.listed)
        columns, required, listed = ([rows.columns[column.name] for column in each] for each in lists)
        return replace(self, columns=columns, required=required, listed=listed)

    def narrowed(self, nodes: Sequence[Node]) -> Inputs:
        """To what these factors read."""
        used = {name for node in nodes for name in node.columns()}
        within = {each for node in nodes for each in node.walk()}
        columns, required, listed = (
            [column for column in each if column.name in used] for each in (self.columns, self.required, self.listed)
        )
        return Inputs(columns, required, listed, {n: rules for n, rules in self.other_rules.items() if n in within})

    def bound(self, rows: Rows) -> Rows:
        """Any rows, with the lists of levels that the rules consult."""
        return replace(rows, lists={column.levels_ref.key: column.levels for column in self.listed})

    @property
    def rules(self) -> list[Rule]:
        numeric = [column for column in self.columns if column.kind == Kind.NUMBER]
        rules = [
            Rule(column.ref.ne(""), MISSING, "the model needs a value.")
            for column in self.required
            if column not in numeric
        ]
        numbers = [column.ref for column in numeric if column in self.required]
        tests = [COUNT(*numbers).eq(len(numbers))] if numbers else []
        tests += [self._or_blank(column, ISNUMBER(column.ref)) for column in numeric if column not in self.required]
        rules += [Rule(test, NOT_A_NUMBER, "the model needs a number.") for test in tests]
        for column in self.listed:
            known = self._or_blank(column, _is_known(column))
            levels = listed(quoted(shown(column, level)) for level in column.levels)
            complaint = f"the model has not seen that level. It knows {levels}."
            rules.append(Rule(known, UNKNOWN_LEVEL, complaint))
        return rules + [rule for each in self.other_rules.values() for rule in each] + list(self.combinations)

    @property
    def checks(self) -> list[dict[str, list[Expr]]]:
        """The tests by their flags, in parts: of values that are missing, of levels, and the rest."""
        parts: list[dict[str, list[Expr]]] = [{}, {}, {}]
        for rule in self.rules:
            part = {MISSING: 0, NOT_A_NUMBER: 0, UNKNOWN_LEVEL: 1}.get(rule.flag, 2)
            parts[part].setdefault(rule.flag, []).append(rule.holds)
        return [part for part in parts if part]

    def _or_blank(self, column: Column, test: Expr) -> Expr:
        return test if column in self.required else OR(column.ref.eq(""), test)


def _is_known(column: Column) -> Expr:
    if column.is_exact:  # not every program carries EXACT over a range
        return any_of([column.same(column.ref, column.levels_ref[n, 0]) for n in range(len(column.levels))])
    return SUMPRODUCT(ones(column.levels_ref.eq(column.ref))) > 0
