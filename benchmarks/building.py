"""Building a workbook, through the command line and the Python API."""

import sys
from collections import defaultdict
from functools import partial
from pathlib import Path

import openpyxl
import xlsxwriter
from timing import ROOT, XLBUILD, Cost, call, in_turns, process, report, simulated

import xlbuild
from xlbuild.checking.stored import positions, read_stored


def commands() -> None:
    data = ROOT / "templates" / "credit-scoring" / "credit_data.csv"
    ours, plain, theirs = in_turns(
        process(*XLBUILD, "example", "-o", "ours.xlsx"),
        process(*XLBUILD, "example", "--sheets", "none", "-o", "ours.xlsx"),
        process(sys.executable, ROOT / "benchmarks" / "tutorial_peer.py", data, "peer.xlsx"),
    )
    report("`xlbuild example`", ours, "statsmodels and XlsxWriter", theirs, 5)
    report("`xlbuild example --sheets none`", plain, "the same", theirs)
    helped, refused, pandas = in_turns(
        process(*XLBUILD, "--help"),
        process(*XLBUILD, "build", status=2),
        process(sys.executable, "-c", "import pandas"),
    )
    report("`xlbuild --help`", helped, "`import pandas`", pandas, 1)
    report("A usage error", refused, "`import pandas`", pandas, 1)


def sizes() -> None:
    def build(rows: int, numbers: int) -> tuple[Cost, str]:
        simulated(rows, numbers, categories=1).to_csv("data.csv", index=False)
        (cost,) = in_turns(process(*XLBUILD, "build", "data.csv", "y ~ .", "-o", "ours.xlsx"), repeats=3)
        arrays = rows * (2 * numbers + 6) * 8 / 2**20
        times = f"; memory {cost.megabytes / arrays:.1f} times the data and design" * (rows > 100_000)
        return cost, f"A file of {Path('ours.xlsx').stat().st_size / 1e6:.0f} MB{times}"

    small, _ = build(6_000, 6)
    for rows, numbers in [(500, 6), (60_000, 6), (500_000, 20)]:
        cost, note = build(rows, numbers)
        report(f"`xlbuild build`, {rows:,} by {numbers + 1}", cost, "6,000 by 7", small, note=note)


def writer() -> None:
    for model, rows, numbers, categories, outcomes in [
        ("logit", 12_000, 6, 1, 2),
        ("logit", 12_000, 10, 8, 2),
        ("logit", 60_000, 2, 0, 2),
        ("probit", 12_000, 6, 0, 2),
        ("multinomial", 12_000, 4, 0, 3),
        ("multinomial-probit", 12_000, 3, 0, 3),
        ("ordered-logit", 12_000, 4, 0, 3),
        ("ordered-probit", 12_000, 3, 1, 4),
    ]:
        fit = partial(xlbuild.fit, simulated(rows, numbers, outcomes, categories), "y ~ .", model=model)
        (ours,) = in_turns(call(lambda fit=fit: fit().save("ours.xlsx")), repeats=3)
        sheets = _cells_of(Path("ours.xlsx"))
        theirs, peer = min((call(partial(work, sheets))(), name) for name, work in _WRITERS.items())
        count = sum(len(row) for rows in sheets for row in rows.values())
        work = f"`fit().save()`: {model}, {rows:,} by {numbers + categories}"
        report(work, ours, peer, theirs, 10, f"{count:,} cells")


Rows = dict[int, list[tuple[int, str | None, object]]]


def _cells_of(path: Path) -> list[Rows]:
    sheets = []
    for sheet in read_stored(path).sheets.values():
        formulas = {cell: f"={each.text}" for each in sheet.formulas for cell in positions(each.place)}
        sheets.append(rows := defaultdict(list))
        for (row, column), value in sheet.values.items():
            rows[row - 1].append((column - 1, formulas.get((row, column)), value))
    return sheets


def _with_xlsxwriter(sheets: list[Rows]) -> None:
    with xlsxwriter.Workbook("peer.xlsx", {"constant_memory": True}) as book:
        for rows in sheets:
            page = book.add_worksheet()
            for row, cells in rows.items():
                for column, formula, value in cells:
                    page.write_formula(row, column, formula, None, value) if formula else page.write(row, column, value)


def _with_openpyxl(sheets: list[Rows]) -> None:
    """It cannot store a formula's value, and is spared the gaps between cells too."""
    book = openpyxl.Workbook(write_only=True)
    for rows in sheets:
        page = book.create_sheet()
        for cells in rows.values():
            page.append([formula or value for _, formula, value in cells])
    book.save("peer.xlsx")


_WRITERS = {"XlsxWriter": _with_xlsxwriter, "openpyxl": _with_openpyxl}
