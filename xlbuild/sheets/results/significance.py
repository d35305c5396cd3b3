"""Results' tests: of the model as a whole, of each predictor, and for collinearity."""

import numpy as np

from xlbuild import names
from xlbuild.families.algebra import weighted_sums
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Floats, Ref, Text, first_of, join, transposed
from xlbuild.formula.functions import AND, CHIDIST, IF, INDEX, MAX, MINVERSE, MMULT, ROW, SQRT, SUMPRODUCT, TRANSPOSE
from xlbuild.layout import Form, Grid, or_unavailable, put_header, verdict
from xlbuild.layout.formats import DECIMAL, P_VALUE, WHOLE
from xlbuild.layout.grid import hide_if_empty
from xlbuild.names import DESIGN, OBSERVATIONS, ROW_WEIGHT
from xlbuild.sheets import switches
from xlbuild.xlsx import FITTING, Content, styles

LAST_COLUMN = 10
CHI_SQUARE = "#,##0.00"
HIGH_INFLATION, NOTABLE_INFLATION = 10, 5
GLOBAL_P_VALUES = Ref("p-values of the global tests")

_NUMBER, _TERM_NUMBER = Ref("coefficient's number"), Ref("coefficient's predictor")
_INVERSE, _ESTIMATES, _Z = Ref("inverse correlations"), Ref("estimates' correlations"), Ref("z for the tests")
MEANS, SPREADS, CORRELATIONS = Ref("terms' means"), Ref("terms' spreads"), Ref("terms' correlations")
PRODUCTS, SQUARES = Ref("terms' sums of products"), Ref("terms' sums of squares")
_TRENDS = Ref("trends")


def add_global_tests(form: Form, model: Model) -> None:
    null, _, simpler = model.null_model
    trends = SUMPRODUCT(MMULT(_TRENDS, _INVERSE), _TRENDS)
    tests = {
        "Likelihood ratio": (MAX(2 * (names.LOG_LIKELIHOOD - null), 0), f"Is the fit better than that of {simpler}?"),
        "Score": (trends, f"From {simpler}, does the likelihood rise steeply?"),
        "Wald": (wald(model.slope_positions, _TERM_NUMBER > 0), "Are the slopes, taken together, far from zero?"),
    }
    intercepts = len(model.likelihood.intercepts)
    freedom = names.PARAMETERS - intercepts if intercepts else names.PARAMETERS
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


def add_joint_tests(form: Form, model: Model) -> None:
    terms = list(filter(None, model.data.terms))
    form.section(
        "Does each predictor help?", "A Wald test that all its coefficients are zero, across dummies and equations."
    )
    if any(repeat.made_of and not repeat.is_reference for repeat in model.data.repeats):
        form.remark("A dummy that several predictors share is tested only with the first of them.")
    grid = form.grid(len(terms), table="joint_tests")
    number = grid.count("No.")
    live = model.variant.live_terms
    predictors = grid.labels("Predictor", live.predictors.each if live else list(map(model.data.name_of, terms)))
    degrees: Content
    if live:
        statistics = [_live_wald(live.predictor_numbers, number[row, 0]) for row in range(grid.rows)]
        degrees = SUMPRODUCT(1 * live.predictor_numbers.eq(number.each))
    else:
        positions = [model.parameters_of(term) for term in terms]
        statistics = [wald(each, _TERM_NUMBER.eq(number[row, 0])) for row, each in enumerate(positions)]
        degrees = [len(each) for each in positions]
    if model.recipe.switches:
        grid.only_if = AND(switches.SWITCHES.each.eq(1), predictors.each.ne(""))
    p = _chi_square(grid, statistics, degrees).each
    found = IF(p < names.SIGNIFICANCE_LEVEL, "It adds to what the others tell.", "It adds nothing clear to the others.")
    grid.sentences("What it found", verdict(found), LAST_COLUMN)


def _chi_square(grid: Grid, statistics: list[Expr], degrees: Content, name: Ref | None = None) -> Ref:
    statistic = grid.figures("Chi-square", statistics, CHI_SQUARE).each
    freedom = grid.add("Degrees of freedom", degrees, styles.FORMULA).each
    # Near zero, the p-value would magnify the statistic's rounding.
    return grid.figure("p-value", CHIDIST(IF(statistic < 1e-9, 0, statistic), freedom), P_VALUE, name)


def wald(positions: list[int], is_tested: Expr, numbers: Ref = _NUMBER) -> Expr:
    """b C⁻¹ b′ for some of the coefficients, each in standard errors, so that its units do not trouble MINVERSE."""
    run = slice(positions[0], positions[-1] + 1)
    if len(positions) == 1:
        return _Z[0, run] ** 2
    if len(positions) == run.stop - run.start:
        return SUMPRODUCT(MMULT(_Z[:, run], MINVERSE(_ESTIMATES[run, run])), _Z[:, run])
    return _scattered_wald(is_tested, numbers)


def _live_wald(predictor_numbers: Ref, number: Ref) -> Expr:
    is_tested = predictor_numbers.eq(number)
    alone = SUMPRODUCT(is_tested * TRANSPOSE(_Z) ** 2)
    return IF(SUMPRODUCT(1 * is_tested) > 1, _scattered_wald(is_tested, ROW(predictor_numbers)), alone)


