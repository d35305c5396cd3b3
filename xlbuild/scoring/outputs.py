"""The files that scoring writes, and what they may replace."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from xlbuild.errors import OptionError, OutputError, unless_forced
from xlbuild.reading.numbers import readings
from xlbuild.textfile import as_csv, inert
from xlbuild.xlsx.destination import require_no_input, require_replaceable


@dataclass(frozen=True)
class Outputs:
    scores: Path | None
    sql: Path | None
    report: Path | None
    table: str | None  # that the SQL selects from
    force: bool

    @property
    def paths(self) -> list[Path]:
        return [path for path in (self.scores, self.sql, self.report) if path]

    def require_free(self, inputs: Sequence[Path]) -> None:
        """Before the work, so that nothing is written unless all can be."""
        if self.table is not None and not (self.sql and all(self.table.split(".")) and self.table.isprintable()):
            raise OptionError("--table goes with --sql, and takes a name such as applicants or risk.applicants.")
        if len({path.resolve() for path in self.paths}) < len(self.paths):
            raise OutputError("The scores, the SQL and the report each need a file of their own.")
        for path in filter(None, (self.scores, self.sql)):
            require_no_input(path, inputs)
            if path.is_dir() or path.suffix.lower() in (".xlsx", ".xls", ".ods"):
                raise OutputError(f"{path} cannot hold text. Give a file's name, such as scores.csv or card.sql.")
            if path.exists() and not self.force:
                raise unless_forced(f"{path} exists. Choose another name, or replace it with --force.")
        if self.report:
            require_replaceable(self.report, inputs, self.force)


def scores_csv(scores: pd.DataFrame) -> bytes:
    columns = [[_text(cell) for cell in (header, *column.tolist())] for header, column in scores.items()]
    return as_csv(zip(*columns, strict=True), bom=not all("".join(column).isascii() for column in columns))


def _text(cell: object) -> str:
    """An ID such as -12 is no formula, and must still join to its row."""
    if isinstance(cell, str):
        return cell if cell == inert(cell) or readings(cell) else inert(cell)
    return "" if pd.isna(cell) is True else str(cell)
