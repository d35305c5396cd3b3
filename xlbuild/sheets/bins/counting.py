"""A variable's bins on the Bins sheet: their labels, the cells to type, and the rows and events in each."""

from dataclasses import dataclass

from xlbuild.design.binning.bins import NO_EDGE, SPARE_BINS, Bins
from xlbuild.families.model import NUMBER
from xlbuild.formula import Expr, Kind, Ref, as_text, first_of, join, multiplied, over_columns
from xlbuild.formula.functions import AND, EXACT, IF, IFERROR, INDEX, ISNUMBER, MID, MMULT, SMALL, SUMPRODUCT, TRANSPOSE
from xlbuild.layout import Form, Grid, put_header
from xlbuild.layout.formats import WHOLE
from xlbuild.names import ROW_WEIGHT
from xlbuild.reading import Column
from xlbuild.xlsx import Between, Content, Role, styles

BLANK = "Blank"

_MOST_OFFERED = 80  # groups, for the list to fit Excel's limit
_COUNT = styles.FORMULA.showing(WHOLE)
_EDGE = styles.FORMULA.showing('[>=1E+300]"none";[<=-1E+300]"none";General')
_EVENTS = Ref("each row's events in the fit")
_WEIGHTS = {"Rows": ROW_WEIGHT, "Events": _EVENTS}


@dataclass(frozen=True)
class Table:
    """The blocks of one variable."""

    bins: Bins

    def __getitem__(self, part: str) -> Ref:
        return Ref(f"bins of {self.bins.name}: {part}")

    @property
    def labels(self) -> Ref:
        """An unused bin's is empty."""
        return self["labels"]

    @property
    def rows(self) -> Ref:
        return self["Rows"]

    @property
    def events(self) -> Ref:
        return self["Events"]

    @property
    def information_value(self) -> Ref:
        return self["information value"]


def add_events(grid: Grid, outcome: Expr) -> None:
    """From Data. Model's own column would do, but LibreOffice fails where the columns beside it wait for it."""
    events = IF(ROW_WEIGHT > 0, ROW_WEIGHT * over_columns(outcome), 0)
    grid.add("Events in each row of Data", events, _COUNT, _EVENTS)


def _in_fit(column: Column, otherwise: float | str) -> Expr:
    """A row that is left out may hold anything."""
    return IF(ROW_WEIGHT > 0, IF(Ref(column.ref.key).eq(""), otherwise, Ref(column.ref.key)), otherwise)


def _count_of(column: Column, value: float | str, weights: Expr) -> Expr:
    return SUMPRODUCT(weights * _in_fit(column, "").eq(value))


def add_ranges(grid: Grid, working: Grid, column: Column, table: Table) -> None:
    bins, edges, cuts = table.bins, table.bins.edges_ref, table["cuts"]
    count = bins.ordinary
    apart: list[float | str] = [*bins.special, ""]
    start, end = edges[:count, :].each, edges[1 : count + 1, :].each
    label = first_of(
        (start >= NO_EDGE, ""),
        (start <= -NO_EDGE, IF(end >= NO_EDGE, "Any number", join("Under ", end))),
        (end >= NO_EDGE, join(start, " or more")),
        otherwise=join(start, " to under ", end),
    )
    others = [*(f"Code {as_text(code)}" for code in bins.special), BLANK]
    grid.stack("Bin", [label, others], styles.LABEL, [count, len(others)], name=table.labels)
    _add_cuts(grid, cuts, bins)

    # Each is the smallest cut above the last, so the cuts may be typed in any order.
    found: list[Ref] = []
    for row in range(working.rows):
        edge: Content = NO_EDGE if row else -NO_EDGE
        if 0 < row < count:
            edge = IFERROR(SMALL(cuts, 1 + SUMPRODUCT(cuts.ne("") * (cuts <= found[-1]))), NO_EDGE)
        found.append(grid.sheet.put(working.header_row + 1 + row, working.column, edge, _EDGE))
    put_header(grid.sheet, working.header_row, working.column, "Its edge", (working.rows, 1))
    grid.sheet.span(found, edges)
    working.column += 1

    numbers = _in_fit(column, "")
    is_usual = multiplied(numbers.ne(each) for each in apart)
    has_reached = TRANSPOSE(1 * (numbers >= TRANSPOSE(edges)))
    for header, weights in _WEIGHTS.items():
        above = working.add(f"{header} from there up", MMULT(has_reached, weights * is_usual), _COUNT)
        parts = [above[:count, :].each - above[1 : count + 1, :].each]
        parts += [_count_of(column, value, weights) for value in apart]
        grid.stack(header, parts, _COUNT, [count, *[1] * len(apart)], name=table[header])


