import pickle
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from support import Opened, loans

import xlbuild
from xlbuild import examples
from xlbuild.checking.stored import read_stored

FORMULA = "default ~ age + region + owner"


def test_coefficients_and_predictions_match_statsmodels():
    fit, truth = (
        xlbuild.fit(loans(), "default ~ region + age"),
        smf.logit("default ~ region + age", loans()).fit(disp=0),
    )
    table = np.column_stack([truth.params, truth.bse, truth.tvalues, truth.pvalues, np.exp(truth.params)])
    assert fit.coefficients.to_numpy() == pytest.approx(table)
    assert fit.covariance.to_numpy() == pytest.approx(truth.cov_params().to_numpy())
    new = loans(9, seed=5).set_index(pd.Index(list("abcdefghi"))).drop(columns="default")
    pd.testing.assert_series_equal(fit.predict(new), truth.predict(new), check_names=False)


def test_predict_gives_nan_for_a_blank_and_refuses_an_unseen_level():
    fit = xlbuild.fit(loans(), "default ~ age + region")
    predicted = fit.predict(pd.DataFrame({"age": [30, None, 30, 30], "region": ["East", "East", None, " east"]}))
    assert list(predicted.isna()) == [False, True, True, False]
    assert predicted[0] == predicted[3]
    with pytest.raises(xlbuild.InputError, match='row 2, region is "Mars": the model has not seen that level'):
        fit.predict(pd.DataFrame({"age": [30, 30], "region": ["East", "Mars"]}))


def test_a_blank_is_in_no_band_unless_the_fit_has_seen_one():
    fit = xlbuild.fit(loans(), "default ~ cut(age, c(-Inf, 40, Inf))")
    assert list(fit.predict(pd.DataFrame({"age": [30, None]})).isna()) == [False, True]


def test_single_precision_numbers_are_read_as_they_print():
    frame = loans().assign(tenth=lambda d: d.age / 10)
    fits = (xlbuild.fit(d, "default ~ I(tenth <= 3.4)") for d in (frame, frame.astype({"tenth": "float32"})))
    assert len({fit.log_likelihood for fit in fits}) == 1


def test_what_is_no_table_of_values():
    with pytest.raises(xlbuild.InputError, match="holds lists"):
        xlbuild.fit(loans().assign(age=[[1]] * 120), "default ~ age")
    with pytest.raises(xlbuild.InputError, match="must be a pandas DataFrame"):
        xlbuild.fit(loans(), "default ~ age").predict({"age": [30]})


def test_categorical_boolean_and_nullable_columns(tmp_path):
    frame = loans()
    typed = frame.assign(default=frame.default.astype("boolean"), age=frame.age.astype("Int64"))
    typed = typed.assign(region=frame.region.astype("category"), owner=(frame.owner == "yes").astype("boolean"))
    typed.loc[0, "age"] = typed.loc[1, "owner"] = typed.loc[2, "default"] = pd.NA
    before, fit = typed.copy(), xlbuild.fit(typed, FORMULA)
    assert fit.coefficients.to_numpy() == pytest.approx(xlbuild.fit(frame[3:], FORMULA).coefficients.to_numpy())
    assert fit.predict(typed).isna().sum() == 2
    pd.testing.assert_frame_equal(typed, before)
    fit.save(tmp_path / "typed.xlsx")
    assert Opened(tmp_path / "typed.xlsx", "ironcalc")["AllChecksPass"] is True


def test_a_categoricals_first_category_is_the_reference():
    frame = loans()
    frame["region"] = pd.Categorical(frame.region, ["Unused", "South", "North", "East", "Süd-West"])
    terms = xlbuild.fit(frame, "default ~ region").coefficients.index
    assert list(terms[1:]) == ["region = North", "region = East", "region = Süd-West"]


