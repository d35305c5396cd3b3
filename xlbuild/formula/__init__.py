"""Array expressions that render as formula text and evaluate with numpy. Knows no statistics."""

from xlbuild.formula.calculus import ONE, derivative
from xlbuild.formula.columns import over_columns
from xlbuild.formula.evaluate import evaluate, evaluate_column
from xlbuild.formula.idioms import (
    added,
    all_of,
    any_of,
    first_filled,
    first_of,
    join,
    multiplied,
    ones,
    squared,
    transposed,
)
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
from xlbuild.formula.place import SHEET_ROWS, Place
from xlbuild.formula.render import needs_array_entry, render
from xlbuild.formula.values import Floats, Kind, Scalar, Values, as_text, pooled
