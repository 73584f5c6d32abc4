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
    """Apart, because a result of keymatch 0.1.0 has only the first, of the records that have a text."""
    texts = records.select(["id", "text"])
    if pc.any(lacks_text := pc.equal(texts["text"], "")).as_py():
        texts = texts.filter(pc.invert(lacks_text))
    fields = [records[name].cast(pa.string()).fill_null("") for name in ("id", *FIELDS)]
    return {
        "texts": sum(map(zlib.crc32, views_of(texts["text"]), map(zlib.crc32, views_of(texts["id"])))),
        "fields": sum(map(zlib.crc32, pc.binary_join_element_wise(*fields, "\0").cast(pa.binary()).to_pylist())),
    }
