"""What a reader should know before trusting the findings."""

from xlbuild import names
from xlbuild.errors import counted
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Operand, as_expr, join
from xlbuild.formula.functions import IF, IFERROR, INDEX, MATCH, MAX, MIN, RUNNING_TOTAL, SUM, SUMPRODUCT
from xlbuild.layout import Form, or_unavailable
from xlbuild.sheets import residuals, validation
from xlbuild.sheets.card import screening
from xlbuild.sheets.results import AFTER_SELECTION
from xlbuild.sheets.results.significance import HIGH_INFLATION
from xlbuild.sheets.summary.lines import Line, top_of
from xlbuild.sheets.validation import goodness
from xlbuild.xlsx import Book, styles

RARE_SHARE = 0.05
FEWEST_FOR_EACH = 10  # cases of the rarest outcome for each slope of an equation: the usual rule of thumb
LIVE_LINES = 2


def warnings(form: Form, model: Model) -> list[Line]:
    """Those that are known when it is built, and then the first few of those that follow the data."""
    book, lines = form.sheet.book, []
    if model.data.omissions_differ:
        words = (
            "The rows left out for blanks have other outcomes than the rest, so the model may mislead about such cases."
        )
        lines.append(Line("!", words, ("Guide", names.DATA_NOTES), is_warning=True))
    if model.recipe.select and model.slope_positions:
        lines.append(Line("!", AFTER_SELECTION, top_of(book, "Results"), is_warning=True))
    if leakage := screening.leakage_warning(model):
        lines.append(Line("!", leakage, top_of(book, screening.NAME), length=len(leakage), is_warning=True))
    if model.data.binned and model.data.held is None:
        words = (
            "The bins were learnt from these same rows, so the p-values and the AUC flatter it. Build with --holdout."
        )
        lines.append(Line("!", words, length=len(words), is_warning=True))
    cases = _cases(book, model)
    form.section("The warnings")
    grid = form.grid(len(cases))
    grid.count("No.")
    tests = [IF(names.ALL_CHECKS_PASS, IFERROR(IF(test, 1, 0), 0), 0) for test, _ in cases]
    applies = grid.stack("Applies", tests, styles.FORMULA)
    place = grid.add("So far", RUNNING_TOTAL(applies.each), styles.FORMULA)
    said = [IF(applies[row, 0] > 0, or_unavailable(as_expr(words)), "") for row, (_, words) in enumerate(cases)]
    texts, count = grid.stack("Warning", said, styles.PROSE), SUM(applies)
    for number in range(1, LIVE_LINES + 1):
        text = INDEX(texts, MATCH(number, place, 0), 1)
        if number == LIVE_LINES:
            text = join(text, IF(count > number, join(" ", count - number, " more on Findings."), ""))
        lines.append(Line(IF(count >= number, "!", ""), IF(count >= number, text, ""), length=100, is_warning=True))
    return lines


def _cases(book: Book, model: Model) -> list[tuple[Expr, Operand]]:
    """The gravest first."""
    fewest, slopes = MIN(names.OUTCOME_COUNTS), len(model.slope_positions) // len(model.equation_groups)
    in_use: Expr | int = slopes
    terms: Operand = counted(slopes, "term")
    if model.recipe.switches:
        in_use = names.PARAMETERS - len(model.likelihood.intercepts)
        terms = join(in_use, IF(in_use.eq(1), " term", " terms"))
    unstable = join("An outcome has only ", fewest, " cases, for ", terms, ": the estimates may be unstable.")
    cases: list[tuple[Expr, Operand]] = [
        (fewest < FEWEST_FOR_EACH * in_use, unstable),
        (
            MIN(names.OUTCOME_SHARES) < RARE_SHARE,
            f"An outcome is under {RARE_SHARE:.0%} of the sample, so there is little to learn it from.",
        ),
    ]
    if validation.NAME in book.sheets:
        misfit = "A test of fit fails on the rows fitted: some probabilities may be off. See Validation."
        cases.append((SUMPRODUCT(1 * (goodness.P_VALUES < names.SIGNIFICANCE_LEVEL)) > 0, misfit))
    if residuals.NAME in book.sheets and not model.data.frequencies:
        cases.append((MAX(names.COOKS_DISTANCE) > 1, "One row moves the estimates a great deal. Residuals names it."))
    if slopes:
        where = book.place(names.INFLATION_FACTORS).sheet
        overlap = f"Some predictors overlap so much that their separate effects are uncertain. See {where}."
        cases.append((MAX(names.INFLATION_FACTORS) > HIGH_INFLATION, overlap))
    return cases
