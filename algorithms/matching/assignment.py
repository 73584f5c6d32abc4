"""Two ways to choose edges of which no two share an end. Edges of weight 0 or less are never chosen."""

import functools
import heapq

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.kernels import kernel
from keymatch.algorithms.matching.graph import Graph


def local_selection(graph: Graph, weights: Array) -> Array:
    """The paper's strategy, as reconstructed: the heaviest edge that is still free, again and again."""
    positive = np.flatnonzero(weights > 0)
    in_turn = positive[np.argsort(-weights[positive], kind="stable")]
    is_chosen = np.zeros(len(graph), np.bool_)
    taken = np.zeros(graph.shape[0], np.bool_), np.zeros(graph.shape[1], np.bool_)
    _take_in_turn(in_turn, graph.documents, graph.abstracts, *taken, is_chosen)
    return np.flatnonzero(is_chosen)


@kernel
def _take_in_turn(
    in_turn: Array, documents: Array, abstracts: Array, taken_documents: Array, taken_abstracts: Array, is_chosen: Array
) -> None:
    for edge in in_turn:
        if not (taken_documents[documents[edge]] or taken_abstracts[abstracts[edge]]):
            is_chosen[edge] = taken_documents[documents[edge]] = taken_abstracts[abstracts[edge]] = True


def optimal_assignment(graph: Graph, weights: Array) -> Array:
    """A matching of the highest total weight. Any item may stay out of it."""
    positive = np.flatnonzero(weights > 0)
    graph, weights = graph.take(positive), weights[positive].astype(np.float64)
    # An edge that outweighs the best rivals at its two ends together is in every optimum.
    is_sure = weights > sum(graph.rival_weights(weights))
    rest = np.flatnonzero(~graph.touching(is_sure))
    solved = rest[_solve(graph.take(rest), weights[rest])]
    return positive[np.sort(np.concatenate([np.flatnonzero(is_sure), solved]))]


def _solve(graph: Graph, weights: Array) -> Array:
    """The Hungarian method by shortest augmenting paths.

    SciPy's sparse solver takes quadratic time on a large connected graph. Here a search ends at the first free
    abstract or at a document's own way out, so it seldom leaves its neighbourhood.
    """
    documents, abstracts = graph.shape
    offsets = np.searchsorted(graph.documents, np.arange(documents + 1))
    edge_of = np.full(documents, -1)
    state = edge_of, np.full(abstracts, -1), np.zeros(documents), np.zeros(abstracts)
    scratch = np.full(abstracts, np.inf), np.empty(abstracts, np.int64), np.empty(abstracts, np.int64)
    _augment_all(offsets, graph.documents.astype(np.int64), graph.abstracts.astype(np.int64), weights, state, scratch)
    return edge_of[edge_of >= 0]


@functools.partial(kernel, allocates=True)
def _augment_all(
    offsets: Array,
    documents: Array,
    abstracts: Array,
    weights: Array,
    state: tuple[Array, ...],
    scratch: tuple[Array, ...],
) -> None:
    # The dual solution: profit + price ≥ weight on every edge, with equality on chosen ones; 0 for items left out.
    edge_of, document_of, profits, prices = state
    distances, reached_by, seen = scratch
    for root in range(len(edge_of)):
        for edge in range(offsets[root], offsets[root + 1]):
            profits[root] = max(profits[root], weights[edge] - prices[abstracts[edge]])
        queue, seen_count = [(np.inf, -1)], 0
        document, distance = root, 0.0
        # The shortest path so far ends in a document that gives up, unless it reaches a free abstract.
        shortest, quitter, free = profits[root], root, -1
        while True:
            for edge in range(offsets[document], offsets[document + 1]):
                abstract = abstracts[edge]
                further = distance + max(profits[document] + prices[abstract] - weights[edge], 0.0)
                if further < min(distances[abstract], shortest):
                    if distances[abstract] == np.inf:
                        seen[seen_count] = abstract
                        seen_count += 1
                    distances[abstract], reached_by[abstract] = further, edge
                    if document_of[abstract] < 0:
                        shortest, free = further, abstract
                    else:
                        heapq.heappush(queue, (further, abstract))
            distance, abstract = heapq.heappop(queue)
            while distance < shortest and distance > distances[abstract]:
                distance, abstract = heapq.heappop(queue)
            if distance >= shortest:
                break
            document = document_of[abstract]
            if distance + profits[document] < shortest:
                shortest, quitter, free = distance + max(profits[document], 0.0), document, -1

        profits[root] -= shortest
        for abstract in seen[:seen_count]:
            if distances[abstract] < shortest:
                prices[abstract] += shortest - distances[abstract]
                profits[document_of[abstract]] -= shortest - distances[abstract]
            distances[abstract] = np.inf
        if free < 0 and quitter != root:
            free, edge_of[quitter] = abstracts[edge_of[quitter]], -1
        while free >= 0:
            edge = reached_by[free]
            document_of[free] = documents[edge]
            given_up, edge_of[documents[edge]] = edge_of[documents[edge]], edge
            free = abstracts[given_up] if given_up >= 0 else -1
