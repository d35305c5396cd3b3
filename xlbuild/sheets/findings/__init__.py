"""The Findings sheet: the working for the sentences on Results and Summary."""

from xlbuild import names
from xlbuild.families.model import Model
from xlbuild.formula import Expr, Operand, Ref, as_expr, first_of, in_row, join
from xlbuild.formula.functions import ABS, AND, EXP, FIXED, IF, INDEX
from xlbuild.layout import HEADER_ROW, Form, Grid, close_working_sheet, heading, in_percent, or_unavailable, verdict
from xlbuild.layout.formats import DECIMAL
from xlbuild.sheets import switches
from xlbuild.sheets.findings.wording import Wording, wordings
from xlbuild.xlsx import Book, Sheet, styles

NAME = "Findings"
SENTENCES, BRIEF_SENTENCES = Ref("the sentences"), Ref("the sentences for Summary")
TERMS, STEPS, STEPS_IN_WORDS = Ref("the sentences' terms"), Ref("the sentences' steps"), Ref("the steps in words")
WORDS = styles.PROSE

_NEGLIGIBLE = 0.0005  # it would show as 0.0% or 0.000
_VAST = 6.9  # as log-odds: about a thousandfold


def add_sentences(sheet: Sheet, model: Model) -> None:
    heading(
        sheet,
        "The working for the sentences",
        "Each coefficient is read for a step of a size that suits its predictor.",
    )
    found = wordings(model)
    grid = Grid(sheet, HEADER_ROW, len(found))
    position = grid.count("No.").each
    term = grid.labels("Term", INDEX(names.TERM_NAMES, 1, position), TERMS).each
    change = grid.add("The change", [each.change for each in found], WORDS).each
    target = grid.add("What it moves", [each.target for each in found], WORDS).each
    step = grid.stack("Step", [each.size for each in found], styles.FORMULA, name=STEPS).each
    grid.add("In brief", [each.size_in_words for each in found], styles.FORMULA.showing("@"), STEPS_IN_WORDS)
    effect = grid.figure("Effect", INDEX(names.COEFFICIENTS, 1, position) * step, DECIMAL, equation="b × step").each
    amount, least = FIXED(ABS(effect), 3), "0.001"
    if model.has_odds_ratios:
        percent = in_percent(ABS(EXP(effect) - 1))
        amount = first_of((effect > _VAST, "over 99,000%"), (effect < -_VAST, "over 99.8%"), otherwise=percent)
        least = "0.1%"
    amount = grid.figure("Amount", amount, "General").each
    doubt = IF(INDEX(names.P_VALUES, 1, position) < names.SIGNIFICANCE_LEVEL, "", ", which may be chance")
    moves = join(IF(effect > 0, " raises ", " lowers "), target, " by ", amount, doubt)
    moves = IF(ABS(effect) < _NEGLIGIBLE, join(" changes ", target, f" by less than {least}"), moves)
    is_read = AND(names.ALL_CHECKS_PASS, target.ne(""))
    rest = grid.add("The rest of the sentence", IF(is_read, or_unavailable(moves), ""), WORDS).each

    sentences, briefs = [], []
    for row, wording in enumerate(found):
        plain = wording.sentence or in_row(join(change, rest, "."), row)
        sentence = _cautioned(wording, wording.caution, plain)
        sentences.append(switches.if_on(verdict(sentence), model, row + 1))
        if wording.subject and not model.has_odds_ratios:  # an index means little to a newcomer
            likelier = join(" makes " + wording.subject, IF(effect > 0, " more likely: it", " less likely: it"))
            plain = in_row(
                join(change, likelier, IF(effect > 0, " raises", " lowers"), " the index by ", amount, "."), row
            )
        elif wording.change and not wording.subject:
            plain = join("Interaction: ", plain)
        caution = in_row(join(term, f" has a clear effect. {wording.caution}"), row)
        briefs.append(
            IF(names.ALL_CHECKS_PASS, or_unavailable(_cautioned(wording, caution, plain)), "") if wording.change else ""
        )
    grid.stack("The sentence", sentences, WORDS, name=SENTENCES)
    grid.stack("The sentence for Summary", briefs, WORDS, name=BRIEF_SENTENCES)


def _cautioned(wording: Wording, caution: Operand, sentence: Expr) -> Expr:
    if wording.caution_applies:
        return IF(wording.caution_applies, caution, sentence)
    return as_expr(caution) if wording.caution else sentence


def more_working(book: Book) -> Form:
    """Beneath all that the sheet has so far."""
    sheet = book.sheets[NAME]
    return Form(sheet, sheet.extent.rows + 1, value_column=3)


def close(sheet: Sheet) -> None:
    sheet.least_widths |= dict.fromkeys([3, 4, 9, 10, 11], 40)
    close_working_sheet(sheet)
