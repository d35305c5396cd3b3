"""A workbook as a description: blocks of expressions, placed on sheets."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from graphlib import TopologicalSorter
from itertools import accumulate, product
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlbuild.cores import one_blas_thread
from xlbuild.formula import (
    Expr,
    Kind,
    LiveText,
    Place,
    Ref,
    Scalar,
    Values,
    as_expr,
    evaluate,
    needs_array_entry,
    pooled,
    references,
)
from xlbuild.formula.nodes import map_references
from xlbuild.xlsx.styles import Highlight, Style

Content = Expr | LiveText | Values | Scalar | Sequence[Any] | NDArray[Any]


class Role(Enum):
    """What a block is for, whatever it looks like and wherever it lies."""

    FIGURE = auto()  # data or a result
    TEXT = auto()  # a title, a header or a remark
    LABEL = auto()  # the names of a table's rows
    NOTE = auto()  # the equation above a column
    SETTING = auto()  # a cell to type in, though it may open with a formula
    PREREQUISITE = auto()  # it helps to decide whether figures may be shown
    RECORD = auto()  # a formula's value alone is written, so that it stays as it was built


@dataclass(frozen=True)
class Block:
    """A rectangle of cells with one style, and either one formula or typed values."""

    key: str
    place: Place
    content: Expr | Values
    style: Style
    role: Role = Role.FIGURE
    part_of: Ref | None = None  # the range that it helps to fill, or the column that a note is on
    odd_formats: Mapping[tuple[int, ...], str] = field(default_factory=dict)  # of single cells, by their offsets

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
    # A label is the series' name, to the left of its one point.
    look: Literal["bars", "line", "dashes", "points", "label", "unseen"] = "bars"
    whiskers: tuple[Ref, Ref] | None = None  # how far they reach from each point, to the left and to the right


class Axis(NamedTuple):
    title: str
    number_format: str = "General"
    lowest: float | None = None
    highest: float | None = None
    is_log: bool = False
    crossed_at: float | None = None  # by the other axis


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
    down: float = 0  # from the top of that row, in points
    height: float = 255
    margin: float = 0  # the share of the width that is kept for labels, on the left


@dataclass
class Sheet:
    book: Book = field(repr=False)
    name: str
    blocks: list[Block] = field(default_factory=list)
    frozen: tuple[int, int] = (0, 0)  # rows, columns
    least_widths: dict[int, float] = field(default_factory=dict)
    heights: dict[int, float] = field(default_factory=dict)
    printed: Place | None = None
    is_one_page: bool = False
    zoom: int = 100
    tab_colour: str | None = None
    selected: tuple[int, int] | None = None
    repeated_row: int | None = None  # on every printed page
    highlights: list[tuple[Ref, Expr, Highlight]] = field(default_factory=list)
    validations: list[tuple[Ref, Allowed]] = field(default_factory=list)
    suggestions: list[tuple[Ref, Ref]] = field(default_factory=list)  # drop-downs that refuse nothing
    links: list[tuple[Ref, Ref]] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    maximised: tuple[Ref, Ref] | None = None  # Solver's objective and its variables
    trigger_label: tuple[str, Style] | None = None  # what the cell of recalculation.py shows, if not nothing
    on_placing: Callable[[Block], Block] | None = None  # what this kind of workbook does with each block

    def put(
        self,
        row: int,
        column: int,
        content: Content,
        style: Style,
        shape: tuple[int, int] = (1, 1),
        name: Ref | None = None,
        role: Role = Role.FIGURE,
        part_of: Ref | None = None,
    ) -> Ref:
        """Place a formula or typed values. A list runs along `shape`, and one value fills it."""
        if isinstance(content, list) and is_live(content):
            places = product(range(row, row + shape[0]), range(column, column + shape[1]))
            return self.span([self.put(*at, each, style) for at, each in zip(places, content, strict=True)], name)
        if isinstance(content, LiveText):
            content, role = as_expr(content), Role.TEXT
        content = self.book.resolved(content) if isinstance(content, Expr) else shaped(content, shape)
        place = Place(self.name, row, column, *shape)
        ref = self.book.register(name or Ref(str(place)), place)
        block = Block(ref.key, place, content, style, role, part_of or name)
        self.blocks.append(self.on_placing(block) if self.on_placing else block)
        return ref

    def span(self, parts: Sequence[Ref], name: Ref | None = None) -> Ref:
        """One range over blocks that lie side by side, or one beneath another."""
        first, last = self.book.place(parts[0]), self.book.place(parts[-1])
        place = replace(first, rows=last.last_row - first.row + 1, columns=last.last_column - first.column + 1)
        ref = self.book.register(name or Ref(f"span {place}"), place)
        self.book.spans[ref.key] = [self.book.own(part).key for part in parts]
        return ref

    def area(self, row: int, column: int, rows: int, columns: int) -> Ref:
        """Cells to highlight, whatever blocks they hold."""
        return self.book.register(Ref(f"area {len(self.book.places)}"), Place(self.name, row, column, rows, columns))

    def look_at(self, place: Place, name: Ref, values: Values) -> None:
        """A range for formulas to read that is no block, with the values in as much of it as matters."""
        self.book.views[self.book.register(name, place).key] = values

    def parts_of(self, whole: Ref) -> list[Ref]:
        return [Ref(block.key) for block in self.blocks if block.part_of is whole]

    def highlight(self, cells: Ref, condition: Expr, highlight: Highlight) -> None:
        self.highlights.append((self.book.own(cells), self.book.resolved(condition), highlight))

    def allow(self, cells: Ref, allowed: Allowed) -> None:
        self.validations.append((self.book.own(cells), self.book.own(allowed) if isinstance(allowed, Ref) else allowed))

    def link(self, cell: Ref, target: Ref) -> None:
        self.links.append((cell, self.book.own(target)))

    def draw(self, chart: Chart) -> None:
        own = self.book.own
        series = [
            Series(
                own(name) if isinstance(name, Ref) else name,
                own(x),
                own(y),
                look,
                whiskers and (own(whiskers[0]), own(whiskers[1])),
            )
            for name, x, y, look, whiskers in chart.series
        ]
        self.charts.append(replace(chart, series=series))

    @property
    def size(self) -> int:
        return sum(block.place.rows * block.place.columns for block in self.blocks)

    @property
    def extent(self) -> Place:
        places = [block.place for block in self.blocks]
        return Place(self.name, 1, 1, max(p.last_row for p in places), max(p.last_column for p in places))


class Book:
    def __init__(
        self, title: str, sheet_names: Sequence[str], has_status: bool = True, hides_unused: bool = False
    ) -> None:
        self.title = title
        self.has_status = has_status  # a band at the head of every sheet
        self.hides_unused = hides_unused  # whatever an empty label heads looks empty
        self.sheets = {name: Sheet(self, name) for name in sheet_names}
        self.places: dict[str, Place] = {}
        self.defined_names: list[str] = []
        self.spans: dict[str, list[str]] = {}
        self.views: dict[str, Values] = {}
        self.tables: dict[str, list[tuple[Ref, Ref]]] = {}  # for Python's users: each header, and what it heads
        self.watched: list[Ref] = []  # beside those tables, the columns that nobody should type over
        self.faults: list[Ref] = []  # cells that say what is wrong with some typed setting, or are empty
        self._arrays: dict[Expr, bool] = {}
        self._suffix = ""
        self._suffixed: set[str] = set()

    def namespace(self, label: str, sheet_names: Sequence[str]) -> Book:
        """The same book, with more sheets. Their names end in the label, and so do those of their blocks.

        Within it a name means its own block, unless the book had one of that name before.
        """
        inner = copy(self)
        inner._suffix, inner._suffixed = f"_{label}", set()
        inner.tables, inner.watched, inner.faults = {}, [], []
        own = {name: Sheet(inner, f"{name} {label}") for name in sheet_names}
        inner.sheets = self.sheets | own
        self.sheets |= {sheet.name: sheet for sheet in own.values()}
        return inner

    def drop_empty_sheets(self) -> None:
        self.sheets = {name: sheet for name, sheet in self.sheets.items() if sheet.blocks}

    def own(self, ref: Ref) -> Ref:
        """The block that a name means in this namespace."""
        if not self._suffix or ref.key in self.places or ref.key in self._suffixed:
            return ref
        self._suffixed.add(ref.key + self._suffix)
        return replace(ref, key=ref.key + self._suffix)

    def resolved(self, expr: Expr) -> Expr:
        return map_references(expr, self.own) if self._suffix else expr

    def register(self, name: Ref, place: Place) -> Ref:
        ref = self.own(name)
        if ref.key in self.places:
            raise ValueError(f"Two blocks are called {ref.key}")
        self.places[ref.key] = place
        if ref.defined:
            self.defined_names.append(ref.key)
        return ref

    def has(self, ref: Ref) -> bool:
        """So far."""
        return self.own(ref).key in self.places

    def place(self, ref: Ref) -> Place:
        return self.own(ref).locate(self.places)

    def with_values(self, entries: Mapping[str, Content]) -> Book:
        """A copy with values typed into some blocks, by their keys."""

        def filled(block: Block) -> Block:
            if block.key not in entries:
                return block
            return replace(block, content=shaped(entries[block.key], block.place.shape))

        other = copy(self)
        other.sheets = {
            name: replace(sheet, book=other, blocks=list(map(filled, sheet.blocks)))
            for name, sheet in self.sheets.items()
        }
        return other

    @property
    def size(self) -> int:
        return sum(sheet.size for sheet in self.sheets.values())

    @property
    def list_names(self) -> dict[str, str]:
        """A defined name for each drop-down's list. Excel reaches a list on another sheet in no other way."""
        allowed = (each for sheet in self.sheets.values() for _, each in sheet.validations)
        suggested = (each for sheet in self.sheets.values() for _, each in sheet.suggestions)
        keys = (each.key for each in [*allowed, *suggested] if isinstance(each, Ref))
        return {key: f"Choices_{number}" for number, key in enumerate(dict.fromkeys(keys), start=1)}

    def address(self, ref: Ref) -> str:
        return str(self.place(ref))

    def leaves(self, *refs: Ref) -> list[Block]:
        """The blocks that make up some ranges."""
        blocks = self.blocks

        def parts(key: str) -> list[Block]:
            return [blocks[key]] if key in blocks else [b for part in self.spans.get(key, ()) for b in parts(part)]

        return [block for ref in refs for block in parts(self.own(ref).key)]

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
        empty = result.distinct_kinds == Kind.EMPTY
        if np.count_nonzero(empty):  # a formula shows an empty cell as 0
            result = Values(result.numbers, np.where(empty, np.uint8(Kind.NUMBER), result.kinds), result.texts)
        return result.compacted().broadcast(block.place.shape)


def is_live(content: Content) -> bool:
    """Whether a formula gives any of it."""
    if isinstance(content, list):
        return any(isinstance(each, LiveText) for each in content)
    return isinstance(content, Expr | LiveText)


def shaped(content: Content, shape: tuple[int, int]) -> Values:
    assert not isinstance(content, Expr | LiveText)
    values = content if isinstance(content, Values) else Values.of(content)
    return values.rearranged(lambda a: a.reshape(shape) if a.size > 1 else np.full(shape, a.item(), a.dtype))
