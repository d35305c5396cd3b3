"""The derivative of an arithmetic expression, as another."""

from xlbuild.formula.functions import ABS, EXP, IF, LN, SQRT
from xlbuild.formula.nodes import NEGATE, Call, Expr, Literal, Ref

ONE = Literal(1)


def derivative(expr: Expr, key: str) -> Expr | None:
    """In the block with this key, or None where it is zero. A step, such as IF(x > 3, 1, 0), counts as flat."""
    if not isinstance(expr, Call):
        return ONE if isinstance(expr, Ref) and expr.key == key else None
    if expr.function is LN:
        return _of_log(expr.arguments[0], key)
    if expr.function is IF:
        test, *branches = expr.arguments
        yes, no = (derivative(branch, key) for branch in branches)
        return None if yes is None and no is None else IF(test, yes or 0, no or 0)
    if expr.function in (NEGATE, EXP, SQRT, ABS):
        (u,) = expr.arguments
        outer = {NEGATE: Literal(-1), EXP: expr, SQRT: 0.5 / expr, ABS: (u > 0) - (u < 0)}[expr.function]
        return _times(outer, derivative(u, key))
    if expr.function.spelling not in ("+", "-", "*", "/", "^"):
        return None
    u, v = expr.arguments
    du, dv = derivative(u, key), derivative(v, key)
    match expr.function.spelling:
        case "+":
            return _plus(du, dv)
        case "-":
            return _minus(du, dv)
        case "*":
            return _plus(_times(v, du), _times(u, dv))
        case "/":
            return _minus(_over(du, v), _times(u / v**2, dv))
    return _plus(_times(_power_rule(u, v), du), _times(expr * LN(u), dv))


def _of_log(u: Expr, key: str) -> Expr | None:
    if isinstance(u, Call) and u.function.spelling in ("*", "/"):
        combine = _plus if u.function.spelling == "*" else _minus
        return combine(*(_of_log(argument, key) for argument in u.arguments))
    return _over(derivative(u, key), u)


def _power_rule(u: Expr, v: Expr) -> Expr:
    if not isinstance(v, Literal):
        return v * u ** (v - 1)
    if v.value == 1:
        return ONE
    return 2 * u if v.value == 2 else v * u ** (float(v.value) - 1)


def _times(outer: Expr, inner: Expr | None) -> Expr | None:
    if inner is None:
        return None
    return outer if inner is ONE else outer * inner


def _over(a: Expr | None, b: Expr) -> Expr | None:
    return None if a is None else a / b


def _plus(a: Expr | None, b: Expr | None) -> Expr | None:
    if b is None:
        return a
    return b if a is None else a + b


def _minus(a: Expr | None, b: Expr | None) -> Expr | None:
    if b is None:
        return a
    return -b if a is None else a - b
