"""The bins of greatest information value, by dynamic programming over fine classes that lie in order."""

import numpy as np

from xlbuild.formula import Floats

LEAST_SHARE = 0.05  # of the rows, in each bin
# A turn is clearly better if its gain in information value, as a chi-square, is far beyond chance.
# A smaller chi-square will do if the gain is also a good share of the whole.
FAR_BEYOND_CHANCE, BEYOND_CHANCE, GOOD_SHARE = 20, 8, 0.1

RISING, FALLING, PEAK, VALLEY = DIRECTIONS = "rising", "falling", "peak", "valley"
# A chain that has turned was rising or falling before. By position in DIRECTIONS:
_BEFORE_TURN, _RISES = np.array([0, 1, 0, 1]), np.array([True, False, False, True])


def best_starts(events: Floats, others: Floats, totals: tuple[float, float], direction: str | None) -> list[int]:
    """The classes that start a bin, but for the first. `totals` are the events and others of all the rows."""
    rates, values = _of_every_run(events, others, totals)
    count = len(events)
    # For each direction, the best chain of bins whose last runs from class i to just before class j.
    best = np.full((len(DIRECTIONS), count + 1, count + 1), -np.inf)
    best[:, 0] = values[0]
    earlier = np.zeros(best.shape, np.intp)
    for i in np.flatnonzero(np.isfinite(values[0, :-1])):
        before, after = rates[:i, i, None], rates[i, i + 1 :]
        allowed = np.where(_RISES[:, None, None], before < after, before > after)
        chains = np.where(allowed, np.maximum(best[:, :i, i], best[_BEFORE_TURN, :i, i])[:, :, None], -np.inf)
        earlier[:, i, i + 1 :] = chains.argmax(axis=1)
        best[:, i, i + 1 :] = chains.max(axis=1) + values[i, i + 1 :]

    reached = best[:, :, count].max(axis=1)
    if not np.isfinite(reached).any():
        return []
    way = _chosen(reached, totals) if direction is None else _at_most(direction, reached)
    starts, start, end = [], int(best[way, :, count].argmax()), count
    while start:
        starts.append(start)
        start, end = int(earlier[way, start, end]), start
        if best[_BEFORE_TURN[way], start, end] > best[way, start, end]:
            way = _BEFORE_TURN[way]
    return starts[::-1]


def _of_every_run(events: Floats, others: Floats, totals: tuple[float, float]) -> tuple[Floats, Floats]:
    """From class i to just before class j: the event's rate, and the information value if the run may be a bin."""
    so_far = np.cumsum([[0, *events], [0, *others]], axis=1)
    bad, good = so_far[:, None, :] - so_far[:, :, None]
    may_be = (bad > 0) & (good > 0) & (bad + good >= LEAST_SHARE * sum(totals))
    with np.errstate(all="ignore"):
        bad_share, good_share = bad / totals[0], good / totals[1]
        return bad / (bad + good), np.where(may_be, (good_share - bad_share) * np.log(good_share / bad_share), -np.inf)


def _at_most(direction: str, reached: Floats) -> int:
    """A peak or a valley may lie at either end."""
    ways = [DIRECTIONS.index(each) for each in (direction, *((RISING, FALLING) if direction in (PEAK, VALLEY) else ()))]
    return max(ways, key=reached.__getitem__)


def _chosen(reached: Floats, totals: tuple[float, float]) -> int:
    monotone, turning = int(reached[:2].argmax()), 2 + int(reached[2:].argmax())
    gain = reached[turning] - reached[monotone]
    chi_square = gain * totals[0] * totals[1] / sum(totals)
    needed = BEYOND_CHANCE if gain > GOOD_SHARE * reached[monotone] else FAR_BEYOND_CHANCE
    return turning if chi_square > needed else monotone
