"""Which of a delivery's records are news, and which stored ones leave."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.hashing import string_keys
from keymatch.schemas.tables.corpus import FIELDS, KEPT

Values: TypeAlias = Array | pa.Array | pa.ChunkedArray
TEXT_COLUMNS = ["id", "language", "group", "text"]  # all that a digest covers in a store of format 1


def record_digests(texts: pa.Table) -> Array:
    """Of all that a record holds. An empty cell counts like an absent column."""
    values = [texts[name].cast(pa.string()).fill_null("") for name in FIELDS]
    for role in sorted(name for name in texts.column_names if name.startswith(KEPT)):
        cells = texts[role].fill_null("")
        values[-1] = pc.if_else(
            pc.equal(cells, ""), values[-1], pc.binary_join_element_wise(values[-1], role, cells, "\0")
        )
    return digests_of([*texts.select(TEXT_COLUMNS).columns, *values])


def digests_of(columns: Sequence[pa.ChunkedArray]) -> Array:
    """They are stored, so they use none of keymatch's own hashes, which may change."""
    values = (column.fill_null("").cast(pa.binary()).to_pylist() for column in columns)
    digests = (hashlib.sha256(b"\0".join(record)).digest()[:8] for record in zip(*values, strict=True))
    return np.frombuffer(b"".join(digests), "<u8")


def is_in(values: Values, others: Values) -> Array:
    return np.array(pc.is_in(values, pa.array(others) if isinstance(others, np.ndarray) else one_chunk(others)))


def with_source(sources: pa.ChunkedArray, digests: pa.ChunkedArray) -> Array:
    """A key for each digest in its file. They may come as a list per file."""
    if not pa.types.is_list(digests.type):
        return string_keys(sources) ^ digests.to_numpy()
    lists = one_chunk(digests)
    return string_keys(sources)[pc.list_parent_indices(lists)] ^ lists.flatten().to_numpy()


def repeats_in(arrivals: pa.Table) -> Array:
    """Marks the records whose id occurs twice in one file; but not the first, if all are the same."""
    keys, digests = with_source(arrivals["source"], arrivals["id_digest"]), arrivals["digest"].to_numpy()
    firsts = pc.index_in(keys, pa.array(keys)).to_numpy()
    return (firsts != np.arange(len(keys))) | is_in(keys, keys[digests != digests[firsts]])


class Revision(NamedTuple):
    stays: Array  # per stored record
    enters: Array  # per arrival
    is_outdated: Array  # per arrival: a later one has its id and another text


def revise(stored: pa.Table, arrivals: pa.Table, is_news: Array, deleted: pa.Array, is_gone: Array) -> Revision:
    """For one side. `arrivals` come oldest first. Any of them may stand in for a stored record that `is_gone`."""
    is_bereft = is_in(arrivals["id"], stored["id"].filter(is_gone))
    is_bereft &= ~is_in(arrivals["id"], arrivals["id"].filter(is_news))
    arrived, news = arrivals["digest"].to_numpy(), np.flatnonzero(is_news | is_bereft)[::-1]
    ids = one_chunk(arrivals["id"].take(news))
    latest = news[pc.index_in(ids, ids).to_numpy()]
    enters, is_outdated = np.zeros((2, len(arrivals)), np.bool_)
    enters[latest], is_outdated[news] = True, arrived[news] != arrived[latest]
    enters &= ~is_in(arrivals["id"], deleted) & ~is_in(arrived, stored["digest"])
    leaves = is_gone | is_in(stored["id"], deleted) | is_in(stored["id"], arrivals["id"].filter(enters))
    return Revision(~leaves, enters, is_outdated & is_news)
