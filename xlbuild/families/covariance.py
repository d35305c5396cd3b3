"""The covariance that a model reports. It is apart from the inverse information, which finds and tests the maximum."""

from xlbuild import names
from xlbuild.estimation.likelihood import Likelihood
from xlbuild.formula import Expr, Floats, Ref
from xlbuild.layout import Form


class CovarianceKind:
    """The model-based kind, where the two are one. A sandwich would lay out its bread and meat."""

    inverse_information: Ref = names.COVARIANCE
    inverse_diagonal: Ref = names.VARIANCES

    def estimate(self, likelihood: Likelihood, parameters: Floats, inverse_information: Floats) -> Floats:
        return inverse_information

    def describe(self, form: Form, inverse_information: Expr, in_words: str) -> tuple[Expr, str]:
        """Lays out any working, and gives the covariance's formula and what that is in words."""
        return inverse_information, in_words


MODEL_BASED = CovarianceKind()
