"""Merged cells: in the body each holds its value for all that it covers, and in the header it may name a group."""

from collections.abc import Sequence
from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile

import numpy as np
from defusedxml.ElementTree import iterparse

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class Merge(NamedTuple):
    """Rows and columns from 0."""

    rows: range
    columns: range


def merges_in_ods(data: bytes) -> dict[str, list[Merge]]:
    """By tab. The library that reads the cells does not tell them."""
    with ZipFile(BytesIO(data)) as archive:
        content = archive.read("content.xml")
    found: dict[str, list[Merge]] = {}
    merges: list[Merge] = []
    row = 0
    for _, element in iterparse(BytesIO(content)) if b"-spanned=" in content else ():
        if element.tag == f"{_TABLE}table-row":
            column = 0
            for cell in element:
                height, width = (int(cell.get(f"{_TABLE}number-{each}-spanned", 1)) for each in ("rows", "columns"))
                if height * width > 1:
                    merges.append(Merge(range(row, row + height), range(column, column + width)))
                column += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
            row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
            element.clear()
        elif element.tag == f"{_TABLE}table":
            found[element.get(f"{_TABLE}name", "")], merges, row = merges, [], 0
    return found


def header_grid(top: Sequence[Sequence[str]], merges: Sequence[Merge]) -> list[list[str]]:
    """The first rows, with each one that could end a header of two rows spelled out in full.

    A name that is merged downwards is repeated. One that its row has twice takes its group's name before it.
    """
    grid = [list(row) for row in top]
    merges = [each for each in merges if each.rows[0] < len(grid) and each.columns[0] < len(grid[0])]
    for rows, columns in merges:
        for row in rows[1:]:
            if row < len(grid):
                grid[row][columns[0]] = grid[rows[0]][columns[0]]
    for rows, columns in (each for each in merges if len(each.columns) > 1 and each.rows.stop < len(grid)):
        beneath, group = top[rows.stop], top[rows[0]][columns[0]]
        for column in range(columns.start, min(columns.stop, len(beneath))):
            if group and beneath[column] and beneath.count(beneath[column]) > 1 and not beneath[column][0].isdigit():
                grid[rows.stop][column] = f"{group} {beneath[column]}"
        if len(list(filter(None, top[rows[0]]))) > 1:  # beside a group, a name may stand above an empty cell
            grid[rows.stop] = [own or above for own, above in zip(grid[rows.stop], top[rows[0]], strict=True)]
    return grid


def last_header_row(position: int, top: Sequence[Sequence[str]], merges: Sequence[Merge]) -> int:
    """A header goes on as far as the cells that are merged down from it."""
    return min(max([position, *(each.rows[-1] for each in merges if position in each.rows)]), len(top) - 1)


def fill(body: np.ndarray, first_row: int, merges: Sequence[Merge], named: Sequence[int]) -> None:
    """Not a cell across the whole table, which is a note."""
    for rows, columns in merges:
        top = rows.start - first_row
        if (
            0 <= top < len(body)
            and columns.start < body.shape[1]
            and not (len(named) > 1 and all(each in columns for each in named))
        ):
            body[top : rows.stop - first_row, columns.start : columns.stop] = body[top, columns.start]
