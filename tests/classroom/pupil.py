"""A simulated student, who knows the worksheet only by what it shows and types plain formulas into it."""

import csv
from functools import cache
from pathlib import Path

import ironcalc
import numpy as np
import openpyxl
from openpyxl.formula.translate import Translator
from openpyxl.worksheet.formula import ArrayFormula
from support import ROOT, run

from xlbuild.checking.engines import ironcalc_reader
from xlbuild.checking.stored import place_of, positions
from xlbuild.classroom.course import open_course
from xlbuild.classroom.marking.marker import Marker
from xlbuild.classroom.marks import Upload
from xlbuild.classroom.submissions.submission import Submission
from xlbuild.classroom.submissions.unpacking import unpack
from xlbuild.formula import Place

CREDIT = ROOT / "templates" / "credit-scoring" / "credit-scoring.toml"
ROWS = 60
ROSTER = "id,name\n007,Student 1\ns2,Student 2\ns3,Student 3\n"


def make_class(folder, *options, recipe=CREDIT, roster=ROSTER, rows=ROWS):
    folder.mkdir(parents=True, exist_ok=True)
    if roster:
        (folder / "roster.csv").write_text(roster, encoding="utf-8")
        options = ("--roster", folder / "roster.csv", *options)
    assert run("class", recipe, "-o", folder / "class", "--rows", rows, "--seed", 20240607, *options) == 0
    return folder / "class"


@cache
def _marker(course):
    return Marker(open_course(course), course.parent)


def marked(course, path):
    return _marker(course).mark(Upload(path.name), path)


def lost(work):
    """The tasks that earned nothing, each with its mistake."""
    assert not work.problem
    return {task: verdict.mistake for task, verdict in work.verdicts.items() if verdict.state != "right"}


