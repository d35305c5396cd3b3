"""Jobs in other processes, each watched, so that one that hangs, swells or crashes costs only itself."""

import gc
import math
import multiprocessing
import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from threading import Lock
from types import ModuleType
from typing import Any, TypeVar

import psutil

from xlbuild.errors import InputError, LimitError

JOBS_WORTH_A_WORKER, WORKERS_MEMORY = 4, 600e6  # bytes, to mark a workbook with the whole of W
MOST_WORKERS = 60  # Windows cannot wait on more
_GLANCE = 0.05  # seconds between looks at the workers

Job = TypeVar("Job")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Limits:
    seconds: float = math.inf
    memory: float = math.inf  # bytes, beyond what a worker needs to start


@dataclass(frozen=True)
class Failure:
    reason: str


def in_workers(
    start: Callable[[], Callable[[Job], Result]], jobs: Sequence[Job], limits: Limits
) -> Iterator[tuple[int, Result | Failure]]:
    """Each job's position and result, as they finish. A worker calls `start` for the function that does one."""
    waiting = deque(enumerate(jobs))
    room = max(1, int(psutil.virtual_memory().available // WORKERS_MEMORY))
    count = min(os.cpu_count() or 1, room, MOST_WORKERS, math.ceil(len(jobs) / JOBS_WORTH_A_WORKER))
    workers: list[_Worker] = []
    try:
        workers += [_Worker(start) for _ in range(count)]
        while workers:
            wait([worker.pipe for worker in workers], _GLANCE)
            for worker in list(workers):
                if (result := worker.outcome(limits)) is _BUSY:
                    continue
                if worker.position is not None:
                    yield worker.position, result
                elif isinstance(result, Failure):
                    raise LimitError("A second Python process could not start. The computer may be short of memory.")
                if waiting and not isinstance(result, Failure):
                    worker.give(*waiting.popleft())
                    continue
                worker.stop()
                workers.remove(worker)
                if waiting:
                    workers.append(_Worker(start))
    finally:
        for worker in workers:
            worker.stop()


_BUSY = object()
_HIDING = Lock()


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Or a spawned process would run the caller's script again. Our workers need nothing from it."""
    with _HIDING:
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = main


class _Worker:
    def __init__(self, start: Callable[[], Callable[[Any], Any]]) -> None:
        context = multiprocessing.get_context("spawn")  # all that Windows has
        self.pipe, theirs = context.Pipe()
        self.process = context.Process(target=_serve, args=(start, theirs), daemon=True)
        with _main_hidden():
            self.process.start()
        theirs.close()
        self.position: int | None = None
        self._since, self._baseline = 0.0, 0

    def give(self, position: int, job: object) -> None:
        self._baseline = self._baseline or self._memory()
        self.position, self._since = position, time.monotonic()
        self.pipe.send(job)

    def outcome(self, limits: Limits) -> Any:
        try:
            if self.pipe.poll():
                result = self.pipe.recv()
                if isinstance(result, InputError):
                    raise result
                return result
        except (EOFError, OSError):
            return Failure("it crashed the process that worked on it")
        if self.position is not None and time.monotonic() - self._since > limits.seconds:
            return Failure(f"it took over {limits.seconds:g} seconds")
        if self.position is not None and self._memory() - self._baseline > limits.memory:
            return Failure(f"it needed over {limits.memory / 1e6:,.0f} MB of memory")
        return _BUSY

    def _family(self) -> list[psutil.Process]:
        """On Windows a virtual environment's Python is a launcher, whose child does the work."""
        with suppress(psutil.Error):
            process = psutil.Process(self.process.pid)
            return [process, *(process.children() if psutil.WINDOWS else [])]
        return []

    def _memory(self) -> int:
        with suppress(psutil.Error):
            return sum(process.memory_info().rss for process in self._family())
        return 0

    def stop(self) -> None:
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()
        self.process.join()
        self.pipe.close()


def _serve(start: Callable[[], Callable[[Any], Any]], pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent stops its workers
    try:
        work = start()
        gc.freeze()
        pipe.send(None)
        while True:
            pipe.send(work(pipe.recv()))
            gc.collect()  # so that one job's memory never counts against the next
    except InputError as error:
        pipe.send(error)
    except (EOFError, BrokenPipeError):
        pass
