"""The Cutoffs sheet: the card's scale, a gains table by score band, and what each cutoff would approve and earn."""

from xlbuild import names
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Place, Ref, first_of, join
from xlbuild.formula.functions import (
    AND,
    COUNT,
    IF,
    IFERROR,
    INDEX,
    ISNUMBER,
    LN,
    MATCH,
    MAX,
    MIN,
    NOT,
    OR,
    PERCENTILE,
    ROUND,
    SUMPRODUCT,
)
from xlbuild.layout import Form, Grid, heading, or_unavailable, show_status
from xlbuild.layout.formats import DECIMAL, WHOLE
from xlbuild.names import defined
from xlbuild.sheets.card.points import CORRECTION
from xlbuild.sheets.quantiles import samples
from xlbuild.sheets.scorecard import BASE_ODDS, BASE_SCORE, POINTS_TO_DOUBLE, SCORES, add_scale
from xlbuild.xlsx import Axis, Between, Chart, Role, Series, Sheet, styles

NAME = "Cutoffs"
BANDS = 12

GAIN, LOSS, POPULATION_RATE = defined("GainOnAGood"), defined("LossOnABad"), defined("PopulationBadRate")
LOWEST_CUTOFF, BAND_WIDTH, BEST_CUTOFF = defined("LowestCutoff"), defined("BandWidth"), defined("BestCutoff")

_SHARE, _MONEY = "0.0%", "#,##0.00"


def describe(sheet: Sheet, model: Model) -> None:
    part, weights = list(samples(model).items())[-1]
    heading(
        sheet, "Cutoffs", f"On the rows {part.lower()}. A bad is a case of {model.event_name}, and a good is any other."
    )
    form = Form(sheet, 4, value_column=2)
    form.section("The business")
    form.setting("Gain on a good", 1, _MONEY, GAIN, "For each that is approved.", Between(0, 1e15))
    form.setting(
        "Loss on a bad",
        5,
        _MONEY,
        LOSS,
        "Type your own. Only the ratio of the two moves the best cutoff.",
        Between(0, 1e15),
    )
    remark = "Type it if bads were oversampled. The starting points and the rates below are then corrected."
    form.setting("The population's bad rate", None, "0.00%", POPULATION_RATE, remark, Between(0.000001, 0.999999))
    best = form.row
    form.row += 1
    form.section("Each band, and each cutoff", "A cutoff approves its own band and all those above it.")
    cutoffs, profits, approved, bad_rates = _add_table(form, weights)
    at = MATCH(MAX(profits), profits, 0)
    Form(sheet, best, value_column=2).add(
        "The most profitable cutoff", or_unavailable(INDEX(cutoffs, at, 1)), styles.KEY_RESULT, BEST_CUTOFF
    )
    form.room_for_charts()(
        Chart(
            "Profit at each cutoff",
            Axis("Cutoff"),
            Axis("Profit for each applicant", "0.00"),
            [Series("Profit", cutoffs, profits)],
        ),
        Chart(
            "The trade-off",
            Axis("Approval rate", "0%", 0, 1),
            Axis("Bad rate among the approved", "0%", 0),
            [Series(part, approved, bad_rates, "line")],
        ),
    )
    _add_bands(form)
    add_scale(form, model)
    sample = LN(names.OUTCOME_COUNTS[1, 0] / names.OUTCOME_COUNTS[0, 0])
    correction = IF(ISNUMBER(POPULATION_RATE), LN(POPULATION_RATE / (1 - POPULATION_RATE)) - sample, 0)
    remark = "The population's log-odds less the sample's. It joins the constant."
    form.figure("Correction for oversampling", correction, DECIMAL, CORRECTION, remark)
    sheet.book.faults.append(sheet.put(form.row + 1, 1, _fault(), styles.NOTE, role=Role.TEXT))
    sheet.least_widths |= {1: 28} | dict.fromkeys(range(2, 11), 13)
    show_status(sheet, columns=10)


def _fault() -> Expr:
    is_scale = AND(COUNT(BASE_SCORE, BASE_ODDS, POINTS_TO_DOUBLE).eq(3), BASE_ODDS > 0, POINTS_TO_DOUBLE > 0)
    is_rate = OR(POPULATION_RATE.eq(""), AND(POPULATION_RATE > 0, POPULATION_RATE < 1))
    scale = "On Cutoffs, the scale needs a base score, and odds and points that are above 0."
    rate = "On Cutoffs, the population's bad rate must be between 0% and 100%, or empty."
    return IFERROR(first_of((NOT(is_scale), scale), (NOT(is_rate), rate), otherwise=""), scale)


