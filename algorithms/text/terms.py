"""Occurrences of terms (stems, phrases), and their counts per text."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, offsets_of, one_chunk, ranges
from keymatch.algorithms.hashing import enter, extend_key, places_for, string_keys, width_for
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text.lexicon import CONTENT, STOP
from keymatch.algorithms.text.tokens import Tokens


@dataclass(frozen=True)
class Terms:
    """Occurrences of terms in text order; text `t` owns `offsets[t]:offsets[t + 1]`."""

    offsets: Array
    keys: Array
    labels: Callable[[Array], pa.Array]  # the terms at the given positions, as strings


@dataclass(frozen=True)
class Phrases(Terms):
    """Terms that are runs of tokens. A phrase's key is `extend_key` folded over its stems' keys."""

    first_tokens: Array
    lengths: Array


@dataclass(frozen=True)
class Bags:
    """Each text's distinct terms, in order of first occurrence; text `t` owns `offsets[t]:offsets[t + 1]`."""

    offsets: Array
    keys: Array
    counts: Array
    firsts: Array  # position of the first occurrence in the Terms
    entry_of: Array  # for each occurrence in the Terms, its position here


def phrases_at(tokens: Tokens, offsets: Array, keys: Array, first_tokens: Array, lengths: Array) -> Phrases:
    def labels(positions: Array) -> pa.Array:
        stems = tokens.vocabulary.stems(tokens.words[ranges(first_tokens[positions], lengths[positions])])
        return pc.binary_join(pa.LargeListArray.from_arrays(offsets_of(lengths[positions]), stems), " ")

    return Phrases(offsets, keys, labels, first_tokens, lengths)


def phrase_keys(labels: pa.Array | pa.ChunkedArray) -> Array:
    """The keys of phrases that are given as their labels: stems joined by spaces."""
    stems = pc.split_pattern(one_chunk(labels), " ")
    return fold_keys(string_keys(stems.values), stems.offsets.to_numpy().astype(np.int64))


def fold_keys(stem_keys: Array, offsets: Array) -> Array:
    """The keys of phrases that are given as their stems' keys."""
    keys = np.empty(len(offsets) - 1, np.uint64)
    _fold_keys(stem_keys, offsets, keys)
    return keys


@kernel
def _fold_keys(parts: Array, offsets: Array, keys: Array) -> None:
    for row in range(len(keys)):
        keys[row] = parts[offsets[row]]
        for part in range(offsets[row] + 1, offsets[row + 1]):
            keys[row] = extend_key(keys[row], parts[part])


def stems_of(tokens: Tokens) -> Phrases:
    """Every word that is no stop word, numbers included."""
    vocabulary = tokens.vocabulary
    kept, keys = np.empty(len(tokens.words) + 1, np.int32), np.empty(len(tokens.words) + 1, np.uint64)
    offsets = np.zeros(len(tokens.offsets), np.int64)
    _keep_words(tokens.offsets, tokens.words, vocabulary.kinds != STOP, vocabulary.stem_keys, offsets, kept, keys)
    size = offsets[-1]
    return phrases_at(tokens, offsets, keys[:size], kept[:size], np.ones(size, np.uint8))


@kernel
def _keep_words(
    token_offsets: Array, words: Array, wanted: Array, stem_keys: Array, offsets: Array, kept: Array, keys: Array
) -> None:
    size = unsigned(0)
    for text in range(len(offsets) - 1):
        for token in range(unsigned(token_offsets[text]), unsigned(token_offsets[text + 1])):
            word = unsigned(words[token])
            kept[size], keys[size] = token, stem_keys[word]
            size += unsigned(wanted[word])
        offsets[text + 1] = size


def ngrams_of(tokens: Tokens, max_words: int, barred: Array | None = None) -> Phrases:
    """Every run of up to `max_words` tokens that crosses no punctuation, and starts and ends with a content word.

    No phrase contains a word of the vocabulary that `barred` marks.
    """
    vocabulary = tokens.vocabulary
    barred = np.zeros(len(vocabulary.kinds), np.bool_) if barred is None else barred
    is_edge = vocabulary.kinds == CONTENT
    room = max_words * np.count_nonzero(is_edge[tokens.words])
    keys, first_tokens, lengths = np.empty(room, np.uint64), np.empty(room, np.int32), np.empty(room, np.uint8)
    offsets = np.zeros(len(tokens.offsets), np.int64)
    _ngrams(
        (tokens.offsets, tokens.words, tokens.breaks),
        (vocabulary.stem_keys, is_edge, barred),
        max_words,
        (offsets, keys, first_tokens, lengths),
    )
    size = offsets[-1]
    return phrases_at(tokens, offsets, keys[:size], first_tokens[:size], lengths[:size])


@kernel
def _ngrams(tokens: tuple[Array, ...], vocabulary: tuple[Array, ...], max_words: int, found: tuple[Array, ...]) -> None:
    token_offsets, words, breaks = tokens
    stem_keys, is_edge, barred = vocabulary
    offsets, keys, first_tokens, lengths = found
    size = 0
    for text in range(len(offsets) - 1):
        for first in range(token_offsets[text], token_offsets[text + 1]):
            if not is_edge[words[first]]:
                continue
            key = stem_keys[words[first]]
            for last in range(first, min(first + max_words, token_offsets[text + 1])):
                if barred[words[last]] or (last > first and breaks[last]):
                    break
                if last > first:
                    key = extend_key(key, stem_keys[words[last]])
                if is_edge[words[last]]:
                    keys[size], first_tokens[size], lengths[size] = key, first, last - first + 1
                    size += 1
        offsets[text + 1] = size


def count_terms(terms: Terms) -> Bags:
    room, offsets = len(terms.keys) + 1, np.zeros(len(terms.offsets), np.int64)
    per_entry = np.empty(room, np.uint64), np.zeros(room, np.int32), np.empty(room, np.int32)
    entry_of, places = np.empty(len(terms.keys), np.int32), places_for(int(np.diff(terms.offsets).max(initial=0)))
    _count(terms.offsets, terms.keys, places, offsets, per_entry, entry_of)
    keys, counts, firsts = (array[: offsets[-1]] for array in per_entry)
    return Bags(offsets, keys, counts, firsts, entry_of)


@kernel
def _count(
    term_offsets: Array, term_keys: Array, room: Array, offsets: Array, per_entry: tuple[Array, ...], entry_of: Array
) -> None:
    keys, counts, firsts = per_entry
    size = unsigned(0)
    for text in range(len(offsets) - 1):
        places, own = room[: width_for(term_offsets[text + 1] - term_offsets[text])], size
        for position in range(unsigned(term_offsets[text]), unsigned(term_offsets[text + 1])):
            entry_of[position] = entry = enter(places, keys, own, size, term_keys[position])
            firsts[size] = position
            size += unsigned(entry == size)
            counts[entry] += 1
        offsets[text + 1] = size


@dataclass(frozen=True)
class Stems:
    """The kind of term that `stems_of` finds."""

    name = "stems"

    def __call__(self, tokens: Tokens) -> Phrases:
        return stems_of(tokens)

    def keys_of(self, terms: pa.Array) -> Array:
        return phrase_keys(terms)


@dataclass(frozen=True)
class Ngrams:
    """The kind of term that `ngrams_of` finds."""

    max_words: int
    name = "phrases"

    def __call__(self, tokens: Tokens) -> Phrases:
        return ngrams_of(tokens, self.max_words)
