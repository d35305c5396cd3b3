import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import ROOT, Opened, loans, run

from xlbuild import examples
from xlbuild.checking.stored import read_stored

RECIPE = """format = 1
data = "loans.csv"
title = "Kredite für Süd-West"
formula = "default ~ age + region"

[merge.region]
South = ["Süd-West"]

[[cases]]
age = 30
region = "Süd-West"
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans().to_csv("loans.csv", index=False)


@pytest.mark.parametrize("name", [*examples.recipes(), "paste-your-data"])
def test_the_committed_workbook_is_current(name):
    assert run(*["example", name] if name in examples.recipes() else ["blank", "-o", f"output/{name}.xlsx"]) == 0
    fresh, committed = (read_stored(folder / "output" / f"{name}.xlsx") for folder in (Path(), ROOT))
    assert fresh.names == committed.names
    for ours, theirs in zip(fresh.sheets.values(), committed.sheets.values(), strict=True):
        assert ours.formulas == theirs.formulas
        differing = {cell: value for cell, value in ours.values.items() if value != theirs.values.get(cell)}
        assert ours.values.keys() == theirs.values.keys()
        assert differing == pytest.approx({cell: theirs.values[cell] for cell in differing}, rel=1e-9, abs=1e-9)


def test_the_bundled_sample(capsys):
    assert run("example") == 0
    assert "115 of 500" in (out := capsys.readouterr().out)
    assert "-225.998" in out
    assert run("example", "--list") == 0
    assert "credit-scoring" in capsys.readouterr().out


def test_init_gives_the_example_to_edit_and_never_overwrites_edits(capsys):
    assert run("init", "credit-scoring", "course") == 0
    assert run("build", recipe := Path("course", "credit-scoring.toml"), "-o", "a.xlsx") == 0
    assert run("example", "-o", "b.xlsx") == 0
    assert Path("a.xlsx").read_bytes() == Path("b.xlsx").read_bytes()
    recipe.write_text("mine")
    assert run("init", "credit-scoring", "course") == 2
    assert recipe.read_text() == "mine"


def test_build_names_its_workbook_after_the_data():
    assert run("build", "loans.csv", "default ~ region", "--reference", "region=South", "--rows", "100") == 0
    book = Opened(Path("loans-logit.xlsx"))
    assert book["TermNames"] == ["Constant", "region = East", "region = North", "region = Süd-West"]
    assert book["Observations"] == 100


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_recipe_however_it_is_saved(encoding):
    Path("r.toml").write_text(RECIPE, encoding=encoding, newline="\r\n")
    assert run("build", "r.toml") == 0
    book = Opened(Path("r-logit.xlsx"), "ironcalc")
    constant, age, _, south = book["Coefficients"]
    assert book["NewProbability"][0] == pytest.approx(1 / (1 + 2.718281828459045 ** -(constant + 30 * age + south)))
    assert "Kredite für Süd-West" in book.text("Guide")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("title", "titel", '"titel" is not a key. Did you mean "title"?'),
        ("format = 1", "format = 2", "Upgrade xlbuild"),
        ("format = 1", 'rows = "many"', "rows"),
        ('"loans.csv"', "“loans.csv”", "straight quotes"),
        ('"loans.csv"', '"lones.csv"', "There is no file"),
        ('data = "loans.csv"', "", "names no data"),
        ('formula = "default ~ age + region"', "", "no formula"),
        ("age = 30", "aeg = 30", 'no input "aeg"'),
        ("age = 30", 'age = "old"', "not a number"),
        ('region = "Süd-West"', 'region = "Mars"', "has not seen that level"),
        ('["Süd-West"]', '["Mars"]', 'has no value "Mars"'),
    ],
)
def test_a_faulty_recipe(old, new, words, capsys):
    Path("r.toml").write_text(RECIPE.replace(old, new), encoding="utf-8")
    assert run("build", "r.toml") == 2
    assert words in capsys.readouterr().err
    assert sorted(path.name for path in Path().iterdir()) == ["loans.csv", "r.toml"]


def test_a_console_without_unicode(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    command = [sys.executable, "-m", "xlbuild", "build", "loans.csv", "default ~ region"]
    assert b"region = S?d-West" in subprocess.run(command, capture_output=True, check=True).stdout


def test_help_waits_for_no_heavy_import():
    command = [sys.executable, "-X", "importtime", "-m", "xlbuild", "--help"]
    assert b"numpy" not in subprocess.run(command, capture_output=True, check=True).stderr


posix = pytest.mark.skipif(os.name == "nt", reason="Windows has neither these signals nor these descriptors")
BUILD = ["build", "loans.csv", "default ~ age", "--sheets", "none"]


def start(*words, before=(), **options):
    command = [*before, sys.executable, "-m", "xlbuild", *words]
    return subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, **options)


@pytest.mark.parametrize(
    ("words", "stream", "status"), [(["--help"], "stdout", 0), (BUILD, "stdout", 0), (["init", "x"], "stderr", 2)]
)
def test_a_pipe_that_nobody_reads(words, stream, status):
    reader, writer = os.pipe()
    os.close(reader)
    with start(*words, **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}) as process:
        os.close(writer)
        assert (set(process.communicate()), process.returncode) == ({None, b""}, status)


@posix
@pytest.mark.parametrize("closing", ["2>&-", "<&- >&- 2>&-"])
def test_closed_streams_do_not_stop_a_build(closing):
    assert start(*BUILD, before=["sh", "-c", f'exec "$@" {closing}', "sh"]).wait() == 0
    assert Opened(Path("loans-logit.xlsx"))["Observations"] == 120


def stopped(process, number, is_busy):
    """The processes that it had started."""
    with process:
        while not is_busy():
            assert process.poll() is None
            time.sleep(0.002)
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(number)
        assert (process.communicate()[1], process.returncode) == (b"", 128 + number)
    return children


@posix
def test_a_build_that_is_told_to_stop_leaves_no_draft():
    loans(20_000).to_csv("loans.csv", index=False)
    stopped(start(*BUILD, stderr=subprocess.PIPE), signal.SIGTERM, lambda: any(Path().glob(".xlbuild-*")))
    assert [path.name for path in Path().iterdir()] == ["loans.csv"]


@posix
def test_marking_that_is_hung_up_on_leaves_no_scratch_folder_and_no_worker(tmp_path, monkeypatch):
    assert run("class", "loans.csv", "default ~ age") == 0
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    process = start("grade", "class", "class/keys", stderr=subprocess.PIPE, preexec_fn=hear_hang_ups)
    children = stopped(process, signal.SIGHUP, lambda: any(scratch.glob("*/*.xlsx")))
    assert children
    assert [child for child in children if child.is_running() and child.status() != psutil.STATUS_ZOMBIE] == []
    assert list(scratch.iterdir()) == []


def hear_hang_ups():
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a file's name is always text")
def test_a_class_among_names_that_are_not_utf_8(tmp_path, monkeypatch, capsys):
    odd = os.fsdecode(b"pr\xeat")
    (home := tmp_path / odd).mkdir()
    monkeypatch.chdir(home)
    monkeypatch.setattr("tempfile.tempdir", str(home))
    loans().to_csv(f"{odd}.{odd}", index=False)
    Path(f"{odd}.toml").write_text('formula = "default ~ age"')
    Path(f"{odd}.csv").write_text("Student,ID,Section,Logit (1)\nA,7,x,\n")
    assert run("class", f"{odd}.toml", "--data", f"{odd}.{odd}", "--roster", f"{odd}.csv", "-o", odd) == 0
    key = Path(odd, "keys", "7.xlsx").rename(f"{odd}.xlsx")
    assert run("grade", odd, key, "-o", f"{odd}-marks", "--gradebook", f"{odd}.csv") == 0
    assert Path(f"{odd}-marks", "gradebook.csv").read_text().splitlines()[1] == "A,7,x,24.00"
    assert run("grade", odd, f"{odd}.zip") == 2
    told = capsys.readouterr()
    assert ("pr?t-marks" in told.out, "no folder or file pr?t.zip" in told.err) == (True, True)
