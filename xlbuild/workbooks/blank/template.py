"""A model with no data yet, in the shape that the sheets expect of a fitted one. Each of its columns is one term."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from xlbuild.design import Inputs, Part, Predictor, PreparedData, Rows, Rule, Variable, syntax
from xlbuild.design.outcome import BinaryOutcome, Outcome
from xlbuild.errors import OptionError, listed, quoted
from xlbuild.estimation.estimate import Estimate
from xlbuild.families import FAMILIES, family_named
from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import Model
from xlbuild.families.variant import LiveTerms, Variant
from xlbuild.formula import Expr, Floats, Kind, LiveText, Ref, Values, join
from xlbuild.formula.functions import IF, IFERROR, INDEX, ISNUMBER, MATCH, OR, TRANSPOSE
from xlbuild.names import CHART_VARIABLE, COEFFICIENT_SOURCE, CUTOFF, DESIGN, OUTCOME_SHARES
from xlbuild.reading import Column, Table
from xlbuild.recipe import Recipe
from xlbuild.sheets.switches import IN_USE
from xlbuild.workbooks.blank import names, terms
from xlbuild.workbooks.blank.room import Room
from xlbuild.xlsx import Content

NEWTON_TRIALS = 25  # and the family's spare ones. Real ratios with wild outliers take about 20
PRECISION = 1e-5


class _Data(PreparedData):
    @cached_property
    def design(self) -> Floats:
        return np.zeros((1, len(self.predictors)))

    @cached_property
    def outcomes(self) -> Floats:
        return np.zeros(1)

    def numbers_of(self, column: Column) -> Ref:
        return DESIGN[:, 1 + self.case_inputs.columns.index(column)]


class _Inputs(Inputs):
    """A term that is unused or switched off needs no value."""

    @property
    def rules(self) -> list[Rule]:
        return [
            Rule(OR(IN_USE[0, position].eq(0), ISNUMBER(column.ref)), "A value is missing or does not fit", "")
            for position, column in enumerate(self.columns, start=1)
        ]


def template(family_name: str, room: Room) -> BinaryModel:
    binary = [name for name in FAMILIES if issubclass(family_named(name), BinaryModel)]
    family = family_named(family_name) if family_name in binary else Model
    if not issubclass(family, BinaryModel):
        message = f"A blank workbook takes --model {listed(binary, 'or')}, not {quoted(family_name)}."
        raise OptionError(message, option="model", values=binary)
    columns = [Column(f"Term {number}", Kind.NUMBER, Values.of([0])) for number in range(1, room.terms + 1)]
    code = IF(_pasted(names.OUTCOME_AT).eq(names.EVENT), 1, 0)
    outcome = BinaryOutcome("The outcome", ["The other outcome", "The event"], code, condition="the event")
    predictors = [Predictor("Constant", ()), *(_predictor(each, at) for at, each in enumerate(columns, start=1))]
    title = f"Paste your data: a {family.name}"
    recipe = Recipe(formula="", model=family_name, switches=True, spare_rows=room.rows - 1, title=title)
    rows = Rows("", np.ones(1, np.int64), {column.name: column for column in columns})
    inputs = Inputs([], [], [], {}), _Inputs(columns, [], [], {})
    data = _Data(recipe, Table("", rows.columns, rows.numbers), rows, None, outcome, predictors, [], None, *inputs, [])
    labels, zeros, unit = [each.label for each in predictors], np.zeros(len(predictors)), np.eye(len(predictors))
    likelihood = family.likelihood_type(data.design, data.outcomes, data.weights, labels, outcome.levels)
    estimate = Estimate(labels, zeros, zeros, unit, unit, unit, 0, NEWTON_TRIALS, PRECISION)
    return family(data, likelihood, estimate, variant=_variant(outcome, columns, title, family.name))


def with_holdout(model: BinaryModel) -> BinaryModel:
    """For the sheets that read the rows held out, of which there may be none."""
    return replace(model, data=replace(model.data, held=np.zeros(1)))


def _pasted(column: Expr) -> Expr:
    return INDEX(names.RAW.each_row, 1, column)


def _predictor(column: Column, position: int) -> Predictor:
    step = _step_in(column), terms.STEPS[position, 0], _size_in(column)
    variable = Variable(syntax.column(column.name), column.name, column.ref, {}, {}, step)
    return Predictor(column.name, [Part(variable, column.name, column.ref)])


def _step_in(column: Column) -> str:
    return f"A step in {column.name}"


def _size_in(column: Column) -> str:
    return f"The size of a step in {column.name}"


def _variant(outcome: Outcome, columns: list[Column], title: str, family: str) -> Variant:
    labels: dict[str, Expr] = {outcome.name: names.OUTCOME_NAME, outcome.event: names.OUTCOME_LABEL}
    labels |= {outcome.levels[0]: join(names.OTHER, "")}
    labels[outcome.levels[1]] = IF(names.EVENT.eq(""), outcome.event, join(names.EVENT, ""))
    labels[title] = IF(names.READY, join(f"{family.capitalize()} of ", names.OUTCOME_NAME), "Summary")
    formulas = {}
    for position, column in enumerate(columns, start=1):
        labels[column.name] = terms.LABELS[position, 0]
        labels[_step_in(column)] = terms.STEPS_IN_WORDS[position, 0]
        labels[_size_in(column)] = terms.BRIEF_STEPS[position, 0]
        cell, level = _pasted(terms.COLUMNS[position, 0]), terms.LEVELS[position, 0]
        formulas[column.ref.key] = IF(level.eq(""), cell, IF(cell.eq(level), 1, 0))
    first_amount = IFERROR(MATCH(1, (1 - terms.IS_DISCRETE[1:, :]) * TRANSPOSE(IN_USE[:, 1:]), 0), 1)
    settings: dict[str, Content] = {
        COEFFICIENT_SOURCE.key: "Newton",
        CUTOFF.key: IFERROR(OUTCOME_SHARES[1, 0] + 0, ""),
        CHART_VARIABLE.key: INDEX(terms.LABELS, 1 + first_amount, 1),
    }
    return Variant(
        editable_data=False,
        live_labels={words: LiveText((cell,)) for words, cell in labels.items()},
        live_terms=LiveTerms(terms.PREDICTORS, terms.PREDICTOR_NUMBERS, formulas),
        settings=settings,
    )
