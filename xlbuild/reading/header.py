"""Finding a table's header among its first rows, beneath any title."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from xlbuild.errors import FileError, listed, quoted
from xlbuild.reading.numbers import readings
from xlbuild.reading.spelling import folded, is_blank, tidy

ROWS_SEARCHED = 200

Grid = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Header:
    position: int
    names: list[str]
    matched: int  # how many of the model's columns it names
    filled: int


def find_header(grid: Grid, wanted: Collection[str]) -> Header:
    """The first row that names the most of the model's columns; failing that, the first wide one."""
    keys = {folded(name) for name in wanted}
    rows = [[tidy(cell) for cell in row] for row in grid[:ROWS_SEARCHED]] or [[]]
    candidates = [
        Header(position, row, len(keys & {cell.casefold() for cell in row}), sum(map(bool, row)))
        for position, row in enumerate(rows)
    ]
    widest = max(candidate.filled for candidate in candidates)
    return max(candidates, key=lambda each: (each.matched, 2 * each.filled > widest, -each.position))


def require_real_header(header: Header, grid: Grid, name: str) -> None:
    """A first row that looks like the rows beneath it is data."""
    beneath = [row for row in grid[header.position + 1 :] if any(row)]
    if not header.filled:
        raise FileError(f"{name} is empty.")
    years = [int(cell) for cell in header.names if re.fullmatch(r"(19|20)\d\d", cell)]
    if len(years) > 2 and years == sorted(set(years)):
        return
    like_data = 0
    for position, cell in enumerate(header.names):
        cells = [tidy(row[position]) for row in beneath if position < len(row) and not is_blank(row[position])]
        if is_blank(cell) or not cells:
            continue
        if not readings(cell) and 2 * sum(bool(readings(each)) for each in cells) > len(cells):
            return  # a word above numbers
        like_data += bool(readings(cell)) or cells.count(cell) > 1
    if 2 * like_data > header.filled:
        values = listed((quoted(cell) for cell in header.names if cell), most=5)
        message = (
            f"{name} seems to have no header: row {header.position + 1} holds data ({values}). "
            "Add a row of column names above it."
        )
        raise FileError(message, row=header.position + 1)
