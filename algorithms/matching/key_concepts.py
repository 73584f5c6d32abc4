"""A document's key-concepts, as runs of its ContentTokens: what it is looked up by."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, Utf8, offsets_of, ranges, top_per_row
from keymatch.algorithms.concepts.table import concept_table
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.matching.content_tokens import OVERLONG, ContentTokens, TermBags
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import fold_keys

_PAIR_SHARE = 0.6  # of its two words' IDF


@dataclass(frozen=True)
class KeyConcepts:
    """Document `d` owns `offsets[d]:offsets[d + 1]`, best first."""

    offsets: Array
    keys: Array
    sizes: Array
    stems: Array  # the keys of all concepts' words, one concept after another
    scores: Array

    @classmethod
    def at(cls, content: ContentTokens, offsets: Array, firsts: Array, sizes: Array, scores: Array) -> "KeyConcepts":
        sizes = sizes.astype(np.uint8)
        stems = content.stem_keys.take(content.words.take(ranges(firsts, sizes)))
        return cls(offsets, fold_keys(stems, offsets_of(sizes)), sizes, stems, scores.astype(np.float32))

    def queries(self, rows: Array) -> tuple[Array, Array, Array]:
        """The number of key-concepts of each of these documents, and their keys and scores."""
        lengths = np.diff(self.offsets)[rows]
        own = ranges(self.offsets[rows], lengths)
        return lengths, self.keys[own], self.scores[own]


def written_concepts(
    ids: pa.Array, texts: Utf8, content: ContentTokens, offsets: Array, firsts: Array, sizes: Array, scores: Array
) -> pa.Table:
    """The table `concepts`."""
    lasts = firsts + sizes - 1
    ends = content.starts[lasts] + content.widths[lasts]
    return concept_table(ids, texts, offsets, content.starts[firsts], ends, scores)


def best_terms(content: ContentTokens, bags: TermBags, frequencies: Frequencies, limit: int) -> tuple[Array, ...]:
    """Each document's best stems and repeated pairs, by log weight × IDF: offsets, then first words, sizes, scores."""
    documents = frequencies.document_frequencies(content.stem_keys)
    idf = np.log((frequencies.documents + 1) / np.maximum(documents, 1)) * ~content.is_number
    scores = np.empty(len(bags.keys), np.float32)
    _term_idfs(bags.firsts, bags.sizes, bags.counts, content.words, content.widths, idf, scores)
    scores *= np.log(1 + bags.weights)  # several times quicker than log1p
    chosen, offsets = top_per_row(scores, bags.offsets, limit)
    return offsets, bags.firsts[chosen], bags.sizes[chosen], scores[chosen]


@kernel
def _term_idfs(
    firsts: Array, sizes: Array, counts: Array, words: Array, widths: Array, idf: Array, term_idfs: Array
) -> None:
    for term in range(len(firsts)):
        first, last = unsigned(firsts[term]), unsigned(firsts[term] + sizes[term] - 1)
        first_idf, last_idf = idf[unsigned(words[first])], idf[unsigned(words[last])]
        is_word = sizes[term] == 1
        is_allowed = (is_word | (counts[term] > 1)) & (first_idf * last_idf > 0) & (widths[last] < OVERLONG)
        term_idfs[term] = (first_idf + last_idf) * (0.5 if is_word else _PAIR_SHARE) * is_allowed
