import numpy as np
import pandas as pd
import pytest

import xlbuild

JOBS = ["Clerk", 'O\'Neil "Jr"', "Süd West", "=cmd", "3"]


def applicants(rows, seed):
    """With awkward names and levels, blanks, a special code and a code for a blank."""
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "ref": [f"{number:05}" for number in range(rows)],
            "age": random.integers(19, 75, rows),
            'debt "ratio"': random.uniform(0, 1, rows).round(2),
            "job's kind": random.choice(JOBS, rows),
            "owner": random.random(rows) < 0.5,
            "months": random.integers(0, 90, rows).astype(float),
        }
    )
    risk = 1.5 * frame['debt "ratio"'] - 0.03 * frame.age - 0.8 * frame.owner - 0.015 * frame.months
    risk += 0.4 * frame["job's kind"].map(JOBS.index)
    frame["status"] = np.where(random.logistic(size=rows) < risk, "bad", "good")
    frame.loc[random.random(rows) < 0.1, 'debt "ratio"'] = None
    frame.loc[random.random(rows) < 0.1, "months"] = -999
    frame.loc[random.random(rows) < 0.1, "months"] = -1
    return frame


@pytest.fixture(scope="session")
def development():
    return applicants(700, seed=1)


@pytest.fixture
def later():
    return applicants(400, seed=2)


@pytest.fixture(scope="session")
def card(development, tmp_path_factory):
    folder = tmp_path_factory.mktemp("card")
    development.to_csv(folder / "development.csv", index=False)
    options = {"event": "bad", "id": "ref", "holdout": 0.2, "seed": 1, "missing": {"months": [-1]}, "sheets": "none"}
    bins = {"months": {"special": [-999]}, "age": {"cuts": [30, 45, 60]}, 'debt "ratio"': {"cuts": [0.3, 0.7]}}
    return xlbuild.scorecard(
        folder / "development.csv", "status ~ .", output=folder / "card.xlsx", bins=bins, **options
    )
