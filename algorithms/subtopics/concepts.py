"""Candidates from the documents' key-concepts, which need not touch the query: "cigarettes" for "Camel"."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from scipy import sparse

from keymatch.algorithms.arrays import Array, offsets_of
from keymatch.algorithms.subtopics.patterns import Sides, commonest
from keymatch.algorithms.subtopics.results import Documents, Results, Subtopic

_LONGEST = 3
_PER_SENSE = 15


class SharedConcepts:
    """Whole noun phrases, and their heads, that are made of their document's key words."""

    def __init__(self, results: Results, symbols: Array, vectors: sparse.csr_array, weights: Array) -> None:
        """`vectors` has a row for each document, and `weights` a value for each term."""
        self._results = results
        is_noun, is_adjective = symbols == ord("N"), symbols == ord("A")
        continues = is_noun & np.roll(is_noun | is_adjective, 1) & ~results.breaks
        edges = np.append(np.flatnonzero(~continues), len(symbols))
        firsts, ends = edges[:-1], edges[1:]
        kept = is_noun[ends - 1] & (ends - firsts <= _LONGEST)
        heads = ends[kept & (ends - firsts > 1)] - 1
        firsts, ends = np.append(firsts[kept], heads), np.append(ends[kept], heads + 1)

        def totals(values: Array) -> Array:
            running = np.cumsum(np.append(values.dtype.type(0), values), dtype=values.dtype)
            return running[ends] - running[firsts]

        is_key = vectors[results.documents, results.terms] > 0
        kept = totals(is_key.astype(np.int64)) == ends - firsts
        _, examples, concepts = np.unique(totals(results.keys)[kept], return_index=True, return_inverse=True)
        self._weights = (totals(weights[results.terms].astype(np.float64)) / (ends - firsts))[kept][examples].round(6)
        order = np.argsort(concepts, kind="stable")
        self._firsts, self._ends = firsts[kept][order], ends[kept][order]
        self._offsets = offsets_of(np.bincount(concepts))
        pairs = np.unique(concepts * len(results) + results.documents[firsts[kept]])
        self._held, self._holder = np.divmod(pairs, len(results))
        self._totals = np.bincount(self._held)

    def of(self, documents: Documents, sides: Sides) -> Iterator[Subtopic]:
        """The group's best concepts, attached to the query. Two snippets must share each, or three long documents."""
        results = self._results
        is_member = np.zeros(len(results), np.bool_)
        is_member[list(documents)] = True
        inside = np.bincount(self._held[is_member[self._holder]], minlength=len(self._totals))
        merits = (
            (inside >= min(3 if results.are_long else 2, len(documents))) * inside**2 / self._totals * self._weights
        )
        for concept in np.argsort(-merits, kind="stable")[: min(_PER_SENSE, np.count_nonzero(merits))]:
            own = slice(self._offsets[concept], self._offsets[concept + 1])
            firsts, ends = self._firsts[own], self._ends[own]
            written = map(results.text, results.starts[firsts].tolist(), results.ends[ends - 1].tolist())
            words = " ".join(commonest(Counter(written)).split())
            if len(words) > 1:
                keywords = frozenset(results.keys[firsts[0] : ends[0]].tolist())
                holders = frozenset(results.documents[firsts].tolist())
                yield Subtopic(sides.attach(words, keywords), keywords, holders, float(self._weights[concept]))
