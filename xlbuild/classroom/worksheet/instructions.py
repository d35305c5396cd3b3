"""What each step asks, its equation, and a hint. They name functions and cells, but never give a formula."""

from typing import NamedTuple

from xlbuild import names
from xlbuild.classroom import names as ours
from xlbuild.classroom.worksheet.notation import in_notation
from xlbuild.estimation.ordered import FAR
from xlbuild.fitted import Fitted
from xlbuild.xlsx.book import Book

_ARRAY = "Select all its cells first and finish with Ctrl+Shift+Enter; current Excel needs only the first cell."
_LOCK = "Lock the coefficients with $ signs, so that they stay put as you fill down."
_DENSITY = "φ(x) = exp(−(x²) / 2) / √(2π)"
_SQUARE = "A spreadsheet reads -x^2 as (−x)², so put the square in brackets."


class Wording(NamedTuple):
    instruction: str
    equation: str
    hint: str


class Instructions:
    """A method for each task's id."""

    def __init__(self, fitted: Fitted, book: Book) -> None:
        self._fitted, self._book, self._at = fitted, book, book.address
        self._model, self._kind = fitted.recipe.model, fitted.likelihood.outcome_kind
        self._w = "w × " if fitted.data.frequencies else ""
        self._weighted = " w is the row's weight, on Data." if self._w else ""
        logistic = self._model == "ordered-logit"
        self._curve = "F(x) = 1 / (1 + exp(−x))" if logistic else "F = Φ, the standard normal distribution"

    def of(self, task: str) -> Wording:
        wording: Wording = getattr(self, f"_{task}")()
        return wording

    @property
    def definitions(self) -> list[str]:
        pairs = ((p.label, in_notation(p.expr)) for p in self._fitted.data.predictors if not p.is_constant)
        return [f"{label}: {'as on Data' if notation == label else notation}" for label, notation in pairs]

    @property
    def lists_definitions(self) -> bool:
        """A row can be only so tall."""
        return sum(1 + len(line) // 40 for line in self.definitions) > 22

    def _predictors(self) -> Wording:
        constant = " The constant is given." if self._fitted.data.predictors[0].is_constant else ""
        return Wording(
            f"In {self._at(names.DESIGN)}, work out each predictor from the same row of Data.{constant}",
            "See the definitions on the Lists sheet." if self.lists_definitions else "\n".join(self.definitions),
            "Write the first row, then fill down. IF turns a condition into 1 or 0. ln is LN: LOG is to base 10.",
        )

    def _odds(self) -> Wording:
        return Wording(
            f"In {self._at(ours.LINEAR_PREDICTOR)}, multiply each of a row's predictors by its coefficient and add "
            f"them up: that is the log-odds. In {self._at(ours.ODDS)}, turn it into the odds.",
            "z = Σ b·x\nodds = exp(z)",
            f"SUMPRODUCT multiplies two rows and adds. {_LOCK}",
        )

    def _index(self) -> Wording:
        which = {
            "unordered": " Each outcome has its own coefficients, and the base's index is 0.",
            "ordered": " Leave out the cutpoints.",
        }.get(self._kind, "")
        return Wording(
            f"In {self._at(ours.LINEAR_PREDICTOR)}, multiply each of a row's predictors by its coefficient and add "
            f"them up.{which}",
            "z = Σ b·x",
            f"SUMPRODUCT multiplies two rows and adds. {_LOCK}",
        )

    def _probability(self) -> Wording:
        cells = self._at(names.PROBABILITIES)
        if self._fitted.is_binary:
            instruction = f"In {cells}, work out each row's probability of {self._fitted.event_name}."
            if self._model == "logit":
                return Wording(instruction, "p = odds / (1 + odds)", "While every coefficient is 0, every p is 50%.")
            return Wording(instruction, "p = Φ(z), the standard normal distribution", "Φ is NORMSDIST.")
        instruction = f"In {cells}, work out each outcome's probability."
        if self._kind == "ordered":
            return Wording(
                f"{instruction} The lowest outcome has no cutpoint below it, and the highest none above.",
                f"P(j) = F(cut above − z) − F(cut below − z)\nF(−∞) = 0 and F(∞) = 1\n{self._curve}",
                f"A row's probabilities add up to 1. {_LOCK}",
            )
        if self._model == "multinomial":
            return Wording(
                f"In {self._at(ours.LOG_SUM)}, take the log of the sum of exp(z) over all outcomes. {instruction}",
                "L = ln Σ exp(z)\nP(j) = exp(z of j − L)",
                "The sum includes the base, whose exp(z) is 1.",
            )
        return Wording(
            f"{instruction} Nodes gives the chance that it beats every rival at each node u. Take the mean of those, "
            "weighted by the nodes' weights.",
            "P(j) = Σ weight(u) × Π Φ(u + z of j − z of a rival)",
            "SUMPRODUCT of the weights, locked with $ signs, and that outcome's part of the row on Nodes.",
        )

    def _log_likelihood(self) -> Wording:
        first, equation = "", f"l = {self._w}ln P(y)"
        hint = "ln is LN. INDEX picks the yth cell of a row."
        if self._fitted.is_binary:
            each = "y ln p + (1 − y) ln(1 − p)"
            equation, hint = f"l = w × ({each})" if self._w else f"l = {each}", "ln is LN. The total is negative."
        elif self._kind == "ordered":
            first = (
                f"In {self._at(ours.BOUNDS)}, subtract z from the cutpoints below and above the outcome y; where "
                f"there is none, the bound is −{FAR} or {FAR}. In {self._at(ours.OUTCOME_PROBABILITY)}, give y's "
                "probability. "
            )
            equation = f"lower = cut below y − z\nupper = cut above y − z\nP(y) = F(upper) − F(lower)\n{equation}"
        elif self._model == "multinomial-probit":
            first = f"In {self._at(ours.OUTCOME_PROBABILITY)}, pick out the probability of the outcome y. "
        return Wording(
            f"{first}In {self._at(ours.ROW_LOG_LIKELIHOOD)}, take the log of the probability of what really happened."
            f"{self._weighted} Add those up in {self._at(names.LOG_LIKELIHOOD)}.",
            f"{equation}\nlog-likelihood = Σ l",
            hint,
        )

    def _solver(self) -> Wording:
        cells = self._at(names.COEFFICIENTS)
        return Wording(
            f"On Model, run Solver: maximise {self._at(names.LOG_LIKELIHOOD)} by changing {cells}, with the "
            "non-negative box unticked.\nWith no Solver, first do the tasks up to the covariance matrix. Work out "
            f"Newton's next b in {self._at(ours.NEXT_COEFFICIENTS)}, copy it, and paste only its values into {cells}. "
            "Repeat until the score is zero. If a step lowers the log-likelihood, undo it and go half as far.",
            "At the maximum, the score is 0\nnext b = b + score × covariance",
            "The Guide says how to turn Solver on. For Newton's step, MMULT multiplies a row by a matrix.",
        )

    def _weights(self) -> Wording:
        cells, w = self._at(names.WEIGHT_MATRIX), self._w
        if self._model == "multinomial":
            return Wording(
                f"In {cells}, work out a weight for each pair of outcomes in the headers.{self._weighted}",
                f"j by j: {w}P(j) (1 − P(j))\nj by k: −{w}P(j) P(k)",
                "A row here goes with the same row on Model.",
            )
        if self._kind == "ordered":
            logistic = "f(x) = F(x) (1 − F(x)) and d(x) = 2 F(x) − 1"
            return Wording(
                f"In {cells}, work out each row's three weights from its bounds and P(y) on Model.{self._weighted}",
                f"A = f(lower) / P(y) and B = f(upper) / P(y)\nlower by lower: {w}A (A − d(lower))\n"
                f"lower by upper: −{w}A B\nupper by upper: {w}B (B + d(upper))\n"
                + (logistic if self._model == "ordered-logit" else f"d(x) = x and f(x) = {_DENSITY}"),
                f"Spare columns may hold A and B. {_SQUARE if self._model == 'ordered-probit' else ''}".strip(),
            )
        instruction = f"In {self._at(names.DIAGONAL)}, work out each row's entry on the diagonal of W.{self._weighted}"
        equation = (
            f"W(i, i) = {w}p (1 − p)" if self._model == "logit" else f"W(i, i) = {w}φ(z)² / (p (1 − p))\n{_DENSITY}"
        )
        hint = "" if self._model == "logit" else f"{_SQUARE} "
        if not self._is_whole:
            return Wording(instruction, equation, f"{hint}Write the first row, then fill down.")
        return Wording(
            f"{instruction} Then fill {cells} with one formula: that entry where the row's number equals the "
            "column's, and 0 elsewhere.",
            f"{equation}\nW(i, j) = 0 off the diagonal",
            f"{hint}IF compares the two numbers. Lock only the column of one, and only the row of the other. To fill "
            "it all, type the range in the Name Box, type the formula, and press Ctrl+Enter.",
        )

    @property
    def _is_whole(self) -> bool:
        return self._book.places[names.WEIGHT_MATRIX.key].rows == len(self._fitted.data.rows)

    def _information(self) -> Wording:
        return Wording(
            f"Fill {self._at(names.INFORMATION)} a block at a time, a block for each pair of outcomes j and k. X is "
            "the predictors on Model, and the pair's column on Weights is the diagonal of W.",
            "block (j, k) = X′ W X\nblock (k, j) is the same",
            f"MMULT and TRANSPOSE. X times a column of weights is W X. For each block: {_ARRAY}",
        )

    def _covariance(self) -> Wording:
        cells = self._at(names.COVARIANCE)
        if not self._fitted.is_binary:
            return Wording(f"In {cells}, invert the information matrix.", "V = information⁻¹", f"MINVERSE. {_ARRAY}")
        scaling = (
            "" if self._is_whole else " W is too large to lay out, so get W X by scaling X's rows by its diagonal."
        )
        return Wording(
            f"In {cells}, work out the covariance matrix. X is {self._at(names.DESIGN)}.{scaling}",
            "V = (X′ W X)⁻¹",
            f"It takes MINVERSE, MMULT and TRANSPOSE. {_ARRAY}",
        )

    def _standard_errors(self) -> Wording:
        return Wording(
            f"In {self._at(names.VARIANCES)}, pick out the covariance matrix's diagonal. In "
            f"{self._at(names.STD_ERRORS)}, turn each variance into a standard error.",
            "se(j) = √V(j, j)",
            "The diagonal runs from top left to bottom right. INDEX picks a cell by its row and column.",
        )

    def _z(self) -> Wording:
        instruction = f"In {self._at(names.Z_VALUES)}, measure each coefficient in its standard errors."
        return Wording(instruction, "z = b / se", "z keeps the sign of its coefficient.")

    def _p(self) -> Wording:
        return Wording(
            f"In {self._at(names.P_VALUES)}, give each z statistic's two-tailed p-value.",
            "p = 2 Φ(−|z|)",
            "Φ is NORMSDIST, and |z| is ABS. A p-value lies between 0 and 1.",
        )

    def _new_case(self) -> Wording:
        hint = "The steps are those of a row of Model, with the same coefficients."
        if self._model == "multinomial-probit":
            hint += " Nodes has no row for this case: SUMPRODUCT can take Φ over its whole row of nodes at once."
        return Wording(
            f"From the raw values in {self._at(names.NEW_INPUTS)}, work out the predictors by formula in "
            f"{self._at(ours.NEW_DESIGN)}, and go on to {self._at(names.NEW_PROBABILITY)}.",
            f"{(self._odds() if self._model == 'logit' else self._index()).equation}\n{self._probability().equation}",
            hint,
        )
