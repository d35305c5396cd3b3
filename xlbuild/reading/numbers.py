"""Numbers as people write them: $1,250.50, (5), 12%, 1.234,5."""

import re
from collections.abc import Iterable
from functools import lru_cache

MARKS = (".", ",")

_AS_ASCII = {ord("−"): ord("-")} | {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # full-width forms
_DRESS = re.compile(
    r"""(?P<open>\()?\s*(?P<sign>[-+]?)\s*(?P<currency>[$€£¥₹]?)\s*(?P<open_late>\()?(?P<sign_late>[-+]?)\s*
        (?P<digits>[\d.,][\d.,'’ ]*?)(?P<exponent>[eE][-+]?\d{1,3})?
        \s*(?P<unit>[%$€£¥₹]?)\s*(?P<close>\))?(?P<sign_last>-?)""",
    re.VERBOSE | re.ASCII,
)
_DIGITS = {
    mark: re.compile(
        rf"(\d+|[1-9]\d{{0,2}}((?P<by>[{grouping}'’ ])\d{{2,3}}(?=(?P=by)))*[{grouping}'’ ]\d{{3}})"
        rf"([{mark}]\d*)?|[{mark}]\d+"
    )
    for mark, grouping in (MARKS, MARKS[::-1])
}


@lru_cache(4096)  # a file's first rows are looked at several times
def readings(text: str) -> dict[str, float]:
    """The number that the text means under each decimal mark that fits it."""
    if re.fullmatch(r"[$€£¥₹] ?-|- ?[$€£¥₹]", text):  # zero, in Excel's accounting format
        return dict.fromkeys(MARKS, 0.0)
    found = _DRESS.fullmatch(text.translate(_AS_ASCII)) if len(text) < 60 else None
    if not found or bool(found["open"] or found["open_late"]) != bool(found["close"]):
        return {}
    signs = found["sign"] + found["sign_late"] + found["sign_last"] + ("-" if found["close"] else "")
    if len(signs) > 1:
        return {}
    exponent = int((found["exponent"] or "e0")[1:]) - 2 * (found["unit"] == "%")
    numbers = {
        mark: float(signs + re.sub(rf"[^\d{mark}]", "", found["digits"]).replace(",", ".") + f"e{exponent}")
        for mark, pattern in _DIGITS.items()
        if pattern.fullmatch(found["digits"])
    }
    # Dollars and pounds before the figure are written with a decimal point.
    return {".": numbers["."]} if found["currency"] in ("$", "£") and "." in numbers else numbers


def evident_mark(all_readings: Iterable[dict[str, float]]) -> str | None:
    """The decimal mark, if some numbers can be read with it alone and none with the other alone."""
    marks = {mark for each in all_readings if len(each) == 1 for mark in each}
    return marks.pop() if len(marks) == 1 else None
