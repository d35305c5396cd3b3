"""The Ranks sheet: the rows in the model's order, which the ROC curve and the groups of Validation need."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from xlbuild import names
from xlbuild.families.model import NUMBER, Model
from xlbuild.formula import Expr, Operand, Ref, added, first_of
from xlbuild.formula.functions import (
    ABS,
    COUNT,
    FREQUENCY,
    IF,
    IFERROR,
    INDEX,
    INT,
    MATCH,
    MAX,
    PERCENTILE,
    RANK,
    ROUND,
    RUNNING_TOTAL,
    SMALL,
    SUM,
    SUMIF,
    SUMPRODUCT,
    TANH,
)
from xlbuild.layout import Grid, or_unavailable
from xlbuild.layout.formats import DECIMAL, ODDS, PERCENT, WHOLE
from xlbuild.names import defined
from xlbuild.sheets.quantiles import Summary, samples
from xlbuild.xlsx import styles

NAME = "Ranks"
RANK_UP_TO, EXACT_UP_TO = 500, 5_000  # rows. RANK costs time by their square, and ranking in runs by their power of 1.5
GROUPS, PLOTTED = 10, 200
# Both are odd, so that no edge falls on a value that many rows share. SUMIF is slower than FREQUENCY.
INTERVALS, BINS_IN_EACH, WEIGHTED_BINS_IN_EACH = 99, 51, 21
DIGITS, FAR = 11, 1e9
NUDGE = 2e-12  # finer than the scores are rounded, and coarser than any program's noise
TIE_BREAK = 2e-14  # a run's worth of these is under two nudges

SCORE = defined("Score")
_KNOTS = Ref("knots")


class Roc(NamedTuple):
    area: Expr
    largest_gap: Expr


def curve_of(part: str) -> tuple[Ref, Ref]:
    """The points of a part's ROC curve."""
    return Ref(f"ROC, {part}: x"), Ref(f"ROC, {part}: y")


def add_scores(grid: Grid, model: Model) -> None:
    """Rounded, so that rows that tie do so in every program."""
    score, name = model.ranking
    is_used = added(weights.each for weights in samples(model).values()) > 0
    grid.add(name, IFERROR(IF(is_used, ROUND(score, DIGITS), ""), ""), NUMBER, SCORE, "rounded")


def add_edges(grid: Grid, model: Model, part: str = "In the fit") -> Ref:
    """The deciles of one part, as the edges of groups that are closed on the right, with the outer ones open."""
    shares = [group / GROUPS for group in range(GROUPS + 1)]
    summary = Summary(SCORE, part=samples(model)[part], is_sifted=len(samples(model)) == 1)
    inner = summary.quantiles(shares[1:-1], f"The deciles of the index, {part.lower()}", model, grid.sheet.book)
    grid.add("Share", shares, styles.COUNTER.showing("0%"))
    cuts = grid.figures("Decile", [summary.lowest, *inner, summary.highest], DECIMAL)
    cut = cuts.each
    slack = (1 + ABS(cut)) / 10.0 ** (DIGITS + 1)
    edge = first_of((cut < cuts[0, 0] + slack, -FAR), (cut > cuts[GROUPS, 0] - slack, FAR), otherwise=cut + slack)
    return grid.figure("Edge", edge, "General")


def is_exact(model: Model) -> bool:
    return model.capacity <= EXACT_UP_TO


def add_rocs(grid: Grid, model: Model) -> tuple[dict[str, Roc], Grid]:
    """After the scores. Also gives the last table, for others to stand beside."""
    bins = WEIGHTED_BINS_IN_EACH if model.data.frequencies else BINS_IN_EACH
    count = grid.rows if is_exact(model) else INTERVALS * bins
    rank = _add_ranks(grid) if is_exact(model) else _add_bins(grid, bins)
    parts = {
        f"{part}: {kind}": (weights, y)
        for part, weights in samples(model).items()
        for kind, y in [("events", 1), ("others", 0)]
    }
    amounts = {
        header: grid.add(header, weights.each * (names.OUTCOME.each if y else 1 - names.OUTCOME.each), _COUNT)
        for header, (weights, y) in (parts.items() if model.data.frequencies else ())
    }
    table = grid if is_exact(model) else _add_knots(grid)
    table = table.beside(count, "From the highest rank down")
    number = table.count("Rank" if is_exact(model) else "Bin")
    columns = []
    for header, (weights, y) in parts.items():
        if amounts:
            formula = SUMIF(rank, number.each, amounts[header])
        else:
            formula = FREQUENCY(IF(weights * names.OUTCOME.eq(y) > 0, rank, ""), number)
        columns.append(table.figure(header, formula, WHOLE))
    totals = [
        table.add(f"{header} so far", RUNNING_TOTAL(each.each), _COUNT)
        for header, each in zip(parts, columns, strict=True)
    ]
    return _add_curves(table, samples(model), columns, totals, COUNT(SCORE) if is_exact(model) else count)


