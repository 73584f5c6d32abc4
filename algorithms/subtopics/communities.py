"""Divides a graph of similar documents into groups that are more alike than chance explains."""

import numpy as np
from scipy import sparse

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel

_MOST_SWEEPS = 20


def renumbered(groups: Array) -> Array:
    """From 0, in the order of each group's first member."""
    _, firsts, numbers = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(firsts))[numbers]


def membership(groups: Array, count: int) -> sparse.csr_array:
    """A row of ones and zeros for each group. The group -1 is none."""
    placed = np.flatnonzero(groups >= 0)
    return sparse.csr_array((np.ones(len(placed)), (groups[placed], placed)), (count, len(groups)))


def move_nodes(graph: sparse.csr_array, masses: Array, groups: Array) -> Array:
    """Moves each node to the group where its edges most exceed chance, as the Louvain method does, until none moves.

    Chance gives two nodes the dot product of their rows of `masses`.
    """
    groups = renumbered(groups)
    totals, ties = np.zeros_like(masses), np.zeros(len(groups))
    np.add.at(totals, groups, masses)
    edges = graph.indptr.astype(np.int64), graph.indices.astype(np.int64), graph.data.astype(np.float64)
    for _ in range(_MOST_SWEEPS):
        if not _sweep(edges, masses, groups, totals, ties):
            break
    return renumbered(groups)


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


def find_communities(graph: sparse.csr_array, limit: int) -> Array:
    """At most `limit` groups of high modularity. A node that is tied to none of them gets -1."""
    degrees = graph.sum(axis=1)
    if not degrees.any():
        return np.full(len(degrees), -1)
    masses = (degrees / np.sqrt(degrees.sum()))[:, None]
    groups = move_nodes(graph, masses, np.arange(len(degrees)))
    members = membership(groups, groups.max() + 1)
    ties, totals = (members @ graph @ members.T).toarray(), members @ masses[:, 0]
    # Groups join while that adds to the modularity, and then at the least loss.
    while np.count_nonzero(totals) > 1:
        gains = np.where(np.triu(ties, 1) > 0, ties - np.outer(totals, totals), -np.inf)
        kept, gone = np.unravel_index(gains.argmax(), gains.shape)
        if gains[kept, gone] <= (0 if np.count_nonzero(totals) <= limit else -np.inf):
            break
        for sums in (ties, ties.T, totals):
            sums[kept], sums[gone] = sums[kept] + sums[gone], 0
        groups[groups == gone] = kept
    places = np.argsort(np.argsort(-totals, kind="stable"))
    return np.where((places < limit) & (totals > 0), places, -1)[groups]
