"""The final combine: all edges → the matching."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.outcome import choose_matching
from keymatch.algorithms.stages.batches import DocumentBatch
from keymatch.algorithms.stages.corpus_index import CorpusIndex
from keymatch.algorithms.stages.details import with_details
from keymatch.algorithms.stages.results import Output, PerProcess, Staged, of_kind
from keymatch.algorithms.threads import in_threads
from keymatch.schemas.settings.match import LinkSettings


@dataclass(frozen=True)
class Matching(Staged):
    """Its output has the tables "matches", "unmatched" and "edges", and for an audit "audit"."""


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


def choose_links(results: Sequence[CorpusIndex | DocumentBatch], settings: LinkSettings, by_paper: bool) -> Matching:
    PerProcess.release()  # The searches are over, and this needs their memory.
    (index,) = of_kind(results, CorpusIndex)
    outcome = choose_matching(
        *gather_edges(index, of_kind(results, DocumentBatch)),
        index.id_indexes.get(),
        index.constraints.get(),
        settings,
        by_paper,
        index.unchecked.get() if index.unchecked else None,
    )
    tables = with_details(outcome.tables, [*of_kind(results, DocumentBatch), *index.abstracts.get()])
    return Matching(output=Output.of(tables, outcome.counts, **outcome.facts))
