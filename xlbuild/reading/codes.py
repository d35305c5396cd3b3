"""When two spellings in a column are two values: 01 and 001, 1 and 1-, AA and aa."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from xlbuild.errors import DataError, quoted
from xlbuild.reading.spelling import as_option, is_plain_pair

MOST_DIGITS = 15  # that a spreadsheet's number holds
MOST_GRADES = 30

Pair = tuple[str, str]


def question(source: str, name: str, pair: Pair, other_reading: str) -> DataError:
    message = (
        f"In {source}, the column {quoted(name)} holds both {quoted(pair[0])} and {quoted(pair[1])}. If they are "
        f"different levels, give --exact {as_option(name)}. If {other_reading}, give --exact none, or add ,only to the "
        "columns that --exact lists."
    )
    return DataError(message, column=name, option="exact", values=[[name], ["only"]])


def _alike(meanings: Mapping[str, object]) -> list[list[str]]:
    """The groups of spellings that mean the same."""
    groups = defaultdict(list)
    for spelling, meaning in meanings.items():
        groups[meaning].append(spelling)
    return [group for group in groups.values() if len(group) > 1]


def are_codes(numbers: Mapping[str, float]) -> bool:
    """Whether levels that all look like numbers would be merged, or misspelled, as numbers."""
    if any(re.search(r"-$|[eE]", text) or len(re.sub(r"\D", "", text).strip("0")) > MOST_DIGITS for text in numbers):
        return True
    if any(re.fullmatch(rf"\d{{{MOST_DIGITS + 1},}}", text) for text in numbers):
        return True
    return any(len({_without_point(text) for text in group}) > 1 for group in _alike(numbers))


def _without_point(text: str) -> str:
    return re.sub(r"[.,]0+$", "", text)


def doubtful_levels(numbers: Mapping[str, float]) -> Pair | None:
    """Such as 1 and 1.0, which two programs may have written for one code."""
    return next(((group[0], group[1]) for group in _alike(numbers)), None)


def doubtful_numbers(numbers: Mapping[str, float]) -> Pair | None:
    """In a column that is not said to hold levels, but has few: 01 beside 001, 1.1 beside 1.10, or 1 beside 1-."""
    if len(numbers) > MOST_GRADES or not all(re.fullmatch(r"\d+(-|\.\d+)?", text) for text in numbers):
        return None
    pairs = [(text[:-1], text) for text in numbers if text[-1] == "-" and text[:-1] in numbers]
    pairs += [(a, b) for a, b, *_ in _alike(numbers) if _without_point(a) != _without_point(b)]
    return next(iter(pairs), None)


def case_looks_meant(levels: Sequence[str]) -> Pair | None:
    """Two levels that differ only in case, in a way that careless typing does not explain."""
    folded = {level: level.casefold() for level in levels}
    merged = set(folded.values())
    if len(merged) == len(levels) or is_plain_pair(levels):
        return None
    are_symbols = max(map(len, levels)) <= 2
    for group in _alike(folded):
        odd = [each for each in group if each not in (each.lower(), each.upper(), each.title()) and " " not in each]
        is_one_letter = len(set(filter(str.isalpha, folded[group[0]]))) == 1  # as in AA and Aa, or AAA and Aaa
        has_symbol = are_symbols and any(each.istitle() for each in group)  # as in CO and Co
        if len(merged) == 1 or is_one_letter or has_symbol or len(odd) > 1 or (odd and len(odd[0]) <= 4):
            return group[0], group[1]
    return None
