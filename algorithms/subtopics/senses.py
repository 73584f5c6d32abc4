"""Groups a query's documents by the key-concepts that they share: one group for each sense of the query."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from keymatch.algorithms.arrays import Array, offsets_of
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.subtopics.results import Documents, Results, bags_of, number_keys
from keymatch.algorithms.text.frequencies import Frequencies
from keymatch.algorithms.top_k import top_per_row

FEW_RESULTS = 20
# A long document is read near its start and near the query, and keeps its best concepts: about a snippet's worth.
_OPENING, _REACH, _CONCEPTS = 60, 20, 60
# No word counts as rarer than this in other documents, so that weights do not grow with the corpus.
_RAREST = 1 / 2000
# With this many other documents, their frequencies are half trusted.
_HALF_TRUSTED = 200
_PAIR_WEIGHT = 0.5
_FEWEST_SHARERS = 5
# A document whose cosines add up to much less than this has no real neighbours.
_ISOLATION = 0.3


@dataclass(frozen=True)
class Grouping:
    """The parameters that benchmarks/subtopics_accuracy.py chooses."""

    # Weight of a word that stands next to the query, as in "Boston Globe", on top of its weight as a word.
    neighbour_weight: float = 2.5
    # The least mean similarity at which groups join; the second holds where there are no other documents.
    threshold: float = 0.011
    threshold_alone: float = 0.025
    # The share of a document's similarities that it takes over from its neighbours.
    smoothing: float = 0.3
    # How steeply a group's rank falls with its likeness to a better group.
    diversity: float = 2.5


@dataclass(frozen=True)
class Specificity:
    """How typical each term is of the results, against the corpus's other documents."""

    weights: Array
    outside: Array  # the share of other documents that hold the term
    trust: float  # from 0, for a corpus that holds nothing else, towards 1

    @classmethod
    def of(cls, results: Results, frequencies: Frequencies) -> "Specificity":
        inside = results.document_counts
        others = max(frequencies.documents - len(results), 0)
        outside = np.maximum(frequencies.document_frequencies(results.stems) - inside, 0) / max(others, 1)
        trust = others / (others + _HALF_TRUSTED)
        return cls(_weigh(inside / len(results), outside, trust), outside, trust)


def _weigh(inside: Array, outside: Array, trust: float) -> Array:
    """log(1 + share of results that hold a term / share of other documents that do), as far as it is trusted."""
    return 1 - trust + trust * np.log1p(inside / (outside + _RAREST))


def _in_focus(results: Results) -> Array:
    """Marks the tokens near a document's start or near a word of the query."""
    places = np.arange(len(results.keys))
    starts, ends = results.offsets[results.documents], results.offsets[results.documents + 1]
    mentions = np.append(0, np.cumsum(results.in_query & ~results.is_stop))
    near = mentions[np.minimum(places + _REACH + 1, ends)] > mentions[np.maximum(places - _REACH, starts)]
    return near | (places - starts < _OPENING)


def key_concepts(results: Results, specificity: Specificity, grouping: Grouping) -> tuple[sparse.csr_array, Array]:
    """Each document's best words and word pairs, weighted; and whether each token is such a word."""
    terms, in_query = results.terms, results.in_query
    is_word = _in_focus(results) & ~results.is_stop
    # A token stands for itself, and for the pair that it ends.
    is_used = np.zeros((len(terms), 2), np.bool_)
    is_used[:, 0] = is_word & ~in_query
    is_used[1:, 1] = is_word[1:] & is_word[:-1] & ~results.breaks[1:] & ~(in_query[1:] & in_query[:-1])
    tokens, is_pair = np.nonzero(is_used)
    keys = results.keys[tokens] + (results.keys[tokens - 1] * is_pair.astype(np.uint64) << np.uint64(1))
    bags = bags_of(offsets_of(np.bincount(results.documents[tokens], minlength=len(results))), keys)
    columns, examples = number_keys(bags.keys)
    in_results, lasts, are_pairs = np.bincount(columns), tokens[bags.firsts[examples]], is_pair[bags.firsts[examples]]
    # Pairs are not counted in the corpus; a pair is taken to be as common as its words are together by chance.
    outside = specificity.outside[terms[lasts - 1]] * specificity.outside[terms[lasts]]
    pair_weights = _weigh(in_results / len(results), outside, specificity.trust)
    pair_weights *= np.where(in_query[lasts - 1] | in_query[lasts], grouping.neighbour_weight, _PAIR_WEIGHT)
    weights = np.where(are_pairs, pair_weights, specificity.weights[terms[lasts]])
    values = (1 + np.log(bags.counts) / 2) * weights[columns]
    # What a long document says about the query as a whole tells less than what sets it apart from the other results.
    idf = np.log1p(len(results) / np.maximum(in_results, _FEWEST_SHARERS))[columns]
    kept, offsets = top_per_row(values * idf * np.sqrt(bags.counts), bags.offsets, _CONCEPTS)
    is_kept = np.zeros(len(columns), np.bool_)
    is_kept[kept] = True
    is_used[tokens, is_pair] = is_kept[bags.entry_of]
    return sparse.csr_array((values[kept], columns[kept], offsets), (len(results), len(examples))), is_used[:, 0]


