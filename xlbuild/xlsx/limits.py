"""What Excel can hold."""

import re
from collections.abc import Iterable
from itertools import accumulate

from xlbuild.errors import InputError
from xlbuild.formula import Place

COLUMNS = 16_384
CELL_CHARACTERS, FORMULA_CHARACTERS, LITERAL_CHARACTERS = 32_767, 8_192, 255
NESTING, ARGUMENTS = 64, 255
SHEET_CELLS = 20_000_000  # ours: a sheet's XML then takes some 2 GB

_QUOTED = re.compile(r'"[^"]*"' r"|'[^']*'")


def formula_fault(formula: str) -> str | None:
    """Which of Excel's limits a formula breaks, if any."""
    if len(formula) >= FORMULA_CHARACTERS:
        return f"has {len(formula):,} characters, and Excel allows {FORMULA_CHARACTERS:,}"
    marks = re.findall(r"[(),]", _QUOTED.sub("", formula))
    if max(accumulate((mark == "(") - (mark == ")") for mark in marks), default=0) > NESTING:
        return f"is nested more than {NESTING} deep, which is Excel's limit"
    arguments = [1]
    for mark in marks:
        if mark == "(":
            arguments.append(1)
        elif mark == ",":
            arguments[-1] += 1
        elif len(arguments) > 1 and arguments.pop() > ARGUMENTS:
            return f"gives a function more than {ARGUMENTS} arguments, which is Excel's limit"
    return None


def require_writable(formula: str, place: Place) -> None:
    if fault := formula_fault(formula):
        raise InputError(f"The formula for {place} {fault}. Simplify the model's terms.")


def require_short(texts: Iterable[str], place: Place) -> None:
    if (longest := max(map(len, texts), default=0)) > CELL_CHARACTERS:
        raise InputError(
            f"A text for {place} has {longest:,} characters, and Excel allows {CELL_CHARACTERS:,}. Shorten the names."
        )
