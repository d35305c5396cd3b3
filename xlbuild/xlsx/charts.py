"""Native charts, each with its values stored."""

import math
import re
from collections.abc import Mapping
from html import escape
from typing import Any

from openpyxl import chart as drawn
from openpyxl.chart.data_source import AxDataSource, NumData, NumDataSource, NumRef, NumVal, StrData, StrRef, StrVal
from openpyxl.chart.data_source import NumFmt as NumberFormat
from openpyxl.chart.error_bar import ErrorBars
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.layout import Layout, ManualLayout
from openpyxl.chart.series import Series as DrawnSeries
from openpyxl.chart.series import SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.spreadsheet_drawing import AnchorMarker, TwoCellAnchor
from openpyxl.drawing.text import CharacterProperties, Paragraph, ParagraphProperties, RegularTextRun

from xlbuild.errors import printable
from xlbuild.formula import Place, Ref, Scalar, Values, as_text
from xlbuild.xlsx import styles
from xlbuild.xlsx.book import Axis, Chart, Series

ROWS = 17
_STAND_IN = re.compile(rb'<pt idx="(\d+)"(?: ?/>|>.*?</pt>)')
# By the highest value over the lowest. A narrower axis is linear, since a log axis spans at least its base.
_LOG_BASES = [(32, 10), (1.2, 2)]
_SLANTED = -45 * 60_000
_EMU_PER_CHARACTER, _EMU_PER_POINT, _PLAIN_COLUMN, _PLAIN_ROW = 66_675, 12_700, 8.43, 15


def draw(chart: Chart, stored: "StoredValues", widths: Mapping[int, float], heights: Mapping[int, float]) -> Any:
    has_bars = chart.series[0].look == "bars"
    figure: Any = drawn.BarChart() if has_bars else drawn.ScatterChart(scatterStyle="lineMarker")
    colours = iter(styles.SERIES * len(chart.series))
    for number, series in enumerate(chart.series):
        colour = styles.GREY if series.look == "dashes" else next(colours)
        figure.series.append(_series(series, number, colour, stored))
    figure.title, figure.varyColors, figure.roundedCorners = _title(chart.title, 12, bold=True), False, False
    _set_up_axis(figure.x_axis, chart.x, "b")
    _set_up_axis(figure.y_axis, chart.y, "l")
    figure.x_axis.majorGridlines = None
    if chart.x.is_log:
        drawn_at = [x for series in chart.series for x in stored.cells(series.x) if isinstance(x, float)]
        span = max(drawn_at) / min(drawn_at)
        span = math.inf if span == 1 else span  # nothing is drawn yet, so anything may be
        base = next((base for least, base in _LOG_BASES if span > least), None)
        figure.x_axis.scaling.logBase = figure.x_axis.majorUnit = base
    if has_bars:
        bars = chart.series[0].y.locate(stored.places).rows
        figure.gapWidth, figure.overlap = 20 if bars > 8 else 80, 100 if chart.overlaid else 0
        if bars > 8:
            figure.x_axis.txPr.bodyPr.rot, figure.x_axis.tickLblSkip = _SLANTED, math.ceil(bars / 20)
    figure.y_axis.crosses, figure.y_axis.crossesAt = (None, chart.x.crossed_at) if chart.margin else ("autoZero", None)
    if chart.margin:
        figure.y_axis.majorGridlines, figure.y_axis.title, figure.legend = None, None, None
        inner: Any = ManualLayout("inner", "edge", "edge", x=chart.margin, y=0.12, w=0.96 - chart.margin, h=0.69)
        inner.__elements__ = ("layoutTarget", "xMode", "yMode", "x", "y", "w", "h")  # Excel writes no other modes
        figure.layout = Layout(inner)
    elif len(chart.series) > 1 or isinstance(chart.series[0].name, Ref):
        figure.legend.position, figure.legend.overlay, figure.legend.txPr = "b", False, _lettering(9)
    else:
        figure.legend = None
    figure.graphical_properties = GraphicalProperties(solidFill=styles.WHITE, ln=_line(styles.RULE))
    corners = []
    for across, down in [(chart.left, chart.down), (chart.left + chart.width, chart.down + chart.height)]:
        column, characters = _reached(1, across, widths, _PLAIN_COLUMN)
        row, points = _reached(chart.row, down, heights, _PLAIN_ROW)
        corners.append(
            AnchorMarker(column - 1, round(characters * _EMU_PER_CHARACTER), row - 1, round(points * _EMU_PER_POINT))
        )
    figure.anchor = TwoCellAnchor("oneCell", *corners)
    return figure


