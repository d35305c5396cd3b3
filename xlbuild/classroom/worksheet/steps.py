"""The steps that a student carries out, in an order in which each rests only on those before it.

Those that differ by family come from its lesson.
"""

from collections.abc import Mapping

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.classroom.worksheet.notation import in_notation
from xlbuild.errors import OptionError, quoted, suggestion
from xlbuild.families.lesson import CLOSE, Exercise, Lesson, Task, vanishes
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Ref
from xlbuild.formula.functions import ABS, IF, INT, MIN, MMULT, NORMSINV, SQRT, SUM, TRANSPOSE
from xlbuild.names import COEFFICIENTS, COVARIANCE, DESIGN
from xlbuild.sheets.cases import CASES

SOLVER, NEW_CASE = "solver", "new_case"
SUMS = (names.LOG_LIKELIHOOD, names.INFORMATION, COVARIANCE)  # over all the rows, or the inverse of one
POSITIONS = Ref("parameters' numbers")  # a column
FLAT = 0.02  # a score, in units of its predictor's root sum of squares
_IDENTITY = POSITIONS.eq(TRANSPOSE(POSITIONS))


def steps_of(lesson: Lesson) -> list[Task]:
    covariance, product = lesson.covariance()
    covariance = covariance._replace(identities=[vanishes(product - _IDENTITY, 1e-3)])
    new_case = f"A new {lesson.model.recipe.case_name}"
    return [
        Task("predictors", "The predictors", 2, _predictors(lesson), DESIGN),
        lesson.index(),
        lesson.probability(),
        lesson.log_likelihood(),
        Task(SOLVER, "Maximise it", 3, _solver(lesson), COEFFICIENTS, (ours.NEXT_COEFFICIENTS,)),
        *lesson.matrices(),
        Task("covariance", "The covariance matrix", 3, covariance, COVARIANCE),
        Task("standard_errors", "The standard errors", 2, _errors(lesson), names.STD_ERRORS, (names.VARIANCES,)),
        Task("z", "The z statistics", 1, _z(lesson), names.Z_VALUES),
        Task("p", "The p-values", 1, _p(lesson), names.P_VALUES),
        Task(NEW_CASE, new_case, 2, _new_case(lesson), names.NEW_PROBABILITY, (ours.NEW_DESIGN, ours.NEW_WORKING)),
    ]


def filled_ranges(step: Task) -> list[Ref]:
    """Those in which a formula is filled along the rows of the data, or along the terms."""
    return [] if step.id in (SOLVER, NEW_CASE) else [ref for ref in step.ranges if ref not in SUMS]


def chosen_points(tasks: list[Task], wanted: Mapping[str, float]) -> dict[str, float]:
    """A recipe that lists tasks sets those alone."""
    known = {task.id: task.points for task in tasks}
    given = {name.casefold().replace("-", "_").replace(" ", "_"): points for name, points in wanted.items()}
    for name in given.keys() - known.keys():
        raise OptionError(f"tasks: this model has no task {quoted(name)}. {suggestion(name, known)}", option="tasks")
    points = {name: float(given.get(name, 0) if given else known[name]) for name in known}
    if not any(points.values()):
        raise OptionError("tasks: no task has any points. Give points to at least one.", option="tasks")
    return {name: each for name, each in points.items() if each}


def definitions(model: Model) -> list[str]:
    pairs = ((p.label, in_notation(p.expr)) for p in model.data.predictors if not p.is_constant)
    return [f"{label}: {'as on Data' if notation == label else notation}" for label, notation in pairs]


