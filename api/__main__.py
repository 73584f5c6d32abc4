"""The command as a process of its own."""

import gc
import io
import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

from keymatch.cli import main

_UNUSED = "IPython", "pandas", "pymongo", "apache_beam.io.gcp.bigquery"


class _LeanFinder(PathFinder):
    """Hides modules that no command uses. Beam and Arrow import them if they can, which may take a second."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return None if name in _UNUSED else super().find_spec(name, path, target)


def run() -> int:
    # Beam and numba create a million objects that live to the end. Searching them for cycles, again and again and
    # then at exit, would take a second.
    gc.set_threshold(500_000)
    # A thread that comes back from a kernel waits this long for one that runs Python.
    sys.setswitchinterval(0.001)
    # Beam's threads already use every core; those of BLAS would only spin beside them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.meta_path[:] = [_LeanFinder if finder is PathFinder else finder for finder in sys.meta_path]
    if isinstance(sys.stdout, io.TextIOWrapper):  # Not every terminal or log file can hold every letter.
        sys.stdout.reconfigure(errors="backslashreplace")
    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    sys.exit(run())
