"""Dates, as a spreadsheet's numbers."""

import warnings
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from xlbuild.errors import InputError
from xlbuild.formula import Floats

DAY_ZERO = pd.Timestamp("1899-12-30", tz="UTC")


def days(texts: list[str], subject: str) -> Floats:
    """`subject` opens the complaint."""
    with warnings.catch_warnings(action="ignore"):
        guesses = {guess_datetime_format(texts[0], dayfirst) for dayfirst in (False, True)}
    found = set()
    for spelling in ["ISO8601", "%b-%Y", "%b-%y", *(each for each in guesses if each and not each.startswith("%Y-"))]:
        with suppress(ValueError):
            dates = pd.to_datetime(texts, format=spelling, utc=True)
            found.add(tuple((dates.normalize() - DAY_ZERO).days))
    if len(found) != 1:
        fault = "could have the day or the month first" if found else "cannot be read as dates of one spelling"
        raise InputError(f"{subject} {fault}. Write dates as year-month-day, such as 2011-01-31.")
    return np.array(found.pop(), dtype=float)
