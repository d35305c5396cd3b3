"""The shapes of file and formula in ../shared/inputs, against statsmodels on the table as its author meant it."""

import json

import pytest
from support import SHARED, need

import xlbuild

INPUTS = SHARED.parent / "inputs"
CASES = json.loads((INPUTS / "cases.json").read_text(encoding="utf-8")) if INPUTS.is_dir() else {"absent": None}


@pytest.mark.parametrize("name", CASES)
def test_it_is_read_rightly_or_asked_about(name):
    need(case := CASES[name], "../shared/inputs")
    try:
        result = xlbuild.fit(INPUTS / case["file"], case["formula"], **case.get("options", {}))
    except xlbuild.InputError as question:
        message = str(question)
    else:
        assert {"observations": result.observations, "log_likelihood": result.log_likelihood} == pytest.approx(
            case["right"], abs=1e-7
        )
        return
    assert any(word.casefold() in message.casefold() for word in case.get("may_ask", ())), message
