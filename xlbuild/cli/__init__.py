"""The command line: a thin layer over the Python API. It imports the heavy modules only to use them."""

import sys
from argparse import ArgumentParser

from xlbuild import __version__
from xlbuild.cli import classroom, workbooks
from xlbuild.cli.arguments import BAD_INPUT, INTERRUPTED
from xlbuild.errors import InputError, quoted


def _with_codes_attached(words: list[str]) -> list[str]:
    """argparse would take the value in `--missing -999,refused` for a flag."""
    joined: list[str] = []
    for word in words:
        if joined[-1:] == ["--missing"] and not word.startswith("--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def main(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # for a console that lacks a label's letters, or a name that is not text
            stream.reconfigure(errors="replace")
    arguments, extra = _parser().parse_known_args(_with_codes_attached(words))
    try:
        if extra:
            raise InputError(f"{quoted(' '.join(extra))} is not understood. Put a formula in quotes, or see --help.")
        return int(arguments.run(arguments))
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED


def _parser() -> ArgumentParser:
    parser = ArgumentParser(
        "xlbuild", description="Fit a logit, and write it as a live Excel workbook: every step a formula, Solver ready."
    )
    parser.add_argument("--version", action="version", version=f"xlbuild {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)

    workbooks.add_commands(commands)
    classroom.add_commands(commands)
    return parser
