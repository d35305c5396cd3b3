"""What follows for the pasted table as a whole: its outcome, its lists of columns, and its first fault."""

from openpyxl.utils import get_column_letter

from xlbuild.errors import listed
from xlbuild.formula import Expr, Operand, Ref, first_of, join, multiplied, ones
from xlbuild.formula.functions import (
    AND,
    COUNTA,
    COUNTIF,
    FIXED,
    IF,
    IFERROR,
    INDEX,
    INT,
    ISNUMBER,
    LARGE,
    MATCH,
    MAX,
    MID,
    OR,
    ROW,
    SUM,
    SUMPRODUCT,
)
from xlbuild.layout import HEADER_ROW, Form
from xlbuild.names import ROW_CHECK
from xlbuild.workbooks.blank import names, paste, readings
from xlbuild.workbooks.blank.columns.faults import FAULT, LEVELS_FAULT, THIRD_ROW, TITLE, TOTAL_ROW
from xlbuild.workbooks.blank.columns.levels import TERMS
from xlbuild.workbooks.blank.columns.lines import Lines
from xlbuild.workbooks.blank.columns.profile import (
    DISTINCT,
    FILLED,
    HEADER,
    IN_TOP,
    LETTER,
    NAME,
    POSITION,
    ROLE,
    VALUES,
)
from xlbuild.workbooks.blank.columns.roles import IN_WORDS, IS_USED, READING
from xlbuild.workbooks.blank.readings import Reading
from xlbuild.workbooks.blank.room import FIRST_COLUMN, Room
from xlbuild.xlsx import styles

MOST_HELD_OUT = 0.9

_PLAIN_PAIRS = ["0 1", "no yes", "n y", "false true"]
_MOST_NAMED = 3
_WORDS = styles.VERDICT.spilling()
_TABLE_ROWS = Ref("the rows of the table")

Fault = tuple[Expr, Operand]


def add_whole_table(lines: Lines) -> None:
    form = lines.form
    why = MID(IN_WORDS, len(f"{readings.SKIP}: ") + 1, 99)
    skipped = lines.listed("If it is skipped", READING >= Reading.SKIPPED, join(NAME, " (", why, ")"))
    candidates = lines.listed("If it could be the outcome", DISTINCT.eq(2), join('"', NAME, '"'))
    blanks = _costliest(lines, "Blanks", IS_USED * (_TABLE_ROWS - FILLED))
    terms = _costliest(lines, "Terms", TERMS)

    form.section("The table")
    form.add("How each column is read", join("", lines.joined(READING)), _WORDS, names.READINGS)
    form.add("Rows", SUMPRODUCT(ones(ROW_CHECK.ne(""))), styles.FORMULA, _TABLE_ROWS)
    form.add("Skipped", skipped, _WORDS, names.SKIPPED)
    candidates = form.add("Could be the outcome", candidates, _WORDS)
    blanks, terms = form.add("With the most blanks", blanks, _WORDS), form.add("With the most terms", terms, _WORDS)
    form.add(
        "The blanks in words",
        IF(blanks.eq(""), "", join(" Most blanks are in ", blanks, ".")),
        _WORDS,
        names.MOST_BLANKS,
    )
    _add_outcome(form)
    kinds = {
        "A fault of its place": _misplaced(lines.room),
        "A fault of its roles": _of_roles(candidates),
        "A fault of its cells": _of_cells(),
        "A fault of its outcome": _of_outcome(candidates),
        "A fault of its terms": _of_terms(lines.room, terms),
    }
    moved = _moved(lines.room)
    found = [form.add(kind, IFERROR(first_of(*each, otherwise=""), moved), _WORDS) for kind, each in kinds.items()]
    form.add(
        "Its first fault", first_of(*((each.ne(""), each) for each in found), otherwise=""), _WORDS, names.TABLE_FAULT
    )


def _costliest(lines: Lines, label: str, cost: Expr) -> Expr:
    """The few columns that cost most, each with its cost."""
    keys = lines.add(f"{label}, with ties parted", cost + 1 / (1 + POSITION), style=styles.FORMULA.showing("0.000"))
    pieces: list[Expr] = []
    for place in range(1, min(_MOST_NAMED, lines.room.columns) + 1):
        key = LARGE(keys, place)
        words = join(', "' if pieces else '"', INDEX(NAME, 1, MATCH(key, keys, 0)), '" (', FIXED(INT(key), 0), ")")
        pieces.append(IF(key > 1, words, ""))
    return join(*pieces)


def _of_the_outcome(line: Ref, row: int = 1) -> Expr:
    return INDEX(line, row, names.OUTCOME_AT)


def _typed_event() -> Expr:
    return join(paste.read(paste.EVENT_ROW, 1), "")


def _add_outcome(form: Form) -> None:
    form.add(
        "The outcome's place", IFERROR(MATCH(1, ROLE.eq(readings.OUTCOME) * 1, 0), 1), styles.FORMULA, names.OUTCOME_AT
    )
    name = _of_the_outcome(NAME)
    form.add("Its name", IF(name.eq(""), "The outcome", name), styles.FORMULA, names.OUTCOME_NAME)
    first, second, typed = _of_the_outcome(VALUES, 1), _of_the_outcome(VALUES, 2), _typed_event()
    low = form.add("Its lower value", IF(first < second, first, second), styles.FORMULA)
    high = form.add("Its higher value", IF(first < second, second, first), styles.FORMULA)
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
    label = IF(names.EVENT.eq(""), "the event", join(names.OUTCOME_NAME, " = ", names.EVENT))
    form.add("The event in words", label, _WORDS, names.OUTCOME_LABEL)


