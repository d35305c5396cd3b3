"""A recipe applied to a table, which gives a PreparedData."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xlbuild.design import syntax
from xlbuild.design.binning.woe import Binning
from xlbuild.design.conditions import rows_where
from xlbuild.design.counters import counter_note
from xlbuild.design.holdout import held_out, holdout_note, unscorable_notes
from xlbuild.design.inputs import Inputs
from xlbuild.design.labels import Labels
from xlbuild.design.merges import Merges, read_merges
from xlbuild.design.omissions import compare_outcomes, rates_differ, usable_rows
from xlbuild.design.outcome import Outcome, count_rule
from xlbuild.design.predictors import Variable, variables_of
from xlbuild.design.prepared_data import PreparedData, predictors_for, weights_in_fit
from xlbuild.design.request import Request, open_request
from xlbuild.design.rows import Rows
from xlbuild.design.syntax import Node
from xlbuild.design.terms import refuse_ratios
from xlbuild.design.translator import Translator
from xlbuild.errors import FormulaError, InputError, OptionError, quoted
from xlbuild.formula import Floats
from xlbuild.reading import Source, Table
from xlbuild.recipe import Recipe


def prepare(recipe: Recipe, data: pd.DataFrame | Source | None, kind: type[Outcome]) -> PreparedData:
    _require_fitting_options(recipe, kind)
    request, source = open_request(recipe, data)
    if not request.factors and kind.has_cutpoints:
        raise FormulaError("An ordered model needs at least one predictor.")
    if not request.factors and recipe.switches:
        raise OptionError(
            "--switches needs a predictor to switch, and the model has none.", option="switches", values=[...]
        )
    table = source.read(request.uses, None if request.frequencies else request.left.columns()[0])
    counters = request.counters(table)
    request = request.without(counters)
    uses = request.uses
    table = replace(table, columns={name: each for name, each in table.columns.items() if name in uses})
    prepared = _prepared(request, table, kind)
    if prepared.held is not None and not prepared.counts.all():
        absent = quoted(prepared.outcome.levels[prepared.counts.argmin()])
        raise OptionError(
            f"--holdout leaves no row with the outcome {absent} in the fit. Hold out fewer rows.", option="holdout"
        )
    outcome = prepared.outcome.settled(prepared, request.left.columns()[0])
    return replace(prepared, outcome=outcome, notes=[*prepared.notes, *map(counter_note, counters), *table.notes])


def _require_fitting_options(recipe: Recipe, kind: type[Outcome]) -> None:
    for key in (key for other in Outcome.__subclasses__() for key in other.options if key not in kind.options):
        if getattr(recipe, key) is not None and (key != "switches" or recipe.switches):
            raise OptionError(
                f"--{key} does not go with --model {recipe.model}. Leave it out, or change the model.",
                option=key,
                values=[...],
            )
    if recipe.scorecard and recipe.model != "logit":
        message = f"A scorecard's points are log-odds, so it needs --model logit, not {recipe.model}."
        raise OptionError(message, option="model", values=["logit"])
    if recipe.trials and recipe.event is not None:
        raise OptionError(
            "--event does not go with --trials, where the outcome counts the events. Leave it out.",
            option="event",
            values=[...],
        )


def _prepared(request: Request, table: Table, kind: type[Outcome]) -> PreparedData:
    recipe, frequencies, factors = request.recipe, request.frequencies, request.factors
    wanted, kept, notes = _wanted_rows(request, table)
    merges, labels = read_merges(recipe, table, wanted), Labels(recipe.labels, wanted.columns.values())
    usable, omissions = usable_rows(wanted, request.left, factors + request.splits, frequencies, merges)
    rows, positions = wanted.taking(usable), np.flatnonzero(kept)[usable]
    outcome, outcome_inputs = _outcome(request, rows, merges, kind)
    held, on_holdout, binning = None, [], Binning.of(recipe, factors, outcome)
    if request.split is not None:
        copies = rows.product(frequencies[:1] if recipe.weights else [])
        held = held_out(request.split, rows, copies, outcome, recipe)
        # The levels are those of the fit alone, so a held-out row may be one that the model cannot score.
        fitted = _translator(request, rows.taking(held < copies), merges, held[held < copies], binning)
        _variables(request, fitted, labels)
        known = Inputs.of(fitted.rows, factors, fitted)
        scorable = known.bound(rows).keeping(known.rules)
        rows, positions, held = rows.taking(scorable), positions[scorable], held[scorable]
        outcome, outcome_inputs = _outcome(request, rows, merges, kind)
        on_holdout = [holdout_note(held, recipe), *unscorable_notes(int((~scorable).sum()), "a level or a value")]

    translator = _translator(request, rows, merges, held, binning)
    predictors = predictors_for(request.terms, _variables(request, translator, labels), outcome, labels)
    outcome = replace(outcome, name=labels.of(request.left.text, outcome.name))
    labels.require_all_used()
    inputs = Inputs.of(rows, factors, translator)
    differ = False
    if not usable.all():
        dropped = wanted.taking(~usable)
        dropped = dropped.taking(outcome_inputs.bound(dropped).keeping(outcome_inputs.rules))
        inside, outside = (outcome.counts(part, part.product(frequencies)) for part in (rows, dropped))
        omissions += compare_outcomes(outcome, inside, outside, [wanted.columns[c.name] for c in inputs.required])
        differ = rates_differ(inside, outside)
    notes += [*omissions, *on_holdout, *translator.notes.values()]
    shown = None
    if request.identifier:
        shown = table.columns[request.identifier].taking(np.isin(np.arange(len(kept)), positions))
    return PreparedData(
        recipe, table, rows, shown, outcome, predictors, frequencies, held, outcome_inputs, inputs, notes, differ
    )


def _wanted_rows(request: Request, table: Table) -> tuple[Rows, NDArray[np.bool_], list[str]]:
    """Those that meet --where, without the columns that only it reads."""
    whole = Rows(table.name, table.row_numbers, table.columns)
    rows = replace(whole, columns={name: each for name, each in table.columns.items() if name in request.model_uses})
    if request.where is None:
        return rows, np.ones(len(rows), bool), []
    try:
        kept, note = rows_where(request.where, whole)
    except InputError as error:  # it may name the label of a row that was passed over
        error.args = (" ".join([str(error), *table.notes]),)
        raise
    return rows.taking(kept), kept, [note]


def _translator(
    request: Request, rows: Rows, merges: Merges, held: Floats | None = None, binning: Binning | None = None
) -> Translator:
    return Translator(rows, merges, weights_in_fit(rows, request.frequencies, held, request.recipe), binning)


def _variables(request: Request, translator: Translator, labels: Labels) -> dict[Node, Variable]:
    variables = variables_of(request.terms, translator, request.recipe.reference, labels)
    categories = {node for node, each in variables.items() if each.number is None or node.inner.is_condition}
    refuse_ratios(request.right, categories)
    return variables


def _outcome(request: Request, rows: Rows, merges: Merges, kind: type[Outcome]) -> tuple[Outcome, Inputs]:
    recipe, node, frequencies = request.recipe, request.left, request.frequencies
    rules = [count_rule(rows.columns[name]) for name in frequencies]
    rows.require(rules)
    translator = _translator(request, rows, merges)
    outcome = kind.read(node, translator, recipe, frequencies)
    return outcome, Inputs.of(rows, [node, *map(syntax.column, frequencies)], translator, [*rules, *outcome.rules])
