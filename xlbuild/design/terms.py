"""R's algebra of terms: + - * / : ^ and the dot."""

from collections.abc import Collection, Iterator, Sequence
from itertools import product

from xlbuild.design.syntax import Node, column
from xlbuild.errors import FormulaError, LimitError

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
        base = single(node.arguments[0]) if node.is_operator("^") else []
        if len(base) > 1 and _is_order(node.arguments[1]):
            terms = base
            for _ in range(int(node.arguments[1].value) - 1):
                terms = _distinct(terms + _crossed(terms, base))
            return terms
        if node.is_operator("/") and all(_names_columns(side) for side in node.arguments):
            left, right = (single(argument) for argument in node.arguments)
            return _distinct(left + _crossed([tuple(each for term in left for each in term)], right))
        if node.is_operator("^", "/"):
            raise FormulaError(_not_arithmetic(node))
        _refuse_random_effect(node)
        if not node.columns():
            raise FormulaError(f"The term {node.text} uses no column. Put a name with spaces in backticks: `a name`.")
        return [(node,)]

    _refuse_random_effect(formula)
    if formula.is_condition and any(argument.is_operator("+") for argument in formula.arguments):
        raise FormulaError(f"It is not clear what {formula.text} compares. Put each comparison inside I().")
    terms = sorted(terms_of(formula, [()]), key=len)
    if not terms:
        raise FormulaError("The formula leaves no term to fit, not even a constant.")
    return terms


def refuse_ratios(formula: Node, categories: Collection[Node]) -> None:
    """To R a/b nests b within a. Whoever writes it of two numbers very likely means their ratio."""
    for node in (each for each in _algebra(formula) if each.is_operator("/")):
        if not any(each in categories for each in _algebra(node)):
            outer, inner = (f"({side.text})" if side.kind == "operator" else side.text for side in node.arguments)
            raise FormulaError(f"{_not_arithmetic(node)} If you mean R's nesting, write {outer} + {outer}:{inner}.")


def _algebra(node: Node) -> Iterator[Node]:
    """The operators on terms, and the factors that they join."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(node.arguments if node.is_operator("+", "-", "*", ":", "^", "/") else ())


def _not_arithmetic(node: Node) -> str:
    return f"Outside I(), {node.text} is not arithmetic in a model formula. Write I({node.text})."


def _names_columns(node: Node) -> bool:
    return any(each.kind in ("column", "dot") for each in node.walk())


def _refuse_random_effect(node: Node) -> None:
    """A bar is OR only before a condition, which no grouping is."""
    if not node.is_operator("|") or (node.arguments[0].columns() and node.arguments[1].inner.is_condition):
        return
    group = " + ".join(f"C({column(name).text})" for name in node.arguments[1].columns()) or "C(group)"
    either = f" For a logical OR, write I({node.text})." if node.arguments[0].columns() else ""
    raise FormulaError(
        f"({node.text}) is a random effect, which xlbuild does not fit. For a fixed effect of each group, "
        f"write {group}.{either}"
    )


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
        raise LimitError(f"The formula makes over {MOST_TERMS:,} terms, and Excel's Solver takes 200. Use fewer.")
