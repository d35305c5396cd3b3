"""A class's settings and its prepared table, and the model that they give."""

from collections.abc import Mapping
from pathlib import Path

import msgspec

from xlbuild.classroom.manifest import Manifest
from xlbuild.classroom.samples.population import Population
from xlbuild.design.prepared_data import PreparedData
from xlbuild.errors import InputError, quoted
from xlbuild.fitting import fit_recipe
from xlbuild.formula.values import as_text
from xlbuild.reading import stored
from xlbuild.reading.table import Table
from xlbuild.recipe import Recipe, make_recipe

# What a recipe says of its file. All of that has been done to the prepared table.
_READING = ("tab", "decimal", "encoding", "skip", "missing", "exact", "where", "id")
# All else that bears on a worksheet, but for the data, rows, seed and tasks that the manifest holds itself.
_MODEL = (
    *("formula", "model", "event", "base", "order", "weights", "trials", "reference", "merge"),
    *("title", "source", "event_name", "case_name", "verdicts", "labels", "significance", "mode", "single_file"),
)


def settings_of(recipe: Recipe) -> dict[str, object]:
    """As the manifest holds them. It holds no path, which need not be text."""
    given = msgspec.to_builtins(recipe)
    settings = {key: given[key] for key in (*_MODEL, *_READING) if key in given}
    try:
        return msgspec.json.decode(msgspec.json.encode(settings), type=dict[str, object])
    except UnicodeEncodeError as error:
        raise InputError(
            f"{quoted(error.object)} is not text in UTF-8. Type it again, or put it in a recipe."
        ) from error


def whole_recipe(settings: Mapping[str, object], data: Path | str | None) -> Recipe:
    return make_recipe({**settings, "data": data}, "The class's recipe")


def prepared_table(data: PreparedData) -> Table:
    """The usable rows of the model's columns."""
    merged = {name.casefold() for name in data.recipe.merge}
    columns = data.rows.columns
    levels = {name: [*map(as_text, data.table.columns[name].levels)] for name in columns if name.casefold() in merged}
    return Table("the class's data", columns, data.rows.numbers, later_levels=levels)


def population_of(manifest: Manifest, table: bytes) -> Population:
    settings = {key: value for key, value in manifest.recipe.items() if key not in _READING} | manifest.amendments
    whole = fit_recipe(whole_recipe(settings, None), stored.StoredSource(stored.from_bytes(table)))
    return Population(whole, manifest.seed, manifest.rows)
