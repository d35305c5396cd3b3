"""Tables, forms and number formats on a sheet. Knows no statistics."""

from xlbuild.layout.frame import (
    HEADER_ROW,
    TIE,
    UNAVAILABLE,
    WITHHELD,
    heading,
    in_percent,
    or_unavailable,
    repeat_header,
    show_status,
    verdict,
)
from xlbuild.layout.grid import Form, Grid, put_header
from xlbuild.layout.working import close_working_sheet, working_sheet
