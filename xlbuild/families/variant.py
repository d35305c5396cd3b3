"""The options of a model's description, by which one set of sheets makes several kinds of workbook."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from xlbuild.formula import Expr, LiveText, Ref
from xlbuild.xlsx import Content


class LiveTerms(NamedTuple):
    """Where formulas decide which columns are predictors, and which terms each of them has."""

    predictors: Ref  # their names, in the order of the switches
    predictor_numbers: Ref  # for each coefficient, from 1. The constant and an unused term have 0
    formulas: Mapping[str, Expr]  # of each term in a row of Model, by the key of the column that stands for it


@dataclass(frozen=True)
class Variant:
    # A row may be left out or unusable, and a figure that cannot be calculated reads n/a.
    # Without them the formulas are as plain as the tutorial's.
    row_guards: bool = True
    # Data holds typed values, which are watched for faults and can be built again with other options.
    editable_data: bool = True
    # The cells that give a label, by the words that stand in where only plain text will do, as in a chart's title.
    live_labels: Mapping[str, LiveText] = field(default_factory=dict)
    # What a setting opens with in place of the usual, by its key.
    settings: Mapping[str, Content] = field(default_factory=dict)
    live_terms: LiveTerms | None = None
