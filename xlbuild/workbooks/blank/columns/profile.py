"""What each pasted column holds."""

import numpy as np

from xlbuild.formula import Expr, join, ones
from xlbuild.formula.functions import AND, COUNT, IF, IFERROR, OR, SUBSTITUTE, SUMPRODUCT, TRIM, UPPER
from xlbuild.layout import HEADER_ROW
from xlbuild.workbooks.blank import paste, readings
from xlbuild.workbooks.blank.columns.lines import Lines, line
from xlbuild.workbooks.blank.names import RAW
from xlbuild.workbooks.blank.readings import MOST_LEVELS
from xlbuild.xlsx import styles

LETTER, POSITION, HEADER, NAME, ROLE = map(line, ["letter", "position", "header", "name", "role chosen"])
IN_TOP, FILLED, NUMBERS, NUMERALS, WORDS = map(line, ["top", "filled", "numbers", "numerals", "words"])
VALUES, DISTINCT, FIRST_WORDS = map(line, ["values", "count of values", "first words"])

TITLE, TYPED_EVENT, IS_NAMED_ID = map(line, ["title", "event typed", "named as an ID"])

WORDS_SOUGHT = 8
_TOP_ROWS = [paste.ROLE_ROW, paste.READING_ROW, paste.REFERENCE_ROW, paste.EVENT_ROW, HEADER_ROW]
_DRESS = ["$", "€", "£", "%", ",", "E+", "E-"]  # of a number that is stored as text


def _reads_as_number(texts: Expr) -> Expr:
    bare = UPPER(texts)
    for mark in _DRESS:
        bare = SUBSTITUTE(bare, mark, "")
    # With an exponent after it, no program takes a date or TRUE for a number. ironcalc would drop plain brackets.
    return IFERROR(TRIM(join(TRIM(bare), "E0")) * 0 + 1, 0)


def is_numeral(cells: Expr) -> Expr:
    return (cells > "") * _reads_as_number(cells)


def add_profile(lines: Lines) -> None:
    lines.typed("Column on Paste", lines.room.letters, LETTER, styles.HEADER)
    lines.add(
        "Name",
        IF(HEADER.ne(""), join(HEADER, ""), IF(FILLED > 0, join("Column ", LETTER), "")),
        NAME,
        styles.KEY_RESULT,
    )
    lines.typed("Its place", 1 + np.arange(lines.room.columns), POSITION, styles.COUNTER)
    lines.add("Header", paste.read(HEADER_ROW, POSITION), HEADER)
    lines.add("As a message names it", join('"', NAME, '" (column ', LETTER, ")"), TITLE, styles.VERDICT)
    lines.add("Role chosen", paste.read(paste.ROLE_ROW, POSITION), ROLE)
    lines.add("Event typed", join(paste.read(paste.EVENT_ROW, POSITION), ""), TYPED_EVENT)
    lines.add("Cells filled above its values", paste.count_filled(_TOP_ROWS, [POSITION]), IN_TOP)
    lines.add("Values", IF(ROLE.eq(readings.SKIP), 0, SUMPRODUCT(ones(RAW.ne("")))), FILLED)
    lines.add("Numbers among them", IF(FILLED > 0, COUNT(RAW), 0), NUMBERS)

    are_all_wanted = OR(FILLED > NUMBERS, ROLE.eq(readings.CATEGORIES), IS_NAMED_ID)
    lines.distinct("Value {}", RAW.ne(""), [FILLED > 0] * 3 + [are_all_wanted] * (MOST_LEVELS - 2), VALUES)
    lines.add("Different values found", SUMPRODUCT(ones(VALUES.ne(""))), DISTINCT)

    # Where the few values found are all that it has, they tell enough.
    may_have_numerals = OR(DISTINCT > MOST_LEVELS, SUMPRODUCT(is_numeral(VALUES)) > 0)
    numerals = IF(FILLED > NUMBERS, IF(may_have_numerals, SUMPRODUCT(is_numeral(RAW)), 0), 0)
    lines.add("Numbers stored as text", numerals, NUMERALS)
    lines.add("Other text", FILLED - NUMBERS - NUMERALS, WORDS)
    may_be_mixed = AND(WORDS > 0, OR(NUMBERS > 0, DISTINCT > MOST_LEVELS, ROLE.eq(readings.NUMBER)))
    is_word = (RAW > "") * (1 - _reads_as_number(RAW))
    lines.distinct("Other text {}", is_word, [may_be_mixed] * WORDS_SOUGHT, FIRST_WORDS)
