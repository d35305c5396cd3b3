"""The model formula, its terms and the outcome: from a typed table to prepared data."""

from xlbuild.design.inputs import OK, Inputs
from xlbuild.design.predictors import Part, Predictor, Variable, design_matrix
from xlbuild.design.prepared_data import PreparedData
from xlbuild.design.rows import Rows, Rule
from xlbuild.design.terms import Term
