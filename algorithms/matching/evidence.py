"""What a document and an abstract have in common, and what the document lacks.

A word's IDF is measured against the document's own words, not against the size of the run. So records in another
language, or on another subject, leave the evidence as it is.
"""

import numpy as np

from keymatch.algorithms.arrays import Array, read_only
from keymatch.algorithms.kernels import kernel, unsigned
from keymatch.algorithms.matching.content_tokens import ContentTokens

# A share is of the abstract's distinct stems, weighted by IDF, unless its line says otherwise.
EVIDENCE = np.dtype(
    [
        (name, np.float32)
        for name in (
            "word_likelihood",  # mean over the abstract's words of log(1 + p(stem | document) / p(stem | corpus))
            "stem_likelihood",  # the same, with each distinct stem counted once
            "pair_likelihood",  # the same for pairs of adjacent stems
            "letters_likelihood",  # the same for missing stems that are spelt much like one of the document's
            "cosine",  # of the TF-IDF vectors
            "flat_cosine",  # the same with the roots of the counts
            "letters_cosine",  # what stems that are spelt alike would add to that
            "stems_found",  # share, unweighted
            "idf_found",  # share
            "letters_found",  # share that is missing but spelt alike
            "topics_found",  # share, weighted by burstiness too
            "opening_found",  # share, weighted towards the abstract's start
            "lead_found",  # share, weighted by how early the document has them
            "window_found",  # largest share within one window of the document's lead
            "repeats_found",  # share that the document has more often than the abstract
            "rare_repeats_found",  # the same, weighted by 1 / documents that have the stem
            "unknown",  # share that no document has
            "rare_found",  # sum of 1 / documents that have the stem
            "rarest_found",  # the largest of those
            "rare_missing",
            "numbers_found",  # sum of IDF
            "numbers_missing",
            "repeats_missing",  # sum of IDF of the missing stems that the abstract repeats
            "topic_missing",  # largest count × IDF × burstiness of a missing stem
            "document_covered",  # share of the document's squared TF-IDF that the abstract has
            "best_term",  # largest TF-IDF of a shared stem in the document, over the vector's length
            "best_term_share",  # the same, over the document's largest
            "pairs_found",  # share of the abstract's pairs
            "rare_pairs_found",  # pairs of more than three abstracts count less
            "passages",  # pairs found close to the pair before: longer shared phrases
            "place",  # where most of the found pairs are in the document, from 0 to 1
            "together",  # by what share those near that place outnumber the others
            "abstract_idf",  # mean
            "abstract_words",  # content words
            "document_words",
            "log_population",  # an estimate of the texts that are like the document
            "found_late",  # 1 for a pair that only the wider search found
            "crosses_groups",  # 1 for a pair that cannot be a link, and only shows how non-matches score
        )
    ]
)
# A document's typical word is taken to be in one text in 27, and to be one word in 1,340.
_LOG_TEXTS_PER_TYPICAL, LOG_WORDS_PER_TEXT = 3.3, 3.9
PAIRS_OVER_CHANCE = 3


def likelihood_score(evidence: Array) -> Array:
    return evidence["word_likelihood"] + (evidence["pair_likelihood"] + evidence["letters_likelihood"]) / 2


def log_populations(content: ContentTokens, log_frequencies: Array) -> Array:
    """Per text, from the mean frequency of its words. Numbers are left out, since all languages share them."""
    means = np.empty(len(content), np.float32)
    _mean_per_text(
        read_only(content.offsets), read_only(content.words), read_only(content.is_number), log_frequencies, means
    )
    return means + np.float32(_LOG_TEXTS_PER_TYPICAL)


@kernel
def _mean_per_text(offsets: Array, words: Array, is_number: Array, values: Array, means: Array) -> None:
    for text in range(len(means)):
        total, count = 0.0, 0
        for position in range(unsigned(offsets[text]), unsigned(offsets[text + 1])):
            word = unsigned(words[position])
            total += values[word] * (not is_number[word])
            count += not is_number[word]
        means[text] = total / max(count, 1)


def term_likelihoods(content: ContentTokens, log_frequencies: Array) -> Array:
    """About what each of a document's terms would add to the likelihood score."""
    bags = content.bags
    terms = np.diff(bags.offsets)
    words = np.repeat(np.exp(log_populations(content, log_frequencies) + LOG_WORDS_PER_TEXT), terms)
    frequencies = np.exp(log_frequencies).take(content.words)
    first, last = frequencies.take(bags.firsts), frequencies.take(bags.firsts + bags.sizes - 1)
    expected = np.where(bags.sizes == 1, first, PAIRS_OVER_CHANCE * first * last / words + 0.25)
    return np.log1p(bags.weights * words / (np.repeat(bags.masses, terms) * expected)) / bags.sizes
