"""Sums over the rows that stop early while the table is short.

A range that ends at INDEX would do it for any length, but ironcalc takes none.
"""

from dataclasses import replace

from xlbuild.families.model import TRIALS
from xlbuild.formula import Expr, Place, Ref, references
from xlbuild.formula.functions import IF, MATCH, MMULT, PERCENTILE, SUMPRODUCT
from xlbuild.formula.nodes import Call, map_references, parts_of
from xlbuild.layout import HEADER_ROW
from xlbuild.names import DEVIANCE_RESIDUALS, PEARSON_RESIDUALS, WEIGHT_MATRIX
from xlbuild.sheets import data, margins, model
from xlbuild.sheets.ranks import SCORE
from xlbuild.workbooks.blank.names import FEW_ROWS
from xlbuild.workbooks.blank.room import Room
from xlbuild.xlsx import Block, Book

_COSTLY = (MMULT, SUMPRODUCT, MATCH, PERCENTILE)
_ROW_SHEETS = (data.NAME, model.NAME, margins.NAME, TRIALS)
_ROWS_ON_RANKS = {each.key for each in (SCORE, PEARSON_RESIDUALS, DEVIANCE_RESIDUALS)}


def few_rows(room: Room) -> int:
    return max(room.rows // 8, 5)


def shortened(block: Block, book: Book, room: Room) -> Block:
    """Data and Model must be described before what sums over them."""

    def has_every_row(place: Place) -> bool:
        return (place.row, place.rows) == (HEADER_ROW + 1, room.rows)

    def is_whole_column(ref: Ref) -> bool:
        if ref.moves_down or not book.has(ref) or not has_every_row(place := book.place(ref)):
            return False
        return place.sheet in _ROW_SHEETS or ref.key in _ROWS_ON_RANKS

    formula, read = block.content, {ref.key for ref in block.reads}
    if not isinstance(formula, Expr) or has_every_row(block.place) or read & {FEW_ROWS.key, WEIGHT_MATRIX.key}:
        return block
    costly = (part for part in parts_of(formula) if isinstance(part, Call) and part.function in _COSTLY)
    if not any(is_whole_column(ref) for part in costly for ref in references(part)):
        return block
    short = map_references(formula, lambda ref: ref[: few_rows(room), ref.window[1]] if is_whole_column(ref) else ref)
    return replace(block, content=IF(FEW_ROWS, short, formula))
