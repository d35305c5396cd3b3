"""What is wrong with a pasted column, or with the table, in words."""

from openpyxl.utils import get_column_letter

from xlbuild.formula import Expr, Operand, first_of, join
from xlbuild.formula.functions import AND, COUNTA, COUNTIF, IF, IFERROR, INDEX, ISNUMBER, MATCH, OR, ROW, SUM
from xlbuild.layout import HEADER_ROW, Form
from xlbuild.workbooks.blank import names
from xlbuild.workbooks.blank.paste import EVENT_ROW, FIRST_COLUMN, read
from xlbuild.xlsx import styles

NOTHING_YET = "Nothing is pasted yet."
_PLAIN_PAIRS = ["0 1", "no yes", "n y", "false true"]


def _named(j: int, *words: Operand) -> Expr:
    return join('"', names.NAME[0, j], '" (column ', names.LETTER[0, j], ") ", *words)


def _shared_faults(j: int) -> list[tuple[Expr, Operand]]:
    text, row = names.TEXT[0, j], names.TEXT_AT[0, j] + HEADER_ROW
    as_text = AND(ISNUMBER(text * 1), text < "a")  # some programs would also read TRUE as a number
    is_mixed = AND(names.TEXT_AT[0, j] > 0, names.NUMBERS[0, j] > 0)
    return [
        (names.FILLED[0, j].eq(0), _named(j, "has no values. Fill it, or clear its header.")),
        (
            names.HEADER[0, j].eq(""),
            join(
                "Column ",
                names.LETTER[0, j],
                f" has no header in row {HEADER_ROW}. Paste with the headers, and no title.",
            ),
        ),
        (
            names.ERROR_AT[0, j] > 0,
            _named(j, "holds an error value, first in row ", names.ERROR_AT[0, j] + HEADER_ROW, ". Mend or clear it."),
        ),
        (
            as_text if j else AND(as_text, is_mixed),
            _named(j, "holds numbers stored as text, first in row ", row, ". Convert them to numbers."),
        ),
        (is_mixed, _named(j, 'holds "', text, '" among numbers, in row ', row, ". Type a number there, or clear it.")),
    ]


def _third(j: int) -> list[Operand]:
    return ['"', INDEX(names.RAW[:, j], names.THIRD_AT[0, j], 1), '" in row ', names.THIRD_AT[0, j] + HEADER_ROW]


def predictors_fault(j: int) -> Expr:
    advice = ". Make dummies: a column of 1s and 0s for each value but one. Or switch it off on Results."
    many = AND(names.IS_TEXT[0, j], names.THIRD_AT[0, j] > 0)
    return first_of(
        (names.NAME[0, j].eq(""), ""),
        *_shared_faults(j),
        (many, _named(j, "is text with more than two values; a third is ", *_third(j), advice)),
        otherwise="",
    )


def outcomes_fault() -> Expr:
    first, second, header, typed = names.FIRST[0, 0], names.SECOND[0, 0], names.HEADER[0, 0], read(EVENT_ROW, 1)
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


def add_table(form: Form, rows: int, letters: list[str]) -> None:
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
        (SUM(names.FILLED).eq(0), f"{NOTHING_YET} Paste a table with its headers into {corner} on the Paste sheet."),
        (faulty > 0, INDEX(names.FAULT, 1, faulty)),
        otherwise="",
    )
    form.add("Its fault", IFERROR(fault, moved), styles.VERDICT.spilling(), names.TABLE_FAULT)
