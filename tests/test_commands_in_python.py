"""build, check, make_class and grade print nothing, and return what their commands print."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from support import ROOT, loans, run

import xlbuild

FORMULA = "default ~ age"
SCRIPT = f"""
import xlbuild
print("Started")
handout = xlbuild.make_class("loans.csv", "{FORMULA}", roster="roster.csv", rows=40)
grades = xlbuild.grade("class", "class/keys/s1.xlsx")
print(len(handout.written), grades.table.score.max() == sum(handout.tasks.values()))
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans().to_csv("loans.csv", index=False)
    Path("roster.csv").write_text("id,name\n" + "".join(f"s{n},Student {n}\n" for n in range(5)))  # enough for workers


def printed(capfd, *words):
    """By the command, after the function has printed nothing."""
    assert capfd.readouterr() == ("", "")
    assert run(*words) == 0
    return capfd.readouterr().out.removesuffix("\n")


def test_build_and_check(capfd):
    stages = []
    built = xlbuild.build("loans.csv", FORMULA, sheets="none", progress=lambda stage, share: stages.append(stage))
    assert (built.path, built.fit.observations, stages[-1]) == (Path("loans-logit.xlsx"), 120, "Writing")
    assert str(built) == printed(capfd, "build", "loans.csv", FORMULA, "--sheets", "none")
    findings = xlbuild.check("loans-logit.xlsx")
    assert findings.passed
    assert str(findings) == printed(capfd, "check", built.path)
    with pytest.raises(xlbuild.InputError, match="no engine"):
        xlbuild.check(built.path, engine="excel")


def test_a_class_and_its_grades(capfd):
    handout = xlbuild.make_class(Path("loans.csv"), FORMULA, roster="roster.csv", seed=3)
    assert (handout.seed, handout.rows, set(handout.written)) == (3, 60, set(Path("class").rglob("*.xlsx")))
    shutil.rmtree("class")
    assert str(handout) == printed(capfd, "class", "loans.csv", FORMULA, "--roster", "roster.csv", "--seed", "3")

    Path("in").mkdir()
    shutil.copy("class/keys/s0.xlsx", "in")
    shutil.copy("class/students/s1.xlsx", "in")
    Path("in", "s2.xlsx").write_text("not a workbook")
    grades = xlbuild.grade("class", Path("in"))
    assert (grades.missing, grades.awaiting_review, grades.not_marked[0][0]) == (["s3", "s4"], ["s2"], "s2.xlsx")
    assert grades.table.score[:2].tolist() == [sum(handout.tasks.values()), 0]
    saved = pd.read_csv("marks/grades.csv", index_col="id")
    pd.testing.assert_frame_equal(grades.table.drop(columns="flags"), saved.drop(columns="flags"), check_dtype=False)
    shutil.rmtree("marks")
    assert str(grades) == printed(capfd, "grade", "class", "in")


@pytest.mark.parametrize("words", [["script.py"], ["-c", SCRIPT], ["-"]], ids=["script", "command", "stdin"])
def test_workers_need_no_main_guard(words, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    Path("script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, *words], input=SCRIPT, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("Started\n10 True\n", "")
