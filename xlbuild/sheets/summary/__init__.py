"""The Summary sheet: what was modelled, what was found, and how far to trust it, on one screen."""

import math
from dataclasses import replace

from xlbuild import names
from xlbuild.errors import counted, printable
from xlbuild.families.model import Model
from xlbuild.formula import Expr, LiveText, Text, added, join
from xlbuild.formula.functions import FIXED, IF, SUM, SUMPRODUCT
from xlbuild.layout import Form, heading, show_status, verdict
from xlbuild.layout.formats import P_VALUE, WHOLE
from xlbuild.layout.frame import STATUS_ROW
from xlbuild.sheets import bins, card, findings, validation
from xlbuild.sheets.card import cutoffs
from xlbuild.sheets.findings.wording import Wording, wordings
from xlbuild.sheets.quantiles import samples
from xlbuild.sheets.results.significance import GLOBAL_P_VALUES
from xlbuild.sheets.summary.lines import Line, top_of
from xlbuild.sheets.summary.lists import LONGEST_LIST
from xlbuild.sheets.summary.predicting import predicting
from xlbuild.sheets.summary.ranking import Ranking
from xlbuild.sheets.summary.together import together
from xlbuild.sheets.summary.warnings import warnings
from xlbuild.xlsx import Book, Chart, Sheet, styles

NAME = "Summary"
WIDTHS = {1: 10, 2: 88, 3: 12, 4: 2, 5: 66}
ONE_LINE, EACH_LINE = 100, 15  # characters; points
LOWEST_CHART, SCREEN = 215, 560  # points. The latter is what Excel shows of 1,080 pixels
LIVE_LENGTH = 60  # characters that are allowed for words which only a cell can give
_SECTION_HEIGHT, _PADDING = 24, 4
_SECTION = replace(styles.SECTION, name="Summary's section", rule=styles.RULE)
_FIGURE, _WORDS, _LINK = (
    replace(each, name=f"{each.name}, unruled", rule=None) for each in (styles.HEADLINE, styles.PROSE, styles.LINK)
)


def describe(sheet: Sheet, model: Model) -> None:
    book, form = sheet.book, findings.more_working(sheet.book)
    accuracy, curve = predicting(model, form)
    describe_with(sheet, model, _modelled(model), [accuracy, *_comes_true(book, model)], curve, _next(book, model))


def describe_with(
    sheet: Sheet, model: Model, modelled: list[Line], predicts: list[Line], curve: Chart, where_next: list[Line]
) -> None:
    form, found = findings.more_working(sheet.book), wordings(model)
    ranking = Ranking(form, model, found) if any(each.is_a_finding for each in found) else None
    sections = {
        "What was modelled": modelled,
        "What it found, strongest first": _found(form, model, found, ranking),
        "How well it fits and predicts": [*_fits(sheet.book, model), *predicts, *warnings(form, model)],
        "Where next": where_next,
    }
    heading(sheet, model.label(model.title))
    top = row = STATUS_ROW + 2  # the row between is left free, for xlsx/recalculation.py
    for title, lines in sections.items():
        for column, text in enumerate([title, None, None], start=1):
            sheet.put(row, column, text, _SECTION)
        sheet.heights[row] = _SECTION_HEIGHT
        for number, line in enumerate(lines, start=row + 1):
            _put(sheet, number, line)
        row += 1 + len(lines)
    beside = sum(height for number, height in sheet.heights.items() if number >= top)
    charts = [ranking.forest(), curve] if ranking else [curve]
    left, height = sum(WIDTHS.values()) - WIDTHS[5], max(beside / 2, LOWEST_CHART)
    for number, chart in enumerate(charts):
        down = number * height + _PADDING
        sheet.draw(replace(chart, row=top, left=left, width=WIDTHS[5] - 0.5, down=down, height=height - _PADDING))
    caveat = "Each finding holds the other terms fixed. It tells what goes with what, not what causes it."
    if not model.has_odds_ratios:
        caveat += " The index is Σ b·x, from which the probabilities follow."
    sheet.put(row, 1, caveat, styles.NOTE)
    sheet.heights[row] = max(len(charts) * height - beside, _SECTION_HEIGHT)  # it makes up the charts' height
    sheet.least_widths |= WIDTHS
    show_status(sheet, columns=len(WIDTHS))
    sheet.zoom = min(100, math.floor(100 * SCREEN / (sum(sheet.heights.values()) + EACH_LINE)))
    sheet.printed, sheet.is_one_page = sheet.extent, True


def _put(sheet: Sheet, row: int, line: Line) -> None:
    figure = sheet.put(row, 1, line.figure, _FIGURE.showing(line.number_format))
    words = sheet.put(row, 2, line.words, _WORDS)
    name, target = line.link or (None, None)
    link = sheet.put(row, 3, name, _LINK)
    if target:
        sheet.link(link, target)
    sheet.heights[row] = _PADDING + EACH_LINE * min(math.ceil(max(line.length, 1) / ONE_LINE), 3)
    if line.is_warning:
        sheet.highlight(sheet.span([figure, words]), figure.eq("!"), styles.WARNING)


