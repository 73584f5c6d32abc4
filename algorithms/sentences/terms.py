"""The poster's six definitions of a term."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, Utf8, offsets_of, ranges
from keymatch.algorithms.hashing import span_keys, string_keys
from keymatch.algorithms.sentences.splitting import Sentences, split_sentences
from keymatch.algorithms.text.lexicon import STOP, fold
from keymatch.algorithms.text.terms import Terms, stems_of
from keymatch.algorithms.text.tokens import Tokens

# Stands for a space, which in a frequency table separates the words of a phrase.
_SPACE = "_"


@dataclass(frozen=True)
class PlacedTerms(Terms):
    first_tokens: Array  # the word in which each occurrence starts


@dataclass(frozen=True)
class TermDefinition:
    """A kind of term, for `CountFrequencies` and for scoring. Only n-grams within sentences keep stop words."""

    name: str
    sentence_per_line: bool = False

    def __call__(self, tokens: Tokens, sentences: Sentences | None = None) -> PlacedTerms:
        if self.name == "stems":
            stems = stems_of(tokens)
            return PlacedTerms(stems.offsets, stems.keys, stems.labels, stems.first_tokens)
        firsts = tokens.vocabulary.first_tokens
        forms = fold(tokens.written(firsts, firsts))
        if self.name == "wf":
            return _within_words(tokens, np.arange(len(forms) + 1), string_keys(forms), forms.take)
        size = int(self.name[0])
        if self.name.endswith("_tok"):
            return _within_words(tokens, *_ngrams(forms, size))
        if sentences is None:
            sentences = split_sentences(tokens, self.sentence_per_line)
        return _within_sentences(tokens, sentences, forms, size)

    def keys_of(self, terms: pa.Array) -> Array:
        return string_keys(terms)


def _ngrams(strings: pa.Array, size: int) -> tuple[Array, Array, Callable[[Array], pa.Array]]:
    """Offsets, keys and labels of each string's n-grams, with a space at either end. A short string is one term."""
    padded = pc.binary_join_element_wise(_SPACE, strings, _SPACE, "")
    utf8, lengths = Utf8.of(padded), np.asarray(pc.utf8_length(padded))
    characters = np.flatnonzero(utf8.data & 0xC0 != 0x80).astype(np.int32)
    counts = np.where(lengths > 2, np.maximum(lengths - size + 1, 1), 0)
    firsts = ranges(offsets_of(lengths)[:-1], counts)
    starts, ends = characters[firsts], characters[firsts + np.repeat(np.minimum(lengths, size), counts)]
    keys = np.empty(len(starts), np.uint64)
    span_keys(utf8.data, starts, ends, np.array([0, len(keys)]), np.zeros(1, np.uint64), keys)
    return offsets_of(counts), keys, lambda positions: utf8.slices(starts[positions], ends[positions])


def _within_words(tokens: Tokens, offsets: Array, keys: Array, labels: Callable[[Array], pa.Array]) -> PlacedTerms:
    """From the terms of each distinct word to their occurrences."""
    counts = np.where(tokens.vocabulary.kinds == STOP, 0, np.diff(offsets))[tokens.words]
    terms = ranges(offsets[tokens.words], counts)
    first_tokens = np.repeat(np.arange(len(counts), dtype=np.int32), counts)
    return PlacedTerms(offsets_of(counts)[tokens.offsets], keys[terms], lambda at: labels(terms[at]), first_tokens)


def _within_sentences(tokens: Tokens, sentences: Sentences, forms: pa.Array, size: int) -> PlacedTerms:
    words = pa.LargeListArray.from_arrays(sentences.token_offsets, forms.take(tokens.words))
    offsets, keys, labels = _ngrams(pc.binary_join(words, _SPACE), size)
    # A word's characters are its letters and the space before them.
    widths = np.asarray(pc.utf8_length(forms))[tokens.words] + 1
    token_of_character = np.repeat(np.arange(len(widths), dtype=np.int32), widths)
    characters = ranges(offsets_of(widths)[sentences.token_offsets[:-1]], np.diff(offsets))
    return PlacedTerms(offsets[sentences.offsets], keys, labels, token_of_character[characters])
