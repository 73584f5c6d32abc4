"""Which pairs a person should look at first, and what else each could have been."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.matching.id_index import SIDES
from keymatch.schemas.tables.corpus import PAIRS

NEAR_MISS_FROM = 0.01
BINS = 20
_WEAK = "too_weak", "other_language"
Row = dict[str, Any]


def near_misses(unmatched: pa.Table) -> pa.Table:
    """Each unmatched item with its best candidate, once per pair, unless it is too weak to be worth a look."""
    is_near = (pc.field("confidence") >= np.float32(NEAR_MISS_FROM)) | ~pc.field("reason").isin(_WEAK)
    is_settled = pc.field("reason").isin(["other_version", "boilerplate"])
    near = unmatched.filter(is_near & ~is_settled & pc.field("best_candidate_id").is_valid())
    # Of a pair's two rows, the one that names a rival says more.
    near = near.sort_by([("reason", "ascending"), ("side", "descending")])
    is_document = pc.equal(near["side"], "document")
    near = near.append_column("document_id", pc.if_else(is_document, near["id"], near["best_candidate_id"]))
    near = near.append_column("abstract_id", pc.if_else(is_document, near["best_candidate_id"], near["id"]))
    firsts = _numbered(near).group_by(PAIRS.names).aggregate([("row", "min")])["row_min"]
    return near.take(firsts).drop_columns(["id", "best_candidate_id"])


def _numbered(pairs: pa.Table) -> pa.Table:
    return pairs.select(PAIRS.names).append_column("row", pa.array(np.arange(len(pairs))))


def without(pairs: pa.Table, others: pa.Table) -> pa.Table:
    return pairs.take(_numbered(pairs).join(others.select(PAIRS.names), PAIRS.names, join_type="left anti")["row"])


def most_doubtful(pairs: Mapping[str, pa.Table], limit: int) -> list[Row]:
    """By the chance that the result is wrong about the pair; then links with the lower score, then by id.

    `pairs` are by their kind. Only those of the kind "link" are linked as things stand.
    """
    rows = []
    for kind, table in pairs.items():
        confidences = table["confidence"].to_numpy().astype(np.float64)
        table = table.append_column("doubt", pa.array((1 - confidences if kind == "link" else confidences).round(4)))
        keys = [(name, "ascending") for name in ("score", *PAIRS.names) if name in table.column_names]
        best = pc.select_k_unstable(table, limit, [("doubt", "descending"), *keys]) if len(table) else []
        rows += [row | {"kind": kind} for row in table.take(pa.array(best, pa.uint64())).to_pylist()]
    return sorted(rows, key=lambda row: -row["doubt"])[:limit]


def histogram(confidences: pa.ChunkedArray) -> list[int]:
    # Rounded, since 0.95 in single precision is a little less than 0.95.
    bins = (confidences.to_numpy().astype(np.float64) * BINS).round(4).astype(np.int64)
    return np.bincount(np.minimum(bins, BINS - 1), minlength=BINS).tolist()


def with_rivals(queue: Sequence[Row], edges: pa.Table, matches: pa.Table) -> list[list[Row]]:
    """Each pair, then the document's best other abstract and the abstract's best other document, the likelier first.

    `edges` and `matches` hold at least the rows that touch the queue. The best other is a link, else the table's
    runner-up, else the likeliest edge.
    """
    known = {_ends(row): row | {"linked": False} for row in edges.to_pylist()}
    known |= {_ends(row): row | {"linked": True} for row in matches.to_pylist()}
    touching: dict[tuple[str, str], list[Row]] = {}
    for ends, edge in known.items():
        for end in zip(SIDES, ends, strict=True):
            touching.setdefault(end, []).append(edge)

    def rivals(pair: Row, kept: str, other: str) -> list[Row]:
        def rank(edge: Row) -> tuple[Any, ...]:
            is_named = edge[f"{other}_id"] == pair.get(f"runner_up_{other}_id")
            return not edge["linked"], not is_named, -edge["confidence"], -edge["score"], _ends(edge)

        found = [edge for edge in touching.get((kept, pair[f"{kept}_id"]), ()) if _ends(edge) != _ends(pair)]
        return [min(found, key=rank) | {"other": other}] if found else []

    pairs = [known.get(_ends(row), {}) | row for row in queue]
    found = (rivals(pair, *SIDES) + rivals(pair, *SIDES[::-1]) for pair in pairs)
    return [[pair, *sorted(two, key=lambda edge: -edge["confidence"])] for pair, two in zip(pairs, found, strict=True)]


def _ends(row: Row) -> tuple[str, str]:
    return row["document_id"], row["abstract_id"]
