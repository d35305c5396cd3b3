"""The blocks that only the blank workbook has."""

from xlbuild.formula import Ref
from xlbuild.names import defined

PASTE_AREA, EVENT_VALUE, READY = (defined(name) for name in ("PasteArea", "EventValue", "Ready"))
PASTED = Ref("the columns that are read")
MARKER, MARGIN = Ref("the event's label"), Ref("Paste's first column")
RAW, FILLED_IN_ROW = Ref("raw cells"), Ref("cells filled in the row")

# On Columns, a cell for each pasted column. The outcome's comes first.
NAME, LABEL, LOW, HIGH, IS_TEXT, REQUIRED, FAULT, TYPICAL, STEP, STEP_WORDS = (
    Ref(f"columns: {name}")
    for name in ("name", "label", "low", "high", "text", "required", "fault", "typical", "step", "step in words")
)
LETTER, HEADER, FILLED, NUMBERS, FIRST, SECOND, TEXT_AT, TEXT = (
    Ref(f"profile: {name}") for name in ("letter", "header", "filled", "numbers", "first", "second", "text at", "text")
)
ERROR_AT = Ref("columns: the place of an error")
THIRD_AT = Ref("columns: the place of a third value")
EVENT, OTHER = Ref("the event"), Ref("the other outcome")
TABLE_FAULT = Ref("the table's fault")
