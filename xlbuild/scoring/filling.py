"""A saved workbook's formulas for one row, parsed back into expressions and filled down over other values."""

from collections import deque
from collections.abc import Mapping
from functools import cache

import numpy as np
from openpyxl.formula.tokenizer import Token, Tokenizer, TokenizerError

from xlbuild.checking.stored import place_of
from xlbuild.errors import FileError, InputError
from xlbuild.formula import Expr, Literal, Place, Ref, Values, evaluate, functions, pooled
from xlbuild.formula.nodes import OPERATORS, Function
from xlbuild.scoring.saved import SavedWorkbook

_FUNCTIONS = {name: each for name, each in vars(functions).items() if isinstance(each, Function)}
_TRUTHS = {"TRUE": True, "FALSE": False}


class Filling:
    """`given` are columns of values, each in the place of one cell. All else is as the workbook has it."""

    def __init__(self, book: SavedWorkbook, given: Mapping[Place, Values], rows: int) -> None:
        self._book, self._rows, self._written = book, rows, cache(book.written)
        self._columns = dict(given)
        self._blocks: dict[str, Values] = {}

    def column(self, cell: Place) -> Values:
        if cell not in self._columns:
            written = self._written(cell.sheet, cell.row).get(cell.column)
            try:
                if written is None or written.data_type != "f":
                    raise ValueError("it holds no formula")
                tokens = Tokenizer(getattr(written.value, "text", written.value)).items
                formula = self._expression(deque(each for each in tokens if each.type != Token.WSPACE), cell)
                self._columns[cell] = evaluate(formula, self._blocks, {})[:, 0, 0, 0].broadcast((self._rows,))
            except InputError:
                raise
            except (IndexError, KeyError, RecursionError, TokenizerError, TypeError, ValueError) as error:
                message = f"In {self._book.name}, {cell} has been changed, and cannot be filled down. Undo the change."
                raise FileError(message) from error
        return self._columns[cell]

    def _expression(self, tokens: deque[Token], home: Place, loosest: int = 0) -> Expr:
        left = self._operand(tokens, home)
        if tokens and tokens[0].type == Token.OP_POST:
            tokens.popleft()
            left = left / 100
        while tokens and tokens[0].type == Token.OP_IN:
            operator = OPERATORS[tokens[0].value]
            assert operator.precedence is not None
            if operator.precedence < loosest:
                break
            tokens.popleft()
            left = operator(left, self._expression(tokens, home, operator.precedence + 1))
        return left

    def _operand(self, tokens: deque[Token], home: Place) -> Expr:
        token = tokens.popleft()
        match token.type, token.subtype:
            case Token.OP_PRE, _:
                operand = self._operand(tokens, home)
                return -operand if token.value == "-" else operand
            case Token.PAREN, Token.OPEN:
                (inner,) = self._arguments(tokens, home)
                return inner
            case Token.FUNC, Token.OPEN:
                name, arguments = token.value[:-1].upper(), self._arguments(tokens, home)
                return Literal(_TRUTHS[name]) if name in _TRUTHS else _FUNCTIONS[name](*arguments)
            case Token.OPERAND, Token.NUMBER:
                return Literal(float(token.value))
            case Token.OPERAND, Token.TEXT:
                return Literal(token.value[1:-1].replace('""', '"'))
            case Token.OPERAND, Token.LOGICAL:
                return Literal(_TRUTHS[token.value])
            case Token.OPERAND, Token.RANGE:
                return self._reference(token.value, home)
        raise ValueError(token.value)

    def _arguments(self, tokens: deque[Token], home: Place) -> list[Expr]:
        """Up to the closing bracket."""
        arguments = []
        while tokens[0].subtype != Token.CLOSE:
            arguments.append(self._expression(tokens, home))
            if tokens[0].type == Token.SEP:
                tokens.popleft()
        tokens.popleft()
        return arguments

    def _reference(self, text: str, home: Place) -> Ref:
        """As in a spreadsheet, it moves with the formula unless it is a name or its row has a $."""
        named = self._book.find(text)
        place = named or place_of(text, home=home.sheet)
        is_fixed = named is not None or text.rstrip("0123456789").endswith("$")
        ref = Ref(f"{place} {'fixed' if is_fixed else 'filled'}")
        if ref.key not in self._blocks:
            self._blocks[ref.key] = self._fixed(place) if is_fixed else self._filled(place)
        return ref if is_fixed else ref.each_row

    def _fixed(self, place: Place) -> Values:
        return Values.of(self._book.values(place)).rearranged(lambda array: array.reshape(place.shape))

    def _filled(self, place: Place) -> Values:
        if place.rows > 1:
            raise ValueError("it reads other rows")
        cells = (Place(place.sheet, place.row, column) for column in range(place.column, place.last_column + 1))
        return pooled([self.column(cell) for cell in cells], np.column_stack).compacted()
