"""A predictor's definition as a textbook would print it, for a student to turn into a formula."""

from xlbuild.errors import quoted
from xlbuild.formula import Expr, Literal, Ref
from xlbuild.formula.functions import DATE, EXACT, IF, ROUND
from xlbuild.formula.nodes import NEGATE, Call

_SIGNS = {"*": "×", "-": "−", "=": "is", "<>": "is not", "<=": "≤", ">=": "≥"}
_CONNECTIVES = {"AND": " and ", "OR": " or "}


def in_notation(expr: Expr, binding: int = -1) -> str:
    """`binding` is the lowest precedence that needs no brackets here."""

    def bracketed(text: str, precedence: int) -> str:
        return text if precedence >= binding else f"({text})"

    match expr:
        case Literal(value):
            return "blank" if value == "" else f"“{value}”" if isinstance(value, str) else quoted(value)
        case Ref(key):
            return key.partition(":")[2]
        case Call(function, (value, _)) if function is ROUND:  # only there to make programs agree
            return in_notation(value, binding)
        case Call(function, (Literal(year), Literal(month), Literal(day))) if function is DATE:
            return f"the date {year}-{month:02}-{day:02}"
        case Call(function, (left, right)) if function is EXACT:
            return bracketed(f"{in_notation(left)} is exactly {in_notation(right)}", 0)
        case Call(function, (test, yes, no)) if function is IF:
            return bracketed(f"{in_notation(yes, 0)} if {in_notation(test)}, otherwise {in_notation(no)}", -1)
        case Call(function, (value,)) if function is NEGATE:
            return bracketed(f"−{in_notation(value, 99)}", 0)
        case Call(function, (left, right)) if function.precedence is not None:
            level, sign = function.precedence, _SIGNS.get(function.spelling, function.spelling)
            return bracketed(
                f"{in_notation(left, level + (sign == '^'))} {sign} {in_notation(right, level + 1)}", level
            )
        case Call(function, tests) if function.spelling in _CONNECTIVES:
            return bracketed(_CONNECTIVES[function.spelling].join(in_notation(test, 0) for test in tests), -1)
    assert isinstance(expr, Call)
    return f"{expr.function.spelling.lower()}({', '.join(map(in_notation, expr.arguments))})"
