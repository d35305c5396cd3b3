"""A sheet of working, with a row for each of Model's."""

from dataclasses import replace

from xlbuild.layout.frame import HEADER_ROW, heading, repeat_header, show_status
from xlbuild.layout.grid import Grid
from xlbuild.xlsx import Sheet


def working_sheet(sheet: Sheet, rows: int, title: str, *remarks: str) -> Grid:
    """A row an observation, as on Model. End it with `close_working_sheet`."""
    heading(sheet, title, *remarks)
    grid = Grid(sheet, HEADER_ROW, rows)
    grid.count("No.")
    return grid


def close_working_sheet(sheet: Sheet) -> None:
    extent = sheet.extent
    sheet.least_widths |= {c: 13 for c in range(2, max(extent.columns, 11) + 1) if c not in sheet.least_widths}
    show_status(sheet)
    repeat_header(sheet, columns=1)
    sheet.printed = replace(extent, rows=min(extent.rows, 60), columns=min(max(extent.columns, 11), 16))
