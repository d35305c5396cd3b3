"""The functions of a formula, against columns made by numpy, pandas and R's own definitions."""

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm
from support import Opened, edited, loans, need_engine

import xlbuild
from xlbuild.checking import check_workbook
from xlbuild.checking.stored import positions
from xlbuild.classroom.worksheet.notation import in_notation

DAYS = pd.date_range("2020-01-01", periods=300)
D = loans(300).assign(
    grade=np.arange(300) % 3 + 1,
    kids=np.resize(["0", "1", "2", "3+", "1"], 300),
    day=DAYS.strftime("%Y-%m-%d"),
    debt=lambda d: d.loan.where(d.index % 7 > 0, 0),
    rent=lambda d: d.income.where(d.owner == "no") / 3,
    **{"loan size": lambda d: d.loan},
)


def r_poly(x, degree):
    """As R's poly() is written: the QR decomposition of the centred powers."""
    q, r = np.linalg.qr(np.vander(x - x.mean(), degree + 1, increasing=True))
    return list((q * np.sign(np.diag(r))).T[1:])


def dummies(values):
    return list(pd.get_dummies(values).to_numpy().T[1:])


NORTH, SOUTH, WEST = (D.region == each for each in ("North", "South", "Süd-West"))
EAST, OWNS = D.region == "East", D.owner == "yes"
COLUMNS = {
    "as.factor(grade) + np.log(age)": [*dummies(D.grade), np.log(D.age)],
    "log10(age) + np.log2(loan) + log1p(debt)": [np.log10(D.age), np.log2(D.loan), np.log1p(D.debt)],
    "log(age, 5) + ln(loan) + math.sqrt(income)": [np.emath.logn(5, D.age), np.log(D.loan), D.income**0.5],
    "np.power(age, 1.5) + np.abs(loan - 900) + np.square(grade)": [D.age**1.5, abs(D.loan - 900), D.grade**2],
    "scale(age) + standardize(loan)": [(D.age - D.age.mean()) / D.age.std(), (D.loan - D.loan.mean()) / np.std(D.loan)],
    "scale(age, scale = F) + center(loan)": [D.age - D.age.mean(), D.loan - D.loan.mean()],
    "scale(age, center = FALSE) + scale(loan, 900, 50)": [D.age / np.sqrt(D.age @ D.age / 299), (D.loan - 900) / 50],
    "poly(age, 4) + poly(log(loan), degree = 2)": [*r_poly(D.age, 4), *r_poly(np.log(D.loan), 2)],
    "poly(age, 2, raw = TRUE) * owner": [D.age, D.age**2, OWNS, D.age * OWNS, D.age**2 * OWNS],
    "pmin(age, 40) + pmax(0, age - 55)": [np.minimum(D.age, 40), np.maximum(D.age - 55, 0)],
    "pmax(loan, income, 2000) + np.minimum(age, 50)": [D[["loan", "income"]].max(axis=1).clip(2000), D.age.clip(0, 50)],
    "ifelse(debt > 0, log(debt), 0) + np.where(owner == 'no', 1, 0)": [np.log(D.debt.clip(1)), ~OWNS],
    "ifelse(is.na(rent), 0, rent) + is.na(rent)": [D.rent.fillna(0), OWNS],
    "ifelse(owner == 'no', rent, age)": [D.rent.fillna(D.age)],
    "ifelse(age < 30, 'young', ifelse(age < 60, 'mid', 'old'))": [D.age >= 60, D.age < 30],
    "ifelse(region == 'East', 'South', region)": [SOUTH | EAST, WEST],
    "relevel(factor(region), ref = 'South') + relevel(factor(grade - 1), 3)": [
        *(EAST, NORTH, WEST),
        *(D.grade == 1, D.grade == 2),
    ],
    "C(region, Treatment(reference='North')) + C(grade, Treatment(2))": [EAST, SOUTH, WEST, D.grade == 1, D.grade == 3],
    "factor(grade, levels = c(3, 9, 1, 2), labels = c('c', 'none', 'a', 'a'))": [D.grade < 3],
    'Q("loan size") + I(grade %in% 2:3)': [D.loan, D.grade > 1],
    "cut(age, breaks = c(-Inf, 30, 50, Inf), right = FALSE)": dummies(pd.cut(D.age, [0, 30, 50, 99], right=False)),
    "cut(age, seq(19, 79, by = 20), include.lowest = TRUE)": dummies(pd.cut(D.age, [0, 39, 59, 79])),
    "pd.cut(age, bins=[0, 40, np.inf], labels=['young', 'old'])": [D.age > 40],
    "cut(age, 5) + cut(loan, 2, right = FALSE)": dummies(pd.cut(D.age, 5)) + dummies(pd.cut(D.loan, 2, right=False)),
    "owner/age": [OWNS, D.age * ~OWNS, D.age * OWNS],
    "owner/C(grade)": [OWNS, *((D.grade == grade) & owns for grade in (2, 3) for owns in (~OWNS, OWNS))],
    "I(kids == '3+') + I(kids %in% c(0, 2))": [D.kids == "3+", D.kids.isin(["0", "2"])],
    "I(day >= '2020-06-01') + I(day < as.Date('2020-02-29'))": [D.day >= "2020-06-01", D.day < "2020-02-29"],
    "ifelse(age > 40, T, F) + I((grade > 1) == False)": [D.age > 40, D.grade == 1],
    "I(day - as.Date('2020-01-01'))": [np.arange(300)],
    "(age > 60 | owner == 'no') + I(grade - 1 || age < 30)": [(D.age > 60) | ~OWNS, (D.grade > 1) | (D.age < 30)],
}
EVERY_KIND = (
    "default ~ poly(age, 2) + scale(log10(income)) + pmin(loan, 4000) + ifelse(owner == 'no', rent, 0)"
    " + I(day >= '2020-06-01') + I(kids == '3+') + ifelse(grade > 1, 'high', 'low') + cut(debt, 2)"
)


