"""Writing that a commit can rest on: it outlasts a power cut, and of two writers only one wins."""

import contextlib
import os
import sys
from collections.abc import Iterator
from typing import BinaryIO

from apache_beam.io.filesystems import FileSystems

from keymatch.storage import files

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
    {None: _on_disk, "s3": _on_s3, "gs": _on_gcs}[FileSystems.get_scheme(path)](path, content)


def _on_disk(path: str, content: bytes) -> None:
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


def _on_s3(path: str, content: bytes) -> None:
    from apache_beam.io.aws.s3io import S3IO, parse_s3_path

    client, (bucket, key) = S3IO(options=FileSystems.get_filesystem(path)._options).client.client, parse_s3_path(path)
    try:
        client.put_object(Bucket=bucket, Key=key, Body=content, IfNoneMatch="*")
    except client.exceptions.ClientError as error:
        if error.response["Error"]["Code"] not in ("PreconditionFailed", "ConditionalRequestConflict"):
            raise OSError(f"cannot write {path}: {error}") from None


def _on_gcs(path: str, content: bytes) -> None:
    from apache_beam.io.gcp.gcsio import parse_gcs_path
    from google.api_core.exceptions import PreconditionFailed

    client, (bucket, key) = FileSystems.get_filesystem(path)._gcsIO().client, parse_gcs_path(path)
    with contextlib.suppress(PreconditionFailed):
        client.bucket(bucket).blob(key).upload_from_string(content, if_generation_match=0)
