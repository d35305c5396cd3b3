"""Recalculate a saved workbook in an engine, compare the results, and lint it for what Excel rejects."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile

from xlbuild import names
from xlbuild.checking.engines import ENGINES, Reader, recalculated
from xlbuild.checking.lint import lint
from xlbuild.checking.rounding import COARSEST_PRECISION, stale_cells
from xlbuild.checking.stored import StoredBook, positions, read_stored
from xlbuild.errors import FileError, InputError, OptionError, quoted, suggestion
from xlbuild.formula import Place, Ref, Scalar
from xlbuild.reading.spreadsheet import require_sane_size
from xlbuild.sheets import checks
from xlbuild.textfile import read_bytes
from xlbuild.workbooks.blank.names import PASTE_AREA
from xlbuild.workbooks.blank.paste import NOTHING_YET

FINEST_PRECISION = 1e-9
MOST_NAMED = 10


@dataclass(frozen=True)
class Finding:
    subject: str
    count: int
    faults: list[str]


@dataclass(frozen=True)
class Findings:
    heading: str
    findings: list[Finding]

    @property
    def passed(self) -> bool:
        return not any(finding.faults for finding in self.findings)

    def __str__(self) -> str:
        lines = [self.heading, "", f"{'':<42}{'Checked':>10}{'Faults':>10}"]
        lines += [f"{each.subject:<42}{each.count:>10,}{len(each.faults):>10,}" for each in self.findings]
        for each in (each for each in self.findings if each.faults):
            lines += ["", f"{each.subject}:", *(f"  {fault}" for fault in each.faults[:MOST_NAMED])]
            if others := each.faults[MOST_NAMED:]:
                lines.append(f"  and {len(others):,} more")
        return "\n".join([*lines, "", "Passed." if self.passed else "Failed."])


def check_workbook(path: Path, engine: str = "ironcalc") -> Findings:
    if engine not in ENGINES:
        message = f"There is no engine {quoted(engine)}. {suggestion(engine, ENGINES)}"
        raise OptionError(message, option="engine", values=ENGINES)
    try:
        require_sane_size(read_bytes(path), path.name)
        book = read_stored(path)
        agreement, sheets = book.named(names.AGREEMENT.key), list(book.sheets.values())
    except InputError:
        raise
    except (BadZipFile, KeyError, IndexError, ParseError, ValueError, zlib.error) as error:
        raise FileError(f"{path.name} is not an .xlsx workbook, or it is damaged.") from error
    is_blank = book.named(PASTE_AREA.key) is not None  # Python has no figures for data that it never saw
    if not is_blank and (agreement is None or agreement.sheet not in book.sheets):
        raise FileError(f"{path.name} has no Checks sheet with Python's figures. Give a workbook that xlbuild wrote.")
    rules = Finding("Formulas and cells against Excel's rules", sum(len(s.values) for s in sheets), list(lint(book)))
    try:
        read = recalculated(path, engine)
    except InputError:
        if not rules.faults:
            raise
        return Findings(f"{path.name}, which {engine} could not open", [rules])
    stated = _value_of(names.PRECISION, book, read)
    precision = min(max(stated if isinstance(stated, float) else 0, FINEST_PRECISION), COARSEST_PRECISION)
    stale = stale_cells(book, read, precision, partial(recalculated, path, engine))
    findings = [Finding("Formulas against their stored values", sum(len(s.calculated) for s in sheets), stale)]
    if agreement:
        unlike = list(_unlike_python(agreement, book, read))
        findings.append(Finding("Results against Python's", agreement.rows, unlike))
    findings += [Finding("The workbook's own checks", 1, list(_failed_checks(book, read))), rules]
    return Findings(f"{path.name}, recalculated in {engine}, to a relative {precision:g}", findings)


def _value_of(name: Ref, book: StoredBook, read: Reader) -> Scalar:
    place = book.named(name.key)
    return read(place.sheet, place.row, place.column) if place and place.sheet in book.sheets else None


def _unlike_python(agreement: Place, book: StoredBook, read: Reader) -> Iterator[str]:
    edited = " (Data has been edited)" if _value_of(names.DATA_CHANGED, book, read) else ""
    for row, column in positions(agreement):
        if read(agreement.sheet, row, column) != checks.SAME:
            label, python, live = (read(agreement.sheet, row, each) for each in (1, 2, 3))
            yield f"{Place(agreement.sheet, row, 3)}: {label} is {quoted(live)}, in Python {quoted(python)}{edited}"


def _failed_checks(book: StoredBook, read: Reader) -> Iterator[str]:
    status = str(_value_of(names.STATUS, book, read))
    if _value_of(names.ALL_CHECKS_PASS, book, read) != 1 and not status.startswith(NOTHING_YET):
        yield f"{book.named(names.ALL_CHECKS_PASS.key)}: {status}"
