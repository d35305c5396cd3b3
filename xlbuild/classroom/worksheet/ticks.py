"""Practice ticks. Each tests an identity that right cells obey, and never works out what the task asks for."""

from collections.abc import Iterator, Sequence

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.classroom.worksheet.solved import Solved
from xlbuild.classroom.worksheet.tasks import Task
from xlbuild.families.family import MODEL
from xlbuild.families.ordered import Ordered
from xlbuild.formula import Expr, Operand, Ref
from xlbuild.formula import functions as f
from xlbuild.formula.functions import ABS, COUNTA, EXP, IF, INDEX, LN, MAX, MIN, MMULT, NORMSINV, SUM, TRANSPOSE
from xlbuild.names import COEFFICIENTS, COVARIANCE, DESIGN, PROBABILITIES, ROW_WEIGHT, WEIGHT_MATRIX
from xlbuild.xlsx.book import Book

TO_DO, PASSES, FAILS, ANSWERED = "To do", "✓ Checks out", "✗ Not yet", "Answered"
SHORT = "✗ Fill stops short"
MULTIPLIERS, POSITIONS = Ref("check multipliers"), Ref("parameters' numbers")  # columns
CLOSE = 1e-6
FLAT = 0.02  # a score, in units of its predictor's root sum of squares


def _same(left: Expr, right: Operand) -> Expr:
    return ABS(left - right) < CLOSE * (1 + ABS(left))


def _vanishes(differences: Expr, within: float = 1e-4) -> Expr:
    return MAX(ABS(differences)) < within


