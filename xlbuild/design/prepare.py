"""A recipe applied to a table, which gives a PreparedData."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from xlbuild.design import outcome as outcomes
from xlbuild.design import syntax
from xlbuild.design.conditions import rows_where
from xlbuild.design.counters import counter_note
from xlbuild.design.holdout import held_out, holdout_note, unscorable_notes
from xlbuild.design.inputs import Inputs
from xlbuild.design.labels import Labels
from xlbuild.design.merges import Merges, read_merges
from xlbuild.design.omissions import compare_outcomes, usable_rows
from xlbuild.design.outcome import Outcome
from xlbuild.design.predictors import Variable, variables_of
from xlbuild.design.prepared_data import PreparedData, predictors_for, weights_in_fit
from xlbuild.design.request import Request, open_request
from xlbuild.design.rows import Rows
from xlbuild.design.syntax import Node
from xlbuild.design.terms import refuse_ratios
from xlbuild.design.translator import Translator
from xlbuild.errors import InputError, quoted
from xlbuild.formula import Floats
from xlbuild.reading.table import Source, Table
from xlbuild.recipe import Recipe

# The options that go with each kind of outcome, and with no other.
_OPTIONS = {"binary": ("event", "trials", "switches"), "unordered": ("base",), "ordered": ("order",)}


def prepare(recipe: Recipe, data: pd.DataFrame | Source | None, outcome_kind: str) -> PreparedData:
    _require_fitting_options(recipe, outcome_kind)
    request, source = open_request(recipe, data)
    if not request.factors and outcome_kind == "ordered":
        raise InputError("An ordered model needs at least one predictor.")
    if not request.factors and recipe.switches:
        raise InputError("--switches needs a predictor to switch, and the model has none.")
    table = source.read(request.uses, None if request.frequencies else request.left.columns()[0])
    request = request.without(counters := request.counters(table))
    uses = request.uses
    table = replace(table, columns={name: each for name, each in table.columns.items() if name in uses})
    prepared = _prepared(request, table, outcome_kind)
    prepared = replace(prepared, notes=[*prepared.notes, *map(counter_note, counters), *table.notes])
    outcome = prepared.outcome
    if prepared.held is not None and not prepared.counts.all():
        absent = quoted(outcome.levels[prepared.counts.argmin()])
        raise InputError(f"--holdout leaves no row with the outcome {absent} in the fit. Hold out fewer rows.")
    if outcome_kind == "unordered":
        if prepared.counts.min() < len(prepared.predictors):  # some of them may need no coefficient
            needed = len(prepared.without_repeats().predictors)
            outcomes.require_enough_of_each(outcome, request.left.columns()[0], prepared.counts, needed)
        if recipe.base is None:
            return replace(prepared, outcome=replace(outcome, base=int(prepared.counts.argmax())))
    return prepared


def _require_fitting_options(recipe: Recipe, outcome_kind: str) -> None:
    for key in (key for kind, keys in _OPTIONS.items() if kind != outcome_kind for key in keys):
        if getattr(recipe, key) is not None and (key != "switches" or recipe.switches):
            raise InputError(f"--{key} does not go with --model {recipe.model}. Leave it out, or change the model.")
    if recipe.trials and recipe.event is not None:
        raise InputError("--event does not go with --trials, where the outcome counts the events. Leave it out.")


def _prepared(request: Request, table: Table, outcome_kind: str) -> PreparedData:
    recipe, frequencies, factors = request.recipe, request.frequencies, request.factors
    wanted, kept, notes = _wanted_rows(request, table)
    merges, labels = read_merges(recipe, table, wanted), Labels(recipe.labels, wanted.columns.values())
    usable, omissions = usable_rows(wanted, request.left, factors + request.splits, frequencies, merges)
    rows, positions = wanted.taking(usable), np.flatnonzero(kept)[usable]
    outcome, outcome_inputs = _outcome(request, rows, merges, outcome_kind)
    held, on_holdout = None, []
    if request.split is not None:
        copies = rows.product(frequencies[:1] if recipe.weights else [])
        held = held_out(request.split, rows, copies, outcome, recipe)
        # The levels are those of the fit alone, so a held-out row may be one that the model cannot score.
        fitted = _translator(request, rows.taking(held < copies), merges, held[held < copies])
        _variables(request, fitted, labels)
        known = Inputs.of(fitted.rows, factors, fitted)
        scorable = known.bound(rows).keeping(known.rules)
        rows, positions, held = rows.taking(scorable), positions[scorable], held[scorable]
        outcome, outcome_inputs = _outcome(request, rows, merges, outcome_kind)
        on_holdout = [holdout_note(held, recipe), *unscorable_notes(int((~scorable).sum()), "a level or a value")]

    translator = _translator(request, rows, merges, held)
    predictors = predictors_for(request.terms, _variables(request, translator, labels), recipe, labels)
    outcome = replace(outcome, name=labels.of(request.left.text, outcome.name))
    labels.require_all_used()
    inputs = Inputs.of(rows, factors, translator)
    if not usable.all():
        dropped = wanted.taking(~usable)
        dropped = dropped.taking(outcome_inputs.bound(dropped).keeping(outcome_inputs.rules))
        inside, outside = (outcome.counts(part, part.product(frequencies)) for part in (rows, dropped))
        omissions += compare_outcomes(outcome, inside, outside, [wanted.columns[c.name] for c in inputs.required])
    notes += [*omissions, *on_holdout, *translator.notes.values()]
    shown = None
    if request.identifier:
        shown = table.columns[request.identifier].taking(np.isin(np.arange(len(kept)), positions))
    return PreparedData(
        recipe, table, rows, shown, outcome, predictors, frequencies, held, outcome_inputs, inputs, notes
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
        raise InputError(" ".join([str(error), *table.notes])) from error
    return rows.taking(kept), kept, [note]


def _translator(request: Request, rows: Rows, merges: Merges, held: Floats | None = None) -> Translator:
    return Translator(rows, merges, weights_in_fit(rows, request.frequencies, held, request.recipe))


def _variables(request: Request, translator: Translator, labels: Labels) -> dict[Node, Variable]:
    variables = variables_of(request.terms, translator, request.recipe.reference, labels)
    categories = {node for node, each in variables.items() if each.number is None or node.inner.is_condition}
    refuse_ratios(request.right, categories)
    return variables


def _outcome(request: Request, rows: Rows, merges: Merges, kind: str) -> tuple[Outcome, Inputs]:
    recipe, node, frequencies = request.recipe, request.left, request.frequencies
    rules = [outcomes.count_rule(rows.columns[name]) for name in frequencies]
    rows.require(rules)
    translator = _translator(request, rows, merges)
    if recipe.trials:
        outcome, rule = outcomes.grouped_outcome(node, translator, rows.columns[frequencies[-1]])
        rules.append(rule)
    elif kind == "binary":
        outcome = outcomes.binary_outcome(node, translator, recipe.event)
    elif kind == "ordered":
        outcome = outcomes.ordered_outcome(node, translator, recipe.order)
    else:
        outcome = outcomes.unordered_outcome(node, translator, recipe.base)
    return outcome, Inputs.of(rows, [node, *map(syntax.column, frequencies)], translator, rules)
