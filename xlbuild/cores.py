"""Using the processor's cores."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from functools import cache
from typing import TypeVar, cast

from threadpoolctl import ThreadpoolController

MOST_THREADS = 8  # beyond it they wait for memory
Item = TypeVar("Item")
Result = TypeVar("Result")


def one_blas_thread() -> AbstractContextManager[object]:
    """Our matrices are thin, so BLAS's own threads gain little. On a busy machine they cost a hundredfold."""
    return cast(AbstractContextManager[object], _controller().limit(limits=1, user_api="blas"))


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterable[Result]:
    """In order. It pays where `work` is mostly numpy, which lets go of the interpreter."""
    if (count := min(len(items), os.cpu_count() or 1, MOST_THREADS)) == 1:
        return map(work, items)
    with ThreadPoolExecutor(count) as pool:  # a run of items each, since every hand-over costs
        runs = (items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count))
        return [result for run in pool.map(lambda run: list(map(work, run)), runs) for result in run]
