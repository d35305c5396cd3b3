"""Which pasted column is the outcome, which of its values is the event, and what is wrong with either."""

from xlbuild.formula import Expr, Ref, first_of, join, ones
from xlbuild.formula.functions import AND, IF, IFERROR, INDEX, MATCH, OR, SUMPRODUCT
from xlbuild.workbooks.blank import names, paste, readings
from xlbuild.workbooks.blank.columns.faults import FAULT
from xlbuild.workbooks.blank.columns.lines import Fault, Lines, first_row, line
from xlbuild.workbooks.blank.columns.profile import DISTINCT, NAME, ROLE, TITLE, TYPED_EVENT, VALUES
from xlbuild.workbooks.blank.columns.roles import READING
from xlbuild.workbooks.blank.names import RAW
from xlbuild.workbooks.blank.readings import Reading
from xlbuild.workbooks.blank.room import Room
from xlbuild.xlsx import styles

_PLAIN_PAIRS = ["0 1", "no yes", "n y", "false true"]
_MOST_WITH_SLIPS = 4  # values. A column with more is no outcome, whatever else is wrong with it
_WORDS = styles.VERDICT.spilling()
_THIRD_ROW, _CANDIDATES, _TYPED = line("row of a third outcome"), Ref("could be the outcome"), Ref("the event typed")


def _of_the_outcome(line: Ref, row: int = 1) -> Expr:
    return INDEX(line, row, names.OUTCOME_AT)


def add_lines(lines: Lines) -> Expr:
    """It gives the list of the columns that could be the outcome."""
    has_a_third = AND(READING.eq(Reading.OUTCOME), DISTINCT > 2)
    lines.add("The row of a third outcome", IF(has_a_third, first_row(RAW.eq(VALUES[2, :])), 0), _THIRD_ROW)
    return lines.listed("If it could be the outcome", DISTINCT.eq(2), join('"', NAME, '"'))


def add_outcome(lines: Lines, candidates: Expr) -> None:
    form = lines.form
    form.add("Could be the outcome", candidates, _WORDS, _CANDIDATES)
    typed = form.add("The event typed, above any column", lines.joined(TYPED_EVENT), styles.FORMULA, _TYPED)
    form.add(
        "The outcome's place", IFERROR(MATCH(1, ROLE.eq(readings.OUTCOME) * 1, 0), 1), styles.FORMULA, names.OUTCOME_AT
    )
    name = _of_the_outcome(NAME)
    form.add("Its name", IF(name.eq(""), "The outcome", name), styles.FORMULA, names.OUTCOME_NAME)
    first, second = _of_the_outcome(VALUES, 1), _of_the_outcome(VALUES, 2)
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


def faults(room: Room) -> list[Fault]:
    first, second, third = (_of_the_outcome(VALUES, row) for row in (1, 2, 3))
    title, own_fault = join("The outcome ", _of_the_outcome(TITLE)), _of_the_outcome(FAULT)
    outcomes = SUMPRODUCT(ones(READING.eq(Reading.OUTCOME)))
    choose = join(f" Choose the role {readings.OUTCOME} above one of these: ", _CANDIDATES, ".")
    choice = IF(_CANDIDATES.eq(""), " No column has exactly two values.", choose)
    other = IF(_of_the_outcome(ROLE).eq(""), choice, " Merge its values into two, or mend that cell.")
    many = join(
        title, ' has three or more values; a third is "', third, '" in row ', _of_the_outcome(_THIRD_ROW),
        ', after "', first, '" and "', second, '".', other,
    )  # fmt: skip
    advice = join('Type "', first, '" or "', second, f'" in {room.letters[0]}{paste.EVENT_ROW} on Paste.')
    return [
        (outcomes > 1, f"Several columns have the role {readings.OUTCOME}. Leave it above one."),
        (outcomes.eq(0), join("No column is the outcome.", choice)),
        (AND(own_fault.ne(""), _of_the_outcome(DISTINCT) <= _MOST_WITH_SLIPS), own_fault),
        (second.eq(""), join(title, ' has only one value, "', first, '". It needs two.', choice)),
        (third.ne(""), many),
        (SUMPRODUCT(ones(TYPED_EVENT.ne(""))) > 1, f"Row {paste.EVENT_ROW} of Paste has several events. Leave one."),
        (AND(names.EVENT.eq(""), _TYPED.eq("")), join("Which outcome is the event? ", advice)),
        (names.EVENT.eq(""), join('The event "', _TYPED, '" is not a value of the outcome. ', advice)),
    ]
