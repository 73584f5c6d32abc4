"""The edges that the model looks at closely: those that could be links, and decoys that show how an orphan scores."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.features import Columns, Measures, Similarities, rows_of
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.neighbourhoods import Neighbourhoods

HOPELESS = -30.0  # log odds
_PINNED = 150.0  # log odds that no text outweighs
_CLAIMED = np.log(20)  # a first guess at what a collection's own link says, which the second network corrects
_PER_ITEM = 3


class JudgedEdges(NamedTuple):
    graph: Graph
    evidence: Array
    takes_many: Array  # the edge's document may have several abstracts
    is_claimed: Array
    is_pinned: Array


class Contenders:
    """`edges` and `decoys` are places among the `judged` edges. The other arrays have a value for each of `edges`.

    A decoy is an item's best candidate once the likely links are taken away.
    """

    def __init__(self, judged: JudgedEdges, measures: Measures) -> None:
        graph, evidence, takes_many, is_claimed, is_pinned = self.judged = judged
        self.measures, self.similarities = measures, Similarities.of(evidence, measures)
        scores, crosses_groups = self.similarities.overall, evidence["crosses_groups"] > 0
        is_best, is_near = graph.among_best(scores, 1), graph.among_best(scores, _PER_ITEM)
        self._is_top = is_best[1] & (is_best[0] | takes_many)

        def best_without(is_out: Array) -> Array:
            return np.logical_or(*graph.among_best(np.where(is_out, -np.inf, scores), 1))

        # An item whose best candidates are all taken, or in other groups, still gets its turn.
        is_taken = graph.exclusive(takes_many).touching(self._is_top & ~crosses_groups) & ~self._is_top
        is_contender = is_near[0] | is_near[1] | is_claimed | is_pinned | best_without(is_taken | crosses_groups)
        if crosses_groups.any():
            is_contender |= best_without(crosses_groups)
        self.edges, self.decoys = edges, _ = np.flatnonzero(is_contender), np.flatnonzero(best_without(self._is_top))
        self.takes_many, self.is_claimed = takes_many[edges], is_claimed[edges]
        self.best_ends = (is_best[0][edges].astype(np.float32) + is_best[1][edges]) / 2
        self.graph = graph.take(edges).exclusive(self.takes_many)
        self.neighbourhoods = Neighbourhoods(graph.take(edges), measures.conductance(evidence, edges))
        self.group_odds = self._odds_of_group(~crosses_groups, is_near)
        # A claim within a group of one says nothing that the group does not.
        known = np.maximum(self.group_odds, self.is_claimed * np.float32(_CLAIMED))
        self.known_odds = np.select([is_pinned[edges], crosses_groups[edges]], [_PINNED, HOPELESS], known).astype(
            np.float32
        )

    def features(self, of_decoys: bool = False) -> Callable[[slice], Columns]:
        """A function that describes some of the contenders, or of the decoys, to the first network."""
        graph, evidence, takes_many, *_ = self.judged
        edges, is_rival = (self.decoys, ~self._is_top) if of_decoys else (self.edges, np.ones_like(self._is_top))
        # A document's other summaries are no sign that this one is wrong.
        relative = self.similarities.among_rivals(graph, edges, (is_rival & ~(takes_many & self._is_top), is_rival))
        relative["takes_many"] = takes_many[edges]
        return lambda rows: rows_of(relative, rows) | self.measures.own_features(evidence.take(edges[rows]))

    def _odds_of_group(self, is_inside: Array, is_near: list[Array]) -> Array:
        """What being in one group says: little if the near misses around the edge are in it too."""
        if is_inside.all():
            return np.zeros(len(self.edges), np.float32)
        graph, counted = self.judged.graph, [is_inside[self.decoys], np.ones(len(self.decoys))]
        inside, decoys = self.neighbourhoods.totals(graph.documents[self.decoys], counted)
        # The neighbourhood counts as much as the near misses of one end.
        inside, misses = (inside + 1) / (decoys + 1) * _PER_ITEM, np.full(len(inside), _PER_ITEM)
        for (items, count), near in zip(graph.sides(), is_near, strict=True):
            inside_here, here = (
                np.bincount(items, flags, count)[items[self.edges]] - flags[self.edges]
                for flags in (near & is_inside & ~self._is_top, near & ~self._is_top)
            )
            inside, misses = inside + inside_here, misses + here
        return np.log(misses / inside).astype(np.float32)
