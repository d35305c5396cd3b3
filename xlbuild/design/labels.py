"""Readable names for a model's terms: the recipe's, or else those that the file has for its columns."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from xlbuild.errors import OptionError, quoted, suggestion
from xlbuild.reading import Column, folded, tidy


class Labels:
    """The recipe's are found by a term's spelling, whatever its spacing, case or I()."""

    def __init__(self, labels: Mapping[str, str], columns: Iterable[Column] = ()) -> None:
        self._given = labels
        self._terms = {_key(term): term for term in labels}
        self._folded_terms = {_key(term).casefold(): term for term in labels}
        self._own = _own_labels(list(columns), labels.values())
        self._asked: dict[str, None] = {}
        self._used: set[str] = set()

    def of(self, *spellings: str, exactly: bool = False) -> str:
        """For a term with any of these spellings, of which the last is its name. `exactly` makes case count."""
        self._asked |= dict.fromkeys(spellings)
        keys = [_key(spelling) for spelling in spellings]
        terms = [self._terms[key] for key in keys if key in self._terms]
        if not exactly:
            terms += [self._folded_terms[key] for key in map(str.casefold, keys) if key in self._folded_terms]
        self._used |= {_key(term) for term in terms}
        return self._given[terms[0]] if terms else self._own.get(spellings[-1], spellings[-1])

    def require_all_used(self) -> None:
        for term in self._given:
            if _key(term) not in self._used:
                message = f"labels: the model has no term {quoted(term)}. {suggestion(term, self._asked)}"
                raise OptionError(message, option="labels")


def _key(term: str) -> str:
    return re.sub(r"^[Ii]\((.*)\)$", r"\1", re.sub(r"""[\s`"']""", "", tidy(term)))


def _own_labels(columns: list[Column], taken: Iterable[str]) -> dict[str, str]:
    """But for any that would give two terms one name."""
    names = Counter(map(folded, ["Constant", *taken]))
    for column in columns:
        names.update({folded(column.name), folded(column.label)})
    return {each.name: tidy(each.label) for each in columns if tidy(each.label) and names[folded(each.label)] == 1}
