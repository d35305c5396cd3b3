"""Making and marking a class on credit-scoring, with the whole of W."""

import os
import re
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import ironcalc
from timing import XLBUILD, Cost, call, in_turns, report, run

from xlbuild import examples
from xlbuild.checking.engines import convert_in_libreoffice
from xlbuild.classroom.course import open_course
from xlbuild.classroom.marking.marker import Marker
from xlbuild.classroom.marks import Upload

STUDENTS = 200
# In the predictors, the probability, W, the covariance and the p-values
MISTAKES = {
    rb">LN\(Data": rb">LOG(Data",
    rb">J10/\(1\+J10\)": rb">1/(1+J10)",
    rb">K10\*\(1-K10\)": rb">K10*(1+K10)",
    rb">MINVERSE\(": rb">(",
    rb">2\*NORMSDIST": rb">NORMSDIST",
}
NO_FORMULAS = {rb"<f( [^>]*)?(/>|>[^<]*</f>)": b""}


def edited(source: Path, target: Path, edits: dict[bytes, bytes]) -> Path:
    with ZipFile(source) as original, ZipFile(target, "w", ZIP_DEFLATED) as copy:
        for name in original.namelist():
            xml = original.read(name)
            for old, new in edits.items():
                xml = re.sub(old, new, xml)
            copy.writestr(name, xml)
    return target


def classes() -> None:
    """One student's time is from classes of one and of four, which are too few for a second worker."""
    costs = {}
    for count in (1, 4, STUDENTS):
        making, marking = costs[count] = _class_of(count)
    for work, step, ours in [("class", 0, making), ("grade", 1, marking)]:
        one, four = costs[1][step], costs[4][step]
        alone = Cost(one.seconds + (four.seconds - one.seconds) / 3 * (STUDENTS - 1), four.megabytes)
        note = f"{os.cpu_count()} cores"
        report(f"`xlbuild {work}`, {STUDENTS} students", ours, f"one student's, times {STUDENTS}", alone, note=note)


def _class_of(count: int) -> list[Cost]:
    roster, course = Path("roster.csv"), Path(f"class{count}")
    roster.write_text("id,name\n" + "".join(f"{n:03},Student {n}\n" for n in range(1, count + 1)))
    making, _ = run(*XLBUILD, "class", examples.recipe_path("credit-scoring"), "--roster", roster, "-o", course)
    return [making, run(*XLBUILD, "grade", course, course / "keys", "-o", f"marks{count}")[0]]


def marking() -> None:
    _class_of(2)
    course = Path("class2")
    key, marker = course / "keys" / "001.xlsx", Marker(open_course(course), Path())
    submissions = {
        "all right": key,
        "five mistakes": edited(key, Path("mistakes.xlsx"), MISTAKES),
        "saved by LibreOffice": convert_in_libreoffice(key, Path("office")),
        "values alone": edited(key, Path("values.xlsx"), NO_FORMULAS),
        "untouched": course / "students" / "001.xlsx",
    }
    for name, path in submissions.items():
        mark, load = partial(marker.mark, Upload(name), path), partial(ironcalc.load_from_xlsx, str(path))
        lost = sum(verdict.state != "right" for verdict in mark().verdicts.values())
        ours, theirs = in_turns(call(mark), call(load), repeats=3)
        report(f"Marking one file: {name}", ours, "ironcalc's load", theirs, note=f"{lost} tasks lost")
