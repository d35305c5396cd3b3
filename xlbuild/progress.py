"""A progress bar that shows only on a terminal, and only once work has taken a second."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Timer

PATIENCE = 1.0  # seconds

Progress = Callable[[float], object]  # is told the share that is done
Report = Callable[[str, float | None], None]


def silent(stage: str, share: float | None) -> None:
    """The report of a caller who wants none."""


@contextmanager
def reporting() -> Iterator[Report]:
    """Gives a function to call with the stage and, if it is known, the share of it that is done."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True)
    task = bar.add_task("Starting", total=None)
    timer = Timer(PATIENCE, bar.start)
    timer.start()
    try:
        yield lambda stage, share: bar.update(task, description=stage, completed=share, total=1 if share else share)
    finally:
        timer.cancel()
        timer.join()
        if bar.live.is_started:
            bar.stop()
