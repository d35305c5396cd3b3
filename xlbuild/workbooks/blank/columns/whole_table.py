"""What follows for the pasted table as a whole: its lists of columns, and its first fault."""

from openpyxl.utils import get_column_letter

from xlbuild.errors import listed
from xlbuild.formula import Expr, Ref, first_filled, first_of, join, multiplied, ones
from xlbuild.formula.functions import (
    COLUMN,
    COUNTA,
    FIXED,
    IF,
    IFERROR,
    INDEX,
    INT,
    LARGE,
    MATCH,
    MAX,
    MID,
    MIN,
    OR,
    ROW,
    SUM,
    SUMPRODUCT,
)
from xlbuild.layout import HEADER_ROW
from xlbuild.names import ROW_CHECK, SOURCE_ROW
from xlbuild.workbooks.blank import names, paste, readings
from xlbuild.workbooks.blank.columns import outcome
from xlbuild.workbooks.blank.columns.faults import FAULT, HEADER_FAULT, LEVELS_FAULT
from xlbuild.workbooks.blank.columns.levels import TERMS
from xlbuild.workbooks.blank.columns.lines import Fault, Lines, first_said, first_where
from xlbuild.workbooks.blank.columns.profile import FILLED, LETTER, NAME, POSITION, ROLE
from xlbuild.workbooks.blank.columns.roles import IN_WORDS, IS_USED, READING
from xlbuild.workbooks.blank.columns.totals import TOTALS
from xlbuild.workbooks.blank.readings import Reading
from xlbuild.workbooks.blank.room import FIRST_COLUMN, Room
from xlbuild.xlsx import styles

MOST_HELD_OUT = 0.9

_MOST_NAMED = 3
_WORDS = styles.VERDICT.spilling()
_TABLE_ROWS = Ref("the rows of the table")


def add_whole_table(lines: Lines) -> None:
    form = lines.form
    why = MID(IN_WORDS, len(f"{readings.SKIP}: ") + 1, 99)
    skipped = lines.listed("If it is skipped", READING >= Reading.SKIPPED, join(NAME, " (", why, ")"))
    candidates = outcome.add_lines(lines)
    blanks = _costliest(lines, "Blanks", IS_USED * (_TABLE_ROWS - FILLED))
    terms = _costliest(lines, "Terms", TERMS)

    form.section("The table")
    form.add("How each column is read", join("", lines.joined(READING)), _WORDS, names.READINGS)
    form.add("Rows", SUMPRODUCT(ones(ROW_CHECK.ne(""))), styles.FORMULA, _TABLE_ROWS)
    form.add("Columns skipped", SUMPRODUCT(ones(READING >= Reading.SKIPPED)), styles.FORMULA, names.SKIPPED_COUNT)
    form.add("Which", skipped, _WORDS, names.SKIPPED)
    form.add("Its last row", MAX(ROW_CHECK.ne("") * SOURCE_ROW), styles.FORMULA, names.LAST_ROW)
    blanks, terms = form.add("With the most blanks", blanks, _WORDS), form.add("With the most terms", terms, _WORDS)
    form.add(
        "The blanks in words",
        IF(blanks.eq(""), "", join(" Most blanks are in ", blanks, ".")),
        _WORDS,
        names.MOST_BLANKS,
    )
    outcome.add_outcome(lines, candidates)
    kinds = {
        "A fault of its place": _misplaced(lines.room),
        "A fault of its roles": _of_roles(),
        "A fault of its rows": [first_said(HEADER_FAULT), first_said(TOTALS)],
        "A fault of its outcome": outcome.faults(lines.room),
        "A fault of its cells": [first_said(FAULT)],
        "A fault of its terms": _of_terms(lines.room, terms),
    }
    moved = _moved(lines.room)
    found = [form.add(kind, IFERROR(first_of(*each, otherwise=""), moved), _WORDS) for kind, each in kinds.items()]
    form.add("Its first fault", first_filled(found), _WORDS, names.TABLE_FAULT)


def _costliest(lines: Lines, label: str, cost: Expr) -> Expr:
    """The few columns that cost most, each with its cost."""
    keys = lines.add(f"{label}, with ties parted", cost + 1 / (1 + POSITION), style=styles.FORMULA.showing("0.000"))
    pieces: list[Expr] = []
    for place in range(1, min(_MOST_NAMED, lines.room.columns) + 1):
        key = LARGE(keys, place)
        words = join(', "' if pieces else '"', INDEX(NAME, 1, MATCH(key, keys, 0)), '" (', FIXED(INT(key), 0), ")")
        pieces.append(IF(key > 1, words, ""))
    return join(*pieces)


def _moved(room: Room) -> str:
    return f"The top of the Paste sheet was moved or overwritten. Undo that: the table starts in {room.corner}."


def _misplaced(room: Room) -> list[Fault]:
    beneath, beside = paste.read(room.last_row + 1, 1).ne(""), paste.read(HEADER_ROW, room.columns + 1).ne("")
    where = first_of(
        (beneath, f", in row {room.last_row + 1}"),
        (beside, f", in column {get_column_letter(FIRST_COLUMN + room.columns)}"),
        otherwise="",
    )
    is_outside = OR(SUM(names.FILLED_IN_ROW) < names.CELLS_FILLED, beneath, beside)
    bounds = f". The table must start in {room.corner} and end by {room.letters[-1]}{room.last_row}."
    room_left = f"There is room for {room.rows:,} rows and {room.columns} columns. To try it, copy the table on Sample."
    return [
        (OR(ROW(names.MARKER).ne(paste.EVENT_ROW), names.MARKER.ne(paste.EVENT_LABEL)), _moved(room)),
        (
            COUNTA(names.MARGIN) > 1,
            f"There is data beyond the area, in column A. Undo that, and paste into {room.corner}.",
        ),
        (
            MIN(COLUMN(names.PASTED)).ne(FIRST_COLUMN),
            "A column was inserted before the table, where it is not read. Undo that, and add it further right.",
        ),
        (is_outside, join("There is data beyond the area", where, bounds)),
        (_TABLE_ROWS.eq(0), f"{paste.NOTHING_YET} {room_left}"),
    ]


def _of_roles() -> list[Fault]:
    is_unknown = multiplied(ROLE.ne(each) for each in ("", *readings.ROLES))
    role, letter = first_where(ROLE, is_unknown), first_where(LETTER, is_unknown)
    advice = f" is not a role. Choose {listed(readings.ROLES, 'or')}, or clear it."
    return [(SUMPRODUCT(is_unknown) > 0, join('"', role, '" above column ', letter, advice))]


def _of_terms(room: Room, costliest: Ref) -> list[Fault]:
    share = names.HOLDOUT_SHARE
    too_many = join(
        "Too many terms: the columns take ", SUM(TERMS), f", and there is room for {room.terms}. ",
        f"Choose {readings.SKIP} above some. These take most: ", costliest, ".",
    )  # fmt: skip
    return [
        (SUM(TERMS).eq(0), "No column is a predictor: each of the others is skipped."),
        (SUM(TERMS) > room.terms, too_many),
        first_said(LEVELS_FAULT),
        (OR(share < 0, share > MOST_HELD_OUT), f"The share on Holdout must be from 0% to {MOST_HELD_OUT:.0%}."),
    ]
