"""Array expressions that render as formula text and evaluate with numpy. Knows no statistics."""

from xlbuild.formula.evaluate import evaluate, evaluate_column
from xlbuild.formula.nodes import (
    Expr,
    Literal,
    LiveText,
    Operand,
    Ref,
    Text,
    as_expr,
    cell_by_cell,
    in_row,
    references,
    substitute,
)
from xlbuild.formula.place import Place
from xlbuild.formula.render import needs_array_entry, render
from xlbuild.formula.values import Floats, Kind, Scalar, Values

__all__ = [
    "Expr",
    "Floats",
    "Kind",
    "Literal",
    "LiveText",
    "Operand",
    "Place",
    "Ref",
    "Scalar",
    "Text",
    "Values",
    "as_expr",
    "cell_by_cell",
    "evaluate",
    "evaluate_column",
    "in_row",
    "needs_array_entry",
    "references",
    "render",
    "substitute",
]
