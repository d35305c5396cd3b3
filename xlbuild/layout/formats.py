"""Number formats."""

import math

import numpy as np

from xlbuild.formula import Floats
from xlbuild.reading import Column
from xlbuild.reading.dates import FIRST_SAFE_DAY
from xlbuild.xlsx.sizes import DATE

WHOLE, DECIMAL, PERCENT, TINY = "#,##0", "0.0000", "0.00%", "0.0E+00"
P_VALUE = '[<0.001]"<0.001";0.000'
ODDS = "[<100000]0.0000;0.00E+00"


def format_for(numbers: Floats) -> str:
    """Four decimals, or as many as show the smallest of the numbers."""
    sizes = np.abs(numbers[np.abs(numbers) > 1e-13 * np.abs(numbers).max()])
    decimals = max(4, 2 - math.floor(math.log10(sizes.min()))) if sizes.size else 4
    return "0." + "0" * decimals if decimals <= 9 else "0.000E+00"


def raw_format(column: Column) -> str:
    """A column with a date before March 1900 keeps its numbers, since Excel would show that date as ####."""
    is_shown_as_date = column.is_date and (column.values.numbers[~column.blank] >= FIRST_SAFE_DAY).all()
    return DATE if is_shown_as_date else "General"
