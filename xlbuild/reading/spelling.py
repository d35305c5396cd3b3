"""When two spellings are the same name or level, and what counts as a blank."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from xlbuild.errors import ColumnNotFoundError, InputError, OptionError, nearest, quoted, suggestion
from xlbuild.formula import as_text
from xlbuild.recipe import OPTIONS, TEXT, Level

BLANKS = ("", "NA", "N/A", "NaN", "NULL", ".", "?")
_FOLDED_BLANKS = {blank.casefold() for blank in BLANKS}
_ERROR = re.compile(r"#[¡¿]?[^\W\d_][\w/.]*[!?]|#(\w/\w|NV)|Err:\d{3}|#{3,}")
_PLAIN_PAIRS = [
    set(pair.split()) for pair in ("yes no", "y n", "true false", "t f", "m f", "ja nein", "oui non", "si no")
]
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u200b\ufeff]")

_AS_COLLATED = str.maketrans(
    {"æ": "ae", "œ": "oe", "þ": "th", "\u0307": ""}  # the last is the dot of İ
    | {chr(katakana): chr(katakana - 0x60) for katakana in range(0x30A1, 0x30F7)}
)

Choice = TypeVar("Choice", bound=Level)
Cures = Callable[[Sequence[Level]], Iterable[object]]  # an option's whole values, from the choices for one entry


@lru_cache(4096)
def tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).split())


def folded(value: Level) -> str:
    return tidy(as_text(value)).casefold()


def loosely(text: str) -> str:
    """The same for any two texts that some spreadsheet's = may take for equal: by case, width, or a soft hyphen."""
    plain = unicodedata.normalize("NFKC", text).upper().casefold().translate(_AS_COLLATED)
    return "".join(letter for letter in plain if unicodedata.category(letter) != "Cf")


def spelled(name: str) -> str:
    """A column's name as a formula needs it."""
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) else f"`{name}`"


def is_blank(text: str) -> bool:
    return tidy(text).casefold() in _FOLDED_BLANKS or is_error(text)


def is_error(text: str) -> bool:
    """A spreadsheet's error that was saved as text, in any language."""
    return text.startswith(("#", "Err:")) and bool(_ERROR.fullmatch(text)) and not text.islower()


def is_plain_pair(levels: Iterable[str]) -> bool:
    """Whether they are a pair that everyone knows, in whatever case."""
    return {level.casefold() for level in levels} in _PLAIN_PAIRS


def as_option(text: str) -> str:
    """As it is typed in a terminal."""
    return text if re.fullmatch(r"[\w.,=/+-]+", text) else f'"{text}"'


def find(
    wanted: Level,
    choices: Iterable[Choice],
    absent: str,
    option: str | None = None,
    column: str | None = None,
    kind: type[InputError] = OptionError,
    cures: Cures | None = None,
) -> Choice:
    """The choice that is meant, whatever its case and spacing. `absent` opens the complaint."""
    known = list(choices)
    spellings = {folded(wanted)}
    if isinstance(wanted, str) and re.fullmatch(r"-?\d+\.\d+", wanted):  # 1.0 from a flag
        spellings.add(folded(float(wanted)))
    alike = [choice for choice in known if choice == wanted] or [c for c in known if folded(c) in spellings]
    if len(set(alike)) == 1:
        return alike[0]
    message = f"{absent} {quoted(wanted)}. {suggestion(wanted, known)}"
    if alike:
        message = f"{quoted(wanted)} could mean {quoted(alike[0])} or {quoted(alike[1])}. Spell it exactly."
    is_whole_value = option is not None and OPTIONS[option].takes == TEXT  # and not one entry of a list or a table
    offered = alike or nearest(wanted, known) or known
    values = cures(offered) if cures else offered if is_whole_value else ()
    raise kind(message, column=column, option=option, values=values)


def in_place_of(wrong: Level, entries: Sequence[Level]) -> Cures:
    """For an entry of a list: each choice that the list lacks in its place, or if there is none, the other entries."""
    others = [entry for entry in entries if entry != wrong]

    def cures(offered: Sequence[Level]) -> list[list[Level]]:
        lacking = [choice for choice in offered if folded(choice) not in map(folded, others)]
        return [[choice if entry == wrong else entry for entry in entries] for choice in lacking] or [others]

    return cures


def find_column(wanted: str, names: Iterable[str], absent: str, option: str | None = None) -> str:
    return find(wanted, names, absent, option, wanted, ColumnNotFoundError)
