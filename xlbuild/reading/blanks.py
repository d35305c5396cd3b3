"""Which of a column's cells are blanks, and which might be."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from xlbuild.errors import InputError, counted, listed, quoted
from xlbuild.formula import Floats
from xlbuild.reading.cells import Cells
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


def question_on_word(where: str, name: str, word: str, levels: Sequence[str], others: Sequence[str]) -> InputError:
    """`others` are the column's blanks that are not in doubt."""
    as_blank, as_level = (as_option(f"{name}={','.join(each)}") for each in ([word, *others], others))
    return InputError(
        f"{where} holds {quoted(word)}, which could be a blank, or a level like {quoted(levels[0])}. "
        f"For a blank give --missing {as_blank}, and for a level --missing {as_level}"
    )


def far_codes(numbers: Floats) -> list[float]:
    """Values such as -999 that lie far from all the others, as a code for a missing value does."""
    return sorted({*_lone_negatives(numbers), *_nines(numbers)})


def _lone_negatives(numbers: Floats) -> list[float]:
    """Of any spelling, in a column that has no others."""
    sample = numbers[:: max(1, len(numbers) // 200)]
    if len(set(sample[sample < 0].tolist())) > MOST_CODES or not np.fmin.reduce(numbers, initial=0) < 0:
        return []
    codes, rest = np.unique(numbers[numbers < 0]).tolist(), numbers[numbers >= 0]
    if len(codes) > MOST_CODES or len(rest) < FEWEST_ROWS or not (span := np.ptp(rest)):
        return []
    if len(codes) > 1 and any(code != round(code) for code in codes):
        return []
    gap = rest.min() - codes[-1]
    return codes if gap > span or (codes[-1] == -1 and rest.min() > max(span / 4, 5)) else []


def _nines(numbers: Floats) -> list[float]:
    ends = (np.fmin.reduce(numbers, initial=np.inf), np.fmax.reduce(numbers, initial=-np.inf))
    if not any(_CODE.fullmatch(f"{end:.15g}") for end in ends):
        return []
    values = np.unique(numbers[~np.isnan(numbers)]).tolist()
    low, high = [], []
    while values and _CODE.fullmatch(f"{values[0]:.15g}") and values[0] < 0:
        low.append(values.pop(0))
    while values and _CODE.fullmatch(f"{values[-1]:.15g}") and values[-1] > 0:
        high.append(values.pop())
    if len(values) < 2:
        return []
    high = [code for code in high if code > 700 or len(numbers) > FEWEST_ROWS]
    span = values[-1] - values[0]

    def is_far(code: float) -> bool:
        gap = values[0] - code if code < 0 else code - values[-1]
        is_lone_negative = values[0] >= 0 and bool(_SURE_CODE.fullmatch(f"{code:.15g}"))
        return bool(is_lone_negative or gap > span * (1 if abs(code) > 700 else 2))

    return sorted(filter(is_far, low + high))


def labelled_apart(numbers: Floats, labels: Mapping[float, str]) -> list[float]:
    """Codes such as 9 for "Don't know" on a scale of 1 to 5, of which at most the ends have labels too."""
    if not labels or not (bare := numbers[~np.isin(numbers, [*labels]) & ~np.isnan(numbers)]).size:
        return []
    return [code for code in labels if not bare.min() - 1 <= code <= bare.max() + 1 and code in numbers]


def question_on_codes(cells: Cells, name: str, numbers: Floats, codes: list[float]) -> InputError:
    rows = np.isin(numbers, codes)
    rest, spelled = numbers[~rows], [quoted(code) for code in codes]
    return InputError(
        f"{cells.where(name, rows)} holds {quoted(numbers[rows][0].item())}. The column has {listed(spelled, 'or')} in "
        f"{counted(rows.sum(), 'row')}, and its other values run from {np.nanmin(rest):g} to {np.nanmax(rest):g}. "
        f"If that is a code for a missing value, give --missing {as_option(name + '=' + ','.join(spelled))}. "
        f"If it is a real number, give --missing {as_option(name + '=')}"
    )
