"""What a document and an abstract have in common, and what the document lacks.

A word's IDF is measured against the document's own words, not against the size of the run. So records in another
language, or on another subject, leave the evidence as it is.
"""

from collections import namedtuple
from typing import Any

import numpy as np

from keymatch.algorithms.arrays import Array, read_only
from keymatch.algorithms.hashing import place_of, places_for, width_for
from keymatch.algorithms.kernels import kernel, signed, single, unsigned
from keymatch.algorithms.matching.background import Background
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.matching.graph import Pairs
from keymatch.algorithms.matching.sketches import GRAM_HASHES, GRAMS, closest_word, letter_grams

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
_CLOSE, _WINDOW, _LEAD = 8, 16, 256  # content words
# A document's typical word is taken to be in one text in 27, and to be one word in 1,340.
_LOG_TEXTS_PER_TYPICAL, _LOG_WORDS_PER_TEXT = 3.3, 3.9
_PAIRS_OVER_CHANCE, _TERMS_PER_WORD = 3, 1.6
_RESPELT_STEMS = 48  # An abstract with more has evidence enough, so the rest must match exactly.

_Documents = namedtuple("_Documents", "offsets keys firsts sizes counts weights masses log_populations")
_Words = namedtuple("_Words", "offsets words stem_keys log_frequencies grams")
_Abstracts = namedtuple(
    "_Abstracts",
    "offsets keys firsts sizes counts in_abstracts words documents log_frequencies burstiness is_number grams",
)
# The present document: its terms by key, its stems by letter 4-gram, and the terms of its lead. Per term of the
# batch: its IDF if the present abstract has it, and its occurrences in the present window.
_Tables = namedtuple("_Tables", "places by_gram by_own_gram lead gains in_window")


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
    words = np.repeat(np.exp(log_populations(content, log_frequencies) + _LOG_WORDS_PER_TEXT), terms)
    frequencies = np.exp(log_frequencies).take(content.words)
    first, last = frequencies.take(bags.firsts), frequencies.take(bags.firsts + bags.sizes - 1)
    expected = np.where(bags.sizes == 1, first, _PAIRS_OVER_CHANCE * first * last / words + 0.25)
    return np.log1p(bags.weights * words / (np.repeat(bags.masses, terms) * expected)) / bags.sizes


def weigh_evidence(content: ContentTokens, abstracts: ContentTokens, background: Background, pairs: Pairs) -> Array:
    """EVIDENCE for pairs of rows, which come sorted by document."""
    assert (np.diff(pairs[0]) >= 0).all()  # The kernel's tables are never cleared.
    bags, log_frequencies = content.bags, background.of_stems(content.stem_keys).log_frequencies
    evidence = np.zeros(len(pairs[0]), EVIDENCE)
    keys = bags.keys if len(bags.keys) else np.zeros(1, np.uint64)
    per_text = bags.masses, log_populations(content, log_frequencies)
    places = places_for(2 * int(np.diff(bags.offsets).max(initial=0)))
    per_term = np.zeros(len(keys), np.float32), np.zeros(len(keys), np.uint8)
    words = content.offsets, content.words, content.stem_keys, log_frequencies, letter_grams(content.stems)
    terms, in_abstracts = abstracts.bags, background.abstracts.document_frequencies(abstracts.bags.keys)
    runs = terms.offsets, terms.keys, terms.firsts, terms.sizes, terms.counts, in_abstracts, abstracts.words
    stems = *background.of_stems(abstracts.stem_keys), abstracts.is_number, letter_grams(abstracts.stems)
    _weigh(
        _Documents(bags.offsets, keys, bags.firsts, bags.sizes, bags.counts, bags.weights, *per_text),
        _Words._make(map(read_only, words)),
        _Abstracts._make(map(read_only, (*runs, *stems))),
        _Tables._make((places, *(np.zeros(size, np.uint32) for size in (GRAM_HASHES, GRAMS, _LEAD)), *per_term)),
        pairs,
        evidence,
    )
    return evidence


@kernel
def _idf(log_population: Any, log_frequency: Any) -> Any:
    """Levels off for the commonest words, as the population is only an estimate."""
    plain = log_population - log_frequency
    return max(plain, np.float32(0.6) + np.float32(0.4) * plain, np.float32(0.1))


@kernel
def _weigh(
    documents: _Documents, words: _Words, abstracts: _Abstracts, room: _Tables, pairs: Pairs, evidence: Array
) -> None:
    tables, norms = room, (0.0, 0.0, 0.0)
    for pair in range(len(evidence)):
        document, found = pairs[0][pair], evidence[pair]
        length = words.offsets[document + 1] - words.offsets[document]
        if pair == 0 or document != pairs[0][pair - 1]:
            places = room.places[: width_for(2 * (documents.offsets[document + 1] - documents.offsets[document]))]
            tables = _Tables(
                places, room.by_gram, room.by_own_gram, room.lead[: min(length, _LEAD)], room.gains, room.in_window
            )
            norms = _enter_document(documents, words, document, tables)
        found["document_words"], found["log_population"] = length, documents.log_populations[document]
        _compare_stems(documents, words, document, tables, norms, abstracts, pairs[1][pair], found)
        _compare_pairs(documents, words, document, tables, abstracts, pairs[1][pair], found)


