"""Number formats that wait for the values, so that no figure is shown as nothing."""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from xlbuild.formula import Values
from xlbuild.xlsx.book import Sheet

FITTING = "fitting"  # one format that suits the typical size of a block's values
ESTIMATE = "estimate"  # four decimals, and more in a cell that needs them
RATIO = "ratio"  # the same, for a figure that must not pass for 1 either

_SCIENTIFIC, _PLAIN, _MOST_DECIMALS = "0.00E+00", 4, 8
_NOISE = 1e-14


def fit_formats(sheet: Sheet, values: Mapping[str, Values]) -> None:
    _fit_typical(sheet, values)
    _fit_each(sheet, values)


def _fit_typical(sheet: Sheet, values: Mapping[str, Values]) -> None:
    """Lone cells take one format with the others in their row."""
    groups = defaultdict(list)
    for position, block in enumerate(sheet.blocks):
        if block.style.number_format == FITTING:
            groups[block.place.row if block.place.shape == (1, 1) else block.key].append(position)
    for positions in groups.values():
        blocks = {position: sheet.blocks[position] for position in positions}
        sizes = np.abs(np.concatenate([values[b.key][:1000].numbers_or(0).ravel() for b in blocks.values()]))
        typical = float(np.median(sizes[sizes > _NOISE])) if (sizes > _NOISE).any() else 1
        decimals = 0 if typical >= 1e5 else 2 if typical >= 10 else max(4, 2 - math.floor(math.log10(typical)))
        fitting = f"#,##0.{'0' * decimals}".rstrip(".") if decimals <= 8 and typical < 1e12 else "0.00E+00"
        for position, block in blocks.items():
            sheet.blocks[position] = replace(block, style=block.style.showing(fitting))


def _fit_each(sheet: Sheet, values: Mapping[str, Values]) -> None:
    """Padding keeps the decimal points in line down a column. Lone cells go with the others in theirs."""
    columns = defaultdict(list)
    for position, block in enumerate(sheet.blocks):
        if block.style.number_format in (ESTIMATE, RATIO):
            columns[block.place.column if block.place.shape == (1, 1) else block.key].append(position)
    for positions in columns.values():
        blocks = {position: sheet.blocks[position] for position in positions}
        counts = {
            position: {
                at: decimals(x, block.style.number_format) for at, x in np.ndenumerate(values[block.key].numbers_or(0))
            }
            for position, block in blocks.items()
        }
        most = max(count or _PLAIN for cells in counts.values() for count in cells.values())
        for position, block in blocks.items():
            padded_to = most if block.place.columns == 1 else 0
            formats = {at: _with_decimals(count, padded_to) for at, count in counts[position].items()}
            usual = _with_decimals(most, most)
            odd = {at: each for at, each in formats.items() if each != usual}
            sheet.blocks[position] = replace(block, style=block.style.showing(usual), odd_formats=odd)


def decimals(number: float, kind: str) -> int | None:
    """How many a figure of this kind is shown with. None is for scientific notation."""

    def needed(size: float) -> int:
        return 2 - math.floor(math.log10(size)) if 0 < size < 0.01 else _PLAIN

    size = abs(number)
    if size >= 1e5 or needed(size) > _MOST_DECIMALS:
        return None
    return min(max(needed(size), needed(abs(size - 1))), 14) if kind == RATIO else needed(size)


def as_shown(number: float, kind: str) -> str:
    count = decimals(number, kind)
    return f"{number:.2e}" if count is None else f"{number:.{count}f}"


def _with_decimals(count: int | None, padded_to: int) -> str:
    return _SCIENTIFIC if count is None else "0." + "0" * count + "_0" * (padded_to - count)
