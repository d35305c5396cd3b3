"""Fit a logit in Python, and write it as a live Excel workbook."""

from typing import TYPE_CHECKING, Any

from xlbuild.errors import InputError

if TYPE_CHECKING:
    from xlbuild.api import Fit, build, check, fit, grade, make_class, save_blank, score, scorecard

__all__ = [
    "Fit",
    "InputError",
    "__version__",
    "build",
    "check",
    "fit",
    "grade",
    "make_class",
    "save_blank",
    "score",
    "scorecard",
]
__version__ = "0.6.0"


def __getattr__(name: str) -> Any:
    # On first use, so that `xlbuild --help` does not wait for pandas.
    if name in __all__:
        from xlbuild import api

        return getattr(api, name)
    raise AttributeError(f"module 'xlbuild' has no attribute {name!r}")