@kernel
def _enter_document(documents: _Documents, words: _Words, document: int, tables: _Tables) -> tuple[float, float, float]:
    """Returns the length of its TF-IDF vector, that of the flat vector, and its largest TF-IDF."""
    own, end = unsigned(documents.offsets[document]), unsigned(documents.offsets[document + 1])
    squares, flat_squares, largest = 1e-9, 1e-9, 1e-9
    for step in range(unsigned(1), end - own + unsigned(1)):
        term = end - step
        tables.places[place_of(tables.places, documents.keys, own, documents.keys[term])] = term + unsigned(1)
        if documents.sizes[term] == 1:
            word, weight = unsigned(words.words[unsigned(documents.firsts[term])]), documents.weights[term]
            idf = _idf(documents.log_populations[document], words.log_frequencies[word])
            squares += (weight * idf) ** 2
            flat_squares += weight * idf**2
            largest = max(largest, weight * idf)
            # Of the stems that share a 4-gram, the earliest keeps it.
            for gram in range(unsigned(GRAMS)):
                tables.by_gram[words.grams[word, gram]] = term + unsigned(1)
    for place in range(len(tables.lead)):
        key = words.stem_keys[unsigned(words.words[unsigned(words.offsets[document] + place)])]
        tables.lead[place] = tables.places[place_of(tables.places, documents.keys, own, key)] - 1
    return np.sqrt(squares), np.sqrt(flat_squares), largest


@kernel
def _compare_stems(
    documents: _Documents,
    words: _Words,
    document: int,
    tables: _Tables,
    norms: tuple[float, float, float],
    abstracts: _Abstracts,
    abstract: int,
    found: Any,
) -> None:
    own, log_population = unsigned(documents.offsets[document]), found["log_population"]
    log_words = log_population + np.float32(_LOG_WORDS_PER_TEXT) - np.log(documents.masses[document])
    stems, idfs, topics, openings, inverses, squares, flat_squares = 1e-9, 1e-9, 1e-9, 1e-9, 1e-9, 1e-9, 1e-9
    for term in range(unsigned(abstracts.offsets[abstract]), unsigned(abstracts.offsets[abstract + 1])):
        if abstracts.sizes[term] != 1:
            continue
        stem = unsigned(abstracts.words[unsigned(abstracts.firsts[term])])
        count, log_frequency = single(abstracts.counts[term]), abstracts.log_frequencies[stem]
        idf, inverse = _idf(log_population, log_frequency), 1 / max(abstracts.documents[stem], 1)
        topic, opening = count * idf * abstracts.burstiness[stem], count * idf / (1 + stems / 8)
        stems, idfs, topics, openings = stems + 1, idfs + idf, topics + topic, openings + opening
        inverses, squares, flat_squares = (
            inverses + inverse,
            squares + (count * idf) ** 2,
            flat_squares + count * idf**2,
        )
        found["abstract_words"] += count
        found["abstract_idf"] += count * idf
        held = unsigned(tables.places[place_of(tables.places, documents.keys, own, abstracts.keys[term])])
        if held > own:
            entry = held - unsigned(1)
            weight, place = documents.weights[entry], documents.firsts[entry] - words.offsets[document]
            likelihood = np.log(np.float32(1) + weight * np.exp(log_words - log_frequency))
            tables.gains[entry] = idf * (place < _LEAD)
            found["word_likelihood"] += count * likelihood
            found["stem_likelihood"] += likelihood
            found["cosine"] += weight * count * idf**2
            found["flat_cosine"] += np.sqrt(weight * count) * idf**2
            found["stems_found"] += 1
            found["idf_found"] += idf
            found["topics_found"] += topic
            found["opening_found"] += opening
            found["lead_found"] += idf / (1 + place / 40)
            found["repeats_found"] += idf * (documents.counts[entry] > count)
            found["rare_repeats_found"] += inverse * (documents.counts[entry] > count)
            found["rare_found"] += inverse
            found["rarest_found"] = max(found["rarest_found"], inverse)
            found["numbers_found"] += idf * abstracts.is_number[stem]
            found["document_covered"] += (weight * idf) ** 2
            found["best_term"] = max(found["best_term"], weight * idf)
            continue
        entry, likeness = unsigned(0), 0.0
        if stems < _RESPELT_STEMS and not abstracts.is_number[stem]:
            grams = abstracts.grams[stem]
            entry, likeness = closest_word(grams, tables.by_gram, tables.by_own_gram, own, documents.firsts, words)
        if likeness > 0:
            weight, word = documents.weights[entry], words.words[documents.firsts[entry]]
            commoner = max(log_frequency, words.log_frequencies[word])
            found["letters_likelihood"] += likeness * count * np.log(1 + weight * np.exp(log_words - commoner))
            found["letters_cosine"] += likeness * np.sqrt(weight * count) * _idf(log_population, commoner) ** 2
            found["letters_found"] += likeness * _idf(log_population, commoner)
        found["unknown"] += idf * (abstracts.documents[stem] == 0)
        found["rare_missing"] += (1 - likeness) / (abstracts.documents[stem] + 1)
        found["numbers_missing"] += idf * abstracts.is_number[stem]
        found["repeats_missing"] += idf * (count > 1)
        found["topic_missing"] = max(found["topic_missing"], (1 - likeness) * topic)

    length, (norm, flat_norm, largest) = max(found["abstract_words"], 1), norms
    found["word_likelihood"] /= length
    found["letters_likelihood"] /= length
    found["abstract_idf"] /= length
    found["stem_likelihood"] /= stems
    found["stems_found"] /= stems
    found["idf_found"] /= idfs
    found["letters_found"] /= idfs
    found["lead_found"] /= idfs
    found["repeats_found"] /= idfs
    found["unknown"] /= idfs
    found["window_found"] = _best_window(tables) / idfs
    found["topics_found"] /= topics
    found["opening_found"] /= openings
    found["rare_repeats_found"] /= inverses
    found["cosine"] /= norm * np.sqrt(squares)
    found["flat_cosine"] /= flat_norm * np.sqrt(flat_squares)
    found["letters_cosine"] /= flat_norm * np.sqrt(flat_squares)
    found["document_covered"] /= norm**2
    found["best_term_share"] = found["best_term"] / largest
    found["best_term"] /= norm


