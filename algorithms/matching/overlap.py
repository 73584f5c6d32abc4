"""The paper's similarity between a document's key-concepts K and an abstract A (Tonelli and Pianta, DEFT 2011).

A contains a concept if it has the concept's stems in a row, stop words aside.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk, read_only
from keymatch.algorithms.hashing import enter, place_of, places_for, width_for
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.matching.content_tokens import TermBags
from keymatch.algorithms.matching.graph import Pairs
from keymatch.algorithms.matching.key_concepts import KeyConcepts

SHOWN_CONCEPTS = 6


@dataclass(frozen=True)
class Overlap:
    precision: Array  # Sim_Precision: the share of K that A contains
    recall: Array  # Sim_Recall: the share of A's tokens, stop words aside, that occur in K
    shared: Array  # per pair, positions of the best concepts that A contains, then -1


def concept_lists(written: pa.Array | pa.ChunkedArray, shared: Array) -> pa.ListArray:
    """`Overlap.shared` as lists of strings, from all concepts as they are written. A null is not shown."""
    if written.null_count:
        shared = np.where(np.append(written.is_valid(), False)[shared], shared, -1)
    offsets = offsets_of((shared >= 0).sum(axis=1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, one_chunk(written).take(shared[shared >= 0]))


def measure_overlap(concepts: KeyConcepts, abstracts: TermBags, pairs: Pairs) -> Overlap:
    count, stem_offsets = len(pairs[0]), offsets_of(concepts.sizes)
    precision, recall = np.zeros(count, np.float32), np.zeros(count, np.float32)
    shared = np.full((count, SHOWN_CONCEPTS), -1, np.int32)
    entries = np.diff(concepts.offsets + stem_offsets[concepts.offsets])
    most = int(entries.max(initial=0))
    _overlap(
        tuple(map(read_only, (concepts.offsets, concepts.keys, stem_offsets, concepts.stems))),
        (abstracts.offsets, abstracts.keys, abstracts.sizes, abstracts.counts),
        pairs,
        (places_for(most), np.empty(entries.sum() + 1, np.uint64), np.empty(most + 1, np.bool_), np.empty(most, int)),
        (precision, recall, shared),
    )
    return Overlap(precision, recall, shared)


@kernel
def _overlap(
    concepts: tuple[Array, ...],
    abstracts: tuple[Array, ...],
    pairs: tuple[Array, ...],
    scratch: tuple[Array, ...],
    results: tuple[Array, ...],
) -> None:
    offsets, keys, stem_offsets, stems = concepts
    abstract_offsets, abstract_keys, sizes, counts = abstracts
    room, held, contained, mark_of = scratch
    precision, recall, shared = results
    places, own, end = room, unsigned(0), unsigned(0)
    for pair in range(len(precision)):
        document, abstract = pairs[0][pair], pairs[1][pair]
        first, size = offsets[document], offsets[document + 1] - offsets[document]
        if pair == 0 or document != pairs[0][pair - 1]:
            # The table holds the concepts and their words. `contained` marks its entries from 1; 0 is for all else.
            places, own = room[: width_for(size + stem_offsets[first + size] - stem_offsets[first])], end
            for rank in range(size):
                entry = enter(places, held, own, end, keys[first + rank])
                mark_of[rank], end = entry + unsigned(1) - own, end + unsigned(entry == end)
            for word in range(stem_offsets[first], stem_offsets[first + size]):
                end += unsigned(enter(places, held, own, end, stems[word]) == end)
        contained[: end - own + unsigned(1)].fill(False)
        words, covered = 0, 0
        for term in range(unsigned(abstract_offsets[abstract]), unsigned(abstract_offsets[abstract + 1])):
            mark = max(unsigned(places[place_of(places, held, own, abstract_keys[term])]), own) - own
            contained[mark] = True
            words += counts[term] * (sizes[term] == 1)
            covered += counts[term] * ((sizes[term] == 1) & (mark > 0))
        found, shown = 0, 0
        for rank in range(unsigned(size)):
            found += contained[unsigned(mark_of[rank])]
        for rank in range(size):
            if contained[unsigned(mark_of[rank])] and _is_new(first + rank, shared[pair, :shown], concepts):
                shared[pair, shown] = first + rank
                shown += 1
                if shown == SHOWN_CONCEPTS:
                    break
        precision[pair], recall[pair] = found / max(size, 1), covered / max(words, 1)


@kernel
def _is_new(concept: int, shown: Array, concepts: tuple[Array, ...]) -> bool:
    """Whether a concept has a word that none of those shown has."""
    _, _, stem_offsets, stems = concepts
    for word in range(stem_offsets[concept], stem_offsets[concept + 1]):
        seen = False
        for other in shown:
            for other_word in range(stem_offsets[other], stem_offsets[other + 1]):
                seen |= stems[other_word] == stems[word]
        if not seen:
            return True
    return False
