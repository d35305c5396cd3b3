"""What a part of a model formula gives in each row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from xlbuild.design.binning.bins import Bins
from xlbuild.formula import Expr
from xlbuild.reading import Column
from xlbuild.recipe import Level

BLANK_LEVEL = "(blank)"

Levels = Mapping[Level, Expr]  # each with the test for being in it


@dataclass(frozen=True)
class Factor:
    """A number in each row, or one of several levels. A condition is both."""

    label: str
    number: Expr | None = None
    levels: Levels | None = None
    degrees: Sequence[Expr] = ()  # a polynomial's numbers, of which `number` is the first
    column: Column | None = None  # if the levels are its values
    is_ordered: bool = True  # false where only the alphabet orders the levels
    bins: Bins | None = None  # if the number is their weight of evidence
