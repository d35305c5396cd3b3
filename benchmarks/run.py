"""Each timing beside its peer's, from one run: python benchmarks/run.py [SECTION ...]

Needs the `dev` extra, Linux for peak memory, and LibreOffice with python3-uno.
All data but the example's is simulated.
"""

import compileall
import os
import sys
import tempfile
import warnings
from pathlib import Path

from building import commands, sizes, writer
from fitting import files, fits
from recalculating import blank, lightness, recalculation
from scorecards import card_at_work, scorecards
from teaching import classes, marking
from timing import HEADER

import xlbuild

SECTIONS = [commands, sizes, writer, fits, files, scorecards, card_at_work]
SECTIONS += [recalculation, lightness, blank, classes, marking]

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    compileall.compile_dir(Path(xlbuild.__file__).parent, quiet=1)  # as an installed copy is
    print(HEADER)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for section in SECTIONS:
            if section.__name__ in sys.argv[1:] or not sys.argv[1:]:
                section()