def grades(folder):
    with (folder / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


class Pupil:
    def __init__(self, source, path):
        self.book, self.path = openpyxl.load_workbook(source), Path(path)

    def place(self, name):
        return place_of(name if "!" in name else self.book.defined_names[name].attr_text)

    def column(self, name, number):
        place = self.place(name)
        return str(Place(place.sheet, place.row, place.column + number, place.rows))

    def first(self, name, number=0, lock=False):
        """A column's first cell, as a formula would name it."""
        place = self.place(name)
        cell = Place(place.sheet, place.row, place.column + number)
        return cell.absolute if lock else str(cell)

    def columns_of(self, name):
        """The first cell beneath each header."""
        place = self.place(name)
        sheet = self.book[place.sheet]
        return {sheet.cell(place.row - 1, place.column + n).value: self.first(name, n) for n in range(place.columns)}

    def type(self, name, values):
        place = self.place(name)
        cells = list(positions(place))
        for position, value in zip(cells, values if isinstance(values, list) else [values] * len(cells), strict=True):
            self.book[place.sheet].cell(*position).value = value

    def fill(self, name, formula):
        """Typed in the first cell and filled over the rest. Braces mean array entry, and a list is typed as it is."""
        place = self.place(name)
        if not isinstance(formula, str):
            return self.type(name, formula)
        sheet, origin = self.book[place.sheet], Place("", place.row, place.column).address()
        if formula.startswith("{"):
            self.type(name, None)
            sheet[origin] = ArrayFormula(place.address(), formula[1:-1])
            return None
        translator = Translator(formula, origin)
        shifts = ((row - place.row, column - place.column) for row, column in positions(place))
        return self.type(name, [translator.translate_formula(row_delta=r, col_delta=c) for r, c in shifts])

    def save(self):
        self.book.save(self.path)
        return self.path

    def open(self):
        return Screen(self)

    def take_newtons_steps(self):
        """Copy the next coefficients, paste their values, and halve any step that lowers the log-likelihood."""
        screen = self.open()
        for _ in range(25):
            before, level, after = screen["Coefficients"], screen["LogLikelihood"], screen["NextCoefficients"]
            if np.abs(screen["Score"]).max() < 5e-5:
                return self.type("Coefficients", before.tolist())
            while not screen.paste("Coefficients", after)["LogLikelihood"] >= level - 1e-9:
                after = (before + after) / 2
        raise AssertionError("Newton's steps did not converge")

    def answer_the_questions(self, slopes, verdict):
        screen = self.open()
        p, z, b = (screen[name][slopes] for name in ("PValues", "ZValues", "Coefficients"))
        self.type("AnswerSignificant", int((p < 0.05).sum()))
        self.type("AnswerStrongest", np.array(screen.cells("TermNames"))[slopes][np.abs(z).argmax()].item())
        self.type("AnswerDirection", "Raises it" if b[-1] > 0 else "Lowers it")
        self.type("AnswerVerdict", verdict(screen))


class Screen:
    """The workbook, calculated as Excel would."""

    def __init__(self, pupil):
        unpacked = unpack(pupil.save(), pupil.path.with_name("screen.xlsx"))
        self.pupil, self.model = pupil, ironcalc.load_from_xlsx(str(unpacked.path))
        Submission(self.model, None).free_ranges(unpacked.carrying)
        self.model.evaluate()
        self.read = ironcalc_reader(self.model)

    def cells(self, name):
        place = self.pupil.place(name)
        return [self.read(place.sheet, *position) for position in positions(place)]

    def __getitem__(self, name):
        return np.array([cell if isinstance(cell, float) else np.nan for cell in self.cells(name)])

    def paste(self, name, numbers):
        place = self.pupil.place(name)
        for position, number in zip(positions(place), numbers, strict=True):
            self.model.update_cell_with_number(self.pupil.book.sheetnames.index(place.sheet), *position, number)
        self.model.evaluate()
        return self


# The tutorial's formulas, by the cells that the worksheet of credit-scoring names.
PREDICTORS = [
    '=IF({Home}="owner",1,0)',
    '=IF({Job}="fixed",1,0)',
    "=LN({Expenses}/{Income})",
    "=LN(({Debt}+{Amount})/({Assets}+{Amount}))",
    "=LN({Amount}/{Income})",
]
TUTORIAL = {
    "LinearPredictor": "=SUMPRODUCT($C$2:$H$2,C10:H10)",
    "Odds": "=EXP(I10)",
    "Probabilities": "=J10/(1+J10)",
    "RowLogLikelihood": "=B10*LN(K10)+(1-B10)*LN(1-K10)",
    "LogLikelihood": "=SUM(L10:L{last})",
    "WeightDiagonal": "=K10*(1-K10)",
    "WeightMatrix": "=IF($A10=B$9,Model!$M10,0)",
    "Covariance": "{=MINVERSE(MMULT(TRANSPOSE(Model!C10:H{last}),MMULT(WeightMatrix,Model!C10:H{last})))}",
    "Variances": "=INDEX($C$11:$H$16,A11,A11)",
    "StdErrors": "{=SQRT(TRANSPOSE(Results!I11:I16))}",
    "ZValues": "=C2/C3",
    "PValues": "=2*(1-NORMSDIST(ABS(C4)))",
    "NextCoefficients": "{=C2:H2+MMULT(C6:H6,Results!C11:H16)}",
    "Predict!G11": "=SUMPRODUCT(Model!C2:H2,A11:F11)",
    "Predict!H11": "=EXP(G11)",
    "NewProbability": "=H11/(1+H11)",
}


def follow_the_tutorial(pupil, changes=(), predictors=PREDICTORS):
    for inputs, design in [("Sample", "Design"), ("NewInputs", "NewDesign")]:
        for number, formula in enumerate(predictors, start=1):
            pupil.fill(pupil.column(design, number), formula.format_map(pupil.columns_of(inputs)))
    change(pupil, TUTORIAL | dict(changes))
    return pupil


def change(pupil, formulas):
    last = str(pupil.place("Design").last_row)
    for name, formula in formulas.items():
        for header, cell in pupil.columns_of("Sample").items():
            formula = formula.replace(f"{{{header}}}", cell) if isinstance(formula, str) else formula
        formula = formula.replace("{last}", last) if isinstance(formula, str) else formula
        pupil.fill(name.replace("{last}", last), formula)
    return pupil


def interpret(pupil):
    def verdict(screen):
        return "Creditworthy" if screen["NewProbability"] < screen["Outcome"].mean() else "Not creditworthy"

    pupil.answer_the_questions(slice(1, None), verdict)
    return pupil
