"""What to build. Flags, TOML and keyword arguments all become one frozen Recipe, which declares each option once."""

import os
import re
import tomllib
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

import msgspec
import tomli_w

from xlbuild.errors import FileError, OptionError, quoted, suggestion
from xlbuild.textfile import decoded, encoding_of, read_bytes

FORMAT = 1
TEXT = "a text"  # what an option takes, unless it says otherwise
Level = str | bool | int | float
Words = Annotated[str, msgspec.Meta(max_length=2000)]

_PATHS = ("data", "output")

# What an option concerns. A class's manifest stores the first four, in this order.
Topic = Enum("Topic", ["MODEL", "WORDING", "WORKSHEET", "READING", "OTHER"])
MODEL, WORDING, WORKSHEET, READING, OTHER = Topic


class Option(NamedTuple):
    topic: Topic
    help: str
    metavar: str | None = None  # a switch has none, and neither has a key with no flag
    takes: str = TEXT
    default: Any = None
    only: Literal["build", "class"] | None = None  # the command with its flag, unless both have it
    class_help: str = ""  # where it means something else to a class
    repeats: bool = False

    def is_flag_of(self, command: str) -> bool:
        return (self.metavar is not None or self.default is False) and self.only in (None, command)


_DECLARED: list[Option] = []


def _option(*facts: Any, **more: Any) -> Any:
    """Gives the field its default. A Struct's field holds nothing more, so the rest is noted for OPTIONS."""
    _DECLARED.append(Option(*facts, **more))
    return _DECLARED[-1].default


def _switch(topic: Topic, help: str, **more: Any) -> Any:
    return _option(topic, help, takes="true or false", default=False, **more)


