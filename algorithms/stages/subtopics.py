"""Queries and a corpus → each query's documents → its subtopics."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import rows_by_part
from keymatch.algorithms.stages.corpus import Batch, CorpusStatistics, SideTable, settled_texts, tokens_in
from keymatch.algorithms.stages.frequencies import FrequencyShard, load_frequencies
from keymatch.algorithms.stages.results import Bulk, Output, PerProcess, Staged, of_kind
from keymatch.algorithms.subtopics.hits import choose_hits, find_hits
from keymatch.algorithms.subtopics.mining import mine_subtopics, queries_with, query_counts
from keymatch.algorithms.subtopics.queries import Plan, plan_queries
from keymatch.schemas.settings.subtopics import SubtopicSettings

_SHARD_BYTES = 4 << 20
_ROUTED = pa.schema(
    dict.fromkeys(["id", "text", "language"], pa.string())
    | {"marks": pa.large_binary(), "boilerplate": pa.list_(pa.int32()), "query": pa.int64(), "rank": pa.int64()}
)
_load = PerProcess(Bulk.get)


@dataclass(frozen=True)
class Queries(Staged):
    plan: Bulk[Plan]


@dataclass(frozen=True)
class BatchHits(Staged):
    """Its output has the search results that belong to no query, as "rejects"."""

    batch: str
    hits: Bulk[pa.Table]


@dataclass(frozen=True)
class ChosenHits(Staged):
    by_batch: Bulk[Mapping[str, pa.Table]]
    shards: int  # of the queries


@dataclass(frozen=True)
class QueryDocuments(Staged):
    key: str  # the number of a shard
    shards: int
    documents: Bulk[pa.Table] | None


def plan(results: Sequence[Batch | SideTable], settings: SubtopicSettings) -> Queries:
    tables = {table.name: table.rows.get() for table in of_kind(results, SideTable)}
    planned, unused = plan_queries(settings, tables, (batch.catalog.get() for batch in of_kind(results, Batch)))
    return Queries(Bulk(planned), output=Output(counts={"unused_resource_rows": unused}))


def search(
    batch: Batch, queries: Queries, frequencies: list[FrequencyShard], statistics: CorpusStatistics
) -> BatchHits:
    hits, rejects = find_hits(
        queries.plan.get(),
        batch.catalog.get(),
        lambda: (tokens_in(settled_texts(batch, statistics)), load_frequencies(frequencies)),
    )
    return BatchHits(batch.name, Bulk(hits), output=Output.of({"rejects": rejects}))


def choose(results: Sequence[BatchHits | Queries | CorpusStatistics]) -> ChosenHits:
    (queries,), (statistics,) = of_kind(results, Queries), of_kind(results, CorpusStatistics)
    planned, parts = queries.plan.get(), of_kind(results, BatchHits)
    tables = (part.hits.get() for part in parts)
    best = choose_hits(planned, (one.append_column("batch", [np.full(len(one), at)]) for at, one in enumerate(tables)))
    by_batch = zip(parts, rows_by_part(best["batch"].to_numpy(), len(parts)), strict=True)
    size = len(best) * statistics.sizes["document"] / statistics.rows["document"]
    return ChosenHits(
        Bulk({part.batch: best.take(rows) for part, rows in by_batch if len(rows)}),
        shards=min(len(planned.queries), 2 * math.ceil((size + 1) / (2 * _SHARD_BYTES))),
    )


def route(result: Batch | ChosenHits, chosen: ChosenHits, statistics: CorpusStatistics) -> Iterator[QueryDocuments]:
    """Sends each hit's text to its query's shard. The choice itself reaches every shard, as some may have no hit."""
    if isinstance(result, ChosenHits):
        yield from (QueryDocuments(str(shard), chosen.shards, None) for shard in range(chosen.shards))
    elif (hits := _load(chosen.by_batch).get(result.name)) is not None:
        texts = settled_texts(result, statistics).select(_ROUTED.names[:-2]).take(hits["row"])
        table = pa.table([*texts.columns, hits["query"], hits["rank"]], _ROUTED.names).cast(_ROUTED)
        for shard, rows in enumerate(rows_by_part(hits["query"].to_numpy() % chosen.shards, chosen.shards)):
            if len(rows):
                yield QueryDocuments(str(shard), chosen.shards, Bulk(table.take(rows), is_message=True))


def mine(
    parts: Sequence[QueryDocuments], queries: Queries, frequencies: list[FrequencyShard], settings: SubtopicSettings
) -> Staged:
    """Gives the tables "subtopics", "results" and "queries"."""
    number, shards, planned = int(parts[0].key), parts[0].shards, queries.plan.get().queries
    documents = pa.concat_tables([_ROUTED.empty_table(), *(part.documents.get() for part in parts if part.documents)])
    documents = documents.sort_by([("query", "ascending"), ("rank", "ascending")])
    own = planned.take(np.arange(number, len(planned), shards))
    asked = queries_with(own, documents["query"].to_numpy() // shards, np.arange(len(documents)))
    ids, tokens = documents["id"].to_pylist(), tokens_in(documents)
    tables = mine_subtopics(asked, ids, tokens, settings, load_frequencies(frequencies))
    return Staged(output=Output.of(tables, query_counts(asked)))
