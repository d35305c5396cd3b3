"""A sentence for each coefficient, which follows the numbers."""

import math

import numpy as np

from xlbuild import names
from xlbuild.design import Part, Predictor, PreparedData, Variable
from xlbuild.design.arithmetic import to_base
from xlbuild.errors import listed
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Literal, Operand, Text, all_of, as_text, first_of, join
from xlbuild.formula.functions import ABS, EXP, FIXED, IF
from xlbuild.layout import in_percent
from xlbuild.sheets import switches
from xlbuild.sheets.results.ties import containing, ties_of

_NEGLIGIBLE = 0.0005  # it would show as 0.0% or 0.000
_VAST = 6.9  # as log-odds: about a thousandfold


def readings(model: Model) -> list[Expr]:
    data, sentences, ties = model.data, [], ties_of(model.data)
    for group, subject in zip(model.equation_groups, model.contrasts, strict=True):
        for position, predictor in enumerate(data.predictors, start=group.start):
            tied = next(filter(None, (ties[part.variable] for part in predictor.parts if part.is_contrast)), [])
            sentence = _caution(predictor, data) or _reading(predictor, position, subject, model)
            sentences.append(_unless_tied(sentence, tied, model))
    return sentences + model.cutpoint_readings()


def _caution(predictor: Predictor, data: PreparedData) -> Expr | None:
    """For a coefficient that means nothing by itself."""
    repeats = [each for each in data.repeats if predictor in each.made_of and not each.is_reference]
    if repeats and not predictor.is_constant:
        left_out = listed((each.predictor.label for each in repeats), most=3)
        return Literal(f"Its effect cannot be told apart from that of {left_out}, which the model leaves out.")
    if any(len(part.variable.degrees) > 1 for part in predictor.parts):
        return Literal("It cannot change while the other degrees stay the same, so read the marginal effect instead.")
    return None


def _reading(predictor: Predictor, position: int, subject: Text, model: Model) -> Expr:
    data, has_odds = model.data, model.has_odds_ratios
    b: Expr = names.COEFFICIENTS[0, position]
    changes = [part for part in predictor.parts if part.is_contrast]
    where = [part.label for part in predictor.parts if not part.is_contrast]
    references = (each.predictor for each in data.repeats if each.is_reference)
    reference = next((each for each in references if each.term == predictor.term), None)
    if not changes and not reference:
        opening = f"Where {listed(where)} and every other term is 0" if where else "With every other term at 0"
        figure = join(IF(b < -_NEGLIGIBLE, "−", ""), FIXED(ABS(b), 3))
        scale = "the log-odds of " + subject + " are" if has_odds else "the index for " + subject + " is"
        return join(f"{opening}, " + scale + " ", figure, *model.at_intercept(b), ".")

    wider = (variables for term, variables in data.all_terms.items() if set(term) > set(predictor.term))
    partners = dict.fromkeys(each for variables in wider for each in variables if each.node not in predictor.term)
    steps = [_step(part, data, is_alone=len(changes) == 1) for part in changes]
    if reference:  # of a full set of cells, one was left out
        steps, where = [(f"{listed(where)} (against {listed(p.label for p in reference.parts)})", None)], []
    where += [each.labels[each.reference] if each.number is None else f"{each.name} is 0" for each in partners]
    (first, *others), sizes = zip(*steps, strict=True)
    for size in filter(None, sizes):
        b = b * size
    target = ("the odds of " if has_odds else "the index for ") + subject
    if others:
        first, target = listed(others), f"the {'odds ratio' if has_odds else 'effect on the index'} for {first}"
        first = first if len(others) == 1 else f"the interplay of {first}"
    first = f"where {listed(where)}, {first}" if where else first
    wholes = listed(dict.fromkeys(whole.name for part in changes for whole in containing(part.variable, data)))
    if wholes:
        is_step = any(part.variable.levels and containing(part.variable, data) for part in changes)
        first = f"beyond the effect of {wholes}, {first}" if is_step else f"with {wholes} held the same, {first}"
    if first.startswith(("where ", "with ", "beyond ", "an increase", "a 10%", "the interplay")):
        first = first[0].upper() + first[1:]
    amount: Operand = FIXED(ABS(b), 3)
    if has_odds:
        amount = first_of(
            (b > _VAST, "over 99,000%"), (b < -_VAST, "over 99.8%"), otherwise=in_percent(ABS(EXP(b) - 1))
        )
    moves = join(IF(b > 0, " raises ", " lowers "), target + " by ", amount)
    doubt = IF(names.P_VALUES[0, position] < names.SIGNIFICANCE_LEVEL, ".", ", which may be chance.")
    return join(
        model.label(first),
        IF(
            ABS(b) < _NEGLIGIBLE,
            " changes " + target + f" by less than {'0.1%' if has_odds else '0.001'}.",
            join(moves, doubt),
        ),
    )


def _unless_tied(sentence: Expr, tied: list[Variable], model: Model) -> Expr:
    """The sentence stands only while one of the variables that pin its own is switched off."""
    if not tied:
        return sentence
    stay = f"{listed(each.name for each in tied)} stay{'s' if len(tied) == 1 else ''}"
    caution = Literal(f"It cannot change while {stay} the same, so read the marginal effect instead.")
    numbers = (next(k for k, each in enumerate(model.data.predictors, 1) if tie.node in each.term) for tie in tied)
    are_on = list(filter(None, (switches.is_on(model, number) for number in numbers)))
    return IF(all_of(are_on), caution, sentence) if are_on else caution


def _step(part: Part, data: PreparedData, is_alone: bool) -> tuple[str, Operand | None]:
    """A change in words, and what it adds to the part if that is not 1."""
    variable = part.variable
    if variable.step:
        return variable.step
    if variable.number is None:
        return f"{part.label} (against {as_text(variable.reference)})", None
    if variable.levels:
        return f"{part.label} (1 against 0)" if variable.node.kind == "column" else part.label, None
    node = variable.node.inner
    if node.is_call("log", "log2", "log10"):
        return f"a 10% increase in {node.arguments[0].label}", to_base(Literal(1.1), node)
    if node.is_call("scale", "standardize") and all(values == (True,) for _, values in node.options):
        return f"an increase of one standard deviation in {node.arguments[0].label}", None
    # A unit, unless that is far too small or too large a step. In a product, two small steps would show nothing.
    spread = float(np.std(data.rows.floats(part.expr)))
    size = 1.0 if 0.25 <= spread < (300 if is_alone else 10) or not spread else 10.0 ** math.floor(math.log10(spread))
    return f"an increase of {size:,.15g} in {part.label}", None if size == 1 else size
