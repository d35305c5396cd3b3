"""The Table sheet as a DataFrame."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from xlbuild.formula import Scalar, Values, as_text
from xlbuild.sheets import table
from xlbuild.xlsx import ESTIMATE, RATIO, Book
from xlbuild.xlsx.number_formats import as_shown

_WORDS = ("Term", "Level", "Stars")


class PaperTable(pd.DataFrame):
    """It holds text, which stays text in LaTeX and Markdown."""

    @property
    def _constructor(self) -> type["PaperTable"]:
        return PaperTable

    def to_latex(self, *arguments: Any, **options: Any) -> Any:
        plain = pd.DataFrame(self).reset_index()
        sides = "".join("l" if each in _WORDS else "r" for each in plain.columns)
        options = {"escape": True, "index": False, "column_format": sides, **options}
        return plain.to_latex(*arguments, **options)

    def to_markdown(self, *arguments: Any, **options: Any) -> Any:
        plain = pd.DataFrame(self).reset_index()
        for column in plain.columns.intersection(["Term", "Level"]):
            plain[column] = plain[column].str.replace(r"([\\|*<`]|\b_|_\b|\](?=\())", r"\\\1", regex=True)
        sides = ["left" if each in _WORDS else "right" for each in plain.columns]
        options = {"disable_numparse": True, "index": False, "colalign": sides, **options}
        return plain.to_markdown(*arguments, **options)


def paper_table(book: Book, known: Mapping[str, Values]) -> PaperTable:
    """With each figure as the sheet shows it."""
    values = book.calculate([table.HEADERS.key, table.BODY.key], known)
    headers = values[table.HEADERS.key].tolist()
    cells = [_as_text(values[block.key].item(), block.style.number_format) for block in book.leaves(table.BODY)]
    return PaperTable(np.reshape(cells, (-1, len(headers))), columns=headers).set_index("Term")


def _as_text(cell: Scalar, number_format: str) -> str:
    if not isinstance(cell, float):
        return as_text(cell)
    if number_format in (ESTIMATE, RATIO):
        return as_shown(cell, number_format)
    return f"{cell:.{len(number_format.partition('.')[2])}f}"
