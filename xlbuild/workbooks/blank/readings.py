"""The roles that a column may be given, and the ways in which it may then be read."""

from enum import IntEnum

OUTCOME, NUMBER, CATEGORIES, SKIP = ROLES = "outcome", "number", "categories", "skip"
MOST_LEVELS = 12


class Reading(IntEnum):
    """One digit each, since Paste gets them as one text."""

    ABSENT = 0
    OUTCOME = 1
    NUMBER = 2
    CATEGORIES = 3
    SKIPPED = 4
    IDENTIFIER = 5
    COUNTER = 6
    CONSTANT = 7
    FREE_TEXT = 8
    EMPTY = 9


WHY_SKIPPED = {
    Reading.SKIPPED: "your choice",
    Reading.IDENTIFIER: "an ID",
    Reading.COUNTER: "row counter",
    Reading.CONSTANT: "constant",
    Reading.FREE_TEXT: f"over {MOST_LEVELS} values",
    Reading.EMPTY: "empty",
}
IN_WORDS = {Reading.OUTCOME: OUTCOME, Reading.NUMBER: NUMBER, Reading.CATEGORIES: CATEGORIES} | {
    reading: f"{SKIP}: {why}" for reading, why in WHY_SKIPPED.items()
}
