"""The pairs that an audit checks, and those that it cannot."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.matching.graph import pair_codes, pairs_of
from keymatch.algorithms.matching.id_index import SIDES, IdIndexes
from keymatch.algorithms.matching.identifiers import find_ids
from keymatch.schemas.errors import InputError
from keymatch.schemas.tables.corpus import NO_TEXT, PAIRS
from keymatch.schemas.tables.match import CORRECTED_LINKS, UNCHECKED

FORBIDDEN = "forbidden"  # why a claim needs no check


def list_claims(links: pa.Table | None, id_indexes: IdIndexes, rejects: pa.Table) -> tuple[pa.Table, pa.Table]:
    """PAIRS that can be checked, and the UNCHECKED rest. Without `links`, equal ids are the claims.

    `rejects` are the records that were read but not used.
    """
    ids, faults = zip(
        *(_all_ids(side, own.ids, rejects) for side, own in zip(SIDES, id_indexes, strict=True)), strict=True
    )
    if links is not None and not len(links):
        raise InputError("--links has no rows, so there is nothing to audit")
    if links is None:
        places, unclaimed = _equal_ids(*ids), [np.ones(len(own), np.bool_) for own in ids]
        links = pa.table([own.take(at) for own, at in zip(ids, places, strict=True)], schema=PAIRS)
    else:
        places = [find_ids(column, own) for column, own in zip(links.columns, ids, strict=True)]
        unclaimed = [np.zeros(len(ids[0]), np.bool_), faults[1] == "empty_abstract"]
    written, reasons, parts = [], [], []
    for side, own, fault, at, given, is_unclaimed in zip(
        SIDES, ids, faults, places, links.columns, unclaimed, strict=True
    ):
        written.append(pc.coalesce(own.take(pa.array(at, mask=at < 0)), given))
        reasons.append(np.append(fault, f"no_{side}")[at])
        is_unclaimed[at[at >= 0]] = False
        other = SIDES[1 - SIDES.index(side)]
        why = np.where(fault[is_unclaimed] == "", f"no_{other}", fault[is_unclaimed])
        parts.append(pa.table({f"{side}_id": own.filter(is_unclaimed), "reason": pa.array(why, pa.string())}))
    reason = np.where(reasons[1] == "", reasons[0], reasons[1])
    claims = pa.table([*written, pa.array(reason, pa.string())], schema=UNCHECKED)
    unchecked = pa.concat_tables([claims.filter(reason != ""), *parts], promote_options="default")
    return claims.filter(reason == "").select(PAIRS.names), unchecked.cast(UNCHECKED)


def corrected_links(checked: pa.Table, unchecked: pa.Table, pinned: pa.Table) -> pa.Table:
    """The claims that no pinned pair displaces, and those pairs. A document keeps its several summaries."""
    claims = pa.concat_tables([checked, unchecked.select(PAIRS.names).drop_null()])
    documents = one_chunk(claims["document_id"]).dictionary_encode().indices.to_numpy()
    has_pin = [np.asarray(pc.is_in(claims[name], one_chunk(pinned[name]))) for name in PAIRS.names]
    kept = claims.filter(~(has_pin[1] | (has_pin[0] & (np.bincount(documents)[documents] == 1))))
    parts = (
        pa.table([*own.columns, pa.repeat(is_pinned, len(own))], schema=CORRECTED_LINKS)
        for own, is_pinned in ((kept, False), (pinned, True))
    )
    return pa.concat_tables(parts).sort_by([(name, "ascending") for name in PAIRS.names])


def _all_ids(side: str, used: pa.Array, rejects: pa.Table) -> tuple[pa.Array, Array]:
    """The ids of a side's used and rejected records, and why each cannot be checked, or ""."""
    is_own = pc.and_(pc.equal(rejects["side"], side), pc.not_equal(pc.utf8_trim_whitespace(rejects["id"]), ""))
    rejects = rejects.filter(pc.and_not(is_own, pc.is_in(rejects["id"], used)))
    rejected = pc.unique(rejects["id"])
    is_empty = np.asarray(pc.is_in(rejected, one_chunk(rejects["id"].filter(pc.equal(rejects["reason"], NO_TEXT)))))
    faults = np.append(np.full(len(used), "", object), np.where(is_empty, f"empty_{side}", f"rejected_{side}"))
    return pa.concat_arrays([used, rejected]), faults


def _equal_ids(documents: pa.Array, abstracts: pa.Array) -> list[Array]:
    """Looked up both ways, since one side may spell an id in several ways."""
    forward, backward = find_ids(documents, abstracts), find_ids(abstracts, documents)
    linked = np.flatnonzero(forward >= 0), np.flatnonzero(backward >= 0)
    codes = np.union1d(pair_codes(linked[0], forward[linked[0]]), pair_codes(backward[linked[1]], linked[1]))
    if not len(codes):
        raise InputError("no document has the id of an abstract; name the claimed pairs with --links")
    return list(pairs_of(codes))
