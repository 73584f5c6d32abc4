"""A batch of texts as arrays of words: the input of every job."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, Utf8, offsets_of, ranges
from keymatch.algorithms.hashing import KeyIndex, span_keys, string_keys
from keymatch.algorithms.text.addresses import in_addresses
from keymatch.algorithms.text.boilerplate import Boilerplate
from keymatch.algorithms.text.languages import ELIDING
from keymatch.algorithms.text.lexicon import look_up
from keymatch.algorithms.text.scanning import find_words
from keymatch.algorithms.text.second_language import foreign_runs
from keymatch.algorithms.text.segmenting import SEGMENTERS, cut_words, is_korean_ending, mark_words

Parts = tuple[Array, Sequence[str]]  # the offsets of runs of tokens in one language, and those languages


@dataclass(frozen=True)
class Vocabulary:
    """The batch's distinct words. A word is one spelling, letter case included, in one language."""

    first_tokens: Array
    languages: pa.DictionaryArray
    stem_keys: Array
    kinds: Array  # lexicon.CONTENT, STOP or NUMBER
    stems: Callable[[Array], pa.Array]  # the stems of the given words


@dataclass(frozen=True)
class Tokens:
    """Text `t` owns the tokens `offsets[t]:offsets[t + 1]`; the other arrays have one value per token."""

    texts: Utf8
    languages: Sequence[str]
    offsets: Array
    starts: Array  # byte positions in `texts.data`
    ends: Array
    breaks: Array  # true where punctuation, a paragraph or the text's start comes before
    words: Array  # positions in `vocabulary`
    vocabulary: Vocabulary
    segmenter_tags: Array | None = None  # a by-product of segmenting, for `tag_tokens`
    boilerplate: Boilerplate | None = None  # what has been left out
    parts: Parts | None = None  # if a text has two languages

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def by_language(self) -> "Tokens":
        """The same tokens, with a row for each run in one language in place of each text."""
        return self if self.parts is None else replace(self, offsets=self.parts[0], languages=self.parts[1], parts=None)

    def written(self, first: Array, last: Array) -> pa.StringArray:
        """The original text from each first token to its last, inclusive."""
        return self.texts.slices(self.starts[first], self.ends[last])


def tokenize(
    texts: pa.Array | pa.ChunkedArray,
    languages: Sequence[str],
    marks: pa.Array | None = None,
    boilerplate: pa.Array | None = None,
) -> Tokens:
    """`marks` are what `mark_words` gives for these texts, if that is at hand.

    With `boilerplate`, a column of spans, there are no tokens in those spans, nor in addresses.
    """
    utf8 = Utf8.of(texts)
    offsets, starts, ends, breaks = find_words(utf8, np.array([code in ELIDING for code in languages], np.bool_))
    tags, spans, dropped = None, None, []
    if not SEGMENTERS.keys().isdisjoint(languages):
        marks = mark_words(texts, languages) if marks is None else marks
        offsets, starts, ends, breaks, tags = cut_words(utf8, marks, offsets, starts, ends, breaks)
        dropped.append(np.flatnonzero(is_korean_ending(languages, offsets, tags)))
    if boilerplate is not None:
        spans = Boilerplate.of(boilerplate, utf8.offsets)
        low, high = (np.searchsorted(starts, edges.astype(starts.dtype)) for edges in (spans.starts, spans.ends))
        dropped += [ranges(low, high - low), np.flatnonzero(in_addresses(utf8, offsets, starts))]
    if sum(map(len, dropped)):
        gone = np.unique(np.concatenate(dropped))
        offsets, starts, ends, breaks, tags = _without(gone, offsets, starts, ends, breaks, tags)
    words, vocabulary, parts = _number_words(utf8, languages, offsets, starts, ends, breaks)
    return Tokens(utf8, languages, offsets, starts, ends, breaks, words, vocabulary, tags, spans, parts)


def _without(
    gone: Array, offsets: Array, starts: Array, ends: Array, breaks: Array, tags: Array | None
) -> tuple[Array, Array, Array, Array, Array | None]:
    """No phrase runs across the gap."""
    is_kept = np.ones(len(starts), np.bool_)
    is_kept[gone] = False
    breaks[gone[gone < len(starts) - 1] + 1] = True
    # Laid out as `find_words` does, so that kernels compile once.
    edges = np.empty((len(starts) - len(gone), 2), np.int32)
    edges[:, 0], edges[:, 1] = starts[is_kept], ends[is_kept]
    tags = None if tags is None else tags[is_kept]
    return offsets - np.searchsorted(gone, offsets), edges[:, 0], edges[:, 1], breaks[is_kept], tags


def _number_words(
    texts: Utf8, languages: Sequence[str], offsets: Array, starts: Array, ends: Array, breaks: Array
) -> tuple[Array, Vocabulary, Parts | None]:
    codes, index = pa.array(languages, pa.string()), KeyIndex(min(len(starts), 1 << 17))
    keys = np.empty(len(starts), np.uint64)
    span_keys(texts.data, starts, ends, offsets, string_keys(codes), keys)
    words, firsts = index.add(keys)
    keys, rows, parts = keys[firsts], np.searchsorted(offsets, firsts, "right") - 1, None
    word_languages = codes.dictionary_encode().take(rows)
    low, high, seconds = foreign_runs(texts.data, (offsets, starts, ends, breaks, words), keys, word_languages)
    if seconds:
        foreign, runs, run_codes = ranges(low, high - low), offsets_of(high - low), pa.array(seconds, pa.string())
        new_keys, edges = np.empty(len(foreign), np.uint64), np.stack([starts[foreign], ends[foreign]], 1)
        span_keys(texts.data, edges[:, 0], edges[:, 1], runs, string_keys(run_codes), new_keys)
        words[foreign], new = index.add(new_keys)
        firsts, keys = np.append(firsts, foreign[new]), np.append(keys, new_keys[new])
        rows = np.append(rows, len(codes) + np.searchsorted(runs, new, "right") - 1)
        word_languages = pa.concat_arrays([codes, run_codes]).dictionary_encode().take(rows)
        bounds = np.unique(np.concatenate([offsets, low, high]))
        parts = bounds, word_languages.take(words[bounds[:-1]]).to_pylist()
    entries = look_up(keys, word_languages, lambda new: texts.slices(starts[firsts[new]], ends[firsts[new]]))
    return words, Vocabulary(firsts, word_languages, *entries), parts
