"""The rows that were left out: how many, why, and whether they differ from the rest."""

from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from xlbuild.design.merges import Merges
from xlbuild.design.outcome import Outcome
from xlbuild.design.rows import Rows
from xlbuild.design.syntax import Node, needed_columns
from xlbuild.design.translator import Translator
from xlbuild.errors import DataError, FormulaError, counted, listed
from xlbuild.formula import Floats, Kind
from xlbuild.reading import Column, spelled

FEWEST_BLANKS = 5  # a level with fewer would most likely separate the outcomes


def usable_rows(
    rows: Rows, outcome: Node, factors: Sequence[Node], frequencies: Collection[str], merges: Merges
) -> tuple[NDArray[np.bool_], list[str]]:
    """Which rows to keep, and a sentence on the rest if there are any."""
    required = _required_columns(outcome, factors)
    reasons = {f"blank {n}": c.blank for n, c in rows.columns.items() if n in required or n in frequencies}
    reasons |= {f"zero {n}": (c.values.numbers == 0) & ~c.blank for n, c in rows.columns.items() if n in frequencies}
    kept = np.ones(len(rows), bool)
    for dropped in reasons.values():
        kept &= ~dropped
    choosing = [node for node in (outcome, *factors) if any(each.is_call("ifelse") for each in node.walk())]
    if kept.any() and choosing:
        translator, judged = Translator(rows.taking(kept), merges), kept.copy()
        for name, rule in (pair for node in choosing for pair in translator.branch_rules(node)):
            dropped = reasons.get(f"blank {name}", np.zeros(len(rows), bool)).copy()
            dropped[judged] |= ~translator.rows.keeping([rule])
            reasons[f"blank {name}"] = dropped
            kept &= ~dropped
    if kept.all():
        return kept, []
    counts = sorted(((int(each.sum()), why) for why, each in reasons.items() if each.any()), key=lambda pair: -pair[0])
    causes = listed(f"{why} ({count:,})" for count, why in counts)
    note = f"{(~kept).sum():,} of {counted(len(kept), 'row')} left out: {causes}."
    if not kept.any():
        raise DataError(f"Too few rows: none of {rows.source} can be used. {note}")
    return kept, [note]


def _required_columns(outcome: Node, factors: Sequence[Node]) -> set[str]:
    """The columns that may not be blank. A blank is never a band of the outcome."""
    nodes = [outcome.arguments[0] if outcome.is_call("cut") else outcome, *factors]
    required = {name for node in nodes for name in needed_columns(node)}
    for node in (each for each in factors if each.is_call("is.na")):
        name = node.arguments[0]
        if name.value in required:
            message = (
                f"{node.text} would be constant, since another term leaves out the rows where {name.text} is blank. "
                f"To keep them, band it with cut({name.text}, ...) or write addNA({name.text})."
            )
            raise FormulaError(message, column=name.label)
    return required


def compare_outcomes(outcome: Outcome, kept: Floats, dropped: Floats, columns: Sequence[Column]) -> list[str]:
    """From the counts of each level among the rows kept and those left out."""
    if not dropped.any():
        return []
    inside, outside, overall = (counts / counts.sum() for counts in (kept, dropped, kept + dropped))
    level = max(outcome.modelled, key=lambda level: abs(inside[level] - outside[level]))
    event = outcome.event_of(level)
    notes = [f"The rate of {event} is {inside[level]:.1%} in the rows kept and {outside[level]:.1%} in those left out."]
    if rates_differ(kept, dropped):
        notes.append(
            f"The two differ: leaving those rows out moves the rate from {overall[level]:.1%} to {inside[level]:.1%}, "
            "so the model may mislead about cases with blanks."
        )
        gappy = (each for each in columns if each.blank.sum() >= FEWEST_BLANKS and not each.is_date)
        if worst := sorted(gappy, key=lambda each: -each.blank.sum())[:3]:
            swaps = listed(f"{_keeping_term(column)} for {spelled(column.name)}" for column in worst)
            notes.append(f"To keep such rows, give blanks a level of their own: write {swaps}.")
    return notes


def rates_differ(kept: Floats, dropped: Floats) -> bool:
    """By Pearson's chi-square."""
    if not dropped.any():
        return False
    table = np.array([kept, dropped])
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return bool(chdtrc(len(kept) - 1, ((table - expected) ** 2 / expected).sum()) < 0.05)


def _keeping_term(column: Column) -> str:
    if column.kind != Kind.NUMBER or len(column.levels) < 3:
        return f"addNA({spelled(column.name)})"
    numbers = column.values.numbers[~column.blank]
    quartiles = {float(f"{value:.3g}") for value in np.quantile(numbers, [0.25, 0.5, 0.75], method="lower")}
    inner = sorted(value for value in quartiles if numbers.min() <= value < numbers.max())
    breaks = inner or [float(column.levels[-2])]
    return f"cut({spelled(column.name)}, c(-Inf, {', '.join(f'{value:.15g}' for value in breaks)}, Inf))"
