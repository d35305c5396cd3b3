"""The Bins sheet: each woe() term's cuts or groups to type, and the counts and weights of evidence that follow."""

from dataclasses import replace

from xlbuild.design import Variable
from xlbuild.design.binning.bins import FEWEST_ROWS, Bins
from xlbuild.families.model import NUMBER, Model
from xlbuild.formula import Expr, Ref, first_of, join
from xlbuild.formula.functions import AND, COUNT, IF, IFERROR, LEFT, LN, MAX, MIN, OR, ROWS, SUM, SUMPRODUCT
from xlbuild.layout import HEADER_ROW, Form, Grid, heading, show_status
from xlbuild.layout.formats import DECIMAL
from xlbuild.names import defined
from xlbuild.sheets.bins.counting import Table, add_events, add_groups, add_levels, add_ranges
from xlbuild.xlsx import Axis, Between, Chart, Role, Series, Sheet, styles

NAME = "Bins"
FEWEST = defined("FewestInABin")

_WIDTHS = {1: 7, 2: 34, 3: 13, 4: 13, 5: 13, 6: 12, 7: 13, 8: 16, 9: 24, 10: 2, 11: 56}
_WORKING_COLUMN, _CHART_ROWS = 13, 13
_LONGEST_STATUS = 250


def title_of(variable: Variable) -> str:
    """The column's name, unless the recipe has a label for it."""
    return str(variable.node.only_column) if variable.name == variable.node.label else variable.name


def describe(sheet: Sheet, model: Model) -> None:
    heading(
        sheet,
        "Bins",
        "Move, add or clear a cut, or give a level another group. Under Newton the fit follows at once.",
        "Weight of evidence is ln(the bin's share of the others / its share of the events), so above 0 is safer.",
    )
    form = Form(sheet, 6, value_column=3)
    remark = "With fewer, the bin of a blank or a special code is neutral. So is any bin with one outcome only."
    form.setting("Fewest rows for evidence", FEWEST_ROWS, "0", FEWEST, remark, Between(0, 1e9))
    faults = [_add_variable(form, model, variable, bins) for variable, bins in model.data.binned]
    first = IFERROR(LEFT(join("", *faults), _LONGEST_STATUS), "A cell on Bins holds an error. Mend it.")
    sheet.book.faults.append(sheet.put(form.row + 1, 1, first, styles.NOTE, role=Role.TEXT))
    sheet.least_widths |= _WIDTHS
    sheet.printed = replace(sheet.extent, columns=len(_WIDTHS))
    add_events(Grid(sheet, HEADER_ROW, model.capacity, _WORKING_COLUMN + 4), model.data.outcome.code)
    show_status(sheet, columns=len(_WIDTHS))


def _add_variable(form: Form, model: Model, variable: Variable, bins: Bins) -> Ref:
    """It gives the cell that says what is wrong with its cuts or groups."""
    column, table, title = model.data.rows.columns[bins.name], Table(bins), title_of(variable)
    form.section(title)
    grid = form.grid(len(bins.events))
    numbers = grid.count("No.")
    working = Grid(form.sheet, grid.header_row, grid.rows, _WORKING_COLUMN)
    add_counts = add_ranges if bins.groups is None else add_groups
    add_counts(grid, working, column, table)
    rows, events = table.rows.each, table.events.each

    is_one_sided, is_few = OR(events.eq(0), events.eq(rows)), AND(numbers.each > bins.ordinary, rows < FEWEST)
    bad, good = events / SUM(table.events), (rows - events) / (SUM(table.rows) - SUM(table.events))
    grid.add("Event rate", IF(rows > 0, events / rows, ""), styles.FORMULA.showing("0.0%"))
    evidence = IFERROR(IF(OR(is_one_sided, is_few), 0, LN(good / bad)), 0)
    grid.add("Weight of evidence", evidence, NUMBER, bins.evidence_ref)
    parts = grid.add("Information value", IFERROR((good - bad) * bins.evidence_ref.each, 0), NUMBER)
    why = first_of((rows.eq(0), "no rows"), (is_one_sided, "one outcome"), (is_few, "few rows"), otherwise="")
    grid.add("Remark", IF(OR(why.eq(""), table.labels.each.eq("")), "", join("Neutral: ", why)), styles.VERDICT)
    unused = table.labels.each.eq("")
    form.sheet.highlight(form.sheet.area(grid.header_row + 1, 4, grid.rows, 5), unused, styles.HIDDEN)
    form.add("Information value", SUM(parts), styles.KEY_RESULT.showing(DECIMAL), table.information_value)
    fault = form.sheet.put(form.row - 1, 4, _fault(table, title), styles.NOTE, role=Role.TEXT)
    if bins.groups is not None:
        add_levels(form, column, table)

    series = [Series("Weight of evidence", numbers, bins.evidence_ref)]
    chart = Chart(title, Axis("The bin's number"), Axis("Weight of evidence", "0.0"), series, row=grid.header_row)
    left = sum(_WIDTHS.values()) - _WIDTHS[len(_WIDTHS)]
    form.sheet.draw(replace(chart, left=left, width=_WIDTHS[len(_WIDTHS)] - 1, height=15 * _CHART_ROWS + 15))
    form.row = max(form.row, grid.header_row + _CHART_ROWS)
    return fault


def _fault(table: Table, title: str) -> Expr:
    if table.bins.groups is None:
        cuts = table["cuts"]
        is_mistyped, what = SUMPRODUCT(1 * cuts.ne("")) > COUNT(cuts), f"a cut of {title} is not a number"
    else:
        groups, most = table["groups"], table.bins.ordinary
        is_mistyped = SUMPRODUCT(table["levels in it"]) < ROWS(groups)
        what = f"a level of {title} has no group from 1 to {most}"
    is_flat = MAX(table.bins.evidence_ref).eq(MIN(table.bins.evidence_ref))
    flat = f"On Bins, {title} has no evidence left. Part its bins again, or build the workbook without it. "
    return first_of(
        (is_mistyped, f"On Bins, {what}. Mend it. "), (AND(is_flat, SUM(table.events) > 0), flat), otherwise=""
    )
