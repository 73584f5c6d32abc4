"""Gives the threads of a process one client for each object store."""

import importlib
import os
import threading

from apache_beam.io.filesystems import FileSystems
from apache_beam.options.pipeline_options import PipelineOptions

from keymatch.schemas.errors import UsageError
from keymatch.storage.buckets.base import Buckets

# For each scheme: its module and class, and keymatch's extra that they need.
_OWN = {"s3": ("s3", "S3", "aws"), "gs": ("gcs", "Gcs", "gcp")}
_LOCK = threading.Lock()
_latest: dict[str, tuple[object, Buckets]] = {}


def check_scheme(path: str) -> None:
    """Makes no client, and so looks for no credentials."""
    _kind_of(path)


def buckets_of(path: str) -> Buckets:
    # Where a pipeline, or a worker as it starts, leaves options such as an endpoint. Beam has no accessor.
    options = FileSystems._pipeline_options
    # Processes may not share a client, and the environment too can hold an endpoint and keys.
    environment = {name: os.environ[name] for name in os.environ if name.startswith(("AWS_", "STORAGE_"))}
    scheme, surroundings = FileSystems.get_scheme(path), (os.getpid(), options, environment)
    with _LOCK:
        if scheme not in _latest or _latest[scheme][0] != surroundings:
            _latest[scheme] = surroundings, _kind_of(path)(options or PipelineOptions([]))
        return _latest[scheme][1]


def _kind_of(path: str) -> type[Buckets]:
    scheme = FileSystems.get_scheme(path)
    if scheme in _OWN:
        module, name, extra = _OWN[scheme]
        try:
            return getattr(importlib.import_module(f"{__package__}.{module}"), name)
        except ImportError:
            raise UsageError(f'{path} needs an extra: run pip install ".[{extra}]" in the keymatch folder') from None
    try:
        has_folders = FileSystems.get_filesystem(path).has_dirs()
    except ValueError:
        raise UsageError(f"{path}: Beam has no file system for {scheme}://") from None
    if has_folders:
        raise UsageError(f"{path}: keymatch works on disks and object stores, and {scheme}:// is neither")
    return Buckets
