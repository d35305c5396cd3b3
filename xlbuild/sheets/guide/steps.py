"""The tutorial's ten steps, in the words that the Guide gives them."""

from functools import singledispatch

from xlbuild import names
from xlbuild.errors import listed
from xlbuild.families.binary import BinaryModel
from xlbuild.families.model import Model
from xlbuild.formula import Ref
from xlbuild.xlsx import Book


def ten_steps(book: Book, model: Model) -> list[tuple[str, str, Ref]]:
    """Each with its topic, its text and its cells."""
    words = model.words
    solver_cells, objective = book.address(names.SOLVER_CELLS), book.address(names.LOG_LIKELIHOOD)
    labels = listed((predictor.label for predictor in model.data.predictors), most=15)
    meanings = "".join(f"\n{label} is {term}" for term, label in list(model.recipe.labels.items())[:15])
    building, inverted, verdict = _by_outcome(model)
    return [
        (
            "Count the outcomes",
            "The method needs a fair share of each outcome. If nearly all rows are of one kind, it has little to "
            "learn from.",
            names.OUTCOME_COUNTS,
        ),
        (
            "Build the predictors",
            f"Each column of X is a formula on the raw data: {labels}.{meanings}",
            names.DESIGN[0, :],
        ),
        (
            "Set out the coefficients",
            "They stand in a row above the predictors. They start at Python's estimates, so the file opens solved.",
            names.SOLVER_CELLS,
        ),
        ("Work out each probability", words.probability, names.PROBABILITIES[0, :]),
        ("Add up the log-likelihood", f"{words.likelihood} The total is the log-likelihood.", names.LOG_LIKELIHOOD),
        (
            "Maximise it with Solver",
            f"On the Model sheet choose Data > Solver. The problem is already set: maximise {objective} by changing "
            f"{solver_cells}, with the non-negative box unticked. Choose Solve.",
            names.SOLVER_CELLS,
        ),
        ("Build the weight matrix W", building, names.WEIGHT_MATRIX[0, 0]),
        (
            "Invert for the covariance",
            f"The covariance matrix of the coefficients is the inverse of {inverted}. To type an array formula "
            "yourself, select all its cells and finish with Ctrl+Shift+Enter.",
            names.COVARIANCE,
        ),
        (
            "Test each coefficient",
            "A standard error is the square root of an entry on that diagonal, and z is the coefficient divided by "
            "it. The p-value is the chance of a z this far from zero, either way, if the true coefficient were zero.",
            names.P_VALUES,
        ),
        (
            f"Judge a new {model.recipe.case_name}",
            f"Type the raw values, and the same formulas give {verdict}.",
            names.NEW_PROBABILITY[0, :],
        ),
    ]


@singledispatch
def _by_outcome(model: Model) -> tuple[str, str, str]:
    """How W is built, what is inverted, and what a new case gets."""
    return (
        f"There are several diagonal matrices W, and each has a column on Weights. {model.words.weights}",
        "the information matrix, by MINVERSE. MMULT and TRANSPOSE build that in blocks, from those weights",
        "each outcome's probability. The likeliest outcome is the one predicted",
    )


@_by_outcome.register
def _(model: BinaryModel) -> tuple[str, str, str]:
    rows, corner = model.capacity, "" if model.has_whole_weight_matrix else ", so the sheet shows only its corner"
    return (
        f"W has a row and a column for each row of data: {rows:,} by {rows:,}{corner}. One formula fills it: "
        f"{model.words.weights} where the row's number equals the column's, and 0 elsewhere.",
        "X'WX: one array formula, by MINVERSE, MMULT and TRANSPOSE",
        "a probability. The verdict compares it with a cutoff, at first the sample's own rate",
    )
