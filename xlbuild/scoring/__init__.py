"""New data, scored by a workbook as it was last saved."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from xlbuild.errors import OptionError, counted, quoted, suggestion
from xlbuild.progress import Report
from xlbuild.recipe import FOR_NEW_DATA, make_recipe
from xlbuild.scoring import monitoring, report, sql
from xlbuild.scoring.card import Card
from xlbuild.scoring.cases import Cases, open_cases
from xlbuild.scoring.outputs import Outputs, scores_csv
from xlbuild.scoring.predicting import PredictSheet
from xlbuild.scoring.saved import SavedWorkbook
from xlbuild.sheets.card.points import RULES
from xlbuild.xlsx.destination import drafting
from xlbuild.xlsx.package import write


@dataclass(frozen=True)
class Scored:
    scores: pd.DataFrame  # a row for each of the data's, in its order
    sql: str | None  # a scorecard's
    written: list[Path]
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join([*self.notes, *(f"Wrote {path}" for path in self.written)])


def score_data(
    workbook: Path, data: pd.DataFrame | Path, options: Mapping[str, Any], outputs: Outputs, progress: Report
) -> Scored:
    for key in options.keys() - FOR_NEW_DATA:
        raise OptionError(f"{quoted(key)} is not an option of score. {suggestion(key, FOR_NEW_DATA)}", option=key)
    frame, path = (data, None) if isinstance(data, pd.DataFrame) else (None, data)
    reading = make_recipe({**options, "formula": "", "data": path})
    outputs.require_free([workbook, *reading.inputs])
    progress("Reading the workbook", None)
    book = SavedWorkbook(workbook)
    is_card = book.find(RULES.key) is not None
    if not is_card and (outputs.sql or outputs.report):
        option = "sql" if outputs.sql else "report"
        message = f"--{option} needs a scorecard, and {book.name} is not one. Make one with xlbuild scorecard."
        raise OptionError(message, option=option, values=[None])
    book.require_sound()
    progress("Scoring", None)
    query, monitored, notes = None, None, []
    if is_card:
        card, outcome = Card.of(book), monitoring.outcome_columns(book) if outputs.report else []
        cases = open_cases(reading, frame, card.columns, outcome, book.recipe)
        points = card.applied(cases)
        scores, query = points.table(), sql.select(card, cases, outputs.table or sql.TABLE, book.name)
        if outputs.report:
            counts = monitoring.count(book, cases, points, outcome)
            monitored, notes = report.describe(counts), counts.notes
    else:
        sheet = PredictSheet(book)
        cases = open_cases(reading, frame, sheet.columns, [], book.recipe)
        scores = sheet.score(cases)
    notes = [*_tally(scores, cases, book, is_card), *notes]
    scores = _identified(scores, cases, frame)
    progress("Writing", None)
    if outputs.report and monitored:
        with drafting(outputs.report) as file:
            write(monitored, file)
    if outputs.sql and query:
        with drafting(outputs.sql) as file:
            file.write(query.encode(errors="replace"))
    if outputs.scores:
        with drafting(outputs.scores) as file:
            file.write(scores_csv(scores))
    return Scored(scores, query, outputs.paths, notes)


def _identified(scores: pd.DataFrame, cases: Cases, frame: pd.DataFrame | None) -> pd.DataFrame:
    """With the ID first, or else the row's number. A DataFrame's rows keep their index, and their IDs' type."""
    name, numbers = cases.identifier, cases.cells.row_numbers
    if name is None:
        scores.insert(0, "row", numbers)
    else:
        identifiers = cases.identifiers() if frame is None else cases.cells.series(name).array
        scores.insert(0, f"given_{name}" if name in scores else name, identifiers)
    return scores if frame is None else scores.set_axis(frame.index[numbers - 1])


def _tally(scores: pd.DataFrame, cases: Cases, book: SavedWorkbook, is_card: bool) -> list[str]:
    noted = scores["note"][scores["note"] != ""]
    scored = len(scores) - (0 if is_card else len(noted))
    lines = [f"Scored {scored:,} of {counted(len(scores), 'row')} of {cases.cells.name} with {book.name}."]
    if len(noted):
        fate = "got neutral points for some value" if is_card else "could not be scored"
        first = cases.cells.row_numbers[noted.index[0]]
        lines.append(f"{counted(len(noted), 'row')} {fate}: see the notes. Row {first}: {noted.iloc[0]}.")
    if book.recipe.id and not cases.identifier:
        lines.append(f"There is no column {quoted(book.recipe.id)}, so the rows are numbered. Name another with --id.")
    return [*lines, *cases.cells.notes]
