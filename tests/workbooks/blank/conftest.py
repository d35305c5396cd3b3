import pytest
from support import run

import xlbuild


@pytest.fixture(scope="session")
def usual(tmp_path_factory):
    assert run("blank", "-o", path := tmp_path_factory.mktemp("blank") / "usual.xlsx") == 0
    return path


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    """By family."""
    folder = tmp_path_factory.mktemp("blank")
    paths = {model: folder / f"{model}.xlsx" for model in ("logit", "probit", "cloglog")}
    for model, path in paths.items():
        xlbuild.save_blank(path, model=model, rows=130, predictors=8, columns=8)
    return paths