@kernel
def _best_window(tables: _Tables) -> np.float32:
    """The largest sum of gains among the distinct terms of a window. Clears the gains."""
    lead, gains, in_window = tables.lead, tables.gains, tables.in_window
    total, best = np.float32(0), np.float32(0)
    for place in range(len(lead)):
        total += gains[lead[place]] * (in_window[lead[place]] == 0)
        in_window[lead[place]] += 1
        if place >= _WINDOW:
            leaving = lead[unsigned(place - _WINDOW)]
            in_window[leaving] -= 1
            total -= gains[leaving] * (in_window[leaving] == 0)
        best = max(best, total)
    for term in lead:
        gains[term] = in_window[term] = 0
    return best


@kernel
def _compare_pairs(
    documents: _Documents,
    words: _Words,
    document: int,
    tables: _Tables,
    abstracts: _Abstracts,
    abstract: int,
    found: Any,
) -> None:
    """Counting every pair of every document would double the job's time, so a pair's rate is estimated: from those of
    its two stems, and from the abstracts that have it."""
    own, length = unsigned(documents.offsets[document]), max(found["abstract_words"], 1)
    log_words, pairs, previous = found["log_population"] + np.float32(_LOG_WORDS_PER_TEXT), 1e-9, -2 * _CLOSE
    per_abstract, centre, votes = np.exp(-found["log_population"]) / (_TERMS_PER_WORD * length), 0, 0
    for term in range(unsigned(abstracts.offsets[abstract]), unsigned(abstracts.offsets[abstract + 1])):
        if abstracts.sizes[term] != 2:
            continue
        count, in_abstracts = single(abstracts.counts[term]), max(abstracts.in_abstracts[term], np.float32(1))
        held = unsigned(tables.places[place_of(tables.places, documents.keys, own, abstracts.keys[term])])
        pairs += count
        if held > own:
            weight = documents.weights[held - unsigned(1)] / documents.masses[document]
            place = signed(documents.firsts[held - unsigned(1)]) - words.offsets[document]
            first, second = abstracts.words[abstracts.firsts[term]], abstracts.words[abstracts.firsts[term] + 1]
            log_frequency = abstracts.log_frequencies[first] + abstracts.log_frequencies[second]
            by_chance = _PAIRS_OVER_CHANCE * np.exp(log_frequency - log_words - log_words)
            rate = by_chance + max(in_abstracts - 2, 0.5) * per_abstract
            found["pair_likelihood"] += count * np.log(np.float32(1 + weight / rate))
            found["pairs_found"] += count
            found["rare_pairs_found"] += count / max(in_abstracts / 3, 1)
            found["passages"] += abs(place - previous) <= _CLOSE
            # Boyer and Moore's majority vote.
            centre = centre if votes else place
            votes += 1 if abs(place - centre) <= length else -1
            previous = place
    found["place"], found["together"] = centre / max(found["document_words"], 1), votes / max(found["pairs_found"], 1)
    found["pair_likelihood"] /= length
    found["pairs_found"] /= pairs
    found["rare_pairs_found"] /= length
    found["passages"] /= length
