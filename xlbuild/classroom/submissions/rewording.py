"""Finding, in the sheets' XML, the few formulas that the engine needs reworded."""

import re
from collections.abc import Mapping
from functools import cache, partial
from html import escape, unescape

from openpyxl.utils import absolute_coordinate

from xlbuild.checking.stored import place_of
from xlbuild.classroom.submissions.dialect import carries_ranges, reworded
from xlbuild.formula import Place

MOST_NAMES = 100

_FORMULA = re.compile(rb'<c [^>]*?\br="(\w+)"[^>]*>\s*<f(?: ([^>]*[^/>]))?>([^<]+)</f>')
_ARRAY = re.compile(rb'<f (?=[^>]*t="array")[^>]*ref="([A-Z]+\d+:[A-Z]+\d+)"')
_RANGE = re.compile(r"'?([^!]+?)'?!(\$[A-Z]+\$\d+:\$[A-Z]+\$\d+)")
_LINK = re.compile(r"(?<![\w\[])\[\d+\]|\[[^]]*\.xl\w+\]", re.IGNORECASE)
_LOGICAL = b't="b"'
# Signs of a formula that needs care. Each is sought alone, which is ten times as fast as all at once.
_SIGNS = (b"-(", b"- (", b"SUMPRODUCT", b"sumproduct", b"MMULT", b"mmult", b"COUNTIF", b"rray", b"RRAY", b"__xl", b"[")


class Rewording:
    def __init__(self, sheets: Mapping[str, bytes], names: Mapping[str, str], counts_logicals: bool) -> None:
        """`counts_logicals` is whether the student's program takes TRUE for 1 everywhere, as LibreOffice does."""
        ranges = [(name, target) for name, target in names.items() if _RANGE.fullmatch(target)][:MOST_NAMES]
        self._sheets, self._ranges = sheets, {name.casefold(): target for name, target in ranges}
        self._signs = [*_SIGNS, *(name.encode() for name, _ in ranges)]
        if counts_logicals:
            self._signs.append(_LOGICAL)
        self._spills = cache(self._find_spills)
        self.has_links = False
        self.carrying: list[Place] = []  # formulas that must be entered again, to work on ranges

    def sheet(self, name: str) -> bytes:
        xml = self._sheets[name]
        last = xml.rfind(b"</f>")  # in a filled range, only the first cell has the formula's text
        signs = (re.compile(re.escape(sign)) for sign in self._signs if xml.find(sign, 0, last) >= 0)
        starts = {xml.rfind(b"<c ", 0, hit.end()) for sign in signs for hit in sign.finditer(xml, 0, last)}
        pieces, done = [], 0
        for found in filter(None, (_FORMULA.match(xml, start) for start in sorted(starts - {-1}))):
            pieces += [xml[done : found.start(3)], escape(self._formula(name, found), quote=False).encode()]
            done = found.end(3)
        return b"".join([*pieces, xml[done:]])

    def _formula(self, sheet: str, found: re.Match[bytes]) -> str:
        attributes, formula = found[2] or b"", unescape(found[3].decode(errors="replace"))
        is_array = b'"array"' in attributes
        self.has_links |= "IMPORTRANGE" in formula or bool(_LINK.search(re.sub(r'"[^"]*"', "", formula)))
        carries = not is_array and carries_ranges(formula)
        if carries:
            filled = re.search(rb'ref="([^"]+)"', attributes)
            self.carrying.append(place_of((filled[1] if filled else found[1]).decode(), home=sheet))
        if _LOGICAL in self._signs and _LOGICAL in found[0] and "Pool!" not in formula:  # data stays as it was drawn
            formula = f"1*({formula})"
        return reworded(formula, is_array or carries, partial(self._spill_of, sheet), self._ranges)

    def _spill_of(self, home: str, reference: str) -> str | None:
        prefix, sign, cell = reference.strip().rpartition("!")
        address = self._spills(prefix.strip("'").replace("''", "'") or home).get(cell.replace("$", ""))
        return prefix + sign + absolute_coordinate(address) if address else None

    def _find_spills(self, sheet: str) -> dict[str, str]:
        """By their first cells. Where only that is recorded, a spill fills the named range that starts there."""
        named = (found[2] for found in map(_RANGE.fullmatch, self._ranges.values()) if found and found[1] == sheet)
        recorded = _ARRAY.findall(self._sheets.get(sheet, b""))
        addresses = [*(each.replace("$", "") for each in named), *(each.decode() for each in recorded)]
        return {address.partition(":")[0]: address for address in addresses}
