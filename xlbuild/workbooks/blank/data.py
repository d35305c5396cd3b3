"""The blank workbook's Data sheet: the pasted table, tidied, and each row's weight."""

import numpy as np

from xlbuild.design import OK
from xlbuild.design.holdout import DEFAULT_SEED
from xlbuild.formula import Expr, Place, Ref, first_of, ones
from xlbuild.formula.functions import COUNTIF, IF, IFERROR, ROUND, SMALL, SUM, SUMPRODUCT
from xlbuild.layout import HEADER_ROW, Form, Grid, heading, repeat_header, show_status
from xlbuild.names import HELD_OUT, HOLDOUT_WEIGHT, OUTCOME, ROW_CHECK, ROW_WEIGHT, SOURCE_ROW
from xlbuild.workbooks.blank import names
from xlbuild.workbooks.blank.columns import profile, roles
from xlbuild.workbooks.blank.paste import READING_ROW, count_filled, read
from xlbuild.workbooks.blank.room import Room
from xlbuild.workbooks.blank.short_tables import few_rows
from xlbuild.xlsx import Sheet, styles

NAME = "Data"
HAS_A_BLANK = "Has a blank"

_ONE_OR_NOTHING = styles.FORMULA.showing("0;;")
_MOST_INSERTED = 40
_DRAW = Ref("the rows' lots")


def describe(sheet: Sheet, room: Room) -> None:
    heading(sheet, "Data", "The pasted table, read by position and tidied. To change it, change the Paste sheet.")
    grid = Grid(sheet, HEADER_ROW, room.rows)
    row = grid.add("Row on Paste", HEADER_ROW + 1 + np.arange(grid.rows), styles.COUNTER, SOURCE_ROW).each
    position = sheet.put(HEADER_ROW - 1, grid.column, 1 + np.arange(room.columns), styles.EQUATION, (1, room.columns))
    is_empty = names.FILLED_IN_ROW.each.eq(0)
    tidied = IF(is_empty, "", read(row, position.each))
    raw = grid.add(profile.NAME.each, tidied, styles.FORMULA, names.RAW, columns=room.columns).each_row
    _add_cells_filled(grid, room)
    check = first_of(
        (is_empty, ""),
        (SUMPRODUCT(raw.eq("") * roles.IS_USED).eq(0), OK),
        (SUMPRODUCT(ones(raw.ne(""))) > 0, HAS_A_BLANK),
        otherwise="",
    )
    state = grid.add("Row check", check, styles.VERDICT, ROW_CHECK).each
    is_usable = grid.add("Usable", IF(state.eq(OK), 1, 0), _ONE_OR_NOTHING, names.IS_USABLE).each
    grid.add("Its lot", 1 + np.random.default_rng(DEFAULT_SEED).permutation(grid.rows), styles.COUNTER, _DRAW)

    form = Form(sheet, 6, value_column=5)
    events, others = (
        form.add(f"The last lot held out, of the {which}", _last_lot(code), styles.FORMULA)
        for which, code in [("events", 1), ("others", 0)]
    )
    is_drawn = _DRAW.each <= IF(OUTCOME.each.eq(1), events, others)
    held = grid.add("Held out", IF(is_drawn, is_usable, 0), _ONE_OR_NOTHING, HELD_OUT).each
    is_sound = names.TABLE_FAULT.eq("")
    grid.add("Weight in the fit", IF(is_sound, is_usable - held, 0), _ONE_OR_NOTHING, ROW_WEIGHT)
    grid.add("Weight in the holdout", IF(is_sound, held, 0), _ONE_OR_NOTHING, HOLDOUT_WEIGHT)
    sheet.least_widths |= dict.fromkeys(range(2, grid.column), 13)
    sheet.printed = Place(NAME, 1, 1, 60, 12)
    show_status(sheet)
    repeat_header(sheet, columns=1)


def _add_cells_filled(grid: Grid, room: Room) -> None:
    """If the first rows account for every cell on Paste, the others need not be read."""
    few, style = few_rows(room), styles.COUNTER.showing("0;;")
    first, rest = (
        count_filled([SOURCE_ROW[rows, :].each], range(1, room.columns + 1)) for rows in (slice(few), slice(few, None))
    )
    parts = [first, IF(names.FEW_ROWS, 0, rest)]
    filled = grid.stack("Cells filled", parts, style, [few, room.rows - few], name=names.FILLED_IN_ROW)
    form = Form(grid.sheet, 4, value_column=5)
    # Inserting a column pushes one of the unseen marks out of the area.
    pushed_out = count_filled([READING_ROW], range(room.columns + 1, room.columns + _MOST_INSERTED + 1))
    others = COUNTIF(names.PASTED, "<>") - SUM(profile.IN_TOP) - pushed_out
    form.add("Cells filled on Paste, but for its top rows", others, styles.FORMULA, names.CELLS_FILLED)
    is_short = SUM(Ref(grid.sheet.book.leaves(filled)[0].key)) >= names.CELLS_FILLED
    remark = "Then sums pass over the rest."
    form.add(f"Are they all in the first {few} rows?", is_short, styles.FORMULA, names.FEW_ROWS, remark)


def _last_lot(code: int) -> Expr:
    """The same share of each outcome is held out: the rows with the lowest lots."""
    among = names.IS_USABLE * OUTCOME.eq(code)
    count = ROUND(names.HOLDOUT_SHARE * SUMPRODUCT(among), 0)
    return IFERROR(IF(names.HOLDOUT_SHARE > 0, SMALL(IF(among > 0, _DRAW, ""), count), 0), 0)
