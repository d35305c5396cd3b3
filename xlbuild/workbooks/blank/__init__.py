"""The workbook to paste data into: the usual sheets, with every row spare and every label a cell."""

from xlbuild.families import FAMILIES
from xlbuild.sheets import audit, curve, model, newton, predict, ranks, results, validation, weights
from xlbuild.workbooks.blank import columns, guide, paste, status
from xlbuild.workbooks.blank.labels import hide_unused
from xlbuild.workbooks.blank.template import template
from xlbuild.xlsx.book import Book

_FIRST = [paste.NAME, results.NAME, predict.NAME, validation.NAME, guide.NAME]
_WORKING = [
    columns.NAME,
    paste.DATA,
    model.NAME,
    weights.NAME,
    newton.NAME,
    status.NAME,
    audit.NAME,
    curve.NAME,
    ranks.NAME,
]


def describe_blank(family_name: str, rows: int, predictors: int) -> Book:
    blank = template(family_name, rows, predictors)
    family = FAMILIES[family_name](blank)
    book = Book(blank.title, [*_FIRST, *_WORKING, *family.working_sheets])
    for module in (paste, columns, model, weights, results, newton, predict, validation, status, audit, guide):
        module.describe(book.sheets[module.NAME], blank, family)
    status.withhold(book)
    hide_unused(book)
    blank.labels.make_live(book)
    return book
