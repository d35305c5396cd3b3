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
from xlbuild.errors import (
    DataError,
    FormulaError,
    LimitError,
    OptionError,
    OutputError,
    counted,
    listed,
    printable,
    quoted,
    unless_forced,
)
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
    folder: Path
    mode: str
    rows: int  # of each sample
    seed: int
    tasks: dict[str, float]  # with their points
    written: list[Path]  # for the first time
    renewed: list[Path]  # in place of an older release's
    outdated: list[Path]  # an older release's, which were left because they had been edited
    copies: list[Path]  # of the edited files of a class that was replaced
    notes: list[str]  # on how the data was read, for a new class

    def __str__(self) -> str:
        lines = list(self.notes)
        if self.written or not self.renewed:
            facts = f"{self.mode} mode, {counted(self.rows, 'row')} each, out of {sum(self.tasks.values()):g} points"
            lines.append(f"Wrote {_tally(self.written)}: {facts}.")
        if self.renewed:
            lines.append(
                f"Renewed {_tally(self.renewed)} that an older xlbuild wrote, with the same samples. "
                "Files that were already handed out are still marked."
            )
        if self.outdated:
            lines.append(
                "An older xlbuild wrote these, but they were changed, so they are left. "
                "To renew one, move it away first:"
            )
            lines += [f"  {path}" for path in self.outdated]
        if self.copies:
            lines.append("Files of the replaced class had been edited. They are kept as:")
            lines += [f"  {path}" for path in self.copies]
        lines.append(f"Hand out only what is in {self.folder / STUDENTS}. Keep the rest private: marking needs it.")
        return "\n".join([*lines, f'Then run: xlbuild grade "{self.folder}" SUBMISSIONS'])


