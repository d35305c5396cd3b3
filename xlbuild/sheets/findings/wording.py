"""The words in which each coefficient is read."""

import math
from typing import NamedTuple

import numpy as np

from xlbuild import names
from xlbuild.design import Part, Predictor, PreparedData, Variable
from xlbuild.design.arithmetic import to_base
from xlbuild.errors import listed
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Literal, Operand, Text, all_of, as_expr, as_text, join, multiplied
from xlbuild.formula.functions import ABS, FIXED, IF
from xlbuild.sheets import switches
from xlbuild.sheets.findings.ties import containing, ties_of

NARROWEST_LOG = 0.01  # as a standard deviation: below it, no two cases differ by 10%
LEAST_FOR_A_UNIT, MOST_FOR_A_UNIT = 0.25, 30  # standard deviations, between which a step is one unit


class Wording(NamedTuple):
    """What a coefficient tells: that a change raises or lowers a target. Or else a sentence of its own."""

    change: Text = ""
    target: Text = ""
    size: Operand = 1  # of the change, in the predictor's units
    size_in_words: Text = ""
    subject: Text = ""  # what grows likelier with the target, if that is plain
    where: str = ""  # it holds, if it is part of an interaction
    is_a_finding: bool = False  # by itself, about cases that occur
    sentence: Expr | None = None
    caution: str = ""  # why it means nothing by itself
    caution_applies: Expr | None = None  # where switches decide


def wordings(model: Model) -> list[Wording]:
    data, found, ties = model.data, [], ties_of(model.data)
    for group, subject in zip(model.equation_groups, model.contrasts, strict=True):
        for position, predictor in enumerate(data.predictors, start=group.start):
            tied = next(filter(None, (ties[part.variable] for part in predictor.parts if part.is_contrast)), [])
            wording = _wording(predictor, position, subject, model)._replace(caution=_caution(predictor, data))
            if _is_a_degree(predictor):
                wording = wording._replace(is_a_finding=False)
            found.append(_tied(wording, tied, model) if tied else wording)
    return found + [Wording(sentence=each) for each in model.cutpoint_readings()]


def _caution(predictor: Predictor, data: PreparedData) -> str:
    """For a coefficient that means nothing by itself."""
    repeats = [each for each in data.repeats if predictor in each.made_of and not each.is_reference]
    if repeats and not predictor.is_constant:
        left_out = listed((each.predictor.label for each in repeats), most=3)
        return f"Its effect cannot be told apart from that of {left_out}, which the model leaves out."
    if _is_a_degree(predictor):
        return "It cannot change while the other degrees stay the same, so read the marginal effect instead."
    return ""


def _is_a_degree(predictor: Predictor) -> bool:
    return any(len(part.variable.degrees) > 1 for part in predictor.parts)


def _wording(predictor: Predictor, position: int, subject: Text, model: Model) -> Wording:
    data, has_odds = model.data, model.has_odds_ratios
    b = names.COEFFICIENTS[0, position]
    changes = [part for part in predictor.parts if part.is_contrast]
    where = [part.label for part in predictor.parts if not part.is_contrast]
    references = (each.predictor for each in data.repeats if each.is_reference)
    reference = next((each for each in references if each.term == predictor.term), None)
    if not changes and not reference:
        opening = f"Where {listed(where)} and every other term is 0" if where else "With every other term at 0"
        figure = join(IF(b <= -0.0005, "−", ""), FIXED(ABS(b), 3))  # a zero gets no sign
        scale = "the log-odds of " + subject + " are" if has_odds else "the index for " + subject + " is"
        return Wording(sentence=join(f"{opening}, " + scale + " ", figure, *model.at_intercept(b), "."))

    wider = (variables for term, variables in data.all_terms.items() if set(term) > set(predictor.term))
    partners = dict.fromkeys(each for variables in wider for each in variables if each.node not in predictor.term)
    steps = [_step(part, data, is_alone=len(changes) == 1) for part in changes]
    if reference:  # of a full set of cells, one was left out
        steps, where = [(f"{listed(where)} (against {listed(p.label for p in reference.parts)})", None, "")], []
    where += [each.labels[each.reference] if each.number is None else f"{each.name} is 0" for each in partners]
    (first, *others), sizes, in_words = zip(*steps, strict=True)
    factors = [as_expr(size) for size in sizes if size]
    target = ("the odds of " if has_odds else "the index for ") + subject
    if others:
        first, target = listed(others), f"the {'odds ratio' if has_odds else 'effect on the index'} for {first}"
        first = first if len(others) == 1 else f"the interaction of {first}"
    first = f"where {listed(where)}, {first}" if where else first
    wholes = listed(dict.fromkeys(whole.name for part in changes for whole in containing(part.variable, data)))
    if wholes:
        is_step = any(part.variable.levels and containing(part.variable, data) for part in changes)
        first = f"beyond the effect of {wholes}, {first}" if is_step else f"with {wholes} held the same, {first}"
    if first.startswith(("where ", "with ", "beyond ", "an increase", "a 10%", "the interaction")):
        first = first[0].upper() + first[1:]
    size = multiplied(factors) if factors else 1
    amounts = (data.rows.floats(each.number) for each in partners if each.number is not None)
    occurs = all(each.min() <= 0 <= each.max() for each in amounts)
    in_brief = model.label(listed(filter(None, in_words)))
    return Wording(model.label(first), target, size, in_brief, "" if others else subject, listed(where), occurs)


def _tied(wording: Wording, tied: list[Variable], model: Model) -> Wording:
    """It can be read only while one of the variables that pin its own is switched off."""
    stay = f"{listed(each.name for each in tied)} stay{'s' if len(tied) == 1 else ''}"
    caution = f"It cannot change while {stay} the same, so read the marginal effect instead."
    numbers = (next(k for k, each in enumerate(model.data.predictors, 1) if tie.node in each.term) for tie in tied)
    are_on = list(filter(None, (switches.is_on(model, number) for number in numbers)))
    if are_on and not wording.caution:
        return wording._replace(caution=caution, caution_applies=all_of(are_on))
    return wording._replace(caution=caution, is_a_finding=False)


def _step(part: Part, data: PreparedData, is_alone: bool) -> tuple[str, Operand | None, str]:
    """A change in words, what it adds to the part if that is not 1, and that size in brief."""
    variable = part.variable
    if variable.step:
        return variable.step
    if variable.number is None:
        return f"{part.label} (against {as_text(variable.reference)})", None, ""
    if variable.levels:
        return f"{part.label} (1 against 0)" if variable.node.kind == "column" else part.label, None, ""
    node = variable.node.inner
    inside = node.arguments[0].label if node.arguments else part.label
    if inside.casefold() not in part.label.casefold():  # the recipe gave it another name
        inside += f" ({part.label})"
    spread = float(np.std(data.rows.floats(part.expr)))
    if node.is_call("log", "log2", "log10") and spread > NARROWEST_LOG:
        return f"a 10% increase in {inside}", to_base(Literal(1.1), node), "10%"
    if node.is_call("scale", "standardize") and all(values == (True,) for _, values in node.options):
        return f"an increase of one standard deviation in {inside}", None, ""
    # A unit, unless that is far too small or too large a step. In a product, two small steps would show nothing.
    is_unit = LEAST_FOR_A_UNIT <= spread < (MOST_FOR_A_UNIT if is_alone else 10)
    size = 1.0 if is_unit or not spread else 10.0 ** math.floor(math.log10(spread))
    change = f"an increase of {size:,.15g} in {part.label}"
    return (change, None, "") if size == 1 else (change, size, f"{size:,.15g}")
