"""Each command's arguments, and the function that takes them as keywords. The API is imported only once it runs."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import xlbuild
from xlbuild import examples
from xlbuild.errors import listed, quoted
from xlbuild.families import FAMILIES
from xlbuild.progress import Report


def parser(words: Collection[str]) -> ArgumentParser:
    """For these words. Unless they name a command, it has none of the recipe's flags, which are slow to import."""
    top = ArgumentParser(
        "xlbuild", description="Fit a logit, and write it as a live Excel workbook: every step a formula, Solver ready."
    )
    top.add_argument("--version", action="version", version=f"xlbuild {xlbuild.__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND", required=True)

    def command(name: str, run: Callable[..., object], summary: str) -> ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(run=run)
        return sub

    sub = command("example", _example, "Build a bundled example's workbook, by default into output/.")
    sub.add_argument("name", nargs="?", metavar="NAME", help=f"by default {examples.DEFAULT}")
    sub.add_argument("--list", dest="listing", action="store_true", help="list the examples")

    sub = command("init", _init, "Copy an example's recipe and data, to edit.")
    sub.add_argument("name", metavar="NAME", help="the example to copy")
    sub.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help="by default a folder of that name")
    sub.add_argument("--force", action="store_true", help="replace files that differ")

    sub = command("build", _api("build"), "Build the workbook for your own data and model, or for a recipe.")
    sub.add_argument("path", metavar="DATA", help="a data file, or a .toml recipe")
    sub.add_argument("formula", nargs="?", metavar="FORMULA", help='such as "default ~ age + C(region) + log(income)"')

    sub = command("scorecard", _api("scorecard"), "Bin and screen the predictors, and build a card of points.")
    sub.add_argument("path", metavar="DATA", help="a data file, or a .toml recipe")
    sub.add_argument("formula", nargs="?", metavar="FORMULA", help='such as "default ~ ."')

    sub = command("blank", _blank, "Write a workbook that fits whatever table is pasted into it.")
    sub.add_argument("--model", metavar="NAME", help="a model of an outcome with two values, by default logit")
    sub.add_argument("--rows", type=int, metavar="N", help="room for this many rows, by default 2000")
    sub.add_argument("--predictors", type=int, metavar="N", help="this many terms after dummies, by default 30")
    sub.add_argument("--columns", type=int, metavar="N", help="and this many columns, by default 40 or the terms + 1")

    summary = "Recalculate a workbook, compare it with its stored values and with Python, and lint it for Excel."
    sub = command("check", _api("check"), summary)
    sub.add_argument("path", metavar="FILE", help="a workbook that xlbuild wrote")
    sub.add_argument("--engine", choices=["ironcalc", "libreoffice", "gnumeric"])

    sub = command("score", _score, "Score new data with a workbook, as it was last saved.")
    sub.add_argument("workbook", metavar="WORKBOOK", help="a fitted workbook or a scorecard")
    sub.add_argument("data", metavar="DATA", help="a data file, which needs no outcome")
    sub.add_argument("-o", "--output", metavar="FILE", help="the CSV to write, by default DATA-scores.csv")
    sub.add_argument("--sql", metavar="FILE", help="write a scorecard as one SELECT")
    sub.add_argument("--table", metavar="NAME", help="the table that it selects from, by default applicants")
    sub.add_argument("--report", metavar="FILE", help="write a workbook that monitors a scorecard on this data")
    sub.add_argument("--force", action="store_true", help="replace files that exist")

    sub = command("class", _api("make_class"), "Make a worksheet and a key for each student, on a sample of their own.")
    sub.add_argument("path", metavar="RECIPE", help="a .toml recipe, or a data file")
    sub.add_argument("formula", nargs="?", metavar="FORMULA", help="the model, after a data file")
    sub.add_argument("--roster", metavar="FILE", help="id,name, or a Canvas or Moodle export")
    sub.add_argument("-o", "--output", metavar="FOLDER", help="by default class")
    sub.add_argument("--add", action="store_true", help="the roster holds only late students of the folder's class")

    sub = command("grade", _api("grade"), "Mark a class's submissions, and write grades, feedback and a gradebook.")
    sub.add_argument("folder", metavar="FOLDER", help="the folder that xlbuild class wrote")
    sub.add_argument("submissions", metavar="SUBMISSIONS", help="a folder, or the course site's zip")
    sub.add_argument("-o", "--output", metavar="FOLDER", help="by default marks")
    sub.add_argument("--gradebook", metavar="FILE", help="Canvas's or Moodle's file, to fill in a copy of")
    sub.add_argument("--assignment", metavar="NAME", help="the column of a Canvas gradebook")
    sub.add_argument("--force", action="store_true", help="replace results that are not this class's")

    if any(word in commands.choices for word in words):
        _add_options(commands.choices["example"], "build")
        _add_options(commands.choices["build"], "build")
        _add_options(commands.choices["scorecard"], "build")
        _add_options(commands.choices["blank"], "build", ["output", "force"])
        _add_options(commands.choices["class"], "class")
        from xlbuild.recipe import FOR_NEW_DATA

        _add_options(commands.choices["score"], "build", FOR_NEW_DATA)
    return top


def _add_options(sub: ArgumentParser, command: str, keys: Collection[str] = ()) -> None:
    """Those of the recipe's keys that are flags of `command`: all of them, unless `keys` names some."""
    from xlbuild.recipe import OPTIONS

    default = OPTIONS["model"].default
    families = listed((f"{name} (the default)" if name == default else name for name in FAMILIES), "or", len(FAMILIES))
    for key in keys or OPTIONS:
        option = OPTIONS[key]
        if not option.is_flag_of(command):
            continue
        flags = ["-o", "--output"] if key == "output" else [f"--{key.replace('_', '-')}"]
        text = option.class_help if command == "class" and option.class_help else option.help
        if option.metavar is None:
            sub.add_argument(*flags, action="store_const", const=True, help=text)
        elif option.repeats:
            entry, text = _column_and_level if key == "reference" else str, f"{text}; may be repeated"
            sub.add_argument(*flags, metavar=option.metavar, action="append", type=entry, help=text)
        else:
            sub.add_argument(*flags, metavar=option.metavar, help=text.replace("{families}", families))


def _column_and_level(pair: str) -> tuple[str, str]:
    column, sign, level = pair.partition("=")
    if not sign:
        raise ArgumentTypeError(f"it takes COLUMN=LEVEL, such as region=North, not {quoted(pair)}")
    return column, level


def _api(name: str) -> Callable[..., object]:
    return lambda **given: getattr(xlbuild, name)(**given)


def _example(listing: bool, name: str = examples.DEFAULT, output: str = "", **given: Any) -> object:
    if listing:
        return "\n".join(f"{name:<18}{title}" for name, title in examples.titles().items())
    return xlbuild.build(examples.recipe_path(name), output=output or Path("output", f"{name}.xlsx"), **given)


def _init(progress: Report, **given: Any) -> str:
    recipe = examples.copy_example(**given)
    return f'Wrote {recipe} and its data. Edit them, then run: xlbuild build "{recipe}"'


def _score(data: str, output: str = "", **given: Any) -> object:
    return xlbuild.score(data=data, output=output or f"{Path(data).stem}-scores.csv", **given)


def _blank(progress: Report, output: str = "", **given: Any) -> str:
    output = output or "paste-your-data.xlsx"
    progress("Writing", None)
    xlbuild.save_blank(output, **given)
    return f"Wrote {output}"
