"""Each fault of a pasted table is named, and no result shows until it is mended."""

import numpy as np
import pandas as pd
import pytest
from pasting import (
    EVENT,
    READ,
    Live,
    agrees,
    cells_of,
    changed,
    is_withheld,
    pasting,
    table,
)
from support import in_running_libreoffice, loans, shared


def with_totals(columns):
    return pd.concat([table(), table()[columns].sum().to_frame().T])


FAULTS = {
    "Nothing is pasted yet": lambda: {},
    "beyond the area, in row 140": lambda: cells_of(loans(131)[["default", "age"]]),
    "beyond the area, in column J": lambda: changed(a=1, b=2, c=3, d=4, e=5),
    "There is data beyond the area. The table must start in B9 and end by I139": lambda: (
        changed() | {(400, 9): "stray"}
    ),
    "beyond the area, in column A": lambda: cells_of(table(), left=1),
    "moved or overwritten": lambda: cells_of(table(), top=3, left=1),
    "Row 9 holds data": lambda: {cell: value for cell, value in cells_of(table(), top=8).items() if cell[0] > 8},
    "Column C has no header": lambda: changed() | {(9, 3): None},
    "Column F has no values": lambda: changed() | {(4, 6): "number"},
    '"Result" above column C is not a role': lambda: changed() | {(4, 3): "Result"},
    '"pay" (column F) holds numbers stored as text, first in row 10': lambda: changed(
        pay=table().income.map("${:,.0f}".format)
    ),
    '"rate" (column F) holds numbers stored as text': lambda: changed(rate=["5%", "10%", "12.5 %"] * 40),
    '"size" (column F) holds numbers stored as text': lambda: changed(size=table().income.map("{:.2e}".format)),
    '"dose" (column F) holds "<5" among numbers': lambda: changed(
        dose=["<5", "n/a", "refused", "DK"] * 5 + [*range(100)]
    ),
    'Row 131 looks like a row of totals or means: "name" (column F) says "Median"': lambda: (
        changed(name=[f"case {row}" for row in range(120)])
        | {(131, 2): 1, (131, 3): 40, (131, 4): 9, (131, 5): "no", (131, 6): "Median"}
    ),
    '"owner" (column E) says "Total"': lambda: changed() | {(130, 5): "Total"},
    "Column C has no header in row 9. Paste with the headers, and no title": lambda: (
        cells_of(table(), top=11) | {(9, 2): "My survey"}
    ),
    '"default" (column B) holds "NA" in row 10': lambda: changed() | {(10, 2): "NA"},
    "a later row repeats the headers": lambda: changed() | {(60, 2): "default"},
    "has several events": lambda: changed() | {(7, 2): 1, (7, 3): 0},
    "Several columns have the role outcome": lambda: changed() | {(4, 2): "outcome", (4, 5): "outcome"},
    'No column is the outcome. Choose the role outcome above one of these: "owner".': lambda: (
        changed() | {(4, 2): "skip"}
    ),
    "No column has exactly two values": lambda: cells_of(table()[["age", "income"]]),
    "No column is a predictor": lambda: cells_of(table()[["default"]]),
    'Row 130 looks like a row of totals: in "default"': lambda: cells_of(with_totals(["default", "age", "income"])),
    'Row 130 looks like a row of totals: in "income"': lambda: cells_of(with_totals(["income"])),
    '"age" (column C) has over 12 values': lambda: changed() | {(4, 3): "categories"},
    '"owner" (column E) holds "no" among numbers': lambda: changed(owner=["no", "yes"] * 60) | {(4, 5): "number"},
    '"kids" (column F) holds "3+" among numbers': lambda: changed(kids=[0, 1, 2, "3+"] * 30),
    '"income" (column D) holds "unknown" among numbers': lambda: changed(
        income=table().income.astype(object).where(np.arange(120) % 2 > 0, "unknown")
    ),
    '"owner" (column E) holds "NA" in row 15. If that means blank': lambda: changed() | {(15, 5): "NA"},
    '"age" (column C) holds an error value, first in row 77': lambda: changed() | {(77, 3): "#VALUE!"},
    'The reference "maybe" above "owner" (column E) is not its value': lambda: changed() | {(6, 5): "maybe"},
    'The reference "30" above "age" (column C) needs the role categories': lambda: changed() | {(6, 3): 30},
    '"owner = a few" has one outcome only, in 1 row of the fit. On Paste': lambda: changed() | {(40, 5): "a few"},
    'the columns take 9, and there is room for 8. Choose skip above some. These take most: "g" (6)': lambda: changed(
        g=list("abcdefgg") * 15
    ),
    '"age" (column C) holds numbers stored as text, first in row 10': lambda: changed(age=table().age.astype(str)),
    '"age" (column C) holds numbers stored as text, first in row 31': lambda: changed() | {(31, 3): "45"},
    '"income" (column D) holds "n/a" among numbers, in row 12': lambda: changed() | {(12, 4): "n/a"},
    '"owner = some" has one outcome only, in 1 row': lambda: changed() | {(40, 5): "some"},
    '"owner" (column E) holds an error value, first in row 10': lambda: changed(
        owner=["#N/A", "yes", "yes"] * 40,
    ),
    '"default" (column B) holds an error value, first in row 11': lambda: changed(default=["yes", "#DIV/0!"] * 60),
    '"default" (column B) has only one value': lambda: changed(default=1),
    'has three or more values; a third is "2" in row 50': lambda: changed() | {(50, 2): 2},
    "Which outcome is the event?": lambda: changed(default=table().default.map({0: "good", 1: "bad"})),
    'The event "bad" is not a value': lambda: changed() | {EVENT: "bad"},
    "only one value in the rows that have no blank": lambda: changed(age=table().age.where(table().default == 1)),
    "Too few rows": lambda: cells_of(table().assign(owner=["no", "yes"] * 60, default=[0, 0, 1, 1] * 30)[:4]),
    '"same" is constant': lambda: changed(same=0.1) | {(4, 6): "number"},
    '"word" (column F) is constant in the 119 rows that have no blank': lambda: (
        changed(word="always") | {(10, 6): "once", (10, 3): None}
    ),
    '"sum" is collinear': lambda: changed(sum=table().age + table().income / 7),
    '"square" is collinear, or all but': lambda: changed(
        age=2000 + table().age % 15, square=(2000 + table().age % 15) ** 2
    ),
    'separation: "tell"': lambda: changed(tell=table().default * 10 + table().age / 100),
    'separation: "rare"': lambda: changed(rare=(table().default * (table().age > 60))),
    'separation: "common"': lambda: changed(common=1 - (table().default * (table().age > 60))),
}


