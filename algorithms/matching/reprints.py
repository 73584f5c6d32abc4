"""Finds documents that print an abstract without being the work that it sums up.

Shared wording is the model's strongest evidence, so an erratum or a list of abstracts would beat the paper itself.
"""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.id_index import IdIndexes
from keymatch.algorithms.matching.traits import Trait

_VERBATIM, _NEARLY_VERBATIM, _FOREIGN_VERBATIM = 0.9, 0.6, 0.08  # shares of the abstract's pairs
_MUCH = 0.5  # share of its stems
_FEWEST_WORDS, _PARAGRAPH_WORDS, _TITLE_WORDS = 15, 25, 12  # content words
_TAKEN_UP = 0.35  # share of the abstract's rare words that the rest of the document uses
_USUAL = 0.25  # share of a run's abstracts
_IN_ONE_PLACE = 0.35  # Authors do piece abstracts together from sentences all over the paper.
_FRONT_MATTER = 0.15  # share of a document, at either end


def is_whole_document(evidence: Array) -> Array:
    is_all = evidence["document_words"] <= 1.25 * evidence["abstract_words"]
    return is_all & (evidence["pairs_found"] >= _VERBATIM) & (evidence["stems_found"] >= _VERBATIM)


class Reprints:
    """Only the edges that share much of the abstract can be reprints, or the paper that a reprint quotes."""

    def __init__(self, graph: Graph, evidence: Array, id_indexes: IdIndexes, is_erratum: Array | bool = False) -> None:
        self._all, self._id_indexes = graph, id_indexes
        self._edges = np.flatnonzero((evidence["stems_found"] >= _MUCH) & np.logical_not(is_erratum))
        self._graph, self._evidence = graph.take(self._edges), evidence.take(self._edges)
        self._is_reprint = (self._evidence["pairs_found"] >= _VERBATIM) & (
            self._evidence["abstract_words"] >= _FEWEST_WORDS
        )
        self._is_taken_up = self._evidence["rare_repeats_found"] >= _TAKEN_UP

    def corrections(self, is_named: Array) -> Array:
        """Marks the edges of errata, and of notes that are little more than the abstract and lack the work's name."""
        is_headed = self._id_indexes[0].has(Trait.CORRECTION)[self._all.documents]
        is_headed &= ~self._id_indexes[1].has(Trait.MENTIONS_CORRECTION)[self._all.abstracts]
        length, own = self._evidence["document_words"], self._evidence["abstract_words"]
        is_note = self._is_reprint & (length <= 2 * own)
        is_paper = (self._evidence["idf_found"] >= 0.75) & (length > 2 * own) & self._is_taken_up
        # A record that holds only a title and the abstract is the best there is, unless the paper is there too.
        yields = (self._at_abstract(is_paper) > 0) | (length > own + _TITLE_WORDS)
        return is_headed | self._among_all(is_note & yields & (not self._is_usual(is_note))) & ~is_named

    def listings_and_notices(self, takes_many: Array) -> tuple[Array, Array]:
        """For a graph of works: marks the edges of lists of abstracts, and of notices stored as abstracts."""
        evidence, is_reprint = self._evidence, self._is_reprint
        is_bare, is_near = is_reprint & ~self._is_taken_up, evidence["pairs_found"] >= _NEARLY_VERBATIM
        is_paragraph = evidence["abstract_words"] >= _PARAGRAPH_WORDS
        # A document's several summaries may all be sentences taken from it.
        counts = is_paragraph | ~takes_many[self._edges]
        reprints = self._at_document(is_reprint & counts)
        is_listed = is_near & (reprints >= 3) & (3 * self._at_document(is_bare & counts) >= reprints)
        # A paper prints its own abstract at the front or the back.
        is_inside = is_reprint & (np.abs(evidence["place"] - 0.5) < 0.5 - _FRONT_MATTER)
        is_inside &= evidence["document_words"] > 5 * evidence["abstract_words"]
        is_odd = not self._is_usual((is_bare | is_inside) & ~is_listed)
        is_listed |= is_bare & is_inside & is_paragraph & (evidence["together"] >= _IN_ONE_PLACE) & is_odd
        is_bare &= ~is_listed

        # A search shows only some of the documents that carry a notice; the frequency of its words shows all.
        is_widespread = evidence["rarest_found"] * np.maximum(3, np.exp(evidence["log_population"]) / 1000) <= 1.001
        is_carried = is_widespread & ((is_bare & is_odd) | self._is_foreign_reprint())
        is_notice = (self._at_abstract(is_bare) >= 2) | (self._at_abstract(is_carried) > 0)
        # Documents that quote a paper do not make its abstract a notice.
        has_paper = self._at_abstract(is_near & (evidence["rare_repeats_found"] >= 2 * _TAKEN_UP) & ~is_listed) > 0
        is_listed |= is_bare & is_notice & has_paper
        return self._among_all(is_listed), self._among_all((is_near | is_carried) & is_notice & ~has_paper & ~is_listed)

    def _is_foreign_reprint(self) -> Array:
        """In a document of another language the same words have other stems, so a reprint shows only in part."""
        documents, abstracts = (string_keys(id_index.table["language"]) for id_index in self._id_indexes)
        differ = documents[self._graph.documents] != abstracts[self._graph.abstracts]
        return (
            differ
            & ~self._is_taken_up
            & (self._evidence["pairs_found"] >= _FOREIGN_VERBATIM)
            & (self._evidence["abstract_words"] >= _FEWEST_WORDS)
        )

    def _is_usual(self, flags: Array) -> bool:
        """In a collection of extracts, or of abstracts against abstracts, a reprint is what a true pair looks like."""
        is_best = self._graph.among_best(self._evidence["idf_found"] + self._is_taken_up, 1)[1]
        return bool((flags & is_best).sum() > _USUAL * np.count_nonzero(np.bincount(self._all.abstracts)))

    def _at_document(self, flags: Array) -> Array:
        return np.bincount(self._graph.documents, flags)[self._graph.documents]

    def _at_abstract(self, flags: Array) -> Array:
        return np.bincount(self._graph.abstracts, flags)[self._graph.abstracts]

    def _among_all(self, flags: Array) -> Array:
        marks = np.zeros(len(self._all), np.bool_)
        marks[self._edges] = flags
        return marks
