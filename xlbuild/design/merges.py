"""A recipe's merges: several values of a column as one level."""

from collections.abc import Mapping

from xlbuild.design.naming import differ_only_in_case, find_level
from xlbuild.design.rows import Rows, shown
from xlbuild.errors import OptionError, quoted
from xlbuild.formula import Kind, as_text
from xlbuild.reading import Column, Table, folded
from xlbuild.reading.spelling import find_column
from xlbuild.recipe import Level, Recipe

Merges = Mapping[str, Mapping[str, set[str]]]  # a column's new levels, and their members' spellings


def read_merges(recipe: Recipe, table: Table, rows: Rows) -> Merges:
    """A value that is merged must be in the table, though it need not be among the rows of the fit."""
    merges: dict[str, dict[str, set[str]]] = {}
    for wanted, groups in recipe.merge.items():
        name = find_column(wanted, rows.columns, "merge: the model uses no column", "merge")
        column, later = table.columns[name], table.later_levels.get(name, ())
        key = as_text if differ_only_in_case(later) or differ_only_in_case(column.levels) else folded
        known = list({key(each): each for each in [*later, *column.levels]}.values())
        merges[name], absent = {}, f"merge: {quoted(name)} has no value"
        for merged, values in groups.items():
            members = [find_level(value, known, column, absent, "merge") for value in values]
            namesakes = [each for each in known if key(each) == key(merged)]
            merges[name][merged] = set(map(as_text, members + namesakes))
    return merges


def members_of(column: Column, merges: Merges) -> dict[Level, list[Level]]:
    """Each level, with the raw values that are merged into it."""
    members: dict[Level, list[Level]] = {shown(column, level): [level] for level in column.levels}
    for name, wanted in merges.get(column.name, {}).items():
        raw = [level for level in column.levels if as_text(level) in wanted]
        for level in raw:
            if members.pop(level, None) != [level]:
                message = f"merge: {quoted(level)} of {quoted(column.name)} is merged twice."
                raise OptionError(message, column=column.name, option="merge")
        members |= {name: raw} if raw else {}
    if column.name in merges and column.kind == Kind.TEXT:
        return dict(sorted(members.items(), key=lambda level: folded(level[0])))
    return members
