"""What is measured about each candidate. Nothing here depends on what a word means."""

from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array, ranges
from keymatch.algorithms.concepts.roles import LINK, MODIFIER, NONE, Words
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.tagging import TAGGED
from keymatch.algorithms.text.terms import Phrases, count_terms

# After a text's first so many candidates, a phrase must occur twice.
_OPENING = 200
# A word in fewer than one of this many documents is simply rare, so that large corpora look alike.
_RARE = 100
# A corpus of this size is half trusted.
_SMALL_CORPUS = 10


@dataclass(frozen=True)
class Shortlist:
    """The distinct candidates that are worth scoring; text `t` owns `offsets[t]:offsets[t + 1]`."""

    offsets: Array
    first_tokens: Array  # of the occurrence that stands for each
    lengths: Array
    counts: Array
    is_required: Array
    features: dict[str, Array]

    def where(self, is_kept: Array) -> "Shortlist":
        if is_kept.all():
            return self
        kept = np.flatnonzero(is_kept)
        columns = (column[kept] for column in (self.first_tokens, self.lengths, self.counts, self.is_required))
        first_tokens, lengths, counts, is_required = columns
        features = {name: values[kept] for name, values in self.features.items()}
        return Shortlist(np.searchsorted(kept, self.offsets), first_tokens, lengths, counts, is_required, features)


def describe(
    words: Words, roles: Array, candidates: Phrases, frequencies: Frequencies | None, required: Array
) -> Shortlist:
    """`required` are occurrences whose phrases are shortlisted in any case."""
    tokens, bags = words.tokens, count_terms(candidates)
    is_required = np.zeros(len(bags.keys), np.bool_)
    is_required[bags.entry_of[required]] = True
    is_kept = (bags.counts > 1) | is_required
    is_kept[ranges(bags.offsets[:-1], np.minimum(np.diff(bags.offsets), _OPENING))] = True
    entries = np.flatnonzero(is_kept)
    offsets = np.searchsorted(entries, bags.offsets)

    def per_text(values: Array) -> Array:
        return np.repeat(values, np.diff(offsets))

    places = np.full(len(bags.keys), -1, np.int32)
    places[entries] = np.arange(len(entries))
    shown, sums = bags.firsts[entries], np.zeros((len(entries), 11), np.float32)
    text = tokens.offsets, tokens.words, tokens.breaks, roles
    kinds = words.shapes["capitalized"], words.is_article
    occurrences = candidates.offsets, candidates.first_tokens, candidates.lengths, places.take(bags.entry_of)
    _add_occurrences(text, kinds, occurrences, shown, sums)
    whole, opens, closes, capitals, inner, after_article, at_end, last, after_link, before_link, after_modifier = sums.T

    first_tokens, lengths = candidates.first_tokens[shown], candidates.lengths[shown]
    last_words = tokens.words[first_tokens + lengths - 1]
    count, size = bags.counts[entries].astype(np.float32), per_text(np.diff(tokens.offsets).astype(np.float32))
    first = (candidates.first_tokens[bags.firsts[entries]] - per_text(tokens.offsets[:-1])).astype(np.float32)

    trust, commonness = _commonness(tokens.vocabulary.stem_keys, frequencies)
    mean_common, least_common, most_common = _over_words(commonness, tokens.words, roles, first_tokens, lengths)
    mean_size, least_size, _ = _over_words(_log_sizes(words), tokens.words, roles, first_tokens, lengths)
    _, _, has_hyphen = _over_words(words.shapes["hyphenated"], tokens.words, roles, first_tokens, lengths)
    features = {
        "is_tagged": per_text(np.array([language in TAGGED for language in tokens.languages])),
        "count": np.log(count),
        "count_as_whole_phrase": np.log1p(whole),
        "share_as_whole_phrase": whole / count,
        "share_opening_phrase": opens / count,
        "share_closing_phrase": closes / count,
        "share_after_article": after_article / count,
        "share_after_modifier": after_modifier / count,
        "share_after_link": after_link / count,
        "share_before_link": before_link / count,
        "share_before_punctuation": at_end / count,
        "share_capitalized": capitals / (inner + 0.5),
        "first_position": np.log(np.minimum(first, 10_000) + 3),
        "spread": (last - first) / size,
        "one_word": lengths == 1,
        "two_words": lengths == 2,
        "words": lengths,
        "has_link": _has_link(roles, first_tokens, lengths),
        "has_hyphen": has_hyphen,
        "starts_with_modifier": roles[first_tokens] == MODIFIER,
        "ends_with_acronym": words.shapes["acronym"][last_words],
        "mean_word_size": mean_size,
        "least_word_size": least_size,
        "corpus_trust": np.full(len(entries), trust),
        "mean_commonness": mean_common,
        "least_commonness": least_common,
        "most_commonness": most_common,
        "last_commonness": commonness[last_words],
    }
    return Shortlist(offsets, first_tokens, lengths, bags.counts[entries], is_required[entries], features)


