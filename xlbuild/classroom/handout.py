"""`xlbuild class`: a folder of worksheets, their keys, and the manifest by which they are marked."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from xlbuild.classroom import manifest as folders
from xlbuild.classroom.course import has_table, open_course, stored_class, worksheet_of
from xlbuild.classroom.manifest import KEYS, SHARED_STEM, STUDENTS, Manifest, Student, read_manifest
from xlbuild.classroom.prepared import population_of, prepared_table, settings_of, whole_recipe
from xlbuild.classroom.roster import read_roster
from xlbuild.classroom.samples.single_file import ALPHABET, find_core, pool_rows
from xlbuild.classroom.saving import as_json, packed, save, set_aside
from xlbuild.classroom.workers import JOBS_WORTH_A_WORKER, Failure, Limits, in_workers
from xlbuild.classroom.worksheet import Worksheet
from xlbuild.errors import InputError, listed, quoted
from xlbuild.fitting import fit_recipe
from xlbuild.progress import Report
from xlbuild.reading import stored
from xlbuild.recipe import Recipe
from xlbuild.textfile import digest, read_bytes
from xlbuild.xlsx import checksum

LARGEST_SAMPLE = 5_000
_WARNING = "DO NOT HAND OUT.txt"
_WARNING_TEXT = b"These files hold the answers. Students get only the files in the students folder.\n"

File = tuple[str, Student]  # its folder, and whose it is


@dataclass(frozen=True)
class Handout:
    manifest: Manifest
    written: list[File]  # for the first time
    renewed: list[File]  # in place of an older release's
    outdated: list[Path]  # an older release's, which were left because they had been edited
    copies: list[Path]  # of the edited files of a class that was replaced
    notes: list[str]  # on how the data was read, for a new class


class _Plan(NamedTuple):
    manifest: Manifest
    table: bytes
    notes: list[str]
    worksheet: Worksheet
    stale: list[Path]  # the files of another class


def hand_out(recipe: Recipe, roster: Path | None, folder: Path, report: Report, adding: bool = False) -> Handout:
    """In a folder that holds this class already, it adds the new students and renews an older release's files.

    `adding` says that the roster may hold none but new students.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the class.")
    site, listed_students = read_roster(roster) if roster else (None, [Student("")])
    earlier = read_manifest(folder) if adding or (folder / folders.NAME).exists() else None
    report("Reading and fitting", None)

    def planned(manifest: Manifest, table: bytes, notes: list[str]) -> _Plan:
        manifest = replace(manifest, site=site, students=listed_students, tasks=recipe.tasks)
        worksheet = worksheet_of(manifest, table)
        manifest = replace(manifest, tasks=worksheet.points)
        return _Plan(manifest, table, notes, worksheet, _stale_files(folder, manifest, earlier, recipe.force, adding))

    plan = planned(*stored_class(folder), []) if earlier and _continues(earlier, recipe, folder) else None
    if plan is None or plan.stale:
        plan = planned(*_new_class(recipe, earlier.seed if earlier else None, bool(roster)))
        if earlier and not plan.stale:  # it is the folder's class after all, and a lost table may be made good
            is_same_table = plan.manifest.table_sha256 == earlier.table_sha256
            plan = planned(earlier, plan.table, []) if is_same_table else planned(*stored_class(folder), [])
    manifest, table, notes, worksheet, stale = plan
    if earlier and not stale:
        earlier = read_manifest(folder)  # it may just have been migrated
        manifest = replace(manifest, site=manifest.site or earlier.site, students=_joined(earlier, manifest))
    known = {student.id for student in earlier.students} if earlier and not stale else set()
    students = []
    for number, student in enumerate(manifest.students, start=1):
        report("Drawing samples", number / len(manifest.students))
        students.append(student if student.id in known else _drawn(student, worksheet))
    manifest = replace(manifest, students=students)
    worksheet.key(students[0])  # a fault that all keys share is found before the folder is touched

    copy, data = folder / manifest.data, read_bytes(recipe.inputs[0])
    for path, content in {copy: data, folder / folders.TABLE: table}.items():
        if path.exists() and not earlier and not recipe.force and read_bytes(path) != content:
            raise InputError(f"{path} exists, and xlbuild did not write it. Choose another folder.")
    copies = [set_aside(path, folder) for path in stale if path.is_file() and not checksum.is_intact(path)]
    for path in stale:
        path.unlink(missing_ok=True)
    # The manifest goes first: a run that is cut short can then be finished with the same seed.
    save(copy, data)
    save(folder / folders.TABLE, table)
    save(folder / folders.NAME, as_json(manifest))
    save(folder / KEYS / _WARNING, _WARNING_TEXT)
    written, renewed, outdated = [], [], []
    for file in _files(manifest):
        if not (path := _path(folder, file)).exists():
            written.append(file)
        elif checksum.is_current(path):
            continue
        elif checksum.is_intact(path):
            renewed.append(file)
        else:
            outdated.append(path)
    _write(folder, worksheet, written + renewed, report)
    return Handout(manifest, written, renewed, outdated, copies, notes)


