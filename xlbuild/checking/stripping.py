"""The parts of a workbook that any program saved, stripped to what ironcalc needs."""

import re
from collections.abc import Mapping

NEEDED = re.compile(
    r"xl/(_rels/)?(workbook|sharedStrings|styles|metadata)\.xml(\.rels)?|xl/(worksheets|tables|theme)/.*"
)
_OTHER_RELATION = re.compile(rb"<Relationship (?![^>]*/table\")[^>]*>")
_STYLES = (
    b'<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><fonts><font/></fonts>'
    b"<fills><fill><patternFill/></fill></fills><borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>"
    b'<cellXfs>%b</cellXfs><cellStyles><cellStyle name="Normal" xfId="0"/></cellStyles></styleSheet>'
)


def cells_alone(xml: bytes) -> bytes:
    """Conditional formats would make ironcalc calculate as it loads, over the values that were stored."""
    cells, end, rest = xml.rpartition(b"</sheetData>")
    if not end:
        return xml
    # Numbers are the default type, and ironcalc would read an empty cell that says so as 0.
    return b"".join(
        [cells.replace(b' t="n"', b""), end, *re.findall(rb"<tableParts.*</tableParts>", rest), b"</worksheet>"]
    )


def without_decoration(parts: Mapping[str, bytes]) -> dict[str, bytes]:
    """ironcalc stumbles over some programs' styles and notes, which have no bearing on a value."""
    cleaned = {"xl/styles.xml": _STYLES % (b'<xf xfId="0"/>' * (1 + parts.get("xl/styles.xml", b"").count(b"<xf")))}
    for name in (name for name in parts if name.startswith("xl/worksheets/_rels/")):
        cleaned[name] = _OTHER_RELATION.sub(b"", parts[name]).replace(b'"/xl/tables/', b'"../tables/')
    return {**parts, **cleaned}
