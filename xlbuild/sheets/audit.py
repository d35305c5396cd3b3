"""The Audit sheet: whether Data is where the formulas read it, and whether a formula has been typed over."""

from collections.abc import Iterator
from dataclasses import replace

from xlbuild import names
from xlbuild.design import OK
from xlbuild.families.model import Model
from xlbuild.formula import SHEET_ROWS, Expr, Place, Ref, Values, first_filled, join, over_columns
from xlbuild.formula.functions import (
    ABS,
    AND,
    COUNTA,
    COUNTIF,
    IF,
    IFERROR,
    INDEX,
    MATCH,
    MAX,
    MIN,
    ROW,
    ROWS,
    TRANSPOSE,
)
from xlbuild.formula.nodes import in_column
from xlbuild.layout import Form, heading, show_status
from xlbuild.sheets.quantiles import samples
from xlbuild.xlsx import Block, Book, Role, Sheet, styles

NAME = "Audit"
# Each is the first fault of its kind in words, or empty.
MISPLACED, TYPED_OVER = Ref("what is misplaced on Data"), Ref("what was typed over")

_TABLES = ["coefficients", "confidence_limits", "marginal_effects", "fit", "global_tests", "joint_tests"]
_TABLES += ["goodness_of_fit", "holdout_rates", "holdout_fit", "variance_inflation"]
_FIGURES = (names.COEFFICIENTS, names.VARIANCES, names.STD_ERRORS, names.Z_VALUES, names.P_VALUES, names.IN_SHORT)
_CLOSE, _VERY_CLOSE = 1e-6, 1e-10  # relative. Another program may have stored the value that is shown
_PRINTED_ROWS = 60
_ANYTHING, _WORDS = styles.FORMULA.showing("0.00000E+00"), styles.VERDICT.spilling()


def describe(sheet: Sheet, model: Model) -> None:
    purpose = "Cells are worked out again here, to notice any that was moved or typed over. The first such is named."
    heading(sheet, "Audit", purpose)
    top, form = Form(sheet, 5, value_column=2), Form(sheet, 8, value_column=2)
    if model.variant.editable_data:
        top.add("What is misplaced on Data", _places(form, model), _WORDS, MISPLACED)
    *earlier, last = *sheet.book.faults, _rows(form, model), _figures(form)
    first = first_filled(earlier, last)
    top.add("What was typed over", first, _WORDS, TYPED_OVER)
    sheet.least_widths |= {1: 34} | dict.fromkeys(range(2, 9), 14)
    sheet.printed = Place(sheet.name, 1, 1, min(sheet.extent.rows, _PRINTED_ROWS), 8)
    show_status(sheet, columns=8)


def _places(form: Form, model: Model) -> Expr:
    book, columns = form.sheet.book, {each.name: Ref(each.ref.key) for each in model.data.fit_inputs.columns}
    columns |= {} if model.data.held is None else {"Held out": names.HELD_OUT}
    columns |= {"Keep": names.KEEP}
    form.section("Is Data in its place?")
    grid = form.grid(len(columns))
    grid.add("Column", list(columns), styles.LABEL)
    top = ROW(names.DATA_HEADER) + 1
    tests = [IFERROR(AND(ROW(each[0, 0]).eq(top), ROWS(each).eq(model.capacity)), False) for each in columns.values()]
    in_place = grid.stack("In its rows?", tests, styles.FORMULA)

    # Whole columns, less their top: Google Sheets has no rows far beneath those that a file uses.
    first, last = (book.place(each) for each in (next(iter(columns.values())), names.KEEP))
    whole = Place(first.sheet, 1, first.column, SHEET_ROWS, last.column - first.column + 1)
    counts = []
    for place in (whole, replace(whole, rows=last.last_row)):
        cells = Ref(f"all of {place}")
        form.sheet.look_at(place, cells, Values.of([[None]]))
        counts.append(COUNTIF(cells, "<>"))
    beneath = form.add("Cells filled beneath its last row", counts[0] - counts[1], styles.FORMULA)

    adding = "To add rows, build again with them, or with --spare-rows."
    moved = "Rows or cells of Data were inserted, deleted or moved. Undo that. To leave a row out, set its Keep to 0."
    stray = f"Data has an entry beneath row {last.last_row}, outside the fit. Clear it. {adding}"
    finding = form.add("What that means", IF(IFERROR(beneath > 0, True), stray, ""), _WORDS)
    return IF(AND(in_place), finding, moved)


