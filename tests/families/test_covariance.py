"""Another kind of covariance changes what is reported, and neither the fit nor its tests."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from support import Opened, by_our_names, edited, loans, save

from xlbuild import names
from xlbuild.families.algebra import weighted_gram
from xlbuild.families.covariance import CovarianceKind
from xlbuild.fitting import fit_data, fit_recipe
from xlbuild.formula import Ref
from xlbuild.formula.functions import INDEX, MMULT
from xlbuild.recipe import make_recipe
from xlbuild.workbooks.fitted import describe
from xlbuild.xlsx import styles

FORMULA = "default ~ age + loan"


class LogitSandwich(CovarianceKind):
    inverse_information, inverse_diagonal = names.defined("Bread"), Ref("the bread's diagonal")

    def estimate(self, likelihood, parameters, inverse_information):
        residuals = likelihood.outcomes - likelihood.probabilities(likelihood.design, parameters)[:, 1]
        scores = likelihood.design * residuals[:, None]
        return inverse_information @ scores.T @ scores @ inverse_information

    def describe(self, form, inverse_information, in_words):
        grid = form.grid(3)
        number = grid.count("No.").each
        bread = grid.add(
            names.TERM_NAMES.each, inverse_information, styles.FORMULA, self.inverse_information, columns=3
        )
        grid.add("Diagonal", INDEX(bread, number, number), styles.FORMULA, self.inverse_diagonal)
        meat = weighted_gram(names.ROW_WEIGHT * (names.OUTCOME - names.PROBABILITIES) ** 2)
        return MMULT(bread, MMULT(meat, bread)), "Bread, meat and bread"


def test_a_sandwich_is_one_more_kind(tmp_path):
    usual = fit_recipe(make_recipe({"formula": FORMULA}), loans())
    path = save(describe(fit_data(usual.data, LogitSandwich())), tmp_path / "a.xlsx")
    book = Opened(edited(path, tmp_path / "b.xlsx", {"CoefficientSource": "Newton", "SolverCells": 0}), "ironcalc")
    truth = smf.logit(FORMULA, loans()).fit(disp=0, cov_type="HC0")
    assert book.by_term("StdErrors") == pytest.approx(by_our_names(truth.bse), rel=1e-7)
    effects = book.table("Variable", "Effect", "Standard error")["Standard error"]
    assert effects.to_dict() == pytest.approx(truth.get_margeff().summary_frame()["Std. Err."].to_dict(), rel=1e-6)
    assert book["Leverage"] == pytest.approx(Opened(save(describe(usual), tmp_path / "c.xlsx"))["Leverage"], rel=1e-7)
    assert np.sum(book["Leverage"]) == pytest.approx(3)
    assert (book["AllChecksPass"], set(book["AgreementWithPython"])) == (True, {"Same"})
