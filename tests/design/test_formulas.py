"""Model formulas, against statsmodels' reading of the same models, and the refusals that teach."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from support import by_our_names, loans

import xlbuild

LOANS = loans(400).assign(grade=np.arange(400) % 3 + 1)
# The terms that statsmodels spells otherwise, and our names for them
RENAMED = {
    "I(age ** 2)": "age^2",
    "I(-age ** 2 * 2)": "-age^2 / 2^-1",
    "np.exp(-age / 50)": "exp(-age/50)",
    "I(region == 'North')[T.True]": "region == 'north'",
    "I(age >= 40)[T.True]": "age >= 40",
    "I(region.isin(['East', 'North']))[T.True]": "region %in% c('East', 'North')",
    "I((grade != 2) & (age >= 30) | (owner != 'no'))[T.True]": "grade %in% c(1, 3) & !(age < 30) | owner != 'no'",
    "pd.cut(age, [0, 30, 50, np.inf])[T.Interval(30.0, 50.0, closed='right')]": "age in (30, 50]",
    "pd.cut(age, [0, 30, 50, np.inf])[T.Interval(50.0, inf, closed='right')]": "age in (50, Inf]",
    "I(age > 30)[T.True]": "age in (30, 100]",
    "I(age > 30)[False]": "age > 30 = FALSE",
    "I(age > 30)[True]": "age > 30 = TRUE",
    "I(age > 30)[False]:grade": "age > 30 = FALSE:grade",
    "I(age > 30)[True]:grade": "age > 30 = TRUE:grade",
    "C(age > 30)[False]:grade": "age > 30 = 0:grade",
    "C(age > 30)[True]:grade": "age > 30 = 1:grade",
    "I(age >= 35)[T.True]": "age * 1.1 >= 38.5",
    "I(grade > 1)[T.True]": "grade * 0.1 in (0.1, 0.3]",
    "bands[T.Interval(40.0, inf, closed='right')]": "age in (40, Inf]",
    "bands[T.blank]": "age in (blank)",
}


def assert_same_model(ours, theirs):
    assert ours.log_likelihood == pytest.approx(theirs.llf, abs=1e-8)
    for column, figures in [("coefficient", theirs.params), ("std_error", theirs.bse)]:
        assert ours.coefficients[column].to_dict() == pytest.approx(by_our_names(figures.rename(RENAMED)), rel=1e-6)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (".", "age + income + loan + region + owner + grade"),
        (". - loan - region", "age + income + owner + grade"),
        ("C(grade) * age", None),
        ("region * owner", None),
        ("region + region:age", None),
        ("owner + owner:region", None),
        ("age:region", None),
        ("region + age - 1", None),
        ("0 + region + owner", None),
        ("(age + grade + owner)^2", "(age + grade + owner)**2"),
        ("age * grade - age:grade + age", "age + grade"),
        ("I(age^2) + sqrt(income) + abs(age - 40)", "I(age**2) + np.sqrt(income) + np.abs(age - 40)"),
        ("I(-age^2 / 2^-1) + exp(-age/50)", "I(-age**2 * 2) + np.exp(-age/50)"),
        ("I(region == 'north') + (age >= 40)", "I(region == 'North') + I(age >= 40)"),
        ("I(region %in% c('East', 'North'))", "I(region.isin(['East', 'North']))"),
        ("I(grade %in% c(1, 3) & !(age < 30) | owner != 'no')", "I((grade != 2) & (age >= 30) | (owner != 'no'))"),
        ("cut(age, c(0, 30, 50, Inf))", "pd.cut(age, [0, 30, 50, np.inf])"),
        ("cut(age, c(0, 5, 30, 100))", "I(age > 30)"),
        ("I(age > 30):grade", None),
        ("I(age > 30) - 1", None),
        ("I(age * 1.1 >= 38.5) + cut(grade * 0.1, c(0, 0.1, 0.3))", "I(age >= 35) + I(grade > 1)"),
        ("C(age > 30):grade", "C(age > 30):grade"),
    ],
)
def test_terms(ours, theirs):
    truth = smf.logit(f"default ~ {theirs or ours}", LOANS).fit(disp=0, maxiter=99)
    assert_same_model(xlbuild.fit(LOANS, f"default ~ {ours}"), truth)


def test_names_and_order():
    frame = LOANS.rename(columns={"age": "age in years", "loan": "loan.size"})
    fit = xlbuild.fit(frame, "default ~ owner * `age in years` + log(loan.size) + C(grade)", reference={"grade": "2"})
    assert list(fit.coefficients.index) == [
        "Constant",
        "owner = yes",
        "age in years",
        "log(loan.size)",
        "grade = 1",
        "grade = 3",
        "owner = yes:age in years",
    ]


def test_blanks_form_a_band_of_their_own():
    frame = LOANS.assign(age=LOANS.age.where(LOANS.index % 5 > 0))
    bands = pd.cut(frame.age, [-np.inf, 40, np.inf]).cat.add_categories("blank").fillna("blank")
    truth = smf.logit("default ~ bands", frame.assign(bands=bands)).fit(disp=0)
    assert_same_model(xlbuild.fit(frame, "default ~ cut(age, c(-Inf, 40, Inf))"), truth)
    for term in ["is.na(age)", "I(is.na(age) | age > 60)", "I(age < 40 & !is.na(age))"]:
        assert xlbuild.fit(frame, f"default ~ {term}").observations == 400
    assert xlbuild.fit(frame, "cut(age, c(0, 30, 50, Inf)) ~ loan", model="ordered-logit").observations == 320
    with pytest.raises(xlbuild.InputError, match="another term leaves out the rows"):
        xlbuild.fit(frame, "default ~ age + is.na(age)")


def test_a_merged_level_need_not_be_among_the_rows():
    frame = LOANS.assign(region=[*LOANS.region[:-1], "Abroad"])
    merged = xlbuild.fit(frame, "default ~ region", merge={"region": {"East": ["Abroad"]}}, rows=300)
    assert merged.log_likelihood == xlbuild.fit(LOANS[:300], "default ~ region").log_likelihood


def test_merged_levels():
    merge = {"region": {"Other": ["south", "Süd-West"]}, "grade": {"low": [1, 2], "high": [3]}}
    frame = LOANS.assign(region=LOANS.region.replace(["South", "Süd-West"], "Other"), grade=(LOANS.grade == 3) * 1)
    truth = smf.logit("grade ~ region + I(region == 'Other'):age - 1", frame).fit(disp=0)
    ours = xlbuild.fit(LOANS, "grade ~ region - 1 + I(region != 'Other'):age", merge=merge, event="high")
    assert ours.log_likelihood == pytest.approx(truth.llf, abs=1e-8)


def test_weights_and_trials_equal_the_same_data_in_single_rows():
    truth = smf.logit("default ~ region + grade", LOANS).fit(disp=0)
    counted = LOANS.groupby(["region", "grade", "default"]).size().reset_index(name="n")
    assert_same_model(xlbuild.fit(counted, "default ~ .", weights="n"), truth)
    grouped = LOANS.groupby(["region", "grade"]).default.agg(events="sum", total="size").reset_index()
    assert_same_model(xlbuild.fit(grouped, "events ~ .", trials="total"), truth)
    doubled = xlbuild.fit(grouped.assign(twice=2), "events ~ .", trials="total", weights="twice")
    assert doubled.log_likelihood == pytest.approx(2 * truth.llf)


def test_the_event_decides_the_signs():
    frame = LOANS.assign(default=LOANS.default + 1)
    first, second = (xlbuild.fit(frame, "default ~ age", event=event).coefficients for event in ("1", 2))
    assert list(second.coefficient) == pytest.approx(
        list(sm.Logit(LOANS.default, sm.add_constant(LOANS.age)).fit(disp=0).params)
    )
    assert list(first.coefficient) == pytest.approx(list(-second.coefficient))


ODD = LOANS.assign(
    same=5,
    months=LOANS.age * 12,
    leak=LOANS.default * 3 + LOANS.age / 100,
    rare=np.where((LOANS.index < 20) & (LOANS.default == 0), "x", "a"),
    left=LOANS.age + 100 * LOANS.default - LOANS.loan,
    status=LOANS.default.map({0: "good", 1: "bad"}),
    customer_id=np.arange(400) * 7,
    name=[f"Customer {number}" for number in range(400)],
    debt=LOANS.loan.where(LOANS.index != 4, 0),
    year=2020 + LOANS.grade,
    code=[f"c{number % 120}" for number in range(400)],
)


@pytest.mark.parametrize(
    ("formula", "options", "words"),
    [
        ("default ~ age + leak", {}, 'separation: "leak" predicts'),
        ("default ~ age + rare + region", {}, 'separation: "rare = x" predicts'),
        ("default ~ grade + left + loan", {}, 'separation: "left" and "loan" together predict'),
        ("default ~ age + same", {}, '"same" is constant'),
        ("default ~ age + loan + months", {}, '"months" is collinear with "age"'),
        ("default ~ year + I(year^2)", {}, "collinear with"),
        ("default ~ I(age > 500)", {}, "is constant"),
        ("default ~ incme", {}, 'no column "incme". Did you mean "income"?'),
        ("default ~ log(debt / income)", {}, "row 5, income is"),
        ("default ~ log(debt)", {}, "debt is 0: log(debt) is the log of zero"),
        ("default ~ log(income / debt)", {}, "a division by zero"),
        ("same ~ age", {}, "only one value, 5"),
        ("status ~ age", {}, 'the values "bad" and "good". Say which is the event, with --event'),
        ("status ~ age", {"event": "baad"}, 'Did you mean "bad"?'),
        ("region ~ age", {}, "--model multinomial"),
        ("region ~ age", {"model": "ordered-logit"}, "the alphabet would put it in a wrong order"),
        ("region ~ age", {"model": "ordered-logit", "order": "East,North,South"}, '--order is missing "Süd-West"'),
        ("region ~ age", {"model": "ordered-logit", "order": "East,Nort"}, 'Did you mean "North"?'),
        ("owner ~ age", {"model": "ordered-logit", "order": "no,yes,no"}, "twice"),
        ("grade ~ 1", {"model": "ordered-logit"}, "at least one predictor"),
        ("grade ~ age + same", {"model": "ordered-probit"}, '"same" is constant'),
        ("grade ~ age + year", {"model": "ordered-logit"}, 'separation: "year" predicts'),
        ("grade ~ age + I(year == 2023)", {"model": "multinomial"}, "separation"),
        ("grade ~ age + I(year == 2023)", {"model": "multinomial-probit"}, "separation"),
        ("default ~ age + rare", {"model": "probit"}, 'separation: "rare = x" predicts'),
        ("region ~ age + months", {"model": "multinomial"}, '"months" is collinear with "age"'),
        ("region ~ age", {"model": "multinomial", "base": "Mars"}, 'has no value "Mars"'),
        ("region ~ age", {"model": "multinomial", "event": 1}, "--event does not go"),
        ("grade ~ C(code)", {"model": "multinomial"}, "Solver takes at most 200"),
        ("default ~ age", {"base": 0}, "--base does not go with --model logit"),
        ("region ~ age", {"event": "North"}, "--model"),
        ("income ~ age", {}, "different values"),
        ("I(grade == 1) ~ age + loan + income", {"rows": 4}, "Too few rows"),
        ("default ~ customer_id", {}, "looks like an ID"),
        ("default ~ name", {}, "free text"),
        ("default ~ C(code) * owner", {}, "Solver takes at most 200"),
        ("default ~ default + age", {}, "also among the predictors"),
        ("default ~ sin(age)", {}, "does not allow the function sin()"),
        ("default ~ I(__import__('os').system('x'))", {}, "__import__()"),
        ("default ~ age[1]", {}, 'does not allow "["'),
        ("default ~ age^2", {}, "Write I(age^2)"),
        ("default ~ loan/income", {}, "Write I(loan/income). If you mean R's nesting, write loan + loan:income"),
        ("default ~ (loan - debt)/income", {}, "Write I((loan - debt)/income)"),
        ("default ~ owner + log(loan)/100", {}, "Write I(log(loan)/100)"),
        ("default ~ age + (1 | region)", {}, "(1 | region) is a random effect"),
        ("default ~ (age | region)", {}, "write C(region). For a logical OR, write I(age | region)"),
        ("default ~ (1 + age || region/owner)", {}, "random effect"),
        ("default ~ age + loan | region", {}, "random effect"),
        ("default ~ log(age, 1)", {}, "the base must be"),
        ("default ~ np.log10(debt)", {}, "debt is 0: np.log10(debt) is the log of zero"),
        ("default ~ ifelse(age > 0, log(debt), 0)", {}, "the log of zero"),
        ("default ~ ifelse(age > 30, 1)", {}, "lacks no"),
        ("default ~ ifelse(owner = 'no', 1, 0)", {}, 'To compare, write "=="'),
        ("default ~ max(age, 30)", {}, "write pmax()"),
        ("default ~ " + "pmin(loan, " * 30 + "age" + ")" * 30, {}, "too long for a cell"),
        ("default ~ poly(grade, 3)", {}, "more than 3 different values"),
        ("default ~ poly(age, 2.5)", {}, "whole number"),
        ("default ~ poly(age, loan)", {}, "a plain number"),
        ("default ~ I(2 * poly(age, 2))", {}, "where a number is needed"),
        ("default ~ scale(same)", {}, "same is constant"),
        ("default ~ scale(age, scale = 0)", {}, "a number above 0"),
        ("default ~ cut(age, 3, left = TRUE)", {}, 'no argument "left"'),
        ("default ~ cut(age, 3, right = 'no')", {}, "right takes TRUE or FALSE"),
        ("default ~ cut(age, 3, labels = c('a', 'b'))", {}, "a list of 3 names"),
        ("default ~ cut(age, seq(0, 1e9))", {}, "must rise through at most"),
        ("default ~ relevel(region, 'Mars')", {}, 'has no level "Mars"'),
        ("default ~ factor(grade, levels = 1:2)", {}, "grade is 3: that is in no band or level"),
        ("default ~ C(region, Sum)", {}, "the only coding is Treatment"),
        ("default ~ Q(age)", {}, "a name in quotes"),
        ("default ~ I(age > 2020-06-01)", {}, "Put a date in quotes"),
        ("default ~ I(year >= '2022')", {}, "a number without quotes"),
        ("default ~ owner:age + owner:months", {}, "is collinear with"),
        ("default ~ grade + C(grade)", {}, "is collinear with"),
        ("ifelse(age > 50, 'old', owner) ~ loan", {"model": "ordered-logit"}, "the alphabet"),
        ("default ~ grade + age > 30", {}, "inside I()"),
        ("default ~ age income", {}, "backticks"),
        ("default ~ log(age", {}, '")" is missing'),
        ("default ~ age +", {}, "a term is missing"),
        ("default ~ sqrt(age, 10)", {}, "takes 1 argument"),
        ("default age", {}, 'no "~"'),
        ("default ~ log(region)", {}, '"region" holds text'),
        ("default ~ I(region == 'Nort')", {}, 'Did you mean "North"?'),
        ("default ~ cut(age, c(30, 50, Inf))", {}, "in no band"),
        ("default ~ cut(age, c(0, 99))", {}, "three or more different breaks"),
        ("default ~ " + "(" * 99 + "age" + ")" * 99, {}, "nested too deeply"),
        ("default ~ I(" + "+".join(["age"] * 900) + ")", {}, "too long"),
        ("default ~ " + "+".join(["age"] * 9000), {}, "too long"),
        ("default ~ .^9", {}, "Solver takes 200"),
        ("default ~ region", {"reference": {"region": "Mars"}}, 'has no level "Mars"'),
        ("default ~ age", {"reference": {"age": 30}}, 'no dummies are made of "age"'),
        ("default ~ age", {"labels": {"agee": "Age"}}, 'Did you mean "age"?'),
        ("default ~ age", {"weights": "income"}, "whole number"),
        ("age ~ loan", {"trials": "grade"}, "from 0 to the number of trials"),
        ("default ~ age", {"model": "mlogit"}, "Choose from logit, probit, multinomial"),
        ("default ~ age", {"rows": 0}, "rows takes a whole number from 1, not 0"),
        ("default ~ I(30 < age < 50)", {}, "joined by &"),
        ("cbind(default, grade) ~ age", {}, "--trials"),
        ("default ~ age", {"wieghts": "grade"}, 'Did you mean "weights"?'),
    ],
    ids=lambda value: str(value)[:40],
)
def test_refusals(formula, options, words):
    with pytest.raises(xlbuild.InputError) as refusal:
        xlbuild.fit(ODD, formula, **options)
    assert words in str(refusal.value)


def test_more_rows_than_excel_has():
    with pytest.raises(xlbuild.InputError, match="1,048,576"):
        xlbuild.fit(pd.DataFrame({"y": np.zeros(1_048_570)}), "y ~ 1")


def test_one_overlapping_row_among_many_is_not_separation():
    x = np.linspace(-1, 1, 10_000)
    y = (x > 0).astype(int)
    with pytest.raises(xlbuild.InputError, match="separation"):
        xlbuild.fit(pd.DataFrame({"x": x, "y": y}), "y ~ x")
    y[4_990] = 1
    assert xlbuild.fit(pd.DataFrame({"x": x, "y": y}), "y ~ x").log_likelihood < 0
