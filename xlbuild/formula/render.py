"""An expression's formula text, and whether Excel needs it array-entered."""

from collections.abc import Mapping

from xlbuild.formula.functions import INDEX, RUNNING_TOTAL, SUMPRODUCT
from xlbuild.formula.idioms import join
from xlbuild.formula.nodes import NEGATE, OPERATORS, Call, Expr, Literal, Positions, Reach, Ref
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
            case Positions(block, is_across):
                return f"{'COLUMN' if is_across else 'ROW'}({text(block)})"
        assert isinstance(node, Call)
        function, arguments = node.function, node.arguments
        if function is INDEX and isinstance(arguments[0], Ref) and arguments[0].locate(places).shape == (1, 1):
            return text(arguments[0])  # ironcalc and Gnumeric cannot index a lone cell
        if function is RUNNING_TOTAL:
            return f"SUM({Place(home.sheet, home.row - 1, home.column).address()},{text(arguments[0])})"
        if function.precedence is None:
            return f"{function.spelling}({','.join(text(argument) for argument in arguments)})"
        if function is NEGATE:
            (inner,) = arguments
            if isinstance(inner, Call) and inner.function.spelling in ("*", "/"):
                first, second = inner.arguments  # ironcalc would drop the brackets of -(a*b), even in x/-(a*b)
                return text(inner.function(-first, second), binding)
            whole = "-" + text(inner, function.precedence)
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


def _reference(ref: Ref, home: Place, places: Mapping[str, Place]) -> str:
    place = ref.locate(places)
    rows, columns = 1 if ref.moves_down else place.rows, 1 if ref.moves_across else place.columns
    seen = Place(place.sheet, place.row, place.column, rows, columns)  # by the first of the filled cells
    if ref.defined and seen == places[ref.key]:
        return ref.key
    # A $ only where filling would otherwise move what must stay, or where the reference asks for one.
    anchor_row = (home.rows > 1 or ref.is_row_anchored) and not (ref.moves_down and place.rows > 1)
    anchor_column = home.columns > 1 and not (ref.moves_across and place.columns > 1)
    return ("" if place.sheet == home.sheet else place.prefix) + seen.address(anchor_row, anchor_column)


def needs_array_entry(expr: Expr, places: Mapping[str, Place]) -> bool:
    """Without it Excel would silently take one cell of a range, where other programs take them all."""
    needs, is_range = _reach(expr, places, carried=False)
    return needs or is_range


def _reach(node: Expr, places: Mapping[str, Place], carried: bool) -> tuple[bool, bool]:
    """Whether anything in it needs array entry, and whether its own value is a range."""
    if isinstance(node, Literal):
        return False, False
    if not isinstance(node, Call):
        ref = node.block if isinstance(node, Positions) else node
        assert isinstance(ref, Ref)
        place = ref.locate(places)
        is_range = (place.rows > 1 and not ref.moves_down) or (place.columns > 1 and not ref.moves_across)
        return is_range and ref is not node, is_range
    # SUMPRODUCT carries operators over a range. Whether it carries a function depends on the program.
    function = node.function
    carried = function is SUMPRODUCT or (carried and function.precedence is not None)
    beneath = [_reach(argument, places, carried) for argument in node.arguments]
    if function.reach is Reach.PART:
        return any(each for each, _ in beneath), True
    is_range = function.reach is not Reach.SUMMARY and any(each for _, each in beneath)
    if function.reach is Reach.SCALAR and is_range:
        raise ValueError(f"{function.spelling} does not work on a range in every program")
    return any(each for each, _ in beneath) or function.reach is Reach.MATRIX or (is_range and not carried), is_range
