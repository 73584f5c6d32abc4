"""The candidate pairs as a graph of works, with the pairs marked that cannot be links."""

import enum
from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.constraints import Constraints
from keymatch.algorithms.matching.contenders import JudgedEdges
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.evidence import likelihood_score
from keymatch.algorithms.matching.fields.agreement import is_named, total_of
from keymatch.algorithms.matching.graph import Graph, Pairs, pair_codes, pairs_of
from keymatch.algorithms.matching.id_index import IdIndexes, have_words, language_numbers
from keymatch.algorithms.matching.reprints import Reprints
from keymatch.algorithms.matching.traits import Trait
from keymatch.algorithms.matching.versions import Works, find_works
from keymatch.schemas.settings.match import LinkSettings

_NO_PAIRS = np.zeros(0, np.int32), np.zeros(0, np.int32)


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
    languages: tuple[Array, Array]  # a number for each item's
    graph: Graph
    sources: Array  # the edge between the two versions that have the most in common
    evidence: Array
    agreement: Array
    likeness: Array
    has_texts: Array  # whose words say something about the pair
    bars: Array
    is_pinned: Array
    is_claimed: Array
    takes_many: Array  # its document may have several abstracts

    @classmethod
    def of(
        cls,
        edges: Edges,
        id_indexes: IdIndexes,
        constraints: Constraints,
        links: LinkSettings,
        translated: Pairs = _NO_PAIRS,
    ) -> "Contest":
        """`edges` are sorted as a Graph's, and hold all pinned and claimed pairs.

        `translated` abstracts are versions of each other.
        """
        found = Graph(edges.documents, edges.abstracts, (len(id_indexes[0]), len(id_indexes[1])))
        pinned = pairs_of(constraints.pinned)
        is_pinned = np.zeros(len(found), np.bool_)
        is_pinned[found.find(*pinned)] = True
        agreement = _own_agreement(found, edges.agreement, id_indexes, constraints)
        field_odds, has_texts = total_of(agreement), _have_texts(found, id_indexes)
        bars = _first_bars(found, edges.evidence, agreement, id_indexes) * ~is_pinned
        is_open = bars == Bar.NONE
        # Where each text is known to have a partner of its own, texts that are only alike are siblings.
        is_one_to_one = links.complete and id_indexes[0].is_searched.sum() == id_indexes[1].is_searched.sum()
        compared = is_open & (not is_one_to_one)
        cosines = (edges.evidence["flat_cosine"] * has_texts)[compared]
        works = find_works(found.take(compared), cosines, field_odds[compared], id_indexes, pinned, translated)

        codes = pair_codes(*in_works(works, (found.documents, found.abstracts)))
        sources = _best_of_each(codes, edges.evidence, field_odds, is_open.astype(np.int8) + is_pinned)
        graph = Graph(*pairs_of(codes[sources]), found.shape)
        is_all = np.array_equal(sources, np.arange(len(found)))
        evidence, agreement, likeness, has_texts = (
            own if is_all else own.take(sources) for own in (edges.evidence, agreement, edges.likeness, has_texts)
        )
        bars, is_pinned, is_claimed = bars[sources], is_pinned[sources], np.zeros(len(graph), np.bool_)
        is_claimed[graph.find(*in_works(works, pairs_of(constraints.claimed)))] = True
        claims = np.bincount(graph.documents, is_claimed & (bars == Bar.NONE), graph.shape[0])
        takes_many = (claims[graph.documents] > 1) | links.many_abstracts

        rest = np.flatnonzero((bars == Bar.NONE) & ~is_pinned)
        is_listed, is_notice = Reprints(graph, evidence, id_indexes, bars == Bar.REPRINT).listings_and_notices(
            takes_many
        )
        # A record whose abstract is a notice can still be known by its title.
        is_known = is_notice & is_named(agreement)
        bars[rest] = np.select([is_listed[rest], (is_notice & ~is_known)[rest]], [Bar.REPRINT, Bar.BOILERPLATE])
        per_edge = evidence, agreement, likeness, has_texts & ~is_known, bars, is_pinned, is_claimed, takes_many
        return cls(works, language_numbers(id_indexes), graph, sources, *per_edge)

    @property
    def sizes(self) -> tuple[int, int]:
        """The number of works on each side."""
        documents, abstracts = (int((works == np.arange(len(works))).sum()) for works in self.works)
        return documents, abstracts

    @property
    def compares_fields(self) -> bool:
        return bool(self.agreement.view(np.uint8).any())

    @property
    def crosses_languages(self) -> bool:
        return bool(self.likeness.view(np.uint8).any())

    def judged(self) -> tuple[Array | slice, JudgedEdges]:
        """The edges that calibration sees. A reprint is no rival: it would make the paper look like a near miss."""
        is_judged = ((self.bars == Bar.NONE) | (self.bars == Bar.OTHER_GROUP)) & (self.has_texts | self.is_pinned)
        edges = slice(None) if is_judged.all() else is_judged
        per_edge = self.evidence, self.takes_many, self.is_claimed, self.is_pinned
        return edges, JudgedEdges(self.graph.take(edges), *(values[edges] for values in per_edge))

    def find(self, pairs: Pairs) -> Array:
        """The edge between the works of each pair of items, or -1."""
        return self.graph.find(*in_works(self.works, pairs))


