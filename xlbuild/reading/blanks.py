"""Which of a column's cells are blanks, and which might be."""

import re
from collections.abc import Mapping, Sequence
from itertools import takewhile

import numpy as np

from xlbuild.errors import DataError, counted, listed, quoted
from xlbuild.formula import Floats
from xlbuild.reading.cells import Cells, Mask
from xlbuild.reading.spelling import as_option, folded, is_plain_pair

IN_QUOTES = "\u200b"  # ends an NA that stood in quotes. It is invisible, and tidying removes it
MOST_CODES, FEWEST_ROWS = 3, 10

# As surveys write them: -9, 99, 998, -999, 999.9, -77 or 888.
_CODE = re.compile(r"-9|-?9+[6-9](\.9+)?|-?9+\.9+[6-9]|-(77+|88+)|777+|888+")
_SURE_CODE = re.compile(r"-9+[6-9]?(\.9+)?")


def is_doubtful(word: str, raw: object, levels: Sequence[str], cells: Cells) -> bool:
    """Whether a word that usually means a blank could be one more of a text column's levels."""
    if folded(word) != "na" or not levels:
        return False
    if cells.quotes_text:
        return str(raw).endswith(IN_QUOTES)
    if is_plain_pair(levels):
        return False
    longest = 4 if word.isupper() else 2
    casing = (word.isupper(), word.islower())
    alike = [each for each in levels if each.isalpha() and 1 < len(each) <= longest]
    return 2 * sum((each.isupper(), each.islower()) == casing for each in alike) >= len(levels)


def question_on_word(cells: Cells, name: str, rows: Mask, word: str, level: str, others: list[str]) -> DataError:
    """`others` are the column's blanks that are not in doubt."""
    answers = ([word, *others], others)
    as_blank, as_level = (as_option(f"{name}={','.join(each)}") for each in answers)
    complaint = (
        f"holds {quoted(word)}, which could be a blank, or a level like {quoted(level)}. "
        f"For a blank give --missing {as_blank}, and for a level --missing {as_level}"
    )
    return cells.error(name, rows, complaint, option="missing", values=[{name: each} for each in answers])


def far_codes(numbers: Floats) -> list[float]:
    """Values such as -999 that lie far from all the others, as a code for a missing value does."""
    lowest, highest = np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf)
    sample = numbers[:: max(1, len(numbers) // 200)]
    has_few_negatives = lowest < 0 and len(set(sample[sample < 0].tolist())) <= MOST_CODES
    if not (has_few_negatives or _is_like(_CODE, lowest) or _is_like(_CODE, highest)):
        return []  # as most columns do, with no need to sort
    values = np.unique(numbers[~np.isnan(numbers)])
    negatives = _lone_negatives(values) if np.count_nonzero(numbers >= 0) >= FEWEST_ROWS else []
    return sorted({*negatives, *_nines(values.tolist(), len(numbers))})


def _is_like(pattern: re.Pattern[str], number: float) -> bool:
    return bool(pattern.fullmatch(f"{number:.15g}"))


def _lone_negatives(values: Floats) -> list[float]:
    """Of any spelling, among sorted values that have no others."""
    codes, rest = values[values < 0].tolist(), values[values >= 0]
    if not 0 < len(codes) <= MOST_CODES or len(rest) < 2 or (len(codes) > 1 and any(code % 1 for code in codes)):
        return []
    span = rest[-1] - rest[0]
    return codes if rest[0] - codes[-1] > span or (codes[-1] == -1 and rest[0] > max(span / 4, 5)) else []


def _nines(values: list[float], rows: int) -> list[float]:
    """At either end of sorted values."""
    low = list(takewhile(lambda value: value < 0 and _is_like(_CODE, value), values))
    high = list(takewhile(lambda value: value > 0 and _is_like(_CODE, value), reversed(values)))
    rest = values[len(low) : len(values) - len(high)]
    if len(rest) < 2:
        return []

    def is_far(code: float) -> bool:
        gap = rest[0] - code if code < 0 else code - rest[-1]
        return gap > (rest[-1] - rest[0]) * (1 if abs(code) > 700 else 2)

    low = [code for code in low if is_far(code) or (rest[0] >= 0 and _is_like(_SURE_CODE, code))]
    return low + [code for code in high if is_far(code) and (code > 700 or rows > FEWEST_ROWS)]


def labelled_apart(numbers: Floats, labels: Mapping[float, str]) -> list[float]:
    """Codes such as 9 for "Don't know" on a scale of 1 to 5, of which at most the ends have labels too."""
    bare = numbers[~np.isin(numbers, [*labels]) & ~np.isnan(numbers)] if labels else numbers[:0]
    return [code for code in labels if bare.size and not bare.min() - 1 <= code <= bare.max() + 1 and code in numbers]


def question_on_codes(cells: Cells, name: str, numbers: Floats, codes: list[float]) -> DataError:
    rows = np.isin(numbers, codes)
    rest, spelled = numbers[~rows], [quoted(code) for code in codes]
    complaint = (
        f"holds {quoted(numbers[rows][0].item())}. The column has {listed(spelled, 'or')} in "
        f"{counted(rows.sum(), 'row')}, and its other values run from {np.nanmin(rest):g} to {np.nanmax(rest):g}. "
        f"If that is a code for a missing value, give --missing {as_option(name + '=' + ','.join(spelled))}. "
        f"If it is a real number, give --missing {as_option(name + '=')}"
    )
    return cells.error(name, rows, complaint, option="missing", values=[{name: codes}, {name: []}])
