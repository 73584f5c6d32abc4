"""How much each term of a document matters, and which sentences hold it."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from keymatch.algorithms.arrays import Array, owners
from keymatch.algorithms.sentences.splitting import Sentences
from keymatch.algorithms.sentences.terms import PlacedTerms
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import Terms, count_terms
from keymatch.algorithms.top_k import top_per_row


class SentenceTerms:
    """One kind of term, counted. An entry is one distinct term of one document: a position in `bags`."""

    def __init__(self, terms: PlacedTerms, sentences: Sentences) -> None:
        self.terms, self.sentences = terms, sentences
        self.bags = count_terms(terms)
        self.documents = owners(self.bags.offsets)
        # Sentence `s` owns the occurrences `offsets[s]:offsets[s + 1]`.
        self.offsets = np.searchsorted(terms.first_tokens, sentences.token_offsets.astype(np.int32))
        within = count_terms(Terms(self.offsets, terms.keys, terms.labels))
        # Sentences × entries. Products with it add up in text order, whatever else is in the batch.
        self.counts = csr_array(
            (within.counts.astype(np.float32), self.bags.entry_of[within.firsts], within.offsets.astype(np.int32)),
            shape=(len(sentences), len(self.bags.keys)),
        )

    def with_values(self, values: Array) -> csr_array:
        """A matrix with other values in the places of `counts`."""
        return csr_array((values, self.counts.indices, self.counts.indptr), shape=self.counts.shape)

    @cached_property
    def squares(self) -> csr_array:
        return self.with_values(self.counts.data**2)

    def document_sum(self, values: Array) -> Array:
        """For each sentence, the sum of `values` over its document's entries."""
        return np.bincount(self.documents, values, len(self.bags.offsets) - 1)[self.sentences.documents]


class Relevance:
    """TF-IDF of each entry: tf × log((N + 1) / df), with N and df from the background corpus.

    Reconstructed, as the poster's formulas are lost. The added 1 keeps the terms of a lone document above zero. An
    unknown term counts as if it were in every document, so that it lowers an average, as the poster observes.
    """

    def __init__(self, counted: SentenceTerms, background: Frequencies, unknown_is_rare: bool = False) -> None:
        self.counted, self.corpus_size = counted, background.documents
        self.in_documents, self.in_corpus = background.look_up(counted.bags.keys)
        self.is_known = self.in_documents > 0
        assumed = np.where(self.is_known, self.in_documents, 1 if unknown_is_rare else self.corpus_size)
        self.idf = np.log((self.corpus_size + 1) / assumed.astype(np.float64))
        self.weights = counted.bags.counts * self.idf
        self._is_selectable = self.is_known | unknown_is_rare

    def selected(self, limit: int) -> Array:
        """Marks each document's `limit` most relevant terms, disregarding unknown ones."""
        marks = np.zeros(len(self.weights), np.bool_)
        marks[top_per_row(self.weights * self._is_selectable, self.counted.bags.offsets, limit)[0]] = True
        return marks


def share(part: Array, whole: Array) -> Array:
    """`part / whole`, and 0 where there is no whole."""
    return np.divide(part, whole, out=np.zeros(np.broadcast(part, whole).shape), where=whole > 0)
