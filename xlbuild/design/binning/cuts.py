"""The round numbers at which a column may be cut."""

import numpy as np

from xlbuild.formula import Floats

FINE_CLASSES = 100
_DIGITS = 13  # beneath the largest number's first


def round_cuts(ordered: Floats) -> Floats:
    """For sorted numbers, the roundest near each fine quantile. A cut belongs to the bin above it."""
    distinct = ordered[np.concatenate([[True], ordered[1:] > ordered[:-1]])] if len(ordered) else ordered
    if len(distinct) < 2:
        return np.zeros(0)
    if len(distinct) <= FINE_CLASSES:
        return _roundest(distinct[:-1], distinct[1:])
    bounds = np.unique(ordered[((np.arange(FINE_CLASSES) + 0.5) / FINE_CLASSES * len(ordered)).astype(np.intp)])
    # A value that many rows share, as 0 often is, may also have a bin to itself.
    shared = np.searchsorted(ordered, distinct, "right") - np.searchsorted(ordered, distinct)
    common = np.flatnonzero(shared * FINE_CLASSES >= len(ordered))
    gaps = np.unique(np.clip([common - 1, common], 0, len(distinct) - 2))
    return _roundest(np.concatenate([bounds[:-1], distinct[gaps]]), np.concatenate([bounds[1:], distinct[gaps + 1]]))


def _roundest(above: Floats, up_to: Floats) -> Floats:
    """In each interval, the number that the largest step of 1, 5, 10, 50 and so on reaches."""
    largest = np.floor(np.log10(np.maximum(np.abs(above), np.abs(up_to)))) + 1
    steps = np.repeat(10.0 ** (largest[:, None] - np.arange(_DIGITS + 1)), 2, axis=1) / np.tile([1, 2], _DIGITS + 1)
    multiples = np.floor(up_to[:, None] / steps + 1e-9) * steps
    fits = multiples > above[:, None] + 1e-9 * steps
    found = multiples[np.arange(len(above)), fits.argmax(axis=1)][fits.any(axis=1)]
    return np.unique([float(f"{cut:.14g}") + 0.0 for cut in found])
