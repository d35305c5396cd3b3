"""What each pasted column holds."""

import numpy as np

from xlbuild.formula import join, ones
from xlbuild.formula.functions import AND, COUNT, IF, IFERROR, OR, SUMPRODUCT, TRIM
from xlbuild.layout import HEADER_ROW
from xlbuild.workbooks.blank import paste, readings
from xlbuild.workbooks.blank.columns.lines import Lines, line
from xlbuild.workbooks.blank.names import RAW
from xlbuild.workbooks.blank.readings import MOST_LEVELS
from xlbuild.xlsx import styles

LETTER, POSITION, HEADER, NAME, ROLE = map(line, ["letter", "position", "header", "name", "role chosen"])
IN_TOP, FILLED, NUMBERS, NUMERALS, WORDS = map(line, ["top", "filled", "numbers", "numerals", "words"])
VALUES, DISTINCT, FIRST_WORDS = map(line, ["values", "count of values", "first words"])

WORDS_SOUGHT = 4

# With an exponent after it, no program takes a date or TRUE for a number. ironcalc would drop plain brackets.
_READS_AS_NUMBER = IFERROR(TRIM(join(RAW, "e0")) * 0 + 1, 0)
IS_NUMERAL, IS_WORD = (RAW > "") * _READS_AS_NUMBER, (RAW > "") * (1 - _READS_AS_NUMBER)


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
    lines.add("Role chosen", paste.read(paste.ROLE_ROW, POSITION), ROLE)
    in_top = paste.count_filled([paste.ROLE_ROW, paste.READING_ROW, paste.REFERENCE_ROW, HEADER_ROW], [POSITION])
    lines.add("Cells filled above its values", in_top, IN_TOP)
    lines.add("Values", IF(ROLE.eq(readings.SKIP), 0, SUMPRODUCT(ones(RAW.ne("")))), FILLED)
    lines.add("Numbers among them", IF(FILLED > 0, COUNT(RAW), 0), NUMBERS)
    lines.add("Numbers stored as text", IF(FILLED > NUMBERS, SUMPRODUCT(IS_NUMERAL), 0), NUMERALS)
    lines.add("Other text", FILLED - NUMBERS - NUMERALS, WORDS)

    may_be_categories = OR(FILLED > NUMBERS, ROLE.eq(readings.CATEGORIES))
    are_needed = [FILLED > 0] * 3 + [may_be_categories] * (MOST_LEVELS - 2)
    lines.distinct("Value {}", RAW.ne(""), are_needed, VALUES)
    lines.add("Different values found", SUMPRODUCT(ones(VALUES.ne(""))), DISTINCT)
    may_be_mixed = AND(WORDS > 0, OR(NUMBERS > 0, DISTINCT > MOST_LEVELS, ROLE.eq(readings.NUMBER)))
    lines.distinct("Other text {}", IS_WORD, [may_be_mixed] * WORDS_SOUGHT, FIRST_WORDS)
