"""The table of worksheet functions. Only those that Excel 2007 had: they work everywhere."""

import copyreg
from functools import partial

import numpy as np
from scipy.special import chdtrc, ndtr, ndtri

from xlbuild.formula import nodes, ordering
from xlbuild.formula import operations as op
from xlbuild.formula.nodes import OPERATORS, Function, Positions, Reach
from xlbuild.formula.values import Values, as_text

ABS = Function("ABS", op.arithmetic(np.abs))
EXP = Function("EXP", op.arithmetic(np.exp))
INT = Function("INT", op.arithmetic(np.floor))
LN = Function("LN", op.arithmetic(np.log))
MOD = Function("MOD", op.arithmetic(np.mod), Reach.SCALAR)
NORMSDIST = Function("NORMSDIST", op.arithmetic(ndtr), Reach.SCALAR)
NORMSINV = Function("NORMSINV", op.arithmetic(ndtri), Reach.SCALAR)
CHIDIST = Function("CHIDIST", op.arithmetic(lambda x, df: np.where(df >= 1, chdtrc(df, x), np.nan)), Reach.SCALAR)
PI = Function("PI", lambda: Values.of([[[[np.pi]]]]))
ROUND = Function("ROUND", op.arithmetic(op.round_half_away), Reach.SCALAR)
SQRT = Function("SQRT", op.arithmetic(np.sqrt))
TANH = Function("TANH", op.arithmetic(np.tanh))
DATE = Function("DATE", op.arithmetic(op.day_number), Reach.SCALAR)
ISNUMBER = Function("ISNUMBER", op.is_number, Reach.SCALAR)
FIXED = Function("FIXED", op.fixed, Reach.SCALAR)
LEFT = Function("LEFT", op.textual(lambda text, count: as_text(text)[: int(count)]))
RIGHT = Function("RIGHT", op.textual(lambda text, count: as_text(text)[-int(count) :]))
LEN = Function("LEN", op.textual(lambda text: len(as_text(text))))
TRIM = Function("TRIM", op.textual(lambda text: " ".join(filter(None, as_text(text).split(" ")))))
SUBSTITUTE = Function("SUBSTITUTE", op.textual(lambda *texts: as_text(texts[0]).replace(*texts[1:])))
MID = Function("MID", op.textual(lambda text, at, count: as_text(text)[int(at) - 1 :][: int(count)]), Reach.SCALAR)
FIND = Function("FIND", op.textual(lambda part, text: text.find(part) + 1 or np.nan), Reach.SCALAR)
UPPER = Function("UPPER", op.textual(lambda text: as_text(text).upper()))
CLEAN = Function("CLEAN", op.textual(lambda text: "".join(each for each in as_text(text) if each >= " ")))
EXACT = Function("EXACT", op.exact)
NOT = Function("NOT", op.logical_not, Reach.SCALAR)
IF = Function("IF", op.choose)
IFERROR = Function("IFERROR", op.if_error)

# INDEX(range, 0, column), which Gnumeric lacks. The lint knows a spelling by its last line here.
INDEX_COLUMN = Function("INDEX", op.index_column, Reach.PART)

AND = Function("AND", op.connective(np.logical_and), Reach.SUMMARY)
OR = Function("OR", op.connective(np.logical_or), Reach.SUMMARY)
COUNT = Function("COUNT", op.count, Reach.SUMMARY)
COUNTA = Function("COUNTA", op.count_filled, Reach.SUMMARY)
# Only as COUNTIF(range, "<>"). It is COUNTA, which takes ironcalc half a minute on whole columns.
COUNTIF = Function("COUNTIF", lambda cells, _criterion: op.count_filled(cells), Reach.SUMMARY)
INDEX = Function("INDEX", op.index, Reach.SUMMARY)
MATCH = Function("MATCH", op.match, Reach.SUMMARY)
MAX = Function("MAX", op.extreme(np.maximum, -np.inf), Reach.SUMMARY)
MIN = Function("MIN", op.extreme(np.minimum, np.inf), Reach.SUMMARY)
ROWS = Function("ROWS", lambda cells: Values.of([[[[cells.shape[2]]]]]), Reach.SUMMARY)
SUM = Function("SUM", op.total, Reach.SUMMARY)
SUMPRODUCT = Function("SUMPRODUCT", op.sum_product, Reach.SUMMARY)
SUMIF = Function("SUMIF", ordering.sum_if, Reach.SUMMARY)
SMALL = Function("SMALL", ordering.small, Reach.SUMMARY)
LARGE = Function("LARGE", ordering.large, Reach.SUMMARY)
PERCENTILE = Function("PERCENTILE", ordering.percentile, Reach.SUMMARY)
RANK = Function("RANK", ordering.rank, Reach.SUMMARY)
# Written as SUM(the cell above, amount), so it is a column's whole formula, beneath a header in words.
RUNNING_TOTAL = Function("SUM", ordering.running_total, Reach.SUMMARY)

FREQUENCY = Function("FREQUENCY", ordering.frequency, Reach.MATRIX)
MINVERSE = Function("MINVERSE", op.invert, Reach.MATRIX)
MMULT = Function("MMULT", op.multiply_matrices, Reach.MATRIX)
TRANSPOSE = Function("TRANSPOSE", op.transpose, Reach.MATRIX)

ROW, COLUMN = Positions, partial(Positions, is_across=True)


def _named(name: str) -> Function:
    return _TABLE[name]


# A function is pickled as its name, since most hold a closure and each is known by its identity.
_TABLE = (
    OPERATORS
    | {"NEGATE": nodes.NEGATE}
    | {name: each for name, each in globals().items() if isinstance(each, Function)}
)
_NAMES = {function: name for name, function in _TABLE.items()}
copyreg.pickle(Function, lambda function: (_named, (_NAMES[function],)))
