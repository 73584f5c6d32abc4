"""A document's key-concepts, as runs of its ContentTokens: what it is looked up by."""

from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array, offsets_of, ranges, read_only
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.matching.content_tokens import OVERLONG, ContentTokens
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import fold_keys
from keymatch.algorithms.threads import lazy
from keymatch.algorithms.top_k import top_per_row

_PAIR_SHARE = 0.6  # of its two words' IDF


@dataclass(frozen=True)
class KeyConcepts:
    """Document `d` owns `offsets[d]:offsets[d + 1]`, best first."""

    offsets: Array
    sizes: Array
    stems: Array  # the keys of all concepts' words, one concept after another
    scores: Array

    @classmethod
    def at(cls, content: ContentTokens, offsets: Array, firsts: Array, sizes: Array, scores: Array) -> "KeyConcepts":
        sizes = sizes.astype(np.uint8)
        stems = content.stem_keys.take(content.words.take(ranges(firsts, sizes)))
        return cls(offsets, sizes, read_only(stems), scores.astype(np.float32))

    @lazy
    def keys(self) -> Array:
        return fold_keys(self.stems, offsets_of(self.sizes))

    def queries(self, rows: Array) -> tuple[Array, Array, Array]:
        """The number of key-concepts of each of these documents, and their keys and scores."""
        lengths = np.diff(self.offsets)[rows]
        own = slice(None) if len(rows) == len(self.offsets) - 1 else ranges(self.offsets[rows], lengths)
        return lengths, self.keys[own], self.scores[own]


def best_terms(content: ContentTokens, widths: Array, frequencies: Frequencies, limit: int) -> tuple[Array, ...]:
    """Each document's best stems and repeated pairs, by log weight × IDF: offsets, first and last words, scores."""
    bags, documents = content.bags, frequencies.document_frequencies(content.stem_keys)
    idf = np.log((frequencies.documents + 1) / np.maximum(documents, 1)) * ~content.is_number
    terms, scores, offsets = np.empty_like(bags.firsts), np.empty_like(bags.weights), np.zeros_like(bags.offsets)
    found = bags.offsets, bags.firsts, bags.sizes, bags.counts
    _eligible_terms(found, read_only(content.words), read_only(widths), idf, (offsets, terms, scores))
    terms, scores = terms[: offsets[-1]], scores[: offsets[-1]]
    scores *= np.log(1 + bags.weights.take(terms))  # several times quicker than log1p
    chosen, offsets = top_per_row(scores, offsets, limit)
    firsts = bags.firsts[terms[chosen]]
    return offsets, firsts, firsts + bags.sizes[terms[chosen]] - 1, scores[chosen]


@kernel
def _eligible_terms(bags: tuple[Array, ...], words: Array, widths: Array, idf: Array, kept: tuple[Array, ...]) -> None:
    bag_offsets, firsts, sizes, counts = bags
    offsets, terms, term_idfs = kept
    size = unsigned(0)
    for text in range(len(offsets) - 1):
        start = size
        for term in range(unsigned(bag_offsets[text]), unsigned(bag_offsets[text + 1])):
            terms[size] = term
            size += unsigned((sizes[term] == 1) | (counts[term] > 1))
        for place in range(start, size):
            term = unsigned(terms[place])
            first, last = words[unsigned(firsts[term])], words[unsigned(firsts[term] + sizes[term] - 1)]
            first_idf, last_idf = idf[unsigned(first)], idf[unsigned(last)]
            is_allowed = (first_idf * last_idf > 0) & (widths[unsigned(last)] < OVERLONG)
            term_idfs[place] = (first_idf + last_idf) * (0.5 if sizes[term] == 1 else _PAIR_SHARE) * is_allowed
        offsets[text + 1] = size
