"""A dictionary between two languages' key words, from a multilingual encoder's vectors."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.kernels import unsigned
from keymatch.algorithms.matching.translation.spellings import TERM_BITS, TERMS
from keymatch.algorithms.top_k import top_per_row

_TRANSLATIONS, _ROWS_AT_ONCE = 8, 512


@dataclass(frozen=True)
class Dictionary:
    """The documents' stem `keys[s]` owns `offsets[s]:offsets[s + 1]` of the abstracts' terms, and their weights."""

    keys: Array
    offsets: Array
    terms: Array
    weights: Array

    @classmethod
    def of(cls, keys: tuple[Array, Array], vectors: tuple[Array, Array]) -> "Dictionary":
        """From each side's stems and their words' vectors: the nearest few, weighted by the cube of the cosine."""
        documents, abstracts = map(centred, vectors)
        counts, terms, weights = [np.zeros(1, np.int64)], [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
        for start in range(0, len(documents) if len(abstracts) else 0, _ROWS_AT_ONCE):
            cosines = documents[start : start + _ROWS_AT_ONCE] @ abstracts.T
            best, offsets = top_per_row(cosines.ravel(), np.arange(len(cosines) + 1) * len(abstracts), _TRANSLATIONS)
            counts.append(np.diff(offsets))
            terms.append(_terms_of(keys[1][best % len(abstracts)]))
            weights.append(cosines.ravel()[best] ** 3)
        offsets = np.cumsum(np.concatenate(counts))
        return cls(keys[0][: len(offsets) - 1], offsets, np.concatenate(terms), np.concatenate(weights))

    def translated(self, stem_keys: Array) -> csr_array:
        """A row of the abstracts' terms for each of the documents' stems."""
        # The extra row is empty, and answers for stems that the dictionary lacks.
        offsets = np.append(self.offsets, self.offsets[-1])
        rows = csr_array((self.weights, self.terms, offsets), (len(offsets) - 1, TERMS))
        return rows[KeyIndex.of(self.keys).find(stem_keys)]


def own_terms(stem_keys: Array) -> csr_array:
    """A row for each of the abstracts' stems, with a one for the stem itself."""
    count = len(stem_keys)
    return csr_array((np.ones(count, np.float32), _terms_of(stem_keys), np.arange(count + 1)), (count, TERMS))


def _terms_of(stem_keys: Array) -> Array:
    return (stem_keys >> unsigned(64 - TERM_BITS)).astype(np.int32)


def centred(vectors: Array) -> Array:
    """Of unit length, and without what all of them share, which is mostly their language."""
    vectors = unit_rows(vectors.astype(np.float32))
    return unit_rows(vectors - vectors.sum(axis=0) / (len(vectors) + 5))


def unit_rows(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
