"""A formula that is filled down, as one array formula on the whole columns."""

from xlbuild.formula.functions import (
    ABS,
    AND,
    IF,
    IFERROR,
    INDEX,
    INDEX_COLUMN,
    INT,
    ISNUMBER,
    MATCH,
    MMULT,
    NOT,
    OR,
    ROUND,
    SUMPRODUCT,
    TRANSPOSE,
)
from xlbuild.formula.idioms import added, multiplied
from xlbuild.formula.nodes import Call, Expr, Literal, Ref


def over_columns(expr: Expr) -> Expr:
    """AND and OR would reduce a column to one value, and some programs give NOT, ISNUMBER and ROUND one cell."""
    if isinstance(expr, Ref):
        return Ref(expr.key, expr.defined, window=expr.window)
    if not isinstance(expr, Call):
        return expr
    function, arguments = expr.function, [over_columns(argument) for argument in expr.arguments]
    if function is INDEX and isinstance(expr.arguments[0], Ref) and expr.arguments[0].moves_down:
        return INDEX_COLUMN(arguments[0], 0, arguments[2])
    if function is INDEX and isinstance(place := arguments[1], Call) and place.function is MATCH:
        return _looked_up(arguments[0], *place.arguments[:2])
    if function is SUMPRODUCT and isinstance(test := arguments[0], Call):  # (cell = levels) * 1, and their amounts
        equality = test.arguments[0]
        assert isinstance(equality, Call)
        return MMULT(equality.function(equality.arguments[0], TRANSPOSE(equality.arguments[1])) * 1, arguments[1])
    if function is IF and [getattr(each, "value", None) for each in arguments[1:]] == [1, 0]:
        return arguments[0] * 1  # which is quicker
    if function is AND:
        return multiplied(arguments) > 0
    if function is OR:
        return added(arguments) > 0
    if function is NOT:
        return IF(arguments[0], False, True)
    if function is ISNUMBER:
        return IFERROR(arguments[0] < "", False)  # only a number is below the empty text
    if function is ROUND:
        number, scale = arguments[0], Literal(10) ** arguments[1]
        return IF(number < 0, -1, 1) * INT(ABS(number) * scale + 0.5) / scale
    return function(*arguments)


def _looked_up(amounts: Expr, numbers: Expr, edges: Expr) -> Expr:
    """The first amount, and the step to the next at each edge that a number has reached."""
    assert isinstance(amounts, Ref)
    assert isinstance(edges, Ref)
    return amounts[0, 0] + MMULT((numbers >= TRANSPOSE(edges[1:, :])) * 1, amounts[1:, :] - amounts[:-1, :])
