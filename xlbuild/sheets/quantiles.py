"""The rows in the fit and those held out, and the summaries of a column over either."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from xlbuild.families.model import Model
from xlbuild.formula import Expr, Place, Ref, cell_by_cell
from xlbuild.formula.functions import COUNT, IF, INT, MAX, MIN, PERCENTILE, SMALL, SUMPRODUCT
from xlbuild.layout import HEADER_ROW, Form, Grid, heading, show_status
from xlbuild.names import HOLDOUT_WEIGHT, ROW_WEIGHT
from xlbuild.reading import Column
from xlbuild.xlsx import FITTING, Book, styles

QUANTILES = "Quantiles"
_FIRST_LIST = 28  # a column clear of the search, however many rows there are


def samples(model: Model) -> dict[str, Ref]:
    """Each part's name, with its weights."""
    return {"In the fit": ROW_WEIGHT} | ({} if model.data.held is None else {"Held out": HOLDOUT_WEIGHT})


@dataclass(frozen=True)
class Summary:
    """Of a column of numbers over the fit. A blank is passed over, and so is all that a row left out may hold."""

    column: Ref
    has_blanks: bool = False  # in rows of the fit. Comparing with text is slow, so it is done only then
    part: Ref = ROW_WEIGHT  # the weights of the fit, or of the holdout
    is_sifted: bool = False  # other rows are empty already

    @staticmethod
    def of(column: Column, model: Model) -> "Summary":
        return Summary(model.data.numbers_of(column), column not in model.data.case_inputs.required)

    @property
    def weights(self) -> Expr:
        return IF(self.part > 0, self.part * self.column.ne(""), 0) if self.has_blanks else self.part

    def only(self, numbers: Expr, otherwise: float | str = "") -> Expr:
        return IF(self.weights > 0, numbers, otherwise)

    @property
    def count(self) -> Expr:
        return SUMPRODUCT(self.weights)

    @property
    def total(self) -> Expr:
        return SUMPRODUCT(self.part, self.only(self.column, 0))

    @property
    def lowest(self) -> Expr:
        return MIN(self.only(self.column))

    @property
    def highest(self) -> Expr:
        return MAX(self.only(self.column))

    def sum_of_squares(self, mean: Expr) -> Expr:
        return SUMPRODUCT(self.part, self.only((self.column - mean) ** 2, 0))

    def quantiles(self, shares: Sequence[float], name: str, model: Model, book: Book) -> list[Expr]:
        """With weights or trials, those of the same data in single rows."""
        if not model.data.frequencies:
            return [PERCENTILE(self.column if self.is_sifted else self.only(self.column), share) for share in shares]
        sheet, count = book.sheets[QUANTILES], len(shares)
        if not sheet.blocks:
            heading(
                sheet,
                "Quantiles of weighted rows",
                "PERCENTILE takes no weights, so each line seeks the observation in a given place in the order.",
                "It skips rows in sorted order, half as many each time, for as long as it stays short of that place.",
            )
            show_status(sheet, columns=14)
        form = Form(sheet, max(b.place.last_row for b in sheet.blocks if b.place.column == 1) + 1, value_column=2)
        form.section(name)
        # A column of its own, since SMALL fails on an error in a row that is left out.
        beside = Grid(sheet, HEADER_ROW, model.capacity, max(sheet.extent.columns + 1, _FIRST_LIST))
        numbers = beside.add(name, IF(cell_by_cell(self.weights) > 0, self.column.each, ""), styles.FORMULA)
        observations = form.figure("Observations", self.count, "#,##0")
        grid = form.grid(2 * count)
        share = grid.add("Share", [*shares, *shares], styles.COUNTER.showing("0%")).each
        after = grid.add("Next one?", [0] * count + [1] * count, styles.COUNTER).each
        exact = grid.figure("Exact place", 1 + share * (observations - 1), "#,##0.00")
        place = grid.figure("Place", MIN(INT(exact.each + 1e-9) + after, observations), "#,##0").each
        skipped: Expr = grid.add("Rows skipped", 0, styles.COUNTER).each
        for step in (2**power for power in reversed(range(math.ceil(math.log2(model.capacity))))):
            reached = SMALL(numbers, MIN(skipped + step, COUNT(numbers)))
            is_short = SUMPRODUCT(self.part * (numbers <= reached)) < place
            skipped = grid.figure(f"Try {step:,} more", skipped + step * is_short, "#,##0").each
        value = grid.figure("Value", SMALL(numbers, skipped + 1), FITTING)
        sheet.least_widths |= dict.fromkeys(range(1, 15), 11)
        sheet.printed = Place(sheet.name, 1, 1, grid.end, max(grid.column - 1, 14))
        return [
            value[row, 0] + (exact[row, 0] - place[row, 0]) * (value[count + row, 0] - value[row, 0])
            for row in range(count)
        ]
