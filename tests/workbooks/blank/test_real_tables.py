"""Real tables, pasted whole and unedited, against statsmodels."""

import json
import subprocess
from typing import NamedTuple

import pandas as pd
import pytest
from openpyxl.utils import get_column_letter
from pasting import (
    EVENT,
    Live,
    above,
    agrees,
    cells_of,
    design_of,
    driven,
    is_withheld,
    pasting,
)
from support import Opened, need_program, run, shared


class Case(NamedTuple):
    file: str
    outcome: str
    used: str
    event: str | None = None
    automatic: str = ""  # skipped with no role chosen
    off: str = ""

    @property
    def frame(self):
        return pd.read_csv(shared(self.file), nrows=2000, sep=";" if "bank" in self.file else ",")

    @property
    def choices(self):
        frame = self.frame
        skipped = frame.columns.difference([self.outcome, *self.used.split(), *self.automatic.split()])
        outcome = {} if frame.columns[0] == self.outcome else {self.outcome: "outcome"}
        return above(frame, **outcome, **dict.fromkeys(skipped, "skip")) | ({EVENT: self.event} if self.event else {})

    def assert_fitted(self, book, off=()):
        agrees(book, self.frame[[self.outcome, *self.used.split()]], self.event, off)


CASES = [
    Case(
        "titanic3.csv",
        "survived",
        "pclass sex age sibsp parch fare embarked",
        automatic="name ticket cabin boat home.dest",
    ),
    Case(
        "hmeq.csv",
        "Default",
        "Loan Mortgage Value Reason Job YOJ Derogatories Delinquencies CLAGE Inquiries CLNO DEBTINC",
    ),
    Case(  # all 30 terms
        "bank-additional.csv",
        "y",
        "age job marital contact day_of_week duration campaign pdays previous poutcome emp.var.rate cons.price.idx "
        "euribor3m nr.employed",
    ),
    Case(
        "CleanCreditScoring.csv",
        "Status",
        "Seniority Home Time Age Marital Records Job Expenses Income Assets Debt Amount Price Finrat Savings ageR",
        "bad",
    ),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.file)
def test_in_ironcalc(usual, case):
    book = Live(usual).type(cells_of(case.frame) | case.choices)
    case.assert_fitted(book)
    assert book.errors() == []


def test_one_after_another_in_libreoffice(usual):
    steps = []
    for case in CASES:
        choices = [
            ("enter", f"{get_column_letter(column)}{row}", entry) for (row, column), entry in case.choices.items()
        ]
        clearing = [("clear", area) for area in ("B9:AO2009", "B4:AO4", "B7")]
        steps += [[*clearing, ("type", "Switches", 1, 1), pasting(case.frame), *choices], ("type", "Switches", 1, 0)]
    found = driven(usual, *steps)
    for case, whole, without in zip(CASES, found[::2], found[1::2], strict=True):
        case.assert_fitted(whole)
        case.assert_fitted(without, off=[case.used.split()[1]])


def test_the_status_leads_to_the_roles(usual):
    frame = CASES[0].frame
    numbers_among_text = {
        name: frame[name].map(lambda x: int(x) if str(x).isdigit() else x) for name in ("ticket", "boat")
    }
    book = Live(usual).type(cells_of(frame.assign(**numbers_among_text)))
    assert book["Status"].endswith('Choose the role outcome above one of these: "survived", "sex".')
    book.type(above(frame, survived="outcome"))
    assert book["Status"].endswith('Most blanks are in "body" (1,188), "age" (263), "embarked" (2).')
    CASES[0].assert_fitted(book.type(above(frame, body="skip")))
    assert "ticket (over 12 values), cabin (over 12 values), boat (over 12 values), body (your" in book.text("Paste")


def test_too_many_terms(usual):
    frame = CASES[2].frame
    book = Live(usual).type(cells_of(frame) | above(frame, y="outcome"))
    count = design_of(frame.drop(columns="y")).shape[1] - 1
    assert f"the columns take {count}, and there is room for 30" in book["Status"]
    assert book["Status"].endswith('These take most: "job" (11), "month" (9), "education" (6).')
    is_withheld(book)


def test_ratios_with_wild_outliers(usual):
    ratios = ["currentRatio", "netProfitMargin", "returnOnAssets", "assetTurnover", "debtRatio", "returnOnEquity"]
    ratings = pd.read_csv(shared("corporate_rating.csv"), nrows=2000)
    frame = ratings[ratios].assign(y=ratings.Rating.str[0] == "A")[["y", *ratios]]
    agrees(Live(usual).type(cells_of(frame)), frame)


def test_the_file_as_it_is_written(usual, small):
    assert usual.stat().st_size < 4_000_000
    book = Opened(usual)
    area, roles = book.book.named("PasteArea"), book.book.named("Roles")
    assert (area.shape, roles.shape, roles.column, len(book["TermNames"])) == ((2001, 40), (1, 40), area.column, 31)
    assert book["CoefficientSource"] == "Newton"
    is_withheld(book)
    assert run("check", small["probit"]) == 0
    report = subprocess.run([need_program("ooxml-validator"), small["logit"]], capture_output=True, check=False)
    assert json.loads(report.stdout)["errors"] == []
