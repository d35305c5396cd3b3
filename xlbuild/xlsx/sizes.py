"""Column widths and row heights that leave no #### and no clipped label."""

import math
import re
import textwrap
from collections.abc import Iterable, Mapping
from functools import lru_cache
from unicodedata import east_asian_width

import numpy as np

from xlbuild.formula import Kind, Values
from xlbuild.xlsx.book import Block, Sheet
from xlbuild.xlsx.styles import Style

PADDING = 3  # the indent, and room for a number to grow after an edit
WIDEST, WIDEST_WRAPPED, TALLEST = 80, 26, 409
LINES_BEFORE_WIDENING = 2
DATE = "yyyy\\-mm\\-dd"  # as Excel writes it


def column_widths(sheet: Sheet, values: Mapping[str, Values]) -> dict[int, float]:
    widths = dict(sheet.least_widths)
    for block in sheet.blocks:
        if block.style.overflow == "spill":
            continue
        cells = values[block.key]
        number = _number_width(cells, block.style.number_format)
        if block.odd_formats:  # a vast figure among them is scientific
            number = min(number, 18)
        for offset in range(block.place.columns):
            text = max((_text_width(text, block.style) for text in _texts(cells, offset)), default=0)
            column = block.place.column + offset
            widths[column] = max(widths.get(column, 0), min(math.ceil(max(number, text)) + PADDING, WIDEST))
    return widths


def row_heights(sheet: Sheet, values: Mapping[str, Values], widths: Mapping[int, float]) -> dict[int, float]:
    heights = dict(sheet.heights)
    for block in sheet.blocks:
        if block.style.overflow != "wrap" and block.style.size <= 11:
            continue
        for position, cell in enumerate(values[block.key].tolist()):
            if not isinstance(cell, str):
                continue
            down, across = divmod(position, block.place.columns)
            lines = _lines(cell, block, widths.get(block.place.column + across, 9))
            row = block.place.row + down
            heights[row] = min(max(heights.get(row, 0), math.ceil(lines * block.style.size * 1.35) + 5), TALLEST)
    return heights


def _lines(text: str, block: Block, width: float) -> int:
    if block.style.overflow != "wrap" or not text:
        return 1
    fitting = max(1, int((width - 2) * len(text) / _length(text, block.style)))
    return sum(len(each) <= fitting or len(textwrap.wrap(each, fitting)) or 1 for each in text.split("\n"))


def _texts(cells: Values, column: int) -> Iterable[str]:
    if not cells.texts or cells.shape == (1, 1):
        return [cells.texts[int(cells.numbers.item())]] if cells.texts and cells.kinds.item() == Kind.TEXT else []
    used = np.bincount(cells.numbers[cells.kinds[:, column] == Kind.TEXT, column].astype(np.intp))
    return [cells.texts[position] for position in np.flatnonzero(used)]


@lru_cache(4096)
def _length(text: str, style: Style) -> float:
    """In widths of a digit, which is how a spreadsheet measures columns."""
    narrow = len(re.findall(r"[ijlft.,:;()' ]", text))
    wide = len(re.findall(r"[A-Zmw%]", text))
    ideographs = 0 if text.isascii() else sum(east_asian_width(letter) in "WF" for letter in text)
    return (len(text) - 0.4 * narrow + 0.35 * wide + ideographs) * style.size / 11 * (1.06 if style.bold else 1)


def _text_width(text: str, style: Style) -> float:
    whole = _length(text, style)
    if style.overflow == "widen":
        return whole
    longest_word = max((_length(word, style) for word in text.split()), default=0)
    return min(max(longest_word, whole / LINES_BEFORE_WIDENING), WIDEST_WRAPPED)


def _number_width(cells: Values, number_format: str) -> int:
    if number_format == DATE:
        return len("2011-01-31")
    if number_format in ("General", "@") and (cells.distinct_kinds != Kind.NUMBER).all():
        return 1
    numbers = cells.numbers_or(0)
    largest = max(float(np.fmax.reduce(numbers, axis=None)), -float(np.fmin.reduce(numbers, axis=None)))
    whole_digits = len(f"{largest:,.0f}")
    if number_format in ("General", "@"):  # General drops decimals to fit
        sample = numbers[:200].ravel()[:200]
        return max(whole_digits, *(len(f"{number:.6g}") for number in sample))
    decimals = max(map(len, re.findall(r"\.0+", number_format.replace("_", ""))), default=0)
    if "E+" in number_format:  # takes over before a number grows long
        return decimals + 6
    return 1 + whole_digits + decimals + (3 if "%" in number_format else 0)
