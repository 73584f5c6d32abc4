"""py3langid's naive Bayes model, applied to a whole batch. Its own loop is in Python, and so holds the GIL."""

import functools
import threading
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from keymatch.algorithms.arrays import Array, Utf8
from keymatch.algorithms.kernels import kernel, prefetch, unsigned

_NO_LANGUAGE = "zxx"
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Model:
    """An automaton finds the byte n-grams of a text; each n-gram has a weight in each language."""

    codes: list[str]  # A language with two scripts comes twice.
    moves: Array  # the next state, at `rows[state] + byte`
    rows: Array
    ngrams: Array  # the n-gram that ends in each state, or -1
    weights: Array

    def log_likelihoods(self, texts: pa.Array) -> Array:
        """One row per text, one column per code. Without the priors, which are nearly equal."""
        utf8, scores = Utf8.of(texts), np.zeros((len(texts), len(self.codes)), np.float32)
        counts, found = np.zeros((2, len(self.weights)), np.uint32)
        _score(utf8.data, utf8.offsets, self.moves, self.rows, self.ngrams, self.weights, counts, found, scores)
        return scores


def model() -> Model:
    with _LOADING:  # Loading takes half a second, which one thread spends for all.
        return _load()


@functools.cache
def _load() -> Model:
    loaded = LanguageIdentifier.from_model_file(MODEL_FILE)
    # Those without a two-letter code are mostly dialects and creoles, which only blur the language they come from.
    kept = [column for column, code in enumerate(loaded.nb_classes) if len(code) == 2 or code == _NO_LANGUAGE]
    return Model(
        codes=[loaded.nb_classes[column] for column in kept],
        moves=np.asarray(loaded.tk_nextmove),
        rows=np.array(loaded.tk_row, np.uint32) * 256,
        ngrams=np.array(loaded.tk_output, np.int32),
        weights=loaded.nb_ptc.take(kept, axis=1).astype(np.float32),
    )


@kernel
def _score(
    data: Array,
    offsets: Array,
    moves: Array,
    rows: Array,
    ngrams: Array,
    weights: Array,
    counts: Array,
    found: Array,
    scores: Array,
) -> None:
    for text in range(len(scores)):
        state, size = unsigned(0), 0
        for position in range(unsigned(offsets[text]), unsigned(offsets[text + 1])):
            state = unsigned(moves[unsigned(rows[state]) + unsigned(data[position])])
            ngram = ngrams[state]
            if ngram >= 0:
                if not counts[ngram]:
                    found[size] = ngram
                    size += 1
                    for column in range(0, weights.shape[1], 16):
                        prefetch(weights, ngram * weights.shape[1] + column)
                counts[ngram] += 1
        for ngram in found[:size]:
            times = np.log1p(np.float32(counts[ngram]))
            counts[ngram] = 0
            for column in range(unsigned(weights.shape[1])):
                scores[text, column] += times * weights[ngram, column]
