"""The zip is of the plain kind, wherever it is written."""

import struct
import zipfile
from io import BytesIO

import pytest
from support import ROOT, loans, run

import xlbuild
from xlbuild.xlsx import checksum, package

LOCAL_HEADER = struct.Struct("<4s2xHH4xIII2xH")


@pytest.fixture(scope="module")
def fit():
    return xlbuild.fit(loans(300), "default ~ age")


def test_each_part_is_deflated_and_its_header_is_complete(fit):
    fit.save(file := BytesIO())
    with zipfile.ZipFile(file) as archive:
        assert archive.testzip() is None
        for part in archive.infolist():
            header = LOCAL_HEADER.unpack_from(file.getvalue(), part.header_offset)
            assert header == (b"PK\3\4", 0, zipfile.ZIP_DEFLATED, part.CRC, part.compress_size, part.file_size, 0)
            assert (part.flag_bits, part.extra) == (0, b"")


def test_a_file_that_cannot_seek_gets_the_same_bytes(fit):
    class Pipe(BytesIO):
        def seekable(self):
            return False

        seek = tell = None

    fit.save(file := BytesIO())
    fit.save(pipe := Pipe())
    assert pipe.getvalue() == file.getvalue()


def test_only_a_part_that_may_outgrow_a_plain_entry_is_zip64(fit, tmp_path, monkeypatch):
    monkeypatch.setattr(package, "ZIP64_LIMIT", 200_000)
    fit.save(path := tmp_path / "a.xlsx")
    with zipfile.ZipFile(path) as archive:
        assert archive.testzip() is None
        is_zip64 = {part.filename: part.extract_version == zipfile.ZIP64_VERSION for part in archive.infolist()}
        largest = max(archive.infolist(), key=lambda part: part.file_size)
    assert is_zip64[largest.filename]
    assert not is_zip64["xl/workbook.xml"]
    assert checksum.is_intact(path)
    assert run("check", path) == 0


def test_an_older_releases_workbook_is_still_intact():
    assert checksum.is_intact(ROOT / "tests" / "classroom" / "migration" / "older" / "format-2" / "keys" / "a1.xlsx")
