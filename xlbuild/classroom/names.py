"""The defined names that a worksheet adds to the solved workbook's.

Names move with their cells, so the marker finds a student's work by them. Files that were handed out
hold them: a name may be added, but never changed.
"""

from xlbuild.formula import Ref
from xlbuild.names import defined

STUDENT_ID = defined("StudentID")
STUDENT_NAME = defined("StudentName")
SAMPLE = defined("Sample")
SCORE = defined("Score")
NEXT_COEFFICIENTS = defined("NextCoefficients")
NEW_DESIGN = defined("NewDesign")
TICKS = defined("Ticks")

# Blocks with no defined name
TITLE = Ref("title")
NEW_WORKING = Ref("the case's working")
CHECK_DIGITS = Ref("check digits")
NEW_CHECK_DIGITS = Ref("the case's check digits")


def case_input(column: str) -> Ref:
    return Ref(f"case:{column}")
