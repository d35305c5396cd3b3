"""Summary gives the answer, and follows the data."""

import re
from zipfile import ZipFile

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy.stats import mannwhitneyu
from support import Opened, by_our_names, edited, graded_loans, is_binary, loans

import xlbuild
from xlbuild.families import FAMILIES

FORMULA = "default ~ age + owner + log(loan/income)"
NEWTON = {"CoefficientSource": "Newton"}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    xlbuild.fit(loans(400), FORMULA).save(path := tmp_path_factory.mktemp("summary") / "loans.xlsx")
    return path


def lines(book):
    """Each line's figure, by its words."""
    cells = book.by_address("Summary")
    return {words: cells.get((row, 1)) for (row, column), words in sorted(cells.items()) if column == 2 and words}


def figure(book, start):
    (found,) = (figure for words, figure in lines(book).items() if words.startswith(start))
    return found


def findings(book):
    return [words for words, figure in lines(book).items() if figure in ("▲", "▼")]


def forest(book):
    return book.table("Label", "Odds ratio", "Lower limit", "Upper limit", sheet="Findings")


def auc(outcome, score):
    events, others = score[outcome == 1], score[outcome == 0]
    return mannwhitneyu(events, others).statistic / len(events) / len(others)


def test_it_tells_what_statsmodels_finds(built):
    book, truth = Opened(built), smf.logit("default ~ age + owner + np.log(loan/income)", loans(400)).fit(disp=0)
    b, z = by_our_names(truth.params), by_our_names(truth.tvalues)
    assert abs(z["log(loan / income)"]) > abs(z["age"]) > 1.96 > abs(z["owner = yes"])
    assert findings(book) == [
        f"A 10% increase in loan/income raises the odds of default = 1 by {1.1 ** b['log(loan / income)'] - 1:.1%}.",
        f"An increase of 1 in age lowers the odds of default = 1 by {1 - np.exp(b['age']):.1%}.",
    ]
    assert "No clear effect: owner = yes." in lines(book)
    assert (figure(book, "rows of"), figure(book, "rows are left out")) == (400, 0)
    assert figure(book, "The model's p-value") == pytest.approx(truth.llr_pvalue)
    assert figure(book, "AUC") == pytest.approx(auc(loans(400).default, truth.predict()))


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice", "gnumeric"])
def test_the_sentences_their_order_and_the_plot_follow_an_edit(built, tmp_path, engine):
    frame = loans(400)
    changed = frame.index[(frame.default == 1) & (frame.owner == "yes")][:70]
    frame.loc[changed, "owner"] = "no"
    changes = {("owner", row): "no" for row in changed} | {("Keep", 0): 0}
    book = Opened(edited(built, tmp_path / "edited.xlsx", NEWTON, changes), engine)
    truth = smf.logit("default ~ age + owner + np.log(loan/income)", frame[1:]).fit(disp=0)
    ratio, limits = np.exp(truth.params["owner[T.yes]"]), np.exp(truth.conf_int().loc["owner[T.yes]"])
    assert findings(book)[0] == f"owner = yes (against no) lowers the odds of default = 1 by {1 - ratio:.1%}."
    assert "Every term shows a clear effect." in lines(book)
    assert forest(book).index[0] == "owner = yes"
    assert list(forest(book).iloc[0]) == pytest.approx([ratio, *limits])
    assert (figure(book, "rows of"), figure(book, "rows are left out")) == (399, 1)


@pytest.mark.parametrize(("names", "data"), [({"SolverCells": 0}, None), (NEWTON, {("age", 3): "old"})])
def test_it_gives_no_verdict_while_the_status_is_not_ok(built, tmp_path, names, data):
    book = Opened(edited(built, tmp_path / "edited.xlsx", names, data), "ironcalc")
    assert not book["AllChecksPass"]
    assert book.errors() == []
    assert not re.search("raises|lowers|clear effect|help|of the time|▲|▼|!$", book.text("Summary"), re.MULTILINE)
    assert set(forest(book).index) == {""}
    assert "*" not in book.table("Estimate", "Stars", sheet="Table").Stars.str.cat()


def test_a_holdout_is_what_judges_the_predictions(tmp_path):
    frame = loans(400).assign(year=np.arange(400) % 4)
    frame.loc[:4, "age"] = np.nan
    xlbuild.fit(frame, FORMULA, holdout="year == 3").save(path := tmp_path / "held.xlsx")
    book, (fitted, held) = Opened(path), (rows for _, rows in frame.dropna().groupby(frame.year == 3))
    truth = smf.logit("default ~ age + owner + np.log(loan/income)", fitted).fit(disp=0)
    assert figure(book, "AUC. On the rows held out") == pytest.approx(auc(held.default, truth.predict(held)))
    counts = [figure(book, start) for start in ("rows of", "rows are held out", "rows are left out")]
    assert counts == [len(fitted), len(held), 5]


