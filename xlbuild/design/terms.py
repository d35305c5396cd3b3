"""R's algebra of terms: + - * : ^ and the dot."""

from collections.abc import Sequence
from itertools import product

from xlbuild.design.syntax import Node, column
from xlbuild.errors import InputError

Term = tuple[Node, ...]  # factors that multiply; none for the constant

MOST_TERMS = 1_000


def expand(formula: Node, other_columns: Sequence[str]) -> list[Term]:
    """The terms in R's order: the constant, main effects, then interactions."""

    def terms_of(node: Node, so_far: Sequence[Term] = ()) -> list[Term]:
        terms = list(so_far)
        for adding, part in _summands(node):
            is_constant = part.kind == "constant" and part.value in (0, 1)
            named: list[Term] = [()] if is_constant else single(part)
            if adding != (is_constant and part.value == 0):  # + 0 is - 1
                terms = _distinct(terms + named)
            else:
                removed = {frozenset(term) for term in named}
                terms = [term for term in terms if frozenset(term) not in removed]
        return terms

    def single(node: Node) -> list[Term]:
        if node.kind == "dot":
            return _distinct([(column(name),) for name in other_columns])
        if node.is_operator("+", "-"):
            return terms_of(node)
        if node.is_operator(":", "*"):
            left, right = (single(argument) for argument in node.arguments)
            return _distinct((left + right if node.value == "*" else []) + _crossed(left, right))
        if node.is_operator("^") and len(base := single(node.arguments[0])) > 1 and _is_order(node.arguments[1]):
            terms = base
            for _ in range(int(node.arguments[1].value) - 1):
                terms = _distinct(terms + _crossed(terms, base))
            return terms
        if node.is_operator("^", "/"):
            raise InputError(f"Outside I(), {node.text} is not arithmetic in a model formula. Write I({node.text}).")
        if not node.columns():
            raise InputError(f"The term {node.text} uses no column. Put a name with spaces in backticks: `a name`.")
        return [(node,)]

    if formula.kind == "operator" and any(a.is_operator("+") for a in formula.arguments) and _compares(formula):
        raise InputError(f"It is not clear what {formula.text} compares. Put each comparison inside I().")
    terms = sorted(terms_of(formula, [()]), key=len)
    if not terms:
        raise InputError("The formula leaves no term to fit, not even a constant.")
    return terms


def _compares(node: Node) -> bool:
    return not node.is_operator("+", "-", "*", ":", "^", "/")


def _is_order(node: Node) -> bool:
    return node.kind == "constant" and node.value in range(1, 10)


def _summands(node: Node) -> list[tuple[bool, Node]]:
    """a + b - c as its parts, each with whether it is added."""
    parts = []
    while node.is_operator("+", "-"):
        parts.append((node.value == "+", node.arguments[-1]))
        if len(node.arguments) == 1:
            return parts[::-1]
        node = node.arguments[0]
    return [(True, node), *parts[::-1]]


def _crossed(left: list[Term], right: list[Term]) -> list[Term]:
    _require_few(len(left) * len(right) // 4)  # before the work; some of the products will coincide
    return [tuple(dict.fromkeys(a + b)) for a, b in product(left, right)]


def _distinct(terms: list[Term]) -> list[Term]:
    first: dict[frozenset[Node], Term] = {}
    for term in terms:
        first.setdefault(frozenset(term), term)
    _require_few(len(first))
    return list(first.values())


def _require_few(count: int) -> None:
    if count > MOST_TERMS:
        raise InputError(f"The formula makes over {MOST_TERMS:,} terms, and Excel's Solver takes 200. Use fewer.")
