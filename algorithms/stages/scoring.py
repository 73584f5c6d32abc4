"""One search of one batch: candidates from keys and weights alone, and then evidence for those that lack it."""

import dataclasses
import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.matching.edges import Candidates, Edges, score_pairs
from keymatch.algorithms.matching.evidence import term_likelihoods
from keymatch.algorithms.matching.graph import pair_codes, pairs_of
from keymatch.algorithms.matching.index import InvertedIndex, postings_of
from keymatch.algorithms.matching.overlap import concept_lists
from keymatch.algorithms.matching.scope import Scope
from keymatch.algorithms.matching.updates import Changes
from keymatch.algorithms.stages.batches import DocumentBatch, FoundEdges, TokenizedBatch
from keymatch.algorithms.stages.corpus_index import Numbering, load_background
from keymatch.algorithms.stages.results import Bulk, Output, PerProcess
from keymatch.algorithms.stages.searches import Search
from keymatch.algorithms.threads import in_threads, lazy


class Plan(NamedTuple):
    numbering: Numbering
    scope: Scope
    changes: Changes | None
    abstracts: list[TokenizedBatch]


@PerProcess
def load_plan(search: Search) -> Plan:
    index = search.index
    return Plan(
        index.numbering.get(),
        search.scope.get(),
        index.changes.get() if index.changes else None,
        [*index.abstracts.get()],
    )


def searched_abstracts(batch: TokenizedBatch, search: Search) -> tuple[Array, ContentTokens, Array]:
    """The numbers and the tokens of those in the search's scope, and their postings."""
    plan = load_plan(search)
    numbers = plan.numbering.by_batch[batch.key]
    rows = np.flatnonzero(plan.scope.abstract[numbers])
    tokens = batch.tokens.get().take(rows)
    bags = dataclasses.replace(tokens).bags  # of a copy, since the tokens would keep them
    is_followed = load_background(search.index).abstracts.document_frequencies(bags.keys) <= search.reach.max_frequency
    followed = np.flatnonzero(is_followed)
    offsets = np.searchsorted(followed, bags.offsets)
    # Repeats and length count for less than in the likelihood score: this finds more true pairs.
    lengths = np.repeat(np.diff(bags.offsets).astype(np.float32) ** 0.75, np.diff(offsets))
    weights = np.sqrt(bags.counts.take(followed), dtype=np.float32) / lengths
    return numbers[rows], tokens, postings_of(numbers[rows], offsets, bags.keys.take(followed), weights)


