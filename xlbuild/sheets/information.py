"""An information matrix that is laid out in blocks."""

import numpy as np

from xlbuild.families.model import Blocks, Model
from xlbuild.formula import Ref
from xlbuild.formula.functions import TRANSPOSE
from xlbuild.layout.formats import format_for
from xlbuild.xlsx import Sheet, styles


def information_format(model: Model) -> str:
    diagonal = np.diag(model.estimate.information)
    return format_for(diagonal) if diagonal.max() < 1e6 else "0.000E+00"


def put_information(sheet: Sheet, row: int, column: int, blocks: Blocks, model: Model, name: Ref) -> Ref:
    """Shaded like a chessboard. A block beneath the diagonal mirrors the one above it."""
    groups, number = model.groups, information_format(model)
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
