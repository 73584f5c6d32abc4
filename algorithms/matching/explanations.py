"""Decisions as the tables that users read."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.decisions import Decisions
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.graph import Pairs, best_edges
from keymatch.algorithms.matching.roster import SIDES, Rosters
from keymatch.schemas.tables.match import AUDIT, EDGES, MATCHES, UNMATCHED

CONFIRMED_FROM, WRONG_BELOW = 0.9, 0.1


def _at(values: Array, positions: Array) -> Array:
    """-1 at position -1."""
    return np.append(values, -1)[positions]


def _take(values: Array | pa.Array, positions: Array) -> pa.Array:
    """Null at position -1."""
    return pa.array(values).take(pa.array(positions, mask=positions < 0))


@dataclass(frozen=True)
class Explanations:
    decisions: Decisions
    rosters: Rosters
    shared_concepts: Callable[[Array], pa.Array]  # of the given edges

    def _ends(self, side: int, edges: Array) -> Array:
        return _at(self.decisions.graph.sides()[side][0], edges)

    def _ids(self, side: int, edges: Array) -> pa.Array:
        return _take(self.rosters[side].ids, self._ends(side, edges))

    def _edge_at(self, side: int, edges: Array) -> Array:
        """For each item of a side, the one of `edges` that ends there, or -1."""
        edge_of = np.full(len(self.rosters[side]), -1)
        edge_of[self._ends(side, edges)] = edges
        return edge_of

    def matches(self) -> pa.Table:
        decisions, links = self.decisions, self.decisions.links
        columns = [self._ids(0, links), self._ids(1, links), decisions.scores[links], decisions.confidences[links]]
        columns.append(self.shared_concepts(links))
        for side, rivals in enumerate(decisions.graph.rivals(decisions.log_odds)):
            columns += [self._ids(1 - side, rivals[links]), _take(decisions.scores, rivals[links])]
        return pa.table([*columns, decisions.is_pinned[links]], schema=MATCHES)

    def unmatched(self) -> pa.Table:
        return pa.concat_tables(map(self._unmatched, range(2)))

    def _unmatched(self, side: int) -> pa.Table:
        decisions, roster = self.decisions, self.rosters[side]
        items = np.flatnonzero(self._edge_at(side, decisions.links) < 0)
        originals = roster.originals[items]
        withheld = self._edge_at(side, decisions.withheld)[originals]
        best = best_edges(*decisions.graph.sides()[side], decisions.log_odds, 1)[originals, 0]
        best = np.where(withheld >= 0, withheld, best)
        winner = _at(
            self._edge_at(1 - side, np.append(decisions.links, decisions.withheld)), self._ends(1 - side, best)
        )
        is_copy = (roster.copies[items] > 1) & ~roster.is_empty[items]
        has_lost = (winner >= 0) & (winner != best) & (_at(decisions.log_odds, best) > 0)
        reasons = np.select(
            [is_copy | (withheld >= 0), best < 0, has_lost], ["duplicate", "no_candidate", "lost_to_rival"], "too_weak"
        )
        last_copies = np.zeros(len(roster), np.int64)
        np.maximum.at(last_copies, originals, items)
        other_copies = np.where(originals == items, last_copies[originals], originals)
        rivals = np.select([is_copy, has_lost], [other_copies, self._ends(side, winner)], -1)
        # Any of the copies could be the one.
        copies = roster.copies[items] * _at(self.rosters[1 - side].copies, self._ends(1 - side, best))
        confidences = pa.array(_at(decisions.confidences, best) / copies, mask=best < 0).cast(pa.float32())
        columns = [pa.repeat(SIDES[side], len(items)), roster.ids.take(items), reasons, self._ids(1 - side, best)]
        return pa.table([*columns, confidences, _take(roster.ids, rivals)], schema=UNMATCHED)

    def edges(self, edges: Edges) -> pa.Table:
        graph, (documents, abstracts) = self.decisions.graph, self.rosters
        copies = documents.copies[graph.documents] * abstracts.copies[graph.abstracts]
        confidences = (self.decisions.confidences / copies).astype(np.float32)
        ids = documents.ids.take(graph.documents), abstracts.ids.take(graph.abstracts)
        return pa.table([*ids, self.decisions.scores, edges.precision, edges.recall, confidences], schema=EDGES)

    def audit(self, claimed: Pairs) -> pa.Table:
        """A claim is about texts, so it does not matter which of several copies it names."""
        decisions, (documents, abstracts) = self.decisions, self.rosters
        originals = documents.originals[claimed[0]], abstracts.originals[claimed[1]]
        edges = decisions.graph.find(*originals)
        confidences = decisions.confidences[edges]
        chosen = np.append(decisions.links, decisions.withheld)
        winners = [self._edge_at(side, chosen)[originals[side]] for side in range(2)]
        # Two versions of a paper may both be given its abstract. Only one can win it, but the other is not wrong.
        is_shared = (decisions.log_odds[edges] > 0) & np.all(
            [(won < 0) | np.isin(won, edges) for won in winners], axis=0
        )
        is_wrong = (confidences < WRONG_BELOW) & ~is_shared
        verdicts = np.select([confidences >= CONFIRMED_FROM, is_wrong], ["confirmed", "wrong"], "doubtful")
        suggested = np.where(winners[0] == edges, -1, winners[0])
        columns = [documents.ids.take(claimed[0]), abstracts.ids.take(claimed[1]), verdicts, confidences]
        columns += [self._ids(1, suggested), _take(decisions.confidences, suggested)]
        return pa.table([*columns, decisions.scores[edges], self.shared_concepts(edges)], schema=AUDIT)
