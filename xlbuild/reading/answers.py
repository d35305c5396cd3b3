"""The options that answer reading's questions: `skip`, `missing` and `exact`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xlbuild.errors import OptionError, quoted
from xlbuild.formula import as_text
from xlbuild.reading.spelling import find_column, folded
from xlbuild.recipe import Level, Recipe

_NO_OTHERS = ("none", "only")
_ROWS = re.compile(r"(\d{1,7})(?: ?[-:] ?(\d{1,7}))?")


@dataclass(frozen=True)
class Blanks:
    """The values that the user named as a column's blanks. With any such word, nothing more is asked."""

    named: tuple[str, ...]
    are_all: bool  # whether the usual words, such as NA, are then levels like any other


@dataclass(frozen=True)
class Answers:
    skipped: frozenset[int]
    keeps_other_rows: bool
    exact: frozenset[str]
    merges_other_spellings: bool
    _missing: dict[str, list[str]]  # by column, and under "" for the whole file

    @staticmethod
    def of(recipe: Recipe, names: Sequence[str]) -> "Answers":
        rows, keeps = _listed(recipe.skip, ())
        columns, merges = _listed(recipe.exact, names)
        exact = frozenset(find_column(each, names, "--exact: there is no column", "exact") for each in columns)
        # A code that is to have a bin of its own is no blank, and needs no question.
        coded = (
            name for name in names for key, bins in recipe.bins.items() if bins.special and folded(key) == folded(name)
        )
        missing = {name: list[str]() for name in coded} | _missing(recipe, names)
        return Answers(frozenset().union(*map(_rows, rows)), keeps, exact, merges, missing)

    def blanks(self, name: str) -> Blanks | None:
        own, shared = self._missing.get(name), self._missing.get("")
        if own is None and shared is None:
            return None
        named = [value for values in (own, shared) for value in values or () if value]
        return Blanks(tuple(named), are_all=own is not None or not named)


def with_earlier_answers(option: str, answer: Any, recipe: Recipe, names: Sequence[str]) -> Any:
    """A cure takes its option's place, so it must repeat what the option says already."""
    if option == "missing":
        return _missing(recipe, names) | answer
    if option not in ("skip", "exact"):
        return answer
    entries, are_all = _listed(getattr(recipe, option), names)
    return [*entries, *answer, "only"] if are_all else [*entries, *answer]


def _values(option: Level | Sequence[Level], names: Sequence[str] = ()) -> list[str]:
    if isinstance(option, str):
        return [option] if folded(option) in map(folded, names) else [each.strip() for each in option.split(",")]
    return [as_text(each) for each in (option if isinstance(option, Sequence) else [option])]


def _listed(option: Level | Sequence[Level] | None, names: Sequence[str]) -> tuple[list[str], bool]:
    """The entries, and whether there are to be no others."""
    words = [] if option is None else [word for word in _values(option, names) if word]
    entries = [word for word in words if word in names or folded(word) not in _NO_OTHERS]
    return entries, option is not None and (not words or len(entries) < len(words))


def _rows(entry: str) -> range:
    found = _ROWS.fullmatch(entry)
    rows = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
    if not rows:
        message = f"--skip takes rows as a spreadsheet numbers them, such as 2,3 or 90-95, not {quoted(entry)}."
        raise OptionError(message, option="skip")
    return rows


def _missing(recipe: Recipe, names: Sequence[str]) -> dict[str, list[str]]:
    """A list's entries may be COLUMN=VALUE,VALUE, as flags give them."""
    option = recipe.missing
    if option is None:
        return {}
    if isinstance(option, dict):
        pairs = [(column, value) for column, values in option.items() for value in _values(values) or [""]]
    else:
        typed = [option] if isinstance(option, str) else _values(option) or [""]
        entries = [entry.rpartition("=") for entry in typed]
        pairs = [(column, value) for column, _, values in entries for value in _values(values)]
    found: dict[str, list[str]] = {}
    for column, value in pairs:
        name = find_column(column, names, "--missing: there is no column", "missing") if column else ""
        found.setdefault(name, []).append(value)
    return found
