"""Computes EVIDENCE. A document is entered in tables once, and each of its candidates is then looked up in them."""

from collections import namedtuple
from typing import Any

import numpy as np

from keymatch.algorithms.arrays import Array, read_only
from keymatch.algorithms.hashing import expect, number_of, place_of, places_for, width_for
from keymatch.algorithms.kernels import kernel, prefetch, signed, single, unsigned
from keymatch.algorithms.matching.background import Background
from keymatch.algorithms.matching.content_tokens import ContentTokens
from keymatch.algorithms.matching.evidence import EVIDENCE, LOG_WORDS_PER_TEXT, PAIRS_OVER_CHANCE, log_populations
from keymatch.algorithms.matching.graph import Pairs
from keymatch.algorithms.matching.sketches import GRAM_HASHES, GRAMS, closest_word, letter_grams

_CLOSE, _WINDOW, _LEAD = 8, 16, 256  # content words
_TERMS_PER_WORD = 1.6
_RESPELT_STEMS = 47  # An abstract with more has evidence enough, so the rest must match exactly.

_Documents = namedtuple("_Documents", "offsets keys firsts sizes counts weights masses log_populations")
_Words = namedtuple("_Words", "offsets words stem_keys log_frequencies grams")
_Abstracts = namedtuple("_Abstracts", "offsets keys firsts sizes counts words stems grams slots in_abstracts")
# All that is known of an abstract's stem, in one line of the processor's cache.
_STEM = np.dtype([(name, np.float32) for name in ("documents", "log_frequency", "burstiness", "is_number")])
# The present document: its terms by key, its stems by letter 4-gram, and the terms that enter and leave a window as it
# slides over its lead. Per term of the batch: its IDF if the present abstract has it, and its occurrences in a window.
_Tables = namedtuple("_Tables", "places by_gram by_own_gram entering leaving stems gains in_window")
# The present abstract's stems that the document has, its other stems, and the pairs that the document has.
_Terms = namedtuple("_Terms", "found missing pairs")
_TERM = np.dtype([("term", np.uint32), ("entry", np.uint32), ("stem", np.uint32), ("rank", np.uint32)])


def weigh_evidence(content: ContentTokens, abstracts: ContentTokens, background: Background, pairs: Pairs) -> Array:
    """For pairs of rows, which come sorted by document."""
    assert (np.diff(pairs[0]) >= 0).all()  # The tables are never cleared.
    bags, log_frequencies = content.bags, background.of_stems(content.stem_keys).log_frequencies
    keys = bags.keys if len(bags.keys) else np.zeros(1, np.uint64)
    per_text = bags.masses, log_populations(content, log_frequencies)
    words = content.offsets, content.words, content.stem_keys, log_frequencies, letter_grams(content.stems)
    runs = (
        abstracts.bags.offsets,
        abstracts.bags.keys,
        abstracts.bags.firsts,
        abstracts.bags.sizes,
        abstracts.bags.counts,
    )
    stems = np.column_stack([*background.of_stems(abstracts.stem_keys), abstracts.is_number]).view(_STEM).ravel()
    vocabulary = abstracts.words, stems, letter_grams(abstracts.stems), *background.abstracts.for_kernels()
    tables = [places_for(2 * int(np.diff(bags.offsets).max(initial=0)))]
    tables += [np.zeros(size, np.uint32) for size in (GRAM_HASHES, GRAMS, _LEAD, _LEAD, len(tables[0]))]
    tables += [np.zeros(len(keys) + 1, np.float32), np.zeros(len(keys) + 1, np.uint8)]
    evidence = np.zeros(len(pairs[0]), EVIDENCE)
    _weigh(
        _Documents(bags.offsets, keys, bags.firsts, bags.sizes, bags.counts, bags.weights, *per_text),
        _Words._make(map(read_only, words)),
        _Abstracts._make(map(read_only, (*runs, *vocabulary))),
        _Tables._make(tables),
        _Terms._make(np.empty((3, np.diff(runs[0]).max(initial=0) + 1), _TERM)),
        pairs,
        evidence,
    )
    return evidence


@kernel
def _idf(log_population: Any, log_frequency: Any) -> Any:
    """Levels off for the commonest words, as the population is only an estimate."""
    plain = log_population - log_frequency
    return max(plain, single(0.6) + single(0.4) * plain, single(0.1))