class Ticks:
    """A method for each task's id, which gives the conditions that must hold."""

    def __init__(self, solved: Solved, book: Book) -> None:
        self._source, self._book, self._family = solved, book, solved.family
        fitted = solved.fitted
        self._model, self._kind = fitted.recipe.model, fitted.likelihood.outcome_kind
        self._rows, self._levels = len(fitted.data.rows), len(fitted.data.outcome.levels)
        self._others = [level for level in range(self._levels) if level != fitted.data.outcome.base]
        self._identity = POSITIONS.eq(TRANSPOSE(POSITIONS))

    def of(self, task: Task, earlier: Sequence[tuple[Task, Ref]]) -> Expr:
        """`earlier` has the ticks above it. While a fill stops short, one that does not pass points there."""
        place = self._book.places[task.answer.key]
        holds = f.IFERROR(self._source.plain(f.all_of(list(getattr(self, f"_{task.id}")()))), False)
        if task.answer is COEFFICIENTS:
            is_open = f.COUNT(ours.SCORE) < place.columns
        else:
            is_open = f.COUNT(task.answer) < place.rows * place.columns
        if task.answer is ours.ODDS:  # later ticks read the log-odds
            is_open = f.COUNT(*task.ranges) < 2 * place.rows
        # Solver's cells are never empty.
        begun = [block.key for block in self._book.leaves(*task.ranges) if block.reads or task.answer is COEFFICIENTS]
        cases = [(COUNTA(*(Ref(key)[0, 0] for key in begun[-30:])).eq(0), TO_DO), (IF(is_open, False, holds), PASSES)]
        for number, (other, tick) in enumerate(earlier, start=1):
            if other.filled:
                cases.append((tick.eq(SHORT), f"Waits for task {number}"))
        if task.filled:
            cases.append((f.any_of([each for ref in task.filled for each in self._stops_short(ref)]), SHORT))
        return f.first_of(*cases, (is_open, TO_DO), otherwise=FAILS)

    def _stops_short(self, cells: Ref) -> Iterator[Expr]:
        rows, columns = self._book.places[cells.key].shape
        if rows > 1:
            yield COUNTA(cells[0, :]) > COUNTA(cells[rows - 1, :])
        if rows in (1, columns):  # a lone row, and W, are filled across
            yield COUNTA(cells[0, 0]) > COUNTA(cells[0, columns - 1])

    def _probes(self) -> list[int]:
        """Rows to try where a function takes no range. A formula that was filled wrongly shows in the later ones."""
        return sorted({(self._rows - 1) * fifths // 5 for fifths in range(6)})

    def _predictors(self, design: Ref = DESIGN, digits: Ref = ours.CHECK_DIGITS) -> Iterator[Expr]:
        gap = MMULT(design, MULTIPLIERS) - digits
        yield _vanishes(gap - f.INT(gap + 0.5))

    def _index(self, z: Ref = ours.LINEAR_PREDICTOR, design: Ref = DESIGN) -> Iterator[Expr]:
        groups = self._family.groups
        columns = self._others if self._kind == "unordered" else [0]
        for column, group in zip(columns, groups, strict=False):
            yield _same(SUM(z[:, column]), SUM(design * COEFFICIENTS[:, group]))

    def _odds(self) -> Iterator[Expr]:
        yield _same(SUM(LN(ours.ODDS)), SUM(DESIGN * COEFFICIENTS))

    def _link(self, p: Expr) -> Expr:
        return LN(p / (1 - p)) if self._model.endswith("logit") else NORMSINV(p)

    def _linked(self, p: Expr, index: Expr) -> Expr:
        """Far out in a tail, p has too few digits left to go back from."""
        return IF(ABS(index) > 4, (p - 0.5) * index > 0, ABS(self._link(p) - index) < 1e-4)

    def _row_of_probabilities(self, p: Ref, z: Ref, row: int) -> Iterator[Expr]:
        if self._kind == "binary":
            yield self._linked(p[row, 0], z[row, 0])
            return
        yield _same(SUM(p[row, :]), 1)
        if self._model == "multinomial":
            yield _vanishes(LN(p[row, :] / p[row, 0]) - z[row, :] + z[row, 0])
        elif self._kind == "ordered":
            for cut in {0, (self._levels - 1) // 2, self._levels - 2}:
                yield self._linked(SUM(p[row, : cut + 1]), COEFFICIENTS[0, self._family.width + cut] - z[row, 0])

    def _probability(self) -> Iterator[Expr]:
        for row in self._probes():
            yield from self._row_of_probabilities(PROBABILITIES, ours.LINEAR_PREDICTOR, row)

    def _log_likelihood(self) -> Iterator[Expr]:
        rows = ours.ROW_LOG_LIKELIHOOD
        yield ABS(SUM(rows - names.LOG_LIKELIHOOD / self._rows)) < CLOSE
        for row in self._probes():
            y, p = names.OUTCOME[row, 0], PROBABILITIES[row, :]
            chance = (p / (1 - p)) ** y * (1 - p) if self._kind == "binary" else INDEX(p, 1, y)
            each = rows[row, 0] / ROW_WEIGHT[row, 0] if self._source.fitted.data.frequencies else rows[row, 0]
            yield _same(EXP(each), chance)

    def _solver(self) -> Iterator[Expr]:
        ones = names.OUTCOME * 0 + 1
        for number, group in enumerate(self._family.groups):
            are_cutpoints = self._kind == "ordered" and number == 1
            squares = SUM(ROW_WEIGHT * ones) if are_cutpoints else MMULT(TRANSPOSE(ROW_WEIGHT * ones), DESIGN**2)
            yield _vanishes(ours.SCORE[:, group] / f.SQRT(squares), FLAT)

    def _weights(self) -> Iterator[Expr]:
        p = PROBABILITIES
        if self._model == "multinomial":  # an outcome's weights with all outcomes, the base too, add up to zero
            pairs = [(j, k) for j in self._others for k in self._others if j <= k]
            for level in self._others[:6]:
                total = f.added(WEIGHT_MATRIX[:, n] for n, pair in enumerate(pairs) if level in pair)
                yield _vanishes(total - ROW_WEIGHT * p[:, level] * p[:, self._source.fitted.data.outcome.base], CLOSE)
        elif isinstance(self._family, Ordered):  # shifting both bounds together leaves only the density's own curve
            a, b, link = MODEL["lower"], MODEL["upper"], self._family.link
            slope = (link.density(b) - link.density(a)) / MODEL["p"]
            bend = (link.density(b) * link.decay(b) - link.density(a) * link.decay(a)) / MODEL["p"]
            total = WEIGHT_MATRIX[:, 0] + 2 * WEIGHT_MATRIX[:, 1] + WEIGHT_MATRIX[:, 2]
            yield _vanishes(total - ROW_WEIGHT * (f.squared(slope) + bend))
        else:
            yield from self._diagonal()

    def _diagonal(self) -> Iterator[Expr]:
        p, z, diagonal = PROBABILITIES, ours.LINEAR_PREDICTOR, names.DIAGONAL
        if self._model == "logit":
            yield _vanishes(4 * diagonal - ROW_WEIGHT * (1 - (2 * p - 1) ** 2), CLOSE)
        else:
            yield _vanishes(2 * f.PI() * diagonal * (p - f.squared(p)) - ROW_WEIGHT * EXP(-z * z), CLOSE)
        if self._book.places[WEIGHT_MATRIX.key].rows == self._rows:
            yield _same(SUM(WEIGHT_MATRIX), SUM(diagonal))
            yield from (_same(WEIGHT_MATRIX[row, row], diagonal[row, 0]) for row in self._probes())

    def _information(self) -> Iterator[Expr]:
        """m′ X′WX m is the weighted sum of the squares of X m, whatever the column m."""
        groups = self._family.groups
        pairs = [(j, k) for j in range(len(groups)) for k in range(j, len(groups))]
        for column, (j, k) in list(enumerate(pairs))[:10]:
            expected = SUM(WEIGHT_MATRIX[:, column] * MMULT(DESIGN, MULTIPLIERS) ** 2)
            for down, across in {(j, k), (k, j)}:
                block = names.INFORMATION[groups[down], groups[across]]
                yield _same(SUM(block * MULTIPLIERS * TRANSPOSE(MULTIPLIERS)), expected)

    def _covariance(self) -> Iterator[Expr]:
        product = MMULT(names.INFORMATION, COVARIANCE)
        if self._kind == "binary":
            product = MMULT(TRANSPOSE(DESIGN * names.DIAGONAL), MMULT(DESIGN, COVARIANCE))
        yield _vanishes(product - self._identity, 1e-3)

    def _standard_errors(self) -> Iterator[Expr]:
        yield _vanishes(self._identity * (COVARIANCE / names.STD_ERRORS**2 - 1))

    def _z(self) -> Iterator[Expr]:
        yield _vanishes(names.Z_VALUES * names.STD_ERRORS - COEFFICIENTS, CLOSE)

    def _p(self) -> Iterator[Expr]:
        for term in range(min(self._book.places[COEFFICIENTS.key].columns, 30)):
            p, size = names.P_VALUES[0, term], ABS(names.Z_VALUES[0, term])
            yield IF(size > 5, p < CLOSE, ABS(NORMSINV(p / 2) + size) < 1e-4)
        yield MIN(names.P_VALUES) >= 0

    def _new_case(self) -> Iterator[Expr]:
        yield from self._predictors(ours.NEW_DESIGN, ours.NEW_CHECK_DIGITS)
        yield from self._index(ours.NEW_INDEX, ours.NEW_DESIGN)
        yield from self._row_of_probabilities(names.NEW_PROBABILITY, ours.NEW_INDEX, 0)