def _moved(room: Room) -> str:
    return f"The top of the Paste sheet was moved or overwritten. Undo that: the table starts in {room.corner}."


def _first(line: Ref, condition: Expr) -> Expr:
    return INDEX(line, 1, MATCH(1, condition * 1, 0))


def _misplaced(room: Room) -> list[Fault]:
    inside = SUM(IN_TOP) + paste.count_filled([paste.EVENT_ROW], [1]) + SUM(names.FILLED_IN_ROW)
    beneath, beside = paste.read(room.last_row + 1, 1).ne(""), paste.read(HEADER_ROW, room.columns + 1).ne("")
    where = first_of(
        (beneath, f", in row {room.last_row + 1}"),
        (beside, f", in column {get_column_letter(FIRST_COLUMN + room.columns)}"),
        otherwise="",
    )
    is_outside = OR(COUNTIF(names.PASTED, "<>") > inside, beneath, beside)
    bounds = f". The table must start in {room.corner} and end by {room.letters[-1]}{room.last_row}."
    room_left = f"There is room for {room.rows:,} rows and {room.columns} columns. To try it, copy the table on Sample."
    return [
        (OR(ROW(names.MARKER).ne(paste.EVENT_ROW), names.MARKER.ne(paste.EVENT_LABEL)), _moved(room)),
        (
            COUNTA(names.MARGIN) > 1,
            f"There is data beyond the area, in column A. Undo that, and paste into {room.corner}.",
        ),
        (is_outside, join("There is data beyond the area", where, bounds)),
        (_TABLE_ROWS.eq(0), f"{paste.NOTHING_YET} {room_left}"),
    ]


def _choice_of_outcome(candidates: Ref) -> Expr:
    choose = join(f" Choose the role {readings.OUTCOME} above one of these: ", candidates, ".")
    return IF(candidates.eq(""), " No column has exactly two values.", choose)


def _of_roles(candidates: Ref) -> list[Fault]:
    is_unknown = multiplied(ROLE.ne(each) for each in ("", *readings.ROLES))
    outcomes, header = SUMPRODUCT(ones(READING.eq(Reading.OUTCOME))), _of_the_outcome(HEADER)
    is_a_value = OR(ISNUMBER(header), *(header.eq(_of_the_outcome(VALUES, row)) for row in (1, 2)))
    unknown = join('"', _first(ROLE, is_unknown), '" above column ', _first(LETTER, is_unknown), " is not a role.")
    return [
        (SUMPRODUCT(is_unknown) > 0, join(unknown, f" Choose {listed(readings.ROLES, 'or')}, or clear it.")),
        (outcomes > 1, f"Several columns have the role {readings.OUTCOME}. Leave it above one."),
        (outcomes.eq(0), join("No column is the outcome.", _choice_of_outcome(candidates))),
        (AND(header.ne(""), is_a_value), f"Row {HEADER_ROW} holds data. Paste the table with its headers."),
    ]


def _of_cells() -> list[Fault]:
    total = join(
        "Row ", _first(TOTAL_ROW, TOTAL_ROW > 0), " looks like a row of totals: in ", _first(TITLE, TOTAL_ROW > 0),
        " it is the sum of the others. Delete that row.",
    )  # fmt: skip
    # A first column with many values is no outcome, whatever else is wrong with it.
    is_no_outcome = AND(_of_the_outcome(ROLE).eq(""), _of_the_outcome(DISTINCT) > 2)
    return [
        (MAX(TOTAL_ROW) > 0, total),
        (is_no_outcome, ""),
        (SUMPRODUCT(ones(FAULT.ne(""))) > 0, _first(FAULT, FAULT.ne(""))),
    ]


def _of_outcome(candidates: Ref) -> list[Fault]:
    first, second, third = (_of_the_outcome(VALUES, row) for row in (1, 2, 3))
    title, typed = join("The outcome ", _of_the_outcome(TITLE)), _typed_event()
    choice = IF(_of_the_outcome(ROLE).eq(""), _choice_of_outcome(candidates), "")
    row = _of_the_outcome(THIRD_ROW)
    many = join(title, ' has three or more values; a third is "', third, '" in row ', row, ". It needs two.", choice)
    unnamed = IF(
        typed.eq(""), "Which outcome is the event? ", join('The event "', typed, '" is not a value of the outcome. ')
    )
    cell = f"{get_column_letter(FIRST_COLUMN)}{paste.EVENT_ROW}"
    return [
        (second.eq(""), join(title, ' has only one value, "', first, '". It needs two.', choice)),
        (third.ne(""), many),
        (names.EVENT.eq(""), join(unnamed, 'Type "', first, '" or "', second, f'" in {cell} on Paste.')),
    ]


def _of_terms(room: Room, costliest: Ref) -> list[Fault]:
    share = names.HOLDOUT_SHARE
    too_many = join(
        "Too many terms: the columns take ", SUM(TERMS), f", and there is room for {room.terms}. ",
        f"Choose {readings.SKIP} above some. These take most: ", costliest, ".",
    )  # fmt: skip
    return [
        (SUM(TERMS).eq(0), "No column is a predictor: each of the others is skipped."),
        (SUM(TERMS) > room.terms, too_many),
        (SUMPRODUCT(ones(LEVELS_FAULT.ne(""))) > 0, _first(LEVELS_FAULT, LEVELS_FAULT.ne(""))),
        (OR(share < 0, share > MOST_HELD_OUT), f"The share on Holdout must be from 0% to {MOST_HELD_OUT:.0%}."),
    ]
