"""Names in a given order, joined into one cell."""

from xlbuild.formula import Expr, Operand, Ref, join
from xlbuild.formula.functions import AND, IF, INDEX, LEN, MAX, OR, RUNNING_TOTAL, SUMPRODUCT
from xlbuild.layout import Form
from xlbuild.sheets.findings import WORDS
from xlbuild.xlsx import styles

MOST_LISTED, LONGEST_LIST = 10, 110  # names, and characters


def position_of(place: Operand, places: Ref, numbers: Ref) -> Expr:
    """The number of the row that has this place, or 0. ironcalc's MATCH fails on a lone cell."""
    return SUMPRODUCT(places.eq(place) * numbers)


def if_found(position: Expr, figure: Expr) -> Expr:
    return IF(position > 0, figure, "")


def add_list(form: Form, title: str, names: Ref, places: Ref, numbers: Ref) -> Ref:
    """As many as fit in a cell, and a count of the rest. A name may hold commas."""
    form.section(title)
    grid = form.grid(min(form.sheet.book.place(numbers).rows, MOST_LISTED))
    number, count = grid.count("No.").each, MAX(places)
    at = position_of(number, places, numbers)
    name = grid.add("Name", if_found(at, INDEX(names, at, 1)), styles.LABEL).each
    length = grid.add("Characters so far", RUNNING_TOTAL(LEN(name) + 2), styles.FORMULA).each
    fits = AND(number <= count, OR(number.eq(1), length <= LONGEST_LIST))
    pieces = grid.add("In the list", IF(fits, join(IF(number.eq(1), "", "; "), name), ""), WORDS)
    rest = count - SUMPRODUCT(1 * pieces.ne(""))
    whole = join(*(pieces[row, 0] for row in range(grid.rows)), IF(rest > 0, join("; and ", rest, " more"), ""))
    return form.add("The list", whole, styles.VERDICT.spilling())
