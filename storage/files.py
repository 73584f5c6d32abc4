"""The few file operations that jobs need, on a disk or an object store. A path here is never a pattern."""

import contextlib
import io
import os
import posixpath
import shutil
import sys
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa
from apache_beam.io.filesystems import FileSystems

from keymatch.schemas.errors import OutputError
from keymatch.storage.buckets.base import Entry, split
from keymatch.storage.buckets.clients import buckets_of, check_scheme
from keymatch.storage.buckets.ranges import RangeReader

_READ_AHEAD = 1 << 20


def is_local(path: str) -> bool:
    return FileSystems.get_scheme(path) is None


def absolute(path: str) -> str:
    """Workers do not share the launcher's working directory. Refuses a file system that is not installed."""
    if is_local(path):
        return os.path.abspath(path)
    check_scheme(path)
    return path.rstrip("/")


def join(folder: str, *names: str) -> str:
    return (os.path if is_local(folder) else posixpath).join(folder, *names)


def exists(path: str) -> bool:
    """An object store has no folders, so there only an object exists."""
    if is_local(path):
        return os.path.exists(path)
    try:
        return bool(split(path)[1] and entry(path))
    except FileNotFoundError:
        return False


def entry(path: str) -> Entry:
    if not is_local(path):
        return buckets_of(path).entry(path)
    status = os.stat(path) if os.path.exists(path) else os.lstat(path)  # A broken link fails only when it is read.
    return Entry(path, status.st_size, status.st_mtime)


def open_binary(path: str) -> BinaryIO:
    """For many small reads in a row."""
    return open(path, "rb") if is_local(path) else io.BufferedReader(RangeReader(buckets_of(path), path), _READ_AHEAD)


def open_for_arrow(path: str) -> pa.NativeFile:
    """A local file is mapped, so that Arrow reads it without a copy and without the GIL.

    Of an object, each read fetches just its range; that it is missing shows only at the first.
    """
    return pa.memory_map(path) if is_local(path) else pa.PythonFile(RangeReader(buckets_of(path), path), "r")


def read_bytes(path: str) -> bytes:
    return Path(path).read_bytes() if is_local(path) else buckets_of(path).read(path)


def read_if_present(path: str) -> bytes | None:
    try:
        return read_bytes(path)
    except (FileNotFoundError, NotADirectoryError):
        return None


@contextlib.contextmanager
def create(path: str, make_folder: bool = True) -> Iterator[BinaryIO]:
    """The file appears whole or not at all, also when two workers write it at once."""
    if is_local(path):
        if make_folder:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        with _draft_of(path) as draft:
            with open(draft, "wb") as file:
                yield file
            os.replace(draft, path)
        return
    content = io.BytesIO()
    yield content
    buckets_of(path).write(path, content.getvalue())


@contextlib.contextmanager
def _draft_of(path: str) -> Iterator[str]:
    draft = f"{path}.{uuid.uuid4().hex}.draft"
    try:
        yield draft
    finally:
        remove([draft])


def move(source: str, target: str) -> None:
    if is_local(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.move(source, target)
    else:
        copy(source, target)
        remove([source])


def copy(source: str, target: str) -> None:
    """Within one file system, for a source that never changes. The target appears whole."""
    if not is_local(target):
        buckets_of(target).copy(source, target)
        return
    with _draft_of(source) as draft:
        try:
            os.link(source, draft)
        except OSError:  # Memory sticks and many network drives have no hard links.
            shutil.copyfile(source, draft)
        move(draft, target)


def list_files(folder: str) -> list[str]:
    """All files below a folder, sorted; none if it does not exist."""
    if is_local(folder):
        return sorted(os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return [found.path for found in list_entries(folder)]


def list_entries(folder: str) -> list[Entry]:
    """The same, with their sizes and times."""
    if is_local(folder):
        return list(map(entry, list_files(folder)))
    return sorted(buckets_of(folder).entries(join(folder, "")))


def remove(paths: Sequence[str]) -> None:
    """Removes those of the files that exist. All are on disk, or in one bucket."""
    if paths and not is_local(paths[0]):
        buckets_of(paths[0]).remove(paths)
        return
    for path in paths:
        with contextlib.suppress(FileNotFoundError):
            os.remove(path)


def remove_folder(folder: str) -> None:
    if not is_local(folder):
        remove(list_files(folder))
        return
    # Renamed first, so that a thread that is still at work cannot add to it.
    doomed = f"{folder}.removed"
    shutil.rmtree(doomed, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.rename(folder, doomed)
    with ThreadPoolExecutor() as pool:  # Freeing gigabytes of cached pages takes seconds.
        pool.map(os.remove, list_files(doomed))
    shutil.rmtree(doomed, ignore_errors=True)


def remove_if_empty(folder: str) -> None:
    if is_local(folder):
        with contextlib.suppress(OSError):
            os.rmdir(folder)


@contextlib.contextmanager
def exclusive(folder: str) -> Iterator[None]:
    """Makes and locks a local folder, where the system has locks. The lock ends with the process."""
    if sys.platform == "win32" or not is_local(folder):
        yield
        return
    import fcntl

    try:
        if is_new := not os.path.exists(folder):
            os.makedirs(folder, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise OutputError(f"cannot write to {folder}: {error.strerror}") from None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        raise OutputError(f"another run is writing to {folder}; wait for it, or choose another folder") from None
    except OSError:  # A network drive without locks.
        pass
    try:
        yield
    finally:
        if is_new:
            remove_if_empty(folder)
        os.close(descriptor)