@kernel
def _weigh(
    documents: _Documents,
    words: _Words,
    abstracts: _Abstracts,
    room: _Tables,
    lists: _Terms,
    pairs: Pairs,
    evidence: Array,
) -> None:
    tables, norms = room, (0.0, 0.0, 0.0)
    for pair in range(len(evidence)):
        document, result = pairs[0][pair], evidence[pair]
        length = words.offsets[document + 1] - words.offsets[document]
        if pair == 0 or document != pairs[0][pair - 1]:
            places = room.places[: width_for(2 * (documents.offsets[document + 1] - documents.offsets[document]))]
            entering, leaving = room.entering[: min(length, _LEAD)], room.leaving[: min(length, _LEAD)]
            tables = _Tables(
                places, room.by_gram, room.by_own_gram, entering, leaving, room.stems, room.gains, room.in_window
            )
            norms = _enter_document(documents, words, document, tables)
        result["document_words"], result["log_population"] = length, documents.log_populations[document]
        terms, pair_count = _sort_terms(documents, document, tables.places, abstracts, pairs[1][pair], lists)
        _compare_stems(documents, words, document, tables, norms, abstracts, terms, result)
        _compare_pairs(documents, words.offsets[document], document, abstracts, terms.pairs, pair_count, result)


@kernel
def _enter_document(documents: _Documents, words: _Words, document: int, tables: _Tables) -> tuple[float, float, float]:
    """Returns the length of its TF-IDF vector, that of the flat vector, and its largest TF-IDF."""
    own, end = unsigned(documents.offsets[document]), unsigned(documents.offsets[document + 1])
    squares, flat_squares, largest = 1e-9, 1e-9, 1e-9
    stems, count, mask = tables.stems, unsigned(0), unsigned(len(tables.places) - 1)
    for term in range(own, end):
        place = (documents.keys[term] >> unsigned(28)) & mask
        while tables.places[place] > own:
            place = (place + unsigned(1)) & mask
        tables.places[place], stems[count] = term + unsigned(1), term
        count += unsigned(documents.sizes[term] == 1)
        prefetch(words.grams, GRAMS * signed(words.words[unsigned(documents.firsts[term])]))
    log_population, by_gram = documents.log_populations[document], tables.by_gram
    for step in range(unsigned(1), count + unsigned(1)):
        term = stems[count - step]
        word, weight = unsigned(words.words[unsigned(documents.firsts[term])]), documents.weights[term]
        idf = _idf(log_population, words.log_frequencies[word])
        squares += (weight * idf) ** 2
        flat_squares += weight * idf**2
        largest = max(largest, weight * idf)
        # Of the stems that share a 4-gram, the earliest keeps it.
        for gram in range(unsigned(GRAMS)):
            by_gram[words.grams[word, gram]] = term + np.uint32(1)

    entering, leaving, in_window, nothing = tables.entering, tables.leaving, tables.in_window, len(tables.gains) - 1
    for place in range(len(entering) + _WINDOW):
        if place < len(entering):
            key = words.stem_keys[unsigned(words.words[unsigned(words.offsets[document] + place)])]
            term = tables.places[place_of(tables.places, documents.keys, own, key)] - 1
            entering[place], leaving[place] = nothing if in_window[term] else term, term
            in_window[term] += 1
        if place >= _WINDOW:
            term = leaving[place - _WINDOW]
            in_window[term] -= 1
            leaving[place - _WINDOW] = nothing if in_window[term] else term
    return np.sqrt(squares), np.sqrt(flat_squares), largest