class StoredValues:
    """A range as a chart stores it: its address, and a copy of its values.

    openpyxl is slow to write a point at a time, so it writes one that stands for them all.
    """

    def __init__(self, places: Mapping[str, Place], values: Mapping[str, Values]) -> None:
        self.places, self._values = places, values
        self._points: list[bytes] = []

    def cells(self, ref: Ref) -> list[Scalar]:
        return self._values[ref.key][ref.window].tolist()

    def numbers(self, ref: Ref) -> NumRef:
        cells = self.cells(ref)
        points = {i: repr(x) for i, x in enumerate(cells) if isinstance(x, float) and math.isfinite(x)}
        return NumRef(ref.locate(self.places).absolute, NumData("General", len(cells), [NumVal(self._kept(points))]))

    def texts(self, ref: Ref) -> StrRef:
        cells = self.cells(ref)
        points = {i: escape(printable(as_text(cell)), quote=False) for i, cell in enumerate(cells)}
        return StrRef(ref.locate(self.places).absolute, StrData(len(cells), [StrVal(self._kept(points), "")]))

    def _kept(self, points: Mapping[int, str]) -> int:
        self._points.append("".join(f'<pt idx="{i}"><v>{text}</v></pt>' for i, text in points.items()).encode())
        return len(self._points) - 1

    def filled_in(self, xml: bytes) -> bytes:
        return _STAND_IN.sub(lambda found: self._points[int(found[1])], xml)


def _series(series: Series, number: int, colour: str, cells: StoredValues) -> DrawnSeries:
    name = SeriesLabel(cells.texts(series.name)) if isinstance(series.name, Ref) else SeriesLabel(v=series.name)
    made, heights = DrawnSeries(number, number, name), NumDataSource(cells.numbers(series.y))
    if series.look == "bars":
        made.cat, made.val, made.invertIfNegative = AxDataSource(strRef=cells.texts(series.x)), heights, False
        made.spPr = GraphicalProperties(solidFill=colour, ln=LineProperties(noFill=True))
        return made
    made.xVal, made.yVal, made.smooth = AxDataSource(cells.numbers(series.x)), heights, False
    if series.whiskers:
        minus, plus = (NumDataSource(cells.numbers(each)) for each in series.whiskers)
        bars: Any = ErrorBars("x", "both", "cust", True, plus, minus, spPr=GraphicalProperties(ln=_line(colour, 1.5)))
        # openpyxl would write `minus` first, against the schema.
        bars.__elements__ = ("errDir", "errBarType", "errValType", "noEndCap", "plus", "minus", "spPr")
        made.errBars = bars
    if series.look == "label":
        lettering = _lettering(9)
        lettering.bodyPr.wrap = "none"
        hidden = dict.fromkeys(["showLegendKey", "showVal", "showCatName", "showPercent", "showBubbleSize"], False)
        made.dLbls = DataLabelList(txPr=lettering, dLblPos="l", showSerName=True, **hidden)
    dot = drawn.marker.Marker("circle", 7, GraphicalProperties(solidFill=colour, ln=_line(colour)))
    made.marker = dot if series.look == "points" else drawn.marker.Marker("none")
    lines = {"line": _line(colour, 2), "dashes": _line(colour, 1.25, "dash")}
    made.spPr = GraphicalProperties(ln=lines.get(series.look, LineProperties(noFill=True)))
    return made


def _set_up_axis(drawn_axis: Any, axis: Axis, side: str) -> None:
    # Without `delete`, Excel hides the axis. The labels stay at the edge where values are negative.
    drawn_axis.delete, drawn_axis.axPos, drawn_axis.tickLblPos = False, side, "low"
    drawn_axis.title, drawn_axis.txPr = _title(axis.title, 10), _lettering(9)
    drawn_axis.numFmt, drawn_axis.majorTickMark = NumberFormat(axis.number_format, sourceLinked=False), "none"
    drawn_axis.scaling.min, drawn_axis.scaling.max = axis.lowest, axis.highest
    drawn_axis.spPr = GraphicalProperties(ln=_line(styles.GREY))
    drawn_axis.majorGridlines = drawn.axis.ChartLines(GraphicalProperties(ln=_line(styles.RULE)))


def _line(colour: str, points: float = 0.75, dash: Any = "solid") -> LineProperties:
    return LineProperties(w=round(points * _EMU_PER_POINT), solidFill=colour, prstDash=dash)


def _font(size: int, bold: bool) -> CharacterProperties:
    return CharacterProperties(sz=100 * size, b=bold, solidFill=styles.NAVY if bold else styles.INK)


def _lettering(size: int, bold: bool = False, text: str | None = None) -> RichText:
    paragraph = Paragraph(ParagraphProperties(defRPr=_font(size, bold)))
    paragraph.r = [RegularTextRun(_font(size, bold), text)] if text else []
    return RichText(p=[paragraph])


def _title(text: str, size: int, bold: bool = False) -> Title:
    return Title(Text(rich=_lettering(size, bold, printable(text))), overlay=False)


def _reached(first: int, distance: float, sizes: Mapping[int, float], plain: float) -> tuple[int, float]:
    """The row or column that lies so far from the start of the first, and how far into it."""
    while distance >= sizes.get(first, plain):
        first, distance = first + 1, distance - sizes.get(first, plain)
    return first, distance
