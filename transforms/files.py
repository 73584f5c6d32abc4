"""The few file operations that jobs need, on any Beam file system."""

import contextlib
import os
import shutil
import uuid
from collections.abc import Iterator
from typing import BinaryIO

import pyarrow as pa
from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems


def is_local(path: str) -> bool:
    return FileSystems.get_scheme(path) is None


def absolute(path: str) -> str:
    """Workers do not share the launcher's working directory."""
    return os.path.abspath(path) if is_local(path) else path.rstrip("/")


def open_binary(path: str) -> BinaryIO:
    return FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED)


def open_for_arrow(path: str) -> pa.NativeFile:
    """A local file is mapped, so that Arrow reads it without a copy and without the GIL."""
    return pa.memory_map(path) if is_local(path) else pa.PythonFile(open_binary(path), "r")


def read_bytes(path: str) -> bytes:
    with open_binary(path) as file:
        return file.read()


@contextlib.contextmanager
def create(path: str) -> Iterator[BinaryIO]:
    """The file appears whole or not at all, also when two workers write it at once."""
    draft = f"{path}.{uuid.uuid4().hex}.draft"
    with FileSystems.create(draft, compression_type=CompressionTypes.UNCOMPRESSED) as file:
        yield file
    move(draft, path)


def move(source: str, target: str) -> None:
    if is_local(target):
        os.makedirs(os.path.dirname(target), exist_ok=True)
        os.replace(source, target)
    else:
        FileSystems.rename([source], [target])


def list_files(folder: str) -> list[str]:
    """All files below a folder, sorted; none if it does not exist."""
    if is_local(folder):
        return sorted(os.path.join(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return sorted(file.path for file in FileSystems.match([f"{folder}/**"])[0].metadata_list)


def remove_folder(folder: str) -> None:
    if is_local(folder):
        shutil.rmtree(folder, ignore_errors=True)
    elif paths := list_files(folder):
        FileSystems.delete(paths)


def remove_if_empty(folder: str) -> None:
    if is_local(folder):
        with contextlib.suppress(OSError):
            os.rmdir(folder)
