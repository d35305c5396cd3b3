"""The process behind `xlbuild` and `python -m xlbuild`."""

import gc
import os
import sys

from xlbuild.cli import main


def run() -> None:
    # A short run makes few cycles, and looking for them among all that pandas imports is slow.
    gc.disable()
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # xlbuild has threads of its own, and these are slow to start
    status = main(sys.argv[1:])
    gc.freeze()
    sys.exit(status)


if __name__ == "__main__":
    run()