class BatchSearch:
    def __init__(self, batch: DocumentBatch, search: Search) -> None:
        self._batch, self._search, self._plan = batch, search, load_plan(search)
        self._numbers = self._plan.numbering.by_batch[batch.key]
        self._rows = np.flatnonzero(self._plan.scope.document[self._numbers])
        self._concepts = functools.cache(batch.concepts.get)

    def is_idle(self) -> bool:
        return not len(self._rows) or not self._plan.scope.abstract.any()

    @lazy
    def _searched_tokens(self) -> ContentTokens:
        return self._batch.tokens.get().take(self._rows)

    def queries(self) -> tuple[Array, Array, Array]:
        """Offsets, keys and weights."""
        if not self._search.reach.every_term:
            lengths, keys, scores = self._concepts().queries(self._rows)
            return offsets_of(lengths), keys, scores
        tokens = self._searched_tokens
        log_frequencies = load_background(self._search.index).of_stems(tokens.stem_keys).log_frequencies
        return tokens.bags.offsets, tokens.bags.keys, term_likelihoods(tokens, log_frequencies)

    def candidates(self, index: InvertedIndex) -> Candidates:
        """The pairs that have no edge yet. A small group offers no rivals, so as many again come from other groups."""
        plan, documents = self._plan, self._numbers[self._rows]
        groups, limit = plan.numbering.groups, self._search.reach.candidates
        queries, abstracts, strengths = index.search(*self.queries(), limit, (groups[0][documents], groups[1]))
        required = plan.scope.required[np.isin(pairs_of(plan.scope.required)[0], documents)]
        codes, firsts = np.unique(np.append(required, pair_codes(documents[queries], abstracts)), return_index=True)
        strengths = np.append(np.full(len(required), np.inf, np.float32), strengths)[firsts]
        documents, abstracts = pairs_of(codes)
        crosses_groups = (groups[0][documents] != groups[1][abstracts]) & np.isfinite(strengths)
        found = Candidates(documents, abstracts, strengths, crosses_groups)
        found = found.take(found.strongest(limit)) if len(required) else found
        return found.take(self._lack_edges(found))

    def _lack_edges(self, found: Candidates) -> Array:
        """A pair of old items has been passed over before, unless its document has lost a candidate since."""
        (kept, _, has_lost), changes = self._kept, self._plan.changes
        known = [kept, *(earlier.edges.get() for earlier in self._batch.found[: self._search.round])]
        codes = np.concatenate([pair_codes(edges.documents, edges.abstracts) for edges in known])
        is_new = ~np.isin(pair_codes(found.documents, found.abstracts), codes)
        if not changes:
            return is_new
        is_open = changes.concern(found.documents, found.abstracts) | np.isin(found.documents, has_lost)
        return is_new & (is_open | np.isinf(found.strengths))

    @lazy
    def _kept(self) -> tuple[Edges, pa.Array, Array]:
        """The last run's edges from this search that still hold, their shared concepts, and who has lost one."""
        changes, earlier = self._plan.changes, self._batch.found[self._search.round :]
        if not changes or not earlier:
            return Edges.none(), pa.array([], pa.list_(pa.string())), np.zeros(0, np.int32)
        edges, holds = changes.renumber(earlier[0].edges.get(), self._plan.scope.required)
        return (
            edges.take(np.flatnonzero(holds)),
            earlier[0].shared_concepts.get().filter(holds),
            edges.documents[~holds],
        )

    def scored(self, candidates: Candidates | None = None, *abstracts: tuple[Array, ContentTokens]) -> DocumentBatch:
        """The batch with its edges. `abstracts` are the numbers and tokens of the candidates, in any pieces."""
        edges, shared, _ = self._kept
        if candidates and len(candidates.documents):
            new, new_shared = self._score(candidates, *abstracts)
            if len(edges):
                edges, shared = Edges.concatenate([edges, new]), pa.concat_arrays([shared, new_shared])
                best = edges.candidates.strongest(self._search.reach.candidates)
                edges, shared = edges.take(best), shared.take(best)
            else:
                edges, shared = new, new_shared
        before, round_ = self._batch.found, self._search.round
        found = *before[:round_], FoundEdges(Bulk(edges), Bulk(shared), len(edges)), *before[round_ + 1 :]
        return dataclasses.replace(self._batch, found=found, output=Output())

    def _score(self, candidates: Candidates, *abstracts: tuple[Array, ContentTokens]) -> tuple[Edges, pa.Array]:
        rows = _places(candidates.documents, self._numbers)
        order = np.argsort(rows, kind="stable")
        candidates, rows = candidates.take(order), rows[order]
        if self._search.reach.every_term:
            taken, tokens = self._rows, self._searched_tokens
        else:
            # The whole batch has its bags already, if the stage before has just made them.
            taken = np.unique(rows)
            taken = np.arange(len(self._numbers)) if 2 * len(taken) > len(self._numbers) else taken
            tokens = self._batch.tokens.get().take(taken)
        numbers, pieces = zip(*abstracts, strict=True)
        edges, shared = score_pairs(
            candidates,
            (tokens, np.searchsorted(taken, rows).astype(np.int32)),
            (self._concepts(), rows),
            (ContentTokens.concatenate(pieces), _places(candidates.abstracts, np.concatenate(numbers))),
            load_background(self._search.index),
        )
        edges.evidence["found_late"] = self._search.reach.every_term
        return edges, concept_lists(one_chunk(self._batch.written_concepts.get()), shared)


def _places(wanted: Array, numbers: Array) -> Array:
    order = np.argsort(numbers).astype(np.int32)
    return order[np.searchsorted(numbers, wanted, sorter=order)]


class _Broadcast:
    """All abstracts of a search, and their index."""

    def __init__(self, search: Search) -> None:
        plan = load_plan(search)
        numbers, tokens, postings = zip(
            *in_threads(lambda batch: searched_abstracts(batch, search), plan.abstracts), strict=True
        )
        self.index, self.tokens = InvertedIndex(postings), ContentTokens.concatenate(tokens)
        self.rows = np.zeros(len(plan.scope.abstract), np.int32)
        self.rows[np.concatenate(numbers)] = np.arange(len(self.tokens))


_load_broadcast = PerProcess(_Broadcast)


def search_broadcast(batch: DocumentBatch, search: Search) -> Iterator[DocumentBatch]:
    """For an index that fits a worker."""
    own = BatchSearch(batch, search)
    if own.is_idle():
        yield own.scored()
    elif search.partitions == 1:
        abstracts = _load_broadcast(search)
        candidates = own.candidates(abstracts.index)
        numbers = np.unique(candidates.abstracts)
        yield own.scored(candidates, (numbers, abstracts.tokens.take(abstracts.rows[numbers])))
