"""The options of a model's description, by which one set of sheets makes several kinds of workbook."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from xlbuild.formula import LiveText
from xlbuild.xlsx import Content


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
    # Predict's first row in place of the usual, by the columns' names.
    first_case: Mapping[str, LiveText] = field(default_factory=dict)
