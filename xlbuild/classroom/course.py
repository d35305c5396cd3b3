"""A class folder, opened: its manifest, and the worksheet that follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from xlbuild.classroom.manifest import Manifest, read_manifest
from xlbuild.classroom.samples.population import Population
from xlbuild.classroom.samples.single_file import Pool
from xlbuild.classroom.worksheet import Worksheet
from xlbuild.errors import InputError, quoted
from xlbuild.fitted import fit_recipe
from xlbuild.recipe import Recipe, make_recipe

# All of a recipe that bears on a worksheet, but for the data, rows, seed and tasks that the manifest holds itself.
_KEYS = (
    *("formula", "tab", "decimal", "model", "event", "base", "order", "weights", "trials", "reference", "merge"),
    *("title", "source", "event_name", "case_name", "verdicts", "labels", "significance", "mode", "single_file", "id"),
)


@dataclass(frozen=True, eq=False)
class Course:
    manifest: Manifest
    worksheet: Worksheet


def settings_of(recipe: Recipe) -> dict[str, object]:
    """As the manifest holds them. It holds no path, which need not be text."""
    given = msgspec.to_builtins(recipe)
    settings = {key: given[key] for key in _KEYS if key in given}
    try:
        return msgspec.json.decode(msgspec.json.encode(settings), type=dict[str, object])
    except UnicodeEncodeError as error:
        raise InputError(
            f"{quoted(error.object)} is not text in UTF-8. Type it again, or put it in a recipe."
        ) from error


def whole_recipe(settings: Mapping[str, object], data: Path | str | None, reading: int) -> Recipe:
    return make_recipe({**settings, "data": data, "reading": reading}, "The class's recipe")


def open_course(folder: Path) -> Course:
    manifest = read_manifest(folder)
    whole = fit_recipe(whole_recipe(manifest.recipe, folder / Path(manifest.data).name, manifest.reading))
    if whole.study.table.sha256 != manifest.sha256:
        raise InputError(
            f"{folder / manifest.data} has changed since the worksheets were made. Restore it from a copy."
        )
    population = Population(whole, manifest.seed, manifest.rows)
    pool = Pool(population, manifest.core) if whole.recipe.single_file else None
    return Course(manifest, Worksheet(population, pool, manifest.tasks, bool(manifest.roster)))
