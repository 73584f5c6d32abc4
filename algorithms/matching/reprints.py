"""Finds documents that print an abstract without being the work that it sums up.

Shared wording is the model's strongest evidence, so an erratum or a list of abstracts would beat the paper itself.
"""

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.hashing import string_keys
from keymatch.algorithms.matching.evidence import likelihood_score
from keymatch.algorithms.matching.graph import Graph
from keymatch.algorithms.matching.roster import Rosters
from keymatch.algorithms.matching.traits import Trait

_VERBATIM, _NEARLY_VERBATIM = 0.9, 0.6  # shares of the abstract's pairs
_FOREIGN_VERBATIM = 0.5  # share of its stems
_FEWEST_WORDS, _PARAGRAPH_WORDS, _TITLE_WORDS = 15, 25, 12  # content words
_TAKEN_UP = 0.35  # share of the abstract's rare words that the rest of the document uses
_USUAL = 0.25  # share of a run's abstracts
_IN_ONE_PLACE = 0.35  # Authors do piece abstracts together from sentences all over the paper.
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


def listings_and_notices(graph: Graph, evidence: Array, takes_many: Array, rosters: Rosters) -> tuple[Array, Array]:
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
    is_listed |= is_bare & is_inside & is_paragraph & (evidence["together"] >= _IN_ONE_PLACE) & (not is_usual)
    is_bare &= ~is_listed
    differs_in_language = _differs_in_language(graph, rosters)
    # In a document of another language the same words have other stems, so a reprint shows only in part.
    is_foreign = differs_in_language & (evidence["idf_found"] + evidence["letters_found"] >= _FOREIGN_VERBATIM)
    is_foreign &= (evidence["rare_repeats_found"] < _TAKEN_UP) & (evidence["abstract_words"] >= _FEWEST_WORDS)
    is_widespread = evidence["rarest_found"] * np.maximum(3, np.exp(evidence["log_population"]) / 100) <= 1.001
    is_notice = (at_abstract(is_bare) >= 2) | (
        at_abstract((is_foreign | (is_bare & (not is_usual))) & is_widespread) > 0
    )
    is_near |= is_foreign & is_widespread
    # Documents that quote a paper do not make its abstract a notice. A notice is taken up only by chance.
    has_paper = at_abstract(is_near & (evidence["rare_repeats_found"] >= 2 * _TAKEN_UP) & ~is_listed) > 0
    is_listed |= is_bare & is_notice & has_paper
    return is_listed, is_near & is_notice & ~has_paper & ~is_listed


def _differs_in_language(graph: Graph, rosters: Rosters) -> Array:
    documents, abstracts = (string_keys(roster.table["language"]) for roster in rosters)
    return documents[graph.documents] != abstracts[graph.abstracts]


def _is_reprint(evidence: Array) -> Array:
    return (evidence["pairs_found"] >= _VERBATIM) & (evidence["abstract_words"] >= _FEWEST_WORDS)


def _is_usual(graph: Graph, evidence: Array, flags: Array) -> bool:
    """In a collection of extracts, or of abstracts against abstracts, a reprint is what a true pair looks like."""
    is_best = graph.among_best(likelihood_score(evidence), 1)[1]
    return bool((flags & is_best).sum() > _USUAL * is_best.sum())
