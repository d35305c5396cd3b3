"""What the commands share: the recipe's options as flags, and the exit statuses."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _SubParsersAction
from collections.abc import Callable, Iterable
from typing import Any, TypeAlias

from xlbuild.errors import quoted

DONE, CHECK_FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130

Commands: TypeAlias = "_SubParsersAction[ArgumentParser]"

# Each is a recipe's key too. Its value's name, or None for a switch, and its help.
OPTIONS: dict[str, tuple[str | None, str]] = {
    "output": ("FILE", "the workbook to write"),
    "data": ("FILE", "data to use in place of the recipe's own"),
    "model": ("NAME", "logit (the default), probit, multinomial, multinomial-probit, ordered-logit or ordered-probit"),
    "event": ("LEVEL", "the outcome whose probability is modelled"),
    "base": ("LEVEL", "the outcome that a multinomial model sets the others against"),
    "order": ("A,B,C", "an ordered model's outcomes, from lowest to highest"),
    "reference": ("COLUMN=LEVEL", "the level that a column's dummies are compared with; may be repeated"),
    "weights": ("COLUMN", "how many observations each row stands for"),
    "trials": ("COLUMN", "the number of trials, where the outcome counts events"),
    "holdout": ("SHARE", 'keep a share of each outcome, or the rows that meet "year >= 2011", to test the fit on'),
    "seed": ("N", "the seed for a random draw"),
    "select": ("backward", "drop the least significant predictor until the rest pass"),
    "significance": ("LEVEL", "the p-value below which a predictor passes, by default 0.05"),
    "sheets": ("A,B", "the optional sheets: Margins, Describe, Validation, Residuals, Scorecard, all or none"),
    "switches": (None, "give each predictor of a logit or probit a cell that turns it off"),
    "spare_rows": ("N", "empty rows in Data, for data to be added later"),
    "id": ("COLUMN", "a column to show beside each row"),
    "rows": ("N", "use only the first N rows"),
    "where": ("CONDITION", 'use only the rows that meet one, such as "year >= 2011"'),
    "tab": ("NAME", "the tab to read, if the data is a workbook"),
    "decimal": ("MARK", "the decimal mark, where the file leaves it open"),
    "encoding": ("NAME", "the file's encoding, such as cp1251, if it is not UTF-8, UTF-16 or Windows-1252"),
    "skip": ("ROWS", "rows to leave out, such as 2,3 or 90-95; none keeps every row"),
    "missing": ("COLUMN=VALUES", "what counts as a blank in a column, or without COLUMN= in all; may be repeated"),
    "exact": ("A,B", "columns whose levels are to be taken as they are spelled"),
    "title": ("TEXT", "the workbook's title"),
    "full_matrix": (None, "write the whole weight matrix for up to 2,000 rows, not only 500"),
    "force": (None, "replace a file even if it is not an unchanged workbook of xlbuild's"),
}


def add_command(commands: Commands, run: Callable[[Namespace], int]) -> ArgumentParser:
    """Named and described by its function."""
    name = run.__name__.rstrip("_")
    parser = commands.add_parser(name, help=run.__doc__, description=run.__doc__, allow_abbrev=False)
    parser.set_defaults(run=run)
    return parser


def options_given(arguments: Namespace) -> dict[str, Any]:
    options = {key: getattr(arguments, key, None) for key in ("formula", *OPTIONS)}
    return options | {"reference": options["reference"] and dict(options["reference"])}


def add_options(parser: ArgumentParser, keys: Iterable[str] = OPTIONS) -> None:
    for key in keys:
        value, explanation = OPTIONS[key]
        flags = ["-o"] * (key == "output") + [f"--{key.replace('_', '-')}"]
        if value is None:
            parser.add_argument(*flags, action="store_const", const=True, help=explanation)
        elif key == "reference":
            parser.add_argument(*flags, metavar=value, action="append", type=_column_and_level, help=explanation)
        elif key == "missing":
            parser.add_argument(*flags, metavar=value, action="append", help=explanation)
        else:
            parser.add_argument(*flags, metavar=value, help=explanation)


def _column_and_level(pair: str) -> tuple[str, str]:
    column, sign, level = pair.partition("=")
    if not sign:
        raise ArgumentTypeError(f"it takes COLUMN=LEVEL, such as region=North, not {quoted(pair)}")
    return column, level
