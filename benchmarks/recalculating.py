"""What a reader waits for: opening a workbook in LibreOffice, and its answer to an edit."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from timing import ROOT, Cost, report, run, simulated

import xlbuild
from xlbuild.estimation import LIKELIHOODS
from xlbuild.fitted import fit_recipe
from xlbuild.recipe import make_recipe
from xlbuild.workbooks.fitted import describe
from xlbuild.xlsx.package import write


class Waits(NamedTuple):
    opening: float
    edit: Cost
    trial: Cost  # of Solver's


def _timed(path: Path, edit: tuple[str, str] = ("Data", "B12"), first: Sequence[list[object]] = ()) -> Waits:
    steps = [["time_opening"], *first, ["time_edits", *edit], ["time_edits", "Model", "C2"]]
    job = json.dumps({"file": str(path.absolute()), "steps": steps})
    whole, printed = run("/usr/bin/python3", ROOT / "scripts" / "drive_libreoffice.py", given=job)
    opening, *seconds = json.loads(printed)
    return Waits(opening, *(Cost(each, whole.megabytes) for each in seconds))


def _built(model: str, rows: int, numbers: int, plain: bool = False) -> Path:
    frame = simulated(rows, numbers, 2 if LIKELIHOODS[model].outcome_kind == "binary" else 3)
    with (path := Path("timed.xlsx")).open("wb") as file:
        write(describe(fit_recipe(make_recipe({"formula": "y ~ .", "model": model}), frame), plain), file)
    return path


def recalculation() -> None:
    edits = {}
    for model, rows in [*(("logit", rows) for rows in (500, 5_000, 6_000, 60_000)), *((m, 2_000) for m in LIKELIHOODS)]:
        plain, ours = _timed(_built(model, rows, 5, plain=True)), _timed(path := _built(model, rows, 5))
        note = f"{path.stat().st_size / 1e6:.1f} MB; opens in {ours.opening:.1f} s"
        report(f"One edit: {model}, {rows:,} rows", ours.edit, "the plain sheets", plain.edit, 1 / 3, note)
        if model == "logit" and rows != 6_000:
            report(f"A Solver trial: {model}, {rows:,} rows", ours.trial, "the plain sheets", plain.trial)
        edits[rows] = ours.edit
    report("One edit: logit, 60,000 rows", edits[60_000], "6,000 rows", edits[6_000], 1 / 12)


def blank() -> None:
    frame = simulated(2_000, 12)
    xlbuild.save_blank(path := Path("blank.xlsx"))
    table = frame[["y", *frame.columns[:12]]]
    ours = _timed(path, ("Paste", "C12"), [["paste", [list(table), *table.to_numpy().tolist()]]])
    theirs, note = _timed(_built("logit", 2_000, 12)), f"{path.stat().st_size / 1e6:.1f} MB empty"
    report("One edit: the blank workbook, full", ours.edit, "a built one", theirs.edit, note=note)
