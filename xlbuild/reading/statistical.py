"""Stata, SPSS and SAS files, with their labels and their declared missing values."""

from pathlib import Path
from typing import Any

import numpy as np

from xlbuild.errors import FileError
from xlbuild.reading.cells import Cells, Labels
from xlbuild.reading.spelling import tidy
from xlbuild.recipe import Recipe

READERS = {
    ".dta": "read_dta",
    ".sav": "read_sav",
    ".zsav": "read_sav",
    ".por": "read_por",
    ".sas7bdat": "read_sas7bdat",
    ".xpt": "read_xport",
}


def read_statistical(path: Path, recipe: Recipe) -> Cells:
    import pyreadstat  # few files need it

    reader = READERS[path.suffix.lower()]
    options: dict[str, Any] = {"encoding": recipe.encoding} if recipe.encoding and reader != "read_por" else {}
    catalogs = [each for each in (path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")) if each.exists()]
    try:
        with path.open("rb") as file:
            frame, about = getattr(pyreadstat, reader)(file, **options)
        value_labels = about.variable_value_labels
        if reader == "read_sas7bdat" and catalogs:  # SAS keeps them in a file of their own
            formats = pyreadstat.read_sas7bcat(str(catalogs[0]), **options)[1].value_labels
            value_labels = {name: formats.get(each, {}) for name, each in about.variable_to_label.items()}
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, ValueError, OverflowError) as error:
        message = (
            f"{path.name} cannot be read: {error}. If its text is in another encoding, name that with --encoding. "
            "Otherwise save it again, or as CSV."
        )
        raise FileError(message, option="encoding") from error
    labels = {}
    for name in frame.columns:
        values = value_labels.get(name, {})
        if values and frame[name].dtype.kind == "O":  # codes that are text, or numbers with gaps
            are_numbers = all(isinstance(each, int | float) for each in frame[name].dropna().unique())
            frame[name] = frame[name].astype(float) if are_numbers else frame[name].replace(values)
        labels[tidy(name)] = Labels(tidy(about.column_names_to_labels.get(name) or ""), values)
    return Cells(
        path.name, list(labels), frame.infer_objects(), np.arange(1, len(frame) + 1), recipe.decimal, labels=labels
    )
