"""One column of a table, interpreted: numbers, TRUE and FALSE, or the levels of a text."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xlbuild.errors import InputError, quoted
from xlbuild.formula import Kind, Values
from xlbuild.formula.values import as_text
from xlbuild.reading.cells import Cells
from xlbuild.reading.numbers import evident_mark, readings
from xlbuild.reading.spelling import is_blank, spelled, tidy
from xlbuild.reading.table import Column
from xlbuild.recipe import Level

LONGEST_TEXT = 1_000


def read_column(table: Cells, name: str, as_levels: bool = False, kind: int | None = None) -> Column:
    """`as_levels` lets words stand among numbers. `kind` insists on numbers or on text."""
    series = table.series(name)
    if isinstance(series.dtype, pd.CategoricalDtype) and kind is None:
        kind = None if series.dtype.categories.dtype.kind == "b" else Kind.TEXT  # levels, even if they are numbers
    if str(series.dtype).lower().startswith("float32"):  # as it prints: 3.4, not 3.4000000953674316
        series = pd.Series(series.to_numpy(np.float32, na_value=np.nan).astype(str).astype(float))
    if series.dtype.kind in "iuf" and kind != Kind.TEXT:
        return _numbers(table, name, series.to_numpy(float, na_value=np.nan))
    try:
        codes, distinct = pd.factorize(series)
    except TypeError as error:
        raise InputError(f"The column {quoted(name)} holds lists or the like. Give each cell one value.") from error
    cells = [_plain(cell) for cell in distinct.tolist()]
    present = np.array([cell is not None for cell in cells], dtype=bool)
    if kind != Kind.TEXT and present.any() and all(as_text(c).upper() in ("TRUE", "FALSE", "") for c in cells):
        truths = [np.nan if cell is None else as_text(cell).upper() == "TRUE" for cell in cells]
        return _coded(name, Kind.LOGICAL, _spread(truths, codes))
    counts = np.bincount(codes + 1, minlength=len(cells) + 1)[1:]
    if kind != Kind.TEXT:
        read = [
            readings(c) if isinstance(c, str) else {} if c is None else dict.fromkeys(".,", float(c)) for c in cells
        ]
        numeric = np.array([bool(each) for each in read], dtype=bool)
        words = present & ~numeric
        mostly_numeric = numeric.sum() > words.sum() or counts[numeric].sum() > counts[words].sum()
        if as_levels and kind is None and table.has_types and _are_codes(cells, read):
            return _text(table, name, cells, counts, codes)
        if not words.any():
            return _numbers(table, name, _spread(_settled(table, name, cells, read, codes), codes))
        if kind == Kind.NUMBER or (mostly_numeric and not as_levels):
            stray = int(words.argmax())
            raise InputError(
                f"{_where(table, name, codes == stray)} holds {quoted(cells[stray])}, which is not a number. "
                f"Mend it or leave it blank. If the column holds categories, write C({spelled(name)})."
            )
    return _text(table, name, cells, counts, codes)


def _are_codes(cells: list[Level | None], read: list[dict[str, float]]) -> bool:
    """Texts of digits that differ, though as numbers they would not: 01 and 001, or 250.1 and 250.10."""
    texts = {cell: each for cell, each in zip(cells, read, strict=True) if cell is not None}
    if not all(isinstance(text, str) and each and re.fullmatch(r"\d+(\.\d+)?", text) for text, each in texts.items()):
        return False
    return len({each["."] for each in texts.values()}) < len(texts)


def _plain(cell: Any) -> Level | None:
    if isinstance(cell, int | float | np.number | np.bool_):
        return cast(Level, cell.item() if isinstance(cell, np.generic) else cell)
    text = tidy(str(cell))
    return None if is_blank(text) else text.removesuffix(" 00:00:00")


def _where(table: Cells, name: str, rows: NDArray[np.bool_]) -> str:
    return f"In {table.name}, row {table.row_numbers[rows.argmax()]} of column {quoted(name)}"


def _spread(distinct: list[Any], codes: NDArray[np.intp]) -> NDArray[np.float64]:
    return np.array([*distinct, np.nan], dtype=float)[codes]  # a blank's code is -1


def _coded(name: str, kind: int, numbers: NDArray[np.float64], texts: tuple[str, ...] = ()) -> Column:
    blank = np.isnan(numbers)
    if not blank.any():
        return Column(name, kind, Values.uniform(numbers, kind, texts))
    kinds = np.where(blank, Kind.EMPTY, kind).astype(np.uint8)
    return Column(name, kind, Values(np.where(blank, 0, numbers), kinds, texts))


def _numbers(table: Cells, name: str, numbers: NDArray[np.float64]) -> Column:
    if float(np.einsum("i,i", numbers, numbers)) < 1e200:  # one pass shows that none is blank or huge
        return Column(name, Kind.NUMBER, Values.uniform(numbers))
    if (huge := np.abs(numbers) > 1e100).any():
        raise InputError(
            f"{_where(table, name, huge)} holds {quoted(numbers[huge.argmax()].item())}, which is too large to "
            "calculate with. Mend it or leave it blank."
        )
    return _coded(name, Kind.NUMBER, numbers)


def _settled(
    table: Cells, name: str, cells: list[Level | None], read: list[dict[str, float]], codes: NDArray[np.intp]
) -> list[float]:
    """Each cell's one reading, under the decimal mark that the column shows, or else the file."""
    mark = evident_mark(read) or table.decimal
    certain = [next(iter(each)) for each in read if len(each) == 1]
    has_percentages = any(str(cell).endswith("%") for cell in cells)
    numbers = []
    for position, (cell, each) in enumerate(zip(cells, read, strict=True)):
        chosen = mark or ("." if "," not in str(cell) and not table.dots_may_group else None)
        problem = ""
        if len(each) == 1 and certain[0] not in each:
            problem = f"whose decimal mark is not the {quoted(certain[0])} of the rows above. Use one mark throughout"
        elif len(set(each.values())) > 1 and chosen is None:
            problem = (
                f"which is ambiguous: it could be {quoted(each['.'])} or {quoted(each[','])}. "
                'Say which is the decimal mark, with --decimal . or --decimal ","'
            )
        number = each.get(chosen or ".", next(iter(each.values()), np.nan))
        if has_percentages and abs(number) > 1 and "%" not in str(cell):
            problem = "which is ambiguous among percentages. Give it a % sign too"
        if problem:
            raise InputError(f"{_where(table, name, codes == position)} holds {quoted(cell)}, {problem}.")
        numbers.append(number)
    return numbers