def _scattered_wald(is_tested: Expr, numbers: Expr) -> Expr:
    """The other coefficients are set to zero, with ones on the diagonal."""
    matrix = _ESTIMATES * is_tested * TRANSPOSE(is_tested) + numbers.eq(TRANSPOSE(numbers)) * (1 - is_tested)
    z = TRANSPOSE(_Z) * is_tested
    return SUMPRODUCT(MMULT(MINVERSE(matrix), z), z)


def add_inflation(form: Form, model: Model) -> None:
    slopes = _slopes(model)
    form.section(
        "Do the predictors overlap?",
        "A variance inflation factor is 1 / (1 − R²), from regressing a term on the others.",
    )
    grid = form.grid(slopes.stop - slopes.start, table="variance_inflation")
    position = grid.count("No.").each
    grid.labels("Term", model.labels(each.label for each in model.data.predictors[slopes]))
    grid.only_if = switches.is_on(model, position + 1 if slopes.start else position)
    factor = grid.figure(
        "Inflation factor", INDEX(_INVERSE, position, position), "#,##0.00", names.INFLATION_FACTORS
    ).each
    found = first_of(
        (factor > HIGH_INFLATION, f"Over {HIGH_INFLATION}: the others nearly determine it, which widens its limits."),
        (factor > NOTABLE_INFLATION, f"Over {NOTABLE_INFLATION}: it shares much with the others."),
        otherwise="No cause for concern.",
    )
    grid.sentences("What it found", or_unavailable(found), LAST_COLUMN)


def _slopes(model: Model) -> slice:
    return slice(int(model.data.predictors[0].is_constant), len(model.data.predictors))


def add_working(form: Form, model: Model) -> None:
    """The matrices behind the score test, the joint tests and the inflation factors."""
    slopes, sheet = _slopes(model), form.sheet
    labels = model.labels(each.label for each in model.data.predictors[slopes])
    across, number = (1, len(labels)), styles.FORMULA.showing(DECIMAL)
    x: Expr = DESIGN[:, slopes]
    form.section(
        "The working for the tests", "The terms' correlations, and how each outcome's rows differ from the rest."
    )
    put_header(sheet, form.row, 3, labels, (2 + len(model.trends()), len(labels)))
    form.row += 1

    def line(label: Text, formula: Expr, name: Ref | None = None, style: styles.Style = number) -> Ref:
        sheet.put(form.row, 2, label, styles.LABEL)
        form.row += 1
        return sheet.put(form.row - 1, 3, or_unavailable(formula), style, across, name)

    if model.likelihood.intercepts:
        x = x - line("Mean", weighted_sums(ROW_WEIGHT, x) / OBSERVATIONS, MEANS, style=styles.FORMULA.showing(FITTING))
    spread = line(
        "Root sum of squares",
        switches.nonzero(SQRT(TRANSPOSE(SQUARES)), model, slopes),
        SPREADS,
        style=styles.FORMULA.showing(FITTING),
    )
    trends = [line(label, weighted_sums(ROW_WEIGHT * y, x) / spread / scale) for label, y, scale in model.trends()]
    sheet.span(trends, _TRENDS)

    def square(title: str, terms: list[Text], formula: Expr, name: Ref, style: styles.Style = number) -> Grid:
        form.row += 1
        grid = form.grid(len(terms))
        grid.count("No.")
        grid.labels(title, terms)
        grid.add(terms, or_unavailable(formula), style, name, columns=len(terms))
        return grid

    scientific = styles.FORMULA.showing("0.000E+00")
    grid = square("Sums of products", labels, MMULT(TRANSPOSE(x), x * ROW_WEIGHT), PRODUCTS, scientific)
    position = grid.headed[0][1].each
    grid.add("The diagonal", INDEX(PRODUCTS, position, position), scientific, SQUARES)
    square(
        "Correlations", labels, switches.invertible(PRODUCTS / spread / TRANSPOSE(spread), model, slopes), CORRELATIONS
    )
    square("Their inverse", labels, MINVERSE(CORRELATIONS), _INVERSE)
    errors, terms = switches.divisors(model), model.labels(model.estimate.labels)
    headers = square(
        "The estimates' correlations",
        terms,
        switches.invertible(names.COVARIANCE / errors / transposed(errors), model),
        _ESTIMATES,
    ).headed[-1][0]
    across = (1, len(terms))
    z = line("z", names.COEFFICIENTS / errors, _Z)
    if sheet.book.hides_unused:
        hide_if_empty(sheet, z, headers)
    if len(model.equation_groups) > 1:
        _number_the_terms(form, model)
    model.add_trend_working(form)


def predictor_numbers(model: Model) -> Floats:
    """For each coefficient, from 1. A constant or a cutpoint has 0."""
    numbers = np.zeros(len(model.estimate.labels))
    for number, term in enumerate(filter(None, model.data.terms), start=1):
        numbers[model.parameters_of(term)] = number
    return numbers


def _number_the_terms(form: Form, model: Model) -> None:
    numbers = predictor_numbers(model)
    form.row += 1
    grid = form.grid(len(numbers))
    grid.count("No.", _NUMBER)
    grid.add("Term", TRANSPOSE(names.TERM_NAMES), styles.LABEL)
    grid.add("Its predictor's No.", numbers, styles.COUNTER.showing(WHOLE), _TERM_NUMBER)