def _modelled(model: Model) -> list[Line]:
    data, rows = model.data, ("Data", names.SOURCE_ROW[0, 0])
    in_fit = SUMPRODUCT(1 * (names.ROW_WEIGHT > 0))
    used = SUMPRODUCT(1 * (added(samples(model).values()) > 0))
    predictors = counted(len({node for term in data.terms for node in term}), "predictor")
    words = join(
        f"rows of {printable(data.rows.source)} are in this {model.name} of {model.explained}, on {predictors}."
    )
    if data.frequencies:
        words = join(words, " They stand for ", FIXED(names.OBSERVATIONS, 0), " observations.")
    lines = [Line(in_fit, words, rows, WHOLE)]
    if len(data.outcome.modelled) == 1:
        share = names.OUTCOME_SHARES[1, 0]
        whole = "the observations" if data.frequencies else "them"
        lines.append(
            Line(share, f"of {whole} are cases of {model.event_name}.", ("Results", names.OUTCOME_COUNTS), "0.0%")
        )
    if data.held is not None:
        words = join(f"{'observations' if data.frequencies else 'rows'} are held out of the fit, to test it.")
        lines.append(Line(SUM(names.HOLDOUT_WEIGHT), words, ("Data", names.HELD_OUT[0, 0]), WHOLE))
    left_out = SUMPRODUCT(1 * names.ROW_CHECK.ne("")) - used
    if before := len(data.table.row_numbers) - len(data.rows):
        left_out += before
    return [*lines, Line(left_out, "rows are left out.", ("Guide", names.DATA_NOTES), WHOLE)]


def _found(form: Form, model: Model, found: list[Wording], ranking: Ranking | None) -> list[Line]:
    link = ("Results", form.sheet.book.tables["coefficients"][0][1][0, 0])
    if not model.slope_positions:
        return [Line(None, "The model has no predictors, so it gives every case the same probability.", link)]
    groups = together(form, model)
    if any(not found[position].change for position in model.slope_positions):
        remark = "With no constant, some levels each have a constant of their own, which is not an effect."
        groups.append(Line(None, remark, link))
    if ranking is None:
        return groups
    found = [each for each in found if each.is_a_finding]
    longest = max(_length(each.change) + _length(each.target) + len(each.caution) for each in found)
    longest += len(" raises  by 100.0%.")
    longest += 0 if model.has_odds_ratios and all(each.subject for each in found) else 13  # the longer wordings
    (arrow, first), *rest = ranking.findings
    none = "No term shows a clear effect by itself." if groups else "No term shows a clear effect."
    opening = verdict(IF(ranking.significant > 0, first, none))
    lines = [Line(arrow, opening, link, length=longest), *(Line(*each, length=longest) for each in rest)]
    otherwise = "" if groups or model.data.repeats or model.recipe.switches else "Every term shows a clear effect."
    words: Expr = IF(ranking.unclear.eq(""), otherwise, join("No clear effect: ", ranking.unclear, "."))
    names_length = sum(len(label) + 2 for label in model.estimate.labels) + sum(len(each.where) for each in found)
    length = min(names_length, LONGEST_LIST + 14) + 18
    if ranking.may_have_others:
        words = join(IF(ranking.others.eq(""), "", join("Also significant: ", ranking.others, ". ")), words)
        length = min(names_length, 2 * (LONGEST_LIST + 14)) + 38
    return [*lines, *groups, Line(None, IF(names.ALL_CHECKS_PASS, words, ""), length=length)]


def _length(text: Text) -> int:
    return LIVE_LENGTH if isinstance(text, LiveText) else len(text)


def _fits(book: Book, model: Model) -> list[Line]:
    if not model.slope_positions:
        return []
    if not model.likelihood.intercepts:  # its test is against even chances, which would pass for the predictors' work
        words = join("McFadden's R², against a constant alone. This model has no constant.")
        return [Line(names.MCFADDEN, words, ("Results", names.MCFADDEN), "0.000")]
    p = GLOBAL_P_VALUES[0, 0]
    helps = IF(p < names.SIGNIFICANCE_LEVEL, "help", "do not clearly help")
    words = join(
        "The model's p-value. Taken together, the predictors ",
        helps,
        ". McFadden's R² is ",
        FIXED(names.MCFADDEN, 3),
        ".",
    )
    return [Line(p, verdict(words), (book.place(p).sheet, p), P_VALUE)]


def _comes_true(book: Book, model: Model) -> list[Line]:
    if model.data.held is None or validation.NAME not in book.sheets:
        return []
    return [Line(None, validation.holdout_verdict(model), top_of(book, validation.NAME))]


def _next(book: Book, model: Model) -> list[Line]:
    if card.NAME in book.sheets:
        return [
            Line(None, "Print the card of points.", top_of(book, card.NAME)),
            Line(None, "Move a cut or regroup levels, and see the points follow.", top_of(book, bins.NAME)),
            Line(None, "Choose a cutoff, by its approval rate, bad rate and profit.", top_of(book, cutoffs.NAME)),
        ]
    return [
        Line(None, "Copy the table of estimates into a paper.", top_of(book, "Table")),
        Line(None, f"Type a new {model.recipe.case_name}, and see its probability.", top_of(book, "Predict")),
        Line(None, "Follow the working in ten steps, from the data to the p-values.", ("Guide", names.TEN_STEPS)),
    ]
