"""The blank workbook's Table. Formulas decide what each of its lines is, so that they follow without a gap."""

from dataclasses import replace

from xlbuild import names
from xlbuild.families.model import NUMBER, Model
from xlbuild.formula import Expr, Ref, first_of, join
from xlbuild.formula.functions import AND, IF, INDEX, MAX, OR, SUMPRODUCT
from xlbuild.layout import Form, heading, show_status
from xlbuild.sheets import switches, table
from xlbuild.workbooks.blank import terms
from xlbuild.xlsx import ESTIMATE, RATIO, Sheet, styles

NAME = table.NAME

_TEXT, _FIGURE = styles.TABLE_TEXT, styles.TABLE_FIGURE


def describe(sheet: Sheet, model: Model, working: Form) -> None:
    heading(sheet, table.TITLE, "Select it from its note down to its last line, and paste it into your document.")
    sheet.put(table.FIRST_ROW - 2, 1, table.note(model), styles.NOTE, name=table.NOTE)
    width = table.add_headers(sheet, model)
    term, level, position, other = _add_lines(working, model)
    rows = sheet.book.place(term).rows

    def figure(cells: Ref, is_across: bool = False) -> Expr:
        return INDEX(cells, 1, position.each) if is_across else INDEX(cells, position.each, 1)

    is_on = IF(position.each > 0, figure(switches.IN_USE, is_across=True).eq(1), False)
    estimate = first_of(
        (is_on, figure(names.COEFFICIENTS, is_across=True)), (position.each > 0, "switched off"), otherwise=other.each
    )
    ratios = (names.ODDS_RATIOS, names.LOWER_RATIOS, names.UPPER_RATIOS)
    columns = [
        (term.each, _TEXT),
        (level.each, _TEXT),
        (estimate, _FIGURE.showing(ESTIMATE)),
        (IF(is_on, table.stars_for(figure(names.P_VALUES, is_across=True)), ""), _TEXT),
        (IF(is_on, figure(names.STD_ERRORS, is_across=True), ""), _FIGURE.showing(ESTIMATE)),
    ]
    rest, form = (ratios, RATIO) if model.has_odds_ratios else ((names.LOWER_LIMITS, names.UPPER_LIMITS), ESTIMATE)
    columns += [(IF(is_on, figure(each), ""), _FIGURE.showing(form)) for each in rest]
    blocks = [sheet.put(table.FIRST_ROW, column, *each, (rows, 1)) for column, each in enumerate(columns, start=1)]
    label, last = blocks[0].each, table.STATISTICS[-1][0]
    for name, _, number_format in table.STATISTICS:
        rule = styles.INK if name == last else None  # LibreOffice lays only one format over a cell
        sheet.highlight(blocks[2], label.eq(name), styles.Highlight(number_format=number_format, rule=rule))
    is_ruled = OR(label.eq(model.estimate.labels[0]), label.eq(last))
    sheet.highlight(sheet.span(blocks, table.BODY), is_ruled, styles.Highlight(rule=styles.INK))
    table.add_stars(Form(sheet, table.FIRST_ROW - 2, value_column=width + 3, label_column=width + 2))
    sheet.least_widths |= {1: 34, 2: 24, width + 1: 4, width + 2: 12, width + 3: 10}
    sheet.printed = replace(sheet.extent, columns=width)
    show_status(sheet, columns=width)


def _add_lines(form: Form, model: Model) -> tuple[Ref, Ref, Ref, Ref]:
    """Each line's term, level, coefficient's number from 1 or else 0, and what stands in for an estimate."""
    form.section("Each term's line in Table", "A line for the reference comes before a predictor's levels.")
    grid = form.grid(model.width)
    number = grid.add("No.", terms.NUMBERS.each, styles.COUNTER).each
    grid.labels("Term", terms.LABELS.each)
    lines = grid.add(
        "Line",
        IF(terms.PREDICTOR_NUMBERS.each > 0, number + terms.of_its_predictor(terms.CATEGORIES_SO_FAR, 0), 0),
        styles.FORMULA,
    )

    form.section("The last lines of Table")
    last = form.grid(1 + len(table.STATISTICS))
    last.count("No.")
    labels = last.add("Line", [model.estimate.labels[0], *(label for label, _, _ in table.STATISTICS)], styles.LABEL)
    figures = last.stack("Figure", [None, *(cell for _, cell, _ in table.STATISTICS)], NUMBER)

    form.section("The lines of Table")
    grid = form.grid(2 * (model.width - 1) + last.rows)
    line = grid.count("No.").each
    own, following, beyond = (Ref(f"Table's lines: {each}").each for each in ("own", "following", "beyond"))
    is_reference, level = AND(own.eq(0), following > 0), Ref("Table's lines: level").each

    def of_predictor(cells: Ref, term: Ref) -> Expr:
        return INDEX(cells, INDEX(terms.PREDICTOR_NUMBERS, term, 1), 1)

    is_last = AND(beyond > 0, beyond <= last.rows)
    name = first_of(
        (is_reference, of_predictor(terms.PREDICTORS, following)),
        (AND(own > 0, level.eq("")), INDEX(terms.LABELS, own, 1)),
        (is_last, INDEX(labels, beyond, 1)),
        otherwise="",
    )
    names_of_lines = grid.add("Term", name, styles.LABEL)
    shown = first_of(
        (is_reference, of_predictor(terms.REFERENCES, following)), (own > 0, INDEX(terms.LEVELS, own, 1)), otherwise=""
    )
    levels = grid.add("Level", join(shown, ""), styles.LABEL, Ref(level.key))
    for header, name_of_block, at in [("Its coefficient", own, line), ("The next line's", following, line + 1)]:
        grid.add(header, SUMPRODUCT(lines.eq(at) * (terms.NUMBERS + 1)), styles.FORMULA, Ref(name_of_block.key))
    grid.add("Past the last term by", line - MAX(lines), styles.FORMULA, Ref(beyond.key))
    position = grid.add("Or the constant", IF(beyond.eq(1), 1, own), styles.FORMULA)
    other = first_of((is_reference, "reference"), (AND(is_last, beyond > 1), INDEX(figures, beyond, 1)), otherwise="")
    return names_of_lines, levels, position, grid.add("With no coefficient", other, NUMBER)
