"""The capped search for each document's few candidate abstracts."""

from dataclasses import dataclass

import numpy as np

from keymatch.algorithms.arrays import Array
from keymatch.algorithms.matching.background import AbstractTerms
from keymatch.algorithms.matching.index import InvertedIndex


@dataclass(frozen=True)
class Reach:
    """How wide a search goes."""

    # Terms of more abstracts than this are not followed, so a document's cost does not grow with the corpus.
    max_frequency: int
    candidates: int
    every_term: bool = False  # rather than the key-concepts alone


FIRST_SEARCH = Reach(max_frequency=50, candidates=8)
# The paper scores every pair, and its F1 is far from the search's order.
PAPER_SEARCH = Reach(max_frequency=1000, candidates=32)


def wider_search(abstracts: int, leftovers: int, last: bool = False) -> Reach:
    """The fewer abstracts are left, the commoner the terms that can be followed at the same cost."""
    return Reach(max_frequency=150 * abstracts // max(leftovers, 1), candidates=32 if last else 16, every_term=True)


class AbstractIndex:
    """One shard of the abstracts. `numbers` are their places in the whole collection."""

    def __init__(self, terms: AbstractTerms, numbers: Array, groups: Array, reach: Reach) -> None:
        self.terms, self.numbers, self.groups, self.reach = terms, numbers, groups, reach
        followed = np.flatnonzero(terms.in_abstracts <= reach.max_frequency)
        offsets = np.searchsorted(followed, terms.offsets)
        # Repeats and length count for less than in the likelihood score: this finds more true pairs.
        lengths = np.repeat(np.diff(terms.offsets).astype(np.float32) ** 0.75, np.diff(offsets))
        weights = np.sqrt(terms.counts.take(followed), dtype=np.float32) / lengths
        self._index = InvertedIndex(offsets, terms.keys.take(followed), weights, numbers, groups)

    def search(self, offsets: Array, keys: Array, weights: Array, groups: Array) -> tuple[Array, Array, Array]:
        """Rows of the documents, rows of their candidates, and the strength of each.

        A small group offers no rivals, so as many candidates again come from the other groups.
        """
        return self._index.search(offsets, keys, weights, self.reach.candidates, groups)


def candidate_lists(documents: Array, crosses_groups: Array) -> Array:
    """Numbers each document's two lists of candidates: those in its group, and those outside."""
    return 2 * documents + (crosses_groups > 0)
