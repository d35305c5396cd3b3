"""The folder's copy of the data, read so as to agree with the rows that were handed out."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

from xlbuild.classroom.manifest import Manifest
from xlbuild.classroom.migration.handed_out import Row
from xlbuild.classroom.prepared import whole_recipe
from xlbuild.errors import InputError
from xlbuild.formula import Scalar, as_text
from xlbuild.reading import Use, folded
from xlbuild.reading.files import open_source
from xlbuild.reading.numbers import readings

MOST_LEVELS = 30

_UNREADABLE = "\0"


def rereadings(
    path: Path, manifest: Manifest, headers: Sequence[str], known: Mapping[int, Row]
) -> Iterator[dict[int, Row]]:
    """The rows to add to the known ones, from all of the file's down to none."""
    seen = [set(column) - {None} for column in zip(*known.values(), strict=True)]
    best: dict[int, Row] = {}
    most = len(known) // 2
    for mark, skip in product(".,", (None, "none")):
        with suppress(InputError):
            rows = _read(path, {**manifest.recipe, "decimal": mark, "skip": skip}, headers, seen)
            agreeing = sum(_agree(rows.get(number), row) for number, row in known.items())
            if agreeing > most:
                best, most = rows, agreeing
        if most == len(known):
            break
    yield best
    # Each sample was fitted, so it has every level of the model.
    levels = {at: {*each, None} for at, each in enumerate(seen) if len(each) <= min(MOST_LEVELS, len(known) / 4)}
    yield {number: row for number, row in best.items() if all(row[at] in each for at, each in levels.items())}
    yield {}


def _read(path: Path, settings: dict[str, object], headers: Sequence[str], seen: list[set[Scalar]]) -> dict[int, Row]:
    """With an answer to every question."""
    texts = [name for name, values in zip(headers, seen, strict=True) if any(isinstance(v, str) for v in values)]
    recipe = whole_recipe(settings | {"missing": "NA", "exact": [*texts, "only"]}, path)
    table = open_source(recipe, None, headers).read(dict.fromkeys(headers, Use.LEVELS))
    columns = [
        _conformed(table.columns[name].values.tolist(), values, str(settings["decimal"]))
        for name, values in zip(headers, seen, strict=True)
    ]
    rows = zip(table.row_numbers.tolist(), zip(*columns, strict=True), strict=True)
    return {number: row for number, row in rows if _UNREADABLE not in row}


def _conformed(cells: list[Scalar], seen: set[Scalar], mark: str) -> list[Scalar]:
    """Of the kind, and in the spelling, that the workbooks have."""
    like = next(iter(seen), 0.0)
    spellings = {folded(each): each for each in seen if each is not None}
    truths = {"true": 1.0, "false": 0.0}

    def conformed(cell: float | str | bool) -> Scalar:
        if isinstance(like, str):
            return spellings.setdefault(folded(cell), as_text(cell))
        if isinstance(cell, str):
            found = readings(cell) or dict.fromkeys(mark, truths.get(folded(cell), math.nan))
            cell = found.get(mark, next(iter(found.values())))
        return _UNREADABLE if math.isnan(cell) else bool(cell) if isinstance(like, bool) else float(cell)

    each = {cell: conformed(cell) for cell in dict.fromkeys(cells) if cell is not None}
    return [None if cell is None else each[cell] for cell in cells]


def _agree(found: Row | None, known: Row) -> bool:
    return found is not None and all(
        math.isclose(a, b, rel_tol=1e-12) if isinstance(a, float) and isinstance(b, float) else a == b
        for a, b in zip(found, known, strict=True)
    )
