"""Each query's documents: found batch by batch, then chosen over all batches."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk, ranks_within
from keymatch.algorithms.subtopics.queries import Plan
from keymatch.algorithms.subtopics.retrieval import retrieve
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.tokens import Tokens
from keymatch.schemas.errors import InputError
from keymatch.schemas.settings.subtopics import MOST_RESULTS
from keymatch.schemas.tables.corpus import REJECTS

# With this many closer matches, looser ones only add noise.
_ENOUGH = 20


def find_hits(
    plan: Plan, catalog: pa.Table, texts: Callable[[], tuple[Tokens, Frequencies]]
) -> tuple[pa.Table, pa.Table]:
    """A batch's `query`, `row`, `score` and `id`; and as rejects, its search results that belong to no query."""
    strays = catalog[:0]
    if plan.is_given:
        numbers = pc.index_in(catalog["query_id"], one_chunk(plan.queries["id"])).fill_null(-1).to_numpy()
        rows, strays = np.flatnonzero(numbers >= 0), catalog.filter(numbers < 0)
        hits = pa.table({"query": numbers[rows], "row": rows, "score": -_ranks(catalog.take(rows))})
    else:
        hits = retrieve(plan.queries["text"], catalog["id"], *texts(), plan.limit)
    for name, value in (("reason", "its query_id is not among the queries"), ("side", "document")):
        strays = strays.append_column(name, pa.repeat(value, len(strays)))
    return hits.append_column("id", catalog["id"].take(hits["row"])), strays.select(REJECTS.names).cast(REJECTS)


def _ranks(catalog: pa.Table) -> Array:
    """A result without a rank comes last."""
    try:
        return pc.utf8_trim_whitespace(catalog["rank"]).cast(pa.float64()).fill_null(math.inf).to_numpy()
    except pa.ArrowInvalid as error:
        raise InputError(f"{catalog['source'][0]}: the column 'rank' must hold numbers: {error}") from None


def choose_hits(plan: Plan, parts: Iterable[pa.Table]) -> pa.Table:
    """The hits that count, by `query` and then by their `rank`, from 0."""
    best = best_hits(parts, plan.limit)
    if not plan.is_given:
        best = closest_matches(best)
    if len(crowded := best.filter(best["rank"].to_numpy() >= MOST_RESULTS)):
        id_ = plan.queries["id"][crowded["query"][0].as_py()].as_py()
        raise InputError(
            f"the query {id_!r} has more than {MOST_RESULTS:,} results; choose the top ones with --results"
        )
    return best


def closest_matches(best: pa.Table) -> pa.Table:
    """Of the `best_hits` among retrieved documents, those that match as many words as the twentieth does."""
    queries, wholes = best["query"].to_numpy(), np.floor(best["score"].to_numpy())
    is_last_needed = best["rank"].to_numpy() == _ENOUGH - 1
    floors = np.zeros(queries.max(initial=0) + 1)
    floors[queries[is_last_needed]] = wholes[is_last_needed]
    return best.filter(wholes >= floors[queries])


def best_hits(parts: Iterable[pa.Table], limit: int) -> pa.Table:
    """Each `query`'s best rows, by `score` and then `id`, in that order, with their `rank` from 0."""
    held: list[pa.Table] = []
    for part in parts:
        held.append(part)
        if sum(map(len, held[1:])) > len(held[0]):
            held = [_best(held, limit).drop_columns("rank")]
    return _best(held, limit)


def _best(parts: Sequence[pa.Table], limit: int) -> pa.Table:
    hits = pa.concat_tables(parts).sort_by([("query", "ascending"), ("score", "descending"), ("id", "ascending")])
    ranks = ranks_within(offsets_of(np.bincount(hits["query"].to_numpy())))
    return hits.append_column("rank", pa.array(ranks)).filter(ranks < limit)
