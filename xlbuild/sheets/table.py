"""The Table sheet: the estimates as a paper prints them, ready to copy."""

from collections.abc import Iterator
from dataclasses import replace

from xlbuild import names
from xlbuild.design import Part, Predictor, Term, Variable
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Literal, Ref, added, as_text, first_of, join
from xlbuild.formula.functions import FIXED, NOT, ROUND
from xlbuild.layout import Form, heading, show_status
from xlbuild.layout.formats import WHOLE
from xlbuild.recipe import Level
from xlbuild.sheets import switches
from xlbuild.xlsx import ESTIMATE, RATIO, Between, Content, Sheet, Style, styles

NAME, TITLE = "Table", "The table for a paper"
HEADERS, BODY, NOTE = Ref("the paper's headers"), Ref("the paper's table"), Ref("the paper's note")
FIRST_ROW = 6
STARS = {"*": 0.05, "**": 0.01, "***": 0.001}

_TEXT, _FIGURE = styles.TABLE_TEXT, styles.TABLE_FIGURE
_GROUP = replace(_TEXT, name="Paper's group", bold=True)
STATISTICS = [
    ("N", names.OBSERVATIONS, WHOLE),
    ("Log-likelihood", names.LOG_LIKELIHOOD, "0.00"),
    ("AIC", names.AIC, "0.00"),
    ("McFadden R²", names.MCFADDEN, "0.000"),
    ("Cox-Snell R²", names.COX_SNELL, "0.000"),
    ("Nagelkerke R²", names.NAGELKERKE, "0.000"),
]

Row = list[tuple[Content, Style]]  # from the left, as far as it is filled


def describe(sheet: Sheet, model: Model) -> None:
    heading(sheet, TITLE, "Select it from its header down to its note, and paste it into your document.")
    width = add_headers(sheet, model)
    estimates = list(_estimates(model))
    statistics: list[Row] = [
        [(label, _TEXT), (None, _TEXT), (cell, _FIGURE.showing(form))] for label, cell, form in STATISTICS
    ]
    rows = [*estimates[:-1], _ruled(estimates[-1], width), *statistics[:-1], _ruled(statistics[-1], width)]
    sheet.span([sheet.span(_put(sheet, at, row, width)) for at, row in enumerate(rows, FIRST_ROW)], BODY)
    sheet.put(FIRST_ROW + len(rows), 1, note(model), styles.NOTE, name=NOTE)
    add_stars(Form(sheet, FIRST_ROW + len(rows) + 1, value_column=3))
    show_status(sheet, columns=width + 1)


def add_headers(sheet: Sheet, model: Model) -> int:
    """It gives the count of columns."""
    level = join(ROUND(100 * names.CONFIDENCE_LEVEL, 2), "%")
    headers: list[Content] = ["Term", "Level", "Estimate", "Stars", "Std. error"]
    headers += ["Odds ratio"] if model.has_odds_ratios else []
    headers += [join("Lower ", level), join("Upper ", level)]
    left, right = styles.TABLE_HEADER.aligned("left"), styles.TABLE_HEADER
    top = [(header, left if column in (0, 1, 3) else right) for column, header in enumerate(headers)]
    sheet.span(_put(sheet, FIRST_ROW - 1, top, len(headers)), HEADERS)
    sheet.least_widths |= {1: 24, 2: 10, 4: 7} | dict.fromkeys([3, 5, 6, 7, 8], 13)
    sheet.frozen = (FIRST_ROW - 1, 0)
    return len(headers)


def note(model: Model) -> Expr:
    limits = "the odds ratio" if model.has_odds_ratios else "the estimate"
    words = f"{model.name.capitalize()} of " + model.label(model.explained) + f". Limits are for {limits}."
    return join(words, *map(_legend, STARS))


def add_stars(form: Form) -> None:
    """Their thresholds."""
    form.section("The stars")
    for each, start in STARS.items():
        threshold = form.setting(f"{each} below", start, "General", _threshold(each), "", Between(0, 1))
        # Programs differ in the digits that they give a number in a text.
        decimals = added([Literal(2), *(ROUND(threshold, count).ne(threshold) for count in (2, 3, 4))])
        words = join(f" {each} p < ", FIXED(threshold, decimals), ".")
        form.sheet.put(form.row - 1, form.value_column + 2, words, styles.NOTE, name=_legend(each))


