"""The observations that are held out of the fit, to test it: a random share, or those that meet a condition."""

import numpy as np

from xlbuild.design.conditions import meeting, read_condition
from xlbuild.design.outcome import Outcome
from xlbuild.design.rows import Rows
from xlbuild.design.syntax import Node
from xlbuild.errors import OptionError, counted, quoted
from xlbuild.formula import Floats
from xlbuild.reading.numbers import readings
from xlbuild.recipe import Recipe

DEFAULT_SEED = 1
MOST_TO_DRAW_FROM = 10**9  # numpy's limit


def read_holdout(holdout: float | str) -> float | Node:
    """A share, or a condition."""
    if isinstance(holdout, str) and not readings(holdout.strip()):
        return read_condition(holdout, "holdout", "a share, such as 0.3, or a condition")
    share = min(readings(holdout.strip()).values()) if isinstance(holdout, str) else holdout
    if not 0 < share < 1:
        message = f"--holdout takes a share between 0 and 1, such as 0.3 or 30%, not {quoted(share)}."
        raise OptionError(message, option="holdout")
    return share


def held_out(split: float | Node, rows: Rows, copies: Floats, outcome: Outcome, recipe: Recipe) -> Floats:
    """How many of each row's `copies`."""
    if isinstance(split, Node):
        held = copies * meeting(split, rows)
    else:
        strata = np.zeros(len(rows)) if recipe.trials else rows.floats(outcome.code)
        held = drawn(split, _seed(recipe), strata, copies)
    if not held.any() or (held == copies).all():
        message = (
            f"--holdout {quoted(recipe.holdout)} holds out {'all' if held.any() else 'none'} of the "
            f"{counted(len(rows), 'row')}. It must leave some to fit and some to test."
        )
        raise OptionError(message, option="holdout")
    return held


def drawn(share: float, seed: int, strata: Floats, frequencies: Floats) -> Floats:
    """How many of each row's observations: the same share of every stratum, with at least one left to fit."""
    if frequencies.sum() >= MOST_TO_DRAW_FROM:
        message = f"--holdout draws from at most {MOST_TO_DRAW_FROM:,} observations. Give it a condition."
        raise OptionError(message, option="holdout")
    random, held = np.random.default_rng(seed), np.zeros(len(strata))
    for stratum in np.unique(strata):
        within = strata == stratum
        counts = frequencies[within].astype(np.int64)
        held[within] = random.multivariate_hypergeometric(counts, min(round(share * counts.sum()), counts.sum() - 1))
    return held


def _seed(recipe: Recipe) -> int:
    return DEFAULT_SEED if recipe.seed is None else recipe.seed


def holdout_note(held: Floats, recipe: Recipe) -> str:
    if not held.any():
        message = (
            "No held-out row can be scored: each has a level or a blank that the rows of the fit lack. "
            "If --holdout splits on a predictor with levels, take that predictor out of the model."
        )
        raise OptionError(message, option="holdout")
    assert recipe.holdout is not None
    split = read_holdout(recipe.holdout)
    if isinstance(split, Node):
        which = f"those where {str(recipe.holdout).strip()}"
    else:
        which = f"{100 * split:.4g}%{'' if recipe.trials else ' of each outcome'}, drawn with seed {_seed(recipe)}"
    count = counted(held.sum(), "more observation" if recipe.weights else "more row")
    return f"{count} held out of the fit, to test it: {which}."


def unscorable_notes(count: int, cause: str) -> list[str]:
    return [f"{counted(count, 'held-out row')} left out, for {cause} that the model cannot score."] if count else []
