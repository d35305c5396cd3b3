"""From a file or a DataFrame to a typed table. Knows no model."""

from xlbuild.reading.spelling import find, folded, in_place_of, spelled, tidy
from xlbuild.reading.table import Column, Source, Table, Use
