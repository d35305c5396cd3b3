"""An expression's formula text, and whether Excel needs it array-entered."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache

from xlbuild.formula.functions import INDEX, RUNNING_TOTAL, SUMPRODUCT, join
from xlbuild.formula.nodes import NEGATE, OPERATORS, Call, Expr, Literal, Reach, Ref, RowNumbers
from xlbuild.formula.place import Place
from xlbuild.formula.values import as_text

LONGEST_LITERAL = 255


def render(expr: Expr, home: Place, places: Mapping[str, Place]) -> str:
    """The formula, without its "=", for the first cell of `home`, to be filled over the rest."""

    def text(node: Expr, binding: int = 0) -> str:
        """`binding` is the lowest precedence that needs no brackets here."""
        match node:
            case Literal(str(long)) if len(long.encode("utf-16-le")) > 2 * LONGEST_LITERAL:
                return text(join(long[: len(long) // 2], long[len(long) // 2 :]), binding)
            case Literal(str(words)):
                return '"' + words.replace('"', '""') + '"'
            case Literal(bool(logical)):
                return as_text(logical)
            case Literal(float(number) | int(number)):
                return text(-Literal(-number), binding) if number < 0 else _number(number)
            case Ref():
                return _reference(node, home, places)
            case RowNumbers(block):
                return f"ROW({text(block)})"
        assert isinstance(node, Call)
        function, arguments = node.function, node.arguments
        if function is INDEX and isinstance(arguments[0], Ref) and arguments[0].locate(places).shape == (1, 1):
            return text(arguments[0])  # ironcalc and Gnumeric cannot index a lone cell
        if function is RUNNING_TOTAL:
            return f"SUM({Place(home.sheet, home.row - 1, home.column).address()},{text(arguments[0])})"
        if function.precedence is None:
            return f"{function.spelling}({','.join(text(argument) for argument in arguments)})"
        if function is NEGATE:
            whole = "-" + text(arguments[0], function.precedence)
        elif function is OPERATORS["^"]:
            # Programs and people disagree on -a^b and a^b^c, so both get brackets.
            whole = "^".join(text(argument, function.precedence + 2) for argument in arguments)
        else:
            left, right = text(arguments[0], function.precedence), text(arguments[1], function.precedence + 1)
            whole = left + function.spelling + right
        return whole if function.precedence >= binding else f"({whole})"

    return text(expr)


def _number(number: float) -> str:
    return repr(abs(float(number))).removesuffix(".0").upper()


def _seen(ref: Ref, place: Place) -> Place:
    """What the first of the filled cells sees of a block."""
    return replace(place, rows=1 if ref.moves_down else place.rows, columns=1 if ref.moves_across else place.columns)


def _reference(ref: Ref, home: Place, places: Mapping[str, Place]) -> str:
    place = ref.locate(places)
    seen = _seen(ref, place)
    if ref.defined and seen == places[ref.key]:
        return ref.key
    # A $ only where filling would otherwise move what must stay.
    anchor_row = home.rows > 1 and not (ref.moves_down and place.rows > 1)
    anchor_column = home.columns > 1 and not (ref.moves_across and place.columns > 1)
    return ("" if place.sheet == home.sheet else place.prefix) + seen.address(anchor_row, anchor_column)


def needs_array_entry(expr: Expr, places: Mapping[str, Place]) -> bool:
    """Without it Excel would silently take one cell of a range, where other programs take them all."""

    @cache
    def is_range(node: Expr) -> bool:
        if isinstance(node, Ref):
            return _seen(node, node.locate(places)).shape != (1, 1)
        if isinstance(node, Call) and node.function.reach is not Reach.SUMMARY:
            return any(is_range(argument) for argument in node.arguments)
        return isinstance(node, RowNumbers) and is_range(node.block)

    def needs(node: Expr, carried: bool) -> bool:
        if not isinstance(node, Call):
            return isinstance(node, RowNumbers) and is_range(node)
        if node.function.reach is Reach.SCALAR and is_range(node):
            raise ValueError(f"{node.function.spelling} does not work on a range in every program")
        # SUMPRODUCT carries operators over a range. Whether it carries a function depends on the program.
        carried = node.function is SUMPRODUCT or (carried and node.function.precedence is not None)
        beneath = [needs(argument, carried) for argument in node.arguments]
        return any(beneath) or node.function.reach is Reach.MATRIX or (not carried and is_range(node))

    return needs(expr, carried=False) or is_range(expr)
