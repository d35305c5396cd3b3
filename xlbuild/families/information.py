"""An information matrix that is laid out in blocks."""

import numpy as np

from xlbuild.families.family import Blocks, Family
from xlbuild.formula import Ref
from xlbuild.formula.functions import TRANSPOSE
from xlbuild.layout.formats import format_for
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Sheet


def entry_format(family: Family) -> str:
    diagonal = np.diag(family.fitted.estimate.information)
    return format_for(diagonal) if diagonal.max() < 1e6 else "0.000E+00"


def put_blocks(sheet: Sheet, row: int, column: int, blocks: Blocks, family: Family, name: Ref) -> Ref:
    """Shaded like a chessboard. A block beneath the diagonal mirrors the one above it."""
    groups, number = family.groups, entry_format(family)
    placed: dict[tuple[int, int], Ref] = {}
    for i, down in enumerate(groups):
        for j, across in enumerate(groups):
            formula = blocks[i, j] if i <= j else TRANSPOSE(placed[j, i])
            style = (styles.SHADED if (i + j) % 2 else styles.FORMULA).showing(number)
            shape = (down.stop - down.start, across.stop - across.start)
            placed[i, j] = sheet.put(row + down.start, column + across.start, formula, style, shape)
    indices = range(len(groups))
    return sheet.span(
        [sheet.span([placed[i, j] for j in indices], Ref(f"{name.key}, band {i}")) for i in indices], name
    )
