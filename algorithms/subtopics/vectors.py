"""A query's documents as vectors of weighted terms."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc
from scipy import sparse

from keymatch.algorithms.arrays import Array, offsets_of
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.subtopics.results import Results, bags_of, number_keys
from keymatch.algorithms.subtopics.roles import Role
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.text.tokens import Tokens
from keymatch.algorithms.top_k import top_per_row

# A long document is read near its start and near the query, and keeps its best terms.
_OPENING, _REACH, _TERMS = 300, 20, 120
# No word counts as rarer than this in other documents, so that weights do not grow with the corpus.
_RAREST = 1 / 2000
_UNSEEN = 2  # documents added to each count, since a few others may lack a word by chance
# With this many other documents, their frequencies are half trusted.
_HALF_TRUSTED = 200
_OUTSIDE_PHRASES = 0.4  # what a word counts for where it can be no part of a noun phrase
# A stem's first letters join what a stemmer leaves apart: "banka", "bankası" and "bankacılık".
_PREFIX_LETTERS = 5
_STEM, _PREFIX, _PAIR = range(3)
_QUERY_PAIR, _OTHER_PAIR = 1.2, 0.4  # "Boston Globe" names a sense
_REPEATS = 0.4  # how fast a weight grows with the logarithm of the count
_FEWEST_SHARERS = 5


@dataclass(frozen=True)
class Specificity:
    """How typical each term is of the results, against the corpus's other documents."""

    weights: Array
    outside: Array  # the share of other documents that hold the term
    rarest: float
    trust: float  # from 0, for a corpus that holds nothing else, towards 1

    @classmethod
    def of(cls, results: Results, frequencies: Frequencies) -> "Specificity":
        inside = results.document_counts
        others = max(frequencies.documents - len(results), 0)
        outside = np.maximum(frequencies.document_frequencies(results.stems) - inside, 0) / max(others, 1)
        rarest = _RAREST + _UNSEEN / max(others, 1)
        trust = others / (others + _HALF_TRUSTED)
        return cls(_weigh(inside / len(results), outside + rarest, trust), outside, rarest, trust)


def _weigh(inside: Array, outside: Array, trust: float) -> Array:
    """log(1 + share of results that hold a term / share of other documents that do), as far as it is trusted."""
    return 1 - trust + trust * np.log1p(inside / outside)


def prefix_keys(tokens: Tokens) -> Array:
    """For each word of the vocabulary."""
    stems = tokens.vocabulary.stems(np.arange(len(tokens.vocabulary.kinds)))
    return string_keys(pc.utf8_slice_codeunits(stems, 0, _PREFIX_LETTERS)) ^ np.uint64(2)


def in_focus(results: Results) -> Array:
    """Marks the tokens near a document's start or near a word of the query."""
    places = np.arange(len(results.keys))
    starts, ends = results.offsets[results.documents], results.offsets[results.documents + 1]
    mentions = np.append(0, np.cumsum(results.in_query & ~results.is_stop))
    near = mentions[np.minimum(places + _REACH + 1, ends)] > mentions[np.maximum(places - _REACH, starts)]
    return near | (places - starts < _OPENING)


def term_vectors(
    results: Results, specificity: Specificity, prefixes: Array, roles: Array, is_read: Array
) -> sparse.csr_array:
    """A row for each document, over stems, their prefixes and pairs of neighbours.

    `prefixes` has a value for each word of the batch; `roles` and `is_read` for each token of the results.
    """
    terms, in_query, is_word = results.terms, results.in_query, is_read & ~results.is_stop
    prefixes = prefixes[results.words]
    is_used = np.zeros((len(terms), 3), np.bool_)
    is_used[:, _STEM] = is_used[:, _PREFIX] = is_word & ~in_query
    is_used[1:, _PAIR] = is_word[1:] & is_word[:-1] & ~results.breaks[1:] & ~(in_query[1:] & in_query[:-1])
    tokens, kinds = np.nonzero(is_used)
    pairs = results.keys + (np.roll(results.keys, 1) << np.uint64(1))
    keys = np.column_stack([results.keys, prefixes, pairs])[is_used]
    bags = bags_of(offsets_of(np.bincount(results.documents[tokens], minlength=len(results))), keys)
    columns, examples = number_keys(bags.keys)
    sharers, lasts, kinds = np.bincount(columns), tokens[bags.firsts[examples]], kinds[bags.firsts[examples]]
    # The corpus counts only stems. A prefix is as common as its stems together, and a pair as its words are by chance.
    families, _ = number_keys(prefixes[results.firsts])
    outside = specificity.outside[terms[lasts]]
    outside = np.choose(
        kinds,
        [
            outside,
            np.bincount(families, specificity.outside)[families[terms[lasts]]],
            outside * specificity.outside[terms[lasts - 1]],
        ],
    )
    # What most results say tells less than what sets some apart.
    idf = np.log1p(len(results) / np.maximum(sharers, _FEWEST_SHARERS))
    weights = _weigh(sharers / len(results), outside + specificity.rarest, specificity.trust) * idf
    names_sense = (in_query[lasts] | in_query[lasts - 1]) & results.hold_query
    weights *= np.where(kinds != _PAIR, 1, np.where(names_sense, _QUERY_PAIR, _OTHER_PAIR))
    counts = np.bincount(bags.entry_of, np.where(roles[tokens] == Role.NONE, _OUTSIDE_PHRASES, 1))
    values = np.minimum(counts, 1 + _REPEATS * np.log(counts.clip(1))) * weights[columns]
    kept, offsets = top_per_row(values, bags.offsets, _TERMS)
    return sparse.csr_array((values[kept], columns[kept], offsets), (len(results), len(examples)))