def _rows(form: Form, model: Model) -> Expr:
    """The first fault in words.

    A row's formulas follow a cell of Data that is cut and pasted. These read whole columns, which stay where they are.
    """
    book = form.sheet.book
    faults = _cleared(book, model) if model.variant.editable_data else []
    # Far from the maximum, weights may overflow. And Gnumeric cannot take a column that a formula chooses.
    coded = [names.OUTCOME, names.DESIGN]
    sure, unsure = ([], coded) if model.variant.live_terms else (coded, [])
    faults += [(block.place, _differs(block)) for block in book.leaves(*samples(model).values(), *sure)]
    faults += [(block.place, IFERROR(_differs(block), 0)) for block in book.leaves(*unsure, *model.weight_columns)]

    form.section("Does every row follow from Data?")
    grid = form.grid(len(faults))
    letters = grid.add("Column", [str(replace(at, rows=1)).rstrip("0123456789") for at, _ in faults], styles.LABEL)
    rows = [IFERROR(MATCH(1, IFERROR(fault, 1), 0) + ROW(names.ROW_CHECK[0, 0]) - 1, 0) for _, fault in faults]
    row = grid.stack("First row that does not", rows, styles.FORMULA.showing('0;;"none"'))
    at = MATCH(1, (row > 0) * 1, 0)
    advice = " no longer follows from Data: it was typed over, or a cell of Data was cut or inserted. Undo that."
    return form.add("The first", IFERROR(join(INDEX(letters, at, 1), INDEX(row, at, 1), advice), ""), _WORDS)


def _cleared(book: Book, model: Model) -> list[tuple[Place, Expr]]:
    """Cells of Data that are empty and should not be, by column."""
    required = [Ref(column.ref.key) for column in model.data.fit_inputs.required]
    faults = []
    for cells in required:
        is_cleared = IF(names.ROW_CHECK.eq(OK), cells.eq("") * 1, 0)
        faults.append((book.place(cells), IF(COUNTA(cells) < ROWS(cells), is_cleared, 0)))  # counting is far quicker
    if model.has_empty_rows:  # a row whose check is empty would pass for an empty row
        is_filled = Ref(model.data.fit_inputs.columns[0].ref.key).ne("")
        faults.append((book.place(names.ROW_CHECK), names.ROW_CHECK.eq("") * IFERROR(is_filled, True)))
    return faults


def _differs(block: Block) -> Expr:
    assert isinstance(block.content, Expr)
    cells = Ref(block.key)
    allowed = _VERY_CLOSE * MAX(MAX(cells), -MIN(cells))
    return ((cells - over_columns(block.content)) ** 2 > allowed**2) * 1  # on a column, ABS takes ten times as long


def _figures(form: Form) -> Expr:
    """The first fault in words."""
    book, watched = form.sheet.book, list(_watched(form.sheet.book))
    places = [book.place(ref) for ref in watched]
    addresses = [
        str(Place(place.sheet, place.row + down, place.column + across))
        for place in places
        for down in range(place.rows)
        for across in range(place.columns)
    ]
    form.section("Does every figure follow from its formula?")
    grid = form.grid(len(addresses))
    cells = grid.add("Cell", addresses, styles.LABEL)
    copies = [TRANSPOSE(ref) if at.columns > 1 else ref.each for ref, at in zip(watched, places, strict=True)]
    shown = grid.stack("As shown", copies, _ANYTHING, [place.rows * place.columns for place in places]).each
    formulas, heights = zip(*(part for block in book.leaves(*watched) for part in _downwards(block, book)), strict=True)
    again = grid.stack("Worked out again", formulas, _ANYTHING, heights).each
    is_close = IFERROR(ABS(shown - again) <= _CLOSE * ABS(again) + 1e-100, IFERROR(shown.eq(again), False))
    same = grid.add("The same?", is_close, styles.FORMULA)
    form.sheet.highlight(same, same.each.eq(False), styles.WARNING)
    first = INDEX(cells, MATCH(1, same.eq(False) * 1, 0), 1)
    finding = join(first, " was typed over. Undo that, or build the workbook again.")
    return form.add("The first", IFERROR(finding, ""), _WORDS)


def _watched(book: Book) -> Iterator[Ref]:
    """Rows and columns of formulas, but for the verdicts, which wait for this sheet."""
    yield from filter(book.has, _FIGURES)
    yield from book.watched
    for _, column in (pair for table in _TABLES for pair in book.tables.get(table, ())):
        blocks = book.leaves(column)
        read = {ref.key for block in blocks for ref in block.reads}
        are_formulas = all(isinstance(each.content, Expr) and each.role is not Role.TEXT for each in blocks)
        if read and are_formulas and book.own(names.ALL_CHECKS_PASS).key not in read:
            yield column


def _downwards(block: Block, book: Book) -> list[tuple[Expr, int]]:
    """A block's formula, to stand in a column: each part with its height."""
    formula, (rows, columns) = block.content, block.place.shape
    assert isinstance(formula, Expr)
    if columns == 1:
        return [(formula, rows)]
    if book.is_array(block):
        return [(TRANSPOSE(formula), columns)]
    return [(in_column(formula, column), 1) for column in range(columns)]
