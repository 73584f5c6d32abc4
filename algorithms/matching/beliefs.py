"""From each edge's own odds to its probability, given that an item has one partner at most."""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.matching.graph import Graph

_LARGEST_LOG_ODDS = 200


def sigmoid(log_odds: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)


def propagate_beliefs(graph: Graph, log_odds: Array, rounds: int = 6) -> Array:
    """Marginals of matchings weighted by the product of their edges' odds, by belief propagation. Exact on a tree."""
    odds = np.exp(np.minimum(log_odds, _LARGEST_LOG_ODDS), dtype=np.float64)
    free = [np.ones(len(graph)), np.ones(len(graph))]
    for _ in range(rounds):
        for side, (items, count) in enumerate(graph.sides()):
            _chance_of_being_free(items, odds, free[1 - side], np.zeros((count, 2)), free[side])
    odds *= free[0] * free[1]
    return odds / (1 + odds)


@kernel
def _chance_of_being_free(items: Array, odds: Array, far_end_free: Array, claims: Array, free: Array) -> None:
    # An item's largest claim is kept apart from the sum of its others, which rounding would lose.
    for edge in range(len(items)):
        claim, largest = odds[edge] * far_end_free[edge], claims[items[edge], 0]
        claims[items[edge], 0] = max(claim, largest)
        claims[items[edge], 1] += min(claim, largest)
    for edge in range(len(items)):
        claim = odds[edge] * far_end_free[edge]
        free[edge] = 1 / (1 + (claims[items[edge], 0] - claim) + claims[items[edge], 1])


def allow_for_swaps(graph: Graph, log_odds: Array, chances: Array, links: Array) -> Array:
    """Corrects `chances` where two links could swap partners: on such a loop, belief propagation is too sure."""
    link_of = [np.full(count, -1) for count in graph.shape]
    link_of[0][graph.documents[links]] = link_of[1][graph.abstracts[links]] = links
    own, other = link_of[0][graph.documents], link_of[1][graph.abstracts]
    crossing = np.flatnonzero((own >= 0) & (other >= 0) & (own != other))
    opposite = graph.find(graph.documents[other[crossing]], graph.abstracts[own[crossing]])
    crossing, opposite = crossing[opposite >= 0], opposite[opposite >= 0]
    gains = log_odds[crossing] + log_odds[opposite] - log_odds[own[crossing]] - log_odds[other[crossing]]
    swap_odds = np.exp(np.minimum(gains, _LARGEST_LOG_ODDS), dtype=np.float64)
    stays = 1 / (1 + np.bincount(own[crossing], swap_odds, len(graph)))
    corrected = np.minimum(chances, stays)
    corrected[crossing] = np.maximum(corrected[crossing], swap_odds * stays[own[crossing]] * chances[own[crossing]])
    return corrected
