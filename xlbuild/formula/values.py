"""What cells hold, as arrays: numbers, text, TRUE or FALSE, nothing, or an error."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, Final

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Scalar = float | str | bool | None

ERROR_TEXTS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
_NUMBER = re.compile(r"\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*")


class Kind:
    """In the order in which Excel sorts them."""

    NUMBER: Final = 0
    TEXT: Final = 1
    LOGICAL: Final = 2
    EMPTY: Final = 3


class Values(msgspec.Struct, frozen=True, eq=False):  # thousands are made, and a frozen dataclass is slow to make
    """Cells of mixed kinds in two plain arrays, so that no operation loops over cells.

    `numbers` holds the number, 0 or 1 for a logical, 0 for an empty cell, or the position in
    `texts`. Every error is the number NaN: no formula of ours tells one error from another.
    """

    numbers: Floats
    kinds: NDArray[np.uint8]
    texts: tuple[str, ...] = ()

    @staticmethod
    def uniform(numbers: ArrayLike, kind: int = Kind.NUMBER, texts: Sequence[str] = ()) -> Values:
        array = np.asarray(numbers, dtype=float)
        return Values(array, _repeated(kind, array.shape), tuple(texts))

    @staticmethod
    def logical(truths: ArrayLike, failed: NDArray[np.bool_]) -> Values:
        if not np.count_nonzero(failed):
            return Values.uniform(truths, Kind.LOGICAL)
        numbers = np.where(failed, np.nan, truths)
        return Values(numbers, np.where(np.isnan(numbers), Kind.NUMBER, Kind.LOGICAL).astype(np.uint8))

    @staticmethod
    def of(cells: Scalar | Sequence[Any] | NDArray[Any]) -> Values:
        """From a Python value, nested lists of them, or a numeric array."""
        if isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf":
            return Values.uniform(cells)
        if isinstance(cells, str):
            return Values.uniform(0, Kind.TEXT, [cells])
        if isinstance(cells, int | float):
            return Values.uniform(cells, Kind.LOGICAL if isinstance(cells, bool) else Kind.NUMBER)
        objects = np.array(cells, dtype=object)
        texts: dict[str, int] = {}
        numbers, kinds = np.zeros(objects.shape), np.zeros(objects.shape, np.uint8)
        for index, cell in np.ndenumerate(objects):
            if isinstance(cell, str):
                numbers[index], kinds[index] = texts.setdefault(cell, len(texts)), Kind.TEXT
            elif cell is None:
                kinds[index] = Kind.EMPTY
            else:
                numbers[index], kinds[index] = cell, Kind.LOGICAL if isinstance(cell, bool) else Kind.NUMBER
        return Values(numbers, kinds, tuple(texts))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.numbers.shape

    @property
    def distinct_kinds(self) -> NDArray[np.uint8]:
        """`kinds` without the axes along which it is only repeated, as it is for most columns."""
        if self.kinds.size == 1:
            return self.kinds
        return self.kinds[tuple(slice(None if stride else 1) for stride in self.kinds.strides)]

    @property
    def is_all_numbers(self) -> bool:
        """Or errors."""
        return not np.count_nonzero(self.distinct_kinds)

    def compacted(self) -> Values:
        """With one kind kept for all, if they are of one kind."""
        kinds = self.distinct_kinds
        if kinds.size < 2 or kinds.min() != kinds.max():
            return self
        kind = int(kinds.flat[0])
        return Values.uniform(self.numbers, kind, self.texts if kind == Kind.TEXT else ())

    def __getitem__(self, index: Any) -> Values:
        return Values(np.asarray(self.numbers[index]), np.asarray(self.kinds[index]), self.texts)

    def rearranged(self, move: Callable[[NDArray[Any]], NDArray[Any]]) -> Values:
        return Values(move(self.numbers), move(self.kinds), self.texts)

    def broadcast(self, shape: tuple[int, ...]) -> Values:
        return self if shape == self.shape else self.rearranged(lambda array: np.broadcast_to(array, shape))

    def replacing_text(self, replacements: Sequence[float]) -> Floats:
        """The numbers, with one given for each of `texts`."""
        if not self.texts:
            return self.numbers
        is_text = self.distinct_kinds == Kind.TEXT
        if is_text.all():
            return np.asarray(np.asarray(replacements, dtype=float)[self.numbers.astype(np.intp)])
        positions = np.where(is_text, self.numbers, 0).astype(np.intp)
        return np.where(is_text, np.asarray(replacements, dtype=float)[positions], self.numbers)

    def coerced(self) -> Floats:
        """As arithmetic reads them: "12" is 12, and other text an error."""
        return self.replacing_text([float(text) if _NUMBER.fullmatch(text) else np.nan for text in self.texts])

    def numbers_or(self, other: float) -> Floats:
        """As SUM and its like read them: whatever is not a number is passed over."""
        return self.numbers if self.is_all_numbers else np.where(self.kinds == Kind.NUMBER, self.numbers, other)

    def tolist(self) -> list[Scalar]:
        cells = zip(self.kinds.ravel().tolist(), self.numbers.ravel().tolist(), strict=True)
        return [self._cell(kind, number) for kind, number in cells]

    def item(self) -> Scalar:
        (cell,) = self.tolist()
        return cell

    def _cell(self, kind: int, number: float) -> Scalar:
        if kind == Kind.TEXT:
            return self.texts[int(number)]
        return None if kind == Kind.EMPTY else bool(number) if kind == Kind.LOGICAL else number


@lru_cache(1024)
def _repeated(kind: int, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    return np.broadcast_to(np.uint8(kind), shape)


def pooled(parts: Sequence[Values], merge: Callable[[list[NDArray[Any]]], NDArray[Any]]) -> Values:
    """Merge the cells of several arrays, whose texts go into one pool."""
    pool: dict[str, int] = {}
    numbers = [part.replacing_text([pool.setdefault(text, len(pool)) for text in part.texts]) for part in parts]
    return Values(merge(numbers), merge([part.kinds for part in parts]), tuple(pool))


def as_text(cell: Scalar) -> str:
    """As `&` spells a value."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return f"{cell + 0.0:.15G}"
    return cell or ""


def is_error(cell: Scalar) -> bool:
    return isinstance(cell, float) and math.isnan(cell)