@kernel
def _sort_terms(
    documents: _Documents, document: int, places: Array, abstracts: _Abstracts, abstract: int, lists: _Terms
) -> tuple[_Terms, int]:
    """Also counts the abstract's pairs. Each term is written to every list, since no processor could guess which."""
    own, found, missing, pairs, pair_count = unsigned(documents.offsets[document]), 0, 0, 0, 0
    for term in range(unsigned(abstracts.offsets[abstract]), unsigned(abstracts.offsets[abstract + 1])):
        held = unsigned(places[place_of(places, documents.keys, own, abstracts.keys[term])])
        stem, size = abstracts.words[unsigned(abstracts.firsts[term])], abstracts.sizes[term]
        prefetch(abstracts.stems, stem)
        for row in (lists.found[unsigned(found)], lists.missing[unsigned(missing)], lists.pairs[unsigned(pairs)]):
            row["term"], row["entry"], row["stem"], row["rank"] = term, held - unsigned(1), stem, found + missing
        found += (size == 1) & (held > own)
        missing += (size == 1) & (held <= own)
        pairs += (size == 2) & (held > own)
        pair_count += abstracts.counts[term] * (size == 2)
    for row in lists.pairs[:pairs]:
        expect(abstracts.slots, abstracts.keys[row["term"]])
    for row in lists.missing[:missing]:
        prefetch(abstracts.grams, GRAMS * signed(row["stem"]))
    return _Terms(lists.found[:found], lists.missing[:missing], lists.pairs[:pairs]), pair_count


@kernel
def _compare_stems(
    documents: _Documents,
    words: _Words,
    document: int,
    tables: _Tables,
    norms: tuple[float, float, float],
    abstracts: _Abstracts,
    terms: _Terms,
    result: Any,
) -> None:
    own, start, one = unsigned(documents.offsets[document]), words.offsets[document], single(1)
    log_population = result["log_population"]
    log_words = log_population + single(LOG_WORDS_PER_TEXT) - np.log(documents.masses[document])
    # Sums over all stems. Those over the found ones are noted on the way.
    length = idfs = topics = openings = inverses = squares = flat_squares = weighted_idfs = single(1e-9)
    for is_missing, rows in enumerate((terms.found, terms.missing)):
        for row in rows:
            stem, count = abstracts.stems[row["stem"]], single(abstracts.counts[row["term"]])
            idf = _idf(log_population, stem["log_frequency"])
            length, idfs, weighted_idfs = length + count, idfs + idf, weighted_idfs + count * idf
            topics += count * idf * stem["burstiness"]
            openings += count * idf / (one + single(row["rank"]) / single(8))
            inverses += one / max(stem["documents"], one)
            squares, flat_squares = squares + (count * idf) ** 2, flat_squares + count * idf**2
        if not is_missing and len(rows):
            result["idf_found"], result["topics_found"] = idfs, topics
            result["opening_found"], result["rare_found"] = openings, inverses

    for row in terms.found:
        stem, count, entry = abstracts.stems[row["stem"]], single(abstracts.counts[row["term"]]), row["entry"]
        idf, inverse = _idf(log_population, stem["log_frequency"]), one / max(stem["documents"], one)
        weight, place = documents.weights[entry], single(documents.firsts[entry] - start)
        likelihood = np.log(one + weight * np.exp(log_words - stem["log_frequency"]))
        is_repeated = single(documents.counts[entry] > count)
        tables.gains[entry] = idf
        result["word_likelihood"] += count * likelihood
        result["stem_likelihood"] += likelihood
        result["cosine"] += weight * count * idf**2
        result["flat_cosine"] += np.sqrt(weight * count) * idf**2
        result["lead_found"] += idf / (one + place / single(40))
        result["repeats_found"] += idf * is_repeated
        result["rare_repeats_found"] += inverse * is_repeated
        result["rarest_found"] = max(result["rarest_found"], inverse)
        result["numbers_found"] += idf * stem["is_number"]
        result["document_covered"] += (weight * idf) ** 2
        result["best_term"] = max(result["best_term"], weight * idf)
    result["window_found"] = _best_window(tables.entering, tables.leaving, tables.gains) / idfs
    for row in terms.found:
        tables.gains[row["entry"]] = 0

    for row in terms.missing:
        stem, count = abstracts.stems[row["stem"]], single(abstracts.counts[row["term"]])
        idf, likeness = _idf(log_population, stem["log_frequency"]), single(0)
        if row["rank"] < _RESPELT_STEMS and not stem["is_number"]:
            grams, hits = abstracts.grams[row["stem"]], 0
            for gram in range(unsigned(GRAMS)):
                tables.by_own_gram[gram] = tables.by_gram[grams[gram]] * (grams[gram] != 0)
                hits += tables.by_own_gram[gram] > own
            if hits > 1:  # A single 4-gram is shared by chance.
                entry, likeness = closest_word(
                    grams, tables.by_own_gram, own, documents.firsts, words.words, words.grams
                )
                if likeness > 0:
                    weight = documents.weights[entry]
                    commoner = max(stem["log_frequency"], words.log_frequencies[words.words[documents.firsts[entry]]])
                    result["letters_likelihood"] += (
                        likeness * count * np.log(one + weight * np.exp(log_words - commoner))
                    )
                    result["letters_cosine"] += likeness * np.sqrt(weight * count) * _idf(log_population, commoner) ** 2
                    result["letters_found"] += likeness * _idf(log_population, commoner)
        result["unknown"] += idf * single(stem["documents"] == 0)
        result["rare_missing"] += (one - likeness) / (stem["documents"] + one)
        result["numbers_missing"] += idf * stem["is_number"]
        result["repeats_missing"] += idf * single(count > 1)
        result["topic_missing"] = max(result["topic_missing"], (one - likeness) * count * idf * stem["burstiness"])

    stems, (norm, flat_norm, largest) = max(len(terms.found) + len(terms.missing), 1), norms
    result["abstract_words"], length = np.floor(length), max(length, one)
    result["word_likelihood"] /= length
    result["letters_likelihood"] /= length
    result["abstract_idf"] = weighted_idfs / length
    result["stem_likelihood"] /= stems
    result["stems_found"] = len(terms.found) / stems
    result["idf_found"] /= idfs
    result["letters_found"] /= idfs
    result["lead_found"] /= idfs
    result["repeats_found"] /= idfs
    result["unknown"] /= idfs
    result["topics_found"] /= topics
    result["opening_found"] /= openings
    result["rare_repeats_found"] /= inverses
    result["cosine"] /= norm * np.sqrt(squares)
    result["flat_cosine"] /= flat_norm * np.sqrt(flat_squares)
    result["letters_cosine"] /= flat_norm * np.sqrt(flat_squares)
    result["document_covered"] /= norm**2
    result["best_term_share"] = result["best_term"] / largest
    result["best_term"] /= norm


