"""The Table sheet as a DataFrame."""

import html
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd

from xlbuild.formula import Scalar, Values, as_text
from xlbuild.sheets import table
from xlbuild.xlsx import ESTIMATE, RATIO, Book
from xlbuild.xlsx.number_formats import as_shown

_WORDS = ("Term", "Level", "Stars")
# pandas escapes the rest. LaTeX's default encoding prints other signs for these.
_LATEX_SIGNS = str.maketrans({"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"})

Target = str | os.PathLike[str] | IO[str] | None


class PaperTable(pd.DataFrame):
    """It holds text, which stays text in each export. Each ends with the table's note."""

    @property
    def _constructor(self) -> type["PaperTable"]:
        return PaperTable

    def to_latex(self, buf: Target = None, **options: Any) -> Any:  # type: ignore[override]
        plain = pd.DataFrame(self).reset_index()
        sides = "".join("l" if each in _WORDS else "r" for each in plain.columns)
        text = plain.to_latex(**{"escape": True, "index": False, "column_format": sides, **options})
        note = _escape_latex(self.attrs["note"])
        end = f"\\bottomrule\n\\multicolumn{{{plain.shape[1]}}}{{l}}{{\\footnotesize {note}}} \\\\"
        lines = text.replace("\\bottomrule", end).splitlines(keepends=True)
        return _sent("".join(each.translate(_LATEX_SIGNS) if each.endswith("\\\\\n") else each for each in lines), buf)

    def to_markdown(self, buf: Target = None, **options: Any) -> Any:  # type: ignore[override]
        plain = pd.DataFrame(self).reset_index()
        for column in plain.columns.intersection(["Term", "Level"]):
            plain[column] = plain[column].map(_escape_markdown)
        sides = ["left" if each in _WORDS else "right" for each in plain.columns]
        text = plain.to_markdown(**{"disable_numparse": True, "index": False, "colalign": sides, **options})
        return _sent(f"{text}\n\n{_escape_markdown(self.attrs['note'])}", buf)

    def to_html(self, buf: Target = None, **options: Any) -> Any:  # type: ignore[override]
        text = pd.DataFrame(self).reset_index().to_html(**{"index": False, **options})
        return _sent(f"{text}\n<p>{html.escape(self.attrs['note'])}</p>", buf)


def _escape_markdown(text: str) -> str:
    return re.sub(r"([\\|*<`]|\b_|_\b|\](?=\())", r"\\\1", text)


def _escape_latex(text: str) -> str:
    """As pandas escapes a cell."""
    table = pd.DataFrame([[text]]).to_latex(escape=True, index=False, header=False)
    return table.split("\\midrule\n")[1].rpartition(" \\\\\n")[0]


def _sent(text: str, target: Target) -> str | None:
    if target is None:
        return text
    if isinstance(target, str | os.PathLike):
        Path(target).write_text(text, encoding="utf-8")
    else:
        target.write(text)
    return None


def paper_table(book: Book, known: Mapping[str, Values]) -> PaperTable:
    """With each figure as the sheet shows it."""
    values = book.calculate([table.HEADERS.key, table.BODY.key, table.NOTE.key], known)
    headers = values[table.HEADERS.key].tolist()
    cells = [_as_text(values[block.key].item(), block.style.number_format) for block in book.leaves(table.BODY)]
    made = PaperTable(np.reshape(cells, (-1, len(headers))), columns=headers).set_index("Term")
    made.attrs["note"] = values[table.NOTE.key].item()
    return made


def _as_text(cell: Scalar, number_format: str) -> str:
    if not isinstance(cell, float):
        return as_text(cell)
    if number_format in (ESTIMATE, RATIO):
        return as_shown(cell, number_format)
    return f"{cell:z.{len(number_format.partition('.')[2])}f}"
