"""A model with no data yet, in the shape that the sheets expect of a fitted one."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from xlbuild.design import syntax
from xlbuild.design.inputs import Inputs
from xlbuild.design.outcome import Outcome
from xlbuild.design.predictors import Part, Predictor, Variable
from xlbuild.design.prepared_data import PreparedData
from xlbuild.design.rows import Rows, Rule
from xlbuild.errors import InputError, quoted
from xlbuild.estimation import LIKELIHOODS
from xlbuild.estimation.estimate import Estimate
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Floats, Kind, Ref, Values
from xlbuild.formula.functions import AND, IF, IFERROR, INDEX, ISNUMBER, MATCH, OR, TRIM, join
from xlbuild.names import DESIGN, OUTCOME_SHARES
from xlbuild.reading.table import Column, Table
from xlbuild.recipe import Recipe
from xlbuild.sheets.switches import IN_USE
from xlbuild.workbooks.blank import names
from xlbuild.workbooks.blank.labels import LiveLabels

FEWEST_ROWS, MOST_ROWS, MOST_PREDICTORS = 10, 50_000, 50
TRIALS = 25  # and the family's spare ones. Real ratios with wild outliers take about 20
PRECISION = 1e-5


class _Data(PreparedData):
    @cached_property
    def design(self) -> Floats:
        return np.zeros((1, len(self.predictors)))

    @cached_property
    def outcomes(self) -> Floats:
        return np.zeros(1)


class _Inputs(Inputs):
    """A column may turn out to hold numbers or two texts, or to be unused."""

    @property
    def rules(self) -> list[Rule]:
        rules = []
        for position, column in enumerate(self.columns, start=1):
            typed, is_number = column.ref, ISNUMBER(column.ref)
            levels = [TRIM(typed).eq(level[0, position]) for level in (names.LOW, names.HIGH)]
            known = OR(*levels, AND(is_number, OR(typed.eq(0), typed.eq(1))))
            fits = OR(IN_USE[0, position].eq(0), IF(names.IS_TEXT[0, position], known, is_number))
            rules.append(Rule(fits, "A value is missing or does not fit", ""))
        return rules


@dataclass(frozen=True, eq=False)
class Blank(Fitted):
    labels: LiveLabels = field(default_factory=LiveLabels)

    is_blank: ClassVar[bool] = True

    @cached_property
    def cases(self) -> Rows:
        columns = {
            column.name: Column(column.name, column.kind, Values.of([self.labels.token(names.TYPICAL[0, position])]))
            for position, column in enumerate(self.data.case_inputs.columns, start=1)
        }
        return Rows("", np.ones(1, np.int64), columns)

    @property
    def cutoff(self) -> Expr:
        return IFERROR(OUTCOME_SHARES[1, 0] + 0, "")

    @property
    def charted(self) -> Expr:
        """The first with more values than two."""
        return INDEX(names.LABEL[:, 1:], 1, IFERROR(MATCH(1, (names.THIRD_AT[:, 1:] > 0) * IN_USE[:, 1:], 0), 1))

    def numbers_of(self, column: Column) -> Ref:
        return DESIGN[:, 1 + self.data.case_inputs.columns.index(column)]


def template(model: str, rows: int, predictors: int) -> Blank:
    if model not in ("logit", "probit"):
        raise InputError(f"A blank workbook takes --model logit or probit, not {quoted(model)}.")
    for option, value, lowest, highest in [
        ("rows", rows, FEWEST_ROWS, MOST_ROWS),
        ("predictors", predictors, 1, MOST_PREDICTORS),
    ]:
        if not isinstance(value, int) or not lowest <= value <= highest:
            raise InputError(f"--{option} takes a whole number from {lowest} to {highest:,}, not {quoted(value)}.")
    labels, empty = LiveLabels(), Values.of([0])
    columns = [
        Column(labels.token(names.LABEL[0, j], "The variable"), Kind.NUMBER, empty) for j in range(predictors + 1)
    ]
    outcome = Outcome(
        labels.token(names.NAME[0, 0]),
        [labels.token(join(value, "")) for value in (names.OTHER, names.EVENT)],
        IF(columns[0].ref.eq(names.EVENT), 1, 0),
        event=labels.token(names.LABEL[0, 0], "the event"),
    )
    terms = [Predictor("Constant", ()), *(_predictor(columns[j], j, labels) for j in range(1, predictors + 1))]
    recipe = Recipe(formula="", model=model, switches=True, spare_rows=rows - 1, title=f"Paste your data: a {model}")
    table = Rows("", np.ones(1, np.int64), {column.name: column for column in columns})
    inputs = Inputs(columns[:1], [], [], {}), _Inputs(columns[1:], [], [], {})
    data = _Data(recipe, Table("", table.columns, table.numbers), table, None, outcome, terms, [], None, *inputs, [])
    term_names, zeros = [term.label for term in terms], np.zeros(len(terms))
    likelihood = LIKELIHOODS[model](data.design, data.outcomes, data.weights, term_names, outcome.levels)
    estimate = Estimate(term_names, zeros, zeros, np.eye(len(terms)), 0, TRIALS, PRECISION)
    return Blank(data, likelihood, estimate, labels=labels)


def _predictor(column: Column, position: int, labels: LiveLabels) -> Predictor:
    number = IF(ISNUMBER(column.ref), column.ref, IF(TRIM(column.ref).eq(names.HIGH[0, position]), 1, 0))
    step = labels.token(names.STEP_WORDS[0, position]), names.STEP[0, position]
    variable = Variable(syntax.column(column.name), column.name, number, {}, {}, step)
    return Predictor(column.name, [Part(variable, column.name, number)])
