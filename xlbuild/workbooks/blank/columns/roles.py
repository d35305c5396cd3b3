"""How each pasted column is read: by the role chosen for it, or else by what it holds."""

from xlbuild.design.counters import FEWEST_ROWS, LEAST_SHARE_OF_ONES, YEARS
from xlbuild.formula import Expr, first_of, join
from xlbuild.formula.functions import (
    AND,
    EXACT,
    FREQUENCY,
    IF,
    INT,
    MAX,
    MIN,
    NOT,
    OR,
    RIGHT,
    SUBSTITUTE,
    SUM,
    TRIM,
    UPPER,
)
from xlbuild.workbooks.blank import names, readings
from xlbuild.workbooks.blank.columns.lines import Lines, line
from xlbuild.workbooks.blank.columns.profile import (
    DISTINCT,
    FILLED,
    FIRST_WORDS,
    HEADER,
    IS_NAMED_ID,
    NAME,
    NUMBERS,
    POSITION,
    ROLE,
    VALUES,
    WORDS,
    WORDS_SOUGHT,
)
from xlbuild.workbooks.blank.names import RAW
from xlbuild.workbooks.blank.readings import MOST_LEVELS, Reading
from xlbuild.xlsx import styles

READING, IN_WORDS, IS_USED = map(line, ["reading", "reading in words", "used"])

_ID_NAMES = ["index", "obs", "row", "rownames", "unnamed: 0"]
_NUMBERING_NAMES = ["no", "nr", "num", "number", "key", "code", "ref"]  # an ID's, if no value repeats
_MANY_ROWS = 30  # fewer whole numbers may well be all different and close together
_LEAST_SHARE_OF_WORDS = 0.1  # with fewer, they are slips in a column of numbers


def add_roles(lines: Lines) -> None:
    parted: Expr = HEADER
    for mark in "_.-":
        parted = SUBSTITUTE(parted, mark, " ")
    spaced = lines.add("Its header, in words", join(" ", TRIM(parted)))

    def ends_in(words: list[str]) -> list[Expr]:
        return [RIGHT(spaced, len(word) + 1).eq(f" {word}") for word in words]

    ending = RIGHT(spaced, 2)
    is_camel_case = AND(OR(EXACT(ending, "Id"), EXACT(ending, "ID")), NOT(EXACT(spaced, UPPER(spaced))))
    lines.add("Named as an ID?", OR(*ends_in(["id"]), is_camel_case, *map(HEADER.eq, _ID_NAMES)), IS_NAMED_ID)
    is_named_number = lines.add("Named as a number or code?", OR(*ends_in(_NUMBERING_NAMES)))
    is_dense = lines.add(
        "Whole numbers, with few gaps?", IF(AND(NUMBERS >= FEWEST_ROWS, NUMBERS.eq(FILLED)), _is_dense(), False)
    )
    are_whole = lines.add("No fractions among its first values?", SUM(VALUES).eq(INT(SUM(VALUES))))
    is_asked = OR(is_dense, AND(is_named_number, NUMBERS >= FEWEST_ROWS, are_whole))
    all_differ = lines.add(
        "If either, do all differ?", IF(is_asked, SUM(1 * (FREQUENCY(RAW, RAW) > 0)).eq(NUMBERS), False)
    )

    has_many = DISTINCT > MOST_LEVELS
    is_free_text = AND(has_many, WORDS >= _LEAST_SHARE_OF_WORDS * FILLED, FIRST_WORDS[WORDS_SOUGHT - 1, :].ne(""))
    is_like_an_id = AND(OR(has_many, DISTINCT.eq(FILLED)), are_whole)
    automatic = first_of(
        (FILLED.eq(0), Reading.EMPTY),
        (DISTINCT.eq(1), Reading.CONSTANT),
        (AND(IS_NAMED_ID, is_like_an_id), Reading.IDENTIFIER),
        (all_differ, IF(is_named_number, Reading.IDENTIFIER, Reading.COUNTER)),
        (is_free_text, Reading.FREE_TEXT),
        (OR(NUMBERS > 0, WORDS.eq(0), has_many), Reading.NUMBER),
        otherwise=Reading.CATEGORIES,
    )
    reading = first_of(
        (ROLE.eq(readings.OUTCOME), Reading.OUTCOME),
        (ROLE.eq(readings.NUMBER), Reading.NUMBER),
        (ROLE.eq(readings.CATEGORIES), Reading.CATEGORIES),
        (NAME.eq(""), Reading.ABSENT),
        (ROLE.ne(""), Reading.SKIPPED),
        (POSITION.eq(names.OUTCOME_AT), Reading.OUTCOME),
        otherwise=automatic,
    )
    lines.add("How it is read, as a digit", reading, READING)
    words = first_of(*((READING.eq(each), words) for each, words in readings.IN_WORDS.items()), otherwise="")
    lines.add("Read as", words, IN_WORDS, styles.KEY_RESULT)
    lines.add(
        "Does a blank in it cost the row?", IF(AND(READING > Reading.ABSENT, READING < Reading.SKIPPED), 1, 0), IS_USED
    )


def _is_dense() -> Expr:
    """It goes by the values and not by their order, so that a sort changes nothing."""
    lowest, highest = MIN(RAW), MAX(RAW)
    span = highest - lowest + 1
    are_whole = AND(*(each.eq(INT(each)) for each in (lowest, highest, SUM(RAW))))
    are_years = AND(lowest >= YEARS[0], highest <= YEARS[1])
    is_long = OR(NUMBERS >= _MANY_ROWS, lowest <= 1)
    return AND(are_whole, span >= NUMBERS, LEAST_SHARE_OF_ONES * span <= NUMBERS, is_long, NOT(are_years))
