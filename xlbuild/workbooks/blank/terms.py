"""The Terms sheet: the pasted columns that are predictors, and their terms, each list without gaps."""

from dataclasses import replace

import numpy as np

from xlbuild import names
from xlbuild.families.algebra import weighted_sums
from xlbuild.families.model import NUMBER
from xlbuild.formula import Expr, Literal, Operand, Ref, first_of, join, ones
from xlbuild.formula.functions import (
    AND,
    FIXED,
    IF,
    IFERROR,
    INDEX,
    INT,
    LN,
    MATCH,
    MAX,
    NOT,
    OR,
    ROUND,
    RUNNING_TOTAL,
    SMALL,
    SQRT,
    SUM,
    SUMPRODUCT,
    TRANSPOSE,
)
from xlbuild.layout import Form, heading, show_status
from xlbuild.sheets.findings.wording import LEAST_FOR_A_UNIT, MOST_FOR_A_UNIT
from xlbuild.sheets.results.significance import SPREADS
from xlbuild.sheets.switches import IN_USE
from xlbuild.workbooks.blank.columns import levels, profile
from xlbuild.workbooks.blank.readings import MOST_LEVELS
from xlbuild.workbooks.blank.room import Room
from xlbuild.xlsx import Sheet, styles

NAME = "Terms"

# A row for each predictor
PREDICTORS, TYPICAL, REFERENCES = (Ref(f"predictors: {each}") for each in ("name", "typical", "reference"))
CATEGORIES_SO_FAR = Ref("predictors: those with levels, so far")

# A row for each coefficient, the constant first
NUMBERS, PREDICTOR_NUMBERS, COLUMNS, LEVELS, LABELS, IS_DISCRETE, STEPS, STEPS_IN_WORDS, BRIEF_STEPS, AGAINST = (
    Ref(f"terms: {each}")
    for each in ("number", "predictor", "column", "level", "label", "discrete", "step", "words", "brief", "against")
)
ONE_OUTCOME = Ref("the first level with one outcome")

_COLUMN, _SIZE, _LAST, _REFERENCE_AT = (Ref(f"predictors: {each}") for each in ("column", "terms", "last", "place"))


def describe(sheet: Sheet, room: Room) -> Form:
    """It gives the place for more working."""
    heading(sheet, "Terms", "A number is one term. Categories have a dummy for each level but the reference.")
    form = Form(sheet, 4, value_column=3)
    _add_predictors(form, room)
    _add_terms(form, room)
    _add_outcomes_by_level(form, room)
    form.section("Each predictor's levels", "Predict's drop-downs offer these.")
    grid = form.grid(MOST_LEVELS)
    number = grid.count("No.").each
    for at in range(room.terms):
        level = IF(_COLUMN[at, 0] > 0, INDEX(levels.LEVELS, number, _COLUMN[at, 0]), "")
        grid.add(PREDICTORS[at, 0], level, styles.FORMULA, choices_of(at))
    return form


def choices_of(predictor: int) -> Ref:
    return Ref(f"the levels of predictor {predictor}")


def _add_predictors(form: Form, room: Room) -> None:
    form.section("The predictors")
    grid, column = form.grid(room.terms), _COLUMN.each

    def of_its_column(line: Ref, otherwise: float | str, row: Operand = 1) -> Expr:
        return IF(column > 0, INDEX(line, row, column), otherwise)

    number = grid.count("No.").each
    grid.labels("Predictor", of_its_column(profile.NAME, ""), PREDICTORS)
    grid.add("Its column", IFERROR(SMALL(levels.IF_PREDICTOR, number), 0), styles.FORMULA, _COLUMN)
    grid.add("Terms", of_its_column(levels.TERMS, 0), styles.FORMULA, _SIZE)
    grid.add("Its last term", RUNNING_TOTAL(_SIZE.each), styles.FORMULA, _LAST)
    grid.add("The reference's place", MAX(of_its_column(levels.REFERENCE_AT, 1), 1), styles.FORMULA, _REFERENCE_AT)
    grid.add("Reference", of_its_column(levels.LEVELS, "", _REFERENCE_AT.each), styles.FORMULA, REFERENCES)
    has_levels = grid.add("Has levels", IF(REFERENCES.each.eq(""), 0, 1), styles.FORMULA)
    grid.add("Those so far", RUNNING_TOTAL(has_levels.each), styles.FORMULA, CATEGORIES_SO_FAR)
    grid.add("A typical value", of_its_column(levels.TYPICAL, ""), styles.FORMULA, TYPICAL)


def of_its_predictor(cells: Ref, otherwise: float | str = "") -> Expr:
    """For a table with a row for each coefficient."""
    return IF(PREDICTOR_NUMBERS.each > 0, INDEX(cells, PREDICTOR_NUMBERS.each, 1), otherwise)


