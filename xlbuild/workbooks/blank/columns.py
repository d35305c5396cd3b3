"""The Columns sheet: what each pasted column holds."""

from collections.abc import Callable

from openpyxl.utils import get_column_letter

from xlbuild.families.model import Model
from xlbuild.formula import Expr, Literal, Operand, Ref, added, first_of, join, multiplied, ones
from xlbuild.formula.functions import AND, COUNT, FIXED, IF, IFERROR, INDEX, INT, LN, MATCH, OR, PERCENTILE, SUMPRODUCT
from xlbuild.layout import HEADER_ROW, Form, heading, show_status
from xlbuild.sheets.switches import SWITCHES
from xlbuild.workbooks.blank import names
from xlbuild.workbooks.blank.faults import add_table, outcomes_fault, predictors_fault
from xlbuild.workbooks.blank.paste import ERRORS, FIRST_COLUMN, read
from xlbuild.xlsx import Sheet, styles

NAME = "Columns"


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Columns", "What each pasted column holds. The status line is made from this.")
    form, width = Form(sheet, 5, value_column=2), model.width
    letters = [get_column_letter(FIRST_COLUMN + position) for position in range(width)]
    sheet.put(form.row, 1, "Column on Paste", styles.HEADER.aligned("left"))
    sheet.put(form.row, 2, letters, styles.HEADER, (1, width), names.LETTER)
    form.row += 1

    def line(label: str, name: Ref, formula: Callable[[int], Operand], style: styles.Style = styles.FORMULA) -> None:
        sheet.put(form.row, 1, label, styles.LABEL)
        sheet.span([sheet.put(form.row, 2 + j, formula(j), style) for j in range(width)], name)
        form.row += 1

    def cells(j: int) -> Ref:
        return names.RAW[:, j]

    def position(condition: Expr) -> Expr:
        return IFERROR(MATCH(1, condition * 1, 0), 0)

    def value(j: int, condition: Expr) -> Expr:
        return IFERROR(INDEX(cells(j), MATCH(1, condition * 1, 0), 1), "")

    def is_new(j: int, *known: Ref) -> Expr:
        return multiplied([cells(j).ne(""), *(cells(j).ne(each[0, j]) for each in known)])

    line("Header", names.HEADER, lambda j: read(HEADER_ROW, j + 1))
    line("Values", names.FILLED, lambda j: SUMPRODUCT(ones(cells(j).ne(""))))
    line("Numbers among them", names.NUMBERS, lambda j: COUNT(cells(j)))
    line("The first value", names.FIRST, lambda j: value(j, is_new(j)))
    line("A second value", names.SECOND, lambda j: value(j, is_new(j, names.FIRST)))
    line("The place of a third", names.THIRD_AT, lambda j: position(is_new(j, names.FIRST, names.SECOND)))
    line("The place of the first text", names.TEXT_AT, lambda j: position(cells(j) > ""))
    line("The place of an error", names.ERROR_AT, lambda j: position(added(map(cells(j).eq, ERRORS)) > 0))
    line("That text", names.TEXT, lambda j: IF(names.TEXT_AT[0, j] > 0, INDEX(cells(j), names.TEXT_AT[0, j], 1), ""))
    line("Is it all text?", names.IS_TEXT, lambda j: AND(names.FILLED[0, j] > 0, names.NUMBERS[0, j].eq(0)))
    line(
        "Lower of the two",
        names.LOW,
        lambda j: IF(names.FIRST[0, j] < names.SECOND[0, j], names.FIRST[0, j], names.SECOND[0, j]),
    )
    line(
        "Higher of the two",
        names.HIGH,
        lambda j: IF(names.FIRST[0, j] < names.SECOND[0, j], names.SECOND[0, j], names.FIRST[0, j]),
    )
    line("Name", names.NAME, _name)
    line("Label", names.LABEL, _label)
    line("A typical value", names.TYPICAL, lambda j: _typical(j, cells(j)))
    line("A step to speak of", names.STEP, lambda j: _step(j, cells(j)))
    line("In words", names.STEP_WORDS, _step_words, styles.PROSE)
    sheet.heights[form.row - 1], sheet.heights[form.row] = 50, 210
    line("Its fault", names.FAULT, lambda j: predictors_fault(j) if j else outcomes_fault(), styles.PROSE)
    line("Does a blank in it cost the row?", names.REQUIRED, _is_required)
    add_table(form, model.capacity, letters)
    sheet.least_widths |= dict.fromkeys(range(2, width + 2), 20)
    show_status(sheet)


def _name(j: int) -> Expr:
    unnamed = IF(names.FILLED[0, j] > 0, join("Column ", names.LETTER[0, j]), "" if j else "The outcome")
    return IF(names.HEADER[0, j].eq(""), unnamed, join(names.HEADER[0, j], ""))


def _is_dummy(j: int) -> Expr:
    return AND(names.IS_TEXT[0, j], names.THIRD_AT[0, j].eq(0))


def _label(j: int) -> Expr:
    name = names.NAME[0, j]
    if not j:
        return IF(names.EVENT.eq(""), "the event", join(name, " = ", names.EVENT))
    return IF(_is_dummy(j), join(name, " = ", names.HIGH[0, j]), name)


def _typical(j: int, cells: Ref) -> Expr:
    is_high = 2 * SUMPRODUCT(ones(cells.eq(names.HIGH[0, j]))) > names.FILLED[0, j]
    return IF(names.IS_TEXT[0, j], IF(is_high, names.HIGH[0, j], names.LOW[0, j]), IFERROR(PERCENTILE(cells, 0.5), ""))


def _step(j: int, cells: Ref) -> Expr:
    """A unit, unless the middle of the column is far narrower or wider than that."""
    spread = (PERCENTILE(cells, 0.9) - PERCENTILE(cells, 0.1)) / 2
    power = INT(LN(spread) / LN(10) + 1e-9)
    return IFERROR(IF(AND(spread >= 0.25, spread < 300), 1, Literal(10) ** power), 1)


def _step_words(j: int) -> Expr:
    step = names.STEP[0, j]
    increase = join("An increase of ", IF(step < 1, step, FIXED(step, 0)), " in ", names.NAME[0, j])
    against = join(names.LABEL[0, j], " (against ", names.LOW[0, j], ")")
    is_indicator = AND(names.THIRD_AT[0, j].eq(0), names.LOW[0, j].eq(0), names.HIGH[0, j].eq(1))
    indicator = join(names.NAME[0, j], " (1 against 0)")
    return first_of(
        (_is_dummy(j), against), (is_indicator, indicator), (names.NAME[0, j].eq(""), ""), otherwise=increase
    )


def _is_required(j: int) -> Operand:
    """A column that is switched off still is, so that AICs compare, unless it could never be switched on."""
    if not j:
        return 1
    return IF(OR(names.NAME[0, j].eq(""), AND(SWITCHES[j - 1, 0].ne(1), names.FAULT[0, j].ne(""))), 0, 1)
