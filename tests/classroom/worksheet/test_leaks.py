"""Nothing in a student's file gives an answer away."""

import re
from html import unescape
from zipfile import ZipFile

import numpy as np
import pytest
from classroom.pupil import make_class
from classroom.worksheet.test_each_family import class_of
from support import Opened

from xlbuild.checking.stored import positions
from xlbuild.classroom.course import open_course

NUMBER = re.compile(r"\d+\.\d+(?:[eE][-+]?\d+)?")


def parts_of(path):
    with ZipFile(path) as archive:
        return {name: unescape(archive.read(name).decode()) for name in archive.namelist()}


def shape(formula):
    """Whatever cells it reads, and however it is locked."""
    return re.sub(r"(\w+!)?\$?[A-Z]{1,3}\$?\d+", "@", formula)


def leaks(worksheet, key, course):
    """Each of the key's results and formulas that is found in any part of the worksheet."""
    solved, text = Opened(key), "\n".join(parts_of(worksheet).values())
    present = np.unique([float(each) for each in NUMBER.findall(text)] + [np.inf])
    shapes = shape("\n".join(re.findall(r"<(?:f|formula\d?|definedName)\b[^>]*>([^<]+)", text)))
    data = {*solved.by_address("Data", float).values(), *solved["NewInputs"]}
    ranges = [ref.key for task in open_course(course).worksheet.tasks for ref in task.ranges]
    for name, place in ((name, solved.book.named(name)) for name in ranges if solved.book.named(name)):
        for cell in set(solved.cells(place)) - data:
            if isinstance(cell, float) and cell != round(cell, 3):
                nearest = present[np.searchsorted(present, abs(cell) * (1 - 1e-7))]
                yield from [f"{name}: {cell}"] * int(nearest < abs(cell) * (1 + 1e-7))
        cells = set(positions(place))
        for formula in solved.book.sheets[place.sheet].formulas:
            if (formula.place.row, formula.place.column) in cells and "(" in formula.text:
                # IF(cell="text",1,0) is also the shape of the outcome, so a short formula must match exactly.
                is_found = shape(formula.text) in shapes if len(shape(formula.text)) > 12 else formula.text in text
                yield from [f"{name}: ={formula.text}"] * is_found


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (None, []),
        (None, ["--mode", "exam"]),
        ("logit", ["--single-file"]),
        ("probit", []),
        ("multinomial", []),
        ("multinomial-probit", []),
        ("ordered-logit", []),
        ("ordered-probit", ["--mode", "exam"]),
    ],
)
def test_no_part_holds_an_answer(model, options, tmp_path):
    roster = "id,name\n007,Student 1\n"
    course = (
        class_of(tmp_path, model, *options, roster=roster) if model else make_class(tmp_path, *options, roster=roster)
    )
    (worksheet,), key = (course / "students").iterdir(), course / "keys" / "007.xlsx"
    assert list(leaks(worksheet, key, course)) == []

    opened, parts = Opened(worksheet), parts_of(worksheet)
    text = "\n".join(parts.values())
    assert [
        word for word in ("20240607", "AtMaximum", "CoefficientSource", "MINVERSE(", 'state="h') if word in text
    ] == []
    assert not {"Newton", "Checks", "Trials"} & set(opened.book.sheets)
    assert not [name for name in parts if re.search("chart|comment|drawing", name)]
    answers = [each.name for each in opened.book.names if each.name.startswith("Answer")]
    assert [opened[name] for name in answers] == [None] * 4
    assert not any(opened["Coefficients"][:3])
    assert ("Hint" in opened.text("Tasks"), "To do" in opened.text("Tasks")) == ("exam" not in options,) * 2
    assert opened.book.named("Status") is None


def test_the_search_finds_every_task_in_a_key(course):
    key = course / "keys" / "007.xlsx"
    found = {leak.partition(":")[0] for leak in leaks(key, key, course)}
    assert {task.answer.key for task in open_course(course).worksheet.steps} <= found


def test_widths_and_formats_are_the_same_whatever_the_estimates(course):
    first, second = (parts_of(course / "students" / f"{name}.xlsx") for name in ("007", "s2"))
    differing = {name for name in first if first[name] != second[name]}
    # Guide, Data, Model for its outcomes, Results for their count, Predict, and the seal
    assert differing <= {*(f"xl/worksheets/sheet{n}.xml" for n in (1, 3, 4, 6, 7)), "docProps/custom.xml"}
    layouts = [re.sub(r"<v>[^<]*</v>", "", parts["xl/worksheets/sheet4.xml"]) for parts in (first, second)]
    assert layouts[0] == layouts[1]
