"""The Columns sheet: what each pasted column holds, and what is wrong with the table if anything is."""

from collections.abc import Callable

from openpyxl.utils import get_column_letter

from xlbuild.blank import names
from xlbuild.blank.paste import EVENT_ROW, FIRST_COLUMN, read
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Literal, Operand, Ref
from xlbuild.formula.functions import (
    AND,
    COUNT,
    COUNTA,
    COUNTIF,
    FIXED,
    IF,
    IFERROR,
    INDEX,
    INT,
    ISNUMBER,
    LN,
    MATCH,
    OR,
    PERCENTILE,
    ROW,
    SUM,
    SUMPRODUCT,
    first_of,
    join,
    multiplied,
    ones,
)
from xlbuild.sheets.family import Family
from xlbuild.sheets.frame import HEADER_ROW, Form, heading, show_status
from xlbuild.sheets.switches import SWITCHES
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Sheet

NAME = "Columns"
NOTHING_YET = "Nothing is pasted yet."
_PLAIN_PAIRS = ["0 1", "no yes", "n y", "false true"]

_LETTER, _HEADER, _FILLED, _NUMBERS, _FIRST, _SECOND, _TEXT_AT, _TEXT = (
    Ref(f"profile: {name}") for name in ("letter", "header", "filled", "numbers", "first", "second", "text at", "text")
)


def describe(sheet: Sheet, fitted: Fitted, family: Family) -> None:
    heading(sheet, "Columns", "What each pasted column holds. The status line is made from this.")
    form, width = Form(sheet, 5, value_column=2), family.width
    letters = [get_column_letter(FIRST_COLUMN + position) for position in range(width)]
    sheet.put(form.row, 1, "Column on Paste", styles.HEADER.aligned("left"))
    sheet.put(form.row, 2, letters, styles.HEADER, (1, width), _LETTER)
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

    line("Header", _HEADER, lambda j: read(HEADER_ROW, j + 1))
    line("Values", _FILLED, lambda j: SUMPRODUCT(ones(cells(j).ne(""))))
    line("Numbers among them", _NUMBERS, lambda j: COUNT(cells(j)))
    line("The first value", _FIRST, lambda j: value(j, is_new(j)))
    line("A second value", _SECOND, lambda j: value(j, is_new(j, _FIRST)))
    line("The place of a third", names.THIRD_AT, lambda j: position(is_new(j, _FIRST, _SECOND)))
    line("The place of the first text", _TEXT_AT, lambda j: position(cells(j) > ""))
    line("That text", _TEXT, lambda j: IF(_TEXT_AT[0, j] > 0, INDEX(cells(j), _TEXT_AT[0, j], 1), ""))
    line("Is it all text?", names.IS_TEXT, lambda j: AND(_FILLED[0, j] > 0, _NUMBERS[0, j].eq(0)))
    line("Lower of the two", names.LOW, lambda j: IF(_FIRST[0, j] < _SECOND[0, j], _FIRST[0, j], _SECOND[0, j]))
    line("Higher of the two", names.HIGH, lambda j: IF(_FIRST[0, j] < _SECOND[0, j], _SECOND[0, j], _FIRST[0, j]))
    line("Name", names.NAME, _name)
    line("Label", names.LABEL, _label)
    line("A typical value", names.TYPICAL, lambda j: _typical(j, cells(j)))
    line("A step to speak of", names.STEP, lambda j: _step(j, cells(j)))
    line("In words", names.STEP_WORDS, _step_words, styles.PROSE)
    sheet.heights[form.row - 1], sheet.heights[form.row] = 50, 210
    line("Its fault", names.FAULT, lambda j: _predictors_fault(j) if j else _outcomes_fault(), styles.PROSE)
    line("Does a blank in it cost the row?", names.REQUIRED, _is_required)
    _table(form, fitted.capacity, letters)
    sheet.least_widths |= dict.fromkeys(range(2, width + 2), 20)
    show_status(sheet)


def _name(j: int) -> Expr:
    unnamed = IF(_FILLED[0, j] > 0, join("Column ", _LETTER[0, j]), "" if j else "The outcome")
    return IF(_HEADER[0, j].eq(""), unnamed, join(_HEADER[0, j], ""))


def _is_dummy(j: int) -> Expr:
    return AND(names.IS_TEXT[0, j], names.THIRD_AT[0, j].eq(0))


def _label(j: int) -> Expr:
    name = names.NAME[0, j]
    if not j:
        return IF(names.EVENT.eq(""), "the event", join(name, " = ", names.EVENT))
    return IF(_is_dummy(j), join(name, " = ", names.HIGH[0, j]), name)


def _typical(j: int, cells: Ref) -> Expr:
    is_high = 2 * SUMPRODUCT(ones(cells.eq(names.HIGH[0, j]))) > _FILLED[0, j]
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


def _named(j: int, *words: Operand) -> Expr:
    return join('"', names.NAME[0, j], '" (column ', _LETTER[0, j], ") ", *words)


