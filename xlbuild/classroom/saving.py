"""Writing the files of a class or of its marks, each whole or not at all."""

from io import BytesIO
from pathlib import Path

import msgspec

from xlbuild.xlsx.book import Book
from xlbuild.xlsx.destination import drafting
from xlbuild.xlsx.package import write


def save(path: Path, data: bytes) -> None:
    with drafting(path) as file:
        file.write(data)


def packed(book: Book) -> bytes:
    write(book, buffer := BytesIO())
    return buffer.getvalue()


def as_json(record: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"