def _add_bands(form: Form) -> None:
    form.section("The bands")
    low, high = PERCENTILE(SCORES, 0.02), PERCENTILE(SCORES, 0.98)
    width = IFERROR(5 * MAX(1, ROUND((high - low) / (BANDS - 2) / 5, 0)), 5)
    remark = "These two open with formulas that suit the scores. You may type over them."
    form.setting("Points in a band", width, "0", BAND_WIDTH, remark, Between(1, 1e6))
    lowest = IFERROR(BAND_WIDTH * ROUND((low + high) / 2 / BAND_WIDTH - (BANDS - 2) / 2, 0), 0)
    form.setting("The lowest cutoff", lowest, "0", LOWEST_CUTOFF, "", Between(-1e6, 1e6))


def _add_table(form: Form, weights: Ref) -> tuple[Ref, Ref, Ref, Ref]:
    """From the highest band down. It gives each cutoff, with its profit, its approval rate and its bad rate."""
    grid, cutoffs = form.grid(BANDS, table="gains"), Ref("the cutoffs")
    rest = BANDS - 1
    labels = [
        join(cutoffs[0, 0], " or more"),
        join(cutoffs[1:-1, :].each, " to ", cutoffs[:-2, :].each - 1),
        join("Under ", LOWEST_CUTOFF),
    ]
    grid.stack("Score", labels, styles.LABEL, [1, BANDS - 2, 1])
    steps = [LOWEST_CUTOFF + BAND_WIDTH * step for step in reversed(range(rest))]
    grid.stack("Cutoff", [*steps, MIN(SCORES, LOWEST_CUTOFF - 1)], styles.FORMULA.showing("0"), name=cutoffs)
    # An unusable row's score is text, which is above any number. Its weight is 0.
    is_approved = cutoffs.each <= SCORES
    working = Grid(form.sheet, grid.header_row, BANDS, column=12)
    rows = working.figure("Rows from there up", SUMPRODUCT(weights * is_approved), WHOLE)
    bads = working.figure("Bads among them", SUMPRODUCT(weights * is_approved, names.OUTCOME), WHOLE)
    own = [
        grid.stack(
            header, [each[0, 0], each[1:, :].each - each[:-1, :].each], styles.FORMULA.showing(WHOLE), [1, rest]
        ).each
        for header, each in [("Rows", rows), ("Bads", bads)]
    ]
    all_bads, all_goods = bads[rest, 0], rows[rest, 0] - bads[rest, 0]
    rate = IF(ISNUMBER(POPULATION_RATE), POPULATION_RATE, all_bads / rows[rest, 0])
    each_bad = working.figure("Share that a bad stands for", rate / all_bads, "0.00E+00").each
    each_good = working.figure("And a good", (1 - rate) / all_goods, "0.00E+00").each

    def bad_rate(count: Expr, bad: Expr) -> Expr:
        return bad * each_bad / (bad * each_bad + (count - bad) * each_good)

    grid.add("Bad rate", IF(own[0] > 0, or_unavailable(bad_rate(*own)), ""), styles.FORMULA.showing(_SHARE))
    goods, bad = (rows.each - bads.each) * each_good, bads.each * each_bad
    approved = grid.figure("Approval rate", goods + bad, _SHARE)
    bad_rates = grid.figure("Bad rate among the approved", IF(rows.each > 0, bad_rate(rows.each, bads.each), 0), _SHARE)
    grid.figure("Goods approved", (rows.each - bads.each) / all_goods, _SHARE)
    grid.figure("Bads turned away", 1 - bads.each / all_bads, _SHARE)
    profits = grid.figure("Profit for each applicant", GAIN * goods - LOSS * bad, "#,##0.000")
    form.sheet.highlight(
        form.sheet.area(grid.header_row + 1, 1, BANDS, grid.column - 1), profits.each.eq(MAX(profits)), styles.EMPHASIS
    )
    form.sheet.printed = Place(form.sheet.name, 1, 1, grid.end + 35, grid.column - 1)
    return cutoffs, profits, approved, bad_rates
