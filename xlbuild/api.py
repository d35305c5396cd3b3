"""The Python API: all that the commands do, as functions that print nothing and return data."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from html import escape
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from msgspec.structs import replace

from xlbuild.design import design_matrix
from xlbuild.design.cases import read_cases
from xlbuild.errors import OptionError
from xlbuild.families.model import Model
from xlbuild.fitting import fit_recipe
from xlbuild.progress import Progress, Report, silent
from xlbuild.reading.files import open_frame, open_source
from xlbuild.recipe import make_recipe, recipe_for
from xlbuild.selection import backward
from xlbuild.sheets.card.screening import leakage_warning
from xlbuild.sheets.optional import chosen_sheets, left_out_note
from xlbuild.sheets.results import AFTER_SELECTION
from xlbuild.workbooks.fitted import describe
from xlbuild.workbooks.tables import Tables
from xlbuild.xlsx import ESTIMATE, RATIO, Book
from xlbuild.xlsx.destination import drafting, require_replaceable
from xlbuild.xlsx.number_formats import as_shown

if TYPE_CHECKING:  # each is imported by the function that needs it, so that a fit does not wait for it
    from xlbuild.checking import Findings
    from xlbuild.classroom.grading import Grades
    from xlbuild.classroom.handout import Handout
    from xlbuild.scoring import Scored

HEAVY_FILE = 20e6  # bytes

PathLike = str | os.PathLike[str]


class Fit:
    """A fitted model. Print it for a summary, and save it for the workbook."""

    def __init__(self, fitted: Model) -> None:
        chosen_sheets(fitted.recipe)  # a wrong name is refused now, not on saving
        self._notes: list[str] = []
        self._fitted = backward(fitted) if fitted.recipe.select else fitted

    @property
    def coefficients(self) -> pd.DataFrame:
        """A row a term, with the columns coefficient, std_error, z, p_value and, for logits, odds_ratio."""
        estimate = self._fitted.estimate
        with np.errstate(over="ignore"):
            columns = {
                "coefficient": estimate.coefficients,
                "std_error": estimate.std_errors,
                "z": estimate.z_values,
                "p_value": estimate.p_values,
            }
            if any(self._fitted.has_odds_ratio):
                columns["odds_ratio"] = np.where(self._fitted.has_odds_ratio, np.exp(estimate.coefficients), np.nan)
        return pd.DataFrame(columns, index=pd.Index(estimate.labels, name="term"))

    @property
    def covariance(self) -> pd.DataFrame:
        estimate = self._fitted.estimate
        return pd.DataFrame(estimate.covariance, index=estimate.labels, columns=estimate.labels)

    @property
    def log_likelihood(self) -> float:
        return self._fitted.estimate.log_likelihood

    @property
    def observations(self) -> int:
        return round(float(self._fitted.data.weights.sum()))

    @cached_property
    def tables(self) -> Mapping[str, pd.DataFrame]:
        """The workbook's tables by name, such as "marginal_effects". Each is calculated when it is first read."""
        return Tables(self._fitted)

    def table(self) -> pd.DataFrame:
        """The estimates as a paper prints them, in text. Export it with to_markdown, to_html or to_latex."""
        return Tables(self._fitted).for_a_paper()

    def predict(self, frame: pd.DataFrame | PathLike) -> pd.Series | pd.DataFrame:
        """For each row of raw values the event's probability, or a column for each of several outcomes.

        A row with a blank gets NaN. A file's rows are numbered as a spreadsheet shows them.
        """
        data, estimate = self._fitted.data, self._fitted.estimate
        if isinstance(frame, str | os.PathLike):
            recipe = replace(data.recipe, data=os.fspath(frame), tab=None)
            cases = read_cases(data, open_source(recipe, None, [column.name for column in data.case_inputs.columns]))
            index = pd.Index(cases.numbers, name="row")
        else:
            cases, index = read_cases(data, open_frame(frame, data.recipe)), frame.index
        complete = cases.filled(column.name for column in data.case_inputs.required)
        probabilities = np.full((len(index), len(data.outcome.levels)), np.nan)
        if complete.any():
            cases = cases.taking(complete)
            cases.require(data.case_inputs.rules)
            design = design_matrix(data.predictors, cases)
            probabilities[complete] = self._fitted.likelihood.probabilities(design, estimate.coefficients)
        if len(data.outcome.modelled) > 1:
            return pd.DataFrame(probabilities, index=index, columns=data.outcome.levels)
        return pd.Series(probabilities[:, 1], index=index, name="probability")

    def save(
        self,
        output: PathLike | IO[bytes] | None = None,
        *,
        force: bool = False,
        progress: Progress = lambda share: None,
    ) -> None:
        """Write the workbook to a path or a binary file. `progress` is told the share written so far.

        An existing file is replaced only if xlbuild wrote it and nobody has changed it, or with `force`.
        """
        recipe = self._fitted.recipe
        if (output := recipe.output if output is None else output) is None:
            raise OptionError('Give the workbook a name, as in save("model.xlsx").', option="output")
        book = describe(self._fitted)
        self._notes = list(filter(None, [left_out_note(recipe, book.sheets)]))
        _save(book, output, recipe.inputs, force or recipe.force, progress)

    def __repr__(self) -> str:
        lines = self._in_words()
        return "\n".join([*lines, "", self._table().to_string()])

    def _repr_html_(self) -> str:
        title, *lines = map(escape, self._in_words())
        return f"<p><strong>{title}</strong><br>{'<br>'.join(lines)}</p>{self._table().to_html()}"

    def _in_words(self) -> list[str]:
        fitted, data = self._fitted, self._fitted.data
        tallies = [f"{count:,.0f} of {self.observations:,} ({count / self.observations:.1%})" for count in data.counts]
        outcomes = fitted.tallies_in_words(tallies)
        fit = f"Log-likelihood: {self.log_likelihood:.4f}"
        steps = [f"Selection dropped {step.dropped} (p = {step.p_value:.3f})." for step in fitted.steps]
        if fitted.recipe.select:
            steps.append(AFTER_SELECTION)
        steps += [
            f"Screening dropped {each.name}: {each.why_dropped}." for each in fitted.candidates if each.why_dropped
        ]
        steps += filter(None, [leakage_warning(fitted)])
        return [fitted.title, f"{fitted.sample}.", *data.notes, *self._notes, *steps, *outcomes, fit]

    def _table(self) -> pd.DataFrame:
        table = self.coefficients.rename_axis(index=None)
        shown = table.map(as_shown, na_action="ignore", kind=ESTIMATE)
        if "odds_ratio" in table:
            shown["odds_ratio"] = table["odds_ratio"].map(partial(as_shown, kind=RATIO), "ignore").fillna("")
        shown["z"] = table["z"].map("{:.2f}".format)
        shown["p_value"] = table["p_value"].map(lambda p: "<0.001" if p < 0.001 else f"{p:.3f}")
        return shown


