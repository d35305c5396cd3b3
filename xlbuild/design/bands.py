"""cut(): a number's bands, as levels."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from xlbuild.design.factors import BLANK_LEVEL, Factor
from xlbuild.design.learning import rounded
from xlbuild.design.levels import relabelled
from xlbuild.design.syntax import Node
from xlbuild.errors import DataError, FormulaError
from xlbuild.formula import Expr, all_of, as_text
from xlbuild.formula.functions import ISNUMBER
from xlbuild.recipe import Level

if TYPE_CHECKING:
    from xlbuild.design.translator import Translator

MOST_BREAKS = 200


def cut(translator: Translator, call: Node) -> Factor:
    (variable,) = call.arguments
    translator.calculable(variable)
    (value,) = translator.comparable(variable)
    edges = _edges(translator, call, value)
    right, lowest = call.flag("right", True), call.flag("include.lowest", False)
    has_blanks = variable.kind == "column" and translator.rows.columns[str(variable.value)].blank.any()
    bands: dict[Level, Expr] = {}
    for position, (low, high) in enumerate(pairwise(edges)):
        has_low = not right or (lowest and position == 0)
        has_high = right or (lowest and position == len(edges) - 2)
        tests = [ISNUMBER(value)] if has_blanks else []
        if math.isfinite(low):
            tests.append(value >= low if has_low else value > low)
        if math.isfinite(high):
            tests.append(value <= high if has_high else value < high)
        bands[f"{'[' if has_low else '('}{edges[low]}, {edges[high]}{']' if has_high else ')'}"] = all_of(tests)
    bands = relabelled(bands, call)
    if has_blanks:
        bands[BLANK_LEVEL] = value.eq("")
    advice = "Widen the breaks" + ("" if lowest else f"; each band excludes its {'lower' if right else 'upper'} end")
    return Factor(variable.label, levels=translator.occupied(call, bands, advice))


def _edges(translator: Translator, call: Node, value: Expr) -> dict[float, str]:
    """From the lowest, each with its spelling."""
    breaks = call.option("breaks")
    edges = sorted({edge for edge in breaks if isinstance(edge, float)})
    if 2 < len(edges) == len(breaks) <= MOST_BREAKS:
        return {edge: as_text(edge).replace("INF", "Inf") for edge in edges}
    if len(edges) == len(breaks) == 1 and edges[0] in range(2, MOST_BREAKS):
        return _even_edges(translator, call, value, int(edges[0]))
    raise FormulaError(
        f"{call.text} needs three or more different breaks, as in cut(age, c(0, 30, 50, Inf)), or a number of bands."
    )


def _even_edges(translator: Translator, call: Node, value: Expr, count: int) -> dict[float, str]:
    """As R has them: the range in equal parts, and a thousandth of it more at each end."""
    values, _ = translator.sample(value, call)
    edges, span = np.linspace(values.min(), values.max(), count + 1), float(np.ptp(values))
    edges[[0, -1]] += [-span / 1000, span / 1000]
    digits, size = 3 - math.floor(math.log10(span / count)), float(np.abs(edges).max())
    spellings = {rounded(edge, size): as_text(round(float(edge), digits)) for edge in edges}
    if len(spellings) <= count:
        message = f"The values in {call.text} are too close together to band. Subtract a typical value."
        raise DataError(message, column=call.only_column)
    translator.notes[call] = f"{call.label} cuts the range of the rows in the fit into {count} bands of equal width."
    return spellings
