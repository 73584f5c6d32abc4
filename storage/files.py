"""The few file operations that jobs need, on any Beam file system. A path here is never a pattern."""

import contextlib
import glob
import importlib.util
import io
import os
import shutil
import sys
import uuid
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import BinaryIO

import pyarrow as pa
from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions

from keymatch.schemas.errors import OutputError, UsageError
from keymatch.storage.s3_clients import share_clients

# For each scheme, keymatch's extra and a module that it brings.
_EXTRAS = {"s3": ("aws", "boto3"), "gs": ("gcp", "google.cloud.storage")}

# Beam's S3 client refuses to work without options, which only a pipeline sets.
if FileSystems._pipeline_options is None:
    FileSystems.set_options(PipelineOptions([]))
share_clients()


def is_local(path: str) -> bool:
    return FileSystems.get_scheme(path) is None


def absolute(path: str) -> str:
    """Workers do not share the launcher's working directory. Refuses a file system that is not installed."""
    if is_local(path):
        return os.path.abspath(path)
    scheme = FileSystems.get_scheme(path)
    if scheme in _EXTRAS and not _is_installed(_EXTRAS[scheme][1]):
        raise UsageError(f'{path} needs an extra: run pip install ".[{_EXTRAS[scheme][0]}]" in the keymatch folder')
    try:
        FileSystems.get_filesystem(path)
    except ValueError:
        raise UsageError(f"{path}: Beam has no file system for {scheme}://") from None
    return path.rstrip("/")


def _is_installed(module: str) -> bool:
    try:
        return importlib.util.find_spec(module) is not None
    except ModuleNotFoundError:  # of its parent package
        return False


def open_binary(path: str) -> BinaryIO:
    return FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)


def open_for_arrow(path: str) -> pa.NativeFile:
    """A local file is mapped, so that Arrow reads it without a copy and without the GIL."""
    if is_local(path):
        return pa.memory_map(path)
    file = open_binary(path)
    # Arrow asks for the ranges that it needs; Beam's buffer would fetch 16 MB for each.
    return pa.PythonFile(file.detach() if isinstance(file, io.BufferedReader) else file, "r")


def read_bytes(path: str) -> bytes:
    with open_binary(path) as file:
        return file.read()


def read_if_present(path: str) -> bytes | None:
    return read_bytes(path) if FileSystems.exists(path) else None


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
    # An object appears when it is closed, also after an error, so nothing is sent before all is known.
    content = io.BytesIO()
    yield content
    target = _draft_name(path) if FileSystems.get_filesystem(path).has_dirs() else path
    with FileSystems.create(target, compression_type=CompressionTypes.UNCOMPRESSED) as remote:
        remote.write(content.getvalue())
    if target != path:
        move(target, path)


def _draft_name(path: str) -> str:
    return f"{path}.{uuid.uuid4().hex}.draft"


@contextlib.contextmanager
def _draft_of(path: str) -> Iterator[str]:
    draft = _draft_name(path)
    try:
        yield draft
    finally:
        remove([draft])


def move(source: str, target: str) -> None:
    if is_local(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        shutil.move(source, target)
    else:
        FileSystems.rename([source], [target])


def copy(source: str, target: str) -> None:
    """Within one file system, for a source that never changes. The target appears whole."""
    if not is_local(target):
        # Beam's S3 file system returns its errors, where the others raise them.
        for _, _, error in FileSystems.copy([source], [target]) or ():
            if error:
                raise OSError(f"cannot copy {source} to {target}: {error}")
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
    return sorted(file.path for file in FileSystems.match([f"{glob.escape(folder)}/**"])[0].metadata_list)


def remove(paths: Sequence[str]) -> None:
    """Removes those of the files that exist."""
    if paths and not is_local(paths[0]):
        # Of the object stores, only Google's takes these for patterns.
        FileSystems.delete([glob.escape(path) if path.startswith("gs://") else path for path in paths])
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
