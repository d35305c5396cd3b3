"""The Columns sheet: what each pasted column holds, and so how it is read."""

from dataclasses import replace

from xlbuild.layout import Form, heading, show_status
from xlbuild.workbooks.blank.columns.faults import add_faults
from xlbuild.workbooks.blank.columns.levels import add_levels
from xlbuild.workbooks.blank.columns.lines import Lines
from xlbuild.workbooks.blank.columns.profile import add_profile
from xlbuild.workbooks.blank.columns.roles import add_roles
from xlbuild.workbooks.blank.columns.totals import add_totals
from xlbuild.workbooks.blank.columns.whole_table import add_whole_table
from xlbuild.workbooks.blank.room import Room
from xlbuild.xlsx import Sheet

NAME = "Columns"


def describe(sheet: Sheet, room: Room) -> None:
    heading(
        sheet, "Columns", "What each pasted column holds, and so how it is read. The status line is made from this."
    )
    lines = Lines(Form(sheet, 5, value_column=2), room)
    add_profile(lines)
    for title, add in [
        ("Its role", add_roles),
        ("Its levels", add_levels),
        ("Its faults", add_faults),
        ("Totals", add_totals),
    ]:
        lines.form.section(title)
        add(lines)
    lines.form.section("For the lists")
    add_whole_table(lines)
    sheet.least_widths |= dict.fromkeys(range(2, room.columns + 2), 20)
    sheet.frozen, sheet.printed = (6, 1), replace(sheet.extent, columns=min(room.columns + 1, 8))
    show_status(sheet)
