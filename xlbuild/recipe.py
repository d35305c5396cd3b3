"""What to build. Flags, TOML and keyword arguments all become one frozen Recipe."""

import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import tomli_w

from xlbuild.errors import InputError, quoted, suggestion
from xlbuild.textfile import decoded, encoding_of, read_bytes

FORMAT = 1
Level = str | bool | int | float
Words = Annotated[str, msgspec.Meta(max_length=2000)]

_PATHS = ("data", "output")
_TAKES = {
    "decimal": '"." or ","',
    "skip": "rows, such as [2, 3]",
    "missing": "values, such as [-999], or some for each column, such as { age = [-999] }",
    "exact": 'columns, such as ["genotype"]',
    "reading": "1 or 2",
    "rows": "a whole number from 1",
    "order": 'a list, such as ["low", "high"]',
    "verdicts": 'two texts, such as ["Lend", "Refer"]',
    "reference": 'a level for each column, such as { region = "North" }',
    "labels": 'a short text for each term, such as { age = "Age" }',
    "merge": 'lists of levels, such as merge.region.Other = ["East", "West"]',
    "cases": "up to 1,000 [[cases]] tables of plain values",
    "holdout": 'a share, such as 0.3, or a condition, such as "year >= 2011"',
    "spare_rows": "a whole number from 0 to 1,000,000",
    "seed": "a whole number from 0",
    "select": '"backward"',
    "significance": "a number between 0 and 1, such as 0.05",
    "sheets": 'a list, such as ["Validation", "Scorecard"]',
    "mode": '"practice" or "exam"',
    "tasks": "points for each task, such as { covariance = 3 }",
} | dict.fromkeys(["full_matrix", "switches", "single_file", "force"], "true or false")


class Recipe(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """docs/reference.md and docs/recipes.md say what each key means."""

    formula: str
    data: str | None = None
    tab: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    skip: list[int | str] | int | str | None = None
    missing: dict[str, list[Level] | Level] | list[Level] | Level | None = None
    exact: list[str] | str | None = None
    reading: Literal[1, 2] | None = None  # no longer heeded, but old recipes hold it
    rows: Annotated[int, msgspec.Meta(ge=1)] | None = None
    where: str | None = None
    id: str | None = None
    model: str = "logit"
    event: Level | None = None
    base: Level | None = None
    order: list[Level] | str | None = None
    weights: str | None = None
    trials: str | None = None
    holdout: float | str | None = None
    seed: Annotated[int, msgspec.Meta(ge=0)] | None = None
    select: Literal["backward"] | None = None
    significance: Annotated[float, msgspec.Meta(gt=0, lt=1)] = 0.05
    sheets: list[str] | str | None = None
    switches: bool = False
    spare_rows: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)] = 0
    full_matrix: bool = False
    mode: Literal["practice", "exam"] = "practice"
    single_file: bool = False
    output: str | None = None
    force: bool = False
    title: Words | None = None
    source: Words | None = None
    event_name: Words | None = None
    case_name: Words = "case"
    verdicts: tuple[Words, Words] = ("Below the cutoff", "At or above the cutoff")
    reference: dict[str, Level] = {}
    labels: dict[str, Words] = {}
    tasks: dict[str, Annotated[float, msgspec.Meta(ge=0, le=1000)]] = {}
    merge: dict[str, dict[str, list[Level]]] = {}
    cases: Annotated[list[dict[str, Level]], msgspec.Meta(max_length=1000)] = []

    def __post_init__(self) -> None:
        if self.data:  # so that it is still known for the input after a change of folder
            msgspec.structs.force_setattr(self, "data", str(Path(self.data).absolute()))

    @property
    def inputs(self) -> list[Path]:
        return [Path(self.data)] if self.data else []

    def as_toml(self) -> str:
        """All that decides the workbook's contents, and no path."""
        given = {
            key: value for key, value in msgspec.to_builtins(self).items() if key not in (*_PATHS, "force", "reading")
        }
        return tomli_w.dumps({"format": FORMAT} | given | {"formula": re.sub(r"\s*\n\s*", " ", self.formula)})


def make_recipe(options: Mapping[str, Any], where: str = "The options") -> Recipe:
    given = {_spelled(key): value for key, value in options.items() if value is not None}
    for key in given:
        if key not in Recipe.__struct_fields__:
            raise InputError(f"{where}: {quoted(key)} is not a key. {suggestion(key, Recipe.__struct_fields__)}")
    if "formula" not in given:
        raise InputError(f'{where}: there is no formula. Add one at the top, such as formula = "default ~ age".')
    try:
        return msgspec.convert(msgspec.to_builtins(given, enc_hook=_plain), Recipe, strict=False)
    except (msgspec.ValidationError, TypeError) as error:
        found = re.search(r"at `\$\.(\w+)", str(error))
        if not found:
            raise InputError(f"{where}: {error}.") from error
        raise InputError(
            f"{where}: {found[1]} takes {_TAKES.get(found[1], 'a text')}, not {quoted(given[found[1]])}."
        ) from error


def _read_recipe(path: Path, overrides: Mapping[str, Any]) -> Recipe:
    """The file's paths are relative to it. An override of None is no override."""
    data = read_bytes(path)
    try:
        written = tomllib.loads(decoded(data, encoding_of(data, path.name)).read())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path.name} is not valid TOML: {error}. Text needs straight quotes, and a path forward slashes."
        ) from error
    options = {_spelled(key): value for key, value in written.items()}
    if str(version := options.pop("format", FORMAT)) != str(FORMAT):
        raise InputError(f"{path.name} has format {version}, and this xlbuild reads format {FORMAT}. Upgrade xlbuild.")
    for key in _PATHS:
        if isinstance(options.get(key), str):
            options[key] = path.parent / options[key]
    given = {key: value for key, value in overrides.items() if value is not None}
    if "data" in given:
        options.pop("source", None)  # it credits the recipe's own data
    if "reference" in given and isinstance(options.get("reference"), dict):
        given["reference"] = options["reference"] | given["reference"]
    return make_recipe(options | given, path.name)


def recipe_for(path: Path, options: Mapping[str, Any]) -> Recipe:
    """For a recipe file, or for a data file whose formula is among the options."""
    if path.suffix.lower() == ".toml":
        return _read_recipe(path, options)
    if options.get("formula") is None:
        raise InputError(f'{path.name} needs a formula after it, such as "default ~ age + income".')
    if options.get("data") is not None:
        raise InputError(f"--data goes with a recipe, and {path.name} is already the data.")
    return make_recipe({**options, "data": path})


def _spelled(key: str) -> str:
    return key.lower().replace("-", "_")


def _plain(value: Any) -> Any:
    """Paths, ranges and numpy's numbers."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not a kind of value that an option takes")
