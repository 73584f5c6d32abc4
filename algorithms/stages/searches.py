"""Plans a search: which items it covers, how wide it goes, and whether its index fits a worker."""

import dataclasses
import math
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.scope import FIRST_SEARCH, PAPER_SEARCH, Reach, Scope, first_scope, leftovers
from keymatch.algorithms.matching.translation.vectors import Embedder, Encoder, Vectors
from keymatch.algorithms.stages.batches import DocumentBatch
from keymatch.algorithms.stages.corpus_index import CorpusIndex, shards_of
from keymatch.algorithms.stages.crossings import Crossing, plan_crossing
from keymatch.algorithms.stages.frequencies import IN_ABSTRACTS
from keymatch.algorithms.stages.results import Bulk, Staged, of_kind

# At the peak of building the index, and of joining the abstracts' tokens.
_BYTES_PER_POSTING, _BYTES_PER_WORD = 37, 12
_FOREIGN_POSTINGS_PER_WORD = 5


@dataclass(frozen=True)
class Search(Staged):
    index: CorpusIndex
    round: int  # from 0
    scope: Bulk[Scope]
    reach: Reach
    partitions: int  # of the inverted index. One is broadcast.
    crossing: Bulk[Crossing] | None  # where it also searches across languages
    vectors: tuple[Bulk[Vectors], ...]  # that an encoder has given this run


def plan_first_search(index: CorpusIndex, by_paper: bool, megabytes: float) -> Search:
    scope = first_scope(index.id_indexes.get(), index.constraints.get())
    return _search(index, 0, scope, PAPER_SEARCH if by_paper else FIRST_SEARCH, megabytes, None, ())


def plan_wider_search(
    results: Sequence[Search | DocumentBatch], many_abstracts: bool, megabytes: float, encoder: Encoder | None
) -> Search:
    """From the search before, and the documents as it has left them."""
    (before,) = of_kind(results, Search)
    index, constraints, round_ = before.index, before.index.constraints.get(), before.round + 1
    parts = [found.edges.get() for batch in of_kind(results, DocumentBatch) for found in batch.found[:round_]]
    edges = Edges.in_order(parts, constraints.forbidden)[0]
    scope, reach = leftovers(edges, index.id_indexes.get(), constraints, round_ > 1, many_abstracts)
    crossing, vectors = None, before.vectors
    if round_ == 1:
        embed = Embedder(encoder, *(stored.get() for stored in index.vectors)) if encoder else None
        crossing = plan_crossing(index, of_kind(results, DocumentBatch), edges, scope, embed)
        vectors = (Bulk(embed.used()),) if embed else ()
    if index.changes:
        scope = index.changes.get().narrow(scope, many_abstracts)
        if crossing:
            crossing = dataclasses.replace(crossing, scope=index.changes.get().narrow(crossing.scope, many_abstracts))
    return _search(index, round_, scope, reach, megabytes, crossing, vectors)


def _search(
    index: CorpusIndex,
    round_: int,
    scope: Scope,
    reach: Reach,
    megabytes: float,
    crossing: Crossing | None,
    vectors: tuple[Bulk[Vectors], ...],
) -> Search:
    abstracts = index.abstracts.get()
    spectrum = pa.concat_tables(shard.spectrum.get() for shard in shards_of(index, IN_ABSTRACTS))
    frequencies, terms = spectrum["documents"].to_numpy(), spectrum["terms"].to_numpy()
    postings = sum(batch.terms for batch in abstracts) - (frequencies * terms)[frequencies > reach.max_frequency].sum()
    words, count = sum(batch.words for batch in abstracts), max(len(scope.abstract), 1)
    size = (max(postings, 0) * _BYTES_PER_POSTING + words * _BYTES_PER_WORD) * scope.abstract.sum() / count
    if crossing:
        size += words * _FOREIGN_POSTINGS_PER_WORD * _BYTES_PER_POSTING * crossing.scope.abstract.sum() / count
    partitions = max(math.ceil(size / (megabytes * 1e6)), 1)
    return Search(index, round_, Bulk(scope), reach, partitions, Bulk(crossing) if crossing else None, vectors)