def fit(data: pd.DataFrame | PathLike, formula: str | None = None, **options: Any) -> Fit:
    """Fit `formula` to a DataFrame or a data file, or fit a recipe, given as a .toml file alone.

    The options are a recipe's keys, such as `event="bad"` or `reference={"rank": 4}`.
    """
    if isinstance(data, str) and "~" in data and not isinstance(formula, str | None):
        raise OptionError('The data comes first, as in xlbuild.fit(loans, "default ~ age").')
    options["formula"] = formula
    if isinstance(data, pd.DataFrame):
        return Fit(fit_recipe(make_recipe(options), data))
    if not isinstance(data, str | os.PathLike):
        raise OptionError(f"The data must be a pandas DataFrame or a file's path, not {type(data).__name__}.")
    return Fit(fit_recipe(recipe_for(Path(data), options)))


@dataclass(frozen=True)
class Built:
    fit: Fit
    path: Path
    notes: list[str]

    def __str__(self) -> str:
        return "\n".join([str(self.fit), "", *self.notes, f"Wrote {self.path}"])


def build(path: PathLike, formula: str | None = None, *, progress: Report = silent, **options: Any) -> Built:
    """Fit a data file or a recipe as `fit` does, and save the workbook, by default as DATA-MODEL.xlsx."""
    path = _as_path(path)
    recipe = recipe_for(path, options | {"formula": formula})
    output = Path(recipe.output or f"{path.stem}-{'scorecard' if recipe.scorecard else recipe.model}.xlsx")
    require_replaceable(output, [path, *recipe.inputs], recipe.force)  # before the work, not after
    progress("Reading and fitting", None)
    result = Fit(fit_recipe(recipe))
    progress("Calculating the sheets", None)
    result.save(output, progress=lambda share: progress("Writing", share))
    size = output.stat().st_size
    advice = f"The workbook takes {size / 1e6:.0f} MB. With --sheets none it would be smaller, and quicker to edit."
    return Built(result, output, [advice] if size > HEAVY_FILE and recipe.sheets is None else [])


