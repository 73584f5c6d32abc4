"""What is measured about each shortlisted phrase."""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.concepts.analysis import Analysis
from keymatch.algorithms.concepts.roles import LINK
from keymatch.algorithms.concepts.shortlist import ONE, Shortlist
from keymatch.algorithms.concepts.traits import Trait
from keymatch.algorithms.concepts.words import Words
from keymatch.algorithms.kernels import kernel, single, unsigned
from keymatch.algorithms.text.english import everyday_use
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.tagging import TAGGED
from keymatch.algorithms.text.tags import Tag

# A word in fewer than one of this many documents is simply rare, so that large corpora look alike.
_RARE = 100
# A corpus with this many other documents is fully trusted.
_TRUSTED = 25
# The usual share of names among single words, and the usual log of the share of "we" among all words.
_USUAL_NAMES, _USUAL_WE = 0.14, -6.0


def features_of(text: Analysis, shortlist: Shortlist, frequencies: Frequencies | None) -> dict[str, Array]:
    words, tokens, sums = text.words, text.words.tokens, shortlist.sums
    firsts, lengths, phrases_in = shortlist.first_tokens, shortlist.lengths, np.diff(shortlist.offsets)
    last_words, is_single = tokens.words[firsts + lengths - 1], lengths == 1
    count, sizes = shortlist.counts.astype(np.float32), np.diff(tokens.offsets)

    def per_text(values: Array) -> Array:
        return np.repeat(np.asarray(values, np.float32), phrases_in)

    def totals(values: Array) -> Array:
        filled, result = phrases_in > 0, np.zeros(len(sizes))
        result[filled] = np.add.reduceat(values, shortlist.offsets[:-1][filled], dtype=np.float64)
        return result

    all_counts = totals(count) + 3

    def above_usual(values: Array) -> Array:
        return values - per_text(totals(values * count) / all_counts)

    trust, measures = _measures_of(words, frequencies)
    of_words = np.empty((9, len(lengths)), np.float32)
    usage = text.usage.entry_of, text.usage.counts, text.usage.first_positions
    _over_words((tokens.words, text.roles), measures, usage, firsts, lengths, of_words)
    commonness, burstiness, word_size, everyday, first_count, last_count, most_count, newest, has_link = of_words

    # A word that never stands in lower case is a name, unless the language capitalizes all its nouns, or none.
    is_cased = words.have(Trait.CAPITALIZED | Trait.LOWER_CASE) & ~words.in_language("de")
    cased = is_cased[last_words]
    is_name = cased & ~text.usage.in_lower_case[text.usage.entry_of[firsts + lengths - 1]]
    names = (totals(count * (is_name & is_single)) + 10 * _USUAL_NAMES) / (totals(count * (cased & is_single)) + 10)
    we = np.diff(np.searchsorted(words.tokens_with(Trait.WE), tokens.offsets))

    log_count, alone = np.log(count), np.log1p(sums["alone"])
    position = np.log(np.minimum(shortlist.first_positions, 10_000) + 3, dtype=np.float32)
    return {
        "is_tagged": per_text(np.array([language in TAGGED for language in tokens.languages])),
        "corpus_trust": per_text(np.full(len(sizes), trust)),
        "count": log_count,
        "occurs_once": shortlist.counts == 1,
        "count_alone": alone,
        "count_of_blocks": np.log(sums["blocks"]),
        "count_in_running_text": np.log1p(sums["in running text"]),
        "count_near_start": np.log(sums["near start"] / ONE + 0.02),
        "count_as_name": log_count * is_name,
        "share_alone": sums["alone"] / count,
        "share_closing_phrase": sums["closing"] / count,
        "share_inner": sums["inner"] / count,
        "share_in_running_text": sums["in running text"] / count,
        "share_after_determiner": sums["after determiner"] / count,
        "share_after_preposition": sums["after preposition"] / count,
        "share_before_link": sums["before link"] / count,
        "share_capitalized": cased * sums["capitalized"] / (sums["inner"] + 0.5),
        "first_position": position,
        "spread": (shortlist.last_positions - shortlist.first_positions).astype(np.float32) / per_text(sizes),
        "one_word": is_single,
        "two_words": lengths == 2,
        "words": lengths,
        "has_link": has_link,
        "starts_with_adjective": text.tags[firsts] == Tag.ADJECTIVE,
        "ends_with_acronym": words.have(Trait.ACRONYM, last_words),
        "ends_with_gerund": words.have(Trait.GERUND, last_words),
        "ends_with_empty_noun": words.have(Trait.EMPTY, last_words),
        "count_of_first_word": np.log(first_count),
        "count_of_last_word": np.log(last_count),
        "count_of_commonest_word": np.log(most_count),
        "position_of_newest_word": np.log(np.minimum(newest, 10_000) + 3),
        "word_size": above_usual(word_size),
        "commonness": commonness,
        "commonness_above_usual": above_usual(commonness),
        "commonness_of_last_word": measures[last_words, 0],
        "burstiness": above_usual(burstiness),
        "everyday_use": above_usual(everyday),
        "several_words_count_alone": ~is_single * alone,
        "one_word_position": is_single * position,
        "one_word_size": is_single * word_size,
        # News has many names, and is indexed by single words; a paper says "we", and is indexed by phrases.
        "one_word_among_names": (is_single - single(0.5)) * per_text(names - _USUAL_NAMES),
        "one_word_among_we": (is_single - single(0.5)) * per_text(np.log(we / (sizes + 10) + 0.001) - _USUAL_WE),
    }


