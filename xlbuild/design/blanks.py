"""Where a blank leaves a part of a formula with no value."""

from collections.abc import Sequence

from xlbuild.design.syntax import Node
from xlbuild.errors import FormulaError


def needed_columns(node: Node) -> set[str]:
    """Those in which any blank does, and so is a reason to leave the row out."""
    if node.is_call("is.na", "addNA", "cut") and node.arguments[0].kind == "column":
        return set()
    if node.is_call("ifelse"):  # a branch needs its columns only in the rows that take it
        return needed_columns(node.arguments[0])
    needed = {str(node.value)} if node.kind == "column" else set()
    for argument in node.arguments:
        needed |= needed_columns(argument)
    # A blank x decides is.na(x) | ... and !is.na(x) & ... by itself.
    for argument in node.arguments if node.is_operator("|", "&") else ():
        negated = argument.is_operator("!")
        test = argument.arguments[0] if negated else argument
        if test.is_call("is.na") and negated == (node.value == "&"):
            needed -= set(test.columns())
    return needed


def required_columns(outcome: Node, factors: Sequence[Node]) -> set[str]:
    """The columns that may not be blank. A blank is never a band of the outcome."""
    nodes = [outcome.arguments[0] if outcome.is_call("cut") else outcome, *factors]
    required = {name for node in nodes for name in needed_columns(node)}
    for node in (each for each in factors if each.is_call("is.na")):
        name = node.arguments[0]
        if name.value in required:
            message = (
                f"{node.text} would be constant, since another term leaves out the rows where {name.text} is blank. "
                f"To keep them, band it with cut({name.text}, ...) or write addNA({name.text})."
            )
            raise FormulaError(message, column=name.label)
    return required
