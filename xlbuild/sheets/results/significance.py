"""Results' tests: of the model as a whole, of each predictor, and for collinearity."""

from itertools import pairwise

import numpy as np

from xlbuild import names
from xlbuild.families.family import Family, weighted_sums
from xlbuild.families.ordered import Ordered
from xlbuild.fitted import Fitted
from xlbuild.formula import Expr, Literal, Ref
from xlbuild.formula.functions import (
    AND,
    CHIDIST,
    IF,
    INDEX,
    LN,
    MAX,
    MINVERSE,
    MMULT,
    SQRT,
    SUM,
    SUMPRODUCT,
    TRANSPOSE,
    first_of,
    join,
    transposed,
)
from xlbuild.layout.formats import DECIMAL, P_VALUE, WHOLE
from xlbuild.layout.frame import or_unavailable, verdict
from xlbuild.layout.grid import Form, Grid
from xlbuild.names import DESIGN, OBSERVATIONS, OUTCOME_SHARES, ROW_WEIGHT
from xlbuild.sheets import switches
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Content

LAST_COLUMN = 10
CHI_SQUARE = "#,##0.00"
HIGH_INFLATION, NOTABLE_INFLATION = 10, 5
GLOBAL_P_VALUES = Ref("p-values of the global tests")

_NUMBER, _TERM_NUMBER = Ref("coefficient's number"), Ref("coefficient's predictor")
_INVERSE, _ESTIMATES, _Z = Ref("inverse correlations"), Ref("estimates' correlations"), Ref("z for the tests")
MEANS, SPREADS, CORRELATIONS = Ref("terms' means"), Ref("terms' spreads"), Ref("terms' correlations")
_TRENDS, _OUTCOME_SCORES = Ref("trends"), Ref("outcomes' scores")


def add_global_tests(form: Form, fitted: Fitted, family: Family) -> None:
    has_intercepts = bool(fitted.likelihood.intercepts)
    tested = [k for k in range(len(fitted.estimate.labels)) if k not in fitted.likelihood.intercepts]
    null = names.NULL_LOG_LIKELIHOOD if has_intercepts else -OBSERVATIONS * LN(len(family.levels))
    trends = SUMPRODUCT(MMULT(_TRENDS, _INVERSE), _TRENDS)
    simpler = "a constant alone" if has_intercepts else "even chances"
    tests = {
        "Likelihood ratio": (MAX(2 * (names.LOG_LIKELIHOOD - null), 0), f"Is the fit better than that of {simpler}?"),
        "Score": (trends, f"From {simpler}, does the likelihood rise steeply?"),
        "Wald": (_wald(tested, _TERM_NUMBER > 0), "Are the slopes, taken together, far from zero?"),
    }
    freedom = names.PARAMETERS - len(fitted.likelihood.intercepts) if has_intercepts else names.PARAMETERS
    form.section("Do the predictors help at all?", "Three tests of one claim: that every slope is zero.")
    grid = form.grid(len(tests), table="global_tests")
    grid.count("No.")
    grid.add("Test", list(tests), styles.LABEL)
    p = _chi_square(grid, [statistic for statistic, _ in tests.values()], freedom, GLOBAL_P_VALUES)
    answers = [
        verdict(join(f"{question} ", IF(p[row, 0] < names.SIGNIFICANCE_LEVEL, "Yes.", "Not clearly.")))
        for row, (_, question) in enumerate(tests.values())
    ]
    grid.sentences("What it asks, and what it found", answers, LAST_COLUMN)


