"""The whole data file, and the samples of it that can be fitted."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from xlbuild.classroom.samples.chance import Positions, shuffled, uniform
from xlbuild.design import Rows, design_matrix
from xlbuild.errors import EstimationError, InputError, quoted
from xlbuild.families.model import Model
from xlbuild.fitting import fit_data
from xlbuild.formula import Floats, Values

MOST_DRAWS = 200
MOST_MIXTURES = 20


@dataclass(frozen=True, eq=False)
class Sample:
    rows: Positions  # among the usable rows of the data file
    case: list[Values]  # one for each of the new case's inputs


@dataclass(frozen=True, eq=False)
class Population:
    whole: Model
    seed: int
    sample_size: int

    def __len__(self) -> int:
        return len(self.whole.data.rows)

    def sample(self, student: str, draw: int, case_draw: int) -> Sample:
        """The new case mixes the values of several rows, so that hardly two students share one."""
        rows = shuffled(len(self), self.seed, "sample", student, draw)[: self.sample_size]
        inputs = len(self.whole.data.case_inputs.columns)
        case = (uniform(inputs, self.seed, "case", student, case_draw) * len(self)).astype(np.intp)
        return Sample(rows, self.case_from(case if case_draw < MOST_MIXTURES else case[0]))

    def case_from(self, positions: Positions | np.intp) -> list[Values]:
        """From one row, or from one for each input."""
        columns = self.whole.data.case_inputs.columns
        rows = np.broadcast_to(positions, len(columns))
        return [column.values[row : row + 1] for column, row in zip(columns, rows, strict=True)]

    def first_fit(self, student: str) -> tuple[int, int]:
        """The first draws of a sample that can be fitted, and of a case that can be predicted."""
        rules = self.whole.data.case_inputs.rules
        usable = (n for n in range(MOST_MIXTURES) if self.case(self.sample(student, 0, n)).keeping(rules).all())
        case_draw = next(usable, MOST_MIXTURES)
        for draw in range(MOST_DRAWS):
            try:
                self.fit(self.sample(student, draw, case_draw).rows)
            except InputError as error:
                cause = error
            else:
                return draw, case_draw
        raise EstimationError(
            f"None of {MOST_DRAWS} samples of {self.sample_size:,} rows can be fitted. Give more with --rows, or "
            f"simplify the model. In the last: {cause}",
            option="rows",
        )

    def fit(self, positions: Positions) -> Model:
        """With the whole file's terms, levels and base, so that every worksheet has the same layout."""
        data = self.whole.data
        columns = {name: replace(column, values=column.values[positions]) for name, column in data.rows.columns.items()}
        rows = replace(data.rows, numbers=data.rows.numbers[positions], columns=columns)
        outcome_inputs, case_inputs = data.outcome_inputs.on(rows), data.case_inputs.on(rows)
        data = replace(data, rows=rows, identifier=None, outcome_inputs=outcome_inputs, case_inputs=case_inputs)
        if not data.counts.all():
            raise EstimationError(f"The outcome {quoted(data.outcome.levels[data.counts.argmin()])} does not occur.")
        return fit_data(data)

    def case(self, sample: Sample) -> Rows:
        inputs = self.whole.data.case_inputs
        columns = {c.name: replace(c, values=value) for c, value in zip(inputs.columns, sample.case, strict=True)}
        return inputs.bound(Rows("the new case", np.ones(1, np.int64), columns))

    def case_design(self, sample: Sample) -> Floats:
        return design_matrix(self.whole.data.predictors, self.case(sample))

    @cached_property
    def reference(self) -> Sample:
        """A sample that no student has. Worksheets are laid out on it, and marked on it."""
        label = "\0reference"
        return self.sample(label, *self.first_fit(label))
