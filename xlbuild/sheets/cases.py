"""Model's formulas on other raw values: Predict's cases, or the points of its curve."""

from collections.abc import Mapping

from xlbuild.design import OK
from xlbuild.families.model import Model, Scope
from xlbuild.formula import Expr, Ref, substitute
from xlbuild.formula.functions import IF
from xlbuild.layout import Grid
from xlbuild.sheets.model import add_design
from xlbuild.sheets.row_check import add_row_check, checks_of


def case_scope(name: str) -> Scope:
    return Scope(name, design=Ref(f"{name}: design"))


CASES = case_scope("cases")  # Predict's


def add_cases(grid: Grid, model: Model, scope: Scope, cells: Mapping[str, Ref], is_empty: Expr | None) -> list[Ref]:
    """`cells` are the raw values, by the keys of the Data columns that they stand for."""
    inputs = {key: ref.each for key, ref in cells.items()}
    grid.only_if = scope["check"].each.eq(OK)
    probabilities = add_case_columns(grid, model, scope, inputs)
    grid.only_if = None
    first, *later = (substitute(check, inputs) for check in checks_of(model.data.case_inputs, grid.rows))
    add_row_check(grid, "Input check", scope["check"], [IF(is_empty, "", first) if is_empty else first, *later])
    return probabilities


def add_case_columns(grid: Grid, model: Model, scope: Scope, inputs: Mapping[str, Expr]) -> list[Ref]:
    """From the predictors to the probabilities, which it gives."""
    add_design(grid, model, scope.design, inputs)
    model.add_index(grid, scope)
    probabilities = model.add_probabilities(grid, scope)
    grid.sheet.span(probabilities, scope.probabilities)
    return probabilities