def lists_definitions(model: Model) -> bool:
    """A row can be only so tall."""
    return sum(1 + len(line) // 40 for line in definitions(model)) > 22


def _predictors(lesson: Lesson) -> Exercise:
    model = lesson.model
    constant = " The constant is given." if model.data.predictors[0].is_constant else ""
    return Exercise(
        f"In {lesson.at(DESIGN)}, work out each predictor from the same row of Data.{constant}",
        "See the definitions on the Lists sheet." if lists_definitions(model) else "\n".join(definitions(model)),
        "Write the first row, then fill down. IF turns a condition into 1 or 0. ln is LN: LOG is to base 10.",
        [_has_digits(DESIGN, ours.CHECK_DIGITS)],
    )


def _has_digits(design: Ref, digits: Ref) -> Expr:
    gap = MMULT(design, names.MULTIPLIERS) - digits
    return vanishes(gap - INT(gap + 0.5))


def _solver(lesson: Lesson) -> Exercise:
    model, cells, identities = lesson.model, lesson.at(COEFFICIENTS), []
    weights = model.weighted(names.OUTCOME * 0 + 1)
    for group in model.groups:
        squares = MMULT(TRANSPOSE(weights), DESIGN**2) if group in model.equation_groups else SUM(weights)
        identities.append(vanishes(ours.SCORE[:, group] / SQRT(squares), FLAT))
    return Exercise(
        f"On Model, run Solver: maximise {lesson.at(names.LOG_LIKELIHOOD)} by changing {cells}, with the "
        "non-negative box unticked.\nWith no Solver, first do the tasks up to the covariance matrix. Work out "
        f"Newton's next b in {lesson.at(ours.NEXT_COEFFICIENTS)}, copy it, and paste only its values into {cells}. "
        "Repeat until the score is zero. If a step lowers the log-likelihood, undo it and go half as far.",
        "At the maximum, the score is 0\nnext b = b + score × covariance",
        "The Guide says how to turn Solver on. For Newton's step, MMULT multiplies a row by a matrix.",
        identities,
    )


def _errors(lesson: Lesson) -> Exercise:
    return Exercise(
        f"In {lesson.at(names.VARIANCES)}, pick out the covariance matrix's diagonal. In "
        f"{lesson.at(names.STD_ERRORS)}, turn each variance into a standard error.",
        "se(j) = √V(j, j)",
        "The diagonal runs from top left to bottom right. INDEX picks a cell by its row and column.",
        [vanishes(_IDENTITY * (COVARIANCE / names.STD_ERRORS**2 - 1))],
    )


def _z(lesson: Lesson) -> Exercise:
    return Exercise(
        f"In {lesson.at(names.Z_VALUES)}, measure each coefficient in its standard errors.",
        "z = b / se",
        "z keeps the sign of its coefficient.",
        [vanishes(names.Z_VALUES * names.STD_ERRORS - COEFFICIENTS, CLOSE)],
    )


def _p(lesson: Lesson) -> Exercise:
    identities = []
    for term in range(min(len(lesson.model.estimate.labels), 30)):
        p, size = names.P_VALUES[0, term], ABS(names.Z_VALUES[0, term])
        identities.append(IF(size > 5, p < CLOSE, ABS(NORMSINV(p / 2) + size) < 1e-4))
    return Exercise(
        f"In {lesson.at(names.P_VALUES)}, give each z statistic's two-tailed p-value.",
        "p = 2 Φ(−|z|)",
        "Φ is NORMSDIST, and |z| is ABS. A p-value lies between 0 and 1.",
        [*identities, MIN(names.P_VALUES) >= 0],
    )


def _new_case(lesson: Lesson) -> Exercise:
    return Exercise(
        f"From the raw values in {lesson.at(names.NEW_INPUTS)}, work out the predictors by formula in "
        f"{lesson.at(ours.NEW_DESIGN)}, and go on to {lesson.at(names.NEW_PROBABILITY)}.",
        f"{lesson.index().exercise.equation}\n{lesson.probability_words().equation}",
        f"The steps are those of a row of Model, with the same coefficients.{lesson.new_case_remark}",
        [
            _has_digits(ours.NEW_DESIGN, ours.NEW_CHECK_DIGITS),
            *lesson.indexes_hold(CASES["z"], ours.NEW_DESIGN),
            *lesson.probabilities_hold(names.NEW_PROBABILITY, CASES["z"], 0),
        ],
    )