class BinRules(msgspec.Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What a recipe fixes of one column's bins."""

    cuts: list[float] | None = None  # each starts a bin
    groups: list[list[Level]] | None = None
    direction: Literal["rising", "falling", "peak", "valley"] | None = None  # of the event's rate
    special: list[float] = []


class Recipe(msgspec.Struct, frozen=True, omit_defaults=True, kw_only=True):
    """The fields' order is that of a written recipe. After a change, scripts/regenerate.py renews the docs' tables."""

    formula: str = _option(MODEL, "the model formula", default=msgspec.NODEFAULT)
    data: str | None = _option(OTHER, "data to use in place of the recipe's own", "FILE")
    tab: str | None = _option(READING, "the tab to read, if the data is a workbook", "NAME")
    decimal: Literal[".", ","] | None = _option(
        READING, "the decimal mark, where the file leaves it open", "MARK", '"." or ","'
    )
    encoding: str | None = _option(
        READING, "the file's encoding, such as cp1251, if it is not UTF-8, UTF-16 or Windows-1252", "NAME"
    )
    skip: list[int | str] | int | str | None = _option(
        READING, "rows to leave out, such as 2,3 or 90-95; none keeps every row", "ROWS", "rows, such as [2, 3]"
    )
    missing: dict[str, list[Level] | Level] | list[Level] | Level | None = _option(
        READING,
        "what counts as a blank in a column, or without COLUMN= in all",
        "COLUMN=VALUES",
        "values, such as [-999], or some for each column, such as { age = [-999] }",
        repeats=True,
    )
    exact: list[str] | str | None = _option(
        READING, "columns whose levels are to be taken as they are spelled", "A,B", 'columns, such as ["genotype"]'
    )
    reading: Literal[1, 2] | None = _option(OTHER, "no longer heeded, but old recipes hold it", takes="1 or 2")
    rows: Annotated[int, msgspec.Meta(ge=1)] | None = _option(
        OTHER,
        "use only the first N rows",
        "N",
        "a whole number from 1",
        class_help="the size of each sample, by default half the file",
    )
    where: str | None = _option(READING, 'use only the rows that meet one, such as "year >= 2011"', "CONDITION")
    id: str | None = _option(READING, "a column to show beside each row", "COLUMN", only="build")
    model: str = _option(MODEL, "{families}", "NAME", default="logit")
    event: Level | None = _option(MODEL, "the outcome whose probability is modelled", "LEVEL")
    base: Level | None = _option(MODEL, "the outcome that a multinomial model sets the others against", "LEVEL")
    order: list[Level] | str | None = _option(
        MODEL, "an ordered model's outcomes, from lowest to highest", "A,B,C", 'a list, such as ["low", "high"]'
    )
    weights: str | None = _option(MODEL, "how many observations each row stands for", "COLUMN")
    trials: str | None = _option(MODEL, "the number of trials, where the outcome counts events", "COLUMN")
    holdout: float | str | None = _option(
        OTHER,
        'keep a share of each outcome, or the rows that meet "year >= 2011", to test the fit on',
        "SHARE",
        'a share, such as 0.3, or a condition, such as "year >= 2011"',
        only="build",
    )
    seed: Annotated[int, msgspec.Meta(ge=0)] | None = _option(
        OTHER,
        "the seed for a random draw",
        "N",
        "a whole number from 0",
        class_help="by default random; keep it from the students",
    )
    select: Literal["backward"] | None = _option(
        OTHER, "drop the least significant predictor until the rest pass", "backward", '"backward"', only="build"
    )
    scorecard: bool = _switch(OTHER, "bin and screen every predictor, as `xlbuild scorecard` does", only="build")
    significance: Annotated[float, msgspec.Meta(gt=0, lt=1)] = _option(
        WORKSHEET,
        "the p-value below which a predictor passes, by default 0.05",
        "LEVEL",
        "a number between 0 and 1, such as 0.05",
        default=0.05,
        only="build",
    )
    sheets: list[str] | str | None = _option(
        OTHER,
        "the optional sheets: Margins, Describe, Validation, Residuals, Scorecard, all or none",
        "A,B",
        'a list, such as ["Validation", "Scorecard"]',
        only="build",
    )
    switches: bool = _switch(OTHER, "give each predictor of a binary model a cell that turns it off", only="build")
    spare_rows: Annotated[int, msgspec.Meta(ge=0, le=1_000_000)] = _option(
        OTHER,
        "empty rows in Data, for data to be added later",
        "N",
        "a whole number from 0 to 1,000,000",
        default=0,
        only="build",
    )
    full_matrix: bool = _switch(OTHER, "write the whole weight matrix for up to 2,000 rows, not only 500", only="build")
    mode: Literal["practice", "exam"] = _option(
        WORKSHEET,
        "practice (the default), with hints and ticks, or exam",
        "MODE",
        '"practice" or "exam"',
        default="practice",
        only="class",
    )
    single_file: bool = _switch(WORKSHEET, "one worksheet to post for everyone", only="class")
    output: str | None = _option(OTHER, "the workbook to write", "FILE", only="build")
    force: bool = _switch(
        OTHER,
        "replace a file even if it is not an unchanged workbook of xlbuild's",
        class_help="replace another class in the folder",
    )
    title: Words | None = _option(WORDING, "the workbook's title", "TEXT")
    source: Words | None = _option(WORDING, "the data's credit, for the Guide; --data drops it")
    event_name: Words | None = _option(WORDING, 'the subject\'s word for the event, such as "default"')
    case_name: Words = _option(WORDING, 'the subject\'s word for a case, such as "applicant"', default="case")
    verdicts: tuple[Words, Words] = _option(
        WORDING,
        "Predict's words below the cutoff, and at or above it",
        takes='two texts, such as ["Lend", "Refer"]',
        default=("Below the cutoff", "At or above the cutoff"),
    )
    reference: dict[str, Level] = _option(
        MODEL,
        "the level that a column's dummies are compared with",
        "COLUMN=LEVEL",
        'a level for each column, such as { region = "North" }',
        default={},
        repeats=True,
    )
    labels: dict[str, Words] = _option(
        WORDING, "readable names", takes='a short text for each term, such as { age = "Age" }', default={}
    )
    tasks: dict[str, Annotated[float, msgspec.Meta(ge=0, le=1000)]] = _option(
        OTHER, "a worksheet's tasks", takes="points for each task, such as { covariance = 3 }", default={}
    )
    merge: dict[str, dict[str, list[Level]]] = _option(
        MODEL, "levels to merge", takes='lists of levels, such as merge.region.Other = ["East", "West"]', default={}
    )
    bins: dict[str, BinRules] = _option(
        OTHER,
        "what to fix of a column's bins",
        takes="cuts, groups, direction or special for each column, such as bins.age.cuts = [30, 45]",
        default={},
    )
    cases: Annotated[list[dict[str, Level]], msgspec.Meta(max_length=1000)] = _option(
        OTHER, "Predict's first rows", takes="up to 1,000 [[cases]] tables of plain values", default=[]
    )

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


OPTIONS = dict(zip(Recipe.__struct_fields__, _DECLARED, strict=True))
FOR_NEW_DATA = ("id", "tab", "decimal", "encoding", "missing", "skip")  # the options that `score` takes


def make_recipe(options: Mapping[str, Any], where: str = "The options") -> Recipe:
    given = {_spelled(key): value for key, value in options.items() if value is not None and value is not ...}
    for key in given:
        if key not in OPTIONS:
            raise OptionError(f"{where}: {quoted(key)} is not a key. {suggestion(key, OPTIONS)}", option=key)
    if "formula" not in given:
        message = f'{where}: there is no formula. Add one at the top, such as formula = "default ~ age".'
        raise OptionError(message, option="formula")
    if isinstance(given.get("reference"), dict):  # its entries are laid over a recipe's, so each can be taken away
        given["reference"] = {column: level for column, level in given["reference"].items() if level is not ...}
    try:
        return msgspec.convert(msgspec.to_builtins(given, enc_hook=_plain), Recipe, strict=False)
    except (msgspec.ValidationError, TypeError) as error:
        found = re.search(r"at `\$\.(\w+)", str(error))
        if not found:
            raise OptionError(f"{where}: {error}.") from error
        message = f"{where}: {found[1]} takes {OPTIONS[found[1]].takes}, not {quoted(given[found[1]])}."
        raise OptionError(message, option=found[1]) from error


def _read_recipe(path: Path, overrides: Mapping[str, Any]) -> Recipe:
    """The file's paths are relative to it. An override of `...` takes the key away."""
    data = read_bytes(path)
    try:
        written = tomllib.loads(decoded(data, encoding_of(data, path.name)).read())
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FileError(
            f"{path.name} is not valid TOML: {error}. Text needs straight quotes, and a path forward slashes."
        ) from error
    options = {_spelled(key): value for key, value in written.items()}
    if str(version := options.pop("format", FORMAT)) != str(FORMAT):
        raise FileError(f"{path.name} has format {version}, and this xlbuild reads format {FORMAT}. Upgrade xlbuild.")
    for key in _PATHS:
        if isinstance(options.get(key), str):
            options[key] = path.parent / options[key]
    given = {key: value for key, value in overrides.items() if value is not None}
    if "data" in given:
        options.pop("source", None)  # it credits the recipe's own data
    if given.get("reference") and isinstance(options.get("reference"), dict):
        given["reference"] = options["reference"] | given["reference"]
    return make_recipe(options | given, path.name)


def recipe_for(path: Path, options: Mapping[str, Any]) -> Recipe:
    """For a recipe file, or for a data file whose formula is among the options."""
    if path.suffix.lower() == ".toml":
        return _read_recipe(path, options)
    if options.get("formula") is None:
        raise OptionError(f'{path.name} needs a formula after it, such as "default ~ age + income".', option="formula")
    if options.get("data") is not None:
        raise OptionError(f"--data goes with a recipe, and {path.name} is already the data.", option="data")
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
