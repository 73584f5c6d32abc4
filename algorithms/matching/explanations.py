"""Decisions as the tables that users read."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa

from keymatch.algorithms.arrays import Array, offsets_of, ranges
from keymatch.algorithms.matching.contest import Bar, Contest
from keymatch.algorithms.matching.decisions import Decisions
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.id_index import SIDES, IdIndexes
from keymatch.algorithms.matching.traits import Trait
from keymatch.algorithms.top_k import top_per_item
from keymatch.schemas.tables.match import EDGES, MATCHES, UNMATCHED


def at(values: Array, positions: Array) -> Array:
    """-1 at position -1."""
    return np.append(values, -1)[positions]


def take(values: Array | pa.Array, positions: Array) -> pa.Array:
    """Null at position -1."""
    return pa.array(values).take(pa.array(positions, mask=positions < 0))


class Explanations:
    """An edge is one of the contest's, unless it is among `found`. `shared_concepts` gives those of found edges."""

    def __init__(
        self,
        found: Edges,
        shared_concepts: Callable[[Array], pa.Array],
        contest: Contest,
        decisions: Decisions,
        id_indexes: IdIndexes,
    ) -> None:
        self.found, self.contest, self.decisions, self.id_indexes = found, contest, decisions, id_indexes
        self.shared_concepts: Callable[[Array], pa.Array] = lambda edges: shared_concepts(contest.sources[edges])
        links, graph = decisions.links, contest.graph
        self.is_notice = np.zeros(graph.shape[1], np.bool_)
        is_between_texts = ~id_indexes[0].has(Trait.PLACEHOLDER)[graph.documents]
        self.is_notice[graph.abstracts[(contest.bars == Bar.BOILERPLATE) & is_between_texts]] = True
        # For each work, its likeliest link or -1; and for each edge, the versions that stand for its ends.
        self.link_of, self._versions = [], []
        for (works, count), items in zip(graph.sides(), (found.documents, found.abstracts), strict=True):
            self.link_of.append(at(links, top_per_item(works[links], count, decisions.log_odds[links], 1)[:, 0]))
            linked = self.link_of[-1][works]
            self._versions.append(items[contest.sources[np.where(linked < 0, np.arange(len(graph)), linked)]])

    def ids(self, side: int, edges: Array) -> pa.Array:
        return take(self.id_indexes[side].ids, at(self._versions[side], edges))

    def shared_fields(self, edges: Array) -> pa.Array:
        """For each edge, the names of the fields that agree."""
        return pa.ListArray.from_arrays(np.zeros(len(edges) + 1, np.int32), pa.array([], pa.string()))

    def matches(self) -> pa.Table:
        decisions, links = self.decisions, self.decisions.links
        links = links[np.lexsort((self._versions[1][links], self._versions[0][links]))]
        columns = [self.ids(0, links), self.ids(1, links), decisions.scores[links], decisions.confidences[links]]
        columns.append(self.shared_concepts(links))
        for side, (works, count) in enumerate(self.contest.graph.sides()):
            odds = decisions.log_odds.copy()
            odds[links] = -np.inf
            runners_up = top_per_item(works, count, odds, 1)[works[links], 0]
            columns += [self.ids(1 - side, runners_up), take(decisions.scores, runners_up)]
        columns += [self.contest.is_pinned[links], self._other_versions(0, links), self._other_versions(1, links)]
        return pa.table([*columns, self.shared_fields(links)], schema=MATCHES)

    def _other_versions(self, side: int, links: Array) -> pa.Array:
        works, named = self.contest.works[side], self._versions[side][links]
        sizes = np.bincount(works, minlength=len(works))
        starts, sizes = offsets_of(sizes)[works[named]], sizes[works[named]]
        versions = np.argsort(works, kind="stable")[ranges(starts, sizes)]
        others = self.id_indexes[side].ids.take(versions[versions != np.repeat(named, sizes)])
        return pa.ListArray.from_arrays(offsets_of(sizes - 1).astype(np.int32), others)

    def unmatched(self) -> pa.Table:
        return pa.concat_tables(map(self._unmatched, range(2)))

    def _unmatched(self, side: int) -> pa.Table:
        contest, decisions, id_index = self.contest, self.decisions, self.id_indexes[side]
        items = np.setdiff1d(np.arange(len(id_index)), self._versions[side][decisions.links], assume_unique=True)
        works = contest.works[side][items]
        link = self.link_of[side][works]
        # A reprint is what a reader would take for the partner, unless a likely one is there.
        appeal = np.where(contest.bars == Bar.REPRINT, contest.evidence["pairs_found"] * 4 - 4, decisions.log_odds)
        best = np.where(link < 0, top_per_item(*contest.graph.sides()[side], appeal, 1)[works, 0], link)
        winner = at(self.link_of[1 - side], at(contest.graph.sides()[1 - side][0], best))
        is_contested = at(contest.takes_many, best) * side == 0
        has_lost = (winner >= 0) & (winner != best) & (at(decisions.log_odds, best) > 0) & is_contested
        causes = {
            "other_version": link >= 0,
            "boilerplate": id_index.has(Trait.PLACEHOLDER)[items] | (self.is_notice[works] if side else False),
            "no_candidate": best < 0,
            "reprint": at(contest.bars, best) == Bar.REPRINT,
            "lost_to_rival": has_lost,
        }
        reasons = np.select([*causes.values()], [*causes], "too_weak")
        rivals = self.ids(side, np.select([link >= 0, has_lost], [link, winner], -1))
        columns = [pa.repeat(SIDES[side], len(items)), id_index.ids.take(items), reasons, self.ids(1 - side, best)]
        return pa.table([*columns, take(decisions.confidences, best), rivals], schema=UNMATCHED)

    def edges(self, scores: Array) -> pa.Table:
        """`scores` are those of the found edges. Each version has its work's confidence."""
        found, (documents, abstracts) = self.found, self.id_indexes
        kept = np.flatnonzero(found.evidence["crosses_groups"] == 0)
        ends = found.documents[kept], found.abstracts[kept]
        columns = [documents.ids.take(ends[0]), abstracts.ids.take(ends[1]), scores[kept], found.precision[kept]]
        return pa.table(
            [*columns, found.recall[kept], self.decisions.confidences[self.contest.find(ends)]], schema=EDGES
        )
