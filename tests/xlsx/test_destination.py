"""Nothing is lost."""

from pathlib import Path

import pytest
from support import ROOT, edited, loans, patched

import xlbuild
from xlbuild.xlsx import checksum


@pytest.fixture(scope="module")
def fit():
    return xlbuild.fit(loans(40), "default ~ age")


def assert_refused(fit, path, words, **options):
    before = {each: each.read_bytes() for each in path.parent.iterdir()}
    with pytest.raises(xlbuild.InputError, match=words):
        fit.save(path, **options)
    assert {each: each.read_bytes() for each in path.parent.iterdir()} == before


def test_its_own_unchanged_workbook_is_replaced(fit, tmp_path):
    xlbuild.fit(loans(50), "default ~ loan").save(path := tmp_path / "new" / "a.xlsx")
    before = path.read_bytes()
    fit.save(path)
    assert path.read_bytes() != before
    assert list(path.parent.iterdir()) == [path]


def test_anything_else_needs_force(fit, tmp_path):
    fit.save(own := tmp_path / "own.xlsx")
    (foreign := tmp_path / "foreign.xlsx").write_text("my thesis")
    resaved = edited(own, tmp_path / "resaved.xlsx", {"Cutoff": 0.5})
    retouched = patched(own, tmp_path / "retouched.xlsx", "Model", ">Solver<", ">Newton<")
    for path in (foreign, resaved, retouched):
        assert_refused(fit, path, "--force")
        fit.save(path, force=True)
        assert path.read_bytes() == own.read_bytes()


def test_the_input_is_never_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    loans().to_excel("loans.xlsx", index=False, engine="openpyxl")
    fit = xlbuild.fit("loans.xlsx", "default ~ age")
    monkeypatch.chdir(tmp_path.parent)
    assert_refused(fit, tmp_path / "loans.xlsx", "is the input", force=True)


def test_a_workbook_that_is_open(fit, tmp_path, monkeypatch):
    fit.save(path := tmp_path / "a.xlsx")
    (lock := tmp_path / "~$a.xlsx").touch()
    assert_refused(fit, path, "open in Excel", force=True)
    lock.unlink()

    def deny(*_):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "replace", deny)  # as Windows does
    assert_refused(fit, path, "open in Excel")


def test_an_interrupted_write_leaves_the_old_file(fit, tmp_path):
    fit.save(path := tmp_path / "a.xlsx")

    def fail(share):
        if share > 0.5:
            raise OSError(28, "No space left on device")

    assert_refused(fit, path, "No space left", progress=fail)


def test_another_extension(fit, tmp_path):
    assert_refused(fit, tmp_path / "a.csv", r"must end in \.xlsx")


def test_a_seal_says_whether_an_older_release_wrote_the_workbook(fit, tmp_path, monkeypatch):
    unnamed = ROOT / "tests" / "classroom" / "migration" / "older" / "format-1" / "keys" / "007.xlsx"
    assert (checksum.is_intact(unnamed), checksum.is_current(unnamed)) == (True, False)
    monkeypatch.setattr(checksum, "__version__", "0.9.0")
    fit.save(path := tmp_path / "a.xlsx")
    for release, is_current in [("0.8.1", True), ("0.9.0", True), ("0.10.0", False)]:
        monkeypatch.setattr(checksum, "__version__", release)
        assert (checksum.is_intact(path), checksum.is_current(path)) == (True, is_current)
