"""Texts reduced to their content words: all that matching keeps of them once they are tokenized."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, ranges, read_only
from keymatch.algorithms.hashing import KeyIndex, enter, extend_key, places_for, width_for
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.matching.sketches import letter_grams
from keymatch.algorithms.text.frequencies import add_bags, no_labels
from keymatch.algorithms.text.lexicon import NUMBER, STOP
from keymatch.algorithms.text.tokens import Tokens

OVERLONG = 255  # Widths stop here; such a word is no concept.


@dataclass(frozen=True)
class ContentTokens:
    """Text `t` owns the content words `offsets[t]:offsets[t + 1]`."""

    offsets: Array
    words: Array  # positions in `stem_keys`, `is_number` and `letters`
    starts: Array  # byte positions in the batch's texts
    widths: Array
    joined: Array  # 1 where only spaces and stop words lie between this word and the one before
    stem_keys: Array
    is_number: Array
    letters: Array

    @classmethod
    def of(cls, tokens: Tokens) -> "ContentTokens":
        room, vocabulary = len(tokens.words) + 1, tokens.vocabulary
        offsets = np.zeros(len(tokens) + 1, np.int64)
        kept = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.uint8), np.empty(room, np.uint8)
        found = tokens.offsets, tokens.words, tokens.starts, tokens.ends, tokens.breaks
        _keep_content(found, vocabulary.kinds != STOP, offsets, kept)
        words, starts, widths, joined = (array[: offsets[-1]] for array in kept)
        letters = letter_grams(vocabulary.stems(np.arange(len(vocabulary.kinds))))
        return cls(offsets, words, starts, widths, joined, vocabulary.stem_keys, vocabulary.kinds == NUMBER, letters)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def take(self, rows: Array) -> "ContentTokens":
        if len(rows) == len(self):
            return self
        lengths = np.diff(self.offsets)[rows]
        kept = ranges(self.offsets[rows], lengths)
        # The vocabulary shrinks too, since each of its words will be looked up.
        words, is_used = self.words[kept], np.zeros(len(self.stem_keys), np.bool_)
        is_used[words] = True
        words = (np.cumsum(is_used, dtype=np.int32) - 1).take(words)
        per_word = words, self.starts[kept], self.widths[kept], self.joined[kept]
        vocabulary = self.stem_keys[is_used], self.is_number[is_used], self.letters[is_used]
        return ContentTokens(offsets_of(lengths), *per_word, *vocabulary)

    def stem_frequencies(self, labels: Callable[[Array], pa.Array]) -> pa.Table:
        """As from `count_frequencies`. Words are numbered already, so this needs no hashing."""
        stem_of, firsts = KeyIndex(len(self.stem_keys)).add(self.stem_keys)
        counts = np.zeros((len(firsts), 3), np.int32)
        _count_stems(self.offsets, self.words, stem_of, counts)
        used = np.flatnonzero(counts[:, 0])
        documents, occurrences, _ = counts[used].T.astype(np.int64, order="C")
        words = firsts[used]
        return pa.table(
            {"key": self.stem_keys[words], "term": labels(words), "documents": documents, "occurrences": occurrences}
        )


@dataclass(frozen=True)
class TermBags:
    """Each text's distinct runs, in order of first occurrence; text `t` owns `offsets[t]:offsets[t + 1]`."""

    offsets: Array
    keys: Array
    firsts: Array  # position in the ContentTokens
    sizes: Array
    counts: Array
    weights: Array  # counts in which occurrences near the start and the end weigh more
    masses: Array  # per text: the weight of all its words

    @classmethod
    def of(cls, content: ContentTokens, longest: int = 2) -> "TermBags":
        """Counts every run of up to `longest` content words that crosses no punctuation."""
        room = longest * len(content.words) + 1
        offsets, masses = np.zeros(len(content) + 1, np.int64), np.zeros(len(content), np.float32)
        per_term = tuple(np.empty(room, kind) for kind in (np.uint64, np.int32, np.uint8, np.int32, np.float32))
        places = places_for(longest * int(np.diff(content.offsets).max(initial=0)))
        words = tuple(map(read_only, (content.offsets, content.words, content.stem_keys, content.joined)))
        _count_runs(words, longest, places, offsets, per_term, masses)
        keys, firsts, sizes, counts, weights = (array[: offsets[-1]] for array in per_term)
        return cls(offsets, keys, firsts, sizes, counts, weights, masses)

    def frequencies(self) -> pa.Table:
        """As from `count_frequencies`, without the terms' labels."""
        return add_bags(self.keys, self.counts, no_labels)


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
def _count_stems(offsets: Array, words: Array, stem_of: Array, counts: Array) -> None:
    """Per stem: texts, occurrences, and the end of the last text that had it."""
    for text in range(len(offsets) - 1):
        end = offsets[text + 1]
        for position in range(unsigned(offsets[text]), unsigned(end)):
            stem = unsigned(stem_of[unsigned(words[position])])
            counts[stem, 0] += counts[stem, 2] != end
            counts[stem, 1] += 1
            counts[stem, 2] = end


# An occurrence counts four times at a text's start and twice at its end, where authors say what the abstract says.
_PLACES = np.linspace(0, 1, 128)
_WEIGHT_BY_PLACE = (1 + 3 * np.exp(-10 * _PLACES) + np.exp(-10 * (1 - _PLACES))).astype(np.float32)


@kernel
def _count_runs(
    words: tuple[Array, ...], longest: int, room: Array, offsets: Array, per_term: tuple[Array, ...], masses: Array
) -> None:
    word_offsets, content_words, stem_keys, joined = words
    keys, firsts, sizes, counts, weights = per_term
    terms = unsigned(0)
    for text in range(len(masses)):
        start, end, mass = word_offsets[text], word_offsets[text + 1], 0.0
        places, own = room[: width_for(longest * (end - start))], terms
        step = (len(_WEIGHT_BY_PLACE) << 32) // max(end - start, 1)
        for first in range(start, end):
            weight = _WEIGHT_BY_PLACE[unsigned((first - start) * step >> 32)]
            mass += weight
            key = stem_keys[unsigned(content_words[unsigned(first)])]
            for size in range(1, longest + 1):
                term = enter(places, keys, own, terms, key)
                firsts[terms], sizes[terms], counts[terms], weights[terms] = first, size, 0, 0
                terms += unsigned(term == terms)
                counts[term] += 1
                weights[term] += weight
                if size == longest or first + size == end or not joined[unsigned(first + size)]:
                    break
                key = extend_key(key, stem_keys[unsigned(content_words[unsigned(first + size)])])
        offsets[text + 1], masses[text] = terms, mass
