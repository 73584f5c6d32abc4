"""Groups a query's documents by the terms that they share: one group for each sense or facet of the query."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.subtopics.communities import move_nodes
from keymatch.algorithms.subtopics.results import Results

_ISOLATION = 0.3  # A document with much less than this share of the usual cosines has no real neighbours.
_ALIKE = 0.2  # Chance never explains more than this cosine, or copies of one text would not join.
_FACET_DEGREES = 0.3
# A group with more than this share of the documents shows that the query is broad. Long documents join more easily.
_LARGEST_SENSE, _LARGEST_OF_LONG = 0.87, 0.5
_WITHOUT_BACKGROUND = 1.5  # Common words then make all cosines higher.


@dataclass(frozen=True)
class Grouping:
    """The parameters that benchmarks/subtopics_accuracy.py chooses."""

    # The cosine that joins the documents of a sense; and for a facet, that cosine as a multiple of the mean.
    sense_threshold: float = 0.007
    facet_threshold: float = 1.0
    # The power to which the likeness of a term's documents enters its weight.
    cohesion: float = 0.35
    # The share of a document's similarities that it takes over from its neighbours.
    smoothing: float = 0.4
    # How steeply a group's rank falls with its likeness to a better group.
    diversity: float = 7.0


def similarities(vectors: sparse.csr_array, grouping: Grouping) -> Array:
    """Cosines between the documents, smoothed; 0 on the diagonal."""
    postings = vectors.tocsc()
    cosines = _cosines(postings)
    if not cosines.any():
        return cosines
    # The documents that say "insurance" are alike in other ways too; those that say "contact" are not.
    sizes, sums = np.diff(postings.indptr), np.zeros(postings.shape[1])
    _add_cosines(postings.indptr.astype(np.int64), postings.indices.astype(np.int64), cosines, sums)
    # Each term gets one imaginary pair of documents, three times as alike as the mean.
    cohesion = (sums / cosines.mean() + 3) / (sizes * (sizes - 1) / 2 + 1)
    factors = np.where(sizes > 1, cohesion / np.median(cohesion[sizes > 1]), 1) ** grouping.cohesion
    postings.data = postings.data * np.repeat(factors, sizes)
    cosines = _cosines(postings)
    # Two short texts on one subject may share no word, but they share neighbours.
    degrees = cosines.sum(axis=1, keepdims=True)
    borrowed = _sparse_product(cosines, cosines) / (degrees + _ISOLATION * degrees.mean())
    smoothed = (1 - grouping.smoothing) * cosines + grouping.smoothing * (borrowed + borrowed.T) / 2
    np.fill_diagonal(smoothed, 0)
    return smoothed


def _cosines(vectors: sparse.csc_array) -> Array:
    products = (vectors @ vectors.T).toarray()
    lengths = np.sqrt(np.maximum(products.diagonal(), 1e-12))
    np.fill_diagonal(products, 0)
    return products / np.outer(lengths, lengths)


@kernel
def _add_cosines(offsets: Array, documents: Array, cosines: Array, sums: Array) -> None:
    for term in range(len(sums)):
        for one in range(offsets[term], offsets[term + 1]):
            for other in range(offsets[term], one):
                sums[term] += cosines[documents[one], documents[other]]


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


def find_groups(results: Results, cosines: Array, trust: float, grouping: Grouping) -> Array:
    """Each document's group: a sense of the query if it has several, or else a facet of its one broad subject.

    Senses share next to nothing, so a low threshold parts them and keeps each whole.
    """
    if not cosines.any():
        return np.arange(len(cosines))
    if results.hold_query:
        threshold = grouping.sense_threshold * (trust + (1 - trust) * _WITHOUT_BACKGROUND)
        senses = _group(cosines, _masses(cosines, min(threshold, cosines.mean() / 2), 1))
        if np.bincount(senses).max() <= (_LARGEST_OF_LONG if results.are_long else _LARGEST_SENSE) * len(results):
            return senses
    return _group(cosines, _facet_masses(cosines, grouping))


def _facet_masses(cosines: Array, grouping: Grouping) -> Array:
    return _masses(cosines, grouping.facet_threshold * min(cosines.mean(), _ALIKE), _FACET_DEGREES)


def _masses(cosines: Array, threshold: float, degree_share: float) -> Array:
    """Two documents belong together if their cosine exceeds the dot product of their rows.

    That is the threshold, plus a share of it that grows with both documents' other cosines, as in modularity.
    """
    degrees = cosines.mean(axis=1) / max(cosines.mean(), 1e-12)
    return np.column_stack([np.ones(len(cosines)), degrees * np.sqrt(degree_share)]) * np.sqrt(threshold)


def _group(cosines: Array, masses: Array) -> Array:
    """Average linkage, and then single moves."""
    excess = squareform(cosines - _sparse_product(masses, masses.T), checks=False)
    top = max(excess.max(), 0)
    return move_nodes(sparse.csr_array(cosines), masses, fcluster(linkage(top - excess, "average"), top, "distance"))


def rank_groups(cosines: Array, groups: Array, grouping: Grouping) -> list[tuple[int, float]]:
    """Groups, best first, each with its share of the results, less for its likeness to a better one."""
    members = (groups == np.arange(groups.max() + 1)[:, None]).astype(np.float64)
    sizes = members.sum(axis=1)
    totals = _sparse_product(members, _sparse_product(members, cosines).T)
    # A lone document has no cohesion to measure, so each group gets one imaginary pair of typical similarity.
    cohesion = (totals.diagonal() + 0.1) / (sizes * (sizes - 1) + 2)
    likeness = totals / np.outer(sizes, sizes) / np.sqrt(np.outer(cohesion, cohesion))
    ranked, redundancy = [], np.zeros(len(sizes))
    for _ in range(len(sizes)):
        scores = (sizes / len(groups) * np.exp(-grouping.diversity * redundancy)).round(9)
        best = int(scores.argmax())
        ranked.append((best, float(scores[best])))
        redundancy, sizes[best] = np.maximum(redundancy, likeness[best]), -1
    return ranked


def attach_rest(cosines: Array, groups: Array, chosen: list[int], grouping: Grouping) -> Array:
    """Each document's place in `chosen`: that of its group, or of one that is more like it than chance, or -1."""
    members = (groups == np.array(chosen)[:, None]).astype(np.float64)
    masses = _facet_masses(cosines, grouping)
    excess = _sparse_product(members, cosines) - _sparse_product(_sparse_product(members, masses), masses.T)
    excess /= members.sum(axis=1, keepdims=True)
    nearest = np.where(excess.max(axis=0) > 0, excess.argmax(axis=0), -1)
    return np.where(members.any(axis=0), members.argmax(axis=0), nearest)
