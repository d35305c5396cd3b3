"""Which formulas' results differ from their stored values by more than rounding."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from statistics import median

from xlbuild import names
from xlbuild.checking.engines import Reader
from xlbuild.checking.stored import Error, Position, StoredBook, StoredSheet, is_within, positions
from xlbuild.errors import quoted
from xlbuild.families.model import TRIALS
from xlbuild.formula import Place
from xlbuild.sheets import checks, newton, residuals, validation

COARSEST_PRECISION = 1e-3
_ITERATED = (newton.NAME, TRIALS)


def stale_cells(book: StoredBook, read: Reader, precision: float, holding: Callable[[Place], Reader]) -> list[str]:
    """`holding` recalculates the workbook with some cells held at their stored values."""
    stale = {name: set(_differing(sheet, book, read, precision)) for name, sheet in book.sheets.items()}
    # Outliers let each of Newton's trials magnify the rounding of the last. So a cell that differs there is tried
    # again from its own trial's stored figures.
    iterated = [book.sheets[name] for name in _ITERATED if name in book.sheets]
    for held in (book.named(name.key) for name in (names.TRIAL_COEFFICIENTS, names.TRIAL_STEPS)):
        if held and any(stale[sheet.name] for sheet in iterated):
            again = holding(held)
            for sheet in iterated:
                untried = {at for at in stale[sheet.name] if sheet.name == held.sheet and is_within(at, held)}
                stale[sheet.name] &= untried.union(_differing(sheet, book, again, precision))
    return [_in_words(book.sheets[name], at, read) for name, cells in stale.items() for at in sorted(cells)]


def _in_words(sheet: StoredSheet, position: Position, read: Reader) -> str:
    stored, live = sheet.values.get(position), read(sheet.name, *position)
    was = "nothing" if stored is None else quoted(stored)
    return f"{Place(sheet.name, *position)}: stored {was}, recalculated {quoted(live)}"


def _differing(sheet: StoredSheet, book: StoredBook, read: Reader, precision: float) -> Iterator[Position]:
    scales = _scales(sheet) | _trial_scales(sheet, book)
    precision = min(precision / _least_one_minus_leverage(sheet, book), COARSEST_PRECISION)
    # Far from the maximum, the information may be much harder to invert than at it.
    relative = precision**0.5 if sheet.name in _ITERATED else precision
    least_scale = 1 if sheet.name in (residuals.NAME, validation.NAME) else 1e-3  # their figures have no units
    for position in sheet.calculated:
        stored, live = sheet.values.get(position), read(sheet.name, *position)
        if isinstance(stored, int | float) and isinstance(live, int | float):
            allowed = max(relative * abs(stored), precision * max(scales.get(position, 0), least_scale))
            same = abs(stored - live) <= allowed
        else:
            same = (stored or "") == (live or "") and not isinstance(live, Error) and (stored is not None or live == "")
        if not same:
            yield position


def _least_one_minus_leverage(sheet: StoredSheet, book: StoredBook) -> float:
    """Residuals divides by 1 less a row's leverage, which magnifies the leverage's rounding."""
    place = book.named(names.LEVERAGE.key)
    if place is None or place.sheet != sheet.name:
        return 1
    leverages = (sheet.values.get(position) for position in positions(place))
    return min([1, *(abs(1 - each) for each in leverages if isinstance(each, float) and round(1 - each, 9))])


def _trial_scales(sheet: StoredSheet, book: StoredBook) -> dict[Position, float]:
    """A trial's coefficients and steps are judged against each other, and not against its log-likelihood."""
    places = (book.named(name.key) for name in (names.TRIAL_COEFFICIENTS, names.TRIAL_STEPS))
    cells = [at for place in places if place and place.sheet == sheet.name for at in positions(place)]
    return _largest_in_row(sheet, cells)


def _size(sheet: StoredSheet, position: Position) -> float:
    value = sheet.values.get(position)
    return abs(value) if isinstance(value, float) else 0


def _largest_in_row(sheet: StoredSheet, cells: Collection[Position]) -> dict[Position, float]:
    """For each of the cells, among those in its row, and at least 1."""
    in_row: defaultdict[int, float] = defaultdict(lambda: 1)
    for at in cells:
        in_row[at[0]] = max(in_row[at[0]], _size(sheet, at))
    return {at: in_row[at[0]] for at in cells}


def _scales(sheet: StoredSheet) -> dict[Position, float]:
    """What each result's rounding is judged against. One that is near zero carries the noise of its larger terms."""
    if sheet.name in (newton.NAME, checks.NAME):  # full of differences, beside the numbers that they came from
        return _largest_in_row(sheet, sheet.values.keys() | sheet.calculated)
    scales: dict[Position, float] = {}
    for fill in sheet.fills:
        # In an array it is the largest of the row, and in a filled formula the median of the column.
        is_array = fill[0].is_array
        lines = defaultdict(list)
        for formula in fill:
            for row, column in positions(formula.place):
                lines[(row, formula.place.column) if is_array else column].append((row, column))
        for cells in lines.values():
            sizes = [_size(sheet, at) for at in cells]
            scales |= dict.fromkeys(cells, max(sizes) if is_array else median(sizes))
    return scales
