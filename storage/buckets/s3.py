"""S3 through one client. Beam's file system makes a new one for each operation, at many times its cost."""

import contextlib
import io
from collections.abc import Iterator, Sequence

from apache_beam.io.aws.clients.s3.boto3_client import Client
from apache_beam.options.pipeline_options import PipelineOptions
from botocore.exceptions import ClientError, NoCredentialsError

from keymatch.storage.buckets.base import Buckets, Entry, refusal, split

_DELETES_PER_REQUEST = 1000


@contextlib.contextmanager
def _asking(path: str, *harmless: int) -> Iterator[None]:
    """Other faults stay as they are, so that no reader takes a failing service for a damaged file."""
    try:
        yield
    except NoCredentialsError as error:
        raise refusal(401, path, str(error)) from None
    except ClientError as error:
        status = error.response["ResponseMetadata"]["HTTPStatusCode"]
        if status in harmless:
            return
        if status in (401, 403, 404):
            raise refusal(status, path, error.response["Error"].get("Message", "")) from None
        raise


def _named(path: str) -> dict[str, str]:
    return dict(zip(("Bucket", "Key"), split(path), strict=True))


class S3(Buckets):
    def __init__(self, options: PipelineOptions) -> None:
        self._client = Client(options).client  # Beam turns its --s3_… options into boto3's.

    def entry(self, path: str) -> Entry:
        with _asking(path):
            found = self._client.head_object(**_named(path))
        return Entry(path, found["ContentLength"], found["LastModified"].timestamp())

    def entries(self, prefix: str) -> list[Entry]:
        bucket, name = split(prefix)
        with _asking(prefix, 404):
            return [
                Entry(f"s3://{bucket}/{found['Key']}", found["Size"], found["LastModified"].timestamp())
                for page in self._client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=name)
                for found in page.get("Contents", ())
            ]
        return []

    def read(self, path: str) -> bytes:
        with _asking(path):
            return self._client.get_object(**_named(path))["Body"].read()

    def read_range(self, path: str, start: int, stop: int) -> bytes:
        with _asking(path, 416):
            return self._client.get_object(**_named(path), Range=f"bytes={start}-{stop - 1}")["Body"].read()
        return b""

    def write(self, path: str, content: bytes) -> None:
        with _asking(path):
            self._client.upload_fileobj(io.BytesIO(content), **_named(path))

    def write_if_absent(self, path: str, content: bytes) -> None:
        with _asking(path, 409, 412):
            self._client.put_object(**_named(path), Body=content, IfNoneMatch="*")

    def copy(self, source: str, target: str) -> None:
        with _asking(source):
            self._client.copy_object(**_named(target), CopySource=_named(source))

    def remove(self, paths: Sequence[str]) -> None:
        bucket = split(paths[0])[0]
        for start in range(0, len(paths), _DELETES_PER_REQUEST):
            batch = {"Objects": [{"Key": split(path)[1]} for path in paths[start : start + _DELETES_PER_REQUEST]]}
            with _asking(paths[start]):
                failures = self._client.delete_objects(Bucket=bucket, Delete=batch).get("Errors", ())
            for failure in failures:
                status = 403 if failure["Code"] == "AccessDenied" else 500
                raise refusal(status, f"s3://{bucket}/{failure['Key']}", failure["Message"])
