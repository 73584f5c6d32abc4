"""The KX key-concept extractor (Pianta and Tonelli 2010), without its linguistic filter, as used for DEFT 2011.

The sources leave three things open. Here, counts follow a segmentation in which no two concepts overlap; the
multipliers come before subsumption and boosting; and a short concept deals with its best-scored container alone.
"""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from keymatch.algorithms.arrays import Array, owners, ranges
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.terms import Bags, Phrases, count_terms, ngrams_of, phrase_keys
from keymatch.algorithms.text.tokens import Tokens, tokenize
from keymatch.algorithms.top_k import top_per_row
from keymatch.schemas.settings.match import KxRules


def kx_concepts(
    tokens: Tokens, frequencies: Frequencies, rules: KxRules, limit: int, black_list: Sequence[str] = ()
) -> tuple[Array, Array, Array, Array]:
    """Each text's best concepts: offsets, then the first token, the number of tokens and the score of each."""
    barred = _listed_keys(black_list, sorted(set(tokens.by_language().languages)))
    phrases = ngrams_of(tokens, rules.max_words, np.isin(tokens.vocabulary.stem_keys, barred))
    bags = count_terms(phrases)
    documents, in_corpus = frequencies.look_up(bags.keys)
    lengths = phrases.lengths[bags.firsts]
    accepted = (lengths == 1) | (bags.counts >= rules.min_doc) | (in_corpus >= rules.min_corpus)
    accepted &= ~np.isin(bags.keys, barred)
    used = _segment(phrases, accepted[bags.entry_of], (bags.counts * in_corpus)[bags.entry_of], len(tokens.words))

    scores = np.bincount(bags.entry_of[used], minlength=len(bags.keys)).astype(np.float64)
    first_tokens, text = phrases.first_tokens[bags.firsts], owners(bags.offsets)
    if rules.idf:
        # Adding one keeps the concepts of a one-document corpus alive.
        scores *= np.log((frequencies.documents + 1) / np.maximum(documents, 1))
    if rules.length_weight:
        scores *= lengths
    if rules.position_weight:
        scores *= ((tokens.offsets[text + 1] - first_tokens) / np.diff(tokens.offsets)[text]) ** 2
    shorts, longs = _containments(phrases, bags, scores > 0)
    for length in range(1, rules.max_words):
        of_length = lengths[shorts] == length
        rerank_nested(scores, shorts[of_length], longs[of_length], rules)
    chosen, offsets = top_per_row(scores, bags.offsets, limit)
    return offsets, first_tokens[chosen], lengths[chosen], scores[chosen]


def rerank_nested(scores: Array, shorts: Array, longs: Array, rules: KxRules) -> None:
    """Shorter-concept subsumption and longer-concept boosting, in place. `longs[i]` contains `shorts[i]`."""
    order = np.lexsort((longs, -scores[longs], shorts))
    best = order[np.unique(shorts[order], return_index=True)[1]]
    shorts, longs = shorts[best], longs[best]
    short_scores, long_scores = scores[shorts], scores[longs]
    subsumed = long_scores >= short_scores
    if rules.boosting != "none":
        boosted = (short_scores + long_scores) / 2 if rules.boosting == "mean" else short_scores
        np.maximum.at(scores, longs[~subsumed], boosted[~subsumed])
        if rules.boosting == "mean":
            scores[shorts[~subsumed]] -= boosted[~subsumed]
    if rules.subsumption:
        np.add.at(scores, longs[subsumed], short_scores[subsumed])
        scores[shorts[subsumed]] = 0


def _listed_keys(entries: Sequence[str], languages: Sequence[str]) -> Array:
    listed = tokenize(pa.array([*entries] * len(languages), pa.string()), np.repeat(languages, len(entries)).tolist())
    stems = pa.LargeListArray.from_arrays(listed.offsets, listed.vocabulary.stems(listed.words))
    return phrase_keys(pc.binary_join(stems, " "))


def _segment(phrases: Phrases, accepted: Array, priorities: Array, tokens: int) -> Array:
    """The occurrences that count. One inside a longer one gives way; of two that overlap, the likelier stays."""
    multiwords = np.flatnonzero(accepted & (phrases.lengths > 1))
    starts = phrases.first_tokens[multiwords]
    ends = starts + phrases.lengths[multiwords]
    # They come by start, then by length.
    longest = np.diff(starts, append=-1) != 0
    multiwords, ends = multiwords[longest], ends[longest]
    outermost = multiwords[np.diff(np.maximum.accumulate(ends), prepend=0) > 0]
    words = np.flatnonzero(accepted & (phrases.lengths == 1))
    in_turn = np.concatenate([outermost[np.argsort(-priorities[outermost], kind="stable")], words])
    fits = np.zeros(len(in_turn), np.bool_)
    _claim_tokens(phrases.first_tokens[in_turn], phrases.lengths[in_turn], np.zeros(tokens, np.bool_), fits)
    return in_turn[fits]


@kernel
def _claim_tokens(starts: Array, lengths: Array, taken: Array, fits: Array) -> None:
    for turn in range(len(starts)):
        span = taken[starts[turn] : starts[turn] + lengths[turn]]
        if not span.any():
            fits[turn] = True
            span.fill(True)


def _containments(phrases: Phrases, bags: Bags, alive: Array) -> tuple[Array, Array]:
    """Pairs of a text's concepts, of which the second contains the first."""
    containers = np.flatnonzero(alive & (phrases.lengths[bags.firsts] > 1))
    starts = phrases.first_tokens[bags.firsts[containers]]
    ends = starts + phrases.lengths[bags.firsts[containers]]
    low, high = np.searchsorted(phrases.first_tokens, starts), np.searchsorted(phrases.first_tokens, ends)
    parts, longs = ranges(low, high - low), np.repeat(containers, high - low)
    shorts = bags.entry_of[parts]
    inside = phrases.first_tokens[parts] + phrases.lengths[parts] <= np.repeat(ends, high - low)
    kept = inside & alive[shorts] & (shorts != longs)
    return shorts[kept], longs[kept]
