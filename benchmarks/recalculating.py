"""What a reader waits for: opening a workbook in LibreOffice, and its answer to an edit."""

import json
import shutil
import subprocess
import timeit
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

import ironcalc
import pandas as pd
from timing import ROOT, XLBUILD, Cost, in_turns, report, run, simulated

import xlbuild
from xlbuild import names
from xlbuild.families import FAMILIES, family_named
from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import Model
from xlbuild.fitting import fit_recipe
from xlbuild.layout.frame import STATUS_ROW
from xlbuild.recipe import make_recipe
from xlbuild.sheets.audit import TYPED_OVER
from xlbuild.workbooks.fitted import describe, describe_with
from xlbuild.xlsx.book import Book
from xlbuild.xlsx.package import write


class Waits(NamedTuple):
    opening: float
    edit: Cost
    trial: Cost  # of Solver's


def _driven(path: Path, steps: list[list[object]]) -> tuple[Cost, list[Any]]:
    job = json.dumps({"file": str(path.absolute()), "steps": steps})
    whole, printed = run("/usr/bin/python3", ROOT / "scripts" / "drive_libreoffice.py", given=job)
    return whole, json.loads(printed)


def timed(path: Path, edit: tuple[str, str] = ("Data", "B12"), first: Sequence[list[object]] = ()) -> Waits:
    steps = [["time_opening"], *first, ["time_edits", *edit], ["time_edits", "Model", "C2"]]
    whole, (opening, *seconds) = _driven(path, steps)
    return Waits(opening, *(Cost(each, whole.megabytes) for each in seconds))


def _built(model: str, rows: int, numbers: int, plain: bool = False) -> Path:
    frame = simulated(rows, numbers, 2 if issubclass(family_named(model), BinaryModel) else 3)
    fitted, path = fit_recipe(make_recipe({"formula": "y ~ .", "model": model}), frame), Path("timed.xlsx")
    with path.open("wb") as file:
        write(_plain(fitted) if plain else describe(fitted), file)
    return path


def _plain(model: Model) -> Book:
    """The tutorial's steps alone: what the status, the coefficients' table and Predict's answers rest on."""
    book = describe_with(model, [])
    wanted = [names.STATUS, names.NEW_PROBABILITY, *(cells for _, cells in book.tables["coefficients"])]
    # Audit repeats every figure, and so would keep them all.
    book = book.with_values({TYPED_OVER.key: ""})
    # With their status bands, so that xlsx/recalculation.py finds the same free row.
    bands = [block.key for sheet in book.sheets.values() for block in sheet.blocks if block.place.row == STATUS_ROW]
    needed = book.read_by([*bands, *(ref.key for ref in wanted)])
    book.spans = {key: parts for key, parts in book.spans.items() if key in needed}
    for sheet in book.sheets.values():
        sheet.blocks = [block for block in sheet.blocks if block.key in needed or not block.reads]
        sheet.charts, sheet.highlights = [], []
    return book


def recalculation() -> None:
    edits = {}
    for model, rows in [*(("logit", rows) for rows in (500, 5_000, 6_000, 60_000)), *((m, 2_000) for m in FAMILIES)]:
        plain, ours = timed(_built(model, rows, 5, plain=True)), timed(path := _built(model, rows, 5))
        note = f"{path.stat().st_size / 1e6:.1f} MB; opens in {ours.opening:.1f} s"
        report(f"One edit: {model}, {rows:,} rows", ours.edit, "the plain sheets", plain.edit, 1 / 3, note)
        if model == "logit" and rows != 6_000:
            report(f"A Solver trial: {model}, {rows:,} rows", ours.trial, "the plain sheets", plain.trial)
        edits[rows] = ours.edit
    report("One edit: logit, 60,000 rows", edits[60_000], "6,000 rows", edits[6_000], 1 / 12)


def lightness() -> None:
    """Beside release 0.3.0, which git takes from this clone's history."""
    earlier = Path("0.3.0").absolute()
    subprocess.run(["git", "-C", ROOT, "archive", "760ae19", "-o", archive := f"{earlier}.zip"], check=True)
    shutil.unpack_archive(archive, earlier)
    for numbers, categories in [(5, 0), (3, 2), (3, 3), (4, 4)]:
        simulated(10_000, numbers, categories=categories).to_csv(data := Path("light.csv").absolute(), index=False)
        paths = {ROOT: data.with_name("ours.xlsx"), earlier: data.with_name("earlier.xlsx")}
        for folder, path in paths.items():
            command = [*XLBUILD, "build", data, "y ~ .", "-o", path, "--force"]
            subprocess.run(command, cwd=folder, capture_output=True, check=True)
        ours, theirs = in_turns(*(lambda path=path: timed(path).edit for path in paths.values()), repeats=2)
        note = "{:,} cells against {:,}".format(*map(_cells_in, paths.values()))
        work = f"One edit: logit, 10,000 by {numbers + categories}, {categories} of them text"
        report(work, ours, "0.3.0", theirs, 1.5, note)


def _cells_in(path: Path) -> int:
    with ZipFile(path) as package:
        return sum(package.read(part).count(b"<c ") for part in package.namelist())


def blank() -> None:
    """All 30 terms, beside a built workbook of the same model, and then on a tenth of the rows."""
    xlbuild.save_blank(path := Path("blank.xlsx"))
    frame = simulated(2_000, 15, 2, 5)
    table = frame[["y", *frame.columns.drop("y")]]
    xlbuild.fit(table, "y ~ .").save(built := Path("built.xlsx"))
    note = f"{path.stat().st_size / 1e6:.1f} MB empty"
    for engine, recalculated in [("LibreOffice", _in_libreoffice), ("ironcalc", _in_ironcalc)]:
        theirs, full, short = recalculated(built, None), recalculated(path, table), recalculated(path, table[:200])
        report(f"Recalculate in {engine}: the blank workbook, full", full, "a built one", theirs, 1 / 2, note)
        report(f"Recalculate in {engine}: 200 rows in it", short, "2,000 rows", full, 3)
    edit = timed(path, ("Paste", "C12"), [_pasting(table)]).edit
    report("One edit: the blank workbook, full", edit, "a built one", timed(built).edit)


def _pasting(table: pd.DataFrame) -> list[object]:
    return ["paste", [list(table), *table.to_numpy().tolist()]]


def _in_libreoffice(path: Path, table: pd.DataFrame | None) -> Cost:
    first = [] if table is None else [_pasting(table)]
    whole, (found, seconds) = _driven(path, [*first, ["read", "Status"], ["time_recalculation"]])
    assert found["Status"].startswith("OK"), found
    return Cost(seconds, whole.megabytes)


def _in_ironcalc(path: Path, table: pd.DataFrame | None) -> Cost:
    model = ironcalc.load_from_xlsx(str(path))
    rows = [] if table is None else [list(table), *table.to_numpy().tolist()]
    for row, cells in enumerate(rows, start=9):
        for column, cell in enumerate(cells, start=2):
            model.set_user_input(0, row, column, str(cell))
    seconds = min(timeit.repeat(model.evaluate, number=1, repeat=3))
    assert model.get_cell_value(0, STATUS_ROW, 1).startswith("OK")
    return Cost(seconds, 0)
