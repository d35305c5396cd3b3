"""What a student is given: the Data sheet and the new case's inputs, typed or drawn by formula."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.classroom.samples.chance import uniform
from xlbuild.classroom.samples.population import Population, Sample
from xlbuild.classroom.samples.single_file import DRAWN, POOL, Pool, looked_up
from xlbuild.formula import Expr, Floats, Kind, Literal, Ref, Values, multiplied
from xlbuild.layout import HEADER_ROW, Grid, heading, repeat_header
from xlbuild.layout.formats import raw_format
from xlbuild.xlsx import Book, Content, styles

CASE_HEADER_ROW = 5
_DIGITS = styles.RECORD.showing("0.000000")


@dataclass(frozen=True, eq=False)
class Given:
    population: Population
    pool: Pool | None
    has_ticks: bool

    @cached_property
    def multipliers(self) -> Floats:
        """For check digits: the fractional part of a row's predictors times these. It tests them and tells nothing."""
        design = self.population.whole.data.design
        spread = np.where(np.ptp(design, axis=0) > 0, design.std(axis=0), 1)
        sizes = 10.0 ** np.round(np.log10(1000 / spread))
        return np.asarray(np.round(1 + uniform(len(sizes), self.population.seed, "digits"), 8) * sizes)

    def _digits(self, design: Floats) -> Values:
        return Values.of(np.round(design @ self.multipliers % 1, 6))

    @cached_property
    def _columns(self) -> dict[str, tuple[str, Values]]:
        """Each of Data's columns by its key: its header, and its values in the whole file."""
        data = self.population.whole.data
        columns = {names.SOURCE_ROW.key: ("Source row", Values.of(data.rows.numbers))}
        columns |= {column.ref.key: (column.name, column.values) for column in data.fit_inputs.columns}
        return columns | (
            {ours.CHECK_DIGITS.key: ("Check digits", self._digits(data.design))} if self.has_ticks else {}
        )

    def values(self, sample: Sample) -> dict[str, Values]:
        values = {key: column[sample.rows] for key, (_, column) in self._columns.items()}
        values |= {ours.case_input(name).key: c.values for name, c in self.population.case(sample).columns.items()}
        if self.has_ticks:
            values[ours.NEW_CHECK_DIGITS.key] = self._digits(self.population.case_design(sample))
        return values

    def describe(self, book: Book, has_weights: bool) -> None:
        """Typed cells are left empty, for `values` to fill."""
        data, size = self.population.whole.data, self.population.sample_size
        formats = {column.ref.key: raw_format(column) for column in data.fit_inputs.columns}
        pooled = self.pool.describe(book.sheets[POOL], self._columns, formats) if self.pool else {}
        sheet = book.sheets["Data"]
        waiting = " It appears once you have typed your ID on the Guide." if self.pool else ""
        heading(sheet, "Data", f"This is your sample.{waiting} Do not change or sort it.")
        rows, case = Grid(sheet, HEADER_ROW, size), Grid(book.sheets["Predict"], CASE_HEADER_ROW, 1)

        def add(grid: Grid, key: str, name: Ref, style: styles.Style | None = None) -> Ref:
            header, values = self._columns[key]
            row = DRAWN[:size, :].each if grid is rows else DRAWN[size, 0]
            content: Content = looked_up(pooled[key], row) if pooled else None
            if pooled:  # the values that would set the width are not there yet
                longest = max(map(len, values.texts), default=10)
                grid.sheet.least_widths[grid.column] = min(longest + 4, 40)
            plain = styles.LABEL if (values.kinds == Kind.TEXT).any() else styles.FORMULA
            return grid.add(header, content, style or plain.showing(formats[key]), name)

        rows.count("No.")
        add(rows, names.SOURCE_ROW.key, names.SOURCE_ROW, styles.COUNTER)
        sheet.span([add(rows, c.ref.key, Ref(c.ref.key)) for c in data.fit_inputs.columns], ours.SAMPLE)
        inputs = [add(case, c.ref.key, ours.case_input(c.name)) for c in data.case_inputs.columns]
        case.sheet.span(inputs, names.NEW_INPUTS)
        case.sheet.put(CASE_HEADER_ROW - 2, 1, "The raw values", styles.SECTION)
        if has_weights:
            factors: list[Expr] = [data.rows.columns[name].ref for name in data.frequencies]
            rows.add("Weight, w", multiplied(factors or [Literal(1)]), styles.FORMULA, names.ROW_WEIGHT)
        if self.has_ticks:
            add(rows, ours.CHECK_DIGITS.key, ours.CHECK_DIGITS, _DIGITS)
            add(case, ours.CHECK_DIGITS.key, ours.NEW_CHECK_DIGITS, _DIGITS)
        repeat_header(sheet, columns=1)
