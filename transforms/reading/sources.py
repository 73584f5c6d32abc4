"""Finds a collection's files, cuts them into splits, and reads a split's records."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq
from apache_beam.io.filesystems import FileSystems

from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection
from keymatch.transforms import files

BATCH_BYTES = 8 << 20


@dataclass(frozen=True)
class Split:
    """A piece of work for one reader. Size and time tell a changed file from the one that was read before."""

    collection: Collection
    path: str
    size: int
    modified: float
    row_groups: tuple[int, ...] = ()
    first_row: int = 0


def plan_splits(collection: Collection) -> Iterator[Split]:
    location = files.absolute(collection.location)
    matches = FileSystems.match([location, f"{location}/**"])
    found = [file for match in matches for file in match.metadata_list if not os.path.isdir(file.path)]
    if not found:
        raise InputError(f"no {collection.side}s: {collection.location} does not exist or holds no files")
    for file in found:
        identity = collection, file.path, file.size_in_bytes, file.last_updated_in_seconds
        if not file.path.endswith(".parquet"):
            yield Split(*identity)
            continue
        metadata = pq.read_metadata(files.open_for_arrow(file.path))
        groups, size, first_row, rows = [], 0, 0, 0
        for group in range(metadata.num_row_groups):
            groups.append(group)
            size += metadata.row_group(group).total_byte_size
            rows += metadata.row_group(group).num_rows
            if size >= BATCH_BYTES * 0.75 or group == metadata.num_row_groups - 1:
                yield Split(*identity, tuple(groups), first_row)
                groups, size, first_row = [], 0, rows


def read_split(split: Split) -> pa.Table:
    if split.row_groups:
        return pq.ParquetFile(files.open_for_arrow(split.path)).read_row_groups(split.row_groups, use_threads=False)
    return pa.Table.from_pylist([json.loads(line) for line in files.read_bytes(split.path).splitlines() if line])
