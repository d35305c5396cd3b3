"""The Points sheet: the working for the card, the card as one table for other programs, and each row's score."""

from collections.abc import Iterator

from xlbuild import names
from xlbuild.design import OK, Variable
from xlbuild.design.binning.bins import NO_EDGE, Bins
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Ref
from xlbuild.formula.functions import ABS, IF, IFERROR, INT, MATCH, MMULT, RUNNING_TOTAL, TRANSPOSE
from xlbuild.layout import Form, close_working_sheet, heading, put_header, show_status, working_sheet
from xlbuild.layout.formats import DECIMAL
from xlbuild.names import defined
from xlbuild.sheets.bins import title_of
from xlbuild.sheets.bins.counting import Table, of_its_group
from xlbuild.sheets.cases import CASES
from xlbuild.sheets.scorecard import FACTOR, NEW_SCORES, OFFSET, SCORES
from xlbuild.xlsx import Content, Sheet, styles

NAME, ROWS = "Points", "Scores"
POINTS_FORMAT = "+0;-0;0"
RANGE, SPECIAL, LEVEL, BLANK = "range", "special", "level", "blank"  # the kinds of rule

BASE_POINTS, BASE_LOG_ODDS, RULES = defined("BasePoints"), defined("BaseLogOdds"), defined("CardRules")
CORRECTION = defined("OversamplingCorrection")

_RULES = ["Column", "Variable", "Kind", "From, or the value", "Below", "Bin", "Points", "Log-odds", "Rows", "Events"]
_WHOLE = styles.FORMULA.showing("0")


def points_of(bins: Bins) -> Ref:
    return Table(bins)["points"]


def _whole_points(log_odds: Expr) -> Expr:
    """Rounded, in the one form that every program can take of a whole range."""
    return INT(0.5 - FACTOR * log_odds)


def describe(sheet: Sheet, model: Model) -> None:
    heading(
        sheet, "The working for the card", "A bin's points are −factor × coefficient × weight of evidence, rounded."
    )
    form = Form(sheet, 5, value_column=3)
    remark = "The constant, with the correction for oversampling."
    form.figure("Starting log-odds", names.COEFFICIENTS[0, 0] + CORRECTION, DECIMAL, BASE_LOG_ODDS, remark)
    form.figure("Starting points", INT(0.5 + OFFSET - FACTOR * BASE_LOG_ODDS), "0", BASE_POINTS)
    for position, (variable, bins) in enumerate(model.data.binned, start=1):
        _add_variable(form, variable, bins, names.COEFFICIENTS[0, position])
    _add_rules(form, model)
    sheet.least_widths |= {1: 20, 2: 28} | dict.fromkeys(range(3, 11), 14)
    show_status(sheet, columns=len(_RULES))
    _add_scores(sheet.book.sheets[ROWS], model)


def _add_variable(form: Form, variable: Variable, bins: Bins, coefficient: Ref) -> None:
    table = Table(bins)
    form.section(title_of(variable))
    grid = form.grid(len(bins.events))
    number = grid.count("No.")
    label = grid.add("Bin", table.labels.each, styles.PROSE)
    log_odds = grid.figure("Log-odds", coefficient * bins.evidence_ref.each, DECIMAL, table["log-odds"])
    grid.figure("Points", _whole_points(log_odds.each), POINTS_FORMAT, points_of(bins))
    so_far = grid.add("In use, so far", RUNNING_TOTAL(IF(label.each.eq(""), 0, 1)), _WHOLE)
    grid.add("The card's bin", IFERROR(MATCH(number.each, so_far, 0), 0), _WHOLE, table["in use"])


def _add_rules(form: Form, model: Model) -> None:
    form.section("The card as one table", "xlbuild score reads it.")
    sheet, lines = form.sheet, []
    headers = [put_header(sheet, form.row, at, header, (1, 1)) for at, header in enumerate(_RULES, start=1)]
    form.row += 1
    for variable, bins in model.data.binned:
        for height, cells in _rules_of(bins):
            contents = [bins.name, title_of(variable), *cells]
            row = [sheet.put(form.row, at, each, styles.LABEL, (height, 1)) for at, each in enumerate(contents, 1)]
            lines.append(row)
            form.row += height
    columns = [sheet.span(blocks) for blocks in zip(*lines, strict=True)]
    sheet.span(columns, RULES)
    sheet.book.tables["card"] = list(zip(headers, columns, strict=True))


def _rules_of(bins: Bins) -> Iterator[tuple[int, list[Content]]]:
    """Runs of rows, from Kind to Events."""
    table, count = Table(bins), bins.ordinary
    figures = [table.labels, points_of(bins), table["log-odds"], table.rows, table.events]
    for at, code in enumerate(bins.special, start=count):
        yield 1, [SPECIAL, code, None, *(each[at, 0] for each in figures)]
    if bins.groups is None:
        start, end = bins.edges_ref[:count, :].each, bins.edges_ref[1 : count + 1, :].each
        bounds = [IF(ABS(edge) < NO_EDGE, edge, "") for edge in (start, end)]
        yield count, [IF(start < NO_EDGE, RANGE, ""), *bounds, *(each[:count, :].each for each in figures)]
    else:
        grouped = [
            of_its_group(table.labels, table, "No group"),
            *(of_its_group(each, table, 0) for each in figures[1:3]),
        ]
        counts = [table[f"levels' {header}"].each for header in ("Rows", "Events")]
        yield len(bins.groups), [LEVEL, list(bins.groups), None, *grouped, *counts]
    yield 1, [BLANK, None, None, *(each[len(bins.events) - 1, 0] for each in figures)]


def scores_of(design: Expr) -> Expr:
    """The sum of the same whole points that the card shows, for each row of the terms."""
    slopes = names.COEFFICIENTS[:, 1:]
    return BASE_POINTS + MMULT(_whole_points(design * slopes), 1 + 0 * TRANSPOSE(slopes))


def _add_scores(sheet: Sheet, model: Model) -> None:
    note = "Each row of Data, and each new case on Predict. One that is empty or left out has no score."
    grid = working_sheet(sheet, model.capacity, "Scores", note)
    sources = {"Source row": names.SOURCE_ROW.each}
    if identifier := model.data.identifier:
        sources[identifier.name] = identifier.ref
    for header, source in sources.items():
        grid.add(header, IF(source.eq(""), "", source), styles.FORMULA)
    # Inside an IF over all the rows, a spreadsheet may work the sum out anew for each of them.
    total = grid.figure("Sum of points", scores_of(names.DESIGN[:, 1:]), "0")
    grid.only_if = names.ROW_CHECK.each.eq(OK)
    grid.figure("Score", total.each, "0", SCORES)
    cases = grid.beside(sheet.book.place(names.NEW_PROBABILITY).rows, "Predict's cases")
    cases.count("No.")
    terms = CASES.design[:, 1:]
    total = cases.figure("Sum of points", scores_of(IF(terms.eq(""), 0, terms)), "0")
    cases.only_if = CASES["check"].each.eq(OK)
    cases.figure("Score", total.each, "0", NEW_SCORES)
    close_working_sheet(sheet)
