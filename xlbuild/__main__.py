"""The process behind `xlbuild` and `python -m xlbuild`: its standard streams, and its signals."""

import errno
import gc
import os
import signal
import sys
from contextlib import suppress
from typing import Any, TextIO

from xlbuild.cli import main

_NOBODY_READS = (errno.EPIPE, errno.EINVAL, errno.EBADF)  # Windows calls a broken pipe an invalid argument
_REQUESTS_TO_STOP = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def run() -> None:
    # A short run makes few cycles, and looking for them among all that pandas imports is slow.
    gc.disable()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # xlbuild has threads of its own, and these are slow to start
    sys.stdout, sys.stderr = _Output(sys.stdout, 1), _Output(sys.stderr, 2)
    for number in _REQUESTS_TO_STOP:
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _stop)
    status = main(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


class _Output:
    """A standard stream that may be closed, or lose its reader, without harm to the work or to its exit status."""

    def __init__(self, stream: TextIO | None, descriptor: int) -> None:
        self._descriptor = descriptor
        if stream is None:
            self._discard()  # or the next file to be opened would take its place, and its messages
        self._stream = stream or os.fdopen(descriptor, "w", closefd=False)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        try:
            self._stream.write(text)
            self._stream.flush()  # now, while a failure can still be caught
        except OSError as error:
            if error.errno not in _NOBODY_READS:
                raise
            self._discard()
        return len(text)

    def _discard(self) -> None:
        if (nowhere := os.open(os.devnull, os.O_WRONLY)) != self._descriptor:
            os.dup2(nowhere, self._descriptor)
        os.set_inheritable(self._descriptor, True)


def _stop(number: int, frame: object) -> None:
    """By an exception, so that drafts and scratch folders are removed on the way out."""
    for each in _REQUESTS_TO_STOP:
        signal.signal(each, signal.SIG_IGN)
    try:
        import psutil

        for child in psutil.Process().children(recursive=True):  # first, since they write in those folders
            with suppress(psutil.Error):
                child.kill()
    finally:
        sys.exit(128 + number)


if __name__ == "__main__":
    run()