def _add_cuts(grid: Grid, cuts: Ref, bins: Bins) -> None:
    sheet, top, count = grid.sheet, grid.header_row + 1, bins.ordinary - 1
    put_header(sheet, grid.header_row, grid.column, "Starts at", (grid.rows, 1))
    sheet.put(top, grid.column, None, styles.FORMULA)
    sheet.put(top + 1, grid.column, [*bins.cuts, *[None] * SPARE_BINS], styles.INPUT, (count, 1), cuts, Role.SETTING)
    sheet.put(top + 1 + count, grid.column, None, styles.FORMULA, (len(bins.special) + 1, 1))
    sheet.allow(cuts, Between(-1e100, 1e100))
    grid.column += 1


def add_groups(grid: Grid, working: Grid, column: Column, table: Table) -> None:
    """Its levels follow, by `add_levels`."""
    bins, groups = table.bins, table["groups"]
    number = grid.headed[0][1][: bins.ordinary, :].each
    # LibreOffice would spell a cell's TRUE as 1.
    levels = [
        as_text(each) if isinstance(each, bool) else bins.levels_ref[at, 0] for at, each in enumerate(bins.groups or ())
    ]
    members = (IF(groups[at, 0].eq(number), join("; ", level), "") for at, level in enumerate(levels))
    label = MID(join("", *members), 3, 30_000)
    grid.stack("Bin", [label, BLANK], styles.PROSE, [bins.ordinary, 1], name=table.labels)
    sizes = [SUMPRODUCT(1 * groups.eq(number)), None]
    grid.stack("Levels", sizes, styles.FORMULA.showing("0;;"), [bins.ordinary, 1], name=table["levels in it"])
    for header, weights in _WEIGHTS.items():
        parts = [SUMPRODUCT(groups.eq(number) * table[f"levels' {header}"]), _count_of(column, "", weights)]
        grid.stack(header, parts, _COUNT, [bins.ordinary, 1], name=table[header])


def add_levels(form: Form, column: Column, table: Table) -> None:
    bins, found = table.bins, table.bins.groups or {}
    form.row += 1
    grid = form.grid(len(found))
    grid.count("No.")
    style = styles.LABEL.showing("@" if column.kind == Kind.TEXT else "General")
    levels = grid.add("Level", list(found), style, bins.levels_ref)
    groups = grid.add("Its group", list(found.values()), styles.INPUT, table["groups"], role=Role.SETTING)
    form.sheet.allow(groups, tuple(str(number) for number in range(1, min(bins.ordinary, _MOST_OFFERED) + 1)))
    cells = _in_fit(column, "")
    for header, weights in _WEIGHTS.items():
        counts = [MMULT(TRANSPOSE(1 * cells.eq(TRANSPOSE(levels))), weights)]
        if column.is_exact:  # not every program spreads EXACT over a column and a row
            counts = [SUMPRODUCT(weights * EXACT(cells, levels[at, 0])) for at in range(grid.rows)]
        grid.stack(header, counts, _COUNT, [grid.rows // len(counts)] * len(counts), name=table[f"levels' {header}"])
    rows, events = (table[f"levels' {header}"].each for header in _WEIGHTS)
    grid.add("Event rate", IF(rows > 0, events / rows, ""), styles.FORMULA.showing("0.0%"))
    grid.add("Weight of evidence", of_its_group(bins.evidence_ref, table, 0), NUMBER, bins.level_evidence_ref)


def of_its_group(cells: Ref, table: Table, otherwise: float | str) -> Expr:
    """For a row of the levels. One with no group is neutral."""
    group = table["groups"].each
    return IF(AND(ISNUMBER(group), group >= 1, group <= table.bins.ordinary), INDEX(cells, group, 1), otherwise)
