"""The nodes of an expression: literals, references to blocks, and calls of functions and operators."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import reduce
from typing import cast

from xlbuild.formula import operations
from xlbuild.formula.place import Place
from xlbuild.formula.values import Values

_WHOLE = (slice(None), slice(None))


class Expr:
    """Python's arithmetic and ordering build formulas. Equality is `.eq()` and `.ne()`."""

    def __add__(self, other: Operand) -> Expr:
        return OPERATORS["+"](self, other)

    def __radd__(self, other: Operand) -> Expr:
        return OPERATORS["+"](other, self)

    def __sub__(self, other: Operand) -> Expr:
        return OPERATORS["-"](self, other)

    def __rsub__(self, other: Operand) -> Expr:
        return OPERATORS["-"](other, self)

    def __mul__(self, other: Operand) -> Expr:
        return OPERATORS["*"](self, other)

    def __rmul__(self, other: Operand) -> Expr:
        return OPERATORS["*"](other, self)

    def __truediv__(self, other: Operand) -> Expr:
        return OPERATORS["/"](self, other)

    def __rtruediv__(self, other: Operand) -> Expr:
        return OPERATORS["/"](other, self)

    def __pow__(self, other: Operand) -> Expr:
        return OPERATORS["^"](self, other)

    def __neg__(self) -> Expr:
        return NEGATE(self)

    def __lt__(self, other: Operand) -> Expr:
        return OPERATORS["<"](self, other)

    def __le__(self, other: Operand) -> Expr:
        return OPERATORS["<="](self, other)

    def __gt__(self, other: Operand) -> Expr:
        return OPERATORS[">"](self, other)

    def __ge__(self, other: Operand) -> Expr:
        return OPERATORS[">="](self, other)

    def eq(self, other: Operand) -> Expr:
        return OPERATORS["="](self, other)

    def ne(self, other: Operand) -> Expr:
        return OPERATORS["<>"](self, other)


@dataclass(frozen=True, eq=False)
class LiveText:
    """Words of which some are in cells. It joins other words by +, as a str does."""

    parts: tuple[str | Expr, ...]

    def __add__(self, words: str) -> LiveText:
        *rest, last = self.parts
        return LiveText((*rest, last + words) if isinstance(last, str) else (*self.parts, words))

    def __radd__(self, words: str) -> LiveText:
        first, *rest = self.parts
        return LiveText((words + first, *rest) if isinstance(first, str) else (words, *self.parts))

    def __str__(self) -> str:
        raise TypeError("Live text cannot be formatted into a str. Join it with +.")


Text = str | LiveText
Operand = Expr | float | bool | Text


@dataclass(frozen=True, eq=False)
class Literal(Expr):
    value: float | str | bool


@dataclass(frozen=True, eq=False)
class Ref(Expr):
    """A block, by its stable key. It means the whole range until `each` or `each_row` narrows it."""

    key: str
    defined: bool = False  # the key is also a defined name of the workbook
    moves_down: bool = False
    moves_across: bool = False
    window: tuple[slice, slice] = field(default_factory=lambda: _WHOLE)
    is_row_anchored: bool = False  # a row that stays has its $, even in a formula that is not filled down
    learnt: Values | None = None  # the block's one column as built, for use where there is no sheet

    @property
    def each(self) -> Ref:
        """The cell in step with the formula, as that is filled down and across."""
        return Ref(self.key, self.defined, True, True, self.window, self.is_row_anchored, self.learnt)

    @property
    def each_row(self) -> Ref:
        """The whole row in step with the formula, as that is filled down."""
        return replace(self, moves_down=True)

    def __getitem__(self, window: tuple[int | slice, int | slice]) -> Ref:
        """Some rows and columns of the whole block, numbered from 0."""
        rows, columns = (slice(part, part + 1) if isinstance(part, int) else part for part in window)
        return replace(self, window=(rows, columns))

    def locate(self, places: Mapping[str, Place]) -> Place:
        whole = places[self.key]
        if self.window is _WHOLE:
            return whole
        rows, columns = range(whole.rows)[self.window[0]], range(whole.columns)[self.window[1]]
        return Place(whole.sheet, whole.row + rows.start, whole.column + columns.start, len(rows), len(columns))


