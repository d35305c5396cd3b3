"""Dates, as a spreadsheet's numbers."""

import re
import warnings
from contextlib import suppress
from datetime import date, timedelta

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from xlbuild.errors import DataError, FormulaError, quoted
from xlbuild.formula import Floats

DAY_ZERO = pd.Timestamp("1899-12-30", tz="UTC")
FIRST_SAFE_DAY = 61  # 1900-03-01. Excel has no dates before 1900, and gives that year a 29 February


def days(texts: list[str], subject: str, column: str | None = None) -> Floats:
    """`subject` opens the complaint."""
    if not texts:
        return np.zeros(0)
    with warnings.catch_warnings(action="ignore"):
        guesses = {guess_datetime_format(texts[0], dayfirst) for dayfirst in (False, True)}
    found = set()
    for spelling in ["ISO8601", "%b-%Y", "%b-%y", *(each for each in guesses if each and not each.startswith("%Y-"))]:
        with suppress(ValueError, OverflowError):
            dates = pd.to_datetime(texts, format=spelling, utc=True)
            found.add(tuple((dates.normalize() - DAY_ZERO).days))
    if len(found) != 1:
        fault = "could have the day or the month first" if found else "cannot be read as dates of one spelling"
        kind = DataError if column else FormulaError
        raise kind(f"{subject} {fault}. Write dates as year-month-day, such as 2011-01-31.", column=column)
    return np.array(found.pop(), dtype=float)


def day_of(text: str) -> float:
    """Of a date in a formula. Not of "today", which pandas would read, nor of a plain number."""
    if not re.search(r"\d", text) or re.fullmatch(r"\s*-?\d+(\.\d*)?\s*", text):
        raise FormulaError(
            f"{quoted(text)} and its column cannot be read as dates, and other text has no order. "
            'Write a date as "2011-01-31", and a number without quotes.'
        )
    return float(days([text], quoted(text))[0])


def is_iso_date(text: str) -> bool:
    return bool(re.fullmatch(r"\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])", text))


def as_date(day: float) -> date:
    return DAY_ZERO.date() + timedelta(day)
