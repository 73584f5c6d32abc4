"""Google Cloud Storage through one client. Beam's file system makes a new one for each operation, and reads ahead."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

from apache_beam.io.gcp.gcsio import GcsIO, create_storage_client
from apache_beam.options.pipeline_options import GoogleCloudOptions, PipelineOptions
from google.api_core.exceptions import GoogleAPICallError
from google.cloud.storage.retry import DEFAULT_RETRY

from keymatch.storage.buckets.base import Buckets, Entry, refusal, split


@contextlib.contextmanager
def _asking(path: str, *harmless: int) -> Iterator[None]:
    """Other faults stay as they are, so that no reader takes a failing service for a damaged file."""
    try:
        yield
    except GoogleAPICallError as error:
        if error.code in harmless:
            return
        if error.code in (401, 403, 404):
            raise refusal(error.code, path, error.message) from None
        raise


def _entry(blob: Any) -> Entry:
    path = f"gs://{blob.bucket.name}/{blob.name}"
    return Entry(path, blob.size, blob.updated.timestamp(), blob.content_encoding == "gzip")


class Gcs(Buckets):
    def __init__(self, options: PipelineOptions) -> None:
        self._client = create_storage_client(options, not options.view_as(GoogleCloudOptions).no_auth)
        self._batches = GcsIO(self._client, options)

    def _blob(self, path: str) -> Any:
        bucket, name = split(path)
        return self._client.bucket(bucket).blob(name)

    def entry(self, path: str) -> Entry:
        blob = self._blob(path)
        with _asking(path):
            blob.reload()
        return _entry(blob)

    def entries(self, prefix: str) -> list[Entry]:
        bucket, name = split(prefix)
        with _asking(prefix, 404):
            return list(map(_entry, self._client.list_blobs(bucket, prefix=name)))
        return []

    def read(self, path: str) -> bytes:
        with _asking(path):
            return self._blob(path).download_as_bytes()

    def read_range(self, path: str, start: int, stop: int) -> bytes:
        with _asking(path, 416):
            return self._blob(path).download_as_bytes(start=start, end=stop - 1, raw_download=True, checksum=None)
        return b""

    def write(self, path: str, content: bytes, **condition: int) -> None:
        with _asking(path):
            self._blob(path).upload_from_string(content, "application/octet-stream", retry=DEFAULT_RETRY, **condition)

    def write_if_absent(self, path: str, content: bytes) -> None:
        with _asking(path, 412):
            self.write(path, content, if_generation_match=0)

    def copy(self, source: str, target: str) -> None:
        old, new = self._blob(source), self._blob(target)
        with _asking(source):
            old.bucket.copy_blob(old, new.bucket, new.name, retry=DEFAULT_RETRY)

    def remove(self, paths: Sequence[str]) -> None:
        with _asking(paths[0]):
            outcomes = self._batches.delete_batch(paths)
        for path, status in outcomes:
            if status:
                raise refusal(status, path, f"status {status} on deleting")
