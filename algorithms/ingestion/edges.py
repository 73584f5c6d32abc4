"""Which edges of the last run still hold, and which pairs a new one has to look at."""

import dataclasses
from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array, offsets_of
from keymatch.algorithms.hashing import KeyIndex
from keymatch.algorithms.matching.background import AbstractTerms
from keymatch.algorithms.matching.edges import Edges
from keymatch.algorithms.matching.graph import best_edges, pair_codes, pairs_of


@dataclass(frozen=True)
class Renumbering:
    """For each item of the last run, its number now; -1 if it is gone, or its edges no longer hold."""

    documents: Array
    abstracts: Array

    def apply(self, edges: Edges) -> tuple[Edges, Array]:
        """The edges that still hold, and where they were."""
        documents, abstracts = self.documents[edges.documents], self.abstracts[edges.abstracts]
        kept = np.flatnonzero((documents >= 0) & (abstracts >= 0))
        return dataclasses.replace(edges, documents=documents, abstracts=abstracts).take(kept), kept

    def without_affected_documents(self, edges: Edges, required: Array) -> "Renumbering":
        """A document starts anew if it has lost a candidate, or if a pair of it is newly required or no longer so."""
        documents, abstracts = self.documents[edges.documents], self.abstracts[edges.abstracts]
        was_required = np.isinf(edges.strengths) & (documents >= 0) & (abstracts >= 0)
        differing = np.setxor1d(pair_codes(documents[was_required], abstracts[was_required]), required)
        affected = np.concatenate([documents[abstracts < 0], pairs_of(differing)[0]])
        return Renumbering(np.where(np.isin(self.documents, affected), -1, self.documents), self.abstracts)


def strengths_to_beat(edges: Edges, renumbering: Renumbering, documents: int, limit: int) -> Array:
    """What a new abstract needs to enter each of the `candidate_lists`; infinite for a new document's."""
    weakest = best_edges(edges.lists, 2 * len(renumbering.documents), edges.strengths, limit)[:, -1].reshape(-1, 2)
    floors, is_kept = np.full((documents, 2), np.inf, np.float32), renumbering.documents >= 0
    floors[renumbering.documents[is_kept]] = np.append(edges.strengths, 0)[weakest[is_kept]]
    return floors.ravel()


class Queries:
    """The key-concepts of a few documents."""

    def __init__(self, lengths: Array, keys: Array, scores: Array, groups: Array) -> None:
        self.arguments = offsets_of(lengths), keys, scores, groups
        self._keys = KeyIndex(len(keys))
        self._keys.add(keys)

    def narrow(self, terms: AbstractTerms) -> AbstractTerms:
        """An index leaves out terms that are too common. Making all others seem so keeps it to those asked for."""
        return dataclasses.replace(
            terms, in_abstracts=np.where(self._keys.find(terms.keys) < 0, np.inf, terms.in_abstracts)
        )


def merge_edges(found: Edges, kept: Edges, limit: int) -> tuple[Edges, Array]:
    """Each document's best of both, with their places in `found` followed by `kept`."""
    both = Edges.concatenate([found, kept])
    distinct = both.distinct()
    places = distinct[both.take(distinct).strongest(limit)]
    return both.take(places), places
