"""Validation's tests: whether the model fits, and whether the rows held out are like the rest."""

from typing import NamedTuple

from xlbuild import names
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Literal, Ref, any_of, first_of, join, ones
from xlbuild.formula.functions import CHIDIST, COUNT, IF, LN, MAX, MIN, SUM, SUMPRODUCT
from xlbuild.layout import UNAVAILABLE, Form, verdict
from xlbuild.layout.formats import DECIMAL, P_VALUE, WHOLE
from xlbuild.names import ROW_WEIGHT, defined
from xlbuild.sheets import ranks
from xlbuild.sheets.residuals.columns import frequency
from xlbuild.sheets.results.significance import CHI_SQUARE
from xlbuild.sheets.validation import calibration
from xlbuild.sheets.validation.calibration import LAST_COLUMN, SHARE, in_group
from xlbuild.xlsx import styles

SOME_SHIFT, LARGE_SHIFT = 0.1, 0.25
P_VALUES = Ref("p-values of the tests of fit")
FEWEST_TRIALS = 5  # to a row on average, for a sum of squared residuals to be near its chi-square distribution


class Test(NamedTuple):
    title: str
    statistic: Expr
    degrees_of_freedom: Expr
    question: str
    name: Ref | None = None
    is_valid: Expr | bool = True


def add_tests(form: Form, model: Model, *first: Test) -> None:
    times = frequency(model)
    cells = SUM(times) * (len(model.levels) - 1) - names.PARAMETERS
    is_grouped = FEWEST_TRIALS * SUM(times) <= names.OBSERVATIONS if model.recipe.trials else False
    pearson, deviance = (SUMPRODUCT(times, r, r) for r in (names.PEARSON_RESIDUALS, names.DEVIANCE_RESIDUALS))
    sized = "Are the residuals of the size expected?"
    tests = [
        *first,
        Test("Pearson's chi-square", pearson, cells, sized, names.PEARSON_CHI_SQUARE, is_grouped),
        Test("Deviance", deviance, cells, "Is the fit close to a perfect one?", is_valid=is_grouped),
    ]
    form.section("Does it fit?", "On the rows in the fit. Here a small p-value means a poor fit.")
    add_table(form, tests, "goodness_of_fit", P_VALUES)


def add_holdout_tests(form: Form, model: Model) -> None:
    form.section("Is it well calibrated on the rows held out?", "Here a small p-value means a poor fit.")
    calibration.add_holdout_rates(form, model)


def holdout_verdict(model: Model, *p_values: Ref, sheet: str = "Validation") -> Expr:
    """From the rates and any other tests. With several outcomes, each rate gets its share of the significance level."""
    rates = calibration.RATES_P_VALUES
    doubts = [each < names.SIGNIFICANCE_LEVEL for each in (MIN(rates) * len(model.subjects), *p_values)]
    found = IF(
        any_of(doubts),
        f"do not match the observed rates: see {sheet}.",
        "match the observed rates, as far as tests can tell.",
    )
    return verdict(IF(COUNT(rates) > 0, join("On the rows held out, the probabilities ", found), ""))


def add_table(form: Form, tests: list[Test], table: str, p_values: Ref | None = None) -> None:
    grid = form.grid(len(tests), table=table)
    grid.add("Test", [test.title for test in tests], styles.LABEL)
    statistics = grid.figures("Chi-square", [test.statistic for test in tests], CHI_SQUARE)
    for test, block in zip(tests, form.sheet.book.leaves(statistics), strict=True):
        if test.name:
            form.sheet.span([Ref(block.key)], test.name)
    freedom = grid.figures("Degrees of freedom", [test.degrees_of_freedom for test in tests], WHOLE)
    chances = [_if_valid(test, CHIDIST(statistics[n, 0], freedom[n, 0]), UNAVAILABLE) for n, test in enumerate(tests)]
    p = grid.figures("p-value", chances, P_VALUE, p_values)
    answers = []
    for row, test in enumerate(tests):
        found = first_of(
            (p[row, 0].eq(UNAVAILABLE), "Too few groups to tell."),
            (p[row, 0] < names.SIGNIFICANCE_LEVEL, "No: a sign of misfit."),
            otherwise="No sign of misfit.",
        )
        no_test = f"It is a test only where each row holds {FEWEST_TRIALS} or more trials, on average."
        answers.append(_if_valid(test, verdict(join(f"{test.question} ", found)), no_test))
    grid.sentences("What it asks, and what it found", answers, LAST_COLUMN)


def _if_valid(test: Test, formula: Expr, otherwise: str) -> Expr:
    if isinstance(test.is_valid, Expr):
        return IF(test.is_valid, formula, otherwise)
    return formula if test.is_valid else Literal(otherwise)


def add_stability(form: Form, edges: Ref) -> None:
    form.section("Are the two parts alike?", table="stability")
    terms = Ref("stability terms")
    index = defined("StabilityIndex")
    chance = Ref("the stability index's p-value")
    found = first_of(
        (chance.eq(UNAVAILABLE), ""),
        (index < SOME_SHIFT, f"Under {SOME_SHIFT}: the model scores the two parts much alike."),
        (chance >= names.SIGNIFICANCE_LEVEL, "With so few rows, chance alone could give this."),
        (index < LARGE_SHIFT, f"From {SOME_SHIFT} to {LARGE_SHIFT}: the rows held out have shifted somewhat."),
        otherwise=f"Over {LARGE_SHIFT}: the rows held out have shifted a great deal.",
    )
    form.figure(
        "Population stability index", SUM(terms) / (SUM(names.HOLDOUT_WEIGHT) > 0), DECIMAL, index, verdict(found)
    )
    shares = Ref("shares of the fit")
    statistic = index / (1 / names.OBSERVATIONS + 1 / SUM(names.HOLDOUT_WEIGHT))
    p, remark = CHIDIST(statistic, SUMPRODUCT(ones(shares > 0)) - 1), "Of so large an index, were the two parts alike."
    form.figure("Its p-value", p, P_VALUE, chance, remark)
    grid = form.grid(ranks.GROUPS, equations=True, table="stability_groups")
    grid.count("Decile of the fit")
    fit, held = (
        grid.figure(f"Share {part}", SUMPRODUCT(weights * in_group(edges)) / SUM(weights), SHARE, name, letter).each
        for part, weights, name, letter in [
            ("in the fit", ROW_WEIGHT, shares, "a"),
            ("held out", names.HOLDOUT_WEIGHT, None, "b"),
        ]
    )
    # Half an observation stands in for none, whose log would be infinite.
    a, b = MAX(fit, 0.5 / names.OBSERVATIONS), MAX(held, 0.5 / SUM(names.HOLDOUT_WEIGHT))
    grid.figure(
        "Its part of the index", IF(fit + held > 0, (b - a) * LN(b / a), 0), DECIMAL, terms, "(b − a) ln(b / a)"
    )
