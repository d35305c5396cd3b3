"""The errors that users see, and the wording that their messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import TypeVar

Choice = TypeVar("Choice")


class InputError(ValueError):
    """Bad input. The message says what is wrong, where, and what to do, and the attributes say so to a program.

    `row` is numbered as a spreadsheet shows it. `option` is the key that would answer it, and `values` those on offer.
    """

    kind = "input"

    def __init__(
        self,
        message: str,
        *,
        row: int | None = None,
        column: str | None = None,
        option: str | None = None,
        values: Iterable[object] = (),
    ) -> None:
        super().__init__(message)
        self.row, self.column, self.option = row, column, option
        self.cures = [{option: value} for value in values] if option else []


class FileError(InputError):
    kind = "file"  # it is missing or damaged, or not what it should be


class DataError(InputError):
    kind = "data"  # a cell, a row or a column cannot be used as it is


class ColumnNotFoundError(InputError):
    kind = "column-not-found"


class FormulaError(InputError):
    kind = "formula"  # the model's, or a condition's


class OptionError(InputError):
    kind = "option"  # it is wrong, or it is needed and not given


class EstimationError(InputError):
    kind = "estimation"  # this model has no estimate on these data


class LimitError(InputError):
    kind = "limit"  # more than Excel or xlbuild holds


class OutputError(InputError):
    kind = "output"  # it cannot be written, or would replace somebody's work


def unless_forced(message: str) -> OutputError:
    return OutputError(message, option="force", values=[True])


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return f"{value:.15g}"
    text = str(value)
    return f'"{text}"' if len(text) <= 60 else f'"{text[:57]}..."'


def listed(items: Iterable[str], last: str = "and", most: int = 12) -> str:
    words = list(items)
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def nearest(wrong: object, choices: Iterable[Choice]) -> list[Choice]:
    """The one choice that is near, if any is."""
    by_spelling = {str(choice).casefold(): choice for choice in choices}
    return [by_spelling[each] for each in get_close_matches(str(wrong).casefold(), by_spelling, n=1)]


def suggestion(wrong: object, choices: Iterable[object]) -> str:
    """The nearest valid choice, or all of them when none is near."""
    distinct = {str(choice).casefold(): choice for choice in choices}.values()
    if near := nearest(wrong, distinct):
        return f"Did you mean {quoted(near[0])}?"
    return f"Choose from {listed(map(quoted, distinct), 'or', most=25)}."


def printable(text: str) -> str:
    return "".join(filter(str.isprintable, text))
