"""Spreadsheet programs, each forced to recalculate a file from its formulas alone."""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from zipfile import ZipFile

import ironcalc
from openpyxl.utils import coordinate_to_tuple

from xlbuild.checking.stored import Error, contents, is_within, read_stored
from xlbuild.errors import FileError, OptionError
from xlbuild.formula import Place, Scalar

Reader = Callable[[str, int, int], Scalar]  # sheet, row, column

_FORMULA = re.compile(rb'(<c r="(\w+)"[^>]*>)<f(?:[^>]*/>|[^>]*>[^<]*</f>)')
# Without this setting a conversion merely echoes the stored values.
_ALWAYS_RECALCULATE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode" oor:op="fuse"><value>0</value></prop>
</item>
</oor:items>
"""
_LIBREOFFICE = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)


def recalculated(path: Path, engine: str, held: Place | None = None) -> Reader:
    """The `held` cells keep their stored values."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "workbook.xlsx")  # the engines take no name that is not UTF-8
        if held:
            _copy_without_formulas(path, copy, held)
        else:
            shutil.copyfile(path, copy)
        return ENGINES[engine](copy)


def _copy_without_formulas(path: Path, target: Path, place: Place) -> None:
    def typed(cell: re.Match[bytes]) -> bytes:
        return cell[1] if is_within(coordinate_to_tuple(cell[2].decode()), place) else cell[0]

    with ZipFile(path) as source, ZipFile(target, "w") as copy:
        part = contents(source.read)[0][place.sheet]
        for name in source.namelist():
            copy.writestr(name, _FORMULA.sub(typed, source.read(name)) if name == part else source.read(name))


def with_ironcalc(path: Path) -> Reader:
    try:
        model = ironcalc.load_from_xlsx(str(path))
    except (ironcalc.WorkbookError, UnicodeEncodeError) as error:
        message = f"ironcalc cannot open the workbook: {error}. Try --engine libreoffice."
        raise FileError(message, option="engine", values=["libreoffice"]) from error
    model.evaluate()
    return ironcalc_reader(model)


def ironcalc_reader(model: ironcalc.Model) -> Reader:
    numbers = sheet_numbers(model)

    def read(sheet: str, row: int, column: int) -> Scalar:
        value = model.get_cell_value(numbers[sheet], row, column)
        if isinstance(value, str) and model.get_cell_type(numbers[sheet], row, column) == ironcalc.CellType.ErrorValue:
            return Error(value)
        return value

    return read


def sheet_numbers(model: ironcalc.Model) -> dict[str, int]:
    return {sheet["name"]: number for number, sheet in enumerate(model.get_worksheets_properties())}


def with_libreoffice(path: Path) -> Reader:
    with tempfile.TemporaryDirectory() as folder:
        return _reader(convert_in_libreoffice(path, Path(folder)))


def convert_in_libreoffice(path: Path, folder: Path, extension: str = "xlsx") -> Path:
    """Recalculated, into `folder`, which also takes a private profile."""
    settings = folder / "profile" / "user" / "registrymodifications.xcu"
    if not settings.exists():
        settings.parent.mkdir(parents=True)
        settings.write_text(_ALWAYS_RECALCULATE, encoding="utf-8")
    profile = f"-env:UserInstallation={(folder / 'profile').resolve().as_uri()}"
    arguments = [profile, "--headless", "--convert-to", extension, "--outdir", str(folder), str(path.resolve())]
    return _run("LibreOffice", _LIBREOFFICE, arguments, folder / f"{path.stem}.{extension}")


def with_gnumeric(path: Path) -> Reader:
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "recalculated.xlsx")
        return _reader(_run("Gnumeric", ("ssconvert",), ["--recalc", str(path.resolve()), str(result)], result))


def _run(name: str, programs: tuple[str, ...], arguments: list[str], result: Path) -> Path:
    program = next(filter(None, map(shutil.which, programs)), None)
    if program is None:
        message = f"{name} is not installed, or not on the PATH. Install it, or use --engine ironcalc."
        raise OptionError(message, option="engine", values=["ironcalc"])
    scratch = os.environ | {"TMPDIR": str(result.parent.resolve())}  # so that a stopped run leaves nothing elsewhere
    finished = subprocess.run([program, *arguments], capture_output=True, errors="replace", check=False, env=scratch)
    if not result.exists():
        raise FileError(f"{name} could not recalculate the workbook: {finished.stderr.strip()[-200:]}")
    return result


def _reader(path: Path) -> Reader:
    sheets = read_stored(path).sheets
    return lambda sheet, row, column: sheets[sheet].values.get((row, column))


ENGINES = {"ironcalc": with_ironcalc, "libreoffice": with_libreoffice, "gnumeric": with_gnumeric}
