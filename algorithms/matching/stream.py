"""Texts reduced to their content words: all that matching keeps of them once they are tokenized."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, ranges
from keymatch.algorithms.hashing import extend_key
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text.lexicon import NUMBER, STOP
from keymatch.algorithms.text.terms import Terms, count_terms
from keymatch.algorithms.text.tokens import Tokens

OVERLONG = 255  # Widths stop here; such a word is no concept.


@dataclass(frozen=True)
class Stream:
    """Text `t` owns the content words `offsets[t]:offsets[t + 1]`."""

    offsets: Array
    words: Array  # positions in `stem_keys` and `is_number`
    starts: Array  # byte positions in the batch's texts
    widths: Array
    joined: Array  # 1 where only spaces and stop words lie between this word and the one before
    stem_keys: Array
    is_number: Array
    fingerprints: Array  # per text: equal for texts with the same stems in the same order

    @classmethod
    def of(cls, tokens: Tokens) -> "Stream":
        room, vocabulary = len(tokens.words) + 1, tokens.vocabulary
        offsets, fingerprints = np.zeros(len(tokens) + 1, np.int64), np.empty(len(tokens), np.uint64)
        kept = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.uint8), np.empty(room, np.uint8)
        found = tokens.offsets, tokens.words, tokens.starts, tokens.ends, tokens.breaks
        _keep_content(found, vocabulary.kinds != STOP, offsets, kept)
        words, starts, widths, joined = (array[: offsets[-1]] for array in kept)
        _fingerprint(offsets, words, vocabulary.stem_keys, fingerprints)
        return cls(
            offsets, words, starts, widths, joined, vocabulary.stem_keys, vocabulary.kinds == NUMBER, fingerprints
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: Array) -> "Stream":
        if len(rows) == len(self):
            return self
        lengths = np.diff(self.offsets)[rows]
        kept = ranges(self.offsets[rows], lengths)
        # The vocabulary shrinks too, since each of its words will be looked up.
        words, is_used = self.words[kept], np.zeros(len(self.stem_keys), np.bool_)
        is_used[words] = True
        words = (np.cumsum(is_used, dtype=np.int32) - 1).take(words)
        per_word = words, self.starts[kept], self.widths[kept], self.joined[kept]
        vocabulary = self.stem_keys[is_used], self.is_number[is_used]
        return Stream(offsets_of(lengths), *per_word, *vocabulary, self.fingerprints[rows])

    def runs(self, longest: int) -> "Runs":
        """Every run of up to `longest` content words that crosses no punctuation."""
        room = longest * len(self.words) + 1
        offsets, keys = np.zeros(len(self.offsets), np.int64), np.empty(room, np.uint64)
        firsts, sizes = np.empty(room, np.int32), np.empty(room, np.uint8)
        _runs(self.offsets, self.stem_keys.take(self.words), self.joined.copy(), longest, offsets, keys, firsts, sizes)
        size = offsets[-1]
        return Runs(offsets, keys[:size], _no_labels, firsts[:size], sizes[:size])


def _no_labels(positions: Array) -> pa.Array:
    return pa.nulls(len(positions))


@dataclass(frozen=True)
class Runs(Terms):
    firsts: Array  # position in the Stream
    sizes: Array


@dataclass(frozen=True)
class TermBags:
    """Each text's distinct runs, in order of first occurrence; text `t` owns `offsets[t]:offsets[t + 1]`."""

    offsets: Array
    keys: Array
    firsts: Array  # position in the Stream
    sizes: Array
    counts: Array
    weights: Array  # counts in which occurrences near the start and the end weigh more
    masses: Array  # per text: the weight of all its words

    @classmethod
    def of(cls, stream: Stream, longest: int = 2) -> "TermBags":
        runs = stream.runs(longest)
        bags = count_terms(runs)
        weights, masses = np.zeros(len(bags.keys), np.float32), np.zeros(len(stream), np.float32)
        _weigh(runs.offsets, runs.sizes, bags.entry_of, weights, masses)
        firsts, sizes = runs.firsts.take(bags.firsts), runs.sizes.take(bags.firsts)
        return cls(bags.offsets, bags.keys, firsts, sizes, bags.counts, weights, masses)


@kernel
def _keep_content(tokens: tuple[Array, ...], is_content: Array, offsets: Array, kept: tuple[Array, ...]) -> None:
    token_offsets, token_words, token_starts, token_ends, breaks = tokens
    words, starts, widths, joined = kept
    size, broken = unsigned(0), True
    for text in range(len(offsets) - 1):
        for token in range(unsigned(token_offsets[text]), unsigned(token_offsets[text + 1])):
            broken |= breaks[token]
            words[size], starts[size], joined[size] = token_words[token], token_starts[token], not broken
            widths[size] = min(token_ends[token] - token_starts[token], OVERLONG)
            is_kept = is_content[unsigned(token_words[token])]
            size += unsigned(is_kept)
            broken &= not is_kept
        offsets[text + 1] = size


@kernel
def _fingerprint(offsets: Array, words: Array, stem_keys: Array, fingerprints: Array) -> None:
    for text in range(len(fingerprints)):
        total = unsigned(1)
        for position in range(unsigned(offsets[text]), unsigned(offsets[text + 1])):
            total += extend_key(position - unsigned(offsets[text]), stem_keys[unsigned(words[position])])
        fingerprints[text] = total


@kernel
def _runs(
    word_offsets: Array,
    stems: Array,
    joined: Array,
    longest: int,
    offsets: Array,
    keys: Array,
    firsts: Array,
    sizes: Array,
) -> None:
    size, last = unsigned(0), len(stems) - 1
    for text in range(len(offsets) - 1):
        for first in range(word_offsets[text], word_offsets[text + 1]):
            key, is_whole = stems[unsigned(first)], unsigned(1)
            for step in range(1, longest + 1):
                # Written in any case and kept only if whole, which is quicker than a branch.
                keys[size], firsts[size], sizes[size] = key, first, step
                size += is_whole
                following = unsigned(min(first + step, last))
                is_whole &= unsigned(joined[following]) & unsigned(first + step <= last)
                key = extend_key(key, stems[following])
        offsets[text + 1] = size


# An occurrence counts four times at a text's start and twice at its end, where authors say what the abstract says.
_PLACES = np.linspace(0, 1, 128)
_WEIGHT_BY_PLACE = (1 + 3 * np.exp(-10 * _PLACES) + np.exp(-10 * (1 - _PLACES))).astype(np.float32)


@kernel
def _weigh(offsets: Array, sizes: Array, entry_of: Array, weights: Array, masses: Array) -> None:
    for text in range(len(masses)):
        start, mass = offsets[text], 0.0
        step = (len(_WEIGHT_BY_PLACE) << 32) // max(offsets[text + 1] - start, 1)
        for run in range(start, offsets[text + 1]):
            weight = _WEIGHT_BY_PLACE[unsigned((run - start) * step >> 32)]
            weights[unsigned(entry_of[unsigned(run)])] += weight
            mass += weight * (sizes[unsigned(run)] == 1)
        masses[text] = mass