def _text(
    table: Cells, name: str, cells: list[Level | None], counts: NDArray[np.intp], codes: NDArray[np.intp]
) -> Column:
    texts = [as_text(cell) for cell in cells]
    if (longest := max(map(len, texts), default=0)) > LONGEST_TEXT:
        where = _where(table, name, codes == [len(text) for text in texts].index(longest))
        raise InputError(f"{where} holds {longest:,} characters of free text, and the limit is {LONGEST_TEXT:,}.")
    uses: Counter[str] = Counter()
    for text, count in zip(texts, counts.tolist(), strict=True):
        uses[text] += count
    # Spellings that differ in case are one level, shown as it is most often spelled.
    spelling = {text.casefold(): text for text in sorted(uses, key=lambda each: (uses[each], each)) if text}
    dtype = table.series(name).dtype
    given = [as_text(_plain(c)).casefold() for c in dtype.categories] if isinstance(dtype, pd.CategoricalDtype) else []
    order = [key for key in dict.fromkeys([*given, *sorted(spelling)]) if key in spelling]
    position = {key: index for index, key in enumerate(order)}
    numbers = _spread([position.get(text.casefold(), np.nan) for text in texts], codes)
    column = _coded(name, Kind.TEXT, numbers, tuple(spelling[key] for key in order))
    return replace(column, is_ordered=bool(getattr(dtype, "ordered", False)))
