"""Several models in one workbook, on one Data sheet."""

import pytest
import statsmodels.formula.api as smf
from support import Opened, edited, foreign_forms, loans, save

from xlbuild import names
from xlbuild.checking.lint import lint
from xlbuild.fitting import fit_recipe
from xlbuild.layout import Form
from xlbuild.recipe import make_recipe
from xlbuild.sheets import data
from xlbuild.sheets.predict import add_levels
from xlbuild.workbooks.fitted import add_model, sheet_names
from xlbuild.xlsx import Book, styles

MODELS = {"1": ("logit", "default ~ age + region"), "2": ("probit", "default ~ age")}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    models = {
        label: fit_recipe(make_recipe({"formula": formula, "model": family}), loans())
        for label, (family, formula) in MODELS.items()
    }
    book = Book("Two models", ["Both", "Data"])
    data.describe(book.sheets["Data"], models["1"])
    form = Form(book.sheets["Both"], 1, value_column=2)
    add_levels(form, models["1"])
    spaces = [book.namespace(label, sheet_names(model, ["Margins", "Validation"])) for label, model in models.items()]
    for space, model in zip(spaces, models.values(), strict=True):
        add_model(space, model)
    first, second = (space.own(names.LOG_LIKELIHOOD) for space in spaces)
    form.add("Difference", first - second, styles.FORMULA, names.defined("Difference"))
    form.add("Status", spaces[0].own(names.STATUS), styles.FORMULA, names.STATUS)
    book.drop_empty_sheets()
    return save(book, tmp_path_factory.mktemp("two") / "two.xlsx")


@pytest.mark.parametrize("engine", ["ironcalc", "libreoffice"])
def test_an_edit_of_the_one_data_sheet_refits_both(built, tmp_path, engine):
    frame = loans()
    frame.loc[:9, "age"] = 80
    sources = dict.fromkeys(["CoefficientSource_1", "CoefficientSource_2"], "Newton")
    book = Opened(edited(built, tmp_path / "b.xlsx", sources, {("age", row): 80 for row in range(10)}), engine)
    truths = [getattr(smf, family)(formula, frame).fit(disp=0, tol=1e-12) for family, formula in MODELS.values()]
    for label, truth in zip(MODELS, truths, strict=True):
        age = book[f"TermNames_{label}"].index("age")
        assert book[f"Coefficients_{label}"][age] == pytest.approx(truth.params["age"], rel=1e-6)
        assert book[f"AllChecksPass_{label}"] is True
    assert book["Difference"] == pytest.approx(truths[0].llf - truths[1].llf, rel=1e-6)
    assert book.errors() == []


def test_each_model_has_its_own_sheets_and_its_own_solver(built):
    book = Opened(built).book
    assert {"Data", "Model 1", "Model 2", "Trials 2"} <= set(book.sheets)
    objectives = [each.target.partition("!")[0] for each in book.names if each.name == "solver_opt"]
    assert objectives == ["'Model 1'", "'Model 2'"]
    assert (list(lint(book)), list(foreign_forms(built))) == ([], [])
