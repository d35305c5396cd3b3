"""The blocks that sheets share. Those marked `_defined` are the workbook's defined names."""

from xlbuild.formula import Ref


def _defined(name: str) -> Ref:
    return Ref(name, defined=True)


# Data
SOURCE_ROW = Ref("source row")
KEEP = _defined("Keep")
ROW_CHECK = _defined("RowCheck")
ROW_WEIGHT = _defined("RowWeight")
HELD_OUT = _defined("HeldOut")
HOLDOUT_WEIGHT = _defined("HoldoutWeight")

# Model
TERM_NAMES = _defined("TermNames")
SOLVER_CELLS = _defined("SolverCells")
COEFFICIENT_SOURCE = _defined("CoefficientSource")
COEFFICIENTS = _defined("Coefficients")
STD_ERRORS = _defined("StdErrors")
Z_VALUES = _defined("ZValues")
P_VALUES = _defined("PValues")
LOG_LIKELIHOOD = _defined("LogLikelihood")
OUTCOME = _defined("Outcome")
DESIGN = _defined("Design")
PROBABILITIES = _defined("Probabilities")
ROW_LIKELIHOOD = Ref("row log-likelihood")
DIAGONAL = _defined("WeightDiagonal")

# Weights
WEIGHT_MATRIX = _defined("WeightMatrix")

# Results
SIGNIFICANCE_LEVEL = _defined("SignificanceLevel")
ODDS_RATIOS = _defined("OddsRatios")
OBSERVATIONS = _defined("Observations")
NULL_LOG_LIKELIHOOD = _defined("NullLogLikelihood")
OUTCOME_CODES = _defined("OutcomeCodes")
OUTCOME_LEVELS = Ref("outcome levels")
OUTCOME_COUNTS = Ref("outcome counts")
OUTCOME_SHARES = Ref("outcome shares")
INFORMATION = _defined("Information")
VARIANCES = _defined("Variances")
COVARIANCE = _defined("Covariance")
CONFIDENCE_LEVEL = _defined("ConfidenceLevel")
CRITICAL_VALUE = _defined("CriticalValue")
MARGINAL_EFFECTS = _defined("MarginalEffects")
AIC, BIC = _defined("Akaike"), _defined("Schwarz")  # AIC and BIC are also the letters of columns
PARAMETERS = Ref("count of coefficients")

# Newton
NEWTON_COEFFICIENTS = Ref("Newton's last coefficients")
NEWTON_LOG_LIKELIHOOD = Ref("Newton's best log-likelihood")
START_LOG_LIKELIHOOD = Ref("Newton's first log-likelihood")
NEWTON_CONVERGED = _defined("NewtonConverged")

# Predict
CUTOFF = _defined("Cutoff")
NEW_INPUTS = _defined("NewInputs")
NEW_PROBABILITY = _defined("NewProbability")

# Validation and Residuals
AREA_UNDER_ROC = _defined("AreaUnderRoc")
HOLDOUT_AREA_UNDER_ROC = _defined("HoldoutAreaUnderRoc")
HOSMER_LEMESHOW = _defined("HosmerLemeshow")
PEARSON_CHI_SQUARE = _defined("PearsonChiSquare")
PEARSON_RESIDUALS = _defined("PearsonResiduals")
DEVIANCE_RESIDUALS = _defined("DevianceResiduals")
LEVERAGE = _defined("Leverage")
COOKS_DISTANCE = _defined("CooksDistance")
PREDICTED = Ref("predicted outcome")

# Checks
STATUS = _defined("Status")
AT_MAXIMUM = _defined("AtMaximum")
ALL_CHECKS_PASS = _defined("AllChecksPass")
DATA_CHANGED = _defined("DataChanged")
PRECISION = _defined("Precision")
AGREEMENT = _defined("AgreementWithPython")