def _measures_of(words: Words, frequencies: Frequencies | None) -> tuple[float, Array]:
    """How far the corpus is trusted; and each word's commonness, burstiness, size and use in everyday English."""
    measures, trust = np.zeros((len(words.sizes), 4), np.float32), 0.0
    if frequencies is not None and frequencies.documents > 1:
        texts = frequencies.documents
        documents, occurrences = np.maximum(frequencies.look_up(words.tokens.vocabulary.stem_keys), 1)
        trust = min(1, (texts - 1) / _TRUSTED)
        measures[:, 0] = trust * (np.log((documents - 1) / (texts - 1) + 1 / _RARE) + np.log(_RARE) / 2)
        # Residual IDF (Church and Gale 1995): a topic's word is in fewer documents than chance would have it.
        measures[:, 1] = trust * np.log((1 - texts * np.expm1(-occurrences / texts)) / (documents + 1))
    # An ideograph says as much as three letters.
    measures[:, 2] = np.log(
        np.minimum(words.sizes.astype(np.float32) * np.where(words.have(Trait.IDEOGRAPHIC), 3, 1), 12)
    )
    if trust < 1 and "en" in words.languages:
        measures[:, 3] = (1 - trust) / 16 * everyday_use(words.written) * words.in_language("en")
    return trust, measures


@kernel
def _over_words(
    text: tuple[Array, ...], measures: Array, usage: tuple[Array, ...], firsts: Array, lengths: Array, results: Array
) -> None:
    """Over each phrase's words, links aside: the mean of each measure; the first, last and greatest count in the text;
    the latest first position; and whether there is a link."""
    words, roles = text
    entry_of, counts, first_positions = usage
    for phrase in range(len(firsts)):
        first = unsigned(firsts[phrase])
        common = bursty = size = everyday = number = single(0)
        count = most = newest = 0
        for token in range(first, first + unsigned(lengths[phrase])):
            if roles[token] != LINK or token == first:
                word, entry = unsigned(words[token]), unsigned(entry_of[token])
                common, bursty = common + measures[word, 0], bursty + measures[word, 1]
                size, everyday, number = size + measures[word, 2], everyday + measures[word, 3], number + single(1)
                count = counts[entry]
                most, newest = max(most, count), max(newest, first_positions[entry])
        results[0, phrase], results[1, phrase] = common / number, bursty / number
        results[2, phrase], results[3, phrase] = size / number, everyday / number
        results[4, phrase], results[5, phrase], results[6, phrase] = counts[unsigned(entry_of[first])], count, most
        results[7, phrase], results[8, phrase] = newest, number < lengths[phrase]
