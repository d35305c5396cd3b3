"""A formula's text as it reads in the other cells that it is filled into."""

import re

import numpy as np
from openpyxl.utils import column_index_from_string, get_column_letter

_TEXT = re.compile(r'"[^"]*"')
_QUOTED_OR_CELL = re.compile(rb"\"[^\"]*\"|'[^']*'|(?<![\w.$])(\$?[A-Z]{1,3})(\$?\d+)(?![\w(!])")
_MARK = b"\0"  # XML forbids it, so no text holds it
_FEW_ROWS = 20


def names_another_sheet(formula: str) -> bool:
    return "!" in formula and "!" in _TEXT.sub("", formula)


def row_mark(offset: int = 0) -> bytes:
    """In a template, it stands for the number of the row that is so far beneath the one being written."""
    return b"%b%d%b" % (_MARK, offset, _MARK)


def has_row_mark(text: bytes) -> bool:
    return _MARK in text


def as_template(formula: bytes, row: int, across: int) -> bytes:
    """A formula of this row, moved so many columns to the right, for any row."""

    def moved(found: re.Match[bytes]) -> bytes:
        letters, digits = found.groups()
        if not letters:
            return found[0]
        if across and not letters.startswith(b"$"):
            letters = get_column_letter(column_index_from_string(letters.decode()) + across).encode()
        return letters + (digits if digits.startswith(b"$") else row_mark(int(digits) - row))

    return _QUOTED_OR_CELL.sub(moved, formula)


class Template:
    def __init__(self, marked: bytes) -> None:
        parts = marked.split(_MARK)
        self._pieces, self._offsets = parts[::2], [int(offset) for offset in parts[1::2]]

    def numbered(self, rows: range) -> bytes:
        """A copy for each row, with the numbers of rows written in."""
        if len(rows) < _FEW_ROWS:
            return b"".join([self._with([b"%d" % (row + offset) for offset in self._offsets]) for row in rows])
        lengths = {offset: len(str(rows[0] + offset)) for offset in set(self._offsets)}
        if any(len(str(rows[-1] + offset)) > length for offset, length in lengths.items()):
            middle = len(rows) // 2
            return self.numbered(rows[:middle]) + self.numbered(rows[middle:])
        # Every copy is as long, so they are the rows of one array.
        line = np.frombuffer(self._with([_MARK * lengths[offset] for offset in self._offsets]), np.uint8)
        lines, gaps = np.tile(line, (len(rows), 1)), np.flatnonzero(line == 0)
        owners = np.repeat(self._offsets, [lengths[offset] for offset in self._offsets])
        for offset, length in lengths.items():
            numbers = np.arange(rows.start, rows.stop)[:, None] + offset
            digits = numbers // 10 ** np.arange(length)[::-1] % 10 + ord("0")
            lines[:, gaps[owners == offset].reshape(-1, length)] = digits.astype(np.uint8)[:, None]
        return lines.tobytes()

    def _with(self, numbers: list[bytes]) -> bytes:
        parts = [b""] * (len(self._pieces) + len(numbers))
        parts[::2], parts[1::2] = self._pieces, numbers
        return b"".join(parts)
