"""Writing the files of a class or of its marks, each whole or not at all."""

import os
from io import BytesIO
from pathlib import Path

import msgspec

from xlbuild.errors import InputError
from xlbuild.xlsx.book import Book
from xlbuild.xlsx.package import write


def save(path: Path, data: bytes) -> None:
    draft = path.with_name(f".xlbuild-{os.urandom(6).hex()}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. If it is open, close it and try again.") from error


def packed(book: Book) -> bytes:
    write(book, buffer := BytesIO())
    return buffer.getvalue()


def as_json(record: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(record), indent=1) + b"\n"
