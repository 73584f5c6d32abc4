"""What every object store offers, here through whichever Beam file system serves the path."""

import errno
import glob
import os
from collections.abc import Sequence
from typing import NamedTuple

from apache_beam.io.filesystem import CompressionTypes
from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions


class Entry(NamedTuple):
    path: str
    size: int
    modified: float
    # Stored with `Content-Encoding: gzip`, whatever its name. Its size and its ranges are those of the packed bytes.
    is_packed: bool = False


class Buckets:
    """On s3:// and gs://, a missing object raises FileNotFoundError, and a missing permission PermissionError."""

    def __init__(self, options: PipelineOptions) -> None:
        """Beam hands the options to its file systems itself."""

    def entry(self, path: str) -> Entry:
        if not FileSystems.exists(path):
            raise refusal(404, path)
        file = FileSystems.get_filesystem(path).metadata(path)
        return Entry(path, file.size_in_bytes, file.last_updated_in_seconds)

    def entries(self, prefix: str) -> list[Entry]:
        found = FileSystems.match([f"{glob.escape(prefix)}**"])[0].metadata_list
        return [Entry(file.path, file.size_in_bytes, file.last_updated_in_seconds) for file in found]

    def read(self, path: str) -> bytes:
        return self.read_range(path, 0, self.entry(path).size)

    def read_range(self, path: str, start: int, stop: int) -> bytes:
        """Of the bytes as they are stored; fewer, or none, at the object's end."""
        with FileSystems.open(path, compression_type=CompressionTypes.UNCOMPRESSED) as file:
            file.seek(start)
            return file.read(stop - start)

    def write(self, path: str, content: bytes) -> None:
        with FileSystems.create(path, compression_type=CompressionTypes.UNCOMPRESSED) as file:
            file.write(content)

    def write_if_absent(self, path: str, content: bytes) -> None:
        raise NotImplementedError("Beam's file systems have no conditional write")

    def copy(self, source: str, target: str) -> None:
        self.write(target, self.read(source))

    def remove(self, paths: Sequence[str]) -> None:
        FileSystems.delete([path for path in paths if FileSystems.exists(path)])


def split(path: str) -> tuple[str, str]:
    """The bucket, and the object's name."""
    bucket, _, name = path.partition("://")[2].partition("/")
    return bucket, name


def refusal(status: int, path: str, reason: str = "") -> OSError:
    """For an HTTP status, the error that a local file would give."""
    number = {401: errno.EACCES, 403: errno.EACCES, 404: errno.ENOENT}.get(status, errno.EIO)
    return OSError(number, os.strerror(number) + (f" ({' '.join(reason.split())})" if reason else ""), path)
