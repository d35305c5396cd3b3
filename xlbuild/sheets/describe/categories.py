"""The count of each outcome at each level of a categorical predictor."""

from typing import NamedTuple

from xlbuild import names
from xlbuild.design import Variable
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Ref, as_text, over_columns
from xlbuild.formula.functions import IF, SUM, SUMPRODUCT, TRANSPOSE
from xlbuild.layout import Grid, or_unavailable
from xlbuild.layout.formats import WHOLE
from xlbuild.xlsx import styles


class Category(NamedTuple):
    name: str
    levels: list[str]  # the reference first
    members: list[Expr]  # for each level after it, 1 or 0 in every row
    dummies: list[int | None]  # for each level, its own predictor's position


def categories(model: Model) -> list[Category]:
    found = (_category(variable, model) for variable in model.data.variables.values() if variable.levels)
    return list(filter(None, found))


def _category(variable: Variable, model: Model) -> Category | None:
    data, (_, *others) = model.data, variable.levels
    dummies = {each.parts[0].level: k for k, each in enumerate(data.predictors) if each.term == (variable.node,)}
    members: list[Expr] = [
        # A dummy that repeats others is not in the design, so the raw columns must tell.
        names.DESIGN[:, dummies[level]] if level in dummies else IF(names.ROW_WEIGHT > 0, over_columns(test), False)
        for level, test in list(variable.levels.items())[1:]
    ]
    if not dummies:  # it is only in interactions
        column = data.rows.columns[variable.node.columns()[0]]
        if set(variable.levels) != set(column.levels) or len(variable.node.columns()) > 1:
            return None
        members = [IF(names.ROW_WEIGHT > 0, column.same(Ref(column.ref.key), level), False) for level in others]
    is_condition = variable.number is not None and variable.node.kind != "column"
    words = ["No", "Yes"] if is_condition else [as_text(level) for level in variable.levels]
    return Category(variable.name, words, members, [dummies.get(level) for level in variable.levels])


def add_counts(grid: Grid, found: list[Category], model: Model) -> tuple[Ref, Ref]:
    """A row a level. Gives the counts, a column an outcome, and their totals."""
    sheet, across = grid.sheet, (1, len(model.levels))
    grid.add("Predictor", [each.name for each in found for _ in each.levels], styles.LABEL)
    grid.add("Level", [level for each in found for level in each.levels], styles.LABEL.showing("@"))
    header = sheet.put(grid.header_row, grid.column, model.levels, styles.HEADER, across)
    row, lines, style = grid.header_row + 1, [], styles.FORMULA.showing(WHOLE)
    codes = sheet.put(grid.header_row - 1, grid.column, TRANSPOSE(names.OUTCOME_CODES), _CODE, across)
    columns = range(len(model.levels))
    for category in found:
        others = [
            sheet.span(
                [sheet.put(row + n, grid.column + j, _count(member, codes[0, j], model), style) for j in columns]
            )
            for n, member in enumerate(category.members, start=1)
        ]
        rest = sheet.span(others, Ref(f"counts on {sheet.name} after row {row}"))
        first = [sheet.put(row, grid.column + j, names.OUTCOME_COUNTS[j, 0] - SUM(rest[:, j]), style) for j in columns]
        lines += [sheet.span(first), *others]
        row += len(category.levels)
    counts = sheet.span(lines, Ref(f"counts on {sheet.name}"))
    grid.headed.append((header, counts))
    grid.column += across[1]
    return counts, grid.add("Observations", SUM(counts.each_row), style)


_CODE = styles.EQUATION.showing('"y = "0')


def _count(member: Expr, code: Expr, model: Model) -> Expr:
    return or_unavailable(SUMPRODUCT(names.ROW_WEIGHT, member * model.share(code)))
