"""The workbook's one theme, as named styles."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace
from typing import Any, Literal

from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.styles.differential import DifferentialStyle
from openpyxl.styles.numbers import BUILTIN_FORMATS_REVERSE, NumberFormat

INK, NAVY, GREY, WHITE, BLUE = "1F2933", "1F3A5F", "616E7C", "FFFFFF", "0B3FBF"
RULE, MIST, CREAM, SAND = "DDE2E8", "EAF0F7", "FFF9E5", "D9CC9E"
SERIES = ("2F6DB5", "D9822B", "3F9C6D", "8A5BB8", "C2474B", "2AA1B3", "8C7A2B", "C25B9B", NAVY, GREY)

Align = Literal["left", "center", "right"]


def font(sz: int = 11, **attributes: Any) -> Font:
    """With its parts in the order of the OOXML schema, which openpyxl's own is not."""
    made = Font("Calibri", sz, **attributes)
    vars(made)["__elements__"] = ("b", "i", "u", "sz", "color", "name")
    return made


@dataclass(frozen=True)
class Style:
    name: str
    colour: str = INK
    fill: str | None = None
    size: int = 11
    bold: bool = False
    italic: bool = False
    underline: Literal["single"] | None = None
    rule: str | None = None  # a line beneath, in this colour
    box: str | None = None
    align: Align | None = None
    # Text too long for its column widens it, wraps, or spills over empty neighbours.
    overflow: Literal["widen", "wrap", "spill"] = "widen"
    number_format: str = "General"

    def showing(self, number_format: str) -> Style:
        return replace(self, number_format=number_format)

    def aligned(self, align: Align) -> Style:
        return replace(self, align=align)

    def spilling(self) -> Style:
        return replace(self, overflow="spill")

    @property
    def alignment(self) -> Alignment:
        indent = 1 if self.align == "left" else 0
        return Alignment(self.align, "center", wrap_text=self.overflow == "wrap", indent=indent)

    def named(self) -> NamedStyle:
        edge, beneath = (Side("thin", colour) if colour else Side() for colour in (self.box, self.box or self.rule))
        return NamedStyle(
            self.name,
            font=font(sz=self.size, b=self.bold, i=self.italic, color=self.colour, u=self.underline),
            fill=PatternFill("solid", self.fill) if self.fill else PatternFill(),
            border=Border(left=edge, right=edge, top=edge, bottom=beneath),
            alignment=self.alignment,
        )


@dataclass(frozen=True)
class Highlight:
    """What a conditional format lays over a style."""

    colour: str | None = None
    fill: str | None = None
    border: str | None = None
    number_format: str | None = None
    rule: str | None = None  # a line beneath, in this colour

    def differential(self) -> DifferentialStyle:
        fill = PatternFill("solid", bgColor=self.fill) if self.fill else None
        edge = Side("thin", self.border)
        top = None if self.border == WHITE else edge  # the line above belongs to a row that shows
        border = Border(left=edge, right=edge, top=top, bottom=edge) if self.border else None
        border = Border(bottom=Side("thin", self.rule)) if self.rule else border
        number = NumberFormat(_format_id(self.number_format), self.number_format) if self.number_format else None
        return DifferentialStyle(Font(color=self.colour) if self.colour else None, number, fill, border=border)


def _format_id(number_format: str) -> int:
    """A format of our own gets a number that is clear of the cells' formats."""
    return BUILTIN_FORMATS_REVERSE.get(number_format) or 1000 + zlib.crc32(number_format.encode()) % 30_000


TITLE = Style("Sheet title", NAVY, size=16, bold=True, align="left", overflow="spill")
SECTION = Style("Section", NAVY, size=13, bold=True, align="left", overflow="spill")
STATUS = Style("Status line", "1E5631", "E6F4EA", bold=True, align="left", overflow="spill")
NOTE = Style("Remark", GREY, align="left", overflow="spill")
CAPTION = Style("Caption", bold=True, align="left", overflow="spill")
EQUATION = Style("Equation", GREY, size=10, italic=True, align="right", overflow="wrap")
HEADER = Style("Column header", WHITE, NAVY, bold=True, box="5B7499", align="right", overflow="wrap")
LONG_HEADER = Style("Long header", WHITE, NAVY, bold=True, align="left", overflow="spill")
LABEL = Style("Row label", rule=RULE, align="left")
PROSE = Style("Prose", rule=RULE, align="left", overflow="wrap")
TOPIC = Style("Topic", NAVY, bold=True, rule=RULE, align="left", overflow="wrap")
LINK = Style("Link", BLUE, underline="single", rule=RULE, align="left")
COUNTER = Style("Counter", GREY, rule=RULE, align="right")
INPUT = Style("Typed input", BLUE, CREAM, box=SAND, align="right")
FORMULA = Style("Formula", rule=RULE, align="right")
SHADED = Style("Shaded formula", fill=MIST, rule=RULE, align="right")
KEY_RESULT = Style("Key result", NAVY, MIST, bold=True, rule=RULE, align="right")
VERDICT = Style("Verdict", rule=RULE, align="left")
RECORD = Style("Recorded value", GREY, italic=True, rule=RULE, align="right")

HEADLINE = Style("Headline figure", NAVY, bold=True, rule=RULE, align="right")
TABLE_HEADER = Style("Paper's header", bold=True, rule=INK, align="right", overflow="wrap")
TABLE_TEXT, TABLE_FIGURE = Style("Paper's label", align="left"), Style("Paper's figure", align="right")

TO_READ, TO_CHANGE, WORKING = "2F6DB5", "E0B23C", "9AA5B1"  # the colours of tabs

WARNING = Highlight("9C2A00", "FDE7DC")
EMPHASIS = Highlight(NAVY, "CFE0F5")
HIDDEN = Highlight(WHITE, WHITE, WHITE)
SCIENTIFIC, MORE_DECIMALS = Highlight(number_format="0.00E+00"), Highlight(number_format="0.0000000")
ALL_WELL = Highlight(STATUS.colour, STATUS.fill)
TO_TYPE, HEADER_TO_TYPE = Highlight(BLUE, CREAM, SAND), Highlight(BLUE, "F5E7B8", SAND)
BAND = Highlight(INK, MIST)
