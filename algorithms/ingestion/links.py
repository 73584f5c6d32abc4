"""Which links have changed."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.ingestion.records import is_in
from keymatch.algorithms.matching.id_index import SIDES
from keymatch.algorithms.matching.identifiers import plain_spelling
from keymatch.schemas.errors import InputError
from keymatch.schemas.tables.ingest import CHANGES
from keymatch.schemas.tables.match import SURE

_TOLERATED_LOSSES = 3  # In a small store, one link is a large share.


def pair_keys(documents: pa.ChunkedArray, abstracts: pa.ChunkedArray) -> Array:
    return string_keys(documents) * np.uint64(3) + string_keys(abstracts)


def changes_between(before: pa.Table, after: pa.Table) -> pa.Table:
    """From two tables of LINKS. Removals come first, so that applying the rows in order never doubles a link."""
    parts = []
    for change, own, other in (("removed", before, after), ("added", after, before)):
        rows = own.filter(~is_in(pair_keys(*own.columns[:2]), pair_keys(*other.columns[:2]))).sort_by("document_id")
        parts.append(pa.table([pa.repeat(change, len(rows)), *rows.columns], schema=CHANGES))
    return pa.concat_tables(parts)


def check_losses(before: pa.Table, matches: pa.Table, touched: pa.Table, decisions: pa.Table, most: float) -> None:
    """Refuses `matches` that lack more than that share of the sure links of `before`.

    Links are left out of this if a record of theirs was `touched` (by `side` and `id`), or if people's `decisions`
    name both or pin one. A link that has moved to another version is not lost.
    """
    pinned = decisions.filter(pc.equal(decisions["decision"], "pinned"))
    counts = np.array(pc.greater_equal(before["confidence"], np.float32(SURE)))
    links_of = []
    for side in SIDES:
        ids, others = before[f"{side}_id"], one_chunk(matches[f"other_{side}_ids"])
        counts &= ~is_in(ids, touched["id"].filter(pc.equal(touched["side"], side)))
        if len(pinned):
            counts &= ~is_in(plain_spelling(ids), plain_spelling(pinned[f"{side}_id"]))
        # Each work goes by the id that `matches` gives it.
        named = matches[f"{side}_id"].take(pc.list_parent_indices(others))
        links_of.append(pc.coalesce(named.take(pc.index_in(ids, others.flatten())), ids))
    if len(decisions):
        own, decided = (pair_keys(*map(plain_spelling, table.columns[:2])) for table in (before, decisions))
        counts &= ~is_in(own, decided)
    lost = int((counts & ~is_in(pair_keys(*links_of), pair_keys(*matches.columns[:2]))).sum())
    if lost > max(most * counts.sum(), _TOLERATED_LOSSES):
        raise InputError(
            f"this run would remove {lost:,} of the {counts.sum():,} sure links whose records have not changed, so "
            "nothing was stored; check the delivery and the options, or pass --max-removed 1"
        )