def _commonness(stem_keys: Array, frequencies: Frequencies | None) -> tuple[float, Array]:
    """How far the corpus is trusted, and the log of the share of its other documents that have each word."""
    if frequencies is None or frequencies.documents < 2:
        return 0.0, np.zeros(len(stem_keys), np.float32)
    others = frequencies.documents - 1
    trust, shares = (
        others / (others + _SMALL_CORPUS),
        np.maximum(frequencies.document_frequencies(stem_keys) - 1, 0) / others,
    )
    return trust, trust * (np.log(shares + 1 / _RARE) + np.log(_RARE) / 2)


def _log_sizes(words: Words) -> Array:
    """An ideograph says as much as three letters."""
    return np.log(np.minimum(words.sizes * np.where(words.shapes["ideographic"], 3, 1), 12))


@kernel
def _add_occurrences(
    text: tuple[Array, ...], kinds: tuple[Array, ...], occurrences: tuple[Array, ...], shown: Array, sums: Array
) -> None:
    token_offsets, words, breaks, roles = text
    is_capitalized, is_article = kinds
    offsets, firsts, lengths, places = occurrences
    for row in range(len(offsets) - 1):
        for occurrence in range(unsigned(offsets[row]), unsigned(offsets[row + 1])):
            if places[occurrence] < 0:
                continue
            place, first = unsigned(places[occurrence]), firsts[occurrence]
            end = first + lengths[occurrence]
            is_inner, at_end = not breaks[first], end == token_offsets[row + 1] or breaks[end]
            opens, closes = not is_inner or roles[first - 1] < MODIFIER, at_end or roles[end] < MODIFIER
            sums[place, 0] += opens & closes
            sums[place, 1] += opens
            sums[place, 2] += closes
            sums[place, 3] += is_inner & is_capitalized[words[first]] & is_capitalized[words[end - 1]]
            sums[place, 4] += is_inner
            sums[place, 5] += is_inner and is_article[words[first - 1]]
            sums[place, 6] += at_end
            sums[place, 7] = first - token_offsets[row]
            sums[place, 8] += (
                is_inner and roles[first - 1] == LINK and not breaks[first - 1] and roles[first - 2] != NONE
            )
            sums[place, 9] += not at_end and roles[end] == LINK
            sums[place, 10] += is_inner and roles[first - 1] == MODIFIER
            # "Data separation" is shown for "separation of data", and an expansion for its acronym.
            best = lengths[shown[place]]
            if lengths[occurrence] > 1 and (best == 1 or lengths[occurrence] < best):
                shown[place] = occurrence


def _has_link(roles: Array, first_tokens: Array, lengths: Array) -> Array:
    links_so_far = np.cumsum(roles == LINK, dtype=np.int32)
    return links_so_far[first_tokens] != links_so_far[first_tokens + lengths - 1]


def _over_words(values: Array, value_of_token: Array, roles: Array, first_tokens: Array, lengths: Array) -> Array:
    """The mean, least and greatest value over each phrase's words, links aside."""
    results = np.empty((3, len(lengths)), np.float32)
    _summarize(values.astype(np.float32), value_of_token, roles, first_tokens, lengths, results)
    return results


@kernel
def _summarize(values: Array, value_of: Array, roles: Array, firsts: Array, lengths: Array, results: Array) -> None:
    for phrase in range(len(firsts)):
        total = least = most = values[value_of[firsts[phrase]]]
        words = 1
        for token in range(firsts[phrase] + 1, firsts[phrase] + lengths[phrase]):
            if roles[token] != LINK:
                value = values[value_of[token]]
                total, least, most, words = total + value, min(least, value), max(most, value), words + 1
        results[0, phrase], results[1, phrase], results[2, phrase] = total / words, least, most