def in_works(works: Works, pairs: Pairs) -> Pairs:
    return works[0][pairs[0]], works[1][pairs[1]]


def _have_texts(graph: Graph, id_indexes: IdIndexes) -> Array:
    (documents, abstracts), worded = id_indexes, have_words(id_indexes)
    are_titles = documents.has(Trait.ONLY_TITLE)[graph.documents] & abstracts.has(Trait.TITLED)[graph.abstracts]
    return worded[0][graph.documents] & worded[1][graph.abstracts] & ~are_titles


def _own_agreement(graph: Graph, agreement: Array, id_indexes: IdIndexes, constraints: Constraints) -> Array:
    """In an audit, fields that were copied along with a claim cannot vouch for it: its texts are judged alone."""
    documents, abstracts = pairs_of(constraints.claimed)
    is_copied = (
        id_indexes[0].table["fields"].to_numpy()[documents] == id_indexes[1].table["fields"].to_numpy()[abstracts]
    )
    for id_index, items in zip(id_indexes, (documents, abstracts), strict=True):
        is_copied &= ~id_index.has(Trait.ONLY_TITLE)[items]
    if not is_copied.any():
        return agreement
    agreement = agreement.copy()
    agreement[np.isin(graph.abstracts, id_indexes[1].originals[abstracts[is_copied]])] = 0
    return agreement


def _first_bars(graph: Graph, evidence: Array, agreement: Array, id_indexes: IdIndexes) -> Array:
    """Those that must be known before versions are looked for."""
    is_placeholder = (
        id_indexes[0].has(Trait.PLACEHOLDER)[graph.documents] | id_indexes[1].has(Trait.PLACEHOLDER)[graph.abstracts]
    )
    is_correction = Reprints(graph, evidence, id_indexes).corrections(is_named(agreement))
    reasons = [evidence["crosses_groups"] > 0, is_placeholder & (total_of(agreement) <= 0), is_correction]
    return np.select(reasons, [Bar.OTHER_GROUP, Bar.BOILERPLATE, Bar.REPRINT]).astype(np.uint8)


def _best_of_each(codes: Array, evidence: Array, field_odds: Array, precedence: Array) -> Array:
    """One edge for each distinct code, in their order."""
    order = np.argsort(codes, kind="stable")
    is_first = np.diff(codes[order], prepend=-1) > 0
    places = np.flatnonzero(~(is_first & np.append(is_first[1:], True)))
    tied = order[places]
    rivals = evidence.take(tied)
    in_common = (rivals["stems_found"] * rivals["abstract_words"]).round()
    keys = -likelihood_score(rivals), -in_common, -field_odds[tied].round(), -precedence[tied], codes[tied]
    order[places] = tied[np.lexsort(keys)]
    return order[is_first]
