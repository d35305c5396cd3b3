"""What the benchmarks share: the clock, the table, and simulated data."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parent.parent
XLBUILD = [sys.executable, "-m", "xlbuild"]
HEADER = "| Work | xlbuild | Peer | Its time | Its time ÷ ours | Note |\n|---|--:|---|--:|--:|---|"
# Measured from a small parent, since a child starts with its parent's peak.
_METER = "import os, sys; pid = os.spawnv(os.P_NOWAIT, sys.argv[1], sys.argv[1:]); _, s, u = os.wait4(pid, 0); "
_METER += "print(u.ru_maxrss); sys.exit(s != 0)"


def best(work: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        start = time.perf_counter()
        work()
        return time.perf_counter() - start

    first = once()
    return min([first, *(once() for _ in range(repeats - 1 if first < 4 else 0))])


def process(*command: object) -> tuple[float, float]:
    """The best time, and the peak memory in MB."""
    words, peaks = [sys.executable, "-S", "-c", _METER, *map(str, command)], []
    seconds = best(lambda: peaks.append(subprocess.run(words, capture_output=True, check=True).stdout), 5)
    return seconds, int(peaks[0].split()[-1]) / 1024


def report(work: str, ours: float, peer: str, theirs: float, note: str = "") -> None:
    print(f"| {work} | {ours:.3g} s | {peer} | {theirs:.3g} s | {theirs / ours:.2f} | {note} |", flush=True)


def simulated(rows: int, numbers: int, outcomes: int = 2, categories: int = 0) -> pd.DataFrame:
    """Normal numbers, and categories of four levels each."""
    random = np.random.default_rng(rows + numbers)
    frame = pd.DataFrame(random.normal(size=(rows, numbers)).round(3)).add_prefix("x")
    latent = frame @ random.normal(0, numbers**-0.5, numbers) + random.logistic(size=rows)
    frame["y"] = pd.qcut(latent, outcomes, labels=False)
    levels = ["East", "North", "South", "West"]
    return frame.assign(**{f"region{number}": random.choice(levels, rows) for number in range(categories)})
