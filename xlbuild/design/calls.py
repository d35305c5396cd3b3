"""A call's arguments, matched to its function's as R does: by name or the start of one, and then by place."""

from collections.abc import Sequence

from xlbuild.design.constants import constants
from xlbuild.design.functions import ANY_NUMBER, FUNCTIONS
from xlbuild.design.syntax import Node, column
from xlbuild.errors import FormulaError, counted, listed
from xlbuild.recipe import Level

Argument = tuple[str, Node]  # with its name, if it was given one

_PANDAS_NAMES = {"bins": "breaks", "include_lowest": "include.lowest"}


def call(name: str, given: Sequence[Argument], text: str) -> Node:
    function = FUNCTIONS[name]
    if function.arguments == ANY_NUMBER:
        if not given or any(key for key, _ in given):
            raise FormulaError(f"In {text}, {name}() takes one or more arguments, without names.")
        return Node("call", name, tuple(node for _, node in given), text)
    bound = _bound(name, function.arguments + function.options, given, text)
    if missing := [each for each in function.arguments if each not in bound]:
        raise FormulaError(f"{text} lacks {listed(missing)}. Write {name}({', '.join(function.arguments)}).")
    if name == "Q":
        if not bound["x"].is_text:
            raise FormulaError(f'In {text}, Q() takes a name in quotes, as in Q("loan amount").')
        return column(str(bound["x"].value))
    options = tuple((each, _values(each, bound[each], text)) for each in function.options if each in bound)
    return Node("call", name, tuple(bound[each] for each in function.arguments), text, options)


def _bound(name: str, parameters: Sequence[str], given: Sequence[Argument], text: str) -> dict[str, Node]:
    bound: dict[str, Node] = {}
    for key, node in (argument for argument in given if argument[0]):
        meant = [each for each in parameters if each.startswith(_PANDAS_NAMES.get(key, key))]
        if len(meant) != 1:
            hint = ' To compare, write "==".' if name in ("I", "ifelse") else ""
            raise FormulaError(f'In {text}, {name}() has no argument "{key}". It takes {listed(parameters)}.{hint}')
        if meant[0] in bound:
            raise FormulaError(f"In {text}, {meant[0]} is given twice.")
        bound[meant[0]] = node
    if len(given) > len(parameters):
        raise FormulaError(f"In {text}, {name}() takes {counted(len(parameters), 'argument')}, not {len(given)}.")
    free = [each for each in parameters if each not in bound]
    return bound | dict(zip(free, (node for key, node in given if not key), strict=False))


def _values(option: str, node: Node, text: str) -> tuple[Level, ...]:
    if option != "contrast":
        return tuple(constants(node))
    if node.value not in ("Treatment", "treatment", "contr.treatment"):
        raise FormulaError(f'In {text}, the only coding is Treatment, as in C(region, Treatment("North")).')
    return node.option("reference")
