"""The passage of a document that is most like an abstract, and what the two share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.review.marking import Piece, Text
from keymatch.algorithms.sentences.splitting import Sentences
from keymatch.algorithms.text.frequencies import Frequencies

PASSAGE_WORDS = 160
_CONCEPTS = 6
_ABSTRACT_BYTES = 5000
# A word is marked unless it is in more than about a tenth of the abstracts, and in more than a handful.
_COMMON_SHARE, _HANDFUL = 0.1, 5


@dataclass(frozen=True)
class Comparison:
    abstract: list[Piece]
    abstract_goes_on: bool
    passage: list[Piece]
    # Where the passage begins and ends, as shares of the document.
    extent: tuple[float, float]


def idf_of(keys: Array, background: Frequencies) -> Array:
    return np.log((background.documents + 1) / np.maximum(background.document_frequencies(keys), 1))


def best_window(starts: Array, stops: Array, places: Array, keys: Array, weights: Array) -> int:
    """The window whose distinct keys weigh most; the first of equals. `starts`, `stops` and `places` ascend."""
    order = np.argsort(keys, kind="stable")
    keys, places, weights = keys[order], places[order], weights[order]
    previous = np.where(np.append(False, keys[1:] == keys[:-1])[: len(keys)], np.roll(places, 1), -1)
    # An occurrence counts for the windows that hold it, but not the one before it.
    first = np.maximum(np.searchsorted(starts, previous, "right"), np.searchsorted(stops, places, "right"))
    after = np.maximum(np.searchsorted(starts, places, "right"), first)
    steps = np.bincount(first, weights, len(starts) + 1) - np.bincount(after, weights, len(starts) + 1)
    return int(np.cumsum(steps)[:-1].round(6).argmax())


def _pair_keys(keys: Array) -> Array:
    return keys[:-1] * np.uint64(3) ^ keys[1:]


def best_passage(document: Text, sentences: Sentences, abstract: Text, background: Frequencies) -> tuple[int, int]:
    """The byte positions of the run of sentences, up to PASSAGE_WORDS, with most of the abstract's rare stems.

    Two stems that are neighbours in both texts count half as much again.
    """
    tokens, (start, stop) = document.tokens, document.bounds
    first, after = tokens.offsets[document.row : document.row + 2]
    if after - first <= PASSAGE_WORDS:
        return start, stop
    own = slice(*sentences.offsets[document.row : document.row + 2])
    begins = sentences.token_offsets[own]
    # A table or a text without full stops has sentences that no passage could hold.
    overlong = np.flatnonzero(sentences.words[own] > PASSAGE_WORDS)
    extra = [np.arange(0, sentences.words[own][at], PASSAGE_WORDS // 4) + begins[at] for at in overlong]
    cuts, source = np.unique(np.concatenate([begins, *extra, [after]]), return_index=True)
    positions = np.concatenate([sentences.starts[own], *(tokens.starts[part] for part in extra), [stop]])[source]
    ends = np.searchsorted(cuts, cuts[:-1] + PASSAGE_WORDS, "right") - 1

    weights, pairs = idf_of(document.keys, background), _pair_keys(document.keys)
    words = np.flatnonzero(np.isin(document.keys, abstract.keys))
    twos = np.flatnonzero(np.isin(pairs, _pair_keys(abstract.keys)))
    best = best_window(
        cuts[:-1],
        cuts[ends],
        document.places[np.append(words, twos)],
        np.append(document.keys[words], pairs[twos]),
        np.append(weights[words], (weights[twos] + weights[twos + 1]) / 2),
    )
    return int(positions[best]), int(positions[ends[best]])


def shared_concepts(document: Text, abstract: Text, background: Frequencies) -> list[str]:
    """For a pair that the tables give none: shared words and pairs of words, by IDF and use in the document."""
    tokens, weights = document.tokens, idf_of(document.keys, background)
    is_joined = (np.diff(document.places) == 1) & ~tokens.breaks[document.places[1:]]
    found = []
    for size, keys, wanted, scores in (
        (1, document.keys, abstract.keys, weights),
        (2, _pair_keys(document.keys), _pair_keys(abstract.keys), 0.75 * (weights[1:] + weights[:-1]) * is_joined),
    ):
        hits = np.flatnonzero(np.isin(keys, wanted) & (scores > 0))
        _, firsts, counts = np.unique(keys[hits], return_index=True, return_counts=True)
        found += [(-scores[at] * np.log1p(count), at, size) for at, count in zip(hits[firsts], counts, strict=True)]
    concepts, used = list[str](), set[int]()
    for _, first, size in sorted(found):
        stems = document.keys[first : first + size].tolist()
        label = document.written(tokens.starts[document.places[first]], tokens.ends[document.places[first + size - 1]])
        if used.isdisjoint(stems) and any(map(str.isalpha, label)):
            concepts.append(" ".join(label.split()))
            used.update(stems)
        if len(concepts) == _CONCEPTS:
            break
    return concepts


def compare(
    document: Text, sentences: Sentences, abstract: Text, concepts: Sequence[Sequence[Array]], background: Frequencies
) -> Comparison:
    """Marks the concepts in each side's wording, and the uncommon words that the abstract shares with the document."""
    shared = abstract.keys[np.isin(abstract.keys, document.keys)]
    shared = shared[background.document_frequencies(shared) <= max(_COMMON_SHARE * background.documents, _HANDFUL)]
    start, stop = best_passage(document, sentences, abstract, background)
    stop = min(stop, start + _ABSTRACT_BYTES)
    begin, end = document.bounds
    extent = (start - begin) / (end - begin), (stop - begin) / (end - begin)
    passage = document.pieces(start, stop, concepts[0], shared)
    return Comparison(*abstract.opening(_ABSTRACT_BYTES, concepts[1], shared), passage, extent)
