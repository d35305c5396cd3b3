"""Writing the files of a class or of its marks, each whole or not at all."""

from io import BytesIO
from itertools import count
from pathlib import Path

import msgspec

from xlbuild.textfile import read_bytes
from xlbuild.xlsx import Book
from xlbuild.xlsx.destination import drafting
from xlbuild.xlsx.package import write

EDITED = "edited"


def save(path: Path, data: bytes) -> None:
    with drafting(path) as file:
        file.write(data)


def set_aside(path: Path, folder: Path) -> Path:
    """Copy a file of the folder's that was edited by hand, and is to be replaced. No copy ever replaces another."""
    place = folder / EDITED / path.relative_to(folder)
    numbered = (place.with_stem(f"{place.stem}-{n}") for n in count(1))
    copy = next(each for each in numbered if not each.exists())
    save(copy, read_bytes(path))
    return copy


def packed(book: Book) -> bytes:
    buffer = BytesIO()
    write(book, buffer)
    return buffer.getvalue()


def as_json(record: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"
