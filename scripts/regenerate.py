"""Write output/ and the README's picture again. The picture needs LibreOffice and pdftoppm."""

import subprocess
import tempfile
from pathlib import Path

import openpyxl

import xlbuild
from xlbuild import examples
from xlbuild.check.engines import convert_in_libreoffice

ROOT = Path(__file__).parent.parent


def picture(workbook: Path, image: Path) -> None:
    """The top of the Model sheet, with its row and column headings."""
    book = openpyxl.load_workbook(workbook, data_only=True)
    for sheet in book.worksheets:
        if sheet.title != "Model":
            book.remove(sheet)
    book["Model"].print_area, book["Model"].print_options.headings = "A1:M20", True
    with tempfile.TemporaryDirectory() as folder:
        book.save(copy := Path(folder, "model.xlsx"))
        pdf = convert_in_libreoffice(copy, Path(folder), "pdf")
        crop = ["-r", "150", "-x", "65", "-y", "65", "-W", "1525", "-H", "600"]
        subprocess.run(["pdftoppm", "-png", "-singlefile", *crop, pdf, image.with_suffix("")], check=True)


if __name__ == "__main__":
    for name, recipe in examples.recipes().items():
        xlbuild.fit(recipe).save(ROOT / "output" / f"{name}.xlsx", force=True)
    xlbuild.save_blank(ROOT / "output" / "paste-your-data.xlsx", force=True)
    picture(ROOT / "output" / "credit-scoring.xlsx", ROOT / "docs" / "model-sheet.png")
