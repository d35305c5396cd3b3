import gc
import os

# The workers already fill the cores, and reading a workbook makes millions of objects and no cycles.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(500_000)
