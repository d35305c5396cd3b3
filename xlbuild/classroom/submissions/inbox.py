"""The submitted files, from a folder or a course site's zip, copied into a scratch folder under names of our own."""

import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from xlbuild.classroom.marks import Upload
from xlbuild.errors import FileError, LimitError
from xlbuild.textfile import digest

LARGEST_FILE, LARGEST_TOTAL, MOST_FILES = 30_000_000, 10_000_000_000, 20_000
ZIP_FAULTS = (BadZipFile, OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError)

_CANVAS = re.compile(r"(?:(?P<sender>[^_]*)_)??(?:late_)?(?P<id>\d+)_(\d+_.+|text\.html|link\.html)", re.IGNORECASE)
_MOODLE = re.compile(r"(?P<sender>[^_]*)_(?P<id>\d+)_assignsubmission_")
_CLUTTER = re.compile(r"(.*/)?(__MACOSX/.*|\.[^/]*|~\$[^/]*|thumbs\.db|desktop\.ini|DO NOT HAND OUT\.txt)", re.I)

Opener = Callable[[], IO[bytes]]


@dataclass(frozen=True)
class Arrival:
    upload: Upload
    path: Path | None  # in the scratch folder
    problem: str = ""


def collect(source: Path, scratch: Path, passing_over: list[Path]) -> list[Arrival]:
    arrivals: list[Arrival] = []
    total = 0
    for name, data, problem in _contents(_entries(source, passing_over)):
        total += len(data)
        if total > LARGEST_TOTAL or len(arrivals) == MOST_FILES:
            raise LimitError(
                f"{source} holds more than the limit of {MOST_FILES:,} files or {LARGEST_TOTAL / 1e9:g} GB."
            )
        path = None if problem else scratch / str(len(arrivals))
        if path:
            path.write_bytes(data)
        arrivals.append(Arrival(_upload(name, digest(data) if data else ""), path, problem))
    if not arrivals:
        raise FileError(f"{source} holds no files to mark.")
    return arrivals


def _entries(source: Path, passing_over: list[Path]) -> Iterator[tuple[str, Opener | None]]:
    if not source.exists():
        raise FileError(f"There is no folder or file {source}. Check its name.")
    if not source.is_dir():
        yield from _file(source.name, source, is_source=True)
        return
    apart = [folder.resolve() for folder in passing_over if source.resolve() in folder.resolve().parents]
    for path in sorted(source.rglob("*")):
        name = path.relative_to(source).as_posix()
        if path.is_symlink():
            yield name, None
        elif path.is_file() and not any(folder in path.resolve().parents for folder in apart):
            yield from _file(name, path, is_source=False)


def _file(name: str, path: Path, is_source: bool) -> Iterator[tuple[str, Opener | None]]:
    if archive := _archive(path):
        with archive:
            yield from _members(archive, "" if is_source else f"{name}/")
    elif is_source and path.suffix.lower() == ".zip":
        raise FileError(f"{name} is damaged, or it is not a zip of submissions. Download it again.")
    else:
        yield name, lambda: path.open("rb")


def _archive(file: Path | IO[bytes]) -> ZipFile | None:
    """If it is a zip of files. A workbook is a zip too, but of its own parts."""
    try:
        archive = ZipFile(file)
    except ZIP_FAULTS:
        return None
    if {"[Content_Types].xml", "xl/workbook.xml", "mimetype", "Index/Document.iwa"}.isdisjoint(archive.namelist()):
        return archive
    archive.close()
    return None


def _members(archive: ZipFile, prefix: str) -> Iterator[tuple[str, Opener | None]]:
    for member in sorted(archive.infolist(), key=lambda each: each.filename):
        if not member.is_dir():
            yield prefix + member.filename.replace("\\", "/"), partial(_opened, archive, member)


def _opened(archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # Python cannot bound what the others unpack to
        raise BadZipFile(member.filename)
    return archive.open(member)


def _contents(entries: Iterator[tuple[str, Opener | None]], nested: bool = False) -> Iterator[tuple[str, bytes, str]]:
    """Each file's name, and its bytes or what is wrong. A student's own zip is opened, but no zip within that."""
    for name, opener in entries:
        if _CLUTTER.fullmatch(name):
            continue
        data, problem = _read(opener)
        if not nested and name.lower().endswith(".zip") and (archive := _archive(BytesIO(data))):
            if sum(member.file_size for member in archive.infolist()) > LARGEST_FILE or len(archive.infolist()) > 100:
                yield name, b"", f"it holds more than the limit of 100 files or {LARGEST_FILE // 10**6} MB"
            else:
                yield from _contents(_members(archive, f"{name}/"), nested=True)
        else:
            yield name, data, problem


def _read(opener: Opener | None) -> tuple[bytes, str]:
    if opener is None:
        return b"", "it is a link to another file"
    try:
        with opener() as file:
            data = file.read(LARGEST_FILE + 1)
    except ZIP_FAULTS:
        return b"", "it is damaged or locked"
    if len(data) > LARGEST_FILE:
        return b"", f"it is larger than the limit of {LARGEST_FILE // 10**6} MB"
    return data, "" if data else "it is empty"


def _upload(name: str, sha256: str) -> Upload:
    name = "".join(letter if letter.isprintable() else "?" for letter in name)[:500]
    parts = PurePosixPath(name).parts
    if found := next(filter(None, map(_MOODLE.match, parts)), None):
        return Upload(name, sha256, "moodle", found["id"], found["sender"])
    if found := next(filter(None, map(_CANVAS.fullmatch, parts)), None):
        return Upload(name, sha256, "canvas", found["id"], found["sender"] or "")
    return Upload(name, sha256)


def name_on_site(upload: Upload) -> str:
    """The part of the file's path that the course site wrote."""
    pattern = _MOODLE if upload.site == "moodle" else _CANVAS
    found = next(filter(None, map(pattern.match, PurePosixPath(upload.name).parts)))
    return found[0]
