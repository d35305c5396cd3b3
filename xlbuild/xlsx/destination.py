"""Putting a workbook on disk so that nothing is lost."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from xlbuild.errors import OutputError, unless_forced
from xlbuild.xlsx import checksum


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        advice = " If it is open in Excel, close it and try again." if isinstance(error, PermissionError) else ""
        raise OutputError(f"Cannot write {path}: {error.strerror}.{advice}") from error


def require_no_input(path: Path, inputs: Sequence[Path]) -> None:
    with _writing(path):
        if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
            message = f"{path} is the input, which xlbuild never replaces. Choose another name."
            raise OutputError(message, option="output")


def require_replaceable(path: Path, inputs: Sequence[Path], force: bool) -> None:
    with _writing(path):
        if path.is_dir():
            message = f"{path} is a folder. Give the workbook's name, such as {path / 'model.xlsx'}."
            raise OutputError(message, option="output")
        require_no_input(path, inputs)
        if path.suffix.lower() != ".xlsx":
            raise OutputError(f"{path} must end in .xlsx, or Excel will not open it.", option="output")
        if not path.exists():
            return
        # Excel and LibreOffice leave these beside a file while it is open, on every system.
        for lock in (f"~${path.name}", f".~lock.{path.name}#"):
            if path.with_name(lock).exists():
                raise OutputError(
                    f"{path} is open in Excel or another program. Close it and try again. "
                    f"If it is not open, delete the leftover file {lock} beside it."
                )
        if not force and not checksum.is_intact(path):
            raise unless_forced(
                f"{path} exists, and xlbuild did not write it or it has been changed since. "
                "Choose another name, or replace it with --force."
            )


@contextmanager
def drafting(path: Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is complete."""
    with _writing(path):
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = target.with_name(f".xlbuild-{os.urandom(6).hex()}.tmp")
        try:
            with draft.open("xb") as file:
                yield file
            if target.exists():
                draft.chmod(target.stat().st_mode)  # a private file stays private
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
