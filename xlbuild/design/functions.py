"""The table of the functions that a model formula may use. Any other is refused by name."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from xlbuild.design import arithmetic, learning, levels
from xlbuild.design.arithmetic import plain
from xlbuild.design.binning.woe import woe
from xlbuild.design.factors import Factor
from xlbuild.design.syntax import Node
from xlbuild.errors import FormulaError, listed
from xlbuild.formula import Expr
from xlbuild.formula.functions import ABS, EXP, LN, SQRT
from xlbuild.reading import Use

if TYPE_CHECKING:
    from xlbuild.design.translator import Translator

ANY_NUMBER = ("...",)
_NO_LOG, NO_POWER = "the log of zero or of a negative number", "a power that is not defined"


@dataclass(frozen=True)
class Function:
    number: Callable[[Translator, Node], Expr] | None = None  # what it gives within arithmetic
    factor: Callable[[Translator, Node], Factor] | None = None  # what it gives as a term, if not that number
    arguments: tuple[str, ...] = ("x",)  # those that may read columns
    options: tuple[str, ...] = ()  # those that follow, and are plain values
    reads: Use = Use.AMOUNT  # a column that is its argument
    hazard: str = ""  # what it is where it cannot be calculated


FUNCTIONS = {
    "I": Function(plain(lambda x: x), reads=Use.ANY),
    "log": Function(arithmetic.log, options=("base",), hazard=_NO_LOG),
    "log2": Function(arithmetic.log, hazard=_NO_LOG),
    "log10": Function(arithmetic.log, hazard=_NO_LOG),
    "log1p": Function(plain(lambda x: LN(1 + x)), hazard=_NO_LOG),
    "exp": Function(plain(EXP), hazard="a number too large"),
    "expm1": Function(plain(lambda x: EXP(x) - 1), hazard="a number too large"),
    "sqrt": Function(plain(SQRT), hazard="the square root of a negative number"),
    "square": Function(plain(lambda x: x**2), hazard="a number too large"),
    "power": Function(plain(lambda x, y: x**y), arguments=("x", "y"), hazard=NO_POWER),
    "abs": Function(plain(ABS)),
    "pmin": Function(arithmetic.extreme, arguments=ANY_NUMBER),
    "pmax": Function(arithmetic.extreme, arguments=ANY_NUMBER),
    "ifelse": Function(arithmetic.ifelse, levels.ifelse, ("test", "yes", "no")),
    "as.numeric": Function(plain(lambda x: x)),
    "as.Date": Function(arithmetic.date, reads=Use.DATE),
    "is.na": Function(reads=Use.ANY),
    "scale": Function(learning.scale, options=("center", "scale")),
    "center": Function(learning.scale),
    "standardize": Function(learning.scale),
    "poly": Function(factor=learning.poly, options=("degree", "raw")),
    # dig.lab only shortens R's names for the bands, so it is passed over.
    "cut": Function(factor=levels.cut, options=("breaks", "labels", "include.lowest", "right", "dig.lab")),
    "factor": Function(factor=levels.factor, options=("levels", "labels"), reads=Use.LEVELS),
    "C": Function(factor=levels.factor, options=("contrast", "levels"), reads=Use.LEVELS),
    "relevel": Function(factor=levels.relevel, options=("ref",), reads=Use.LEVELS),
    "addNA": Function(factor=levels.add_na, reads=Use.LEVELS),
    "woe": Function(factor=woe, reads=Use.ANY),
    # These only spell a name or plain values.
    "Q": Function(),
    "c": Function(arguments=ANY_NUMBER),
    "seq": Function(arguments=("from", "to"), options=("by",)),
    "Treatment": Function(arguments=(), options=("reference",)),
}

_OTHER_NAMES = {
    "as.factor": "factor",
    "ln": "log",
    "absolute": "abs",
    "fabs": "abs",
    "pow": "power",
    "minimum": "pmin",
    "maximum": "pmax",
    "where": "ifelse",
    "if_else": "ifelse",
    "isnan": "is.na",
}
_ADVICE = {
    "cbind": "Give the events as the outcome, with --trials.",
    "min": "For the smaller of two in each row, write pmin().",
    "max": "For the larger of two in each row, write pmax().",
}


def function_named(spelling: str) -> str:
    """Its name in the table, which np.log shares with log."""
    name = re.sub(r"^(np|numpy|math|pd)\.", "", spelling)
    name = _OTHER_NAMES.get(name, name)
    if name not in FUNCTIONS:
        advice = _ADVICE.get(name) or f"It may use {listed((f'{each}()' for each in FUNCTIONS), most=len(FUNCTIONS))}."
        raise FormulaError(f"The formula does not allow the function {spelling}(). {advice}")
    return name
