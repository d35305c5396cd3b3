"""Columns that only number the rows, which the dot leaves out."""

import re

import numpy as np

from xlbuild.formula import Kind
from xlbuild.reading import Column, spelled

ID_NAME = re.compile(r"(?i:(.*[\W_])?(id|index|obs|rownames|row|unnamed: 0))|.*[a-z](ID|Id)")

FEWEST_ROWS = 10
LEAST_SHARE_OF_ONES = 0.8  # among the steps from row to row; the others are gaps
YEARS = (1600, 2050)
# A table of trials has a row for each dose, day or age, and those may well rise by one.
MOST_DOSES, MOST_AGES = 31, 120


def counts_the_rows(column: Column, has_trials: bool) -> bool:
    if column.kind != Kind.NUMBER or column.is_date or len(column.blank) < 3 or not _runs_by_one(column):
        return False
    if ID_NAME.fullmatch(column.name):
        return True
    numbers = column.values.numbers
    if len(numbers) < FEWEST_ROWS or YEARS[0] <= numbers.min() <= numbers.max() <= YEARS[1]:
        return False
    return not has_trials or len(numbers) > (MOST_DOSES if numbers.min() <= 1 else MOST_AGES)


def is_identifier(column: Column) -> bool:
    """By its name, and a different whole number in every row."""
    if not ID_NAME.fullmatch(column.name) or column.kind != Kind.NUMBER:
        return False
    return len(column.levels) == len(column.blank) and not np.mod(column.values.numbers, 1).any()


def _runs_by_one(column: Column) -> bool:
    """Down the rows with a few gaps, or in any order from 0 or 1 with none."""
    numbers, start = column.values.numbers, column.values.numbers[:100]
    if len(np.unique(start)) < len(start) or np.mod(start, 1).any():  # most columns end here
        return False
    if column.blank.any() or np.mod(numbers, 1).any():
        return False
    steps = np.diff(numbers)
    if (steps > 0).all():
        return bool((steps == 1).mean() >= LEAST_SHARE_OF_ONES)
    return bool(numbers.min() in (0, 1) and np.ptp(numbers) + 1 == len(numbers) == len(column.levels))


def counter_note(name: str) -> str:
    return f"{name} only numbers the rows, so it is left out. To use it all the same, add I({spelled(name)})."
