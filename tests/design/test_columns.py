"""What a model asks of a table's columns, and what it makes of their labels, codes and spellings."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from support import loans

import xlbuild
from xlbuild.fitting import fit_recipe
from xlbuild.formula import Kind, Values
from xlbuild.reading import Column, Source, Table, Use
from xlbuild.recipe import make_recipe

ROWS = 240


class Typed(Source):
    """Gives these columns as they are."""

    name = "the table"

    def __init__(self, *columns, is_stored=False):
        self.columns, self.is_stored = {column.name: column for column in columns}, is_stored

    @property
    def names(self):
        return list(self.columns)

    def read(self, uses, outcome=None):
        columns = {name: column for name, column in self.columns.items() if name in uses}
        return Table(self.name, columns, np.arange(ROWS) + 2, is_stored=self.is_stored)


def numbers(name, seed=0, **fields):
    return Column(name, Kind.NUMBER, Values.of(np.random.default_rng(seed).uniform(1, 9, ROWS)), **fields)


def levels(name, *texts, **fields):
    codes = np.random.default_rng(list(name.encode())).integers(0, len(texts), ROWS)
    return Column(name, Kind.TEXT, Values.uniform(codes, Kind.TEXT, texts), **fields)


Y = levels("y", "repaid", "lost", codes=(0, 1))
GENE = levels("gene", "AA", "Aa", "aa")
SIZE = levels("size", "small", "medium", "large", codes=(10, 20, 30))


def fit(source, formula, **options):
    return fit_recipe(make_recipe({"formula": formula, **options}), source)


@pytest.mark.parametrize(
    ("terms", "use"),
    [
        ("a", Use.ANY),
        ("I(a == b)", Use.ANY),
        ("C(a) + a:b", Use.ANY),
        ("a + log(a)", Use.AMOUNT),
        ("I(a == 2)", Use.AMOUNT),
        ("C(a) + I(a > 2):b", Use.AMOUNT),
        ("ifelse(b > 1, a, 0)", Use.AMOUNT),
        ("relevel(a, 2) + I(a == 2):b", Use.LEVELS),
        ("a + I(a %in% c(2, '3+')):b", Use.LEVELS),
        ("I('2020-01-31' < a)", Use.DATE),
        ("I(a == '2020-01-31')", Use.DATE),
        ("C(a) + I(a == '2020-01-31'):b", Use.LEVELS),
        (". - a", None),
    ],
)
def test_the_use_of_a_column(terms, use):
    class Asked(Typed):
        def read(self, uses, outcome=None):
            raise LookupError(uses.get("a"))

    with pytest.raises(LookupError) as asked:
        fit(Asked(Y, numbers("a"), numbers("b")), f"y ~ {terms}")
    assert asked.value.args == (use,)


def test_a_files_labels_name_the_terms_unless_they_clash():
    labels = {"a": "Age", "b": "Income", "c": "income", "d": "a", "e": "Debt"}
    columns = [numbers(name, seed, label=label) for seed, (name, label) in enumerate(labels.items())]
    source = Typed(replace(Y, label="Fate"), *columns, replace(SIZE, label="Firm"))
    fitted = fit(source, "y ~ .", labels={"e": "Owed"})
    assert fitted.estimate.labels[1:] == ["Age", "b", "c", "d", "Owed", "Firm = medium", "Firm = large"]
    assert fitted.title == "Logit of Fate"


def test_a_level_may_be_given_by_its_code():
    source = Typed(Y, SIZE, numbers("x"))
    assert fit(source, "y ~ x").event_name == "y = lost"
    assert fit(source, "y ~ x", event="0").event_name == "y = repaid"
    assert fit(source, "y ~ size", reference={"size": "20"}).data.references == ["size = medium"]
    assert fit(source, "size ~ x", model="multinomial", base=30).data.outcome.base == 2
    ordered = fit(source, "size ~ x", model="ordered-logit", order="30,20,small")
    assert ordered.data.outcome.levels == ["large", "medium", "small"]
    assert fit(source, "y ~ size", where="size > 10").estimate.labels == ["Constant", "size = large"]
    with pytest.raises(xlbuild.InputError, match="Say which is the event"):
        fit(Typed(levels("y", "Yes", "No", codes=(0, 1)), numbers("x")), "y ~ x")


def test_levels_that_differ_only_in_case_stay_apart():
    source = Typed(Y, GENE, levels("other", "AA", "aa"), numbers("x"))
    gene, other = (np.array(source.columns[name].values.tolist()) for name in ("gene", "other"))
    assert (fit(source, "y ~ I(gene == 'Aa')").data.design[:, 1] == (gene == "Aa")).all()
    assert (fit(source, "y ~ I(gene != other)").data.design[:, 1] == (gene != other)).all()
    merged = fit(source, "y ~ gene", merge={"gene": {"AA": ["Aa"]}}, reference={"gene": "AA"})
    assert (merged.data.design[:, 1] == (gene == "aa")).all()
    named = fit(source, "y ~ gene", reference={"gene": "aa"}, labels={"gene = Aa": "Carrier"})
    assert named.estimate.labels == ["Constant", "gene = AA", "Carrier"]
    assert fit(source, "other ~ x", event="aa").data.counts[1] == (other == "aa").sum()
    assert fit(source, "gene ~ x", model="ordered-logit", order="aa, AA, Aa").data.outcome.levels == ["aa", "AA", "Aa"]
    with pytest.raises(xlbuild.InputError, match="Spell it exactly"):
        fit(source, "y ~ I(gene == 'aA')")


@pytest.mark.parametrize("order", ["No,No, but close,Yes,  often", 'No, "No, but close","yes, often"'])
def test_an_order_of_levels_that_hold_commas(order):
    source = Typed(levels("y", "No", "No, but close", "Yes, often"), numbers("x"))
    fitted = fit(source, "y ~ x", model="ordered-logit", order=order)
    assert fitted.data.outcome.levels == ["No", "No, but close", "Yes, often"]
    with pytest.raises(xlbuild.InputError, match='no "y" of "Maybe"'):
        fit(source, "y ~ x", model="ordered-logit", order=f"{order},Maybe")


@pytest.mark.parametrize(
    ("values", "is_counter"),
    [
        (np.arange(60) + 1001, True),
        (np.delete(np.arange(66), [3, 4, 20, 41, 42, 50]), True),
        (np.random.default_rng(1).permutation(60), True),
        (np.random.default_rng(1).permutation(60) + 18, False),
        (np.arange(60) + 1950, False),
        (np.arange(60) * 5, False),
        (np.arange(60) // 2, False),
    ],
)
def test_the_dot_leaves_out_a_counter(values, is_counter):
    frame = loans(60)[["default", "age"]].assign(Nr=values)
    fitted = xlbuild.fit(frame, "default ~ .")
    assert ("Nr" not in fitted.coefficients.index) == ("Nr only numbers the rows" in str(fitted)) == is_counter
    assert "Nr" in xlbuild.fit(frame, "default ~ . + Nr").coefficients.index


def test_a_dose_and_a_stored_class_keep_what_looks_like_a_counter():
    doses = pd.DataFrame({"dose": range(1, 13), "dead": [1, 2, 4, 3, 7, 9, 8, 12, 15, 14, 17, 19], "n": 20})
    assert "dose" in xlbuild.fit(doses.assign(batch=["a", "b"] * 6), "dead ~ .", trials="n").coefficients.index
    columns = Y, numbers("x"), Column("Nr", Kind.NUMBER, Values.of(np.arange(ROWS)))
    assert list(fit(Typed(*columns), "y ~ .").data.table.columns) == ["y", "x"]
    assert fit(Typed(*columns, is_stored=True), "y ~ .").estimate.labels == ["Constant", "x", "Nr"]
