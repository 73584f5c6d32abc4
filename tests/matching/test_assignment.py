import itertools

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from keymatch.algorithms.matching.assignment import local_selection, optimal_assignment
from keymatch.algorithms.matching.beliefs import allow_for_swaps, propagate_beliefs
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.top_k import top_per_item

SLIDES = [[3, 0, 8], [6, 4, 3], [5, 2, 7]]


def graph_of(matrix):
    matrix = np.array(matrix, float)
    documents, abstracts = np.nonzero(matrix)
    return Graph(documents.astype(np.int32), abstracts.astype(np.int32), matrix.shape), matrix[documents, abstracts]


def total(choose, matrix):
    graph, weights = graph_of(matrix)
    chosen = choose(graph, weights)
    assert len(set(graph.documents[chosen])) == len(set(graph.abstracts[chosen])) == len(chosen)
    return weights[chosen].sum()


def test_the_slides_matrix():
    assert total(local_selection, SLIDES) == 16
    assert total(optimal_assignment, SLIDES) == 17


def test_the_best_edge_gives_way_to_a_better_total():
    assert total(optimal_assignment, [[9, 8], [7, 0]]) == 15
    assert total(optimal_assignment, [[9, 1], [1, 0]]) == 9


@pytest.mark.parametrize("has_ties", [False, True])
def test_assignment_equals_scipy(has_ties):
    random = np.random.default_rng(has_ties)
    for _ in range(400):
        shape = random.integers(1, 40, 2)
        weights = random.integers(-1, 5, shape) if has_ties else random.normal(2, 1, shape)
        matrix = weights * (random.random(shape) < random.choice([0.05, 0.2, 1]))
        useful = np.maximum(matrix, 0)
        expected = useful[linear_sum_assignment(useful, maximize=True)].sum()
        assert total(optimal_assignment, matrix) == pytest.approx(expected)


def test_a_graph_without_edges():
    assert total(optimal_assignment, np.zeros((2, 3))) == total(local_selection, np.zeros((2, 3))) == 0


def test_best_edges_equal_sorting():
    random = np.random.default_rng(0)
    items, weights = random.integers(30, size=100), random.integers(5, size=100).astype(float)
    for item, best in enumerate(top_per_item(items, 30, weights, 3)):
        expected = sorted(np.flatnonzero(items == item), key=lambda edge: -weights[edge])[:3]
        assert best.tolist() == expected + [-1] * (3 - len(expected))


def exact_marginals(graph, odds):
    sums, everything = np.zeros(len(graph)), 0.0
    for flags in itertools.product([False, True], repeat=len(graph)):
        chosen = np.flatnonzero(flags)
        if len(set(graph.documents[chosen])) == len(set(graph.abstracts[chosen])) == len(chosen):
            sums[chosen] += odds[chosen].prod()
            everything += odds[chosen].prod()
    return sums / everything


def test_beliefs_are_exact_on_a_tree():
    tree = np.array([[1, 1, 1, 0, 0], [0, 0, 1, 1, 0], [0, 0, 1, 0, 0], [0, 0, 0, 1, 1]])
    random = np.random.default_rng(0)
    for spread in (1, 3, 30):
        graph, odds = graph_of(tree * np.exp(random.normal(0, spread, tree.shape)))
        assert propagate_beliefs(graph, np.log(odds)) == pytest.approx(exact_marginals(graph, odds), abs=1e-9)


def test_two_links_that_could_swap_are_not_sure():
    graph, odds = graph_of(np.exp([[12, 11.5], [11.5, 12]]))
    chances = allow_for_swaps(graph, np.log(odds), propagate_beliefs(graph, np.log(odds)), np.array([0, 3]))
    assert chances == pytest.approx(exact_marginals(graph, odds), abs=0.02)
