"""Files that users bring: their bytes, and their text. And the CSV that they take away."""

import codecs
import csv
import hashlib
from collections.abc import Iterable, Sequence
from io import BytesIO, StringIO, TextIOWrapper
from pathlib import Path

from xlbuild.errors import FileError, LimitError

LARGEST = 2_000_000_000  # bytes, on disk or unpacked


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > LARGEST:
            raise LimitError(f"{path.name} is larger than the limit of {LARGEST / 1e9:g} GB.")
        return path.read_bytes()
    except FileNotFoundError as error:
        raise FileError(f"There is no file {path}. Check its name and folder.") from error
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from error


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def encoding_of(data: bytes, name: str, given: str | None = None) -> str:
    from charset_normalizer import from_bytes  # --help need not wait for it

    if given:
        try:
            data.decode(given)
        except (LookupError, ValueError) as error:
            raise FileError(f"{name} cannot be read with --encoding {given}: {error}.", option="encoding") from error
        return codecs.lookup(given).name.replace("utf-8-sig", "utf-8").replace("utf-8", "utf_8_sig")
    # They come best first. But bytes that are valid UTF-8 are that, however odd their signs may look.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1)
    found = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if found is None:
        message = (
            f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8, or for data give its --encoding."
        )
        raise FileError(message, option="encoding")
    return found.encoding.replace("utf_8", "utf_8_sig")


def decoded(data: bytes, encoding: str) -> TextIOWrapper:
    return TextIOWrapper(BytesIO(data), encoding)


def as_csv(rows: Iterable[Sequence[str]], delimiter: str = ",", bom: bool = True) -> bytes:
    """Without the byte-order mark, Excel misreads accents."""
    text = StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue().encode("utf-8-sig" if bom else "utf-8", errors="replace")


def inert(text: str) -> str:
    """So that a spreadsheet that opens the CSV does not take it for a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
