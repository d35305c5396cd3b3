"""The blank workbook's Predict: a column for each predictor, which formulas turn into its terms."""

from dataclasses import replace
from functools import partial

from xlbuild.families.model import Model
from xlbuild.formula import Expr, LiveText, Ref, first_of, join
from xlbuild.formula.functions import AND, IF, IFERROR, INDEX, ISNUMBER, OR, SUMPRODUCT, TRIM
from xlbuild.layout import Form, Grid
from xlbuild.names import NEW_INPUTS
from xlbuild.sheets import predict
from xlbuild.workbooks.blank import terms
from xlbuild.xlsx import Sheet, charts, styles

NAME = predict.NAME

_PRINTED_COLUMNS = 15


def describe(sheet: Sheet, model: Model, working: Form) -> None:
    predict.describe_with(sheet, model, partial(_add_inputs, working))
    chart_end = sheet.charts[0].row + charts.ROWS
    sheet.printed = replace(sheet.extent, rows=chart_end, columns=min(sheet.extent.columns, _PRINTED_COLUMNS))


def _add_inputs(working: Form, answers: Grid, model: Model) -> dict[str, Ref]:
    # Unused columns would push the answers out of sight, so the answers come first.
    grid, sheet, columns = replace(answers, column=answers.column + 2), answers.sheet, []
    for at in range(model.width - 1):
        opening = [LiveText((terms.TYPICAL[at, 0],)), *[None] * (grid.rows - 1)]
        columns.append(grid.add(terms.PREDICTORS[at, 0], opening, styles.INPUT))
        sheet.suggestions.append((columns[-1], terms.choices_of(at)))
    inputs = sheet.span(columns, NEW_INPUTS)
    headers = sheet.span([header for header, _ in grid.headed[-len(columns) :]])
    # Skipping a column moves the headers, but not the values that were typed beneath them.
    sheet.highlights.insert(0, (inputs, AND(headers.each.eq(""), inputs.each.ne("")), styles.WARNING))

    working.section("Predict's cases, as terms", "A cell is empty where the value is missing or does not fit.")
    grid = working.grid(grid.rows)
    grid.count("No.")
    strays = grid.add("Values with no header", SUMPRODUCT(headers.eq("") * inputs.each_row.ne("")), styles.FORMULA)
    grid.only_if = strays.each.eq(0)
    return {
        column.ref.key: grid.add(terms.LABELS[position, 0], _term(position), styles.FORMULA)
        for position, column in enumerate(model.data.case_inputs.columns, start=1)
    }


def _term(position: int) -> Expr:
    predictor, level = terms.PREDICTOR_NUMBERS[position, 0], terms.LEVELS[position, 0]
    typed = INDEX(NEW_INPUTS.each_row, 1, predictor)
    text = TRIM(typed)
    has_a_term = SUMPRODUCT(terms.PREDICTOR_NUMBERS.eq(predictor) * join(terms.LEVELS, "").eq(text)) > 0
    is_known = OR(has_a_term, text.eq(join(INDEX(terms.REFERENCES, predictor, 1), "")))
    term = first_of(
        (predictor.eq(0), ""),
        (level.eq(""), IF(ISNUMBER(typed), typed, "")),
        (is_known, IF(text.eq(join(level, "")), 1, 0)),
        otherwise="",
    )
    return IFERROR(term, "")
