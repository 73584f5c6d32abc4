"""A batch of texts as arrays of words: the input of every job."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, Utf8
from keymatch.algorithms.hashing import KeyIndex, span_keys, string_keys
from keymatch.algorithms.text.languages import ELIDING
from keymatch.algorithms.text.lexicon import look_up
from keymatch.algorithms.text.scanning import find_words
from keymatch.algorithms.text.segmenting import SEGMENTED, cut_words, mark_words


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

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def written(self, first: Array, last: Array) -> pa.StringArray:
        """The original text from each first token to its last, inclusive."""
        return self.texts.slices(self.starts[first], self.ends[last])


def tokenize(texts: pa.Array | pa.ChunkedArray, languages: Sequence[str], marks: pa.Array | None = None) -> Tokens:
    """`marks` are what `mark_words` gives for these texts, if that is at hand."""
    utf8 = Utf8.of(texts)
    offsets, starts, ends, breaks = find_words(utf8, np.array([code in ELIDING for code in languages], np.bool_))
    tags = None
    if not SEGMENTED.keys().isdisjoint(languages):
        marks = mark_words(texts, languages) if marks is None else marks
        offsets, starts, ends, breaks, tags = cut_words(utf8, marks, offsets, starts, ends, breaks)
    codes = pa.array(languages, pa.string())
    keys = np.empty(len(starts), np.uint64)
    span_keys(utf8.data, starts, ends, offsets, string_keys(codes), keys)
    words, firsts = KeyIndex(min(len(keys), 1 << 17)).add(keys)
    word_languages = codes.dictionary_encode().take(np.searchsorted(offsets, firsts, "right") - 1)
    entries = look_up(keys[firsts], word_languages, lambda new: utf8.slices(starts[firsts[new]], ends[firsts[new]]))
    vocabulary = Vocabulary(firsts, word_languages, *entries)
    return Tokens(utf8, languages, offsets, starts, ends, breaks, words, vocabulary, tags)