def add_joint_tests(form: Form, fitted: Fitted) -> None:
    terms = list(filter(None, fitted.data.terms))
    form.section(
        "Does each predictor help?", "A Wald test that all its coefficients are zero, across dummies and equations."
    )
    if any(repeat.made_of and not repeat.is_reference for repeat in fitted.data.repeats):
        form.remark("A dummy that several predictors share is tested only with the first of them.")
    grid = form.grid(len(terms), table="joint_tests")
    number = grid.count("No.")
    predictors = grid.add("Predictor", [fitted.data.name_of(term) for term in terms], styles.LABEL)
    positions = [fitted.parameters_of(term) for term in terms]
    statistics = [_wald(each, _TERM_NUMBER.eq(number[row, 0])) for row, each in enumerate(positions)]
    if fitted.recipe.switches:
        grid.only_if = AND(switches.SWITCHES.each.eq(1), predictors.each.ne(""))
    p = _chi_square(grid, statistics, [len(each) for each in positions]).each
    found = IF(p < names.SIGNIFICANCE_LEVEL, "It adds to what the others tell.", "It adds nothing clear to the others.")
    grid.sentences("What it found", verdict(found), LAST_COLUMN)


def _chi_square(grid: Grid, statistics: list[Expr], degrees: Content, name: Ref | None = None) -> Ref:
    statistic = grid.figures("Chi-square", statistics, CHI_SQUARE).each
    freedom = grid.add("Degrees of freedom", degrees, styles.FORMULA).each
    # Near zero, the p-value would magnify the statistic's rounding.
    return grid.figure("p-value", CHIDIST(IF(statistic < 1e-9, 0, statistic), freedom), P_VALUE, name)


def _wald(positions: list[int], is_tested: Expr) -> Expr:
    """b C⁻¹ b′ for some of the coefficients, each in standard errors, so that its units do not trouble MINVERSE."""
    run = slice(positions[0], positions[-1] + 1)
    if len(positions) == 1:
        return _Z[0, run] ** 2
    if len(positions) == run.stop - run.start:
        return SUMPRODUCT(MMULT(_Z[:, run], MINVERSE(_ESTIMATES[run, run])), _Z[:, run])
    # They do not lie side by side, so the others are set to zero, with ones on the diagonal.
    matrix = _ESTIMATES * is_tested * TRANSPOSE(is_tested) + _NUMBER.eq(TRANSPOSE(_NUMBER)) * (1 - is_tested)
    return SUMPRODUCT(MMULT(MINVERSE(matrix), z := TRANSPOSE(_Z) * is_tested), z)


def add_inflation(form: Form, fitted: Fitted) -> None:
    slopes = _slopes(fitted)
    form.section(
        "Do the predictors overlap?",
        "A variance inflation factor is 1 / (1 − R²), from regressing a term on the others.",
    )
    grid = form.grid(slopes.stop - slopes.start, table="variance_inflation")
    position = grid.count("No.").each
    grid.add("Term", [each.label for each in fitted.data.predictors[slopes]], styles.LABEL)
    grid.only_if = switches.is_on(fitted, position + 1 if slopes.start else position)
    factor = grid.figure("Inflation factor", INDEX(_INVERSE, position, position), "#,##0.00").each
    found = first_of(
        (factor > HIGH_INFLATION, f"Over {HIGH_INFLATION}: the others nearly determine it, which widens its limits."),
        (factor > NOTABLE_INFLATION, f"Over {NOTABLE_INFLATION}: it shares much with the others."),
        otherwise="No cause for concern.",
    )
    grid.sentences("What it found", or_unavailable(found), LAST_COLUMN)


def _slopes(fitted: Fitted) -> slice:
    return slice(int(fitted.data.predictors[0].is_constant), len(fitted.data.predictors))