def scorecard(path: PathLike, formula: str | None = None, *, progress: Report = silent, **options: Any) -> Built:
    """As `build`, with every predictor binned and screened, and the model as a card of points."""
    return build(path, formula, progress=progress, **options | {"scorecard": True})


def check(path: PathLike, engine: str = "ironcalc", *, progress: Report = silent) -> "Findings":
    """Recalculate a workbook, compare it with its stored values and with Python, and lint it for Excel."""
    from xlbuild.checking import check_workbook

    progress(f"Recalculating in {engine}", None)
    return check_workbook(Path(path), engine)


def score(
    workbook: PathLike,
    data: pd.DataFrame | PathLike,
    *,
    output: PathLike | None = None,
    sql: PathLike | None = None,
    table: str | None = None,
    report: PathLike | None = None,
    force: bool = False,
    progress: Report = silent,
    **options: Any,
) -> "Scored":
    """Score a DataFrame or a data file with a saved workbook. Only the files that are named are written.

    The options say how to read the data: `id`, `tab`, `decimal`, `encoding`, `missing` and `skip`.
    """
    from xlbuild.scoring import score_data
    from xlbuild.scoring.outputs import Outputs

    if not isinstance(workbook, str | os.PathLike):
        raise OptionError('The saved workbook comes first, as in xlbuild.score("card.xlsx", applicants).')
    if not isinstance(data, pd.DataFrame | str | os.PathLike):
        raise OptionError(f"The data must be a pandas DataFrame or a file's path, not {type(data).__name__}.")
    csv, query, monitoring = (None if each is None else Path(each) for each in (output, sql, report))
    cases = data if isinstance(data, pd.DataFrame) else Path(data)
    return score_data(Path(workbook), cases, options, Outputs(csv, query, monitoring, table, force), progress)


def make_class(
    path: PathLike,
    formula: str | None = None,
    *,
    roster: PathLike | None = None,
    output: PathLike = "class",
    add: bool = False,
    progress: Report = silent,
    **options: Any,
) -> "Handout":
    """Write a worksheet and a key for each student, from a recipe, or from a data file and a formula."""
    from xlbuild.classroom.handout import hand_out

    recipe = recipe_for(_as_path(path), options | {"formula": formula})
    return hand_out(recipe, None if roster is None else Path(roster), Path(output), progress, add)


def grade(
    folder: PathLike,
    submissions: PathLike,
    *,
    output: PathLike = "marks",
    gradebook: PathLike | None = None,
    assignment: str | None = None,
    force: bool = False,
    progress: Report = silent,
) -> "Grades":
    """Mark the submissions to the class in `folder`, and write grades, feedback and a gradebook."""
    from xlbuild.classroom.grading import Request, grade_class

    site_file = None if gradebook is None else Path(gradebook)
    return grade_class(Request(Path(folder), Path(submissions), Path(output), site_file, assignment, force), progress)


def save_blank(
    output: PathLike | IO[bytes],
    *,
    model: str = "logit",
    rows: int = 2000,
    predictors: int = 30,
    columns: int | None = None,
    force: bool = False,
) -> None:
    """Write a workbook to paste a table into, with room for so many rows, columns, and terms after dummies."""
    from xlbuild.workbooks.blank import describe_blank  # no other workbook need wait for it
    from xlbuild.workbooks.blank.room import Room

    _save(describe_blank(model, Room.of(rows, columns, predictors)), output, [], force, lambda share: None)


def _as_path(path: PathLike) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise OptionError(f"Give a file's path, not {type(path).__name__}. For a DataFrame, use xlbuild.fit.")
    return Path(path)


def _save(book: Book, output: PathLike | IO[bytes], inputs: list[Path], force: bool, progress: Progress) -> None:
    from xlbuild.xlsx.package import write

    if not isinstance(output, str | os.PathLike):
        write(book, output, progress)
        return
    require_replaceable(Path(output), inputs, force)
    with drafting(Path(output)) as file:
        write(book, file, progress)
