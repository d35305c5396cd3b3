"""A table that was read once and stored as JSON, so that no later change in reading can alter it."""

from collections.abc import Mapping

import msgspec
import numpy as np

from xlbuild.errors import ColumnNotFoundError
from xlbuild.formula import Kind
from xlbuild.reading.table import Column, Source, Table, Use, coded

_KINDS = {"number": Kind.NUMBER, "text": Kind.TEXT, "logical": Kind.LOGICAL}


class _Column(msgspec.Struct, omit_defaults=True):
    name: str
    kind: str
    values: list[float | None]  # of a text, its place among `texts`
    texts: tuple[str, ...] = ()
    is_ordered: bool = False
    is_date: bool = False
    label: str = ""
    codes: tuple[float, ...] = ()


class _Table(msgspec.Struct):
    name: str
    rows: list[int]
    columns: list[_Column]
    later_levels: dict[str, list[str]]


class StoredSource(Source):
    def __init__(self, table: Table) -> None:
        self.table, self.name, self.names = table, table.name, list(table.columns)

    def read(self, uses: Mapping[str, Use | Column], outcome: str | None = None) -> Table:
        return self.table

    def resolve(self, name: str, option: str | None = None) -> str:
        """A column that the formula only takes away, as in `. - id`, is not stored."""
        try:
            return super().resolve(name)
        except ColumnNotFoundError:
            return name


def as_bytes(table: Table) -> bytes:
    kinds = {kind: word for word, kind in _KINDS.items()}
    columns = [
        _Column(
            each.name,
            kinds[each.kind],
            np.where(each.blank, np.nan, each.values.numbers).tolist(),  # JSON has null for NaN
            *(each.values.texts, each.is_ordered, each.is_date, each.label, each.codes),
        )
        for each in table.columns.values()
    ]
    later = {name: list(levels) for name, levels in table.later_levels.items()}
    return msgspec.json.encode(_Table(table.name, table.row_numbers.tolist(), columns, later))


def from_bytes(data: bytes) -> Table:
    stored = msgspec.json.decode(data, type=_Table)
    columns = {}
    for each in stored.columns:
        values = coded(each.name, _KINDS[each.kind], np.array(each.values, dtype=float), each.texts).values
        facts = (each.is_ordered, each.is_date, each.label, each.codes)
        columns[each.name] = Column(each.name, _KINDS[each.kind], values, *facts)
    rows = np.array(stored.rows, dtype=np.int64)
    return Table(stored.name, columns, rows, later_levels=stored.later_levels, is_stored=True)
