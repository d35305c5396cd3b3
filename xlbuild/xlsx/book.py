"""A workbook as a description: blocks of expressions, placed on sheets."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter
from itertools import accumulate
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlbuild.cores import one_blas_thread
from xlbuild.formula import Expr, Kind, Place, Ref, Scalar, Values, evaluate, needs_array_entry, references
from xlbuild.formula.values import pooled
from xlbuild.xlsx.styles import Highlight, Style

Content = Expr | Values | Scalar | Sequence[Any] | NDArray[Any]


@dataclass(frozen=True)
class Block:
    """A rectangle of cells with one style, and either one formula or typed values."""

    key: str
    place: Place
    content: Expr | Values
    style: Style
    recorded: bool = False  # write the formula's value alone, so that it stays as it was built

    @property
    def reads(self) -> list[Ref]:
        return list(references(self.content)) if isinstance(self.content, Expr) else []


@dataclass(frozen=True)
class Between:
    lowest: float
    highest: float


Allowed = Ref | tuple[str, ...] | Between


class Series(NamedTuple):
    name: str | Ref
    x: Ref
    y: Ref
    look: Literal["bars", "line", "dashes", "points"] = "bars"


class Axis(NamedTuple):
    title: str
    number_format: str = "General"
    lowest: float | None = None
    highest: float | None = None


@dataclass(frozen=True)
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]  # all bars, or none
    overlaid: bool = False  # bars stand on the same spot, not side by side
    row: int = 1
    left: float = 0  # in characters, as a column is measured
    width: float = 64


@dataclass
class Sheet:
    book: Book = field(repr=False)
    name: str
    blocks: list[Block] = field(default_factory=list)
    frozen: tuple[int, int] = (0, 0)  # rows, columns
    least_widths: dict[int, float] = field(default_factory=dict)
    heights: dict[int, float] = field(default_factory=dict)
    printed: Place | None = None
    selected: tuple[int, int] | None = None
    repeated_row: int | None = None  # on every printed page
    highlights: list[tuple[Ref, Expr, Highlight]] = field(default_factory=list)
    validations: list[tuple[Ref, Allowed]] = field(default_factory=list)
    links: list[tuple[Ref, Ref]] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)

    def put(
        self,
        row: int,
        column: int,
        content: Content,
        style: Style,
        shape: tuple[int, int] = (1, 1),
        name: Ref | None = None,
        recorded: bool = False,
    ) -> Ref:
        """Place a formula or typed values. A list runs along `shape`, and one value fills it."""
        place = Place(self.name, row, column, *shape)
        if not isinstance(content, Expr):
            typed = content if isinstance(content, Values) else Values.of(content)
            content = typed.rearranged(lambda a: a.reshape(shape) if a.size > 1 else np.full(shape, a.item(), a.dtype))
        ref = self.book.register(name or Ref(str(place)), place)
        self.blocks.append(Block(ref.key, place, content, style, recorded))
        return ref

    def span(self, parts: Sequence[Ref], name: Ref | None = None) -> Ref:
        """One range over blocks that lie side by side, or one beneath another."""
        first, last = (self.book.places[part.key] for part in (parts[0], parts[-1]))
        place = replace(first, rows=last.last_row - first.row + 1, columns=last.last_column - first.column + 1)
        ref = self.book.register(name or Ref(f"span {place}"), place)
        self.book.spans[ref.key] = [part.key for part in parts]
        return ref

    def look_at(self, place: Place, name: Ref, values: Values) -> None:
        """A range for formulas to read that is no block, with the values in as much of it as matters."""
        self.book.register(name, place)
        self.book.views[name.key] = values

    @property
    def size(self) -> int:
        return sum(block.place.rows * block.place.columns for block in self.blocks)

    @property
    def extent(self) -> Place:
        places = [block.place for block in self.blocks]
        return Place(self.name, 1, 1, max(p.last_row for p in places), max(p.last_column for p in places))


class Book:
    def __init__(self, title: str, sheet_names: Sequence[str]) -> None:
        self.title = title
        self.sheets = {name: Sheet(self, name) for name in sheet_names}
        self.places: dict[str, Place] = {}
        self.defined_names: list[str] = []
        self.spans: dict[str, list[str]] = {}
        self._arrays: dict[Expr, bool] = {}
        self.views: dict[str, Values] = {}
        self.tables: dict[str, list[tuple[Ref, Ref]]] = {}  # for Python's users: each header, and what it heads
        self.maximise: tuple[Ref, Ref] | None = None  # Solver's objective and its variables

    def register(self, ref: Ref, place: Place) -> Ref:
        if ref.key in self.places:
            raise ValueError(f"Two blocks are called {ref.key}")
        self.places[ref.key] = place
        if ref.defined:
            self.defined_names.append(ref.key)
        return ref

    @property
    def size(self) -> int:
        return sum(sheet.size for sheet in self.sheets.values())

    @property
    def list_names(self) -> dict[str, str]:
        """A defined name for each drop-down's list. Excel reaches a list on another sheet in no other way."""
        allowed = (each for sheet in self.sheets.values() for _, each in sheet.validations)
        keys = (each.key for each in allowed if isinstance(each, Ref))
        return {key: f"Choices_{number}" for number, key in enumerate(dict.fromkeys(keys), start=1)}

    def address(self, ref: Ref) -> str:
        return str(ref.locate(self.places))

    def leaves(self, *refs: Ref) -> list[Block]:
        """The blocks that make up some ranges."""
        blocks = self.blocks

        def parts(key: str) -> list[Block]:
            return [blocks[key]] if key in blocks else [b for part in self.spans.get(key, ()) for b in parts(part)]

        return [block for ref in refs for block in parts(ref.key)]

    def read_by(self, keys: Iterable[str], given: Container[str] = ()) -> dict[str, list[str]]:
        """These blocks and all that they depend on, short of the `given`, each with those that it reads itself."""
        blocks = self.blocks
        needs: dict[str, list[str]] = {}
        waiting = list(keys)
        while waiting:
            if (key := waiting.pop()) not in needs:
                is_known = key in given or key in self.views
                needs[key] = [] if is_known else self.spans.get(key) or [ref.key for ref in blocks[key].reads]
                waiting += needs[key]
        return needs

    @property
    def blocks(self) -> dict[str, Block]:
        return {block.key: block for sheet in self.sheets.values() for block in sheet.blocks}

    def calculate(self, wanted: Iterable[str] = (), given: Mapping[str, Values] = {}) -> dict[str, Values]:
        """Every block's values, or those `wanted` and what they read, with any that are `given` taken as they are.

        A block may refer to one placed after it, but never in a circle.
        """
        blocks, values = self.blocks, {**self.views, **given}
        needs = self.read_by(list(wanted) or [*blocks, *self.spans], given)
        with one_blas_thread():
            for key in (key for key in TopologicalSorter(needs).static_order() if key not in values):
                values[key] = self._joined(key, values) if key in self.spans else self._filled(blocks[key], values)
        return values

    def is_array(self, block: Block) -> bool:
        assert isinstance(block.content, Expr)
        if block.content not in self._arrays:
            self._arrays[block.content] = needs_array_entry(block.content, self.places)
        return self._arrays[block.content]

    def _joined(self, key: str, values: dict[str, Values]) -> Values:
        parts = [values[part] for part in self.spans[key]]
        if parts[0].shape[0] < self.places[key].rows:
            return pooled(parts, np.concatenate)
        # Column-major, in which copying whole columns is fast.
        whole = pooled(parts, lambda arrays: np.concatenate([array.T for array in arrays]).T).compacted()
        if not whole.texts:  # the parts need no copy of their own
            ends = list(accumulate(part.shape[1] for part in parts))
            values |= {part: whole[:, a:b] for part, a, b in zip(self.spans[key], [0, *ends], ends, strict=False)}
        return whole

    def _filled(self, block: Block, values: dict[str, Values]) -> Values:
        if isinstance(block.content, Values):
            return block.content
        result = evaluate(block.content, values, self.places)
        # An array formula is one formula with a range of results; any other is filled, a result a cell.
        unused_axes = (0, 1) if self.is_array(block) else (2, 3)
        result = result.rearranged(lambda array: array.squeeze(unused_axes))
        if np.count_nonzero(empty := result.distinct_kinds == Kind.EMPTY):  # a formula shows an empty cell as 0
            result = Values(result.numbers, np.where(empty, np.uint8(Kind.NUMBER), result.kinds), result.texts)
        return result.compacted().broadcast(block.place.shape)
