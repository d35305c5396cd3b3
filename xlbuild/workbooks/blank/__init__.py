"""The workbook to paste data into: the usual sheets, with every row spare and every label a cell."""

from functools import partial

from xlbuild.families.model import TRIALS
from xlbuild.formula import Ref
from xlbuild.formula.functions import ABS, AND, ISNUMBER
from xlbuild.layout.formats import DECIMAL
from xlbuild.layout.frame import colour_tabs
from xlbuild.sheets import audit, curve, findings, newton, predict, ranks, results, validation, weights
from xlbuild.sheets import model as model_sheet
from xlbuild.workbooks.blank import columns, guide, paste, status
from xlbuild.workbooks.blank.template import template
from xlbuild.xlsx import ESTIMATE, Block, Book, Sheet, styles

_FIRST = [paste.NAME, results.NAME, predict.NAME, validation.NAME, guide.NAME]
_WORKING = [columns.NAME, paste.DATA, model_sheet.NAME, weights.NAME, newton.NAME, status.NAME, audit.NAME]
_ALWAYS_SHOWN = (paste.NAME, paste.DATA, columns.NAME, newton.NAME, TRIALS, guide.NAME)


def describe_blank(family: str, rows: int, predictors: int) -> Book:
    model = template(family, rows, predictors)
    book = Book(
        model.title,
        [*_FIRST, *_WORKING, findings.NAME, curve.NAME, ranks.NAME, *model.working_sheets],
        hides_unused=True,
    )
    for name, sheet in book.sheets.items():
        sheet.on_placing = partial(_placed, sheet, name not in _ALWAYS_SHOWN)
    for module in (paste, columns, model_sheet, weights, results, newton, predict, validation, status, audit, guide):
        module.describe(book.sheets[module.NAME], model)
    findings.close(book.sheets[findings.NAME])
    colour_tabs(book, [results.NAME, validation.NAME, guide.NAME], [paste.NAME, predict.NAME])
    return book


def _placed(sheet: Sheet, waits: bool, block: Block) -> Block:
    if block.style.number_format in (DECIMAL, ESTIMATE) and block.place.rows < 100:  # nobody knows the units yet
        cell = Ref(block.key).each
        sheet.highlight(cell, AND(ISNUMBER(cell), cell.ne(0), ABS(cell) < 0.001), styles.SCIENTIFIC)
    return status.withheld(block) if waits else block
