"""Finds documents that print an abstract without being the work that it sums up.

Shared wording is the model's strongest evidence, so an erratum or a list of abstracts would beat the paper itself.
"""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.evidence import likelihood_score
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.roster import Rosters
from keymatch.algorithms.matching.traits import Trait

_VERBATIM, _NEARLY_VERBATIM = 0.9, 0.6  # shares of the abstract's pairs
_FEWEST_WORDS, _PARAGRAPH_WORDS, _TITLE_WORDS = 15, 25, 12  # content words
_TAKEN_UP = 0.35  # share of the abstract's rare words that the rest of the document uses
_USUAL = 0.25  # share of a run's abstracts
_FRONT_MATTER = 0.15  # share of a document, at either end


def is_whole_document(evidence: Array) -> Array:
    is_all = evidence["document_words"] <= 1.25 * evidence["abstract_words"]
    return is_all & (evidence["pairs_found"] >= _VERBATIM) & (evidence["stems_found"] >= _VERBATIM)


def corrections(graph: Graph, evidence: Array, rosters: Rosters) -> Array:
    """Marks the edges of errata, and of other notes that are little more than the abstract."""
    is_headed = rosters[0].has(Trait.CORRECTION)[graph.documents]
    is_headed &= ~rosters[1].has(Trait.MENTIONS_CORRECTION)[graph.abstracts]
    length, own = evidence["document_words"], evidence["abstract_words"]
    is_note = _is_reprint(evidence) & (length <= 2 * own)
    is_paper = (evidence["idf_found"] >= 0.75) & (length > 2 * own) & (evidence["rare_repeats_found"] >= _TAKEN_UP)
    if _is_usual(graph, evidence, is_note):
        return is_headed
    # A record that holds only a title and the abstract is the best there is, unless the paper is there too.
    has_paper = np.bincount(graph.abstracts, is_paper, graph.shape[1])[graph.abstracts] > 0
    return is_headed | (is_note & (has_paper | (length > own + _TITLE_WORDS)))


def listings_and_notices(graph: Graph, evidence: Array, takes_many: Array) -> tuple[Array, Array]:
    """For a graph of works: marks the edges of files that list abstracts, and those of notices stored as abstracts."""
    is_bare = _is_reprint(evidence) & (evidence["rare_repeats_found"] < _TAKEN_UP)
    is_near = evidence["pairs_found"] >= _NEARLY_VERBATIM
    is_paragraph = evidence["abstract_words"] >= _PARAGRAPH_WORDS

    def at_document(flags: Array) -> Array:
        return np.bincount(graph.documents, flags, graph.shape[0])[graph.documents]

    def at_abstract(flags: Array) -> Array:
        return np.bincount(graph.abstracts, flags, graph.shape[1])[graph.abstracts]

    # A document's several summaries may all be sentences taken from it.
    counts = is_paragraph | ~takes_many
    reprints = at_document(_is_reprint(evidence) & counts)
    is_listed = is_near & (reprints >= 3) & (3 * at_document(is_bare & counts) >= reprints)
    # A paper prints its own abstract at the front or the back.
    is_inside = _is_reprint(evidence) & (np.abs(evidence["place"] - 0.5) < 0.5 - _FRONT_MATTER)
    is_inside &= evidence["document_words"] > 5 * evidence["abstract_words"]
    is_usual = _is_usual(graph, evidence, (is_bare | is_inside) & ~is_listed)
    is_listed |= is_bare & is_inside & is_paragraph & (not is_usual)
    is_bare &= ~is_listed
    is_widespread = evidence["fewest_documents"] >= np.maximum(3, np.exp(evidence["log_population"]) / 100)
    bare_reprints = at_abstract(is_bare)
    is_notice = (bare_reprints >= 2) | ((at_abstract(is_bare & is_widespread) > 0) & (not is_usual))
    # Documents that quote a paper do not make its abstract a notice. A notice is taken up only by chance.
    has_paper = at_abstract(is_near & (evidence["rare_repeats_found"] >= 2 * _TAKEN_UP) & ~is_listed) > 0
    is_listed |= is_bare & is_notice & has_paper
    return is_listed, is_near & is_notice & ~has_paper & ~is_listed


def _is_reprint(evidence: Array) -> Array:
    return (evidence["pairs_found"] >= _VERBATIM) & (evidence["abstract_words"] >= _FEWEST_WORDS)


def _is_usual(graph: Graph, evidence: Array, flags: Array) -> bool:
    """In a collection of extracts, or of abstracts against abstracts, a reprint is what a true pair looks like."""
    is_best = graph.among_best(likelihood_score(evidence), 1)[1]
    return bool((flags & is_best).sum() > _USUAL * is_best.sum())
