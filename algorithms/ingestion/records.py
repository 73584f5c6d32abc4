"""Which records are news, where they go, and which links have changed."""

import hashlib
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.algorithms.hashing import string_keys
from keymatch.schemas.tables.corpus import PAIRS
from keymatch.schemas.tables.ingest import CHANGES, FILES


def record_digests(texts: pa.Table) -> Array:
    """They are stored, so they use none of keymatch's own hashes, which may change."""
    columns = (texts[name].fill_null("").cast(pa.binary()).to_pylist() for name in ("id", "language", "group", "text"))
    digests = (hashlib.sha256(b"\0".join(record)).digest()[:8] for record in zip(*columns, strict=True))
    return np.frombuffer(b"".join(digests), "<u8")


def is_in(values: Array | pa.ChunkedArray, others: Array | pa.Array | pa.ChunkedArray) -> Array:
    return np.asarray(pc.is_in(values, pa.array(others) if isinstance(others, np.ndarray) else one_chunk(others)))


class Revision(NamedTuple):
    stays: Array  # per stored record
    enters: Array  # per arrival
    is_outdated: Array  # per arrival: a later one has its id and another text


def revise(stored: pa.Table, arrivals: pa.Table, seen: pa.Table, deleted: pa.Array) -> Revision:
    """For one side. `arrivals` come oldest first, and `seen` are the FILES read before.

    What a file held last time is no news, so a file that grows brings back no deleted or corrected record.
    """
    digests = one_chunk(seen["digests"])
    before = string_keys(seen["source"])[pc.list_parent_indices(digests)] ^ digests.flatten().to_numpy()
    arrived = arrivals["digest"].to_numpy()
    news = np.flatnonzero(~is_in(string_keys(arrivals["source"]) ^ arrived, before))[::-1]
    ids = one_chunk(arrivals["id"].take(news))
    latest = news[pc.index_in(ids, ids).to_numpy()]
    enters, is_outdated = np.zeros((2, len(arrivals)), np.bool_)
    enters[latest], is_outdated[news] = True, arrived[news] != arrived[latest]
    enters &= ~is_in(arrivals["id"], deleted) & ~is_in(arrived, stored["digest"])
    leaves = is_in(stored["id"], deleted) | is_in(stored["id"], arrivals["id"].filter(enters))
    return Revision(~leaves, enters, is_outdated)


def files_read(read: pa.Table, arrivals: pa.Table) -> pa.Table:
    """Adds to each file the digests of its records."""
    owners = pc.index_in(arrivals["source"], one_chunk(read["source"])).to_numpy()
    offsets = offsets_of(np.bincount(owners, minlength=len(read))).astype(np.int32)
    digests = pa.ListArray.from_arrays(offsets, arrivals["digest"].to_numpy()[np.argsort(owners, kind="stable")])
    return read.append_column("digests", digests).cast(FILES)


def files_worth_keeping(known: pa.Table, present: pa.Array, digests: pa.ChunkedArray) -> pa.Table:
    """Those that are still there, or that held a record which is still stored."""
    held, is_kept = one_chunk(known["digests"]), is_in(known["source"], present).copy()
    is_kept[pc.list_parent_indices(held).filter(is_in(held.flatten(), digests))] = True
    return known.filter(is_kept)


def changes_between(before: pa.Table, after: pa.Table) -> pa.Table:
    """From two tables of LINKS. Removals come first, so that applying the rows in order never doubles a link."""
    parts = []
    for change, own, other in (("removed", before, after), ("added", after, before)):
        rows = own.join(other.select(PAIRS.names), PAIRS.names, join_type="left anti", use_threads=False)
        rows = rows.sort_by("document_id")
        parts.append(pa.table([pa.repeat(change, len(rows)), *rows.columns], schema=CHANGES))
    return pa.concat_tables(parts)
