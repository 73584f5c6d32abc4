"""How alike a document and an abstract are across a bridge, and which of their words show it."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array

from keymatch.algorithms.arrays import Array, lists_in, offsets_of, owners, ranges
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.matching.graph import Pairs
from keymatch.algorithms.matching.key_concepts import KeyConcepts
from keymatch.algorithms.matching.overlap import SHOWN_CONCEPTS
from keymatch.algorithms.matching.translation.bridges import Bridge
from keymatch.algorithms.matching.translation.spellings import TERMS
from keymatch.schemas.tables.match import BETWEEN_WORDINGS

# For each view: the cosine, and the share of the abstract's squared weights that the document has. All are 0 for a
# pair that has not been measured.
LIKENESS = np.dtype([(name, np.float16) for name in ("letters", "letters_found", "meanings", "meanings_found")])
_LEAST = 1e-3
_KEY_WORDS = 60  # of a document, that are looked for in an abstract
_ALIKE = 0.55, 0.2  # from which two words count as one, in each view


def measure_likeness(documents: list[csr_array], abstracts: list[csr_array], pairs: Pairs) -> Array:
    """From each side's vectors in each view. Pairs of one document follow each other."""
    likeness, measures = np.zeros(len(pairs[0]), LIKENESS), np.empty((2, len(pairs[0])), np.float32)
    rows = tuple(ends.astype(np.int32) for ends in pairs)
    for name, own, other in zip(("letters", "meanings"), documents, abstracts, strict=False):
        _multiply(_arrays_of(own), _arrays_of(other), rows, np.zeros(TERMS, np.float32), measures)
        likeness[name], likeness[f"{name}_found"] = measures.clip(_LEAST)
    return likeness


def _arrays_of(rows: csr_array) -> tuple[Array, Array, Array]:
    return rows.indptr.astype(np.int64), rows.indices.astype(np.int32), rows.data.astype(np.float32)


@kernel
def _multiply(
    documents: tuple[Array, ...], abstracts: tuple[Array, ...], pairs: tuple[Array, ...], dense: Array, measures: Array
) -> None:
    (offsets, terms, weights), (other_offsets, other_terms, other_weights) = documents, abstracts
    start, end = 0, 0
    for pair in range(len(pairs[0])):
        if pair == 0 or pairs[0][pair] != pairs[0][pair - 1]:
            for term in range(start, end):
                dense[unsigned(terms[term])] = 0
            start, end = offsets[pairs[0][pair]], offsets[pairs[0][pair] + 1]
            for term in range(start, end):
                dense[unsigned(terms[term])] = weights[term]
        cosine, found = 0.0, 0.0
        for term in range(other_offsets[pairs[1][pair]], other_offsets[pairs[1][pair] + 1]):
            weight = dense[unsigned(other_terms[term])]
            cosine += weight * other_weights[term]
            found += (weight > 0) * other_weights[term] ** 2
        measures[0, pair], measures[1, pair] = cosine, found


def shared_wordings(
    bridge: Bridge,
    tokens: ContentTokens,
    concepts: tuple[KeyConcepts, pa.Array, Array],
    abstracts: tuple[ContentTokens, pa.ListArray, Array],
) -> pa.ListArray:
    """For each pair, the document's best key words that the abstract has in its own way, as "réseau = network".

    `tokens` are the documents'. Their concepts, and the abstracts' tokens, come with wordings and each pair's row.
    """
    (key_concepts, written, rows), (other_tokens, other_written, other_rows) = concepts, abstracts
    is_word = np.flatnonzero(key_concepts.sizes == 1)
    word_offsets = np.searchsorted(is_word, key_concepts.offsets)
    firsts = (stems := KeyIndex(len(tokens.stem_keys))).add(tokens.stem_keys)[1]
    words = np.append(firsts, 0)[stems.find(key_concepts.keys[is_word])]
    counts = np.minimum(np.diff(word_offsets)[rows], _KEY_WORDS)
    own = ranges(word_offsets[rows], counts)

    places = np.full(len(own), -1, np.int64)
    for number, view in enumerate(bridge.views):
        sides = view.terms(0, tokens), view.terms(1, other_tokens)
        if not number:  # The share of their grams that two words have in common.
            sides = tuple(rows.multiply(np.diff(rows.indptr).clip(1)[:, None] ** -0.5).tocsr() for rows in sides)
        spans = other_tokens.offsets[other_rows], other_tokens.offsets[other_rows + 1], other_tokens.words.copy()
        scratch = np.zeros(TERMS, np.float32)
        _counterparts(
            _arrays_of(sides[0]),
            _arrays_of(sides[1]),
            (offsets_of(counts), words[own]),
            spans,
            _ALIKE[number],
            scratch,
            places,
        )

    pair_of, found = owners(offsets_of(counts)), np.flatnonzero(places >= 0)
    found = np.sort(found[np.unique(pair_of[found].astype(np.int64) << 32 | places[found], return_index=True)[1]])
    found = found[np.arange(len(found)) - np.searchsorted(pair_of[found], pair_of[found]) < SHOWN_CONCEPTS]
    ours, theirs = written.take(is_word[own[found]]), lists_in(other_written)[1].take(places[found])
    both = pc.binary_join_element_wise(ours, theirs, BETWEEN_WORDINGS)
    offsets = np.searchsorted(pair_of[found], np.arange(len(rows) + 1)).astype(np.int32)
    return pa.ListArray.from_arrays(offsets, pc.if_else(pc.equal(*map(pc.utf8_lower, (ours, theirs))), ours, both))


@kernel
def _counterparts(
    words: tuple[Array, ...],
    other_words: tuple[Array, ...],
    wanted: tuple[Array, ...],
    abstracts: tuple[Array, ...],
    least: float,
    dense: Array,
    places: Array,
) -> None:
    """Gives each wanted word that has no place yet that of the abstract's word which is most like it."""
    (offsets, terms, weights), (other_offsets, other_terms, other_weights) = words, other_words
    starts, ends, content = abstracts
    for pair in range(len(starts)):
        found = 0
        for one in range(wanted[0][pair], wanted[0][pair + 1]):
            word, best = wanted[1][one], least
            if places[one] < 0 and found < 2 * SHOWN_CONCEPTS:
                for term in range(offsets[word], offsets[word + 1]):
                    dense[terms[term]] = weights[term]
                for place in range(starts[pair], min(ends[pair], starts[pair] + 400)):
                    likeness = 0.0
                    for term in range(other_offsets[content[place]], other_offsets[content[place] + 1]):
                        likeness += dense[other_terms[term]] * other_weights[term]
                    if likeness > best:
                        best, places[one] = likeness, place
                for term in range(offsets[word], offsets[word + 1]):
                    dense[terms[term]] = 0
            found += places[one] >= 0