def truth(columns):
    return sm.Logit(D.default.to_numpy(), np.column_stack([np.ones(300), *columns]).astype(float)).fit(disp=0)


@pytest.mark.parametrize("terms", COLUMNS)
def test_the_fit_and_its_workbook(terms, tmp_path):
    fit, theirs = xlbuild.fit(D, f"default ~ {terms}"), truth(COLUMNS[terms])
    assert fit.coefficients.coefficient.tolist() == pytest.approx(theirs.params, rel=1e-7)
    assert fit.predict(D[:9]).tolist() == pytest.approx(theirs.predict()[:9], rel=1e-7)
    fit.save(tmp_path / "a.xlsx")
    findings = check_workbook(tmp_path / "a.xlsx")
    assert findings.passed, str(findings)


@pytest.mark.parametrize("engine", ["libreoffice", "gnumeric"])
def test_other_programs(engine, tmp_path):
    need_engine(engine)
    xlbuild.fit(D[:200], EVERY_KIND).save(tmp_path / "a.xlsx")
    findings = check_workbook(tmp_path / "a.xlsx", engine)
    assert findings.passed, str(findings)


@pytest.mark.parametrize("term", ["scale(age)", "poly(age, 3)", "cut(age, 3)"])
def test_what_is_learnt_comes_from_the_fit_and_its_weights(term):
    frame = D.assign(n=np.arange(300) % 4 + 1, age=D.age.where(D.index < 200, D.age * 0.8 + 12))
    frame.loc[250, "age"] = 99
    fit = xlbuild.fit(frame, f"default ~ {term}", weights="n", holdout="day >= '2020-07-19'")
    single = xlbuild.fit(frame.loc[frame.index[:200].repeat(frame.n[:200])], f"default ~ {term}")
    pd.testing.assert_frame_equal(fit.coefficients, single.coefficients, rtol=1e-9)


def test_marginal_effects_against_finite_differences():
    terms = "poly(age, 3) + scale(log2(income)) + pmin(4000, loan) + ifelse(region == 'North', loan / 1000, 0)"
    fit = xlbuild.fit(D, f"default ~ {terms} + ifelse(owner == 'no', 1, 0)")

    def mean(**values):
        return fit.predict(D.assign(**values)).mean()

    slopes = {name: (mean(**{name: D[name] + 1e-5}) - mean()) / 1e-5 for name in ("age", "income", "loan")}
    changes = {
        "ifelse(owner == 'no', 1, 0)": mean(owner="no") - mean(owner="yes"),
        "region = North": mean(region="North") - mean(region="East"),
    }
    assert fit.tables["marginal_effects"].Effect.to_dict() == pytest.approx(slopes | changes, rel=1e-5)


def test_no_effect_rests_on_a_value_that_is_blank():
    effects = xlbuild.fit(D, "default ~ owner + ifelse(owner == 'no', rent, 0)").tables["marginal_effects"]
    assert effects.Effect.isna().to_dict() == {"owner = yes": True, "rent": False}


def test_a_blank_counts_only_in_the_branch_that_is_taken():
    fit = xlbuild.fit(D, "default ~ ifelse(age > 40, rent, 0)")
    assert f"{(OWNS & (D.age > 40)).sum()} of 300 rows left out: blank rent" in str(fit)


