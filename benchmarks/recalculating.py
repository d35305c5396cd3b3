"""What a reader waits for: opening a workbook in LibreOffice, and its answer to an edit."""

import json
import subprocess
from pathlib import Path

from timing import ROOT, report, simulated

import xlbuild
from xlbuild.fitted import fit_recipe
from xlbuild.models import LIKELIHOODS
from xlbuild.recipe import make_recipe
from xlbuild.sheets import describe
from xlbuild.xlsx.package import write

EDIT, SOLVERS_TRIAL = ("Data", "B12"), ("Model", "C2")


def _timed(path: Path, *cells: tuple[str, str], first: list[object] | None = None) -> list[float]:
    """Opening, then the best of three edits of each cell."""
    steps = [*([first] if first else []), *(["time_edits", *cell] for cell in cells)]
    job = json.dumps({"file": str(path.absolute()), "steps": [["time_opening"], *steps]})
    driver = ["/usr/bin/python3", ROOT / "scripts" / "drive_libreoffice.py"]
    return json.loads(subprocess.run(driver, input=job, text=True, capture_output=True, check=True).stdout)


def _built(model: str, rows: int, numbers: int, plain: bool = False) -> Path:
    frame = simulated(rows, numbers, 2 if LIKELIHOODS[model].outcome_kind == "binary" else 3)
    with (path := Path("timed.xlsx")).open("wb") as file:
        write(describe(fit_recipe(make_recipe({"formula": "y ~ .", "model": model}), frame), plain), file)
    return path


def recalculation() -> None:
    edits = {}
    for model, rows in [*(("logit", rows) for rows in (500, 5_000, 6_000, 60_000)), *((m, 2_000) for m in LIKELIHOODS)]:
        _, plain = _timed(_built(model, rows, 5, plain=True), EDIT)
        opening, edits[rows], trial = _timed(path := _built(model, rows, 5), EDIT, SOLVERS_TRIAL)
        note = f"{path.stat().st_size / 1e6:.1f} MB; opens in {opening:.1f} s; a Solver cell {trial:.2f} s"
        report(f"One edit: {model}, {rows:,} rows", edits[rows], "the plain sheets", plain, note)
    report("One edit: logit, 60,000 rows", edits[60_000], "6,000 rows", edits[6_000])


def blank() -> None:
    frame = simulated(2_000, 12)
    xlbuild.save_blank(path := Path("blank.xlsx"))
    table = frame[["y", *frame.columns[:12]]]
    _, ours = _timed(path, ("Paste", "C12"), first=["paste", [list(table), *table.to_numpy().tolist()]])
    _, theirs = _timed(_built("logit", 2_000, 12), EDIT)
    report(
        "One edit: the blank workbook, full", ours, "a built one", theirs, f"{path.stat().st_size / 1e6:.1f} MB empty"
    )
