"""Which items each search covers, and how wide it goes."""

from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.constraints import Constraints
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.evidence import likelihood_score
from keymatch.algorithms.matching.fields.agreement import is_named
from keymatch.algorithms.matching.graph import Graph, pairs_of
from keymatch.algorithms.matching.id_index import IdIndexes, have_words

_CLEAR_LEAD = 0.75  # the best rival's score, as a share of an edge's own
_WELL_COVERED = 0.7


@dataclass(frozen=True)
class Reach:
    # Terms of more abstracts than this are not followed, so a document's cost does not grow with the corpus.
    max_frequency: int
    candidates: int
    every_term: bool = False  # rather than the key-concepts alone


FIRST_SEARCH = Reach(max_frequency=50, candidates=8)
# The paper scores every pair, and its F1 is far from the search's order.
PAPER_SEARCH = Reach(max_frequency=1000, candidates=32)


@dataclass(frozen=True)
class Scope:
    """A flag per item number, and the `pair_codes` that get an edge in any case."""

    document: Array
    abstract: Array
    required: Array

    @property
    def sides(self) -> tuple[Array, Array]:
        return self.document, self.abstract


def first_scope(id_indexes: IdIndexes, constraints: Constraints) -> Scope:
    required = constraints.required(id_indexes)
    searched = id_indexes[0].is_searched, id_indexes[1].is_searched
    for flags, items in zip(searched, pairs_of(required), strict=True):
        flags[items] = True
    return Scope(*searched, required)


def leftovers(
    edges: Edges, id_indexes: IdIndexes, constraints: Constraints, last: bool, many_abstracts: bool
) -> tuple[Scope, Reach]:
    """The items that could still take a partner, and how wide the search among them can go."""
    documents, abstracts = id_indexes
    graph = Graph(edges.documents, edges.abstracts, (len(documents), len(abstracts)))
    settled = graph.take(_settled_edges(graph, edges.evidence, last) | is_named(edges.agreement))
    worded = have_words(id_indexes)
    left = documents.is_searched & worded[0], abstracts.is_searched & worded[1]
    for flags, (items, _), pinned in zip(left, settled.sides(), pairs_of(constraints.pinned), strict=True):
        flags[items] = flags[pinned] = False
    if many_abstracts:
        left = documents.is_searched & worded[0], left[1]
    # The fewer abstracts are left, the commoner the terms that can be followed at the same cost.
    max_frequency = 150 * int(abstracts.is_searched.sum()) // max(int(left[1].sum()), 1)
    return Scope(*left, np.zeros(0, np.int64)), Reach(max_frequency, 32 if last else 16, every_term=True)


def adrift(edges: Edges, scope: Scope) -> Array:
    """Marks the documents that lead for none of their candidates, and have most of the words of none."""
    graph = Graph(edges.documents, edges.abstracts, (len(scope.document), len(scope.abstract)))
    is_good = _settled_edges(graph, edges.evidence, True) | (edges.evidence["idf_found"] > _WELL_COVERED)
    return np.bincount(edges.documents, is_good, len(scope.document)) == 0


def _settled_edges(graph: Graph, evidence: Array, last: bool) -> Array:
    """Marks the edges so far ahead of their rivals that their ends need no wider search.

    Before the `last` search any lead will do, which leaves so few items that nearly all their pairs get scored.
    """
    scores = likelihood_score(evidence) * (evidence["crosses_groups"] == 0)
    rivals = np.maximum(*graph.rival_weights(scores))
    if last:
        return rivals < scores
    return (rivals < _CLEAR_LEAD * scores) & (evidence["idf_found"] > _WELL_COVERED)
