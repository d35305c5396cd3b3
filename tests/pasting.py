"""Tables pasted into the blank workbook, and what statsmodels makes of them."""

import ironcalc
import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from support import Opened, in_running_libreoffice, loans

from xlbuild.checking.engines import ironcalc_reader

ROLE_ROW, REFERENCE_ROW, EVENT = 4, 6, (7, 2)
BY_TERM = ["Coefficients", "StdErrors", "OddsRatios"]
READ = ["read", "Status", "TermNames", *BY_TERM, "Akaike", "PearsonChiSquare", "AllChecksPass"]


def table():
    return loans(120)[["default", "age", "income", "owner"]]


def changed(**columns):
    return cells_of(table().assign(**columns))


def above(frame, row=ROLE_ROW, /, **entries):
    """Roles or references, by the names of their columns."""
    return {(row, 2 + list(frame).index(name)): entry for name, entry in entries.items()}


def cells_of(frame, top=9, left=2):
    _, rows = pasting(frame)
    return {(top + i, left + j): cell for i, row in enumerate(rows) for j, cell in enumerate(row)}


class Live(Opened):
    """Held open in ironcalc."""

    def __init__(self, path):
        super().__init__(path)
        self.model = ironcalc.load_from_xlsx(str(path))
        self.read = ironcalc_reader(self.model)

    def type(self, cells, sheet="Paste"):
        number = list(self.book.sheets).index(sheet)
        for (row, column), cell in cells.items():
            if cell is None:
                self.model.range_clear_contents(number, row, column, row, column)
            else:
                kind = {str: "text", bool: "bool"}.get(type(cell), "number")
                getattr(self.model, f"update_cell_with_{kind}")(number, row, column, cell)
        self.model.evaluate()
        return self

    def set(self, name, value, offset=0):
        place = self.book.named(name)
        return self.type({(place.row + offset, place.column): value}, place.sheet)


def driven(path, *steps):
    """What LibreOffice shows after each step, or list of steps."""
    actions = [each for step in steps for each in [*(step if isinstance(step, list) else [step]), READ]]
    found = in_running_libreoffice(path, actions)
    assert [each["errors"] for each in found] == [""] * len(steps)
    return found


def pasting(frame):
    return "paste", [list(frame.columns), *frame.astype(object).where(frame.notna(), None).to_numpy().tolist()]


def design_of(frame, categories=(), references=None):
    """With a dummy for each level but the reference, which is the first unless it is given."""
    columns = {"Constant": 1.0}
    for name, values in frame.items():
        if values.dtype.kind in "if" and name not in categories:
            columns[name] = values
            continue
        levels = sorted(set(values), key=lambda level: level.lower() if isinstance(level, str) else level)
        levels.remove((references or {}).get(name, levels[0]))
        columns |= {f"{name} = {level}": values == level for level in levels}
    return pd.DataFrame(columns, frame.index).astype(float)


def agrees(book, frame, event=None, off=(), link="Logit", **coding):
    """The frame has the outcome first, and no column that is skipped."""
    frame = frame.dropna()
    y = frame.iloc[:, 0] == (frame.iloc[:, 0].max() if event is None else event)
    terms = list(design_of(frame.iloc[:, 1:], **coding))
    design = design_of(frame.iloc[:, 1:].drop(columns=list(off)), **coding)
    with np.errstate(all="ignore"):
        truth = sm.GLM(y * 1.0, design, sm.families.Binomial(getattr(sm.families.links, link)())).fit(tol=1e-14)
        if link == "Logit":  # GLM holds probabilities off 0 and 1, which misweights wild outliers
            truth = sm.Logit(y * 1.0, design).fit(truth.params, disp=0, tol=1e-12)
        errors, aic, p = truth.bse.to_dict(), truth.aic, truth.predict(design)
    pearson = np.where(y, (1 - p) / p.where(y, 1), p / (1 - p.where(~y, 0))).sum()
    assert book["Status"].startswith("OK:"), book["Status"]
    assert book["TermNames"] == terms + [""] * (len(book["TermNames"]) - len(terms))
    coefficients, std_errors, ratios = (dict(zip(book["TermNames"], book[name], strict=True)) for name in BY_TERM)
    assert {term: coefficients[term] for term in design} == pytest.approx(truth.params.to_dict(), rel=1e-6)
    assert {term: std_errors[term] for term in design} == pytest.approx(errors, rel=1e-6)
    assert book["Akaike"] == pytest.approx(aic, abs=1e-6)
    assert book["PearsonChiSquare"] == pytest.approx(pearson, rel=1e-6)
    assert {(coefficients[term], ratios[term]) for term in coefficients.keys() - set(design)} <= {(0, "")}
    assert book["AllChecksPass"] == 1


def is_withheld(book):
    assert book.errors() == []
    assert book["AllChecksPass"] is book["AtMaximum"] is False
    for name in ("Coefficients", "StdErrors", "OddsRatios", "NewProbability"):
        assert set(book[name]) == {""}
    assert book["AreaUnderRoc"] == book["LogLikelihood"] == book["Akaike"] == ""
