"""The multinomial probit's formulas, and its table of quadrature nodes. estimation/ has the mathematics.

NORMSDIST cannot take a range in every program, so a sum over the nodes is either a row of cells or
written out in full.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations

from xlbuild import names
from xlbuild.estimation import multinomial_probit as estimation
from xlbuild.families.algebra import floored
from xlbuild.families.lesson import Exercise
from xlbuild.families.model import MODEL, NUMBER, SHARE, TRIALS, Scope, Slopes, Words
from xlbuild.families.nominal import INDEX_WORDS, NominalLesson, NominalModel
from xlbuild.formula import Expr, Literal, Ref, added, multiplied
from xlbuild.formula.functions import EXP, IF, INDEX, LN, NORMSDIST, PI, SQRT, SUMPRODUCT
from xlbuild.layout import HEADER_ROW, Grid, heading, repeat_header, show_status
from xlbuild.names import OUTCOME
from xlbuild.xlsx import Sheet, styles

NODES_SHEET = "Nodes"
NODES, NODE_WEIGHTS = Ref("Nodes", defined=True), Ref("NodeWeights", defined=True)


class MultinomialProbitLesson(NominalLesson):
    """Its weights are a page of algebra, so they are given."""

    new_case_remark = " Nodes has no row for this case: SUMPRODUCT can take Φ over its whole row of nodes at once."

    def probability_words(self) -> Exercise:
        return Exercise(
            f"In {self.at(names.PROBABILITIES)}, work out each outcome's probability. Nodes gives the chance that it "
            "beats every rival at each node u. Take the mean of those, weighted by the nodes' weights.",
            "P(j) = Σ weight(u) × Π Φ(u + z of j − z of a rival)",
            "SUMPRODUCT of the weights, locked with $ signs, and that outcome's part of the row on Nodes.",
        )

    def likelihood_words(self) -> Exercise:
        first = f"In {self.at(names.OUTCOME_PROBABILITY)}, pick out the probability of the outcome y. "
        return super().likelihood_words()._replace(instruction=first)


class MultinomialProbit(NominalModel):
    name, likelihood_type, lesson_type = "multinomial probit", estimation.MultinomialProbit, MultinomialProbitLesson
    working_sheets = (NODES_SHEET, TRIALS)
    spare_trials = 4
    words = Words(
        probability=INDEX_WORDS + "Each z gets an independent standard normal error, and the largest sum wins. So an "
        "outcome's probability is the mean, over its own error u, of the product of Φ(u + its lead over each rival). "
        "The Nodes sheet takes that mean by Gauss-Hermite quadrature: a weighted sum over a few values of u.",
        likelihood="Each row scores the log of the probability that the model gives to the outcome that happened. The "
        "columns before it hold that outcome's leads over its rivals, and the slopes and curvature in them.",
        weights="Each weight is minus the second derivative of a row's log-likelihood in the two outcomes' z.",
        convention="The errors are independent, as in Stata's mprobit: the model does not let two outcomes be close "
        "substitutes. With two outcomes it is the probit, with coefficients √2 times as large. Standard errors come "
        "from the observed information. Unless one is chosen, the base is the most frequent outcome.",
    )

    @cached_property
    def _count(self) -> int:
        assert isinstance(self.likelihood, estimation.MultinomialProbit)
        return self.likelihood.node_count

    @cached_property
    def _rivals(self) -> range:
        return range(len(self.levels) - 1)

    def _mean(self, integrand: Callable[[Expr], Expr]) -> Expr:
        return added(NODE_WEIGHTS[0, node] * integrand(NODES[0, node]) for node in range(self._count))

    def add_probabilities(self, grid: Grid, scope: Scope) -> list[Ref]:
        def wins(level: int) -> Callable[[Expr], Expr]:
            z = [scope["z"][:, each].each for each in range(len(self.levels))]
            return lambda u: multiplied(NORMSDIST(u + z[level] - rival) for rival in z if rival is not z[level])

        integrands = [wins(level) for level in range(len(self.levels))]
        if scope is MODEL:
            means = self._describe_nodes(grid.sheet.book.sheets[NODES_SHEET], integrands)
        else:
            means = [self._mean(integrand) for integrand in integrands]
        return [
            grid.add(f"P({name})", mean, SHARE, equation="Σ w Π Φ(u+d)")
            for name, mean in zip(self.levels, means, strict=True)
        ]

    def _describe_nodes(self, sheet: Sheet, integrands: Sequence[Callable[[Expr], Expr]]) -> list[Expr]:
        heading(
            sheet,
            "Gauss-Hermite quadrature",
            "Each cell is the chance that an outcome beats every rival, given that its own error is the node u.",
            "SUMPRODUCT of a row with the nodes' weights is that outcome's probability on the Model sheet.",
        )
        nodes, weights = estimation.quadrature(self._count)
        sheet.put(6, 1, ["Node u", "Weight w"], styles.CAPTION, (2, 1))
        sheet.put(6, 2, nodes, styles.RECORD.showing("0.0000"), (1, self._count), NODES)
        sheet.put(7, 2, weights, styles.RECORD.showing("0.000E+00"), (1, self._count), NODE_WEIGHTS)
        grid = Grid(sheet, HEADER_ROW, self.capacity)
        grid.count("No.")
        means = []
        for name, integrand in zip(self.levels, integrands, strict=True):
            sheet.put(HEADER_ROW - 1, grid.column, f"{name}, at each node", styles.CAPTION)
            cells = grid.add(NODES.each, integrand(NODES.each), NUMBER, columns=self._count, header_format="0.0000")
            means.append(SUMPRODUCT(NODE_WEIGHTS, cells.each_row))
        sheet.least_widths[1] = 12
        sheet.printed = replace(sheet.extent, columns=1 + self._count)
        show_status(sheet)
        repeat_header(sheet, columns=1)
        return means

    def add_working(self, grid: Grid, scope: Scope) -> None:
        y, z = OUTCOME.each, scope["z"].each_row
        leads = [
            grid.add(
                f"Difference {r + 1}", INDEX(z, 1, y) - INDEX(z, 1, IF(y > r + 1, r + 1, r + 2)), NUMBER, equation="d"
            ).each
            for r in self._rivals
        ]

        chance = floored(self._derivative(leads))
        p = grid.add("P(outcome)", chance, SHARE, scope["p"], "P", part_of=names.OUTCOME_PROBABILITY).each

        def add(header: str, formula: Expr, equation: str) -> Ref:
            return grid.add(header, IF(self.is_possible(p), formula, 0), NUMBER, scope[header], equation).each

        g = [add(_slope(r), self._derivative(leads, r) / p, "g = P′ / P") for r in self._rivals]
        h = {
            (r, s): add(_cross(r, s), self._derivative(leads, r, s) / p - g[r] * g[s], "h = P″ / P − g g")
            for r, s in combinations(self._rivals, 2)
        }
        for r in self._rivals:
            crossed = [cell for pair, cell in h.items() if r in pair]
            add(_row_sum(r), added([-g[r] * (leads[r] + g[r] + added(g)), *crossed]) / 2, "Σ h, by parts")

    def _derivative(self, leads: Sequence[Expr], *of: int) -> Expr:
        """P, or its derivative in the leads over some rivals."""
        if not of:
            return self._mean(lambda u: multiplied(NORMSDIST(u + lead) for lead in leads))
        densities, total = Literal(len(of) + 1), added(leads[r] for r in of)
        spread = added(leads[r] ** 2 for r in of) - total**2 / densities
        height = EXP(-0.5 * spread) / SQRT(densities * (2 * PI()) ** len(of))
        rest = [lead - total / densities for r, lead in enumerate(leads) if r not in of]
        if len(rest) <= 1:
            return multiplied([height, *(NORMSDIST(each / SQRT(1 + 1 / densities)) for each in rest)])
        return height * self._mean(lambda u: multiplied(NORMSDIST(each + u / SQRT(densities)) for each in rest))

    def add_slope_working(self, grid: Grid, scope: Scope, with_curvature: bool = False) -> None:
        """The density of a tie for first place, which is the same whichever of the tied outcomes it is seen from."""
        z, everyone = scope["z"], range(len(self.levels))
        for first, *rest in sorted(
            [*combinations(everyone, 2), *(combinations(everyone, 3) if with_curvature else ())]
        ):
            if rest == [first + 1]:  # in cells of their own, or the sums would outgrow a formula
                leads = [
                    grid.add(f"{self.levels[first]} over {name}", z[:, first].each - z[:, rival].each, NUMBER).each
                    for rival, name in enumerate(self.levels)
                    if rival != first
                ]
            density = self._derivative(leads, *(level - 1 for level in rest))
            header = "Tie: " + ", ".join(self.levels[level] for level in (first, *rest))
            grid.add(header, density, NUMBER, _tie(scope, first, *rest), "P" + "′" * len(rest))

    def _by_index(self, subject: int, by_lead: dict[int, Expr]) -> Slopes:
        """A lead over a rival rises with the outcome's own index and falls with the rival's."""
        return [added(by_lead.values()) if level == subject else -by_lead[level] for level in self.equations]

    def slopes(self, scope: Scope, subject: int) -> Slopes:
        rivals = (level for level in range(len(self.levels)) if level != subject)
        return self._by_index(subject, {rival: _tie(scope, subject, rival) for rival in rivals})

    def curvatures(self, scope: Scope, subject: int, index_rates: Sequence[Expr]) -> Slopes:
        z, rates = scope["z"], dict(zip(self.equations, index_rates, strict=True))
        rivals = [level for level in range(len(self.levels)) if level != subject]
        gain = {rival: rates.get(subject, Literal(0)) - rates.get(rival, Literal(0)) for rival in rivals}

        def curvature(r: int) -> Expr:
            triples = {s: _tie(scope, subject, r, s) for s in rivals if s != r}
            own = added([(z[:, subject] - z[:, r]) * _tie(scope, subject, r), *triples.values()]) / -2  # by parts
            return added([own * gain[r], *(tie * gain[s] for s, tie in triples.items())])

        return self._by_index(subject, {rival: curvature(rival) for rival in rivals})

    def row_likelihood(self) -> tuple[Expr, str]:
        return LN(MODEL["p"].each), "ln P(y)"

    def total(self, scope: Scope) -> Expr:
        return self.total_log(scope["p"])

    # An outcome before the chosen one is the rival of its own number; one after it, of the number before.

    def slope(self, scope: Scope, level: int) -> Expr:
        slopes, code = [scope[_slope(r)] for r in self._rivals], level + 1
        total = OUTCOME.eq(code) * added(slopes)
        if level < len(slopes):
            total -= (code < OUTCOME) * slopes[level]
        return total - (code > OUTCOME) * slopes[level - 1] if level else total

    def curvature(self, scope: Scope, first: int, second: int) -> Expr:
        if first == second:  # adding the same to every z changes nothing, so a row of curvatures sums to zero
            others = (sorted((first, other)) for other in range(len(self.levels)) if other != first)
            return -added(self.curvature(scope, *pair) for pair in others)
        y, low, high = OUTCOME, first + 1, second + 1
        total = y.eq(low) * scope[_row_sum(second - 1)] + y.eq(high) * scope[_row_sum(first)]
        for where, r, s in [
            (y > high, first, second),
            ((y > low) * (y < high), first, second - 1),
            (y < low, first - 1, second - 1),
        ]:
            if 0 <= r < s < len(self._rivals):
                total -= where * scope[_cross(r, s)]
        return total


def _tie(scope: Scope, *levels: int) -> Ref:
    return scope[f"tie of {sorted(levels)}"]


def _slope(rival: int) -> str:
    return f"Slope {rival + 1}"


def _cross(rival: int, other: int) -> str:
    return f"Curvature {rival + 1}, {other + 1}"


def _row_sum(rival: int) -> str:
    return f"Curvature {rival + 1}, all"
