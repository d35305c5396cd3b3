"""Summary's working: the terms in order of the evidence for them, and the forest plot."""

from collections import Counter
from dataclasses import replace

from xlbuild import names
from xlbuild.families.model import NUMBER, Model
from xlbuild.formula import Expr, Literal, Ref, join
from xlbuild.formula.functions import (
    ABS,
    AND,
    EXP,
    IF,
    INDEX,
    ISNUMBER,
    LEFT,
    LEN,
    LN,
    MAX,
    MID,
    MIN,
    ROUND,
    SUM,
    SUMPRODUCT,
)
from xlbuild.layout import Form
from xlbuild.sheets import findings
from xlbuild.sheets.findings.wording import Wording
from xlbuild.sheets.results.significance import predictor_numbers
from xlbuild.sheets.summary.lists import add_list, if_found, position_of
from xlbuild.xlsx import Axis, Chart, Series, styles

FEWEST_FINDINGS, MOST_FINDINGS, MOST_OF_ONE_PREDICTOR, MOST_PLOTTED = 3, 5, 2, 8
LABEL_START, LABEL_END = 22, 18  # characters that are kept of a long one
UNSEEN = ";;;"  # as a number format
FARTHEST = 10  # doublings of an odds ratio that are drawn


class Ranking:
    """Its tables stand beneath the sentences on Findings."""

    def __init__(self, form: Form, model: Model, found: list[Wording]) -> None:
        self._form, self._model = form, model
        self._candidates = sum(each.is_a_finding for each in found)
        # Room for one more than are significant as built. After an edit, any others are listed.
        clear = sum(each.is_a_finding for each, p in zip(found, model.estimate.p_values, strict=True) if p < 0.05)
        live = model.variant.live_terms
        clear = FEWEST_FINDINGS if live else clear
        self._sentences = min(max(clear + 1, FEWEST_FINDINGS), MOST_FINDINGS, self._candidates)
        form.section("The terms, by the evidence for them", "While the status is not OK, none has any.")
        grid = form.grid(len(model.estimate.labels), equations=True)
        self._numbers = grid.count("No.")
        number = self._numbers.each
        terms = [
            join(findings.TERMS[row, 0], f" where {each.where}") if each.where else findings.TERMS[row, 0]
            for row, each in enumerate(found)
        ]
        self._terms = grid.stack("Term", terms, styles.LABEL)
        owners = live.predictor_numbers.each if live else predictor_numbers(model)
        predictor = grid.add("Its predictor's No.", owners, styles.COUNTER)
        is_read = grid.stack("Can be read alone", [*map(_is_read_alone, found)], styles.FORMULA).each > 0
        z, p = (INDEX(each, 1, number) for each in (names.Z_VALUES, names.P_VALUES))
        # Of terms that tie, the first comes first.
        evidence = IF(AND(names.ALL_CHECKS_PASS, is_read, ISNUMBER(z)), 1 + ROUND(ABS(z), 6) - number / 1e9, 0)
        evidence = grid.add("Evidence", evidence, NUMBER, equation="1 + |z|")
        is_stronger = evidence > evidence.each
        self._rank = grid.add("Rank", IF(evidence.each > 0, 1 + SUMPRODUCT(1 * is_stronger), 0), styles.FORMULA)
        significant = grid.add(
            "Significant", IF(AND(evidence.each > 0, p < names.SIGNIFICANCE_LEVEL), 1, 0), styles.FORMULA
        )
        rivals = SUMPRODUCT(is_stronger * predictor.eq(predictor.each))
        leading = grid.add(
            "And among its predictor's first", significant.each * (rivals < MOST_OF_ONE_PREDICTOR), styles.FORMULA
        )
        self._place = grid.add(
            "Place among those", leading.each * (1 + SUMPRODUCT(is_stronger * leading)), styles.FORMULA
        )
        is_told = AND(self._place.each > 0, self._place.each <= self._sentences)
        others = grid.add("Significant, with no sentence", IF(is_told, 0, significant.each), styles.FORMULA)
        among_others = grid.add(
            "Place among those", others.each * (1 + SUMPRODUCT(is_stronger * others)), styles.FORMULA
        )
        unclear = MAX(self._rank.each - SUM(significant), 0)
        among_unclear = grid.add("Place among the rest", unclear, styles.FORMULA)
        self.significant, self.findings = SUM(significant), self._findings()
        self.others = add_list(form, "The other significant terms", self._terms, among_others, self._numbers)
        self.unclear = add_list(form, "The terms with no clear effect", self._terms, among_unclear, self._numbers)

    @property
    def may_have_others(self) -> bool:
        """Whether a significant term could go without a sentence."""
        sizes = Counter(filter(None, predictor_numbers(self._model)))
        if self._model.variant.live_terms:
            return True
        return self._candidates > self._sentences or max(sizes.values()) > MOST_OF_ONE_PREDICTOR

    def _findings(self) -> list[tuple[Ref, Ref]]:
        """Each with an arrow for its direction. Those beyond the last are empty."""
        self._form.section("The findings that get a sentence")
        grid = self._form.grid(self._sentences)
        place = grid.count("No.").each
        term = Ref("the findings' terms").each
        grid.labels("Term", if_found(term, INDEX(self._terms, term, 1)))
        sentences = grid.add("Sentence", if_found(term, INDEX(findings.BRIEF_SENTENCES, term, 1)), findings.WORDS)
        arrow = IF(INDEX(names.COEFFICIENTS, 1, term) > 0, "▲", "▼")
        arrows = grid.add("Direction", if_found(term, arrow), styles.FORMULA)
        grid.add("Term's No.", position_of(place, self._place, self._numbers), styles.FORMULA, Ref(term.key))
        return [(arrows[row, 0], sentences[row, 0]) for row in range(grid.rows)]

    def forest(self) -> Chart:
        has_ratios = self._model.has_odds_ratios
        self._form.section("The forest plot", "A place with no term is drawn out of sight.")
        grid = self._form.grid(min(self._candidates, MOST_PLOTTED))
        number = grid.count("No.").each
        label = Ref("the forest's labels")
        grid.column += 1
        at = grid.add("Term's No.", position_of(number, self._rank, self._numbers), styles.FORMULA).each
        name, step = INDEX(self._terms, at, 1), INDEX(findings.STEPS_IN_WORDS, at, 1)
        shortened = join(LEFT(name, LABEL_START), "…", MID(name, LEN(name) - LABEL_END + 1, LABEL_END))
        name = IF(LEN(name) > LABEL_START + LABEL_END, shortened, name)
        words = IF(at > 0, join(name, IF(step.eq(""), "", join(", per ", step))), "")
        replace(grid, column=2).add("Label", words, styles.LABEL, label)

        def plotted(header: str, coefficient: Expr) -> Ref:
            effect = IF(at > 0, coefficient * INDEX(findings.STEPS, at, 1), 0)
            farthest = FARTHEST * LN(2)
            return grid.add(header, EXP(MAX(MIN(effect, farthest), -farthest)) if has_ratios else effect, NUMBER)

        middle = plotted("Odds ratio" if has_ratios else "Effect", INDEX(names.COEFFICIENTS, 1, at))
        lower = plotted("Lower limit", INDEX(names.LOWER_LIMITS, at, 1))
        upper = plotted("Upper limit", INDEX(names.UPPER_LIMITS, at, 1))
        whiskers = (
            grid.add("To the left", middle.each - lower.each, NUMBER),
            grid.add("To the right", upper.each - middle.each, NUMBER),
        )
        spread_out = grid.rows + 0.5 - (number - 0.5) * grid.rows / MIN(MAX(self._rank), grid.rows)
        height = grid.add("Height", IF(at > 0, spread_out, -grid.rows), styles.FORMULA)
        null = 1 if has_ratios else 0
        left = grid.add("Where the label ends", MIN(lower, null), NUMBER)
        series = [Series("Odds ratio" if has_ratios else "Effect", middle, height, "points", whiskers)]
        series.append(Series("Upper limit", upper, height, "unseen"))  # an axis makes no room for whiskers
        series += [Series(label[row, 0], left[row, 0], height[row, 0], "label") for row in range(grid.rows)]
        x = Axis("Effect on the index, with confidence limits", crossed_at=null)
        if has_ratios:
            x = Axis("Odds ratio, with confidence limits", is_log=True, crossed_at=null)
        title = "The effects" if self._candidates <= MOST_PLOTTED else "The clearest effects"
        return Chart(title, x, Axis("", UNSEEN, 0.4, grid.rows + 0.6), series, margin=0.42)


def _is_read_alone(wording: Wording) -> Expr:
    if not wording.is_a_finding:
        return Literal(0)
    return IF(wording.caution_applies, 0, 1) if wording.caution_applies else Literal(1)
