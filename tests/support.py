"""What the tests share: outside programs, real data, and editing a workbook as a user would."""

import atexit
import json
import os
import re
import runpy
import shutil
import subprocess
import tempfile
from collections import defaultdict
from functools import cache
from itertools import count, repeat
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import pytest
from openpyxl.utils import coordinate_to_tuple

from xlbuild import cli
from xlbuild.checking.engines import ENGINES, convert_in_libreoffice
from xlbuild.checking.stored import Error, positions, read_stored
from xlbuild.families import family_named
from xlbuild.families.binary import BinaryModel
from xlbuild.formula import Place
from xlbuild.xlsx.package import write

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared" / "data"
_PROGRAMS = {"libreoffice": "soffice", "gnumeric": "ssconvert"}


def need(present, what):
    """A test may skip for want of something outside the project, but never in CI."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is not here")


def need_program(name):
    need(shutil.which(name), name)
    return shutil.which(name)


def need_engine(engine):
    if engine in _PROGRAMS:
        need_program(_PROGRAMS[engine])


def foreign_forms(*paths):
    """The XML forms in some workbooks that Excel was not seen to write, each with an example."""
    script = SHARED.parent / "excel-forms" / "forms.py"
    need(script.exists(), "../shared/excel-forms")
    return runpy.run_path(script)["unseen"]([str(path) for path in paths])


def shared(name):
    need(SHARED.is_dir(), "../shared/data")
    return SHARED / name


def from_r(case):
    return json.loads(shared("expected.json").read_text(encoding="utf-8"))[case]


def is_binary(family):
    return issubclass(family_named(family), BinaryModel)


def run(*arguments):
    """The command line's exit status."""
    return cli.main([str(argument) for argument in arguments])


def save(book, path):
    with path.open("wb") as file:
        write(book, file)
    return path


@cache
def _office_folder():
    atexit.register(shutil.rmtree, folder := Path(tempfile.mkdtemp()), ignore_errors=True)
    return folder


def _with_libreoffice(path):
    """With one profile for all of a worker's tests, since making it is half of a start."""
    converted = convert_in_libreoffice(path, _office_folder())
    book = Opened(converted)
    converted.unlink()
    return book.read


_ENGINES = ENGINES | {"libreoffice": _with_libreoffice}


class Opened:
    """A workbook's values by defined name: as stored, or as an engine recalculates them."""

    def __init__(self, path, engine="stored"):
        need_engine(engine)
        self.book = read_stored(path)
        self.read = self._stored if engine == "stored" else _ENGINES[engine](path)

    def _stored(self, sheet, row, column):
        return self.book.sheets[sheet].values.get((row, column))

    def cells(self, place):
        return [self.read(place.sheet, *position) for position in positions(place)]

    def __getitem__(self, name):
        cells = self.cells(self.book.named(name))
        return cells[0] if len(cells) == 1 else cells

    def matrix(self, name):
        return np.reshape(self[name], self.book.named(name).shape)

    def by_term(self, name):
        return dict(zip(self["TermNames"], self[name], strict=True))

    def by_address(self, sheet, kind=object):
        """The cells of a kind, to hold against those of a workbook that is laid out alike."""
        cells = {position: self.read(sheet, *position) for position in self.book.sheets[sheet].values}
        return {position: cell for position, cell in cells.items() if isinstance(cell, kind)}

    def find_table(self, label, *headers, sheet=None):
        """The place of each column, by its header, of the one table that has these. `label` heads the rows' names."""
        found = []
        for name in [sheet] if sheet else self.book.sheets:
            stored = self.book.sheets[name].values
            for top, left in (position for position, cell in stored.items() if cell == label):
                columns = {self.read(name, row, column): column for row, column in stored if row == top}
                if columns.keys() >= set(headers):
                    bottom = next(row for row in count(top) if stored.get((row + 1, left)) is None)
                    found.append({header: Place(name, top + 1, at, bottom - top) for header, at in columns.items()})
        assert len(found) == 1, f"{len(found)} tables have the headers {label} and {headers}"
        return found[0]

    def table(self, label, *headers, sheet=None):
        """Those columns, by the rows' names."""
        places = self.find_table(label, *headers, sheet=sheet)
        return pd.DataFrame({header: self.cells(places[header]) for header in headers}, self.cells(places[label]))

    def beside(self, label, sheet):
        """The place of the figure that a label names: the next filled cell in its row."""
        stored = self.book.sheets[sheet].values
        ((row, left),) = (position for position, cell in stored.items() if cell == label)
        filled = (position for position, cell in stored.items() if cell is not None)
        return Place(sheet, *min(position for position in filled if position > (row, left)))

    def text(self, sheet):
        return "\n".join(self.by_address(sheet, str).values())

    def errors(self):
        return [(sheet, cell) for sheet in self.book.sheets for cell in self.by_address(sheet, Error).values()]


