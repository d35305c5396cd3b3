"""Whether the probabilities come true: by Hosmer and Lemeshow's groups, and by the rate in the rows held out."""

from dataclasses import dataclass

from xlbuild import names
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Ref, first_of, ones, squared
from xlbuild.formula.functions import ABS, IF, INDEX, MATCH, MAX, NORMSDIST, SQRT, SUM, SUMPRODUCT
from xlbuild.layout import UNAVAILABLE, Form, Grid, verdict
from xlbuild.layout.formats import P_VALUE, WHOLE
from xlbuild.names import HOLDOUT_WEIGHT, OUTCOME, PROBABILITIES, ROW_WEIGHT
from xlbuild.sheets import ranks
from xlbuild.xlsx import Axis, Chart, Series, styles

LAST_COLUMN, SHARE = 9, "0.0%"
RATES_P_VALUES = Ref("p-values of the rates held out")


@dataclass(frozen=True)
class Groups:
    """The tenths of one part of the data, by its own probabilities."""

    part: str
    weights: Ref
    table: str
    degrees_spent: int  # by fitting the model to these same rows

    def __getitem__(self, column: str) -> Ref:
        return Ref(f"groups, {self.part}: {column}")

    @property
    def statistic(self) -> Expr:
        return SUM(self["terms"])

    @property
    def degrees_of_freedom(self) -> Expr:
        count = SUMPRODUCT(ones(self["sizes"] > 0))
        return MAX(count - self.degrees_spent, 0) if self.degrees_spent else count


IN_THE_FIT = Groups("In the fit", ROW_WEIGHT, "hosmer_lemeshow", 2)
HELD_OUT = Groups("Held out", HOLDOUT_WEIGHT, "holdout_hosmer_lemeshow", 0)


def in_group(edges: Ref) -> Expr:
    return (edges[:-1, :].each < ranks.SCORE) * (edges[1:, :].each >= ranks.SCORE)


def add_groups(form: Form, groups: Groups, edges: Ref) -> None:
    form.section(
        f"The groups of the Hosmer-Lemeshow test: the rows {groups.part.lower()}",
        "Cut at the deciles of their probability. Rows that tie stay together, and an empty group is not counted.",
    )
    grid, members = form.grid(ranks.GROUPS, equations=True, table=groups.table), (groups.weights, in_group(edges))
    grid.count("Group")
    sizes = grid.figure("Observations", SUMPRODUCT(*members), WHOLE, groups["sizes"], "n")
    observed = grid.figure("Events observed", SUMPRODUCT(*members, OUTCOME), WHOLE, equation="O").each
    expected = grid.figure("Events expected", SUMPRODUCT(*members, PROBABILITIES), "#,##0.00", equation="E = Σ p").each
    size = sizes.each
    grid.only_if = size > 0
    grid.figure("Mean probability", expected / size, SHARE, groups["Expected"], "E / n")
    grid.figure("Observed rate", observed / size, SHARE, groups["Observed"], "O / n")
    # A group whose probabilities all round to 0 or 1 has no variance. It adds nothing if it came true, and else much.
    term = squared(observed - expected) / MAX(expected * (1 - expected / size), 1e-12)
    grid.figure("Chi-square", term, "0.00", groups["terms"], "(O−E)² / E(1−E/n)")


def add_points(plot: Grid, groups: Groups) -> Series:
    """A chart cannot skip an empty group, so the largest stands in for it."""
    sizes = groups["sizes"]
    shown = plot.figure("Group", IF(sizes.each > 0, plot.count("No.").each, MATCH(MAX(sizes), sizes, 0)), WHOLE)
    x, y = (plot.figure(rate, INDEX(groups[rate], shown.each, 1), SHARE) for rate in ("Expected", "Observed"))
    return Series(groups.part, x, y, "points")


def chart_of(series: list[Series]) -> Chart:
    return Chart(
        "Calibration: observed against predicted",
        Axis("Mean probability in the group", "0%"),
        Axis("Observed rate", "0%"),
        [*series, Series("Perfect", series[0].x, series[0].x, "dashes")],
    )


def add_holdout_rates(form: Form, model: Model) -> None:
    count, first = SUM(HOLDOUT_WEIGHT), 1  # a binary model's one subject is y = 1, and other outcomes count from 1
    columns = [PROBABILITIES[:, position] for position in range(len(model.subjects))]
    grid = form.grid(len(columns), table="holdout_rates")
    grid.add("Rate of", model.labels(model.subjects), styles.LABEL)
    shares = [SUMPRODUCT(HOLDOUT_WEIGHT * model.share(first + row)) / count for row in range(grid.rows)]
    observed = grid.figures("Observed", shares, SHARE).each
    predicted = grid.figures("Predicted", [SUMPRODUCT(HOLDOUT_WEIGHT, p) / count for p in columns], SHARE).each
    # The fit's own rate is uncertain too, and the predictions carry that.
    variances = [
        SUMPRODUCT(HOLDOUT_WEIGHT * p * (1 - p)) / count * (1 / count + 1 / names.OBSERVATIONS) for p in columns
    ]
    error = grid.figures("Standard error of the gap", [SQRT(each) for each in variances], SHARE).each
    p = grid.figure("p-value", 2 * NORMSDIST(-ABS(observed - predicted) / error), P_VALUE, RATES_P_VALUES).each
    found = first_of(
        (p.eq(UNAVAILABLE), "Too few rows to tell."),
        (p >= names.SIGNIFICANCE_LEVEL, "It happens about as often as predicted."),
        (observed > predicted, "It happens more often than predicted."),
        otherwise="It happens less often than predicted.",
    )
    grid.sentences("What it found", verdict(found), LAST_COLUMN)
