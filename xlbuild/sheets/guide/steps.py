"""The tutorial's ten steps, in the words that the Guide gives them."""

from xlbuild import names
from xlbuild.errors import listed
from xlbuild.families.family import Family
from xlbuild.fitted import Fitted
from xlbuild.formula import Ref
from xlbuild.sheets import weights
from xlbuild.xlsx.book import Book


def ten_steps(book: Book, fitted: Fitted, family: Family) -> list[tuple[str, str, Ref]]:
    """Each with its topic, its text and its cells."""
    words = family.words
    solver_cells, objective = book.address(names.SOLVER_CELLS), book.address(names.LOG_LIKELIHOOD)
    labels = listed((predictor.label for predictor in fitted.data.predictors), most=15)
    meanings = "".join(f"\n{label} is {term}" for term, label in list(fitted.recipe.labels.items())[:15])
    verdict = "each outcome's probability. The likeliest outcome is the one predicted"
    if fitted.is_binary:
        verdict = "a probability. The verdict compares it with a cutoff, at first the sample's own rate"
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
        *_matrix_steps(fitted, family),
        (
            "Test each coefficient",
            "A standard error is the square root of an entry on that diagonal, and z is the coefficient divided by "
            "it. The p-value is the chance of a z this far from zero, either way, if the true coefficient were zero.",
            names.P_VALUES,
        ),
        (
            f"Judge a new {fitted.recipe.case_name}",
            f"Type the raw values, and the same formulas give {verdict}.",
            names.NEW_PROBABILITY[0, :],
        ),
    ]


def _matrix_steps(fitted: Fitted, family: Family) -> list[tuple[str, str, Ref]]:
    rows = fitted.capacity
    if fitted.is_binary:
        size = f"{rows:,} by {rows:,}" + ("" if weights.is_whole(fitted) else ", so the sheet shows only its corner")
        building = (
            f"W has a row and a column for each row of data: {size}. One formula fills it: {family.words.weights} "
            "where the row's number equals the column's, and 0 elsewhere."
        )
        inverted = "X'WX: one array formula, by MINVERSE, MMULT and TRANSPOSE"
    else:
        building = f"There are several diagonal matrices W, and each has a column on Weights. {family.words.weights}"
        inverted = "the information matrix, by MINVERSE. MMULT and TRANSPOSE build that in blocks, from those weights"
    inverting = (
        f"The covariance matrix of the coefficients is the inverse of {inverted}. To type an array formula yourself, "
        "select all its cells and finish with Ctrl+Shift+Enter."
    )
    return [
        ("Build the weight matrix W", building, names.WEIGHT_MATRIX[0, 0]),
        ("Invert for the covariance", inverting, names.COVARIANCE),
    ]
