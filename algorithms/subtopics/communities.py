"""Divides a graph of similar documents into groups that are more alike than chance explains."""

import numpy as np
from scipy import sparse

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel

_MOST_SWEEPS = 20


def _renumbered(groups: Array) -> Array:
    """From 0, in the order of each group's first member."""
    _, firsts, numbers = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[numbers]


def membership(groups: Array) -> sparse.csr_array:
    """A row of ones and zeros for each group. The group -1 is none."""
    placed = np.flatnonzero(groups >= 0)
    return sparse.csr_array((np.ones(len(placed)), (groups[placed], placed)), (groups.max() + 1, len(groups)))


def move_nodes(graph: sparse.csr_array, masses: Array, groups: Array) -> Array:
    """Moves each node to the group where its edges most exceed chance, as the Louvain method does, until none moves.

    Chance gives two nodes the dot product of their rows of `masses`.
    """
    groups = _renumbered(groups)
    totals, ties = np.zeros_like(masses), np.zeros(len(groups))
    np.add.at(totals, groups, masses)
    edges = graph.indptr.astype(np.int64), graph.indices.astype(np.int64), graph.data.astype(np.float64)
    for _ in range(_MOST_SWEEPS):
        if not _sweep(edges, masses, groups, totals, ties):
            break
    return _renumbered(groups)


@kernel
def _sweep(edges: tuple[Array, ...], masses: Array, groups: Array, totals: Array, ties: Array) -> int:
    offsets, neighbours, weights = edges
    moves = 0
    for node in range(len(groups)):
        home, start, end = groups[node], offsets[node], offsets[node + 1]
        for column in range(masses.shape[1]):
            totals[home, column] -= masses[node, column]
        for edge in range(start, end):
            if neighbours[edge] != node:
                ties[groups[neighbours[edge]]] += weights[edge]
        best, most = home, -np.inf
        for edge in range(start - 1, end):  # Its own group comes first, and so wins a tie.
            group = home if edge < start else groups[neighbours[edge]]
            gain = ties[group]
            for column in range(masses.shape[1]):
                gain -= masses[node, column] * totals[group, column]
            if gain > most + 1e-12:
                best, most = group, gain
        for edge in range(start, end):
            ties[groups[neighbours[edge]]] = 0
        for column in range(masses.shape[1]):
            totals[best, column] += masses[node, column]
        groups[node] = best
        moves += best != home
    return moves


def find_communities(graph: sparse.csr_array, vectors: sparse.csr_array, limit: int) -> Array:
    """At most `limit` groups of high modularity in a graph of neighbours. A node that fits none of them gets -1.

    Where the graph has more, those join whose `vectors` are most alike: they may have no neighbours in common.
    """
    degrees = graph.sum(axis=1)
    if not degrees.any():
        return np.full(len(degrees), -1)
    groups = move_nodes(graph, (degrees / np.sqrt(degrees.sum()))[:, None], np.arange(len(degrees)))
    groups = np.where(degrees > 0, groups, -1)
    members = membership(groups)
    groups = _join(groups, (members @ graph @ members.T).toarray(), 1, 0)
    sums = membership(groups) @ vectors
    groups = _join(groups, (sums @ sums.T).toarray(), limit, -np.inf)
    places = np.argsort(np.argsort(-np.bincount(groups[groups >= 0]), kind="stable"))[groups]
    return np.where((places < limit) & (groups >= 0), places, -1)


def _join(groups: Array, ties: Array, fewest: int, least_gain: float) -> Array:
    """Joins the two tied groups that add most to the modularity, again and again."""
    present = np.flatnonzero(ties.any(axis=1))
    groups, ties = np.where(groups >= 0, np.searchsorted(present, groups), -1), ties[np.ix_(present, present)]
    totals = ties.sum(axis=1) / np.sqrt(ties.sum())
    ones, others = np.nonzero(np.triu(ties, 1))
    for _ in range(len(ties) - fewest):
        gains = np.where(ones != others, ties[ones, others] - totals[ones] * totals[others], -np.inf)
        if gains.max(initial=-np.inf) <= least_gain:
            break
        kept, gone = ones[gains.argmax()], others[gains.argmax()]
        for sums in (ties, ties.T, totals):
            sums[kept] += sums[gone]
        for numbers in (groups, ones, others):
            numbers[numbers == gone] = kept
    return groups
