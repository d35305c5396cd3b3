"""The workbook's tables as DataFrames, from the sheets' own expressions."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from xlbuild import names
from xlbuild.errors import suggestion
from xlbuild.families.model import Model
from xlbuild.formula import Kind, Values
from xlbuild.layout import UNAVAILABLE
from xlbuild.sheets.optional import available_sheets
from xlbuild.workbooks.fitted import describe_with
from xlbuild.workbooks.paper_table import paper_table


class Tables(Mapping[str, pd.DataFrame]):
    def __init__(self, model: Model) -> None:
        self._book = describe_with(model, available_sheets(model.recipe))
        self._cases = model.case_count
        # These spare the Newton sheet, the whole of W and the checks.
        self._known = {
            names.COEFFICIENTS.key: Values.of(model.estimate.coefficients[None]),
            names.ALL_CHECKS_PASS.key: Values.of([[True]]),
            model.covariance_kind.inverse_information.key: Values.of(model.estimate.inverse_information),
            names.COVARIANCE.key: Values.of(model.estimate.covariance),
        }

    def __iter__(self) -> Iterator[str]:
        return iter(self._book.tables)

    def __len__(self) -> int:
        return len(self._book.tables)

    def __repr__(self) -> str:
        return f"Tables: {', '.join(self)}"

    def for_a_paper(self) -> pd.DataFrame:
        return paper_table(self._book, self._known)

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._book.tables:
            raise KeyError(f"This model has no table {name!r}. {suggestion(name, self)}")
        parts = self._book.tables[name]
        self._known = known = self._book.calculate([ref.key for part in parts for ref in part], self._known)
        columns = [
            pd.Series(_plain(known[body.key][:, offset]), name=header)
            for top, body in parts
            for offset, header in enumerate(known[top.key].tolist())
        ]
        frame = pd.concat(columns, axis="columns")
        top, body = (self._book.place(ref) for ref in parts[0])
        if top.row == body.row:  # labelled cells, one beneath another
            return frame.T.set_axis(["Value"], axis="columns")
        if columns[0].name == "No." and name.startswith("prediction"):  # without the rows left empty for new cases
            return frame.iloc[: self._cases].set_index("No.")
        frame = frame[frame["Kind"] != ""] if name == "card" else frame  # without the spare bins
        frame = frame.drop(columns="No.") if columns[0].name == "No." else frame
        return frame.set_index(["Predictor", "Level"] if "Level" in frame.columns[:2] else frame.columns[0])


def _plain(cells: Values) -> np.ndarray:
    """Numbers with NaN where the sheet shows none, unless there are words among them."""
    words = [np.nan if text in ("", UNAVAILABLE) else 0 for text in cells.texts]
    numbers = np.where(cells.kinds == Kind.EMPTY, np.nan, cells.replacing_text(words))
    if ((cells.kinds == Kind.TEXT) & ~np.isnan(numbers)).any():
        return np.array(cells.tolist(), dtype=object)
    return numbers.astype(np.int64) if (numbers == numbers.round()).all() and abs(numbers).max() < 2**53 else numbers