def _continues(earlier: Manifest, recipe: Recipe, folder: Path) -> bool:
    """Whether it is plain, without reading the data, that this is the folder's class, whose table then stands."""
    return (
        bool(recipe.data)
        and (earlier.format < folders.FORMAT or has_table(folder, earlier))
        and earlier.sha256 == digest(read_bytes(recipe.inputs[0]))
        and earlier.recipe == settings_of(recipe)
        and recipe.seed in (None, earlier.seed)
        and (recipe.rows == earlier.rows or not (recipe.rows or recipe.force))
    )


def _new_class(recipe: Recipe, seed: int | None, has_roster: bool) -> tuple[Manifest, bytes, list[str]]:
    """Its manifest, with no students or tasks yet, its table, and the notes on how that was read."""
    prepared = fit_recipe(whole_recipe(settings_of(recipe), recipe.data)).data
    if not prepared.case_inputs.columns:
        raise InputError("A worksheet needs a model with at least one predictor.")
    usable = len(prepared.rows)
    rows = recipe.rows or min(usable // 2, LARGEST_SAMPLE)
    if rows > LARGEST_SAMPLE:
        raise InputError(f"A sample has at most {LARGEST_SAMPLE:,} rows, not {rows:,}. Give fewer with --rows.")
    if rows > usable - has_roster:
        raise InputError(
            f"{prepared.rows.source} has {usable:,} usable rows, too few to draw samples "
            f"of {rows:,}. Give fewer with --rows, such as {usable // 2}."
        )
    assert prepared.table.sha256
    table = stored.as_bytes(prepared_table(prepared))
    manifest = Manifest(
        seed=next(each for each in (recipe.seed, seed, secrets.randbits(63)) if each is not None),
        rows=rows,
        data=f"class-data{''.join(filter(str.isprintable, recipe.inputs[0].suffix))}",
        sha256=prepared.table.sha256,
        table_sha256=digest(table),
        recipe=settings_of(recipe),
        tasks={},
    )
    if recipe.single_file:
        population = population_of(manifest, table)
        manifest = replace(manifest, core=(core := find_core(population)), pool=pool_rows(population, core))
    return manifest, table, prepared.notes


def _stale_files(folder: Path, manifest: Manifest, earlier: Manifest | None, force: bool, adding: bool) -> list[Path]:
    """Those of another class, which only `force` may remove."""
    if earlier is None:
        taken = [path for file in _files(manifest) if (path := _path(folder, file)).exists()]
        if taken and not force:
            raise InputError(
                f"{taken[0]} exists, but {folder} has no manifest. Choose another folder, or give --force."
            )
        return taken
    keys = manifest.recipe.keys() | earlier.recipe.keys()
    differences = [key for key in sorted(keys) if manifest.recipe.get(key) != earlier.recipe.get(key)]
    fields = {"seed": "seed", "rows": "rows", "sha256": "data", "tasks": "tasks"}
    differences += [word for field, word in fields.items() if getattr(manifest, field) != getattr(earlier, field)]
    differences += ["roster"] * (not manifest.core and bool(manifest.roster) != bool(earlier.roster))
    if differences and not force:
        raise InputError(
            f"{folder} holds a class that differs in its {listed(differences)}. Choose another folder, or replace it "
            "with --force, after which files that were already handed out can no longer be marked."
        )
    is_another = bool(differences) or not (adding or _shares_students(earlier, manifest))
    if is_another and not force:
        raise InputError(
            f"The roster shares no student with the class in {folder}, so it may be another class's. Choose another "
            "folder for it. If these are late students of this class, give --add."
        )
    return list(dict.fromkeys(_path(folder, file) for file in _files(earlier) + _files(manifest))) if is_another else []


def _shares_students(earlier: Manifest, manifest: Manifest) -> bool:
    """Or one of them has no roster."""
    if not (earlier.roster and manifest.roster):
        return True
    return len(_joined(earlier, manifest)) < len(earlier.students) + len(manifest.students)


def _joined(earlier: Manifest, manifest: Manifest) -> list[Student]:
    """A student keeps the ID that drew their sample, even if the course site has since given them a better one."""
    students = {student.stem.casefold(): student for student in earlier.students}
    by_site = {student.site_id: student for student in earlier.roster if student.site_id}
    for student in manifest.students:
        known = students.get(student.stem.casefold())
        if known and known.id.casefold() != student.id.casefold():
            raise InputError(f"The IDs {quoted(known.id)} and {quoted(student.id)} would make the same file name.")
        if known := known or by_site.get(student.site_id):
            aliases = [
                each for each in dict.fromkeys([*known.aliases, student.id, *student.aliases]) if each != known.id
            ]
            site_id = student.site_id or known.site_id
            student = replace(known, name=student.name or known.name, site_id=site_id, aliases=aliases)
        students[student.stem.casefold()] = student
    return list(students.values())


def _drawn(student: Student, worksheet: Worksheet) -> Student:
    if not worksheet.pool:
        draw, case_draw = worksheet.population.first_fit(student.id)
        return replace(student, draw=draw, case_draw=case_draw)
    if not (student.id.isascii() and set(student.id.upper()) <= set(ALPHABET)):
        raise InputError(
            f"With --single-file an ID has only A to Z, digits and @._-+/, and {quoted(student.id)} has more."
        )
    return student


def _files(manifest: Manifest) -> list[File]:
    worksheets = [Student("")] if manifest.core else manifest.students
    return [(STUDENTS, student) for student in worksheets] + [(KEYS, student) for student in manifest.students]


def _path(folder: Path, file: File) -> Path:
    subfolder, student = file
    return folder / subfolder / Path(f"{student.stem or SHARED_STEM}.xlsx").name


def _write(folder: Path, worksheet: Worksheet, files: Sequence[File], report: Report) -> None:
    """No worksheet is saved until every key has been made, and so found right.

    Workers save nothing, since one that is stopped would leave its draft behind.
    """
    files = sorted(files, key=lambda file: file[0] != KEYS)
    results: Iterator[tuple[int, bytes | Failure]]
    if len(files) <= 2 * JOBS_WORTH_A_WORKER:
        results = enumerate(_made(worksheet, file) for file in files)
    else:
        results = in_workers(partial(_maker, folder), files, Limits())
    ready: dict[int, bytes | Failure] = {}
    done = 0
    for position, result in results:
        ready[position] = result
        while done in ready:
            path, made = _path(folder, files[done]), ready.pop(done)
            if isinstance(made, Failure):
                raise InputError(f"{path} was not written: {made.reason}. Run this again.")
            save(path, made)
            done += 1
            report("Writing", done / len(files))


def _made(worksheet: Worksheet, file: File) -> bytes:
    subfolder, student = file
    return packed(worksheet.key(student) if subfolder == KEYS else worksheet.blank(student))


def _maker(folder: Path) -> Callable[[File], bytes]:
    return partial(_made, open_course(folder).worksheet)
