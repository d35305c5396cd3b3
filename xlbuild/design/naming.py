"""The level that a user means: by its spelling, or by the code that a Stata or SPSS file has for it."""

import csv
import re
from collections.abc import Collection, Iterable

from xlbuild.errors import FormulaError, OptionError
from xlbuild.formula import as_text
from xlbuild.reading import Column, find, folded, tidy
from xlbuild.reading.spelling import Cures
from xlbuild.recipe import Level


def codes_of(column: Column | None) -> dict[Level, float]:
    return dict(zip(column.values.texts, column.codes, strict=False)) if column else {}


def find_level(
    wanted: Level,
    levels: Collection[Level],
    column: Column | None,
    absent: str,
    option: str | None = None,
    cures: Cures | None = None,
) -> Level:
    """A level's own spelling goes before another's code. `absent` opens the complaint."""
    wanted = tidy(wanted) if isinstance(wanted, str) else wanted
    if folded(wanted) not in map(folded, levels):
        coded = (level for level, code in codes_of(column).items() if as_text(wanted) in (as_text(code), str(code)))
        wanted = next(coded, wanted)
    kind = OptionError if option else FormulaError
    return find(wanted, levels, absent, option, column.name if column else None, kind, cures)


def differ_only_in_case(levels: Iterable[Level]) -> bool:
    """Whether any two do, as AA and Aa."""
    spellings = {as_text(level) for level in levels}
    return len(set(map(folded, spellings))) < len(spellings)


def split_levels(text: str, levels: Collection[Level]) -> list[Level]:
    """A list with commas between the levels, which may hold commas too, in quotes or not."""

    def tight(spelling: Level) -> str:
        return re.sub(r" ?, ?", ",", tidy(as_text(spelling)))

    known = {tight(level).casefold(): level for level in levels} | {tight(level): level for level in levels}

    def level_of(pieces: list[str]) -> Level | None:
        spelling = tight(",".join(pieces))
        return known.get(spelling, known.get(spelling.casefold()))

    pieces = next(csv.reader([tidy(text)[: csv.field_size_limit()]], skipinitialspace=True))
    for each in (text.split(","), pieces):
        if len(each) == len(levels) and all(level_of([piece]) is not None for piece in each):
            return list(each)
    found: list[Level] = []
    while pieces:
        # The longest run of pieces that is a level, or else one piece, for the complaint to name.
        size = next((n for n in range(min(len(pieces), 50), 1, -1) if level_of(pieces[:n]) is not None), 1)
        found.append((level_of(pieces[:size]) or "") if size > 1 else pieces[0])
        pieces = pieces[size:]
    return found
