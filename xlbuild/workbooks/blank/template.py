"""A model with no data yet, in the shape that the sheets expect of a fitted one."""

from functools import cached_property

import numpy as np
from openpyxl.utils import get_column_letter

from xlbuild.design import Inputs, Part, Predictor, PreparedData, Rows, Rule, Variable, syntax
from xlbuild.design.outcome import BinaryOutcome, Outcome
from xlbuild.errors import OptionError, listed, quoted
from xlbuild.estimation.estimate import Estimate
from xlbuild.families import FAMILIES, family_named
from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import Model
from xlbuild.families.variant import Variant
from xlbuild.formula import Expr, Floats, Kind, LiveText, Ref, Values, join
from xlbuild.formula.functions import AND, IF, IFERROR, INDEX, ISNUMBER, MATCH, OR, TRIM
from xlbuild.names import CHART_VARIABLE, COEFFICIENT_SOURCE, CUTOFF, DESIGN, OUTCOME_SHARES
from xlbuild.reading import Column, Table
from xlbuild.recipe import Recipe
from xlbuild.sheets.switches import IN_USE
from xlbuild.workbooks.blank import names
from xlbuild.workbooks.blank.paste import FIRST_COLUMN
from xlbuild.xlsx import Content

FEWEST_ROWS, MOST_ROWS, MOST_PREDICTORS = 10, 50_000, 50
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


def template(family_name: str, rows: int, predictors: int) -> Model:
    binary = [name for name in FAMILIES if issubclass(family_named(name), BinaryModel)]
    if family_name not in binary:
        raise OptionError(
            f"A blank workbook takes --model {listed(binary, 'or')}, not {quoted(family_name)}.",
            option="model",
            values=binary,
        )
    for option, value, lowest, highest in [
        ("rows", rows, FEWEST_ROWS, MOST_ROWS),
        ("predictors", predictors, 1, MOST_PREDICTORS),
    ]:
        if not isinstance(value, int) or not lowest <= value <= highest:
            raise OptionError(
                f"--{option} takes a whole number from {lowest} to {highest:,}, not {quoted(value)}.", option=option
            )
    letters = (get_column_letter(FIRST_COLUMN + position) for position in range(predictors + 1))
    columns = [Column(f"Column {letter}", Kind.NUMBER, Values.of([0])) for letter in letters]
    code = IF(columns[0].ref.eq(names.EVENT), 1, 0)
    outcome = BinaryOutcome("The outcome", ["The other outcome", "The event"], code, condition="the event")
    terms = [Predictor("Constant", ()), *(_predictor(columns[j], j) for j in range(1, predictors + 1))]
    family = family_named(family_name)
    title = f"Paste your data: a {family.name}"
    recipe = Recipe(formula="", model=family_name, switches=True, spare_rows=rows - 1, title=title)
    table = Rows("", np.ones(1, np.int64), {column.name: column for column in columns})
    inputs = Inputs(columns[:1], [], [], {}), _Inputs(columns[1:], [], [], {})
    data = _Data(recipe, Table("", table.columns, table.numbers), table, None, outcome, terms, [], None, *inputs, [])
    labels, zeros, unit = [term.label for term in terms], np.zeros(len(terms)), np.eye(len(terms))
    likelihood = family.likelihood_type(data.design, data.outcomes, data.weights, labels, outcome.levels)
    estimate = Estimate(labels, zeros, zeros, unit, unit, unit, 0, NEWTON_TRIALS, PRECISION)
    return family(data, likelihood, estimate, variant=_variant(outcome, columns[1:]))


def _predictor(column: Column, position: int) -> Predictor:
    number = IF(ISNUMBER(column.ref), column.ref, IF(TRIM(column.ref).eq(names.HIGH[0, position]), 1, 0))
    step = _step_in(column), names.STEP[0, position]
    variable = Variable(syntax.column(column.name), column.name, number, {}, {}, step)
    return Predictor(column.name, [Part(variable, column.name, number)])


def _step_in(column: Column) -> str:
    return f"A step in {column.name}"


def _variant(outcome: Outcome, predictors: list[Column]) -> Variant:
    labels: dict[str, Expr] = {outcome.name: names.NAME[0, 0], outcome.event: names.LABEL[0, 0]}
    labels |= {outcome.levels[0]: join(names.OTHER, ""), outcome.levels[1]: join(names.EVENT, "")}
    typical = {}
    for position, column in enumerate(predictors, start=1):
        labels |= {column.name: names.LABEL[0, position], _step_in(column): names.STEP_WORDS[0, position]}
        typical[column.name] = LiveText((names.TYPICAL[0, position],))
    first_with_a_third_value = IFERROR(MATCH(1, (names.THIRD_AT[:, 1:] > 0) * IN_USE[:, 1:], 0), 1)
    settings: dict[str, Content] = {
        COEFFICIENT_SOURCE.key: "Newton",
        CUTOFF.key: IFERROR(OUTCOME_SHARES[1, 0] + 0, ""),
        CHART_VARIABLE.key: INDEX(names.LABEL[:, 1:], 1, first_with_a_third_value),
    }
    live = {words: LiveText((cell,)) for words, cell in labels.items()}
    return Variant(editable_data=False, live_labels=live, settings=settings, first_case=typical)
