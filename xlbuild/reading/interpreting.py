"""One column's cells, interpreted: numbers, dates, TRUE and FALSE, or the levels of a text."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from xlbuild.errors import listed, quoted
from xlbuild.formula import Floats, Kind, Values, as_text
from xlbuild.reading import blanks, codes
from xlbuild.reading.answers import Answers, Blanks
from xlbuild.reading.cells import Cells, Distinct, Labels, plain
from xlbuild.reading.dates import days
from xlbuild.reading.numbers import MARKS, evident_mark, readings
from xlbuild.reading.spelling import folded, is_blank, is_error, spelled
from xlbuild.reading.table import Column, Use, coded
from xlbuild.recipe import Level

LONGEST_TEXT = 1_000
_TRUTHS = {"true": 1, "false": 0}
_MOST_NAMED = 6


class ColumnReader:
    """`use` may be the column of a fit, which new cases then follow with no questions asked.

    With `is_exact` their letter case matters, even if no two of that column's levels differ by it.
    """

    def __init__(self, cells: Cells, name: str, use: Use | Column, answers: Answers, is_exact: bool = False) -> None:
        self._cells, self._name, self._series = cells, name, cells.series(name)
        self.notes: list[str] = []
        self._labels = cells.labels.get(name, Labels("", {}))
        if isinstance(use, Column):
            self._like: Column | None = use
            self._use = (
                Use.DATE if use.is_date else {Kind.NUMBER: Use.COUNT, Kind.TEXT: Use.NAME}.get(use.kind, Use.ANY)
            )
            self._blanks: Blanks | None = Blanks(use.blanks or (), are_all=False)
            self._is_exact, self._asks_of_spellings = is_exact or use.is_exact, False
            self._labels = self._labels._replace(values=dict(zip(use.codes, use.values.texts, strict=False)))
        else:
            self._like, self._use, self._blanks = None, use, answers.blanks(name)
            self._is_exact = use is Use.NAME or (name in answers.exact and use is not Use.COUNT)
            self._asks_of_spellings = not answers.merges_other_spellings

    def read(self) -> Column:
        named = self._blanks.named if self._blanks else None
        return replace(self._column(), label=self._labels.variable, blanks=named)

    def _column(self) -> Column:
        series, dtype = self._series, self._series.dtype
        if str(dtype).lower().startswith("float32"):  # as it prints: 3.4, not 3.4000000953674316
            series = pd.Series(series.to_numpy(np.float32, na_value=np.nan).astype(str).astype(float))
        is_categorical = isinstance(dtype, pd.CategoricalDtype) and dtype.categories.dtype.kind != "b"
        is_text = self._use is Use.NAME or self._is_exact or (is_categorical and self._use not in (Use.COUNT, Use.DATE))
        if dtype.kind in "iuf":
            numbers = series.to_numpy(float, na_value=np.nan)
            numbers = self._without_named(numbers) if self._labels.values else numbers
            if labelled := self._labelled(numbers):
                return labelled
            is_long = self._use is Use.LEVELS and (np.abs(numbers) >= 10**codes.MOST_DIGITS).any()
            if not is_text and not is_long and self._use is not Use.DATE:
                return self._numbers(numbers)
        distinct = self._cells.distinct(self._cells.headers.index(self._name))
        present = self._present(distinct)
        if self._use is Use.DATE:
            return self._dates(distinct, present)
        return self._text(distinct, present) if is_text else self._as_its_cells_show(distinct, present)

    def _as_its_cells_show(self, distinct: Distinct, present: list[int]) -> Column:
        cells, read = distinct.cells, distinct.readings
        truths = {at: _TRUTHS[word] for at in present if (word := str(cells[at]).lower()) in _TRUTHS}
        if truths and len(truths) == len(present):
            return coded(self._name, Kind.LOGICAL, distinct.spread(truths))
        words, numeric = [at for at in present if not read[at]], [at for at in present if read[at]]
        if words and words == list(truths) and all(set(read[at].values()) <= {0, 1} for at in numeric):
            self.notes.append(f"In {quoted(self._name)}, TRUE is read as 1 and FALSE as 0.")
            return self._numbers(distinct.spread({**truths, **self._settled(distinct, numeric)}))
        if not words:
            if self._are_codes({_spelling(cells[at]): next(iter(read[at].values())) for at in numeric}):
                return self._text(distinct, present)
            return self._numbers(distinct.spread(self._settled(distinct, numeric)))
        mostly_numeric = len(numeric) > len(words) or distinct.counts[numeric].sum() > distinct.counts[words].sum()
        if self._use is Use.COUNT or (mostly_numeric and self._use is not Use.LEVELS):
            rows = distinct.codes == words[0]
            row = int(self._cells.row_numbers[rows.argmax()])
            complaint = (
                f"holds {quoted(cells[words[0]])}, which is not a number. Mend it, name it in --missing, or leave the "
                f"row out with --skip {row}. If the column holds categories, write C({spelled(self._name)})."
            )
            raise self._cells.error(self._name, rows, complaint, option="skip", values=[[row]])
        return self._text(distinct, present)

    def _are_codes(self, numbers: Mapping[str, float]) -> bool:
        if self._use is Use.LEVELS and codes.are_codes(numbers):
            return True
        doubt = {Use.LEVELS: codes.doubtful_levels, Use.ANY: codes.doubtful_numbers}.get(self._use)
        pair = doubt(numbers) if doubt else None
        padded = [quoted(text) for text in numbers if text[0] == "0" and text[1:2].isdecimal()]
        if pair:
            meaning = listed(dict.fromkeys(quoted(numbers[each]) for each in pair))
            if self._asks_of_spellings:
                raise codes.question(self._cells.name, self._name, pair, f"they are numbers, and mean {meaning}")
            self.notes.append(f"In {quoted(self._name)}, {listed(map(quoted, pair))} are read as numbers: {meaning}.")
        elif self._use is Use.LEVELS and padded:
            self.notes.append(f"In {quoted(self._name)}, {padded[0]} is read as a number. --exact keeps it a code.")
        return False

    def _present(self, distinct: Distinct) -> list[int]:
        """The places of the different cells that are no blanks."""
        named, cells = self._blanks.named if self._blanks else (), distinct.cells
        spellings, numbers = {folded(each) for each in named}, _numbers_among(named)
        blank = {at for at, cell in enumerate(cells) if isinstance(cell, str) and is_blank(cell)}
        if named:
            blank |= {at for at, cell in enumerate(cells) if folded(cell) in spellings or cell in numbers}
        usual = [
            at for at in blank if cells[at] and not is_error(str(cells[at])) and folded(cells[at]) not in spellings
        ]
        present = [at for at in range(len(cells)) if at not in blank]
        if usual and any(not distinct.readings[at] for at in present):
            blank -= self._levels_among(usual, distinct, [_spelling(cells[at]) for at in present])
        words = sorted(at for at in blank if cells[at] != "")
        if words and self._use is not Use.NAME:
            tally = (f"{quoted(cells[at])} ({distinct.counts[at]:,})" for at in words)
            self.notes.append(f"In {quoted(self._name)}, read as blanks: {listed(tally, most=_MOST_NAMED)}.")
        return [at for at in range(len(cells)) if at not in blank]

    def _levels_among(self, usual: list[int], distinct: Distinct, levels: list[str]) -> set[int]:
        """Those of a text column's usual words for a blank that are levels here."""
        words = {at: str(distinct.cells[at]) for at in sorted(usual)}
        if self._like:
            return {at for at, word in words.items() if folded(word) in map(folded, self._like.values.texts)}
        if self._blanks and self._blanks.are_all:
            return set(usual)
        doubtful = [at for at, word in words.items() if blanks.is_doubtful(word, distinct.raw[at], levels, self._cells)]
        if doubtful and not self._blanks and not self._is_exact:
            rows, word = distinct.codes == doubtful[0], words[doubtful[0]]
            others = [each for each in dict.fromkeys(words.values()) if each != word]
            raise blanks.question_on_word(self._cells, self._name, rows, word, levels[0], others)
        self.notes += [f"In {quoted(self._name)}, {quoted(words[at])} is a level." for at in doubtful[:1]]
        return set(doubtful)

    def _numbers(self, numbers: Floats) -> Column:
        name = self._name
        numbers = self._without_named(numbers)
        is_amount = self._use in (Use.ANY, Use.AMOUNT) and not self._like
        far = (blanks.far_codes(numbers) or blanks.labelled_apart(numbers, self._labels.values)) if is_amount else []
        if far:
            if not self._blanks:
                raise blanks.question_on_codes(self._cells, name, numbers, far)
            self.notes.append(f"In {quoted(name)}, taken as real numbers: {listed(map(quoted, far))}.")
        if float(np.einsum("i,i", numbers, numbers)) < 1e200:  # one pass shows that none is blank or huge
            return Column(name, Kind.NUMBER, Values.uniform(numbers))
        huge = np.abs(numbers) > 1e100
        if huge.any():
            fault = "which is too large to calculate with. Mend it or leave it blank."
            raise self._cells.error(name, huge, f"holds {quoted(numbers[huge.argmax()].item())}, {fault}")
        return coded(name, Kind.NUMBER, numbers)

    def _without_named(self, numbers: Floats) -> Floats:
        """The user may name a labelled code by its label."""
        if not self._blanks:
            return numbers
        words = set(map(folded, self._blanks.named))
        by_label = [code for code, label in self._labels.values.items() if folded(label) in words]
        named = [each for each in dict.fromkeys([*_numbers_among(self._blanks.named), *by_label]) if each in numbers]
        if not named:
            return numbers
        tally = (f"{quoted(each)} ({np.count_nonzero(numbers == each):,})" for each in named)
        self.notes.append(f"In {quoted(self._name)}, read as blanks: {listed(tally)}.")
        return np.where(np.isin(numbers, named), np.nan, numbers)

    def _settled(self, distinct: Distinct, numeric: list[int]) -> dict[int, float]:
        """Each cell's one reading, under the decimal mark that the column shows, or else the model's other columns."""
        read, table = [distinct.readings[at] for at in numeric], self._cells
        mark = evident_mark(read) or table.decimal
        certain = next((next(iter(each)) for each in read if len(each) == 1), None)
        has_percentages = any(str(distinct.cells[at]).endswith("%") for at in numeric)
        numbers = {}
        for at, each in zip(numeric, read, strict=True):
            cell, problem, cures = distinct.cells[at], "", {}
            chosen = mark or ("." if not {",", "€"} & set(str(cell)) and not table.dots_may_group else None)
            if len(each) == 1 and certain not in each:
                problem = f"whose decimal mark is not the {quoted(certain)} of the rows above. Use one mark throughout"
            elif len(set(each.values())) > 1 and chosen is None:
                problem = (
                    f"which is ambiguous: it could be {quoted(each['.'])} or {quoted(each[','])}. "
                    'Say which is the decimal mark, with --decimal . for the first or --decimal "," for the second'
                )
                cures = {"option": "decimal", "values": MARKS}
            numbers[at] = each.get(chosen or ".", next(iter(each.values())))
            if has_percentages and abs(numbers[at]) > 1 and "%" not in str(cell):
                problem = "which is ambiguous among percentages. Give it a % sign too"
            if problem:
                raise table.error(self._name, distinct.codes == at, f"holds {quoted(cell)}, {problem}.", **cures)
        return numbers

    def _labelled(self, numbers: Floats) -> Column | None:
        """Codes as their labels, in the codes' order, unless the model calculates with them."""
        labels, name = self._labels.values, quoted(self._name)
        if not labels or self._use in (Use.AMOUNT, Use.COUNT, Use.DATE) or (self._is_exact and not self._like):
            return None
        found = np.unique(numbers[~np.isnan(numbers)]).tolist()
        bare = [code for code in found if code not in labels]
        if bare and self._use is Use.ANY:
            if len(bare) < len(found):
                self.notes.append(f"Only some values of {name} have labels, so it is read as numbers.")
            return None
        texts = [as_text(plain(labels.get(code, code))) for code in found]
        uses = Counter(map(folded, texts))  # two codes may share a label
        texts = [t if t and uses[folded(t)] == 1 else f"{t} ({c:g})".strip() for t, c in zip(texts, found, strict=True)]
        places = np.where(np.isin(numbers, found), np.searchsorted(found, numbers), np.nan)
        self.notes.append(f"The codes of {name} are read as levels, by their labels.")
        return replace(coded(self._name, Kind.TEXT, places, tuple(texts)), is_ordered=True, codes=tuple(found))

    def _dates(self, distinct: Distinct, present: list[int]) -> Column:
        """A new case may give the number itself, as the fit's own column holds it."""
        cells = distinct.cells
        numbers = {at: float(cells[at]) for at in present if self._like and not isinstance(cells[at], str)}
        if written := [at for at in present if at not in numbers]:
            subject = f"In {self._cells.name}, the column {quoted(self._name)}"
            found = days([_spelling(cells[at]) for at in written], subject, self._name)
            numbers |= zip(written, found.tolist(), strict=True)
        column = coded(self._name, Kind.NUMBER, distinct.spread(numbers))
        return replace(column, is_date=True)

    def _text(self, distinct: Distinct, present: list[int]) -> Column:
        texts = {at: _spelling(distinct.cells[at]) for at in present}
        longest = max(texts, key=lambda at: len(texts[at]), default=None)
        if longest is not None and len(texts[longest]) > LONGEST_TEXT:
            complaint = f"holds {len(texts[longest]):,} characters of free text, and the limit is {LONGEST_TEXT:,}."
            raise self._cells.error(self._name, distinct.codes == longest, complaint)
        uses: Counter[str] = Counter()
        for at, count in zip(present, distinct.counts[present].tolist(), strict=True):
            uses[texts[at]] += count
        shown = {text: text for text in uses} if self._is_exact else self._merged_by_case(uses)
        dtype = self._series.dtype
        given = [_spelling(plain(each)) for each in dtype.categories] if isinstance(dtype, pd.CategoricalDtype) else []
        in_order = [*given, *sorted(shown.values(), key=lambda text: (text.casefold(), text))]
        places = {level: place for place, level in enumerate(dict.fromkeys(shown[t] for t in in_order if t in shown))}
        numbers = distinct.spread({at: places[shown[text]] for at, text in texts.items()})
        column = coded(self._name, Kind.TEXT, numbers, tuple(places))
        return replace(column, is_ordered=bool(getattr(dtype, "ordered", False)))

    def _merged_by_case(self, uses: Counter[str]) -> dict[str, str]:
        """Each spelling's level, which is shown as it is most often spelled."""
        if self._asks_of_spellings and (pair := codes.case_looks_meant(list(uses))):
            raise codes.question(self._cells.name, self._name, pair, "the letter case does not matter")
        commonest = {text.casefold(): text for text in sorted(uses, key=lambda each: (uses[each], each))}
        shown = {text: commonest[text.casefold()] for text in uses}
        if merged := [f"{quoted(text)} as {quoted(level)}" for text, level in shown.items() if text != level]:
            self.notes.append(f"In {quoted(self._name)}, read alike: {listed(merged, most=_MOST_NAMED)}.")
        return shown


def _spelling(cell: Level) -> str:
    return str(cell) if isinstance(cell, int) else as_text(cell)  # a long whole number keeps every digit


def _numbers_among(texts: Sequence[str]) -> list[float]:
    return [next(iter(found.values())) for text in texts if (found := readings(text))]
