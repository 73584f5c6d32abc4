"""What a document and an abstract have in common, and what the document lacks."""

import numpy as np

from keymatch.algorithms.arrays import Array, read_only
from keymatch.algorithms.hashing import place_of, places_for, width_for
from keymatch.algorithms.kernels import kernel, signed, unsigned
from keymatch.algorithms.matching.background import AbstractTerms, Background
from keymatch.algorithms.matching.graph import Pairs
from keymatch.algorithms.matching.stream import Stream, TermBags

# Shares are of the abstract's content words.
EVIDENCE = np.dtype(
    [
        (name, np.float32)
        for name in (
            "word_likelihood",  # mean of log(1 + p(stem | document) / p(stem | corpus))
            "stem_likelihood",  # the same, with each distinct stem counted once
            "pair_likelihood",  # the same for pairs of adjacent stems
            "stems_found",  # share of the distinct stems
            "rarity_found",  # the same, weighted by IDF
            "repeats_missing",  # IDF of the stems that the abstract repeats and the document lacks
            "numbers_missing",  # IDF of the numbers that the document lacks
            "pairs_found",
            "rare_pairs_found",  # pairs of more than three abstracts count less
            "passages",  # pairs found close to the pair before: longer shared phrases
            "cosine",  # of the TF-IDF vectors
            "abstract_rarity",
            "abstract_words",
            "document_mass",
            "found_late",  # 1 for a pair that only the wider search found
        )
    ]
)
_CLOSE = 8  # words


def likelihood_score(evidence: Array) -> Array:
    return evidence["word_likelihood"] + evidence["pair_likelihood"] / 2


def term_likelihoods(stream: Stream, bags: TermBags, background: Background) -> Array:
    """What each of a document's terms would add to the likelihood score."""
    rates = background.of_stems(stream.stem_keys)[0].take(stream.words)
    rates = background.term_rates(rates.take(bags.firsts), rates.take(bags.firsts + bags.sizes - 1), bags.sizes, 1.0)
    return np.log1p(bags.weights / (np.repeat(bags.masses, np.diff(bags.offsets)) * rates)) / bags.sizes


def weigh_evidence(
    stream: Stream, bags: TermBags, background: Background, abstracts: AbstractTerms, pairs: Pairs
) -> Array:
    """EVIDENCE for pairs of rows, which come sorted by document."""
    evidence = np.zeros(len(pairs[0]), EVIDENCE)
    rarities = background.of_stems(stream.stem_keys)[1]
    keys = bags.keys if len(bags.keys) else np.zeros(1, np.uint64)
    _weigh(
        (bags.offsets, keys, bags.firsts, bags.sizes, bags.weights, bags.masses),
        (read_only(stream.words), rarities),
        (abstracts.offsets, *abstracts.per_term()),
        pairs,
        places_for(2 * int(np.diff(bags.offsets).max(initial=0))),
        evidence,
    )
    return evidence


@kernel
def _weigh(
    documents: tuple[Array, ...],
    vocabulary: tuple[Array, ...],
    abstracts: tuple[Array, ...],
    pairs: tuple[Array, ...],
    room: Array,
    evidence: Array,
) -> None:
    offsets, keys, firsts, sizes, weights, masses = documents
    words, rarities = vocabulary
    places, norm = room, 0.0
    for pair in range(len(evidence)):
        document = pairs[0][pair]
        own, end = unsigned(offsets[document]), unsigned(offsets[document + 1])
        if pair == 0 or document != pairs[0][pair - 1]:
            places, norm = room[: width_for(2 * signed(end - own))], 1e-9
            for term in range(own, end):
                places[place_of(places, keys, own, keys[term])] = term + unsigned(1)
                norm += (weights[term] * rarities[unsigned(words[unsigned(firsts[term])])] * (sizes[term] == 1)) ** 2
        evidence[pair]["document_mass"] = masses[document]
        _compare(places, own, documents, np.sqrt(norm), abstracts, pairs[1][pair], evidence[pair])


@kernel
def _compare(
    places: Array,
    own: np.uint64,
    documents: tuple[Array, ...],
    norm: float,
    abstracts: tuple[Array, ...],
    abstract: int,
    found: Array,
) -> None:
    _, document_keys, firsts, _, weights, _ = documents
    offsets, keys, sizes, counts, rates, rarities, holders = abstracts
    stems, stem_rarity, abstract_norm, previous_place = 1e-9, 1e-9, 1e-9, -2 * _CLOSE
    for term in range(unsigned(offsets[abstract]), unsigned(offsets[abstract + 1])):
        held = places[place_of(places, document_keys, own, keys[term])]
        count, rarity, entry = np.float32(counts[term]), abs(rarities[term]), unsigned(held - 1)
        if sizes[term] == 1:
            stems += 1
            stem_rarity += rarity
            abstract_norm += (count * rarity) ** 2
            found["abstract_words"] += count
            found["abstract_rarity"] += count * rarity
            if held <= own:
                found["repeats_missing"] += rarity * (count > 1)
                found["numbers_missing"] += rarity * (rarities[term] < 0)
        if held <= own or sizes[term] > 2:
            continue
        likelihood = np.log(np.float32(1) + weights[entry] / (found["document_mass"] * rates[term]))
        if sizes[term] == 1:
            found["word_likelihood"] += count * likelihood
            found["stem_likelihood"] += likelihood
            found["stems_found"] += 1
            found["rarity_found"] += rarity
            found["cosine"] += weights[entry] * count * rarity**2
        else:
            found["pair_likelihood"] += count * likelihood
            found["pairs_found"] += count
            found["rare_pairs_found"] += count / max(holders[term] / 3, 1)
            found["passages"] += abs(firsts[entry] - previous_place) <= _CLOSE
            previous_place = signed(firsts[entry])
    words = max(found["abstract_words"], 1)
    found["word_likelihood"] /= words
    found["pair_likelihood"] /= words
    found["pairs_found"] /= words
    found["rare_pairs_found"] /= words
    found["passages"] /= words
    found["abstract_rarity"] /= words
    found["stem_likelihood"] /= stems
    found["stems_found"] /= stems
    found["rarity_found"] /= stem_rarity
    found["cosine"] /= norm * np.sqrt(abstract_norm)
