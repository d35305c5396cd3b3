"""The Bins sheet: each woe() term's cuts or groups to type, and the counts and weights of evidence that follow."""

from dataclasses import replace

from xlbuild.design import Variable
from xlbuild.design.binning.bins import FEWEST_ROWS, Bins
from xlbuild.families.model import NUMBER, Model
from xlbuild.formula import first_of, join
from xlbuild.formula.functions import AND, IF, IFERROR, LN, OR, SUM
from xlbuild.layout import Form, Grid, heading, show_status
from xlbuild.layout.formats import DECIMAL
from xlbuild.names import defined
from xlbuild.sheets.bins.counting import Table, add_groups, add_levels, add_ranges
from xlbuild.xlsx import Axis, Between, Chart, Series, Sheet, styles

NAME = "Bins"
FEWEST = defined("FewestInABin")

_WIDTHS = {1: 7, 2: 34, 3: 13, 4: 13, 5: 13, 6: 12, 7: 13, 8: 16, 9: 24, 10: 2, 11: 56}
_WORKING_COLUMN, _CHART_ROWS = 13, 13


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
    for variable, bins in model.data.binned:
        _add_variable(form, model, variable, bins)
    sheet.least_widths |= _WIDTHS
    sheet.printed = replace(sheet.extent, columns=len(_WIDTHS))
    show_status(sheet, columns=len(_WIDTHS))


def _add_variable(form: Form, model: Model, variable: Variable, bins: Bins) -> None:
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
    if bins.groups is not None:
        add_levels(form, column, table)

    series = [Series("Weight of evidence", numbers, bins.evidence_ref)]
    chart = Chart(title, Axis("The bin's number"), Axis("Weight of evidence", "0.0"), series, row=grid.header_row)
    left = sum(_WIDTHS.values()) - _WIDTHS[len(_WIDTHS)]
    form.sheet.draw(replace(chart, left=left, width=_WIDTHS[len(_WIDTHS)] - 1, height=15 * _CHART_ROWS + 15))
    form.row = max(form.row, grid.header_row + _CHART_ROWS)
