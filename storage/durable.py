"""Writing that a commit can rest on: it outlasts a power cut, and of two writers only one wins."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import BinaryIO

from keymatch.storage import files
from keymatch.storage.buckets.clients import buckets_of

SCHEMES = None, "s3", "gs"


@contextlib.contextmanager
def create(path: str) -> Iterator[BinaryIO]:
    with files.create(path) as file:
        yield file
        if files.is_local(path):
            file.flush()
            os.fsync(file.fileno())


def sync_folder(folder: str) -> None:
    """Makes the names of a local folder's files last."""
    if files.is_local(folder) and sys.platform != "win32" and os.path.isdir(folder):
        descriptor = os.open(folder, os.O_RDONLY)
        with contextlib.suppress(OSError):  # Some network drives refuse.
            os.fsync(descriptor)
        os.close(descriptor)


def create_if_absent(path: str, content: bytes) -> None:
    """Does nothing if the file exists. The caller reads it back, which also settles a request that was sent twice."""
    if not files.is_local(path):
        buckets_of(path).write_if_absent(path, content)
        return
    draft = f"{path}.{os.urandom(8).hex()}.draft"
    try:
        with create(draft) as file:
            file.write(content)
        try:
            os.link(draft, path)
        except OSError:
            if not os.path.exists(path):  # A drive without hard links has only the store's lock.
                os.replace(draft, path)
        sync_folder(os.path.dirname(path))
    finally:
        files.remove([draft])