def _add_terms(form: Form, room: Room) -> None:
    form.section("The terms")
    grid = form.grid(1 + room.terms)
    number = grid.add("No.", np.arange(grid.rows), styles.COUNTER, NUMBERS).each
    name, level, column = of_its_predictor(PREDICTORS), LEVELS.each, COLUMNS.each
    label = first_of((number.eq(0), "Constant"), (level.eq(""), name), otherwise=join(name, " = ", level))
    label = grid.labels("Term", label, LABELS).each
    owner = IF(AND(number > 0, number <= SUM(_SIZE)), 1 + SUMPRODUCT(ones(number > _LAST)), 0)
    grid.add("Its predictor", owner, styles.FORMULA, PREDICTOR_NUMBERS)
    grid.add("Its column", of_its_predictor(_COLUMN, 0), styles.FORMULA, COLUMNS)
    place = number - of_its_predictor(_LAST, 0) + of_its_predictor(_SIZE, 0)
    place = grid.add("Place in its predictor", place, styles.FORMULA).each
    past_reference = place + IF(place >= of_its_predictor(_REFERENCE_AT, 0), 1, 0)
    grid.add("Level", IF(column > 0, INDEX(levels.LEVELS, past_reference, column), ""), styles.FORMULA, LEVELS)
    against = first_of(
        (column.eq(0), ""),
        (level.ne(""), join("against ", of_its_predictor(REFERENCES))),
        (INDEX(levels.IS_INDICATOR, 1, column), "1 against 0"),
        otherwise="",
    )
    against = grid.add("Against", against, styles.FORMULA, AGAINST).each
    grid.add("Is it 0 or 1?", IF(against.eq(""), 0, 1), styles.FORMULA, IS_DISCRETE)

    spread = IF(AND(column > 0, against.eq("")), IFERROR(INDEX(SPREADS, 1, number) / SQRT(names.OBSERVATIONS), 1), 1)
    spread = grid.add("Standard deviation", spread, NUMBER).each
    is_unit = AND(spread >= LEAST_FOR_A_UNIT, spread < MOST_FOR_A_UNIT)
    step = IFERROR(IF(is_unit, 1, Literal(10) ** INT(LN(spread) / LN(10) + 1e-9)), 1)
    step = grid.add("A step to speak of", step, styles.FORMULA, STEPS).each
    size = FIXED(step, MAX(0, ROUND(-LN(step) / LN(10), 0)))
    brief = grid.add("In brief", IF(step.eq(1), "", size), styles.FORMULA, BRIEF_STEPS).each
    words = first_of(
        (column.eq(0), ""),
        (against.ne(""), join(label, " (", against, ")")),
        otherwise=join("An increase of ", IF(brief.eq(""), "1", brief), " in ", label),
    )
    grid.add("In words", words, styles.VERDICT.spilling(), STEPS_IN_WORDS)


def _add_outcomes_by_level(form: Form, room: Room) -> None:
    form.section("Does each level have both outcomes?", "In the rows of the fit. If not, it has no estimate.")
    grid = form.grid(1 + room.terms)
    number = grid.add("No.", NUMBERS.each, styles.COUNTER).each
    grid.labels("Term", LABELS.each)
    weights = {"Rows": names.ROW_WEIGHT, "Events": names.ROW_WEIGHT * names.OUTCOME}
    own = [
        grid.add(header, IFERROR(TRANSPOSE(weighted_sums(each)), 0), styles.FORMULA) for header, each in weights.items()
    ]
    is_sibling = PREDICTOR_NUMBERS.eq(PREDICTOR_NUMBERS.each)
    rest = [
        grid.add(f"{header} of its reference", counts[0, 0] - SUMPRODUCT(is_sibling * counts), styles.FORMULA)
        for header, counts in zip(weights, own, strict=True)
    ]

    def finding(label: Expr, rows: Ref, events: Ref) -> tuple[Expr, Expr]:
        words = join(
            '"', label, '" has one outcome only, in ', rows.each, IF(rows.each.eq(1), " row", " rows"), " of the fit"
        )
        return OR(events.each.eq(0), events.each.eq(rows.each)), words

    reference = join(of_its_predictor(PREDICTORS), " = ", of_its_predictor(REFERENCES))
    is_judged = AND(LEVELS.each.ne(""), INDEX(IN_USE, 1, number + 1).eq(1))
    found = first_of((NOT(is_judged), ""), finding(reference, *rest), finding(LABELS.each, *own), otherwise="")
    found = grid.add("If it has not", found, styles.VERDICT.spilling())
    first = IFERROR(INDEX(found, MATCH(1, found.ne("") * 1, 0), 1), "")
    form.add("The first", first, styles.VERDICT.spilling(), ONE_OUTCOME)


def close(sheet: Sheet) -> None:
    sheet.least_widths |= {1: 6} | dict.fromkeys(range(3, sheet.extent.columns + 1), 14)
    sheet.printed = replace(sheet.extent, rows=70, columns=14)
    show_status(sheet)