def similarities(vectors: sparse.csr_array, grouping: Grouping) -> Array:
    """Cosines between the documents, smoothed; 0 on the diagonal."""
    products = (vectors @ vectors.T).toarray()
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    cosines = products / np.outer(lengths, lengths)
    np.fill_diagonal(cosines, 0)
    # Two short texts on one subject may share no word, but they share neighbours.
    borrowed = _sparse_product(cosines, cosines) / (cosines.sum(axis=1, keepdims=True) + _ISOLATION)
    smoothed = (1 - grouping.smoothing) * cosines + grouping.smoothing * (borrowed + borrowed.T) / 2
    np.fill_diagonal(smoothed, 0)
    return smoothed


def _sparse_product(left: Array, right: Array) -> Array:
    """`left @ right`, for a `left` of mostly zeros. On matrices this small, BLAS's threads cost more than they do."""
    product = np.zeros((len(left), right.shape[1]))
    _add_products(left, np.ascontiguousarray(right), product)
    return product


@kernel
def _add_products(left: Array, right: Array, product: Array) -> None:
    for row in range(len(left)):
        for inner in range(len(right)):
            factor = left[row, inner]
            if factor != 0:
                for column in range(right.shape[1]):
                    product[row, column] += factor * right[inner, column]


def _group(results: Results, cosines: Array, threshold: float) -> Array:
    """Average linkage: a row of ones and zeros for each group, in the order of their best documents."""
    if not cosines.any():
        return np.eye(len(cosines))
    if results.are_long and len(results) > FEW_RESULTS:
        # Long documents on one broad subject are all alike, so only what exceeds chance counts, as in modularity.
        degrees = cosines.sum(axis=1)
        cosines = cosines - np.outer(degrees, degrees) / degrees.sum()
    distances = np.maximum(1 - squareform(cosines, checks=False), 0)
    labels = fcluster(linkage(distances, "average"), 1 - threshold, "distance")
    return (labels == labels[np.sort(np.unique(labels, return_index=True)[1])][:, None]).astype(np.float64)


def find_senses(
    results: Results, cosines: Array, trust: float, grouping: Grouping
) -> Iterator[tuple[Documents, float]]:
    """Groups, best first, each with its share of the results, less for its likeness to a better one."""
    size = len(cosines)
    members = _group(results, cosines, trust * grouping.threshold + (1 - trust) * grouping.threshold_alone)
    sizes = members.sum(axis=1)
    totals = _sparse_product(members, _sparse_product(members, cosines).T)
    # A lone document has no cohesion to measure, so each group gets one imaginary pair of typical similarity.
    cohesion = (totals.diagonal() + 0.1) / (sizes * (sizes - 1) + 2)
    likeness = totals / np.outer(sizes, sizes) / np.sqrt(np.outer(cohesion, cohesion))
    redundancy = np.zeros(len(sizes))
    for _ in range(len(sizes)):
        scores = (sizes / size * np.exp(-grouping.diversity * redundancy)).round(9)
        best = scores.argmax()
        yield frozenset(np.flatnonzero(members[best]).tolist()), float(scores[best])
        redundancy, sizes[best] = np.maximum(redundancy, likeness[best]), -1
