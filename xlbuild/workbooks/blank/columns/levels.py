"""The levels of each column of categories, and the terms that each column takes."""

from xlbuild.formula import Expr, Ref, first_of, join, ones
from xlbuild.formula.functions import AND, IF, IFERROR, INDEX, INT, MATCH, MAX, MIN, PERCENTILE, SUMPRODUCT
from xlbuild.workbooks.blank import names, paste
from xlbuild.workbooks.blank.columns.lines import Lines, line
from xlbuild.workbooks.blank.columns.profile import DISTINCT, POSITION, VALUES
from xlbuild.workbooks.blank.columns.roles import READING
from xlbuild.workbooks.blank.names import RAW
from xlbuild.workbooks.blank.readings import MOST_LEVELS, Reading

LEVELS, LEVEL_COUNT, TYPED_REFERENCE, REFERENCE_AT = map(line, ["levels", "count of levels", "reference", "its place"])
TERMS, IF_PREDICTOR, TYPICAL, IS_INDICATOR = map(line, ["terms", "a predictor's place", "typical", "indicator"])


def add_levels(lines: Lines) -> None:
    """A value is a level if a usable row has it."""
    is_categories, is_number = READING.eq(Reading.CATEGORIES), READING.eq(Reading.NUMBER)
    values, numbers = VALUES[:MOST_LEVELS, :], range(MOST_LEVELS)
    counts = lines.stack(
        "Usable rows with value {}",
        (IF(AND(is_categories, n < DISTINCT), SUMPRODUCT(RAW.eq(VALUES[n, :]) * names.IS_USABLE), 0) for n in numbers),
    )
    places = lines.stack(
        "Sorted place of value {}",
        (IF(counts[n, :] > 0, _sorted_place(n, counts), 0) for n in numbers),
    )
    lines.add("Levels", SUMPRODUCT(ones(counts > 0)), LEVEL_COUNT)
    lines.stack(
        "Level {}", (IF(n < LEVEL_COUNT, INDEX(values, MATCH(n + 1, places, 0), 1), "") for n in numbers), LEVELS
    )
    lines.add("Reference typed", join(paste.read(paste.REFERENCE_ROW, POSITION), ""), TYPED_REFERENCE)
    found = IFERROR(MATCH(1, join(LEVELS, "").eq(TYPED_REFERENCE) * 1, 0), 0)
    lines.add("The reference is level", IF(TYPED_REFERENCE.eq(""), 1, found), REFERENCE_AT)
    lines.add("Terms", first_of((is_number, 1), (is_categories, MAX(LEVEL_COUNT - 1, 1)), otherwise=0), TERMS)
    lines.add("Its place, if it is a predictor", IF(TERMS > 0, POSITION, ""), IF_PREDICTOR)
    lines.add(
        "Is it 0 or 1?",
        IF(AND(is_number, DISTINCT.eq(2)), AND(MIN(VALUES).eq(0), MAX(VALUES).eq(1)), False),
        IS_INDICATOR,
    )
    commonest = INDEX(values, MATCH(MAX(counts), counts, 0), 1)
    median = PERCENTILE(IF(names.IS_USABLE > 0, RAW, ""), 0.5)
    typical = first_of((is_categories, commonest), (is_number, IF(IS_INDICATOR, INT(median), median)), otherwise="")
    lines.add("A typical value", IFERROR(typical, ""), TYPICAL)


def _sorted_place(n: int, counts: Ref) -> Expr:
    """Texts that look alike may tie without being equal. Then the earlier comes first."""
    before = SUMPRODUCT((counts[: n + 1, :] > 0) * (VALUES[: n + 1, :] <= VALUES[n, :]))
    if n + 1 == MOST_LEVELS:
        return before
    return before + SUMPRODUCT((counts[n + 1 :, :] > 0) * (VALUES[n + 1 : MOST_LEVELS, :] < VALUES[n, :]))
