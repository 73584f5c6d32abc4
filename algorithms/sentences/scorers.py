"""The poster's sentence scores. All but `similarity` are reconstructed from its observations."""

from collections.abc import Callable
from functools import partial

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.sentences.relevance import Relevance, share
from keymatch.schemas.settings.summarize import ScoreSettings

# Luhn (1958): significant words belong together when at most this many others lie between them.
_WIDEST_GAP = 4


def average(relevance: Relevance, settings: ScoreSettings, *, selected: bool, smooth: bool) -> Array:
    """Σw / (n + k) over a sentence's n terms. Smoothing sets k, by default to the document's mean n."""
    counted = relevance.counted
    included = relevance.selected(settings.selected_terms) if selected else np.ones(len(relevance.weights))
    total, terms = counted.counts @ (relevance.weights * included), counted.counts @ included.astype(np.float64)
    if smooth:
        terms = terms + (counted.sentences.document_mean(terms) if settings.smoothing is None else settings.smoothing)
    return share(total, terms)


def luhn(relevance: Relevance, settings: ScoreSettings, *, weighted: bool) -> Array:
    """The best cluster's s² / span, or (Σw)² / span. A word is significant if a selected term starts in it."""
    counted, scores = relevance.counted, np.zeros(len(relevance.counted.sentences))
    occurrences = np.flatnonzero(relevance.selected(settings.selected_terms)[counted.bags.entry_of])
    if not len(occurrences):
        return scores
    words = counted.terms.first_tokens[occurrences]
    sentences = np.searchsorted(counted.offsets, occurrences, "right") - 1
    steps = np.diff(words, prepend=-1)
    firsts = np.flatnonzero((steps > _WIDEST_GAP + 1) | (np.diff(sentences, prepend=-1) > 0))
    values = relevance.weights[counted.bags.entry_of[occurrences]] if weighted else (steps > 0).astype(np.float64)
    spans = np.maximum.reduceat(words, firsts) - words[firsts] + 1
    np.maximum.at(scores, sentences[firsts], np.add.reduceat(values, firsts) ** 2 / spans)
    return scores


def similarity(relevance: Relevance, settings: ScoreSettings) -> Array:
    """The cosine between the TF-IDF vectors of the sentence and its document."""
    counted, idf, weights = relevance.counted, relevance.idf, relevance.weights
    lengths = np.sqrt((counted.squares @ idf**2) * counted.document_sum(weights**2))
    return share(counted.counts @ (idf * weights), lengths)


def location(relevance: Relevance, settings: ScoreSettings) -> Array:
    """The baseline that the poster argues against: from 1 for the first sentence down to 1 / n for the last."""
    sentences = relevance.counted.sentences
    return 1 - sentences.positions / sentences.document_sizes


FORMULAS: dict[str, Callable[[Relevance, ScoreSettings], Array]] = {
    "av_all": partial(average, selected=False, smooth=False),
    "av_all_smooth": partial(average, selected=False, smooth=True),
    "av_selected": partial(average, selected=True, smooth=False),
    "av_selected_smooth": partial(average, selected=True, smooth=True),
    "luhn_orig": partial(luhn, weighted=False),
    "luhn_weighted": partial(luhn, weighted=True),
    "similarity": similarity,
    "location": location,
}
