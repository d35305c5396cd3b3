"""The Scorecard sheet: a logit's log-odds, rescaled as points."""

from xlbuild import names
from xlbuild.design import OK
from xlbuild.families.model import MODEL, Model
from xlbuild.formula import Expr, Literal, Place
from xlbuild.formula.functions import IF, IFERROR, LN, ROW, TRANSPOSE
from xlbuild.layout import Form, heading, show_status
from xlbuild.layout.formats import DECIMAL, PERCENT
from xlbuild.names import defined
from xlbuild.sheets.cases import CASES
from xlbuild.sheets.describe.categories import add_counts, categories
from xlbuild.xlsx import ESTIMATE, Between, Sheet, styles

NAME = "Scorecard"
POINTS, PRINTED_ROWS = "#,##0.0", 30

BASE_SCORE, BASE_ODDS, POINTS_TO_DOUBLE, FACTOR, OFFSET, TERM_POINTS, SCORES, NEW_SCORES = (
    defined(name)
    for name in [
        "BaseScore",
        "BaseOdds",
        "PointsToDouble",
        "ScoreFactor",
        "ScoreOffset",
        "Points",
        "Scores",
        "NewScores",
    ]
)


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, "Scorecard", f"The same model in points. A higher score means a lower chance of {model.event_name}.")
    form = Form(sheet, 4, value_column=2)
    add_scale(form, model)
    _terms(form, model)
    _levels(form, model)
    _cases(form, model)
    form.section("Every row of Data")
    grid = form.grid(model.capacity, table="scores")
    grid.add("Row in Data", ROW(names.KEEP.each), styles.COUNTER)
    grid.only_if = names.ROW_CHECK.each.eq(OK)
    grid.figure("Probability", names.PROBABILITIES.each, PERCENT)
    grid.figure("Score", OFFSET - FACTOR * MODEL["z"].each, POINTS, SCORES)
    sources = {"Source row": names.SOURCE_ROW.each}
    if identifier := model.data.identifier:
        sources[identifier.name] = identifier.ref
    for header, source in sources.items():
        grid.add(header, IF(source.eq(""), "", source), styles.FORMULA)
    sheet.least_widths |= {1: 28} | dict.fromkeys(range(2, 10), 14)
    sheet.printed = Place(sheet.name, 1, 1, grid.header_row + min(grid.rows, PRINTED_ROWS), 9)
    show_status(sheet, columns=9)


def add_scale(form: Form, model: Model) -> None:
    form.section("The scale")
    for label, value, name, remark in [
        ("Base score", 600, BASE_SCORE, "The score at the odds below."),
        ("Its odds, to 1", 50, BASE_ODDS, f"The odds against {model.event_name}: good to bad."),
        ("Points to double the odds", 20, POINTS_TO_DOUBLE, ""),
    ]:
        cell = form.add(label, value, styles.INPUT, name, remark)
        form.sheet.allow(cell, Between(0 if name is BASE_SCORE else 0.001, 1e5))
    form.figure("Factor", POINTS_TO_DOUBLE / LN(2), DECIMAL, FACTOR, "Points to double the odds / ln 2.")
    form.figure(
        "Offset", BASE_SCORE - FACTOR * LN(BASE_ODDS), DECIMAL, OFFSET, "A score is offset − factor × log-odds."
    )


def _terms(form: Form, model: Model) -> None:
    form.section(
        "Points for each term",
        "A score is the offset, plus each term's value times its points. The constant's value is 1.",
    )
    form.figure(
        "Starting points",
        OFFSET + (TERM_POINTS[0, 0] if model.likelihood.intercepts else 0),
        POINTS,
        remark="The score with every other term at 0.",
    )
    grid = form.grid(len(model.estimate.labels), equations=True, table="points")
    grid.add("Term", TRANSPOSE(names.TERM_NAMES), styles.LABEL)
    b = grid.add("Coefficient", TRANSPOSE(names.COEFFICIENTS), styles.FORMULA.showing(ESTIMATE), equation="b")
    grid.figure("Points per unit", -FACTOR * b.each, ESTIMATE, TERM_POINTS, "−factor × b")


def _levels(form: Form, model: Model) -> None:
    form.section("Points for each band or level")
    if not (found := categories(model)):
        form.remark("The model has none. To band a number, write a term such as cut(age, c(0, 30, 50, Inf)).")
        return
    form.remark(
        "Weight of evidence is ln(the level's share of the others / its share of the events), so above 0 is safer."
    )
    if any(len(term) > 1 for term in model.data.terms):
        form.remark("An interaction adds points of its own, from the table above.")
    if model.data.repeats:
        form.remark("A level whose dummy was left out has no points of its own: they are among those that it repeats.")
    grid = form.grid(sum(len(each.levels) for each in found), equations=True, table="scorecard")
    counts, totals = add_counts(grid, found, model)
    grid.figure("Event rate", counts[:, 1].each / totals.each, "0.0%")
    good, bad = (counts[:, code].each / names.OUTCOME_COUNTS[code, 0] for code in (0, 1))
    evidence = grid.figure("Weight of evidence", LN(good / bad), DECIMAL).each
    grid.figure("Information value", (good - bad) * evidence, DECIMAL)
    points: list[Expr] = [Literal(0) if k is None else TERM_POINTS[k, 0] for each in found for k in each.dummies]
    grid.stack("Points", points, styles.KEY_RESULT.showing(POINTS))


def _cases(form: Form, model: Model) -> None:
    form.section(f"Each new {model.recipe.case_name} on Predict")
    grid = form.grid(form.sheet.book.place(names.NEW_PROBABILITY).rows)
    grid.count("No.")
    grid.add("Probability", names.NEW_PROBABILITY.each, styles.FORMULA.showing(PERCENT))
    score = IFERROR(OFFSET - FACTOR * CASES["z"].each, "")
    grid.add("Score", IF(names.NEW_PROBABILITY.each.eq(""), "", score), styles.KEY_RESULT.showing(POINTS), NEW_SCORES)
