"""An expression's value, as a spreadsheet would calculate it."""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from xlbuild.formula.functions import IF
from xlbuild.formula.nodes import Call, Expr, Literal, Positions, Ref, references
from xlbuild.formula.operations import truth
from xlbuild.formula.place import Place
from xlbuild.formula.values import Scalar, Values


def evaluate(expr: Expr, blocks: Mapping[str, Values], places: Mapping[str, Place]) -> Values:
    """Blocks have two axes and the result four: filled down, filled across, range rows, range columns."""
    with np.errstate(all="ignore"):
        return _value(expr, blocks, places, known={})


def evaluate_column(expr: Expr, columns: Mapping[str, Values], rows: int) -> Values:
    """A formula filled down beside plain columns, which lie on no sheet."""
    learnt = {ref.key: ref.learnt for ref in references(expr) if ref.learnt}
    blocks = {key: column[:, None] for key, column in {**columns, **learnt}.items()}
    return evaluate(expr, blocks, {})[:, 0, 0, 0].broadcast((rows,))


def _value(expr: Expr, blocks: Mapping[str, Values], places: Mapping[str, Place], known: dict[Expr, Values]) -> Values:
    if expr in known:
        return known[expr]
    match expr:
        case Literal(value):
            return _constant(value)
        case Ref():
            return _as_seen(expr, blocks[expr.key])
        case Positions(block, is_across):
            place = places[block.key]
            rows, columns = np.ogrid[place.row : place.last_row + 1, place.column : place.last_column + 1]
            return _as_seen(block, Values.of(columns if is_across else rows))
        case Call(function, ()):
            return function.compute()
        case Call(function, arguments):
            first = _value(arguments[0], blocks, places, known)
            if function is IF and first.numbers.size == 1 and not np.isnan(truth(first).item()):
                # As in a spreadsheet, the branch not taken costs nothing.
                return _value(arguments[1 if truth(first).item() else 2], blocks, places, known)
            known[expr] = function.compute(first, *[_value(a, blocks, places, known) for a in arguments[1:]])
    return known[expr]


@lru_cache(1024, typed=True)
def _constant(value: Scalar) -> Values:
    return Values.of(value)[None, None, None, None]


def _as_seen(ref: Ref, block: Values) -> Values:
    """Put each of a block's axes on the fill's side if the reference moves along it."""
    seen = block[None, None, *ref.window]
    if ref.moves_down:
        seen = seen.rearranged(lambda array: array.swapaxes(0, 2))
    return seen.rearranged(lambda array: array.swapaxes(1, 3)) if ref.moves_across else seen