@kernel
def _best_window(entering: Array, leaving: Array, gains: Array) -> np.float32:
    """The largest sum of gains among the distinct terms of a window."""
    total = best = single(0)
    for place in range(len(entering)):
        total += gains[entering[place]] - (gains[leaving[unsigned(place - _WINDOW)]] if place >= _WINDOW else single(0))
        best = max(best, total)
    return best


@kernel
def _compare_pairs(
    documents: _Documents, start: int, document: int, abstracts: _Abstracts, rows: Array, pair_count: int, result: Any
) -> None:
    """Counting every pair of every document would double the job's time, so a pair's rate is estimated: from those of
    its two stems, and from the abstracts that have it."""
    length, log_words = max(result["abstract_words"], 1), result["log_population"] + single(LOG_WORDS_PER_TEXT)
    per_abstract, centre, votes, previous = (
        np.exp(-result["log_population"]) / (_TERMS_PER_WORD * length),
        0,
        0,
        -2 * _CLOSE,
    )
    for row in rows:
        term, entry = row["term"], row["entry"]
        count, place = single(abstracts.counts[term]), signed(documents.firsts[entry]) - start
        in_abstracts = max(abstracts.in_abstracts[number_of(abstracts.slots, abstracts.keys[term])], single(1))
        first, second = abstracts.stems[row["stem"]], abstracts.stems[abstracts.words[abstracts.firsts[term] + 1]]
        by_chance = np.exp(first["log_frequency"] + second["log_frequency"] - log_words - log_words)
        rate = PAIRS_OVER_CHANCE * by_chance + max(in_abstracts - 2, 0.5) * per_abstract
        result["pair_likelihood"] += count * np.log(
            single(1 + documents.weights[entry] / documents.masses[document] / rate)
        )
        result["pairs_found"] += count
        result["rare_pairs_found"] += count / max(in_abstracts / 3, 1)
        result["passages"] += abs(place - previous) <= _CLOSE
        # Boyer and Moore's majority vote.
        centre = centre if votes else place
        votes += 1 if abs(place - centre) <= length else -1
        previous = place
    result["place"] = centre / max(result["document_words"], 1)
    result["together"] = votes / max(result["pairs_found"], 1)
    result["pair_likelihood"] /= length
    result["pairs_found"] /= max(pair_count, 1)
    result["rare_pairs_found"] /= length
    result["passages"] /= length