_COUNT = styles.FORMULA.showing(WHOLE)


def _add_ranks(grid: Grid) -> Ref:
    if grid.rows <= RANK_UP_TO:
        rank = IF(SCORE.each.eq(""), "", RANK(SCORE.each, SCORE))
        return grid.add("Rank", rank, styles.FORMULA, equation="1 is highest")
    grid.sheet.put(
        5, 1, "RANK is slow on many rows. So each short block is sorted, and all rows are counted into it.", styles.NOTE
    )
    runs = grid.runs(math.isqrt(grid.rows) // 2)
    heights = [run.stop - run.start for run in runs]
    place = grid.add("Place in its block", np.concatenate([np.arange(1, n + 1) for n in heights]), styles.COUNTER)
    # Programs disagree on which of two equal bins takes the count, so ties are parted.
    places = [(run, place[run, :].each) for run in runs]
    steps = [IFERROR(SMALL(SCORE[run, :], k) + k * TIE_BREAK, FAR + k) for run, k in places]
    steps_up = grid.stack("The block, sorted", steps, NUMBER.showing(ODDS), heights)
    gaps = [or_unavailable(FREQUENCY(SCORE, steps_up[run, :])) for run in runs]
    counts = grid.stack("Of all rows, those since the last", gaps, _COUNT, heights)
    total = grid.sheet.put(grid.header_row - 1, grid.column, COUNT(SCORE), styles.EQUATION.showing('"of "#,##0'))
    ranks = []
    for run in runs:
        own = SCORE[run, :].each
        not_above = SUMPRODUCT((steps_up[run, :] <= own + 2 * NUDGE) * counts[run, :])
        ranks.append(IF(own.eq(""), "", total + 1 - not_above))
    return grid.stack("Rank, 1 is highest", ranks, styles.FORMULA, heights)


def _add_bins(grid: Grid, bins: int) -> Ref:
    """Nearly a rank: the interval between two percentiles that a row is in, and how far along it."""
    grid.only_if, scaled = SCORE.each.ne(""), TANH(SCORE.each / 2)
    interval = grid.add("Interval", MATCH(scaled, _KNOTS, 1), styles.FORMULA, equation="of tanh(z / 2)").each
    start, end = INDEX(_KNOTS, interval, 1), INDEX(_KNOTS, interval + 1, 1)
    along = INT(bins * (scaled - start) / (end - start))
    ranks = grid.add("Bin", bins * (INTERVALS + 1 - interval) - along, styles.FORMULA, equation="1 is highest")
    grid.only_if = None
    return ranks


def _add_knots(grid: Grid) -> Grid:
    """Closer together in the tails, where rare events gather."""
    table, steps = grid.beside(INTERVALS + 1, "The intervals"), np.linspace(0, 1, INTERVALS + 1)
    share = table.add("Share", ((1 - np.cos(np.pi * steps)) / 2).round(6), styles.COUNTER.showing(PERCENT)).each
    nudge = table.add("Tie-breaker", (2 * steps - 1) * NUDGE, styles.COUNTER.showing("0.0E+00")).each
    table.figure("Start", TANH(PERCENTILE(SCORE, share) / 2) + nudge, DECIMAL, _KNOTS)
    return table


def _add_curves(
    table: Grid, parts: Mapping[str, Ref], columns: list[Ref], totals: list[Ref], last: Operand
) -> tuple[dict[str, Roc], Grid]:
    points = min(table.rows, PLOTTED)
    plot = table.beside(points + 1, "The ROC curve")
    point = plot.add("Point", np.arange(points + 1), styles.COUNTER).each
    rank = plot.add("Down to", INT(point * last / points), styles.FORMULA).each
    rocs = {}
    for number, part in enumerate(parts):
        (events, others), (hits, alarms) = columns[2 * number : 2 * number + 2], totals[2 * number : 2 * number + 2]
        for header, so_far, name in zip(
            ["1 − specificity", "sensitivity"], [alarms, hits], curve_of(part), strict=True
        ):
            share = IF(rank > 0, INDEX(so_far, rank, 1), 0) / so_far[table.rows - 1, 0]
            plot.figure(f"{part}: {header}", share, PERCENT, name)
        # Each other row is outranked by the events above it, and by half of those that it ties with.
        area = SUMPRODUCT(others, hits - events / 2) / SUM(events) / SUM(others)
        rocs[part] = Roc(area, MAX(ABS(hits / SUM(events) - alarms / SUM(others))))
    return rocs, plot
