"""A submitted workbook in the engine, with its ranges found by name wherever the student has moved them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Literal

import ironcalc
import numpy as np

from xlbuild.checking.engines import sheet_numbers
from xlbuild.checking.stored import place_of, positions
from xlbuild.classroom.submissions.dialect import freed
from xlbuild.classroom.submissions.unpacking import Unpacked, UnreadableError
from xlbuild.formula import Floats, Place, Ref, Scalar, Values, as_text

MOST_INSERTED = 200  # rows or columns, within one range
_MOST_PASSES = 6
_LINES_SEARCHED = 40  # for the labels of a range's rows or columns


@dataclass(frozen=True)
class Layout:
    """Where a range was when it was handed out, and the labels that its rows and columns had."""

    place: Place
    row_labels: Sequence[Scalar]
    column_labels: Sequence[Scalar]


@dataclass(frozen=True)
class Area:
    sheet: int
    sheet_name: str
    rows: Sequence[int]
    columns: Sequence[int]
    is_guessed: bool = False  # its name was lost, so this is only where it used to be

    @property
    def if_not_right(self) -> Literal["wrong", "review"]:
        return "review" if self.is_guessed else "wrong"

    def cell(self, index: int) -> Place:
        down, across = divmod(index, len(self.columns))
        return Place(self.sheet_name, self.rows[down], self.columns[across])


@dataclass(frozen=True)
class Reading:
    cells: list[Scalar]
    numbers: Floats  # NaN for whatever is not a number

    @property
    def is_numeric(self) -> bool:
        return bool(np.isfinite(self.numbers).all())


class Submission:
    def __init__(self, model: ironcalc.Model, area: Callable[[str], Area | None]) -> None:
        self._model, self._area = model, area

    @staticmethod
    def open(unpacked: Unpacked, layout_of: Callable[[str], Layout | None]) -> Submission:
        """Until it is calculated, it shows the values that the student's program stored."""
        try:
            model = ironcalc.load_from_xlsx(str(unpacked.path))
        except ironcalc.WorkbookError as error:
            raise UnreadableError("it is damaged, or not a workbook that xlbuild can open") from error
        sheets = sheet_numbers(model)
        targets = {n["name"].casefold(): n["formula"] for n in model.get_defined_name_list() if n["scope"] is None}

        @cache
        def area(key: str) -> Area | None:
            layout = layout_of(key)
            return _find(model, sheets, targets.get(key.casefold(), ""), layout) if layout else None

        return Submission(model, area)

    def free_ranges(self, places: Sequence[Place]) -> None:
        sheets = sheet_numbers(self._model)
        for place in places:
            for row, column in positions(place):
                formula = self._model.get_cell_formula(sheets[place.sheet], row, column) or ""
                if "@" in formula and freed(formula) != formula:
                    self._model.set_user_array_formula(sheets[place.sheet], row, column, 1, 1, freed(formula))

    def snapshot(self) -> Callable[[], Submission]:
        """A way back to this state, at a quarter of the cost of loading."""
        state = self._model.to_bytes()
        return lambda: Submission(ironcalc.load_from_bytes(state), self._area)

    def area(self, name: Ref) -> Area | None:
        return self._area(name.key)

    def calculate(self) -> None:
        self._model.evaluate()

    def settle(self, *watched: Ref) -> bool:
        """Calculate again until these stop changing, and say whether they did.

        ironcalc gives an array's old values to a formula that reads it before its first cell is calculated.
        """
        states = [[reading.cells if reading else None for reading in map(self.read, watched)]]
        while len(states) < 2 or (states[-1] != states[-2] and len(states) < _MOST_PASSES):
            self.calculate()
            states.append([reading.cells if reading else None for reading in map(self.read, watched)])
        return states[-1] != states[0]

    def read(self, name: Ref) -> Reading | None:
        if (area := self.area(name)) is None:
            return None
        value, sheet = self._model.get_cell_value, area.sheet
        cells = [value(sheet, row, column) for row in area.rows for column in area.columns]
        numbers = np.array([cell if type(cell) is float else np.nan for cell in cells])
        return Reading(cells, numbers.reshape(len(area.rows), len(area.columns)))

    def is_empty(self, area: Area) -> bool:
        return all(self._model.is_empty_cell(area.sheet, row, column) for row in area.rows for column in area.columns)

    def formula(self, area: Area, index: int) -> str | None:
        cell = area.cell(index)
        return self._model.get_cell_formula(area.sheet, cell.row, cell.column)

    def clear(self, name: Ref) -> bool:
        """False if the range is lost, or is part of a larger array. What the student inserted in it stays."""
        if not (area := self.area(name)):
            return False
        try:
            for (top, bottom), (left, right) in product(_runs(area.rows), _runs(area.columns)):
                self._model.range_clear_contents(area.sheet, top, left, bottom, right)
        except ironcalc.WorkbookError:
            return False
        return True

    def write(self, name: Ref, values: Values) -> bool:
        area = self.area(name)
        if area is None or not self.clear(name):
            return False
        cells = values.numbers.ravel().tolist() if values.is_all_numbers else values.tolist()
        for (row, column), cell in zip(product(area.rows, area.columns), cells, strict=True):
            if isinstance(cell, bool):
                self._model.update_cell_with_bool(area.sheet, row, column, cell)
            elif isinstance(cell, str):
                self._model.update_cell_with_text(area.sheet, row, column, cell)
            elif cell is not None:
                self._model.update_cell_with_number(area.sheet, row, column, cell)
        return True


def _runs(lines: Sequence[int]) -> list[tuple[int, int]]:
    runs = np.split(np.array(lines), np.flatnonzero(np.diff(lines) > 1) + 1)
    return [(int(run[0]), int(run[-1])) for run in runs]


def _find(model: ironcalc.Model, sheets: dict[str, int], target: str, layout: Layout) -> Area | None:
    place, is_guessed = layout.place, True
    with suppress(ValueError):
        named = place_of(target.lstrip("="))
        if named.sheet in sheets:
            place, is_guessed = named, False
    if (sheet := sheets.get(place.sheet)) is None:
        return None
    rows = _own_lines(
        range(place.row, place.last_row + 1),
        layout.row_labels,
        range(1, min(place.column, _LINES_SEARCHED)),
        lambda row, column: model.get_cell_value(sheet, row, column),
    )
    columns = _own_lines(
        range(place.column, place.last_column + 1),
        layout.column_labels,
        range(place.row - 1, max(place.row - _LINES_SEARCHED, 0), -1),
        lambda column, row: model.get_cell_value(sheet, row, column),
    )
    return Area(sheet, place.sheet, rows, columns, is_guessed) if rows and columns else None


def _own_lines(
    lines: range, labels: Sequence[Scalar], margins: range, read: Callable[[int, int], Scalar]
) -> Sequence[int] | None:
    """A range's rows or columns without those that were inserted, which lack the labels in some margin."""
    if len(lines) == len(labels):
        return lines
    for margin in margins if 0 < len(lines) - len(labels) <= MOST_INSERTED else ():
        kept: list[int] = []
        for line in lines:
            if len(kept) < len(labels) and as_text(read(line, margin)) == as_text(labels[len(kept)]):
                kept.append(line)
        if len(kept) == len(labels):
            return kept
    return None
