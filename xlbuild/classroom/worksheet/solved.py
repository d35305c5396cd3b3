"""The solved workbook's blocks, carried into a worksheet without the machinery for editing the data."""

import re
from collections.abc import Iterable
from dataclasses import replace

from xlbuild import names
from xlbuild.families import FAMILIES
from xlbuild.families.family import MODEL
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Literal, Ref
from xlbuild.formula.functions import IF, IFERROR, LN, ones
from xlbuild.formula.nodes import NEGATE, OPERATORS, Call
from xlbuild.layout.frame import UNAVAILABLE
from xlbuild.sheets.predict import CASES
from xlbuild.workbooks.fitted import describe
from xlbuild.xlsx.book import Block, Book, Sheet

_ADDRESS = re.compile(r"(span )?\w+!")
# Machinery is known by the blocks that it reads, since a user's levels and terms can take any of its shapes.
_ROW_CHECKS = (names.ROW_CHECK.key, CASES["check"].key)
_CHANCE = MODEL["p"].key  # the solved workbook asks whether it is possible by its log, which is a task here


class Solved:
    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        self.family = FAMILIES[fitted.recipe.model](fitted)
        self.book = describe(fitted, plain=True)
        self.replaced: dict[str, Expr] = {}  # blocks that the worksheet has in another form
        self._ones = {names.KEEP.key} | (set() if fitted.data.frequencies else {names.ROW_WEIGHT.key})

    def block(self, ref: Ref) -> Block:
        (block,) = self.book.leaves(ref)
        return block

    def formula(self, ref: Ref) -> Expr:
        content = self.block(ref).content
        assert isinstance(content, Expr)
        return self.plain(content)

    def ref(self, key: str) -> Ref:
        """A key that is an address is marked, since the worksheet may put something else there."""
        return Ref(f"was {key}" if _ADDRESS.match(key) else key, key in self.book.defined_names)

    def carry(self, block: Block, sheet: Sheet, down: int = 0, across: int = 0, rows: int | None = None) -> Ref:
        place = block.place
        content = self.plain(block.content) if isinstance(block.content, Expr) else block.content
        shape = (rows or place.rows, place.columns)
        return sheet.put(place.row + down, place.column + across, content, block.style, shape, self.ref(block.key))

    def carry_column(self, block: Block, sheet: Sheet, row: int, column: int, rows: int | None = None) -> Ref:
        """With the header and the equation above it."""
        place = block.place
        for other in self.book.sheets[place.sheet].blocks:
            if other.place.column == place.column and other.place.row in (place.row - 1, place.row - 2):
                self.carry(other, sheet, row - place.row, column - place.column)
        return self.carry(block, sheet, row - place.row, column - place.column, rows)

    def carry_spans(self, book: Book) -> None:
        for key, parts in self.book.spans.items():
            refs = [self.ref(part) for part in parts]
            if key not in book.places and all(ref.key in book.places for ref in refs):
                book.sheets[book.places[refs[0].key].sheet].span(refs, self.ref(key))

    def refs(self, blocks: Iterable[Block]) -> list[Ref]:
        return [self.ref(block.key) for block in blocks]

    def plain(self, expr: Expr) -> Expr:
        """As the tutorial would write it: every row is usable and kept."""
        match expr:
            case Ref(key) if key in self.replaced:
                return self.replaced[key]
            case Ref(key):
                return Literal(1) if key == names.KEEP.key else replace(expr, key=self.ref(key).key)
            case Call(function, (Call(_, (Ref(key), _)), usable, _)) if function is IF and key in _ROW_CHECKS:
                return self.plain(usable)
            case Call(function, (value, Literal(fallback))) if function is IFERROR and fallback == UNAVAILABLE:
                return self.plain(value)
            case Call(function, (Ref(key), other)) if function is OPERATORS["*"] and key in self._ones:
                is_test = isinstance(other, Call) and other.function is OPERATORS["="]
                return ones(self.plain(other)) if is_test else self.plain(other)
            case Call(function, (Call(log, (Ref() as chance,)), Literal())) if (
                function is OPERATORS[">"] and log is LN and chance.key == _CHANCE
            ):
                return self.plain(chance) > 0
            case Call(function, (Call(sign, (Ref(key),)), other)) if (
                function is OPERATORS["*"] and sign is NEGATE and key in self._ones
            ):
                return -self.plain(other)
            case Call(function, arguments):
                return function(*map(self.plain, arguments))
        return expr