def test_a_model_of_steps_alone_has_no_marginal_effect(tmp_path):
    xlbuild.fit(D, "default ~ ifelse(age > 40, 2, 5)").save(tmp_path / "a.xlsx")
    assert "moves only by steps" in Opened(tmp_path / "a.xlsx").text("Results")


def test_a_point_of_the_curve_that_falls_on_a_break(tmp_path):
    frame = D.assign(x=np.resize(np.arange(-24, 29) / 10, 300))  # halfway is 0.2, or a hair less
    xlbuild.fit(frame, "default ~ cut(x, 2, right = F)").save(tmp_path / "a.xlsx")
    assert check_workbook(tmp_path / "a.xlsx").passed


def test_the_sentences(tmp_path):
    fit = xlbuild.fit(D, "default ~ log10(loan) + scale(income) + poly(age, 2)")
    fit.save(tmp_path / "a.xlsx")
    text, b = Opened(tmp_path / "a.xlsx").text("Results"), fit.coefficients.coefficient
    assert f"10% increase in loan raises the odds of default = 1 by {1.1 ** (b.iloc[1] / np.log(10)) - 1:.1%}" in text
    assert "An increase of one standard deviation in income" in text
    assert text.count("It cannot change while the other degrees stay the same") == 2


def test_a_polynomial_is_one_predictor(tmp_path):
    fit = xlbuild.fit(D, "default ~ poly(age, 2) + poly(income, 3)", switches=True, select="backward")
    wald = truth(r_poly(D.age, 2) + r_poly(D.income, 3)).wald_test(np.eye(6)[3:], scalar=True).statistic
    assert fit.tables["selection"].iloc[0].tolist()[:3] == ["poly(income, 3)", pytest.approx(wald), 3]
    assert fit.tables["joint_tests"]["Degrees of freedom"].to_dict() == {"poly(age, 2)": 2}
    without_constant = xlbuild.fit(D, "default ~ 0 + poly(age, 2) + owner")
    assert without_constant.coefficients.index[2:].tolist() == ["owner = no", "owner = yes"]


def test_the_names_of_bands():
    def names(term):
        return xlbuild.fit(D, f"default ~ 0 + {term}").coefficients.index.tolist()

    assert names("cut(age, c(19, 40, 74), right = F, include.lowest = T)") == ["age in [19, 40)", "age in [40, 74]"]
    assert names("cut(age, 2)") == ["age in (18.95, 46.5]", "age in (46.5, 74.06]"]
    assert names("cut(age, 2, c('young', 'old'))") == ["age = young", "age = old"]


def test_dates_are_shown_and_typed_as_dates(tmp_path):
    cases = [{"day": DAYS[200].date()}, {"day": "2019-03-04"}, {"age": 30}]
    fit = xlbuild.fit(D, "default ~ age + I(day >= '2020-06-01')", cases=cases)
    fit.save(tmp_path / "a.xlsx")
    book, shown = Opened(tmp_path / "a.xlsx"), openpyxl.load_workbook(tmp_path / "a.xlsx", data_only=True)

    def dates(place):
        cells = (shown[place.sheet].cell(*position) for position in positions(place))
        return [cell.value for cell in cells if cell.is_date and cell.value]

    assert dates(book.find_table("Source row", "day", sheet="Data")["day"]) == DAYS.tolist()
    cases = book.find_table("No.", "day", "Verdict", sheet="Predict")
    assert dates(cases["day"]) == [DAYS[200], pd.Timestamp("2019-03-04"), DAYS[149]]
    columns = book.find_table("Variable", "Earliest", sheet="Describe")
    described = {header: dates(place) for header, place in columns.items() if dates(place)}
    assert described == {"Earliest": [DAYS[0]], "Median": [DAYS[149] + pd.Timedelta(hours=12)], "Latest": [DAYS[-1]]}
    new = pd.DataFrame({"age": fit.tables["predictions"].age.iloc[0], "day": pd.to_datetime(["2031-01-01"])})
    typed = edited(tmp_path / "a.xlsx", tmp_path / "b.xlsx", {"NewInputs": [new.age[0], 47849]})
    assert Opened(typed, "ironcalc")["NewProbability"][0] == pytest.approx(fit.predict(new)[0])


def test_a_worksheets_definitions():
    fit = xlbuild.fit(D, "default ~ pmin(age, 40) + I(day >= '2020-06-01') + log2(loan) + scale(income, 5, 2)")
    assert [in_notation(each.expr) for each in fit._fitted.data.predictors[1:]] == [
        "age if age < 40, otherwise 40",
        "1 if day ≥ the date 2020-06-01, otherwise 0",
        "ln(loan) / ln(2)",
        "(income − 5) / 2",
    ]
