"""The paper's similarity between a document's key-concepts K and an abstract A (Tonelli and Pianta, DEFT 2011).

A contains a concept if it has the concept's stems in a row, stop words aside.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk
from keymatch.algorithms.hashing import slot_of, slots_for, table_within
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.matching.background import AbstractTerms
from keymatch.algorithms.matching.graph import Pairs
from keymatch.algorithms.matching.key_concepts import KeyConcepts

SHOWN_CONCEPTS = 6


@dataclass(frozen=True)
class Overlap:
    precision: Array  # Sim_Precision: the share of K that A contains
    recall: Array  # Sim_Recall: the share of A's tokens, stop words aside, that occur in K
    shared: Array  # per pair, positions of the best concepts that A contains, then -1

    @property
    def f1(self) -> Array:
        return 2 * self.precision * self.recall / np.maximum(self.precision + self.recall, 1e-30)


def concept_lists(written: pa.Array | pa.ChunkedArray, shared: Array) -> pa.ListArray:
    """`Overlap.shared` as lists of strings, from all concepts as they are written."""
    offsets = offsets_of((shared >= 0).sum(axis=1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, one_chunk(written).take(shared[shared >= 0]))


def measure_overlap(concepts: KeyConcepts, abstracts: AbstractTerms, pairs: Pairs) -> Overlap:
    count, stem_offsets = len(pairs[0]), offsets_of(concepts.sizes)
    precision, recall = np.zeros(count, np.float32), np.zeros(count, np.float32)
    shared = np.full((count, SHOWN_CONCEPTS), -1, np.int32)
    most = int(np.diff(concepts.offsets).max(initial=0))
    _overlap(
        (concepts.offsets, concepts.keys, stem_offsets, concepts.stems),
        (abstracts.offsets, abstracts.keys, abstracts.sizes, abstracts.counts),
        pairs,
        (
            slots_for(most * (1 + int(concepts.sizes.max(initial=0)))),
            np.empty(most + 1, np.bool_),
            np.empty(most, np.int64),
        ),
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
    room, contained, mark_of = scratch
    precision, recall, shared = results
    slots = room
    for pair in range(len(precision)):
        document, abstract = pairs[0][pair], pairs[1][pair]
        first, size = offsets[document], offsets[document + 1] - offsets[document]
        if pair == 0 or document != pairs[0][pair - 1]:
            # A concept's value is its place in `contained`; a word that is only part of concepts keeps 0.
            slots = table_within(room, size + stem_offsets[first + size] - stem_offsets[first])
            for word in range(stem_offsets[first], stem_offsets[first + size]):
                slots[slot_of(slots, stems[word])] = stems[word]
            for rank in range(size):
                slot = slot_of(slots, keys[first + rank])
                mark_of[rank] = slots[slot + unsigned(1)] or unsigned(rank + 1)
                slots[slot], slots[slot + unsigned(1)] = keys[first + rank], mark_of[rank]
        contained.fill(False)
        words, covered = 0, 0
        for term in range(unsigned(abstract_offsets[abstract]), unsigned(abstract_offsets[abstract + 1])):
            slot = slot_of(slots, abstract_keys[term])
            contained[slots[slot + unsigned(1)]] = True
            words += counts[term] * (sizes[term] == 1)
            covered += counts[term] * ((sizes[term] == 1) & (slots[slot] != 0))
        found, shown = 0, 0
        for rank in range(size):
            found += contained[mark_of[rank]]
            if shown < SHOWN_CONCEPTS and contained[mark_of[rank]] and _is_new(first + rank, shared[pair], concepts):
                shared[pair, shown] = first + rank
                shown += 1
        precision[pair], recall[pair] = found / max(size, 1), covered / max(words, 1)


@kernel
def _is_new(concept: int, shown: Array, concepts: tuple[Array, ...]) -> bool:
    """Whether a concept has a word that none of those shown has."""
    _, _, stem_offsets, stems = concepts
    for word in range(stem_offsets[concept], stem_offsets[concept + 1]):
        seen = False
        for other in shown:
            for other_word in range(stem_offsets[other], stem_offsets[other + 1] if other >= 0 else 0):
                seen |= stems[other_word] == stems[word]
        if not seen:
            return True
    return False