def _shared_faults(j: int) -> list[tuple[Expr, Operand]]:
    text, row = _TEXT[0, j], _TEXT_AT[0, j] + HEADER_ROW
    as_text = AND(ISNUMBER(text * 1), text < "a")  # some programs would also read TRUE as a number
    is_mixed = AND(_TEXT_AT[0, j] > 0, _NUMBERS[0, j] > 0)
    return [
        (_FILLED[0, j].eq(0), _named(j, "has no values. Fill it, or clear its header.")),
        (
            _HEADER[0, j].eq(""),
            join(
                "Column ", _LETTER[0, j], f" has no header in row {HEADER_ROW}. Paste with the headers, and no title."
            ),
        ),
        (
            as_text if j else AND(as_text, is_mixed),
            _named(j, "holds numbers stored as text, first in row ", row, ". Convert them to numbers."),
        ),
        (is_mixed, _named(j, 'holds "', text, '" among numbers, in row ', row, ". Type a number there, or clear it.")),
    ]


def _third(j: int) -> list[Operand]:
    return ['"', INDEX(names.RAW[:, j], names.THIRD_AT[0, j], 1), '" in row ', names.THIRD_AT[0, j] + HEADER_ROW]


def _predictors_fault(j: int) -> Expr:
    advice = ". Make dummies: a column of 1s and 0s for each value but one. Or switch it off on Results."
    many = AND(names.IS_TEXT[0, j], names.THIRD_AT[0, j] > 0)
    return first_of(
        (names.NAME[0, j].eq(""), ""),
        *_shared_faults(j),
        (many, _named(j, "is text with more than two values; a third is ", *_third(j), advice)),
        otherwise="",
    )


def _outcomes_fault() -> Expr:
    first, second, header, typed = _FIRST[0, 0], _SECOND[0, 0], _HEADER[0, 0], read(EVENT_ROW, 1)
    headless = AND(header.ne(""), OR(ISNUMBER(header), header.eq(first), header.eq(second)))
    choice = join('Type "', first, '" or "', second, f'" in {get_column_letter(FIRST_COLUMN)}{EVENT_ROW} on Paste.')
    unnamed = IF(
        typed.eq(""), "Which outcome is the event? ", join('The event "', typed, '" is not a value of the outcome. ')
    )
    return first_of(
        (headless, f"Row {HEADER_ROW} holds data. Paste the table with its headers."),
        *_shared_faults(0),
        (second.eq(""), join("The outcome ", _named(0, 'has only one value, "', first, '". It needs two.'))),
        (
            names.THIRD_AT[0, 0] > 0,
            join(
                "The outcome ",
                _named(
                    0,
                    "has three or more values; a third is ",
                    *_third(0),
                    ". The first column must be the outcome, with two.",
                ),
            ),
        ),
        (names.EVENT.eq(""), join(unnamed, choice)),
        otherwise="",
    )


def _is_required(j: int) -> Operand:
    """A column that is switched off still is, so that AICs compare, unless it could never be switched on."""
    if not j:
        return 1
    return IF(OR(names.NAME[0, j].eq(""), AND(SWITCHES[j - 1, 0].ne(1), names.FAULT[0, j].ne(""))), 0, 1)


def _table(form: Form, rows: int, letters: list[str]) -> None:
    low, high, typed = names.LOW[0, 0], names.HIGH[0, 0], join(read(EVENT_ROW, 1), "")
    form.section("The table")
    pair = join(low, " ", high)
    plain = OR(*(pair.eq(each) for each in _PLAIN_PAIRS), pair.eq(join(False, " ", True)))  # the last, in any language
    event = first_of(
        (typed.eq(""), IF(plain, high, "")),
        (typed.eq(join(low, "")), low),
        (typed.eq(join(high, "")), high),
        otherwise="",
    )
    form.add("The event", event, styles.FORMULA, names.EVENT)
    form.add("The other outcome", IF(names.EVENT.eq(low), high, low), styles.FORMULA, names.OTHER)
    headers = COUNTA(*(INDEX(names.PASTED, HEADER_ROW, j) for j in range(1, len(letters) + 1)))
    inside = form.add("Cells filled in the area", headers + SUM(names.FILLED_IN_ROW), styles.FORMULA)
    others = COUNTIF(names.PASTED, "<>") - inside - COUNTA(INDEX(names.PASTED, EVENT_ROW, 1))
    outside = form.add("Cells filled beyond it", others, styles.FORMULA)
    faulty = form.add(
        "The first column with a fault", IFERROR(MATCH(1, names.FAULT.ne("") * names.REQUIRED, 0), 0), styles.FORMULA
    )

    corner, last_row, beside = f"{letters[0]}{HEADER_ROW}", HEADER_ROW + rows, len(letters) + 1
    where = first_of(
        (read(last_row + 1, 1).ne(""), f", in row {last_row + 1}"),
        (read(HEADER_ROW, beside).ne(""), f", in column {get_column_letter(FIRST_COLUMN + len(letters))}"),
        otherwise="",
    )
    moved = f"The top of the Paste sheet was moved or overwritten. Undo that: the table starts in {corner}."
    fault = first_of(
        (OR(ROW(names.MARKER).ne(EVENT_ROW), names.MARKER.ne("The event")), moved),
        (COUNTA(names.MARGIN) > 1, f"There is data beyond the area, in column A. Undo that, and paste into {corner}."),
        (
            OR(outside > 0, where.ne("")),
            join(
                "There is data beyond the area",
                where,
                f". The table must start in {corner} and end by {letters[-1]}{last_row}.",
            ),
        ),
        (SUM(_FILLED).eq(0), f"{NOTHING_YET} Paste a table with its headers into {corner} on the Paste sheet."),
        (faulty > 0, INDEX(names.FAULT, 1, faulty)),
        otherwise="",
    )
    form.add("Its fault", IFERROR(fault, moved), styles.VERDICT.spilling(), names.TABLE_FAULT)
