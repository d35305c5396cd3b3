"""What is wrong with a pasted column, in words."""

from collections.abc import Mapping

from xlbuild.formula import Ref, first_filled, join, ones
from xlbuild.formula.functions import AND, IF, INDEX, ISNUMBER, MATCH, NOT, OR, SUM, SUMPRODUCT
from xlbuild.layout import HEADER_ROW
from xlbuild.workbooks.blank import names, paste, readings
from xlbuild.workbooks.blank.columns.levels import LEVEL_COUNT, REFERENCE_AT, TYPED_REFERENCE
from xlbuild.workbooks.blank.columns.lines import Fault, Lines, first_row, is_among, line
from xlbuild.workbooks.blank.columns.profile import (
    DISTINCT,
    FILLED,
    FIRST_WORDS,
    HEADER,
    LETTER,
    NUMBERS,
    NUMERALS,
    ROLE,
    TITLE,
    VALUES,
    WORDS,
    is_numeral,
)
from xlbuild.workbooks.blank.columns.roles import IS_USED, READING
from xlbuild.workbooks.blank.names import RAW
from xlbuild.workbooks.blank.readings import MOST_LEVELS, Reading
from xlbuild.xlsx import styles

HEADER_FAULT, FAULT, LEVELS_FAULT = map(line, ["fault of its header", "fault", "fault of its levels"])

_BLANK_MARKS = ["NA", "N/A", "NaN", "NULL", ".", "?"]


def add_faults(lines: Lines) -> None:
    _add_first(lines, "The first fault of its header", _of_header(), HEADER_FAULT)
    _add_first(lines, "The first fault of its cells", _of_cells(), FAULT)
    _add_first(lines, "The first fault of its levels", _of_levels(), LEVELS_FAULT)


def _add_first(lines: Lines, label: str, faults: Mapping[str, Fault], name: Ref) -> None:
    found = [
        lines.add(question, IF(IS_USED > 0, IF(applies, words, ""), ""), style=styles.VERDICT)
        for question, (applies, words) in faults.items()
    ]
    lines.add(label, first_filled(found), name, styles.VERDICT)


def _of_header() -> dict[str, Fault]:
    is_a_value = OR(ISNUMBER(HEADER), SUMPRODUCT(ones(VALUES.eq(HEADER))) > 0)
    return {
        "No values?": (
            FILLED.eq(0),
            join("Column ", LETTER, " has no values. Fill it, or clear its header and its role."),
        ),
        "No header?": (
            OR(HEADER.eq(""), is_among(HEADER, paste.ERRORS) > 0),
            join("Column ", LETTER, f" has no header in row {HEADER_ROW}. Paste with the headers, and no title."),
        ),
        "A value for the outcome's header?": (
            AND(READING.eq(Reading.OUTCOME), is_a_value),
            f"Row {HEADER_ROW} holds data, or a later row repeats the headers. Paste the table with one row of them.",
        ),
    }


def _of_cells() -> dict[str, Fault]:
    is_number, word = READING.eq(Reading.NUMBER), FIRST_WORDS[0, :]
    errors = SUMPRODUCT(is_among(VALUES, paste.ERRORS)) + SUMPRODUCT(is_among(FIRST_WORDS, paste.ERRORS))
    is_mark = is_among(VALUES, _BLANK_MARKS)
    mark = INDEX(VALUES, MATCH(1, is_mark, 0), 1)
    categories = f" If they are categories, choose {readings.CATEGORIES} above it."
    return {
        "An error value?": (
            errors > 0,
            join(
                TITLE,
                " holds an error value, first in row ",
                first_row(is_among(RAW, paste.ERRORS)),
                ". Mend or clear it.",
            ),
        ),
        "Text among numbers?": (
            AND(is_number, WORDS > 0),
            join(
                TITLE,
                ' holds "',
                word,
                '" among numbers, in row ',
                first_row(RAW.eq(word)),
                f". Type a number there, or clear it.{categories}",
            ),
        ),
        "Numbers stored as text?": (
            AND(NUMERALS > 0, OR(is_number, NUMBERS > 0)),
            join(
                TITLE,
                " holds numbers stored as text, first in row ",
                first_row(is_numeral(RAW)),
                f". Convert them to numbers.{categories}",
            ),
        ),
        "Too many categories?": (
            AND(READING.eq(Reading.CATEGORIES), DISTINCT > MOST_LEVELS),
            join(
                TITLE,
                f" has over {MOST_LEVELS} values, too many for categories. Merge some, or choose {readings.SKIP}.",
            ),
        ),
        "A mark for a blank?": (
            AND(ROLE.ne(readings.CATEGORIES), SUMPRODUCT(is_mark) > 0),
            join(
                TITLE,
                ' holds "',
                mark,
                '" in row ',
                first_row(RAW.eq(mark)),
                f". If that means blank, clear those cells.{categories}",
            ),
        ),
    }


def _of_levels() -> dict[str, Fault]:
    is_categories = READING.eq(Reading.CATEGORIES)
    typed = join('The reference "', TYPED_REFERENCE, '" above ', TITLE)
    return {
        "One level?": (
            AND(is_categories, LEVEL_COUNT < 2),
            join(
                TITLE,
                " is constant in the ",
                SUM(names.IS_USABLE),
                " rows that have no blank.",
                names.MOST_BLANKS,
                f" Fill blanks that mean no, or choose {readings.SKIP} above a column.",
            ),
        ),
        "A reference, but no levels?": (
            AND(NOT(is_categories), TYPED_REFERENCE.ne("")),
            join(typed, f" needs the role {readings.CATEGORIES}. Choose that, or clear the reference."),
        ),
        "An unknown reference?": (REFERENCE_AT.eq(0), join(typed, " is not its value in any row that has no blank.")),
    }
