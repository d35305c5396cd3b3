"""A key is right whatever the data calls things, and a wrong one stops the class."""

import numpy as np
import pytest
import statsmodels.api as sm
from classroom.pupil import CREDIT, ROSTER, make_class
from support import Opened, loans, run

from xlbuild import names
from xlbuild.classroom.course import open_course
from xlbuild.classroom.worksheet.given import Given
from xlbuild.formula import Ref, Values
from xlbuild.xlsx import Sheet


def test_levels_and_terms_that_look_like_the_workbooks_own_machinery(tmp_path):
    frame = loans(300)
    frame["state"] = np.where(frame.owner == "yes", "OK", "Bad")
    frame["RowCheck"] = np.where(frame.region == "North", "ok", "Keep")
    frame["result"] = np.where(frame["default"] == 1, "OK", "Failed")
    frame["tiny"] = np.where(frame.age > 45, 1e-305, 1)
    frame.to_csv(tmp_path / "loans.csv", index=False)
    formula = "result ~ state + RowCheck + I(log(tiny) > -700)"
    (tmp_path / "r.toml").write_text(f'data = "loans.csv"\nformula = "{formula}"\nevent = "OK"\n')
    course = make_class(tmp_path, recipe=tmp_path / "r.toml", roster=None, rows=80)
    key = Opened(course / "keys" / "worksheet.xlsx", "ironcalc")
    rows = frame.iloc[key.table("Source row", sheet="Data").index.astype(int) - 2]
    design = np.column_stack([np.ones(80), rows.state == "OK", rows.RowCheck == "ok", rows.age <= 45])
    fit = sm.Logit(rows["default"].to_numpy(), design).fit(disp=False)
    assert key.matrix("Design").tolist() == design.tolist()
    assert [key["LogLikelihood"], *key["StdErrors"]] == pytest.approx([fit.llf, *fit.bse], rel=1e-8)


@pytest.mark.parametrize(
    ("block", "complaint"),
    [
        (names.LOG_LIKELIHOOD, "the log-likelihood in Model!L1 is"),
        (names.VARIANCES, "the standard error in Model!C3 is"),
        (Ref("cases: z"), "the new case's probability in Predict!I11 is"),
    ],
)
def test_a_wrong_formula_stops_the_class_before_it_is_begun(tmp_path, monkeypatch, capsys, block, complaint):
    put = Sheet.put

    def a_little_off(sheet, row, column, content, style, shape=(1, 1), name=None, *rest, **more):
        content = content * 1.0001 if name and name.key == block.key else content
        return put(sheet, row, column, content, style, shape, name, *rest, **more)

    monkeypatch.setattr(Sheet, "put", a_little_off)
    assert run("class", CREDIT, "--rows", 60, "--seed", 1, "-o", tmp_path / "class") == 2
    assert complaint in capsys.readouterr().err
    assert not (tmp_path / "class").exists()


def test_one_wrong_key_holds_back_every_worksheet(course, tmp_path, monkeypatch, capsys):
    opened, values = open_course(course), Given.values
    last = opened.worksheet.sample_of(opened.manifest.students[-1])

    def spoilt(given, sample):
        spoils = {"data:Income": Values.of(np.full(60, 99.0))} if np.array_equal(sample.rows, last.rows) else {}
        return values(given, sample) | spoils

    monkeypatch.setattr(Given, "values", spoilt)
    (tmp_path / "roster.csv").write_text(ROSTER)
    options = ["--rows", 60, "--seed", opened.manifest.seed, "--roster", tmp_path / "roster.csv"]
    assert run("class", CREDIT, *options, "-o", tmp_path / "class") == 2
    assert 'In the key for "s3", the log-likelihood' in capsys.readouterr().err
    assert not (tmp_path / "class" / "students").exists()
