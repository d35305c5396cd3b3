"""From a file or a DataFrame to a typed table. Knows no model."""

from xlbuild.reading.spelling import find, folded, spelled, tidy
from xlbuild.reading.table import Column, Source, Table, Use
