"""Each option's flag, key, keyword and entry in the manual follow from its one declaration."""

import runpy

import pytest
from support import ROOT

import xlbuild
from xlbuild import examples
from xlbuild.classroom.prepared import settings_of
from xlbuild.cli.commands import parser
from xlbuild.errors import OptionError
from xlbuild.recipe import OPTIONS, make_recipe

SETTINGS = {
    **{"formula": "y ~ x", "model": "probit", "event": 1, "base": 1, "order": "a", "weights": "w", "trials": "n"},
    **{"reference": {"x": "a"}, "merge": {"x": {"a": ["b"]}}, "title": "t", "source": "s", "event_name": "e"},
    **{"case_name": "c", "verdicts": ["a", "b"], "labels": {"x": "X"}, "significance": 0.1, "mode": "exam"},
    **{"single_file": True, "tab": "t", "decimal": ",", "encoding": "cp1251", "skip": 2, "missing": 9, "exact": "x"},
    **{"where": "x > 1", "id": "who"},
}


def test_the_manuals_tables_are_current():
    for page, text in runpy.run_path(ROOT / "scripts" / "regenerate.py")["pages_with_tables"]().items():
        assert page.read_text(encoding="utf-8") == text, "Run: python scripts/regenerate.py --tables"


@pytest.mark.parametrize("key", OPTIONS)
def test_a_wrong_value_is_told_what_the_option_takes(key):
    with pytest.raises(OptionError) as caught:
        make_recipe({"formula": "y ~ x", key: [[[]]]})
    assert f"{key} takes {OPTIONS[key].takes}, not" in str(caught.value)
    assert caught.value.option == key


@pytest.mark.parametrize(
    ("command", "flag", "is_known"),
    [
        ("build", "--spare-rows=3", True),
        ("class", "--spare-rows=3", False),
        ("build", "--single-file", False),
        ("class", "--single-file", True),
        ("class", "--skip=3", True),
        ("build", "--labels=a", False),
    ],
)
def test_which_commands_have_a_flag(command, flag, is_known):
    words = [command, "a.toml", flag]
    assert parser(words).parse_known_args(words)[1] == ([] if is_known else [flag])


def test_a_class_stores_its_settings_in_the_order_of_format_3():
    recipe = make_recipe(SETTINGS | {"holdout": 0.3, "rows": 50, "seed": 1, "force": True, "data": "a.csv"})
    assert list(settings_of(recipe).items()) == list(SETTINGS.items())


def test_an_ellipsis_takes_a_recipes_key_away_and_none_leaves_it():
    recipe = examples.recipe_path("loan-validation")
    rows = {each: xlbuild.fit(recipe, holdout=each).observations for each in (None, ...)}
    assert rows[None] == xlbuild.fit(recipe).observations < rows[...]