@pytest.mark.parametrize("words", FAULTS)
def test_each_fault_is_named_and_results_are_withheld(small, words):
    book = Live(small["logit"]).type(FAULTS[words]())
    assert words in book["Status"]
    is_withheld(book)


@pytest.mark.parametrize("model", ["logit", "probit"])
def test_endometrial_shows_separation_until_the_culprit_is_off(small, model):
    frame = pd.read_csv(shared("endometrial.csv"))[["HG", "PI", "NV", "EH"]]
    book = Live(small[model]).type(cells_of(frame))
    assert 'separation: "NV"' in book["Status"]
    is_withheld(book)
    agrees(book.set("Switches", 0, offset=1), frame, off=["NV"], link=model.capitalize())


def test_a_real_error_is_never_a_level(small):
    errors = [("enter", f"E{10 + row}", "=NA()") for row in table().index[table().owner == "no"]]
    (book,) = in_running_libreoffice(small["logit"], [pasting(table()), *errors, READ])
    assert f'"owner" (column E) holds an error value, first in row {errors[0][1][1:]}.' in book["Status"]


@pytest.mark.parametrize("name", ["Design", "Variances", "PValues"])
def test_a_number_typed_over_a_formula(small, name):
    book = Live(small["logit"]).type(changed())
    place = book.book.named(name)
    book.type({(place.row, place.column + (place.columns > 1)): 0.37}, place.sheet)
    assert "typed over" in book["Status"]
    assert book["AllChecksPass"] is False


def test_a_share_that_cannot_be_held_out(small):
    book = Live(small["logit"]).type(changed())
    for share in (30, "a third", -0.1):
        assert book.set("HoldoutShare", share)["Status"] == "The share on Holdout must be from 0% to 90%."
