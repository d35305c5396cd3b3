"""Write output/, and the manual's tables of options and its pictures, again.

The pictures need LibreOffice, python3-uno and poppler. With --tables, it writes the tables alone.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import openpyxl
import pandas as pd

import xlbuild
from xlbuild import examples
from xlbuild.checking.engines import convert_in_libreoffice
from xlbuild.recipe import OPTIONS

ROOT = Path(__file__).parent.parent
OUTPUT, PICTURES = ROOT / "output", ROOT / "docs" / "pictures"
# Each picture's page, by its title, and its height from the top margin in pixels.
TOPS = {
    "weights": ("The weight matrix", 440),
    "results": ("Results", 715),
    "predict": ("Predict", 1190),
    "validation": ("Validation", 700),
}


def pages_with_tables() -> dict[Path, str]:
    """Each page as it should be, with its table between the markers."""
    flags = ["| Key | Flag | Of | Meaning | As a key it takes |", "|---|---|---|---|---|"]
    keys = ["| Key | Meaning | Takes |", "|---|---|---|"]
    for key, option in OPTIONS.items():
        meaning = option.help.replace("{families}", f"[The family](models.md), by default `{option.default}`")
        if option.class_help:
            meaning += f". For `class`: {option.class_help}"
        if option.repeats:
            meaning += ". The flag may be repeated"
        meaning = meaning[0].upper() + meaning[1:]
        if commands := [f"`{command}`" for command in ("build", "class") if option.is_flag_of(command)]:
            flag = f"--{key.replace('_', '-')} {option.metavar or ''}".strip()
            flags.append(f"| `{key}` | `{flag}` | {', '.join(commands)} | {meaning} | {option.takes} |")
        else:
            keys.append(f"| `{key}` | {meaning} | {option.takes} |")
    return {
        page: _with_table(page.read_text(encoding="utf-8"), rows)
        for page, rows in [(ROOT / "docs" / "reference.md", flags), (ROOT / "docs" / "recipes.md", keys)]
    }


def _with_table(text: str, rows: list[str]) -> str:
    before, start, _, end, after = re.split(r"(<!-- (?:end of )?generated .*-->)", text)
    return "\n\n".join([before + start, "\n".join(rows), end + after])


def workbooks(scratch: Path) -> None:
    for name, recipe in examples.recipes().items():
        xlbuild.fit(recipe).save(OUTPUT / f"{name}.xlsx", force=True)
    xlbuild.save_blank(OUTPUT / "paste-your-data.xlsx", force=True)
    xlbuild.make_class(examples.recipe_path("credit-scoring"), seed=1, output=scratch / "class")
    for folder, name in [("students", "worksheet.xlsx"), ("keys", "key.xlsx")]:
        shutil.copyfile(scratch / "class" / folder / "worksheet.xlsx", OUTPUT / "worksheet" / name)


def crop(pdf: Path, page: int, width: int, height: int, name: str) -> None:
    area = {"-f": page, "-r": 150, "-x": 65, "-y": 65, "-W": width, "-H": height}
    options = [str(word) for pair in area.items() for word in pair]
    subprocess.run(["pdftoppm", "-png", "-singlefile", *options, pdf, PICTURES / name], check=True)


def page_of(pdf: Path, title: str) -> int:
    pages = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True, check=True).stdout.split("\f")
    return next(number for number, text in enumerate(pages, start=1) if text.startswith(title) and "OK:" in text)


def pasted_pictures(scratch: Path) -> None:
    """The steps of docs/blank.md."""
    loans = pd.read_csv(ROOT / "templates" / "credit-scoring" / "credit_data.csv", nrows=2000)
    choices = {"B7": "bad", "C6": "owner", "F4": "skip"}
    steps = [["paste", [list(loans), *loans.to_numpy().tolist()]]]
    for address, entry in choices.items():
        steps += [["look", "A1:A9"], ["enter", address, entry]]  # as the screen does, which keeps the charts in step
    steps += [["look", "A1:A9"], ["print_to", str(pdf := scratch / "pasted.pdf")]]
    job = json.dumps({"file": str(shutil.copy(OUTPUT / "paste-your-data.xlsx", scratch)), "steps": steps})
    driver = ["/usr/bin/python3", ROOT / "scripts" / "drive_libreoffice.py"]
    subprocess.run(driver, input=job, text=True, capture_output=True, check=True)
    crop(pdf, 1, 1145, 278, "paste")
    crop(pdf, page_of(pdf, "Logit of"), 1525, 990, "paste-summary")
    crop(pdf, page_of(pdf, "The table for a paper"), 1145, 700, "paste-table")


def card_pictures(scratch: Path) -> None:
    pdf = convert_in_libreoffice(OUTPUT / "loan-scorecard.xlsx", scratch, "pdf")
    crop(pdf, page_of(pdf, "Bins"), 1145, 505, "bins")
    crop(pdf, page_of(pdf, "The scorecard"), 1525, 820, "card")


def pictures(workbook: Path, scratch: Path) -> None:
    pdf = convert_in_libreoffice(workbook, scratch, "pdf")
    for name, (title, height) in TOPS.items():
        crop(pdf, page_of(pdf, title), 1145, height, name)
    crop(pdf, 1, 1525, 935, "summary")
    # The Model sheet is shown with its row and column headings, which the text refers to.
    book = openpyxl.load_workbook(workbook, data_only=True)
    for sheet in book.worksheets:
        if sheet.title != "Model":
            book.remove(sheet)
    book["Model"].print_area, book["Model"].print_options.headings = "A1:M20", True
    book.save(copy := scratch / "model.xlsx")
    crop(convert_in_libreoffice(copy, scratch, "pdf"), 1, 1525, 600, "model")


if __name__ == "__main__":
    for page, text in pages_with_tables().items():
        page.write_text(text, encoding="utf-8")
    if "--tables" not in sys.argv:
        with tempfile.TemporaryDirectory() as folder:
            workbooks(Path(folder))
            pictures(OUTPUT / "credit-scoring.xlsx", Path(folder))
            pasted_pictures(Path(folder))
            card_pictures(Path(folder))
