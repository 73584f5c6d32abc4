"""The final combine: all edges → the matching."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.outcome import choose_matching
from keymatch.algorithms.matching.translation.passages import PASSAGE_CHARACTERS
from keymatch.algorithms.matching.translation.vectors import Embedder, Encoder, Vectors
from keymatch.algorithms.stages.batches import DocumentBatch, TokenizedBatch, matched_texts
from keymatch.algorithms.stages.corpus_index import CorpusIndex
from keymatch.algorithms.stages.details import with_details
from keymatch.algorithms.stages.results import Bulk, Output, PerProcess, Staged, of_kind
from keymatch.algorithms.stages.searches import Search
from keymatch.algorithms.threads import in_threads
from keymatch.schemas.settings.match import LinkSettings


@dataclass(frozen=True)
class Matching(Staged):
    """Its output has the tables "matches", "unmatched" and "edges", and for an audit "audit"."""

    vectors: Bulk[Vectors] | None  # all that the encoder has given this run


def gather_edges(index: CorpusIndex, batches: Sequence[DocumentBatch]) -> tuple[Edges, Callable[[Array], pa.Array]]:
    """The allowed edges, sorted as a Graph's, and a function that reads the shared concepts of some of them."""
    parts = [found for batch in batches for found in batch.found if found.count]
    edges, places = Edges.in_order(in_threads(lambda part: part.edges.get(), parts), index.constraints.get().forbidden)
    offsets = offsets_of(np.array([part.count for part in parts], np.int64))

    def shared_concepts(wanted: Array) -> pa.Array:
        wanted_places, back = np.unique(places[wanted], return_inverse=True)
        by_part = np.split(wanted_places, np.searchsorted(wanted_places, offsets[1:]))
        lists = [
            part.shared_concepts.get().take(own - offset)
            for part, own, offset in zip(parts, by_part, offsets, strict=False)
            if len(own)
        ]
        return pa.chunked_array(lists, pa.list_(pa.string())).take(back)

    return edges, shared_concepts


def choose_links(
    results: Sequence[Search | DocumentBatch], settings: LinkSettings, by_paper: bool, encoder: Encoder | None
) -> Matching:
    """From the last search, and the documents as it has left them."""
    PerProcess.release()  # The searches are over, and this needs their memory.
    (search,) = of_kind(results, Search)
    index, batches = search.index, (of_kind(results, DocumentBatch), search.index.abstracts.get())
    embed = Embedder(encoder, *(known.get() for known in index.vectors)) if encoder else None
    outcome = choose_matching(
        *gather_edges(index, batches[0]),
        index.id_indexes.get(),
        index.constraints.get(),
        settings,
        by_paper,
        index.unchecked.get() if index.unchecked else None,
        (lambda side, items: embed(_openings(index, batches[side], items))) if embed else None,
    )
    tables = with_details(outcome.tables, [*batches[0], *batches[1]])
    vectors = Bulk(Vectors.concatenate([embed.used(), *(words.get() for words in search.vectors)])) if embed else None
    return Matching(vectors, output=Output.of(tables, outcome.counts, **outcome.facts))


def _openings(index: CorpusIndex, batches: Sequence[TokenizedBatch], items: Array) -> pa.Array:
    """Of some items of one side, which are sorted."""
    by_batch, numbers, texts = index.numbering.get().by_batch, [], []
    for batch in batches:
        rows = np.flatnonzero(np.isin(by_batch[batch.key], items))
        if len(rows) and batch.texts:
            numbers.append(by_batch[batch.key][rows])
            texts.append(pc.utf8_slice_codeunits(matched_texts(batch.texts.get().take(rows)), 0, PASSAGE_CHARACTERS))
    return pa.concat_arrays(texts).take(np.argsort(np.concatenate(numbers)))
