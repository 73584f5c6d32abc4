"""The default scorer: a weighted sum of `features_of`, with weights that depend on the kind of text."""

from collections.abc import Mapping, Sequence

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.sentences.form import Form

# Numbers of sentences between which one kind of text shades into the next.
_SHORT_TO_LONG, _LONG_TO_PAPER = (14, 24), (120, 240)
# Likeness to the abstract, which a paper's weights were fitted to, does not ask that a sentence reads well.
_MOST_PAPER = 0.7


def text_kinds(form: Form) -> Array:
    """For each sentence, how far its document is a short text, a long one and a paper. The three add up to 1."""
    sentences = form.sentences
    long = np.interp(sentences.document_sizes, _SHORT_TO_LONG, (0, 1))
    sections = sum(sentences.document_sum(marks) > 0 for name, marks in form.in_section.items() if name != "back")
    paper = _MOST_PAPER * np.maximum(np.interp(sentences.document_sizes, _LONG_TO_PAPER, (0, 1)), sections >= 2)
    return np.array([(1 - paper) * (1 - long), (1 - paper) * long, paper])


def combine(features: Mapping[str, Array], kinds: Array, weights: Mapping[str, Sequence[float]]) -> Array:
    """Scores between 0 and 1. Unlike a BLAS product, the loop rounds a sentence's score alike in every batch."""
    sums = np.zeros(kinds.shape, np.float32)
    for name, values in features.items():
        sums += np.array(weights[name], np.float32)[:, None] * values.astype(np.float32)
    return 1 / (1 + np.exp(-(sums * kinds).sum(axis=0)))
