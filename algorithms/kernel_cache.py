"""Checksums for the machine code that numba keeps on disk. numba has none, and would run damaged code."""

import functools
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import xxhash
from numba.core import event

_FILES_BY_KERNEL: dict[Any, tuple[Path, str]] = {}


def guard_cache(compiled: Any) -> None:
    """Deletes damaged files before numba reads them, so that it compiles anew, and sums those that it writes."""
    folder = Path(compiled.stats.cache_path)
    _delete_damaged(folder)
    _FILES_BY_KERNEL[compiled] = folder, f"*.{compiled.py_func.__name__}-*.nb[ic]"


@functools.cache
def _delete_damaged(folder: Path) -> None:
    """A kernel has one index, `name.nbi`, which numbers its files of code, `name.1.nbc` and so on."""
    for path in list(folder.glob("*.nb[ic]")):
        if not _is_whole(path):
            # Code goes with its index, or a new index could give its number to other argument types.
            for damaged in (*folder.glob(f"{path.stem}.*.nbc"), path):
                damaged.unlink(missing_ok=True)


def _is_whole(path: Path) -> bool:
    try:
        return _sum_file(path).read_bytes() == _sum(path)
    except OSError:
        return False


def _sum(path: Path) -> bytes:
    return xxhash.xxh3_64_digest(path.read_bytes())


def _sum_file(path: Path) -> Path:
    return path.with_name(f"{path.name}.sum")


class _Unsummed(threading.local):
    def __init__(self) -> None:
        self.files: list[tuple[Path, str]] = []
        self.lock_depth = 0


_unsummed = _Unsummed()


class _NoteCompiled(event.Listener):
    def on_start(self, started: Any) -> None:
        if files := _FILES_BY_KERNEL.get(started.data["dispatcher"]):
            _unsummed.files.append(files)

    def on_end(self, _: Any) -> None:
        pass


class _SumCompiled(event.Listener):
    """numba writes a kernel's files after compiling it, and before it lets go of its compiler's lock."""

    def on_start(self, _: Any) -> None:
        _unsummed.lock_depth += 1

    def on_end(self, _: Any) -> None:
        _unsummed.lock_depth = max(_unsummed.lock_depth - 1, 0)
        while _unsummed.files and not _unsummed.lock_depth:
            folder, pattern = _unsummed.files.pop()
            for path in list(folder.glob(pattern)):
                with suppress(OSError):  # A file without its sum is only compiled once more.
                    _sum_file(path).write_bytes(_sum(path))


event.register("numba:compile", _NoteCompiled())
event.register("numba:compiler_lock", _SumCompiled())
