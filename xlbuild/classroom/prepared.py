"""A class's settings and its prepared table, and the model that they give."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from xlbuild.classroom.manifest import Manifest
from xlbuild.classroom.samples.population import Population
from xlbuild.design import PreparedData
from xlbuild.errors import OptionError, quoted
from xlbuild.fitting import fit_recipe
from xlbuild.formula import as_text
from xlbuild.reading import Table, stored
from xlbuild.recipe import OPTIONS, OTHER, READING, Recipe, Topic, make_recipe


def settings_of(recipe: Recipe) -> dict[str, object]:
    """As the manifest holds them. It holds no path, which need not be text, and has the rows, seed and tasks apart."""
    given = msgspec.to_builtins(recipe)
    keys = [key for topic in Topic if topic is not OTHER for key in given if OPTIONS[key].topic is topic]
    settings = {key: given[key] for key in keys}
    try:
        return msgspec.json.decode(msgspec.json.encode(settings), type=dict[str, object])
    except UnicodeEncodeError as error:
        message = f"{quoted(error.object)} is not text in UTF-8. Type it again, or put it in a recipe."
        raise OptionError(message) from error


def whole_recipe(settings: Mapping[str, object], data: Path | str | None) -> Recipe:
    return make_recipe({**settings, "data": data}, "The class's recipe")


def prepared_table(data: PreparedData) -> Table:
    """The usable rows of the model's columns."""
    merged = {name.casefold() for name in data.recipe.merge}
    columns = data.rows.columns
    levels = {name: [*map(as_text, data.table.columns[name].levels)] for name in columns if name.casefold() in merged}
    return Table("the class's data", columns, data.rows.numbers, later_levels=levels)


def population_of(manifest: Manifest, table: bytes) -> Population:
    unset = {key: None for key, option in OPTIONS.items() if option.topic is READING}  # the table is read already
    recipe = whole_recipe(manifest.recipe | unset | manifest.amendments, None)
    whole = fit_recipe(recipe, stored.StoredSource(stored.from_bytes(table)))
    return Population(whole, manifest.seed, manifest.rows)
