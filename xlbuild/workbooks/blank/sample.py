"""The Sample sheet: a small simulated table, to copy and try."""

import numpy as np

from xlbuild.formula import Place
from xlbuild.layout import Grid, heading, show_status
from xlbuild.names import defined
from xlbuild.workbooks.blank import paste
from xlbuild.workbooks.blank.room import Room
from xlbuild.xlsx import Content, Sheet, styles

NAME = "Sample"
MOST_ROWS, SEED = 150, 4


def describe(sheet: Sheet, room: Room) -> None:
    rows = min(MOST_ROWS, room.rows)
    columns = list(_simulated(rows).items())[: min(room.columns, room.terms + 1)]
    grid = Grid(sheet, 5, rows)
    for header, values in columns:
        grid.add(header, values, styles.FORMULA)
    table = Place(NAME, grid.header_row, 1, 1 + rows, len(columns))
    sheet.book.register(defined("SampleTable"), table)
    heading(
        sheet,
        "A sample to try",
        f"These loans are simulated. Copy {table.address()}, and paste it into {room.corner} on {paste.NAME}.",
    )
    sheet.least_widths |= dict.fromkeys(range(1, 9), 13)
    show_status(sheet)


def _simulated(rows: int) -> dict[str, Content]:
    """In an order of which any start fits a workbook with as many terms."""
    random = np.random.default_rng(SEED)
    age, income = random.integers(21, 70, rows), 100 * random.lognormal(6, 0.35, rows).round()
    owns, region = random.random(rows) < 0.5, random.choice(["North", "South", "West"], rows)
    log_odds = 2.6 - 0.02 * age - income / 20_000 - owns + 1.1 * (region == "South")
    defaults = random.random(rows) < 1 / (1 + np.exp(-log_odds))
    return {
        "default": np.where(defaults, "yes", "no").tolist(),
        "income": income,
        "age": age,
        "owns home": np.where(owns, "yes", "no").tolist(),
        "loan ID": [f"L{1001 + row}" for row in range(rows)],
        "region": region.tolist(),
    }
