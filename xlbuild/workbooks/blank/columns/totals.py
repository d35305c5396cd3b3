"""A row that sums up the others, as far as one column can tell. A role chosen for the column overrules it."""

from xlbuild.formula import first_of, join, ones
from xlbuild.formula.functions import ABS, AND, IF, IFERROR, INDEX, MATCH, MAX, MIN, MOD, OR, SUM, SUMPRODUCT
from xlbuild.layout import HEADER_ROW
from xlbuild.workbooks.blank import names
from xlbuild.workbooks.blank.columns.lines import Lines, first_row, is_among, line
from xlbuild.workbooks.blank.columns.profile import DISTINCT, NUMBERS, ROLE, TITLE, VALUES, WORDS
from xlbuild.workbooks.blank.names import RAW
from xlbuild.workbooks.blank.readings import MOST_LEVELS
from xlbuild.xlsx import styles

TOTALS = line("its row of totals")

_LABELS = ["total", "totals", "grand total", "subtotal", "sum", "mean", "average", "median", "minimum", "maximum"]
_FEWEST_ADDED = 8  # numbers that are not 0. Fewer may add up to another by chance
_FOOT = 4  # rows


def add_totals(lines: Lines) -> None:
    # Without negative numbers, a total is the largest, and half of the sum that includes it.
    is_half = AND(MIN(RAW) >= 0, ABS(2 * MAX(RAW) - SUM(RAW)) < 1e-6 * MAX(RAW))
    are_many = SUMPRODUCT((RAW > 0) * (RAW < "")) > _FEWEST_ADDED
    row = IF(is_half, IF(are_many, first_row(RAW.eq(MAX(RAW))), 0), 0)
    adding = lines.add("A row that adds up the others", IF(AND(ROLE.eq(""), NUMBERS > 0), row, 0))

    is_possible = AND(ROLE.eq(""), WORDS > 0, OR(DISTINCT > MOST_LEVELS, SUMPRODUCT(is_among(VALUES, _LABELS)) > 0))
    place = MIN(*(IFERROR(MATCH(label, RAW, 0), lines.room.rows + 1) for label in _LABELS))
    place = lines.add("The place of a label such as Total", IF(is_possible, MOD(place, lines.room.rows + 1), 0))
    label = lines.add("That label", IF(place > 0, INDEX(RAW, place, 1), ""))
    is_level = IF(DISTINCT > MOST_LEVELS, False, SUMPRODUCT(ones(RAW.eq(label))) > 1)

    is_at_an_end = OR(adding.eq(HEADER_ROW + 1), adding > names.LAST_ROW - _FOOT)
    advice = " Delete that row. If it is a case, choose a role above that column."
    found = first_of(
        (
            AND(adding > 0, is_at_an_end),
            join("Row ", adding, " looks like a row of totals: in ", TITLE, f" it is the sum of the others.{advice}"),
        ),
        (IF(place > 0, is_level, True), ""),
        otherwise=join(
            "Row ", place + HEADER_ROW, " looks like a row of totals or means: ", TITLE, ' says "', label, f'".{advice}'
        ),
    )
    lines.add("Either, in words", found, TOTALS, styles.VERDICT)