@dataclass(frozen=True, eq=False)
class Positions(Expr):
    """ROW(block) or COLUMN(block): the functions of where cells are rather than of what they hold."""

    block: Ref
    is_across: bool = False


@dataclass(frozen=True, eq=False)
class Call(Expr):
    function: Function
    arguments: tuple[Expr, ...]


class Reach(Enum):
    """What a function does with a range."""

    SCALAR = auto()  # nothing: ironcalc would use the first cell alone
    CELLS = auto()  # cell by cell
    SUMMARY = auto()  # one value from a range
    PART = auto()  # a column of a range, which is then a range like any other
    MATRIX = auto()  # a range from a range, always array-entered


@dataclass(frozen=True)
class Function:
    spelling: str
    compute: Callable[..., Values]
    reach: Reach = Reach.CELLS
    precedence: int | None = None  # operators only

    def __call__(self, *arguments: Operand) -> Expr:
        return Call(self, tuple(map(as_expr, arguments)))


OPERATORS = {
    spelling: Function(spelling, compute, precedence=precedence)
    for precedence, level in enumerate(operations.OPERATORS_LOOSEST_FIRST)
    for spelling, compute in level.items()
}
# Tighter than ^: in a spreadsheet -2^2 is 4.
NEGATE = Function("-", operations.negate, precedence=len(operations.OPERATORS_LOOSEST_FIRST))


def as_expr(operand: Operand) -> Expr:
    if isinstance(operand, LiveText):
        return reduce(OPERATORS["&"], map(as_expr, operand.parts))
    return operand if isinstance(operand, Expr) else Literal(operand)


def parts_of(expr: Expr) -> Iterator[Expr]:
    """Itself and all within it, as often as its text repeats them."""
    waiting = [expr]
    while waiting:
        part = waiting.pop()
        yield part
        waiting.extend(part.arguments if isinstance(part, Call) else ())


def references(expr: Expr) -> Iterator[Ref]:
    """The blocks whose values an expression reads."""
    if isinstance(expr, Ref):
        yield expr
    elif isinstance(expr, Call):
        for argument in expr.arguments:
            yield from references(argument)


def map_references(expr: Expr, change: Callable[[Ref], Expr]) -> Expr:
    """With each reference changed."""
    if isinstance(expr, Ref):
        return change(expr)
    if isinstance(expr, Positions):
        return replace(expr, block=cast(Ref, change(expr.block)))
    if isinstance(expr, Call):
        return expr.function(*(map_references(argument, change) for argument in expr.arguments))
    return expr


def substitute(expr: Expr, replacements: Mapping[str, Expr]) -> Expr:
    """The same expression on other blocks, such as a model's term on Predict's inputs."""
    return map_references(expr, lambda ref: replacements.get(ref.key, ref))


def by_address(expr: Expr) -> Expr:
    """The same expression, with no defined name in its text."""
    return map_references(expr, lambda ref: replace(ref, defined=False))


def cell_by_cell(expr: Expr) -> Expr:
    """An expression on whole columns, as a formula to fill down beside them."""
    return map_references(expr, lambda ref: ref.each)


def in_row(expr: Expr, row: int) -> Expr:
    """A formula that is filled down beside whole columns, as it reads in one row of them."""
    return map_references(expr, lambda ref: Ref(ref.key)[row, 0] if ref.moves_down else ref)


def in_column(expr: Expr, column: int) -> Expr:
    """A formula that is filled across beneath whole rows, as it reads in one column of them."""
    return map_references(expr, lambda ref: Ref(ref.key)[0, column] if ref.moves_across else ref)
