"""A recipe applied to a table, which gives a Study."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from xlbuild.design import holdout, syntax
from xlbuild.design import outcome as outcomes
from xlbuild.design.factors import Merges, Translator, needed_columns
from xlbuild.design.inputs import Inputs
from xlbuild.design.omissions import compare_outcomes, usable_rows
from xlbuild.design.outcome import Outcome
from xlbuild.design.predictors import Labels, variables_of
from xlbuild.design.rows import Rows
from xlbuild.design.study import Study, predictors_for
from xlbuild.design.syntax import Node
from xlbuild.design.terms import Term, expand
from xlbuild.errors import InputError, counted, quoted
from xlbuild.formula import Floats
from xlbuild.reading.files import open_source
from xlbuild.reading.spelling import find, folded
from xlbuild.reading.table import Source, Table, Use
from xlbuild.recipe import Recipe

# The options that go with each kind of outcome, and with no other.
_OPTIONS = {"binary": ("event", "trials", "switches"), "unordered": ("base",), "ordered": ("order",)}


def prepare(recipe: Recipe, data: pd.DataFrame | Source | None, outcome_kind: str) -> Study:
    _require_fitting_options(recipe, outcome_kind)
    left, right = syntax.parse(recipe.formula)
    split = None if recipe.holdout is None else holdout.read_holdout(recipe.holdout)
    source = data if isinstance(data, Source) else open_source(recipe, data, left.columns() + right.columns())
    left, right = left.renamed(source.resolve), right.renamed(source.resolve)
    conditions = [split := split.renamed(source.resolve)] if isinstance(split, Node) else []
    frequencies = [source.resolve(name) for name in (recipe.weights, recipe.trials) if name]
    identifier = recipe.id and source.resolve(recipe.id)
    terms = _terms(left, right, [name for name in source.names if name not in (*frequencies, identifier)])
    if not (factors := [node for term in terms for node in term]) and outcome_kind == "ordered":
        raise InputError("An ordered model needs at least one predictor.")
    if not factors and recipe.switches:
        raise InputError("--switches needs a predictor to switch, and the model has none.")

    uses = _uses([left, *factors, *conditions], frequencies, recipe)
    table = source.read(
        ({identifier: Use.NAME} if identifier else {}) | uses, None if frequencies else left.columns()[0]
    )
    every_row = Rows(
        table.name, table.row_numbers, {name: each for name, each in table.columns.items() if name in uses}
    )
    usable, notes = usable_rows(every_row, _required(left, factors + conditions), frequencies)
    rows, kept = every_row.taking(usable), usable.copy()
    merges, labels = _merges(recipe, table, rows), Labels(recipe.labels)
    outcome, outcome_inputs = _outcome(left, Translator(rows, merges), frequencies, recipe, outcome_kind)
    held = None
    if split is not None:
        copies = rows.product(frequencies[:1] if recipe.weights else [])
        held = _held(split, rows, copies, outcome, recipe)
        # The levels are those of the fit alone, so a held-out row may be one that the model cannot score.
        fitted = Translator(rows.taking(held < copies), merges)
        variables_of(terms, fitted, recipe.reference, labels)
        known = Inputs.of(fitted.rows, factors, fitted)
        kept[usable] = scorable = known.bound(rows).keeping(known.rules)
        rows, held = rows.taking(scorable), held[scorable]
        outcome, outcome_inputs = _outcome(left, Translator(rows, merges), frequencies, recipe, outcome_kind)
        notes += _holdout_notes(split, held, int((~scorable).sum()), recipe)

    translator = Translator(rows, merges)
    predictors = predictors_for(terms, variables_of(terms, translator, recipe.reference, labels), recipe, labels)
    outcome = replace(outcome, name=labels.of(left.text, outcome.name))
    labels.require_all_used()
    inputs = Inputs.of(rows, factors, translator)
    if not usable.all():
        dropped = every_row.taking(~usable)
        dropped = dropped.taking(outcome_inputs.bound(dropped).keeping(outcome_inputs.rules))
        inside, outside = (outcome.counts(part, part.product(frequencies)) for part in (rows, dropped))
        notes[1:1] = compare_outcomes(outcome, inside, outside, [every_row.columns[c.name] for c in inputs.required])
    notes += table.notes
    shown = table.columns[identifier].taking(kept) if identifier else None
    study = Study(recipe, table, rows, shown, outcome, predictors, frequencies, held, outcome_inputs, inputs, notes)
    if held is not None and not study.counts.all():
        absent = quoted(outcome.levels[study.counts.argmin()])
        raise InputError(f"--holdout leaves no row with the outcome {absent} in the fit. Hold out fewer rows.")
    if outcome_kind == "unordered":
        outcomes.require_enough_of_each(outcome, left.columns()[0], study.counts, len(predictors))
        if recipe.base is None:
            return replace(study, outcome=replace(outcome, base=int(study.counts.argmax())))
    return study


def _require_fitting_options(recipe: Recipe, outcome_kind: str) -> None:
    for key in (key for kind, keys in _OPTIONS.items() if kind != outcome_kind for key in keys):
        if getattr(recipe, key) is not None and (key != "switches" or recipe.switches):
            raise InputError(f"--{key} does not go with --model {recipe.model}. Leave it out, or change the model.")
    if recipe.trials and recipe.event is not None:
        raise InputError("--event does not go with --trials, where the outcome counts the events. Leave it out.")


def _held(split: float | Node, rows: Rows, copies: Floats, outcome: Outcome, recipe: Recipe) -> Floats:
    if isinstance(split, Node):
        held = copies * holdout.meeting(split, rows)
    else:
        strata = np.zeros(len(rows)) if recipe.trials else rows.floats(outcome.code)
        held = holdout.drawn(split, _seed(recipe), strata, copies)
    if not held.any() or (held == copies).all():
        raise InputError(
            f"--holdout {quoted(recipe.holdout)} holds out {'all' if held.any() else 'none'} of the "
            f"{counted(len(rows), 'row')}. It must leave some to fit and some to test."
        )
    return held


def _seed(recipe: Recipe) -> int:
    return holdout.DEFAULT_SEED if recipe.seed is None else recipe.seed


def _holdout_notes(split: float | Node, held: Floats, unscorable: int, recipe: Recipe) -> list[str]:
    if not held.any():
        raise InputError(
            "No held-out row can be scored: each has a level or a blank that the rows of the fit lack. "
            "If --holdout splits on a predictor with levels, take that predictor out of the model."
        )
    if isinstance(split, Node):
        which = f"those where {str(recipe.holdout).strip()}"
    else:
        which = f"{100 * split:.4g}%{'' if recipe.trials else ' of each outcome'}, drawn with seed {_seed(recipe)}"
    count = counted(held.sum(), "more observation" if recipe.weights else "more row")
    lost = f"{counted(unscorable, 'held-out row')} left out, for a level or a value that the model cannot score."
    return [f"{count} held out of the fit, to test it: {which}.", *[lost] * bool(unscorable)]


def _terms(left: Node, right: Node, columns: Sequence[str]) -> list[Term]:
    if not left.columns():
        raise InputError(f"The outcome {left.text} is not a column. Put a name with spaces in backticks: `a name`.")
    terms = expand(right, [name for name in columns if name not in left.columns()])
    if any(left in term for term in terms):
        raise InputError(f"The outcome {left.text} is also among the predictors. Take it out of them.")
    return terms


def _uses(nodes: Sequence[Node], frequencies: Sequence[str], recipe: Recipe) -> dict[str, Use]:
    def reads_levels(node: Node) -> bool:
        return node.is_call("C", "factor", "addNA") and node.arguments[0].kind == "column"

    used = {name for node in nodes for name in node.columns()} | set(frequencies)
    calculated = {name for node in nodes for name in node.columns(reads_levels)}
    calculated -= {name for name in used if name.casefold() in map(str.casefold, recipe.merge)}
    if recipe.order or recipe.base is not None:  # the outcome's levels are named, and may be such as 1, 2 and 3+
        calculated -= set(nodes[0].columns())
    return {name: Use.ANY if name in calculated else Use.LEVELS for name in used} | dict.fromkeys(
        frequencies, Use.COUNT
    )


def _required(outcome: Node, factors: Sequence[Node]) -> set[str]:
    """The columns that may not be blank. A blank is never a band of the outcome."""
    nodes = [outcome.arguments[0] if outcome.is_call("cut") else outcome, *factors]
    required = {name for node in nodes for name in needed_columns(node)}
    for node in factors:
        if node.is_call("is.na") and (name := node.arguments[0]).value in required:
            raise InputError(
                f"{node.text} would be constant, since another term leaves out the rows where {name.text} is blank. "
                f"To keep them, band it with cut({name.text}, ...) or write addNA({name.text})."
            )
    return required


def _merges(recipe: Recipe, table: Table, rows: Rows) -> Merges:
    """A value that is merged must be in the table, though it need not be among the rows of the fit."""
    merges = {}
    for wanted, groups in recipe.merge.items():
        name = find(wanted, rows.columns, "merge: the model uses no column")
        known = list(
            {folded(each): each for each in [*table.later_levels.get(name, ()), *table.columns[name].levels]}.values()
        )
        merges[name] = {
            merged: {folded(find(value, known, f"merge: {quoted(name)} has no value")) for value in values}
            for merged, values in groups.items()
        }
    return merges


def _outcome(
    node: Node, translator: Translator, frequencies: list[str], recipe: Recipe, kind: str
) -> tuple[Outcome, Inputs]:
    rows = translator.rows
    rules = [outcomes.count_rule(rows.columns[name]) for name in frequencies]
    rows.require(rules)
    if recipe.trials:
        outcome, rule = outcomes.grouped_outcome(node, translator, rows.columns[frequencies[-1]])
        rules.append(rule)
    elif kind == "binary":
        outcome = outcomes.binary_outcome(node, translator, recipe.event)
    elif kind == "ordered":
        order = recipe.order.split(",") if isinstance(recipe.order, str) else recipe.order
        outcome = outcomes.ordered_outcome(node, translator, order)
    else:
        outcome = outcomes.unordered_outcome(node, translator, recipe.base)
    return outcome, Inputs.of(rows, [node, *map(syntax.column, frequencies)], translator, rules)
