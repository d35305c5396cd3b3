"""Works a workbook in a running LibreOffice as a user would. It needs the system's Python, which has `uno`.

Reads {"file", "steps"} as JSON, and prints what each read or timing found. Addresses are on the first sheet, or
the one last gone to.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import uno
from com.sun.star.beans import PropertyValue
from com.sun.star.connection import NoConnectException
from com.sun.star.table import TableSortField

CONTENTS, FORMULA_ERRORS = 1 | 2 | 4 | 16, 4


def connect(pipe):
    local = uno.getComponentContext()
    resolver = local.ServiceManager.createInstanceWithContext("com.sun.star.bridge.UnoUrlResolver", local)
    for _ in range(600):
        try:
            context = resolver.resolve(f"uno:pipe,name={pipe};urp;StarOffice.ComponentContext")
            return context.ServiceManager.createInstanceWithContext("com.sun.star.frame.Desktop", context)
        except NoConnectException:
            time.sleep(0.1)
    raise TimeoutError("LibreOffice did not start")


def is_same(cell, other):
    """A cell that no edit reaches keeps its stored value, whose last digit is Python's."""
    are_numbers = isinstance(cell, float) and isinstance(other, float)
    return math.isclose(cell, other, rel_tol=1e-11, abs_tol=1e-13) if are_numbers else cell == other


class User:
    def __init__(self, desktop, file):
        self.desktop, self.file, self.found = desktop, file, []
        self.open()

    def open(self):
        start, hidden = time.perf_counter(), [PropertyValue(Name="Hidden", Value=True)]
        self.book = self.desktop.loadComponentFromURL(Path(self.file).as_uri(), "_blank", 0, hidden)
        self.opening, self.sheet = time.perf_counter() - start, self.book.Sheets.getByIndex(0)

    def start_again(self):
        self.book.close(True)
        self.open()

    def go_to(self, sheet):
        self.sheet = self.book.Sheets.getByName(sheet)

    def time_opening(self):
        self.found.append(self.opening)

    def time_edits(self, sheet, address):
        cell, times = self.book.Sheets.getByName(sheet).getCellRangeByName(address), []
        for _ in range(5):
            start = time.perf_counter()
            cell.setValue(cell.Value + 0.001)
            self.book.calculate()  # all that the edit touched, in sight or not
            times.append(time.perf_counter() - start)
        self.found.append(min(times))

    def time_recalculation(self):
        times = []
        for _ in range(3):
            start = time.perf_counter()
            self.book.calculateAll()
            times.append(time.perf_counter() - start)
        self.found.append(min(times))

    def stale(self):
        """The cells that a hard recalculation changes from what the edits left."""
        before = self.everything()
        self.book.calculateAll()
        self.found.append(
            [
                f"{name}, row {row + 1}, column {column + 1}"
                for name, rows in self.everything().items()
                for row, cells in enumerate(rows)
                for column, cell in enumerate(cells)
                if not is_same(cell, before[name][row][column])
            ]
        )

    def everything(self):
        sheets = {}
        for sheet in self.book.Sheets:
            (used := sheet.createCursor()).gotoEndOfUsedArea(True)
            sheets[sheet.Name] = used.getDataArray()
        return sheets

    def cells(self, address):
        return self.sheet.getCellRangeByName(address)

    def named(self, name):
        return self.book.NamedRanges.getByName(name).ReferredCells

    def paste(self, rows):
        """By way of a spare sheet: LibreOffice takes a copy in one go, and typed cells one at a time."""
        if not self.book.Sheets.hasByName("Clipboard"):
            self.book.Sheets.insertNewByName("Clipboard", self.book.Sheets.Count)
        area = self.book.Sheets.getByName("Clipboard").getCellRangeByPosition(0, 0, len(rows[0]) - 1, len(rows) - 1)
        area.setDataArray([["" if cell is None else cell * 1 for cell in row] for row in rows])
        self.sheet.copyRange(self.cells("B9").CellAddress, area.RangeAddress)

    def type(self, name, offset, value):
        self.named(name).getCellByPosition(0, offset).setFormula(str(value))

    def enter(self, address, value):
        self.cells(address).setFormula(str(value))

    def insert_cells(self, address, shift):
        self.sheet.insertCells(self.cells(address).RangeAddress, uno.Enum("com.sun.star.sheet.CellInsertMode", shift))

    def look(self, address):
        self.found.append(self.cells(address).getDataArray())

    def clear(self, address):
        self.cells(address).clearContents(CONTENTS)

    def sort(self, address, column):
        fields = uno.Any("[]com.sun.star.table.TableSortField", (TableSortField(Field=column, IsAscending=False),))
        self.cells(address).sort([PropertyValue(Name="SortFields", Value=fields)])

    def delete_rows(self, first, count):
        self.sheet.Rows.removeByIndex(first - 1, count)

    def insert_rows(self, first, count):
        self.sheet.Rows.insertByIndex(first - 1, count)

    def delete_column(self, number):
        self.sheet.Columns.removeByIndex(number - 1, 1)

    def cut(self, address, to):
        self.sheet.moveRange(self.cells(to).CellAddress, self.cells(address).RangeAddress)

    def plotted(self, sheet):
        """The heights of each chart's first series, as the chart holds them."""
        diagrams = (chart.EmbeddedObject.getFirstDiagram() for chart in self.book.Sheets.getByName(sheet).Charts)
        firsts = (each.getCoordinateSystems()[0].getChartTypes()[0].getDataSeries()[0] for each in diagrams)
        self.found.append([series.getDataSequences()[0].Values.getData() for series in firsts])

    def print_to(self, file):
        self.book.storeToURL(Path(file).as_uri(), [PropertyValue(Name="FilterName", Value="calc_pdf_Export")])

    def read(self, *names):
        values = {name: [cell for row in self.named(name).getDataArray() for cell in row] for name in names}
        errors = [sheet.queryFormulaCells(FORMULA_ERRORS).RangeAddressesAsString for sheet in self.book.Sheets]
        self.found.append({name: cells if cells[1:] else cells[0] for name, cells in values.items()})
        self.found[-1]["errors"] = "".join(errors)


if __name__ == "__main__":
    job, pipe = json.load(sys.stdin), f"xlbuild{os.getpid()}"
    with tempfile.TemporaryDirectory() as profile:
        options = [f"-env:UserInstallation={Path(profile).as_uri()}", "--headless", f"--accept=pipe,name={pipe};urp;"]
        with subprocess.Popen(["soffice", *options], stdout=subprocess.DEVNULL):
            desktop = connect(pipe)
            try:
                user = User(desktop, job["file"])
                for action, *arguments in job["steps"]:
                    getattr(user, action)(*arguments)
                user.book.close(True)  # or its lock file stays
            finally:
                desktop.terminate()
    print(json.dumps(user.found))