def stars_for(p: Expr) -> Expr:
    earned = ((p < _threshold(each), each) for each in reversed(STARS))
    return first_of((NOT(names.ALL_CHECKS_PASS), ""), *earned, otherwise="")


def _threshold(stars: str) -> Ref:
    return Ref(f"the p-value for {stars}")


def _legend(stars: str) -> Ref:
    return Ref(f"the words for {stars}")


def _put(sheet: Sheet, row: int, cells: Row, width: int) -> list[Ref]:
    cells = cells + [(None, _TEXT)] * (width - len(cells))
    return [sheet.put(row, column, content, style) for column, (content, style) in enumerate(cells, start=1)]


def _ruled(cells: Row, width: int) -> Row:
    cells = cells + [(None, _TEXT)] * (width - len(cells))
    return [(content, replace(style, name=f"{style.name}, ruled", rule=styles.INK)) for content, style in cells]


def _estimates(model: Model) -> Iterator[Row]:
    """In each equation the constant comes last, as is usual."""
    data, several = model.data, len(model.equation_groups) > 1
    for group, contrast in zip(model.equation_groups, model.contrasts, strict=True):
        if several:
            yield [(contrast, _GROUP)]
        for term in sorted(data.all_terms, key=lambda term: not term):
            for number, (level, predictor) in enumerate(_levels(model, term)):
                labels: Row = [(None if number else data.name_of(term), _TEXT), (level, _TEXT.showing("@"))]
                if predictor in data.predictors:
                    yield labels + _figures(model, group.start + data.predictors.index(predictor))
                else:
                    yield [*labels, ("omitted" if predictor else "reference", _FIGURE)]
    for number, position in enumerate(model.likelihood.cutpoints):
        between = " | ".join(model.levels[number : number + 2])
        yield [(None if number else "Cutpoint", _TEXT), (between, _TEXT), *_figures(model, position)]


def _levels(model: Model, term: Term) -> list[tuple[str | None, Predictor | None]]:
    """A term's rows. The reference level has no predictor."""
    predictors = [each for each in model.data.all_predictors if each.term == term]
    if len(predictors) == 1 and predictors[0].label == model.data.name_of(term):
        return [(None, predictors[0])]
    rows: list[tuple[str | None, Predictor | None]] = []
    first = predictors[0].parts[0]
    if len(term) == 1 and first.is_contrast and first.variable.levels:
        rows.append((_level_of(first.variable, first.variable.reference), None))
    for predictor in predictors:
        parts = [part for part in predictor.parts if part.variable.degrees or part.label != part.variable.name]
        levels = (_without_name(part) if part.level is None else _level_of(part.variable, part.level) for part in parts)
        rows.append((":".join(levels), predictor))
    return rows


def _without_name(part: Part) -> str:
    return part.label.removeprefix(f"{part.variable.name} ")


def _level_of(variable: Variable, level: Level) -> str:
    """A recipe's own label for it, or else the level alone."""
    label = variable.labels[level]
    return as_text(level) if label.startswith(variable.name) and label.endswith(f" {as_text(level)}") else label


def _figures(model: Model, position: int) -> Row:
    def figure(cell: Ref, number_format: str = ESTIMATE) -> tuple[Content, Style]:
        return cell, _FIGURE.showing(number_format)

    b = switches.if_on(names.COEFFICIENTS[0, position], model, position + 1, "switched off")
    stars = None if position in model.likelihood.cutpoints else stars_for(names.P_VALUES[0, position])
    row: Row = [(b, _FIGURE.showing(ESTIMATE)), (stars, _TEXT), figure(names.STD_ERRORS[0, position])]
    if not model.has_odds_ratios:
        return row + [figure(each[position, 0]) for each in (names.LOWER_LIMITS, names.UPPER_LIMITS)]
    ratios = (names.ODDS_RATIOS, names.LOWER_RATIOS, names.UPPER_RATIOS) if model.has_odds_ratio[position] else ()
    return row + [figure(each[position, 0], RATIO) for each in ratios]
