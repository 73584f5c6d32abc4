"""A bridge from documents in one language to abstracts in another: terms that both have, and their weights.

It has one or two views. In the first a text is its words' letter grams. In the second, which needs an encoder, it is
the abstracts' stems, and a document's words are looked up in a dictionary.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from keymatch.algorithms.arrays import Array, owners
from keymatch.algorithms.hashing import KeyIndex, joined_keys, string_keys
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.matching.index import TermLists
from keymatch.algorithms.matching.translation.dictionary import Dictionary, own_terms
from keymatch.algorithms.matching.translation.spellings import TERMS, spelling_terms
from keymatch.algorithms.matching.translation.vocabulary import Vocabulary
from keymatch.algorithms.threads import lazy
from keymatch.algorithms.top_k import top_per_row

# Terms of more abstracts than this are not followed, so a document's cost does not grow with the corpus.
_MAX_FREQUENCY, _QUERY_TERMS = 1500, 300

Embed = Callable[[pa.Array], Array]


@dataclass(frozen=True)
class TermShares:
    """About which share of one side's texts has each term, from a sample of `texts` among `population`."""

    terms: Array
    shares: Array
    texts: int
    population: int

    @classmethod
    def of(cls, vocabulary: Vocabulary, rows: csr_array, population: int) -> "TermShares":
        """`rows` has the terms of each stem. Stems are taken to occur independently."""
        absences = -np.log1p(-vocabulary.stems["documents"].to_numpy() / (vocabulary.texts + 1))
        terms, places = np.unique(rows.indices, return_inverse=True)
        sums = np.bincount(places, rows.data * absences[owners(rows.indptr)])
        return cls(terms.astype(np.int32), -np.expm1(-sums).astype(np.float32), vocabulary.texts, population)

    @lazy
    def dense(self) -> Array:
        shares = np.zeros(TERMS, np.float32)
        shares[self.terms] = self.shares
        return shares

    def idf(self, terms: Array) -> Array:
        return np.log(np.float32(self.texts + 5) / (self.dense.take(terms) * self.texts + 1))

    def usefulness(self, terms: Array) -> Array:
        """For the other side's terms. One that none of many texts has here is of that side's language alone."""
        unseen = max(np.sqrt(10 / (self.texts + 10)), 1 - self.texts / self.population)
        return np.where(self.dense.take(terms) > 0, np.float32(1), np.float32(unseen))


@dataclass(frozen=True)
class View:
    shares: tuple[TermShares, TermShares]
    dictionary: Dictionary | None = None

    def terms(self, side: int, tokens: ContentTokens) -> csr_array:
        """A row for each word of the vocabulary."""
        return _terms(self.dictionary, side, tokens.stem_keys, tokens.stems)

    def vectors(self, side: int, tokens: ContentTokens, is_relative: bool = True) -> csr_array:
        """A TF-IDF vector of unit length for each text. `is_relative`, terms that the other side lacks weigh less."""
        bags = tokens.bags
        words = TermLists(bags.offsets, bags.firsts, bags.weights).where(bags.sizes == 1)
        counts = csr_array((words.weights, tokens.words[words.keys], words.offsets), (len(tokens), len(tokens.stems)))
        vectors = _product(counts, self.terms(side, tokens))
        vectors.data = np.log(1 + vectors.data) * self.shares[side].idf(vectors.indices)
        if is_relative:
            vectors.data *= self.shares[1 - side].usefulness(vectors.indices)
        rows = owners(vectors.indptr)
        vectors.data /= np.sqrt(np.bincount(rows, vectors.data**2), dtype=np.float32).clip(1e-12)[rows]
        return vectors


def _product(counts: csr_array, terms: csr_array) -> csr_array:
    """Over the terms that occur, since SciPy's time grows with the number of columns."""
    columns, firsts = KeyIndex(terms.nnz).add(joined_keys(1, terms.indices))
    narrow = counts @ csr_array((terms.data, columns, terms.indptr), (terms.shape[0], len(firsts)))
    return csr_array((narrow.data, terms.indices[firsts][narrow.indices], narrow.indptr), (narrow.shape[0], TERMS))


def _terms(dictionary: Dictionary | None, side: int, keys: Array, stems: pa.Array | pa.ChunkedArray) -> csr_array:
    if dictionary is None:
        return spelling_terms(stems)
    return own_terms(keys) if side else dictionary.translated(keys)


@dataclass(frozen=True)
class Bridge:
    languages: tuple[str, str]
    views: tuple[View, ...]

    @classmethod
    def of(
        cls,
        languages: tuple[str, str],
        vocabularies: tuple[Vocabulary, Vocabulary],
        populations: tuple[int, int],
        embed: Embed | None,
    ) -> "Bridge":
        def view(dictionary: Dictionary | None) -> View:
            documents, abstracts = (
                TermShares.of(own, _terms(dictionary, side, own.stems["key"].to_numpy(), own.stems["term"]), size)
                for side, (own, size) in enumerate(zip(vocabularies, populations, strict=True))
            )
            return View((documents, abstracts), dictionary)

        if not embed:
            return cls(languages, (view(None),))
        (keys, words), (other_keys, other_words) = (own.key_words() for own in vocabularies)
        return cls(languages, (view(None), view(Dictionary.of((keys, other_keys), (embed(words), embed(other_words))))))

    def postings(self, abstracts: ContentTokens) -> list[TermLists]:
        """They are the same for all bridges to these abstracts' language."""
        lists = []
        for number, view in enumerate(self.views):
            vectors = view.vectors(1, abstracts, is_relative=False)
            lists.append(self._term_lists(number, vectors).where(self._is_followed(view, vectors.indices)))
        return lists

    def queries(self, vectors: list[csr_array]) -> TermLists:
        """The most telling terms of each document, from its vector in each view."""
        lists = []
        for number, (view, own) in enumerate(zip(self.views, vectors, strict=True)):
            is_useful = self._is_followed(view, own.indices) & (view.shares[1].usefulness(own.indices) > 0.5)
            best, offsets = top_per_row(own.data * is_useful, own.indptr, _QUERY_TERMS)
            lists.append(self._term_lists(number, csr_array((own.data[best], own.indices[best], offsets), own.shape)))
        return TermLists.side_by_side(lists)

    def _term_lists(self, view: int, vectors: csr_array) -> TermLists:
        seed = string_keys(pa.array([f"{self.languages[1]} {view}"]))[0]
        return TermLists(vectors.indptr.astype(np.int64), joined_keys(seed, vectors.indices), vectors.data)

    @staticmethod
    def _is_followed(view: View, terms: Array) -> Array:
        return view.shares[1].dense.take(terms) * view.shares[1].population <= _MAX_FREQUENCY
