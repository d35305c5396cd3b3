"""The blocks that only the blank workbook has."""

from xlbuild.formula import Ref
from xlbuild.names import defined

# Paste, and the other cells to type in
PASTE_AREA, ROLES, REFERENCES = defined("PasteArea"), defined("Roles"), defined("References")
EVENT_VALUE, HOLDOUT_SHARE = defined("EventValue"), defined("HoldoutShare")
PASTED = defined("PastedColumns")  # whole columns, so that no deletion can shorten it
MARKER, MARGIN = Ref("the event's label"), Ref("Paste's first column")

# Data
RAW, FILLED_IN_ROW, IS_USABLE = Ref("the tidied cells"), Ref("cells filled in the row"), Ref("the row is usable")
CELLS_FILLED, FEW_ROWS = Ref("cells filled on Paste"), defined("FewRows")

# Columns, of the table as a whole
OUTCOME_AT, OUTCOME_NAME, OUTCOME_LABEL = Ref("the outcome's column"), Ref("the outcome's name"), Ref("its label")
EVENT, OTHER = Ref("the event"), Ref("the other outcome")
TABLE_FAULT, READINGS = Ref("the table's fault"), Ref("how each column is read")
SKIPPED, SKIPPED_COUNT = Ref("the columns skipped"), Ref("the count of columns skipped")
MOST_BLANKS, LAST_ROW = Ref("the columns with most blanks"), Ref("the table's last row")

# Checks
READY = defined("Ready")
