"""The table on Columns: a line for each fact, and a column for each pasted one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from xlbuild.formula import Expr, Operand, Ref, added, join, ones
from xlbuild.formula.functions import AND, IF, IFERROR, INDEX, MATCH, MID, MMULT, ROW, SUMPRODUCT, TRANSPOSE
from xlbuild.formula.nodes import map_references
from xlbuild.layout import HEADER_ROW, Form
from xlbuild.workbooks.blank import names
from xlbuild.workbooks.blank.room import Room
from xlbuild.xlsx import Content, Style, styles

_PREFIX = "columns: "
FIRST_ROWS = 60  # most values occur in them, so a search tries them first

Fault = tuple[Expr, Operand]  # whether it applies, and its words


def line(name: str) -> Ref:
    """In a line's formula it means the cell of that formula's own column, as the tidied cells mean its rows."""
    return Ref(_PREFIX + name)


@dataclass
class Lines:
    form: Form
    room: Room

    def add(self, label: str, formula: Expr, name: Ref | None = None, style: Style = styles.FORMULA) -> Ref:
        sheet, row = self.form.sheet, self.form.row
        self.form.row += 1
        sheet.put(row, 1, label, styles.LABEL)
        # A cell at a time, since an array formula cannot be filled.
        cells = [sheet.put(row, 2 + each, _in_column(formula, each), style) for each in range(self.room.columns)]
        return sheet.span(cells, name or line(f"row {row}"))

    def typed(self, label: str, values: Content, name: Ref, style: Style) -> None:
        self.form.sheet.put(self.form.row, 1, label, style.aligned("left"))
        self.form.sheet.put(self.form.row, 2, values, style, (1, self.room.columns), name)
        self.form.row += 1

    def stack(self, label: str, formulas: Iterable[Expr], name: Ref | None = None) -> Ref:
        """Numbered lines. `label` has {} for the number."""
        rows = [self.add(label.format(number), formula) for number, formula in enumerate(formulas, start=1)]
        return self.form.sheet.span(rows, name or line(f"rows to {self.form.row}"))

    def distinct(self, label: str, among: Expr, are_needed: Iterable[Expr], name: Ref) -> None:
        """The values of the cells that meet a condition, as they first occur: one more for each that is needed."""
        rows: list[Ref] = []
        for number, is_needed in enumerate(are_needed, start=1):
            is_new = among * 1
            if rows:
                known = self.form.sheet.span(rows, line(f"{label}, before {number}"))
                seen = names.RAW.eq(known) if number == 2 else MMULT(1 * names.RAW.eq(TRANSPOSE(known)), ROW(known))
                is_new, is_needed = among * (seen * 1).eq(0), AND(is_needed, rows[-1].ne(""))
            first_rows = map_references(is_new, lambda ref: ref[:FIRST_ROWS, :] if ref is names.RAW else ref)
            at = IFERROR(MATCH(1, first_rows, 0), MATCH(1, is_new, 0))
            rows.append(self.add(label.format(number), IF(is_needed, IFERROR(INDEX(names.RAW, at, 1), ""), "")))
        self.form.sheet.span(rows, name)

    def joined(self, pieces: Ref) -> Expr:
        return join(*(pieces[0, each] for each in range(self.room.columns)))

    def listed(self, label: str, is_listed: Expr, words: Expr) -> Expr:
        """Adds a line of pieces, and gives them as one list."""
        pieces = self.add(label, IF(is_listed, join(", ", words), ""), style=styles.VERDICT)
        return MID(self.joined(pieces), 3, 2_000)


def _in_column(formula: Expr, column: int) -> Expr:
    def narrowed(ref: Ref) -> Ref:
        return ref[ref.window[0], column] if ref.key.startswith(_PREFIX) or ref.key == names.RAW.key else ref

    return map_references(formula, narrowed)


def first_row(condition: Expr) -> Expr:
    """On Paste."""
    return MATCH(1, condition * 1, 0) + HEADER_ROW


def is_among(cells: Expr, texts: Sequence[str]) -> Expr:
    return added(cells.eq(text) for text in texts)


def first_where(line: Ref, condition: Expr) -> Expr:
    """Of all the columns."""
    return INDEX(line, 1, MATCH(1, condition * 1, 0))


def first_said(words: Ref) -> Fault:
    """The first column's that has any."""
    return SUMPRODUCT(ones(words.ne(""))) > 0, first_where(words, words.ne(""))
