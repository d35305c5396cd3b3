"""What Excel can hold."""

import re
from collections.abc import Iterable

from xlbuild.errors import LimitError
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
    arguments = [1]  # so far, within each bracket that is open
    for mark in re.findall(r"[(),]", _QUOTED.sub("", formula)):
        if mark == "(":
            arguments.append(1)
        elif mark == ",":
            arguments[-1] += 1
        elif len(arguments) > 1 and arguments.pop() > ARGUMENTS:
            return f"gives a function more than {ARGUMENTS} arguments, which is Excel's limit"
        if len(arguments) - 1 > NESTING:
            return f"is nested more than {NESTING} deep, which is Excel's limit"
    return None


def require_writable(formula: str, place: Place) -> None:
    if fault := formula_fault(formula):
        raise LimitError(f"The formula for {place} {fault}. Simplify the model's terms.")


def require_short(texts: Iterable[str], place: Place) -> None:
    if (longest := max(map(len, texts), default=0)) > CELL_CHARACTERS:
        raise LimitError(
            f"A text for {place} has {longest:,} characters, and Excel allows {CELL_CHARACTERS:,}. Shorten the names."
        )
