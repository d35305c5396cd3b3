"""A checksum by which xlbuild knows a workbook of its own that nobody has changed, and the release that wrote it.

A document property holds a digest of the other parts' checksums. Any program that saves the
workbook rewrites those parts, and the digest no longer fits.
"""

import hashlib
import re
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from xlbuild import __version__

PART, PROPERTY, PLACEHOLDER = "docProps/custom.xml", "xlbuild seal", "not yet sealed"

_RELEASE = re.compile(rb">[0-9a-f]{64} ([^<]+)<")
_FAULTS = (BadZipFile, KeyError, zlib.error)


def filled_in(properties: bytes, archive: ZipFile) -> bytes:
    """The properties' XML, once the archive has all the other parts."""
    return properties.replace(PLACEHOLDER.encode(), b"%b %b" % (_digest(archive), __version__.encode()))


def _digest(archive: ZipFile) -> bytes:
    parts = sorted(f"{i.filename} {i.file_size} {i.CRC}" for i in archive.infolist() if i.filename != PART)
    return hashlib.sha256("\n".join(parts).encode()).hexdigest().encode()


def is_intact(path: Path) -> bool:
    try:
        with ZipFile(path) as archive, archive.open(PART) as properties:
            return _digest(archive) in properties.read(10_000)
    except _FAULTS:
        return False


def is_current(path: Path) -> bool:
    """Whether this release or a later one wrote it, changed or not. Before 0.4.0 the checksum named none."""
    try:
        with ZipFile(path) as archive, archive.open(PART) as properties:
            found = _RELEASE.search(properties.read(10_000))
    except _FAULTS:
        return False
    return found is not None and _numbers(found[1]) >= _numbers(__version__.encode())


def _numbers(release: bytes) -> list[int]:
    return [int(each) for each in re.findall(rb"\d+", release)[:3]]
