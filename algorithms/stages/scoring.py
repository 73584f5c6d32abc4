"""One search of one batch: candidates from keys and weights alone, and then evidence for those that lack it."""

import dataclasses
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, one_chunk
from keymatch.algorithms.matching.edges import Candidates, Edges, score_pairs
from keymatch.algorithms.matching.graph import pair_codes, pairs_of
from keymatch.algorithms.matching.index import InvertedIndex
from keymatch.algorithms.matching.overlap import concept_lists
from keymatch.algorithms.matching.records import Records
from keymatch.algorithms.matching.translation.likeness import measure_likeness, shared_wordings
from keymatch.algorithms.stages.batches import DocumentBatch, FoundEdges
from keymatch.algorithms.stages.corpus_index import load_background
from keymatch.algorithms.stages.results import Bulk, Output, PerProcess
from keymatch.algorithms.stages.routes import FIRST_BRIDGE, WORDS, Documents, Query, load_plan, searched_abstracts
from keymatch.algorithms.stages.searches import Search
from keymatch.algorithms.threads import in_threads, lazy


class BatchSearch:
    def __init__(self, batch: DocumentBatch, search: Search) -> None:
        self._batch, self._search, self._documents = batch, search, Documents(batch, search)
        self._plan, self._numbers = self._documents.plan, self._documents.numbers

    def is_idle(self) -> bool:
        return not len(self._documents.rows) or not self._plan.covers(1).any()

    @property
    def queries(self) -> list[Query]:
        return self._documents.queries()

    def candidates(self, index: InvertedIndex) -> Candidates:
        """The pairs that have no edge yet. A small group offers no rivals, so as many again come from other groups."""
        plan, groups = self._plan, self._plan.numbering.groups
        required = plan.required[np.isin(pairs_of(plan.required)[0], self._numbers)]
        parts = [(required, np.full(len(required), np.inf, np.float32), FIRST_BRIDGE if plan.crossing else WORDS)]
        for query in self.queries:
            documents = self._numbers[query.rows]
            rows, abstracts, strengths = index.search(*query.terms, query.limit, (groups[0][documents], groups[1]))
            kept = strengths >= query.floor * strengths[np.searchsorted(rows, rows)] if query.floor else slice(None)
            parts.append((pair_codes(documents[rows], abstracts)[kept], strengths[kept], query.route))
        codes, firsts = np.unique(np.concatenate([part[0] for part in parts]), return_index=True)
        strengths = np.concatenate([part[1] for part in parts])[firsts]
        routes = np.repeat(np.array([part[2] for part in parts], np.uint8), [len(part[0]) for part in parts])[firsts]
        documents, abstracts = pairs_of(codes)
        crosses_groups = (groups[0][documents] != groups[1][abstracts]) & np.isfinite(strengths)
        found = Candidates(documents, abstracts, strengths, crosses_groups, routes)
        found = found.take(found.strongest(self._search.reach.candidates)) if len(required) else found
        return found.take(self._lack_edges(found))

    def _lack_edges(self, found: Candidates) -> Array:
        """A pair of old items has been passed over before, unless its document has lost a candidate since."""
        (kept, _, has_lost), changes = self._kept, self._plan.changes
        codes = pair_codes(found.documents, found.abstracts)
        is_new = ~np.isin(codes, pair_codes(kept.documents, kept.abstracts))
        for earlier in self._batch.found[: self._search.round]:
            edges = earlier.edges.get()
            is_new &= ~np.isin(codes, pair_codes(edges.documents, edges.abstracts)) | (found.routes >= FIRST_BRIDGE)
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
        edges, holds = changes.renumber(earlier[0].edges.get(), self._plan.required)
        return (
            edges.take(np.flatnonzero(holds)),
            earlier[0].shared_concepts.get().filter(holds),
            edges.documents[~holds],
        )

    def scored(self, candidates: Candidates | None = None, *abstracts: tuple[Array, Records]) -> DocumentBatch:
        """The batch with its edges. `abstracts` are the numbers and records of the candidates, in any pieces."""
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

    def _score(self, candidates: Candidates, *abstracts: tuple[Array, Records]) -> tuple[Edges, pa.Array]:
        rows, documents = _places(candidates.documents, self._numbers), self._documents
        order = np.argsort(rows, kind="stable")
        candidates, rows = candidates.take(order), rows[order]
        if self._search.reach.every_term:
            taken, tokens = documents.rows, documents.covered_tokens
        else:
            # The whole batch has its bags already, if the stage before has just made them.
            taken = np.unique(rows)
            taken = np.arange(len(self._numbers)) if 2 * len(taken) > len(self._numbers) else taken
            tokens = self._batch.tokens.get().take(taken)
        fields, (numbers, pieces) = documents.fields(), zip(*abstracts, strict=True)
        others = Records.concatenate(pieces), _places(candidates.abstracts, np.concatenate(numbers))
        edges, shared = score_pairs(
            candidates,
            (Records(tokens, fields and fields.take(taken)), np.searchsorted(taken, rows).astype(np.int32)),
            (documents.concepts(), rows),
            others,
            load_background(self._search.index),
        )
        edges.evidence["found_late"] = self._search.reach.every_term
        written = one_chunk(self._batch.written_concepts.get())
        return edges, self._cross(edges, rows, others, written, concept_lists(written, shared))

    def _cross(
        self, edges: Edges, rows: Array, abstracts: tuple[Records, Array], written: pa.Array, shared: pa.Array
    ) -> pa.Array:
        """Fills in the likeness of the edges that a bridge spans. Their `shared` concepts become both wordings."""
        crossing, lists, places = self._plan.crossing, [shared], np.arange(len(edges))
        if not crossing:
            return shared
        for number, bridge in enumerate(crossing.bridges):
            own_rows, tokens, vectors = self._documents.across(number)
            own = np.flatnonzero(np.isin(rows, own_rows) & crossing.speak(1, edges.abstracts, bridge.languages[1]))
            if len(own):
                taken, other_rows = np.unique(abstracts[1][own], return_inverse=True)
                others = abstracts[0].take(taken)
                other_vectors = [view.vectors(1, others.tokens) for view in bridge.views]
                pairs = np.searchsorted(own_rows, rows[own]), other_rows
                edges.likeness[own] = measure_likeness(vectors, other_vectors, pairs)
                places[own] = sum(map(len, lists)) + np.arange(len(own))
                concepts = self._documents.concepts(), written, rows[own]
                lists.append(shared_wordings(bridge, tokens, concepts, (others.tokens, others.written, other_rows)))
        return pa.concat_arrays(lists).take(places)


def _places(wanted: Array, numbers: Array) -> Array:
    order = np.argsort(numbers).astype(np.int32)
    return order[np.searchsorted(numbers, wanted, sorter=order)]


class _Broadcast:
    """All abstracts of a search, and their index."""

    def __init__(self, search: Search) -> None:
        plan = load_plan(search)
        numbers, records, postings = zip(
            *in_threads(lambda batch: searched_abstracts(batch, search), plan.abstracts), strict=True
        )
        self.index, self.records = InvertedIndex(postings), Records.concatenate(records)
        self.rows = np.zeros(len(plan.scope.abstract), np.int32)
        self.rows[np.concatenate(numbers)] = np.arange(len(self.records.tokens))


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
        yield own.scored(candidates, (numbers, abstracts.records.take(abstracts.rows[numbers])))
