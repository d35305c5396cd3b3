"""The rows that meet a condition, for --where and --holdout."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from xlbuild.design.parsing import parse_alone
from xlbuild.design.rows import Rows
from xlbuild.design.syntax import Node, needed_columns
from xlbuild.design.translator import Translator
from xlbuild.design.uses import uses_of
from xlbuild.errors import OptionError, counted, quoted
from xlbuild.formula import Kind
from xlbuild.reading import Column, Use
from xlbuild.reading.dates import days
from xlbuild.reading.table import coded


def read_condition(text: str, option: str, takes: str = "a condition") -> Node:
    condition = parse_alone(text, option)
    if not condition.columns() or not (condition.is_condition or condition.is_call("I")):
        raise OptionError(f'--{option} takes {takes}, such as "year >= 2011", not {quoted(text)}.', option=option)
    return condition


def meeting(condition: Node, rows: Rows) -> NDArray[np.bool_]:
    """A row does not meet it if a column that it needs is blank."""
    met = rows.filled(needed_columns(condition))
    if met.any():
        columns = {name: _retyped(rows.columns[name], use) for name, use in uses_of([condition]).items()}
        translator = Translator(replace(rows, columns=columns).taking(met), {})
        holds = translator.rows.floats(translator.calculable(condition)) != 0
        met[met.copy()] = holds & translator.rows.keeping(rule for _, rule in translator.branch_rules(condition))
    return met


def rows_where(condition: Node, rows: Rows) -> tuple[NDArray[np.bool_], str]:
    """Which rows --where keeps, and a sentence on the rest."""
    kept = meeting(condition, rows)
    blanks = int((~rows.filled(needed_columns(condition))).sum())
    undecided = f" In {counted(blanks, 'row')} a column of the condition is blank." if blanks else ""
    if not kept.any():
        message = f"--where: none of the {counted(len(rows), 'row')} has {condition.text}.{undecided}"
        raise OptionError(message, option="where")
    return kept, (
        f"Only rows where {condition.text} are used, which leaves out {(~kept).sum():,} of "
        f"{counted(len(rows), 'row')}.{undecided}"
    )


def _retyped(column: Column, use: Use) -> Column:
    """The model may have read as levels what the condition needs as dates or as codes."""
    if column.kind == Kind.TEXT and use is Use.DATE:
        numbers = days(list(column.values.texts), f"The column {quoted(column.name)}", column.name).tolist()
    elif column.kind == Kind.TEXT and use is Use.AMOUNT and column.codes:
        numbers = list(column.codes)
    else:
        return column
    known = np.where(column.blank, np.nan, column.values.replacing_text(numbers))
    return replace(coded(column.name, Kind.NUMBER, known), is_date=use is Use.DATE)
