"""The counts behind a monitoring report: the development data's, and the new data's."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from xlbuild import names
from xlbuild.design import OK
from xlbuild.design.parsing import parse
from xlbuild.errors import DataError, counted, listed, quoted
from xlbuild.formula import Floats, Kind, Place, Ref, Values
from xlbuild.reading import Column, folded
from xlbuild.scoring.card import Points, Variable
from xlbuild.scoring.cases import Cases, column_like
from xlbuild.scoring.filling import Filling
from xlbuild.scoring.saved import SavedWorkbook
from xlbuild.sheets.scorecard import SCORES

UNSEEN = "Unseen values"


@dataclass(frozen=True, eq=False)
class Counts:
    """Of observations. `fit`, `holdout` and `known` each have their events too, as `fit_events` and so on."""

    by_score: pd.DataFrame  # fit, new, perhaps holdout, and for new rows with an outcome, known and expected
    by_bin: list[tuple[str, pd.DataFrame]]  # for each variable: points, fit and new
    sources: dict[str, str]
    notes: list[str]


def outcome_columns(book: SavedWorkbook) -> list[Column]:
    """Those of Data that the outcome, its weights and its trials are in."""
    recipe = book.recipe
    wanted = [*parse(recipe.formula)[0].columns(), *filter(None, [recipe.weights, recipe.trials])]
    found = [(name, place) for name, place in book.data_columns.items() if folded(name) in map(folded, wanted)]
    return [column_like(name, book.values(place), recipe) for name, place in found]


def count(book: SavedWorkbook, cases: Cases, points: Points, columns: list[Column]) -> Counts:
    """`columns` are the outcome's."""

    def numbers(name: Ref) -> Floats:
        return Values.of(book.values(book.place(name))).numbers_or(np.nan)

    scores, outcomes, parts = numbers(SCORES), numbers(names.OUTCOME), []
    for part, name in {"fit": names.ROW_WEIGHT, "holdout": names.HOLDOUT_WEIGHT}.items():
        if book.find(name.key):
            weights = numbers(name)
            parts.append(pd.DataFrame({part: weights, f"{part}_events": weights * outcomes}, scores)[weights > 0])
    values = {column: cases.read(column) for column in columns if column.name in cases.headers}
    weights = _weights(book, cases, values)
    new = pd.DataFrame({"new": weights}, points.scores.astype(float))
    outcomes, notes = _outcomes(book, len(cases), columns, values)
    if (known := weights * ~np.isnan(outcomes)).any():
        new = new.assign(known=known, known_events=known * np.nan_to_num(outcomes))
        new = new.assign(expected=known * points.probabilities)
    by_score = pd.concat([*parts, new]).groupby(level=0).sum()
    matches = zip(points.card.variables, points.matches, strict=True)
    by_bin = [(variable.label, _by_bin(variable, rows, weights)) for variable, rows in matches]
    sources = {"Scorecard": book.name, "New data": cases.cells.name, "Its SHA-256": cases.sha256 or ""}
    return Counts(by_score, by_bin, {topic: text for topic, text in sources.items() if text}, notes)


def _by_bin(variable: Variable, matches: np.ndarray, weights: Floats) -> pd.DataFrame:
    rules = variable.rules
    table = pd.DataFrame(
        {
            "points": [*(rule.points for rule in rules), 0],
            "fit": [*(rule.observations for rule in rules), 0],
            "new": np.bincount(matches % (len(rules) + 1), weights, len(rules) + 1),  # the unmatched come last
        },
        [*(rule.bin for rule in rules), UNSEEN],
    )
    table = table.groupby(level=0, sort=False).agg({"points": "first", "fit": "sum", "new": "sum"})
    return table[table["fit"] + table["new"] > 0]


def _frequencies(book: SavedWorkbook) -> list[str]:
    return [folded(name) for name in (book.recipe.weights, book.recipe.trials) if name]


def _weights(book: SavedWorkbook, cases: Cases, values: dict[Column, Values]) -> Floats:
    """A row counts once, unless the file has the recipe's weights or trials."""
    weights = np.ones(len(cases))
    for column in (column for column in values if folded(column.name) in _frequencies(book)):
        counts = values[column].numbers_or(np.nan)
        if (wrong := ~(counts >= 0)).any():
            raise cases.cells.error(cases.headers[column.name], wrong, "holds no count, and the report needs one.")
        weights *= counts
    if not weights.any():
        raise DataError(f"In {cases.cells.name} every weight is 0, so there is nothing to report on.")
    return weights


def _outcomes(
    book: SavedWorkbook, rows: int, columns: list[Column], values: dict[Column, Values]
) -> tuple[Floats, list[str]]:
    """By the Model sheet's own formula. NaN where it is blank, or a value that the workbook never had."""
    left, is_known = parse(book.recipe.formula)[0], np.ones(rows, bool)
    needed = [column for column in columns if folded(column.name) != folded(book.recipe.weights or "")]
    if absent := [quoted(column.name) for column in needed if column not in values]:
        return np.full(rows, np.nan), [
            f"There is no column {listed(absent)}, so the report has no Gini or calibration."
        ]
    for column in needed:
        cells, key = values[column], str if column.is_exact else folded
        if column.kind == Kind.NUMBER and (book.recipe.trials or left.kind != "column"):
            is_known &= cells.kinds == Kind.NUMBER
        else:
            levels = {key(each) for each in column.values.tolist() if each is not None}
            is_known &= [each is not None and key(each) in levels for each in cells.tolist()]
    given = {replace(book.data_columns[column.name], rows=1): values[column] for column in needed}
    given[replace(book.place(names.ROW_CHECK), rows=1)] = Values.of(OK).broadcast((rows,))
    first: Place = replace(book.place(names.OUTCOME), rows=1)
    outcomes = Filling(book, given, rows).column(first).numbers_or(np.nan)
    outcomes = np.where(is_known & (outcomes >= 0) & (outcomes <= 1), outcomes, np.nan)
    unknown = int(np.isnan(outcomes).sum())
    note = f"The outcome is blank or unknown in {counted(unknown, 'row')}, which Gini and calibration leave out."
    return outcomes, [note] if unknown else []
