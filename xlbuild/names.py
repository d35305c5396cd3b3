"""The blocks that sheets share. Those marked `defined` are the workbook's defined names."""

from xlbuild.formula import Ref


def defined(name: str) -> Ref:
    return Ref(name, defined=True)


# Guide
TEN_STEPS, DATA_NOTES = Ref("the ten steps"), Ref("the notes on the data")

# Data
SOURCE_ROW = Ref("source row")
IN_SHORT = Ref("the figures at the head of Results")
DATA_HEADER = Ref("a header of Data")
KEEP = defined("Keep")
ROW_CHECK = defined("RowCheck")
ROW_WEIGHT = defined("RowWeight")
HELD_OUT = defined("HeldOut")
HOLDOUT_WEIGHT = defined("HoldoutWeight")

# Model
TERM_NAMES = defined("TermNames")
SOLVER_CELLS = defined("SolverCells")
COEFFICIENT_SOURCE = defined("CoefficientSource")
COEFFICIENTS = defined("Coefficients")
STD_ERRORS = defined("StdErrors")
Z_VALUES = defined("ZValues")
P_VALUES = defined("PValues")
LOG_LIKELIHOOD = defined("LogLikelihood")
OUTCOME = defined("Outcome")
DESIGN = defined("Design")
PROBABILITIES = defined("Probabilities")
ROW_LIKELIHOOD = Ref("row log-likelihood")
DIAGONAL = defined("WeightDiagonal")

# Weights
WEIGHT_MATRIX = defined("WeightMatrix")

# Results
SIGNIFICANCE_LEVEL = defined("SignificanceLevel")
ODDS_RATIOS = defined("OddsRatios")
OBSERVATIONS = defined("Observations")
NULL_LOG_LIKELIHOOD = defined("NullLogLikelihood")
OUTCOME_CODES = defined("OutcomeCodes")
OUTCOME_LEVELS = Ref("outcome levels")
OUTCOME_COUNTS = Ref("outcome counts")
OUTCOME_SHARES = Ref("outcome shares")
INFORMATION = defined("Information")
VARIANCES = defined("Variances")
COVARIANCE = defined("Covariance")
CONFIDENCE_LEVEL = defined("ConfidenceLevel")
CRITICAL_VALUE = defined("CriticalValue")
LOWER_LIMITS, UPPER_LIMITS = Ref("lower limits"), Ref("upper limits")
LOWER_RATIOS, UPPER_RATIOS = Ref("lower limits of the odds ratios"), Ref("upper limits of the odds ratios")
MCFADDEN, COX_SNELL, NAGELKERKE = defined("McFadden"), defined("CoxSnell"), defined("Nagelkerke")
INFLATION_FACTORS = Ref("inflation factors")
MARGINAL_EFFECTS = defined("MarginalEffects")
AIC, BIC = defined("Akaike"), defined("Schwarz")  # AIC and BIC are also the letters of columns
PARAMETERS = Ref("count of coefficients")

# Newton
NEWTON_COEFFICIENTS = Ref("Newton's last coefficients")
NEWTON_LOG_LIKELIHOOD = Ref("Newton's best log-likelihood")
START_LOG_LIKELIHOOD = Ref("Newton's first log-likelihood")
TRIAL_COEFFICIENTS, TRIAL_STEPS = defined("TrialCoefficients"), defined("TrialSteps")
NEWTON_CONVERGED = defined("NewtonConverged")

# Predict
CUTOFF = defined("Cutoff")
CHART_VARIABLE = defined("ChartVariable")
NEW_INPUTS = defined("NewInputs")
NEW_PROBABILITY = defined("NewProbability")

# Validation and Residuals
AREA_UNDER_ROC = defined("AreaUnderRoc")
HOLDOUT_AREA_UNDER_ROC = defined("HoldoutAreaUnderRoc")
HOSMER_LEMESHOW = defined("HosmerLemeshow")
HOLDOUT_HOSMER_LEMESHOW = defined("HoldoutHosmerLemeshow")
PEARSON_CHI_SQUARE = defined("PearsonChiSquare")
PEARSON_RESIDUALS = defined("PearsonResiduals")
DEVIANCE_RESIDUALS = defined("DevianceResiduals")
LEVERAGE = defined("Leverage")
COOKS_DISTANCE = defined("CooksDistance")
DATA_ROW = Ref("row in Data")
PREDICTED = Ref("predicted outcome")

# Checks
STATUS = defined("Status")
AT_MAXIMUM = defined("AtMaximum")
ALL_CHECKS_PASS = defined("AllChecksPass")
DATA_CHANGED = defined("DataChanged")
PYTHON_COEFFICIENTS = Ref("Python's coefficients")
PRECISION = defined("Precision")
AGREEMENT = defined("AgreementWithPython")

# A worksheet's steps. Files that were handed out hold these names, and the marker finds a student's work by them.
LINEAR_PREDICTOR = defined("LinearPredictor")
ROW_ODDS = defined("Odds")
LOG_SUM = defined("LogOfSum")
BOUNDS = defined("Bounds")
OUTCOME_PROBABILITY = defined("OutcomeProbability")
ROW_LOG_LIKELIHOOD = defined("RowLogLikelihood")
MULTIPLIERS = Ref("check multipliers")
