"""How the blank workbook reads each pasted column."""

import numpy as np
import pytest
import statsmodels.api as sm
from pasting import (
    EVENT,
    REFERENCE_ROW,
    Live,
    above,
    agrees,
    cells_of,
    changed,
    design_of,
    driven,
    pasting,
    table,
)
from support import loans


@pytest.mark.parametrize(
    ("other", "event", "named"),
    [("no", "Yes ", None), (False, True, None), ("FALSE", "true", None), ("good", "bad", "BAD"), (2, 1, 1), (1, 0, 0)],
)
def test_outcomes_as_people_type_them(small, other, event, named):
    frame = table()
    typed = frame.assign(
        default=frame.default.map({0: other, 1: event}),
        owner=frame.owner.str.upper().where(frame.index > 40, frame.owner + "\xa0 "),
    )
    agrees(Live(small["logit"]).type(cells_of(typed) | {EVENT: named}), frame)


RANDOM = np.random.default_rng(3)
SKIPPED = {
    "customer_id": (RANDOM.integers(100, 140, 120), "an ID"),
    "LoanID": (RANDOM.integers(10**6, size=120), "an ID"),
    "Account no.": (RANDOM.integers(10**8, size=120), "an ID"),
    "n": (RANDOM.permutation(120) + 1, "row counter"),
    "line": (np.delete(np.arange(500, 630), range(40, 50)), "row counter"),
    None: (np.arange(120), "row counter"),
    "rate": ([0.1, None] * 60, "constant"),
    "country": ("Wales", "constant"),
    "notes": ([f"note {row % 13}" if row % 2 else None for row in range(120)], "over 12 values"),
    "opened": ([f"2020-01-{1 + row % 28:02}" for row in range(120)], "over 12 values"),
    "spare": (None, "empty"),
}


@pytest.mark.parametrize("header", SKIPPED)
def test_what_is_skipped_says_why_and_costs_no_rows(small, header):
    values, why = SKIPPED[header]
    book = Live(small["logit"]).type(changed(extra=values) | {(9, 6): header})
    agrees(book, table())
    assert f"Skipped: {header or 'Column F'} ({why})." in book.text("Paste")


KEPT = {
    "year": 1900 + RANDOM.permutation(120),
    "PAID": RANDOM.integers(5, size=120),
    "valid id": RANDOM.integers(2, size=120),
    "phone number": RANDOM.integers(4, size=120),
    "Body mass index": RANDOM.normal(25, 3, 120).round(1),
    "Party ID": RANDOM.choice(["Dem", "Ind", "Rep"], 120),
    "hadCOVID": RANDOM.integers(3, size=120),
    "sign": RANDOM.permutation([1] * 61 + [-1] * 59),  # 1 is half of the sum
    "claims": [0] * 40 + [1] * 9 + [9] + [0] * 70,
    "rating": RANDOM.choice(["Average", "Good", "Total"], 120),
    "price": RANDOM.integers(10**5, 10**6, 120),
    "month": [f"month {row:02}" for row in np.sort(RANDOM.integers(5, size=120))],  # most come after the first rows
    "band": RANDOM.choice(["1-2", "3-5", "10+"], 120),
    "mark": RANDOM.choice(["a*", "ab", "a?", "a~b"], 120),
}


@pytest.mark.parametrize("header", KEPT)
def test_what_only_looks_as_if_it_should_be_skipped(small, header):
    frame = table().assign(**{header: KEPT[header]})
    book = Live(small["logit"]).type(cells_of(frame))
    assert sorted(book["TermNames"]) == sorted(
        [*(design := design_of(frame.iloc[:, 1:])), *[""] * (9 - design.shape[1])]
    )
    assert book["LogLikelihood"] == pytest.approx(sm.Logit(frame.default, design).fit(disp=0).llf, abs=1e-6)


def test_the_event_may_stand_above_the_outcome(small):
    frame = table()[["age", "default"]]
    book = Live(small["logit"]).type(cells_of(frame) | {(4, 3): "outcome", (7, 3): 0})
    agrees(book, frame[["default", "age"]], event=0)


def test_levels_that_look_alike_in_libreoffice(small):
    frame = table().assign(place=["caf\u00e9", "cafe\u0301", "bar\n", "bar"] * 30)
    (book,) = driven(small["logit"], pasting(frame))
    assert book["TermNames"][4:7] == ["place = caf\u00e9", "place = cafe\u0301", ""]
    assert book["Status"].startswith("OK")


def test_a_role_overrules(small):
    frame = table().assign(id=range(120), grade=[30, 4, 200] * 40, code=["NA", "EU", "EU"] * 20 + ["EU", "NA"] * 30)
    book = Live(small["logit"]).type(
        cells_of(frame) | above(frame, id="Number ", grade="categories", code="categories")
    )
    agrees(book, frame, categories=["grade"])
    book.type(above(frame, REFERENCE_ROW, grade=30, owner="YES"))
    agrees(book, frame, categories=["grade"], references={"grade": 30, "owner": "yes"})


def test_a_switch_keeps_the_rows_and_skip_gives_them_back(small):
    frame = table().assign(region=["a", "b", None, "c", "c"] * 24)
    book = Live(small["logit"]).type(cells_of(frame)).set("Switches", 0, offset=3)
    agrees(book, frame, off=["region"])
    assert book["Status"].endswith('Most blanks are in "region" (24). Switched off: "region".')
    agrees(book.type(above(frame, region="skip")), table())


def test_a_value_of_rows_left_out_is_no_level(small):
    frame = table().assign(region=["b", "c", "d"] * 40)
    frame.loc[[4, 70], ["age", "region"]] = np.nan, "a"
    agrees(Live(small["logit"]).type(cells_of(frame)), frame)


def test_twelve_levels(usual):
    frame = loans(900)[["default", "age"]].assign(month=[f"m{row % 12:02}" for row in range(900)])
    book = Live(usual).type(cells_of(frame))
    agrees(book, frame)
    agrees(book.type({(909, 4): "m13"}), frame[["default", "age"]])
