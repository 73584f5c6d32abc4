"""Texts reduced to their content words: all that matching keeps of them once they are tokenized."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, read_only
from keymatch.algorithms.hashing import KeyIndex, enter, extend_key, places_for, width_for
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text.lexicon import NUMBER, STOP
from keymatch.algorithms.text.tokens import Tokens
from keymatch.algorithms.threads import lazy

OVERLONG = 255  # Widths stop here; such a word is no concept.


@dataclass(frozen=True)
class Spans:
    """Where content words are in the batch's texts, in bytes."""

    steps: Array  # from the start of the word before: small numbers, which take little room
    widths: Array  # of each word of the vocabulary

    def starts(self) -> Array:
        return np.cumsum(self.steps, dtype=np.int32)


@dataclass(frozen=True)
class ContentTokens:
    """Text `t` owns the content words `offsets[t]:offsets[t + 1]`."""

    offsets: Array
    words: Array  # positions in the vocabulary: `stem_keys`, `is_number` and `stems`
    joined: Array  # true where only spaces and stop words lie between this word and the one before
    stem_keys: Array
    is_number: Array
    stems: pa.Array
    longest: int = 2  # words in a term

    @classmethod
    def of(cls, tokens: Tokens, longest: int = 2) -> tuple["ContentTokens", Spans]:
        room, vocabulary = len(tokens.words) + 1, tokens.vocabulary
        offsets = np.zeros(len(tokens) + 1, np.int64)
        kept = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.uint8)
        found = tokens.offsets, tokens.words, tokens.starts, tokens.breaks.view(np.uint8)
        _keep_content(found, -(vocabulary.kinds != STOP).astype(np.int8), offsets, kept)
        words, steps, joined = (array[: offsets[-1]] for array in kept)
        firsts, stems = vocabulary.first_tokens, vocabulary.stems(np.arange(len(vocabulary.kinds)))
        spans = Spans(steps, np.minimum(tokens.ends[firsts] - tokens.starts[firsts], OVERLONG).astype(np.uint8))
        is_number = vocabulary.kinds == NUMBER
        return cls(offsets, words, joined.view(np.bool_), vocabulary.stem_keys, is_number, stems, longest), spans

    @classmethod
    def concatenate(cls, parts: Sequence["ContentTokens"]) -> "ContentTokens":
        """Their vocabularies become one."""
        if len(parts) == 1:
            return parts[0]
        keys, is_number = (
            np.concatenate([getattr(part, name) for part in parts]) for name in ("stem_keys", "is_number")
        )
        merged, firsts = KeyIndex(len(keys) // 4).add(keys ^ (is_number.astype(np.uint64) << unsigned(1)))
        own = np.split(merged, np.cumsum([len(part.stem_keys) for part in parts]))
        return cls(
            offsets_of(np.concatenate([np.diff(part.offsets) for part in parts])),
            np.concatenate([numbers.take(part.words) for part, numbers in zip(parts, own, strict=False)]),
            np.concatenate([part.joined for part in parts]),
            keys[firsts],
            is_number[firsts],
            pa.chunked_array([part.stems for part in parts]).combine_chunks().take(firsts),
            parts[0].longest,
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @lazy
    def bags(self) -> "TermBags":
        return TermBags.of(self)

    def take(self, rows: Array) -> "ContentTokens":
        if np.array_equal(rows, np.arange(len(self))):
            return self
        starts = self.offsets[rows]
        offsets = offsets_of(self.offsets[rows + 1] - starts)
        words, joined = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.bool_)
        # The vocabulary shrinks too, since each of its words will be looked up.
        numbers, used = np.zeros(len(self.stem_keys), np.int32), np.empty(len(words) + 1, np.int32)
        source = read_only(self.words), read_only(self.joined)
        used = used[: _take_texts(source, starts, offsets, numbers, used, (words, joined))]
        vocabulary = self.stem_keys.take(used), self.is_number.take(used), self.stems.take(used)
        return ContentTokens(offsets, words, joined, *vocabulary, self.longest)

    def stem_frequencies(self, labels: bool) -> pa.Table:
        """As from `count_frequencies`. Words are numbered already, so this needs no hashing."""
        stem_of, firsts = KeyIndex(len(self.stem_keys)).add(self.stem_keys)
        counts = np.zeros((len(firsts), 3), np.int32)
        _count_stems(read_only(self.offsets), read_only(self.words), stem_of, counts)
        used = np.flatnonzero(counts[:, 0])
        words = firsts[used]
        table = pa.table(
            {
                "key": self.stem_keys[words],
                "documents": counts[used, 0],
                "occurrences": counts[used, 1].astype(np.int64),
            }
        )
        return table.append_column("term", self.stems.take(words)) if labels else table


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
    def of(cls, content: ContentTokens) -> "TermBags":
        """Counts every run of up to `longest` content words that crosses no punctuation."""
        longest = content.longest
        room = longest * len(content.words) + 1
        offsets, masses = np.zeros(len(content) + 1, np.int64), np.zeros(len(content), np.float32)
        per_term = tuple(np.empty(room, kind) for kind in (np.uint64, np.int32, np.uint8, np.int32, np.float32))
        places = places_for(longest * int(np.diff(content.offsets).max(initial=0)))
        words = tuple(map(read_only, (content.offsets, content.words, content.stem_keys, content.joined)))
        _count_runs(words, longest, places, offsets, per_term, masses)
        keys, firsts, sizes, counts, weights = (array[: offsets[-1]] for array in per_term)
        return cls(offsets, keys, firsts, sizes, counts, weights, masses)


@kernel
def _keep_content(tokens: tuple[Array, ...], content_masks: Array, offsets: Array, kept: tuple[Array, ...]) -> None:
    token_offsets, token_words, token_starts, breaks = tokens
    words, steps, joined = kept
    size, broken, previous = unsigned(0), 1, 0
    for text in range(len(offsets) - 1):
        for token in range(unsigned(token_offsets[text]), unsigned(token_offsets[text + 1])):
            word, step = token_words[token], token_starts[token] - previous
            broken |= breaks[token]
            words[size], steps[size], joined[size] = word, step, broken ^ 1
            # All ones for a content word. Masks, as no processor could guess a branch here.
            kept_mask = content_masks[unsigned(word)]
            size += unsigned(kept_mask & 1)
            previous += step & kept_mask
            broken &= ~kept_mask
        offsets[text + 1] = size


@kernel
def _take_texts(
    source: tuple[Array, Array], starts: Array, offsets: Array, numbers: Array, used: Array, taken: tuple[Array, Array]
) -> int:
    """`numbers` becomes each word's place in `used`, plus one. Returns how many words are used."""
    count = 0
    for text in range(len(starts)):
        for step in range(offsets[text + 1] - offsets[text]):
            position, target = unsigned(starts[text] + step), unsigned(offsets[text] + step)
            word = unsigned(source[0][position])
            used[unsigned(count)] = word
            count += numbers[word] == 0
            numbers[word] = numbers[word] if numbers[word] else count
            taken[0][target], taken[1][target] = numbers[word] - 1, source[1][position]
    return count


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
