"""A command imports no heavy library that it does not use."""

import subprocess
import sys

import pytest
from classroom.pupil import CREDIT
from support import run

SELDOM_USED = {"pyreadstat", "rich", "scipy.linalg", "scipy.optimize", "scipy.stats"}
HEAVY = {"numpy", "scipy", "pandas", "openpyxl", "ironcalc", "isal", "psutil", "python_calamine"}
NEEDLESS = {
    "--help": {*SELDOM_USED, *HEAVY, "msgspec", "dataclasses"},
    "build --help": {*SELDOM_USED, *HEAVY},
    "example -o b.xlsx": {*SELDOM_USED, "ironcalc", "psutil"},
    "check a.xlsx": {*SELDOM_USED, "isal", "psutil"},
    "grade class class/keys -o marks": SELDOM_USED,
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imports")
    assert run("example", "-o", folder / "a.xlsx") == 0
    assert run("class", CREDIT, "--rows", 60, "--seed", 1, "-o", folder / "class") == 0
    return folder


@pytest.mark.parametrize("command", NEEDLESS)
def test_nothing_needless_is_imported(command, folder):
    python = [sys.executable, "-X", "importtime", "-m", "xlbuild", *command.split()]
    report = subprocess.run(python, cwd=folder, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "xlbuild.cli" in imported
    assert imported & NEEDLESS[command] == set()
