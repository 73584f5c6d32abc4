"""A split's records → batches of clean texts, and the rejects."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator

import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.stages.corpus import Batch, marks_of, sample_of
from keymatch.formats.checks import check_strictly
from keymatch.formats.fingerprints import checksums_of, files_stamp
from keymatch.formats.records import (
    conformed,
    record_sizes,
    schema_of,
    sort_out,
)
from keymatch.formats.sources import Split, even_bounds, read_split
from keymatch.schemas.settings.reading import Collection, ReadSettings


def read_batches(
    split: Split, settings: ReadSettings, marks: bool = False, only_ids: pa.Array | None = None
) -> Iterator[Batch]:
    """At least one batch, even if it is empty."""
    tables, stamp = read_split(split), files_stamp(split)
    facts = {f"{split.collection.side}_columns": [one._asdict() for one in split.taken]} if split.taken else {}
    for batch in batches_of(tables, split.collection, settings, split.batch_bytes, marks, stamp, only_ids):
        yield dataclasses.replace(batch, output=dataclasses.replace(batch.output, facts=facts))


def batches_of(
    tables: Iterable[pa.Table],
    collection: Collection,
    settings: ReadSettings,
    batch_bytes: int,
    marks: bool,
    stamp: int = 0,
    only_ids: pa.Array | None = None,
) -> Iterator[Batch]:
    """Of any reader's tables. `stamp` is that of their files."""
    for number, records in enumerate(_in_batches(tables, collection, batch_bytes)):
        if only_ids is not None:
            records = records.filter(pc.is_in(records["id"], only_ids))
        texts, rejects = sort_out(records, collection, settings.language)
        check_strictly(rejects, settings)
        checksums = {"files": 0 if number else stamp, **checksums_of(texts)}
        found = {"marks": marks_of(texts), "sample": sample_of(texts, collection)} if marks else {}
        yield Batch.of(collection.side, texts, rejects, checksums=checksums, **found)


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
    sizes = record_sizes(table)
    return [table[start:stop] for start, stop in itertools.pairwise(even_bounds(sizes + 1, batch_bytes))]
