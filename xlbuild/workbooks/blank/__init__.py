"""The workbook to paste data into: the usual sheets, with every row spare and every label a cell."""

from functools import partial

from xlbuild.families.model import TRIALS
from xlbuild.formula import Ref
from xlbuild.formula.functions import ABS, AND, IF, ISNUMBER, OR
from xlbuild.layout.formats import DECIMAL
from xlbuild.layout.frame import colour_tabs
from xlbuild.sheets import audit, curve, findings, margins, newton, ranks, weights
from xlbuild.sheets import model as model_sheet
from xlbuild.workbooks.blank import (
    columns,
    data,
    effects,
    guide,
    names,
    paste,
    predict,
    results,
    sample,
    status,
    summary,
    table,
    terms,
    validation,
)
from xlbuild.workbooks.blank.room import Room
from xlbuild.workbooks.blank.short_tables import shortened
from xlbuild.workbooks.blank.template import template, with_holdout
from xlbuild.xlsx import ESTIMATE, FITTING, RATIO, Block, Book, Sheet, styles

_TO_READ = [summary.NAME, table.NAME, results.NAME, effects.NAME, results.TESTS, validation.NAME, guide.NAME]
_TO_CHANGE = [paste.NAME, predict.NAME, validation.HOLDOUT]
_FIRST = [paste.NAME, summary.NAME, sample.NAME, *_TO_READ[1:], *_TO_CHANGE[1:]]
_WORKING = [columns.NAME, terms.NAME, data.NAME, model_sheet.NAME, weights.NAME, results.COVARIANCE, newton.NAME]
_WORKING += [status.NAME, audit.NAME, findings.NAME, margins.NAME, curve.NAME, ranks.NAME]
_ALWAYS_SHOWN = (paste.NAME, data.NAME, columns.NAME, terms.NAME, findings.NAME, newton.NAME, TRIALS, guide.NAME)
_LONGEST_REPORT = 120  # rows. Longer columns are working


def describe_blank(family: str, room: Room) -> Book:
    model = template(family, room)
    book = Book(model.title, [*_FIRST, *_WORKING, *model.working_sheets], hides_unused=True)
    sheets = book.sheets
    for sheet in sheets.values():
        sheet.on_placing = partial(_placed, sheet, room)
    paste.describe(sheets[paste.NAME], model, room)
    data.describe(sheets[data.NAME], room)
    for module in (model_sheet, weights, newton):
        module.describe(sheets[module.NAME], model)
    columns.describe(sheets[columns.NAME], room)
    working = terms.describe(sheets[terms.NAME], room)
    results.describe(sheets[results.NAME], model)
    effects.describe(sheets[effects.NAME], model)
    table.describe(sheets[table.NAME], model, working)
    predict.describe(sheets[predict.NAME], model, working)
    validation.describe(sheets[validation.NAME], model)
    status.describe(sheets[status.NAME], model)
    audit.describe(sheets[audit.NAME], with_holdout(model))
    summary.describe(sheets[summary.NAME], model)
    sample.describe(sheets[sample.NAME], room)
    guide.describe(sheets[guide.NAME], model)
    terms.close(sheets[terms.NAME])
    findings.close(sheets[findings.NAME])
    colour_tabs(book, [*_TO_READ, sample.NAME], _TO_CHANGE)
    return book


def _placed(sheet: Sheet, room: Room, block: Block) -> Block:
    _show_digits(sheet, block)
    if sheet.name != data.NAME:  # it comes before the columns of Model that it reads
        block = shortened(block, sheet.book, room)
    if sheet.name == validation.HOLDOUT:
        return status.withheld(block, until=AND(names.READY, names.HOLDOUT_SHARE > 0))
    return block if sheet.name in _ALWAYS_SHOWN else status.withheld(block)


def _show_digits(sheet: Sheet, block: Block) -> None:
    """Nobody knows the units yet, so a figure near 0, or an odds ratio near 1, gets its digits by a highlight."""
    if block.style.number_format not in (DECIMAL, ESTIMATE, FITTING, RATIO) or block.place.rows > _LONGEST_REPORT:
        return
    cell = Ref(block.key).each
    is_extreme = OR(ABS(cell) < 1e-5, ABS(cell) >= 1e5)
    is_near = OR(ABS(cell) < 0.001, ABS(cell - 1) < 0.001) if block.style.number_format == RATIO else ABS(cell) < 0.001
    for test, highlight in [(is_extreme, styles.SCIENTIFIC), (is_near, styles.MORE_DECIMALS)]:
        sheet.highlight(cell, IF(ISNUMBER(cell), AND(cell.ne(0), test), False), highlight)
