"""What is wrong with a pasted column, in words."""

from collections.abc import Mapping, Sequence

from xlbuild.formula import Expr, Ref, added, first_of, join
from xlbuild.formula.functions import ABS, AND, IF, INDEX, MATCH, MAX, NOT, OR, SUM, SUMPRODUCT
from xlbuild.layout import HEADER_ROW
from xlbuild.workbooks.blank import names, paste, readings
from xlbuild.workbooks.blank.columns.levels import LEVEL_COUNT, REFERENCE_AT, TYPED_REFERENCE
from xlbuild.workbooks.blank.columns.lines import Lines, line
from xlbuild.workbooks.blank.columns.profile import (
    DISTINCT,
    FILLED,
    FIRST_WORDS,
    HEADER,
    IS_NUMERAL,
    LETTER,
    NAME,
    NUMBERS,
    NUMERALS,
    ROLE,
    VALUES,
    WORDS,
)
from xlbuild.workbooks.blank.columns.roles import IS_USED, READING
from xlbuild.workbooks.blank.names import RAW
from xlbuild.workbooks.blank.readings import MOST_LEVELS, Reading
from xlbuild.xlsx import styles

FAULT, LEVELS_FAULT, TITLE = map(line, ["fault", "fault of its levels", "title"])
TOTAL_ROW, THIRD_ROW = line("row of totals"), line("row of a third outcome")

_BLANK_MARKS = ["NA", "N/A", "NaN", "NULL", ".", "?"]
_FEWEST_ADDED = 8  # numbers that are not 0. Fewer may add up to another by chance
_CHOOSE = f" Or choose {readings.SKIP} above it."


def first_row(condition: Expr) -> Expr:
    return MATCH(1, condition * 1, 0) + HEADER_ROW


def add_faults(lines: Lines) -> None:
    lines.add("As a message names it", join('"', NAME, '" (column ', LETTER, ")"), TITLE, styles.VERDICT)
    # Without negative numbers, a total is the largest, and half of the sum that includes it.
    is_half = ABS(2 * MAX(RAW) - SUM(RAW)) < 1e-6 * MAX(RAW)
    are_many = SUMPRODUCT(RAW.ne(0) * (RAW < "")) > _FEWEST_ADDED
    row = IF(is_half, IF(are_many, first_row(RAW.eq(MAX(RAW))), 0), 0)
    lines.add("A row that adds up the others", IF(NUMBERS > 0, row, 0), TOTAL_ROW)
    has_a_third = AND(READING.eq(Reading.OUTCOME), DISTINCT > 2)
    lines.add("The row of a third outcome", IF(has_a_third, first_row(RAW.eq(VALUES[2, :])), 0), THIRD_ROW)
    _add_first(lines, "Its first fault", _of_cells(), FAULT)
    _add_first(lines, "The first fault of its levels", _of_levels(), LEVELS_FAULT)


def _add_first(lines: Lines, label: str, faults: Mapping[str, tuple[Expr, Expr]], name: Ref) -> None:
    found = [
        lines.add(question, IF(IS_USED > 0, IF(applies, words, ""), ""), style=styles.VERDICT)
        for question, (applies, words) in faults.items()
    ]
    first = first_of(*((each.ne(""), each) for each in found), otherwise="")
    lines.add(label, first, name, styles.VERDICT)


def _is_among(cells: Expr, texts: Sequence[str]) -> Expr:
    return added(cells.eq(text) for text in texts)


def _of_cells() -> dict[str, tuple[Expr, Expr]]:
    is_number, word = READING.eq(Reading.NUMBER), FIRST_WORDS[0, :]
    errors = SUMPRODUCT(_is_among(VALUES, paste.ERRORS)) + SUMPRODUCT(_is_among(FIRST_WORDS, paste.ERRORS))
    is_mark = _is_among(VALUES, _BLANK_MARKS)
    mark = INDEX(VALUES, MATCH(1, is_mark, 0), 1)
    categories = f" If they are categories, choose {readings.CATEGORIES} above it."
    return {
        "No values?": (
            FILLED.eq(0),
            join("Column ", LETTER, " has no values. Fill it, or clear its header and its role."),
        ),
        "No header?": (
            HEADER.eq(""),
            join("Column ", LETTER, f" has no header in row {HEADER_ROW}. Paste with the headers, and no title."),
        ),
        "An error value?": (
            errors > 0,
            join(
                TITLE,
                " holds an error value, first in row ",
                first_row(_is_among(RAW, paste.ERRORS)),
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
                first_row(IS_NUMERAL),
                f". Convert them to numbers.{categories}",
            ),
        ),
        "Too many categories?": (
            AND(READING.eq(Reading.CATEGORIES), DISTINCT > MOST_LEVELS),
            join(TITLE, f" has over {MOST_LEVELS} values, too many for categories. Merge some.{_CHOOSE}"),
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


def _of_levels() -> dict[str, tuple[Expr, Expr]]:
    is_categories = READING.eq(Reading.CATEGORIES)
    typed = join('The reference "', TYPED_REFERENCE, '" above ', TITLE)
    return {
        "One level?": (
            AND(is_categories, LEVEL_COUNT < 2),
            join(
                TITLE,
                f" is constant in the rows that have no blank. Choose {readings.SKIP} above it.",
                names.MOST_BLANKS,
            ),
        ),
        "A reference, but no levels?": (
            AND(NOT(is_categories), TYPED_REFERENCE.ne("")),
            join(typed, f" needs the role {readings.CATEGORIES}. Choose that, or clear the reference."),
        ),
        "An unknown reference?": (REFERENCE_AT.eq(0), join(typed, " is not its value in any row that has no blank.")),
    }
