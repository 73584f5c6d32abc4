"""The command as a process of its own."""

import ctypes
import gc
import io
import os
import sys

from keymatch.cli import main

# glibc's M_TRIM_THRESHOLD, M_TOP_PAD and M_MMAP_THRESHOLD. Else it returns each batch's arrays to the system, which
# clears their pages again for the next batch: a tenth of a run.
_MALLOC = {-1: 256 << 20, -2: 64 << 20, -3: 32 << 20}


def run() -> int:
    # Beam and numba create a million objects that live to the end. Searching them for cycles, again and again and
    # then at exit, would take a second.
    gc.set_threshold(500_000)
    # A thread that comes back from a kernel waits this long for one that runs Python.
    sys.setswitchinterval(0.001)
    # Beam's threads already use every core; those of BLAS would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        for parameter, value in _MALLOC.items():
            mallopt(parameter, value)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal or log file can hold every letter.
        sys.stdout.reconfigure(errors="backslashreplace")
    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(run())
