"""The candidate pairs as a graph of works, with the pairs marked that cannot be links."""

import enum
from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.constraints import Constraints
from keymatch.algorithms.matching.contenders import JudgedEdges
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.evidence import likelihood_score
from keymatch.algorithms.matching.graph import Graph, Pairs, pair_codes, pairs_of
from keymatch.algorithms.matching.id_index import IdIndexes
from keymatch.algorithms.matching.reprints import Reprints
from keymatch.algorithms.matching.traits import Trait
from keymatch.algorithms.matching.versions import Works, find_works
from keymatch.schemas.settings.match import LinkSettings


class Bar(enum.IntEnum):
    """Why an edge is no link, however well its texts fit."""

    NONE = 0
    REPRINT = enum.auto()
    BOILERPLATE = enum.auto()
    OTHER_GROUP = enum.auto()


@dataclass(frozen=True)
class Contest:
    """All arrays have a value per edge of `graph`, which joins works."""

    works: Works
    graph: Graph
    sources: Array  # the edge between the two versions that have the most in common
    evidence: Array
    bars: Array
    is_pinned: Array
    is_claimed: Array
    takes_many: Array  # its document may have several abstracts

    @classmethod
    def of(cls, edges: Edges, id_indexes: IdIndexes, constraints: Constraints, links: LinkSettings) -> "Contest":
        """`edges` are sorted as a Graph's, and hold all pinned and claimed pairs."""
        found = Graph(edges.documents, edges.abstracts, (len(id_indexes[0]), len(id_indexes[1])))
        pinned = pairs_of(constraints.pinned)
        is_pinned = np.zeros(len(found), np.bool_)
        is_pinned[found.find(*pinned)] = True
        bars = _first_bars(found, edges.evidence, id_indexes) * ~is_pinned
        is_open = bars == Bar.NONE
        # Where each text is known to have a partner of its own, texts that are only alike are siblings.
        is_one_to_one = links.complete and id_indexes[0].is_searched.sum() == id_indexes[1].is_searched.sum()
        compared = is_open & (not is_one_to_one)
        works = find_works(found.take(compared), edges.evidence["flat_cosine"][compared], id_indexes, pinned)

        codes = pair_codes(*in_works(works, (found.documents, found.abstracts)))
        sources = _best_of_each(codes, edges.evidence, is_open.astype(np.int8) + is_pinned)
        graph = Graph(*pairs_of(codes[sources]), found.shape)
        evidence = edges.evidence if np.array_equal(sources, np.arange(len(found))) else edges.evidence.take(sources)
        bars, is_pinned, is_claimed = bars[sources], is_pinned[sources], np.zeros(len(graph), np.bool_)
        is_claimed[graph.find(*in_works(works, pairs_of(constraints.claimed)))] = True
        claims = np.bincount(graph.documents, is_claimed & (bars == Bar.NONE), graph.shape[0])
        takes_many = (claims[graph.documents] > 1) | links.many_abstracts

        rest = np.flatnonzero((bars == Bar.NONE) & ~is_pinned)
        is_listed, is_notice = Reprints(graph, evidence, id_indexes, bars == Bar.REPRINT).listings_and_notices(
            takes_many
        )
        bars[rest] = np.select([is_listed[rest], is_notice[rest]], [Bar.REPRINT, Bar.BOILERPLATE])
        return cls(works, graph, sources, evidence, bars, is_pinned, is_claimed, takes_many)

    def judged(self) -> tuple[Array | slice, JudgedEdges]:
        """The edges that calibration sees. A reprint is no rival: it would make the paper look like a near miss."""
        is_judged = (self.bars == Bar.NONE) | (self.bars == Bar.OTHER_GROUP)
        edges = slice(None) if is_judged.all() else is_judged
        per_edge = self.evidence, self.takes_many, self.is_claimed, self.is_pinned
        return edges, JudgedEdges(self.graph.take(edges), *(values[edges] for values in per_edge))

    def find(self, pairs: Pairs) -> Array:
        """The edge between the works of each pair of items, or -1."""
        return self.graph.find(*in_works(self.works, pairs))


def in_works(works: Works, pairs: Pairs) -> Pairs:
    return works[0][pairs[0]], works[1][pairs[1]]


def _first_bars(graph: Graph, evidence: Array, id_indexes: IdIndexes) -> Array:
    """Those that must be known before versions are looked for."""
    is_placeholder = (
        id_indexes[0].has(Trait.PLACEHOLDER)[graph.documents] | id_indexes[1].has(Trait.PLACEHOLDER)[graph.abstracts]
    )
    reasons = [evidence["crosses_groups"] > 0, is_placeholder, Reprints(graph, evidence, id_indexes).corrections()]
    return np.select(reasons, [Bar.OTHER_GROUP, Bar.BOILERPLATE, Bar.REPRINT]).astype(np.uint8)


def _best_of_each(codes: Array, evidence: Array, precedence: Array) -> Array:
    """One edge for each distinct code, in their order."""
    order = np.argsort(codes, kind="stable")
    is_first = np.diff(codes[order], prepend=-1) > 0
    places = np.flatnonzero(~(is_first & np.append(is_first[1:], True)))
    tied = order[places]
    rivals = evidence.take(tied)
    in_common = (rivals["stems_found"] * rivals["abstract_words"]).round()
    order[places] = tied[np.lexsort((-likelihood_score(rivals), -in_common, -precedence[tied], codes[tied]))]
    return order[is_first]