def test_the_first_case_is_typical(tmp_path):
    frame = loans(121)
    (fit := xlbuild.fit(frame, "default ~ age + region")).save(tmp_path / "a.xlsx")
    book = Opened(tmp_path / "a.xlsx")
    age, region = book["NewInputs"][:2]
    assert (age, region) == (frame.age.median(), frame.region.mode()[0])
    assert book["NewProbability"][0] == pytest.approx(fit.predict(pd.DataFrame({"age": [age], "region": [region]}))[0])


def test_summaries():
    fit = xlbuild.fit(loans().rename(columns={"age": "<b>"}), "default ~ `<b>`", title="<i>")
    assert f"Log-likelihood: {fit.log_likelihood:.4f}" in repr(fit)
    assert "&lt;b&gt;" in fit._repr_html_()
    assert "<b>" not in fit._repr_html_()
    assert "<i>" not in fit._repr_html_()


def test_the_same_input_gives_the_same_bytes_in_a_file_object(tmp_path):
    xlbuild.fit(loans(), FORMULA).save(buffer := BytesIO())
    xlbuild.fit(loans(), FORMULA).save(str(tmp_path / "a.xlsx"))
    assert buffer.getvalue() == (tmp_path / "a.xlsx").read_bytes()


@pytest.mark.parametrize("rare", [False, True])
def test_a_large_fit_that_starts_from_a_sample_or_cannot(rare):
    frame = loans(60_000).assign(rare=lambda d: d.index.isin(range(1, 17)) * 1)  # the sample misses all of these
    formula = "default ~ age + income" + " + rare" * rare
    fit, truth = xlbuild.fit(frame, formula), smf.logit(formula, frame).fit(disp=0, tol=1e-12)
    assert fit.coefficients.coefficient.tolist() == pytest.approx(truth.params.tolist(), rel=1e-9)
    assert fit.coefficients.std_error.tolist() == pytest.approx(truth.bse.tolist(), rel=1e-9)
    assert 3 <= fit._fitted.trials <= truth.mle_retvals["iterations"]


def test_predict_takes_a_file_and_no_rows_at_all(tmp_path):
    fit = xlbuild.fit(frame := loans(), "default ~ age + region")
    frame.drop(columns="default").to_csv(tmp_path / "new.csv", index=False)
    found = fit.predict(tmp_path / "new.csv")
    assert (found.index[0], found.tolist()) == (2, fit.predict(frame).tolist())
    assert fit.predict(frame[:0]).empty


def test_a_pickled_fit_writes_the_same_model(tmp_path):
    fit = xlbuild.fit(loans(), "default ~ I(-age) + region + log(loan/income)")
    fit.save(tmp_path / "a.xlsx")
    pickle.loads(pickle.dumps(fit)).save(tmp_path / "b.xlsx")
    before, after = (read_stored(tmp_path / name).sheets["Model"] for name in ("a.xlsx", "b.xlsx"))
    assert (before.formulas, before.values) == (after.formulas, after.values)


def test_too_few_rows_says_where_the_rest_went():
    with pytest.raises(xlbuild.InputError, match=r"2 rows cannot .* 118 of 120 rows left out: blank age"):
        xlbuild.fit(loans().assign(default=[0, 1] * 60, age=[20, 30, *[None] * 118]), "default ~ age")
    with pytest.raises(xlbuild.InputError, match="The data comes first"):
        xlbuild.fit("default ~ age", loans())


def test_a_cure_takes_a_key_out_of_a_recipe():
    recipe = examples.recipe_path("credit-scoring")
    with pytest.raises(xlbuild.InputError, match="--event does not go") as refusal:
        xlbuild.fit(recipe, model="multinomial")
    assert xlbuild.fit(recipe, model="multinomial", **refusal.value.cures[0]).observations == 500


@pytest.mark.parametrize("function", [xlbuild.build, xlbuild.make_class])
def test_a_dataframe_in_place_of_a_file_is_refused(function):
    with pytest.raises(xlbuild.InputError, match=r"use xlbuild\.fit"):
        function(loans(), "default ~ age")