def assert_shows(book, table, sheet, **tolerance):
    """The sheet has each figure of one of `fit.tables`, under its header and in its row."""
    figures = table.select_dtypes("number").dropna(axis="columns")
    shown = book.table(table.index.name, *figures, sheet=sheet).loc[table.index]
    assert shown.to_numpy(float) == pytest.approx(figures.to_numpy(), **tolerance)


def by_our_names(figures):
    """A figure for each term from statsmodels, under the names that xlbuild gives the terms."""

    def name(theirs):
        levels_named = re.sub(r"\[(?:T\.)?([^]]*)\]", r" = \1", theirs)
        plain = re.sub(r"\bC\((\w+)\)", r"\1", levels_named).replace("np.", "")
        return "Constant" if theirs in ("Intercept", "const") else plain

    return {name(term): figure for term, figure in figures.items()}


def in_running_libreoffice(path, steps):
    """What the steps of scripts/drive_libreoffice.py find."""
    need_program("soffice")
    python = Path("/usr/bin/python3")
    need(python.exists() and not subprocess.run([python, "-c", "import uno"]).returncode, "python3-uno")
    job = json.dumps({"file": str(path), "steps": steps})
    done = subprocess.run(
        [python, ROOT / "scripts" / "drive_libreoffice.py"], input=job, text=True, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def edited(path, target, names=None, data=None, cells=None):
    """A copy with cells typed over, and its stored values left stale.

    `names` fills defined names, `data` maps (header, position) to a value, and `cells` a Place to one.
    """
    book, typed = read_stored(path), defaultdict(dict)
    for name, values in (names or {}).items():
        place = book.named(name)
        typed[place.sheet] |= zip(
            positions(place), values if isinstance(values, list) else repeat(values), strict=False
        )
    if data:
        columns = {value: column for (row, column), value in book.sheets["Data"].values.items() if row == 9}
        typed["Data"] |= {(10 + position, columns[header]): value for (header, position), value in data.items()}
    for place, value in (cells or {}).items():
        typed[place.sheet][place.row, place.column] = value
    parts = {f"xl/worksheets/sheet{number}.xml": typed[sheet] for number, sheet in enumerate(book.sheets, start=1)}

    def retype(part, xml):
        def cell(found):
            value = parts[part].get(coordinate_to_tuple(found[2]), found)
            if isinstance(value, Error):
                return f'{found[1]} t="e"><v>{value}</v></c>'
            if isinstance(value, str):
                return f'{found[1]} t="inlineStr"><is><t>{escape(value)}</t></is></c>'
            return found[0] if value is found else f"{found[1]}>{'' if value is None else f'<v>{value}</v>'}</c>"

        return re.sub(r'(<c r="(\w+)" s="\d+").*?</c>', cell, xml.decode()).encode() if parts.get(part) else xml

    return _copied(path, target, retype)


def _copied(path, target, change):
    with ZipFile(path) as source, ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as copy:
        for name in source.namelist():
            copy.writestr(name, change(name, source.read(name)))
    return target


def patched(path, target, part, old, new):
    """A copy with one piece of one part's XML replaced. A sheet's name stands for its part."""
    if not part.endswith(".xml"):
        part = f"xl/worksheets/sheet{list(read_stored(path).sheets).index(part) + 1}.xml"
    with ZipFile(path) as source:
        assert old.encode() in source.read(part)
    return _copied(path, target, lambda name, xml: xml.replace(old.encode(), new.encode(), 1 if name == part else 0))


def loans(rows=120, seed=1):
    """Simulated loans."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "age": random.integers(19, 75, rows),
            "income": random.lognormal(7.3, 0.4, rows).round(2),
            "loan": random.integers(5, 90, rows) * 100,
            "region": random.choice(["East", "North", "South", "Süd-West"], rows),
            "owner": random.choice(["no", "yes"], rows),
        }
    )
    log_odds = 0.4 - 0.03 * frame.age + 0.6 * np.log(frame.loan / frame.income) + 0.5 * (frame.region == "North")
    frame.insert(0, "default", (random.logistic(size=rows) < log_odds).astype(int))
    return frame


def graded_loans(rows):
    """The same, with an outcome of 0, 1 or 2."""
    frame = loans(rows)
    return frame.assign(default=frame.default + loans(rows).default.sample(frac=1, random_state=1).to_numpy())
