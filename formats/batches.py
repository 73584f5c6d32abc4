"""A split's records → batches of clean texts, and the rejects."""

import itertools
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.formats.fingerprints import files_stamp, texts_checksum
from keymatch.formats.parts import place
from keymatch.formats.records import (
    conformed,
    schema_of,
    sort_out,
)
from keymatch.formats.sources import Split, even_bounds, read_split
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.reading import Collection, ReadSettings
from keymatch.storage.staging import Result


def read_batches(split: Split, settings: ReadSettings, only_ids: pa.Array | None = None) -> Iterator[Result]:
    """At least one batch, even if it is empty."""
    return batches_of(read_split(split), split.collection, settings, split.batch_bytes, files_stamp(split), only_ids)


def batches_of(
    tables: Iterable[pa.Table],
    collection: Collection,
    settings: ReadSettings,
    batch_bytes: int,
    stamp: int = 0,
    only_ids: pa.Array | None = None,
) -> Iterator[Result]:
    """Of any reader's tables. `stamp` is that of their files."""
    side = collection.side
    for number, records in enumerate(_in_batches(tables, collection, batch_bytes)):
        if only_ids is not None:
            records = records.filter(pc.is_in(records["id"], only_ids))
        texts, rejects = sort_out(records, collection, settings.language)
        if settings.strict and len(rejects):
            first = rejects.slice(0, 1).to_pylist()[0]
            raise InputError(f"{place(first['source'], first['position'])}: {first['reason']} (--strict)")
        size = pc.sum(pc.binary_length(texts["text"]), min_count=0).as_py()
        fingerprint = {"files": 0 if number else stamp, "texts": texts_checksum(texts)}
        yield Result(
            tables={"texts": texts, "catalog": texts.drop_columns("text")},
            outputs={"rejects": rejects},
            facts={"side": side, "rows": len(texts), "bytes": size, "fingerprint": fingerprint},
            counts={f"{side}_records": len(texts), f"{side}_rejects": len(rejects)},
        )


def _in_batches(tables: Iterable[pa.Table], collection: Collection, batch_bytes: int) -> Iterator[pa.Table]:
    schema = schema_of(collection)
    waiting, size = [schema.empty_table()], 0
    for table in tables:
        waiting.append(conformed(table, schema))
        size += waiting[-1].nbytes
        if size > 2 * batch_bytes:
            *full, rest = _cut(waiting, batch_bytes)
            yield from full
            waiting, size = [rest], rest.nbytes
    yield from _cut(waiting, batch_bytes)


def _cut(tables: list[pa.Table], batch_bytes: int) -> list[pa.Table]:
    table = pa.concat_tables(tables)
    sizes = pc.binary_length(table["text"]).fill_null(0).to_numpy()
    return [table[start:stop] for start, stop in itertools.pairwise(even_bounds(sizes + 1, batch_bytes))]
