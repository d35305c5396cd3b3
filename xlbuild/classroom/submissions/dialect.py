"""A student's formula, reworded so that ironcalc calculates it as Excel does."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import accumulate, pairwise

from openpyxl.formula.tokenizer import Tokenizer, TokenizerError

# The tokenizer refuses A1# and @'a b'!A1, takes A1:INDEX( for one name, and drops spaces, so it sees those signs as
# operators. It is slow, so it sees all digits as one, and a filled formula only once.
_MASK = str.maketrans(dict.fromkeys("#@: \t\r\n", "&") | dict.fromkeys("0123456789", "1"))
_PREFIX = re.compile(r"_xl\w+\.")
# ironcalc takes no range for their first argument.
_SCALAR = {"NORMSDIST", "NORM.S.DIST", "NORMDIST", "NORM.DIST", "PHI", "GAUSS", "ERF", "ERFC", "ERFC.PRECISE"}
_SCALAR |= {"ROUND", "LOG", "CHIDIST", "CHISQ.DIST.RT", "CHISQ.DIST", "ISNUMBER", "ISBLANK", "NOT"}
_EACH = "_xlpm.each"


def _tokens(formula: str) -> list[str]:
    return [formula[start:end] for start, end in _spans(formula.translate(_MASK))]


@lru_cache(256)
def _spans(masked: str) -> list[tuple[int, int]]:
    try:
        lengths = [len(token.value) for token in Tokenizer(f"={masked}").items]
    except (TokenizerError, IndexError):  # it stays whole, for the engine to judge
        lengths = [len(masked)]
    return list(pairwise(accumulate(lengths, initial=0)))


def reworded(formula: str, on_ranges: bool, spill_of: Callable[[str], str | None], names: Mapping[str, str]) -> str:
    """`on_ranges` is whether its functions work cell by cell. `spill_of` gives the range that a cell spilled over.

    `names` become their addresses: of a named column, ironcalc takes the first cell and not that in the same row.
    """
    if "__xludf." in formula:  # Google's own functions, exported with their last value as a fallback
        return "UNKNOWN()"

    def arguments(tokens: Iterator[str]) -> list[str]:
        """Up to the closing bracket."""
        found = [""]
        for token in tokens:
            if token in (")", "}"):
                break
            if token == ",":
                found.append("")
            elif token == "(":
                inner = ",".join(arguments(tokens))
                # On loading, ironcalc drops the brackets of -(a*b), but keeps those of -(a+b).
                found[-1] += f"(0+({inner}))" if found[-1].rstrip().endswith("-") else f"({inner})"
            elif token == "{":
                found[-1] += "{" + ",".join(arguments(tokens)) + "}"
            elif token.endswith("("):
                found[-1] += call(token[:-1], arguments(tokens))
            else:
                found[-1] += names.get(token.casefold(), token)
        return found

    def call(spelling: str, given: list[str]) -> str:
        name, first, rest = _PREFIX.sub("", spelling).upper(), given[0], given[1:]
        if name == "ANCHORARRAY" and (spill := spill_of(first)):  # A1#, which would break if A1 had to be replaced
            return spill
        if name in ("ARRAYFORMULA", "ARRAY_CONSTRAIN"):  # Google's array entry
            return f"({first})"
        if name == "COUNTIF" and re.fullmatch(r"(\w+!)?\$?[A-Z]+\$?\d+", first):  # it takes no lone cell
            return f"COUNTIF({first}:{first.rpartition('!')[2]},{','.join(rest)})"
        if on_ranges and name in _SCALAR:
            return _mapped(first, f"{spelling}({','.join([_EACH, *rest])})")
        if on_ranges and name == "INDEX" and len(rest) == 2 and rest[0] == rest[1]:  # a diagonal, all at once
            return _mapped(rest[0], f"INDEX({first},{_EACH},{_EACH})")
        return f"{spelling}({','.join(given)})"

    return ",".join(arguments(iter(_tokens(formula))))


def _mapped(cells: str, formula: str) -> str:
    return f"_xlfn.MAP({cells},_xlfn.LAMBDA({_EACH},{formula}))"


def carries_ranges(formula: str) -> bool:
    """Excel lets SUMPRODUCT and MMULT carry a function over a range, where ironcalc needs array entry."""
    return bool(re.search(r"(?i)(SUMPRODUCT|MMULT)\(.*\w\(", formula))


def freed(as_printed: str) -> str:
    """Without the @ by which ironcalc would take one cell of a range inside those functions."""
    calls, kept = [], []
    for token in _tokens(as_printed):
        if token.endswith("("):
            calls.append(token)
        elif token == ")":
            del calls[-1:]
        if token != "@" or {"SUMPRODUCT(", "MMULT("}.isdisjoint(calls):
            kept.append(token)
    return "".join(kept)


def has_unknown_function(as_printed: str) -> bool:
    """ironcalc prints those that it knows in capitals."""
    return any(token.endswith("(") and token != token.upper() for token in _tokens(as_printed))
