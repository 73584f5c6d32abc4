"""What each delivered file held when it was last read: tables of FILES, for one side.

What a file held last time is no news. So a file that grows or moves brings back no deleted or corrected record.
"""

import json
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.algorithms.ingestion.records import Values, is_in, with_source
from keymatch.schemas.errors import UsageError
from keymatch.schemas.tables.ingest import FILES


def history_of(read: pa.Table, arrivals: pa.Table) -> pa.Table:
    """Adds to each file the digests of its records, and of their ids."""
    owners = pc.index_in(arrivals["source"], one_chunk(read["source"])).to_numpy()
    offsets, order = offsets_of(np.bincount(owners, minlength=len(read))), np.argsort(owners, kind="stable")
    lists = [pa.ListArray.from_arrays(offsets, arrivals[name].to_numpy()[order]) for name in ("digest", "id_digest")]
    return pa.table([*read.columns, *lists], schema=FILES)


def with_moves(known: pa.Table, read: pa.Table, present: pa.Array) -> pa.Table:
    """A new file that holds most records of one that has vanished takes its place."""
    new, has_vanished = read.filter(~is_in(read["source"], known["source"])), ~is_in(known["source"], present)
    vanished, overlaps = known.filter(has_vanished), Counter[tuple[int, int]]()
    if not len(new) or not len(vanished):
        return known
    pairs = _digests(new, "new").join(_digests(vanished, "old"), "digest", join_type="inner", use_threads=False)
    overlaps.update(zip(pairs["new"].to_pylist(), pairs["old"].to_pylist(), strict=True))
    sizes = pc.list_value_length(vanished["digests"]).to_pylist()
    best_last = sorted(overlaps, key=lambda pair: (overlaps[pair], pair))
    moves = {now: before for now, before in best_last if 2 * overlaps[now, before] > sizes[before]}
    moved = vanished.take(np.array([*moves.values()], int))
    known = known.filter(~is_in(known["source"], moved["source"]))
    return pa.concat_tables([known, moved.set_column(1, FILES[1], new["source"].take(np.array([*moves], int)))])


def _digests(files: pa.Table, name: str) -> pa.Table:
    lists = one_chunk(files["digests"])
    return pa.table({"digest": lists.flatten(), name: pc.list_parent_indices(lists)})


def find_news(arrivals: pa.Table, known: pa.Table, read: pa.Table, stored_digests: Values) -> Array:
    """Under other settings all of a file's records look new. Those that had been deleted or corrected are not."""
    is_news = ~is_in(
        with_source(arrivals["source"], arrivals["digest"]), with_source(known["source"], known["digests"])
    )
    known = known.filter(is_in(known["source"], read["source"]))
    now = read.take(pc.index_in(known["source"], one_chunk(read["source"])))
    is_reread = pc.not_equal(known["reading"], now["reading"])
    _check_ids(known.filter(is_reread), now.filter(is_reread))
    reread = known.filter(pc.and_(is_reread, known["ids"].is_valid()))
    is_superseded = ~is_in(pc.list_flatten(reread["digests"]), stored_digests)
    superseded = with_source(reread["source"], reread["ids"])[is_superseded]
    return is_news & ~is_in(with_source(arrivals["source"], arrivals["id_digest"]), superseded)


def _check_ids(before: pa.Table, now: pa.Table) -> None:
    for old, new in zip(before.to_pylist(), now.to_pylist(), strict=True):
        column = "digests" if old["ids"] is None else "ids"
        is_rekeyed = 2 * len(set(old[column]) & set(new[column])) < len(old[column])
        if is_rekeyed and json.loads(old["reading"])[-1] != json.loads(new["reading"])[-1]:
            raise UsageError(
                f"this --id-column would give the stored records of {new['source']} other ids; "
                "leave it as it was, or start another store"
            )


def holds_any(files: pa.Table, digests: Values, invert: bool = False) -> Array:
    """Marks the files that hold a record with one of the digests; inverted, with another digest."""
    held, marks = one_chunk(files["digests"]), np.zeros(len(files), np.bool_)
    marks[pc.list_parent_indices(held).filter(is_in(held.flatten(), digests) != invert)] = True
    return marks
