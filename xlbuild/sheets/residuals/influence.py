"""The rows that sway the fit most."""

from collections.abc import Mapping

from xlbuild import names
from xlbuild.families.model import Model
from xlbuild.formula import Ref
from xlbuild.formula.functions import IF, INDEX, LARGE, ROW, SMALL, SUMPRODUCT
from xlbuild.layout import Form
from xlbuild.names import COOKS_DISTANCE
from xlbuild.xlsx import FITTING

MOST_INFLUENTIAL = 10


def add_most_influential(form: Form, model: Model, shown: Mapping[str, tuple[Ref, str]]) -> None:
    keep = form.sheet.book.address(names.KEEP[0, 0]).rstrip("0123456789").replace("!", "'s column ")
    form.section(
        "The most influential rows",
        "Cook's distance measures how far the coefficients would move without a row. Check a row before you drop it.",
        f"To refit without it, set its Keep to 0 in {keep}. Newton refits at once; Solver must be run again.",
    )
    grid = form.grid(min(MOST_INFLUENTIAL, model.capacity), table="influential")
    place = grid.count("No.")
    distances = Ref("largest distances")
    rows = []
    for number in range(grid.rows):
        # Of rows that tie, the first comes first.
        above, below = distances[number, 0] * (1 + 1e-7), distances[number, 0] * (1 - 1e-7)
        ahead = SUMPRODUCT((distances > above) * 1)
        tied = IF((below <= COOKS_DISTANCE) * (above >= COOKS_DISTANCE) > 0, names.DATA_ROW, "")
        rows.append(SMALL(tied, place[number, 0] - ahead))
    position = grid.figures("Row in Data", rows, "0").each - ROW(names.KEEP[0, 0]) + 1
    grid.figure("Source row", INDEX(names.SOURCE_ROW, position, 1), "0")
    if model.data.identifier:
        identifier = Ref(f"data:{model.data.identifier.name}")
        grid.figure(model.data.identifier.name, INDEX(identifier, position, 1), "General")
    grid.figure("Cook's distance", LARGE(COOKS_DISTANCE, place.each), FITTING, distances)
    for header, (column, number_format) in shown.items():
        grid.figure(header, INDEX(column, position, 1), number_format)
    y, outcome = INDEX(names.OUTCOME, position, 1), model.data.outcome
    if model.recipe.trials:
        grid.figure("Observed share", y, "0.00%")
    else:
        grid.figure(outcome.name, INDEX(names.OUTCOME_LEVELS, y if outcome.first_code else y + 1, 1), "General")
