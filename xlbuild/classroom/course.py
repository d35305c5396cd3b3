"""A class folder, opened: its manifest, and the worksheet that follows from it."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from xlbuild.classroom.manifest import FORMAT, NAME, TABLE, Manifest, read_manifest
from xlbuild.classroom.migration import migrated
from xlbuild.classroom.prepared import population_of
from xlbuild.classroom.samples.single_file import Pool
from xlbuild.classroom.saving import as_json, save
from xlbuild.classroom.worksheet import Worksheet
from xlbuild.errors import FileError, InputError
from xlbuild.textfile import digest, read_bytes


@dataclass(frozen=True, eq=False)
class Course:
    manifest: Manifest
    worksheet: Worksheet


def open_course(folder: Path) -> Course:
    manifest, table = stored_class(folder)
    return Course(manifest, worksheet_of(manifest, table))


def stored_class(folder: Path) -> tuple[Manifest, bytes]:
    """The manifest and the table. A folder of an older format is brought up to date, where it can be written to."""
    manifest = read_manifest(folder)
    if manifest.format < FORMAT:
        manifest, table = migrated(folder, manifest)
        with suppress(InputError):
            save(folder / TABLE, table)
            save(folder / NAME, as_json(manifest))
        return manifest, table
    if not has_table(folder, manifest):
        raise FileError(
            f"{folder / TABLE} is lost, or has changed since the worksheets were made. Restore it from a copy, or run "
            "the same class command again."
        )
    return manifest, read_bytes(folder / TABLE)


def has_table(folder: Path, manifest: Manifest) -> bool:
    return (folder / TABLE).is_file() and digest(read_bytes(folder / TABLE)) == manifest.table_sha256


def worksheet_of(manifest: Manifest, table: bytes) -> Worksheet:
    population = population_of(manifest, table)
    pool = Pool(population, manifest.core, np.array(manifest.pool)) if manifest.core else None
    return Worksheet(population, pool, manifest.tasks, bool(manifest.roster))
