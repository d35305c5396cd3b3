"""The plain values in a formula: 3, "a", TRUE, c(0, 30, Inf), 1:4 and seq(0, 100, 10)."""

import math

from xlbuild.design.syntax import Node
from xlbuild.errors import FormulaError
from xlbuild.recipe import Level

LONGEST_SEQUENCE = 201

# Unlike TRUE and FALSE, these may be the names of columns.
TRUTHS = {"T": True, "True": True, "F": False, "False": False}


def constants(node: Node) -> list[Level]:
    if node.is_call("c"):
        return [each for argument in node.arguments for each in constants(argument)]
    if node.is_call("seq") or node.is_operator(":"):
        return _sequence(node)
    if node.is_operator("-", "+") and len(node.arguments) == 1 and isinstance(node.arguments[0].value, float):
        return [-node.arguments[0].value if node.value == "-" else node.arguments[0].value]
    if node.kind == "column" and node.value in TRUTHS:
        return [TRUTHS[str(node.value)]]
    if node.kind != "constant":
        raise FormulaError(f"The formula needs a plain number or a quoted text in place of {node.text}.")
    return [node.value]


def _sequence(node: Node) -> list[Level]:
    given = [each for argument in node.arguments for each in constants(argument)] + list(node.option("by") or [1.0])
    numbers = [each for each in given if isinstance(each, float) and math.isfinite(each)]
    if len(numbers) == len(given) == 3:
        first, last, step = numbers
        steps = (last - first) / step + 1e-10 if step > 0 else math.inf
        if 0 <= steps < LONGEST_SEQUENCE:
            return [float(f"{round(first + n * step, 14):.14g}") for n in range(int(steps) + 1)]
    raise FormulaError(f"{node.text} must rise through at most {LONGEST_SEQUENCE} numbers, as seq(0, 100, 10) does.")
