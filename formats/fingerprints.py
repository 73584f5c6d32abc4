"""Numbers in `run.json` that tell whether an input is still what the run read, in any order and any shards."""

import zlib
from collections.abc import Iterable

import pyarrow as pa

from keymatch.algorithms.arrays import views_of
from keymatch.formats.sources import Split


def total(numbers: Iterable[int]) -> str:
    return f"{sum(numbers) % (1 << 32):08x}"


def files_stamp(split: Split) -> int:
    """Of the names, sizes and times of the files that begin in the split; the same after their folder has moved."""
    begun = (part.file for part in split.parts if not part.start)
    return sum(zlib.crc32(f"{file.name} {file.size} {file.modified}".encode()) for file in begun)


def texts_checksum(records: pa.Table) -> int:
    return sum(map(zlib.crc32, views_of(records["text"]), map(zlib.crc32, views_of(records["id"]))))