def add_working(form: Form, fitted: Fitted, family: Family) -> None:
    """The matrices behind the score test, the joint tests and the inflation factors."""
    slopes, sheet = _slopes(fitted), form.sheet
    labels = [each.label for each in fitted.data.predictors[slopes]]
    across, number = (1, len(labels)), styles.FORMULA.showing(DECIMAL)
    x: Expr = DESIGN[:, slopes]
    form.section(
        "The working for the tests", "The terms' correlations, and how each outcome's rows differ from the rest."
    )
    sheet.put(form.row, 3, labels, styles.HEADER, across)
    form.row += 1

    def line(label: str, formula: Expr, name: Ref | None = None, style: styles.Style = number) -> Ref:
        sheet.put(form.row, 2, label, styles.LABEL)
        form.row += 1
        return sheet.put(form.row - 1, 3, or_unavailable(formula), style, across, name)

    if fitted.likelihood.intercepts:
        x = x - line(
            "Mean", weighted_sums(ROW_WEIGHT, x) / OBSERVATIONS, MEANS, style=styles.FORMULA.showing(styles.FITTING)
        )
    spread = line(
        "Root sum of squares",
        switches.nonzero(SQRT(weighted_sums(ROW_WEIGHT, x**2)), fitted, slopes),
        SPREADS,
        style=styles.FORMULA.showing(styles.FITTING),
    )
    trends = [line(label, weighted_sums(ROW_WEIGHT * y, x) / spread / scale) for label, y, scale in _trends(family)]
    sheet.span(trends, _TRENDS)

    def square(title: str, terms: list[str], formula: Expr, name: Ref) -> None:
        form.row += 1
        grid = form.grid(len(terms))
        grid.count("No.")
        grid.add(title, terms, styles.LABEL)
        grid.add(terms, or_unavailable(formula), number, name, columns=len(terms))

    products = MMULT(TRANSPOSE(x), x * ROW_WEIGHT) / spread / TRANSPOSE(spread)
    square("Correlations", labels, switches.invertible(products, fitted, slopes), CORRELATIONS)
    square("Their inverse", labels, MINVERSE(CORRELATIONS), _INVERSE)
    errors, terms = switches.divisors(fitted), fitted.estimate.labels
    square(
        "The estimates' correlations",
        terms,
        switches.invertible(names.COVARIANCE / errors / transposed(errors), fitted),
        _ESTIMATES,
    )
    across = (1, len(terms))
    line("z", names.COEFFICIENTS / errors, _Z)
    if len(family.equation_groups) > 1:
        _number_the_terms(form, fitted)
    if isinstance(family, Ordered):
        _score_the_outcomes(form, family)


def _trends(family: Family) -> list[tuple[str, Expr, Expr]]:
    """With no slopes every row has the same probabilities, so the score test is a sum over these columns y and scales.

    It uses the expected information, under which it does not depend on the link unless the outcomes are ordered.
    """
    count, first = len(family.levels), family.fitted.data.outcome.first_code
    if isinstance(family, Ordered):
        scores = MMULT(1 * family.share(TRANSPOSE(names.OUTCOME_CODES)), _OUTCOME_SCORES)
        return [("Trend", scores, SQRT(SUMPRODUCT(OUTCOME_SHARES, _OUTCOME_SCORES**2)))]
    shares = [OUTCOME_SHARES[j, 0] if family.fitted.likelihood.intercepts else 1 / Literal(count) for j in range(count)]
    return [
        (f"Trend: {level}", family.share(first + j) - share, SQRT(share))
        for j, (level, share) in enumerate(zip(family.levels, shares, strict=True))
    ]


def _number_the_terms(form: Form, fitted: Fitted) -> None:
    numbers = np.zeros(len(fitted.estimate.labels))
    for number, term in enumerate(filter(None, fitted.data.terms), start=1):
        numbers[fitted.parameters_of(term)] = number
    form.row += 1
    grid = form.grid(len(numbers))
    grid.count("No.", _NUMBER)
    grid.add("Term", TRANSPOSE(names.TERM_NAMES), styles.LABEL)
    grid.add("Its predictor's No.", numbers, styles.COUNTER.showing(WHOLE), _TERM_NUMBER)


def _score_the_outcomes(form: Form, family: Ordered) -> None:
    form.row += 1
    grid = form.grid(len(family.levels))
    grid.count("No.")
    grid.add("Outcome", family.levels, styles.LABEL)
    heights = [family.link.density_at(SUM(OUTCOME_SHARES[:cut, :])) for cut in range(1, grid.rows)]
    steps = [below - above for below, above in pairwise([Literal(0), *heights, Literal(0)])]
    grid.figures("Its score", [step / OUTCOME_SHARES[j, 0] for j, step in enumerate(steps)], DECIMAL, _OUTCOME_SCORES)
