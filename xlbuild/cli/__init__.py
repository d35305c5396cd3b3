"""The command line: it parses, calls the Python API, and prints what that returns."""

import sys

from xlbuild.cli.commands import parser
from xlbuild.errors import InputError, OptionError, quoted
from xlbuild.progress import reporting

DONE, CHECK_FAILED, BAD_INPUT, INTERRUPTED = 0, 1, 2, 130


def main(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):  # for a console that lacks a label's letters, or a name that is not text
            stream.reconfigure(errors="replace")
    arguments, extra = parser(words).parse_known_args(_with_codes_attached(words))
    given = {key: value for key, value in vars(arguments).items() if value is not None and key != "run"}
    if "reference" in given:
        given["reference"] = dict(given["reference"])
    try:
        if extra:
            raise OptionError(f"{quoted(' '.join(extra))} is not understood. Put a formula in quotes, or see --help.")
        with reporting() as progress:
            result = arguments.run(progress=progress, **given)
        print(result)
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    return DONE if getattr(result, "passed", True) else CHECK_FAILED


def _with_codes_attached(words: list[str]) -> list[str]:
    """argparse would take the value in `--missing -999,refused` for a flag."""
    joined: list[str] = []
    for word in words:
        if joined[-1:] == ["--missing"] and not word.startswith("--"):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
