"""The Card sheet: whole points for each bin, on one page. A score is their sum."""

import math
from collections import Counter

from xlbuild.design import Variable
from xlbuild.design.binning.bins import Bins
from xlbuild.families.model import Model
from xlbuild.formula import Ref, as_text
from xlbuild.formula.functions import IF, INDEX
from xlbuild.layout import Form, heading, show_status
from xlbuild.layout.grid import hide_if_empty
from xlbuild.sheets.bins import title_of
from xlbuild.sheets.bins.counting import Table
from xlbuild.sheets.card.points import BASE_POINTS, POINTS_FORMAT, points_of
from xlbuild.xlsx import Sheet, styles

NAME = "Card"

_NARROWEST, _WIDEST, _BESIDE = 28, 120, 11  # characters: a bin's label, and its points with the gap
_PAGE = 1.4 * 3.7  # a page's width over its height, times a row's height in characters


def is_card(model: Model) -> bool:
    """Whether it is a logit with a constant, whose every other term is one column's weight of evidence."""
    constant, *others = model.data.predictors
    are_binned = all(len(each.parts) == 1 and each.parts[0].variable.bins for each in others)
    return model.has_scorecard and constant.is_constant and bool(others) and are_binned


def describe(sheet: Sheet, model: Model) -> None:
    heading(
        sheet,
        "The scorecard",
        "Add the points of one bin from each table to the starting points. A level that is not listed gets 0.",
        f"More points mean less risk of {model.event_name}.",
    )
    top = Form(sheet, 6, value_column=2)
    sheet.book.watched.append(top.add("Starting points", BASE_POINTS, styles.KEY_RESULT.showing("0")))
    count, width = _panels([bins for _, bins in model.data.binned])
    panels = [Form(sheet, top.row + 1, 2 + 3 * number, 1 + 3 * number) for number in range(count)]
    for variable, bins in model.data.binned:
        _add_variable(min(panels, key=lambda panel: panel.row), variable, bins)
    for panel in panels:
        sheet.least_widths |= {panel.label_column: width, panel.value_column: 8, panel.value_column + 1: 3}
    show_status(sheet, columns=max(3 * count - 1, 8))
    sheet.printed, sheet.is_one_page = sheet.extent, True


def _panels(binned: list[Bins]) -> tuple[int, int]:
    """Their count and their labels' width, so that the card has about the shape of its page."""
    lengths = Counter[tuple[str, int]]()
    for bins in binned:
        for level, group in (bins.groups or {}).items():
            lengths[bins.name, group] += len(as_text(level)) + 2
    width = min(max(_NARROWEST, max(lengths.values(), default=0) // 3), _WIDEST)
    rows = sum(len(bins.events) + 1 for bins in binned) + sum(length // width for length in lengths.values())
    return min(math.ceil(math.sqrt(_PAGE * rows / (width + _BESIDE))), len(binned)), width


def _add_variable(panel: Form, variable: Variable, bins: Bins) -> None:
    """The unused bins come last, where they do not show."""
    labels, grid = Table(bins).labels, panel.grid(len(bins.events))
    label = Ref(f"the card's bins of {bins.name}")
    at = Table(bins)["in use"].each
    grid.add(title_of(variable), IF(at > 0, INDEX(labels, at, 1), ""), styles.PROSE, label)
    points = grid.add("Points", IF(at > 0, INDEX(points_of(bins), at, 1), ""), styles.FORMULA.showing(POINTS_FORMAT))
    panel.sheet.book.watched += [points, points_of(bins)]
    hide_if_empty(panel.sheet, panel.sheet.area(grid.header_row + 1, panel.label_column, grid.rows, 2), label)