def _tally(paths: Sequence[Path]) -> str:
    keys = sum(path.parent.name == KEYS for path in paths)
    return f"{counted(len(paths) - keys, 'worksheet')} and {counted(keys, 'key')}"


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
        raise OutputError(f"{folder} is a file. Give a folder for the class.", option="output")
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
            raise OutputError(f"{path} exists, and xlbuild did not write it. Choose another folder.", option="output")
    copies = [set_aside(path, folder) for path in stale if path.is_file() and not checksum.is_intact(path)]
    for path in stale:
        path.unlink(missing_ok=True)
    # The manifest goes first: a run that is cut short can then be finished with the same seed.
    save(copy, data)
    save(folder / folders.TABLE, table)
    save(folder / folders.NAME, as_json(manifest))
    save(folder / KEYS / _WARNING, _WARNING_TEXT)
    files = _files(folder, manifest)
    written = [path for path in files if not path.exists()]
    older = [path for path in files if path.exists() and not checksum.is_current(path)]
    renewed = [path for path in older if checksum.is_intact(path)]
    outdated = [path for path in older if path not in renewed]
    _write(folder, worksheet, {path: files[path] for path in written + renewed}, report)
    return Handout(
        folder, recipe.mode, manifest.rows, manifest.seed, manifest.tasks, written, renewed, outdated, copies, notes
    )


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
    if prepared.binned or recipe.scorecard:
        raise FormulaError("A worksheet cannot bin with woe(). Band the column with cut() instead.")
    if not prepared.case_inputs.columns:
        raise FormulaError("A worksheet needs a model with at least one predictor.")
    usable = len(prepared.rows)
    rows = recipe.rows or min(usable // 2, LARGEST_SAMPLE)
    if rows > LARGEST_SAMPLE:
        message = f"A sample has at most {LARGEST_SAMPLE:,} rows, not {rows:,}. Give fewer with --rows."
        raise LimitError(message, option="rows", values=[min(usable // 2, LARGEST_SAMPLE)])
    if rows > usable - has_roster:
        message = (
            f"{prepared.rows.source} has {usable:,} usable rows, too few to draw samples "
            f"of {rows:,}. Give fewer with --rows, such as {usable // 2}."
        )
        raise OptionError(message, option="rows", values=[usable // 2])
    assert prepared.table.sha256
    table = stored.as_bytes(prepared_table(prepared))
    manifest = Manifest(
        seed=next(each for each in (recipe.seed, seed, secrets.randbits(63)) if each is not None),
        rows=rows,
        data=f"class-data{printable(recipe.inputs[0].suffix)}",
        sha256=prepared.table.sha256,
        table_sha256=digest(table),
        recipe=settings_of(recipe),
        tasks={},
    )
    if recipe.single_file:
        population = population_of(manifest, table)
        core = find_core(population)
        manifest = replace(manifest, core=core, pool=pool_rows(population, core))
    return manifest, table, prepared.notes


def _stale_files(folder: Path, manifest: Manifest, earlier: Manifest | None, force: bool, adding: bool) -> list[Path]:
    """Those of another class, which only `force` may remove."""
    if earlier is None:
        taken = [path for path in _files(folder, manifest) if path.exists()]
        if taken and not force:
            raise unless_forced(
                f"{taken[0]} exists, but {folder} has no manifest. Choose another folder, or give --force."
            )
        return taken
    keys = manifest.recipe.keys() | earlier.recipe.keys()
    differences = [key for key in sorted(keys) if manifest.recipe.get(key) != earlier.recipe.get(key)]
    fields = {"seed": "seed", "rows": "rows", "sha256": "data", "tasks": "tasks"}
    differences += [word for field, word in fields.items() if getattr(manifest, field) != getattr(earlier, field)]
    if not manifest.core and bool(manifest.roster) != bool(earlier.roster):
        differences.append("roster")
    if differences and not force:
        raise unless_forced(
            f"{folder} holds a class that differs in its {listed(differences)}. Choose another folder, or replace it "
            "with --force, after which files that were already handed out can no longer be marked."
        )
    is_another = bool(differences) or not (adding or _shares_students(earlier, manifest))
    if is_another and not force:
        message = (
            f"The roster shares no student with the class in {folder}, so it may be another class's. Choose another "
            "folder for it. If these are late students of this class, give --add."
        )
        raise OutputError(message, option="add", values=[True])
    return list(_files(folder, earlier) | _files(folder, manifest)) if is_another else []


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
            raise DataError(f"The IDs {quoted(known.id)} and {quoted(student.id)} would make the same file name.")
        known = known or by_site.get(student.site_id)
        if known:
            ids = dict.fromkeys([*known.aliases, student.id, *student.aliases])
            aliases = [each for each in ids if each != known.id]
            site_id = student.site_id or known.site_id
            student = replace(known, name=student.name or known.name, site_id=site_id, aliases=aliases)
        students[student.stem.casefold()] = student
    return list(students.values())


def _drawn(student: Student, worksheet: Worksheet) -> Student:
    if not worksheet.pool:
        draw, case_draw = worksheet.population.first_fit(student.id)
        return replace(student, draw=draw, case_draw=case_draw)
    if not (student.id.isascii() and set(student.id.upper()) <= set(ALPHABET)):
        message = f"With --single-file an ID has only A to Z, digits and @._-+/, and {quoted(student.id)} has more."
        raise DataError(message, option="single_file", values=[False])
    return student


def _files(folder: Path, manifest: Manifest) -> dict[Path, File]:
    worksheets = [Student("")] if manifest.core else manifest.students
    files = [(STUDENTS, student) for student in worksheets] + [(KEYS, student) for student in manifest.students]
    return {folder / sub / Path(f"{each.stem or SHARED_STEM}.xlsx").name: (sub, each) for sub, each in files}


def _write(folder: Path, worksheet: Worksheet, wanted: dict[Path, File], report: Report) -> None:
    """No worksheet is saved until every key has been made, and so found right.

    Workers save nothing, since one that is stopped would leave its draft behind.
    """
    paths = sorted(wanted, key=lambda path: path.parent.name != KEYS)
    files = [wanted[path] for path in paths]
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
            path, made = paths[done], ready.pop(done)
            if isinstance(made, Failure):
                raise OutputError(f"{path} was not written: {made.reason}. Run this again.")
            save(path, made)
            done += 1
            report("Writing", done / len(files))


def _made(worksheet: Worksheet, file: File) -> bytes:
    subfolder, student = file
    return packed(worksheet.key(student) if subfolder == KEYS else worksheet.blank(student))


def _maker(folder: Path) -> Callable[[File], bytes]:
    return partial(_made, open_course(folder).worksheet)