def test_with_no_optional_sheet_the_auc_is_right_to_the_digits_shown(built, tmp_path):
    xlbuild.fit(loans(400), FORMULA, sheets="none").save(path := tmp_path / "plain.xlsx")
    assert figure(Opened(path), "AUC") == pytest.approx(Opened(built)["AreaUnderRoc"], abs=0.005)


def test_several_outcomes_are_judged_by_the_share_predicted_rightly(tmp_path):
    frame = graded_loans(300)
    xlbuild.fit(frame, "default ~ age + loan", model="multinomial").save(path := tmp_path / "several.xlsx")
    predicted = smf.mnlogit("default ~ age + loan", frame).fit(disp=0).predict().argmax(axis=1)
    assert figure(Opened(path), "In the fit, this share") == pytest.approx((predicted == frame.default).mean())


def test_it_warns_of_too_few_events_and_of_overlap(built, tmp_path):
    frame = loans(50).assign(months=lambda rows: 12 * rows.age + np.arange(50) % 12)
    xlbuild.fit(frame, "default ~ age + months + region").save(path := tmp_path / "few.xlsx")
    warned = " ".join(words for words, figure in lines(Opened(path)).items() if figure == "!")
    assert f"only {frame.default.value_counts().min()} cases, for 5 terms" in warned
    assert "overlap" in warned
    assert "!" not in lines(Opened(built)).values()


@pytest.mark.parametrize("model", FAMILIES)
def test_every_family_opens_on_one_page_with_two_charts(tmp_path, model):
    frame = loans(200) if is_binary(model) else graded_loans(200)
    xlbuild.fit(frame, FORMULA, model=model).save(path := tmp_path / "family.xlsx")
    book = openpyxl.load_workbook(path)
    assert book.sheetnames[0] == book.active.title == "Summary"
    assert (book.active.page_setup.fitToHeight, len(book.active._charts)) == (1, 2)
    zoom = (book.active.sheet_view.zoomScale or 100) / 100
    assert zoom * sum(row.height for row in book.active.row_dimensions.values()) < 570  # 760 pixels
    assert findings(Opened(path))
    colours = [sheet.sheet_properties.tabColor.rgb for sheet in book]
    assert len(set(colours)) == 3
    assert colours == sorted(colours, key=colours.index)
    with ZipFile(path) as package:
        assert b"errBars" in package.read("xl/charts/chart1.xml")


def summary_of(frame, formula, tmp_path, **options):
    xlbuild.fit(frame, formula, **options).save(path := tmp_path / "a.xlsx")
    assert xlbuild.check(path).passed
    return Opened(path)


@pytest.mark.parametrize("model", ["logit", "probit"])
@pytest.mark.parametrize("curve", ["age + loan + I(age^2)", "poly(age, 2) + loan"])
def test_a_curve_is_judged_as_a_whole(curve, model, tmp_path):
    frame = loans(600)
    book = summary_of(frame, f"default ~ {curve}", tmp_path, model=model)
    family = sm.families.Binomial(getattr(sm.families.links, model.title())())
    fitted = smf.glm("default ~ age + I(age**2) + loan", frame, family=family).fit(tol=1e-13)
    truth = fitted.wald_test(np.eye(4)[1:3], scalar=True)
    tests = book.table("Variables", "Chi-square", "p-value", sheet="Findings")
    assert list(tests.loc["age"]) == pytest.approx([truth.statistic, truth.pvalue])
    (said,) = (words for words in lines(book) if "age" in words)
    assert said.startswith("A clear effect, over several terms: age.")
    assert not any("age" in label for label in book.table("Label", "Height", sheet="Findings").index)


def test_a_term_of_an_interaction_is_read_only_where_cases_occur(tmp_path):
    said = "\n".join(lines(summary_of(loans(600), "default ~ age * loan", tmp_path)))
    assert "A clear effect, over several terms: age with loan." in said
    assert "Where loan" not in said
    assert "No clear effect: age:loan." in said
    book = summary_of(loans(600), "default ~ age * owner", tmp_path)
    assert any(label.startswith("age where owner = no") for label in forest(book).index)


def test_with_no_constant_a_levels_own_odds_are_no_finding(tmp_path):
    book = summary_of(loans(600), "default ~ 0 + region + age", tmp_path)
    assert [words.split(" lowers")[0] for words in findings(book)] == ["An increase of 1 in age"]
    assert "predictors help" not in book.text("Summary")
    assert figure(book, "McFadden") == book["McFadden"]


def test_weighted_rows_that_are_split_are_held_out_as_observations(tmp_path):
    frame = loans(200).assign(count=3)
    book = summary_of(frame, FORMULA, tmp_path, weights="count", holdout=0.3)
    assert figure(book, "observations are held out") + book["Observations"] == 600
