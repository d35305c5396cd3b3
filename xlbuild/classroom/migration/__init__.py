"""Class folders of formats 1 and 2, which store no table: it is rebuilt round the rows that were handed out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from msgspec.structs import replace

from xlbuild.classroom.manifest import FORMAT, SHARED_STEM, Manifest, Student
from xlbuild.classroom.migration.handed_out import HandedOut, Row, read_handed_out
from xlbuild.classroom.migration.rereading import rereadings
from xlbuild.classroom.prepared import population_of, prepared_table, whole_recipe
from xlbuild.classroom.samples.population import Population
from xlbuild.classroom.samples.single_file import pool_rows
from xlbuild.errors import FileError, InputError
from xlbuild.fitting import fit_recipe
from xlbuild.formula import Kind, Scalar, as_text
from xlbuild.reading import Column, Table, stored
from xlbuild.reading.table import coded
from xlbuild.textfile import digest, read_bytes

_BARE_OR = re.compile(r"([~+*:] *)\(([^()]+\|[^()<>=]+)\)")


def migrated(folder: Path, old: Manifest) -> tuple[Manifest, bytes]:
    """The manifest of today's format, and the table."""
    if not (books := _workbooks(folder, old)):
        return _read_afresh(_copy(folder, old), old)
    first = next(iter(books.values()))
    known = {number: row for book in books.values() for number, row in book.rows.items()}
    additions = [{}] if old.core else rereadings(_copy(folder, old), old, first.headers, known)
    for others in additions:
        if found := _with_the_same_terms(old, _table(old, first.headers, {**others, **known}), first.terms):
            manifest, population = found
            break
    else:
        raise FileError(f"The workbooks in {folder} do not hold the model of its manifest. Restore it from a copy.")
    table = stored.as_bytes(prepared_table(population.whole.data))
    position = {number: at for at, number in enumerate(population.whole.data.rows.numbers.tolist())}
    manifest = replace(manifest, format=FORMAT, table_sha256=digest(table))
    if old.core:
        pool = [position[number] for number in first.rows]
        return replace(manifest, core=pool[: len(old.core)], pool=pool), table
    students = [_pinned(student, books.get(student.stem), population, position) for student in old.students]
    return replace(manifest, students=students), table


def _copy(folder: Path, old: Manifest) -> Path:
    copy = folder / Path(old.data).name
    if digest(read_bytes(copy)) != old.sha256:
        raise FileError(f"{copy} has changed since the worksheets were made. Restore it from a copy.")
    return copy


def _read_afresh(copy: Path, old: Manifest) -> tuple[Manifest, bytes]:
    """With no workbook left to check it against."""
    table = stored.as_bytes(prepared_table(fit_recipe(whole_recipe(old.recipe, copy)).data))
    pool = pool_rows(population_of(old, table), old.core) if old.core else []
    return replace(old, format=FORMAT, table_sha256=digest(table), pool=pool), table


def _workbooks(folder: Path, old: Manifest) -> dict[str, HandedOut]:
    """Each student's, or one with the pool."""
    books, stems = {}, [student.stem for student in old.students]
    for stem in [SHARED_STEM, *stems] if old.core else stems:
        if book := read_handed_out(folder, stem, from_pool=bool(old.core)):
            books[stem] = book
        if books and old.core:
            break
    return books


def _table(old: Manifest, headers: Sequence[str], rows: Mapping[int, Row]) -> bytes:
    numbers = sorted(rows)
    columns = {name: _column(name, [rows[each][at] for each in numbers]) for at, name in enumerate(headers)}
    merged = {name.casefold(): groups.values() for name, groups in old.recipe.get("merge", {}).items()}
    later = {name: [as_text(v) for group in merged.get(name.casefold(), ()) for v in group] for name in headers}
    return stored.as_bytes(Table("", columns, np.array(numbers), later_levels=later))


def _column(name: str, cells: list[Scalar]) -> Column:
    texts = sorted({cell for cell in cells if isinstance(cell, str)}, key=str.casefold)
    places: dict[Scalar, float] = {text: place for place, text in enumerate(texts)}
    kind = Kind.TEXT if texts else Kind.LOGICAL if any(isinstance(cell, bool) for cell in cells) else Kind.NUMBER
    return coded(name, kind, np.array([places.get(cell, cell) for cell in cells], dtype=float), tuple(texts))


def _with_the_same_terms(old: Manifest, table: bytes, terms: list[Scalar]) -> tuple[Manifest, Population] | None:
    for amendments in _amendments(old, table):
        manifest = replace(old, amendments=amendments)
        with suppress(InputError):
            population = population_of(manifest, table)
            if [*population.whole.estimate.labels] == terms:
                return manifest, population
    return None


def _amendments(old: Manifest, table: bytes) -> Iterator[dict[str, Any]]:
    yield {}
    # A bar between two columns was OR, and is now a random effect.
    with_or = {"formula": _BARE_OR.sub(r"\1I(\2)", old.recipe["formula"])}
    yield with_or
    # The default base of a multinomial outcome is its commonest level, which another table may change.
    if old.recipe.get("model") == "multinomial":
        with suppress(InputError):
            levels = population_of(replace(old, amendments=with_or), table).whole.data.outcome.levels
            yield from ({"base": level} | each for level in levels for each in ({}, with_or))


def _pinned(student: Student, book: HandedOut | None, population: Population, position: Mapping[int, int]) -> Student:
    """With the workbook's own rows and case, unless the table draws them anyway."""
    if book is None:
        return student
    rows, drawn = [position[each] for each in book.rows], population.sample(student.id, student.draw, student.case_draw)
    is_drawn = rows == drawn.rows.tolist() and book.case == [value.item() for value in drawn.case]
    return student if is_drawn else replace(student, rows=rows, case=book.case)
