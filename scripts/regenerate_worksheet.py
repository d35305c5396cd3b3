"""Write the sample worksheet and its key in output/worksheet/ again."""

import shutil
import tempfile
from pathlib import Path

from xlbuild import cli, examples

SAMPLES = Path(__file__).parent.parent / "output" / "worksheet"

if __name__ == "__main__":
    SAMPLES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        cli.main(["class", str(examples.recipe_path("credit-scoring")), "--seed", "1", "-o", folder])
        shutil.copyfile(Path(folder, "students", "worksheet.xlsx"), SAMPLES / "worksheet.xlsx")
        shutil.copyfile(Path(folder, "keys", "worksheet.xlsx"), SAMPLES / "key.xlsx")
