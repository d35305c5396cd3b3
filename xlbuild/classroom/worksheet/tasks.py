"""The steps that a student carries out: their ids, their points and their cells."""

from collections.abc import Mapping
from dataclasses import dataclass

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.errors import InputError, quoted, suggestion
from xlbuild.fitted import Fitted
from xlbuild.formula import Ref
from xlbuild.xlsx.book import Book

SOLVER, NEW_CASE = "solver", "new_case"
SUMS = (names.LOG_LIKELIHOOD, names.INFORMATION, names.COVARIANCE)  # over all the rows, or the inverse of one


@dataclass(frozen=True)
class Task:
    id: str  # recipes, manifests and gradebooks hold it, so it never changes
    title: str
    points: float
    answer: Ref  # the cells that are marked
    working: tuple[Ref, ...] = ()  # also left to fill, though a student may reach the answer another way

    @property
    def ranges(self) -> tuple[Ref, ...]:
        return (*self.working, self.answer)

    @property
    def filled(self) -> tuple[Ref, ...]:
        """A step's ranges in which a formula is filled along the rows of the data, or along the terms."""
        return () if self.id in (SOLVER, NEW_CASE) else tuple(ref for ref in self.ranges if ref not in SUMS)


def steps_of(fitted: Fitted, book: Book) -> list[Task]:
    """In an order in which each rests only on those before it."""
    model, rows = fitted.recipe.model, len(fitted.data.rows)

    def present(*refs: Ref) -> tuple[Ref, ...]:
        return tuple(ref for ref in refs if ref.key in book.places)

    index = Task("index", "The index", 2, ours.LINEAR_PREDICTOR)
    if model == "logit":
        index = Task("odds", "The odds", 2, ours.ODDS, (ours.LINEAR_PREDICTOR,))
    matrices = [Task("weights", "The weights, W", 2, names.WEIGHT_MATRIX, present(names.DIAGONAL))]
    if fitted.is_binary and book.places[names.WEIGHT_MATRIX.key].rows < rows:
        matrices = [Task("weights", "The weights, W", 2, names.DIAGONAL)]
    if model == "multinomial-probit":  # its weights are a page of algebra
        matrices = []
    if fitted.likelihood.outcome_kind == "unordered":
        matrices.append(Task("information", "The information matrix", 2, names.INFORMATION))
    likelihood = present(ours.BOUNDS, ours.OUTCOME_PROBABILITY, ours.ROW_LOG_LIKELIHOOD)
    return [
        Task("predictors", "The predictors", 2, names.DESIGN),
        index,
        Task("probability", "The probabilities", 1, names.PROBABILITIES, present(ours.LOG_SUM)),
        Task("log_likelihood", "The log-likelihood", 2, names.LOG_LIKELIHOOD, likelihood),
        Task(SOLVER, "Maximise it", 3, names.COEFFICIENTS, (ours.NEXT_COEFFICIENTS,)),
        *matrices,
        Task("covariance", "The covariance matrix", 3, names.COVARIANCE),
        Task("standard_errors", "The standard errors", 2, names.STD_ERRORS, (names.VARIANCES,)),
        Task("z", "The z statistics", 1, names.Z_VALUES),
        Task("p", "The p-values", 1, names.P_VALUES),
        Task(
            NEW_CASE, f"A new {fitted.recipe.case_name}", 2, names.NEW_PROBABILITY, (ours.NEW_DESIGN, ours.NEW_WORKING)
        ),
    ]


def chosen_points(tasks: list[Task], wanted: Mapping[str, float]) -> dict[str, float]:
    """A recipe that lists tasks sets those alone."""
    known = {task.id: task.points for task in tasks}
    given = {name.casefold().replace("-", "_").replace(" ", "_"): points for name, points in wanted.items()}
    for name in given.keys() - known.keys():
        raise InputError(f"tasks: this model has no task {quoted(name)}. {suggestion(name, known)}")
    points = {name: float(given.get(name, 0) if given else known[name]) for name in known}
    if not any(points.values()):
        raise InputError("tasks: no task has any points. Give points to at least one.")
    return {name: each for name, each in points.items() if each}
