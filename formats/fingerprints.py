"""Numbers in `run.json` that tell whether an input is still what the run read, in any order and any shards."""

import zlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import views_of
from keymatch.schemas.tables.corpus import FIELDS

if TYPE_CHECKING:  # It loads Beam, which a small call does without.
    from keymatch.formats.sources import Split


def total(numbers: Iterable[int]) -> str:
    return f"{sum(numbers) % (1 << 32):08x}"


def files_stamp(split: "Split") -> int:
    """Of the names, sizes and times of the files that begin in the split; the same after their folder has moved."""
    begun = (part.file for part in split.parts if not part.start)
    return sum(zlib.crc32(f"{file.name} {file.size} {file.modified}".encode()) for file in begun)


def checksums_of(records: pa.Table) -> dict[str, int]:
    """Apart, because a result of keymatch 0.1.0 has only that of the "texts"."""
    named = [pc.binary_join_element_wise(name, records[name].cast(pa.string()), "=") for name in FIELDS]
    return {
        "texts": _checksum(records["id"], records["text"]),
        "fields": _checksum(records["id"], pc.binary_join_element_wise(*(one.fill_null("") for one in named), "")),
    }


def _checksum(ids: pa.ChunkedArray, values: pa.ChunkedArray) -> int:
    """Of the records that have a value."""
    if not pc.all(has_value := pc.not_equal(values, "")).as_py():
        ids, values = ids.filter(has_value), values.filter(has_value)
    return sum(map(zlib.crc32, views_of(values), map(zlib.crc32, views_of(ids))))
