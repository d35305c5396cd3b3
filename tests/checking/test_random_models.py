"""`check` passes right workbooks of every family and shape, wild outliers and mixed units included."""

import numpy as np
import pandas as pd
import pytest
from support import is_binary

import xlbuild
from xlbuild.checking import check_workbook
from xlbuild.families import FAMILIES

TERMS = ["a", "b", "c", "g", "d", "log(c)", "a:d", "I(a^2)", "I(b / c)", "I(a / -(c * c))", "cut(a, c(-Inf, 0, Inf))"]


def random_model(random, model):
    rows = int(random.integers(25, 60 if model == "multinomial-probit" else 160))
    wild = random.standard_t(random.choice([0.7, 1, 2, 30]), rows)
    frame = pd.DataFrame(
        {
            "a": random.normal(size=rows).round(random.choice([0, 2, 6])),
            "b": wild * 10.0 ** random.integers(-4, 6) + random.choice([0, 0, 2000]),
            "c": random.lognormal(random.choice([0, 9]), random.choice([0.3, 1, 3]), rows),
            "g": random.choice(["north", "south", "west"], rows),
            "d": random.integers(0, 2, rows),
            "n": random.integers(1, 30, rows),
        }
    )
    latent = random.choice([0, 0.5, 2]) * (frame.a + wild.clip(-3, 3)) + random.logistic(size=rows)
    frame["y"] = pd.qcut(latent, 2 if is_binary(model) else 3, labels=False)
    options = {"model": model, "sheets": "all"}
    for key, value in [
        ("weights", "n"),
        ("holdout", 0.25),
        ("spare_rows", 3),
        *[("switches", True)] * is_binary(model),
    ]:
        options |= {key: value} if random.random() < 0.2 else {}
    if is_binary(model) and "weights" not in options and random.random() < 0.25:
        frame["y"], options["trials"] = random.binomial(frame.n, 0.3 + 0.4 * frame.y), "n"
    terms = random.choice(TERMS, random.integers(1, 5), replace=False)
    return frame, f"y ~ {' + '.join(terms)}{' - 1' * (random.random() < 0.1)}", options


def fitted(seed):
    random, model = np.random.default_rng(seed), list(FAMILIES)[seed % len(FAMILIES)]
    while True:
        frame, formula, options = random_model(random, model)
        try:
            return xlbuild.fit(frame, formula, **options)
        except xlbuild.InputError:
            continue


@pytest.mark.parametrize("seed", range(200))
def test_it_passes(seed, tmp_path):
    fitted(seed).save(tmp_path / "a.xlsx")
    findings = check_workbook(tmp_path / "a.xlsx")
    assert findings.passed, str(findings)
