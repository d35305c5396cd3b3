"""Write output/ and the manual's pictures again. The pictures need LibreOffice and poppler's pdftoppm and pdftotext."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import openpyxl

import xlbuild
from xlbuild import cli, examples
from xlbuild.checking.engines import convert_in_libreoffice

ROOT = Path(__file__).parent.parent
OUTPUT, PICTURES = ROOT / "output", ROOT / "docs" / "pictures"
# Each picture's page, by its title, and its height from the top margin in pixels.
TOPS = {
    "weights": ("The weight matrix", 440),
    "results": ("Results", 715),
    "predict": ("Predict", 1190),
    "validation": ("Validation", 700),
}


def workbooks(scratch: Path) -> None:
    for name, recipe in examples.recipes().items():
        xlbuild.fit(recipe).save(OUTPUT / f"{name}.xlsx", force=True)
    xlbuild.save_blank(OUTPUT / "paste-your-data.xlsx", force=True)
    cli.main(["class", str(examples.recipe_path("credit-scoring")), "--seed", "1", "-o", str(scratch / "class")])
    for folder, name in [("students", "worksheet.xlsx"), ("keys", "key.xlsx")]:
        shutil.copyfile(scratch / "class" / folder / "worksheet.xlsx", OUTPUT / "worksheet" / name)


def crop(pdf: Path, page: int, width: int, height: int, name: str) -> None:
    area = {"-f": page, "-r": 150, "-x": 65, "-y": 65, "-W": width, "-H": height}
    options = [str(word) for pair in area.items() for word in pair]
    subprocess.run(["pdftoppm", "-png", "-singlefile", *options, pdf, PICTURES / name], check=True)


def pictures(workbook: Path, scratch: Path) -> None:
    pdf = convert_in_libreoffice(workbook, scratch, "pdf")
    pages = subprocess.run(["pdftotext", pdf, "-"], capture_output=True, text=True, check=True).stdout.split("\f")
    for name, (title, height) in TOPS.items():
        page = next(number for number, text in enumerate(pages, start=1) if text.startswith(title) and "OK:" in text)
        crop(pdf, page, 1145, height, name)
    # The Model sheet is shown with its row and column headings, which the text refers to.
    book = openpyxl.load_workbook(workbook, data_only=True)
    for sheet in book.worksheets:
        if sheet.title != "Model":
            book.remove(sheet)
    book["Model"].print_area, book["Model"].print_options.headings = "A1:M20", True
    book.save(copy := scratch / "model.xlsx")
    crop(convert_in_libreoffice(copy, scratch, "pdf"), 1, 1525, 600, "model")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        workbooks(Path(folder))
        pictures(OUTPUT / "credit-scoring.xlsx", Path(folder))
